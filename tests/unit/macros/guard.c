/* Fences, canaries, poison and leaks. */
#include "kernels.h"

#include <float.h>
#include <limits.h>

#define POKE(floats, index) OK(LAUNCH(poke, cuchk_cover(1), floats, floats, index))

static const struct {
    const char *options;
    long long index;
    const char *words[2];
} overflows[] = {
    {"guard", 100, {"`poke` wrote past the end of a buffer of 400 bytes", "(index 100)"}},
    {"guard", -2, {"`poke` wrote before the start", "(index -2)"}},
    {"guard", 128, {"`poke` faulted, probably", "argument 1: 400 bytes, 100 elements"}},
    {"guard", 1000000, {"`poke` faulted, probably", "allocated at"}},
    {"guard=canary", 227, {"wrote past the end", "at least 512 bytes"}},
};

TEST_EACH(an_overflow_names_the_launch, COUNT(overflows)) {
    cuchk_set_options(overflows[_i].options);
    float *floats = NEW_FLOATS(100);
    POKE(floats, 99);
    OK(CUCHK_SYNC());
    POKE(floats, overflows[_i].index);
    EXPECT_ERROR(CUCHK_SYNC(), "buffer-overflow", overflows[_i].words[0], overflows[_i].words[1]);
}

TEST(canaries_are_read_at_waits_copies_and_frees) {
    cuchk_set_options("guard");
    float *floats = NEW_FLOATS(1), *managed, *pooled, host;
    POKE(floats, 0);
    POKE(floats, 1);
    EXPECT_ERROR(CUCHK_COPY(&host, floats, 1), "buffer-overflow", "each is a candidate", "guard,sync");
    POKE(floats, 1);
    EXPECT_ERROR(CUCHK(cudaDeviceSynchronize()), "buffer-overflow", "`poke` wrote");
    OK(CUCHK_FREE(floats));
    OK(CUCHK_ALLOC_MANAGED(&managed, 3));
    managed[3] = 0;
    EXPECT_ERROR(CUCHK_FREE(managed), "buffer-overflow", "no launch that cuchk saw");
    OK(CUCHK_ALLOC_ASYNC(&pooled, 3, NULL));
    POKE(pooled, 3);
    EXPECT_ERROR(CUCHK_FREE(pooled), "buffer-overflow", "(index 3)");
}

TEST(a_reused_stream_ordered_address_is_no_overflow) {
    cuchk_set_options("guard");
    cudaStream_t stream = new_stream(cudaStreamNonBlocking), other = new_stream(cudaStreamNonBlocking);
    float *first, *second;
    OK(CUCHK_ALLOC_ASYNC(&first, 100, stream));
    OK(LAUNCH(poke, cuchk_stream(cuchk_cover(1), stream), first, NULL, 0));
    OK(cuchk_free_async(first, stream, CUCHK_HERE));
    OK(CUCHK_ALLOC_ASYNC(&second, 50, stream));
    EXPECT(second == first);
    OK(CUCHK_SYNC_STREAM(other));
    OK(CUCHK_FREE_ASYNC(second, stream));
}

TEST(a_launch_is_not_blamed_for_a_later_buffer_at_its_address) {
    cuchk_set_options("guard");
    float *first, *second;
    OK(CUCHK_ALLOC_ASYNC(&first, 100, NULL));
    OK(LAUNCH(idle, cuchk_cover(1), first, NULL, 0));
    OK(cuchk_free_async(first, NULL, CUCHK_HERE));
    OK(CUCHK_ALLOC_ASYNC(&second, 50, NULL));
    POKE(second, 50);
    EXPECT_ERROR(CUCHK_SYNC(), "buffer-overflow", "`poke` wrote", "!`idle`");
}

TEST(use_after_free_gives_all_three_lines) {
    cuchk_set_options("guard");
    int line = __LINE__ + 1;
    float *floats = NEW_FLOATS(100);
    OK(cuchk_free(floats, CUCHK_HERE));
    EXPECT(NEW_FLOATS(100) != floats);
    POKE(floats, 0);
    EXPECT(EXPECT_ERROR(CUCHK_SYNC(), "use-after-free", AT_LINE("allocated at ", line),
                        AT_LINE("freed at ", line + 1))
               ->site.line == line + 3);
}

TEST(a_free_waits_for_running_kernels) {
    cuchk_set_options("guard");
    float *floats = NEW_FLOATS(4), *later = NEW_FLOATS(4);
    OK(LAUNCH(poke, cuchk_stream(cuchk_cover(1), new_stream(cudaStreamNonBlocking)), floats, NULL, 0));
    OK(CUCHK_FREE(floats));
    POKE(later, 0);
    OK(CUCHK_FREE_ASYNC(later, NULL));
    OK(CUCHK_SYNC());
}

TEST(unset_memory_warns_with_its_range) {
    cuchk_set_options("guard");
    static float host[1000];
    float *in = NEW_FLOATS(1000), *out = NEW_FLOATS(1000), *pinned;
    EXPECT_WARNING(CUCHK_COPY(host, in, 1000), "uninitialized", "4000 of the 4000 bytes", "not zero");
    OK(LAUNCH(twice, cuchk_cover(1000), out, in, 1000));
    EXPECT_WARNING(CUCHK_COPY(host, out, 1000), "uninitialized", "computed from memory");
    EXPECT_WARNING(CUCHK_COPY(host, out + 1, 1), "uninitialized", "NaN");
    OK(CUCHK_FILL(in, 1, 768));
    EXPECT_WARNING(CUCHK_COPY(host, in, 1000), "uninitialized", "elements 768 to 999", "stop short");
    OK(CUCHK_COPY(host, in, 768));
    OK(CUCHK_ALLOC_PINNED(&pinned, 1000));
    OK(CUCHK_COPY_ASYNC(pinned, in, 768, NULL));
    OK(CUCHK_COPY_ASYNC(pinned, in, 1000, NULL));
    EXPECT_WARNING(CUCHK_SYNC(), "uninitialized", "928 of the 4000");
    OK(CUCHK_FREE(in));
    OK(CUCHK_FREE(out));
}

TEST(a_nan_is_traced_to_an_unset_input) {
    cuchk_set_options("guard");
    float *in = NEW_FLOATS(8), *out = NEW_FLOATS(8), host[8];
    OK(CUCHK_FILL(out, 0, 8));
    OK(LAUNCH(twice, cuchk_cover(1), out + 3, in + 1, 1));
    EXPECT_WARNING(CUCHK_COPY(host, out, 8), "uninitialized", "has a NaN", "in argument 2");
    OK(CUCHK_FILL(in, 0, 8));
    OK(CUCHK_COPY(host, out, 8));
}

TEST(pitch_padding_is_not_unset_memory) {
    cuchk_set_options("guard");
    static float host[4][128];
    float *image;
    size_t pitch;
    OK(CUCHK_ALLOC_2D(&image, &pitch, 100, 4));
    OK(CUCHK_COPY_2D(image, pitch, host, 512, 100, 3));
    OK(CUCHK_COPY(host, image, 3 * 128));
    EXPECT_WARNING(CUCHK_COPY_2D(host, 512, image, pitch, 100, 4), "uninitialized",
                   "400 bytes from byte 0 of row 3");
}

TEST(past_the_budget_canaries_take_over) {
    cuchk_set_options("guard");
    static float *buffers[1500];
    for (size_t i = 0; i < COUNT(buffers); i++) buffers[i] = NEW_FLOATS(4);
    TAKE_REPORT("guard-fallback", "budget");
    EXPECT(standin_seen.device_bytes < (size_t)1 << 30);
    POKE(buffers[1499], -1);
    EXPECT_ERROR(CUCHK_SYNC(), "buffer-overflow", "before the start");
    for (size_t i = 0; i < COUNT(buffers); i++) OK(CUCHK_FREE(buffers[i]));
    EXPECT(standin_seen.ranges < 1100 && standin_seen.device_bytes < 2 << 20);
}

TEST(a_driver_without_mapping_gets_canaries_even_under_strict) {
    standin.lacks_mapping = true;
    cuchk_set_options("guard,strict");
    float *floats;
    EXPECT_WARNING(CUCHK_ALLOC(&floats, 4), "guard-fallback", "could not map");
    OK(CUCHK_FREE(floats));
}

TEST_EACH(a_plain_free_of_fenced_memory_is_excused, 2) {
    cuchk_set_options("guard");
    float *floats = NEW_FLOATS(4);
    if (_i) cudaFree(floats);
    EXPECT_WARNING(_i ? CUCHK_SYNC() : CUCHK(cudaFree(floats)), "guard-fallback", "plain cudaFree");
    OK(CUCHK(cudaFree(NEW_FLOATS(4))));
}

TEST(peers_reach_fenced_memory) {
    standin.device_count = 2;
    standin.has_peers = true;
    cuchk_set_options("guard");
    float *floats = NEW_FLOATS(4);
    OK(cudaSetDevice(1));
    POKE(floats, 4);
    EXPECT_ERROR(CUCHK_SYNC(), "buffer-overflow", "(index 4)");
    OK(CUCHK_FREE(floats));
    EXPECT(cuchk_sm(CUCHK_CURRENT_DEVICE) == 86);
}

TEST(a_reset_releases_fenced_memory) {
    cuchk_set_options("guard");
    NEW_FLOATS(1 << 20);
    OK(cudaDeviceReset());
    NEW_FLOATS(4);
    EXPECT(standin_seen.device_bytes == 2 << 20);
}

TEST(a_strided_kernel_has_to_loop) {
    cuchk_set_options("guard");
    OK(LAUNCH_IDLE(cuchk_strided(100)));
    EXPECT(volume(standin_seen.last_launch.grid) * volume(standin_seen.last_launch.block) < 100);
}

static void leak(void) {
    for (int i = 0; i < 3; i++) NEW_FLOATS(100);
    NEW_FLOATS(1);
    OK(cuchk_free(NEW_FLOATS(7), CUCHK_HERE));
}

static void overflow_and_leave(void) {
    float *floats = NEW_FLOATS(1);
    POKE(floats, 1);
}

TEST(exit_shows_leaks_and_overflows) {
    EXPECT_PROGRAM(leak, "guard", 0, "3 buffers allocated here were never freed: 1200 bytes",
                   "1 buffer allocated", "!28 bytes");
    EXPECT_PROGRAM(leak, "guard,strict", 70, "error: 3 buffers");
    EXPECT_PROGRAM(leak, "guard,ignore=leak", 0, "!cuchk");
    EXPECT_PROGRAM(leak, "", 0, "!cuchk");
    EXPECT_PROGRAM(overflow_and_leave, "guard", 70, "[cuchk:buffer-overflow]", "noticed at exit", "!leak");
}

TEST(memory_freed_without_a_wait_is_not_held_back_for_ever) {
    OK(cuchk_set_options("guard"));
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    for (int pass = 0; pass < 40; pass++) {
        float *p = NEW_FLOATS(1 << 20);
        OK(CUCHK_FREE_ASYNC(p, stream));
    }
    EXPECT(standin_seen.device_bytes < (size_t)80 << 20);
}

TEST(the_start_of_a_search_for_a_minimum_is_not_poison) {
    struct nearest {
        float distance;
        int index;
    } none = {FLT_MAX, INT_MAX}, host[64], *device = NULL;
    OK(cuchk_set_options("guard"));
    OK(CUCHK_ALLOC(&device, 64));
    OK(CUCHK_FILL(device, none, 64));
    OK(CUCHK_COPY(host, device, 64));
    EXPECT(host[63].index == INT_MAX);
    OK(CUCHK_FREE(device));
}

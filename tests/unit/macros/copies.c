/* Copies, fills, comparisons and the timer. */
#include "kernels.h"

#include <math.h>

TEST(data_makes_the_round_trip) {
    static float symbol[4];
    standin_define_symbol(symbol, sizeof symbol);
    float host[4] = {1, 2, 3, 4}, back[4] = {0}, *a = NEW_FLOATS(8), *b = NEW_FLOATS(4);
    cudaStream_t stream = new_stream(cudaStreamNonBlocking);
    OK(CUCHK_COPY(a + 4, host, 4));
    OK(CUCHK_COPY_ASYNC(b, a + 4, 4, stream));
    OK(CUCHK_SYNC_STREAM(stream));
    OK(CUCHK_COPY_TO_SYMBOL(symbol, b, 4));
    OK(CUCHK_COPY_FROM_SYMBOL(back, symbol, 4));
    OK(CUCHK_EXPECT_CLOSE(back, host, 4, 0, 0));
    OK(cuchk_copy_2d(a, 16, host, 8, 8, 2, CUCHK_HERE));
    OK(cuchk_copy_async(b, a + 2, 16, NULL, CUCHK_HERE));
    OK(cuchk_copy_to_symbol(symbol, b, 16, CUCHK_HERE));
    OK(cuchk_copy_from_symbol(back, symbol, 16, CUCHK_HERE));
    EXPECT(back[2] == 3 && back[3] == 4);
    OK(cuchk_copy(NULL, NULL, 0, CUCHK_HERE));
}

TEST_EACH(an_overflow_is_measured_and_nothing_moves, 2) {
    cuchk_set_options(_i ? "guard" : "");
    static float host[1000];
    int line = __LINE__ + 1;
    float *floats = NEW_FLOATS(100), small[10];
    EXPECT_ERROR(CUCHK_COPY(floats + 10, host, 91), "copy-overflow",
                 "4 bytes past the end of its destination", "offset 40", AT_LINE("allocated at ", line),
                 "at most 90 elements");
    EXPECT_ERROR(CUCHK_COPY(host, floats, 400), "copy-overflow", "its source", "4 times too large");
    EXPECT_ERROR(cuchk_copy(floats, host, 1600, CUCHK_HERE), "copy-overflow", "exactly 4 times");
    EXPECT_ERROR(cuchk_copy(floats, host, 401, CUCHK_HERE), "copy-overflow", "1 byte past",
                 "at most 400 bytes");
    EXPECT_ERROR(CUCHK_COPY(small, floats, 11), "copy-overflow", "the host array has 40 bytes");
    EXPECT_ERROR(CUCHK_FILL(floats, 1, 101), "copy-overflow", "this fill", "nothing was written");
    EXPECT_ERROR(CUCHK_COPY_2D(floats, 100, host, 100, 25, 5), "copy-overflow", "100 bytes past", "pitch");
}

TEST(memory_from_plain_cudamalloc_is_checked_too) {
    static char host[200];
    void *raw;
    OK(cudaMalloc(&raw, 100));
    EXPECT_ERROR(cuchk_copy(raw, host, 150, CUCHK_HERE), "copy-overflow", "50 bytes past", "line is unknown");
    OK(cudaGetLastError());
}

TEST(bad_pointers_and_pitches_are_named) {
    float host[64] = {0}, *null = NULL, *floats = NEW_FLOATS(64), *freed = NEW_FLOATS(64);
    OK(cuchk_free(freed, CUCHK_HERE));
    EXPECT_ERROR(CUCHK_COPY(null, floats, 1), "null-pointer", "destination of this copy is NULL");
    EXPECT_ERROR(CUCHK_COPY(floats, (float *)0x40, 1), "null-pointer", "0x40, points to no memory");
    EXPECT_ERROR(CUCHK_COPY(host, freed + 1, 1), "use-after-free", "source", "it was freed at");
    EXPECT_ERROR(CUCHK_COPY_2D(floats, 8, host, 32, 8, 2), "bad-pitch", "pitch is 8 bytes", "in elements");
    EXPECT_ERROR(CUCHK_COPY(host, floats, -1), "size-overflow", "negative: -1");
    EXPECT_ERROR(CUCHK_FILL(&host[0], 1, 4), "copy-direction", "ordinary host memory");
    EXPECT_ERROR(cuchk_fill(floats, NULL, 4, 4, CUCHK_HERE), "null-pointer", "value");
    EXPECT_ERROR(cuchk_fill(floats, host, 4, 6, CUCHK_HERE), "cuda-error", "not a whole number");
}

TEST(symbols_are_checked) {
    static int symbol[4], ordinary[8];
    standin_define_symbol(symbol, sizeof symbol);
    EXPECT_ERROR(CUCHK_COPY_TO_SYMBOL(ordinary, symbol, 4), "bad-symbol", "__constant__");
    EXPECT_ERROR(CUCHK_COPY_TO_SYMBOL(symbol, ordinary, 5), "copy-overflow", "the variable has 16 bytes");
}

TEST(a_fill_sets_exactly_its_elements) {
    unsigned char *device, value[24] = {0}, back[512];
    OK(CUCHK_ALLOC(&device, sizeof back));
    for (int round = 0; round < 500; round++) {
        size_t size = 1 + random_below(sizeof value), period = 1 + random_below(size),
               offset = random_below(9), bytes = size * random_below(20);
        for (size_t i = 0; i < size; i++)
            value[i] = i < period ? (unsigned char)random_below(256) : value[i - period];
        OK(CUCHK_FILL(device, 0xee, sizeof back));
        OK(cuchk_fill_async(device + offset, value, size, bytes, NULL, CUCHK_HERE));
        OK(CUCHK_COPY(back, device, COUNT(back)));
        for (size_t i = 0; i < sizeof back; i++)
            EXPECT_THAT(back[i] == (i - offset < bytes ? value[(i - offset) % size] : 0xee),
                        "byte %zu in round %d", i, round);
    }
}

TEST(a_comparison_names_the_first_and_the_worst) {
    enum { LENGTH = 10000 };
    static double want[LENGTH];
    float *got = NEW_FLOATS(LENGTH);
    for (int i = 0; i < LENGTH; i++) want[i] = 100;
    OK(CUCHK_FILL(got, 100.5f, LENGTH));
    OK(CUCHK_EXPECT_CLOSE(got, want, LENGTH, 0.005, 0));
    OK(CUCHK_EXPECT_CLOSE(got, want, LENGTH, 0, 0.5));
    want[5000] = 102, want[9000] = 200;
    EXPECT_ERROR(CUCHK_EXPECT_CLOSE(got, want, LENGTH, 0, 1), "not-close", "2 of 10000",
                 "first is at index 5000: got 100.5, want 102", "worst is at index 9000");
    OK(CUCHK_FILL(got + 4000, 0, 6000));
    EXPECT_ERROR(CUCHK_EXPECT_CLOSE(got, want, LENGTH, 0, 1), "not-close", "from index 4000 on");
    EXPECT_ERROR(CUCHK_EXPECT_CLOSE(got + 4000, want, 9, 0, 1), "not-close", "every wrong element is 0");
    EXPECT_ERROR(CUCHK_EXPECT_CLOSE(got + 1, want, LENGTH, 0, 1), "copy-overflow", "4 bytes past");
}

TEST(nan_never_passes_and_integers_are_exact) {
    float nan[] = {NAN}, infinite[] = {INFINITY}, one[] = {1};
    long long large[] = {(1LL << 62) + 1}, near[] = {1LL << 62};
    signed char minus_one[] = {-1};
    unsigned short two[] = {2};
    int minus_two[] = {-2};
    OK(CUCHK_EXPECT_CLOSE(infinite, infinite, 1, 0, 0));
    OK(CUCHK_EXPECT_CLOSE(minus_one, minus_two, 1, 0.5, 0));
    EXPECT_ERROR(CUCHK_EXPECT_CLOSE(nan, nan, 1, 1e30, 1e30), "not-close", "NaN");
    EXPECT_ERROR(CUCHK_EXPECT_CLOSE(one, infinite, 1, 1, 1), "not-close", "want inf");
    EXPECT_ERROR(CUCHK_EXPECT_CLOSE(large, near, 1, 0, 0), "not-close", "difference is 1,");
    EXPECT_ERROR(CUCHK_EXPECT_CLOSE(minus_one, two, 1, 0, 2), "not-close", "got -1, want 2");
    cuchk_array halves = {two, CUCHK_NUMBER_FLOAT, 2, 0};
    EXPECT_ERROR(cuchk_expect_close(halves, halves, 1, 0, 0, CUCHK_HERE), "cuda-error", "cannot be compared");
}

TEST(the_timer_measures_and_frees_its_events) {
    cuchk_timer timer;
    float milliseconds;
    OK(CUCHK_TIMER_START(&timer, NULL));
    for (int i = 0; i < 3; i++) OK(LAUNCH_IDLE(cuchk_cover(1)));
    OK(CUCHK_TIMER_STOP(&timer, &milliseconds));
    EXPECT(milliseconds == 3 && standin_seen.events == 0);
    EXPECT_ERROR(CUCHK_TIMER_STOP(&timer, &milliseconds), "null-pointer", "not running");
    EXPECT(isnan(milliseconds));
    EXPECT_ERROR(CUCHK_TIMER_START(NULL, NULL), "null-pointer", "timer");
}

TEST(a_device_variable_is_not_taken_for_host_memory) {
    static float variable[8];
    float host[8] = {1}, *device = NEW_FLOATS(8);
    standin_define_symbol(variable, sizeof variable);
    EXPECT_ERROR(CUCHK_COPY(variable, host, 8), "bad-symbol", "CUCHK_COPY_TO_SYMBOL");
    EXPECT_ERROR(CUCHK_COPY(device, variable, 8), "bad-symbol", "CUCHK_COPY_FROM_SYMBOL");
    EXPECT(variable[0] == 0);
}

TEST(a_pointer_to_rows_counts_rows_in_every_macro) {
    float(*rows)[4] = NULL, host[2][4] = {{1}, {2}};
    OK(CUCHK_ALLOC(&rows, 2));
    OK(CUCHK_COPY(rows, host, 2));
    OK(CUCHK_EXPECT_CLOSE(rows, host, 2, 0, 0));
    host[1][3] = 9;
    EXPECT_ERROR(CUCHK_EXPECT_CLOSE(rows, host, 2, 0, 0), "not-close", "index 7");
}

TEST(a_repeated_copy_still_notices_a_plain_free) {
    float host[8] = {0}, *device = NEW_FLOATS(8);
    for (int pass = 0; pass < 3; pass++) {
        if (pass == 2) OK(cudaFree(device));
        EXPECT((CUCHK_COPY(host, device, 8) == cudaSuccess) == (pass < 2));
    }
    TAKE_REPORT("use-after-free", "source");
}

TEST(a_repeated_copy_still_notices_a_fault) {
    float host[8] = {0}, *device = NEW_FLOATS(8);
    for (int pass = 0; pass < 3; pass++) {
        OK(pass < 2 ? LAUNCH_IDLE(cuchk_cover(1))
                    : LAUNCH(trap, cuchk_cover(1), NULL, NULL, cudaErrorLaunchFailure));
        EXPECT((CUCHK_COPY(host, device, 8) == cudaSuccess) == (pass < 2));
    }
    TAKE_REPORT("kernel-fault", "`trap`", "!`idle`");
}

/* Correct uses of the memory macros and of the functions beneath them. */
#include "fixtures.cuh"

#include <cuchk.h>
#include <numeric>

namespace {

constexpr size_t COUNT = 1237;

enum Kind { DEVICE, ZEROED, PINNED, MANAGED, STREAM_ORDERED, PLAIN_CUDA };
const Kind KINDS[] = {DEVICE, ZEROED, PINNED, MANAGED, STREAM_ORDERED, PLAIN_CUDA};

int *allocate(Kind kind, size_t n) {
    static int not_null;
    int *p = &not_null;
    switch (kind) {
    case DEVICE: SUCCEEDS(CUCHK_ALLOC(&p, n)); break;
    case ZEROED: SUCCEEDS(CUCHK_ALLOC_ZEROED(&p, n)); break;
    case PINNED: SUCCEEDS(CUCHK_ALLOC_PINNED(&p, n)); break;
    case MANAGED: SUCCEEDS(CUCHK_ALLOC_MANAGED(&p, n)); break;
    case STREAM_ORDERED: SUCCEEDS(CUCHK_ALLOC_ASYNC(&p, n, nullptr)); break;
    case PLAIN_CUDA: SUCCEEDS(cudaMalloc(&p, n * sizeof *p)); break;
    }
    return p;
}

cudaMemoryType type_of(const void *p) {
    cudaPointerAttributes attributes{};
    SUCCEEDS(cudaPointerGetAttributes(&attributes, p));
    return attributes.type;
}

std::vector<int> counting(size_t n) {
    std::vector<int> values(n);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

} // namespace

__constant__ int constant_table[4][8];
__device__ double device_scalar;

GPU_TEST_FOR_EACH(each_kind_is_what_it_says_and_is_freed, KINDS) {
    const Kind kind = KINDS[round];
    int *p = allocate(kind, COUNT);
    const cudaMemoryType wanted = kind == PINNED    ? cudaMemoryTypeHost
                                  : kind == MANAGED ? cudaMemoryTypeManaged
                                                    : cudaMemoryTypeDevice;
    ck_assert_int_eq(type_of(p), wanted);
    SUCCEEDS(CUCHK_LAUNCH(count_up<int>, cuchk_strided(COUNT), p, COUNT));
    EXPECT_COUNTING(p, COUNT, 0);
    SUCCEEDS(CUCHK_FREE(p));
    ck_assert_ptr_null(p);
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST_FOR_EACH(an_empty_allocation_is_null_and_usable, KINDS) {
    int *p = allocate(KINDS[round], 0);
    ck_assert_ptr_null(p);
    SUCCEEDS(CUCHK_COPY(p, p, 0));
    SUCCEEDS(CUCHK_FILL(p, 7, 0));
    SUCCEEDS(CUCHK_FREE_ASYNC(p, nullptr));
}

GPU_TEST_FOR_EACH(copies_go_between_any_two_kinds, KINDS) {
    int *from = allocate(KINDS[round], COUNT);
    SUCCEEDS(CUCHK_COPY(from, counting(COUNT).data(), COUNT));
    for (Kind kind : KINDS) {
        int *to = allocate(kind, COUNT);
        std::vector<int> host(COUNT);
        SUCCEEDS(CUCHK_COPY(to, from, COUNT));
        SUCCEEDS(CUCHK_COPY(host.data(), to, COUNT));
        EXPECT_COUNTING(host.data(), COUNT, 0);
        SUCCEEDS(CUCHK_FREE(to));
    }
    SUCCEEDS(CUCHK_FREE(from));
}

GPU_TEST_FOR_EACH(interior_pointers_reach_the_last_element, KINDS) {
    int *p = allocate(KINDS[round], COUNT);
    int tail[5] = {};
    SUCCEEDS(CUCHK_COPY(p, counting(COUNT).data(), COUNT));
    SUCCEEDS(CUCHK_COPY(tail, p + COUNT - 5, 5));
    EXPECT_COUNTING(tail, 5, COUNT - 5);
    SUCCEEDS(CUCHK_COPY(tail, p + COUNT, 0));
    SUCCEEDS(CUCHK_FILL(p + 1, -3, COUNT - 1));
    EXPECT_ALL(p, 1, 0);
    EXPECT_ALL(p + 1, COUNT - 1, -3);
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(zeroed_memory_is_zero_for_a_stream_that_ignores_the_default_one) {
    const size_t n = size_t{1} << 22;
    cudaStream_t stream = nullptr;
    SUCCEEDS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    /* The second round is likely to get the memory that the first one dirtied. */
    for (int i = 0; i < 2; i++) {
        int *p = allocate(ZEROED, n);
        SUCCEEDS(CUCHK_LAUNCH(increment<int>, cuchk_stream(cuchk_strided(n), stream), p, n));
        EXPECT_ALL(p, n, 1);
        SUCCEEDS(CUCHK_FREE(p));
    }
    SUCCEEDS(cudaStreamDestroy(stream));
}

GPU_TEST(stream_ordered_calls_do_not_wait) {
    cudaStream_t stream = gpu_test_stream();
    int *result = allocate(PINNED, COUNT);
    const auto enqueue = [&](int value) {
        int *p = nullptr;
        SUCCEEDS(CUCHK_ALLOC_ASYNC(&p, COUNT, stream));
        SUCCEEDS(CUCHK_FILL_ASYNC(p, value, COUNT, stream));
        SUCCEEDS(CUCHK_LAUNCH(increment<int>, cuchk_stream(cuchk_strided(COUNT), stream), p, COUNT));
        SUCCEEDS(CUCHK_COPY_ASYNC(result, p, COUNT, stream));
        SUCCEEDS(CUCHK_FREE_ASYNC(p, stream));
        ck_assert_ptr_null(p);
    };
    enqueue(10);
    SUCCEEDS(CUCHK_SYNC_STREAM(stream));
    Gate *gate = close_gate(stream);
    enqueue(20);
    ck_assert(open_gate(gate));
    EXPECT_ALL(result, COUNT, 21);
    SUCCEEDS(CUCHK_FREE(result));
}

GPU_TEST(pitched_rows_survive_a_round_trip) {
    constexpr size_t width = 37, height = 11;
    const std::vector<int> image = counting(width * height);
    int back[height][width] = {};
    int *p = nullptr;
    size_t pitch = 0;
    SUCCEEDS(CUCHK_ALLOC_2D(&p, &pitch, width, height));
    ck_assert_uint_ge(pitch, sizeof back[0]);
    ck_assert_uint_eq(pitch % device_attribute(cudaDevAttrTexturePitchAlignment), 0);
    SUCCEEDS(CUCHK_COPY_2D(p, pitch, image.data(), sizeof back[0], width, height));
    EXPECT_COUNTING(CUCHK_ROW(p, pitch, height - 1), width, (height - 1) * width);
    SUCCEEDS(CUCHK_COPY_2D(back, sizeof back[0], p, pitch, width, height));
    EXPECT_COUNTING(&back[0][0], width * height, 0);

    /* The corner's last row ends with the host array, well short of a whole pitch. */
    SUCCEEDS(CUCHK_COPY_2D(&back[height - 2][width - 3], sizeof back[0], p, pitch, 3, 2));
    EXPECT_COUNTING(&back[height - 1][width - 3], 3, width);
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(symbols_are_counted_in_elements) {
    int table[32] = {};
    SUCCEEDS(CUCHK_COPY_TO_SYMBOL(constant_table, counting(32).data(), 32));
    SUCCEEDS(CUCHK_COPY_FROM_SYMBOL(table, constant_table, 32));
    EXPECT_COUNTING(table, 32, 0);

    const double sent = 2.5;
    double *address = nullptr;
    SUCCEEDS(CUCHK_COPY_TO_SYMBOL(device_scalar, &sent, 1));
    SUCCEEDS(CUCHK(cudaGetSymbolAddress(reinterpret_cast<void **>(&address), device_scalar)));
    SUCCEEDS(CUCHK_LAUNCH(increment<double>, cuchk_cover(1), address, 1));
    EXPECT_ALL(address, 1, 3.5);
}

GPU_TEST(symbols_take_device_memory_and_bytes) {
    int *p = allocate(ZEROED, 32);
    SUCCEEDS(cuchk_copy_to_symbol(constant_table, counting(32).data(), sizeof constant_table, CUCHK_HERE));
    SUCCEEDS(cuchk_copy_from_symbol(p, constant_table, 5 * sizeof(int), CUCHK_HERE));
    EXPECT_COUNTING(p, 5, 0);
    EXPECT_ALL(p + 5, 27, 0);
    SUCCEEDS(CUCHK_FREE(p));
}

GPU_TEST(the_functions_count_bytes) {
    constexpr size_t bytes = 101;
    cudaStream_t stream = gpu_test_stream();
    const char nine = 9;
    char host[bytes] = {};
    void *device = nullptr, *zeroed = nullptr, *pinned = nullptr, *managed = nullptr, *ordered = nullptr;
    SUCCEEDS(cuchk_alloc(&device, bytes, CUCHK_HERE));
    SUCCEEDS(cuchk_alloc_zeroed(&zeroed, bytes, CUCHK_HERE));
    SUCCEEDS(cuchk_alloc_pinned(&pinned, bytes, CUCHK_HERE));
    SUCCEEDS(cuchk_alloc_managed(&managed, bytes, CUCHK_HERE));
    SUCCEEDS(cuchk_alloc_async(&ordered, bytes, stream, CUCHK_HERE));

    SUCCEEDS(cuchk_copy(device, zeroed, bytes, CUCHK_HERE));
    SUCCEEDS(cuchk_fill_async(device, &nine, 1, bytes - 1, stream, CUCHK_HERE));
    SUCCEEDS(cuchk_copy_async(ordered, device, bytes, stream, CUCHK_HERE));
    SUCCEEDS(cuchk_copy_async(pinned, ordered, bytes, stream, CUCHK_HERE));
    SUCCEEDS(cuchk_free_async(ordered, stream, CUCHK_HERE));
    SUCCEEDS(cuchk_sync_stream(stream, CUCHK_HERE));
    SUCCEEDS(cuchk_copy(managed, pinned, bytes, CUCHK_HERE));
    SUCCEEDS(cuchk_copy(host, managed, bytes, CUCHK_HERE));
    EXPECT_ALL(host, bytes - 1, 9);
    ck_assert_int_eq(host[bytes - 1], 0);
    for (void *p : {device, zeroed, pinned, managed}) SUCCEEDS(cuchk_free(p, CUCHK_HERE));
}

GPU_TEST(the_2d_functions_take_the_width_in_bytes) {
    const char rows[3][5] = {{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}, {10, 11, 12, 13, 14}};
    void *p = nullptr;
    size_t pitch = 0;
    SUCCEEDS(cuchk_alloc_2d(&p, &pitch, 5, 3, CUCHK_HERE));
    SUCCEEDS(cuchk_copy_2d(p, pitch, rows, 5, 5, 3, CUCHK_HERE));
    EXPECT_COUNTING(static_cast<char *>(p) + 2 * pitch, 5, 10);
    SUCCEEDS(cuchk_free(p, CUCHK_HERE));
}

GPU_TEST(a_buffer_may_exceed_four_gibibytes) {
    const size_t n = (size_t{1} << 30) + 3;
    size_t free_bytes = 0, total_bytes = 0;
    SUCCEEDS(cudaMemGetInfo(&free_bytes, &total_bytes));
    const size_t fitting = free_bytes / 4 > n * sizeof(int) ? n : free_bytes / 4 / sizeof(int);
    int *p = allocate(DEVICE, fitting);
    SUCCEEDS(CUCHK_FILL(p, 123456, fitting));
    EXPECT_ALL(p + fitting - 9, 9, 123456);
    SUCCEEDS(CUCHK_FREE(p));
}

/* CUDA hands a freed address out again at once, so cuchk's record of it is stale. */
UNGUARDED_GPU_TEST(an_address_that_plain_cuda_reused_is_not_accused) {
    int *neighbour = allocate(DEVICE, 1), *p = allocate(DEVICE, 10);
    SUCCEEDS(cudaFree(p));
    p = allocate(PLAIN_CUDA, 100);
    SUCCEEDS(CUCHK_COPY(p, counting(100).data(), 100));
    SUCCEEDS(CUCHK_FREE(p));

    p = allocate(PLAIN_CUDA, 100);
    SUCCEEDS(CUCHK_LAUNCH(count_up<int>, cuchk_cover(100), p, 100));
    EXPECT_COUNTING(p, 100, 0);
    SUCCEEDS(CUCHK_FREE(p));
    SUCCEEDS(CUCHK_FREE(neighbour));
}

GPU_TEST(arguments_are_evaluated_once) {
    int *buffers[2] = {};
    int host[8] = {};
    int addresses = 0, counts = 0, values = 0;
    const auto first = [&] { return addresses++, &buffers[0]; };
    const auto eight = [&] { return counts++, 8; };
    SUCCEEDS(CUCHK_ALLOC(first(), eight()));
    SUCCEEDS(CUCHK_FILL(*first(), ++values, eight()));
    SUCCEEDS(CUCHK_LAUNCH(increment<int>, cuchk_cover(eight()), *first(), eight()));
    SUCCEEDS(CUCHK_COPY(host, *first(), eight()));
    SUCCEEDS(CUCHK_FREE(*first()));
    ck_assert_int_eq(addresses, 5);
    ck_assert_int_eq(counts, 5);
    ck_assert_int_eq(values, 1);
    EXPECT_ALL(host, 8, 2);
}

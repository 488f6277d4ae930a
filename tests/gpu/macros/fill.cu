/* CUCHK_FILL has no kernel to rely on, so each element size and alignment is a case of its own. */
#include "fixtures.cuh"

#include <cuchk.h>

namespace {

const size_t ELEMENT_SIZES[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 100, 4099};
constexpr unsigned char BACKGROUND = 0xee;
constexpr size_t MARGIN = 64;

enum class Way { WAITING, IN_STREAM, CAPTURED };

unsigned char byte_of_element(size_t position) {
    return static_cast<unsigned char>(1 + position % 199);
}

void fill_with_passing_value(unsigned char *start, size_t size, size_t n, Way way) {
    std::vector<unsigned char> value(size);
    for (size_t i = 0; i < size; i++) value[i] = byte_of_element(i);
    if (way == Way::WAITING)
        SUCCEEDS(cuchk_fill(start, value.data(), size, n * size, CUCHK_HERE));
    else
        SUCCEEDS(cuchk_fill_async(start, value.data(), size, n * size, gpu_test_stream(), CUCHK_HERE));
    for (volatile unsigned char &byte : value) byte = 0;
}

void check_fill(unsigned char *buffer, size_t offset, size_t size, size_t n, Way way) {
    const size_t end = offset + n * size, total = end + MARGIN;
    SUCCEEDS(cudaMemset(buffer, BACKGROUND, total));
    if (way == Way::CAPTURED) begin_capture();
    fill_with_passing_value(buffer + offset, size, n, way);
    if (way == Way::CAPTURED) replay_capture(gpu_test_stream(), 2);

    const std::vector<unsigned char> bytes = read_back(buffer, total);
    for (size_t i = 0; i < total; i++) {
        const unsigned char want = i >= offset && i < end ? byte_of_element((i - offset) % size) : BACKGROUND;
        if (bytes[i] != want)
            ck_abort_msg("%zu elements of %zu bytes at offset %zu: byte %zu is %d, not %d", n, size, offset,
                         i, bytes[i], want);
    }
}

using Allocator = cudaError_t(void **, size_t, cuchk_site);

void check_fills(Allocator *allocate, size_t size, Way way) {
    const size_t most = 300007 / size;
    void *buffer = nullptr;
    SUCCEEDS(allocate(&buffer, most * size + 3 * MARGIN, CUCHK_HERE));
    for (size_t n : {size_t{1}, size_t{7}, most})
        for (size_t offset : {MARGIN, MARGIN + 1})
            check_fill(static_cast<unsigned char *>(buffer), offset, size, n, way);
    SUCCEEDS(cuchk_free(buffer, CUCHK_HERE));
}

template <class T>
void check_typed_fill(double value, double stored) {
    T *p = nullptr;
    SUCCEEDS(CUCHK_ALLOC(&p, 1001));
    SUCCEEDS(CUCHK_FILL(p, static_cast<T>(value), 1001));
    EXPECT_ALL(p, 1001, stored);
    SUCCEEDS(CUCHK_FREE(p));
}

} // namespace

GPU_TEST_FOR_EACH(fill_sets_exactly_its_elements, ELEMENT_SIZES) {
    check_fills(cuchk_alloc, ELEMENT_SIZES[round], Way::WAITING);
}

GPU_TEST_FOR_EACH(fill_works_in_a_stream, ELEMENT_SIZES) {
    check_fills(cuchk_alloc, ELEMENT_SIZES[round], Way::IN_STREAM);
}

GPU_TEST_FOR_EACH(a_captured_fill_outlives_its_value, ELEMENT_SIZES) {
    check_fills(cuchk_alloc, ELEMENT_SIZES[round], Way::CAPTURED);
}

GPU_TEST(fill_works_on_pinned_and_managed_memory) {
    for (Allocator *allocate : {cuchk_alloc_pinned, cuchk_alloc_managed})
        for (size_t size : {4, 8, 12}) check_fills(allocate, size, Way::IN_STREAM);
}

GPU_TEST(fill_takes_any_number_type) {
    check_typed_fill<signed char>(-7, -7);
    check_typed_fill<short>(-12345, -12345);
    check_typed_fill<float>(-0.75, -0.75);
    check_typed_fill<double>(1e-300, 1e-300);
    check_typed_fill<long long>(-5e15, -5e15);
}

GPU_TEST(fill_converts_its_value_and_takes_structs) {
    double *numbers = nullptr;
    float3 *points = nullptr;
    SUCCEEDS(CUCHK_ALLOC(&numbers, 50));
    SUCCEEDS(CUCHK_ALLOC(&points, 50));
    SUCCEEDS(CUCHK_FILL(numbers, 3, 50));
    SUCCEEDS(CUCHK_FILL(points, make_float3(4, 5, 6), 50));
    EXPECT_ALL(numbers, 50, 3);
    EXPECT_COUNTING(reinterpret_cast<float *>(points + 49), 3, 4);
    SUCCEEDS(CUCHK_FREE(numbers));
    SUCCEEDS(CUCHK_FREE(points));
}

GPU_TEST(a_wide_fill_in_a_stream_does_not_wait) {
    cudaStream_t stream = gpu_test_stream();
    double *p = nullptr;
    SUCCEEDS(CUCHK_ALLOC(&p, 5000));
    SUCCEEDS(CUCHK_FILL_ASYNC(p, 0.1, 5000, stream));
    Gate *gate = close_gate(stream);
    SUCCEEDS(CUCHK_FILL_ASYNC(p, 0.3, 5000, stream));
    ck_assert(open_gate(gate));
    EXPECT_ALL(p, 5000, 0.3);
    SUCCEEDS(CUCHK_FREE(p));
}

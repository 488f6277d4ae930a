#include "fixtures.cuh"

namespace {

template <class T>
__global__ void __launch_bounds__(1024) digest_values(long long n, const T *array, Tally *out) {
    CUCHK_FOR_VALUES(i, value, array, n) atomicAdd(&out[i], digest(value));
}

template <class T>
void check_values(const Launch &launch) {
    size_t offset = 0;
    for (long long n : counts) {
        offset = (offset + 5 * alignof(T)) % 16;
        const std::vector<unsigned char> bytes = random_bytes(offset + elements(n) * sizeof(T) + 1);
        std::vector<Tally> want(elements(n) + 64);
        for (size_t i = 0; i < elements(n); i++) want[i] = digest(element_of<T>(bytes, offset, i));
        DeviceArray<unsigned char> in(bytes);
        DeviceArray<Tally> out(want.size());
        CUCHK_LAUNCH(digest_values<T>, launch.shape(), n, reinterpret_cast<const T *>(in.data + offset),
                     out.data);
        expect_bits(out, want, std::to_string(sizeof(T)) + "-byte values at byte " + std::to_string(offset));
    }
}

GPU_TEST_FOR_EACH(for_values_gives_each_element_once, launches) {
    for (auto check : {check_values<unsigned char>, check_values<unsigned short>, check_values<unsigned>,
                       check_values<Tally>, check_values<Bytes3>, check_values<Bytes8>, check_values<Words12>,
                       check_values<Words20>})
        check(launches[round]);
}

// Runs in one thread.
__global__ void use_as_statement(int n, int last, int *array, int *out) {
    CUCHK_FOR_VALUES(i, value, array, n)
        if (++out[0] == last) break;
    CUCHK_FOR_VALUES(i, value, array, n) {
        if (i % 2 == 1) continue;
        out[1] += value;
    }
    CUCHK_FOR_VALUES(i, outer, array, 5)
        CUCHK_FOR(j, 3) out[2] += outer;
    if (n < 0)
        CUCHK_FOR_VALUES(i, value, array, 3) out[3] = -1;
    else
        out[3]++;
    CUCHK_FOR_VALUES(i, value, (out[4]++, array), (out[4]++, n)) array[i] = value + 1;
}

GPU_TEST(for_values_behaves_as_a_statement) {
    constexpr int n = 42;
    for (int last = 1; last <= n; last++) {
        DeviceArray<int> array(n, 7), got(5);
        CUCHK_LAUNCH(use_as_statement, cuchk_exact(1, 1), n, last, array.data, got.data);
        expect_bits(got, {last, 7 * n / 2, 7 * 15, 1, 2}, "result of each statement");
        expect_bits(array, std::vector<int>(n, 8), "array written in the loop");
    }
}

} // namespace

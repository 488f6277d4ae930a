#include "fixtures.cuh"

#include <algorithm>
#include <cmath>
#include <limits>

namespace {

template <class T>
__global__ void fold(size_t n, const T *in, T *global, T *from_shared) {
    __shared__ T shared[3];
    if (threadIdx.x < 3) shared[threadIdx.x] = from_shared[3 * blockIdx.x + threadIdx.x];
    __syncthreads();
    const auto add_to = [](T *results, T value) {
        cuchk_atomic_add(&results[0], value);
        cuchk_atomic_min(&results[1], value);
        cuchk_atomic_max(&results[2], value);
    };
    CUCHK_FOR(i, n) add_to(global, in[i]);
    CUCHK_BLOCK_FOR(i, n) add_to(shared, in[i]);
    __syncthreads();
    if (threadIdx.x < 3) from_shared[3 * blockIdx.x + threadIdx.x] = shared[threadIdx.x];
}

// Small whole numbers times a power of two, so that every order gives the same sum. In unsigned types the
// negative ones wrap to the top.
template <class T>
void check_fold(const char *type) {
    const long long scale = sizeof(T) == 8 ? 1LL << 33 : 1;
    std::vector<T> values;
    for (unsigned char byte : random_bytes(5000)) values.push_back(static_cast<T>((byte - 130) * scale));
    const std::vector<T> start(3, values[0]);
    std::vector<T> want = start;
    for (T value : values)
        want = {static_cast<T>(want[0] + value), std::min(want[1], value), std::max(want[2], value)};

    constexpr size_t blocks = 4;
    DeviceArray<T> in(values), global(start), shared(3 * blocks, values[0]);
    CUCHK_LAUNCH(fold<T>, cuchk_exact(blocks, 200), values.size(), in.data, global.data, shared.data);
    expect_bits(global, want, std::string("global sum, min and max of ") + type);
    for (size_t i = 3; i < 3 * blocks; i++) want.push_back(want[i % 3]);
    expect_bits(shared, want, std::string("shared sum, min and max of ") + type);
}

GPU_TEST(atomics_work_for_every_type) {
    check_fold<int>("int");
    check_fold<unsigned>("unsigned");
    check_fold<long>("long");
    check_fold<unsigned long>("unsigned long");
    check_fold<long long>("long long");
    check_fold<unsigned long long>("unsigned long long");
    check_fold<float>("float");
    check_fold<double>("double");
}

template <class T>
__global__ void apply_to_pairs(size_t n, const T *values, T *lows, T *highs, T *returned) {
    CUCHK_FOR(i, n * n) {
        returned[2 * i] = cuchk_atomic_min(&lows[i], values[i % n]);
        returned[2 * i + 1] = cuchk_atomic_max(&highs[i], values[i % n]);
    }
}

// Every pair of stored and given value. The numbers are in rising order, so their places give the answer.
template <class T>
void check_special_values() {
    using limits = std::numeric_limits<T>;
    const T nan = limits::quiet_NaN(), infinity = limits::infinity(), tiny = limits::denorm_min();
    const std::vector<T> values{
        -infinity, limits::lowest(),         -2, -1, -tiny, -T(0), 0, tiny, 1, 2, limits::max(), infinity,
        nan,       std::copysign(nan, T(-1))};
    std::vector<T> stored, want_low, want_high, want_returned;
    for (size_t old = 0; old < values.size(); old++) {
        for (size_t given = 0; given < values.size(); given++) {
            const bool any_nan = std::isnan(values[old]) || std::isnan(values[given]);
            const size_t number = std::isnan(values[given]) ? old : given;
            stored.push_back(values[old]);
            want_low.push_back(values[any_nan ? number : std::min(old, given)]);
            want_high.push_back(values[any_nan ? number : std::max(old, given)]);
            want_returned.insert(want_returned.end(), 2, values[old]);
        }
    }
    DeviceArray<T> in(values), lows(stored), highs(stored), returned(want_returned.size());
    CUCHK_LAUNCH(apply_to_pairs<T>, cuchk_exact(2, 64), values.size(), in.data, lows.data, highs.data,
                 returned.data);
    expect_bits(lows, want_low, "min");
    expect_bits(highs, want_high, "max");
    expect_bits(returned, want_returned, "returned value");
}

GPU_TEST(min_and_max_order_zeros_and_pass_over_nan) {
    check_special_values<float>();
    check_special_values<double>();
}

__global__ void race_to_replace(float *ends) {
    const float value = static_cast<float>(cuchk_thread_id()) - 5000;
    for (int i = 0; i < 2; i++) {
        cuchk_atomic_min(&ends[i], value);
        cuchk_atomic_max(&ends[2 + i], value);
    }
}

GPU_TEST(threads_racing_to_replace_a_nan_lose_nothing) {
    DeviceArray<float> ends(std::vector<float>{NAN, -NAN, NAN, -NAN});
    CUCHK_LAUNCH(race_to_replace, cuchk_exact(100, 100), ends.data);
    expect_bits(ends, {-5000, -5000, 4999, 4999}, "two minima and two maxima");
}

// The swapping loop is called by name, since new toolkits cannot build for the targets that use it.
__global__ void draw_numbers(size_t *counter, double *sums, unsigned *drawn) {
    atomicAdd(&drawn[cuchk_atomic_add(counter, 1)], 1);
    atomicAdd(&drawn[static_cast<size_t>(cuchk_atomic_add(&sums[0], 1))], 1);
    atomicAdd(&drawn[static_cast<size_t>(cuchk::detail::add_by_swapping(&sums[1], 1))], 1);
    cuchk::detail::add_by_swapping(&sums[2], 1);
}

GPU_TEST(add_returns_what_was_there) {
    DeviceArray<size_t> counter(1);
    DeviceArray<double> sums(std::vector<double>{0, 0, NAN});
    DeviceArray<unsigned> drawn(500);
    CUCHK_LAUNCH(draw_numbers, cuchk_exact(5, 100), counter.data, sums.data, drawn.data);
    expect_bits(drawn, std::vector<unsigned>(500, 3), "times each number was drawn");
    ck_assert(std::isnan(sums.read()[2]));
}

} // namespace

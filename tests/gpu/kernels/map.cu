#include "fixtures.cuh"

#include <cstdio>

namespace {

// Bytes on both sides of each array, which must stay as they were.
constexpr size_t margin = 64;

template <class Out>
struct Blend {
    template <class... In>
    __host__ __device__ Out operator()(const In &...in) const {
        const Tally digests[] = {7, digest(in)...};
        Tally mixed = 0;
        for (Tally one : digests) mixed = mixed * 31 + one;
        unsigned char bytes[sizeof(Out)];
        for (unsigned char &byte : bytes)
            byte = static_cast<unsigned char>((mixed = mixed * 0x9e3779b97f4a7c15 + 1) >> 56);
        Out out;
        memcpy(&out, bytes, sizeof out);
        return out;
    }
};

// 1024 threads must fit.
template <class Out, class... In>
__global__ void __launch_bounds__(1024) blend(long long n, Out *out, const In *...in) {
    CUCHK_MAP(out, n, Blend<Out>{}, in...);
}

// Random elements that start `shift` times their alignment past a 16-byte boundary.
template <class T>
struct Shifted {
    size_t offset;
    std::vector<unsigned char> host;
    DeviceArray<unsigned char> device;

    Shifted(long long n, size_t shift)
        : offset(margin + shift * alignof(T) % 16),
          host(random_bytes(offset + elements(n) * sizeof(T) + margin)), device(host) {}
    T *data() const { return reinterpret_cast<T *>(device.data + offset); }
    T operator[](size_t i) const { return element_of<T>(host, offset, i); }
};

template <class Out, class... In>
void check_arrays(const std::string &what, cuchk_shape shape, long long n, const Shifted<Out> &out,
                  const Shifted<In> &...in) {
    std::vector<unsigned char> want = out.host;
    for (size_t i = 0; i < elements(n); i++) {
        const Out result = Blend<Out>{}(in[i]...);
        std::memcpy(&want[out.offset + i * sizeof result], &result, sizeof result);
    }
    void (*kernel)(long long, Out *, const In *...) = blend<Out, In...>;
    CUCHK_LAUNCH(kernel, shape, n, out.data(), in.data()...);
    expect_bits(out.device, want,
                what + ", n " + std::to_string(n) + ", output at byte " + std::to_string(out.offset));
}

// Each count meets each launch, with arrays that are aligned, shifted alike and shifted apart.
template <class Out, class... In>
void check_map(const char *types) {
    size_t turn = 0;
    for (long long n : counts) {
        for (const Launch &launch : launches) {
            if (n > 5000 && launch.threads() < 100) continue;
            turn++;
            const size_t shift = turn % 3 == 0 ? 0 : turn / 3,
                         in_shift = shift + (turn % 3 == 1 ? turn / 7 : 0);
            check_arrays(types + (", input shift " + std::to_string(in_shift)), launch.shape(), n,
                         Shifted<Out>(n, shift), Shifted<In>(n, in_shift)...);
        }
    }
}

GPU_TEST(map_takes_any_number_of_inputs) {
    check_map<unsigned short>("none");
    check_map<unsigned char, unsigned char>("1 from 1");
    check_map<unsigned, unsigned, unsigned>("4 from 4, 4");
    check_map<Tally, Tally, Tally, Tally>("8 from 8, 8, 8");
}

GPU_TEST(map_mixes_element_sizes) {
    check_map<unsigned, unsigned char>("4 from 1");
    check_map<unsigned char, Tally, unsigned short>("1 from 8, 2");
    check_map<Bytes3, Bytes3>("3 from 3");
    check_map<unsigned, Words12, Bytes3>("4 from 12, 3");
    check_map<Words12, Bytes8>("12 from 8");
    check_map<Words16, uint4>("16 from 16");
    check_map<Words20, unsigned char>("20 from 1");
}

template <class T>
void check_in_place(const char *type) {
    for (size_t shift = 0; shift < 16; shift++) {
        const Shifted<T> array(1000 + shift, shift);
        check_arrays(type, launches[2].shape(), 1000 + shift, array, array);
    }
}

GPU_TEST(map_works_in_place) {
    check_in_place<unsigned char>("1 in place");
    check_in_place<Bytes3>("3 in place");
}

__device__ float halve(float x) {
    return x / 2;
}

// Has no default constructor, and is not trivially copyable.
struct Metres {
    float value;
    __host__ __device__ explicit Metres(float metres) : value(metres) {}
    __host__ __device__ Metres(const Metres &other) : value(other.value) {}
    Metres &operator=(const Metres &) = default;
};

__global__ void use_each_callable(int n, float add, const float *__restrict__ in, float *halves, float *sums,
                                  float *lengths, unsigned *calls) {
    unsigned made = 0;
    CUCHK_MAP(halves, n, halve, in);
    CUCHK_MAP(
        sums, n, [add, &made](float a, double b) { return made++, a + b + add; }, in, in);
    CUCHK_MAP(
        reinterpret_cast<Metres *>(lengths), n, [](const Metres &m) { return Metres(-m.value); },
        reinterpret_cast<const Metres *>(in));
    atomicAdd(calls, made);
}

GPU_TEST(map_calls_functions_and_lambdas_once_per_element) {
    constexpr unsigned n = 10001;
    DeviceArray<float> in(n, 3), halves(n), sums(n), lengths(n);
    DeviceArray<unsigned> calls(1);
    CUCHK_LAUNCH(use_each_callable, cuchk_map(n), n, 10, in.data, halves.data, sums.data, lengths.data,
                 calls.data);
    expect_bits(halves, std::vector<float>(n, 1.5F), "device function");
    expect_bits(sums, std::vector<float>(n, 16), "lambda");
    expect_bits(lengths, std::vector<float>(n, -3), "class type");
    expect_bits(calls, {n}, "calls");
}

__global__ void increment(size_t n, unsigned char *bytes) {
    CUCHK_MAP(
        bytes, n, [](unsigned char byte) { return static_cast<unsigned char>(byte + 1); }, bytes);
}

__global__ void sum_indices_of_ones(size_t n, const unsigned char *bytes, Tally *total) {
    Tally sum = 0;
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it loses track of unions
    CUCHK_FOR_VALUES(i, byte, bytes, n) sum += byte == 1 ? i : 0;
    atomicAdd(total, sum);
}

GPU_TEST(arrays_may_pass_32_bits) {
    constexpr size_t n = (size_t{1} << 32) + 1001;
    unsigned char *bytes = nullptr;
    if (CUCHK_TRY(CUCHK_ALLOC(&bytes, n + 1)) == cudaErrorMemoryAllocation) {
        std::puts("not run, since this GPU has too little free memory: arrays_may_pass_32_bits");
        return;
    }
    CUCHK(cudaMemset(bytes, 0, n + 1));
    DeviceArray<Tally> total(1);
    CUCHK_LAUNCH(increment, cuchk_map(n), n, bytes + 1);
    CUCHK_LAUNCH(sum_indices_of_ones, cuchk_exact(1000, 256), n, bytes + 1, total.data);
    CUCHK_SYNC();
    CUCHK_FREE(bytes);
    expect_bits(total, {Tally{n} * (n / 2)}, "sum of indices");
}

} // namespace

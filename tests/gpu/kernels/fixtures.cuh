// Launch shapes, device arrays and comparisons for the tests of in-kernel helpers.
#ifndef CUCHK_TESTS_KERNELS_FIXTURES_CUH
#define CUCHK_TESTS_KERNELS_FIXTURES_CUH

#include "gpu_test.h"

#include <cstring>
#include <cuchk.h>
#include <random>
#include <string>
#include <vector>

using Tally = unsigned long long;

struct Launch {
    unsigned grid[3], block[3];

    cuchk_shape shape() const {
        return cuchk_exact(dim3(grid[0], grid[1], grid[2]), dim3(block[0], block[1], block[2]));
    }
    long long blocks() const { return 1LL * grid[0] * grid[1] * grid[2]; }
    long long block_threads() const { return 1LL * block[0] * block[1] * block[2]; }
    long long threads() const { return blocks() * block_threads(); }
};

// A failure's round number is the place in this list.
constexpr Launch launches[] = {
    {{1, 1, 1}, {1, 1, 1}},    {{1, 1, 1}, {31, 1, 1}},  {{3, 1, 1}, {33, 1, 1}}, {{7, 1, 1}, {256, 1, 1}},
    {{2, 1, 1}, {1024, 1, 1}}, {{3, 5, 1}, {5, 101, 1}}, {{2, 3, 4}, {3, 5, 7}},  {{1, 1, 5}, {1, 1, 64}},
};

// Nothing, less than a warp, and every remainder of a pack and of a round.
constexpr long long counts[] = {
    -0x7fffffffffffffff - 1, -1, 0, 1, 2, 3, 4, 5, 15, 16, 17, 33, 99, 396, 397, 4097, 40003};

inline size_t elements(long long count) {
    return count < 0 ? 0 : static_cast<size_t>(count);
}

template <class T>
class DeviceArray {
  public:
    T *data = nullptr;

    explicit DeviceArray(const std::vector<T> &host) : size(host.size()) {
        CUCHK_ALLOC(&data, size);
        if (size > 0) CUCHK_COPY(data, host.data(), size);
    }
    explicit DeviceArray(size_t n, T value = T{}) : DeviceArray(std::vector<T>(n, value)) {}
    DeviceArray(const DeviceArray &) = delete;
    DeviceArray &operator=(const DeviceArray &) = delete;
    ~DeviceArray() { CUCHK_FREE(data); }

    std::vector<T> read() const {
        std::vector<T> host(size);
        if (size > 0) CUCHK_COPY(host.data(), data, size);
        return host;
    }

  private:
    size_t size;
};

template <class T>
std::string hex_of(const T &value) {
    std::string text = "0x";
    for (size_t i = sizeof value; i-- > 0;) {
        const unsigned char byte = reinterpret_cast<const unsigned char *>(&value)[i];
        text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
    return text;
}

// Compares bits, so -0 differs from +0 and a NaN equals itself.
template <class T>
void expect_bits(const DeviceArray<T> &array, const std::vector<T> &want, const std::string &what) {
    const std::vector<T> got = array.read();
    ck_assert_uint_eq(got.size(), want.size());
    const auto *got_bytes = reinterpret_cast<const char *>(got.data());
    const auto *want_bytes = reinterpret_cast<const char *>(want.data());
    for (size_t i = 0; i < got.size(); i++)
        if (std::memcmp(got_bytes + i * sizeof(T), want_bytes + i * sizeof(T), sizeof(T)) != 0)
            ck_abort_msg("%s: element %zu of %zu is %s, not %s", what.c_str(), i, got.size(),
                         hex_of(got[i]).c_str(), hex_of(want[i]).c_str());
}

inline std::vector<unsigned char> random_bytes(size_t n) {
    static std::minstd_rand engine(1);
    std::vector<unsigned char> bytes(n);
    for (unsigned char &byte : bytes) byte = static_cast<unsigned char>(engine() >> 8);
    return bytes;
}

// Sizes and alignments that no 16-byte word fits.
template <class Part, int Parts>
struct Record {
    Part part[Parts];
};
using Bytes3 = Record<unsigned char, 3>;
using Bytes8 = Record<unsigned char, 8>;
using Words12 = Record<unsigned, 3>;
using Words16 = Record<unsigned, 4>;
using Words20 = Record<unsigned, 5>;

// Depends on every byte and on its place.
template <class T>
__host__ __device__ Tally digest(const T &value) {
    unsigned char bytes[sizeof value];
    memcpy(bytes, &value, sizeof value);
    Tally sum = 1;
    for (unsigned char byte : bytes) sum = sum * 1000003 + byte;
    return sum;
}

template <class T>
T element_of(const std::vector<unsigned char> &bytes, size_t offset, size_t i) {
    T value;
    std::memcpy(&value, &bytes[offset + i * sizeof value], sizeof value);
    return value;
}

#endif

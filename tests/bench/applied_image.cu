// Kernels from video and imaging.
#include "applied.hpp"
#include "loop_styles.cuh"

namespace {

__device__ unsigned char to_channel(int fixed_point) {
    return static_cast<unsigned char>(min(max((fixed_point + 128) / 256, 0), 255));
}

// NV12 to RGBA, by BT.601. Four pixels share each pair of chroma bytes.
template <class Loop>
__global__ void nv12_2d(long long columns, long long rows, uchar4 *out, const unsigned char *luma,
                        const unsigned char *chroma) {
    Loop::each(columns, rows, [&](auto x, auto y, auto width, auto) {
        const auto pair = y / 2 * width + x / 2 * 2;
        const int light = 298 * (luma[y * width + x] - 16), u = chroma[pair] - 128,
                  v = chroma[pair + 1] - 128;
        out[y * width + x] = make_uchar4(to_channel(light + 409 * v), to_channel(light - 100 * u - 208 * v),
                                         to_channel(light + 516 * u), 255);
    });
}

__device__ float blend(float from, float to, float share) {
    return fmaf(share, to - from, from);
}

// Turns an image about its centre, with bilinear sampling.
template <class Loop>
__global__ void rotate_2d(long long columns, long long rows, float *__restrict__ out,
                          const float *__restrict__ in) {
    constexpr float cosine = 0.96F, sine = 0.28F;
    const auto middle_x = static_cast<float>(columns >> 1), middle_y = static_cast<float>(rows >> 1);
    Loop::each(columns, rows, [&](auto x, auto y, auto width, auto) {
        const float dx = static_cast<float>(x) - middle_x, dy = static_cast<float>(y) - middle_y;
        const float u = fmaf(cosine, dx, fmaf(sine, dy, middle_x)),
                    v = fmaf(cosine, dy, fmaf(-sine, dx, middle_y));
        const int left = __float2int_rd(u), top = __float2int_rd(v);
        float value = 0;
        if (left >= 0 && top >= 0 && left + 1 < columns && top + 1 < rows) {
            const float *upper = in + top * width + left, *lower = upper + width;
            const float across = u - floorf(u), down = v - floorf(v);
            value = blend(blend(upper[0], upper[1], across), blend(lower[0], lower[1], across), down);
        }
        out[y * width + x] = value;
    });
}

} // namespace

void add_applied_image(std::vector<Workload> &workloads) {
    workloads.insert(workloads.end(), {WORKLOAD(nv12_2d), WORKLOAD(rotate_2d)});
}

// Kernels over two axes.
#include "loop_styles.cuh"

namespace {

template <class Loop>
__global__ void blur_2d(long long columns, long long rows, float *__restrict__ out,
                        const float *__restrict__ in) {
    Loop::each(columns, rows, [&](auto x, auto y, auto width, auto height) {
        if (x == 0 || y == 0 || x + 1 == width || y + 1 == height) return;
        const auto i = y * width + x;
        out[i] = in[i - width] + in[i - 1] + in[i] + in[i + 1] + in[i + width];
    });
}

template <class Loop>
__global__ void transpose_2d(long long columns, long long rows, float *out, const float *in) {
    Loop::each(columns, rows,
               [&](auto x, auto y, auto width, auto height) { out[y * width + x] = in[x * height + y]; });
}

template <class Loop>
__global__ void mandelbrot_2d(long long columns, long long rows, unsigned char *out) {
    const float across = 3 / static_cast<float>(columns), down = 3 / static_cast<float>(rows);
    Loop::each(columns, rows, [&](auto x, auto y, auto width, auto) {
        const float c_re = fmaf(static_cast<float>(x), across, -2),
                    c_im = fmaf(static_cast<float>(y), down, -1.5F);
        float re = 0, im = 0;
        unsigned char steps = 0;
        for (; steps < 32 && fmaf(re, re, im * im) < 4; steps++) {
            const float next = fmaf(re, re, fmaf(-im, im, c_re));
            im = fmaf(2 * re, im, c_im);
            re = next;
        }
        out[y * width + x] = steps;
    });
}

} // namespace

void add_image_workloads(std::vector<Workload> &workloads) {
    workloads.insert(workloads.end(), {WORKLOAD(blur_2d), WORKLOAD(transpose_2d), WORKLOAD(mandelbrot_2d)});
}

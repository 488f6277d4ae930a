// Scales the brightness of a PPM image.
//
// The mistake: building for another GPU. `brighten_broken` is this file, compiled for the wrong
// architecture. Unchecked, no kernel runs, the image comes out black and the profiler shows nothing.
#include <cuchk.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "ppm.h"

// What happens to one sample. The kernel and the check on the CPU both use it.
struct scale {
    float factor;
    float maxval;

    __host__ __device__ uint16_t operator()(uint16_t sample) const {
        return static_cast<uint16_t>(fminf(rintf(factor * static_cast<float>(sample)), maxval));
    }
};

__global__ void brighten(size_t n, scale brighter, const uint16_t *in, uint16_t *out) {
    CUCHK_MAP(out, n, brighter, in); // out[i] = brighter(in[i]), 16 bytes at a time
}

static void brighten_on_gpu(size_t n, scale brighter, uint16_t *samples) {
    uint16_t *in;
    uint16_t *out;
    CUCHK_ALLOC(&in, n);
    CUCHK_ALLOC(&out, n);
    CUCHK_COPY(in, samples, n);
    CUCHK_LAUNCH(brighten, cuchk_map(n), n, brighter, in, out);
    CUCHK_COPY(samples, out, n);
    CUCHK_FREE(in);
    CUCHK_FREE(out);
}

[[noreturn]] static void fail(const char *subject, const char *problem) {
    fprintf(stderr, "brighten: %s: %s\n", subject, problem);
    exit(1);
}

static float parse_factor(const char *text) {
    char *end;
    const float factor = strtof(text, &end);
    if (end == text || *end || !std::isfinite(factor) || factor < 0)
        fail(text, "the factor must be a number that is 0 or more, such as 1.5");
    return factor;
}

static ppm_image load(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) fail(path, strerror(errno));
    ppm_image image;
    ppm_error error;
    if (!ppm_read(file, &image, &error)) fail(path, error.text);
    fclose(file);
    return image;
}

static void save(const char *path, const ppm_image &image) {
    FILE *file = fopen(path, "wb");
    if (!file || !ppm_write(file, &image) || fclose(file) != 0) fail(path, strerror(errno));
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: brighten IN.ppm OUT.ppm FACTOR\nIN is P3 or P6, with at most %d pixels.\n",
                PPM_MAX_PIXELS);
        return 2;
    }
    const float factor = parse_factor(argv[3]);
    const ppm_image image = load(argv[1]);
    const size_t n = ppm_sample_count(&image);
    const scale brighter = {factor, static_cast<float>(image.maxval)};

    std::vector<uint16_t> expected(n);
    for (size_t i = 0; i < n; i++) expected[i] = brighter(image.samples[i]);

    brighten_on_gpu(n, brighter, image.samples);
    CUCHK_EXPECT_CLOSE(image.samples, expected.data(), n, 0, 0);

    save(argv[2], image);
    printf("brighten: %zu x %zu pixels scaled by %g; matches the CPU\n", image.width, image.height, factor);
    free(image.samples);
    return 0;
}

/* Reads and writes PPM images: P3 (text) and P6 (binary), with up to 16 bits a sample. */
#ifndef PPM_H
#define PPM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PPM_MAX_PIXELS = 2147483647, PPM_MAX_MAXVAL = 65535 };

typedef struct ppm_image {
    size_t width;
    size_t height;
    unsigned maxval;   /* The value of full brightness. */
    uint16_t *samples; /* Red, green and blue for each pixel, row by row. */
} ppm_image;

typedef struct ppm_error {
    char text[160];
} ppm_error;

static inline size_t ppm_sample_count(const ppm_image *image) {
    return image->width * image->height * 3;
}

/* Reads a file that holds one image. The caller frees `samples`, which is NULL after a failure. */
bool ppm_read(FILE *file, ppm_image *image, ppm_error *error);

/* Writes P6. On failure errno has the reason. */
bool ppm_write(FILE *file, const ppm_image *image);

#ifdef __cplusplus
}
#endif

#endif

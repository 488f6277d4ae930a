#ifndef CUCHK_TESTS_REQUIRE_GPU_H
#define CUCHK_TESTS_REQUIRE_GPU_H

#ifdef __cplusplus
extern "C" {
#endif

/* Returns only if there is a GPU. Otherwise exits with 77, which ctest counts as skipped, or with 1 under
 * CUCHK_REQUIRE_GPU=1. It creates no context. */
void require_gpu(void);

#ifdef __cplusplus
}
#endif

#endif

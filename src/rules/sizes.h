/* Byte counts that cannot wrap. */
#ifndef CUCHK_RULES_SIZES_H
#define CUCHK_RULES_SIZES_H

#include "report/finding.h"

/* No real size reaches the top half, which is where a negative number lands. */
static inline bool cuchk__is_negative(size_t size) {
    return size > SIZE_MAX / 2;
}

/* These stick at SIZE_MAX. */
static inline size_t cuchk__times(size_t a, size_t b) {
    return (a | b) >> 32 && b && a > SIZE_MAX / b ? SIZE_MAX : a * b;
}

static inline size_t cuchk__plus(size_t a, size_t b) {
    return a > SIZE_MAX - b ? SIZE_MAX : a + b;
}

static inline size_t cuchk__volume(const size_t axes[3]) {
    return cuchk__times(cuchk__times(axes[0], axes[1]), axes[2]);
}

static inline size_t cuchk__min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t cuchk__max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t cuchk__round_up(size_t size, size_t step) {
    return cuchk__times(cuchk_ceil_div(size, step), step);
}

/* size-overflow, if `count` things of `each` bytes are negative or too many. `what` is "count", "size"... */
bool cuchk__check_size(const char *what, size_t count, size_t each, cuchk__finding *finding);

/* count-is-bytes, if the text of a count of elements multiplies by sizeof. */
bool cuchk__check_count_text(cuchk_detail_count count, cuchk__finding *finding);

/* memset-value, if cudaMemset would lose part of the value. */
bool cuchk__check_memset_value(int value, size_t bytes, cuchk__finding *finding);

#endif

/* Where a failed CUCHK_ASSERT leaves its facts: mapped host memory, which outlives the context. */
#ifndef CUCHK_DETAIL_ASSERTION_H
#define CUCHK_DETAIL_ASSERTION_H

#include "../base.h"

CUCHK_DETAIL_BEGIN_C

typedef struct cuchk_detail_assertion {
    unsigned complete;
    int line;
    unsigned block[3];
    unsigned thread[3];
    int has_index;
    long long index;
    long long bound;
    char file[512];
    char call[512];
} cuchk_detail_assertion;

/* The mangled name of cuchk::detail::assertion_slot<void>, which the host looks up in a kernel's module. */
#define CUCHK_DETAIL_ASSERTION_SLOT "_ZN5cuchk6detail14assertion_slotIvEE"

void cuchk_detail_assertion_failed_on_host(cuchk_site site, int has_index, long long index, long long bound);

CUCHK_DETAIL_END_C

#endif

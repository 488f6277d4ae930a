/* A long-running program must not grow because of cuchk's records and caches. */
#include "fixtures.cuh"

#include <cuchk.h>
#include <fstream>
#include <unistd.h>

namespace {

constexpr size_t REPEATS = 1000000, WARM_UP = 100000;
/* Less than a pointer for each repeat. */
constexpr long MOST_GROWTH = 4L << 20;

long resident_bytes() {
    long total_pages = 0, resident_pages = 0;
    std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
    ck_assert_int_gt(resident_pages, 0);
    return resident_pages * sysconf(_SC_PAGESIZE);
}

template <class Step>
void expect_flat_memory(Step step) {
    for (size_t i = 0; i < WARM_UP; i++) step(i);
    EXPECT_SILENCE();
    const long before = resident_bytes();
    for (size_t i = WARM_UP; i < REPEATS; i++) step(i);
    ck_assert_int_lt(resident_bytes() - before, MOST_GROWTH);
}

} // namespace

GPU_TEST(a_million_launches_with_ever_new_counts) {
    int *launches = nullptr;
    SUCCEEDS(CUCHK_ALLOC_ZEROED(&launches, 1));
    expect_flat_memory([&](size_t i) {
        const cuchk_shape shape = cuchk_strided(1 + i / 16);
        CUCHK_LAUNCH(increment<int>, i % 64 ? shape : cuchk_tuned(shape), launches, 1);
    });
    EXPECT_ALL(launches, 1, REPEATS);
    SUCCEEDS(CUCHK_FREE(launches));
}

GPU_TEST(a_million_allocations_at_changing_addresses) {
    /* Buffers stay live for a while, so that addresses vary and CUDA keeps the page beneath them. */
    char *live[61] = {};
    expect_flat_memory([&](size_t i) {
        char *&p = live[i % 61];
        CUCHK_FREE(p);
        CUCHK_ALLOC(&p, 1 + i % 4093);
    });
    for (char *&p : live) SUCCEEDS(CUCHK_FREE(p));
}

/* Sizes, and the text of counts. */
#include "harness.h"

#include "rules/copy.h"
#include "rules/sizes.h"

__extension__ typedef unsigned __int128 wide;
static cuchk__finding finding;

static size_t clamp(wide value) {
    return value > SIZE_MAX ? SIZE_MAX : (size_t)value;
}

TEST(sizes_never_wrap) {
    for (int round = 0; round < 50000; round++) {
        size_t a = random_size(64), b = random_size(64), c = random_size(40) + 1;
        EXPECT(cuchk__times(a, b) == clamp((wide)a * b) && cuchk__plus(a, b) == clamp((wide)a + b));
        EXPECT(cuchk_ceil_div(a, c) == ((wide)a + c - 1) / c);
        EXPECT(cuchk__round_up(a, c) == clamp(((wide)a + c - 1) / c * c));
        EXPECT(cuchk__check_size("count", a, c, &finding) == ((wide)a * c > PTRDIFF_MAX));
        cuchk__copy copy = {.dst.pitch = a, .width = b, .height = c, .depth = 1, .is_pitched = true};
        EXPECT(cuchk__copy_span(&copy, &copy.dst) == clamp((wide)a * (c - 1) + b));
    }
}

static bool looks_like_bytes(const char *text) {
    return cuchk__check_count_text((cuchk_detail_count){8, 4, text}, &finding);
}

TEST(only_a_product_with_sizeof_is_bytes) {
    static const char *const bytes[] = {"n * sizeof(float)", "sizeof(*p) * n", "sizeof *p * n",
                                        "sizeof(host)", "(n + 1) * (sizeof p[0])"};
    static const char *const counts[] = {"n",
                                         "bytes / sizeof(float)",
                                         "sizeof(a) / sizeof(a[0])",
                                         "sizeof a / sizeof *a",
                                         "my_sizeof * n",
                                         "sizeof_row * n",
                                         "n * sizeof(T) / 4",
                                         "sizeof(a) >> 2"};
    for (size_t i = 0; i < COUNT(bytes); i++) EXPECT_THAT(looks_like_bytes(bytes[i]), "%s", bytes[i]);
    for (size_t i = 0; i < COUNT(counts); i++) EXPECT_THAT(!looks_like_bytes(counts[i]), "%s", counts[i]);
}

TEST(memset_takes_any_value_that_is_one_byte_repeated) {
    static const int fine[] = {0, -1, 255, -128, 0x7f7f7f7f};
    for (size_t i = 0; i < COUNT(fine); i++) EXPECT(!cuchk__check_memset_value(fine[i], 4, &finding));
    EXPECT(cuchk__check_memset_value(4000, 0, &finding));
    EXPECT_TEXT(finding.helps, "swapped");
}

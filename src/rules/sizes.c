#include "rules/sizes.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

bool cuchk__check_size(const char *what, size_t count, size_t each, cuchk__finding *finding) {
    if (cuchk__is_negative(count)) {
        long long value = (long long)count;
        cuchk__find(finding, CUCHK__SIZE_OVERFLOW, cudaErrorInvalidValue, "the %s is negative: %lld", what,
                    value);
        if (value >= INT_MIN && value < -65536)
            cuchk__note(finding, "an int overflows above %d; a product of %lld would wrap to this value",
                        INT_MAX, value + (1LL << 32));
        return cuchk__help(finding, "compute sizes in size_t from the first factor on, as in (size_t)n * n, "
                                    "and check any subtraction");
    }
    if (!cuchk__is_negative(cuchk__times(count, each))) return false;
    cuchk__find(finding, CUCHK__SIZE_OVERFLOW, cudaErrorInvalidValue,
                "the size overflows: %zu x %zu bytes is more than %zu", count, each, SIZE_MAX / 2);
    return cuchk__help(finding, "check that the %s was initialised", what);
}

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_';
}

/* The operator on the left of a term, looking through opening parentheses; 0 at the start. */
static char operator_before(const char *text, const char *term) {
    while (term > text && (term[-1] == ' ' || term[-1] == '(')) term--;
    return (char)(term > text ? term[-1] : 0);
}

/* The operator that follows the operand of a sizeof; 0 at the end. */
static char operator_after(const char *operand) {
    operand += strspn(operand, " *");
    for (int depth = 0; *operand; operand++) {
        if (*operand == '(' || *operand == '[')
            depth++;
        else if (*operand == ')' || *operand == ']')
            depth -= depth > 0;
        else if (depth == 0 && !is_name_character(*operand) && *operand != ' ' && *operand != '.')
            break;
    }
    return *operand;
}

/* Dividing by a sizeof, or dividing one, turns bytes back into elements. */
static bool text_counts_bytes(const char *text) {
    bool multiplies = false;
    for (const char *at = text; (at = strstr(at, "sizeof")) != NULL; at += strlen("sizeof")) {
        const char *operand = at + strlen("sizeof");
        if ((at > text && is_name_character(at[-1])) || is_name_character(*operand)) continue;
        char before = operator_before(text, at), after = operator_after(operand);
        if (before == '/' || after == '/' || after == '>') return false;
        multiplies |= before == '*' || after == '*' || (!before && !after);
    }
    return multiplies;
}

bool cuchk__check_count_text(cuchk_detail_count count, cuchk__finding *finding) {
    if (count.element_size == 1 || !count.text || !text_counts_bytes(count.text)) return false;
    cuchk__find(finding, CUCHK__COUNT_IS_BYTES, cudaSuccess,
                "the count `%s` looks like bytes, but cuchk counts elements", cuchk__clip(count.text).text);
    cuchk__note(finding, "it asks for %zu elements of %zu bytes, which is %s", count.elements,
                count.element_size, cuchk__bytes(cuchk__times(count.elements, count.element_size)).text);
    return cuchk__help(finding, "leave out the sizeof: the element size comes from the pointer's type");
}

bool cuchk__check_memset_value(int value, size_t bytes, cuchk__finding *finding) {
    unsigned byte = (unsigned)value & 0xff;
    if ((value >= SCHAR_MIN && value <= UCHAR_MAX) || (unsigned)value == byte * 0x01010101u) return false;
    cuchk__find(finding, CUCHK__MEMSET_VALUE, cudaSuccess, "cudaMemset keeps only the low byte of %d", value);
    cuchk__note(finding, "every byte becomes 0x%02x, so an int would read %d", byte,
                (int)(byte * 0x01010101u));
    if (bytes == 0) return cuchk__help(finding, "the size is 0: the value and the size may be swapped");
    return cuchk__help(finding, "set whole elements with a small kernel, or with CUCHK_FILL(p, value, n)");
}

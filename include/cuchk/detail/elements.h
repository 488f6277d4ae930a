/* Element types and sizes, from the types of the macros' arguments. Nothing here evaluates them. */
#ifndef CUCHK_DETAIL_ELEMENTS_H
#define CUCHK_DETAIL_ELEMENTS_H

#include "../base.h"

/* A count of elements as the user wrote it. */
typedef struct cuchk_detail_count {
    size_t elements;
    size_t element_size;
    const char *text;
} cuchk_detail_count;

static inline cuchk_detail_count cuchk_detail_count_of(size_t cuchk_elements, size_t cuchk_size,
                                                       const char *cuchk_text) {
    cuchk_detail_count cuchk_made = {cuchk_elements, cuchk_size, cuchk_text};
    return cuchk_made;
}

/* The product rejects a pointer where a number belongs, which a bare cast would take. */
#define CUCHK_DETAIL_SIZE(n) ((size_t)(long long)((n)*1))
#define CUCHK_DETAIL_COUNT(n, size) cuchk_detail_count_of(CUCHK_DETAIL_SIZE(n), size, #n)

/* The element of a copy is the smaller pointee. An array counts as its innermost type, unless the other
 * side is a pointer, which may point to whole rows. */
#define CUCHK_DETAIL_SMALLER(a, b) ((a) < (b) ? (a) : (b))

#ifdef __cplusplus
namespace cuchk {
namespace detail {

template <class A, class B>
struct same {
    static constexpr bool value = false;
};
template <class A>
struct same<A, A> {
    static constexpr bool value = true;
};

/* Strips array bounds and qualifiers. */
template <class T>
struct innermost {
    using type = T;
};
template <class T>
struct innermost<const volatile T> : innermost<T> {};
template <class T, size_t Bound>
struct innermost<const volatile T[Bound]> : innermost<const volatile T> {};
template <class T>
struct innermost<const volatile T[]> : innermost<const volatile T> {};
template <class T>
using scalar_of = typename innermost<const volatile T>::type;

/* What a pointer or array expression of type T leads to; `step` is the largest element it allows. */
template <class T>
struct operand {
    static_assert(sizeof(T) == 0, "cuchk needs a pointer or an array here; for a container, pass .data()");
};
template <class T>
struct operand<T &> : operand<T> {};
template <class T>
struct operand<T &&> : operand<T> {};
template <class T>
struct operand<T *> {
    static_assert(!same<scalar_of<T>, void>::value, "void has no element size: cast the pointer, or use the "
                                                    "function beneath the macro, which counts bytes");
    using scalar = scalar_of<T>;
    static constexpr size_t step = sizeof(T);
};
template <class T>
struct operand<T *const> : operand<T *> {};
#ifdef __GNUC__
template <class T>
struct operand<T *__restrict__> : operand<T *> {};
template <class T>
struct operand<T *const __restrict__> : operand<T *> {};
#endif
template <class T>
struct operand<T[]> {
    using scalar = scalar_of<T>;
    static constexpr size_t step = ~size_t(0);
};
template <class T, size_t Bound>
struct operand<T[Bound]> : operand<T[]> {};

template <class A, class B>
struct common_element {
    static_assert(same<typename operand<A>::scalar, typename operand<B>::scalar>::value,
                  "the two sides have different element types, and a copy converts nothing");
    static constexpr size_t step = CUCHK_DETAIL_SMALLER(operand<A>::step, operand<B>::step);
    static constexpr size_t size = step == ~size_t(0) ? sizeof(typename operand<A>::scalar) : step;
};

} // namespace detail
} // namespace cuchk

#define CUCHK_DETAIL_ELEMENT_SIZE(a, b) (::cuchk::detail::common_element<decltype((a)), decltype((b))>::size)
#define CUCHK_DETAIL_POINTEE_SIZE(p) CUCHK_DETAIL_ELEMENT_SIZE(p, p)
#define CUCHK_DETAIL_INNERMOST_SIZE(p) sizeof(typename ::cuchk::detail::operand<decltype((p))>::scalar)

#elif defined(__GNUC__)
#define CUCHK_DETAIL_SAME(a, b) __builtin_types_compatible_p(__typeof__(a), __typeof__(b))
#define CUCHK_DETAIL_IS_ARRAY(x) (!CUCHK_DETAIL_SAME(x, ((void)0, (x))))
#define CUCHK_DETAIL_PEEL(x) (*__builtin_choose_expr(CUCHK_DETAIL_IS_ARRAY(x), (x), &(x)))
#define CUCHK_DETAIL_SCALAR(p) CUCHK_DETAIL_PEEL(CUCHK_DETAIL_PEEL(*(p)))
#define CUCHK_DETAIL_INNERMOST_SIZE(p) sizeof(__typeof__(CUCHK_DETAIL_SCALAR(p)))
/* Zero, or an error that shows `reason`. */
#define CUCHK_DETAIL_DEMAND(condition, reason) (0 * sizeof(struct { int reason : (condition) ? 1 : -1; }))
#define CUCHK_DETAIL_POINTEE_SIZE(p)                                                                         \
    (CUCHK_DETAIL_DEMAND(!__builtin_types_compatible_p(__typeof__(*(p)), void), void_has_no_element_size) +  \
     (CUCHK_DETAIL_IS_ARRAY(p) ? CUCHK_DETAIL_INNERMOST_SIZE(p) : sizeof(__typeof__(*(p)))))
#define CUCHK_DETAIL_ELEMENT_SIZE(a, b)                                                                      \
    (CUCHK_DETAIL_DEMAND(CUCHK_DETAIL_SAME(CUCHK_DETAIL_SCALAR(a), CUCHK_DETAIL_SCALAR(b)),                  \
                         the_two_sides_have_different_element_types) +                                       \
     cuchk_detail_common_size(CUCHK_DETAIL_POINTEE_SIZE(a), CUCHK_DETAIL_IS_ARRAY(a),                        \
                              CUCHK_DETAIL_POINTEE_SIZE(b), CUCHK_DETAIL_IS_ARRAY(b)))

static inline size_t cuchk_detail_common_size(size_t cuchk_a, int cuchk_a_is_array, size_t cuchk_b,
                                              int cuchk_b_is_array) {
    if (cuchk_a_is_array != cuchk_b_is_array) return cuchk_a_is_array ? cuchk_b : cuchk_a;
    return CUCHK_DETAIL_SMALLER(cuchk_a, cuchk_b);
}

#else
/* Standard C can compare only the sizes. */
#define CUCHK_DETAIL_SCALAR(p) (*(p))
#define CUCHK_DETAIL_POINTEE_SIZE(p) sizeof(*(p))
#define CUCHK_DETAIL_INNERMOST_SIZE(p) sizeof(*(p))
#define CUCHK_DETAIL_ELEMENT_SIZE(a, b) (sizeof(char[sizeof(*(a)) == sizeof(*(b)) ? 1 : -1]) * sizeof(*(a)))
#endif

#endif

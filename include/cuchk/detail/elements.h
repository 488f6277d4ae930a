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
#define CUCHK_DETAIL_COMMON_STEP(a, b, innermost)                                                            \
    ((a) != 0 && ((b) == 0 || (a) < (b)) ? (a) : (b) != 0 ? (b) : (innermost))

static inline size_t cuchk_detail_common_step(size_t cuchk_a, size_t cuchk_b, size_t cuchk_innermost) {
    return CUCHK_DETAIL_COMMON_STEP(cuchk_a, cuchk_b, cuchk_innermost);
}

#ifdef __cplusplus
namespace cuchk {
namespace detail {

template <class Left, class Right>
struct same {
    static constexpr bool value = false;
};
template <class Type>
struct same<Type, Type> {
    static constexpr bool value = true;
};

/* Strips array bounds and qualifiers. */
template <class Type>
struct innermost {
    using type = Type;
};
template <class Type>
struct innermost<const volatile Type> : innermost<Type> {};
template <class Type, size_t Bound>
struct innermost<const volatile Type[Bound]> : innermost<const volatile Type> {};
template <class Type>
struct innermost<const volatile Type[]> : innermost<const volatile Type> {};
template <class Type>
using scalar_of = typename innermost<const volatile Type>::type;

/* What a pointer or an array leads to. `step` is the size of a pointee, and 0 for an array. */
template <class Type, bool IsArray>
struct operand {
    static_assert(!same<scalar_of<Type>, void>::value, "void has no element size: cast the pointer, or use "
                                                       "the function beneath the macro, which counts bytes");
    using scalar = scalar_of<Type>;
    static constexpr size_t step = IsArray ? 0 : sizeof(Type);
};

template <class Type>
struct no_operand : operand<char, false> {
    static_assert(sizeof(Type) == 0, "cuchk needs a pointer or an array here; for a container, pass .data()");
};

/* By overloading, since an array of variable length cannot be a template argument. */
template <class Type, size_t Bound>
operand<Type, true> operand_of(Type (&)[Bound], int);
template <class Type>
operand<Type, false> operand_of(Type *, long);
template <class Type>
no_operand<Type> operand_of(const Type &, ...);

/* Pointers as elements may differ in const, as the arrays for batched cuBLAS calls do. */
template <class Left, class Right>
struct alike : same<Left, Right> {};
template <class Left, class Right>
struct alike<Left *, Right *> : same<const Left, const Right> {};

template <class Left, class Right>
struct common_element {
    static_assert(alike<typename Left::scalar, typename Right::scalar>::value,
                  "the two sides have different element types, and a copy converts nothing");
    static constexpr size_t size =
        CUCHK_DETAIL_COMMON_STEP(Left::step, Right::step, sizeof(typename Left::scalar));
};

} // namespace detail
} // namespace cuchk

#define CUCHK_DETAIL_OPERAND(p) decltype(::cuchk::detail::operand_of(p, 0))
#define CUCHK_DETAIL_STEP(p) (CUCHK_DETAIL_OPERAND(p)::step + 0)
#define CUCHK_DETAIL_ELEMENT_SIZE(a, b)                                                                      \
    (::cuchk::detail::common_element<CUCHK_DETAIL_OPERAND(a), CUCHK_DETAIL_OPERAND(b)>::size)
#define CUCHK_DETAIL_POINTEE_SIZE(p) CUCHK_DETAIL_ELEMENT_SIZE(p, p)
#define CUCHK_DETAIL_INNERMOST_SIZE(p) sizeof(typename CUCHK_DETAIL_OPERAND(p)::scalar)

#elif defined(__GNUC__)
#define CUCHK_DETAIL_SAME(a, b) __builtin_types_compatible_p(__typeof__(a), __typeof__(b))
#define CUCHK_DETAIL_IS_ARRAY(x) (!CUCHK_DETAIL_SAME(x, ((void)0, (x))))
#define CUCHK_DETAIL_PEEL(x) (*__builtin_choose_expr(CUCHK_DETAIL_IS_ARRAY(x), (x), &(x)))
#define CUCHK_DETAIL_SCALAR(p) CUCHK_DETAIL_PEEL(CUCHK_DETAIL_PEEL(*(p)))
#define CUCHK_DETAIL_INNERMOST_SIZE(p) sizeof(__typeof__(CUCHK_DETAIL_SCALAR(p)))
/* Zero, or an error that shows `reason`. */
#define CUCHK_DETAIL_DEMAND(condition, reason) (0 * sizeof(struct { int reason : (condition) ? 1 : -1; }))
#define CUCHK_DETAIL_STEP(p)                                                                                 \
    (CUCHK_DETAIL_DEMAND(!__builtin_types_compatible_p(__typeof__(*(p)), void), void_has_no_element_size) +  \
     (CUCHK_DETAIL_IS_ARRAY(p) ? 0 : sizeof(__typeof__(*(p)))))
#define CUCHK_DETAIL_POINTEE_SIZE(p)                                                                         \
    cuchk_detail_common_step(CUCHK_DETAIL_STEP(p), 0, CUCHK_DETAIL_INNERMOST_SIZE(p))
#define CUCHK_DETAIL_ELEMENT_SIZE(a, b)                                                                      \
    (CUCHK_DETAIL_DEMAND(CUCHK_DETAIL_SAME(CUCHK_DETAIL_SCALAR(a), CUCHK_DETAIL_SCALAR(b)),                  \
                         the_two_sides_have_different_element_types) +                                       \
     cuchk_detail_common_step(CUCHK_DETAIL_STEP(a), CUCHK_DETAIL_STEP(b), CUCHK_DETAIL_INNERMOST_SIZE(a)))

#else
/* Standard C can compare only the sizes. */
#define CUCHK_DETAIL_SCALAR(p) (*(p))
#define CUCHK_DETAIL_STEP(p) sizeof(*(p))
#define CUCHK_DETAIL_POINTEE_SIZE(p) sizeof(*(p))
#define CUCHK_DETAIL_INNERMOST_SIZE(p) sizeof(*(p))
#define CUCHK_DETAIL_ELEMENT_SIZE(a, b) (sizeof(char[sizeof(*(a)) == sizeof(*(b)) ? 1 : -1]) * sizeof(*(a)))
#endif

#endif

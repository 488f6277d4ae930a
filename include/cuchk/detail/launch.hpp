/* Describes a kernel's parameters from its type, and converts the arguments to them. */
#ifndef CUCHK_DETAIL_LAUNCH_HPP
#define CUCHK_DETAIL_LAUNCH_HPP

#include "elements.h"

namespace cuchk {
namespace detail {

/* 0 for void and for types that are only declared. */
template <class T, size_t Size = sizeof(T)>
constexpr unsigned known_size(int) {
    return static_cast<unsigned>(Size);
}
template <class T>
constexpr unsigned known_size(long) {
    return 0;
}

template <class T>
struct param_of {
    static constexpr cuchk_param_kind kind = __is_class(T) || __is_union(T) ? CUCHK_PARAM_STRUCT
                                             : same<T, double>::value || same<T, float>::value
                                                 ? CUCHK_PARAM_OTHER
                                                 : CUCHK_PARAM_INTEGER;
    static constexpr unsigned element_size = 0;
};
template <class T>
struct param_of<T *> {
    static constexpr cuchk_param_kind kind = CUCHK_PARAM_POINTER;
    static constexpr unsigned element_size = known_size<T>(0);
};
template <class Result, class... Args>
struct param_of<Result (*)(Args...)> : param_of<double> {};

template <class... Params>
struct bound_kernel {
    cuchk_kernel kernel;
    cuchk_site site;

    cudaError_t launch(const cuchk_shape &cuchk_request, Params... cuchk_values) const {
        /* Through char, in case a type overloads operator&. The last entry keeps the array from being empty.
         */
        void *cuchk_args[] = {const_cast<char *>(&reinterpret_cast<const volatile char &>(cuchk_values))...,
                              nullptr};
        return cuchk_launch(&kernel, &cuchk_request, cuchk_args, site);
    }

    cudaError_t resolve(cuchk_config *cuchk_out, const cuchk_shape &cuchk_request) const {
        return cuchk_resolve(cuchk_out, &kernel, &cuchk_request, site);
    }
};

template <class... Params>
bound_kernel<Params...> bind_kernel(void (*cuchk_function)(Params...), const char *cuchk_name,
                                    cuchk_site cuchk_at) {
    static const cuchk_param cuchk_params[] = {
        {param_of<Params>::kind, static_cast<unsigned>(sizeof(Params)), param_of<Params>::element_size}...,
        {CUCHK_PARAM_OTHER, 0, 0}};
    /* Named, because nvcc 12.0 overlooks a use inside a braced return, and warns. */
    const cuchk_kernel cuchk_described = {reinterpret_cast<const void *>(cuchk_function), cuchk_name,
                                          cuchk_params, sizeof...(Params)};
    return bound_kernel<Params...>{cuchk_described, cuchk_at};
}

} // namespace detail
} // namespace cuchk

#endif

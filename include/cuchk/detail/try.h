/* CUCHK_TRY's scope, and the status of an expression that may have none. */
#ifndef CUCHK_DETAIL_TRY_H
#define CUCHK_DETAIL_TRY_H

#ifdef __cplusplus
namespace cuchk {
namespace detail {

/* Closes the scope if an exception skips cuchk_detail_try_end. */
class try_scope {
  public:
    try_scope() : level_(cuchk_detail_try_begin()) {}
    try_scope(const try_scope &) = delete;
    ~try_scope() { cuchk_detail_try_abandon(level_); }

  private:
    int level_;
};

/* `(expression, outcome())` keeps a cudaError_t, and is success for any other type, void included. */
struct outcome {
    cudaError_t status;
};

inline outcome operator,(cudaError_t cuchk_status, outcome) {
    return outcome{cuchk_status};
}

} // namespace detail
} // namespace cuchk

#define CUCHK_DETAIL_TRY(site, ...)                                                                          \
    ((void)::cuchk::detail::try_scope(),                                                                     \
     cuchk_detail_try_end(((__VA_ARGS__), ::cuchk::detail::outcome()).status, site))
#else
#ifdef __GNUC__
#define CUCHK_DETAIL_STATUS_OF(value)                                                                        \
    __builtin_choose_expr(__builtin_types_compatible_p(__typeof__(value), cudaError_t), value,               \
                          ((void)value, cudaSuccess))
#else
#define CUCHK_DETAIL_STATUS_OF(value) _Generic(value, cudaError_t : value, default : (value, cudaSuccess))
#endif
#define CUCHK_DETAIL_TRY(site, ...)                                                                          \
    ((void)cuchk_detail_try_begin(), cuchk_detail_try_end(CUCHK_DETAIL_STATUS_OF((__VA_ARGS__)), site))
#endif

#endif

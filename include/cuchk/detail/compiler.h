/* Spellings that differ between C, C++ and compilers. */
#ifndef CUCHK_DETAIL_COMPILER_H
#define CUCHK_DETAIL_COMPILER_H

#ifdef __cplusplus
#define CUCHK_DETAIL_BEGIN_C extern "C" {
#define CUCHK_DETAIL_END_C }
#else
#define CUCHK_DETAIL_BEGIN_C
#define CUCHK_DETAIL_END_C
#endif

#ifdef __GNUC__
#define CUCHK_DETAIL_MUST_USE __attribute__((__warn_unused_result__))
#define CUCHK_DETAIL_BYTES_AT(pointer) __builtin_object_size((const void *)(pointer), 0)
#define CUCHK_DETAIL_GENERIC(...) (__extension__ _Generic(__VA_ARGS__))
#else
#define CUCHK_DETAIL_MUST_USE _Check_return_
#define CUCHK_DETAIL_BYTES_AT(pointer) ((size_t)-1)
#define CUCHK_DETAIL_GENERIC(...) _Generic(__VA_ARGS__)
#endif

#ifdef __CUDACC__
#define CUCHK_DETAIL_ANYWHERE __host__ __device__
#else
#define CUCHK_DETAIL_ANYWHERE
#endif

/* Also makes MSVC's preprocessor split __VA_ARGS__ into arguments. */
#define CUCHK_DETAIL_EXPAND(...) __VA_ARGS__
#define CUCHK_DETAIL_QUOTE_AS_IS(...) #__VA_ARGS__
#define CUCHK_DETAIL_QUOTE(...) CUCHK_DETAIL_QUOTE_AS_IS(__VA_ARGS__)
#define CUCHK_DETAIL_JOIN_AS_IS(a, b) a##b
#define CUCHK_DETAIL_JOIN(a, b) CUCHK_DETAIL_JOIN_AS_IS(a, b)
#define CUCHK_DETAIL_FIRST_OF(first, ...) first
#define CUCHK_DETAIL_FIRST(...) CUCHK_DETAIL_EXPAND(CUCHK_DETAIL_FIRST_OF(__VA_ARGS__, ~))
#define CUCHK_DETAIL_SECOND_OF(first, second, ...) second
#define CUCHK_DETAIL_SECOND(...) CUCHK_DETAIL_EXPAND(CUCHK_DETAIL_SECOND_OF(__VA_ARGS__, ~))

#endif

/* Makes a wrapper of each row in calls.def. */
#include "api/exit.h"
#include "auto/operations.h"

/* Once CUDA may have gone, only frees still matter: they are what keeps a buffer from being a leak. */
#define IS_RELEASE(facts) _Generic(facts, cuchk__release : true, default : false)

#define WRAPPER(symbol, name, is_per_thread, kind, parameters, arguments, ...)                               \
    CUCHK__WRAPS(cudaError_t, symbol, parameters) {                                                          \
        if (cuchk__this_thread.inside) return __real_##symbol arguments;                                     \
        cuchk__##kind##_facts operation = {__VA_ARGS__};                                                     \
        cuchk__wrapped call;                                                                                 \
        call.caller = CUCHK__CALLER();                                                                       \
        if ((!IS_RELEASE(operation) && CUCHK__LOAD(&cuchk__is_closing)) ||                                   \
            !cuchk__begin_wrapped(&call, name, is_per_thread))                                               \
            return __real_##symbol arguments;                                                                \
        if (cuchk__##kind##_before(&call, &operation)) {                                                     \
            call.status = __real_##symbol arguments;                                                         \
            cuchk__##kind##_after(&call, &operation);                                                        \
        }                                                                                                    \
        return cuchk__end_wrapped(&call);                                                                    \
    }

#define TWIN_alone(...)
#define TWIN_ptsz(name, ...) WRAPPER(name##_ptsz, #name, true, __VA_ARGS__)
#define TWIN_ptds(name, ...) WRAPPER(name##_ptds, #name, true, __VA_ARGS__)
#define CALL(name, twin, ...) WRAPPER(name, #name, false, __VA_ARGS__) TWIN_##twin(name, __VA_ARGS__)

/* CUDA 12's header renames this one, and the table has both names. */
#undef cudaGetDeviceProperties

/* Shorthands for the rows' facts, in terms of their parameters' names. */
#define LAUNCH                                                                                               \
    .function = function, .grid = grid, .block = block, .args = args, .shared = shared, .stream = stream
#define BYTES_OF(memory) .address = address, .bytes = bytes, .place = (memory)
#define AT(side) .side = {.start = (side)}
#define ROWS(side) .side = {.start = (side), .pitch = side##_pitch}
#define SYMBOL(side) .side = {.start = (side), .offset = offset, .is_symbol = true}
#define ARRAY(side) .side = {.is_absent = true}
#define FLAT(direction) .width = bytes, .kind = (direction)
#define PITCHED .is_pitched = true, .width = width, .height = height, .depth = 1
#define VOLUME                                                                                               \
    .dst = {.start = dst.ptr, .pitch = dst.pitch, .slice_rows = dst.ysize}, .is_pitched = true,              \
    .width = extent.width, .height = extent.height, .depth = extent.depth

#include "auto/calls.def"

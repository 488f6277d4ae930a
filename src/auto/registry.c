#include "auto/registry.h"

#include <stdlib.h>
#include <string.h>

#include "auto/fatbin.h"
#include "auto/signature.h"
#include "auto/symbols.h"
#include "runtime/journal.h"

enum { MOST_PARAMS = 64 };

typedef struct described_kernel {
    cuchk__known_kernel known;
    char architectures[160];
    char *signature;
    cuchk_param params[];
} described_kernel;

/* A module, a kernel or a handle. Registering stores only pointers, since most kernels are never launched. */
typedef struct registration {
    struct registration *next;
    const void *key;
    const void *fatbin, *function;
    const char *mangled_name;
    described_kernel *described;
} registration;

/* Under CUCHK__LOCK_WRAPPERS. The newest entry for a key comes first. */
static registration *registrations[2048];

static registration **bucket_for(const void *key) {
    return &registrations[cuchk__mix(0, (uintptr_t)key) % CUCHK__COUNT(registrations)];
}

static registration *find_registration(const void *key) {
    registration *found = *bucket_for(key);
    while (found && found->key != key) found = found->next;
    return found;
}

/* The new entry inherits from its parent's. Without memory for it, reports have less to say. */
static void add_registration(const void *parent, registration entry) {
    registration *added = malloc(sizeof *added);
    if (!added) return;
    cuchk__lock(CUCHK__LOCK_WRAPPERS);
    const registration *inherited = parent ? find_registration(parent) : NULL;
    if (inherited) entry.fatbin = inherited->fatbin;
    if (inherited && !entry.mangled_name) entry.mangled_name = inherited->mangled_name;
    entry.next = *bucket_for(entry.key);
    *added = entry;
    *bucket_for(entry.key) = added;
    cuchk__unlock(CUCHK__LOCK_WRAPPERS);
}

void cuchk__register_module(void **module, const void *fatbin) {
    add_registration(NULL, (registration){.key = module, .fatbin = fatbin});
}

void cuchk__register_kernel(void **module, const void *function, const char *mangled_name) {
    add_registration(module,
                     (registration){.key = function, .function = function, .mangled_name = mangled_name});
}

void cuchk__register_handle(const void *handle, const void *function) {
    add_registration(function, (registration){.key = handle, .function = function});
}

/* The driver knows the sizes of structs, and all that there is to know of an extern "C" kernel. */
static size_t add_sizes(const void *function, cuchk_param *params, size_t named) {
    CUfunction handle;
    size_t sizes[MOST_PARAMS], count = 0, offset;
    if (cuchk__load_driver() != cudaSuccess || !cuchk__cu.FuncGetParamInfo ||
        cuchk__quietly(cudaGetFuncBySymbol(&handle, function)) != cudaSuccess)
        return named;
    while (count < MOST_PARAMS &&
           cuchk__cu.FuncGetParamInfo(handle, count, &offset, &sizes[count]) == CUDA_SUCCESS)
        count++;
    for (size_t i = 0; i < count; i++) {
        if (count != named || (params[i].size && params[i].size != sizes[i]))
            params[i] =
                (cuchk_param){sizes[i] == sizeof(void *) ? CUCHK__PARAM_UNTYPED : CUCHK_PARAM_STRUCT, 0, 0};
        params[i].size = (unsigned)sizes[i];
    }
    return count;
}

/* Which arguments are pointers has to be known before a report can be due, so this demangles once. */
static described_kernel *describe_kernel(const registration *entry) {
    cuchk_param params[MOST_PARAMS];
    size_t count = 0;
    char *signature = cuchk__demangle(entry->mangled_name);
    const char *name =
        signature ? cuchk__parse_signature(signature, params, MOST_PARAMS, &count) : entry->mangled_name;
    count = add_sizes(entry->function, params, count);
    described_kernel *described = malloc(sizeof *described + count * sizeof *params);
    if (!described) {
        free(signature);
        return NULL;
    }
    described->signature = signature;
    memcpy(described->params, params, count * sizeof *params);
    cuchk__text list = cuchk__text_in(described->architectures, sizeof described->architectures);
    cuchk__list_fatbin(entry->fatbin, &list);
    described->known = (cuchk__known_kernel){{entry->function, name, described->params, count},
                                             {{list.data, 0, NULL}, {list.data, 1, NULL}},
                                             cuchk__is_library_symbol(entry->mangled_name)};
    return described;
}

const cuchk__known_kernel *cuchk__known_kernel_at(const void *key) {
    cuchk__lock(CUCHK__LOCK_WRAPPERS);
    registration *entry = find_registration(key);
    described_kernel *described = entry ? entry->described : NULL;
    cuchk__unlock(CUCHK__LOCK_WRAPPERS);
    if (described) return &described->known;
    described_kernel *fresh = entry && entry->mangled_name ? describe_kernel(entry) : NULL;
    if (!fresh) return NULL;

    cuchk__lock(CUCHK__LOCK_WRAPPERS);
    if (!entry->described) entry->described = fresh;
    described = entry->described;
    cuchk__unlock(CUCHK__LOCK_WRAPPERS);
    if (described != fresh) {
        free(fresh->signature);
        free(fresh);
    }
    return &described->known;
}

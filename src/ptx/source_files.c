#include "ptx/source_files.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static bool starts_with_any(const char *text, const char *const *starts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strncmp(text, starts[i], strlen(starts[i])) == 0) return true;
    return false;
}

static const char *past_mangling_prefix(const char *name) {
    return strncmp(name, "_Z", 2) == 0 ? name + 2 + strspn(name + 2, "ZLNK") : "";
}

bool cuchk__is_library_symbol(const char *name) {
    static const char *const namespaces[] = {"6thrust", "3cub"};
    return starts_with_any(past_mangling_prefix(name), namespaces, CUCHK__COUNT(namespaces));
}

/* Thrust, CUB, the standard library, and the runtime, whose functions and templates are named cudaX. */
bool cuchk__is_foreign_symbol(const char *name) {
    static const char *const namespaces[] = {"St", "4cuda3std", "5cuchk"};
    static const char *const runtime_internals[] = {"libcudart_static", "__cuda"};
    const char *scope = past_mangling_prefix(name),
               *function = *scope ? scope + strspn(scope, "0123456789") : name;
    if (starts_with_any(function, runtime_internals, CUCHK__COUNT(runtime_internals))) return true;
    return cuchk__is_library_symbol(name) || starts_with_any(scope, namespaces, CUCHK__COUNT(namespaces)) ||
           (strncmp(function, "cuda", 4) == 0 && isupper((unsigned char)function[4]));
}

static bool is_header_among(const char *path, const char *const *headers, size_t count) {
    for (const char *at = path; (at = strstr(at, "/include/")) != NULL; at++)
        if (starts_with_any(at + strlen("/include/"), headers, count)) return true;
    return false;
}

bool cuchk__is_library_file(const char *path) {
    static const char *const headers[] = {"cccl/",     "thrust/", "cub/",
                                          "cuda/std/", "cuda/__", "cooperative_groups"};
    return is_header_among(path, headers, CUCHK__COUNT(headers)) || strstr(path, "/thrust/thrust/") ||
           strstr(path, "/cub/cub/");
}

bool cuchk__is_foreign_file(const char *path) {
    static const char *const headers[] = {"cuda_runtime.h",
                                          "cuda_runtime_api.h",
                                          "cuda_device_runtime_api.h",
                                          "cuda_fp",
                                          "cuda_bf16",
                                          "cuda_pipeline",
                                          "cuda_awbarrier",
                                          "device_atomic_functions",
                                          "sm_",
                                          "vector_functions",
                                          "vector_types.h",
                                          "texture_",
                                          "surface_",
                                          "curand_",
                                          "cuComplex.h",
                                          "crt/",
                                          "c++/",
                                          "__clang_cuda",
                                          "cuchk/"};
    return cuchk__is_library_file(path) || is_header_among(path, headers, CUCHK__COUNT(headers)) ||
           strstr(path, ".cudafe1.stub.c");
}

const char *cuchk__relative_path(const char *path) {
    char folder[PATH_MAX];
    size_t length = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
    return length > 1 && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

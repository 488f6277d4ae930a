#include "runtime/driver.h"

#include <string.h>

/* Its replacement is missing before CUDA 12.5, and a library should link with all of its major. */
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#else
#pragma warning(disable : 4996)
#endif

cuchk__driver cuchk__cu;
cuchk__shared cuchk__driver_loaded;

#define DRIVER_ROW(name, version, parameters) {"cu" #name, version, offsetof(cuchk__driver, name)},
static const struct {
    const char *name;
    int version;
    size_t offset;
} driver_rows[] = {CUCHK__DRIVER_FUNCTIONS(DRIVER_ROW)};

CUCHK__COLD cudaError_t cuchk__fetch_driver(void) {
    CUresult(CUDAAPI * get_address)(const char *, void **, int, cuuint64_t, CUdriverProcAddressQueryResult *);
    void *address = NULL;
    cudaError_t status =
        cuchk__quietly(cudaGetDriverEntryPoint("cuGetProcAddress", &address, cudaEnableLegacyStream, NULL));
    if (status != cudaSuccess) return status;
    if (!address) return cudaErrorInsufficientDriver;
    memcpy(&get_address, &address, sizeof address);

    cuchk__driver fetched;
    for (size_t i = 0; i < CUCHK__COUNT(driver_rows); i++) {
        if (get_address(driver_rows[i].name, &address, driver_rows[i].version,
                        CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) != CUDA_SUCCESS)
            address = NULL;
        if (!address && driver_rows[i].version == 12000) return cudaErrorInsufficientDriver;
        memcpy((char *)&fetched + driver_rows[i].offset, &address, sizeof address);
    }
    cuchk__lock(CUCHK__LOCK_FACTS);
    if (!CUCHK__LOAD(&cuchk__driver_loaded)) cuchk__cu = fetched;
    CUCHK__STORE(&cuchk__driver_loaded, 1);
    cuchk__unlock(CUCHK__LOCK_FACTS);
    return cudaSuccess;
}

/* Each failure ends in a line "[time][thread][CUDA][E] Returning 1 (...) from cuX", after its reasons. */
static void keep_last_failure(char *log, int status, cuchk__text *lines) {
    cuchk__phrase wanted = cuchk__say("Returning %d ", status);
    char reasons[600];
    cuchk__text pending = cuchk__text_in(reasons, sizeof reasons);
    for (char *line = log, *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        *end = 0;
        const char *words = strstr(line, "] ");
        if (!words) continue;
        words += 2;
        cuchk__append(&pending, "%s\n", words);
        if (strncmp(words, "Returning ", strlen("Returning ")) != 0) continue;
        if (strncmp(words, wanted.text, strlen(wanted.text)) == 0) {
            *lines = cuchk__text_in(lines->data, lines->capacity);
            cuchk__append(lines, "%s", reasons);
        }
        pending = cuchk__text_in(reasons, sizeof reasons);
    }
}

void cuchk__take_driver_log(int status, cuchk__text *lines) {
    static char log[25600 + 1];
    static unsigned position;
    if (cuchk__load_driver() != cudaSuccess || !cuchk__cu.LogsDumpToMemory) return;
    size_t size = sizeof log - 1;
    cuchk__lock(CUCHK__LOCK_FACTS);
    if (cuchk__cu.LogsDumpToMemory(&position, log, &size, 0) == CUDA_SUCCESS && size < sizeof log) {
        log[size] = 0;
        keep_last_failure(log, status, lines);
    }
    cuchk__unlock(CUCHK__LOCK_FACTS);
}

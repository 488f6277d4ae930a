/* The driver functions that cuchk uses, fetched at run time so that programs start without a driver.
 * Unlike the runtime's, their failures leave the program's last error alone. */
#ifndef CUCHK_RUNTIME_DRIVER_H
#define CUCHK_RUNTIME_DRIVER_H

#include <cuda.h>

#include "report/text.h"

#include <cuchk.h>

/* Those with a version above 12000 are NULL on an older driver. */
#define CUCHK__DRIVER_FUNCTIONS(X)                                                                           \
    X(GetErrorName, 12000, (CUresult, const char **))                                                        \
    X(DeviceGetName, 12000, (char *, int, CUdevice))                                                         \
    X(DeviceTotalMem, 12000, (size_t *, CUdevice))                                                           \
    X(DevicePrimaryCtxGetState, 12000, (CUdevice, unsigned *, int *))                                        \
    X(DevicePrimaryCtxRetain, 12000, (CUcontext *, CUdevice))                                                \
    X(DevicePrimaryCtxRelease, 12000, (CUdevice))                                                            \
    X(CtxGetCurrent, 12000, (CUcontext *))                                                                   \
    X(CtxSetCurrent, 12000, (CUcontext))                                                                     \
    X(CtxGetId, 12000, (CUcontext, unsigned long long *))                                                    \
    X(CtxRecordEvent, 12050, (CUcontext, CUevent))                                                           \
    X(StreamGetCtx, 12000, (CUstream, CUcontext *))                                                          \
    X(StreamWriteValue32, 12000, (CUstream, CUdeviceptr, cuuint32_t, unsigned))                              \
    X(PointerGetAttribute, 12000, (void *, CUpointer_attribute, CUdeviceptr))                                \
    X(PointerGetAttributes, 12000, (unsigned, CUpointer_attribute *, void **, CUdeviceptr))                  \
    X(LaunchKernelEx, 12000, (const CUlaunchConfig *, CUfunction, void **, void **))                         \
    X(FuncGetModule, 12000, (CUmodule *, CUfunction))                                                        \
    X(FuncGetParamInfo, 12040, (CUfunction, size_t, size_t *, size_t *))                                     \
    X(ModuleGetGlobal, 12000, (CUdeviceptr *, size_t *, CUmodule, const char *))                             \
    X(MemsetD16Async, 12000, (CUdeviceptr, unsigned short, size_t, CUstream))                                \
    X(MemsetD32Async, 12000, (CUdeviceptr, unsigned, size_t, CUstream))                                      \
    X(MemGetAllocationGranularity, 12000,                                                                    \
      (size_t *, const CUmemAllocationProp *, CUmemAllocationGranularity_flags))                             \
    X(MemAddressReserve, 12000, (CUdeviceptr *, size_t, size_t, CUdeviceptr, unsigned long long))            \
    X(MemAddressFree, 12000, (CUdeviceptr, size_t))                                                          \
    X(MemCreate, 12000,                                                                                      \
      (CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *, unsigned long long))             \
    X(MemRelease, 12000, (CUmemGenericAllocationHandle))                                                     \
    X(MemMap, 12000, (CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long))        \
    X(MemUnmap, 12000, (CUdeviceptr, size_t))                                                                \
    X(MemSetAccess, 12000, (CUdeviceptr, size_t, const CUmemAccessDesc *, size_t))                           \
    X(LogsDumpToMemory, 12090, (unsigned *, char *, size_t *, unsigned))

#define CUCHK__DRIVER_MEMBER(name, version, parameters) CUresult(CUDAAPI *name) parameters;
typedef struct cuchk__driver {
    CUCHK__DRIVER_FUNCTIONS(CUCHK__DRIVER_MEMBER)
} cuchk__driver;

/* Valid once cuchk__load_driver has succeeded. */
extern cuchk__driver cuchk__cu;
extern cuchk__shared cuchk__driver_loaded;
cudaError_t cuchk__fetch_driver(void);

static inline cudaError_t cuchk__load_driver(void) {
    return CUCHK__LOAD(&cuchk__driver_loaded) ? cudaSuccess : cuchk__fetch_driver();
}

/* For cuchk's own runtime calls: keeps their failure from becoming the program's last error. */
static inline cudaError_t cuchk__quietly(cudaError_t status) {
    if (status != cudaSuccess) cudaGetLastError();
    return status;
}

/* The driver's own explanation of its latest failure with `status`, a line each; empty if it has none.
 * Consumes the log, so that no line explains two failures. */
void cuchk__take_driver_log(int status, cuchk__text *lines);

#endif

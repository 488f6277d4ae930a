/* Facts about devices and the machine. Nothing here creates a context. */
#ifndef CUCHK_RUNTIME_DEVICES_H
#define CUCHK_RUNTIME_DEVICES_H

#include "rules/status.h"

/* The facts live until exit. */
cudaError_t cuchk__device_facts(int device, const cuchk_device_info **facts);

/* As much as can be learned, also without a driver. */
cuchk__machine cuchk__machine_facts(const cuchk_build *build);

#endif

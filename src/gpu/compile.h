/* From a variant to a driver's kernel, by way of the cache on disk. */
#ifndef UM_GPU_COMPILE_H
#define UM_GPU_COMPILE_H

#include "gpu/driver.h"
#include "gpu/source.h"

/* The caller holds the device's lock. */
void *um_gpu_compile(um_gpu *gpu, const um_variant *variant);

#endif

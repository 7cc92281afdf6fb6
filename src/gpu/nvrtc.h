/* Compiling CUDA C++, which needs neither a card nor its driver. An architecture is ten times a
 * compute capability: 90 for an H100. */
#ifndef UM_GPU_NVRTC_H
#define UM_GPU_NVRTC_H

#include "gpu/driver.h"

enum { UM_OLDEST_CUDA = 12, UM_NEWEST_CUDA = 13 };

/* Gives its version, as um_cuda_version does. The first that is opened stays. */
int um_nvrtc_open(int newest_major);

/* Says what a source will be compiled by and for, as the cache's key. False if it cannot be. */
bool um_nvrtc_describe(int architecture, char *text, size_t size);

/* Machine code, or PTX for a card that is newer than this NVRTC. */
bool um_nvrtc_compile(const char *source, int architecture, um_image *image);

#endif

/* What a kernel needs to hand its work to one of NVIDIA's libraries. */
#ifndef UM_GPU_CUDA_H
#define UM_GPU_CUDA_H

#include "gpu/gpu.h"

typedef struct CUstream_st *CUstream;

/* The card's number, below UM_MOST_DEVICES, or -1 for a device that is not CUDA's. */
int um_cuda_ordinal(const um_gpu *gpu);

/* Takes the device's lock, makes its context current on this thread, and gives its stream. Until
 * um_cuda_end no tensor may be made or freed and no kernel launched.
 * NULL is a failure, which needs no end. */
CUstream um_cuda_begin(um_gpu *gpu);

/* Counts a launch if there was one, and returns that. */
bool um_cuda_end(um_gpu *gpu, bool has_launched);

/* 1 or 0, in the type that the libraries scale this dtype by. */
const void *um_cuda_factor(um_dtype dtype, bool is_one);

/* The first element of a tensor on a card. A storage starts on 256 bytes. NULL stays NULL. */
void *um_cuda_address(const um_tensor *tensor);

/* As um_open_library, for lib<stem>.so.<version>, which is also looked for in NVIDIA's wheels and
 * toolkit. A version of 0 is the newest of CUDA's own that the driver and its cards take. */
bool um_open_cuda_library(const char *stem, int version, const char *const *names, void *functions);

#endif

/* What the files of the CUDA driver share. */
#ifndef UM_GPU_CUDA_CONTEXT_H
#define UM_GPU_CUDA_CONTEXT_H

#include "gpu/cuda_api.h"
#include "gpu/driver.h"
#include "gpu/library.h"

enum { UM_CUDA_CONSTANTS(UM_ENUMERATOR) };

extern struct um_cuda_functions {
    UM_CUDA_FUNCTIONS(UM_FUNCTION_MEMBER)
} um_cu;

/* Pinned memory, from which the card copies while the host goes on. The stages form a ring. */
typedef struct um_cuda_stage {
    struct um_cuda_stage *next;
    char *memory;
    CUevent drained; /* recorded when it is full */
} um_cuda_stage;

typedef struct {
    CUcontext context;
    CUstream stream;
    um_cuda_stage *stage; /* the one being filled. The next is the oldest */
    size_t staged;        /* its bytes in use */
    int n_stages;
} um_cuda_state;

bool um_cuda_succeeded(uint32_t status, const char *doing);

/* Makes the device's context current on this thread. NULL is a failure. */
um_cuda_state *um_cuda_enter(um_gpu *gpu);

/* Members of um_cuda_driver. */
int um_cuda_count(void);
bool um_cuda_open(um_gpu *gpu);
bool um_cuda_write(um_gpu *gpu, void *memory, int64_t offset, const void *from, size_t bytes);

static inline CUdeviceptr um_cuda_pointer(const void *memory, int64_t offset)
{
    return (CUdeviceptr)(uintptr_t)memory + (CUdeviceptr)offset;
}

#endif

/* The part of CUDA's driver API that umiak calls, by the names that the library exports. */
#ifndef UM_GPU_CUDA_API_H
#define UM_GPU_CUDA_API_H

#include <stddef.h>
#include <stdint.h>

typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef unsigned long long CUdeviceptr;

// clang-format off
#define UM_CUDA_CONSTANTS(F) \
    F(CUDA_SUCCESS, 0) F(CUDA_ERROR_OUT_OF_MEMORY, 2) F(CUDA_ERROR_NO_DEVICE, 100) \
    F(CUDA_ERROR_ECC_UNCORRECTABLE, 214) F(CUDA_ERROR_NOT_READY, 600) \
    F(CUDA_ERROR_ILLEGAL_ADDRESS, 700) F(CUDA_ERROR_LAUNCH_TIMEOUT, 702) F(CUDA_ERROR_ASSERT, 710) \
    F(CUDA_ERROR_HARDWARE_STACK_ERROR, 714) F(CUDA_ERROR_LAUNCH_FAILED, 719) \
    F(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8) \
    F(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    F(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    F(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    F(CU_STREAM_DEFAULT, 0) F(CU_EVENT_BLOCKING_SYNC, 1) F(CU_EVENT_DISABLE_TIMING, 2)

#define UM_CUDA_FUNCTIONS(F) \
    F(uint32_t, cuInit, (uint32_t)) \
    F(uint32_t, cuDriverGetVersion, (int *)) \
    F(uint32_t, cuGetErrorName, (uint32_t, const char **)) \
    F(uint32_t, cuGetErrorString, (uint32_t, const char **)) \
    F(uint32_t, cuDeviceGetCount, (int *)) \
    F(uint32_t, cuDeviceGet, (int *, int)) \
    F(uint32_t, cuDeviceGetName, (char *, int, int)) \
    F(uint32_t, cuDeviceGetAttribute, (int *, uint32_t, int)) \
    F(uint32_t, cuDeviceTotalMem_v2, (size_t *, int)) \
    F(uint32_t, cuDevicePrimaryCtxRetain, (CUcontext *, int)) \
    F(uint32_t, cuCtxGetCurrent, (CUcontext *)) \
    F(uint32_t, cuCtxSetCurrent, (CUcontext)) \
    F(uint32_t, cuStreamCreate, (CUstream *, uint32_t)) \
    F(uint32_t, cuStreamSynchronize, (CUstream)) \
    F(uint32_t, cuMemAlloc_v2, (CUdeviceptr *, size_t)) \
    F(uint32_t, cuMemFree_v2, (CUdeviceptr)) \
    F(uint32_t, cuMemHostAlloc, (void **, size_t, uint32_t)) \
    F(uint32_t, cuMemcpyHtoDAsync_v2, (CUdeviceptr, const void *, size_t, CUstream)) \
    F(uint32_t, cuMemcpyDtoHAsync_v2, (void *, CUdeviceptr, size_t, CUstream)) \
    F(uint32_t, cuModuleLoadData, (CUmodule *, const void *)) \
    F(uint32_t, cuModuleGetFunction, (CUfunction *, CUmodule, const char *)) \
    F(uint32_t, cuModuleUnload, (CUmodule)) \
    F(uint32_t, cuLaunchKernel, (CUfunction, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, \
        uint32_t, uint32_t, CUstream, void **, void **)) \
    F(uint32_t, cuEventCreate, (CUevent *, uint32_t)) \
    F(uint32_t, cuEventRecord, (CUevent, CUstream)) \
    F(uint32_t, cuEventQuery, (CUevent)) \
    F(uint32_t, cuEventSynchronize, (CUevent)) \
    F(uint32_t, cuEventElapsedTime, (float *, CUevent, CUevent)) \
    F(uint32_t, cuEventDestroy_v2, (CUevent))
// clang-format on

#endif

/* The part of NCCL 2 that umiak calls. */
#ifndef UM_GPU_NCCL_API_H
#define UM_GPU_NCCL_API_H

#include <stddef.h>
#include <stdint.h>

typedef struct ncclComm *ncclComm_t;
struct CUstream_st;

#ifndef NCCL_UNIQUE_ID_BYTES
#define NCCL_UNIQUE_ID_BYTES 128
typedef struct {
    char internal[NCCL_UNIQUE_ID_BYTES];
} ncclUniqueId;
#endif

// clang-format off
#define UM_NCCL_CONSTANTS(F) \
    F(ncclSuccess, 0) F(ncclSum, 0) F(ncclProd, 1) F(ncclMax, 2) F(ncclMin, 3) \
    F(ncclInt8, 0) F(ncclUint8, 1) F(ncclInt32, 2) F(ncclInt64, 4) F(ncclFloat32, 7) F(ncclFloat64, 8)

#define UM_NCCL_FUNCTIONS(F) \
    F(const char *, ncclGetErrorString, (uint32_t)) \
    F(uint32_t, ncclGetUniqueId, (ncclUniqueId *)) \
    F(uint32_t, ncclCommInitRank, (ncclComm_t *, int, ncclUniqueId, int)) \
    F(uint32_t, ncclAllReduce, (const void *, void *, size_t, uint32_t, uint32_t, ncclComm_t, \
        struct CUstream_st *)) \
    F(uint32_t, ncclBroadcast, (const void *, void *, size_t, uint32_t, int, ncclComm_t, \
        struct CUstream_st *)) \
    F(uint32_t, ncclAllGather, (const void *, void *, size_t, uint32_t, ncclComm_t, \
        struct CUstream_st *))
// clang-format on

#endif

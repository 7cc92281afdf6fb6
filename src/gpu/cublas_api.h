/* The part of cuBLAS 12 and 13 that umiak calls. */
#ifndef UM_GPU_CUBLAS_API_H
#define UM_GPU_CUBLAS_API_H

#include <stdint.h>

typedef struct cublasContext *cublasHandle_t;
struct CUstream_st;

// clang-format off
#define UM_CUBLAS_CONSTANTS(F) \
    F(CUBLAS_STATUS_SUCCESS, 0) F(CUBLAS_OP_N, 0) F(CUBLAS_OP_T, 1) F(CUBLAS_GEMM_DEFAULT, -1) \
    F(CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, 16) \
    F(CUBLAS_COMPUTE_32F, 68) F(CUBLAS_COMPUTE_64F, 70) \
    F(CUDA_R_32F, 0) F(CUDA_R_64F, 1) F(CUDA_R_16F, 2) F(CUDA_C_32F, 4) F(CUDA_C_64F, 5) \
    F(CUDA_R_16BF, 14)

#define UM_CUBLAS_FUNCTIONS(F) \
    F(uint32_t, cublasCreate_v2, (cublasHandle_t *)) \
    F(uint32_t, cublasSetStream_v2, (cublasHandle_t, struct CUstream_st *)) \
    F(uint32_t, cublasSetMathMode, (cublasHandle_t, uint32_t)) \
    F(uint32_t, cublasGemmEx, (cublasHandle_t, uint32_t, uint32_t, int, int, int, const void *, \
        const void *, uint32_t, int, const void *, uint32_t, int, const void *, \
        void *, uint32_t, int, uint32_t, int)) \
    F(uint32_t, cublasGemmStridedBatchedEx, (cublasHandle_t, uint32_t, uint32_t, int, int, int, \
        const void *, const void *, uint32_t, int, long long, const void *, uint32_t, int, \
        long long, const void *, void *, uint32_t, int, long long, int, uint32_t, int))
// clang-format on

#endif

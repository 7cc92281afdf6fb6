/* The part of cuDNN 9 that umiak calls. */
#ifndef UM_GPU_CUDNN_API_H
#define UM_GPU_CUDNN_API_H

#include <stddef.h>
#include <stdint.h>

typedef struct cudnnContext *cudnnHandle_t;
typedef struct cudnnTensorStruct *um_cudnn_tensor;
typedef struct cudnnFilterStruct *um_cudnn_filter;
typedef struct cudnnConvolutionStruct *um_cudnn_convolution;
struct CUstream_st;

/* All three lie as um_cudnn_choice does. */
struct cudnnConvolutionFwdAlgoPerfStruct;
struct cudnnConvolutionBwdDataAlgoPerfStruct;
struct cudnnConvolutionBwdFilterAlgoPerfStruct;

typedef struct {
    uint32_t algo, status;
    float time;
    size_t memory;
    int others[5];
} um_cudnn_choice;

// clang-format off
#define UM_CUDNN_CONSTANTS(F) \
    F(CUDNN_STATUS_SUCCESS, 0) F(CUDNN_TENSOR_NHWC, 1) F(CUDNN_CROSS_CORRELATION, 1) \
    F(CUDNN_TENSOR_OP_MATH, 1) F(CUDNN_FMA_MATH, 3) \
    F(CUDNN_DATA_FLOAT, 0) F(CUDNN_DATA_DOUBLE, 1) F(CUDNN_DATA_HALF, 2) F(CUDNN_DATA_BFLOAT16, 9)

/* Each direction takes two operands and gives a third. */
#define UM_CUDNN_DIRECTION(F, name, short_name, First, Second, Third) \
    F(uint32_t, cudnnGetConvolution##name##Algorithm_v7, (cudnnHandle_t, First, Second, \
        um_cudnn_convolution, Third, int, int *, \
        struct cudnnConvolution##short_name##AlgoPerfStruct *)) \
    F(uint32_t, cudnnGetConvolution##name##WorkspaceSize, (cudnnHandle_t, First, Second, \
        um_cudnn_convolution, Third, uint32_t, size_t *)) \
    F(uint32_t, cudnnConvolution##name, (cudnnHandle_t, const void *, First, const void *, Second, \
        const void *, um_cudnn_convolution, uint32_t, void *, size_t, const void *, Third, void *))

#define UM_CUDNN_FUNCTIONS(F) \
    F(size_t, cudnnGetVersion, (void)) \
    F(uint32_t, cudnnCreate, (cudnnHandle_t *)) \
    F(uint32_t, cudnnSetStream, (cudnnHandle_t, struct CUstream_st *)) \
    F(uint32_t, cudnnCreateTensorDescriptor, (um_cudnn_tensor *)) \
    F(uint32_t, cudnnCreateFilterDescriptor, (um_cudnn_filter *)) \
    F(uint32_t, cudnnCreateConvolutionDescriptor, (um_cudnn_convolution *)) \
    F(uint32_t, cudnnSetTensorNdDescriptor, (um_cudnn_tensor, uint32_t, int, const int *, \
        const int *)) \
    F(uint32_t, cudnnSetFilterNdDescriptor, (um_cudnn_filter, uint32_t, uint32_t, int, \
        const int *)) \
    F(uint32_t, cudnnSetConvolutionNdDescriptor, (um_cudnn_convolution, int, const int *, \
        const int *, const int *, uint32_t, uint32_t)) \
    F(uint32_t, cudnnSetConvolutionGroupCount, (um_cudnn_convolution, int)) \
    F(uint32_t, cudnnSetConvolutionMathType, (um_cudnn_convolution, uint32_t)) \
    UM_CUDNN_DIRECTION(F, Forward, Fwd, um_cudnn_tensor, um_cudnn_filter, um_cudnn_tensor) \
    UM_CUDNN_DIRECTION(F, BackwardData, BwdData, um_cudnn_filter, um_cudnn_tensor, \
        um_cudnn_tensor) \
    UM_CUDNN_DIRECTION(F, BackwardFilter, BwdFilter, um_cudnn_tensor, um_cudnn_tensor, \
        um_cudnn_filter)
// clang-format on

#endif

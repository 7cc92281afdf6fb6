/* Stand-ins for cuBLAS and cuDNN: their documented formulas and checks, for float32 only. Any other
 * type is not supported, which sends umiak to its own kernels. */
#include <stdlib.h>
#include <string.h>

#include "gpu/cublas_api.h"
#include "gpu/cudnn_api.h"
#include "gpu/library.h"

enum { UM_CUBLAS_CONSTANTS(UM_ENUMERATOR) UM_CUDNN_CONSTANTS(UM_ENUMERATOR) };
enum { NOT_SUPPORTED = 15, ALGORITHM = 1, WORKSPACE = 64 };

#define DECLARE(result, name, parameters) result name parameters;
UM_CUBLAS_FUNCTIONS(DECLARE)
UM_CUDNN_FUNCTIONS(DECLARE)

int products, convolutions; /* that were done, for a test to read */

/* A mistake of umiak's must not pass for a lack of support. */
static void require(bool holds)
{
    if (!holds)
        abort();
}

#define ANSWER(name, parameters, action) \
    uint32_t name parameters \
    { \
        action; \
        return 0; \
    }

static float element(const float *x, uint32_t op, int pitch, long row, long column)
{
    return op == CUBLAS_OP_N ? x[row + column * pitch] : x[column + row * pitch];
}

uint32_t cublasGemmEx(cublasHandle_t handle, uint32_t a_op, uint32_t b_op, int m, int n, int k,
                      const void *alpha, const void *a, uint32_t a_type, int lda, const void *b,
                      uint32_t b_type, int ldb, const void *beta, void *c, uint32_t type, int ldc,
                      uint32_t compute, int algorithm)
{
    require(lda >= (a_op == CUBLAS_OP_N ? m : k) && ldb >= (b_op == CUBLAS_OP_N ? k : n) &&
            ldc >= m);
    size_t factor_bytes = type == CUDA_C_64F ? 16 : type == CUDA_C_32F ? 8 : 4;
    require(((uintptr_t)alpha | (uintptr_t)beta) % factor_bytes == 0);
    if (type != CUDA_R_32F)
        return NOT_SUPPORTED;
    require(a_type == type && b_type == type && compute == CUBLAS_COMPUTE_32F);
    for (long j = 0; j < n; j++) {
        for (long i = 0; i < m; i++) {
            float *out = (float *)c + i + j * ldc, kept = *(const float *)beta;
            double sum = 0;
            for (long d = 0; d < k; d++)
                sum += (double)element(a, a_op, lda, i, d) * element(b, b_op, ldb, d, j);
            *out = (float)(*(const float *)alpha * sum + (kept != 0 ? kept * *out : 0));
        }
    }
    products++;
    return 0;
}

uint32_t cublasGemmStridedBatchedEx(cublasHandle_t handle, uint32_t a_op, uint32_t b_op, int m,
                                    int n, int k, const void *alpha, const void *a, uint32_t a_type,
                                    int lda, long long a_step, const void *b, uint32_t b_type,
                                    int ldb, long long b_step, const void *beta, void *c,
                                    uint32_t type, int ldc, long long c_step, int count,
                                    uint32_t compute, int algorithm)
{
    uint32_t status = 0;
    for (int i = 0; !status && i < count; i++)
        status = cublasGemmEx(handle, a_op, b_op, m, n, k, alpha, (const float *)a + i * a_step,
                              a_type, lda, (const float *)b + i * b_step, b_type, ldb, beta,
                              (float *)c + i * c_step, type, ldc, compute, algorithm);
    return status;
}

/* An image of two axes has a third of size 1, last. */
typedef struct cudnnTensorStruct {
    uint32_t type;
    int dims[5], strides[5];
} grid;

struct cudnnConvolutionStruct {
    int padding[3], stride[3], dilation[3], groups;
    uint32_t math;
};

uint32_t cudnnSetTensorNdDescriptor(grid *g, uint32_t type, int rank, const int *dims,
                                    const int *strides)
{
    require(rank == 4 || rank == 5);
    *g = (grid){type, .dims = {[4] = 1}};
    memcpy(g->dims, dims, rank * sizeof(int));
    memcpy(g->strides, strides, rank * sizeof(int));
    return 0;
}

uint32_t cudnnSetFilterNdDescriptor(um_cudnn_filter filter, uint32_t type, uint32_t format,
                                    int rank, const int *dims)
{
    require(format == CUDNN_TENSOR_NHWC);
    int deep = rank == 5 ? dims[4] : 1,
        strides[] = {0, 1, dims[3] * deep * dims[1], deep * dims[1], dims[1]};
    strides[0] = dims[2] * strides[2];
    return cudnnSetTensorNdDescriptor((grid *)filter, type, rank, dims, strides);
}

uint32_t cudnnSetConvolutionNdDescriptor(um_cudnn_convolution c, int axes, const int *padding,
                                         const int *stride, const int *dilation, uint32_t mode,
                                         uint32_t type)
{
    require(mode == CUDNN_CROSS_CORRELATION);
    *c = (struct cudnnConvolutionStruct){.stride = {[2] = 1}, .dilation = {[2] = 1}, .groups = 1};
    memcpy(c->padding, padding, axes * sizeof(int));
    memcpy(c->stride, stride, axes * sizeof(int));
    memcpy(c->dilation, dilation, axes * sizeof(int));
    return 0;
}

enum { X, W, Y };

static long count_of(const grid *g)
{
    return (long)g->dims[0] * g->dims[1] * g->dims[2] * g->dims[3] * g->dims[4];
}

/* Returns the offset of element i, and its place along each axis. */
static long locate(const grid *g, long i, int *at)
{
    long offset = 0;
    for (int axis = 0; axis < 5; i /= g->dims[axis++])
        offset += (long)(at[axis] = (int)(i % g->dims[axis])) * g->strides[axis];
    return offset;
}

/* Each term is a product of two of the three tensors, and is added to the one that is wanted. */
static uint32_t convolve(um_cudnn_convolution c, const grid *const *g, float *const *t, int wanted,
                         const float *alpha, const float *beta, size_t workspace)
{
    int y[5], w[5], filters = g[Y]->dims[1] / c->groups;
    require(workspace >= WORKSPACE && c->math == CUDNN_FMA_MATH && g[W]->dims[0] == g[Y]->dims[1] &&
            g[W]->dims[1] * c->groups == g[X]->dims[1]);
    for (int axis = 0; axis < 3; axis++)
        require(g[Y]->dims[2 + axis] == 1 + (g[X]->dims[2 + axis] + 2 * c->padding[axis] -
                                             c->dilation[axis] * (g[W]->dims[2 + axis] - 1) - 1) /
                                                c->stride[axis]);
    for (long i = 0; i < count_of(g[wanted]); i++) {
        float *out = t[wanted] + locate(g[wanted], i, y);
        *out = *beta != 0 ? *beta * *out : 0;
    }
    for (long i = 0; i < count_of(g[Y]); i++) {
        long at[3] = {[Y] = locate(g[Y], i, y)};
        for (long tap = y[1]; tap < count_of(g[W]); tap += g[W]->dims[0]) {
            at[W] = locate(g[W], tap, w);
            at[X] = (long)y[0] * g[X]->strides[0] +
                    (long)(y[1] / filters * g[W]->dims[1] + w[1]) * g[X]->strides[1];
            bool is_inside = true;
            for (int axis = 0; axis < 3; axis++) {
                long place = (long)y[2 + axis] * c->stride[axis] +
                             (long)w[2 + axis] * c->dilation[axis] - c->padding[axis];
                is_inside &= place >= 0 && place < g[X]->dims[2 + axis];
                at[X] += place * g[X]->strides[2 + axis];
            }
            int a = (wanted + 1) % 3, b = (wanted + 2) % 3;
            if (is_inside)
                t[wanted][at[wanted]] += *alpha * t[a][at[a]] * t[b][at[b]];
        }
    }
    convolutions++;
    return 0;
}

static uint32_t choose(const grid *operand, int *count, um_cudnn_choice *choices)
{
    choices[0] = (um_cudnn_choice){.status = NOT_SUPPORTED};
    choices[1] = (um_cudnn_choice){ALGORITHM,
                                   .status = operand->type == CUDNN_DATA_FLOAT ? 0 : NOT_SUPPORTED};
    *count = 2;
    return 0;
}

size_t cudnnGetVersion(void)
{
    return 90102;
}

// clang-format off
#define DIRECTION(name, short_name, First, Second, Third, first, second, third) \
    ANSWER(cudnnGetConvolution##name##Algorithm_v7, (cudnnHandle_t h, First a, Second b, \
           um_cudnn_convolution c, Third out, int most, int *count, \
           struct cudnnConvolution##short_name##AlgoPerfStruct *choices), \
           choose((grid *)a, count, (um_cudnn_choice *)choices)) \
    ANSWER(cudnnGetConvolution##name##WorkspaceSize, (cudnnHandle_t h, First a, Second b, \
           um_cudnn_convolution c, Third out, uint32_t algorithm, size_t *bytes), \
           require(algorithm == ALGORITHM); *bytes = WORKSPACE) \
    ANSWER(cudnnConvolution##name, (cudnnHandle_t h, const void *alpha, First a, const void *as, \
           Second b, const void *bs, um_cudnn_convolution c, uint32_t algorithm, void *room, \
           size_t bytes, const void *beta, Third out, void *results), \
           convolve(c, ((const grid *[]){[first] = (grid *)a, [second] = (grid *)b, \
                                         [third] = (grid *)out}), \
                    ((float *[]){[first] = (float *)as, [second] = (float *)bs, \
                                 [third] = results}), third, alpha, beta, bytes))

DIRECTION(Forward, Fwd, um_cudnn_tensor, um_cudnn_filter, um_cudnn_tensor, X, W, Y)
DIRECTION(BackwardData, BwdData, um_cudnn_filter, um_cudnn_tensor, um_cudnn_tensor, W, Y, X)
DIRECTION(BackwardFilter, BwdFilter, um_cudnn_tensor, um_cudnn_tensor, um_cudnn_filter, X, Y, W)

ANSWER(cublasCreate_v2, (cublasHandle_t *handle), *handle = malloc(1))
ANSWER(cublasSetStream_v2, (cublasHandle_t handle, struct CUstream_st *stream), require(stream))
ANSWER(cublasSetMathMode, (cublasHandle_t handle, uint32_t mode), )
ANSWER(cudnnCreate, (cudnnHandle_t *handle), *handle = malloc(1))
ANSWER(cudnnSetStream, (cudnnHandle_t handle, struct CUstream_st *stream), require(stream))
ANSWER(cudnnCreateTensorDescriptor, (um_cudnn_tensor *made), *made = malloc(sizeof(grid)))
ANSWER(cudnnCreateFilterDescriptor, (um_cudnn_filter *made), *made = malloc(sizeof(grid)))
ANSWER(cudnnCreateConvolutionDescriptor, (um_cudnn_convolution *made), *made = malloc(sizeof **made))
ANSWER(cudnnSetConvolutionGroupCount, (um_cudnn_convolution c, int groups), c->groups = groups)
ANSWER(cudnnSetConvolutionMathType, (um_cudnn_convolution c, uint32_t math), c->math = math)
// clang-format on

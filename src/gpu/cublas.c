/* Matrix products in cuBLAS. It is column-major, so it is asked for the transpose: b' a'. */
#include <pthread.h>

#include "gpu/cublas_api.h"
#include "gpu/cuda.h"
#include "gpu/library.h"
#include "gpu/products.h"

enum { UM_CUBLAS_CONSTANTS(UM_ENUMERATOR) };

static struct {
    UM_CUBLAS_FUNCTIONS(UM_FUNCTION_MEMBER)
} blas;

static bool is_open;
static cublasHandle_t handles[UM_MOST_DEVICES];

static void open_library(void)
{
    static const char *const names[] = {UM_CUBLAS_FUNCTIONS(UM_FUNCTION_NAME) NULL};
    if (!(is_open = um_open_cuda_library("cublas", 0, names, &blas)))
        um_error_clear();
}

static cublasHandle_t handle_for(int card, CUstream stream)
{
    cublasHandle_t made;
    if (!handles[card] && blas.cublasCreate_v2(&made) == CUBLAS_STATUS_SUCCESS &&
        blas.cublasSetStream_v2(made, stream) == CUBLAS_STATUS_SUCCESS &&
        blas.cublasSetMathMode(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) ==
            CUBLAS_STATUS_SUCCESS)
        handles[card] = made;
    return handles[card];
}

typedef struct {
    uint32_t op;
    int pitch;
} layout;

/* False unless the matrix is dense along one of its axes. */
static bool read_layout(layout *l, int64_t rows, int64_t row_step, int64_t columns,
                        int64_t column_step)
{
    bool is_plain = (row_step == 1 || rows == 1) && (column_step >= rows || columns == 1);
    bool is_turned = (column_step == 1 || columns == 1) && (row_step >= columns || rows == 1);
    int64_t pitch =
        is_plain ? (columns == 1 ? rows : column_step) : (rows == 1 ? columns : row_step);
    *l = (layout){is_plain ? CUBLAS_OP_N : CUBLAS_OP_T, (int)pitch};
    return (is_plain || is_turned) && pitch <= INT32_MAX;
}

static bool multiply(cublasHandle_t handle, const um_gpu_product *p, layout a, layout b)
{
    static const uint32_t types[UM_DTYPE_COUNT] = {
        [UM_FLOAT16] = CUDA_R_16F, [UM_BFLOAT16] = CUDA_R_16BF, [UM_FLOAT32] = CUDA_R_32F,
        [UM_FLOAT64] = CUDA_R_64F, [UM_COMPLEX64] = CUDA_C_32F, [UM_COMPLEX128] = CUDA_C_64F};
    bool is_wide = um_part_dtype(p->c->dtype) == UM_FLOAT64;
    uint32_t type = types[p->c->dtype], compute = is_wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    const void *one = um_cuda_factor(p->c->dtype, true),
               *kept = um_cuda_factor(p->c->dtype, p->bias);
    void *left = um_cuda_address(p->b), *right = um_cuda_address(p->a),
         *out = um_cuda_address(p->c);
    int m = (int)p->size.columns, n = (int)p->size.rows, k = (int)p->size.depth;
    return CUBLAS_STATUS_SUCCESS ==
           (p->size.items == 1
                ? blas.cublasGemmEx(handle, b.op, a.op, m, n, k, one, left, type, b.pitch, right,
                                    type, a.pitch, kept, out, type, m, compute, CUBLAS_GEMM_DEFAULT)
                : blas.cublasGemmStridedBatchedEx(
                      handle, b.op, a.op, m, n, k, one, left, type, b.pitch, p->right.item, right,
                      type, a.pitch, p->left.item, kept, out, type, m, (long long)m * n,
                      (int)p->size.items, compute, CUBLAS_GEMM_DEFAULT));
}

static bool fill_with_bias(const um_gpu_product *p)
{
    um_meta meta = {p->c->dtype, {2, {p->size.items * p->size.rows, p->size.columns}}, NULL};
    um_layout rows = {p->c->layout.offset, {p->size.columns, 1}};
    return um_gpu_assign(um_framed(um_tensor_view(p->c, &meta, &rows)), um_flatten(p->bias, 0, -1));
}

bool um_cublas_takes(const um_gpu_product *p)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    um_gpu *gpu = um_this_gpu();
    int card = um_cuda_ordinal(gpu);
    um_product_size s = p->size;
    layout a, b;
    if (card < 0 || um_kind_of(p->c->dtype) < UM_KIND_REAL ||
        (s.items | s.rows | s.columns | s.depth) > INT32_MAX || p->left.item < 0 ||
        p->right.item < 0 || !read_layout(&a, s.depth, p->left.depth, s.rows, p->left.outer) ||
        !read_layout(&b, s.columns, p->right.outer, s.depth, p->right.depth) ||
        pthread_once(&once, open_library) != 0 || !is_open)
        return false;
    CUstream stream = !p->bias || fill_with_bias(p) ? um_cuda_begin(gpu) : NULL;
    if (!stream)
        return false;
    cublasHandle_t handle = handle_for(card, stream);
    return um_cuda_end(gpu, handle && multiply(handle, p, a, b));
}

/* What matrix products and convolutions share on the host. */
#ifndef UM_GPU_PRODUCTS_H
#define UM_GPU_PRODUCTS_H

#include "gpu/gpu.h"
#include "gpu/kernels/products.h"

/* c = a b + bias. All are on this device, have one dtype and are not empty. The matrices of c are
 * dense and row-major, whatever its shape, and the bias is a dense row or NULL. */
typedef struct {
    um_tensor *a, *b, *bias, *c;
    um_product_size size; /* in one part */
    um_matrix_steps left, right;
} um_gpu_product;

bool um_gpu_multiply(const um_gpu_product *product);

/* False if cuBLAS is absent or cannot do it, which leaves it to umiak's own kernels. */
bool um_cublas_takes(const um_gpu_product *product);

/* ---- tiles.c: how kernels/tiles.h is launched ---- */

typedef struct {
    um_product_size size;
    int64_t tasks;
    um_grid grid;
    int64_t room;       /* in bytes of shared memory */
    um_tensor *partial; /* room for the parts' results, or NULL if there is one part */
    char defines[96];
} um_tile_plan;

/* Chooses the tiles and, if it may, cuts the one part into several. */
bool um_plan_tiles(um_tile_plan *plan, um_product_size size, um_dtype dtype, bool may_cut);

/* How many parts of at least `least` each a sum of `depth` terms is best cut into, if each part
 * keeps `threads` threads busy. */
int64_t um_parts_for(int64_t threads, int64_t depth, int64_t least);

/* Adds up `partial`, each of whose rows lies as the dense tensor `out` does. NULL has nothing to
 * add. */
bool um_sum_parts(um_tensor *out, um_tensor *partial);

#endif

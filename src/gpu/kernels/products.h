/* What the host tells the kernels that multiply matrices. Steps are in elements. */
#ifndef UM_GPU_KERNELS_PRODUCTS_H
#define UM_GPU_KERNELS_PRODUCTS_H

#include <stdint.h>

enum {
    UM_TILE_DEPTH = 16, /* how much of the sum a tile holds at a time */
    UM_TILE_SKEW = 4,   /* after each of its lines, to move the next to other banks */
};

/* A batch of [rows, depth] by [depth, columns]. If that gives too few results to fill the device,
 * the depth is cut into parts, each with a result of its own. */
typedef struct {
    int64_t items, rows, columns, depth, parts;
} um_product_size;

/* `outer` is along the left operand's rows, or the right one's columns. */
typedef struct {
    int64_t item, outer, depth;
} um_matrix_steps;

#endif

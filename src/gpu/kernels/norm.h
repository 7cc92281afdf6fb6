/* What the host and the kernels of the norms agree on. */
#ifndef UM_GPU_KERNELS_NORM_H
#define UM_GPU_KERNELS_NORM_H

#include <stdint.h>

/* The sums down a column: of d, d squared, the gradient times d, and the gradient. d is x less the
 * column's first value, or in layer norm, x standardised. */
enum { UM_SUM_D, UM_SUM_SQUARE, UM_SUM_PRODUCT, UM_SUM_GRAD, UM_COLUMN_SUMS };

/* The result is (x - centre) * scale + shift, and going back, plus pull * gradient. */
enum { UM_CENTRE, UM_SCALE, UM_SHIFT, UM_PULL, UM_FACTORS };

/* x is [samples, rows, channels]. */
typedef struct {
    int64_t samples, rows, channels, groups;
    double epsilon;
} um_norm_shape;

#endif

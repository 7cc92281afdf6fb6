/* The inner loops, over adjacent elements of one type. loops/loops.c is compiled once for each
 * type, and for float32 and float64 once for each instruction set. */
#ifndef UM_CPU_LOOPS_H
#define UM_CPU_LOOPS_H

#include "cpu/layer_loops.h"
#include "cpu/step.h"
#include "ops/elementwise.h"

/* One row of the elementwise table. `out` may be one of the inputs. */
typedef void um_map(void *out, const void *const *in, int64_t count);

typedef enum { UM_FOLD_SUM, UM_FOLD_PROD, UM_FOLD_MAX, UM_FOLD_MIN } um_fold;

/* c = a b + bias. Strides count elements, and the rows of c are dense. */
typedef struct {
    int64_t rows, columns, depth;
    const char *a, *b, *bias; /* bias is NULL, or has one element for each column */
    char *c;
    int64_t a_row, a_depth, b_depth, b_column, c_row;
    bool few_rows;    /* of the whole product, of which this may be a part */
    bool accumulates; /* c itself takes the place of the bias */
} um_gemm;

enum {
    UM_GEMM_DEPTH = 512,   /* of the block of b that is packed at a time, to stay in L2 */
    UM_GEMM_WIDTH = 512,   /* of that block, in bytes */
    UM_GEMM_PANEL = 128,   /* in bytes; a part's columns should start at a multiple */
    UM_GEMM_TILE_ROWS = 6, /* likewise for its rows */
    UM_GEMM_FEW_ROWS = 48,
    UM_PACKED_DEPTH = 384, /* of a packed weight at a time, which leaves room in L2 for a */
    UM_GEMM_SCRATCH = UM_GEMM_DEPTH * UM_GEMM_WIDTH,
};

typedef struct {
    um_dtype dtype;
    um_map *maps[UM_ROW_COUNT];

    /* From int64 up. Counts are at least 1. */
    void (*fold)(um_fold fold, void *out, const void *in, int64_t count);
    void (*fold_rows)(um_fold fold, void *out, const void *in, int64_t rows, int64_t stride,
                      int64_t width);
    int64_t (*find_extreme)(um_fold fold, const void *in, int64_t count, int64_t stride);
    void (*divide)(void *out, const void *in, double divisor, int64_t count);
    void (*gemm)(const um_gemm *product, void *scratch);

    /* float32 and float64 only. */
    um_map *vector_maps[UM_ROW_COUNT]; /* where there is one, it takes the place of the map */
    void (*softmax)(void *out, const void *in, int64_t rows, int64_t count);
    void (*log_softmax)(void *out, const void *in, int64_t rows, int64_t count);
    double (*cross_entropy)(const void *in, int64_t count, int64_t label);
    void (*step)(const um_step_rule *rule, const um_step_data *data, int64_t count);
    um_layer_loops layer;
    const struct um_recurrent_loops *recurrent;
    const struct um_crf_loops *crf;

    /* out[j][i] = in[i][j]. It moves bits, so it serves every dtype of this size. */
    void (*transpose)(void *out, int64_t out_stride, const void *in, int64_t in_stride,
                      int64_t rows, int64_t columns);
} um_loops;

/* The loops that evaluate elementwise ops on a dtype. Narrow dtypes work in a wider one. */
const um_loops *um_map_loops(um_dtype dtype);

/* The same for sums and products, for which bool and every integer dtype work in int64. */
const um_loops *um_wide_loops(um_dtype dtype);

#endif

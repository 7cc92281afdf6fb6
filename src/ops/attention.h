/* The two layouts of attention's operands: padded, as [batch, time, heads, width], or ragged, as
 * [rows, heads, width]. Rows without a LoD are one sequence. */
#ifndef UM_OPS_ATTENTION_H
#define UM_OPS_ATTENTION_H

#include "ops/dropout.h"

/* An operand's axes, counted back from its rank. */
enum { UM_TIME = 3, UM_HEADS = 2, UM_WIDTH = 1 };

static inline bool um_is_padded(const um_tensor *x)
{
    return x->shape.rank == 4;
}

static inline int64_t um_dim_back(const um_tensor *x, int axis)
{
    return x->shape.dims[x->shape.rank - axis];
}

/* Where one sequence of a real operand lies along its time axis. */
typedef struct {
    int64_t first, count;
} um_steps;

static inline um_steps um_steps_of(const um_tensor *x, int64_t sequence)
{
    const um_lod *lod = um_is_padded(x) ? NULL : x->is.lod;
    if (!lod)
        return (um_steps){0, um_dim_back(x, UM_TIME)};
    return (um_steps){lod->offsets[sequence], lod->offsets[sequence + 1] - lod->offsets[sequence]};
}

/* [batch, heads, most queries, most keys], of which a ragged sequence uses the first corner. Its
 * draws of dropout are the first of that many too, one row after the other. */
um_shape um_scores_shape(const um_tensor *q, const um_tensor *k);

#endif

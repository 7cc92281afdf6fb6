/* The sequences of a ragged or a padded batch, as ops/batch.h has checked it. */
#ifndef UM_CPU_BATCH_H
#define UM_CPU_BATCH_H

#include "cpu/cpu.h"
#include "ops/batch.h"

/* Steps are counted over the whole batch, padding included. */
typedef struct {
    int64_t first, length;
} um_steps;

typedef struct {
    const um_steps *at; /* lasts as long as the frame */
    int64_t count, longest, total;
} um_batch;

bool um_read_batch(um_batch *batch, const um_tensor *x, um_tensor *lengths);

/* The ids as row-major int64, which last as long as the frame. */
const int64_t *um_read_ids(um_tensor *ids);

/* Checks that each id outside the padding is from 0 to `most`. */
bool um_check_id_range(const um_batch *batch, const int64_t *ids, int64_t most, const char *role);

/* How many sequences are worth a block, if each step costs `weight` elements of light work. */
static inline int64_t um_batch_grain(const um_batch *batch, int64_t weight)
{
    return um_grain_for(um_ceil_div(batch->total, um_most(batch->count, 1)) * weight);
}

#endif

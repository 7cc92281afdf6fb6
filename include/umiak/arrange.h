/* Ops that move, repeat and pick elements. The conventions of umiak/ops.h hold. */
#ifndef UMIAK_ARRANGE_H
#define UMIAK_ARRANGE_H

#include "umiak/tensor.h"

/* ---- Copies ---- */

UM_API um_tensor *um_flip(um_tensor *x, um_ints axes);

/* The op "tile": repeats the whole of x. The shorter of its shape and `repeats` gets leading
 * ones. */
UM_API um_tensor *um_repeat(um_tensor *x, um_ints repeats);

/* Moves elements on by a shift for each axis, and round the end. With no axes, x counts as flat. */
UM_API um_tensor *um_roll(um_tensor *x, um_ints shifts, um_ints axes);

/* Zeros above, or below, a diagonal of the last two axes. */
UM_API um_tensor *um_tril(um_tensor *x, int64_t diagonal);
UM_API um_tensor *um_triu(um_tensor *x, int64_t diagonal);

/* Repeats each slice along the axis. `repeats` has one count, or one for each slice. */
UM_API um_tensor *um_repeat_interleave(um_tensor *x, um_tensor *repeats, int axis);

/* ---- Views whose elements may overlap. A write through one cannot be recorded. ---- */

/* Windows of `size` elements, `step` apart. The axis counts them, and a new last axis is within. */
UM_API um_tensor *um_windows(um_tensor *x, int axis, int64_t size, int64_t step);

/* Element [i, j, ...] is x[offset + i strides[0] + j strides[1] + ...], for a vector x. */
UM_API um_tensor *um_as_strided(um_tensor *x, um_ints shape, um_ints strides, int64_t offset);

/* The same bytes as another dtype, with no gradient. Neither dtype is bool. If their sizes differ,
 * the last axis must be dense, and its size changes. */
UM_API um_tensor *um_reinterpret(um_tensor *x, um_dtype dtype);

/* ---- Indexing by tensors. Indices are checked, and may be negative. ---- */

/* How an update meets the element in its place. A NaN wins, and a tie shares the gradient. */
typedef enum {
    UM_COMBINE_ASSIGN,
    UM_COMBINE_ADD,
    UM_COMBINE_MULTIPLY,
    UM_COMBINE_MAX,
    UM_COMBINE_MIN,
} um_combine;

/* um_scatter with any way to combine. The second writes over x, unrecorded. */
UM_API um_tensor *um_scatter_reduce(um_tensor *x, um_tensor *updates, um_tensor *index, int axis,
                                    um_combine combine);
UM_API bool um_scatter_into(um_tensor *x, um_tensor *updates, um_tensor *index, int axis,
                            um_combine combine);

/* The last axis of `index` holds coordinates along x's first axes. */
UM_API um_tensor *um_gather_nd(um_tensor *x, um_tensor *index);
UM_API um_tensor *um_scatter_nd_add(um_tensor *x, um_tensor *updates, um_tensor *index);

/* result[i, j, k] = x[i, index[i, j, k], k], for axis 1. Both have one rank, and they broadcast
 * outside the axis. */
UM_API um_tensor *um_take_along_axis(um_tensor *x, um_tensor *index, int axis);

/* The reverse: x with `updates`, which broadcasts, where um_take_along_axis would read. */
UM_API um_tensor *um_put_along_axis(um_tensor *x, um_tensor *updates, um_tensor *index, int axis,
                                    um_combine combine);

/* ---- Ids ---- */

/* The sum of the weights of each id from 0 up, for at least `least` ids. `weights` broadcasts. */
UM_API um_tensor *um_bincount(um_tensor *ids, um_tensor *weights, int64_t least);

/* Deals `total` ids out to `shards` in equal stretches. Each id of `shard` becomes its place in
 * that stretch, and any other becomes `ignored`. */
UM_API um_tensor *um_shard_index(um_tensor *ids, int64_t total, int64_t shards, int64_t shard,
                                 int64_t ignored);

#endif

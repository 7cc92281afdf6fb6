/* Ops on ragged batches, besides um_sequence_pool. The conventions of umiak/ops.h hold.
 *
 * "Sequences" are those of an operand's innermost level. A result keeps the outer levels of the
 * first ragged operand, unless its comment says otherwise. Sequences and batches may be empty. */
#ifndef UMIAK_SEQUENCE_H
#define UMIAK_SEQUENCE_H

#include "umiak/ops.h"
#include "umiak/spatial.h"

/* ---- The same rows under another LoD. These are views. ---- */

/* x with the LoD of y. A dense y holds one level itself: offsets if it starts with 0, and otherwise
 * lengths. With `append`, that level goes inside those of x, which then count its sequences. */
UM_API um_tensor *um_lod_from(um_tensor *x, um_tensor *y, bool append);

/* Cuts each sequence's elements into rows of `width`. It copies as um_reshape does. */
UM_API um_tensor *um_sequence_reshape(um_tensor *x, int64_t width);

/* ---- Moving rows ---- */

/* Sequence i of the result is sequence i of each part in turn. */
UM_API um_tensor *um_sequence_concat(um_tensor *const *parts, int count);

UM_API um_tensor *um_sequence_reverse(um_tensor *x);

/* lengths[i] rows of sequence i, from its row starts[i] on. */
UM_API um_tensor *um_sequence_slice(um_tensor *x, um_tensor *starts, um_tensor *lengths);

/* Repeats sequence i of x as often as sequence i at that level of y is long. Level 0 is outermost,
 * and -1 innermost. Of a dense x it repeats rows, and the result is dense. */
UM_API um_tensor *um_sequence_expand(um_tensor *x, um_tensor *y, int64_t level);

/* Row i of x, once for each row in sequence i of y. The result has the LoD of y. */
UM_API um_tensor *um_sequence_expand_as(um_tensor *x, um_tensor *y);

/* Leaves out the ids that are among `tokens`. `ids` has one integer a row. */
UM_API um_tensor *um_sequence_erase(um_tensor *ids, um_ints tokens);

/* ---- Between ragged and dense ---- */

/* x as [sequences, steps, ...], where -1 steps are those of the longest. `value` broadcasts
 * to a row and gets no gradient. If `lengths` is not NULL it gets each sequence's, as int64. */
UM_API um_tensor *um_sequence_pad(um_tensor *x, um_tensor *value, int64_t steps,
                                  um_tensor **lengths);

/* The reverse: the first lengths[i] steps of each x[i], as a new innermost level. */
UM_API um_tensor *um_sequence_unpad(um_tensor *x, um_tensor *lengths);

/* x with sequence i of `updates` added to x[i], at the flat places in sequence i of `index`. Both
 * have one element a row. */
UM_API um_tensor *um_sequence_scatter(um_tensor *x, um_tensor *index, um_tensor *updates);

/* A sequence for each channels-first image, with a row for each patch. */
UM_API um_tensor *um_image_to_sequences(um_tensor *images, um_patches patches);

/* Likewise, with only the patches that each image would have at its own size: its (height, width)
 * in `sizes`, divided by `shrink` and rounded up. */
UM_API um_tensor *um_sized_image_to_sequences(um_tensor *images, um_patches patches,
                                              um_tensor *sizes, um_ints shrink);

/* ---- Windows, which never reach into another sequence ---- */

/* Row t is rows t + start to t + start + size - 1 of x [rows, width] side by side, with zeros for
 * those outside the sequence, times weight [size * width, out], plus bias [out]. */
UM_API um_tensor *um_sequence_conv(um_tensor *x, um_tensor *weight, um_tensor *bias, int64_t start,
                                   int64_t size);

/* Row t is the sum of x[t + k] * weight[k], for a weight [steps ahead + 1, width]. x is a ragged
 * [rows, width] or a dense [sequences, steps, width]. */
UM_API um_tensor *um_row_conv(um_tensor *x, um_tensor *weight);

/* Row t is the `size` ids from t on, with `pad` past the end. `ids` has one integer a row. */
UM_API um_tensor *um_sequence_enumerate(um_tensor *ids, int64_t size, int64_t pad);

/* ---- Over whole sequences ---- */

/* The softmax over each sequence's rows, column by column. */
UM_API um_tensor *um_sequence_softmax(um_tensor *x);

/* um_sequence_pool of um_embedding. Sum, average and sqrt add the table's rows straight into the
 * result, and never store the lookup. An empty sequence gives zeros. */
UM_API um_tensor *um_embedding_pool(um_tensor *ids, um_tensor *table, int64_t padding, bool sparse,
                                    um_pool pool);

#endif

/* Shape rules for ops that take a batch x in either form of umiak/tagging.h: padded if there are
 * lengths, and ragged if they are NULL. */
#ifndef UM_OPS_BATCH_H
#define UM_OPS_BATCH_H

#include "ops/ops.h"

static inline um_tensor *um_optional_input(const um_call *call, int index)
{
    return index < call->n_in ? call->in[index] : NULL;
}

/* How many of a batch's dims count its steps. */
static inline int um_step_rank(const um_tensor *lengths)
{
    return lengths ? 2 : 1;
}

/* Checks that the lengths, or else a LoD, cut x into sequences. Its rank is checked already. */
bool um_check_batch(const um_tensor *x, const um_tensor *lengths, const char *role);

/* Checks for one integer at each step. */
bool um_check_ids(const um_tensor *ids, const um_tensor *lengths, const char *role);

/* Checks that two tensors have the same steps, and if both have a LoD, the same sequences. */
bool um_check_same_steps(const um_tensor *x, const char *role, const um_tensor *like,
                         const char *like_role, const um_tensor *lengths);

/* [batch, 1], with the outer levels of a ragged batch. */
um_meta um_one_per_sequence(um_dtype dtype, const um_tensor *x, const um_tensor *lengths);

/* Checks that a batch of labels has a sequence for each row of `results`. */
bool um_check_as_many(const um_meta *results, const um_tensor *labels, const um_tensor *lengths);

/* int64 ids for x: [rows, 1] with its LoD, or [batch, most steps]. */
um_meta um_one_per_step(const um_tensor *x, const um_tensor *lengths);

/* um_apply without those inputs that are NULL from number `required` on. It leaves the outputs in
 * the open frame, and returns the first. */
um_tensor *um_apply_present(const um_op *op, um_tensor **inputs, int count, int required,
                            const um_attr *attrs, um_tensor **outputs);

#endif

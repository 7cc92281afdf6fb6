/* What the recurrent op's rules share with its composition and its kernels. */
#ifndef UM_OPS_RECURRENT_H
#define UM_OPS_RECURRENT_H

#include "core/op.h"
#include "umiak/ops.h"
#include "umiak/recurrent.h"

/* The inputs of `recurrent`. The bias is a GRU's; the memory and the projection are an LSTM's. */
enum {
    UM_RNN_X,
    UM_RNN_WEIGHT,
    UM_RNN_LENGTHS,
    UM_RNN_HIDDEN,
    UM_RNN_BIAS,
    UM_RNN_MEMORY = UM_RNN_BIAS,
    UM_RNN_PROJECTION,
};

/* `recurrent_gradient` takes the same attributes and inputs, with the gradients of the last states
 * in place of the first states, and then these two. They count from the end. */
enum { UM_RNN_SAVED = -2, UM_RNN_GRAD = -1 };

/* The outputs of both ops: a row for each step, the states at the far end, and a matrix for each
 * direction that only the backward pass reads. */
enum { UM_RNN_STEPS, UM_RNN_LAST_HIDDEN, UM_RNN_LAST_MEMORY, UM_RNN_NOTES };

typedef struct {
    um_recurrent_cell cell;
    bool reverse, projects;
    int64_t directions, batch, rows;

    /* Of a padded batch, in rows: its time axis, and the strides of both axes. */
    int64_t steps, step_stride, batch_stride;

    /* Widths: H, P, G H, and H or 0. */
    int64_t width, output, gates, memory;

    /* A row of the forward notes holds the hidden state and the memory before the step, the gates'
     * values and, with a projection, the output before it. */
    int64_t saved;

    /* A row of the backward notes is the gradient of a product that is not simply added to x: a
     * GRU's recurrent one, or the projection. */
    int64_t factor;
} um_rnn_sizes;

/* For a checked call of either op, of whose inputs the first `n_in` are those of `recurrent`. */
um_rnn_sizes um_rnn_sizes_of(um_tensor *const *in, int n_in, const um_attr *attr);

bool um_compose_recurrent(const um_call *call, um_tensor **results);

/* The rest serves the ops of ops/gated.h too. */

bool um_rnn_check_fits(const um_tensor *tensor, um_shape shape, bool broadcasts, const char *role);

/* Whether a call must write notes for its gradient. */
bool um_rnn_saves(const um_call *call);

/* Applies an op, and leaves its first `count` outputs in the frame. */
bool um_rnn_apply(const um_op *op, um_tensor *const *inputs, int n_inputs, const um_attr *attrs,
                  um_tensor **results, int count);

static inline um_tensor *um_or_zero(um_tensor *operand)
{
    return operand ? operand : um_number(0);
}

/* One of the gates that lie side by side in x. */
static inline um_tensor *um_rnn_part(um_tensor *x, int64_t index, int64_t width)
{
    return um_slice(x, -1, index * width, (index + 1) * width, 1);
}

#endif

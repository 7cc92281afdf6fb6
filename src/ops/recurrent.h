/* What the recurrent op's rules share with its composition and its kernels. */
#ifndef UM_OPS_RECURRENT_H
#define UM_OPS_RECURRENT_H

#include "core/op.h"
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

#endif

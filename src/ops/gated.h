/* What the rules of dynamic_gru and dynamic_lstm share with their compositions and kernels. */
#ifndef UM_OPS_GATED_H
#define UM_OPS_GATED_H

#include "ops/recurrent.h"
#include "umiak/gated.h"

// clang-format off
#define UM_SQUASH_ATTRS {"gate_activation", UM_ATTR_INTEGER}, {"candidate_activation", UM_ATTR_INTEGER}
#define UM_GRU_ATTRS {UM_SQUASH_ATTRS, {"origin_mode", UM_ATTR_BOOL}, {"reverse", UM_ATTR_BOOL}}
#define UM_LSTM_ATTRS \
    {UM_SQUASH_ATTRS, {"cell_activation", UM_ATTR_INTEGER}, {"proj_activation", UM_ATTR_INTEGER}, \
     {"cell_clip", UM_ATTR_REAL}, {"proj_clip", UM_ATTR_REAL}, {"reverse", UM_ATTR_BOOL}}
// clang-format on

/* The inputs of the ops and of gru_unit. Only an LSTM has the last two. */
enum { UM_GATED_X, UM_GATED_WEIGHT, UM_GATED_BIAS, UM_GATED_HIDDEN };
enum { UM_GATED_MEMORY = UM_GATED_HIDDEN + 1, UM_GATED_PROJECTION };

/* The outputs are a row for each step, an LSTM's memory at each step, and last the notes. So
 * a GRU has its notes in the place of the memories. */
enum { UM_GATED_STEPS, UM_GATED_MEMORIES };

/* A gradient op takes the same attributes and inputs, and then the notes and the gradients of the
 * first two outputs, which count from the end. Its outputs are those of `recurrent_gradient`. */
enum { UM_GATED_SAVED = -3, UM_GATED_GRAD = -2, UM_GATED_MEMORIES_GRAD = -1 };

/* A row of the forward notes starts as that of `recurrent` does. A GRU's values are u, r, c and
 * r * h. An LSTM's are its gates' and, with a projection, the output after it and before it. */
typedef struct {
    um_rnn_sizes size;
    um_gating gating; /* with no activation left as UM_SQUASH_USUAL */
    int64_t biases;   /* the width of the bias, which is more than the gates' if it has peepholes */
} um_gated;

/* For a checked call of an op or its gradient, of whose inputs the first `n_in` are the op's. */
um_gated um_gated_of(um_tensor *const *in, int n_in, const um_attr *attr);

/* The two matrices that a GRU's weight holds: for the gates, and for the candidate. */
bool um_gru_matrices(um_tensor *weight, um_tensor *matrices[2]);

/* One step, in other ops. x includes the bias. The results are those of um_gru_unit. */
bool um_gru_step(const um_gating *gating, um_tensor *x, um_tensor *const matrices[2],
                 um_tensor *hidden, um_tensor *results[3]);

/* Likewise, from the sums zc, zi, zf and zo. It moves the memory on, and returns the output before
 * any projection. `peepholes` may be NULL. */
um_tensor *um_lstm_step(const um_gating *gating, um_tensor *const sums[4], um_tensor *peepholes,
                        um_tensor **memory);

um_tensor *um_lstm_project(const um_gating *gating, um_tensor *hidden, um_tensor *projection);

bool um_compose_gated(const um_call *call, um_tensor **results);
um_tensor *um_vjp_gated(const um_vjp *v, int input);

#endif

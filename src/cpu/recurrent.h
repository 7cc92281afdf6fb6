/* What the recurrent kernels hand to their loops. */
#ifndef UM_CPU_RECURRENT_H
#define UM_CPU_RECURRENT_H

#include "ops/gated.h"

/* Its steps are the first `length` of `span` rows, which start at `first`. */
typedef struct {
    int64_t index, first, length, span;
} um_sequence;

/* The most sequences for which a product streams the weight, instead of holding panels in L1. */
enum { UM_RNN_FEW = 3 };

/* The right operand of a product. For few sequences, whole panels of it are read where they lie. */
typedef struct {
    const void *matrix;
    int64_t depth_stride, unpacked; /* the number of its leading columns that are not in `panels` */
    void *panels;
} um_rnn_matrix;

/* A pass over all steps, forward or back. Every array is row-major. */
typedef struct {
    um_rnn_sizes size;
    const um_sequence *sequences; /* the longest first */
    int64_t groups;               /* group g steps through sequences g, g + groups, ... at once */
    um_rnn_matrix weight[2], projection[2]; /* of each direction, or dynamic_gru's two weights */
    const void *bias;
    const void *in;        /* the gates' inputs, or the outputs' gradient */
    void *out;             /* the outputs, or the gradient of the gates' inputs */
    void *hidden, *memory; /* the states or their gradients, which the pass moves to its far end */
    void *saved, *factors; /* the forward notes, or NULL if unwanted, and the backward ones */

    /* Only for the ops of ops/gated.h. */
    const um_gating *gating;
    const void *peepholes;
    void *memories; /* an LSTM's at each step, or their gradient */
} um_rnn_pass;

typedef void um_rnn_scan(const um_rnn_pass *pass, int way, int64_t group, void *scratch);

typedef struct um_recurrent_loops {
    /* Packs the right operand of a product into `depth` rows of um_rnn_pitch(columns). */
    void (*pack)(void *packed, const void *matrix, int64_t depth, int64_t columns,
                 int64_t depth_stride, int64_t column_stride);
    um_rnn_scan *forward, *backward;
} um_recurrent_loops;

/* Room for a row: whole cache lines, and whole panels of a packed matrix. */
static inline int64_t um_rnn_pitch(int64_t width)
{
    return um_round_up(width, 32);
}

/* The elements of scratch space that one group needs. */
static inline int64_t um_rnn_scratch(const um_rnn_pass *pass)
{
    const um_rnn_sizes *size = &pass->size;
    int64_t each = um_rnn_pitch(size->output) + 2 * um_rnn_pitch(size->width) +
                   um_rnn_pitch(size->gates) + um_rnn_pitch(size->saved);
    return um_ceil_div(size->batch, pass->groups) * each;
}

#endif

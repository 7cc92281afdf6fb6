/* Recurrent layers over whole sequences, and what decoding them needs. */
#ifndef UMIAK_RECURRENT_H
#define UMIAK_RECURRENT_H

#include "umiak/tensor.h"

/* A cell of width H has G gates, whose inputs lie side by side in this order. */
typedef enum {
    UM_CELL_TANH, /* G = 1 */
    UM_CELL_RELU, /* G = 1 */
    UM_CELL_GRU,  /* reset, update, candidate */
    UM_CELL_LSTM, /* input, forget, candidate, output */
} um_recurrent_cell;

/* One layer in D directions, 1 or 2, over B sequences. Its output has the width P, which is H
 * unless there is a projection. Every tensor but the weight may be NULL. */
typedef struct {
    um_recurrent_cell cell;
    um_tensor *weight;     /* [D, G H, P], for the previous output */
    um_tensor *bias;       /* of a GRU, for that product before the reset; broadcasts to [D, G H] */
    um_tensor *projection; /* of an LSTM: [D, H, P] */
    um_tensor *hidden;     /* the output before the first step; broadcasts to [D, B, P] */
    um_tensor *memory;     /* likewise an LSTM's cell state, [D, B, H] */
    um_tensor *lengths;    /* broadcasts to [B]. Later steps are skipped, and give zeros */
    bool time_major;
    bool reverse; /* the first direction runs backwards. A second one runs the other way */
} um_recurrence;

/* Runs a layer over its gates' inputs, which um_linear has made for all steps at once. x is
 * [B, time, D G H], or [time, B, D G H], or a ragged batch [rows, D G H]. The results are the
 * outputs, laid out like x with the width D P, and the last `hidden` and `memory`. */
UM_API bool um_recurrent(um_tensor *x, const um_recurrence *layer, um_tensor *results[3]);

/* Appends an axis of `width` that holds 1 before each length, and then 0. A negative width stands
 * for the greatest length. */
UM_API um_tensor *um_sequence_mask(um_tensor *lengths, int64_t width, um_dtype dtype);

/* The ids on the path to each last beam of a search. Both operands are [time, batch, beams], and a
 * parent is a beam of the step before. */
UM_API um_tensor *um_gather_tree(um_tensor *ids, um_tensor *parents);

#endif

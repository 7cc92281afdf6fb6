/* The GRU and the LSTM of Paddle 1: its operators gru, lstm, lstmp, gru_unit and lstm_unit. Their
 * formulas and layouts are not those of um_recurrent. */
#ifndef UMIAK_GATED_H
#define UMIAK_GATED_H

#include "umiak/tensor.h"

typedef enum {
    UM_SQUASH_USUAL, /* the sigmoid for a gate, and tanh for anything else */
    UM_SQUASH_IDENTITY,
    UM_SQUASH_SIGMOID,
    UM_SQUASH_TANH,
    UM_SQUASH_RELU,
} um_squash;

/* The activations of a cell. All zeros gives the usual ones. */
typedef struct {
    um_squash gate, candidate;
    bool origin_mode; /* a GRU's update gate weighs the old state, and not the candidate */
    um_squash memory, projection;
    double memory_clip, projection_clip; /* bounds on magnitudes, or 0 for none */
} um_gating;

/* One layer of width H over B sequences. Its output has the width P, which is H unless there is a
 * projection. Every tensor but the weight may be NULL. */
typedef struct {
    um_tensor *weight, *bias;
    um_tensor *hidden;     /* the output before the first step; broadcasts to [B, P] */
    um_tensor *memory;     /* likewise an LSTM's cell state, [B, H] */
    um_tensor *projection; /* of an LSTM: [H, P] */
    um_gating gating;
    bool reverse; /* walks each sequence from its end. An output stays in the row of its input */
} um_gated_layer;

/* The state after each row of a ragged batch [rows, 3 H], which with the bias [1, 3 H] gives the
 * inputs xu, xr and xc. In row-major order the weight [H, 3 H] holds [Wu Wr] of [H, 2 H], then Wc.
 *
 *     u = gate(xu + h Wu)    r = gate(xr + h Wr)    c = candidate(xc + (r * h) Wc)
 *     h = (1 - u) * h + u * c
 */
UM_API um_tensor *um_dynamic_gru(um_tensor *x, const um_gated_layer *layer);

/* The output and the memory after each row of a ragged batch [rows, 4 H]. The weight is [P, 4 H],
 * and x + h weight + bias is zc, zi, zf and zo. A bias of [1, 7 H] ends in the peepholes pi, pf,
 * po.
 *
 *     c = clip(gate(zf + pf * c) * c + gate(zi + pi * c) * candidate(zc))
 *     h = gate(zo + po * c) * memory(c), and with a projection W, clip(projection(h W))
 */
UM_API bool um_dynamic_lstm(um_tensor *x, const um_gated_layer *layer, um_tensor *results[2]);

/* One step of um_dynamic_gru for each row of [B, 3 H]. The results are the next state, r * h, and
 * u, r and c side by side. */
UM_API bool um_gru_unit(um_tensor *x, const um_gated_layer *layer, um_tensor *results[3]);

/* The next output and memory. The rows of `gates`, [B, 4 H], hold the finished sums of the input,
 * forget and output gates and then of the candidate. */
UM_API bool um_lstm_unit(um_tensor *gates, um_tensor *memory, double forget_bias,
                         um_tensor *results[2]);

#endif

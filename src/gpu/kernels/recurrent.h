/* What the host tells the kernels of a recurrent layer. */
#ifndef UM_GPU_KERNELS_RECURRENT_H
#define UM_GPU_KERNELS_RECURRENT_H

#include <stdint.h>

/* Those of um_recurrent_cell, and then the cells of dynamic_gru and dynamic_lstm. */
enum { UM_GPU_TANH, UM_GPU_RELU, UM_GPU_GRU, UM_GPU_LSTM, UM_GPU_DYNAMIC_GRU, UM_GPU_DYNAMIC_LSTM };

/* As um_squash. */
enum { UM_GPU_SQUASH_SIGMOID = 2, UM_GPU_SQUASH_TANH, UM_GPU_SQUASH_RELU };

/* An operand that broadcasts to [directions, batch, width]. With a null pointer it is `number`. */
typedef struct {
    int64_t strides[3];
    double number;
} um_spread;

/* The right operand of one of a step's products: [directions, depth, pitch]. */
typedef struct {
    int64_t depth, columns, pitch;
    int64_t slices; /* of the depth, each of which gives a row of partial sums */
} um_step_matrix;

typedef struct {
    /* As in um_rnn_sizes. */
    int64_t cell, reverse, projects, directions, batch, rows, steps, step_stride, batch_stride;
    int64_t width, output, gates, memory, saved, factor;

    int64_t limit; /* on every length, if there is no tensor of them */
    um_spread hidden, first_memory, bias;

    /* As in um_gating. */
    int64_t gate, candidate, origin_mode, shown, projection, peeps;
    double memory_clip, projection_clip;

    int64_t stages; /* products in a step: 1 or 2 */
    um_step_matrix matrices[2];
    int64_t operand_room, state_room; /* in elements, for one sequence */
} um_gpu_layer;

#endif

/* One step of the cells of umiak/gated.h, in other ops. */
#include "ops/gated.h"
#include "ops/ops.h"
#include "umiak/activation.h"

static um_tensor *squash(um_squash function, um_tensor *x)
{
    switch (function) {
    case UM_SQUASH_SIGMOID:
        return um_sigmoid(x);
    case UM_SQUASH_TANH:
        return um_tanh(x);
    case UM_SQUASH_RELU:
        return um_relu(x);
    default:
        return x;
    }
}

static um_tensor *clipped(um_tensor *x, double bound)
{
    return bound > 0 ? um_hardtanh(x, -bound, bound) : x;
}

bool um_gru_matrices(um_tensor *weight, um_tensor *matrices[2])
{
    if (!um_present(weight))
        return false;
    int64_t width = weight->shape.dims[0];
    um_tensor *rows = um_reshape(weight, UM_INTS(3 * width, width));
    matrices[0] = um_reshape(um_slice(rows, 0, 0, 2 * width, 1), UM_INTS(width, 2 * width));
    matrices[1] = um_slice(rows, 0, 2 * width, 3 * width, 1);
    return matrices[0] && matrices[1];
}

bool um_gru_step(const um_gating *gating, um_tensor *x, um_tensor *const matrices[2],
                 um_tensor *hidden, um_tensor *results[3])
{
    int64_t width = matrices[1]->shape.dims[0];
    um_tensor *open = squash(gating->gate, um_add(um_rnn_part(x, 0, 2 * width),
                                                  um_matmul(hidden, matrices[0], false, false)));
    um_tensor *recalled = um_multiply(um_rnn_part(open, 1, width), hidden);
    um_tensor *candidate =
        squash(gating->candidate,
               um_add(um_rnn_part(x, 2, width), um_matmul(recalled, matrices[1], false, false)));
    um_tensor *shut = gating->origin_mode ? candidate : hidden;
    um_tensor *opened = gating->origin_mode ? hidden : candidate;
    results[0] = um_add(shut, um_multiply(um_rnn_part(open, 0, width), um_subtract(opened, shut)));
    results[1] = recalled;
    results[2] = um_concat(UM_TENSORS(open, candidate), 1);
    return results[0] && results[2];
}

static um_tensor *peeping_gate(const um_gating *gating, um_tensor *const sums[4],
                               um_tensor *peepholes, int gate, um_tensor *memory)
{
    um_tensor *sum = sums[gate];
    if (peepholes)
        sum = um_add(sum,
                     um_multiply(um_rnn_part(peepholes, gate - 1, peepholes->numel / 3), memory));
    return squash(gating->gate, sum);
}

um_tensor *um_lstm_step(const um_gating *gating, um_tensor *const sums[4], um_tensor *peepholes,
                        um_tensor **memory)
{
    um_tensor *fresh = um_multiply(peeping_gate(gating, sums, peepholes, 1, *memory),
                                   squash(gating->candidate, sums[0]));
    um_tensor *kept = um_multiply(peeping_gate(gating, sums, peepholes, 2, *memory), *memory);
    *memory = clipped(um_add(fresh, kept), gating->memory_clip);
    return um_multiply(peeping_gate(gating, sums, peepholes, 3, *memory),
                       squash(gating->memory, *memory));
}

um_tensor *um_lstm_project(const um_gating *gating, um_tensor *hidden, um_tensor *projection)
{
    return clipped(squash(gating->projection, um_matmul(hidden, projection, false, false)),
                   gating->projection_clip);
}

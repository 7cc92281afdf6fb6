/* The gates of dynamic_gru and dynamic_lstm, whose activations are chosen at run time. */
#ifndef UM_CPU_LOOPS_GATED_CELLS_H
#define UM_CPU_LOOPS_GATED_CELLS_H

#include "cpu/loops/cells.h"

UM_INLINE vec squashed(um_squash function, vec x)
{
    return function == UM_SQUASH_SIGMOID ? gate_sigmoid(x)
           : function == UM_SQUASH_TANH  ? gate_tanh(x)
           : function == UM_SQUASH_RELU  ? at_least(x, splat(0))
                                         : x;
}

/* The gradient of an activation's input, from its result and that one's gradient. */
UM_INLINE vec unsquashed(um_squash function, vec y, vec d)
{
    return function == UM_SQUASH_SIGMOID ? d * y * (1 - y)
           : function == UM_SQUASH_TANH  ? d * (1 - y * y)
           : function == UM_SQUASH_RELU  ? choose(y > 0, d, splat(0))
                                         : d;
}

UM_INLINE vec clipped(vec x, double bound)
{
    return bound > 0 ? at_most(at_least(x, splat((T)-bound)), splat((T)bound)) : x;
}

UM_INLINE vec unclipped(vec y, double bound, vec d)
{
    return bound > 0 ? choose((y > (T)-bound) & (y < (T)bound), d, splat(0)) : d;
}

UM_INLINE void set_sum_gradient(const cell_rows *r, int gate, cell_lanes at, vec d)
{
    set_gate(r->d_x, gate, at, d);
    set_gate(r->d_product, gate, at, d);
}

/* A GRU's step before the candidate's product, whose left operand it leaves in `memory`. */
UM_INLINE void reset_forward(const cell_rows *r, cell_lanes at)
{
    vec reset = squashed(r->gating->gate, gate_sum(r, 1, at));
    vec recalled = reset * gate_at(r->old_hidden, 0, at);
    set_gate(r->values, 0, at, squashed(r->gating->gate, gate_sum(r, 0, at)));
    set_gate(r->values, 1, at, reset);
    set_gate(r->values, 3, at, recalled);
    set_gate(r->memory, 0, at, recalled);
}

UM_INLINE void update_forward(const cell_rows *r, cell_lanes at)
{
    vec update = gate_at(r->values, 0, at), old = gate_at(r->old_hidden, 0, at);
    vec candidate = squashed(r->gating->candidate, gate_sum(r, 2, at));
    set_gate(r->values, 2, at, candidate);
    set_gate(r->hidden, 0, at,
             r->gating->origin_mode ? fmadd(update, old - candidate, candidate)
                                    : fmadd(update, candidate - old, old));
}

UM_INLINE void update_backward(const cell_rows *r, cell_lanes at)
{
    const um_gating *gating = r->gating;
    vec update = gate_at(r->values, 0, at), candidate = gate_at(r->values, 2, at);
    vec d = gate_at(r->d_hidden, 0, at), old = gate_at(r->old_hidden, 0, at);
    vec d_update = d * (gating->origin_mode ? old - candidate : candidate - old);
    vec d_candidate = d * (gating->origin_mode ? 1 - update : update);
    set_sum_gradient(r, 0, at, unsquashed(gating->gate, update, d_update));
    set_sum_gradient(r, 2, at, unsquashed(gating->candidate, candidate, d_candidate));
}

UM_INLINE void reset_backward(const cell_rows *r, cell_lanes at)
{
    vec update = gate_at(r->values, 0, at), reset = gate_at(r->values, 1, at);
    vec d_recalled = gate_at(r->d_memory, 0, at);
    vec d_kept = gate_at(r->d_hidden, 0, at) * (r->gating->origin_mode ? update : 1 - update);
    set_sum_gradient(
        r, 1, at, unsquashed(r->gating->gate, reset, d_recalled * gate_at(r->old_hidden, 0, at)));
    set_gate(r->d_carried, 0, at, fmadd(d_recalled, reset, d_kept));
}

/* sum + x times the peephole of an LSTM's gate, from 1 to 3. */
UM_INLINE vec peeped(const cell_rows *r, int gate, cell_lanes at, vec x, vec sum)
{
    return r->peepholes ? fmadd(gate_at(r->peepholes, gate - 1, at), x, sum) : sum;
}

UM_INLINE vec peeping_gate(const cell_rows *r, int gate, cell_lanes at, vec memory)
{
    vec open = squashed(r->gating->gate, peeped(r, gate, at, memory, gate_sum(r, gate, at)));
    set_gate(r->values, gate, at, open);
    return open;
}

UM_INLINE void peeping_forward(const cell_rows *r, cell_lanes at)
{
    const um_gating *gating = r->gating;
    vec old = gate_at(r->old_memory, 0, at);
    vec candidate = squashed(gating->candidate, gate_sum(r, 0, at));
    vec input = peeping_gate(r, 1, at, old), forget = peeping_gate(r, 2, at, old);
    vec memory = clipped(fmadd(forget, old, input * candidate), gating->memory_clip);
    set_gate(r->values, 0, at, candidate);
    set_gate(r->memory, 0, at, memory);
    set_gate(r->hidden, 0, at, peeping_gate(r, 3, at, memory) * squashed(gating->memory, memory));
}

UM_INLINE void peeping_backward(const cell_rows *r, cell_lanes at)
{
    const um_gating *gating = r->gating;
    vec candidate = gate_at(r->values, 0, at), input = gate_at(r->values, 1, at);
    vec forget = gate_at(r->values, 2, at), output = gate_at(r->values, 3, at);
    vec old = gate_at(r->old_memory, 0, at), d_hidden = gate_at(r->d_hidden, 0, at);
    vec memory = clipped(fmadd(forget, old, input * candidate), gating->memory_clip);
    vec shown = squashed(gating->memory, memory);
    vec d_output = unsquashed(gating->gate, output, d_hidden * shown);
    vec d = gate_at(r->d_memory, 0, at) + gate_at(r->d_shown, 0, at) +
            unsquashed(gating->memory, shown, d_hidden * output);
    d = unclipped(memory, gating->memory_clip, peeped(r, 3, at, d_output, d));
    vec d_input = unsquashed(gating->gate, input, d * candidate);
    vec d_forget = unsquashed(gating->gate, forget, d * old);
    set_gate(r->d_carried, 0, at,
             peeped(r, 1, at, d_input, peeped(r, 2, at, d_forget, d * forget)));
    set_sum_gradient(r, 0, at, unsquashed(gating->candidate, candidate, d * input));
    set_sum_gradient(r, 1, at, d_input);
    set_sum_gradient(r, 2, at, d_forget);
    set_sum_gradient(r, 3, at, d_output);
}

UM_INLINE void projection_forward(const cell_rows *r, cell_lanes at)
{
    vec projected = squashed(r->gating->projection, gate_at(r->product, 0, at));
    set_gate(r->values, 0, at, clipped(projected, r->gating->projection_clip));
}

UM_INLINE void projection_backward(const cell_rows *r, cell_lanes at)
{
    vec projected = gate_at(r->values, 0, at);
    vec d = unclipped(projected, r->gating->projection_clip, gate_at(r->d_hidden, 0, at));
    set_gate(r->d_product, 0, at, unsquashed(r->gating->projection, projected, d));
}

DEFINE_CELL_PASS(reset_row, reset_forward(&r, at))
DEFINE_CELL_PASS(reset_row_back, reset_backward(&r, at))
DEFINE_CELL_PASS(update_row, update_forward(&r, at))
DEFINE_CELL_PASS(update_row_back, update_backward(&r, at))
DEFINE_CELL_PASS(peeping_row, peeping_forward(&r, at))
DEFINE_CELL_PASS(peeping_row_back, peeping_backward(&r, at))
DEFINE_CELL_PASS(projection_row, projection_forward(&r, at))
DEFINE_CELL_PASS(projection_row_back, projection_backward(&r, at))

#endif

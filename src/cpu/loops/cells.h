/* The gates of the recurrent cells: one step of one sequence, forward and back, in one pass each.
 */
#ifndef UM_CPU_LOOPS_CELLS_H
#define UM_CPU_LOOPS_CELLS_H

#include "cpu/loops/transcend.h"
#include "cpu/recurrent.h"

/* The rows of one step. What is written is never read, so a lane may be done twice. */
typedef struct {
    int64_t width;
    const T *old_hidden, *old_memory;
    T *values; /* of the gates: written forward, and read back */

    const T *x, *product;
    T *hidden, *memory;

    const T *d_hidden, *d_memory;
    T *d_x, *d_product;
    T *d_carried; /* of the old memory, or of a GRU's old state where it bypasses the product */

    /* For the cells of gated_cells.h. */
    const um_gating *gating;
    const T *peepholes; /* or NULL */
    const T *d_shown;   /* of the memory, as an output of the layer */
} cell_rows;

/* The lanes that a cell works on, in each gate of a row. */
typedef struct {
    int64_t first, count, width;
} cell_lanes;

UM_INLINE vec gate_at(const T *row, int gate, cell_lanes at)
{
    row += gate * at.width + at.first;
    return at.count == LANES ? load(row) : load_some(row, at.count, 0);
}

UM_INLINE void set_gate(T *row, int gate, cell_lanes at, vec v)
{
    row += gate * at.width + at.first;
    at.count == LANES ? store(row, v) : store_some(row, v, at.count);
}

UM_INLINE vec gate_sum(const cell_rows *r, int gate, cell_lanes at)
{
    return gate_at(r->x, gate, at) + gate_at(r->product, gate, at);
}

UM_INLINE vec gate_tanh(vec x)
{
#ifdef UM_ELEMENT_float32
    return vector_tanh(x);
#else
    for (int i = 0; i < LANES; i++)
        x[i] = tanh(x[i]);
    return x;
#endif
}

UM_INLINE vec gate_sigmoid(vec x)
{
    vec small = exp_of_negative(at_most(x, -x));
    return choose(x < 0, small, splat(1)) / (1 + small);
}

UM_INLINE void simple_forward(const cell_rows *r, cell_lanes at, bool rectifies)
{
    vec sum = gate_sum(r, 0, at), hidden = rectifies ? at_least(sum, splat(0)) : gate_tanh(sum);
    set_gate(r->values, 0, at, hidden);
    set_gate(r->hidden, 0, at, hidden);
}

UM_INLINE void simple_backward(const cell_rows *r, cell_lanes at, bool rectifies)
{
    vec hidden = gate_at(r->values, 0, at), d = gate_at(r->d_hidden, 0, at);
    d = rectifies ? choose(hidden > 0, d, splat(0)) : d * (1 - hidden * hidden);
    set_gate(r->d_x, 0, at, d);
    set_gate(r->d_product, 0, at, d);
}

UM_INLINE void gru_forward(const cell_rows *r, cell_lanes at)
{
    vec reset = gate_sigmoid(gate_sum(r, 0, at)), update = gate_sigmoid(gate_sum(r, 1, at));
    vec recalled = gate_at(r->product, 2, at);
    vec candidate = gate_tanh(fmadd(reset, recalled, gate_at(r->x, 2, at)));
    set_gate(r->hidden, 0, at, fmadd(update, gate_at(r->old_hidden, 0, at) - candidate, candidate));
    set_gate(r->values, 0, at, reset);
    set_gate(r->values, 1, at, update);
    set_gate(r->values, 2, at, candidate);
    set_gate(r->values, 3, at, recalled);
}

UM_INLINE void gru_backward(const cell_rows *r, cell_lanes at)
{
    vec reset = gate_at(r->values, 0, at), update = gate_at(r->values, 1, at);
    vec candidate = gate_at(r->values, 2, at), recalled = gate_at(r->values, 3, at);
    vec d = gate_at(r->d_hidden, 0, at), d_fresh = d * (1 - update);
    vec d_candidate = d_fresh * (1 - candidate * candidate), d_recalled = d_candidate * reset;
    vec d_reset = d_recalled * recalled * (1 - reset);
    vec d_update = d_fresh * update * (gate_at(r->old_hidden, 0, at) - candidate);
    set_gate(r->d_carried, 0, at, d * update);
    set_gate(r->d_x, 0, at, d_reset);
    set_gate(r->d_x, 1, at, d_update);
    set_gate(r->d_x, 2, at, d_candidate);
    set_gate(r->d_product, 0, at, d_reset);
    set_gate(r->d_product, 1, at, d_update);
    set_gate(r->d_product, 2, at, d_recalled);
}

UM_INLINE void lstm_forward(const cell_rows *r, cell_lanes at)
{
    vec input = gate_sigmoid(gate_sum(r, 0, at)), forget = gate_sigmoid(gate_sum(r, 1, at));
    vec candidate = gate_tanh(gate_sum(r, 2, at)), output = gate_sigmoid(gate_sum(r, 3, at));
    vec memory = fmadd(forget, gate_at(r->old_memory, 0, at), input * candidate);
    set_gate(r->values, 0, at, input);
    set_gate(r->values, 1, at, forget);
    set_gate(r->values, 2, at, candidate);
    set_gate(r->values, 3, at, output);
    set_gate(r->memory, 0, at, memory);
    set_gate(r->hidden, 0, at, output * gate_tanh(memory));
}

/* The tanh of the memory costs less to work out again than to write and read. */
UM_INLINE void lstm_backward(const cell_rows *r, cell_lanes at)
{
    vec input = gate_at(r->values, 0, at), forget = gate_at(r->values, 1, at);
    vec candidate = gate_at(r->values, 2, at), output = gate_at(r->values, 3, at);
    vec old = gate_at(r->old_memory, 0, at);
    vec shown = gate_tanh(fmadd(forget, old, input * candidate));
    vec d_shown = gate_at(r->d_hidden, 0, at) * output;
    vec d_memory = fmadd(d_shown, 1 - shown * shown, gate_at(r->d_memory, 0, at));
    vec d_candidate = d_memory * input, d_old = d_memory * forget;
    vec d_gates[4] = {d_candidate * candidate * (1 - input), d_old * old * (1 - forget),
                      d_candidate * (1 - candidate * candidate), d_shown * shown * (1 - output)};
    set_gate(r->d_carried, 0, at, d_old);
    UNROLL
    for (int gate = 0; gate < 4; gate++) {
        set_gate(r->d_x, gate, at, d_gates[gate]);
        set_gate(r->d_product, gate, at, d_gates[gate]);
    }
}

/* A row's last vector overlaps the one before it, so only a row shorter than a vector is partial.
 * The copy of `rows` tells the compiler that no store changes them. */
#define DEFINE_CELL_PASS(name, call) \
    static void name(const cell_rows *rows) \
    { \
        const cell_rows r = *rows; \
        if (r.width < LANES) { \
            cell_lanes at = {0, r.width, r.width}; \
            call; \
            return; \
        } \
        for (int64_t first = 0; first < r.width; first += LANES) { \
            cell_lanes at = {um_least(first, r.width - LANES), LANES, r.width}; \
            call; \
        } \
    }

DEFINE_CELL_PASS(tanh_row, simple_forward(&r, at, false))
DEFINE_CELL_PASS(tanh_row_back, simple_backward(&r, at, false))
DEFINE_CELL_PASS(relu_row, simple_forward(&r, at, true))
DEFINE_CELL_PASS(relu_row_back, simple_backward(&r, at, true))
DEFINE_CELL_PASS(gru_row, gru_forward(&r, at))
DEFINE_CELL_PASS(gru_row_back, gru_backward(&r, at))
DEFINE_CELL_PASS(lstm_row, lstm_forward(&r, at))
DEFINE_CELL_PASS(lstm_row_back, lstm_backward(&r, at))

static const struct {
    void (*forward)(const cell_rows *rows), (*backward)(const cell_rows *rows);
} cell_passes[] = {
    [UM_CELL_TANH] = {tanh_row, tanh_row_back},
    [UM_CELL_RELU] = {relu_row, relu_row_back},
    [UM_CELL_GRU] = {gru_row, gru_row_back},
    [UM_CELL_LSTM] = {lstm_row, lstm_row_back},
};

#endif

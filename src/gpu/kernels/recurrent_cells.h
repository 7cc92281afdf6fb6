/* One element of one step of each recurrent cell, forward and back. A step has one or two stages,
 * and a product with a matrix lies between each stage and the next. A stage reads the last product,
 * and leaves the left operand of the coming one. Each reads all that it needs before it writes, so
 * that its loads overlap. The rows of notes are those of ops/recurrent.h and ops/gated.h. */
#include "gpu/kernels/recurrent.h"

/* One step of one sequence in one direction. In a backward pass the rows hold gradients. */
typedef struct {
    const um_gpu_layer *layer;
    int64_t width;

    KEPT T *operand;
    KEPT T *state; /* an LSTM's memory, or a GRU's hidden state and then its update gate */
    KEPT const T *product;
    int slices, pitch; /* of the product */

    GLOBAL const T *in, *bias;
    GLOBAL T *out, *notes, *factors, *memories;
} cell;

FUNCTION T product_at(const cell *c, int64_t column)
{
    T sum = c->product[column];
    for (int slice = 1; slice < c->slices; slice++)
        sum += c->product[slice * c->pitch + column];
    return sum;
}

FUNCTION T bias_at(const cell *c, int gate, int64_t j)
{
    const um_spread *bias = &c->layer->bias;
    return c->bias ? c->bias[(gate * c->width + j) * bias->strides[2]] : (T)bias->number;
}

/* Gates 1 to 3 of dynamic_lstm see the memory. */
FUNCTION T peeped(const cell *c, int gate, int64_t j, T x, T sum)
{
    return c->layer->peeps ? fma(bias_at(c, 3 + gate, j), x, sum) : sum;
}

/* Where the notes have the value of a gate. */
FUNCTION int64_t value_place(const cell *c, int gate, int64_t j)
{
    return c->layer->output + c->layer->memory + gate * c->width + j;
}

FUNCTION T sigmoid(T x)
{
    T small = exp(-fabs(x));
    return (x < 0 ? small : 1) / (1 + small);
}

FUNCTION T squashed(int64_t function, T x)
{
    return function == UM_GPU_SQUASH_SIGMOID ? sigmoid(x)
           : function == UM_GPU_SQUASH_TANH  ? tanh(x)
           : function == UM_GPU_SQUASH_RELU  ? MOST(0, x)
                                             : x;
}

/* The gradient of an activation's input, from its result and that one's gradient. */
FUNCTION T unsquashed(int64_t function, T y, T d)
{
    return function == UM_GPU_SQUASH_SIGMOID ? d * y * (1 - y)
           : function == UM_GPU_SQUASH_TANH  ? d * (1 - y * y)
           : function == UM_GPU_SQUASH_RELU  ? (y > 0 ? d : 0)
                                             : d;
}

FUNCTION T clipped(T x, T bound)
{
    return bound > 0 && fabs(x) > bound ? copysign(bound, x) : x;
}

FUNCTION T unclipped(T y, T bound, T d)
{
    return bound > 0 && !(fabs(y) < bound) ? 0 : d;
}

/* Which of an LSTM's gates is which. The output gate is always last. */
typedef struct {
    int input, forget, candidate;
} lstm_order;

FUNCTION lstm_order order_of(const cell *c)
{
    int is_dynamic = c->layer->cell == UM_GPU_DYNAMIC_LSTM;
    lstm_order order = {is_dynamic, 1 + is_dynamic, is_dynamic ? 0 : 2};
    return order;
}

/* ---- Forward ---- */

FUNCTION void note(const cell *c, int64_t place, T value)
{
    if (c->notes)
        c->notes[place] = value;
}

FUNCTION T gate_sum(const cell *c, int gate, int64_t j)
{
    return c->in[gate * c->width + j] + (product_at(c, gate * c->width + j) + bias_at(c, gate, j));
}

FUNCTION void show(const cell *c, int64_t j, T hidden)
{
    c->operand[j] = hidden;
    c->out[j] = hidden;
}

FUNCTION void simple_step(const cell *c, int64_t j)
{
    T hidden = squashed(c->layer->candidate, gate_sum(c, 0, j));
    note(c, value_place(c, 0, j), hidden);
    show(c, j, hidden);
}

FUNCTION void gru_step(const cell *c, int64_t j)
{
    T reset = gate_sum(c, 0, j), update = gate_sum(c, 1, j), x = c->in[2 * c->width + j];
    T recalled = product_at(c, 2 * c->width + j) + bias_at(c, 2, j);
    reset = sigmoid(reset);
    update = sigmoid(update);
    T candidate = tanh(fma(reset, recalled, x));
    show(c, j, fma(update, c->operand[j] - candidate, candidate));
    note(c, value_place(c, 0, j), reset);
    note(c, value_place(c, 1, j), update);
    note(c, value_place(c, 2, j), candidate);
    note(c, value_place(c, 3, j), recalled);
}

FUNCTION void reset_step(const cell *c, int64_t j)
{
    T update = gate_sum(c, 0, j), reset = gate_sum(c, 1, j), old = c->operand[j];
    update = squashed(c->layer->gate, update);
    reset = squashed(c->layer->gate, reset);
    c->state[j] = old;
    c->state[c->width + j] = update;
    c->operand[j] = reset * old;
    note(c, value_place(c, 0, j), update);
    note(c, value_place(c, 1, j), reset);
    note(c, value_place(c, 3, j), reset * old);
}

FUNCTION void update_step(const cell *c, int64_t j)
{
    T sum = c->in[2 * c->width + j] + (product_at(c, j) + bias_at(c, 2, j));
    T candidate = squashed(c->layer->candidate, sum);
    T old = c->state[j], update = c->state[c->width + j];
    note(c, value_place(c, 2, j), candidate);
    show(c, j,
         c->layer->origin_mode ? fma(update, old - candidate, candidate)
                               : fma(update, candidate - old, old));
}

FUNCTION void lstm_step(const cell *c, int64_t j)
{
    const um_gpu_layer *layer = c->layer;
    lstm_order order = order_of(c);
    T old = c->state[j], candidate = gate_sum(c, order.candidate, j), output = gate_sum(c, 3, j);
    T input = gate_sum(c, order.input, j), forget = gate_sum(c, order.forget, j);
    candidate = squashed(layer->candidate, candidate);
    input = squashed(layer->gate, peeped(c, 1, j, old, input));
    forget = squashed(layer->gate, peeped(c, 2, j, old, forget));
    T memory = clipped(fma(forget, old, input * candidate), (T)layer->memory_clip);
    output = squashed(layer->gate, peeped(c, 3, j, memory, output));
    T hidden = output * squashed(layer->shown, memory);
    c->state[j] = memory;
    if (c->memories)
        c->memories[j] = memory;
    note(c, layer->output + j, old);
    note(c, value_place(c, order.input, j), input);
    note(c, value_place(c, order.forget, j), forget);
    note(c, value_place(c, order.candidate, j), candidate);
    note(c, value_place(c, 3, j), output);
    c->operand[j] = hidden;
    if (layer->projects)
        note(c, layer->saved - c->width + j, hidden);
    else
        c->out[j] = hidden;
}

FUNCTION void projection_step(const cell *c, int64_t j)
{
    const um_gpu_layer *layer = c->layer;
    T hidden = clipped(squashed(layer->projection, product_at(c, j)), (T)layer->projection_clip);
    if (layer->cell == UM_GPU_DYNAMIC_LSTM)
        note(c, value_place(c, 4, j), hidden);
    show(c, j, hidden);
}

FUNCTION void stage_forward(const cell *c, int stage, int64_t j)
{
    const um_gpu_layer *layer = c->layer;
    if (stage == 1) {
        if (j < layer->output)
            layer->projects ? projection_step(c, j) : update_step(c, j);
        return;
    }
    T old = j < layer->output ? c->operand[j] : 0;
    if (j < c->width)
        layer->memory                       ? lstm_step(c, j)
        : layer->cell == UM_GPU_GRU         ? gru_step(c, j)
        : layer->cell == UM_GPU_DYNAMIC_GRU ? reset_step(c, j)
                                            : simple_step(c, j);
    if (j < layer->output)
        note(c, j, old);
}

/* ---- Back. `d` is the gradient of the hidden state, and a GRU's `state` the part of it that
 * bypasses the product. ---- */

FUNCTION T noted(const cell *c, int gate, int64_t j)
{
    return c->notes[value_place(c, gate, j)];
}

FUNCTION void blame_sum(const cell *c, int gate, int64_t j, T d)
{
    c->out[gate * c->width + j] = d;
    c->operand[gate * c->width + j] = d;
}

FUNCTION void gru_step_back(const cell *c, int64_t j, T d)
{
    T reset = noted(c, 0, j), update = noted(c, 1, j), candidate = noted(c, 2, j);
    T d_fresh = d * (1 - update), d_candidate = d_fresh * (1 - candidate * candidate);
    T d_recalled = d_candidate * reset, d_reset = d_recalled * noted(c, 3, j) * (1 - reset);
    T d_update = d_fresh * update * (c->notes[j] - candidate);
    c->state[j] = d * update;
    blame_sum(c, 0, j, c->factors[j] = d_reset);
    blame_sum(c, 1, j, c->factors[c->width + j] = d_update);
    c->out[2 * c->width + j] = d_candidate;
    c->operand[2 * c->width + j] = c->factors[2 * c->width + j] = d_recalled;
}

FUNCTION void update_step_back(const cell *c, int64_t j, T d)
{
    const um_gpu_layer *layer = c->layer;
    T update = noted(c, 0, j), candidate = noted(c, 2, j), old = c->notes[j];
    T d_update = d * (layer->origin_mode ? old - candidate : candidate - old);
    T d_candidate = d * (layer->origin_mode ? 1 - update : update);
    c->state[j] = d * (layer->origin_mode ? update : 1 - update);
    c->state[c->width + j] = unsquashed(layer->gate, update, d_update);
    c->out[2 * c->width + j] = c->operand[j] = unsquashed(layer->candidate, candidate, d_candidate);
}

FUNCTION void reset_step_back(const cell *c, int64_t j)
{
    T reset = noted(c, 1, j), old = c->notes[j], d_recalled = product_at(c, j);
    c->state[j] = fma(d_recalled, reset, c->state[j]);
    blame_sum(c, 0, j, c->state[c->width + j]);
    blame_sum(c, 1, j, unsquashed(c->layer->gate, reset, d_recalled * old));
}

FUNCTION void lstm_step_back(const cell *c, int64_t j, T d)
{
    const um_gpu_layer *layer = c->layer;
    lstm_order order = order_of(c);
    T input = noted(c, order.input, j), forget = noted(c, order.forget, j), output = noted(c, 3, j);
    T candidate = noted(c, order.candidate, j), old = c->notes[layer->output + j];
    T d_memory = c->state[j] + (c->memories ? c->memories[j] : 0), bound = (T)layer->memory_clip;
    T memory = clipped(fma(forget, old, input * candidate), bound);
    T shown = squashed(layer->shown, memory), d_output = unsquashed(layer->gate, output, d * shown);
    d_memory += unsquashed(layer->shown, shown, d * output);
    d_memory = unclipped(memory, bound, peeped(c, 3, j, d_output, d_memory));
    T d_input = unsquashed(layer->gate, input, d_memory * candidate);
    T d_forget = unsquashed(layer->gate, forget, d_memory * old);
    c->state[j] = peeped(c, 1, j, d_input, peeped(c, 2, j, d_forget, d_memory * forget));
    blame_sum(c, order.candidate, j, unsquashed(layer->candidate, candidate, d_memory * input));
    blame_sum(c, order.input, j, d_input);
    blame_sum(c, order.forget, j, d_forget);
    blame_sum(c, 3, j, d_output);
}

FUNCTION void projection_step_back(const cell *c, int64_t j, T d)
{
    const um_gpu_layer *layer = c->layer;
    if (layer->cell == UM_GPU_DYNAMIC_LSTM) {
        T hidden = noted(c, 4, j);
        d = unsquashed(layer->projection, hidden, unclipped(hidden, (T)layer->projection_clip, d));
    }
    c->operand[j] = c->factors[j] = d;
}

/* What the step that was last undone gives the hidden state before it. */
FUNCTION T handed_back(const cell *c, int64_t j)
{
    bool bypasses = c->layer->cell == UM_GPU_GRU || c->layer->cell == UM_GPU_DYNAMIC_GRU;
    return product_at(c, j) + (bypasses ? c->state[j] : 0);
}

/* `d` is what later steps gave, which only the first stage needs. */
FUNCTION void stage_back(const cell *c, int stage, int64_t j, T d)
{
    const um_gpu_layer *layer = c->layer;
    if (j >= (stage ? c->width : layer->output))
        return;
    d = stage ? product_at(c, j) : d + c->in[j];
    if (layer->projects && stage == 0)
        projection_step_back(c, j, d);
    else if (layer->memory)
        lstm_step_back(c, j, d);
    else if (layer->cell == UM_GPU_GRU)
        gru_step_back(c, j, d);
    else if (layer->cell == UM_GPU_DYNAMIC_GRU)
        stage ? reset_step_back(c, j) : update_step_back(c, j, d);
    else
        blame_sum(c, 0, j, unsquashed(layer->candidate, noted(c, 0, j), d));
}

/* Recurrent layers: Paddle 2's rnn, and Paddle 1's GRU and LSTM. */
#include "umiak/recurrent.h"

#include "paddle/operators/layers.h"
#include "umiak/gated.h"
#include "umiak/nn.h"

/* ---- rnn ---- */

/* The weights are one for the input and one for the state, for each layer and direction in turn.
 * The biases follow them all, in the same order. */
typedef struct {
    um_recurrent_cell cell;
    int ways;
    um_tensors weights, states;
    um_tensor *lengths;
} stack_of_layers;

/* The directions' parameters, of which this is the first, along a new first axis. */
static um_tensor *of_all_ways(const stack_of_layers *s, int first)
{
    um_tensor *const *at = s->weights.at + first;
    return s->ways == 1 ? um_unsqueeze(at[0], UM_INTS(0)) : um_stack(UM_TENSORS(at[0], at[2]), 0);
}

static um_tensor *first_state(const stack_of_layers *s, int which, int64_t layer)
{
    return um_slice(s->states.at[which], 0, layer * s->ways, (layer + 1) * s->ways, 1);
}

static bool run_layer(const stack_of_layers *s, int index, um_tensor *x, um_tensor *results[3])
{
    int weights = 2 * s->ways * index, biases = weights + s->weights.count / 2;
    um_tensor *bias = of_all_ways(s, biases), *state_bias = of_all_ways(s, biases + 1);
    um_recurrence layer = {s->cell, of_all_ways(s, weights + 1), .hidden = first_state(s, 0, index),
                           .lengths = s->lengths, .time_major = true};
    if (s->cell == UM_CELL_LSTM && !(layer.memory = first_state(s, 1, index)))
        return false;
    if (s->cell == UM_CELL_GRU)
        layer.bias = state_bias; /* the reset gate scales it */
    else
        bias = um_add(bias, state_bias);
    um_tensor *weight = um_swap_axes(um_flatten(of_all_ways(s, weights), 0, 1), 0, 1);
    return state_bias && layer.hidden &&
           um_recurrent(um_linear(x, weight, um_flatten(bias, 0, -1)), &layer, results);
}

static bool read_stack(um_operation *o, stack_of_layers *s, int64_t layers)
{
    static const char *const cells[] = {"RNN_TANH", "RNN_RELU", "GRU", "LSTM", NULL};
    *s = (stack_of_layers){(um_recurrent_cell)um_attr_word(o, "mode", cells, UM_CELL_TANH),
                           um_attr_int(o, "is_bidirec", false) ? 2 : 1, um_in_list(o, "WeightList"),
                           um_in_list(o, "PreState"),
                           flat_or_null(o, um_in_or_null(o, "SequenceLength"))};
    um_attr_int(o, "input_size", 0); /* the weights tell both sizes */
    um_attr_int(o, "hidden_size", 0);
    if (o->failed)
        return false;
    if (layers < 1 || layers > s->weights.count || layers * s->ways * 4 != s->weights.count)
        return um_invalid("%d weights do not make %" PRId64 " layers in %d directions",
                          s->weights.count, layers, s->ways);
    if (s->states.count != (s->cell == UM_CELL_LSTM ? 2 : 1))
        return um_invalid("its input 'PreState' holds %d tensors", s->states.count);
    return true;
}

/* Its dropout state and its reserve belong to cuDNN, and are not given. */
static bool rnn(um_operation *o)
{
    stack_of_layers s;
    int64_t layers = um_attr_int(o, "num_layers", 1);
    double p = um_attr_real(o, "dropout_prob", 0);
    bool drops = p != 0 && !um_attr_int(o, "is_test", false);
    if (drops)
        um_attr_fixed(o, "seed", 0);
    um_tensor *x = ranked_input(o, "Input", 3, 3), *last[2] = {NULL, NULL}, *results[3];
    if (!x || !read_stack(o, &s, layers))
        return false;
    for (int layer = 0; layer < layers; layer++) {
        if (!run_layer(&s, layer, layer && drops ? um_dropout(x, p) : x, results))
            return false;
        x = results[0];
        for (int i = 0; i < 2; i++)
            last[i] = layer ? um_concat(UM_TENSORS(last[i], results[1 + i]), 0) : results[1 + i];
    }
    return um_give(o, "Out", x) && um_give(o, "State", last[0]) &&
           (s.cell != UM_CELL_LSTM || um_give(o, "State", last[1]));
}

/* ---- Paddle 1 ---- */

static const char *const squashes[] = {"identity", "sigmoid", "tanh", "relu", "", NULL};
enum { SQUASH_COUNT = 4 };

static um_squash named_squash(um_operation *o, const char *name, um_squash usual)
{
    int place = um_attr_word(o, name, squashes, (int)usual - UM_SQUASH_IDENTITY);
    return (um_squash)(UM_SQUASH_IDENTITY + place % SQUASH_COUNT);
}

static bool numbered_squash(um_operation *o, const char *name, um_squash usual, um_squash *squash)
{
    int64_t place = um_attr_int(o, name, (int)usual - UM_SQUASH_IDENTITY);
    if (place < 0 || place >= SQUASH_COUNT)
        return um_invalid("'%s' cannot be %" PRId64, name, place);
    *squash = (um_squash)(UM_SQUASH_IDENTITY + place);
    return true;
}

static um_gated_layer read_layer(um_operation *o, const char *candidate)
{
    return (um_gated_layer){um_in(o, "Weight"), um_in_or_null(o, "Bias"), um_in_or_null(o, "H0"),
                            .gating = {named_squash(o, "gate_activation", UM_SQUASH_SIGMOID),
                                       .candidate = named_squash(o, candidate, UM_SQUASH_TANH)},
                            .reverse = um_attr_int(o, "is_reverse", false)};
}

static bool gru(um_operation *o)
{
    um_gated_layer layer = read_layer(o, "activation");
    layer.gating.origin_mode = um_attr_int(o, "origin_mode", false);
    return um_give(o, "Hidden", um_dynamic_gru(um_in(o, "Input"), &layer));
}

static bool gru_unit(um_operation *o)
{
    um_gated_layer layer = {um_in(o, "Weight"), um_in_or_null(o, "Bias"), um_in(o, "HiddenPrev"),
                            .gating.origin_mode = um_attr_int(o, "origin_mode", false)};
    um_tensor *results[3];
    return numbered_squash(o, "gate_activation", UM_SQUASH_SIGMOID, &layer.gating.gate) &&
           numbered_squash(o, "activation", UM_SQUASH_TANH, &layer.gating.candidate) &&
           um_gru_unit(um_in(o, "Input"), &layer, results) && um_give(o, "Hidden", results[0]) &&
           um_give(o, "ResetHiddenPrev", results[1]) && um_give(o, "Gate", results[2]);
}

/* The op knows of peepholes from the bias, which they make longer than a row. */
static bool run_lstm(um_operation *o, um_gated_layer *layer, const char *output)
{
    um_tensor *x = ranked_input(o, "Input", 2, 2), *bias = um_in(o, "Bias"), *results[2];
    bool peeps = um_attr_int(o, "use_peepholes", true);
    layer->memory = um_in_or_null(o, "C0");
    layer->gating.memory = named_squash(o, "cell_activation", UM_SQUASH_TANH);
    if (!x || o->failed)
        return false;
    if (x->shape.dims[1] > 0 && bias->numel >= 0 && peeps != (bias->numel > x->shape.dims[1]))
        return um_invalid("a bias of shape %s does not go with 'use_peepholes' of %d",
                          UM_SHAPE_TEXT(bias->shape), peeps);
    return um_dynamic_lstm(x, layer, results) && um_give(o, output, results[0]) &&
           um_give(o, "Cell", results[1]);
}

static bool lstm(um_operation *o)
{
    um_gated_layer layer = read_layer(o, "candidate_activation");
    return run_lstm(o, &layer, "Hidden");
}

static bool lstmp(um_operation *o)
{
    um_gated_layer layer = read_layer(o, "candidate_activation");
    layer.projection = um_in(o, "ProjWeight");
    layer.gating.projection = named_squash(o, "proj_activation", UM_SQUASH_TANH);
    layer.gating.memory_clip = um_attr_real(o, "cell_clip", 0);
    layer.gating.projection_clip = um_attr_real(o, "proj_clip", 0);
    return run_lstm(o, &layer, "Projection");
}

static bool lstm_unit(um_operation *o)
{
    um_tensor *gates = um_in(o, "X"), *memory = um_in(o, "C_prev"), *results[2];
    return um_lstm_unit(gates, memory, um_attr_real(o, "forget_bias", 0), results) &&
           um_give(o, "H", results[0]) && um_give(o, "C", results[1]);
}

const um_operator um_recurrent_operators[] = {
    {"rnn", .apply = rnn},
    {"gru", .apply = gru},
    {"gru_unit", .apply = gru_unit},
    {"lstm", .apply = lstm},
    {"lstmp", .apply = lstmp},
    {"lstm_unit", .apply = lstm_unit},
    {0},
};

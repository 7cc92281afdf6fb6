/* Savers of recurrent layers, and of the ops on ragged batches. */
#include <string.h>

#include "graph/array.h"
#include "ops/gated.h"
#include "paddle/saving.h"
#include "umiak/arrange.h"

/* ---- rnn ---- */

/* The operands of the product that gave the gates' input, with the weight as Paddle keeps it. */
static bool find_projection(um_saving *s, um_tensor *gates, um_tensor *parts[3])
{
    const um_step *linear = s->values.at[gates->is.index].put_off;
    for (int i = 0; linear && i < 3; i++)
        parts[i] = s->values.at[linear->in[i]].tensor;
    return linear && parts[1]->shape.rank == 2 && parts[1]->numel > 0 && parts[2]->shape.rank == 1;
}

static um_tensor *of_direction(um_tensor *both, int64_t direction, int64_t gates)
{
    return um_slice(both, 0, direction * gates, (direction + 1) * gates, 1);
}

/* Each direction's two weights, and then each direction's two biases. */
static void list_weights(const um_call *call, const um_rnn_sizes *size, um_tensor *const *parts,
                         um_tensor **weights)
{
    um_dtype dtype = call->out[0]->dtype;
    um_tensor *inputs = um_transpose(um_as(parts[1], dtype), UM_INTS(1, 0));
    um_tensor *biases = um_zeros(UM_INTS(size->directions, size->gates), dtype);
    if (size->cell == UM_CELL_GRU)
        biases = um_add(biases, um_as(call->in[UM_RNN_BIAS], dtype));
    for (int64_t way = 0; way < size->directions; way++) {
        um_tensor **pair = weights + 2 * way, **bias_pair = pair + 2 * size->directions;
        pair[0] = of_direction(inputs, way, size->gates);
        pair[1] = um_select(um_as(call->in[UM_RNN_WEIGHT], dtype), 0, way);
        bias_pair[0] = of_direction(um_as(parts[2], dtype), way, size->gates);
        bias_pair[1] = um_select(biases, 0, way);
    }
}

/* Paddle's rnn takes time first, and goes backwards only as the second of two directions. */
static bool save_recurrent(um_saving *s, const um_saved_call *c)
{
    static const char *const modes[] = {[UM_CELL_TANH] = "RNN_TANH",
                                        [UM_CELL_RELU] = "RNN_RELU",
                                        [UM_CELL_GRU] = "GRU",
                                        [UM_CELL_LSTM] = "LSTM"};
    um_tensor *const *in = c->call.in, *parts[3], *weights[8], *first[2],
                     *lengths = in[UM_RNN_LENGTHS];
    um_rnn_sizes size = um_rnn_sizes_of(in, c->call.n_in, c->call.attr);
    um_scalar limit = {0};
    bool time_major = c->call.attr[1].integer;
    bool is_whole = lengths->is.weak && um_scalar_of(lengths, &limit) && limit.real > INT32_MAX;
    if (in[UM_RNN_X]->shape.rank != 3 || size.projects || size.gates < 0 ||
        (size.reverse && (!is_whole || size.directions == 2)) ||
        !find_projection(s, in[UM_RNN_X], parts))
        return um_save_own(s, c);
    um_dtype dtype = c->call.out[0]->dtype;
    um_tensor *x = um_as(time_major ? parts[0] : um_swap_axes(parts[0], 0, 1), dtype);
    x = size.reverse ? um_flip(x, UM_INTS(0)) : x;
    um_tensor *dims[] = {um_integer(size.directions), um_dim_of(x, 1), um_integer(size.width)};
    int n_states = size.cell == UM_CELL_LSTM ? 2 : 1;
    for (int i = 0; i < n_states; i++) {
        um_tensor *given = in[UM_RNN_HIDDEN + i];
        given = given->shape.rank ? um_as(given, dtype) : um_full(UM_INTS(1), given, dtype);
        first[i] = um_shaped_by("expand", given, dims, 3);
    }
    list_weights(&c->call, &size, parts, weights);
    if (!x)
        return false;
    um_ints shape = UM_INTS(x->shape.dims[0], x->shape.dims[1], size.directions * size.width);
    um_tensor *steps = um_value_like(s, um_declared(dtype, shape, 0));
    um_tensor *bytes = um_declared(UM_UINT8, UM_INTS(UM_UNKNOWN), 0);
    if (!um_emit(s, "rnn", IN("Input", x), INS("PreState", first, n_states),
                 INS("WeightList", weights, 4 * (int)size.directions),
                 IN_IF(!is_whole, "SequenceLength",
                       um_shaped_by("expand", um_cast(lengths, UM_INT32), dims + 1, 1)),
                 OUT("Out", steps), OUTS("State", c->call.out + UM_RNN_LAST_HIDDEN, n_states),
                 OUT("DropoutState", um_value_like(s, bytes)),
                 OUT("Reserve", um_value_like(s, bytes)), TEXT("mode", modes[size.cell]),
                 INTEGER("is_bidirec", size.directions == 2),
                 INTEGER("input_size", parts[1]->shape.dims[0]), INTEGER("hidden_size", size.width),
                 INTEGER("num_layers", 1), REAL("dropout_prob", 0), INTEGER("is_test", true)))
        return false;
    steps = size.reverse ? um_flip(steps, UM_INTS(0)) : steps;
    return um_save_as(s, c, UM_RNN_STEPS, time_major ? steps : um_swap_axes(steps, 0, 1));
}

/* ---- fluid's gru and lstm ---- */

static const char *squash_name(um_squash squash)
{
    static const char *const names[] = {"identity", "sigmoid", "tanh", "relu"};
    return names[squash - UM_SQUASH_IDENTITY];
}

/* An operand that was left out is a plain 0. */
static bool is_absent(const um_tensor *operand)
{
    um_scalar value;
    return operand->is.weak && um_scalar_of(operand, &value) && value.real == 0;
}

static bool is_matrix_or_absent(const um_tensor *operand)
{
    return operand->shape.rank == 2 || is_absent(operand);
}

static bool save_gru(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in, *bias = in[UM_GATED_BIAS], *first = in[UM_GATED_HIDDEN];
    if (!is_matrix_or_absent(bias) || !is_matrix_or_absent(first))
        return um_save_own(s, c);
    um_gated layer = um_gated_of(in, c->call.n_in, c->call.attr);
    return um_emit(s, "gru", IN("Input", in[UM_GATED_X]), IN("Weight", in[UM_GATED_WEIGHT]),
                   IN_IF(!is_absent(bias), "Bias", bias), IN_IF(!is_absent(first), "H0", first),
                   OUT("Hidden", *c->call.out), SPARE("BatchGate"), SPARE("BatchResetHiddenPrev"),
                   SPARE("BatchHidden"), TEXT("gate_activation", squash_name(layer.gating.gate)),
                   TEXT("activation", squash_name(layer.gating.candidate)),
                   INTEGER("origin_mode", layer.gating.origin_mode),
                   INTEGER("is_reverse", layer.size.reverse));
}

static bool save_lstm(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in, *hidden = in[UM_GATED_HIDDEN], *memory = in[UM_GATED_MEMORY];
    um_gated layer = um_gated_of(in, c->call.n_in, c->call.attr);
    bool has_states = hidden->shape.rank == 2 && memory->shape.rank == 2;
    if (layer.size.projects || layer.gating.memory_clip > 0 || in[UM_GATED_BIAS]->shape.rank != 2 ||
        !(has_states || (is_absent(hidden) && is_absent(memory))))
        return um_save_own(s, c);
    return um_emit(s, "lstm", IN("Input", in[UM_GATED_X]), IN("Weight", in[UM_GATED_WEIGHT]),
                   IN("Bias", in[UM_GATED_BIAS]), IN_IF(has_states, "H0", hidden),
                   IN_IF(has_states, "C0", memory), OUT("Hidden", c->call.out[UM_GATED_STEPS]),
                   OUT("Cell", c->call.out[UM_GATED_MEMORIES]), SPARE("BatchGate"),
                   SPARE("BatchCellPreAct"),
                   INTEGER("use_peepholes", layer.biases > layer.size.gates),
                   INTEGER("is_reverse", layer.size.reverse),
                   TEXT("gate_activation", squash_name(layer.gating.gate)),
                   TEXT("candidate_activation", squash_name(layer.gating.candidate)),
                   TEXT("cell_activation", squash_name(layer.gating.memory)));
}

/* ---- Ragged batches ---- */

static bool save_crf_decoding(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in;
    int count = c->call.n_in, is_padded = c->call.attr->integer != 0;
    return um_emit(s, "crf_decoding", IN("Emission", in[0]), IN("Transition", in[1]),
                   IN_IF(count > 2 + is_padded, "Label", um_as(in[2], UM_INT64)),
                   IN_IF(is_padded, "Length", um_as(in[count - 1], UM_INT64)),
                   OUT("ViterbiPath", *c->call.out));
}

static bool save_sequence_pool(um_saving *s, const um_saved_call *c)
{
    static const char *const pools[] = {"SUM", "AVERAGE", "SQRT", "MAX", "MIN", "FIRST", "LAST"};
    if (c->call.attr[0].integer == UM_POOL_MIN)
        return um_save_own(s, c);
    um_tensor *places = um_value_like(s, um_declared(UM_INT32, UM_INTS(UM_UNKNOWN), 0));
    return um_emit(s, "sequence_pool", IN("X", c->call.in[0]), OUT("Out", *c->call.out),
                   OUT("MaxIndex", places), TEXT("pooltype", pools[c->call.attr[0].integer]),
                   REAL("pad_value", c->call.attr[1].real), INTEGER("is_test", true));
}

static bool save_sequence_conv(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in, *product = um_value_like(s, *c->call.out);
    return um_emit(s, "sequence_conv", IN("X", in[0]), IN("Filter", in[1]), OUT("Out", product),
                   INTEGER("contextStart", c->call.attr[0].integer),
                   INTEGER("contextLength", c->call.attr[1].integer)) &&
           um_save_as(s, c, 0, c->call.n_in > 2 ? um_add(product, in[2]) : product);
}

static bool save_sequence_mask(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "sequence_mask", IN("X", um_as(c->call.in[0], UM_INT64)),
                   IN_IF(c->n_late, "MaxLenTensor", um_integer_operand(c, 0, -1, UM_INT32)),
                   OUT("Y", *c->call.out),
                   INTEGER("maxlen", c->n_late ? -1 : c->call.attr[0].integer),
                   DTYPE("out_dtype", c->call.out[0]->dtype));
}

/* For an op whose operator has its name, its inputs as X and Y, and at most an integer, which
 * the row names. */
static bool save_alike(um_saving *s, const um_saved_call *c)
{
    const char *type = c->call.op->name;
    bool is_list = c->call.op->most_inputs == UM_MANY;
    return um_emit(s, type, INS("X", c->call.in, is_list ? c->call.n_in : 1),
                   IN_IF(!is_list && c->call.n_in > 1, "Y", c->call.in[1]),
                   OUT(strcmp(type, "sequence_reverse") == 0 ? "Y" : "Out", *c->call.out)) &&
           (!c->type || um_emit_more(s, (um_part)INTEGER(c->type, c->call.attr->integer)));
}

const um_saver um_sequence_savers[] = {
    {"recurrent", .save = save_recurrent},
    {"dynamic_gru", .save = save_gru},
    {"dynamic_lstm", .save = save_lstm},
    {"crf_decoding", .save = save_crf_decoding},
    {"sequence_pool", .save = save_sequence_pool},
    {"sequence_conv", .save = save_sequence_conv},
    {"sequence_mask", save_sequence_mask, .late = UM_FIRST_ATTR},
    {"sequence_softmax", .save = save_alike},
    {"sequence_reverse", .save = save_alike},
    {"sequence_concat", .save = save_alike},
    {"sequence_expand_as", .save = save_alike},
    {"sequence_expand", save_alike, .type = "ref_level"},
    {"sequence_reshape", save_alike, .type = "new_dim"},
    {0},
};

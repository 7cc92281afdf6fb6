/* Writes a description as a ProgramDesc. */
#include <string.h>

#include "paddle/desc.h"
#include "paddle/formats.h"
#include "paddle/save.h"

/* Paddle's AttrType, and the field of an Attr that holds a value of each. */
typedef enum {
    INT,
    FLOAT,
    STRING,
    INTS,
    FLOATS,
    BOOLEAN = 6,
    BLOCK = 8,
    LONG,
    LONGS = 11,
    FLOAT64S,
    FLOAT64 = 15
} attr_type;

static const int value_fields[] = {
    [INT] = 3,    [FLOAT] = 4, [STRING] = 5, [INTS] = 6,      [FLOATS] = 7,   [BOOLEAN] = 10,
    [BLOCK] = 12, [LONG] = 13, [LONGS] = 15, [FLOAT64S] = 16, [FLOAT64] = 19,
};

/* Paddle converts no attribute, and a description does not tell its kinds of integer apart. */
static const char *const booleans[] = {
    "accumulate",
    "adaptive",
    "align_corners",
    "approximate",
    "asvector",
    "bias_after_scale",
    "ceil_mode",
    "descending",
    "exclusive",
    "flatten",
    "global_pooling",
    "is_bidirec",
    "is_reverse",
    "is_scalar_condition",
    "is_sparse",
    "is_test",
    "keep_dim",
    "keepdim",
    "keepdims",
    "largest",
    "lower",
    "origin_mode",
    "reduce_all",
    "reverse",
    "sorted",
    "trainable_statistics",
    "trans_x",
    "trans_y",
    "transpose_X",
    "transpose_Y",
    "use_global_stats",
    "use_mkldnn",
    "use_peepholes",
    "use_stack",
};

static const struct {
    const char *type, *attr;
} longs[] = {
    {"arg_max", "axis"},
    {"arg_min", "axis"},
    {"fill_constant", "shape"},
    {"roll", "axis"},
    {"roll", "shifts"},
    {"lookup_table_v2", "padding_idx"},
    {"set_value", "axes"},
    {"set_value", "starts"},
    {"set_value", "ends"},
    {"set_value", "steps"},
    {"set_value", "decrease_axes"},
    {"set_value", "none_axes"},
    {"uniform_random", "shape"},
    {"gaussian_random", "shape"},
};

static bool is_wide(const char *type, const um_paddle_attr *attr)
{
    for (int i = 0; i < UM_COUNT(longs); i++)
        if (strcmp(longs[i].type, type) == 0 && strcmp(longs[i].attr, attr->name) == 0)
            return true;
    um_ints items = attr->kind == UM_PADDLE_INTS
                        ? attr->ints
                        : (um_ints){&attr->integer, attr->kind == UM_PADDLE_INTEGER};
    for (int64_t i = 0; i < items.count; i++)
        if (items.at[i] < INT32_MIN || items.at[i] > INT32_MAX)
            return true;
    return strncmp(type, UM_OWN_PREFIX, strlen(UM_OWN_PREFIX)) == 0;
}

static attr_type type_of(const um_described_op *op, int index)
{
    const um_paddle_attr *attr = &op->attrs.at[index];
    uint64_t bit = index < 64 ? UINT64_C(1) << index : 0;
    bool wide = (op->wides & bit) || is_wide(op->type, attr);
    if (op->booleans & bit)
        return BOOLEAN;
    switch (attr->kind) {
    case UM_PADDLE_TEXT:
        return STRING;
    case UM_PADDLE_REAL:
        return wide ? FLOAT64 : FLOAT;
    case UM_PADDLE_REALS:
        return wide ? FLOAT64S : FLOATS;
    case UM_PADDLE_INTS:
        return wide ? LONGS : INTS;
    default:
        for (int i = 0; !wide && i < UM_COUNT(booleans); i++)
            if (strcmp(booleans[i], attr->name) == 0)
                return BOOLEAN;
        return wide ? LONG : strcmp(attr->name, "sub_block") == 0 ? BLOCK : INT;
    }
}

/* A nested message is written twice: first to no memory, for its length. */
#define PUT_MESSAGE(to, number, put, ...) \
    do { \
        um_writer measure = {0}; \
        put(&measure, __VA_ARGS__); \
        um_put_tag(to, number, UM_WIRE_BYTES); \
        um_put_varint(to, measure.size); \
        if ((to)->at) \
            put(to, __VA_ARGS__); \
        else \
            um_put_room(to, measure.size); \
    } while (0)

static void put_text(um_writer *to, int number, const char *text)
{
    um_put_tag(to, number, UM_WIRE_BYTES);
    um_put_varint(to, strlen(text));
    um_put(to, text, strlen(text));
}

static void put_real(um_writer *to, attr_type type, double real)
{
    bool wide = type == FLOAT64 || type == FLOAT64S;
    union {
        double real;
        uint64_t bits;
    } whole = {real};
    union {
        float real;
        uint32_t bits;
    } single = {(float)real};
    um_put_tag(to, value_fields[type], wide ? UM_WIRE_FIXED64 : UM_WIRE_FIXED32);
    um_put_fixed(to, wide ? 8 : 4, wide ? whole.bits : single.bits);
}

static void put_attr(um_writer *to, const um_described_op *op, int index)
{
    const um_paddle_attr *attr = &op->attrs.at[index];
    attr_type type = type_of(op, index);
    put_text(to, 1, attr->name);
    um_put_integer(to, 2, type);
    if (attr->kind == UM_PADDLE_TEXT)
        put_text(to, value_fields[type], attr->text);
    if (attr->kind == UM_PADDLE_INTEGER)
        um_put_integer(to, value_fields[type], attr->integer);
    if (attr->kind == UM_PADDLE_REAL)
        put_real(to, type, attr->real);
    for (int64_t i = 0; attr->kind == UM_PADDLE_INTS && i < attr->ints.count; i++)
        um_put_integer(to, value_fields[type], attr->ints.at[i]);
    for (int64_t i = 0; attr->kind == UM_PADDLE_REALS && i < attr->reals.count; i++)
        put_real(to, type, attr->reals.at[i]);
}

static void put_slot(um_writer *to, const um_argument *arguments, int count)
{
    put_text(to, 1, arguments->slot);
    for (int i = 0; i < count; i++)
        if (strcmp(arguments[i].slot, arguments->slot) == 0)
            put_text(to, 2, arguments[i].variable);
}

/* Each slot is written where its first item is. */
static void put_slots(um_writer *to, int number, const um_argument *arguments, int count)
{
    for (int i = 0; i < count; i++) {
        int earlier = i - 1;
        while (earlier >= 0 && strcmp(arguments[earlier].slot, arguments[i].slot) != 0)
            earlier--;
        if (earlier < 0)
            PUT_MESSAGE(to, number, put_slot, arguments + i, count - i);
    }
}

/* Paddle's control flow and its gradients look these inputs up even if they are empty. */
static void put_empty_slots(um_writer *to, const um_described_op *op)
{
    static const struct {
        const char *type, *slots[3];
    } wanted[] = {
        {"conditional_block", {"Input"}},
        {"while", {"X"}},
        {"rnn", {"SequenceLength"}},
        {"gru", {"H0", "Bias"}},
        {"lstm", {"H0", "C0"}},
        {"reshape2", {"ShapeTensor"}},
        {"expand_v2", {"Shape", "expand_shapes_tensor"}},
        {"tile", {"RepeatTimes", "repeat_times_tensor"}},
        {"gather", {"Axis"}},
        {"pow", {"FactorTensor"}},
    };
    for (int i = 0; i < UM_COUNT(wanted); i++) {
        bool applies = strcmp(wanted[i].type, op->type) == 0;
        for (const char *const *slot = wanted[i].slots; applies && *slot; slot++)
            if (!um_input_named(op, *slot))
                PUT_MESSAGE(to, 1, put_text, 1, *slot);
    }
    if (um_attr_named(op, "sub_block") && !um_output_named(op, "Out"))
        PUT_MESSAGE(to, 2, put_text, 1, "Out");
}

static void put_op(um_writer *to, const um_described_op *op)
{
    put_empty_slots(to, op);
    put_slots(to, 1, op->inputs.at, op->inputs.count);
    put_slots(to, 2, op->outputs.at, op->outputs.count);
    put_text(to, 3, op->type);
    for (int i = 0; i < op->attrs.count; i++)
        PUT_MESSAGE(to, 4, put_attr, op, i);
}

static void put_lod_desc(um_writer *to, const um_described_var *var)
{
    PUT_MESSAGE(to, 1, um_put_tensor_desc, var->dtype, &var->shape);
    um_put_integer(to, 2, var->lod_levels);
}

static void put_var_type(um_writer *to, const um_described_var *var)
{
    um_put_integer(to, 1, var->kind);
    if (var->kind == UM_VAR_TENSOR || var->kind == UM_VAR_ARRAY)
        PUT_MESSAGE(to, var->kind == UM_VAR_TENSOR ? 3 : 4, put_lod_desc, var);
}

static void put_var(um_writer *to, const um_described_var *var)
{
    put_text(to, 1, var->name);
    PUT_MESSAGE(to, 2, put_var_type, var);
    um_put_integer(to, 3, var->persistable);
    um_put_integer(to, 4, var->checks_feed);
    um_put_integer(to, 5, var->is_parameter);
    um_put_integer(to, 6, var->stop_gradient);
}

static void put_block(um_writer *to, const um_described_block *block, int index)
{
    um_put_integer(to, 1, index);
    um_put_integer(to, 2, block->parent);
    for (int i = 0; i < block->vars.count; i++)
        PUT_MESSAGE(to, 3, put_var, &block->vars.at[i]);
    for (int i = 0; i < block->ops.count; i++)
        PUT_MESSAGE(to, 4, put_op, &block->ops.at[i]);
}

bool um_write_program_desc(const um_description *description, um_writer *to)
{
    for (int i = 0; i < description->blocks.count; i++)
        PUT_MESSAGE(to, 1, put_block, &description->blocks.at[i], i);
    PUT_MESSAGE(to, 4, um_put_integer, 1, description->has_0d ? 2006002 : 1008005);
    return true;
}

#include "paddle/table.h"

#include <math.h>

#include "umiak/gated.h"
#include "umiak/sequence.h"
#include "umiak/tagging.h"

enum { INT64 = 3, FP32 = 5 };

#define INTEGER(name, value) {name, UM_ATTR_INTEGER, .fallback.integer = (value)}
#define REAL(name, value) {name, UM_ATTR_REAL, .fallback.real = (value)}
#define INTS(name) {name, .kind = UM_ATTR_INTS}
#define DTYPE(name) {name, UM_ATTR_DTYPE, .fallback.integer = FP32}
#define FIXED(name, value) {name, UM_ATTR_INTEGER, .fallback.integer = (value), .is_fixed = true}
#define FILLED(name, items, count) {name, .fallback.ints = {items, count}, .kind = UM_ATTR_INTS}
#define SQUASH(name, squash) \
    {name, .fallback.integer = (squash) - UM_SQUASH_IDENTITY, .words = squashes}

/* Old programs line the shorter operand up at `axis`, not at the end. */
static um_tensor *broadcast_at_axis(um_paddle_operands *o)
{
    um_tensor **shorter = &o->in[o->in[1]->shape.rank <= o->in[0]->shape.rank];
    int64_t axis = o->attr[0].integer, gap = o->in[0]->shape.rank - o->in[1]->shape.rank;
    gap = gap < 0 ? -gap : gap;
    if (axis < -1 || axis > gap) {
        um_error_set(UM_INVALID_ARGUMENT, "axis %" PRId64 " does not line up the shapes %s and %s",
                     axis, UM_SHAPE_TEXT(o->in[0]->shape), UM_SHAPE_TEXT(o->in[1]->shape));
        return NULL;
    }
    for (; axis >= 0 && axis < gap; axis++)
        *shorter = um_unsqueeze(*shorter, UM_INTS(-1));
    return um_paddle_run_row(o);
}

/* Integers stay integers, as old shape arithmetic needs. */
static um_tensor *divide(um_paddle_operands *o)
{
    static const um_paddle_row truncating = {.op = "trunc_divide"};
    if (um_kind_of(um_promote_operands(o->in, 2)) <= UM_KIND_INTEGER)
        o->row = &truncating;
    return broadcast_at_axis(o);
}

static um_tensor *reduce(um_paddle_operands *o)
{
    if (o->attr[2].integer)
        o->attr[0].ints = UM_NO_INTS;
    return um_paddle_run_row(o);
}

static bool is_whole(double value)
{
    return fabs(value) < 0x1p63 && value == trunc(value);
}

/* Integers are scaled exactly by whole numbers, and in float64 by others. */
static um_tensor *scale(um_paddle_operands *o)
{
    um_tensor *x = o->in[0];
    double a = o->attr[0].real, b = o->attr[1].real;
    bool integral = um_kind_of(x->dtype) <= UM_KIND_INTEGER;
    bool exact = integral && is_whole(a) && is_whole(b);
    um_tensor *factor = exact ? um_integer((int64_t)a) : um_number(a);
    um_tensor *bias = exact ? um_integer((int64_t)b) : um_number(b);
    um_tensor *wide = integral && !exact ? um_cast(x, UM_FLOAT64) : x;
    return um_as(o->attr[2].integer ? um_add(um_multiply(wide, factor), bias)
                                    : um_multiply(um_add(wide, bias), factor),
                 x->dtype);
}

static um_tensor *add_all(um_paddle_operands *o)
{
    um_tensor *total = um_clone(o->in[0]);
    for (int i = 1; i < o->n_in; i++) {
        if (!um_shapes_agree(&o->in[0]->shape, &o->in[i]->shape)) {
            um_error_set(UM_INVALID_ARGUMENT, "the shapes %s and %s differ",
                         UM_SHAPE_TEXT(o->in[0]->shape), UM_SHAPE_TEXT(o->in[i]->shape));
            return NULL;
        }
        total = um_add(total, o->in[i]);
    }
    return total;
}

static um_tensor *fill_constant(um_paddle_operands *o)
{
    return um_full(o->attr[0].ints, um_number(o->attr[2].real), o->attr[1].dtype);
}

static um_tensor *range(um_paddle_operands *o)
{
    return um_arange(o->in[0], o->in[1], o->in[2], o->in[0]->dtype);
}

/* A column of indices counts as a vector. */
static um_tensor *gather(um_paddle_operands *o)
{
    if (o->in[1]->shape.rank == 2)
        o->in[1] = um_squeeze(o->in[1], UM_INTS(1));
    return um_paddle_run_row(o);
}

static um_tensor *diag(um_paddle_operands *o)
{
    return um_diag(o->in[0], o->attr[0].integer, um_number(o->attr[1].real));
}

static um_tensor *diagonal(um_paddle_operands *o)
{
    um_attr which = {.ints = UM_INTS(o->attr[0].integer, o->attr[1].integer, o->attr[2].integer)};
    return um_apply_one(&um_op_diagonal, o->in, 1, &which);
}

/* The ids end in a dim of 1, which a row of the table replaces. */
static um_tensor *lookup_table(um_paddle_operands *o)
{
    const um_shape *shape = &o->in[0]->shape;
    if (shape->rank == 0 || !um_dims_agree(shape->dims[shape->rank - 1], 1)) {
        um_error_set(UM_INVALID_ARGUMENT, "the ids' shape %s must end in 1", UM_SHAPE_TEXT(*shape));
        return NULL;
    }
    o->in[0] = um_squeeze(o->in[0], UM_INTS(-1));
    return um_paddle_run_row(o);
}

static um_tensor *embedding_pool(um_paddle_operands *o)
{
    return um_flatten(um_paddle_run_row(o), 1, -1);
}

static um_tensor *lod_reset(um_paddle_operands *o)
{
    um_ints level = o->attr[1].ints;
    if (!o->in[1])
        o->in[1] = um_from_data(UM_INT64, UM_INTS(level.count), level.at);
    return um_lod_from(o->in[0], o->in[1], o->attr[0].integer);
}

/* A matrix gives one column. */
static um_tensor *sequence_unpad(um_paddle_operands *o)
{
    if (o->in[0]->shape.rank == 2)
        o->in[0] = um_unsqueeze(o->in[0], UM_INTS(2));
    return um_paddle_run_row(o);
}

static um_tensor *gru(um_paddle_operands *o)
{
    um_gating gating = {.gate = (um_squash)(UM_SQUASH_IDENTITY + o->attr[0].integer),
                        .candidate = (um_squash)(UM_SQUASH_IDENTITY + o->attr[1].integer),
                        .origin_mode = o->attr[2].integer};
    um_gated_layer layer = {o->in[1], o->in[2], o->in[3], .gating = gating,
                            .reverse = o->attr[3].integer};
    return um_dynamic_gru(o->in[0], &layer);
}

static um_tensor *crf_decoding(um_paddle_operands *o)
{
    return um_crf_decoding(o->in[0], o->in[1], o->in[2], o->in[3]);
}

static const char *const squashes[] = {"identity", "sigmoid", "tanh", "relu", NULL};
static const char *const combiners[] = {"sum", NULL};
static const char *const sequence_pools[] = {"SUM", "AVERAGE", "SQRT", "MAX",
                                             "MIN", "FIRST",   "LAST", NULL};
static const char *const segment_pools[] = {"SUM", "MEAN", "SQRT", "MAX", "MIN", NULL};
static const int64_t zeros[] = {0, 0, 0, 0}, ones[] = {1, 1};

#define UNARY(type, op) \
    { \
        type, op, .inputs = { "X" } \
    }
#define BINARY(type, op) {type, op, {"X", "Y"}, {INTEGER("axis", -1)}, .adapt = broadcast_at_axis}
#define REDUCTION(type, op) \
    {type, \
     op, \
     {"X"}, \
     {FILLED("dim", zeros, 1), INTEGER("keep_dim", 0), INTEGER("reduce_all", 0)}, \
     .adapt = reduce}
#define LOOKUP_ATTRS INTEGER("padding_idx", -1), INTEGER("is_sparse", 0)
#define LOCAL_TABLE FIXED("is_distributed", 0), FIXED("remote_prefetch", 0)

// clang-format off
const um_paddle_row um_paddle_rows[] = {
    UNARY("abs", "abs"), UNARY("ceil", "ceil"), UNARY("cos", "cos"), UNARY("erf", "erf"),
    UNARY("exp", "exp"), UNARY("floor", "floor"), UNARY("log", "log"), UNARY("relu", "relu"),
    UNARY("rsqrt", "rsqrt"), UNARY("sigmoid", "sigmoid"), UNARY("sign", "sign"),
    UNARY("sin", "sin"), UNARY("sqrt", "sqrt"), UNARY("square", "square"), UNARY("tanh", "tanh"),
    UNARY("reciprocal", "reciprocal"), UNARY("logical_not", "logical_not"), UNARY("assign", "clone"),

    BINARY("elementwise_add", "add"), BINARY("elementwise_sub", "subtract"),
    BINARY("elementwise_mul", "multiply"), BINARY("elementwise_pow", "pow"),
    BINARY("elementwise_max", "maximum"), BINARY("elementwise_min", "minimum"),
    BINARY("elementwise_mod", "remainder"), BINARY("elementwise_floordiv", "floor_divide"),
    BINARY("equal", "equal"), BINARY("not_equal", "not_equal"),
    BINARY("less_than", "less_than"), BINARY("less_equal", "less_equal"),
    BINARY("greater_than", "greater_than"), BINARY("greater_equal", "greater_equal"),
    BINARY("logical_and", "logical_and"), BINARY("logical_or", "logical_or"),
    BINARY("logical_xor", "logical_xor"),
    {"elementwise_div", "divide", {"X", "Y"}, {INTEGER("axis", -1)}, .adapt = divide},
    {"where", "where", .inputs = {"Condition", "X", "Y"}},
    {"scale", NULL, {"X"}, {REAL("scale", 1), REAL("bias", 0), INTEGER("bias_after_scale", 1)},
     .adapt = scale},
    {"sum", NULL, {"X"}, .takes_list = true, .adapt = add_all},

    REDUCTION("reduce_sum", "sum"), REDUCTION("reduce_mean", "mean"),
    REDUCTION("reduce_prod", "prod"), REDUCTION("reduce_max", "unshared_max"),
    REDUCTION("reduce_min", "unshared_min"), REDUCTION("reduce_all", "all"),
    REDUCTION("reduce_any", "any"), UNARY("mean", "mean"),

    {"fill_constant", .attrs = {INTS("shape"), DTYPE("dtype"), REAL("value", 0)},
     .adapt = fill_constant},
    {"range", NULL, {"Start", "End", "Step"}, .adapt = range},
    {"linspace", "linspace", .attrs = {{"start", UM_ATTR_REAL, .slot = "Start"},
                                       {"stop", UM_ATTR_REAL, .slot = "Stop"},
                                       {"num", UM_ATTR_INTEGER, .slot = "Num"}, DTYPE("dtype")}},

    {"cast", "cast", {"X"}, .attrs = {DTYPE("out_dtype")}},
    {"reshape2", "reshape", {"X"}, .attrs = {INTS("shape")}},
    {"transpose2", "transpose", {"X"}, .attrs = {INTS("axis")}},
    {"squeeze2", "squeeze", {"X"}, .attrs = {INTS("axes")}},
    {"unsqueeze2", "unsqueeze", {"X"}, .attrs = {INTS("axes")}},
    {"concat", "concat", {"X"}, {INTEGER("axis", 0)}, .takes_list = true},
    {"stack", "stack", {"X"}, {INTEGER("axis", 0)}, .output = "Y", .takes_list = true},
    {"gather", "gather", {"X", "Index"}, {INTEGER("axis", 0)}, .adapt = gather},

    {"diag", NULL, {"Diagonal"}, .adapt = diag},
    {"diag_v2", NULL, {"X"}, {INTEGER("offset", 0), REAL("padding_value", 0)}, .adapt = diag},
    {"diagonal", NULL, {"Input"}, {INTEGER("offset", 0), INTEGER("axis1", 0), INTEGER("axis2", 1)},
     .adapt = diagonal},
    {"diag_embed", "diag_embed", {"Input"},
     .attrs = {INTEGER("offset", 0), INTEGER("dim1", -2), INTEGER("dim2", -1)}},
    {"trace", "trace", {"Input"},
     .attrs = {INTEGER("offset", 0), INTEGER("axis1", 0), INTEGER("axis2", 1)}},
    {"fill_diagonal_tensor", "fill_diagonal_tensor", {"X", "Y"},
     .attrs = {INTEGER("offset", 0), INTEGER("dim1", 0), INTEGER("dim2", 1)}},

    {"matmul_v2", "matmul", {"X", "Y"}, .attrs = {INTEGER("trans_x", 0), INTEGER("trans_y", 0)}},
    {"mul", "flat_matmul", {"X", "Y"},
     .attrs = {INTEGER("x_num_col_dims", 1), INTEGER("y_num_col_dims", 1)}},
    {"softmax", "softmax", {"X"}, .attrs = {INTEGER("axis", -1)}},
    {"log_softmax", "log_softmax", {"X"}, .attrs = {INTEGER("axis", -1)}},
    {"lookup_table", "embedding", {"Ids", "W"}, {LOOKUP_ATTRS, LOCAL_TABLE},
     .adapt = lookup_table},
    {"lookup_table_v2", "embedding", {"Ids", "W"}, .attrs = {LOOKUP_ATTRS, LOCAL_TABLE}},
    {"fused_embedding_seq_pool", "embedding_pool", {"Ids", "W"},
     {LOOKUP_ATTRS, {"combiner", .fallback.integer = UM_POOL_SUM, .words = combiners}},
     .adapt = embedding_pool},

    {"sequence_pool", "sequence_pool", {"X"},
     .attrs = {{"pooltype", .fallback.integer = UM_POOL_AVERAGE, .words = sequence_pools},
               REAL("pad_value", 0)}},
    {"segment_pool", "segment_pool", {"X", "SegmentIds"},
     .attrs = {{"pooltype", .fallback.integer = UM_POOL_SUM, .words = segment_pools}}},

    {"lod_reset", NULL, {"X", "Y"}, {INTEGER("append", 0), INTS("target_lod")}, .optional = 1,
     .adapt = lod_reset},
    UNARY("sequence_softmax", "sequence_softmax"),
    {"sequence_reverse", "sequence_reverse", {"X"}, .output = "Y"},
    {"sequence_concat", "sequence_concat", {"X"}, .takes_list = true},
    {"sequence_reshape", "sequence_reshape", {"X"}, .attrs = {INTEGER("new_dim", 0)}},
    {"sequence_slice", "sequence_slice", .inputs = {"X", "Offset", "Length"}},
    {"sequence_expand", "sequence_expand", {"X", "Y"}, .attrs = {INTEGER("ref_level", -1)}},
    {"sequence_expand_as", "sequence_expand_as", .inputs = {"X", "Y"}},
    {"sequence_scatter", "sequence_scatter", .inputs = {"X", "Ids", "Updates"}},
    {"sequence_unpad", "sequence_unpad", {"X", "Length"}, .adapt = sequence_unpad},
    {"sequence_erase", "sequence_erase", {"X"}, .attrs = {INTS("tokens")}},
    {"sequence_enumerate", "sequence_enumerate", {"X"},
     .attrs = {INTEGER("win_size", 0), INTEGER("pad_value", 0)}},
    {"sequence_mask", "sequence_mask", {"X"},
     {INTEGER("maxlen", -1), {"out_dtype", UM_ATTR_DTYPE, .fallback.integer = INT64}},
     .output = "Y"},
    {"sequence_conv", "sequence_conv", {"X", "Filter"},
     .attrs = {INTEGER("contextStart", 0), INTEGER("contextLength", 0), FIXED("contextStride", 1),
               FIXED("paddingTrainable", 0)}},
    {"row_conv", "row_conv", .inputs = {"X", "Filter"}},
    {"im2sequence", "image_to_sequences", {"X", "Y"},
     {INTS("kernels"), FILLED("strides", ones, 2), FILLED("paddings", zeros, 4),
      FILLED(NULL, ones, 2) /* the dilations */, FILLED("out_stride", ones, 2)}, .optional = 1},

    {"gru", NULL, {"Input", "Weight", "Bias", "H0"},
     {SQUASH("gate_activation", UM_SQUASH_SIGMOID), SQUASH("activation", UM_SQUASH_TANH),
      INTEGER("origin_mode", 0), INTEGER("is_reverse", 0)},
     .output = "Hidden", .optional = 2, .adapt = gru},
    {"linear_chain_crf", "linear_chain_crf", {"Emission", "Transition", "Label", "Length"},
     .output = "LogLikelihood", .optional = 1},
    {"crf_decoding", NULL, {"Emission", "Transition", "Label", "Length"},
     .output = "ViterbiPath", .optional = 2, .adapt = crf_decoding},
    {"warpctc", "warpctc", {"Logits", "Label", "LogitsLength", "LabelLength"},
     {INTEGER("blank", 0), INTEGER("norm_by_times", 0)}, .output = "Loss", .optional = 2},
    {0},
};
// clang-format on

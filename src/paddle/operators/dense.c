/* The layers that need no geometry: lookups, products, softmax, dropout and Transformers. */
#include <math.h>
#include <stdio.h>

#include "ops/arrange.h"
#include "paddle/operators/layers.h"
#include "umiak/activation.h"
#include "umiak/nn.h"
#include "umiak/sequence.h"

extern const um_op um_op_dropout;

/* ---- Lookups ---- */

static um_tensor *look_up(um_operation *o, um_tensor *ids)
{
    um_attr_fixed(o, "is_distributed", false);
    um_attr_int(o, "remote_prefetch", false); /* Paddle 1 sets it for every sparse table */
    int64_t padding = um_attr_int(o, "padding_idx", -1);
    return um_embedding(ids, um_in(o, "W"), padding, um_attr_int(o, "is_sparse", false));
}

/* The ids end in a dim of 1, which a row of the table replaces. */
static bool lookup_table(um_operation *o)
{
    um_tensor *ids = um_in(o, "Ids");
    if (ids && (ids->shape.rank == 0 || !um_dims_agree(ids->shape.dims[ids->shape.rank - 1], 1)))
        return um_invalid("the ids' shape %s must end in 1", UM_SHAPE_TEXT(ids->shape));
    return um_give(o, "Out", look_up(o, um_squeeze(ids, UM_INTS(-1))));
}

static bool lookup_table_v2(um_operation *o)
{
    return um_give(o, "Out", look_up(o, um_in(o, "Ids")));
}

static bool embedding_pool(um_operation *o)
{
    static const char *const combiners[] = {"sum", NULL};
    um_attr_word(o, "combiner", combiners, 0);
    um_tensor *ids = um_in(o, "Ids"), *table = um_in(o, "W");
    um_tensor *sums = um_embedding_pool(ids, table, um_attr_int(o, "padding_idx", -1),
                                        um_attr_int(o, "is_sparse", false), UM_POOL_SUM);
    return um_give(o, "Out", um_flatten(sums, 1, -1));
}

/* ---- Products ---- */

static bool fc(um_operation *o)
{
    static const char *const activations[] = {"", "relu", NULL};
    bool rectifies = um_attr_word(o, "activation_type", activations, 0);
    um_attr_fixed(o, "padding_weights", false);
    um_tensor *rows =
        um_flatten(um_in(o, "Input"), um_axis_from(o, NULL, "in_num_col_dims", 1), -1);
    um_tensor *weight = um_in(o, "W"), *bias = flat_or_null(o, um_in_or_null(o, "Bias"));
    um_tensor *y = bias ? um_linear(rows, weight, bias) : um_matmul(rows, weight, false, false);
    return um_give(o, "Out", rectifies ? um_relu(y) : y);
}

/* Out[n, k] is X[n] Weight[k] Y[n]. */
static bool bilinear_tensor_product(um_operation *o)
{
    um_tensor *x = ranked_input(o, "X", 2, 2), *y = ranked_input(o, "Y", 2, 2);
    um_tensor *half = um_matmul(x, ranked_input(o, "Weight", 3, 3), false, false);
    um_tensor *out = um_swap_axes(um_sum(um_multiply(half, y), UM_INTS(-1), false), 0, 1);
    um_tensor *bias = um_in_or_null(o, "Bias");
    return um_give(o, "Out", bias ? um_add(out, bias) : out);
}

/* ---- Activations that have an axis ---- */

static bool softmax(um_operation *o)
{
    return um_give(o, "Out", um_softmax(um_in(o, "X"), um_axis_from(o, NULL, "axis", -1)));
}

static bool log_softmax(um_operation *o)
{
    return um_give(o, "Out", um_log_softmax(um_in(o, "X"), um_axis_from(o, NULL, "axis", -1)));
}

static bool masked_softmax(um_operation *o)
{
    return um_give(o, "Out", um_softmax(um_add(um_in(o, "X"), um_in(o, "Mask")), -1));
}

static bool causal_softmax(um_operation *o)
{
    um_tensor *x = um_in_sized(o, "X");
    if (!x || !um_check_rank(x, 4, 4, "X"))
        return false;
    um_tensor *is_ahead = um_less_than(um_positions(&x->shape, 2), um_positions(&x->shape, 3));
    return um_give(o, "Out", um_softmax(um_where(is_ahead, um_number(-INFINITY), x), -1));
}

static bool prelu(um_operation *o)
{
    static const char *const modes[] = {"all", "channel", "element", NULL};
    enum { ALL, CHANNEL, ELEMENT };
    int mode = um_attr_word(o, "mode", modes, ALL);
    int axis = has_channels_last(o, "data_format") ? -1 : 1;
    um_tensor *x = um_in(o, "X"), *slopes = um_in(o, "Alpha");
    if (mode != ELEMENT)
        slopes = mode == CHANNEL ? along_axis(slopes, x, axis) : um_reshape(slopes, UM_NO_INTS);
    return um_give(o, "Out", um_leaky_relu(x, slopes));
}

static bool maxout(um_operation *o)
{
    int64_t groups = um_attr_int(o, "groups", 0);
    return um_give(o, "Out", um_maxout(um_in(o, "X"), groups, um_axis_from(o, NULL, "axis", 1)));
}

/* ---- Dropout and attention ---- */

static const char *const dropout_scalings[] = {"downgrade_in_infer", "upscale_in_train", NULL};

/* Paddle's seeds are honoured only in testing, which draws nothing. */
static bool dropout(um_operation *o)
{
    bool upscales = um_attr_word(o, "dropout_implementation", dropout_scalings, 0);
    bool training = !um_attr_int(o, "is_test", false);
    um_tensor *x = um_in(o, "X");
    um_attr attrs[] = {{.real = um_attr_real(o, "dropout_prob", 0.5)},
                       {.ints = um_attr_ints(o, "axis", UM_NO_INTS)},
                       {.integer = upscales},
                       {.integer = training}};
    um_attr_int(o, "seed", 0);
    if (training) {
        um_attr_fixed(o, "fix_seed", false);
    } else {
        um_attr_int(o, "fix_seed", false);
        um_in_or_null(o, "Seed");
    }
    return um_give(o, "Out",
                   upscales && !training ? x : um_apply_one(&um_op_dropout, &x, 1, attrs));
}

static bool flash_attn(um_operation *o)
{
    um_tensor *q = ranked_input(o, "q", 4, 4), *k = ranked_input(o, "k", 4, 4), *v = um_in(o, "v");
    um_tensor *mask = um_in_or_null(o, "attn_mask");
    if (!q || !k)
        return false;
    double p = um_attr_real(o, "dropout", 0);
    um_attention_options options = {1 / sqrt((double)q->shape.dims[3]),
                                    um_attr_int(o, "is_test", false) ? 0 : p,
                                    um_attr_int(o, "causal", false)};
    um_attr_fixed(o, "return_softmax", false);
    if (q->shape.dims[3] < 1)
        return um_invalid("queries of shape %s have no width", UM_SHAPE_TEXT(q->shape));
    if (options.causal && !um_dims_agree(q->shape.dims[1], k->shape.dims[1]))
        return um_fail(UM_UNIMPLEMENTED, "umiak lacks 'causal' unless each key has a query");
    return um_give(o, "out",
                   mask ? um_masked_attention(q, k, v, mask, options)
                        : um_attention(q, k, v, options));
}

/* ---- Parts of a Transformer ---- */

/* Sines fill the first half of each row, and cosines the second. */
static bool add_position_encoding(um_operation *o)
{
    um_tensor *x = um_in_sized(o, "X");
    um_tensor *alpha = um_number(um_attr_real(o, "alpha", 1));
    um_tensor *beta = um_number(um_attr_real(o, "beta", 1));
    if (!x || !um_check_rank(x, 3, 3, "X"))
        return false;
    if (x->shape.dims[2] % 2 != 0)
        return um_invalid("the shape %s must end in an even dim", UM_SHAPE_TEXT(x->shape));
    int64_t half = x->shape.dims[2] / 2;
    um_tensor *periods = um_pow(um_number(1e4), um_linspace(half == 1, 1, half, UM_FLOAT64));
    um_tensor *angles = um_divide(um_positions(&x->shape, 1), periods);
    um_tensor *waves = um_concat((um_tensor *[]){um_sin(angles), um_cos(angles)}, 2, -1);
    return um_give(o, "Out",
                   um_add(um_multiply(x, alpha), um_as(um_multiply(waves, beta), x->dtype)));
}

/* What a fused block's dropout comes to in testing. Its attributes' names begin with `name`. */
static um_tensor *kept_share(um_operation *o, um_tensor *x, const char *name)
{
    static const char *const ends[] = {"rate", "implementation", "seed", "fix_seed"};
    char names[UM_COUNT(ends)][32];
    for (int i = 0; i < UM_COUNT(ends); i++)
        snprintf(names[i], sizeof names[i], "%s_%s", name, ends[i]);
    double rate = um_attr_real(o, names[0], 0.5);
    bool upscales = um_attr_word(o, names[1], dropout_scalings, 0);
    um_attr_int(o, names[2], 0);
    um_attr_int(o, names[3], false);
    um_attr_fixed(o, "is_test", true);
    return upscales ? x : um_multiply(x, um_number(1 - rate));
}

/* A fused block has one layer norm: that before it, or that after it. */
static um_tensor *normed_if(um_operation *o, bool is_before, um_tensor *x, const char *scale,
                            const char *bias, const char *epsilon)
{
    bool applies = (bool)um_attr_int(o, "pre_layer_norm", false) == is_before;
    um_tensor *(*input)(um_operation *, const char *) = applies ? um_in : um_in_or_null;
    um_tensor *weight = input(o, scale), *shift = input(o, bias);
    double least = um_attr_real(o, epsilon, 1e-5);
    return applies ? um_layer_norm(x, weight, shift, -1, least) : x;
}

static um_tensor *projected(um_operation *o, um_tensor *x, um_tensor *weight, const char *bias)
{
    um_tensor *shift = flat_or_null(o, um_in_or_null(o, bias));
    return shift ? um_linear(x, weight, shift) : um_matmul(x, weight, false, false);
}

static um_tensor *with_residual(um_operation *o, um_tensor *y)
{
    um_attr_fixed(o, "ring_id", -1);
    return um_attr_int(o, "add_residual", true) ? um_add(um_in(o, "X"), y) : y;
}

static bool fused_feedforward(um_operation *o)
{
    static const char *const activations[] = {"relu", "gelu", NULL};
    um_tensor *y = normed_if(o, true, um_in(o, "X"), "Ln1Scale", "Ln1Bias", "ln1_epsilon");
    y = projected(o, y, um_in(o, "Linear1Weight"), "Linear1Bias");
    y = um_attr_word(o, "act_method", activations, 1) ? um_gelu(y) : um_relu(y);
    y = projected(o, kept_share(o, y, "dropout1"), um_in(o, "Linear2Weight"), "Linear2Bias");
    y = with_residual(o, kept_share(o, y, "dropout2"));
    return um_give(o, "Out", normed_if(o, false, y, "Ln2Scale", "Ln2Bias", "ln2_epsilon"));
}

/* QKVW is [3, heads, width, features], or with "transpose_qkv_wb" a linear layer's weight. */
static bool fused_attention(um_operation *o)
{
    bool is_flat = um_attr_int(o, "transpose_qkv_wb", false);
    int64_t heads = um_attr_int(o, "num_heads", -1);
    um_tensor *x = um_in_sized(o, "X"), *mask = um_in_or_null(o, "SrcMask");
    um_tensor *weight = ranked_input(o, "QKVW", is_flat ? 2 : 4, is_flat ? 2 : 4);
    if (!x || !weight || !um_check_rank(x, 3, 3, "X"))
        return false;
    if (!is_flat) {
        heads = weight->shape.dims[1];
        weight = um_swap_axes(um_flatten(weight, 0, 2), 0, 1);
    }
    um_tensor *y = normed_if(o, true, x, "LnScale", "LnBias", "epsilon");
    y = um_reshape(projected(o, y, weight, "QKVBias"),
                   UM_INTS(x->shape.dims[0], x->shape.dims[1], 3, heads, -1));
    um_tensor *q = um_select(y, 2, 0), *k = um_select(y, 2, 1), *v = um_select(y, 2, 2);
    if (!y)
        return false;
    um_attention_options options = {.scale = 1 / sqrt((double)y->shape.dims[4])};
    y = mask ? um_masked_attention(q, k, v, mask, options) : um_attention(q, k, v, options);
    y = kept_share(o, um_flatten(y, 2, 3), "attn_dropout");
    y = projected(o, y, um_in(o, "OutLinearW"), "OutLinearBias");
    y = with_residual(o, kept_share(o, y, "dropout"));
    return um_give(o, "Y", normed_if(o, false, y, "Ln2Scale", "Ln2Bias", "ln_epsilon"));
}

const um_operator um_dense_operators[] = {
    {"lookup_table", .apply = lookup_table},
    {"lookup_table_v2", .apply = lookup_table_v2},
    {"fused_embedding_seq_pool", .apply = embedding_pool},
    {"fc", .apply = fc},
    {"bilinear_tensor_product", .apply = bilinear_tensor_product},
    {"softmax", .apply = softmax},
    {"log_softmax", .apply = log_softmax},
    {"fused_softmax_mask", .apply = masked_softmax},
    {"fused_softmax_mask_upper_triangle", .apply = causal_softmax},
    {"prelu", .apply = prelu},
    {"maxout", .apply = maxout},
    {"dropout", .apply = dropout},
    {"dropout_nd", .apply = dropout},
    {"flash_attn", .apply = flash_attn},
    {"add_position_encoding", .apply = add_position_encoding},
    {"fused_feedforward", .apply = fused_feedforward},
    {"fused_attention", .apply = fused_attention},
    {0},
};

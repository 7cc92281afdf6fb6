/* The layers that need no geometry: lookups, products, softmax, dropout and attention. */
#include <math.h>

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

/* Paddle's seeds are honoured only in testing, which draws nothing. */
static bool dropout(um_operation *o)
{
    static const char *const scalings[] = {"downgrade_in_infer", "upscale_in_train", NULL};
    bool upscales = um_attr_word(o, "dropout_implementation", scalings, 0);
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

const um_operator um_dense_operators[] = {
    {"lookup_table", .apply = lookup_table},
    {"lookup_table_v2", .apply = lookup_table_v2},
    {"fused_embedding_seq_pool", .apply = embedding_pool},
    {"fc", .apply = fc},
    {"bilinear_tensor_product", .apply = bilinear_tensor_product},
    {"softmax", .apply = softmax},
    {"log_softmax", .apply = log_softmax},
    {"prelu", .apply = prelu},
    {"maxout", .apply = maxout},
    {"dropout", .apply = dropout},
    {"dropout_nd", .apply = dropout},
    {"flash_attn", .apply = flash_attn},
    {0},
};

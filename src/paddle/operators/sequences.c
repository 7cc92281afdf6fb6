/* Operators on ragged batches. */
#include "paddle/operators/layers.h"
#include "umiak/recurrent.h"
#include "umiak/sequence.h"

static bool lod_reset(um_operation *o)
{
    um_tensor *source = um_in_or_null(o, "Y");
    um_ints level = um_attr_ints(o, "target_lod", UM_NO_INTS);
    if (!source)
        source = um_from_data(UM_INT64, UM_INTS(level.count), level.at);
    return um_give(o, "Out", um_lod_from(um_in(o, "X"), source, um_attr_int(o, "append", false)));
}

/* ---- Over whole sequences ---- */

static bool sequence_pool(um_operation *o)
{
    static const char *const pools[] = {"SUM", "AVERAGE", "SQRT", "MAX",
                                        "MIN", "FIRST",   "LAST", NULL};
    um_pool pool = (um_pool)um_attr_word(o, "pooltype", pools, UM_POOL_AVERAGE);
    double pad_value = um_attr_real(o, "pad_value", 0);
    return um_give(o, "Out", um_sequence_pool(um_in(o, "X"), pool, pad_value));
}

static bool segment_pool(um_operation *o)
{
    static const char *const pools[] = {"SUM", "MEAN", "SQRT", "MAX", "MIN", NULL};
    um_pool pool = (um_pool)um_attr_word(o, "pooltype", pools, UM_POOL_SUM);
    return um_give(o, "Out", um_segment_pool(um_in(o, "X"), um_in(o, "SegmentIds"), pool));
}

static bool sequence_softmax(um_operation *o)
{
    return um_give(o, "Out", um_sequence_softmax(um_in(o, "X")));
}

/* ---- Moving rows ---- */

static bool sequence_reverse(um_operation *o)
{
    return um_give(o, "Y", um_sequence_reverse(um_in(o, "X")));
}

static bool sequence_concat(um_operation *o)
{
    um_tensors parts = um_in_some(o, "X");
    return um_give(o, "Out", um_sequence_concat(parts.at, parts.count));
}

static bool sequence_reshape(um_operation *o)
{
    return um_give(o, "Out", um_sequence_reshape(um_in(o, "X"), um_attr_int(o, "new_dim", 0)));
}

static bool sequence_slice(um_operation *o)
{
    um_tensor *starts = um_in(o, "Offset"), *lengths = um_in(o, "Length");
    return um_give(o, "Out", um_sequence_slice(um_in(o, "X"), starts, lengths));
}

static bool sequence_expand(um_operation *o)
{
    int64_t level = um_attr_int(o, "ref_level", -1);
    return um_give(o, "Out", um_sequence_expand(um_in(o, "X"), um_in(o, "Y"), level));
}

static bool sequence_expand_as(um_operation *o)
{
    return um_give(o, "Out", um_sequence_expand_as(um_in(o, "X"), um_in(o, "Y")));
}

static bool sequence_erase(um_operation *o)
{
    um_ints tokens = um_attr_ints(o, "tokens", UM_NO_INTS);
    return um_give(o, "Out", um_sequence_erase(um_in(o, "X"), tokens));
}

/* ---- Between ragged and dense ---- */

static bool sequence_pad(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *value = um_in(o, "PadValue"), *lengths;
    um_tensor *padded = um_sequence_pad(x, value, um_attr_int(o, "padded_length", -1), &lengths);
    return um_give(o, "Out", padded) && um_give(o, "Length", lengths);
}

/* A matrix gives one column. */
static bool sequence_unpad(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    if (x && x->shape.rank == 2)
        x = um_unsqueeze(x, UM_INTS(2));
    return um_give(o, "Out", um_sequence_unpad(x, um_in(o, "Length")));
}

static bool sequence_mask(um_operation *o)
{
    int64_t width = um_int_from(o, "MaxLenTensor", "maxlen", -1);
    um_dtype dtype = um_attr_dtype(o, "out_dtype", UM_INT64);
    return um_give(o, "Y", um_sequence_mask(um_in(o, "X"), width, dtype));
}

static bool sequence_scatter(um_operation *o)
{
    um_tensor *index = um_in(o, "Ids"), *updates = um_in(o, "Updates");
    return um_give(o, "Out", um_sequence_scatter(um_in(o, "X"), index, updates));
}

static bool im2sequence(um_operation *o)
{
    um_ints ones = UM_INTS(1, 1), zeros = UM_INTS(0, 0, 0, 0);
    um_patches patches = {um_attr_ints(o, "kernels", UM_NO_INTS), um_attr_ints(o, "strides", ones),
                          um_attr_ints(o, "paddings", zeros), ones};
    um_ints shrink = um_attr_ints(o, "out_stride", ones);
    um_tensor *images = um_in(o, "X"), *sizes = um_in_or_null(o, "Y");
    return um_give(o, "Out",
                   sizes ? um_sized_image_to_sequences(images, patches, sizes, shrink)
                         : um_image_to_sequences(images, patches));
}

/* ---- Windows ---- */

static bool sequence_conv(um_operation *o)
{
    um_attr_fixed(o, "contextStride", 1);
    um_attr_fixed(o, "paddingTrainable", false);
    um_tensor *x = um_in(o, "X"), *weight = um_in(o, "Filter");
    int64_t start = um_attr_int(o, "contextStart", 0), size = um_attr_int(o, "contextLength", 0);
    return um_give(o, "Out",
                   um_apply_one(um_op_find("sequence_conv"), UM_TENSORS(x, weight),
                                UM_ATTRS({.integer = start}, {.integer = size})));
}

static bool row_conv(um_operation *o)
{
    return um_give(o, "Out", um_row_conv(um_in(o, "X"), um_in(o, "Filter")));
}

static bool sequence_enumerate(um_operation *o)
{
    int64_t size = um_attr_int(o, "win_size", 0), pad = um_attr_int(o, "pad_value", 0);
    return um_give(o, "Out", um_sequence_enumerate(um_in(o, "X"), size, pad));
}

const um_operator um_sequences_operators[] = {
    {"lod_reset", .apply = lod_reset},
    {"sequence_pool", .apply = sequence_pool},
    {"segment_pool", .apply = segment_pool},
    {"sequence_softmax", .apply = sequence_softmax},
    {"sequence_reverse", .apply = sequence_reverse},
    {"sequence_concat", .apply = sequence_concat},
    {"sequence_reshape", .apply = sequence_reshape},
    {"sequence_slice", .apply = sequence_slice},
    {"sequence_expand", .apply = sequence_expand},
    {"sequence_expand_as", .apply = sequence_expand_as},
    {"sequence_erase", .apply = sequence_erase},
    {"sequence_pad", .apply = sequence_pad},
    {"sequence_unpad", .apply = sequence_unpad},
    {"sequence_mask", .apply = sequence_mask},
    {"sequence_scatter", .apply = sequence_scatter},
    {"im2sequence", .apply = im2sequence},
    {"sequence_conv", .apply = sequence_conv},
    {"row_conv", .apply = row_conv},
    {"sequence_enumerate", .apply = sequence_enumerate},
    {0},
};

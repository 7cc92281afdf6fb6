/* Savers of the layers of networks on dense tensors. */
#include <math.h>

#include "graph/array.h"
#include "paddle/saving.h"
#include "umiak/spatial.h"

/* A vector, shaped to broadcast along one axis of x. */
static um_tensor *along(um_tensor *vector, const um_tensor *x, int axis)
{
    int64_t dims[UM_MAX_RANK] = {-1};
    for (int i = 1; i < UM_MAX_RANK; i++)
        dims[i] = 1;
    return um_reshape(vector, (um_ints){dims, um_most(x->shape.rank - axis, 1)});
}

/* ---- Windows. Paddle has none for one axis, so such an image is given a height of 1. ---- */

typedef struct {
    int64_t items[6];
    int count;
} short_list;

/* `per_axis` items for each axis of Paddle's image, which are `usual` unless they are given. */
static short_list for_axes(um_ints given, const um_tensor *image, int per_axis, int64_t usual)
{
    short_list list = {.count = (image->shape.rank == 5 ? 3 : 2) * per_axis};
    for (int i = 0, first = list.count - (int)given.count; i < list.count; i++)
        list.items[i] = i < first ? usual : given.at[i - first];
    return list;
}

static um_tensor *with_height(um_tensor *x)
{
    return x && x->shape.rank == 3 ? um_unsqueeze(x, UM_INTS(2)) : x;
}

static um_tensor *image_like(um_saving *s, const um_tensor *out)
{
    um_shape shape = out->shape;
    bool ok = shape.rank > 3 || um_shape_insert(&shape, 2, 1);
    return ok ? um_value_like(s, um_declared(out->dtype, um_dims(&shape), 0)) : NULL;
}

static um_tensor *without_height(um_tensor *image, const um_tensor *out)
{
    return out->shape.rank == 3 ? um_squeeze(image, UM_INTS(2)) : image;
}

/* One number for each axis where that says it all. */
static short_list paddings_of(um_ints given, const um_tensor *image)
{
    short_list both = for_axes(given, image, 2, 0), one = {.count = both.count / 2};
    for (int i = 0; i < one.count; i++)
        if ((one.items[i] = both.items[2L * i]) != both.items[2L * i + 1])
            return both;
    return one;
}

static bool save_conv(um_saving *s, const um_saved_call *c)
{
    enum { STRIDE, PADDING, DILATION, GROUPS, SIZE, EXTRA };
    static const char *const types[2][2] = {{"conv2d", "conv3d"},
                                            {"conv2d_transpose", "conv3d_transpose"}};
    um_tensor *const *in = c->call.in, *out = *c->call.out, *image = image_like(s, out);
    const um_attr *a = c->call.attr;
    bool transposes = um_attr_count(c->call.op) > SIZE;
    short_list strides = for_axes(a[STRIDE].ints, out, 1, 1),
               dilations = for_axes(a[DILATION].ints, out, 1, 1),
               paddings = paddings_of(a[PADDING].ints, out);
    bool ok = um_emit(s, types[transposes][out->shape.rank == 5],
                      IN("Input", with_height(um_as(in[0], out->dtype))),
                      IN("Filter", with_height(um_as(in[1], out->dtype))), OUT("Output", image),
                      INTS("strides", ITEMS(strides)), INTS("paddings", ITEMS(paddings)),
                      INTS("dilations", ITEMS(dilations)), INTEGER("groups", a[GROUPS].integer),
                      TEXT("padding_algorithm", a[PADDING].ints.count ? "EXPLICIT" : "SAME"),
                      TEXT("data_format", out->shape.rank == 5 ? "NCDHW" : "NCHW"));
    for (int attr = SIZE; ok && transposes && attr <= EXTRA; attr++) {
        short_list list = for_axes(a[attr].ints, out, 1, attr == SIZE);
        list.count = a[attr].ints.count ? list.count : 0;
        ok = um_emit_more(
            s, (um_part)INTS(attr == SIZE ? "output_size" : "output_padding", ITEMS(list)));
    }
    image = ok ? without_height(image, out) : NULL;
    return um_save_as(
        s, c, 0, c->call.n_in > 2 ? um_add(image, along(um_as(in[2], out->dtype), out, 1)) : image);
}

static bool save_pool(um_saving *s, const um_saved_call *c)
{
    enum { KERNEL, STRIDE, PADDING, CEIL_MODE, ADAPTIVE, EXCLUSIVE };
    const um_attr *a = c->call.attr;
    bool is_max = c->call.n_out == 2, adaptive = a[ADAPTIVE].integer;
    if (is_max && um_is_wanted(s, c, 1))
        return um_save_own(s, c);
    um_tensor *out = *c->call.out, *image = image_like(s, out);
    short_list kernel = for_axes(a[KERNEL].ints, out, 1, 1),
               strides = for_axes(a[STRIDE].ints, out, 1, 1),
               paddings = paddings_of(a[PADDING].ints, out);
    if (image && is_max && adaptive) /* Paddle 3's pool2d gets these wrong */
        return um_emit(
                   s, out->shape.rank == 5 ? "max_pool3d_with_index" : "max_pool2d_with_index",
                   IN("X", with_height(c->call.in[0])), OUT("Out", image),
                   OUT("Mask", um_value_like(s, um_declared(UM_INT32, um_dims(&image->shape), 0))),
                   INTS("ksize", ITEMS(kernel)), INTS("strides", ITEMS(strides)),
                   INTS("paddings", ITEMS(paddings)), INTEGER("adaptive", true),
                   INTEGER("global_pooling", false)) &&
               um_save_as(s, c, 0, without_height(image, out));
    return um_emit(
               s, out->shape.rank == 5 ? "pool3d" : "pool2d", IN("X", with_height(c->call.in[0])),
               OUT("Out", image), TEXT("pooling_type", is_max ? "max" : "avg"),
               INTS("ksize", ITEMS(kernel)), INTS("strides", ITEMS(strides)),
               INTS("paddings", ITEMS(paddings)), INTEGER("ceil_mode", a[CEIL_MODE].integer),
               INTEGER("adaptive", adaptive), INTEGER("global_pooling", false),
               INTEGER("exclusive", is_max || a[EXCLUSIVE].integer),
               TEXT("padding_algorithm", adaptive || a[PADDING].ints.count ? "EXPLICIT" : "SAME"),
               TEXT("data_format", out->shape.rank == 5 ? "NCDHW" : "NCHW")) &&
           um_save_as(s, c, 0, without_height(image, out));
}

static bool save_interpolate(um_saving *s, const um_saved_call *c)
{
    enum { SIZES, SCALES, METHOD = SCALES + 3, ALIGNMENT, ANTIALIAS, CHANNELS_LAST };
    static const char *const types[] = {"nearest_interp_v2", "bilinear_interp_v2",
                                        "bicubic_interp_v2"},
                             *const methods[] = {"nearest", "bilinear", "bicubic"};
    const um_attr *a = c->call.attr;
    int64_t method = a[METHOD].integer, alignment = a[ALIGNMENT].integer;
    bool has_sizes = a[SIZES].ints.count > 0, is_fixed = has_sizes && !c->n_late;
    int64_t lacking = method == UM_RESAMPLE_NEAREST ? UM_ALIGN_EDGES
                      : method == UM_RESAMPLE_CUBIC ? UM_ALIGN_ORIGIN
                                                    : -1;
    if (c->call.in[0]->shape.rank != 4 || method == UM_RESAMPLE_AREA || alignment == lacking ||
        a[ANTIALIAS].integer || (has_sizes && (a[SCALES].real > 0 || a[SCALES + 1].real > 0)))
        return um_save_own(s, c);
    um_tensor *sizes[2] = {0};
    for (int i = 0; c->n_late && i < 2; i++)
        sizes[i] = um_integer_operand(c, SIZES, i, UM_INT32);
    double scales[] = {a[SCALES].real, a[SCALES + 1].real};
    um_part scale = {UM_PART_ATTR,
                     .attr = {"scale", UM_PADDLE_REALS, .reals = {scales, has_sizes ? 0 : 2}}};
    return um_emit(s, types[method], IN("X", c->call.in[0]),
                   INS("SizeTensor", sizes, c->n_late ? 2 : 0), OUT("Out", *c->call.out), scale,
                   INTEGER("out_d", -1), INTEGER("out_h", is_fixed ? a[SIZES].ints.at[0] : -1),
                   INTEGER("out_w", is_fixed ? a[SIZES].ints.at[1] : -1),
                   TEXT("interp_method", methods[method]),
                   INTEGER("align_corners", alignment == UM_ALIGN_CORNERS),
                   INTEGER("align_mode", alignment == UM_ALIGN_ORIGIN),
                   TEXT("data_layout", a[CHANNELS_LAST].integer ? "NHWC" : "NCHW"));
}

/* Paddle's own operator for this, "pad", corrupts the heap of its predictor. */
static um_tensor *with_borders(um_tensor *x, um_tensor *value, um_ints widths)
{
    um_tensor *filler = um_full(UM_INTS(1), value, x->dtype), *dims[UM_MAX_RANK];
    for (int side = 0; x && side < widths.count; side++) {
        if (widths.at[side] == 0)
            continue;
        for (int axis = 0; axis < x->shape.rank; axis++)
            dims[axis] = axis == side / 2 ? um_integer(widths.at[side]) : um_dim_of(x, axis);
        um_tensor *border = um_shaped_by("expand", filler, dims, x->shape.rank);
        x = um_concat(UM_TENSORS(side % 2 ? x : border, side % 2 ? border : x), side / 2);
    }
    return x;
}

/* Only pad3d has all the modes, and it pads only the axes of an image. */
static bool save_pad(um_saving *s, const um_saved_call *c)
{
    static const char *const modes[] = {"constant", "reflect", "replicate", "circular"};
    um_tensor *x = c->call.in[0], *out = *c->call.out;
    um_ints widths = c->call.attr[0].ints;
    int64_t mode = c->call.attr[1].integer, reversed[6] = {0};
    int rank = x->shape.rank;
    um_scalar value = {0};
    bool is_constant = mode == UM_PAD_CONSTANT, is_spatial = rank >= 3 && rank <= 5;
    bool fits = !is_constant || (c->call.in[1]->is.weak && um_scalar_of(c->call.in[1], &value));
    for (int64_t i = 0; i < widths.count; i++) {
        fits = fits && widths.at[i] >= 0;
        is_spatial = is_spatial && (i >= 4 || widths.at[i] == 0);
    }
    if (!fits || !(is_spatial || is_constant))
        return um_save_own(s, c);
    if (!is_spatial)
        return um_save_as(s, c, 0, with_borders(x, c->call.in[1], widths));
    for (int i = 4; i < 2 * rank; i++)
        reversed[2 * (rank - 1 - i / 2) + i % 2] = widths.at[i];
    um_ints added = {UM_INTS(2, 3).at, 5 - rank};
    um_shape shape = out->shape;
    while (shape.rank < 5)
        um_shape_insert(&shape, 2, 1);
    um_tensor *padded = um_value_like(s, um_declared(out->dtype, um_dims(&shape), 0));
    return um_emit(s, "pad3d", IN("X", rank < 5 ? um_unsqueeze(x, added) : x), OUT("Out", padded),
                   INTS("paddings", ((um_ints){reversed, 6})), TEXT("mode", modes[mode]),
                   REAL("value", value.real), TEXT("data_format", "NCDHW")) &&
           um_save_as(s, c, 0, rank < 5 ? um_squeeze(padded, added) : padded);
}

static bool save_grid_sample(um_saving *s, const um_saved_call *c)
{
    static const char *const outside[] = {"zeros", "reflection", "border"};
    const um_attr *a = c->call.attr;
    return um_emit(s, "grid_sampler", IN("X", c->call.in[0]), IN("Grid", c->call.in[1]),
                   OUT("Output", *c->call.out),
                   TEXT("mode", a[0].integer == UM_RESAMPLE_NEAREST ? "nearest" : "bilinear"),
                   TEXT("padding_mode", outside[a[1].integer]),
                   INTEGER("align_corners", a[2].integer));
}

/* The row names the operator's integer. */
static bool save_shuffle(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, c->call.op->name, IN("X", c->call.in[0]), OUT("Out", *c->call.out),
                   INTEGER(c->type, c->call.attr[0].integer),
                   TEXT("data_format", c->call.attr[1].integer ? "NHWC" : "NCHW"));
}

/* ---- Norms ---- */

/* A weight or a bias may be one number for all of `width` channels. */
static um_tensor *vector_of(um_tensor *given, int64_t width, um_dtype dtype)
{
    return given->shape.rank == 0 ? um_full(UM_INTS(width), given, dtype) : um_as(given, dtype);
}

static bool save_batch_norm(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in, *out = *c->call.out, *vectors[4];
    if (c->call.attr[1].integer || um_is_wanted(s, c, 1) || um_is_wanted(s, c, 2) ||
        out->shape.rank > 5)
        return um_save_own(s, c);
    for (int i = 0; i < 4; i++)
        vectors[i] = vector_of(in[1 + i], in[3]->numel, um_promote(out->dtype, UM_FLOAT32));
    const char *mean = um_name_for(s, vectors[2]), *variance = um_name_for(s, vectors[3]);
    return um_emit(s, "batch_norm", IN("X", in[0]), IN("Scale", vectors[0]), IN("Bias", vectors[1]),
                   READS("Mean", mean), READS("Variance", variance), OUT("Y", out),
                   WRITES("MeanOut", mean), WRITES("VarianceOut", variance), SPARE("SavedMean"),
                   SPARE("SavedVariance"), REAL("epsilon", c->call.attr[0].real),
                   REAL("momentum", 0.9), INTEGER("is_test", true),
                   INTEGER("use_global_stats", true), INTEGER("trainable_statistics", false),
                   TEXT("data_layout", "NCHW"));
}

static bool save_layer_norm(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in, *out = *c->call.out;
    int axis;
    if (!um_axis(c->call.attr[0].integer, out->shape.rank, &axis))
        return false;
    int64_t width = um_span(&out->shape, axis, out->shape.rank);
    um_dtype dtype = um_promote(out->dtype, UM_FLOAT32);
    um_tensor *x = axis ? in[0] : um_unsqueeze(in[0], UM_INTS(0)); /* Paddle needs a batch */
    um_tensor *normed = um_value_like(s, x);
    return um_emit(s, "layer_norm", IN("X", x), IN("Scale", vector_of(in[1], width, dtype)),
                   IN("Bias", vector_of(in[2], width, dtype)), OUT("Y", normed), SPARE("Mean"),
                   SPARE("Variance"), INTEGER("begin_norm_axis", um_most(axis, 1)),
                   REAL("epsilon", c->call.attr[1].real)) &&
           um_save_as(s, c, 0, axis ? normed : um_squeeze(normed, UM_INTS(0)));
}

static bool save_group_norm(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in, *out = *c->call.out;
    int64_t width = out->shape.dims[1];
    return um_emit(s, "group_norm", IN("X", in[0]),
                   IN("Scale", vector_of(in[1], width, out->dtype)),
                   IN("Bias", vector_of(in[2], width, out->dtype)), OUT("Y", out), SPARE("Mean"),
                   SPARE("Variance"), INTEGER("groups", c->call.attr[0].integer),
                   REAL("epsilon", c->call.attr[1].real), TEXT("data_layout", "NCHW"));
}

/* ---- The rest ---- */

/* Nothing is dropped at inference. */
static bool save_dropout(um_saving *s, const um_saved_call *c)
{
    enum { P, AXES, UPSCALE };
    double kept = c->call.attr[UPSCALE].integer ? 1 : 1 - c->call.attr[P].real;
    return um_save_as(s, c, 0, um_multiply(c->call.in[0], um_number(kept)));
}

static bool save_prelu(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = um_as(c->call.in[0], c->call.out[0]->dtype), *slopes = c->call.in[1];
    int axis;
    if (slopes->numel != 1)
        slopes = x && um_axis(c->call.attr->integer, x->shape.rank, &axis) ? along(slopes, x, axis)
                                                                           : NULL;
    um_tensor *below = um_multiply(um_minimum(x, um_integer(0)), slopes);
    return um_save_as(s, c, 0, um_add(um_relu(x), below));
}

static bool save_embedding(um_saving *s, const um_saved_call *c)
{
    um_tensor *table = c->call.in[1];
    if (um_kind_of(table->dtype) < UM_KIND_REAL) /* which Paddle cannot look up */
        return c->call.attr[0].integer == -1
                   ? um_save_as(s, c, 0, um_gather(table, c->call.in[0], 0))
                   : um_save_own(s, c);
    return um_emit(s, "lookup_table_v2", IN("Ids", um_as(c->call.in[0], UM_INT64)),
                   IN("W", c->call.in[1]), OUT("Out", *c->call.out),
                   INTEGER("padding_idx", c->call.attr[0].integer));
}

static bool save_attention(um_saving *s, const um_saved_call *c)
{
    enum { Q, K, V, MASK };
    enum { SCALE, DROPOUT, CAUSAL };
    um_tensor *const *in = c->call.in;
    if (in[Q]->shape.rank != 4)
        return um_save_own(s, c);
    um_tensor *scores =
        um_matmul(um_swap_axes(in[Q], 1, 2), um_swap_axes(in[K], 1, 2), false, true);
    scores = um_multiply(scores, um_number(c->call.attr[SCALE].real));
    if (c->call.n_in > MASK)
        scores = um_add(scores, in[MASK]);
    if (c->call.attr[CAUSAL].integer) {
        um_tensor *queries = um_unsqueeze(um_count_to(um_dim_of(in[Q], 1)), UM_INTS(1));
        scores = um_where(um_greater_than(um_count_to(um_dim_of(in[K], 1)), queries),
                          um_number(-INFINITY), scores);
    }
    um_tensor *mixed = um_matmul(um_softmax(scores, -1), um_swap_axes(in[V], 1, 2), false, false);
    return um_save_as(s, c, 0, um_as(um_swap_axes(mixed, 1, 2), c->call.out[0]->dtype));
}

const um_saver um_layer_savers[] = {
    {"conv", .save = save_conv},
    {"conv_transpose", .save = save_conv},
    {"max_pool", .save = save_pool},
    {"avg_pool", .save = save_pool},
    {"interpolate", save_interpolate, .late = UM_FIRST_ATTR},
    {"pad", .save = save_pad},
    {"grid_sample", .save = save_grid_sample},
    {"pixel_shuffle", save_shuffle, .type = "upscale_factor"},
    {"pixel_unshuffle", save_shuffle, .type = "downscale_factor"},
    {"channel_shuffle", save_shuffle, .type = "groups"},
    {"batch_norm", .save = save_batch_norm},
    {"layer_norm", .save = save_layer_norm},
    {"group_norm", .save = save_group_norm},
    {"dropout", .save = save_dropout},
    {"prelu", .save = save_prelu},
    {"embedding", .save = save_embedding},
    {"attention", .save = save_attention},
    {0},
};

/* Operators that resize an image, read it at given points, or rearrange its elements. */
#include <math.h>
#include <string.h>

#include "ops/window.h"
#include "paddle/operators/layers.h"

/* ---- Interpolation ---- */

/* The attribute decides, as in Paddle, and the operator's type only stands in for it. */
static um_interpolation read_method(um_operation *o)
{
    static const char *const methods[] = {"nearest",  "bicubic",   "linear",
                                          "bilinear", "trilinear", NULL};
    enum { NEAREST, BICUBIC, LINEAR };
    int method = NEAREST;
    while (method < LINEAR && !strstr(o->kind->type, methods[method]))
        method++;
    method = um_attr_word(o, "interp_method", methods, method);
    bool from_origin = um_attr_int(o, "align_mode", 1) != 0 && method != BICUBIC;
    return (um_interpolation){.method = method == NEAREST   ? UM_RESAMPLE_NEAREST
                                        : method == BICUBIC ? UM_RESAMPLE_CUBIC
                                                            : UM_RESAMPLE_LINEAR,
                              .alignment = um_attr_int(o, "align_corners", true) ? UM_ALIGN_CORNERS
                                           : from_origin || method == NEAREST    ? UM_ALIGN_ORIGIN
                                                                                 : UM_ALIGN_EDGES,
                              .channels_last = has_channels_last(o, "data_layout")};
}

/* One for each axis, or zeros if there are none. A single one serves all axes. */
static bool read_scales(um_operation *o, int axes, double *scales)
{
    um_reals given = um_attr_reals(o, "scale");
    um_tensor *held = um_in_or_null(o, "Scale");
    if (held && um_is_symbolic(held))
        return um_fail(UM_UNIMPLEMENTED, "umiak lacks its input 'Scale' outside a loaded model");
    if (held && !(held = um_readable(held, UM_FLOAT64)))
        return false;
    if (held)
        given = (um_reals){um_data(held), held->numel};
    if (given.count > 1 && given.count < axes)
        return um_invalid("%" PRId64 " scales do not fit %d axes", given.count, axes);
    for (int axis = 0; given.count && axis < axes; axis++)
        scales[axis] = fmax(given.at[given.count > 1 ? axis : 0], 0);
    return true;
}

/* Paddle multiplies in float32, which decides the rounding. */
static bool scale_size(int64_t dim, double scale, int64_t *size)
{
    if (dim < 0)
        return um_fail(UM_UNIMPLEMENTED, "umiak lacks a scale for an axis of unknown size");
    if (!((double)dim * scale < INT32_MAX && scale < INT32_MAX))
        return um_invalid("%g cannot be a scale", scale);
    *size = (int64_t)((float)dim * (float)scale);
    return true;
}

/* The size comes from the first of these: SizeTensor, OutSize, the scales, and the attributes. Only
 * the second version of the operators also places the new cells by the scales. */
static bool interpolate(um_operation *o)
{
    static const char *const size_names[UM_IMAGE_AXES] = {"out_d", "out_h", "out_w"};
    um_interpolation options = read_method(o);
    um_tensor *x = ranked_input(o, "X", 3, 2 + UM_IMAGE_AXES);
    if (!x || !read_scales(o, x->shape.rank - 2, options.scales))
        return false;
    int axes = x->shape.rank - 2;
    const int64_t *dims = x->shape.dims + (options.channels_last ? 1 : 2);
    int64_t all_sizes[UM_IMAGE_AXES], *sizes = all_sizes + UM_IMAGE_AXES - axes;
    for (int i = 0; i < UM_IMAGE_AXES; i++)
        all_sizes[i] = um_attr_int(o, size_names[i], 0);
    um_ints size = um_ints_from(o, "SizeTensor", "OutSize", NULL);
    for (int axis = 0; !size.count && axis < axes; axis++)
        if (options.scales[axis] > 0 && !scale_size(dims[axis], options.scales[axis], &sizes[axis]))
            return false;
    if (!strstr(o->kind->type, "_v2") || um_in_list(o, "SizeTensor").count)
        memset(options.scales, 0, sizeof options.scales);
    size = size.count ? size : (um_ints){sizes, axes};
    return um_give(o, "Out", um_interpolate(x, size, options));
}

/* ---- Grids ---- */

/* There is a grid for each map, whatever the shape's batch is. */
static bool affine_grid(um_operation *o)
{
    um_tensor *theta = ranked_input(o, "Theta", 3, 3);
    um_ints given = um_ints_from(o, NULL, "OutputShape", "output_shape");
    if (!theta || o->failed)
        return false;
    if (given.count != 4 && given.count != 5)
        return um_invalid("%s is not the shape of an image or a volume", UM_INTS_TEXT(given));
    int64_t shape[5];
    memcpy(shape, given.at, (size_t)given.count * sizeof *shape);
    shape[0] = theta->shape.dims[0] < 0 ? shape[0] : theta->shape.dims[0];
    bool corners = um_attr_int(o, "align_corners", true);
    return um_give(o, "Output", um_affine_grid(theta, (um_ints){shape, given.count}, corners));
}

static bool grid_sampler(um_operation *o)
{
    static const char *const methods[] = {"nearest", "bilinear", NULL};
    static const char *const outsides[] = {"zeros", "reflection", "border", NULL};
    um_resampling method = (um_resampling)um_attr_word(o, "mode", methods, UM_RESAMPLE_LINEAR);
    um_pad_mode outside = (um_pad_mode)um_attr_word(o, "padding_mode", outsides, UM_PAD_CONSTANT);
    bool corners = um_attr_int(o, "align_corners", true);
    um_tensor *x = um_in(o, "X"), *grid = um_in(o, "Grid");
    return um_give(o, "Output", um_grid_sample(x, grid, method, outside, corners));
}

/* ---- Rearranging ---- */

typedef um_tensor *shuffling(um_tensor *x, int64_t factor, bool channels_last);

static bool shuffle(um_operation *o, shuffling *function, const char *factor)
{
    bool last = has_channels_last(o, "data_format");
    return um_give(o, "Out", function(um_in(o, "X"), um_attr_int(o, factor, 1), last));
}

static bool pixel_shuffle(um_operation *o)
{
    return shuffle(o, um_pixel_shuffle, "upscale_factor");
}

static bool pixel_unshuffle(um_operation *o)
{
    return shuffle(o, um_pixel_unshuffle, "downscale_factor");
}

static bool channel_shuffle(um_operation *o)
{
    return shuffle(o, um_channel_shuffle, "groups");
}

static bool shuffle_channel(um_operation *o)
{
    return shuffle(o, um_channel_shuffle, "group");
}

/* Darknet's reorg: the elements of a pixel shuffle with the blocks outermost, read as they lie. */
static bool space_to_depth(um_operation *o)
{
    um_tensor *x = ranked_input(o, "X", 4, 4);
    int64_t side = um_attr_int(o, "blocksize", 2);
    if (!x)
        return false;
    int64_t channels = x->shape.dims[1], height = x->shape.dims[2], width = x->shape.dims[3];
    if (side < 2 || channels / side < side || height < side || width < side ||
        channels % (side * side) || height % side || width % side)
        return um_invalid("the shape %s has no blocks of %" PRId64, UM_SHAPE_TEXT(x->shape), side);
    um_tensor *blocks =
        um_reshape(x, UM_INTS(0, side, side, channels / side / side, height, width));
    blocks = um_transpose(blocks, UM_INTS(0, 3, 4, 1, 5, 2));
    return um_give(
        o, "Out",
        um_reshape(blocks, UM_INTS(0, channels * side * side, height / side, width / side)));
}

static bool temporal_shift(um_operation *o)
{
    bool last = has_channels_last(o, "data_format");
    int64_t frames = um_attr_int(o, "seg_num", 0);
    double ratio = um_attr_real(o, "shift_ratio", 0.25);
    return um_give(o, "Out", um_temporal_shift(um_in(o, "X"), frames, ratio, last));
}

static um_patches read_patches(um_operation *o)
{
    return (um_patches){
        um_attr_ints(o, "kernel_sizes", UM_NO_INTS), um_attr_ints(o, "strides", UM_NO_INTS),
        um_attr_ints(o, "paddings", UM_NO_INTS), um_attr_ints(o, "dilations", UM_NO_INTS)};
}

static bool unfold(um_operation *o)
{
    return um_give(o, "Y", um_image_to_patches(um_in(o, "X"), read_patches(o)));
}

static bool fold(um_operation *o)
{
    um_ints size = um_attr_ints(o, "output_sizes", UM_NO_INTS);
    return um_give(o, "Y", um_patches_to_image(um_in(o, "X"), size, read_patches(o)));
}

const um_operator um_resampling_operators[] = {
    {"nearest_interp", .apply = interpolate},
    {"nearest_interp_v2", .apply = interpolate},
    {"linear_interp", .apply = interpolate},
    {"linear_interp_v2", .apply = interpolate},
    {"bilinear_interp", .apply = interpolate},
    {"bilinear_interp_v2", .apply = interpolate},
    {"trilinear_interp", .apply = interpolate},
    {"trilinear_interp_v2", .apply = interpolate},
    {"bicubic_interp", .apply = interpolate},
    {"bicubic_interp_v2", .apply = interpolate},
    {"affine_grid", .apply = affine_grid},
    {"grid_sampler", .apply = grid_sampler},
    {"pixel_shuffle", .apply = pixel_shuffle},
    {"pixel_unshuffle", .apply = pixel_unshuffle},
    {"channel_shuffle", .apply = channel_shuffle},
    {"shuffle_channel", .apply = shuffle_channel},
    {"space_to_depth", .apply = space_to_depth},
    {"temporal_shift", .apply = temporal_shift},
    {"unfold", .apply = unfold},
    {"fold", .apply = fold},
    {0},
};

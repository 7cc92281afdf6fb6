/* Deformable convolution: `blend` samples the moved taps, and a product applies the filters. */
#include "ops/detection.h"
#include "ops/window.h"

enum { IMAGES, OFFSETS, WEIGHT, MASK };
enum { STRIDES, PADDINGS, DILATIONS, GROUPS, OFFSET_GROUPS };

static bool read_windows(const um_call *call, um_sliding *windows)
{
    um_ints padding = call->attr[PADDINGS].ints;
    if (padding.count != 2)
        return um_invalid("the padding %s must have 2 items", UM_INTS_TEXT(padding));
    const int64_t *filters = call->in[WEIGHT]->shape.dims;
    um_ints kernel =
        UM_INTS(filters[2] < 0 ? UM_LATE : filters[2], filters[3] < 0 ? UM_LATE : filters[3]);
    return um_read_windows(windows, &call->in[IMAGES]->shape, kernel, call->attr[STRIDES].ints,
                           UM_INTS(padding.at[0], padding.at[0], padding.at[1], padding.at[1]),
                           call->attr[DILATIONS].ints) &&
           um_count_windows(windows, false);
}

static bool check_groups(const um_call *call)
{
    if (!um_check_setting(call, GROUPS, 1, INT16_MAX) ||
        !um_check_setting(call, OFFSET_GROUPS, 1, INT16_MAX))
        return false;
    const um_shape *x = &call->in[IMAGES]->shape, *weight = &call->in[WEIGHT]->shape;
    int64_t groups = call->attr[GROUPS].integer, offset_groups = call->attr[OFFSET_GROUPS].integer;
    int64_t channels = weight->dims[1] * groups;
    if (call->in[WEIGHT]->numel < 0)
        return true;
    if (call->in[WEIGHT]->numel == 0 || um_span(x, 2, 4) == 0 || weight->dims[0] % groups ||
        !um_dims_agree(x->dims[1], channels) || channels % offset_groups)
        return um_invalid("filters of shape %s do not fit images of shape %s in %" PRId64
                          " groups and %" PRId64 " groups of offsets",
                          UM_SHAPE_TEXT(*weight), UM_SHAPE_TEXT(*x), groups, offset_groups);
    return true;
}

static bool infer_deform_conv(um_call *call)
{
    const um_tensor *x = call->in[IMAGES], *weight = call->in[WEIGHT];
    um_sliding windows;
    if (!um_check_reals(x, UM_INTS(-1, -1, -1, -1), "the input") ||
        !um_check_reals(weight, UM_INTS(-1, -1, -1, -1), "the filters") || !check_groups(call) ||
        !read_windows(call, &windows))
        return false;
    int64_t batch = *x->shape.dims, height = um_slide_at(&windows, 0)->windows,
            width = um_slide_at(&windows, 1)->windows;
    int64_t taps = call->attr[OFFSET_GROUPS].integer * um_span(&weight->shape, 2, 4);
    *call->meta = (um_meta){x->dtype, .shape = {4, {batch, *weight->shape.dims, height, width}}};
    return um_check_reals(call->in[OFFSETS], UM_INTS(batch, um_most(2 * taps, -1), height, width),
                          "the offsets") &&
           (call->n_in <= MASK ||
            um_check_reals(call->in[MASK], UM_INTS(batch, um_most(taps, -1), height, width),
                           "the mask"));
}

/* Channels of (offset group, tap, part) as [batch, offset groups, height, width, kernel, parts]. */
static um_tensor *by_tap(const um_call *call, int input, int64_t parts)
{
    const int64_t *kernel = call->in[WEIGHT]->shape.dims + 2, *dims = call->meta->shape.dims;
    um_tensor *x = channels_to_last(um_as(call->in[input], blending_dtype(call->meta->dtype)));
    x = um_reshape(x, UM_INTS(dims[0], dims[2], dims[3], call->attr[OFFSET_GROUPS].integer,
                              kernel[0], kernel[1], parts));
    return moved_axis(x, 3, 1);
}

typedef struct {
    um_tensor *places, *weights; /* of the two neighbours, on a new first axis */
} neighbours;

/* A neighbour outside its axis takes the whole place below 0, which um_blend reads as zeros. So do
 * both of a tap that is a whole pixel outside, whose offset then gets no gradient, as in Paddle. */
static neighbours along(const um_call *call, um_tensor *offsets, const um_slide *s, int axis)
{
    const um_shape *image = &call->in[IMAGES]->shape;
    um_dtype dtype = offsets->dtype;
    um_tensor *starts = affine(counting(s->windows, dtype), (double)s->stride, (double)-s->before);
    um_tensor *taps = um_multiply(counting(s->kernel, dtype), um_integer(s->dilation));
    um_tensor *resting = um_add(um_reshape(starts, UM_INTS(-1, 1, 1)), taps);
    resting = axis ? resting : um_unsqueeze(resting, UM_INTS(-1));
    um_tensor *position = um_add(um_select(offsets, -1, axis), resting);
    um_tensor *below = um_floor(um_detach(position)), *past = um_subtract(position, below);
    um_tensor *index = um_stack(UM_TENSORS(below, um_add(below, um_integer(1))), 0);
    um_tensor *inside = um_clip(index, um_integer(0), um_integer(s->size - 1));
    um_tensor *counts =
        um_logical_and(um_equal(index, inside), um_greater_than(position, um_integer(-1)));
    um_tensor *place =
        um_multiply(um_cast(inside, UM_INT64), um_integer(um_span(image, axis + 3, 4)));
    return (neighbours){um_where(counts, place, um_integer(-um_span(image, 2, 4))),
                        um_stack(UM_TENSORS(um_subtract(um_integer(1), past), past), 0)};
}

/* [2, 2, batch, offset groups, ...] as um_blend's [taps, batch, count]. */
static um_tensor *for_blend(um_tensor *corners)
{
    return um_flatten(um_flatten(um_flatten(corners, 4, -1), 2, 3), 0, 1);
}

/* What the moved taps read, as [batch, windows, taps, channels]. */
static um_tensor *sampled(const um_call *call, um_sliding *windows)
{
    um_tensor *offsets = by_tap(call, OFFSETS, 2);
    if (!offsets)
        return NULL;
    neighbours rows = along(call, offsets, um_slide_at(windows, 0), 0);
    neighbours columns = along(call, offsets, um_slide_at(windows, 1), 1);
    if (call->n_in > MASK)
        rows.weights = um_multiply(rows.weights, um_select(by_tap(call, MASK, 1), -1, 0));
    um_tensor *places = um_add(um_unsqueeze(rows.places, UM_INTS(1)), columns.places);
    um_tensor *weights = um_multiply(um_unsqueeze(rows.weights, UM_INTS(1)), columns.weights);

    const um_shape *image = &call->in[IMAGES]->shape;
    int64_t groups = call->attr[OFFSET_GROUPS].integer, each = image->dims[1] / groups;
    um_tensor *table = channels_to_last(um_as(call->in[IMAGES], offsets->dtype));
    table = um_reshape(table, UM_INTS(*image->dims, um_span(image, 2, 4), groups, each));
    table = um_flatten(moved_axis(table, 2, 1), 0, 1);
    um_tensor *read = um_blend(table, for_blend(weights), for_blend(places));
    read = um_reshape(read, UM_INTS(*offsets->shape.dims, groups, um_span(&offsets->shape, 2, 4),
                                    um_span(&offsets->shape, 4, 6), each));
    return um_flatten(moved_axis(read, 1, 3), 3, 4);
}

static bool compose_deform_conv(const um_call *call, um_tensor **result)
{
    um_sliding windows;
    um_tensor *read = read_windows(call, &windows) ? sampled(call, &windows) : NULL;
    if (!read)
        return false;
    const int64_t *filters = call->in[WEIGHT]->shape.dims, *dims = call->meta->shape.dims;
    int64_t groups = call->attr[GROUPS].integer;
    um_tensor *weight = channels_to_last(um_as(call->in[WEIGHT], read->dtype));
    weight = um_reshape(weight, UM_INTS(groups, filters[0] / groups, -1));
    read = um_reshape(
        read, UM_INTS(dims[0], dims[2] * dims[3], filters[2] * filters[3], groups, filters[1]));
    read = um_flatten(moved_axis(read, 3, 1), 3, 4);
    um_tensor *sums = moved_axis(um_matmul(read, weight, false, true), 1, 2);
    sums = um_reshape(um_as(sums, call->meta->dtype), UM_INTS(dims[0], dims[2], dims[3], dims[1]));
    return (*result = channels_to_first(sums));
}

UM_OP(deform_conv, .inputs = 3, .most_inputs = 4,
      .attrs = {{"strides", UM_ATTR_INTS},
                {"paddings", UM_ATTR_INTS},
                {"dilations", UM_ATTR_INTS},
                {"groups", UM_ATTR_INTEGER},
                {"offset_groups", UM_ATTR_INTEGER}},
      .infer = infer_deform_conv, .compose = compose_deform_conv);

um_tensor *um_deform_conv(um_tensor *x, um_tensor *offsets, um_tensor *weight, um_tensor *mask,
                          um_deform_options options)
{
    return um_apply_one(&um_op_deform_conv, (um_tensor *[]){x, offsets, weight, mask}, mask ? 4 : 3,
                        UM_ATTRS({.ints = options.strides}, {.ints = options.paddings},
                                 {.ints = options.dilations}, {.integer = options.groups},
                                 {.integer = options.offset_groups}));
}

const um_op *const um_deform_conv_ops[] = {&um_op_deform_conv, NULL};

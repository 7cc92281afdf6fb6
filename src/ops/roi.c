/* Pooling the bins of boxes. Each op takes (images, boxes, counts). The primitives are
 * channels-last, take each box's image for the counts, and see only real tensors that have been
 * checked. */
#include "ops/bins.h"
#include "ops/detection.h"

extern const um_op um_op_roi_mean, um_op_roi_spread;

enum { BOXES = 1, MOST_BINS = 1 << 12, MOST_SAMPLES = 1 << 8 };

static bool infer_bins(um_call *call)
{
    const int64_t *size = call->attr[ROI_SIZE].ints.at;
    const um_tensor *x = call->in[0];
    int64_t channels =
        x->shape.dims[3] / (call->attr[ROI_SENSITIVE].integer ? size[0] * size[1] : 1);
    *call->meta = (um_meta){
        x->dtype, .shape = {4, {*call->in[BOXES]->shape.dims, size[0], size[1], channels}}};
    return true;
}

static bool infer_spread(um_call *call)
{
    *call->meta = (um_meta){.dtype = call->in[0]->dtype};
    return um_shape_from(&call->meta->shape, call->attr[ROI_IMAGES].ints, false);
}

static bool infer_argmax(um_call *call)
{
    infer_bins(call);
    call->meta->dtype = UM_INT64;
    return true;
}

/* A weighted mean is linear, so it and its transpose are each other's gradients. */
static um_tensor *vjp_mean(const um_vjp *v, int input)
{
    (void)input;
    return um_apply_one(&um_op_roi_spread, UM_TENSORS(v->grad, v->in[1], v->in[2]), v->attr);
}

static um_tensor *vjp_spread(const um_vjp *v, int input)
{
    (void)input;
    return um_apply_one(&um_op_roi_mean, UM_TENSORS(v->grad, v->in[1], v->in[2]), v->attr);
}

#define BINS_OP(name, ...) \
    UM_OP(name, .inputs = 3, .keeps = {UM_INS_FROM(BOXES)}, .constants = UM_INS_FROM(BOXES), \
          .attrs = {{"size", UM_ATTR_INTS}, \
                    {"scale", UM_ATTR_REAL}, \
                    {"samples", UM_ATTR_INTEGER}, \
                    {"aligned", UM_ATTR_BOOL}, \
                    {"sensitive", UM_ATTR_BOOL}, \
                    {"images", UM_ATTR_INTS}}, \
          __VA_ARGS__)

BINS_OP(roi_mean, .infer = infer_bins, .vjp = vjp_mean);
BINS_OP(roi_spread, .infer = infer_spread, .vjp = vjp_spread);

/* Gives the place of a bin's largest element among all, or -1. */
BINS_OP(roi_argmax, .infer = infer_argmax);

um_bins um_bins_of(const um_call *call, const int64_t *pixels, const int64_t *bins)
{
    return (um_bins){.extent = {pixels[2], pixels[1]},
                     .size = {bins[2], bins[1]},
                     .boxes = bins[0],
                     .depth = pixels[3],
                     .channels = bins[3],
                     .samples = call->attr[ROI_SAMPLES].integer,
                     .has_double_boxes = call->in[BOXES]->dtype == UM_FLOAT64,
                     .aligned = call->attr[ROI_ALIGNED].integer,
                     .sensitive = call->attr[ROI_SENSITIVE].integer,
                     .scale = (float)call->attr[ROI_SCALE].real};
}

static um_tensor *over_bins(const um_call *call, const um_op *op, um_tensor *x, int64_t samples,
                            bool aligned, bool sensitive)
{
    if (!x)
        return NULL;
    return um_apply_one(op, UM_TENSORS(x, call->in[BOXES], um_images_of(call->in[2])),
                        UM_ATTRS(call->attr[ROI_SIZE], call->attr[ROI_SCALE], {.integer = samples},
                                 {.integer = aligned}, {.integer = sensitive},
                                 {.ints = um_dims(&x->shape)}));
}

static um_tensor *pixels_of(const um_call *call)
{
    return channels_to_last(um_as(call->in[0], blending_dtype(call->in[0]->dtype)));
}

static bool give(const um_call *call, um_tensor **result, um_tensor *bins)
{
    return (*result = channels_to_first(um_as(bins, call->in[0]->dtype)));
}

static bool infer_roi_pool(um_call *call)
{
    const um_tensor *x = call->in[0], *boxes = call->in[BOXES];
    um_ints size = call->attr[ROI_SIZE].ints;
    if (!um_check_reals(x, UM_INTS(-1, -1, -1, -1), "the input") ||
        !um_check_reals(boxes, UM_INTS(-1, 4), "the boxes") ||
        !um_check_counts(call, call->in[2], *x->shape.dims, *boxes->shape.dims) ||
        !um_check_setting(call, ROI_SIZE, 1, MOST_BINS))
        return false;
    if (size.count != 2)
        return um_invalid("the size %s must be a height and a width", UM_INTS_TEXT(size));
    if (um_span(&x->shape, 2, 4) == 0)
        return um_invalid("images of shape %s have no pixels", UM_SHAPE_TEXT(x->shape));
    if (!(call->attr[ROI_SCALE].real > 0))
        return um_invalid("the scale must be positive, not %g", call->attr[ROI_SCALE].real);
    *call->meta = (um_meta){
        x->dtype, .shape = {4, {*boxes->shape.dims, x->shape.dims[1], size.at[0], size.at[1]}}};
    return um_check_size(&call->meta->shape);
}

static bool compose_roi_pool(const um_call *call, um_tensor **result)
{
    um_tensor *x = um_contiguous(pixels_of(call));
    um_tensor *places = over_bins(call, &um_op_roi_argmax, um_detach(x), 0, false, false);
    um_tensor *largest = um_gather(um_flatten(x, 0, -1), places, 0);
    return give(call, result,
                um_where(um_less_than(places, um_integer(0)), um_integer(0), largest));
}

static bool infer_roi_align(um_call *call)
{
    return infer_roi_pool(call) && um_check_setting(call, ROI_SAMPLES, INT32_MIN, MOST_SAMPLES);
}

static bool compose_roi_align(const um_call *call, um_tensor **result)
{
    return give(call, result,
                over_bins(call, &um_op_roi_mean, pixels_of(call), call->attr[ROI_SAMPLES].integer,
                          call->attr[ROI_ALIGNED].integer, false));
}

static bool infer_psroi_pool(um_call *call)
{
    if (!infer_roi_pool(call))
        return false;
    int64_t *channels = &call->meta->shape.dims[1], bins = um_span(&call->meta->shape, 2, 4);
    if (*channels == 0 || (*channels > 0 && *channels % bins))
        return um_invalid("%" PRId64 " channels cannot be shared by %" PRId64 " bins", *channels,
                          bins);
    *channels = *channels < 0 ? UM_UNKNOWN : *channels / bins;
    return true;
}

/* The kernel wants each bin's channels side by side. */
static bool compose_psroi_pool(const um_call *call, um_tensor **result)
{
    const um_shape *shape = &call->meta->shape;
    const int64_t *dims = call->in[0]->shape.dims;
    um_tensor *x = um_reshape(
        pixels_of(call), UM_INTS(dims[0], dims[2], dims[3], shape->dims[1], um_span(shape, 2, 4)));
    x = um_flatten(um_swap_axes(x, 3, 4), 3, 4);
    return give(call, result, over_bins(call, &um_op_roi_mean, x, 0, false, true));
}

#define POOLING_OP(name, ...) \
    UM_OP(name, .inputs = 3, .infer = infer_##name, .compose = compose_##name, \
          .constants = UM_INS_FROM(BOXES), \
          .attrs = {{"size", UM_ATTR_INTS}, {"scale", UM_ATTR_REAL}, __VA_ARGS__})

POOLING_OP(roi_align, {"samples", UM_ATTR_INTEGER}, {"aligned", UM_ATTR_BOOL});
POOLING_OP(roi_pool, {0});
POOLING_OP(psroi_pool, {0});

um_tensor *um_roi_align(um_tensor *x, um_tensor *boxes, um_tensor *counts, um_ints size,
                        double scale, int64_t samples, bool aligned)
{
    return um_apply_one(
        &um_op_roi_align, UM_TENSORS(x, boxes, counts),
        UM_ATTRS({.ints = size}, {.real = scale}, {.integer = samples}, {.integer = aligned}));
}

um_tensor *um_roi_pool(um_tensor *x, um_tensor *boxes, um_tensor *counts, um_ints size,
                       double scale)
{
    return um_apply_one(&um_op_roi_pool, UM_TENSORS(x, boxes, counts),
                        UM_ATTRS({.ints = size}, {.real = scale}));
}

um_tensor *um_psroi_pool(um_tensor *x, um_tensor *boxes, um_tensor *counts, um_ints size,
                         double scale)
{
    return um_apply_one(&um_op_psroi_pool, UM_TENSORS(x, boxes, counts),
                        UM_ATTRS({.ints = size}, {.real = scale}));
}

const um_op *const um_roi_ops[] = {&um_op_roi_align, &um_op_roi_pool, &um_op_psroi_pool, NULL};

/* Convolution. It is linear in the image and in the weight, so with its two transposes it makes a
 * set of three ops in which each one's gradients are the other two. */
#include "base/special.h"
#include "ops/window.h"
#include "umiak/nn.h"

extern const um_op um_op_conv, um_op_conv_transpose, um_op_conv_weight;

#define CONV_ATTRS \
    {"stride", UM_ATTR_INTS}, {"padding", UM_ATTR_INTS}, {"dilation", UM_ATTR_INTS}, \
    { \
        "groups", UM_ATTR_INTEGER \
    }

/* Turns windows read from the smaller image into those of the larger one, which is the result. */
static bool size_transposed(um_sliding *windows, um_ints size, um_ints extra)
{
    if ((size.count && size.count != windows->axes) ||
        (extra.count && extra.count != windows->axes))
        return um_invalid("the output size and padding need %d items or none", windows->axes);
    for (int axis = 0; axis < windows->axes; axis++) {
        um_slide *s = um_slide_at(windows, axis);
        int64_t asked = size.count ? size.at[axis] : 0, added = extra.count ? extra.at[axis] : 0;
        bool known = s->windows != UM_UNKNOWN && asked != UM_LATE && added != UM_LATE;
        s->windows = s->size;
        s->size = size.count && asked >= 0 ? asked : UM_UNKNOWN;
        if (!known)
            continue;
        if (s->windows == 0 || s->windows > INT32_MAX)
            return um_invalid("axis %d cannot have the size %" PRId64, axis + 2, s->windows);
        int64_t least =
            (s->windows - 1) * s->stride + (s->kernel - 1) * s->dilation + 1 - s->before - s->after;
        int64_t choices = um_most(s->stride, s->dilation);
        int64_t overhang = size.count && s->windows == 1 ? s->stride - 1 : 0;
        s->size = size.count ? asked : least + added;
        if (s->size < um_most(least - overhang, 0) || s->size >= least + choices)
            return um_invalid("axis %d of the result cannot be %" PRId64
                              ": the stride allows %" PRId64 " to %" PRId64,
                              axis + 2, s->size, least, least + choices - 1);
    }
    return true;
}

static bool read_convolution(const um_op *op, const um_attr *attr, const um_shape *image,
                             const um_shape *weight, um_convolution *c)
{
    int64_t known[UM_MAX_RANK];
    um_ints kernel = op == &um_op_conv_weight ? attr[UM_CONV_SIZE].ints : um_image_size(weight);
    for (int i = 0; i < kernel.count && i < UM_MAX_RANK; i++)
        known[i] = kernel.at[i] == UM_UNKNOWN ? UM_LATE : kernel.at[i];
    c->groups = attr[UM_CONV_GROUPS].integer;
    if (c->groups < 1 && c->groups != UM_LATE)
        return um_invalid("there cannot be %" PRId64 " groups", c->groups);
    if (!um_read_windows(&c->windows, image, (um_ints){known, kernel.count},
                         attr[UM_CONV_STRIDE].ints, attr[UM_CONV_PADDING].ints,
                         attr[UM_CONV_DILATION].ints))
        return false;
    if (op == &um_op_conv_transpose)
        return size_transposed(&c->windows, attr[UM_CONV_SIZE].ints, attr[UM_CONV_EXTRA].ints);
    return um_count_windows(&c->windows, false);
}

bool um_convolution_of(const um_call *call, um_convolution *convolution)
{
    return read_convolution(call->op, call->attr, &call->in[0]->shape, &call->in[1]->shape,
                            convolution);
}

bool um_is_pointwise(const um_convolution *c)
{
    for (const um_slide *s = c->windows.slides; s < c->windows.slides + UM_IMAGE_AXES; s++)
        if (s->kernel != 1 || s->stride != 1 || s->before != 0 || s->after != 0)
            return false;
    return c->groups == 1;
}

um_phase um_phase_of(const um_slide *s, int64_t remainder)
{
    int64_t divisor = um_common_divisor(s->stride, s->dilation), period = s->stride / divisor;
    int64_t tap = s->kernel - 1;
    while (tap >= 0 && (remainder + s->before - tap * s->dilation) % s->stride != 0)
        tap--;
    return (um_phase){.pixels = um_ceil_div(s->size - remainder, s->stride),
                      .first = (remainder + s->before - tap * s->dilation) / s->stride,
                      .taps = tap < 0 ? 0 : tap / period + 1,
                      .tap_step = s->dilation / divisor,
                      .first_weight = um_most(tap, 0),
                      .weight_step = -period};
}

static int64_t times_groups(int64_t channels, int64_t groups)
{
    int64_t product;
    return channels < 0 || groups < 0                           ? UM_UNKNOWN
           : __builtin_mul_overflow(channels, groups, &product) ? INT64_MAX
                                                                : product;
}

static bool infer_conv(um_call *call)
{
    const um_tensor *x = call->in[0], *weight = call->in[1];
    um_convolution c;
    if (!um_check_not_late(call) || !um_check_kind(x, UM_KIND_REAL, "the input") ||
        !um_check_rank(x, 3, 5, "the input") ||
        !um_check_kind(weight, UM_KIND_REAL, "the weight") ||
        !um_check_rank(weight, x->shape.rank, x->shape.rank, "the weight") ||
        !um_convolution_of(call, &c))
        return false;
    bool transposed = call->op == &um_op_conv_transpose;
    int64_t filters = weight->shape.dims[0], depth = times_groups(weight->shape.dims[1], c.groups);
    if (!um_dims_agree(x->shape.dims[1], transposed ? filters : depth) ||
        (filters > 0 && c.groups > 0 && filters % c.groups))
        return um_invalid("an input of shape %s does not fit a weight of shape %s in %" PRId64
                          " groups",
                          UM_SHAPE_TEXT(x->shape), UM_SHAPE_TEXT(weight->shape), c.groups);
    um_meta *meta = call->meta;
    *meta = (um_meta){um_promote(x->dtype, weight->dtype), x->shape, x->is.lod};
    meta->shape.dims[1] = transposed ? depth : filters;
    for (int axis = 0; axis < c.windows.axes; axis++) {
        const um_slide *s = um_slide_at(&c.windows, axis);
        meta->shape.dims[2 + axis] = transposed ? s->size : s->windows;
    }
    return call->n_in < 3 || um_check_vector(call->in[2], meta->shape.dims[1], "the bias");
}

static bool infer_conv_weight(um_call *call)
{
    const um_tensor *x = call->in[0], *grad = call->in[1];
    um_ints kernel = call->attr[UM_CONV_SIZE].ints;
    um_shape shape = {x->shape.rank,
                      {grad->shape.dims[1], x->shape.dims[1] / call->attr[UM_CONV_GROUPS].integer}};
    for (int axis = 0; axis < kernel.count; axis++)
        shape.dims[2 + axis] = kernel.at[axis];
    *call->meta = (um_meta){um_promote(x->dtype, grad->dtype), shape, NULL};
    return true;
}

/* One of the three ops, with the padding that a node's call worked out. */
static um_tensor *apply_kin(const um_vjp *v, const um_op *op, um_tensor *a, um_tensor *b, int input)
{
    um_convolution c;
    if (!read_convolution(v->node->op, v->attr, &um_input_meta(v, 0)->shape,
                          &um_input_meta(v, 1)->shape, &c))
        return NULL;
    int axes = c.windows.axes;
    int64_t padding[2 * UM_IMAGE_AXES], dilation[UM_IMAGE_AXES];
    for (int axis = 0; axis < axes; axis++) {
        const um_slide *s = um_slide_at(&c.windows, axis);
        padding[2L * axis] = s->before;
        padding[2L * axis + 1] = s->after;
        dilation[axis] = s->dilation;
    }
    return um_apply_one(op, UM_TENSORS(a, b),
                        UM_ATTRS(v->attr[UM_CONV_STRIDE], {.ints = {padding, 2L * axes}},
                                 {.ints = {dilation, axes}}, v->attr[UM_CONV_GROUPS],
                                 {.ints = um_image_size(&um_input_meta(v, input)->shape)},
                                 {.ints = UM_NO_INTS}));
}

static um_tensor *vjp_conv(const um_vjp *v, int input)
{
    return input == 0   ? apply_kin(v, &um_op_conv_transpose, v->grad, v->in[1], 0)
           : input == 1 ? apply_kin(v, &um_op_conv_weight, v->in[0], v->grad, 1)
                        : um_sum_channels(v->grad);
}

/* An output padding as large as the stride gives the convolution windows that x never had. */
static um_tensor *crop_to(um_tensor *image, const um_shape *shape)
{
    for (int axis = 2; image && axis < shape->rank; axis++)
        if (image->shape.dims[axis] > shape->dims[axis])
            image = um_slice(image, axis, 0, shape->dims[axis], 1);
    return image;
}

static um_tensor *vjp_conv_transpose(const um_vjp *v, int input)
{
    if (input == 0)
        return crop_to(apply_kin(v, &um_op_conv, v->grad, v->in[1], 0),
                       &um_input_meta(v, 0)->shape);
    return input == 1 ? apply_kin(v, &um_op_conv_weight, v->grad, v->in[0], 1)
                      : um_sum_channels(v->grad);
}

static um_tensor *vjp_conv_weight(const um_vjp *v, int input)
{
    return input == 0 ? apply_kin(v, &um_op_conv_transpose, v->in[1], v->grad, 0)
                      : crop_to(apply_kin(v, &um_op_conv, v->in[0], v->grad, 1),
                                &um_input_meta(v, 1)->shape);
}

UM_OP(conv, .inputs = 2, .most_inputs = 3, .attrs = {CONV_ATTRS}, .infer = infer_conv,
      .vjp = vjp_conv, .keeps = {UM_IN(1), UM_IN(0)});
UM_OP(conv_transpose, .inputs = 2, .most_inputs = 3,
      .attrs = {CONV_ATTRS, {"size", UM_ATTR_INTS}, {"output_padding", UM_ATTR_INTS}},
      .infer = infer_conv, .vjp = vjp_conv_transpose, .keeps = {UM_IN(1), UM_IN(0)});
UM_OP(conv_weight, .inputs = 2, .attrs = {CONV_ATTRS, {"kernel", UM_ATTR_INTS}},
      .infer = infer_conv_weight, .vjp = vjp_conv_weight, .keeps = {UM_IN(1), UM_IN(0)});

static um_tensor *convolve(const um_op *op, um_tensor *x, um_tensor *weight, um_tensor *bias,
                           um_conv_options o, um_ints size)
{
    return um_apply_one(op, UM_TENSORS(x, weight, bias),
                        UM_ATTRS({.ints = o.stride}, {.ints = o.padding}, {.ints = o.dilation},
                                 {.integer = o.groups}, {.ints = size}, {.ints = UM_NO_INTS}));
}

um_tensor *um_conv(um_tensor *x, um_tensor *weight, um_tensor *bias, um_conv_options options)
{
    return convolve(&um_op_conv, x, weight, bias, options, UM_NO_INTS);
}

um_tensor *um_conv_transpose(um_tensor *x, um_tensor *weight, um_tensor *bias,
                             um_conv_options options, um_ints size)
{
    return convolve(&um_op_conv_transpose, x, weight, bias, options, size);
}

const um_op *const um_conv_ops[] = {&um_op_conv, &um_op_conv_transpose, NULL};

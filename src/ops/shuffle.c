/* Moving an image's elements between channels, pixels and frames. */
#include "ops/spatial.h"

enum { FACTOR, CHANNELS_LAST, RATIO };

/* A shape's dims by their meaning. */
typedef struct {
    int64_t batch, channels, height, width;
} image;

static image image_of(const um_shape *shape, bool channels_last)
{
    const int64_t *d = shape->dims;
    return channels_last ? (image){d[0], d[3], d[1], d[2]} : (image){d[0], d[1], d[2], d[3]};
}

static um_shape shape_of(image i, bool channels_last)
{
    return channels_last ? (um_shape){4, {i.batch, i.height, i.width, i.channels}}
                         : (um_shape){4, {i.batch, i.channels, i.height, i.width}};
}

/* Describes the result as like the input, and gives the first attribute, which may be unknown. */
static bool begin(um_call *call, image *dims, int64_t *factor)
{
    um_infer_same(call);
    *dims = image_of(&call->in[0]->shape, call->attr[CHANNELS_LAST].integer);
    *factor = is_late(call, call->attr->integer) ? UM_UNKNOWN : call->attr->integer;
    return um_check_rank(call->in[0], 4, 4, "the input") &&
           (is_late(call, call->attr->integer) || (*factor > 0 && *factor <= INT32_MAX) ||
            um_invalid("the %s cannot be %" PRId64, call->op->attrs->name, *factor));
}

static bool divide(int64_t *dim, int64_t factor, const char *role)
{
    bool known = *dim >= 0 && factor > 0;
    if (known && *dim % factor != 0)
        return um_invalid("the %s (%" PRId64 ") must be a multiple of %" PRId64, role, *dim,
                          factor);
    *dim = known ? *dim / factor : UM_UNKNOWN;
    return true;
}

static bool multiply(int64_t *dim, int64_t factor)
{
    um_shape both = {2, {*dim, factor}};
    *dim = um_span(&both, 0, 2);
    return um_check_size(&both);
}

static int64_t squared(int64_t factor)
{
    return factor > 0 ? factor * factor : UM_UNKNOWN;
}

static bool finish(um_call *call, image dims)
{
    call->meta->shape = shape_of(dims, call->attr[CHANNELS_LAST].integer);
    return um_check_size(&call->meta->shape);
}

/* Splits x's axes, copies it in another order of them, and merges them into the result's. */
static um_tensor *rearranged(const um_call *call, um_tensor *x, bool channels_last, um_ints split,
                             um_ints order)
{
    um_shape shape =
        shape_of(image_of(&call->meta->shape, call->attr[CHANNELS_LAST].integer), channels_last);
    um_tensor *copy = um_clone(um_transpose(um_reshape(x, split), order));
    return um_reshape(copy, um_dims(&shape));
}

static bool infer_pixel_shuffle(um_call *call)
{
    image i;
    int64_t r;
    return begin(call, &i, &r) && divide(&i.channels, squared(r), "channels") &&
           multiply(&i.height, r) && multiply(&i.width, r) && finish(call, i);
}

static um_tensor *pixel_shuffle(const um_call *call, um_tensor *x, bool channels_last)
{
    image i = image_of(&x->shape, channels_last);
    int64_t r = call->attr->integer, c = i.channels / (r * r);
    return rearranged(call, x, channels_last,
                      channels_last ? UM_INTS(i.batch, i.height, i.width, c, r, r)
                                    : UM_INTS(i.batch, c, r, r, i.height, i.width),
                      UM_INTS(0, 1, 4, 2, 5, 3));
}

static bool infer_pixel_unshuffle(um_call *call)
{
    image i;
    int64_t r;
    return begin(call, &i, &r) && divide(&i.height, r, "height") && divide(&i.width, r, "width") &&
           multiply(&i.channels, squared(r)) && finish(call, i);
}

static um_tensor *pixel_unshuffle(const um_call *call, um_tensor *x, bool channels_last)
{
    image i = image_of(&x->shape, channels_last);
    int64_t r = call->attr->integer, h = i.height / r, w = i.width / r;
    return rearranged(call, x, channels_last,
                      channels_last ? UM_INTS(i.batch, h, r, w, r, i.channels)
                                    : UM_INTS(i.batch, i.channels, h, r, w, r),
                      UM_INTS(0, 1, 3, 5, 2, 4));
}

static bool infer_channel_shuffle(um_call *call)
{
    image i;
    int64_t groups;
    return begin(call, &i, &groups) && divide(&i.channels, groups, "channels");
}

static um_tensor *channel_shuffle(const um_call *call, um_tensor *x, bool channels_last)
{
    image i = image_of(&x->shape, channels_last);
    int64_t groups = call->attr->integer, each = i.channels / groups, pixels = i.height * i.width;
    return rearranged(call, x, channels_last,
                      channels_last ? UM_INTS(i.batch * pixels, groups, each, 1)
                                    : UM_INTS(i.batch, groups, each, pixels),
                      UM_INTS(0, 2, 1, 3));
}

static bool infer_temporal_shift(um_call *call)
{
    image i;
    int64_t frames;
    double ratio = call->attr[RATIO].real;
    return begin(call, &i, &frames) && divide(&i.batch, frames, "batch") &&
           (call->symbolic || (ratio >= 0 && ratio <= 0.5) ||
            um_invalid("the ratio must be from 0 to 0.5, not %g", ratio));
}

/* The shares of the channels are rounded in float32, as in Paddle. */
static um_tensor *temporal_shift(const um_call *call, um_tensor *x, bool channels_last)
{
    const int64_t *dims = x->shape.dims, frames = call->attr->integer;
    int axis = channels_last ? 4 : 2;
    float share = (float)dims[axis - 1] * (float)call->attr[RATIO].real;
    const int64_t cuts[] = {0, (int64_t)share, (int64_t)(2 * share), INT64_MAX};
    const int64_t delays[] = {1, -1, 0};
    um_tensor *clips = um_reshape(x, UM_INTS(dims[0] / frames, frames, dims[1], dims[2], dims[3]));
    um_tensor *parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = um_slice(clips, axis, cuts[i], cuts[i + 1], 1);
        if (delays[i])
            parts[i] =
                um_pad(parts[i], um_integer(0),
                       UM_INTS(0, 0, delays[i], -delays[i], 0, 0, 0, 0, 0, 0), UM_PAD_CONSTANT);
    }
    return um_flatten(um_concat(parts, 3, axis), 0, 1);
}

#define SHUFFLE_OP(name, factor, ...) \
    static bool compose_##name(const um_call *call, um_tensor **result) \
    { \
        return (*result = in_stored_order(call, call->attr[CHANNELS_LAST].integer, name)); \
    } \
    UM_OP(name, .inputs = 1, .infer = infer_##name, .compose = compose_##name, \
          .attrs = {{factor, UM_ATTR_INTEGER}, {"channels_last", UM_ATTR_BOOL}, __VA_ARGS__})

SHUFFLE_OP(pixel_shuffle, "factor", );
SHUFFLE_OP(pixel_unshuffle, "factor", );
SHUFFLE_OP(channel_shuffle, "groups", );
SHUFFLE_OP(temporal_shift, "frames", {"ratio", UM_ATTR_REAL});

static um_tensor *apply(const um_op *op, um_tensor *x, int64_t factor, bool channels_last,
                        double ratio)
{
    return um_apply_one(op, &x, 1,
                        UM_ATTRS({.integer = factor}, {.integer = channels_last}, {.real = ratio}));
}

um_tensor *um_pixel_shuffle(um_tensor *x, int64_t factor, bool channels_last)
{
    return apply(&um_op_pixel_shuffle, x, factor, channels_last, 0);
}

um_tensor *um_pixel_unshuffle(um_tensor *x, int64_t factor, bool channels_last)
{
    return apply(&um_op_pixel_unshuffle, x, factor, channels_last, 0);
}

um_tensor *um_channel_shuffle(um_tensor *x, int64_t groups, bool channels_last)
{
    return apply(&um_op_channel_shuffle, x, groups, channels_last, 0);
}

um_tensor *um_temporal_shift(um_tensor *x, int64_t frames, double ratio, bool channels_last)
{
    return apply(&um_op_temporal_shift, x, frames, channels_last, ratio);
}

const um_op *const um_shuffle_ops[] = {&um_op_pixel_shuffle, &um_op_pixel_unshuffle,
                                       &um_op_channel_shuffle, &um_op_temporal_shift, NULL};

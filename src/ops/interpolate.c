/* Interpolation, one axis at a time. A few small ops work out which old elements each new one
 * reads, and with what weights; um_blend does the rest. */
#include <math.h>

#include "ops/spatial.h"

enum { SIZES, SCALES, METHOD = SCALES + 3, ALIGNMENT, ANTIALIAS, CHANNELS_LAST };

static bool infer_size(um_call *call, int index, int64_t *dim)
{
    um_ints sizes = call->attr[SIZES].ints;
    double scale = call->attr[SCALES + index].real;
    if (!(scale >= 0 && scale * (double)um_most(*dim, 1) < 0x1p62))
        return um_invalid("%g cannot be a scale", scale);
    if (*dim == 0)
        return um_invalid("the shape %s has nothing to resample",
                          UM_SHAPE_TEXT(call->in[0]->shape));
    if (sizes.count ? is_late(call, sizes.at[index]) : *dim < 0) {
        *dim = UM_UNKNOWN;
        return true;
    }
    *dim = sizes.count ? sizes.at[index] : (int64_t)((double)*dim * scale);
    return *dim > 0 || um_invalid("a size must be above 0, not %" PRId64, *dim);
}

static bool check_dtype(const um_tensor *x, int64_t method)
{
    bool stays_in_range = method != UM_RESAMPLE_CUBIC && um_kind_of(x->dtype) == UM_KIND_INTEGER;
    return method <= UM_RESAMPLE_NEAREST || stays_in_range ||
           um_check_kind(x, UM_KIND_REAL, "the input");
}

static bool infer_interpolate(um_call *call)
{
    um_ints sizes = call->attr[SIZES].ints;
    um_shape *shape = &call->meta->shape;
    um_infer_same(call);
    if (!um_check_rank(call->in[0], 3, 5, "the input") ||
        !check_choice(call, METHOD, UM_RESAMPLE_AREA) ||
        !check_choice(call, ALIGNMENT, UM_ALIGN_CORNERS) ||
        !check_dtype(call->in[0], call->attr[METHOD].integer))
        return false;
    if (sizes.count && sizes.count != shape->rank - 2)
        return um_invalid("the shape %s cannot take the sizes %s", UM_SHAPE_TEXT(*shape),
                          UM_INTS_TEXT(sizes));
    int64_t *dims = shape->dims + (call->attr[CHANNELS_LAST].integer ? 1 : 2);
    for (int i = 0; i < shape->rank - 2; i++)
        if (!infer_size(call, i, &dims[i]))
            return false;
    return um_check_size(shape);
}

/* One axis, from `before` elements to `after`, each `step` old ones from the next. */
typedef struct {
    int64_t before, after;
    double step;
    um_alignment alignment;
} stretch;

typedef struct {
    um_tensor *places, *weights; /* [taps, after] */
} taps;

/* Paddle's bilinear and bicubic filters put a lone cell at the first edge, not in the middle. */
static bool starts_at_edge(const um_call *call, int64_t after)
{
    return after == 1 && call->in[0]->shape.rank == 4 && !call->attr[ANTIALIAS].integer &&
           call->attr[METHOD].integer != UM_RESAMPLE_NEAREST;
}

static stretch stretch_of(const um_call *call, int index, int64_t before, int64_t after)
{
    um_alignment alignment = (um_alignment)call->attr[ALIGNMENT].integer;
    double scale = call->attr[SCALES + index].real;
    double step = scale > 0 ? fmin(1 / scale, (double)before) : (double)before / (double)after;
    if (alignment == UM_ALIGN_CORNERS)
        step = after > 1 ? (double)(before - 1) / (double)(after - 1) : 0;
    return (stretch){before, after, starts_at_edge(call, after) ? 0 : step, alignment};
}

static um_tensor *clipped(um_tensor *places, stretch s)
{
    return um_clip(places, um_integer(0), um_integer(s.before - 1));
}

/* The product is rounded to float32, as in Paddle: that decides the ties. */
static um_tensor *nearest_places(stretch s)
{
    double shift = s.alignment == UM_ALIGN_EDGES     ? s.step / 2
                   : s.alignment == UM_ALIGN_CORNERS ? 0.5
                                                     : 0;
    um_dtype dtype = um_most(s.before, s.after) < 1 << 24 ? UM_FLOAT32 : UM_FLOAT64;
    return clipped(um_cast(affine(counting(s.after, dtype), s.step, shift), UM_INT64), s);
}

static um_tensor *run_from(um_tensor *first, int64_t count)
{
    return um_add(um_unsqueeze(counting(count, UM_INT64), UM_INTS(1)), first);
}

static taps area_taps(stretch s)
{
    um_tensor *after = um_integer(s.after);
    um_tensor *start = um_multiply(counting(s.after, UM_INT64), um_integer(s.before));
    um_tensor *first = um_floor_divide(start, after);
    um_tensor *end = um_floor_divide(um_add(start, um_integer(s.before + s.after - 1)), after);
    um_tensor *places = run_from(first, um_ceil_div(s.before, s.after) + 1);
    return (taps){
        places, um_divide(um_less_than(places, end), um_cast(um_subtract(end, first), UM_FLOAT64))};
}

/* The cubic convolution kernel of Keys (1981), whose slope at 1 is a. */
static um_tensor *cubic(um_tensor *distance, double a)
{
    um_tensor *d = um_minimum(distance, um_integer(2));
    um_tensor *near = affine(um_multiply(affine(d, a + 2, -a - 3), um_square(d)), 1, 1);
    um_tensor *far = um_multiply(affine(d, a, -a), um_square(affine(d, 1, -2)));
    return um_where(um_less_than(d, um_integer(1)), near, far);
}

/* At an edge, a plain filter repeats the last element; an antialiasing one is cut and rescaled. */
static taps filter_taps(stretch s, bool is_cubic, bool antialias)
{
    double widening = antialias ? fmax(s.step, 1) : 1;
    double shift = antialias || s.alignment == UM_ALIGN_EDGES ? (s.step - 1) / 2 : 0;
    int64_t reach = (int64_t)ceil(widening * (is_cubic ? 2 : 1));
    um_tensor *centres = affine(counting(s.after, UM_FLOAT64), s.step, shift);
    um_tensor *places = run_from(um_subtract(um_floor(centres), um_integer(reach - 1)), 2 * reach);
    um_tensor *distance = um_divide(um_abs(um_subtract(places, centres)), um_number(widening));
    um_tensor *weights =
        is_cubic ? cubic(distance, antialias ? -0.5 : -0.75) : um_relu(affine(distance, -1, 1));
    um_tensor *inside = clipped(places, s);
    if (antialias) {
        weights = um_multiply(weights, um_equal(places, inside));
        weights = um_divide(weights, um_sum(weights, UM_INTS(0), true));
    }
    return (taps){um_cast(inside, UM_INT64), weights};
}

static um_tensor *resample(const um_call *call, um_tensor *x, int axis, stretch s)
{
    int64_t method = call->attr[METHOD].integer;
    if (method == UM_RESAMPLE_NEAREST)
        return um_gather(x, nearest_places(s), axis);
    taps t = method == UM_RESAMPLE_AREA
                 ? area_taps(s)
                 : filter_taps(s, method == UM_RESAMPLE_CUBIC, call->attr[ANTIALIAS].integer);
    um_shape shape = x->shape;
    um_tensor *table = um_reshape(
        x, UM_INTS(um_span(&shape, 0, axis), s.before, um_span(&shape, axis + 1, shape.rank)));
    um_tensor *read = um_where(um_cast(t.weights, UM_BOOL), t.places, um_integer(-1));
    shape.dims[axis] = s.after;
    return um_reshape(um_blend(table, um_unsqueeze(um_cast(t.weights, x->dtype), UM_INTS(1)),
                               um_unsqueeze(read, UM_INTS(1))),
                      um_dims(&shape));
}

/* Inner axes have the shortest rows, so they are done while the tensor is at its smallest. */
static um_tensor *interpolated(const um_call *call, um_tensor *x, bool channels_last)
{
    const int64_t *sizes = call->meta->shape.dims + (call->attr[CHANNELS_LAST].integer ? 1 : 2);
    int count = x->shape.rank - 2, first = channels_last ? 1 : 2;
    bool grows = um_span(&call->meta->shape, 0, x->shape.rank) > x->numel;
    um_tensor *y =
        call->attr[METHOD].integer == UM_RESAMPLE_NEAREST ? x : um_as(x, blending_dtype(x->dtype));
    for (int turn = 0; y && turn < count; turn++) {
        int i = grows ? count - 1 - turn : turn;
        stretch s = stretch_of(call, i, y->shape.dims[first + i], sizes[i]);
        if (s.before != s.after || s.step != 1)
            y = resample(call, y, first + i, s);
    }
    return um_as(y, x->dtype);
}

static bool compose_interpolate(const um_call *call, um_tensor **result)
{
    if (um_shapes_equal(&call->in[0]->shape, &call->meta->shape))
        return (*result = um_clone(call->in[0]));
    return (*result = in_stored_order(call, call->attr[CHANNELS_LAST].integer, interpolated));
}

UM_OP(interpolate, .inputs = 1,
      .attrs = {{"sizes", UM_ATTR_INTS},
                {"scale0", UM_ATTR_REAL},
                {"scale1", UM_ATTR_REAL},
                {"scale2", UM_ATTR_REAL},
                {"method", UM_ATTR_INTEGER},
                {"alignment", UM_ATTR_INTEGER},
                {"antialias", UM_ATTR_BOOL},
                {"channels_last", UM_ATTR_BOOL}},
      .infer = infer_interpolate, .compose = compose_interpolate);

um_tensor *um_interpolate(um_tensor *x, um_ints sizes, um_interpolation options)
{
    return um_apply_one(&um_op_interpolate, &x, 1,
                        UM_ATTRS({.ints = sizes}, {.real = options.scales[0]},
                                 {.real = options.scales[1]}, {.real = options.scales[2]},
                                 {.integer = options.method}, {.integer = options.alignment},
                                 {.integer = options.antialias},
                                 {.integer = options.channels_last}));
}

const um_op *const um_interpolate_ops[] = {&um_op_interpolate, NULL};

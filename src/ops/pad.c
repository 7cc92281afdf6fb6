/* Padding. Unless it is constant, a border is made of bands, each a copy of a slice of the inside;
 * the gradient adds each band back to its slice. */
#include "ops/spatial.h"

enum { WIDTHS, MODE };

#define WIDEST (INT64_MAX / 4)

static bool check_border(int64_t mode, int64_t width, int64_t dim, int axis)
{
    if (mode == UM_PAD_REFLECT && width > 0 && width >= dim)
        return um_invalid("axis %d has %" PRId64 " elements, too few to reflect %" PRId64, axis,
                          dim, width);
    return mode <= UM_PAD_CONSTANT || width <= 0 || dim > 0 ||
           um_invalid("axis %d is empty, so only a constant can pad it", axis);
}

static bool infer_pad(um_call *call)
{
    um_ints widths = call->attr[WIDTHS].ints;
    um_shape *shape = &call->meta->shape;
    um_infer_same(call);
    if (!check_choice(call, MODE, UM_PAD_CIRCULAR))
        return false;
    if (!um_dims_agree(call->in[1]->numel, 1))
        return um_invalid("the value must be one number, not of shape %s",
                          UM_SHAPE_TEXT(call->in[1]->shape));
    if (widths.count != 2L * shape->rank)
        return um_invalid("the shape %s needs two widths for each axis, not %s",
                          UM_SHAPE_TEXT(*shape), UM_INTS_TEXT(widths));
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t *dim = &shape->dims[axis];
        int64_t before = widths.at[2L * axis], after = widths.at[2L * axis + 1];
        if (*dim < 0 || is_late(call, before) || is_late(call, after)) {
            *dim = UM_UNKNOWN;
            continue;
        }
        if (um_most(before, after) > WIDEST || um_least(before, after) < -WIDEST ||
            *dim + before + after < 0)
            return um_invalid("the widths %s do not fit the shape %s", UM_INTS_TEXT(widths),
                              UM_SHAPE_TEXT(call->in[0]->shape));
        if (!check_border(call->attr[MODE].integer, um_most(before, after), *dim, axis))
            return false;
        *dim += before + after;
    }
    if (shape->rank > 0 && (widths.at[0] != 0 || widths.at[1] != 0))
        call->meta->lod = NULL;
    return um_check_size(shape);
}

/* One axis of a padded tensor before any cropping: the inside is [start, stop). */
typedef struct {
    int64_t start, stop, end;
} extent;

static extent extent_of(const um_shape *inner, um_ints widths, int axis)
{
    int64_t start = um_most(widths.at[2L * axis], 0), stop = start + inner->dims[axis];
    return (extent){start, stop, stop + um_most(widths.at[2L * axis + 1], 0)};
}

/* The view that leaves out the borders of the axes from `first` on. */
static um_tensor *inside(um_tensor *padded, const um_shape *inner, um_ints widths, int first)
{
    for (int axis = first; axis < inner->rank; axis++) {
        extent along = extent_of(inner, widths, axis);
        if (along.end != inner->dims[axis])
            padded = um_slice(padded, axis, along.start, along.stop, 1);
    }
    return padded;
}

/* What the band [from, to) repeats. It lies on one side, and if circular, within one period. */
static um_tensor *source_of(um_tensor *padded, int axis, extent along, int64_t from, int64_t to,
                            int64_t mode)
{
    int64_t edge = from < along.start ? along.start : along.stop - 1;
    int64_t period = along.stop - along.start;
    if (mode == UM_PAD_REPLICATE)
        return um_slice(padded, axis, edge, edge + 1, 1);
    if (mode == UM_PAD_REFLECT)
        return um_slice(padded, axis, 2 * edge - from, 2 * edge < to ? -INT64_MAX : 2 * edge - to,
                        -1);
    int64_t first = from < along.start ? along.stop - (to - from) : along.start;
    return um_slice(padded, axis, first, first + um_least(to - from, period), 1);
}

typedef bool band_action(um_tensor *band, um_tensor *source);

static bool for_each_band(um_tensor *padded, int axis, extent along, int64_t mode, um_tensor *value,
                          band_action *act)
{
    int64_t longest = mode == UM_PAD_CIRCULAR ? along.stop - along.start : along.end;
    bool ok = padded != NULL;
    for (int64_t low = along.start, high = along.stop; ok && (low > 0 || high < along.end);) {
        int64_t from = low > 0 ? um_most(low - longest, 0) : high;
        int64_t to = low > 0 ? low : um_least(high + longest, along.end);
        um_frame frame = um_frame_open();
        ok = act(um_slice(padded, axis, from, to, 1),
                 mode == UM_PAD_CONSTANT ? value : source_of(padded, axis, along, from, to, mode));
        um_frame_close(frame);
        low = um_least(low, from);
        high = um_most(high, to);
    }
    return ok;
}

/* Room for x and its borders, in x's order of axes if that is channels-last. */
static um_tensor *room_for(const um_tensor *x, um_ints widths)
{
    bool last = stored_channels_last(x);
    um_shape shape = x->shape;
    for (int axis = 0; axis < shape.rank; axis++) {
        int place = !last || axis == 0 ? axis : axis == 1 ? shape.rank - 1 : axis - 1;
        shape.dims[place] = extent_of(&x->shape, widths, axis).end;
    }
    um_tensor *room = um_empty(um_dims(&shape), x->dtype);
    return last ? channels_to_first(room) : room;
}

/* Each axis copies the finished borders of those before it, which fills the corners. */
static bool compose_pad(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *value = um_reshape(call->in[1], UM_NO_INTS);
    um_ints widths = call->attr[WIDTHS].ints;
    um_tensor *padded = room_for(x, widths);
    bool ok = value && um_copy_elements(inside(padded, &x->shape, widths, 0), x);
    for (int axis = 0; ok && padded->numel > 0 && axis < x->shape.rank; axis++)
        ok = for_each_band(inside(padded, &x->shape, widths, axis + 1), axis,
                           extent_of(&x->shape, widths, axis), call->attr[MODE].integer, value,
                           um_copy_elements);
    for (int axis = 0; ok && axis < x->shape.rank; axis++) {
        int64_t start = um_most(-widths.at[2L * axis], 0), dim = call->meta->shape.dims[axis];
        if (dim != padded->shape.dims[axis])
            ok = (padded = um_slice(padded, axis, start, start + dim, 1)) != NULL;
    }
    *result = padded;
    return ok;
}

static bool add_back(um_tensor *band, um_tensor *source)
{
    return band && source && um_copy_(source, um_add(source, um_sum_to(band, &source->shape)));
}

static um_tensor *vjp_pad(const um_vjp *v, int input)
{
    const um_shape *inner = &um_input_meta(v, input)->shape;
    um_ints widths = v->attr[WIDTHS].ints;
    int64_t mode = v->attr[MODE].integer, cropped[2 * UM_MAX_RANK];
    bool copies = mode != UM_PAD_CONSTANT;
    for (int64_t i = 0; i < widths.count; i++) {
        cropped[i] = um_most(-widths.at[i], 0);
        copies = copies || cropped[i] > 0;
    }
    um_tensor *grad = v->grad;
    if (copies)
        grad = um_pad(grad, um_integer(0), (um_ints){cropped, widths.count}, UM_PAD_CONSTANT);
    bool has_bands = grad && grad->numel > 0 && mode != UM_PAD_CONSTANT;
    for (int axis = inner->rank - 1; has_bands && axis >= 0; axis--)
        if (!for_each_band(inside(grad, inner, widths, axis + 1), axis,
                           extent_of(inner, widths, axis), mode, NULL, add_back))
            return NULL;
    return inside(grad, inner, widths, 0);
}

UM_OP(pad, .inputs = 2, .attrs = {{"widths", UM_ATTR_INTS}, {"mode", UM_ATTR_INTEGER}},
      .infer = infer_pad, .compose = compose_pad, .vjp = vjp_pad, .constants = UM_IN(1));

um_tensor *um_pad(um_tensor *x, um_tensor *value, um_ints widths, um_pad_mode mode)
{
    return um_apply_one(&um_op_pad, UM_TENSORS(x, value),
                        UM_ATTRS({.ints = widths}, {.integer = mode}));
}

const um_op *const um_pad_ops[] = {&um_op_pad, NULL};

/* Operators that show a tensor, or a part of it, in another shape. */
#include "graph/array.h"
#include "ops/arrange.h"
#include "paddle/operators/create.h"

static bool pass_on(um_operation *o)
{
    um_attr_int(o, "dst_place_type", 0); /* umiak has only the CPU */
    return um_give(o, "Out", um_in(o, "X"));
}

/* The library never prints, so the attributes, which only say what to print, change nothing. */
static bool print(um_operation *o)
{
    o->attrs_read = UINT64_MAX;
    return um_give(o, "Out", um_in(o, "In"));
}

static bool reshape(um_operation *o)
{
    um_ints shape = um_ints_from(o, "ShapeTensor", "Shape", "shape");
    return !o->failed && um_give(o, "Out", um_reshape(um_in(o, "X"), shape));
}

/* A matrix whose rows are the axes before `axis`. */
static bool flatten_to_matrix(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    int axis = um_axis_from(o, NULL, "axis", 1);
    if (o->failed)
        return false;
    if (axis < 0 || axis > x->shape.rank)
        return um_invalid("the shape %s cannot be cut at axis %d", UM_SHAPE_TEXT(x->shape), axis);
    x = axis == x->shape.rank ? um_unsqueeze(x, UM_INTS(-1)) : um_flatten(x, axis, -1);
    return um_give(o, "Out", axis == 0 ? um_unsqueeze(x, UM_INTS(0)) : um_flatten(x, 0, axis - 1));
}

static bool flatten(um_operation *o)
{
    int first = um_axis_from(o, NULL, "start_axis", 1),
        last = um_axis_from(o, NULL, "stop_axis", 1);
    return um_give(o, "Out", um_flatten(um_in(o, "X"), first, last));
}

static bool squeeze(um_operation *o)
{
    return um_give(o, "Out", um_squeeze(um_in(o, "X"), um_attr_ints(o, "axes", UM_NO_INTS)));
}

static bool unsqueeze(um_operation *o)
{
    um_ints axes = um_ints_from(o, "AxesTensorList", "AxesTensor", "axes");
    return um_give(o, "Out", um_unsqueeze(um_in(o, "X"), axes));
}

static bool transpose(um_operation *o)
{
    um_attr_text(o, "data_format", NULL); /* a hint for oneDNN */
    return um_give(o, "Out", um_transpose(um_in(o, "X"), um_attr_ints(o, "axis", UM_NO_INTS)));
}

static bool expand(um_operation *o)
{
    um_ints shape = um_ints_from(o, "expand_shapes_tensor", "Shape", "shape");
    return !o->failed && um_give(o, "Out", um_expand(um_in(o, "X"), shape));
}

static bool expand_as(um_operation *o)
{
    um_ints shape = um_attr_ints(o, "target_shape", UM_NO_INTS);
    const char *slot = um_in_or_null(o, "target_tensor") ? "target_tensor" : "Y"; /* in 2.0 */
    um_tensor *like = um_in_or_null(o, slot) ? um_in_sized(o, slot) : NULL;
    return !o->failed &&
           um_give(o, "Out", um_expand(um_in(o, "X"), like ? um_dims(&like->shape) : shape));
}

static bool give_broadcast(um_operation *o, um_tensors list)
{
    um_shape shape = {0};
    for (int i = 0; i < list.count; i++)
        if (!um_present(list.at[i]) || !um_broadcast(&shape, &list.at[i]->shape))
            return false;
    if (um_span(&shape, 0, shape.rank) < 0)
        return um_fail(UM_UNIMPLEMENTED, "umiak lacks unknown dims of 'X' outside a loaded model");
    for (int i = 0; i < list.count; i++)
        um_give(o, "Out", um_expand(list.at[i], um_dims(&shape)));
    return !o->failed;
}

static bool broadcast_tensors(um_operation *o)
{
    return give_broadcast(o, um_in_some(o, "X"));
}

static bool meshgrid(um_operation *o)
{
    um_tensors lines = um_in_some(o, "X");
    if (lines.count > UM_MAX_RANK)
        return um_invalid("a grid cannot have %d axes", lines.count);
    for (int i = 0; i < lines.count; i++) {
        lines.at[i] = um_flatten(lines.at[i], 0, -1);
        for (int later = i + 1; later < lines.count; later++)
            lines.at[i] = um_unsqueeze(lines.at[i], UM_INTS(-1));
    }
    return give_broadcast(o, lines);
}

/* ---- Parts ---- */

static int count_below(um_ints list, int64_t limit)
{
    int count = 0;
    for (int64_t i = 0; i < list.count; i++)
        count += list.at[i] < limit;
    return count;
}

static int64_t clamped(int64_t bound, int64_t size)
{
    return um_least(um_most(bound < 0 ? bound + size : bound, 0), size);
}

static bool contains(um_ints list, int64_t item)
{
    for (int64_t i = 0; i < list.count; i++)
        if (list.at[i] == item)
            return true;
    return false;
}

/* Python's slices, but for two stops: -1 going backwards is before the first element, and 0 ends
 * the single index -1. No steps mean steps of 1. */
static um_tensor *part_of(um_operation *o, um_tensor *x, um_ints steps, um_ints dropped)
{
    um_ints axes = um_attr_ints(o, "axes", UM_NO_INTS);
    um_ints starts = um_ints_from(o, "StartsTensorList", "StartsTensor", "starts");
    um_ints stops = um_ints_from(o, "EndsTensorList", "EndsTensor", "ends");
    if (o->failed || !x)
        return NULL;
    if (axes.count > x->shape.rank || dropped.count > x->shape.rank || starts.count != axes.count ||
        stops.count != axes.count || (steps.count && steps.count != axes.count)) {
        um_error_set(
            UM_INVALID_ARGUMENT, "the bounds %s and %s do not fit the axes %s of the shape %s",
            UM_INTS_TEXT(starts), UM_INTS_TEXT(stops), UM_INTS_TEXT(axes), UM_SHAPE_TEXT(x->shape));
        return NULL;
    }
    for (int64_t i = 0; i < axes.count; i++) {
        int64_t start = starts.at[i], stop = stops.at[i], step = steps.count ? steps.at[i] : 1;
        int axis;
        if (!um_axis(axes.at[i], x->shape.rank, &axis))
            return NULL;
        if (step < 0 && stop == -1)
            stop = -INT64_MAX;
        else if (step > 0 && start == -1 && stop == 0 && contains(dropped, axes.at[i]))
            stop = INT64_MAX;
        if (!(x = um_slice(x, axis, start, stop, um_most(step, -INT64_MAX))))
            return NULL;
    }
    um_tensor *part = dropped.count ? um_squeeze(x, dropped) : x;
    if (part && part->shape.rank != x->shape.rank - dropped.count) {
        um_error_set(UM_OUT_OF_RANGE, "a part of shape %s cannot lose the axes %s",
                     UM_SHAPE_TEXT(x->shape), UM_INTS_TEXT(dropped));
        return NULL;
    }
    return part;
}

/* A Python list in a converted function is a tensor array, and is sliced as it was. */
static um_tensor *items_of(um_operation *o, const um_tensor *array, bool only_one)
{
    um_items items;
    um_attr_fixed(o, "axes", 0);
    um_ints start = um_ints_from(o, "StartsTensorList", "StartsTensor", "starts");
    um_ints stop = um_ints_from(o, "EndsTensorList", "EndsTensor", "ends");
    if (o->failed || !um_array_items(array, false, &items))
        return NULL;
    if (start.count == 1 && stop.count == 1) {
        int64_t first = clamped(*start.at, items.count), end = clamped(*stop.at, items.count);
        if (!only_one)
            return um_array_of((um_items){items.at + first, (int)um_most(end - first, 0)});
        if (first < items.count)
            return items.at[first];
    }
    um_error_set(UM_OUT_OF_RANGE, "the bounds %s and %s do not fit an array of %d items",
                 UM_INTS_TEXT(start), UM_INTS_TEXT(stop), items.count);
    return NULL;
}

static bool slice(um_operation *o)
{
    um_tensor *x = um_in(o, "Input");
    um_ints dropped = um_attr_ints(o, "decrease_axis", UM_NO_INTS);
    if (x && um_is_array(x))
        return um_give(o, "Out", items_of(o, x, dropped.count > 0));
    return um_give(o, "Out", part_of(o, x, UM_NO_INTS, dropped));
}

static bool strided_slice(um_operation *o)
{
    um_ints steps = um_ints_from(o, "StridesTensorList", "StridesTensor", "strides");
    um_ints dropped = um_attr_ints(o, "decrease_axis", UM_NO_INTS);
    return um_give(o, "Out", part_of(o, um_in(o, "Input"), steps, dropped));
}

/* x[index] = value, on a copy. "none_axes" are the axes of x before which the index has a None. */
static bool set_value(um_operation *o)
{
    um_tensor *result = um_clone(um_in(o, "Input")), *value = um_in_or_null(o, "ValueTensor");
    um_ints steps = um_ints_from(o, "StepsTensorList", "StepsTensor", "steps");
    um_ints dropped = um_attr_ints(o, "decrease_axes", UM_NO_INTS);
    um_ints added = um_attr_ints(o, "none_axes", UM_NO_INTS);
    um_attr_int(o, "dtype", -1); /* that of the input */
    um_tensor *part = part_of(o, result, steps, dropped);
    for (int64_t i = 0; part && i < added.count; i++) {
        int64_t axis = um_least(um_most(added.at[i], 0), result->shape.rank);
        part = um_unsqueeze(part, UM_INTS(axis - count_below(dropped, axis) + i));
    }
    if (!part)
        return false;
    value = value ? value : um_saved_values(o, result->dtype);
    while (value && value->shape.rank > part->shape.rank && value->shape.dims[0] == 1)
        value = um_select(value, 0, 0);
    return um_copy_(part, value) && um_give(o, "Out", result);
}

/* A size of -1 takes the rest of its axis. */
static bool crop(um_operation *o)
{
    um_tensor *x = um_in_sized(o, "X"), *like = um_in_or_null(o, "Y");
    um_ints sizes = um_ints_from(o, "ShapeTensor", "Shape", "shape");
    um_ints offsets = um_ints_from(o, "OffsetsTensor", "Offsets", "offsets");
    like = like ? um_in_sized(o, "Y") : NULL;
    if (o->failed)
        return false;
    const um_shape *shape = &x->shape;
    sizes = like ? um_dims(&like->shape) : sizes;
    bool fits = sizes.count == shape->rank && (offsets.count == 0 || offsets.count == shape->rank);
    for (int axis = 0; fits && axis < shape->rank; axis++) {
        int64_t start = offsets.count ? offsets.at[axis] : 0, size = sizes.at[axis];
        fits = start >= 0 && start <= shape->dims[axis] && size >= -1 &&
               size <= shape->dims[axis] - start;
        x = fits ? um_slice(x, axis, start, size == -1 ? INT64_MAX : start + size, 1) : x;
    }
    return fits ? um_give(o, "Out", x)
                : um_invalid("the sizes %s at %s do not fit the shape %s", UM_INTS_TEXT(sizes),
                             UM_INTS_TEXT(offsets), UM_SHAPE_TEXT(*shape));
}

const um_operator um_view_operators[] = {
    {"assign", pass_on, NULL},
    {"print", print, NULL},
    {"share_data", pass_on, NULL},
    {"memcpy", pass_on, NULL},
    {"memcpy_d2h", pass_on, NULL},
    {"memcpy_h2d", pass_on, NULL},
    {"reshape", reshape, NULL},
    {"reshape2", reshape, NULL},
    {"flatten", flatten_to_matrix, NULL},
    {"flatten2", flatten_to_matrix, NULL},
    {"flatten_contiguous_range", flatten, NULL},
    {"squeeze", squeeze, NULL},
    {"squeeze2", squeeze, NULL},
    {"unsqueeze", unsqueeze, NULL},
    {"unsqueeze2", unsqueeze, NULL},
    {"transpose", transpose, NULL},
    {"transpose2", transpose, NULL},
    {"expand_v2", expand, NULL},
    {"expand_as_v2", expand_as, NULL},
    {"broadcast_tensors", broadcast_tensors, NULL},
    {"meshgrid", meshgrid, NULL},
    {"slice", slice, NULL},
    {"strided_slice", strided_slice, NULL},
    {"set_value", set_value, NULL},
    {"crop", crop, NULL},
    {"crop_tensor", crop, NULL},
    {0},
};

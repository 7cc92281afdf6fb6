/* Operators that join, split, repeat, move and pad. */
#include "ops/arrange.h"

#include "ops/spatial.h"
#include "paddle/operation.h"
#include "umiak/levels.h"

/* Images that have their channels adjacent stay so, since a convolution is likely to follow. */
static um_tensor *concat_as_stored(um_tensors parts, int axis)
{
    bool are_images = axis == 1;
    for (int i = 0; are_images && i < parts.count; i++) {
        um_shape shape = parts.at[i]->shape;
        shape.dims[1] = parts.at[0]->shape.dims[1];
        are_images = !um_is_symbolic(parts.at[i]) && stored_channels_last(parts.at[i]) &&
                     um_shapes_equal(&shape, &parts.at[0]->shape);
    }
    if (!are_images)
        return um_concat(parts.at, parts.count, axis);
    for (int i = 0; i < parts.count; i++)
        parts.at[i] = channels_to_last(parts.at[i]);
    return channels_to_first(um_concat(parts.at, parts.count, -1));
}

static bool concat(um_operation *o)
{
    um_tensors parts = um_in_some(o, "X");
    int axis = um_axis_from(o, "AxisTensor", "axis", 0);
    if (o->failed)
        return false;
    if (axis == 0 && parts.at[0]->is.lod)
        return um_give(o, "Out", um_concat_batches(parts.at, parts.count));
    return um_give(o, "Out", concat_as_stored(parts, axis));
}

static bool stack(um_operation *o)
{
    um_tensors parts = um_in_some(o, "X");
    int axis = um_axis_from(o, NULL, "axis", 0);
    return !o->failed && um_give(o, "Y", um_stack(parts.at, parts.count, axis));
}

static bool check_parts(const um_operation *o, const char *slot, int64_t count)
{
    return um_dims_agree(count, um_wanted(o, slot)) ||
           um_invalid("its output '%s' holds %d variables for %" PRId64 " parts", slot,
                      um_wanted(o, slot), count);
}

static bool split(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    int axis = um_axis_from(o, "AxisTensor", "axis", 0);
    um_ints sizes = um_ints_from(o, "SectionsTensorList", NULL, "sections");
    int64_t equal = um_attr_int(o, "num", 0), count = equal > 0 ? equal : sizes.count;
    if (o->failed || !check_parts(o, "Out", count))
        return false;
    if (equal > 0) {
        int64_t *shares = um_operation_room(o, count, sizeof *shares);
        for (int64_t i = 0; shares && i < count; i++)
            shares[i] = -1;
        sizes = (um_ints){shares, count};
    }
    um_tensor **parts = um_operation_room(o, count, sizeof(um_tensor *));
    bool ok = parts && um_split(x, sizes, axis, parts);
    for (int64_t i = 0; ok && i < count; i++)
        ok = um_give(o, "Out", parts[i]);
    return ok;
}

static bool give_slices(um_operation *o, const char *slot)
{
    um_tensor *x = um_in(o, "X");
    int axis = um_axis_from(o, NULL, "axis", 0), count = um_wanted(o, slot);
    bool ok = !o->failed && um_check_rank(x, 1, UM_MAX_RANK, "the input") &&
              um_axis(axis, x->shape.rank, &axis) && check_parts(o, slot, x->shape.dims[axis]);
    for (int i = 0; ok && i < count; i++)
        ok = um_give(o, slot, um_select(x, axis, i));
    return ok;
}

static bool unbind(um_operation *o)
{
    return give_slices(o, "Out");
}

static bool unstack(um_operation *o)
{
    int64_t count = um_attr_int(o, "num", 0);
    return (count <= 0 || check_parts(o, "Y", count)) && give_slices(o, "Y");
}

/* ---- Repeating and moving ---- */

static bool tile(um_operation *o)
{
    um_ints times = um_ints_from(o, "repeat_times_tensor", "RepeatTimes", "repeat_times");
    return um_give(o, "Out", um_repeat(um_in(o, "X"), times));
}

/* fluid's expand and expand_as tile. */
static bool old_expand(um_operation *o)
{
    um_ints times = um_ints_from(o, "expand_times_tensor", "ExpandTimes", "expand_times");
    return um_give(o, "Out", um_repeat(um_in(o, "X"), times));
}

static bool old_expand_as(um_operation *o)
{
    um_tensor *x = um_in_sized(o, "X"), *like = um_in_sized(o, "target_tensor");
    if (o->failed || !um_check_rank(like, x->shape.rank, x->shape.rank, "the target"))
        return false;
    um_shape times = like->shape;
    for (int axis = 0; axis < times.rank; axis++) {
        if (x->shape.dims[axis] == 0 || times.dims[axis] % x->shape.dims[axis] != 0)
            return um_invalid("the shape %s does not tile %s", UM_SHAPE_TEXT(x->shape),
                              UM_SHAPE_TEXT(like->shape));
        times.dims[axis] /= x->shape.dims[axis];
    }
    return um_give(o, "Out", um_repeat(x, um_dims(&times)));
}

static bool repeat_interleave(um_operation *o)
{
    um_tensor *each = um_in_or_null(o, "RepeatsTensor");
    um_tensor *all = um_integer(um_attr_int(o, "Repeats", 0));
    int axis = um_axis_from(o, NULL, "dim", 0);
    return um_give(o, "Out", um_repeat_interleave(um_in(o, "X"), each ? each : all, axis));
}

/* "axis" was "dims" in 1.8. */
static um_ints axes_to_move(um_operation *o)
{
    return um_attr_ints(o, "axis", um_attr_ints(o, "dims", UM_NO_INTS));
}

static bool flip(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    um_ints axes = axes_to_move(o);
    return um_give(o, "Out", axes.count ? um_flip(x, axes) : x);
}

static bool roll(um_operation *o)
{
    um_ints shifts = um_ints_from(o, NULL, "ShiftsTensor", "shifts");
    return um_give(o, "Out", um_roll(um_in(o, "X"), shifts, axes_to_move(o)));
}

static bool triangle(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    int64_t diagonal = um_attr_int(o, "diagonal", 0);
    return um_give(o, "Out", (um_attr_int(o, "lower", false) ? um_tril : um_triu)(x, diagonal));
}

static bool give_triangle_places(um_operation *o, um_tensor *(*keep)(um_tensor *, int64_t),
                                 const char *rows, const char *columns)
{
    um_ints shape = UM_INTS(um_attr_int(o, rows, 0), um_attr_int(o, columns, 0));
    um_tensor *mask = keep(um_full(shape, um_boolean(true), UM_BOOL), um_attr_int(o, "offset", 0));
    um_tensor *places = um_swap_axes(um_nonzero(mask), 0, 1);
    return um_give(o, "out", um_cast(places, um_attr_dtype(o, "dtype", UM_INT64)));
}

static bool tril_indices(um_operation *o)
{
    return give_triangle_places(o, um_tril, "rows", "cols");
}

static bool triu_indices(um_operation *o)
{
    return give_triangle_places(o, um_triu, "row", "col");
}

/* ---- Padding ---- */

static bool pad(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *value = um_number(um_attr_real(o, "pad_value", 0));
    return um_give(o, "Out",
                   um_pad(x, value, um_attr_ints(o, "paddings", UM_NO_INTS), UM_PAD_CONSTANT));
}

static bool pad_like(um_operation *o)
{
    um_tensor *like = um_in_sized(o, "X"), *y = um_in_sized(o, "Y");
    um_tensor *value = um_number(um_attr_real(o, "pad_value", 0));
    if (o->failed || !um_check_rank(y, like->shape.rank, like->shape.rank, "Y"))
        return false;
    int64_t widths[2 * UM_MAX_RANK] = {0};
    for (int axis = 0; axis < y->shape.rank; axis++)
        widths[2L * axis + 1] = like->shape.dims[axis] - y->shape.dims[axis];
    return um_give(o, "Out",
                   um_pad(y, value, (um_ints){widths, 2L * y->shape.rank}, UM_PAD_CONSTANT));
}

/* `formats` are channels first and last, and `modes` are in the order of um_pad_mode. pad2d lists
 * its axes from the first, and pad3d from the last. */
static bool pad_image(um_operation *o, int axes, const char *value_name, const char *const *formats,
                      const char *const *modes)
{
    um_tensor *x = um_in(o, "X"), *value = um_number(um_attr_real(o, value_name, 0));
    um_ints given = um_ints_from(o, NULL, "Paddings", "paddings");
    int first = 2 - um_attr_word(o, "data_format", formats, 0);
    um_pad_mode mode = (um_pad_mode)um_attr_word(o, "mode", modes, UM_PAD_CONSTANT);
    if (o->failed || !um_check_rank(x, axes + 2, axes + 2, "the input"))
        return false;
    if (given.count != 2L * axes)
        return um_invalid("%d widths are needed, not %s", 2 * axes, UM_INTS_TEXT(given));
    int64_t widths[2 * UM_MAX_RANK] = {0};
    for (int i = 0; i < 2 * axes; i++)
        widths[2 * (first + (axes == 2 ? i / 2 : axes - 1 - i / 2)) + i % 2] = given.at[i];
    return um_give(o, "Out", um_pad(x, value, (um_ints){widths, 2L * x->shape.rank}, mode));
}

static bool pad2d(um_operation *o)
{
    static const char *const formats[] = {"NCHW", "NHWC", NULL};
    static const char *const modes[] = {"constant", "reflect", "edge", NULL};
    return pad_image(o, 2, "pad_value", formats, modes);
}

static bool pad3d(um_operation *o)
{
    static const char *const formats[] = {"NCDHW", "NDHWC", NULL};
    static const char *const modes[] = {"constant", "reflect", "replicate", "circular", NULL};
    return pad_image(o, 3, "value", formats, modes);
}

const um_operator um_arrange_operators[] = {
    {"concat", concat, NULL},
    {"stack", stack, NULL},
    {"split", split, NULL},
    {"unbind", unbind, NULL},
    {"unstack", unstack, NULL},
    {"tile", tile, NULL},
    {"expand", old_expand, NULL},
    {"expand_as", old_expand_as, NULL},
    {"repeat_interleave", repeat_interleave, NULL},
    {"flip", flip, NULL},
    {"reverse", flip, NULL},
    {"roll", roll, NULL},
    {"tril_triu", triangle, NULL},
    {"tril_indices", tril_indices, NULL},
    {"triu_indices", triu_indices, NULL},
    {"pad", pad, NULL},
    {"pad_constant_like", pad_like, NULL},
    {"pad2d", pad2d, NULL},
    {"pad3d", pad3d, NULL},
    {0},
};

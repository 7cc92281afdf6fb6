/* Savers of views, and of writes through them. */
#include <string.h>

#include "paddle/saving.h"

static bool save_reshape(um_saving *s, const um_saved_call *c)
{
    um_late_list shape = um_list_of(c, 0);
    if (shape.count == 0 && s->request->for_fluid)
        shape.items[shape.count++] = 1;
    return um_emit(s, "reshape2", IN("X", c->call.in[0]),
                   INS("ShapeTensor", shape.tensors, shape.n_tensors), OUT("Out", *c->call.out),
                   SPARE("XShape"), INTS("shape", ITEMS(shape)));
}

static bool save_flatten(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *out = *c->call.out;
    const int64_t *axes = c->call.attr->ints.at;
    int first, last;
    if (!um_axis(axes[0], x->shape.rank, &first) || !um_axis(axes[1], x->shape.rank, &last))
        return false;
    int64_t dims[UM_MAX_RANK];
    bool is_known = true;
    for (int axis = 0; axis < out->shape.rank; axis++) {
        dims[axis] = axis < first ? 0 : axis == first ? -1 : out->shape.dims[axis];
        is_known = is_known && (axis <= first || dims[axis] > 0);
    }
    if (s->request->for_fluid && is_known)
        return um_save_as(s, c, 0, um_reshape(x, (um_ints){dims, out->shape.rank}));
    return um_emit(s, "flatten_contiguous_range", IN("X", x), OUT("Out", out), SPARE("XShape"),
                   INTEGER("start_axis", first), INTEGER("stop_axis", last));
}

static bool save_axes(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, c->type, IN("X", c->call.in[0]), OUT("Out", *c->call.out), SPARE("XShape"),
                   INTS("axes", c->call.attr->ints));
}

/* What is 0-d here has a dim already in Paddle 1. */
static bool save_unsqueeze(um_saving *s, const um_saved_call *c)
{
    if (c->call.in[0]->shape.rank > 0)
        return save_axes(s, c);
    return um_save_as(s, c, 0, um_reshape(c->call.in[0], um_dims(&c->call.out[0]->shape)));
}

static bool save_transpose(um_saving *s, const um_saved_call *c)
{
    um_late_list order = um_list_of(c, 0);
    for (int i = 0; i < order.count; i++)
        order.items[i] += order.items[i] < 0 ? order.count : 0;
    return um_emit(s, "transpose2", IN("X", c->call.in[0]), OUT("Out", *c->call.out),
                   SPARE("XShape"), INTS("axis", ITEMS(order)));
}

static bool save_expand(um_saving *s, const um_saved_call *c)
{
    um_late_list shape = um_list_of(c, 0);
    return um_emit(s, "expand_v2", IN("X", c->call.in[0]),
                   INS("expand_shapes_tensor", shape.tensors, shape.n_tensors),
                   OUT("Out", *c->call.out), INTS("shape", ITEMS(shape)));
}

static bool save_tile(um_saving *s, const um_saved_call *c)
{
    um_late_list times = um_list_of(c, 0);
    bool is_old = s->request->for_fluid && times.count == c->call.in[0]->shape.rank;
    return um_emit(
        s, is_old ? "expand" : "tile", IN("X", c->call.in[0]),
        INS(is_old ? "expand_times_tensor" : "repeat_times_tensor", times.tensors, times.n_tensors),
        OUT("Out", *c->call.out), INTS(is_old ? "expand_times" : "repeat_times", ITEMS(times)));
}

/* The bounds along one axis. They are tensors too if any of them is late. */
typedef struct {
    int axis;
    int64_t start, stop, step;
    um_tensor *starts, *stops;
    bool drops_axis;
} span;

static bool read_span(const um_saved_call *c, int attr, bool is_select, span *to)
{
    const int64_t *given = c->call.attr[attr].ints.at;
    int64_t start = um_late_source(c, attr, 1) ? 0 : um_within_int32(given[1]);
    int64_t stop = !is_select ? um_within_int32(given[2]) : start == -1 ? INT32_MAX : start + 1;
    *to =
        (span){0, start, stop, is_select ? 1 : um_within_int32(given[3]), .drops_axis = is_select};
    if (c->n_late) {
        to->starts = um_integer_operand(c, attr, 1, UM_INT32);
        to->stops = is_select ? um_add(to->starts, um_integer(1))
                              : um_integer_operand(c, attr, 2, UM_INT32);
        if (is_select) /* the last item's stop is not 0 */
            to->stops =
                um_add(to->stops, um_multiply(um_cast(um_equal(to->stops, um_integer(0)), UM_INT32),
                                              um_integer(INT32_MAX)));
        to->start = to->stop = -1;
    }
    return um_axis(given[0], c->call.in[0]->shape.rank, &to->axis);
}

static bool is_fixed_span(const um_saved_call *c, int attr)
{
    return !um_late_source(c, attr, 0) && !um_late_source(c, attr, 3);
}

static bool save_part(um_saving *s, const um_saved_call *c)
{
    span p;
    if (!is_fixed_span(c, 0))
        return um_save_own(s, c);
    if (!read_span(c, 0, c->call.op != &um_op_slice, &p))
        return false;
    return um_emit(s, p.step == 1 ? "slice" : "strided_slice", IN("Input", c->call.in[0]),
                   IN_IF(c->n_late, "StartsTensorList", p.starts),
                   IN_IF(c->n_late, "EndsTensorList", p.stops), OUT("Out", *c->call.out),
                   INTS("axes", UM_INTS(p.axis)), INTS("starts", UM_INTS(p.start)),
                   INTS("ends", UM_INTS(p.stop)), INTS("infer_flags", UM_INTS(c->n_late ? -1 : 1)),
                   INTS("decrease_axis", p.drops_axis ? UM_INTS(p.axis) : UM_NO_INTS)) &&
           (p.step == 1 || um_emit_more(s, (um_part)INTS("strides", UM_INTS(p.step))));
}

static bool shows_all(const um_op *view)
{
    static const char *const names[] = {"alias",   "reshape",   "flatten",
                                        "squeeze", "unsqueeze", "transpose"};
    for (int i = 0; i < UM_COUNT(names); i++)
        if (strcmp(view->name, names[i]) == 0)
            return true;
    return false;
}

/* `value` is written over a view of all of x, and that view is undone. */
static um_tensor *written_through(um_tensor *x, um_tensor *value, const um_attr *attrs)
{
    um_tensor *dims[UM_MAX_RANK];
    int64_t back[UM_MAX_RANK];
    int rank = x->shape.rank;
    value = um_view_scatter(um_apply_one(attrs[0].op, &x, 1, &attrs[1]), value, NULL, UM_NO_INTS);
    if (strcmp(attrs[0].op->name, "transpose") == 0) {
        for (int axis = 0; axis < rank; axis++)
            back[(attrs[1].ints.at[axis] + rank) % rank] = axis;
        return um_transpose(value, (um_ints){back, rank});
    }
    for (int axis = 0; axis < rank; axis++)
        dims[axis] = um_dim_of(x, axis);
    return um_shaped_by("reshape", value, dims, rank);
}

/* What a write in place leaves of a tensor. */
static bool save_view_scatter(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *value = c->call.in[1];
    const um_op *view = c->call.attr->op;
    if (!view && x->dtype != UM_BOOL)
        return um_save_as(s, c, 0,
                          um_add(um_full_like(x, um_integer(0), x->dtype), um_as(value, x->dtype)));
    if (view && shows_all(view) && !c->n_late)
        return um_save_as(s, c, 0, written_through(x, value, c->call.attr));
    bool is_select = view == um_op_named("select");
    if (!(is_select || view == &um_op_slice) || !is_fixed_span(c, 1))
        return um_save_own(s, c);
    span p;
    return read_span(c, 1, is_select, &p) &&
           um_emit(s, "set_value", IN("Input", x), IN("ValueTensor", um_as(value, x->dtype)),
                   IN_IF(c->n_late, "StartsTensorList", p.starts),
                   IN_IF(c->n_late, "EndsTensorList", p.stops), OUT("Out", *c->call.out),
                   DTYPE("dtype", x->dtype), INTS("axes", UM_INTS(p.axis)),
                   INTS("starts", UM_INTS(p.start)), INTS("ends", UM_INTS(p.stop)),
                   INTS("steps", UM_INTS(p.step)), INTS("none_axes", UM_NO_INTS),
                   INTS("decrease_axes", is_select ? UM_INTS(p.axis) : UM_NO_INTS));
}

const um_saver um_view_savers[] = {
    {"reshape", save_reshape, .late = UM_FIRST_ATTR},
    {"flatten", .save = save_flatten},
    {"squeeze", save_axes, .type = "squeeze2"},
    {"unsqueeze", save_unsqueeze, .type = "unsqueeze2"},
    {"transpose", .save = save_transpose},
    {"expand", save_expand, .late = UM_FIRST_ATTR},
    {"tile", save_tile, .late = UM_FIRST_ATTR},
    {"slice", save_part, .late = UM_FIRST_ATTR},
    {"select", save_part, .late = UM_FIRST_ATTR},
    {"view_scatter", save_view_scatter, .late = UM_SECOND_ATTR},
    {0},
};

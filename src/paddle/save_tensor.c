/* Savers of the ops that make, view, join, index and sort tensors, and of tensor arrays. */
#include <math.h>
#include <string.h>

#include "graph/array.h"
#include "paddle/saving.h"

/* A tensor for each item of a list attribute if any is late, and else none. Paddle reads the
 * attribute too, in which -1 stands for a late item. */
typedef struct {
    um_tensor *tensors[UM_MAX_RANK];
    int64_t items[UM_MAX_RANK];
    int n_tensors, count;
} late_list;

static late_list list_of(const um_saved_call *c, int attr)
{
    um_ints given = c->call.attr[attr].ints;
    late_list list = {.count = (int)um_least(given.count, UM_MAX_RANK)};
    list.n_tensors = c->n_late ? list.count : 0;
    for (int i = 0; i < list.count; i++)
        list.items[i] = um_late_source(c, attr, i) ? -1 : given.at[i];
    for (int i = 0; i < list.n_tensors; i++)
        list.tensors[i] = um_integer_operand(c, attr, i, UM_INT32);
    return list;
}

#define ITEMS(list) ((um_ints){(list).items, (list).count})

/* ---- Making and copying ---- */

static bool fill(um_saving *s, const um_saved_call *c, um_tensor *value)
{
    um_tensor *out = *c->call.out;
    bool is_number = value && value->is.weak && value->dtype != UM_COMPLEX128;
    late_list shape = list_of(c, 0);
    um_tensor *filled = is_number ? out : um_value_like(s, out);
    if (!value || !um_emit_fill(s, filled, is_number ? value : um_integer(0), ITEMS(shape),
                                (um_tensors){shape.tensors, shape.n_tensors}))
        return false;
    if (is_number)
        return true;
    value = um_reshape(um_as(value, out->dtype), out->shape.rank ? UM_INTS(1) : UM_NO_INTS);
    return um_save_as(s, c, 0, (out->dtype == UM_BOOL ? um_logical_or : um_add)(filled, value));
}

static bool save_full(um_saving *s, const um_saved_call *c)
{
    return fill(s, c, c->call.in[0]);
}

static bool save_empty(um_saving *s, const um_saved_call *c)
{
    return fill(s, c, um_integer(0));
}

static bool save_full_like(um_saving *s, const um_saved_call *c)
{
    um_tensor *out = *c->call.out, *value = c->call.in[1];
    um_scalar number = {0};
    bool fits = value->is.weak && um_scalar_of(value, &number) && number.imag == 0 &&
                (double)(float)number.real == number.real && fabs(number.real) < 0x1p24;
    um_tensor *filled = fits ? out : um_value_like(s, out);
    if (!um_emit(s, "fill_any_like", IN("X", c->call.in[0]), OUT("Out", filled),
                 REAL("value", fits ? number.real : 0), DTYPE("dtype", out->dtype)))
        return false;
    if (fits)
        return true;
    value = um_full(out->shape.rank ? UM_INTS(1) : UM_NO_INTS, value, out->dtype);
    return um_save_as(s, c, 0, (out->dtype == UM_BOOL ? um_logical_or : um_add)(filled, value));
}

static bool save_arange(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in, *bounds[3], *out = *c->call.out;
    bool are_whole = um_kind_of(um_promote_operands(in, 3)) <= UM_KIND_INTEGER;
    um_dtype dtype = are_whole ? UM_INT64 : UM_FLOAT64;
    for (int i = 0; i < 3; i++)
        bounds[i] = in[i]->is.weak ? um_full(UM_INTS(1), in[i], dtype)
                                   : um_reshape(um_as(in[i], dtype), UM_INTS(1));
    um_tensor *range = um_value_like(s, um_declared(dtype, um_dims(&out->shape), 0));
    return um_emit(s, "range", IN("Start", bounds[0]), IN("End", bounds[1]), IN("Step", bounds[2]),
                   OUT("Out", range)) &&
           um_save_as(s, c, 0, um_as(range, out->dtype));
}

static bool save_shape(um_saving *s, const um_saved_call *c)
{
    um_tensor *dims = um_value_like(s, um_declared(UM_INT32, um_dims(&c->call.out[0]->shape), 0));
    return um_emit(s, "shape", IN("Input", c->call.in[0]), OUT("Out", dims)) &&
           um_save_as(s, c, 0, um_cast(dims, UM_INT64));
}

static bool save_batch_size(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0];
    if (x->is.lod) /* a row for each sequence */
        x = um_sequence_pool(um_cast(x, UM_FLOAT32), UM_POOL_SUM, 0);
    return um_save_as(s, c, 0, um_dim_of(x, 0));
}

static bool save_cast(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *out = *c->call.out;
    return um_emit(s, "cast", IN("X", x), OUT("Out", out), DTYPE("in_dtype", x->dtype),
                   DTYPE("out_dtype", out->dtype));
}

static bool save_identity(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "assign", IN("X", c->call.in[0]), OUT("Out", *c->call.out));
}

/* A write to a variable, which later steps read. */
static bool save_copy(um_saving *s, const um_saved_call *c)
{
    um_tensor *target = c->call.in[0], *source = c->call.in[1];
    const char *name = um_name_for(s, target);
    return name && um_emit(s, "assign", IN("X", um_as(source, target->dtype)), WRITES("Out", name));
}

/* ---- Views ---- */

static bool save_reshape(um_saving *s, const um_saved_call *c)
{
    late_list shape = list_of(c, 0);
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
    late_list order = list_of(c, 0);
    for (int i = 0; i < order.count; i++)
        order.items[i] += order.items[i] < 0 ? order.count : 0;
    return um_emit(s, "transpose2", IN("X", c->call.in[0]), OUT("Out", *c->call.out),
                   SPARE("XShape"), INTS("axis", ITEMS(order)));
}

static bool save_expand(um_saving *s, const um_saved_call *c)
{
    late_list shape = list_of(c, 0);
    return um_emit(s, "expand_v2", IN("X", c->call.in[0]),
                   INS("expand_shapes_tensor", shape.tensors, shape.n_tensors),
                   OUT("Out", *c->call.out), INTS("shape", ITEMS(shape)));
}

static bool save_tile(um_saving *s, const um_saved_call *c)
{
    late_list times = list_of(c, 0);
    bool is_old = s->request->for_fluid && times.count == c->call.in[0]->shape.rank;
    return um_emit(s, is_old ? "expand" : "tile", IN("X", c->call.in[0]),
                   INS(is_old ? "expand_times_tensor" : "repeat_times_tensor", times.tensors,
                       times.n_tensors),
                   OUT("Out", *c->call.out),
                   INTS(is_old ? "expand_times" : "repeat_times", ITEMS(times)));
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
    *to = (span){0, start, stop, is_select ? 1 : um_within_int32(given[3]), .drops_axis = is_select};
    if (c->n_late) {
        to->starts = um_integer_operand(c, attr, 1, UM_INT32);
        to->stops = is_select ? um_add(to->starts, um_integer(1))
                              : um_integer_operand(c, attr, 2, UM_INT32);
        if (is_select) /* the last item's stop is not 0 */
            to->stops = um_add(to->stops, um_multiply(um_cast(um_equal(to->stops, um_integer(0)), UM_INT32),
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

/* What a write in place leaves of a tensor. */
static bool save_view_scatter(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *value = c->call.in[1];
    const um_op *view = c->call.attr->op;
    if (!view && x->dtype != UM_BOOL)
        return um_save_as(s, c, 0,
                          um_add(um_full_like(x, um_integer(0), x->dtype), um_as(value, x->dtype)));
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

/* ---- Joining and rearranging ---- */

static bool save_join(um_saving *s, const um_saved_call *c)
{
    um_tensor *out = *c->call.out;
    bool stacks = strcmp(c->type, "stack") == 0;
    bool of_numbers = stacks && out->shape.rank == 1; /* which Paddle 1 would give a second dim */
    um_tensor **parts =
        um_description_room(s->saved->description, (size_t)c->call.n_in, sizeof(um_tensor *));
    for (int i = 0; parts && i < c->call.n_in; i++) {
        parts[i] = um_as(c->call.in[i], out->dtype);
        parts[i] = of_numbers ? um_reshape(parts[i], UM_INTS(1)) : parts[i];
    }
    stacks = stacks && !of_numbers;
    return parts && um_emit(s, stacks ? "stack" : "concat", INS("X", parts, c->call.n_in),
                            OUT(stacks ? "Y" : "Out", out), INTEGER("axis", c->call.attr->integer));
}

static bool save_split(um_saving *s, const um_saved_call *c)
{
    um_ints sizes = c->call.attr[0].ints;
    int open = 0;
    for (int64_t i = 0; i < sizes.count; i++)
        open += sizes.at[i] == -1;
    bool is_even = open == sizes.count;
    if (open > 1 && !is_even)
        return um_save_own(s, c);
    return um_emit(s, "split", IN("X", c->call.in[0]), OUTS("Out", c->call.out, c->call.n_out),
                   INTS("sections", is_even ? UM_NO_INTS : sizes), INTEGER("num", is_even ? open : 0),
                   INTEGER("axis", c->call.attr[1].integer));
}

static bool save_flip(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "flip", IN("X", c->call.in[0]), OUT("Out", *c->call.out),
                   INTS("axis", c->call.attr->ints));
}

static bool save_roll(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "roll", IN("X", c->call.in[0]), OUT("Out", *c->call.out),
                   INTS("shifts", c->call.attr[0].ints), INTS("axis", c->call.attr[1].ints));
}

/* ---- Indexing and sorting ---- */

/* Paddle takes no negative index, and only a vector of them. */
static bool save_gather(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *index = c->call.in[1], *out = *c->call.out;
    int axis, rank = index->shape.rank;
    if (c->call.n_in > 2)
        return um_save_own(s, c);
    if (!um_axis(c->call.attr->integer, x->shape.rank, &axis))
        return false;
    um_tensor *flat = um_reshape(um_as(index, UM_INT64), UM_INTS(-1));
    flat = um_add(flat, um_multiply(um_cast(um_less_than(flat, um_integer(0)), UM_INT64),
                                    um_dim_of(x, axis)));
    um_shape shape = x->shape;
    shape.dims[axis] = index->numel;
    um_tensor *rows = rank == 1 ? out : um_value_like(s, um_declared(x->dtype, um_dims(&shape), 0));
    if (!um_emit(s, "gather", IN("X", x), IN("Index", flat), OUT("Out", rows), INTEGER("axis", axis)))
        return false;
    um_tensor *dims[UM_MAX_RANK];
    for (int i = 0; rank != 1 && i < out->shape.rank; i++)
        dims[i] = i < axis          ? um_dim_of(x, i)
                  : i < axis + rank ? um_dim_of(index, i - axis)
                                    : um_dim_of(x, i - rank + 1);
    return rank == 1 || um_save_as(s, c, 0, um_shaped_by("reshape", rows, dims, out->shape.rank));
}

static bool save_gather_nd(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "gather_nd", IN("X", c->call.in[0]), IN("Index", c->call.in[1]),
                   OUT("Out", *c->call.out));
}

static bool save_nonzero(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "where_index", IN("Condition", um_as(c->call.in[0], UM_BOOL)),
                   OUT("Out", *c->call.out));
}

/* For the ops that give only indices too. */
static bool save_sort(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *out = c->call.out;
    um_part values = c->call.n_out == 2 ? (um_part)OUTS("Out", out, 1) : (um_part)SPARE("Out");
    return um_emit(s, "argsort", IN("X", c->call.in[0]), values, OUT("Indices", out[c->call.n_out - 1]),
                   INTEGER("axis", c->call.attr[0].integer),
                   INTEGER("descending", c->call.attr[1].integer));
}

static bool save_topk(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *out = c->call.out, *x = c->call.in[0];
    int64_t axis = c->call.attr[0].integer, largest = c->call.attr[1].integer;
    bool is_old = s->request->for_fluid && largest && (axis == -1 || axis == x->shape.rank - 1);
    um_part values = c->call.n_out == 2 ? (um_part)OUTS("Out", out, 1) : (um_part)SPARE("Out");
    return um_emit(s, is_old ? "top_k" : "top_k_v2", IN("X", x),
                   IN_IF(c->n_late, "K", um_integer_operand(c, 2, -1, UM_INT32)), values,
                   OUT("Indices", out[c->call.n_out - 1]),
                   INTEGER("k", c->n_late ? 1 : c->call.attr[2].integer)) &&
           (is_old || (um_emit_more(s, (um_part)INTEGER("axis", axis)) &&
                       um_emit_more(s, (um_part)INTEGER("largest", largest))));
}

/* ---- Tensor arrays ---- */

/* A variable of that kind starts empty. */
static bool save_array_new(um_saving *s, const um_saved_call *c)
{
    const char *name = um_add_variable(s, s->block, NULL, UM_VAR_ARRAY, NULL);
    return (s->values.at[c->call.out[0]->is.index].name = name);
}

/* Paddle writes in place, so it is given a copy. */
static bool save_array_write(um_saving *s, const um_saved_call *c)
{
    um_tensor *index = um_integer_operand(c, 0, -1, UM_INT64), *out = *c->call.out;
    return save_identity(s, c) &&
           um_emit(s, "write_to_array", IN("X", c->call.in[1]), IN("I", index),
                   WRITES("Out", s->values.at[out->is.index].name));
}

static bool save_array_read(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "read_from_array", IN("X", c->call.in[0]),
                   IN("I", um_integer_operand(c, 0, -1, UM_INT64)), OUT("Out", *c->call.out));
}

static bool save_array_join(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "tensor_array_to_tensor", IN("X", c->call.in[0]), OUT("Out", c->call.out[0]),
                   OUT("OutIndex", c->call.out[1]), INTEGER("axis", c->call.attr[0].integer),
                   INTEGER("use_stack", c->call.attr[1].integer));
}

enum { FIRST = 1 << 0, SECOND = 1 << 1, THIRD = 1 << 2 };

const um_saver um_tensor_savers[] = {
    {"full", save_full, .late = FIRST},
    {"empty", save_empty, .late = FIRST},
    {"full_like", .save = save_full_like},
    {"arange", .save = save_arange},
    {"shape", .save = save_shape},
    {"batch_size", .save = save_batch_size},
    {"cast", .save = save_cast},
    {"clone", .save = save_identity},
    {"same", .save = save_identity},
    {"alias", .save = save_identity},
    {"declare_shape", save_identity, .late = FIRST},
    {"copy", .save = save_copy},
    {"reshape", save_reshape, .late = FIRST},
    {"flatten", .save = save_flatten},
    {"squeeze", save_axes, .type = "squeeze2"},
    {"unsqueeze", save_unsqueeze, .type = "unsqueeze2"},
    {"transpose", .save = save_transpose},
    {"expand", save_expand, .late = FIRST},
    {"tile", save_tile, .late = FIRST},
    {"slice", save_part, .late = FIRST},
    {"select", save_part, .late = FIRST},
    {"view_scatter", save_view_scatter, .late = SECOND},
    {"concat", save_join, .type = "concat"},
    {"stack", save_join, .type = "stack"},
    {"split", .save = save_split},
    {"flip", .save = save_flip},
    {"roll", .save = save_roll},
    {"gather", .save = save_gather},
    {"gather_nd", .save = save_gather_nd},
    {"nonzero", .save = save_nonzero},
    {"sort", .save = save_sort},
    {"argsort", .save = save_sort},
    {"topk", save_topk, .late = THIRD},
    {"argtopk", save_topk, .late = THIRD},
    {"array_new", .save = save_array_new},
    {"array_write", save_array_write, .late = FIRST},
    {"array_read", save_array_read, .late = ~0U},
    {"array_join", .save = save_array_join},
    {0},
};

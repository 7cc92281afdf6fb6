/* Savers of the ops that make, copy and join tensors, and of tensor arrays. */
#include <math.h>
#include <string.h>

#include "graph/array.h"
#include "paddle/saving.h"

/* ---- Making and copying ---- */

static bool fill(um_saving *s, const um_saved_call *c, um_tensor *value)
{
    um_tensor *out = *c->call.out;
    bool is_number = value && um_is_fillable(value);
    um_late_list shape = um_list_of(c, 0);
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

static bool save_linspace(um_saving *s, const um_saved_call *c)
{
    um_tensor *out = *c->call.out, *ends[2];
    um_dtype dtype = out->dtype == UM_FLOAT32 ? UM_FLOAT32 : UM_FLOAT64;
    for (int i = 0; i < 2; i++)
        ends[i] = um_full(UM_INTS(1), um_number(c->call.attr[i].real), dtype);
    return um_emit(s, "linspace", IN("Start", ends[0]), IN("Stop", ends[1]),
                   IN("Num", um_integer_operand(c, 2, -1, UM_INT32)), OUT("Out", out),
                   DTYPE("dtype", out->dtype));
}

static bool save_eye(um_saving *s, const um_saved_call *c)
{
    um_tensor *counts[2];
    for (int i = 0; i < 2; i++)
        counts[i] = um_count_to(um_integer_operand(c, 0, i, UM_INT64));
    um_tensor *is_diagonal = um_equal(um_unsqueeze(counts[0], UM_INTS(1)), counts[1]);
    return um_save_as(s, c, 0, um_cast(is_diagonal, c->call.out[0]->dtype));
}

static bool save_draw(um_saving *s, const um_saved_call *c)
{
    const um_attr *a = c->call.attr;
    bool is_uniform = strcmp(c->type, "uniform_random") == 0;
    um_late_list shape = um_list_of(c, 0);
    return um_emit(s, c->type, INS("ShapeTensorList", shape.tensors, shape.n_tensors),
                   OUT("Out", *c->call.out), INTS("shape", ITEMS(shape)),
                   DTYPE("dtype", a[1].dtype), REAL(is_uniform ? "min" : "mean", a[2].real),
                   REAL(is_uniform ? "max" : "std", a[3].real),
                   INTEGER("seed", um_within_int32(a[4].integer)));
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
                   DTYPE("out_dtype", out->dtype), INTEGER("use_mkldnn", false));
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
    int axis, open = 0;
    if (!um_axis(c->call.attr[1].integer, c->call.in[0]->shape.rank, &axis))
        return false;
    for (int64_t i = 0; i < sizes.count; i++)
        open += sizes.at[i] == -1;
    bool is_even = open == sizes.count;
    if (open > 1 && !is_even)
        return um_save_own(s, c);
    return um_emit(s, "split", IN("X", c->call.in[0]), OUTS("Out", c->call.out, c->call.n_out),
                   INTS("sections", is_even ? UM_NO_INTS : sizes),
                   INTEGER("num", is_even ? open : 0), INTEGER("axis", axis));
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

static bool save_triangle(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "tril_triu", IN("X", c->call.in[0]), OUT("Out", *c->call.out),
                   INTEGER("diagonal", um_within_int32(c->call.attr->integer)),
                   INTEGER("lower", strcmp(c->call.op->name, "tril") == 0));
}

static bool save_diagonal(um_saving *s, const um_saved_call *c)
{
    const int64_t *which = c->call.attr->ints.at;
    return um_emit(s, "diagonal", IN("Input", c->call.in[0]), OUT("Out", *c->call.out),
                   INTEGER("offset", um_within_int32(which[0])), INTEGER("axis1", which[1]),
                   INTEGER("axis2", which[2]));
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

const um_saver um_tensor_savers[] = {
    {"full", save_full, .late = UM_FIRST_ATTR},
    {"empty", save_empty, .late = UM_FIRST_ATTR},
    {"full_like", .save = save_full_like},
    {"arange", .save = save_arange},
    {"linspace", save_linspace, .late = UM_THIRD_ATTR},
    {"eye", save_eye, .late = UM_FIRST_ATTR},
    {"uniform", save_draw, "uniform_random", UM_FIRST_ATTR},
    {"normal", save_draw, "gaussian_random", UM_FIRST_ATTR},
    {"shape", .save = save_shape},
    {"batch_size", .save = save_batch_size},
    {"cast", .save = save_cast},
    {"clone", .save = save_identity},
    {"same", .save = save_identity},
    {"alias", .save = save_identity},
    {"declare_shape", save_identity, .late = UM_FIRST_ATTR},
    {"copy", .save = save_copy},
    {"concat", save_join, .type = "concat"},
    {"stack", save_join, .type = "stack"},
    {"split", .save = save_split},
    {"flip", .save = save_flip},
    {"roll", .save = save_roll},
    {"tril", .save = save_triangle},
    {"triu", .save = save_triangle},
    {"diagonal", .save = save_diagonal},
    {"array_new", .save = save_array_new},
    {"array_write", save_array_write, .late = UM_FIRST_ATTR},
    {"array_read", save_array_read, .late = ~0U},
    {"array_join", .save = save_array_join},
    {0},
};

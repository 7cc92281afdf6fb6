/* Savers of the ops that index and sort. */
#include "graph/array.h"
#include "paddle/saving.h"

/* Paddle takes no negative index. */
static um_tensor *from_start(um_tensor *index, um_tensor *size)
{
    um_tensor *is_negative = um_cast(um_less_than(index, um_integer(0)), UM_INT64);
    return um_add(um_as(index, UM_INT64), um_multiply(is_negative, size));
}

/* Paddle's operator broadcasts nothing. */
static bool save_take_along_axis(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *index = c->call.in[1], *dims[UM_MAX_RANK];
    int axis, rank = x->shape.rank;
    if (!um_axis(c->call.attr->integer, rank, &axis))
        return false;
    for (int i = 0; i < rank; i++)
        dims[i] = i == axis ? um_integer(-1) : um_maximum(um_dim_of(x, i), um_dim_of(index, i));
    index = from_start(index, um_dim_of(x, axis));
    return um_emit(s, "take_along_axis", IN("Input", um_shaped_by("expand", x, dims, rank)),
                   IN("Index", um_shaped_by("expand", index, dims, rank)),
                   OUT("Result", *c->call.out), INTEGER("Axis", axis));
}

/* Indices for the first axes of x, broadcast to one shape. */
static void list_coordinates(um_tensor *x, um_tensor *const *indices, int count, um_tensor **to)
{
    um_tensor *zeros = um_full_like(indices[0], um_integer(0), UM_INT64);
    for (int i = 1; i < count; i++)
        zeros = um_add(zeros, um_full_like(indices[i], um_integer(0), UM_INT64));
    for (int i = 0; i < count; i++)
        to[i] = um_add(zeros, from_start(indices[i], um_dim_of(x, i)));
}

static bool save_gather_by_several(um_saving *s, const um_saved_call *c)
{
    um_tensor *coordinates[UM_MAX_RANK];
    int count = c->call.n_in - 1;
    if (c->call.attr->integer != 0)
        return um_save_own(s, c);
    list_coordinates(c->call.in[0], c->call.in + 1, count, coordinates);
    return um_emit(s, "gather_nd", IN("X", c->call.in[0]),
                   IN("Index", um_stack(coordinates, count, -1)), OUT("Out", *c->call.out));
}

static bool save_scatter(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *coordinates[UM_MAX_RANK];
    int count = c->call.n_in - 2;
    if (c->call.attr[0].integer != 0)
        return um_save_own(s, c);
    list_coordinates(x, c->call.in + 2, count, coordinates);
    for (int i = 0; i < count; i++)
        if (coordinates[i] && coordinates[i]->shape.rank == 0)
            coordinates[i] = um_reshape(coordinates[i], UM_INTS(1));
    return um_emit(s, "index_put", IN("x", x), INS("indices", coordinates, count),
                   IN("value", um_as(c->call.in[1], x->dtype)), OUT("out", *c->call.out),
                   INTEGER("accumulate", c->call.attr[1].integer));
}

/* Paddle takes only a vector of indices. */
static bool save_gather(um_saving *s, const um_saved_call *c)
{
    um_tensor *x = c->call.in[0], *index = c->call.in[1], *out = *c->call.out;
    int axis, rank = index->shape.rank;
    if (c->call.n_in > 2)
        return save_gather_by_several(s, c);
    if (!um_axis(c->call.attr->integer, x->shape.rank, &axis))
        return false;
    um_tensor *flat = from_start(um_reshape(index, UM_INTS(-1)), um_dim_of(x, axis));
    um_shape shape = x->shape;
    shape.dims[axis] = index->numel;
    um_tensor *rows = rank == 1 ? out : um_value_like(s, um_declared(x->dtype, um_dims(&shape), 0));
    if (!um_emit(s, "gather", IN("X", x), IN("Index", flat), OUT("Out", rows),
                 INTEGER("axis", axis)))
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
    um_tensor *x = c->call.in[0], *index = c->call.in[1];
    int64_t count = index->shape.dims[index->shape.rank - 1];
    um_tensor *sizes = um_slice(um_apply_one(um_op_named("shape"), &x, 1, NULL), 0, 0, count, 1);
    return um_emit(s, "gather_nd", IN("X", x), IN("Index", from_start(index, sizes)),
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
    return um_emit(s, "argsort", IN("X", c->call.in[0]), values,
                   OUT("Indices", out[c->call.n_out - 1]), INTEGER("axis", c->call.attr[0].integer),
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

const um_saver um_index_savers[] = {
    {"take_along_axis", .save = save_take_along_axis},
    {"gather", .save = save_gather},
    {"scatter", .save = save_scatter},
    {"gather_nd", .save = save_gather_nd},
    {"nonzero", .save = save_nonzero},
    {"sort", .save = save_sort},
    {"argsort", .save = save_sort},
    {"topk", save_topk, .late = UM_THIRD_ATTR},
    {"argtopk", save_topk, .late = UM_THIRD_ATTR},
    {0},
};

/* Grids of points, and reading an image at them. A point's coordinates run from the last spatial
 * axis to the first. */
#include "ops/spatial.h"

static bool infer_affine_grid(um_call *call)
{
    const um_tensor *theta = call->in[0];
    um_ints asked = call->attr->ints;
    um_shape *shape = &call->meta->shape;
    um_infer_same(call);
    if (!um_check_kind(theta, UM_KIND_REAL, "theta") ||
        !um_shape_from(shape, asked, call->symbolic))
        return false;
    int count = shape->rank - 2;
    um_shape expected = {3, {shape->dims[0], count, count + 1}};
    if (count < 2 || count > 3 || !um_shapes_agree(&theta->shape, &expected))
        return um_invalid("maps of shape %s do not fit images of shape %s",
                          UM_SHAPE_TEXT(theta->shape), UM_INTS_TEXT(asked));
    um_shape_remove(shape, 1);
    return um_shape_insert(shape, shape->rank, count) && um_check_size(shape);
}

/* Each cell's (x, y, 1) or (x, y, z, 1), times the transposed maps. */
static bool compose_affine_grid(const um_call *call, um_tensor **result)
{
    um_tensor *theta = call->in[0], *coordinates[4];
    const um_shape *shape = &call->meta->shape;
    int count = shape->rank - 2;
    um_ints space = {shape->dims + 1, count};
    for (int axis = 0; axis < count; axis++) {
        int64_t size = space.at[axis];
        double end = size < 2 ? 0 : call->attr[1].integer ? 1 : 1 - 1 / (double)size;
        um_tensor *line = um_unsqueeze(um_linspace(-end, end, size, theta->dtype),
                                       (um_ints){(int64_t[]){1, 1}, count - 1 - axis});
        coordinates[count - 1 - axis] = um_expand(line, space);
    }
    coordinates[count] = um_full(space, um_integer(1), theta->dtype);
    um_tensor *cells = um_flatten(um_stack(coordinates, count + 1, -1), 0, -2);
    return (*result = um_reshape(um_matmul(cells, theta, false, true), um_dims(shape)));
}

UM_OP(affine_grid, .inputs = 1, .attrs = {{"shape", UM_ATTR_INTS}, {"align_corners", UM_ATTR_BOOL}},
      .infer = infer_affine_grid, .compose = compose_affine_grid);

um_tensor *um_affine_grid(um_tensor *theta, um_ints shape, bool align_corners)
{
    return um_apply_one(&um_op_affine_grid, &theta, 1,
                        UM_ATTRS({.ints = shape}, {.integer = align_corners}));
}

enum { METHOD, OUTSIDE, ALIGN_CORNERS };

static bool infer_grid_sample(um_call *call)
{
    const um_tensor *x = call->in[0], *grid = call->in[1];
    int rank = x->shape.rank;
    if (!um_check_kind(x, UM_KIND_REAL, "the input") || !um_check_rank(x, 4, 5, "the input") ||
        !um_check_kind(grid, UM_KIND_REAL, "the grid") ||
        !um_check_rank(grid, rank, rank, "the grid") ||
        !check_choice(call, METHOD, UM_RESAMPLE_LINEAR) ||
        !check_choice(call, OUTSIDE, UM_PAD_REPLICATE))
        return false;
    if (!um_dims_agree(grid->shape.dims[0], x->shape.dims[0]) ||
        !um_dims_agree(grid->shape.dims[rank - 1], rank - 2) || um_span(&x->shape, 2, rank) == 0)
        return um_invalid("a grid of shape %s cannot sample the shape %s",
                          UM_SHAPE_TEXT(grid->shape), UM_SHAPE_TEXT(x->shape));
    um_infer_same(call);
    for (int axis = 2; axis < rank; axis++)
        call->meta->shape.dims[axis] = grid->shape.dims[axis - 1];
    return um_check_size(&call->meta->shape);
}

/* A coordinate as a fractional index into an axis. The mirrors stand where -1 and 1 fall. */
static um_tensor *position_of(const um_call *call, um_tensor *coordinate, int64_t size)
{
    bool corners = call->attr[ALIGN_CORNERS].integer;
    double span = (double)(size - corners), low = corners ? 0 : -0.5;
    um_tensor *from_low = um_multiply(um_add(coordinate, um_integer(1)), um_number(span / 2));
    if (call->attr[OUTSIDE].integer == UM_PAD_REFLECT && span > 0)
        from_low =
            affine(um_abs(affine(um_remainder(from_low, um_number(2 * span)), 1, -span)), -1, span);
    um_tensor *position = um_add(from_low, um_number(low));
    if (call->attr[OUTSIDE].integer != UM_PAD_CONSTANT)
        position = um_clip(position, um_integer(0), um_integer(size - 1));
    return call->attr[METHOD].integer == UM_RESAMPLE_NEAREST ? um_round(position) : position;
}

/* Pairs each of the taps so far with each of an axis's. Both are [taps, batch, points]. */
static um_tensor *crossed(um_tensor *so_far, um_tensor *more,
                          um_tensor *(*combine)(um_tensor *, um_tensor *))
{
    return um_flatten(combine(um_unsqueeze(so_far, UM_INTS(1)), more), 0, 1);
}

/* An index outside its axis takes the whole place below 0, which um_blend reads as zeros. */
static bool compose_grid_sample(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *places = NULL, *weights = NULL;
    um_dtype dtype = blending_dtype(x->dtype);
    um_tensor *points = um_flatten(um_as(call->in[1], dtype), 1, -2);
    int rank = x->shape.rank, taps = call->attr[METHOD].integer == UM_RESAMPLE_NEAREST ? 1 : 2;
    for (int axis = 2; axis < rank; axis++) {
        int64_t size = x->shape.dims[axis];
        um_tensor *position = position_of(call, um_select(points, 2, rank - 1 - axis), size);
        um_tensor *below = um_floor(um_detach(position)), *past = um_subtract(position, below);
        um_tensor *index = um_add(um_unsqueeze(counting(taps, dtype), UM_INTS(1, 1)), below);
        um_tensor *inside = um_clip(index, um_integer(0), um_integer(size - 1));
        um_tensor *stride = um_integer(um_span(&x->shape, axis + 1, rank));
        um_tensor *place =
            um_where(um_equal(index, inside), um_multiply(um_cast(inside, UM_INT64), stride),
                     um_integer(-um_span(&x->shape, 2, rank)));
        um_tensor *weight =
            um_stack((um_tensor *[]){um_subtract(um_integer(1), past), past}, taps, 0);
        places = axis == 2 ? place : crossed(places, place, um_add);
        weights = axis == 2 ? weight : crossed(weights, weight, um_multiply);
    }
    um_shape shape = call->in[1]->shape;
    shape.dims[rank - 1] = x->shape.dims[1];
    um_tensor *rows =
        um_blend(um_flatten(channels_to_last(um_as(x, dtype)), 1, -2), weights, places);
    return (*result = channels_to_first(um_reshape(um_as(rows, x->dtype), um_dims(&shape))));
}

UM_OP(grid_sample, .inputs = 2,
      .attrs = {{"method", UM_ATTR_INTEGER},
                {"padding", UM_ATTR_INTEGER},
                {"align_corners", UM_ATTR_BOOL}},
      .infer = infer_grid_sample, .compose = compose_grid_sample);

um_tensor *um_grid_sample(um_tensor *x, um_tensor *grid, um_resampling method, um_pad_mode outside,
                          bool align_corners)
{
    return um_apply_one(
        &um_op_grid_sample, UM_TENSORS(x, grid),
        UM_ATTRS({.integer = method}, {.integer = outside}, {.integer = align_corners}));
}

const um_op *const um_grid_ops[] = {&um_op_affine_grid, &um_op_grid_sample, NULL};

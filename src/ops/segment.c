/* Ragged batches. The primitives take their segments as a tensor of offsets; the sequence ops get
 * that from a LoD, and the segment ops from sorted ids. */
#include "ops/sequence.h"

extern const um_op um_op_segment_reduce, um_op_segment_extreme, um_op_segment_broadcast,
    um_op_segment_route;

/* The segments' offsets are the last input. */
static bool infer_segments(um_call *call, int64_t rows)
{
    const um_tensor *offsets = call->in[call->n_in - 1];
    if (!um_check_rank(call->in[0], 1, UM_MAX_RANK, "the input") ||
        !um_check_rank(offsets, 1, 1, "the offsets") ||
        !um_check_kind(offsets, UM_KIND_INTEGER, "the offsets"))
        return false;
    *call->meta = (um_meta){call->in[0]->dtype, call->in[0]->shape, NULL};
    call->meta->shape.dims[0] = rows;
    return offsets->numel != 0 || um_invalid("the offsets are empty; they must start with 0");
}

static int64_t segment_count(const um_call *call)
{
    return um_most(call->in[call->n_in - 1]->numel - 1, UM_UNKNOWN);
}

static bool picks_extreme(int64_t pool)
{
    return pool == UM_POOL_MAX || pool == UM_POOL_MIN;
}

static bool check_pool(const um_call *call)
{
    int64_t pool = call->attr->integer;
    if (pool == UM_LATE)
        return um_invalid("the kind of pooling must be known when the program is built");
    if (pool < UM_POOL_SUM || pool > UM_POOL_LAST)
        return um_invalid("%" PRId64 " is not a kind of pooling", pool);
    return um_check_ordered(call->in[0]);
}

static um_tensor *pool_segments(um_tensor *x, um_tensor *offsets, int64_t pool, double pad_value,
                                bool first_of_tie)
{
    return um_apply_one(
        picks_extreme(pool) ? &um_op_segment_extreme : &um_op_segment_reduce,
        UM_TENSORS(x, offsets),
        UM_ATTRS({.integer = pool}, {.real = pad_value}, {.integer = first_of_tie}));
}

/* Without segments the result is empty, so no kernel would run to check the offsets. */
static bool infer_segment_reduce(um_call *call)
{
    if (!check_pool(call) || !infer_segments(call, segment_count(call)))
        return false;
    return segment_count(call) != 0 || um_dims_agree(call->in[0]->shape.dims[0], 0) ||
           um_invalid("the shape %s has rows, but there are no segments",
                      UM_SHAPE_TEXT(call->in[0]->shape));
}

static um_tensor *vjp_segment_reduce(const um_vjp *v, int input)
{
    int64_t rows = um_input_meta(v, input)->shape.dims[0];
    return um_apply_one(&um_op_segment_broadcast, UM_TENSORS(v->grad, v->in[1]),
                        UM_ATTRS(v->attr[0], {.integer = rows}));
}

static um_tensor *vjp_segment_extreme(const um_vjp *v, int input)
{
    return um_apply_one(&um_op_segment_route,
                        UM_TENSORS(v->grad, v->in[input], v->out[0], v->in[1]), &v->attr[2]);
}

static bool infer_segment_linear(um_call *call)
{
    return picks_extreme(call->attr->integer) ? um_invalid("max and min belong to segment_extreme")
                                              : infer_segment_reduce(call);
}

static bool infer_segment_extreme(um_call *call)
{
    return infer_segment_reduce(call) &&
           (picks_extreme(call->attr->integer) || um_invalid("it pools by max or min only"));
}

/* Two ops, since only max and min keep their input for the gradient. */
UM_OP(segment_reduce, .inputs = 2, .attrs = {{"pool", UM_ATTR_INTEGER}, {"pad", UM_ATTR_REAL}},
      .infer = infer_segment_linear, .vjp = vjp_segment_reduce, .keeps = {UM_IN(1)},
      .constants = UM_IN(1));
UM_OP(segment_extreme, .inputs = 2,
      .attrs = {{"pool", UM_ATTR_INTEGER}, {"pad", UM_ATTR_REAL}, {"first_of_tie", UM_ATTR_BOOL}},
      .infer = infer_segment_extreme, .vjp = vjp_segment_extreme,
      .keeps = {UM_IN(0) | UM_IN(1) | UM_OUT(0)}, .constants = UM_IN(1));

static bool check_one_row_each(const um_call *call, const um_tensor *pooled)
{
    return um_dims_agree(pooled->shape.dims[0], segment_count(call)) ||
           um_invalid("the shape %s does not have one row for each of %" PRId64 " segments",
                      UM_SHAPE_TEXT(pooled->shape), segment_count(call));
}

static bool infer_segment_broadcast(um_call *call)
{
    int64_t rows = call->attr[1].integer;
    if (rows < 0 && !(call->symbolic && rows == UM_LATE))
        return um_invalid("the count of rows cannot be %" PRId64, rows);
    return infer_segment_linear(call) && infer_segments(call, um_most(rows, UM_UNKNOWN)) &&
           check_one_row_each(call, call->in[0]);
}

static um_tensor *vjp_segment_broadcast(const um_vjp *v, int input)
{
    (void)input;
    return pool_segments(v->grad, v->in[1], v->attr->integer, 0, false);
}

/* The transpose of segment_reduce: each row goes, weighted alike, to the rows it was pooled from.
 */
UM_OP(segment_broadcast, .inputs = 2,
      .attrs = {{"pool", UM_ATTR_INTEGER}, {"rows", UM_ATTR_INTEGER}},
      .infer = infer_segment_broadcast, .vjp = vjp_segment_broadcast, .keeps = {UM_IN(1)},
      .constants = UM_IN(1));

static bool infer_segment_route(um_call *call)
{
    const um_tensor *values = call->in[0], *x = call->in[1], *pooled = call->in[2];
    if (!um_check_ordered(x) || !um_check_rank(x, 1, UM_MAX_RANK, "x") ||
        !infer_segments(call, x->shape.dims[0]) || !check_one_row_each(call, values))
        return false;
    return (um_shapes_agree(&call->meta->shape, &x->shape) && x->dtype == values->dtype &&
            um_shapes_agree(&pooled->shape, &values->shape) && pooled->dtype == values->dtype) ||
           um_invalid("the shapes %s, %s and %s, or their dtypes, do not fit each other",
                      UM_SHAPE_TEXT(values->shape), UM_SHAPE_TEXT(x->shape),
                      UM_SHAPE_TEXT(pooled->shape));
}

static um_tensor *vjp_segment_route(const um_vjp *v, int input)
{
    um_tensor *ones = um_full_like(v->in[2], um_integer(1), um_input_meta(v, input)->dtype);
    um_tensor *wins =
        um_apply_one(&um_op_segment_route, UM_TENSORS(ones, v->in[1], v->in[2], v->in[3]), v->attr);
    return pool_segments(um_where(wins, v->grad, um_integer(0)), v->in[3], UM_POOL_SUM, 0, false);
}

/* (values, x, pooled, offsets): each value goes to where x holds its segment's pooled element. */
UM_OP(segment_route, .inputs = 4, .attrs = {{"first_of_tie", UM_ATTR_BOOL}},
      .infer = infer_segment_route, .vjp = vjp_segment_route, .keeps = {UM_INS_FROM(1)},
      .constants = UM_INS_FROM(1));

static bool infer_segment_offsets(um_call *call)
{
    *call->meta = (um_meta){UM_INT64, .shape = {1, {UM_UNKNOWN}}};
    return um_check_rank(call->in[0], 1, 1, "the segment ids") &&
           um_check_kind(call->in[0], UM_KIND_INTEGER, "the segment ids");
}

UM_OP(segment_offsets, .inputs = 1, .infer = infer_segment_offsets);

/* In Paddle, every element of a tie gets this op's gradient, but only the first sequence_pool's. */
static bool compose_segment_pool(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *ids = call->in[1];
    if (x->shape.rank > 0 && !um_dims_agree(x->shape.dims[0], ids->numel))
        return um_invalid("ids of shape %s do not fit data of shape %s", UM_SHAPE_TEXT(ids->shape),
                          UM_SHAPE_TEXT(x->shape));
    um_tensor *offsets = um_apply_one(&um_op_segment_offsets, &ids, 1, NULL);
    return (*result = pool_segments(x, offsets, call->attr->integer, 0, false));
}

UM_OP(segment_pool, .inputs = 2, .attrs = {{"pool", UM_ATTR_INTEGER}},
      .compose = compose_segment_pool, .constants = UM_IN(1));

um_tensor *um_segment_pool(um_tensor *x, um_tensor *ids, um_pool pool)
{
    return um_apply_one(&um_op_segment_pool, UM_TENSORS(x, ids), UM_ATTRS({.integer = pool}));
}

static bool infer_sequence_pool(um_call *call)
{
    const um_lod *lod = call->in[0]->is.lod;
    if (!check_pool(call) || !um_check_sequences(call->in[0], "the input"))
        return false;
    um_infer_same(call);
    call->meta->shape.dims[0] = um_sequence_count(call->in[0]);
    call->meta->lod = lod ? lod->outer : NULL;
    return true;
}

static bool compose_sequence_pool(const um_call *call, um_tensor **result)
{
    um_tensor *offsets = um_device_offsets(call->in[0]->is.lod);
    *result = pool_segments(call->in[0], offsets, call->attr[0].integer, call->attr[1].real, true);
    return (*result = um_with_lod(*result, call->meta->lod));
}

UM_OP(sequence_pool, .inputs = 1, .attrs = {{"pool", UM_ATTR_INTEGER}, {"pad", UM_ATTR_REAL}},
      .infer = infer_sequence_pool, .compose = compose_sequence_pool);

um_tensor *um_sequence_pool(um_tensor *x, um_pool pool, double pad_value)
{
    return um_apply_one(&um_op_sequence_pool, &x, 1,
                        UM_ATTRS({.integer = pool}, {.real = pad_value}));
}

static bool infer_sequence_softmax(um_call *call)
{
    return um_check_kind(call->in[0], UM_KIND_REAL, "the input") &&
           um_check_sequences(call->in[0], "the input") && um_infer_same(call);
}

/* For each row, the pool of its whole segment. */
static um_tensor *pool_beside(um_tensor *x, um_tensor *offsets, um_pool pool, int64_t rows)
{
    return um_apply_one(&um_op_segment_broadcast,
                        UM_TENSORS(pool_segments(x, offsets, pool, 0, false), offsets),
                        UM_ATTRS({.integer = UM_POOL_SUM}, {.integer = rows}));
}

static bool compose_sequence_softmax(const um_call *call, um_tensor **result)
{
    um_dtype dtype = call->meta->dtype;
    int64_t rows = call->meta->shape.dims[0];
    um_tensor *offsets = um_device_offsets(call->meta->lod);
    um_tensor *x = um_as(call->in[0], um_promote(dtype, UM_FLOAT32));
    um_tensor *weights =
        um_exp(um_subtract(x, pool_beside(um_detach(x), offsets, UM_POOL_MAX, rows)));
    return (*result =
                um_as(um_divide(weights, pool_beside(weights, offsets, UM_POOL_SUM, rows)), dtype));
}

UM_OP(sequence_softmax, .inputs = 1, .infer = infer_sequence_softmax,
      .compose = compose_sequence_softmax);

um_tensor *um_sequence_softmax(um_tensor *x)
{
    return um_apply_one(&um_op_sequence_softmax, &x, 1, NULL);
}

const um_op *const um_segment_ops[] = {
    &um_op_segment_reduce, &um_op_segment_extreme,  &um_op_segment_broadcast,
    &um_op_segment_route,  &um_op_segment_offsets,  &um_op_segment_pool,
    &um_op_sequence_pool,  &um_op_sequence_softmax, NULL,
};

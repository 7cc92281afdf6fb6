/* The reverse of gather. The one kernel writes in place, and the other forms clone first. */
#include "ops/arrange.h"

#define SCATTER_OP(name, how, kind, ...) \
    UM_OP(name, .inputs = 3, .most_inputs = 2 + UM_MAX_RANK, \
          .attrs = {{"axis", UM_ATTR_INTEGER}, {how, kind}}, .constants = UM_INS_FROM(2), \
          __VA_ARGS__)

static bool check_scatter(const um_call *call)
{
    int64_t combine = call->attr[1].integer;
    um_shape picked;
    if ((combine < 0 || combine > UM_COMBINE_MIN) && !(call->symbolic && combine == UM_LATE))
        return um_invalid("%" PRId64 " is not a way to combine", combine);
    return (combine < UM_COMBINE_MAX || um_check_ordered(call->in[0])) &&
           um_gathered_shape(call, 2, &picked) &&
           um_check_broadcasts_to(&call->in[1]->shape, &picked);
}

static bool infer_scatter_into(um_call *call)
{
    return um_check_writable(call->in[0]) && check_scatter(call);
}

SCATTER_OP(scatter_into, "combine", UM_ATTR_INTEGER, .infer = infer_scatter_into,
           .mutates = UM_IN(0));

bool um_scatter_into(um_tensor *x, um_tensor *updates, um_tensor *index, int axis,
                     um_combine combine)
{
    return um_apply(&um_op_scatter_into, UM_TENSORS(x, updates, index),
                    UM_ATTRS({.integer = axis}, {.integer = combine}), NULL);
}

static bool infer_scatter(um_call *call)
{
    return check_scatter(call) && um_infer_same(call);
}

static bool compose_scatter(const um_call *call, um_tensor **result)
{
    um_tensor *inputs[2 + UM_MAX_RANK] = { *result = um_clone_here(call->in[0])};
    for (int i = 1; i < call->n_in; i++)
        inputs[i] = call->in[i];
    return um_apply(&um_op_scatter_into, inputs, call->n_in, call->attr, NULL);
}

/* The places that a node wrote, for indexing other tensors alike. */
typedef struct {
    um_tensor *const *indices;
    int count, axis;
} places;

static places places_of(const um_vjp *v)
{
    places at = {.indices = v->in + 2, .count = v->n_in - 2};
    um_axis(v->attr->integer, v->grad->shape.rank, &at.axis);
    return at;
}

static um_tensor *apply_at(places at, const um_op *op, um_tensor *x, um_tensor *updates,
                           um_combine combine)
{
    um_tensor *inputs[2 + UM_MAX_RANK] = {x, updates};
    int first = op->inputs - 1;
    for (int i = 0; i < at.count; i++)
        inputs[first + i] = at.indices[i];
    return um_apply_one(op, inputs, first + at.count,
                        UM_ATTRS({.integer = at.axis}, {.integer = combine}));
}

static um_tensor *read_at(places at, um_tensor *x)
{
    return apply_at(at, &um_op_gather, x, NULL, UM_COMBINE_ASSIGN);
}

static um_tensor *write_at(places at, um_tensor *x, um_tensor *updates, um_combine combine)
{
    return apply_at(at, &um_op_scatter_reduce, x, updates, combine);
}

/* Whether each update was the last in its place: its number is written, and read back. */
static um_tensor *survivors(places at, const um_shape *target)
{
    um_meta owners = {UM_INT64, .shape = {.rank = at.count}};
    um_shape picks;
    um_index_shape(at.indices, at.count, &picks);
    for (int i = 0; i < at.count; i++)
        owners.shape.dims[i] = target->dims[at.axis + i];
    int trailing = target->rank - at.axis - at.count;
    at.axis = 0;
    um_tensor *numbers = um_numbered(&picks);
    um_tensor *last = write_at(at, um_broadcast_zeros(&owners), numbers, UM_COMBINE_ASSIGN);
    um_tensor *survives = um_equal(read_at(at, last), numbers);
    for (int i = 0; i < trailing; i++)
        survives = um_unsqueeze(survives, UM_INTS(-1));
    return survives;
}

static um_tensor *vjp_assign(const um_vjp *v, int input, places at)
{
    return input == 0
               ? write_at(at, v->grad, um_integer(0), UM_COMBINE_ASSIGN)
               : um_where(survivors(at, &v->grad->shape), read_at(at, v->grad), um_integer(0));
}

/* Each operand's share of a tensor that has the result's shape. */
static um_tensor *seen_by(int input, places at, um_tensor *whole)
{
    return input == 0 ? whole : read_at(at, whole);
}

/* The product of the others, found without dividing by zero. */
static um_tensor *vjp_multiply(const um_vjp *v, int input, places at)
{
    um_tensor *is_zero[2], *factors[2];
    for (int i = 0; i < 2; i++) {
        um_tensor *operand = um_as(v->in[i], v->grad->dtype);
        is_zero[i] = um_logical_not(operand);
        factors[i] = um_where(is_zero[i], um_integer(1), operand);
    }
    um_tensor *zeros = write_at(at, um_as(is_zero[0], UM_INT64), is_zero[1], UM_COMBINE_ADD);
    um_tensor *product = write_at(at, factors[0], factors[1], UM_COMBINE_MULTIPLY);
    um_tensor *others =
        um_where(um_equal(seen_by(input, at, zeros), is_zero[input]),
                 um_divide(seen_by(input, at, product), factors[input]), um_integer(0));
    return um_multiply(seen_by(input, at, v->grad), um_conj_if_complex(others));
}

static um_tensor *vjp_extreme(const um_vjp *v, int input, places at)
{
    um_tensor *wins[2];
    for (int i = 0; i < 2; i++)
        wins[i] = um_equal(um_as(v->in[i], v->grad->dtype), seen_by(i, at, v->out[0]));
    um_tensor *winners = write_at(at, um_as(wins[0], UM_INT64), wins[1], UM_COMBINE_ADD);
    return um_where(wins[input], seen_by(input, at, um_divide(v->grad, winners)), um_integer(0));
}

static um_tensor *vjp_scatter(const um_vjp *v, int input)
{
    switch (v->attr[1].integer) {
    case UM_COMBINE_ASSIGN:
        return vjp_assign(v, input, places_of(v));
    case UM_COMBINE_ADD:
        return seen_by(input, places_of(v), v->grad);
    case UM_COMBINE_MULTIPLY:
        return vjp_multiply(v, input, places_of(v));
    default:
        return vjp_extreme(v, input, places_of(v));
    }
}

/* It assigns or adds, so its gradient reads only the indices. */
SCATTER_OP(scatter, "accumulate", UM_ATTR_BOOL, .infer = infer_scatter, .compose = compose_scatter,
           .vjp = vjp_scatter, .keeps = {UM_INS_FROM(2), UM_INS_FROM(2)});

um_tensor *um_scatter(um_tensor *x, um_tensor *updates, um_tensor *index, int axis, bool accumulate)
{
    return um_apply_one(&um_op_scatter, UM_TENSORS(x, updates, index),
                        UM_ATTRS({.integer = axis}, {.integer = accumulate}));
}

SCATTER_OP(scatter_keeping_values, "combine", UM_ATTR_INTEGER, .infer = infer_scatter,
           .compose = compose_scatter, .vjp = vjp_scatter,
           .keeps = {UM_INS_FROM(0) | UM_OUT(0), UM_INS_FROM(0) | UM_OUT(0)});

static bool compose_scatter_reduce(const um_call *call, um_tensor **result)
{
    bool is_linear = call->attr[1].integer <= UM_COMBINE_ADD;
    return (*result = um_apply_one(is_linear ? &um_op_scatter : &um_op_scatter_keeping_values,
                                   call->in, call->n_in, call->attr));
}

SCATTER_OP(scatter_reduce, "combine", UM_ATTR_INTEGER, .infer = infer_scatter,
           .compose = compose_scatter_reduce);

um_tensor *um_scatter_reduce(um_tensor *x, um_tensor *updates, um_tensor *index, int axis,
                             um_combine combine)
{
    return um_apply_one(&um_op_scatter_reduce, UM_TENSORS(x, updates, index),
                        UM_ATTRS({.integer = axis}, {.integer = combine}));
}

const um_op *const um_scatter_ops[] = {&um_op_scatter, &um_op_scatter_reduce, &um_op_scatter_into,
                                       NULL};

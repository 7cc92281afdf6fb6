/* Scans. The gradients of the product and of logsumexp are linear recurrences run backwards, so
 * they divide by nothing, and zeros and infinities need no cases of their own. */
#include <math.h>

#include "ops/arrange.h"
#include "umiak/order.h"

#define SCAN(name, ...) \
    UM_OP(name, .inputs = 1, .attrs = {{"axis", UM_ATTR_INTEGER}}, __VA_ARGS__); \
    um_tensor *um_##name(um_tensor *x, int axis) \
    { \
        return um_apply_one(&um_op_##name, &x, 1, UM_ATTRS({.integer = axis})); \
    }

static bool infer_scan(um_call *call)
{
    int axis;
    bool is_late = um_axes_are_late(call, UM_INTS(call->attr->integer));
    return um_infer_same(call) &&
           (is_late || um_axis(call->attr->integer, call->meta->shape.rank, &axis));
}

static int axis_of(const um_vjp *v)
{
    return (int)v->attr->integer;
}

/* Each element's predecessor along the axis. */
static um_tensor *previous(um_tensor *x, int axis, double first)
{
    if (!x)
        return NULL;
    if (x->shape.rank == 0)
        return um_full_like(x, um_number(first), x->dtype);
    um_tensor *head = um_full_like(um_slice(x, axis, 0, 1, 1), um_number(first), x->dtype);
    return um_concat(UM_TENSORS(head, um_slice(x, axis, 0, -1, 1)), axis);
}

static um_tensor *vjp_linear_scan(const um_vjp *v, int input);

/* y[i] = x[i] + links[i] y[i - 1], where links[0] is finite. */
UM_OP(linear_scan, .inputs = 2, .attrs = {{"axis", UM_ATTR_INTEGER}}, .infer = infer_scan,
      .vjp = vjp_linear_scan, .keeps = {UM_IN(1), UM_IN(1) | UM_OUT(0)});

/* The gradient of each result together with that of the later ones, if links[i] is the derivative
 * of result i by result i - 1. */
static um_tensor *carry_back(const um_vjp *v, um_tensor *links)
{
    int axis = axis_of(v);
    links = previous(um_reversed(um_conj_if_complex(links), axis), axis, 0);
    um_tensor *grad = um_reversed(v->grad, axis);
    return um_reversed(um_apply_one(&um_op_linear_scan, UM_TENSORS(grad, links), v->attr), axis);
}

static um_tensor *times_previous_result(const um_vjp *v, um_tensor *carried, double first)
{
    return um_multiply(carried, um_conj_if_complex(previous(v->out[0], axis_of(v), first)));
}

static um_tensor *vjp_linear_scan(const um_vjp *v, int input)
{
    um_tensor *carried = carry_back(v, v->in[1]);
    return input == 0 ? carried : times_previous_result(v, carried, 0);
}

static bool infer_cumsum(um_call *call)
{
    bool ok = infer_scan(call);
    if (um_kind_of(call->meta->dtype) <= UM_KIND_INTEGER)
        call->meta->dtype = UM_INT64;
    return ok;
}

static um_tensor *vjp_cumsum(const um_vjp *v, int input)
{
    (void)input;
    return um_reversed(um_cumsum(um_reversed(v->grad, axis_of(v)), axis_of(v)), axis_of(v));
}

SCAN(cumsum, .infer = infer_cumsum, .vjp = vjp_cumsum)

static um_tensor *vjp_cumprod(const um_vjp *v, int input)
{
    return times_previous_result(v, carry_back(v, v->in[input]), 1);
}

SCAN(cumprod, .infer = infer_scan, .vjp = vjp_cumprod, .keeps = {UM_IN(0) | UM_OUT(0)})

static bool infer_logcumsumexp(um_call *call)
{
    bool ok = infer_scan(call) && um_check_ordered(call->in[0]);
    if (um_kind_of(call->meta->dtype) <= UM_KIND_INTEGER)
        call->meta->dtype = UM_FLOAT32;
    return ok;
}

static um_tensor *vjp_logcumsumexp(const um_vjp *v, int input)
{
    um_tensor *y = v->out[0];
    um_tensor *scale = um_where(um_equal(y, um_number(-INFINITY)), um_integer(0), y);
    um_tensor *links = um_exp(um_subtract(previous(y, axis_of(v), -INFINITY), scale));
    return um_multiply(carry_back(v, links), um_exp(um_subtract(v->in[input], scale)));
}

SCAN(logcumsumexp, .infer = infer_logcumsumexp, .vjp = vjp_logcumsumexp,
     .keeps = {UM_IN(0) | UM_OUT(0)})

static bool infer_running_place(um_call *call)
{
    bool ok = infer_scan(call) && um_check_ordered(call->in[0]);
    call->meta->dtype = UM_INT64;
    return ok;
}

SCAN(cumargmax, .infer = infer_running_place)
SCAN(cumargmin, .infer = infer_running_place)

const um_op *const um_scan_ops[] = {&um_op_cumsum,    &um_op_cumprod,   &um_op_logcumsumexp,
                                    &um_op_cumargmax, &um_op_cumargmin, NULL};

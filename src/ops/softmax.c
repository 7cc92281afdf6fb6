/* Softmax, and the loss that is built on it. */
#include "ops/ops.h"

static bool infer_softmax(um_call *call)
{
    int axis;
    return um_check_kind(call->in[0], UM_KIND_REAL, "the input") &&
           um_axis(call->attr->integer, call->in[0]->shape.rank, &axis) && um_infer_same(call);
}

static um_tensor *shifted_log_softmax(um_tensor *x, int64_t axis)
{
    x = um_subtract(x, um_max(um_detach(x), UM_INTS(axis), true));
    return um_subtract(x, um_logsumexp(x, UM_INTS(axis), true));
}

static bool compose_softmax(const um_call *call, um_tensor **result)
{
    return (*result = um_exp(shifted_log_softmax(call->in[0], call->attr->integer)));
}

static bool compose_log_softmax(const um_call *call, um_tensor **result)
{
    return (*result = shifted_log_softmax(call->in[0], call->attr->integer));
}

/* The gradient ops take the result and its gradient. The CPU's know only the last axis. */
static bool compose_softmax_gradient(const um_call *call, um_tensor **result)
{
    um_tensor *p = call->in[0], *g = call->in[1];
    um_tensor *mean = um_sum(um_multiply(g, p), UM_INTS(call->attr->integer), true);
    return (*result = um_multiply(p, um_subtract(g, mean)));
}

static bool compose_log_softmax_gradient(const um_call *call, um_tensor **result)
{
    um_tensor *g = call->in[1], *total = um_sum(g, UM_INTS(call->attr->integer), true);
    return (*result = um_subtract(g, um_multiply(um_exp(call->in[0]), total)));
}

UM_OP(softmax_gradient, .inputs = 2, .attrs = {{"axis", UM_ATTR_INTEGER}}, .infer = um_infer_same,
      .compose = compose_softmax_gradient);
UM_OP(log_softmax_gradient, .inputs = 2, .attrs = {{"axis", UM_ATTR_INTEGER}},
      .infer = um_infer_same, .compose = compose_log_softmax_gradient);

static um_tensor *apply_gradient(const um_vjp *v, const um_op *op)
{
    um_tensor *inputs[] = {v->out[0], v->grad}, *result;
    int64_t axis = v->attr->integer;
    if (axis == -1 || axis == v->grad->shape.rank - 1 || um_device_of(v->out[0]) != &um_cpu)
        return um_apply_one(op, inputs, 2, v->attr);
    return op->compose(&(um_call){.in = inputs, .attr = v->attr}, &result) ? result : NULL;
}

static um_tensor *vjp_softmax(const um_vjp *v, int input)
{
    (void)input;
    return apply_gradient(v, &um_op_softmax_gradient);
}

static um_tensor *vjp_log_softmax(const um_vjp *v, int input)
{
    (void)input;
    return apply_gradient(v, &um_op_log_softmax_gradient);
}

UM_OP(softmax, .inputs = 1, .attrs = {{"axis", UM_ATTR_INTEGER}}, .infer = infer_softmax,
      .compose = compose_softmax, .vjp = vjp_softmax, .keeps = {UM_OUT(0)});
UM_OP(log_softmax, .inputs = 1, .attrs = {{"axis", UM_ATTR_INTEGER}}, .infer = infer_softmax,
      .compose = compose_log_softmax, .vjp = vjp_log_softmax, .keeps = {UM_OUT(0)});

um_tensor *um_softmax(um_tensor *x, int axis)
{
    return um_apply_one(&um_op_softmax, &x, 1, UM_ATTRS({.integer = axis}));
}

um_tensor *um_log_softmax(um_tensor *x, int axis)
{
    return um_apply_one(&um_op_log_softmax, &x, 1, UM_ATTRS({.integer = axis}));
}

static bool infer_cross_entropy(um_call *call)
{
    const um_tensor *logits = call->in[0], *labels = call->in[1];
    if (!um_check_kind(logits, UM_KIND_REAL, "the logits") ||
        !um_check_rank(logits, 1, UM_MAX_RANK, "the logits") ||
        !um_check_kind(labels, UM_KIND_INTEGER, "the labels"))
        return false;
    um_infer_same(call);
    call->meta->shape.rank--;
    return um_shapes_agree(&call->meta->shape, &labels->shape) ||
           um_invalid("labels of shape %s do not fit logits of shape %s",
                      UM_SHAPE_TEXT(labels->shape), UM_SHAPE_TEXT(logits->shape));
}

static um_tensor *one_hot(um_tensor *labels, const um_tensor *logits)
{
    int64_t classes = logits->shape.dims[logits->shape.rank - 1];
    return um_equal(um_unsqueeze(labels, UM_INTS(-1)), um_counting(classes));
}

static bool compose_cross_entropy(const um_call *call, um_tensor **result)
{
    um_tensor *logits = call->in[0], *labels = call->in[1], *zero = um_integer(0);
    um_tensor *picked = um_where(one_hot(labels, logits), um_log_softmax(logits, -1), zero);
    return (*result = um_where(um_equal(labels, um_integer(call->attr->integer)), zero,
                               um_neg(um_sum(picked, UM_INTS(-1), false))));
}

static bool compose_cross_entropy_gradient(const um_call *call, um_tensor **result)
{
    um_tensor *logits = call->in[0], *labels = call->in[1];
    um_tensor *g =
        um_where(um_equal(labels, um_integer(call->attr->integer)), um_integer(0), call->in[2]);
    return (*result = um_multiply(um_subtract(um_softmax(logits, -1), one_hot(labels, logits)),
                                  um_unsqueeze(g, UM_INTS(-1))));
}

UM_OP(cross_entropy_gradient, .inputs = 3, .attrs = {{"ignored", UM_ATTR_INTEGER}},
      .infer = um_infer_same, .compose = compose_cross_entropy_gradient, .constants = UM_IN(1));

static um_tensor *vjp_cross_entropy(const um_vjp *v, int input)
{
    return um_apply_one(&um_op_cross_entropy_gradient, UM_TENSORS(v->in[input], v->in[1], v->grad),
                        v->attr);
}

UM_OP(cross_entropy, .inputs = 2, .attrs = {{"ignored", UM_ATTR_INTEGER}},
      .infer = infer_cross_entropy, .compose = compose_cross_entropy, .vjp = vjp_cross_entropy,
      .keeps = {UM_IN(0) | UM_IN(1)}, .constants = UM_IN(1));

um_tensor *um_cross_entropy(um_tensor *logits, um_tensor *labels, int64_t ignored)
{
    return um_apply_one(&um_op_cross_entropy, UM_TENSORS(logits, labels),
                        UM_ATTRS({.integer = ignored}));
}

const um_op *const um_softmax_ops[] = {&um_op_softmax, &um_op_log_softmax, &um_op_cross_entropy,
                                       NULL};

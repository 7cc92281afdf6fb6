/* Draws from distributions whose parameters are tensors, and permutations. */
#include "umiak/random.h"

#include "ops/ops.h"

static bool infer_draw(um_call *call)
{
    return um_check_kind(call->in[0], UM_KIND_REAL, "the parameter") && um_infer_same(call);
}

#define DRAW(name, parameter) \
    UM_OP(name, .inputs = 1, .infer = infer_draw); \
    um_tensor *um_##name(um_tensor *(parameter)) \
    { \
        return um_apply_one(&um_op_##name, &(parameter), 1, NULL); \
    }

DRAW(bernoulli, probability)
DRAW(poisson, rate)
DRAW(standard_gamma, shape)

static bool infer_binomial(um_call *call)
{
    um_infer_same(call);
    call->meta->dtype = UM_INT64;
    if (!um_check_ordered(call->in[0]) || !um_check_ordered(call->in[1]) ||
        !um_broadcast(&call->meta->shape, &call->in[1]->shape))
        return false;
    call->meta->lod = um_first_lod(call->in, call->n_in, &call->meta->shape);
    return true;
}

UM_OP(binomial, .inputs = 2, .infer = infer_binomial);

um_tensor *um_binomial(um_tensor *count, um_tensor *probability)
{
    return um_apply_one(&um_op_binomial, UM_TENSORS(count, probability), NULL);
}

static bool infer_multinomial(um_call *call)
{
    const um_tensor *weights = call->in[0];
    int64_t count = call->attr[0].integer;
    if (!um_check_kind(weights, UM_KIND_REAL, "the weights") ||
        !um_check_rank(weights, 1, UM_MAX_RANK, "the weights"))
        return false;
    um_infer_same(call);
    call->meta->dtype = UM_INT64;
    int64_t *last = &call->meta->shape.dims[weights->shape.rank - 1];
    bool is_late = call->symbolic && count == UM_LATE;
    if (!is_late &&
        (count < 1 || *last == 0 || (!call->attr[1].integer && *last > 0 && count > *last)))
        return um_invalid("%" PRId64 " samples cannot be drawn from weights of shape %s", count,
                          UM_SHAPE_TEXT(weights->shape));
    *last = is_late ? UM_UNKNOWN : count;
    return true;
}

UM_OP(multinomial, .inputs = 1, .infer = infer_multinomial,
      .attrs = {{"count", UM_ATTR_INTEGER}, {"replacement", UM_ATTR_BOOL}});

um_tensor *um_multinomial(um_tensor *weights, int64_t count, bool replacement)
{
    return um_apply_one(&um_op_multinomial, &weights, 1,
                        UM_ATTRS({.integer = count}, {.integer = replacement}));
}

static bool infer_randperm(um_call *call)
{
    *call->meta = (um_meta){.dtype = UM_INT64};
    return um_shape_from(&call->meta->shape, UM_INTS(call->attr->integer), call->symbolic);
}

UM_OP(randperm, .attrs = {{"count", UM_ATTR_INTEGER}}, .infer = infer_randperm);

um_tensor *um_randperm(int64_t count)
{
    return um_apply_one(&um_op_randperm, NULL, 0, UM_ATTRS({.integer = count}));
}

const um_op *const um_random_ops[] = {
    &um_op_bernoulli, &um_op_poisson, &um_op_standard_gamma, &um_op_binomial, &um_op_multinomial,
    &um_op_randperm,  NULL,
};

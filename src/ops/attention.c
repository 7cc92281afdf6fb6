/* Scaled dot-product attention. */
#include <math.h>

#include "ops/dropout.h"
#include "umiak/nn.h"

enum { Q, K, V, MASK };
enum { BATCH, TIME, HEADS, WIDTH };
enum { ALL_INPUTS = UM_INS_FROM(0) };

static um_shape scores_shape(const um_tensor *q, const um_tensor *k)
{
    const int64_t *dims = q->shape.dims;
    return (um_shape){4, {dims[BATCH], dims[HEADS], dims[TIME], k->shape.dims[TIME]}};
}

static bool infer_attend(um_call *call)
{
    static const char *const roles[] = {"the query", "the key", "the value", "the mask"};
    um_tensor *const *in = call->in;
    for (int i = 0; i < call->n_in; i++)
        if (!um_check_kind(in[i], UM_KIND_REAL, roles[i]) ||
            !um_check_rank(in[i], i == MASK ? 0 : 4, 4, roles[i]))
            return false;
    um_shape keys = in[Q]->shape, values = keys;
    keys.dims[TIME] = values.dims[TIME] = in[K]->shape.dims[TIME];
    values.dims[WIDTH] = in[V]->shape.dims[WIDTH];
    if (!um_shapes_agree(&keys, &in[K]->shape) || !um_shapes_agree(&values, &in[V]->shape))
        return um_invalid(
            "a query %s, key %s and value %s do not fit as [batch, time, heads, width]",
            UM_SHAPE_TEXT(in[Q]->shape), UM_SHAPE_TEXT(in[K]->shape), UM_SHAPE_TEXT(in[V]->shape));
    *call->meta = um_meta_of(in[Q]);
    call->meta->dtype = um_promote_operands(in, 3);
    call->meta->shape.dims[WIDTH] = values.dims[WIDTH];
    um_shape scores = scores_shape(in[Q], in[K]);
    return call->n_in <= MASK || um_check_broadcasts_to(&in[MASK]->shape, &scores);
}

static bool compose_attend(const um_call *call, um_tensor **result)
{
    um_tensor *const *in = call->in;
    um_shape shape = scores_shape(in[Q], in[K]);
    um_tensor *scores =
        um_matmul(um_swap_axes(in[Q], TIME, HEADS), um_swap_axes(in[K], TIME, HEADS), false, true);
    scores = um_multiply(scores, um_number(call->attr[0].real));
    if (call->n_in > MASK)
        scores = um_add(scores, in[MASK]);
    if (call->attr[1].integer) {
        um_tensor *queries = um_unsqueeze(um_counting(shape.dims[2]), UM_INTS(1));
        scores = um_where(um_greater_than(um_counting(shape.dims[3]), queries),
                          um_number(-INFINITY), scores);
    }
    um_tensor *weights = um_softmax(scores, -1);
    um_mask mask = um_mask_of(call);
    if (mask.p > 0)
        weights = um_multiply(weights, um_mask_tensor(mask, &shape, call->meta->dtype));
    um_tensor *mixed = um_matmul(weights, um_swap_axes(in[V], TIME, HEADS), false, false);
    return (*result = um_as(um_swap_axes(mixed, TIME, HEADS), call->meta->dtype));
}

/* The inputs are the gradient and then attend's. The last output is the scores' gradient, which is
 * left empty unless the mask wants it. */
static bool infer_gradients(um_call *call)
{
    for (int i = Q; i <= MASK; i++)
        call->meta[i] = (um_meta){call->in[0]->dtype, call->in[1 + um_least(i, V)]->shape, NULL};
    call->meta[MASK].shape =
        call->attr[2].integer ? scores_shape(call->in[1 + Q], call->in[1 + K]) : (um_shape){1, {0}};
    return true;
}

UM_OP(attend_gradients, .inputs = 4, .most_inputs = 5, .extra_outputs = 3,
      .attrs = {{"scale", UM_ATTR_REAL},
                {"causal", UM_ATTR_BOOL},
                {"of_mask", UM_ATTR_BOOL},
                UM_MASK_ATTRS},
      .infer = infer_gradients);

static um_tensor *vjp_attend(const um_vjp *v, int input)
{
    const um_attr *a = v->attr;
    um_tensor *inputs[] = {v->grad, v->in[Q], v->in[K], v->in[V], v->in[v->n_in - 1]};
    return um_joint_gradient(
        v, input, &um_op_attend_gradients, inputs, 1 + v->n_in,
        UM_ATTRS(a[0], a[1], {.integer = v->wanted >> MASK & 1}, a[2], a[3], a[4], a[5]));
}

/* Attention once its dropout has been drawn. */
UM_OP(attend, .inputs = 3, .most_inputs = 4,
      .attrs = {{"scale", UM_ATTR_REAL}, {"causal", UM_ATTR_BOOL}, UM_MASK_ATTRS},
      .infer = infer_attend, .compose = compose_attend, .vjp = vjp_attend, .fused_gradient = true,
      .keeps = {ALL_INPUTS, ALL_INPUTS, ALL_INPUTS});

enum { SCALE, DROPOUT, CAUSAL, TRAINING };

static bool infer_attention(um_call *call)
{
    return um_check_probability(call->attr[DROPOUT].real) && infer_attend(call);
}

static bool compose_attention(const um_call *call, um_tensor **result)
{
    const um_attr *a = call->attr;
    um_mask mask = um_next_mask(a[TRAINING].integer ? a[DROPOUT].real : 0);
    return (*result = um_apply_one(&um_op_attend, call->in, call->n_in,
                                   UM_ATTRS(a[SCALE], a[CAUSAL], UM_MASK_VALUES(mask))));
}

UM_OP(attention, .inputs = 3, .most_inputs = 4,
      .attrs = {{"scale", UM_ATTR_REAL},
                {"dropout", UM_ATTR_REAL},
                {"causal", UM_ATTR_BOOL},
                {"training", UM_ATTR_BOOL}},
      .infer = infer_attention, .compose = compose_attention);

static um_tensor *apply_attention(um_tensor *const *inputs, int count, um_attention_options o)
{
    return um_apply_one(
        &um_op_attention, inputs, count,
        UM_ATTRS({.real = o.scale}, {.real = o.dropout}, {.integer = o.causal}, {.integer = true}));
}

um_tensor *um_attention(um_tensor *q, um_tensor *k, um_tensor *v, um_attention_options options)
{
    return apply_attention(UM_TENSORS(q, k, v), options);
}

um_tensor *um_masked_attention(um_tensor *q, um_tensor *k, um_tensor *v, um_tensor *mask,
                               um_attention_options options)
{
    return apply_attention(UM_TENSORS(q, k, v, mask), options);
}

const um_op *const um_attention_ops[] = {&um_op_attention, NULL};

/* Scaled dot-product attention. */
#include "ops/attention.h"

#include <math.h>

#include "umiak/nn.h"

enum { Q, K, V, MASK };
enum { BATCH, HEADS, QUERIES, KEYS }; /* the axes of the scores */
enum { ALL_INPUTS = UM_INS_FROM(0) };

static int64_t sequence_count(const um_tensor *x)
{
    if (um_is_padded(x))
        return x->shape.dims[0];
    return x->is.lod ? x->is.lod->count : um_is_symbolic(x) ? UM_UNKNOWN : 1;
}

static int64_t most_steps(const um_tensor *x)
{
    if (um_is_padded(x))
        return um_dim_back(x, UM_TIME);
    int64_t count = sequence_count(x), most = count == UM_UNKNOWN ? UM_UNKNOWN : 0;
    for (int64_t i = 0; i < count; i++)
        most = um_most(most, um_steps_of(x, i).count);
    return most;
}

um_shape um_scores_shape(const um_tensor *q, const um_tensor *k)
{
    return (um_shape){4,
                      {sequence_count(q), um_dim_back(q, UM_HEADS), most_steps(q), most_steps(k)}};
}

static bool check_sequences(const um_tensor *q, const um_tensor *k)
{
    if (um_is_padded(q) || !(q->is.lod || k->is.lod))
        return true;
    if (!um_check_ragged(q, "the query") || !um_check_ragged(k, "the key"))
        return false;
    return um_dims_agree(sequence_count(q), sequence_count(k)) ||
           um_invalid("the query has %" PRId64 " sequences, but the key has %" PRId64
                      ". Attach LoDs with as many sequences with " UM_LOD_MAKERS,
                      sequence_count(q), sequence_count(k));
}

static bool infer_attend(um_call *call)
{
    static const char *const roles[] = {"the query", "the key", "the value", "the mask"};
    um_tensor *const *in = call->in;
    for (int i = 0; i < call->n_in; i++)
        if (!um_check_kind(in[i], UM_KIND_REAL, roles[i]) ||
            !um_check_rank(in[i], i == MASK ? 0 : 3, 4, roles[i]))
            return false;
    um_shape keys = in[Q]->shape, values = keys;
    int time = keys.rank - UM_TIME, width = keys.rank - UM_WIDTH;
    keys.dims[time] = values.dims[time] = um_dim_back(in[K], UM_TIME);
    values.dims[width] = um_dim_back(in[V], UM_WIDTH);
    if (!um_shapes_agree(&keys, &in[K]->shape) || !um_shapes_agree(&values, &in[V]->shape))
        return um_invalid("a query %s, key %s and value %s do not fit as [batch, time, heads, "
                          "width], or as ragged [rows, heads, width]",
                          UM_SHAPE_TEXT(in[Q]->shape), UM_SHAPE_TEXT(in[K]->shape),
                          UM_SHAPE_TEXT(in[V]->shape));
    if (!check_sequences(in[Q], in[K]))
        return false;
    *call->meta = um_meta_of(in[Q]);
    call->meta->dtype = um_promote_operands(in, 3);
    call->meta->shape.dims[width] = values.dims[width];
    um_shape scores = um_scores_shape(in[Q], in[K]);
    return call->n_in <= MASK || um_check_broadcasts_to(&in[MASK]->shape, &scores);
}

static um_tensor *swap_heads_and_time(um_tensor *x)
{
    return um_swap_axes(x, -UM_TIME, -UM_HEADS);
}

/* `in` has the call's operands, or one sequence of each. `kept` is dropout's factors, if any. */
static um_tensor *attend_plainly(const um_call *call, um_tensor *const *in, um_tensor *kept)
{
    um_tensor *scores =
        um_matmul(swap_heads_and_time(in[Q]), swap_heads_and_time(in[K]), false, true);
    if (!(scores = um_multiply(scores, um_number(call->attr[0].real))))
        return NULL;
    if (call->n_in > MASK)
        scores = um_add(scores, in[MASK]);
    if (call->attr[1].integer) {
        um_tensor *queries = um_unsqueeze(um_counting(um_dim_back(in[Q], UM_TIME)), UM_INTS(1));
        scores = um_where(um_greater_than(um_counting(um_dim_back(in[K], UM_TIME)), queries),
                          um_number(-INFINITY), scores);
    }
    um_tensor *weights = um_softmax(scores, -1);
    if (um_mask_of(call).p > 0)
        weights = um_multiply(weights, kept);
    um_tensor *mixed = um_matmul(weights, swap_heads_and_time(in[V]), false, false);
    return um_as(swap_heads_and_time(mixed), call->meta->dtype);
}

static um_tensor *part(um_tensor *x, int axis, int64_t first, int64_t count)
{
    return um_slice(x, axis, first, first + count, 1);
}

/* `added` and `kept` have the shape of the whole batch's scores. */
static um_tensor *attend_sequence(const um_call *call, int64_t i, um_tensor *added, um_tensor *kept)
{
    um_steps queries = um_steps_of(call->in[Q], i), keys = um_steps_of(call->in[K], i);
    um_tensor *own[] = {part(call->in[Q], 0, queries.first, queries.count),
                        part(call->in[K], 0, keys.first, keys.count),
                        part(call->in[V], 0, keys.first, keys.count), NULL};
    if (added)
        own[MASK] = part(part(um_select(added, BATCH, i), -2, 0, queries.count), -1, 0, keys.count);
    if (kept) {
        kept = part(um_flatten(um_select(kept, BATCH, i), 1, 2), 1, 0, queries.count * keys.count);
        kept = um_reshape(kept,
                          UM_INTS(um_dim_back(call->in[Q], UM_HEADS), queries.count, keys.count));
    }
    return attend_plainly(call, own, kept);
}

static bool compose_attend(const um_call *call, um_tensor **result)
{
    um_tensor *const *in = call->in;
    um_shape shape = um_scores_shape(in[Q], in[K]);
    um_mask mask = um_mask_of(call);
    um_tensor *kept = NULL, *added = NULL;
    if (mask.p > 0 && !(kept = um_mask_tensor(mask, &shape, call->meta->dtype)))
        return false;
    if (um_is_padded(in[Q]))
        return (*result = attend_plainly(call, in, kept));
    if (shape.dims[BATCH] == 0)
        return (*result = um_broadcast_zeros(call->meta));
    if (call->n_in > MASK && !(added = um_expand(in[MASK], um_dims(&shape))))
        return false;
    UM_SCRATCH(um_tensor *, sequences, shape.dims[BATCH]);
    for (int64_t i = 0; sequences && i < shape.dims[BATCH]; i++)
        sequences[i] = attend_sequence(call, i, added, kept);
    *result = sequences ? um_concat(sequences, (int)shape.dims[BATCH], 0) : NULL;
    um_free(sequences_heap);
    return *result;
}

/* The inputs are the gradient and then attend's. The last output is the scores' gradient, which is
 * left empty unless the mask wants it. */
static bool infer_gradients(um_call *call)
{
    for (int i = Q; i <= MASK; i++)
        call->meta[i] = (um_meta){call->in[0]->dtype, call->in[1 + um_least(i, V)]->shape, NULL};
    call->meta[MASK].shape = call->attr[2].integer
                                 ? um_scores_shape(call->in[1 + Q], call->in[1 + K])
                                 : (um_shape){1, {0}};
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

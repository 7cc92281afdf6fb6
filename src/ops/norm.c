/* The norms, which standardise x over some axes and then scale and shift it. */
#include "ops/ops.h"
#include "umiak/nn.h"

enum { X, WEIGHT, BIAS, MEAN, VARIANCE };
enum { ALL_INPUTS = UM_IN(X) | UM_IN(WEIGHT) | UM_IN(BIAS) };

static um_dtype at_least_float32(um_dtype dtype)
{
    return dtype == UM_FLOAT64 ? dtype : UM_FLOAT32;
}

static bool check_operands(const um_call *call, int64_t width, double epsilon)
{
    static const char *const roles[] = {"", "the weight", "the bias", "the mean", "the variance"};
    bool ok = um_check_kind(call->in[X], UM_KIND_REAL, "the input");
    for (int i = WEIGHT; ok && i < call->n_in; i++)
        ok = um_check_vector(call->in[i], width, roles[i]);
    return ok && (epsilon >= 0 || um_invalid("epsilon cannot be %g", epsilon));
}

static um_tensor *standardized(um_tensor *x, um_ints axes, double epsilon, um_tensor **moments)
{
    x = x ? um_as(x, at_least_float32(x->dtype)) : NULL;
    moments[0] = um_mean(x, axes, true);
    um_tensor *centred = um_subtract(x, moments[0]);
    moments[1] = um_mean(um_square(centred), axes, true);
    return um_multiply(centred, um_rsqrt(um_add(moments[1], um_number(epsilon))));
}

static bool infer_gradients(um_call *call)
{
    for (int i = X; i <= BIAS; i++)
        call->meta[i] = um_meta_of(call->in[um_least(i, WEIGHT)]);
    call->meta[WEIGHT].dtype = call->meta[BIAS].dtype = at_least_float32(call->in[X]->dtype);
    return true;
}

/* ---- Layer norm ---- */

static bool infer_layer_norm(um_call *call)
{
    const um_shape *shape = &call->in[X]->shape;
    int axis = 0;
    bool late = call->attr[0].integer == UM_LATE;
    return um_check_rank(call->in[X], 1, UM_MAX_RANK, "the input") &&
           (late || um_axis(call->attr[0].integer, shape->rank, &axis)) &&
           check_operands(call, late ? UM_UNKNOWN : um_span(shape, axis, shape->rank),
                          call->attr[1].real) &&
           um_infer_same(call);
}

static bool compose_layer_norm(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[X], *moments[2];
    um_tensor *rows = um_flatten(x, (int)call->attr[0].integer, -1);
    rows = standardized(rows, UM_INTS(-1), call->attr[1].real, moments);
    rows = um_add(um_multiply(rows, call->in[WEIGHT]), call->in[BIAS]);
    return (*result = um_as(um_reshape(rows, um_dims(&x->shape)), x->dtype));
}

#define LAYER_ATTRS \
    { \
        {"axis", UM_ATTR_INTEGER}, \
        { \
            "epsilon", UM_ATTR_REAL \
        } \
    }

/* Each gradient op takes x, the weight and the gradient, and works out the statistics again. */
UM_OP(layer_norm_gradients, .inputs = 3, .attrs = LAYER_ATTRS, .extra_outputs = 2,
      .infer = infer_gradients);

static um_tensor *vjp_layer_norm(const um_vjp *v, int input)
{
    return um_joint_gradient(v, input, &um_op_layer_norm_gradients,
                             UM_TENSORS(v->in[X], v->in[WEIGHT], v->grad), v->attr);
}

UM_OP(layer_norm, .inputs = 3, .attrs = LAYER_ATTRS, .infer = infer_layer_norm,
      .compose = compose_layer_norm, .vjp = vjp_layer_norm, .fused_gradient = true,
      .keeps = {ALL_INPUTS, ALL_INPUTS, ALL_INPUTS});

um_tensor *um_layer_norm(um_tensor *x, um_tensor *weight, um_tensor *bias, int axis, double epsilon)
{
    return um_apply_one(&um_op_layer_norm, UM_TENSORS(x, weight, bias),
                        UM_ATTRS({.integer = axis}, {.real = epsilon}));
}

/* ---- What batch norm and group norm stand on ---- */

/* A vector, shaped to meet the channels of an image. */
static um_tensor *by_channel(um_tensor *vector, int rank)
{
    for (int axis = 2; axis < rank; axis++)
        vector = um_unsqueeze(vector, UM_INTS(-1));
    return vector;
}

/* rescale is (x - centre) * scale + shift, with a value of each for each channel. */
extern const um_op um_op_rescale;
enum { CENTRE = 3 };

static um_tensor *rescale(um_tensor *x, um_tensor *scale, um_tensor *shift, um_tensor *centre)
{
    return um_apply_one(&um_op_rescale, UM_TENSORS(x, scale, shift, centre), NULL);
}

static um_tensor *vjp_rescale(const um_vjp *v, int input)
{
    if (input == X) {
        um_tensor *zeros = um_broadcast_zeros(um_input_meta(v, BIAS));
        return rescale(v->grad, v->in[WEIGHT], zeros, zeros);
    }
    if (input == BIAS)
        return um_sum_channels(v->grad);
    um_tensor *centre = by_channel(v->in[CENTRE], v->grad->shape.rank);
    return um_sum_channels(um_multiply(v->grad, um_subtract(v->in[X], centre)));
}

UM_OP(rescale, .inputs = 4, .infer = um_infer_same, .vjp = vjp_rescale,
      .keeps = {UM_IN(WEIGHT), UM_IN(X) | UM_IN(CENTRE)}, .constants = UM_IN(CENTRE));

/* channel_norm works on each sample's groups of channels, or with no groups on each channel of the
 * whole batch. It also gives the means and variances, which pass no gradient. */
static bool infer_channel_norm(um_call *call)
{
    const um_tensor *x = call->in[X];
    int64_t groups = call->attr[0].integer;
    um_shape moments = {1, {groups ? x->shape.dims[0] * groups : x->shape.dims[1]}};
    call->meta[1] = call->meta[2] = (um_meta){at_least_float32(x->dtype), moments, NULL};
    return um_infer_same(call);
}

static bool compose_channel_norm(const um_call *call, um_tensor **results)
{
    um_tensor *x = call->in[X], *moments[2];
    int rank = x->shape.rank;
    int64_t groups = call->attr[0].integer, channels = x->shape.dims[1];
    um_shape parts = {3, {x->shape.dims[0], channels, um_span(&x->shape, 2, rank)}};
    if (groups) {
        parts.dims[1] = groups;
        parts.dims[2] *= channels / groups;
    }
    um_tensor *y = standardized(um_reshape(x, um_dims(&parts)), groups ? UM_INTS(2) : UM_INTS(0, 2),
                                call->attr[1].real, moments);
    y = um_multiply(um_reshape(y, um_dims(&x->shape)), by_channel(call->in[WEIGHT], rank));
    results[0] = um_as(um_add(y, by_channel(call->in[BIAS], rank)), x->dtype);
    results[1] = um_flatten(um_detach(moments[0]), 0, -1);
    results[2] = um_flatten(um_detach(moments[1]), 0, -1);
    return results[0] && results[1] && results[2];
}

#define GROUP_ATTRS \
    { \
        {"groups", UM_ATTR_INTEGER}, \
        { \
            "epsilon", UM_ATTR_REAL \
        } \
    }

UM_OP(channel_norm_gradients, .inputs = 3, .attrs = GROUP_ATTRS, .extra_outputs = 2,
      .infer = infer_gradients);

static um_tensor *vjp_channel_norm(const um_vjp *v, int input)
{
    return um_joint_gradient(v, input, &um_op_channel_norm_gradients,
                             UM_TENSORS(v->in[X], v->in[WEIGHT], v->grad), v->attr);
}

UM_OP(channel_norm, .inputs = 3, .attrs = GROUP_ATTRS, .extra_outputs = 2,
      .infer = infer_channel_norm, .compose = compose_channel_norm, .vjp = vjp_channel_norm,
      .fused_gradient = true, .keeps = {ALL_INPUTS, ALL_INPUTS, ALL_INPUTS});

/* ---- Group norm ---- */

static bool check_image(const um_call *call, double epsilon)
{
    return um_check_rank(call->in[X], 2, UM_MAX_RANK, "the input") &&
           check_operands(call, call->in[X]->shape.dims[1], epsilon);
}

static bool infer_group_norm(um_call *call)
{
    int64_t groups = call->attr[0].integer;
    if (!um_check_not_late(call) || !check_image(call, call->attr[1].real))
        return false;
    int64_t channels = call->in[X]->shape.dims[1];
    if (groups != UM_LATE &&
        (groups < 1 || (channels >= 0 && (channels < groups || channels % groups))))
        return um_invalid("%" PRId64 " channels cannot make %" PRId64 " groups", channels, groups);
    return um_infer_same(call);
}

static bool compose_group_norm(const um_call *call, um_tensor **result)
{
    um_tensor *results[3];
    return um_apply_framed(&um_op_channel_norm, call->in, 3, call->attr, results) &&
           (*result = results[0]);
}

UM_OP(group_norm, .inputs = 3, .attrs = GROUP_ATTRS, .infer = infer_group_norm,
      .compose = compose_group_norm);

um_tensor *um_group_norm(um_tensor *x, um_tensor *weight, um_tensor *bias, int64_t groups,
                         double epsilon)
{
    return um_apply_one(&um_op_group_norm, UM_TENSORS(x, weight, bias),
                        UM_ATTRS({.integer = groups}, {.real = epsilon}));
}

/* ---- Batch norm ---- */

static bool infer_batch_norm(um_call *call)
{
    if (!check_image(call, call->attr[0].real))
        return false;
    um_shape channels = {1, {call->in[X]->shape.dims[1]}};
    call->meta[1] = call->meta[2] = (um_meta){at_least_float32(call->in[X]->dtype), channels, NULL};
    return um_infer_same(call);
}

/* It also gives the statistics that it used. A batch with under two values for each channel has
 * none of its own, and as in Paddle passes unchanged. */
static bool compose_batch_norm(const um_call *call, um_tensor **results)
{
    um_tensor *const *in = call->in;
    bool training = call->attr[1].integer;
    if (training && in[X]->numel > in[X]->shape.dims[1]) {
        if (!um_apply_framed(&um_op_channel_norm, in, 3, UM_ATTRS({.integer = 0}, call->attr[0]),
                             results))
            return false;
        return (results[1] = um_detach(results[1])) && (results[2] = um_detach(results[2]));
    }
    results[1] = um_cast(um_detach(in[MEAN]), call->meta[1].dtype);
    results[2] = um_cast(um_detach(in[VARIANCE]), call->meta[1].dtype);
    if (training)
        return (results[0] = um_clone(in[X])) && results[1] && results[2];
    um_tensor *deviation = um_sqrt(um_add(results[2], um_number(call->attr[0].real)));
    return (results[0] = rescale(in[X], um_divide(in[WEIGHT], deviation), in[BIAS], results[1]));
}

UM_OP(batch_norm, .inputs = 5, .attrs = {{"epsilon", UM_ATTR_REAL}, {"training", UM_ATTR_BOOL}},
      .extra_outputs = 2, .infer = infer_batch_norm, .compose = compose_batch_norm,
      .constants = UM_IN(MEAN));

static bool infer_moving_average(um_call *call)
{
    um_meta latest = um_meta_of(call->in[1]);
    return um_check_kind(call->in[0], UM_KIND_REAL, "the average") &&
           um_check_overwrites(call->in[0], &latest);
}

static bool compose_moving_average(const um_call *call, um_tensor **results)
{
    (void)results;
    double momentum = call->attr->real;
    return um_copy_elements(call->in[0], um_add(um_multiply(call->in[0], um_number(momentum)),
                                                um_multiply(call->in[1], um_number(1 - momentum))));
}

UM_OP(moving_average, .inputs = 2, .attrs = {{"momentum", UM_ATTR_REAL}},
      .infer = infer_moving_average, .compose = compose_moving_average, .mutates = UM_IN(0),
      .trains = true);

um_tensor *um_batch_norm(um_tensor *x, um_norm_state state, double epsilon, bool training,
                         double momentum)
{
    um_tensor *results[3], *running[] = {state.mean, state.variance};
    bool ok = um_apply_framed(&um_op_batch_norm,
                              UM_TENSORS(x, state.weight, state.bias, state.mean, state.variance),
                              UM_ATTRS({.real = epsilon}, {.integer = training}), results);
    for (int i = 0; ok && training && i < 2; i++)
        ok = um_apply(&um_op_moving_average, UM_TENSORS(running[i], results[1 + i]),
                      UM_ATTRS({.real = momentum}), NULL);
    return ok ? results[0] : NULL;
}

const um_op *const um_norm_ops[] = {&um_op_layer_norm, &um_op_group_norm, &um_op_batch_norm,
                                    &um_op_moving_average, NULL};

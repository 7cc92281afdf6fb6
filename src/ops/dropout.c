#include "ops/dropout.h"

#include "umiak/nn.h"

bool um_check_probability(double p)
{
    return (p >= 0 && p <= 1) || um_invalid("a probability is from 0 to 1, not %g", p);
}

um_mask um_next_mask(double p)
{
    return (um_mask){p > 0 && p < 1 ? um_next_stream(0) : (um_stream){0}, p,
                     p < 1 ? 1 / (1 - p) : 0};
}

static bool infer_mask(um_call *call)
{
    *call->meta = (um_meta){.dtype = call->attr[1].dtype};
    return um_shape_from(&call->meta->shape, call->attr[0].ints, false);
}

UM_OP(dropout_mask, .attrs = {{"shape", UM_ATTR_INTS}, {"dtype", UM_ATTR_DTYPE}, UM_MASK_ATTRS},
      .infer = infer_mask);

um_tensor *um_mask_tensor(um_mask mask, const um_shape *shape, um_dtype dtype)
{
    return um_apply_one(&um_op_dropout_mask, NULL, 0,
                        UM_ATTRS({.ints = um_dims(shape)}, {.dtype = dtype}, UM_MASK_VALUES(mask)));
}

/* The mask varies along `axes`, or along all if there are none. Without `upscale` it is inference
 * that scales. */
enum { P, AXES, UPSCALE, TRAINING };

static bool infer_dropout(um_call *call)
{
    unsigned axes;
    return um_check_kind(call->in[0], UM_KIND_REAL, "the input") &&
           um_check_probability(call->attr[P].real) &&
           um_axis_mask(call->attr[AXES].ints, call->in[0]->shape.rank, &axes) &&
           um_infer_same(call);
}

static bool compose_dropout(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    double p = call->attr[P].real;
    if (!call->attr[TRAINING].integer || p == 0)
        return (*result = um_multiply(x, um_number(call->attr[UPSCALE].integer ? 1 : 1 - p)));
    unsigned axes;
    um_axis_mask(call->attr[AXES].ints, x->shape.rank, &axes);
    um_shape shape = x->shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = axes >> axis & 1 ? shape.dims[axis] : 1;
    um_mask mask = um_next_mask(p);
    mask.kept = call->attr[UPSCALE].integer ? mask.kept : 1;
    return (*result = um_multiply(x, um_mask_tensor(mask, &shape, x->dtype)));
}

UM_OP(dropout, .inputs = 1,
      .attrs = {{"p", UM_ATTR_REAL},
                {"axes", UM_ATTR_INTS},
                {"upscale", UM_ATTR_BOOL},
                {"training", UM_ATTR_BOOL}},
      .infer = infer_dropout, .compose = compose_dropout);

um_tensor *um_dropout(um_tensor *x, double p)
{
    return um_apply_one(
        &um_op_dropout, &x, 1,
        UM_ATTRS({.real = p}, {.ints = UM_NO_INTS}, {.integer = true}, {.integer = true}));
}

const um_op *const um_dropout_ops[] = {&um_op_dropout, NULL};

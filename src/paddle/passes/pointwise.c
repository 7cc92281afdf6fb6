/* Recognising the operators that a layer can absorb. */
#include <math.h>

#include "paddle/passes/passes.h"

static const char *const affine_types[] = {
    "elementwise_add", "elementwise_sub", "elementwise_mul", "elementwise_div", "scale", "assign",
    "batch_norm",      "sync_batch_norm", "affine_channel",  "dropout",         NULL};

/* The operator's result for a pixel of equal values, as a vector, unless it broadcasts them. */
static um_tensor *response(um_rewriter *r, const um_described_op *op, um_named_tensor like,
                           double value)
{
    like.tensor = um_full_like(like.tensor, um_number(value), UM_FLOAT32);
    um_tensor *y = um_attempted(r, like.tensor) ? um_evaluate(r, op, like) : NULL;
    return y && y->dtype == UM_FLOAT32 && !y->is.lod &&
                   um_shapes_equal(&y->shape, &like.tensor->shape)
               ? um_reshape(y, UM_INTS(-1))
               : NULL;
}

static bool takes_as_operand(const um_described_op *op, const char *name)
{
    return um_same_text(um_input_named(op, "X"), name) ||
           (um_same_text(um_input_named(op, "Y"), name) &&
            !um_same_text(op->type, "elementwise_div"));
}

/* Such a batch norm depends on the whole batch, even in a test. */
static bool learns_statistics(um_rewriter *r, const um_described_op *op, um_named_tensor like)
{
    um_operation *o = um_operation_on(r, op, like);
    return !o || (um_attr_int(o, "trainable_statistics", false) &&
                  !um_attr_int(o, "use_global_stats", false));
}

static bool is_finite(um_tensor *x)
{
    double all;
    return um_item(um_all(um_isfinite(x), UM_NO_INTS, false), &all) && all != 0;
}

/* Two points give the line, so the operator alone has to know its attributes and its broadcasting.
 * The second lies so far out that rounding the shift does not show in the scale. */
bool um_read_affine(um_rewriter *r, const um_described_op *op, um_named_tensor like, um_affine *map)
{
    const double far = 0x1p60;
    if (!um_is_one_of(op->type, affine_types) || !takes_as_operand(op, like.name) ||
        learns_statistics(r, op, like))
        return false;
    um_tensor *at_zero = response(r, op, like, 0);
    um_tensor *far_out = at_zero ? response(r, op, like, far) : NULL;
    if (!far_out)
        return um_attempted(r, false);
    *map = (um_affine){um_divide(um_subtract(far_out, at_zero), um_number(far)), at_zero};
    return um_attempted(r, is_finite(map->scale));
}

static um_activation ramp(double slope, double offset, double low, double high)
{
    return (um_activation){UM_RAMP, (float)slope, (float)offset, (float)low, (float)high, 0};
}

/* The defaults are those of operators/activation.c and operators/elementwise.c. */
static um_activation activation_of(um_operation *o)
{
    const char *type = o->given->type;
    if (um_same_text(type, "relu"))
        return ramp(1, 0, 0, INFINITY);
    if (um_same_text(type, "relu6"))
        return ramp(1, 0, 0, um_attr_real(o, "threshold", 6));
    if (um_same_text(type, "brelu"))
        return ramp(1, 0, um_attr_real(o, "t_min", 0), um_attr_real(o, "t_max", 24));
    if (um_same_text(type, "clip"))
        return ramp(1, 0, um_real_from(o, "Min", "min", -INFINITY),
                    um_real_from(o, "Max", "max", INFINITY));
    if (um_same_text(type, "hard_sigmoid"))
        return ramp(um_attr_real(o, "slope", 0.2), um_attr_real(o, "offset", 0.5), 0, 1);
    if (um_same_text(type, "leaky_relu"))
        return (um_activation){UM_LEAKY, .slope = (float)um_attr_real(o, "alpha", 0.02)};
    if (!um_same_text(type, "hard_swish"))
        return (um_activation){.form = UM_UNCHANGED};
    double scale = um_attr_real(o, "scale", 6);
    um_activation gate = ramp(1 / scale, um_attr_real(o, "offset", 3) / scale, 0,
                              um_attr_real(o, "threshold", 6) / scale);
    gate.form = scale > 0 ? UM_GATED : UM_UNCHANGED;
    return gate;
}

static bool is_usable(const um_activation *a)
{
    return a->form != UM_UNCHANGED && isfinite(a->slope) && isfinite(a->offset) &&
           isfinite(a->shift) && a->low <= a->high;
}

bool um_read_activation(um_rewriter *r, const um_described_op *op, um_named_tensor like,
                        um_activation *activation)
{
    um_operation *o =
        um_same_text(um_input_named(op, "X"), like.name) ? um_operation_on(r, op, like) : NULL;
    um_activation read = o ? activation_of(o) : (um_activation){.form = UM_UNCHANGED};
    if (!um_attempted(r, o && !o->failed && is_usable(&read) && response(r, op, like, 0)))
        return false;
    *activation = read;
    return true;
}

static bool read_shared_value(um_tensor *vector, float *value)
{
    double least, most;
    if (!um_item(um_min(vector, UM_NO_INTS, false), &least) ||
        !um_item(um_max(vector, UM_NO_INTS, false), &most))
        return false;
    *value = (float)least;
    return least == most;
}

bool um_extend_activation(um_activation *activation, um_affine map)
{
    um_activation a = *activation;
    float scale, shift;
    if (a.form == UM_LEAKY || !read_shared_value(map.scale, &scale) ||
        !read_shared_value(map.shift, &shift))
        return false;
    if (scale == 0) /* an infinite sum would meet it before being clamped */
        return false;
    float inner = a.form == UM_RAMP ? shift : 0; /* a gate is only scaled */
    float from = a.low * scale + inner, to = a.high * scale + inner;
    a = (um_activation){a.form,
                        a.slope * scale,
                        a.offset * scale + inner,
                        scale < 0 ? to : from,
                        scale < 0 ? from : to,
                        a.shift * scale + (shift - inner)};
    if (!is_usable(&a))
        return false;
    *activation = a;
    return true;
}

/* The operators of quantised models. Quantised values stay in floating point, as whole numbers. */
#include <math.h>
#include <string.h>

#include "paddle/operators/layers.h"

/* `scale` broadcasts to the values, and is the magnitude that becomes the level `top`. */
typedef struct {
    um_tensor *scale;
    double top;
    bool ties_to_even; /* which also allows one more level below zero */
} quantization;

static double top_level(um_operation *o, int64_t bits)
{
    if (bits < 2 || bits > 32)
        o->failed = o->failed || !um_invalid("a level cannot have %" PRId64 " bits", bits);
    return o->failed ? 1 : ldexp(1, (int)bits - 1) - 1;
}

static quantization read_levels(um_operation *o, int64_t usual_rounding)
{
    int64_t rounding = um_attr_int(o, "round_type", usual_rounding);
    if (rounding != 0)
        um_attr_fixed(o, "round_type", rounding == 1 ? 1 : usual_rounding);
    return (quantization){NULL, top_level(o, um_attr_int(o, "bit_length", 8)), rounding == 0};
}

/* The order of the products is Paddle's, since it decides the ties. */
static um_tensor *quantized(um_tensor *x, quantization q)
{
    um_tensor *s = q.scale, *top = um_number(q.top);
    um_tensor *safe = um_where(um_less_equal(s, um_number(1e-30)), affine(s, 1, 1e-6), s);
    um_tensor *factor = um_multiply(um_reciprocal(safe), top);
    if (q.ties_to_even)
        return um_clip(um_round(um_multiply(x, factor)), um_number(-q.top - 1), top);
    um_tensor *exact = um_multiply(um_clip(x, um_neg(s), s), factor), *whole = um_trunc(exact);
    return um_add(whole, um_trunc(um_multiply(um_subtract(exact, whole), um_integer(2))));
}

static um_tensor *dequantized(um_tensor *levels, um_tensor *scale, double top)
{
    return scale ? um_divide(um_multiply(um_as(levels, scale->dtype), scale), um_number(top))
                 : NULL;
}

static um_tensor *single(um_tensor *scale)
{
    return um_reshape(scale, UM_NO_INTS);
}

static um_tensor *largest_magnitude(um_tensor *x)
{
    return um_max(um_abs(um_detach(x)), UM_NO_INTS, false);
}

static um_tensor *largest_by_channel(um_tensor *x, int axis)
{
    um_tensor *channels = um_unsqueeze(um_swap_axes(um_abs(um_detach(x)), 0, axis), UM_INTS(-1));
    return um_max(um_flatten(channels, 1, -1), UM_INTS(1), false);
}

/* In testing the scale that was learnt. Training takes x into its running average, and gives the
 * two sums that make it. */
static um_tensor *running_scale(um_operation *o, um_tensor *x, um_tensor *learnt, bool is_test)
{
    double rate = um_attr_real(o, "moving_rate", 0.9);
    if (is_test) {
        um_in_or_null(o, "InState");
        um_in_or_null(o, "InAccum");
        return learnt;
    }
    um_tensor *count = affine(um_in(o, "InState"), rate, 1);
    um_tensor *sum = um_add(affine(um_in(o, "InAccum"), rate, 0), largest_magnitude(x));
    um_tensor *scale = um_divide(sum, count);
    return um_give(o, "OutState", count) && um_give(o, "OutAccum", sum) &&
                   um_give(o, "OutScale", scale)
               ? scale
               : NULL;
}

/* ---- Paddle's first scheme ---- */

/* Those that also dequantise pass the gradient straight through. */
static bool give_quantized(um_operation *o, um_tensor *x, um_tensor *scale)
{
    quantization q = read_levels(o, 1);
    q.scale = scale;
    um_tensor *values = um_detach(x), *y = quantized(values, q);
    if (strstr(o->kind->type, "_dequantize_"))
        y = um_add(dequantized(y, scale, q.top), um_subtract(x, values));
    return um_give(o, "Out", y);
}

static bool by_abs_max(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *scale = largest_magnitude(x);
    return give_quantized(o, x, scale) && um_give(o, "OutScale", um_reshape(scale, UM_INTS(1)));
}

static bool by_channel_abs_max(um_operation *o)
{
    int axis = um_axis_from(o, NULL, "quant_axis", 0);
    um_tensor *x = um_in(o, "X"), *scales = largest_by_channel(x, axis);
    return give_quantized(o, x, along_axis(scales, x, axis)) && um_give(o, "OutScale", scales);
}

static bool by_moving_average(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    um_tensor *scale = running_scale(o, x, um_in(o, "InScale"), um_attr_int(o, "is_test", false));
    return give_quantized(o, x, single(scale));
}

static bool by_range(um_operation *o)
{
    if (!um_attr_int(o, "is_test", false))
        return um_fail(UM_UNIMPLEMENTED, "umiak lacks 'is_test' other than 1");
    um_in_or_null(o, "Iter"); /* only training reads these */
    um_attr_int(o, "window_size", 0);
    return give_quantized(o, um_in(o, "X"), single(um_in(o, "InScale")));
}

static bool observe(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    return um_give(o, "Out", x) && running_scale(o, x, x, um_attr_int(o, "is_test", false));
}

static bool dequantize(um_operation *o)
{
    double top = um_attr_real(o, "max_range", 127);
    return um_give(o, "Out", dequantized(um_in(o, "X"), single(um_in(o, "Scale")), top));
}

/* With two scales X is a product: the first is its weight's, and the second its input's. */
static bool dequantize_by_channel(um_operation *o)
{
    um_tensors scales = um_in_some(o, "Scales");
    um_ints usual = UM_INTS(8, 8), bits = um_attr_ints(o, "quant_bits", usual);
    int axis = um_axis_from(o, NULL, "quant_axis", 0);
    int product_axis = um_axis_from(o, NULL, "x_num_col_dims", 1);
    um_tensor *x = um_in(o, "X");
    if (o->failed)
        return false;
    if (scales.count > 2 || bits.count < scales.count)
        return um_invalid("%d scales do not go with the bits %s", scales.count, UM_INTS_TEXT(bits));
    um_tensor *scale = along_axis(scales.at[0], x, scales.count == 2 ? product_axis : axis);
    double top = top_level(o, bits.at[0]);
    if (scales.count == 2) {
        scale = um_multiply(scale, single(scales.at[1]));
        top *= top_level(o, bits.at[1]);
    }
    return um_give(o, "Out", dequantized(x, scale, top));
}

/* ---- Its second, in which a negative axis means one scale for all ---- */

/* Paddle's kernels are symmetric, and never look at the zero point. */
static quantization read_linear(um_operation *o, um_tensor *x, bool is_test)
{
    quantization q = read_levels(o, 0);
    int axis = um_axis_from(o, NULL, "quant_axis", 0);
    um_tensor *learnt = um_in(o, "Scale");
    um_in_or_null(o, "ZeroPoint");
    int64_t top = um_attr_int(o, "qmax", INT8_MAX); /* later than bit_length, and above it */
    q.top = top == INT8_MAX ? q.top : (double)top;
    um_attr_int(o, "qmin", 0); /* follows from the top, in Paddle too */
    if (axis >= 0 && !is_test)
        o->failed = !um_give(o, "OutScale", learnt = largest_by_channel(x, axis));
    learnt = running_scale(o, x, learnt, is_test || axis >= 0);
    q.scale = axis < 0 ? single(learnt) : along_axis(learnt, x, axis);
    return q;
}

static bool quantize_linear(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    quantization q = read_linear(o, x, um_attr_int(o, "is_test", true));
    return um_give(o, "Y", um_attr_int(o, "only_observer", false) ? x : quantized(x, q));
}

static bool dequantize_linear(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    quantization q = read_linear(o, x, true);
    bool observes = um_attr_int(o, "only_observer", false);
    return um_give(o, "Y", observes ? x : dequantized(x, q.scale, q.top));
}

const um_operator um_quantized_operators[] = {
    {"fake_quantize_abs_max", .apply = by_abs_max},
    {"fake_quantize_dequantize_abs_max", .apply = by_abs_max},
    {"fake_channel_wise_quantize_abs_max", .apply = by_channel_abs_max},
    {"fake_channel_wise_quantize_dequantize_abs_max", .apply = by_channel_abs_max},
    {"fake_quantize_moving_average_abs_max", .apply = by_moving_average},
    {"fake_quantize_dequantize_moving_average_abs_max", .apply = by_moving_average},
    {"fake_quantize_range_abs_max", .apply = by_range},
    {"moving_average_abs_max_scale", .apply = observe},
    {"fake_dequantize_max_abs", .apply = dequantize},
    {"dequantize_abs_max", .apply = dequantize},
    {"fake_channel_wise_dequantize_max_abs", .apply = dequantize_by_channel},
    {"quantize_linear", .apply = quantize_linear},
    {"dequantize_linear", .apply = dequantize_linear},
    {0},
};

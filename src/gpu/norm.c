/* The norms and their gradients. */
#include "gpu/kernels/norm.h"

#include "gpu/lanes.h"
#include "gpu/map.h"

enum { X, WEIGHT, THIRD }; /* which is the bias, or the gradient */

static const char *defines_for(char *text, um_dtype dtype, um_tiling tiling, bool backward)
{
    return um_format_defines(text, "DTYPE=%s;PACK=%d;HELD=%d;BACKWARD=%d", um_dtype_name(dtype),
                             tiling.pack, tiling.held, backward);
}

static um_tiling column_tiling(um_dtype dtype)
{
    return um_tiling_for(um_working_dtype(dtype));
}

/* Gives [parts, samples, UM_COLUMN_SUMS, channels]. */
static um_tensor *sum_columns(um_tensor *x, um_tensor *grad, um_tensor *moments, um_norm_shape s)
{
    char defines[UM_LONGEST_DEFINES];
    um_tiling tiling = column_tiling(x->dtype);
    um_columns c = um_plan_columns(s.samples, s.channels, s.rows, s.channels, tiling);
    um_tensor *sums = um_empty(UM_INTS(c.parts, s.samples, UM_COLUMN_SUMS, s.channels),
                               um_working_dtype(x->dtype));
    return sums && UM_LAUNCH("norm.sum_columns", defines_for(defines, x->dtype, tiling, false),
                             um_columns_grid(&c), UM_POINTER(sums), UM_POINTER(x), UM_POINTER(grad),
                             UM_POINTER(moments), UM_STRUCT(um_columns, c), UM_INT(s.samples),
                             UM_SHARED(um_itemsize(sums->dtype) * UM_COLUMN_SUMS * UM_GROUP *
                                       tiling.pack))
               ? sums
               : NULL;
}

/* With no elements, the statistics and the parameters' gradients are zeros. */
static bool clear_results(const um_call *call)
{
    return um_gpu_assign(call->out[1], um_integer(0)) && um_gpu_assign(call->out[2], um_integer(0));
}

/* ---- Layer norm ---- */

static bool norm_rows(const um_call *call, um_tensor *x, um_tensor *bias, um_tensor *grad,
                      um_tensor *moments)
{
    char defines[UM_LONGEST_DEFINES];
    um_tensor *weight = um_gpu_input(call->in[WEIGHT], um_working_dtype(x->dtype));
    if (!weight)
        return false;
    um_tiling tiling = um_tiling_for(x->dtype);
    um_lanes l = um_plan_lanes(x->numel / weight->numel, weight->numel, 1, 1, tiling, false);
    return UM_LAUNCH("layer_norm.rows", defines_for(defines, x->dtype, tiling, grad),
                     um_lanes_grid(&l), UM_POINTER(call->out[0]), UM_POINTER(x), UM_POINTER(weight),
                     UM_POINTER(bias), UM_POINTER(grad), UM_POINTER(moments),
                     UM_REAL(call->attr[1].real), UM_STRUCT(um_lanes, l),
                     UM_SHARED(UM_GROUP * um_itemsize(weight->dtype)));
}

static bool run_layer_norm(const um_call *call)
{
    um_dtype dtype = call->out[0]->dtype;
    um_tensor *x = um_gpu_input(call->in[X], dtype);
    um_tensor *bias = um_gpu_input(call->in[THIRD], um_working_dtype(dtype));
    return x && bias && norm_rows(call, x, bias, NULL, NULL);
}

static bool run_layer_norm_gradients(const um_call *call)
{
    um_dtype dtype = call->out[0]->dtype;
    if (call->out[0]->numel == 0)
        return clear_results(call);
    int64_t width = call->in[WEIGHT]->numel, rows = call->out[0]->numel / width;
    um_tensor *x = um_gpu_input(call->in[X], dtype), *grad = um_gpu_input(call->in[THIRD], dtype);
    um_tensor *moments = um_gpu_vector(2 * rows, um_working_dtype(dtype));
    if (!x || !grad || !moments || !norm_rows(call, x, NULL, grad, moments))
        return false;
    um_tensor *sums = sum_columns(x, grad, moments, (um_norm_shape){1, rows, .channels = width});
    return um_gpu_add_rows(call->out[1], um_select(sums, 2, UM_SUM_PRODUCT)) &&
           um_gpu_add_rows(call->out[2], um_select(sums, 2, UM_SUM_GRAD));
}

/* ---- Batch norm and group norm ---- */

/* A tensor whose last axis is the channels, shaped to meet those of an image. */
static um_tensor *by_channel(um_tensor *factor, const um_tensor *image)
{
    for (int axis = 2; axis < image->shape.rank; axis++)
        factor = um_unsqueeze(factor, UM_INTS(-1));
    return factor;
}

/* `grad` may be NULL, and then so may the last factor. */
static bool rescale(um_tensor *out, um_tensor *x, um_tensor *grad, um_tensor *const *factors)
{
    um_formula f = {.text = grad ? "result=(x0-x1)*x2+x3+x4*x5" : "result=(x0-x1)*x2+x3",
                    .work = um_working_dtype(out->dtype)};
    um_tensor *operands[] = {um_lay_channels_last(out), x, NULL, NULL, NULL, NULL, grad};
    for (int k = 0; k < UM_PULL + (grad != NULL); k++)
        operands[2 + k] = by_channel(factors[k], out);
    return um_gpu_map(f, operands, grad ? 7 : 5);
}

static bool run_rescale(const um_call *call)
{
    um_tensor *const *in = call->in;
    return rescale(call->out[0], in[X], NULL, (um_tensor *[]){in[3], in[1], in[2]});
}

static bool normalise(const um_call *call, bool forward)
{
    um_tensor *out = call->out[0];
    if (out->numel == 0)
        return clear_results(call);
    um_dtype working = um_working_dtype(out->dtype);
    int64_t groups = call->attr[0].integer, channels = out->shape.dims[1];
    int64_t samples = groups ? out->shape.dims[0] : 1;
    um_norm_shape s = {samples, out->numel / samples / channels, channels,
                       groups ? groups : channels, call->attr[1].real};
    um_tensor *x = um_gpu_channels_last(call->in[X], out->dtype);
    um_tensor *weight = um_gpu_input(call->in[WEIGHT], working);
    um_tensor *bias = forward ? um_gpu_input(call->in[THIRD], working) : NULL;
    um_tensor *grad = forward ? NULL : um_gpu_channels_last(call->in[THIRD], out->dtype);
    um_tensor *sums = x && (bias || grad) ? sum_columns(x, grad, NULL, s) : NULL;
    sums = sums && sums->shape.dims[0] > 1 ? um_sum(sums, UM_INTS(0), false) : sums;
    um_tensor *all = um_empty(UM_INTS(UM_FACTORS, samples, channels), working),
              *factors[UM_FACTORS];
    for (int k = 0; k < UM_FACTORS; k++)
        factors[k] = um_select(all, 0, k);
    bool is_direct = forward || samples == 1;
    um_tensor *first = is_direct ? call->out[1] : um_empty(UM_INTS(samples, channels), working);
    um_tensor *second = is_direct ? call->out[2] : um_empty(UM_INTS(samples, channels), working);
    char defines[UM_LONGEST_DEFINES];
    return weight && sums && all && first && second &&
           UM_LAUNCH("norm.settle", defines_for(defines, x->dtype, column_tiling(x->dtype), false),
                     um_thread_each(samples * s.groups), UM_POINTER(all), UM_POINTER(first),
                     UM_POINTER(second), UM_POINTER(sums), UM_POINTER(x), UM_POINTER(weight),
                     UM_POINTER(bias), UM_STRUCT(um_norm_shape, s)) &&
           rescale(out, x, grad, factors) &&
           (is_direct ||
            (um_gpu_add_rows(call->out[1], first) && um_gpu_add_rows(call->out[2], second)));
}

static bool run_channel_norm(const um_call *call)
{
    return normalise(call, true);
}

static bool run_channel_norm_gradients(const um_call *call)
{
    return normalise(call, false);
}

static bool run_moving_average(const um_call *call)
{
    um_tensor *average = call->in[0];
    double momentum = call->attr->real;
    um_formula f = {.text = "result=x0*x1+x2*x3", .work = um_working_dtype(average->dtype)};
    return average->numel == 0 || um_gpu_map(f, UM_TENSORS(average, average, um_number(momentum),
                                                           call->in[1], um_number(1 - momentum)));
}

const um_gpu_entry um_gpu_norm[] = {{"layer_norm", run_layer_norm},
                                    {"layer_norm_gradients", run_layer_norm_gradients},
                                    {"channel_norm", run_channel_norm},
                                    {"channel_norm_gradients", run_channel_norm_gradients},
                                    {"rescale", run_rescale},
                                    {"moving_average", run_moving_average},
                                    {0}};

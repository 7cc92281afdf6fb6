/* Draws from distributions whose parameters are tensors. */
#include <float.h>

#include "base/random.h"
#include "gpu/gpu.h"
#include "umiak/order.h"

static bool draw(const um_call *call, const char *defines, double most)
{
    um_tensor *out = call->out[0], *a = um_gpu_operand(call->in[0]);
    um_tensor *b = call->n_in > 1 ? um_gpu_operand(call->in[1]) : a;
    if (!a || !b)
        return false;
    um_strided s = um_strided_over(UM_TENSORS(out, a, b));
    um_stream stream = um_next_stream(0);
    return UM_LAUNCH("random.draws", defines, um_thread_each(s.count), UM_POINTER(out),
                     UM_INT(out->dtype), UM_POINTER(a), UM_INT(a->dtype), UM_REAL(most),
                     UM_POINTER(call->n_in > 1 ? b : NULL), UM_INT(b->dtype),
                     UM_STRUCT(um_strided, s), UM_STRUCT(um_stream, stream), UM_FAULT);
}

static bool run_bernoulli(const um_call *call)
{
    return draw(call, "DRAW=bernoulli(stream, i, a)", 1);
}

static bool run_poisson(const um_call *call)
{
    return draw(call, "DRAW=um_sample_poisson(&source, a)", 0x1p62);
}

static bool run_standard_gamma(const um_call *call)
{
    return draw(call, "DRAW=um_sample_gamma(&source, a)", DBL_MAX);
}

static bool run_binomial(const um_call *call)
{
    return draw(call, "DRAW=um_sample_binomial(&source, floor(a), b)", 0x1p53);
}

static bool run_multinomial(const um_call *call)
{
    um_tensor *out = call->out[0], *weights = um_empty(um_dims(&call->in[0]->shape), UM_FLOAT64);
    if (!um_gpu_assign(weights, call->in[0]))
        return false;
    int64_t count = call->attr[0].integer, rows = out->numel / count, width = weights->numel / rows;
    bool replaces = call->attr[1].integer || count == 1;
    um_stream stream = um_next_stream(0);
    um_tensor *sums = NULL;
    return UM_LAUNCH("random.weigh", "", um_thread_each(weights->numel), UM_POINTER(weights),
                     UM_INT(rows), UM_INT(width), UM_INT(replaces), UM_STRUCT(um_stream, stream),
                     UM_FAULT) &&
           (replaces ? (sums = um_cumsum(weights, -1)) != NULL
                     : um_gpu_assign(out, um_argtopk(weights, count, -1, false))) &&
           UM_LAUNCH("random.choose", "", um_thread_each(out->numel), UM_POINTER(out), UM_INT(rows),
                     UM_INT(count), UM_POINTER(weights), UM_POINTER(sums), UM_INT(width),
                     UM_STRUCT(um_stream, stream), UM_FAULT);
}

const um_gpu_entry um_gpu_random[] = {
    {"bernoulli", run_bernoulli},           {"poisson", run_poisson},
    {"standard_gamma", run_standard_gamma}, {"binomial", run_binomial},
    {"multinomial", run_multinomial},       {0},
};

/* Optimizer steps, over a whole parameter or over the rows that a sparse gradient names. */
#include <math.h>

#include "cpu/cpu.h"

typedef struct {
    const um_loops *loops;
    um_step_rule rule;
    um_step_data data;
    const int64_t *rows; /* distinct, one for each row of the gradient */
    int64_t width;
} step_job;

static void step_stretch(const step_job *job, int64_t at, int64_t grad_at, int64_t count)
{
    int64_t size = um_itemsize(job->loops->dtype);
    um_step_data data = job->data;
    data.parameter += at * size;
    data.grad += grad_at * size;
    data.moment1 = data.moment1 ? data.moment1 + at * size : NULL;
    data.moment2 = data.moment2 ? data.moment2 + at * size : NULL;
    data.peak = data.peak ? data.peak + at * size : NULL;
    job->loops->step(&job->rule, &data, count);
}

static void step_elements(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    step_stretch(context, begin, begin, end - begin);
}

static void step_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const step_job *job = context;
    for (int64_t i = begin; i < end; i++)
        step_stretch(job, job->rows[i] * job->width, i * job->width, job->width);
}

/* Sums the rows that have the same id. A hash table keeps the cost free of the table's height. */
static um_tensor *merge_rows(const um_tensor *grad, um_dtype dtype, step_job *job)
{
    int64_t count = grad->is.row_ids->numel, capacity = 16, distinct = 0;
    while (capacity < 2 * count)
        capacity *= 2;
    um_tensor *table = um_zeros(UM_INTS(capacity), UM_INT64);
    um_tensor *places = um_empty(UM_INTS(count), UM_INT64);
    int64_t *rows = um_scratch(count, UM_INT64);
    if (!table || !places || !rows)
        return NULL;
    const int64_t *ids = um_data(grad->is.row_ids);
    int64_t *entries = um_data(table), *place = um_data(places);
    for (int64_t i = 0; i < count; i++) {
        uint64_t at = (uint64_t)ids[i] * 0x9E3779B97F4A7C15ULL >> 24 & (capacity - 1);
        while (entries[at] && rows[entries[at] - 1] != ids[i])
            at = (at + 1) & (capacity - 1);
        if (!entries[at]) {
            rows[distinct] = ids[i];
            entries[at] = ++distinct;
        }
        place[i] = entries[at] - 1;
    }
    job->rows = rows;
    job->width = grad->shape.dims[1];
    um_meta merged = {dtype, .shape = {2, {distinct, job->width}}};
    return um_scatter(um_broadcast_zeros(&merged), grad->is.rows, places, 0, true);
}

/* A half or strided parameter is stepped in a copy. */
static bool take_step(const um_call *call, step_job job, bool only_named_rows)
{
    um_dtype dtype = (job.loops = um_map_loops(call->in[0]->dtype))->dtype;
    um_tensor *parameter = um_working_input(call->in[0], dtype), *grad = call->in[1];
    grad = grad->is.rows && only_named_rows ? merge_rows(grad, dtype, &job)
                                            : um_working_input(um_to_dense(grad), dtype);
    if (!parameter || !grad)
        return false;
    job.data.parameter = um_data(parameter);
    job.data.grad = um_data(grad);
    if (job.rows)
        um_parallel(grad->shape.dims[0], um_grain_for(4 * job.width), step_rows, &job);
    else
        um_parallel(grad->numel, UM_GRAIN / 4, step_elements, &job);
    return parameter == call->in[0] || um_copy_elements(call->in[0], parameter);
}

static bool run_sgd(const um_call *call)
{
    um_step_rule rule = {.rate = call->attr[0].real, .decay = call->attr[1].real};
    return take_step(call, (step_job){.rule = rule}, rule.decay == 0);
}

static bool run_momentum(const um_call *call)
{
    const um_attr *attr = call->attr;
    step_job job = {.rule = {.rate = attr[0].real,
                             .decay = attr[1].real,
                             .beta1 = attr[2].real,
                             .rescale = attr[3].real,
                             .nesterov = attr[4].integer},
                    .data = {.moment1 = um_data(call->in[2])}};
    return take_step(call, job, false);
}

static double read_power(const um_tensor *power)
{
    return um_scalar_load(power->dtype, um_data(power)).real;
}

static void advance_power(um_tensor *power, double beta)
{
    if (power->dtype == UM_FLOAT32)
        *(float *)um_data(power) *= (float)beta;
    else
        *(double *)um_data(power) *= beta;
}

static bool step_adam(const um_call *call, double keep)
{
    um_tensor *const *in = call->in;
    const um_attr *attr = call->attr;
    double correction = sqrt(1 - read_power(in[5]));
    step_job job = {.rule = {.rate = attr[0].real * correction / (1 - read_power(in[4])),
                             .decay = attr[1].real,
                             .beta1 = attr[2].real,
                             .beta2 = attr[3].real,
                             .epsilon = attr[4].real * correction,
                             .keep = keep},
                    .data = {.moment1 = um_data(in[2]),
                             .moment2 = um_data(in[3]),
                             .peak = call->n_in > 6 ? um_data(in[6]) : NULL}};
    if (!take_step(call, job, attr[5].integer))
        return false;
    advance_power(in[4], job.rule.beta1);
    advance_power(in[5], job.rule.beta2);
    return true;
}

static bool run_adam(const um_call *call)
{
    return step_adam(call, 1);
}

static bool run_adamw(const um_call *call)
{
    um_tensor *parameter = call->in[0];
    double keep = 1 - call->attr[0].real * call->attr[6].real;
    if (keep == 1 || !call->in[1]->is.rows || !call->attr[5].integer)
        return step_adam(call, keep);
    /* A lazy step visits only some rows, but all of them decay. */
    return um_copy_elements(parameter, um_multiply(parameter, um_number(keep))) &&
           step_adam(call, 1);
}

static bool run_store_state(const um_call *call)
{
    return um_copy_elements(call->in[0], call->in[1]);
}

static bool run_squared_norm(const um_call *call)
{
    um_tensor *grad = call->in[0], *out = call->out[0];
    grad = grad->is.rows ? merge_rows(grad, out->dtype, &(step_job){0}) : um_as(grad, out->dtype);
    return um_copy_elements(out, um_sum(um_square(grad), UM_NO_INTS, false));
}

const um_cpu_entry um_cpu_optimizer[] = {{"sgd", run_sgd},
                                         {"momentum", run_momentum},
                                         {"adam", run_adam},
                                         {"adamw", run_adamw},
                                         {"store_state", run_store_state},
                                         {"squared_norm", run_squared_norm},
                                         {0}};

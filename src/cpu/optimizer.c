/* Optimizer steps, over a whole parameter or over the rows that a sparse gradient names. */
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
static bool take_step(const um_call *call, step_job job)
{
    um_dtype dtype = (job.loops = um_map_loops(call->in[0]->dtype))->dtype;
    um_tensor *parameter = um_working_input(call->in[0], dtype), *grad = call->in[1];
    grad = job.rule.is_by_rows ? merge_rows(grad, dtype, &job)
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

static char *state_at(const um_call *call, int input)
{
    return input < call->n_in ? um_data(call->in[input]) : NULL;
}

static bool run_step(const um_call *call)
{
    um_tensor *const *in = call->in;
    step_job job = {.data = {.moment1 = state_at(call, UM_MOMENT1),
                             .moment2 = state_at(call, UM_MOMENT2),
                             .peak = state_at(call, UM_PEAK)}};
    if (!um_begin_step(call, &job.rule))
        return false;
    if (job.rule.kind < UM_STEP_ADAM)
        return take_step(call, job);
    um_correct_bias(&job.rule, read_power(in[UM_POWER1]), read_power(in[UM_POWER2]));
    if (!take_step(call, job))
        return false;
    advance_power(in[UM_POWER1], job.rule.beta1);
    advance_power(in[UM_POWER2], job.rule.beta2);
    return true;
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

const um_cpu_entry um_cpu_optimizer[] = {{"sgd", run_step},
                                         {"momentum", run_step},
                                         {"adam", run_step},
                                         {"adamw", run_step},
                                         {"old_adam", run_step},
                                         {"store_state", run_store_state},
                                         {"squared_norm", run_squared_norm},
                                         {0}};

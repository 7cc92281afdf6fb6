/* Fills, ranges and random numbers. */
#include "cpu/cpu.h"
#include "ops/series.h"

static bool run_empty(const um_call *call)
{
    (void)call;
    return true;
}

static bool run_full(const um_call *call)
{
    um_tensor *value = call->in[call->n_in - 1];
    if (value->shape.rank > 0 && !(value = um_reshape(value, UM_NO_INTS)))
        return false;
    um_cpu_assign(call->out[0], value);
    return true;
}

typedef struct {
    um_series series;
    um_tensor *out;
} series_job;

static double real_at(const um_series *s, int64_t i, um_dtype dtype)
{
    double value = um_series_real(s, i), rounded;
    if (s->kind != UM_UNIFORM)
        return value;
    um_convert(&rounded, dtype, &value, UM_FLOAT64, 1);
    return um_overshoots(s, um_scalar_load(dtype, &rounded).real) ? s->a : value;
}

static void write_series(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const series_job *job = context;
    const um_dtype dtype = job->out->dtype;
    const bool integral = job->series.kind <= UM_RANDINT;
    union {
        int64_t integers[UM_TILE];
        double reals[UM_TILE];
    } tile;
    for (; begin < end; begin += UM_TILE) {
        int64_t count = um_least(UM_TILE, end - begin);
        for (int64_t i = 0; integral && i < count; i++)
            tile.integers[i] = um_series_integer(&job->series, begin + i);
        for (int64_t i = 0; !integral && i < count; i++)
            tile.reals[i] = real_at(&job->series, begin + i, dtype);
        um_convert((char *)um_data(job->out) + begin * um_itemsize(dtype), dtype, &tile,
                   integral ? UM_INT64 : UM_FLOAT64, count);
    }
}

static bool run_series(const um_call *call)
{
    series_job job = {.out = call->out[0]};
    if (!um_series_of(call, &job.series))
        return false;
    um_parallel(job.out->numel, UM_GRAIN / 8, write_series, &job);
    return true;
}

const um_cpu_entry um_cpu_create[] = {
    {"empty", run_empty},   {"full", run_full},       {"full_like", run_full},
    {"arange", run_series}, {"linspace", run_series}, {"uniform", run_series},
    {"normal", run_series}, {"randint", run_series},  {0},
};

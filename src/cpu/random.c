/* Draws from distributions whose parameters are tensors, and permutations. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/sample.h"
#include "cpu/cpu.h"

/* The parameter as dense doubles of the given shape, if all are in [0, most]. */
static const double *parameter(um_tensor *x, const um_shape *shape, double most, const char *role)
{
    x = um_working_input(um_expand(x, um_dims(shape)), UM_FLOAT64);
    const double *values = x ? um_data(x) : NULL;
    for (int64_t i = 0; x && i < x->numel; i++) {
        if (!(values[i] >= 0 && values[i] <= most)) {
            um_error_set(most == 1 ? UM_OUT_OF_RANGE : UM_INVALID_ARGUMENT, "%s cannot be %g", role,
                         values[i]);
            return NULL;
        }
    }
    return values;
}

typedef struct draw_job {
    double (*draw)(const struct draw_job *job, int64_t i);
    const double *a, *b;
    um_stream stream;
    um_tensor *out;
} draw_job;

static void write_draws(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const draw_job *job = context;
    um_dtype dtype = job->out->dtype;
    double tile[UM_TILE];
    for (int64_t i = begin; i < end; i++)
        tile[i - begin] = job->draw(job, i);
    um_convert((char *)um_data(job->out) + begin * um_itemsize(dtype), dtype, tile, UM_FLOAT64,
               end - begin);
}

static bool run_draws(const um_call *call, draw_job job, double most, const char *role)
{
    job.out = call->out[0];
    if (!(job.a = parameter(call->in[0], &job.out->shape, most, role)))
        return false;
    job.stream = um_next_stream(0);
    um_parallel(job.out->numel, UM_TILE, write_draws, &job);
    return true;
}

static double draw_bernoulli(const draw_job *job, int64_t i)
{
    return um_sample_unit(&(um_source){job->stream, (uint64_t)i}) < job->a[i];
}

static double draw_poisson(const draw_job *job, int64_t i)
{
    um_source source = um_source_at(job->stream, i);
    return um_sample_poisson(&source, job->a[i]);
}

static double draw_gamma(const draw_job *job, int64_t i)
{
    um_source source = um_source_at(job->stream, i);
    return um_sample_gamma(&source, job->a[i]);
}

static double draw_binomial(const draw_job *job, int64_t i)
{
    um_source source = um_source_at(job->stream, i);
    return um_sample_binomial(&source, floor(job->a[i]), job->b[i]);
}

static bool run_bernoulli(const um_call *call)
{
    return run_draws(call, (draw_job){.draw = draw_bernoulli}, 1, "a probability");
}

static bool run_poisson(const um_call *call)
{
    return run_draws(call, (draw_job){.draw = draw_poisson}, 0x1p62, "a rate");
}

static bool run_standard_gamma(const um_call *call)
{
    return run_draws(call, (draw_job){.draw = draw_gamma}, DBL_MAX, "a gamma distribution's shape");
}

static bool run_binomial(const um_call *call)
{
    draw_job job = {draw_binomial,
                    .b = parameter(call->in[1], &call->out[0]->shape, 1, "a probability")};
    return job.b && run_draws(call, job, 0x1p53, "a count of trials");
}

typedef struct {
    double time;
    int64_t index;
} arrival;

typedef struct {
    const double *weights;
    int64_t *out;
    int64_t width, count;
    um_stream stream;
    arrival *scratch; /* a row for each thread */
} choice_job;

/* Bisects the running sums. A weight of 0 adds nothing, so it is never the first above a draw. */
static void choose_with_replacement(void *context, int64_t begin, int64_t end, int thread)
{
    const choice_job *job = context;
    arrival *sums = job->scratch + thread * job->width;
    for (int64_t row = begin; row < end; row++) {
        const double *weights = job->weights + row * job->width;
        double total = 0;
        int64_t last = 0;
        for (int64_t k = 0; k < job->width; k++) {
            sums[k].time = total += weights[k];
            last = weights[k] > 0 ? k : last;
        }
        um_source source = um_source_at(job->stream, row);
        for (int64_t i = 0; i < job->count; i++) {
            double target = um_sample_unit(&source) * total;
            int64_t low = 0, high = last;
            while (low < high) {
                int64_t middle = low + (high - low) / 2;
                if (sums[middle].time > target)
                    high = middle;
                else
                    low = middle + 1;
            }
            job->out[row * job->count + i] = low;
        }
    }
}

static int by_time(const void *left, const void *right)
{
    const arrival *a = left, *b = right;
    return a->time != b->time ? (a->time > b->time ? 1 : -1)
                              : (a->index > b->index) - (a->index < b->index);
}

/* Each category arrives after an exponential wait, with its weight as the rate. The waits are kept
 * as logarithms, which no weight makes overflow. */
static void choose_without_replacement(void *context, int64_t begin, int64_t end, int thread)
{
    const choice_job *job = context;
    arrival *arrivals = job->scratch + thread * job->width;
    for (int64_t row = begin; row < end; row++) {
        const double *weights = job->weights + row * job->width;
        um_source source = um_source_at(job->stream, row);
        for (int64_t k = 0; k < job->width; k++)
            arrivals[k] = (arrival){log(-log(um_sample_unit(&source))) - log(weights[k]), k};
        qsort(arrivals, (size_t)job->width, sizeof *arrivals, by_time);
        for (int64_t i = 0; i < job->count; i++)
            job->out[row * job->count + i] = arrivals[i].index;
    }
}

static bool check_rows(const choice_job *job, int64_t rows, int64_t needed)
{
    for (int64_t row = 0; row < rows; row++) {
        int64_t positive = 0;
        for (int64_t k = 0; k < job->width; k++)
            positive += job->weights[row * job->width + k] > 0;
        if (positive < needed)
            return um_invalid("row %" PRId64 " has %" PRId64 " weights above 0, but needs %" PRId64,
                              row, positive, needed);
    }
    return true;
}

static bool run_multinomial(const um_call *call)
{
    const um_shape *shape = &call->in[0]->shape;
    choice_job job = {.out = um_data(call->out[0]),
                      .width = shape->dims[shape->rank - 1],
                      .count = call->attr[0].integer};
    int64_t rows = call->out[0]->numel / job.count;
    int threads = rows > 1 ? um_num_threads() : 1;
    bool replaces = call->attr[1].integer || job.count == 1;
    job.weights = parameter(call->in[0], shape, DBL_MAX / (double)job.width, "a weight");
    if (!job.weights || !check_rows(&job, rows, replaces ? 1 : job.count) ||
        !(job.scratch = um_scratch(threads * job.width * (int64_t)sizeof(arrival), UM_UINT8)))
        return false;
    job.stream = um_next_stream(0);
    um_parallel_on(threads, rows, um_grain_for(8 * (job.width + job.count)),
                   replaces ? choose_with_replacement : choose_without_replacement, &job);
    return true;
}

/* Fisher and Yates's shuffle, inside out. */
static bool run_randperm(const um_call *call)
{
    int64_t *out = um_data(call->out[0]);
    um_stream stream = um_next_stream(0);
    for (int64_t i = 0; i < call->out[0]->numel; i++) {
        int64_t place = (int64_t)um_draw_below(stream, (uint64_t)i, (uint64_t)i + 1);
        if (place < i)
            out[i] = out[place];
        out[place] = i;
    }
    return true;
}

const um_cpu_entry um_cpu_random[] = {
    {"bernoulli", run_bernoulli},
    {"poisson", run_poisson},
    {"standard_gamma", run_standard_gamma},
    {"binomial", run_binomial},
    {"multinomial", run_multinomial},
    {"randperm", run_randperm},
    {0},
};

/* Batch, group and instance norm, and their gradients, each in two passes over channels-last
 * pixels: one sums blocks of them, and the other rescales each channel. In between, the blocks'
 * sums are joined in double precision. For batch norm the whole batch is one sample. */
#include <math.h>

#include "cpu/channels_last.h"

enum { LEAST_BLOCK_ROWS = 64, WIDEST_JOINED_ROW = 512 };
enum { CENTRE, SCALE, SHIFT, PULL, FACTORS };

typedef struct {
    const um_layer_loops *loops;
    um_dtype dtype;
    um_pixels sample; /* the first one; a row of it may join several pixels */
    int64_t samples, channels, groups, block_rows, blocks;
    char *out;
    char *sums;    /* [samples, blocks, 4, a row] */
    char *factors; /* [samples, FACTORS, a row] */

    double epsilon;
    const double *weight, *bias;
    double *results[2]; /* each group's mean and variance, or each sample's parameter gradients */
} norm_job;

static int64_t bytes_of(const norm_job *job, int64_t rows)
{
    return rows * job->sample.channels * um_itemsize(job->dtype);
}

static um_pixels block_at(const norm_job *job, int64_t block)
{
    um_pixels p = job->sample;
    int64_t row = block % job->blocks * job->block_rows;
    int64_t offset = bytes_of(job, block / job->blocks * p.rows + row);
    return (um_pixels){p.x + offset, p.grad ? p.grad + offset : NULL,
                       um_least(job->block_rows, p.rows - row), p.channels};
}

static void sum_blocks(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const norm_job *job = context;
    for (int64_t block = begin; block < end; block++) {
        um_pixels pixels = block_at(job, block);
        job->loops->sum_channels(job->sums + bytes_of(job, 4 * block), &pixels);
    }
}

static void rescale_blocks(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const norm_job *job = context;
    for (int64_t block = begin; block < end; block++) {
        um_pixels pixels = block_at(job, block);
        const char *first = job->factors + bytes_of(job, FACTORS * (block / job->blocks));
        int64_t row = bytes_of(job, 1);
        job->loops->rescale_channels(job->out + (pixels.x - job->sample.x), &pixels,
                                     &(um_rescaling){first + CENTRE * row, first + SCALE * row,
                                                     first + SHIFT * row, first + PULL * row});
    }
}

static double read_at(const norm_job *job, const char *elements, int64_t index)
{
    return job->dtype == UM_FLOAT32 ? ((const float *)elements)[index]
                                    : ((const double *)elements)[index];
}

static void set_factor(const norm_job *job, int64_t sample, int which, int64_t channel,
                       double value)
{
    char *row = job->factors + bytes_of(job, sample * FACTORS + which);
    for (int64_t at = channel; at < job->sample.channels; at += job->channels) {
        if (job->dtype == UM_FLOAT32)
            ((float *)row)[at] = (float)value;
        else
            ((double *)row)[at] = value;
    }
}

/* The sums of d, d², grad and grad d, where d is x less some origin. */
typedef struct {
    double d, square, grad, product;
} moments;

static moments shifted(moments m, double count, double by)
{
    return (moments){m.d + count * by, m.square + by * (2 * m.d + count * by), m.grad,
                     m.product + by * m.grad};
}

/* Joins a sample's blocks, about each channel's first value. */
static void join_blocks(const norm_job *job, int64_t sample, moments *totals)
{
    int64_t width = job->sample.channels;
    const char *origins = block_at(job, sample * job->blocks).x;
    for (int64_t c = 0; c < job->channels; c++)
        totals[c] = (moments){0};
    for (int64_t block = sample * job->blocks; block < (sample + 1) * job->blocks; block++) {
        um_pixels pixels = block_at(job, block);
        const char *sums = job->sums + bytes_of(job, 4 * block);
        for (int64_t at = 0, c = 0; at < width; at++, c = c + 1 < job->channels ? c + 1 : 0) {
            moments m = {read_at(job, sums, at), read_at(job, sums, width + at),
                         read_at(job, sums, 2 * width + at), read_at(job, sums, 3 * width + at)};
            m = shifted(m, (double)pixels.rows,
                        read_at(job, pixels.x, at) - read_at(job, origins, c));
            totals[c] = (moments){totals[c].d + m.d, totals[c].square + m.square,
                                  totals[c].grad + m.grad, totals[c].product + m.product};
        }
    }
}

static void settle_group(const norm_job *job, int64_t sample, int64_t group, moments *totals)
{
    int64_t channels = job->channels, width = channels / job->groups, first = group * width;
    const char *origins = block_at(job, sample * job->blocks).x;
    int64_t pixels = job->sample.rows * (job->sample.channels / channels);
    double rows = (double)pixels, count = rows * (double)width;
    double mean = 0, variance = 0, grad = 0, product = 0;
    for (int64_t c = first; c < first + width; c++)
        mean += (read_at(job, origins, c) + totals[c].d / rows) / (double)width;
    for (int64_t c = first; c < first + width; c++) {
        totals[c] = shifted(totals[c], rows, read_at(job, origins, c) - mean);
        variance += totals[c].square / count;
        grad += job->weight[c] * totals[c].grad / count;
        product += job->weight[c] * totals[c].product / count;
    }
    variance = variance < 0 ? 0 : variance;
    double inverse = 1 / sqrt(variance + job->epsilon);
    for (int64_t c = first; c < first + width; c++) {
        bool forward = job->bias != NULL;
        double scale = job->weight[c] * inverse;
        set_factor(job, sample, CENTRE, c, mean);
        set_factor(job, sample, SCALE, c, forward ? scale : -product * inverse * inverse * inverse);
        set_factor(job, sample, SHIFT, c, forward ? job->bias[c] : -grad * inverse);
        set_factor(job, sample, PULL, c, scale);
        int64_t place = forward ? sample * job->groups + group : sample * channels + c;
        job->results[0][place] = forward ? mean : totals[c].product * inverse;
        job->results[1][place] = forward ? variance : totals[c].grad;
    }
}

/* Rows of whole cache lines need no partial vectors, and no access to them straddles two lines. */
static um_pixels join_pixels(um_pixels p, um_dtype dtype)
{
    while (p.channels * um_itemsize(dtype) % 64 != 0 && p.channels <= WIDEST_JOINED_ROW / 2 &&
           p.rows % 2 == 0 && p.rows > LEAST_BLOCK_ROWS) {
        p.rows /= 2;
        p.channels *= 2;
    }
    return p;
}

/* Returns the working output. */
static um_tensor *start_job(norm_job *job, const um_call *call, bool by_sample)
{
    const um_loops *loops = um_map_loops(call->in[0]->dtype);
    um_tensor *x = um_channels_last_input(call->in[0], loops->dtype);
    um_tensor *out = um_channels_last_output(call->out[0], loops->dtype);
    if (!x || !out)
        return NULL;
    int64_t channels = x->shape.dims[1], samples = by_sample ? x->shape.dims[0] : 1;
    um_pixels sample = join_pixels(
        (um_pixels){um_data(x), NULL, x->numel / samples / channels, channels}, loops->dtype);
    *job = (norm_job){&loops->layer,
                      loops->dtype,
                      sample,
                      samples,
                      channels,
                      .block_rows = um_most(um_grain_for(sample.channels), LEAST_BLOCK_ROWS),
                      .out = um_data(out)};
    job->blocks = um_ceil_div(job->sample.rows, job->block_rows);
    job->factors = um_scratch(samples * FACTORS * sample.channels, job->dtype);
    return job->factors ? out : NULL;
}

static void run_blocks(norm_job *job, um_task *task)
{
    int64_t work = um_least(job->block_rows, job->sample.rows) * job->sample.channels;
    um_parallel(job->samples * job->blocks, um_grain_for(work), task, job);
}

/* The third input is the bias, or the gradient. */
static bool normalise(const um_call *call, bool forward)
{
    if (call->in[0]->numel == 0)
        return um_copy_elements(call->out[1], um_integer(0)) &&
               um_copy_elements(call->out[2], um_integer(0));
    norm_job job;
    um_tensor *out = start_job(&job, call, call->attr[0].integer > 0);
    if (!out)
        return false;
    int64_t channels = job.channels;
    job.groups = call->attr[0].integer > 0 ? call->attr[0].integer : channels;
    um_tensor *weight = um_working_input(call->in[1], UM_FLOAT64);
    um_tensor *third = forward ? um_working_input(call->in[2], UM_FLOAT64)
                               : um_channels_last_input(call->in[2], job.dtype);
    um_tensor *results =
        um_empty(UM_INTS(2, job.samples, forward ? job.groups : channels), UM_FLOAT64);
    moments *totals = um_scratch(4 * channels, UM_FLOAT64);
    job.sums = um_scratch(job.samples * job.blocks * 4 * job.sample.channels, job.dtype);
    if (!weight || !third || !results || !totals || !job.sums)
        return false;
    job.epsilon = call->attr[1].real;
    job.weight = um_data(weight);
    job.bias = forward ? um_data(third) : NULL;
    job.sample.grad = forward ? NULL : um_data(third);
    job.results[0] = um_data(results);
    job.results[1] = job.results[0] + results->numel / 2;
    run_blocks(&job, sum_blocks);
    for (int64_t sample = 0; sample < job.samples; sample++) {
        join_blocks(&job, sample, totals);
        for (int64_t group = 0; group < job.groups; group++)
            settle_group(&job, sample, group, totals);
    }
    run_blocks(&job, rescale_blocks);
    results = forward ? um_flatten(results, 1, 2) : um_sum(results, UM_INTS(1), false);
    return um_copy_elements(call->out[1], um_select(results, 0, 0)) &&
           um_copy_elements(call->out[2], um_select(results, 0, 1)) &&
           um_finish_output(call->out[0], out);
}

static bool run_channel_norm(const um_call *call)
{
    return normalise(call, true);
}

static bool run_gradients(const um_call *call)
{
    return normalise(call, false);
}

static bool run_rescale(const um_call *call)
{
    norm_job job;
    um_tensor *out = start_job(&job, call, false);
    if (!out)
        return false;
    const int inputs[] = {[CENTRE] = 3, [SCALE] = 1, [SHIFT] = 2};
    for (int k = 0; k < UM_COUNT(inputs); k++) {
        um_tensor *factor = um_working_input(call->in[inputs[k]], job.dtype);
        if (!factor)
            return false;
        int64_t pixel = job.channels * um_itemsize(job.dtype);
        for (int64_t at = bytes_of(&job, k); at < bytes_of(&job, k + 1); at += pixel)
            um_convert(job.factors + at, job.dtype, um_data(factor), job.dtype, job.channels);
    }
    run_blocks(&job, rescale_blocks);
    return um_finish_output(call->out[0], out);
}

const um_cpu_entry um_cpu_channel_norm[] = {{"channel_norm", run_channel_norm},
                                            {"channel_norm_gradients", run_gradients},
                                            {"rescale", run_rescale},
                                            {0}};

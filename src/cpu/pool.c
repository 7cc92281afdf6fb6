/* Pooling and its gradients, on channels-last images. */
#include <string.h>

#include "cpu/channels_last.h"

typedef struct {
    const um_layer_loops *loops;
    void (*pool)(const um_pool_row *row);
    um_pooling pooling;
    um_pool_row first;
    int64_t size, rows;        /* of an element; and of one sample's result */
    int64_t image_bytes, work; /* for one sample */
    bool reads;
} pool_job;

static um_pool_row row_at(const pool_job *job, int64_t sample, int64_t index)
{
    um_pool_row row = job->first;
    int64_t offset = (sample * job->rows + index) * row.count * row.channels;
    row.image += sample * job->image_bytes;
    row.pooled += offset * job->size;
    row.where = row.where ? row.where + offset : NULL;
    if (row.across) {
        int64_t down = job->pooling.windows.slides[1].windows;
        row.deep = um_reach_of(&job->pooling, 0, index / down);
        row.down = um_reach_of(&job->pooling, 1, index % down);
    }
    return row;
}

static void pool_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const pool_job *job = context;
    for (int64_t index = begin; index < end; index++) {
        um_pool_row row = row_at(job, index / job->rows, index % job->rows);
        job->pool(&row);
    }
}

/* Windows may overlap, so a whole sample goes to one thread. */
static void unpool_samples(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const pool_job *job = context;
    for (int64_t sample = begin; sample < end; sample++) {
        if (!job->reads)
            memset(job->first.image + sample * job->image_bytes, 0, (size_t)job->image_bytes);
        for (int64_t index = 0; index < job->rows; index++) {
            um_pool_row row = row_at(job, sample, index);
            if (job->pool)
                job->pool(&row);
            else
                job->loops->route(&row, job->reads);
        }
    }
}

/* Until it has windows, a job takes a sample's result as one row. */
static bool start_job(pool_job *job, um_tensor *image, um_tensor *pooled)
{
    if (!image || !pooled)
        return false;
    int rank = image->shape.rank;
    job->loops = &um_map_loops(image->dtype)->layer;
    job->size = um_itemsize(image->dtype);
    job->rows = 1;
    job->work = um_span(&image->shape, 1, rank);
    job->image_bytes = job->work * job->size;
    job->first = (um_pool_row){um_data(image), um_data(pooled), .channels = image->shape.dims[1],
                               .count = um_span(&pooled->shape, 2, rank)};
    return true;
}

static bool add_windows(pool_job *job, const um_call *call, const um_tensor *image, bool averages)
{
    if (!um_pooling_of(call->attr, &image->shape, &job->pooling))
        return false;
    job->pooling.exclusive = averages && call->attr[UM_POOL_EXCLUSIVE].integer;
    const um_slide *slides = job->pooling.windows.slides;
    um_reach *across = um_scratch(slides[2].windows * (int64_t)(sizeof *across / 8), UM_INT64);
    for (int64_t j = 0; across && j < slides[2].windows; j++)
        across[j] = um_reach_of(&job->pooling, 2, j);
    job->rows = slides[0].windows * slides[1].windows;
    job->first.height = slides[1].size;
    job->first.width = slides[2].size;
    job->first.count = slides[2].windows;
    return (job->first.across = across);
}

static um_dtype working_dtype(const um_call *call)
{
    return um_map_loops(call->in[0]->dtype)->dtype;
}

static bool run_pool(const um_call *call)
{
    bool averages = call->n_out == 1;
    um_tensor *image = um_channels_last_input(call->in[0], working_dtype(call));
    um_tensor *out = um_channels_last_output(call->out[0], working_dtype(call));
    pool_job job = {0};
    if (!start_job(&job, image, out) || !add_windows(&job, call, image, averages))
        return false;
    if (averages && job.work > UM_GRAIN &&
        um_is_one_window(&job.pooling)) { /* threads share a sum */
        um_ints axes = {(const int64_t[]){2, 3, 4}, image->shape.rank - 2};
        return um_copy_elements(call->out[0], um_mean(image, axes, true));
    }
    job.pool = averages ? job.loops->avg_pool : job.loops->max_pool;
    job.first.where = averages ? NULL : um_data(um_lay_channels_last(call->out[1]));
    um_parallel(image->shape.dims[0] * job.rows, um_grain_for(job.work / job.rows), pool_rows,
                &job);
    return um_finish_output(call->out[0], out);
}

static bool run_avg_unpool(const um_call *call)
{
    um_tensor *out = um_channels_last_output(call->out[0], working_dtype(call));
    pool_job job = {0};
    if (!start_job(&job, out, um_channels_last_input(call->in[0], working_dtype(call))) ||
        !add_windows(&job, call, out, true))
        return false;
    job.pool = job.loops->avg_unpool;
    um_parallel(out->shape.dims[0], um_grain_for(job.work), unpool_samples, &job);
    return um_finish_output(call->out[0], out);
}

static bool route(const um_call *call, bool reads)
{
    um_tensor *in = um_channels_last_input(call->in[0], working_dtype(call));
    um_tensor *out = um_channels_last_output(call->out[0], working_dtype(call));
    um_tensor *where = um_channels_last_input(call->in[1], UM_INT32);
    pool_job job = {.reads = reads};
    if (!where || !start_job(&job, reads ? in : out, reads ? out : in))
        return false;
    job.first.where = um_data(where);
    um_parallel(out->shape.dims[0], um_grain_for(job.work), unpool_samples, &job);
    return um_finish_output(call->out[0], out);
}

static bool run_max_unpool(const um_call *call)
{
    return route(call, false);
}

static bool run_max_repool(const um_call *call)
{
    return route(call, true);
}

const um_cpu_entry um_cpu_pool[] = {{"max_pool", run_pool},         {"avg_pool", run_pool},
                                    {"avg_unpool", run_avg_unpool}, {"max_unpool", run_max_unpool},
                                    {"max_repool", run_max_repool}, {0}};

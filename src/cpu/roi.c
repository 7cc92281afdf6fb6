/* The bins of boxes. A bin's weights are a product of one run along each axis, so a mean reads each
 * of its pixels once, however many samples fall on it. */
#include <string.h>

#include "cpu/candidates.h"
#include "ops/bins.h"

enum { X, Y };

typedef struct {
    um_bins shape;
    char *pixels, *bins;
    const double *boxes;
    const int64_t *images; /* of each box */
    bool doubles;
    char *scratch;
} roi_job;

/* Pixels along one axis. Their weights are indexed as the pixels are. */
typedef struct {
    int64_t start, end;
    double *weights;
} run;

static void lay(const roi_job *job, const double *box, int axis, int64_t number, run *r)
{
    um_bin bin = um_averaged_bin(&job->shape, box, axis, number);
    *r = (run){bin.start, um_most(bin.start, bin.end), r->weights};
    memset(r->weights + r->start, 0, (size_t)(r->end - r->start) * sizeof *r->weights);
    for (int64_t i = 0; i < bin.count; i++) {
        um_tap tap = um_tap_at(&job->shape, &bin, i);
        for (int k = 0; k < 2; k++)
            if (tap.weights[k] != 0)
                r->weights[tap.first + k] += tap.weights[k];
    }
}

/* Counted in elements. */
static int64_t pixel_at(const roi_job *job, int64_t box, int64_t y, int64_t x)
{
    return ((job->images[box] * job->shape.extent[Y] + y) * job->shape.extent[X] + x) *
           job->shape.depth;
}

#define ADD_SCALED(T) \
    do { \
        UM_NO_OVERLAP \
        for (int64_t c = 0; c < count; c++) \
            ((T *)to)[c] += (T)weight * ((const T *)from)[c]; \
    } while (0)

static void add_scaled(bool doubles, void *to, const void *from, double weight, int64_t count)
{
    if (doubles)
        ADD_SCALED(double);
    else
        ADD_SCALED(float);
}

static int64_t scratch_bytes(const roi_job *job)
{
    return (job->shape.extent[X] + job->shape.extent[Y]) * (int64_t)sizeof(double);
}

/* Adds a box's pixels to its bins, or with `spreads` the reverse. */
static void add_box(const roi_job *job, int64_t box, bool spreads, int thread)
{
    int64_t item = job->doubles ? 8 : 4, bins = job->shape.size[X] * job->shape.size[Y];
    double *weights = (double *)(job->scratch + thread * scratch_bytes(job));
    run columns = {.weights = weights}, rows = {.weights = weights + job->shape.extent[X]};
    for (int64_t bin = 0; bin < bins; bin++) {
        if (bin % job->shape.size[X] == 0)
            lay(job, job->boxes + 4 * box, Y, bin / job->shape.size[X], &rows);
        lay(job, job->boxes + 4 * box, X, bin % job->shape.size[X], &columns);
        char *sum = job->bins + (box * bins + bin) * job->shape.channels * item;
        char *pixels = job->pixels + (job->shape.sensitive ? bin * job->shape.channels * item : 0);
        for (int64_t y = rows.start; y < rows.end; y++) {
            for (int64_t x = columns.start; rows.weights[y] != 0 && x < columns.end; x++) {
                char *pixel = pixels + pixel_at(job, box, y, x) * item;
                if (columns.weights[x] != 0)
                    add_scaled(job->doubles, spreads ? pixel : sum, spreads ? sum : pixel,
                               rows.weights[y] * columns.weights[x], job->shape.channels);
            }
        }
    }
}

static void mean_boxes(void *job, int64_t begin, int64_t end, int thread)
{
    for (int64_t box = begin; box < end; box++)
        add_box(job, box, false, thread);
}

/* A task owns whole images, so nothing races and no sum depends on the threads. */
static void spread_images(void *context, int64_t begin, int64_t end, int thread)
{
    const roi_job *job = context;
    for (int64_t box = 0; box < job->shape.boxes; box++)
        if (job->images[box] >= begin && job->images[box] < end)
            add_box(job, box, true, thread);
}

static double element(const roi_job *job, int64_t place)
{
    return job->doubles ? ((const double *)job->pixels)[place]
                        : ((const float *)job->pixels)[place];
}

static void find_largest(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const roi_job *job = context;
    int64_t bins = job->shape.size[X] * job->shape.size[Y];
    for (int64_t i = begin; i < end; i++) {
        int64_t box = i / bins, *best = (int64_t *)job->bins + i * job->shape.channels;
        um_bin rows =
            um_whole_bin(&job->shape, job->boxes + 4 * box, Y, i % bins / job->shape.size[X]);
        um_bin columns = um_whole_bin(&job->shape, job->boxes + 4 * box, X, i % job->shape.size[X]);
        for (int64_t c = 0; c < job->shape.channels; c++)
            best[c] = -1;
        for (int64_t y = rows.start; y < rows.end; y++)
            for (int64_t x = columns.start; x < columns.end; x++)
                for (int64_t c = 0, at = pixel_at(job, box, y, x); c < job->shape.channels;
                     c++, at++)
                    if (best[c] < 0 || element(job, at) > element(job, best[c]))
                        best[c] = at;
    }
}

static bool plan(roi_job *job, const um_call *call, um_tensor *pixels, um_tensor *bins)
{
    const double *boxes = um_doubles_of(call->in[1]);
    const int64_t *images = um_read_integers(call->in[2]).at;
    if (!boxes || !images || !(pixels = um_contiguous(pixels)) || !(bins = um_contiguous(bins)))
        return false;
    *job = (roi_job){um_bins_of(call, pixels->shape.dims, bins->shape.dims),
                     um_data(pixels),
                     um_data(bins),
                     boxes,
                     images,
                     .doubles = pixels->dtype == UM_FLOAT64};
    return true;
}

enum { USUAL_PIXELS = 9 }; /* of a bin */

static bool roi_mean(const um_call *call)
{
    roi_job job;
    int64_t grain = um_grain_for(um_span(&call->out[0]->shape, 1, 4) * USUAL_PIXELS);
    return plan(&job, call, call->in[0], call->out[0]) &&
           um_copy_elements(call->out[0], um_integer(0)) &&
           um_parallel_with_scratch(job.shape.boxes, grain, mean_boxes, &job, &job.scratch,
                                    scratch_bytes(&job));
}

static bool roi_spread(const um_call *call)
{
    roi_job job;
    return plan(&job, call, call->out[0], call->in[0]) &&
           um_copy_elements(call->out[0], um_integer(0)) &&
           um_parallel_with_scratch(*call->out[0]->shape.dims, 1, spread_images, &job, &job.scratch,
                                    scratch_bytes(&job));
}

static bool roi_argmax(const um_call *call)
{
    roi_job job;
    if (!plan(&job, call, call->in[0], call->out[0]))
        return false;
    um_parallel(um_span(&call->out[0]->shape, 0, 3),
                um_grain_for(job.shape.channels * USUAL_PIXELS), find_largest, &job);
    return true;
}

const um_cpu_entry um_cpu_roi[] = {
    {"roi_mean", roi_mean}, {"roi_spread", roi_spread}, {"roi_argmax", roi_argmax}, {0}};

/* The bins of boxes. A bin's weights are a product of one run along each axis, so a mean reads each
 * of its pixels once, however many samples fall on it. */
#include <math.h>
#include <string.h>

#include "cpu/candidates.h"

enum { X, Y };

typedef struct {
    char *pixels, *bins; /* [images, height, width, depth] and [boxes, size, channels] */
    const double *boxes;
    const int64_t *images;      /* of each box */
    int64_t extent[2], size[2]; /* in pixels and in bins, along X and Y */
    int64_t count, depth, channels, samples;
    double scale;
    um_dtype dtype; /* of the boxes */
    bool doubles, aligned, sensitive;
    char *scratch;
} roi_job;

/* Pixels along one axis. Their weights are indexed as the pixels are. */
typedef struct {
    int64_t start, end;
    double *weights;
} run;

/* A NaN gives 0. */
static int64_t clamped(double value, int64_t most)
{
    return value > 0 ? value < (double)most ? (int64_t)value : most : 0;
}

static double rounded(const roi_job *job, double value)
{
    return um_rounded_as(job->dtype, value);
}

/* One axis of a box, as roi_align samples it. */
typedef struct {
    double low, step; /* where the first bin starts, and how wide each is */
    double samples;   /* in a bin */
} sampling;

static sampling sampling_of(const roi_job *job, const double *box, int axis)
{
    double shift = job->aligned ? 0.5 : 0;
    double low = rounded(job, rounded(job, box[axis] * job->scale) - shift);
    double high = rounded(job, rounded(job, box[axis + 2] * job->scale) - shift);
    double side = rounded(job, job->aligned ? high - low : fmax(high - low, 1));
    double step = rounded(job, side / (double)job->size[axis]);
    return (sampling){low, step, job->samples > 0 ? (double)job->samples : ceil(step)};
}

static double sample_at(const roi_job *job, sampling s, int64_t bin, double sample)
{
    double in_bins = rounded(job, (double)bin + rounded(job, (sample + 0.5) / s.samples));
    return rounded(job, s.low + rounded(job, s.step * in_bins));
}

/* A huge box has a sample for each pixel, of which only those near the image are visited. */
static void lay_samples(const roi_job *job, const double *box, int axis, int64_t bin, run *r)
{
    sampling s = sampling_of(job, box, axis);
    int64_t extent = job->extent[axis];
    double before_image = (-2 - s.low - s.step * (double)bin) * s.samples / s.step;
    double skipped = job->samples > 0 ? 0 : fmax(floor(before_image), 0);
    int64_t visited = clamped(s.samples - skipped, um_most(job->samples, 2 * extent + 8));
    double first = sample_at(job, s, bin, skipped);
    double last = sample_at(job, s, bin, skipped + (double)(visited - 1));
    r->start = clamped(fmin(first, last), extent - 1);
    r->end = um_least(clamped(fmax(first, last), extent) + 2, extent);
    memset(r->weights + r->start, 0, (size_t)(r->end - r->start) * sizeof *r->weights);
    for (int64_t i = 0; i < visited; i++) {
        double at = sample_at(job, s, bin, skipped + (double)i);
        if (!(at >= -1 && at <= (double)extent))
            continue;
        int64_t below = clamped(at, extent - 1);
        double past = below + 1 < extent ? fmax(at - (double)below, 0) : 0;
        r->weights[below] += (1 - past) / s.samples;
        if (past > 0)
            r->weights[below + 1] += past / s.samples;
    }
}

static void lay_evenly(const roi_job *job, const double *box, int axis, int64_t bin, run *r)
{
    double low = rounded(job, round(box[axis]) * job->scale);
    double high = rounded(job, (round(box[axis + 2]) + 1) * job->scale);
    double side = rounded(job, fmax(high - low, 0.1));
    double step = rounded(job, side / (double)job->size[axis]);
    r->start =
        clamped(floor(rounded(job, rounded(job, (double)bin * step) + low)), job->extent[axis]);
    r->end = clamped(ceil(rounded(job, rounded(job, (double)(bin + 1) * step) + low)),
                     job->extent[axis]);
    for (int64_t i = r->start; i < r->end; i++)
        r->weights[i] = 1 / (double)(r->end - r->start);
}

static run whole_pixels(const roi_job *job, const double *box, int axis, int64_t bin)
{
    double low = round(rounded(job, box[axis] * job->scale));
    double side = fmax(round(rounded(job, box[axis + 2] * job->scale)) - low + 1, 1);
    float step = (float)side / (float)job->size[axis];
    return (run){clamped(low + floorf((float)bin * step), job->extent[axis]),
                 clamped(low + ceilf((float)(bin + 1) * step), job->extent[axis]), NULL};
}

/* Counted in elements. */
static int64_t pixel_at(const roi_job *job, int64_t box, int64_t y, int64_t x)
{
    return ((job->images[box] * job->extent[Y] + y) * job->extent[X] + x) * job->depth;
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
    return (job->extent[X] + job->extent[Y]) * (int64_t)sizeof(double);
}

/* Adds a box's pixels to its bins, or with `spreads` the reverse. */
static void add_box(const roi_job *job, int64_t box, bool spreads, int thread)
{
    int64_t item = job->doubles ? 8 : 4, bins = job->size[X] * job->size[Y];
    double *weights = (double *)(job->scratch + thread * scratch_bytes(job));
    run columns = {.weights = weights}, rows = {.weights = weights + job->extent[X]};
    __typeof__(lay_samples) *lay = job->sensitive ? lay_evenly : lay_samples;
    for (int64_t bin = 0; bin < bins; bin++) {
        if (bin % job->size[X] == 0)
            lay(job, job->boxes + 4 * box, Y, bin / job->size[X], &rows);
        lay(job, job->boxes + 4 * box, X, bin % job->size[X], &columns);
        char *sum = job->bins + (box * bins + bin) * job->channels * item;
        char *pixels = job->pixels + (job->sensitive ? bin * job->channels * item : 0);
        for (int64_t y = rows.start; y < rows.end; y++) {
            for (int64_t x = columns.start; rows.weights[y] != 0 && x < columns.end; x++) {
                char *pixel = pixels + pixel_at(job, box, y, x) * item;
                if (columns.weights[x] != 0)
                    add_scaled(job->doubles, spreads ? pixel : sum, spreads ? sum : pixel,
                               rows.weights[y] * columns.weights[x], job->channels);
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
    for (int64_t box = 0; box < job->count; box++)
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
    int64_t bins = job->size[X] * job->size[Y];
    for (int64_t i = begin; i < end; i++) {
        int64_t box = i / bins, *best = (int64_t *)job->bins + i * job->channels;
        run rows = whole_pixels(job, job->boxes + 4 * box, Y, i % bins / job->size[X]);
        run columns = whole_pixels(job, job->boxes + 4 * box, X, i % job->size[X]);
        for (int64_t c = 0; c < job->channels; c++)
            best[c] = -1;
        for (int64_t y = rows.start; y < rows.end; y++)
            for (int64_t x = columns.start; x < columns.end; x++)
                for (int64_t c = 0, at = pixel_at(job, box, y, x); c < job->channels; c++, at++)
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
    *job = (roi_job){.pixels = um_data(pixels),
                     .bins = um_data(bins),
                     .boxes = boxes,
                     .images = images,
                     .extent = {pixels->shape.dims[2], pixels->shape.dims[1]},
                     .size = {bins->shape.dims[2], bins->shape.dims[1]},
                     .count = bins->shape.dims[0],
                     .depth = pixels->shape.dims[3],
                     .channels = bins->shape.dims[3],
                     .samples = call->attr[ROI_SAMPLES].integer,
                     .scale = (float)call->attr[ROI_SCALE].real,
                     .dtype = call->in[1]->dtype,
                     .doubles = pixels->dtype == UM_FLOAT64,
                     .aligned = call->attr[ROI_ALIGNED].integer,
                     .sensitive = call->attr[ROI_SENSITIVE].integer};
    return true;
}

enum { USUAL_PIXELS = 9 }; /* of a bin */

static bool roi_mean(const um_call *call)
{
    roi_job job;
    int64_t grain = um_grain_for(um_span(&call->out[0]->shape, 1, 4) * USUAL_PIXELS);
    return plan(&job, call, call->in[0], call->out[0]) &&
           um_copy_elements(call->out[0], um_integer(0)) &&
           um_parallel_with_scratch(job.count, grain, mean_boxes, &job, &job.scratch,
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
    um_parallel(um_span(&call->out[0]->shape, 0, 3), um_grain_for(job.channels * USUAL_PIXELS),
                find_largest, &job);
    return true;
}

const um_cpu_entry um_cpu_roi[] = {
    {"roi_mean", roi_mean}, {"roi_spread", roi_spread}, {"roi_argmax", roi_argmax}, {0}};

/* Weighted sums of a few rows, and their two transposes. ops/blend.c has the formula. */
#include <string.h>

#include "cpu/cpu.h"

typedef struct {
    char *table, *rows, *weights; /* [batch, height, width], [batch, count, width], like `places` */
    const int64_t *places;        /* [taps, batch or 1, count] */
    int64_t batch, height, count, width, taps;
    int64_t tap_step, batch_step; /* in `places` */
    int64_t bands;
    bool doubles;
} blend_job;

enum { BAND = 256 }; /* elements of each row that one task of a spread owns */

#define SCALE_ROW(T) \
    do { \
        const T factor = *(const T *)weight, *in = from; \
        __typeof__(T) *out = to; \
        UM_NO_OVERLAP \
        for (int64_t i = 0; i < width; i++) \
            out[i] = adds ? out[i] + factor * in[i] : factor * in[i]; \
    } while (0)

UM_INLINE void scale_row(bool doubles, bool adds, void *to, const void *from, const void *weight,
                         int64_t width)
{
    if (doubles)
        SCALE_ROW(double);
    else
        SCALE_ROW(float);
}

UM_INLINE bool in_table(const blend_job *job, int64_t place)
{
    return (uint64_t)place < (uint64_t)job->height;
}

UM_INLINE void blend_rows(const blend_job *job, int64_t begin, int64_t end, bool doubles,
                          int64_t width)
{
    const int64_t size = doubles ? 8 : 4, bytes = width * size;
    for (int64_t row = begin, b = begin / job->count, i = begin % job->count; row < end; row++) {
        char *to = job->rows + row * bytes;
        bool started = false;
        for (int64_t k = 0, tap = b * job->batch_step + i; k < job->taps;
             k++, tap += job->tap_step) {
            if (!in_table(job, job->places[tap]))
                continue;
            scale_row(doubles, started, to,
                      job->table + (b * job->height + job->places[tap]) * bytes,
                      job->weights + tap * size, width);
            started = true;
        }
        if (!started)
            memset(to, 0, (size_t)bytes);
        if (++i == job->count)
            i = 0, b++;
    }
}

/* A task owns a band of one table's columns, so nothing races and no sum depends on the threads. */
UM_INLINE void spread_bands(const blend_job *job, int64_t begin, int64_t end, bool doubles,
                            int64_t width)
{
    const int64_t size = doubles ? 8 : 4, bytes = width * size;
    for (int64_t task = begin; task < end; task++) {
        int64_t b = task / job->bands, first = width > BAND ? task % job->bands * BAND : 0;
        int64_t length = um_least(BAND, width - first);
        char *table = job->table + b * job->height * bytes + first * size;
        const char *from = job->rows + b * job->count * bytes + first * size;
        for (int64_t place = 0; place < job->height; place++)
            memset(table + place * bytes, 0, (size_t)(length * size));
        for (int64_t i = 0; i < job->count; i++, from += bytes)
            for (int64_t k = 0, tap = b * job->batch_step + i; k < job->taps;
                 k++, tap += job->tap_step)
                if (in_table(job, job->places[tap]))
                    scale_row(doubles, true, table + job->places[tap] * bytes, from,
                              job->weights + tap * size, length);
    }
}

UM_INLINE double element(bool doubles, const void *row, int64_t i)
{
    return doubles ? ((const double *)row)[i] : ((const float *)row)[i];
}

UM_INLINE double dot(bool doubles, const void *a, const void *b, int64_t width)
{
    enum { CHAINS = 4 };
    double sums[CHAINS] = {0};
    int64_t i = 0;
    for (; i + CHAINS <= width; i += CHAINS)
        for (int j = 0; j < CHAINS; j++)
            sums[j] += element(doubles, a, i + j) * element(doubles, b, i + j);
    for (; i < width; i++)
        sums[0] += element(doubles, a, i) * element(doubles, b, i);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

UM_INLINE void match_rows(const blend_job *job, int64_t begin, int64_t end, bool doubles,
                          int64_t width)
{
    const int64_t bytes = width * (doubles ? 8 : 4);
    for (int64_t row = begin; row < end; row++) {
        int64_t b = row / job->count, first = b * job->batch_step + row % job->count;
        for (int64_t k = 0; k < job->taps; k++) {
            int64_t place = job->places[first + k * job->tap_step];
            int64_t at = k * job->batch * job->count + row;
            double sum = in_table(job, place)
                             ? dot(doubles, job->table + (b * job->height + place) * bytes,
                                   job->rows + row * bytes, width)
                             : 0;
            if (doubles)
                ((double *)job->weights)[at] = sum;
            else
                ((float *)job->weights)[at] = (float)sum;
        }
    }
}

/* A copy of the loop for each dtype, and one for float32 rows of one element: resampling the last
 * axis. The job is copied, so that the stores cannot be thought to change it. */
#define TASK(loop) \
    static void loop##_task(void *context, int64_t begin, int64_t end, int thread) \
    { \
        (void)thread; \
        const blend_job job = *(const blend_job *)context; \
        if (job.doubles) \
            loop(&job, begin, end, true, job.width); \
        else if (job.width == 1) \
            loop(&job, begin, end, false, 1); \
        else \
            loop(&job, begin, end, false, job.width); \
    }

TASK(blend_rows)
TASK(spread_bands)
TASK(match_rows)

static bool plan(blend_job *job, um_tensor *table, um_tensor *rows, um_tensor *weights,
                 um_tensor *places)
{
    if (!(table = um_contiguous(table)) || !(rows = um_contiguous(rows)) ||
        !(weights = um_contiguous(weights)) || !(places = um_contiguous(places)))
        return false;
    const int64_t *dims = table->shape.dims, *taps = places->shape.dims;
    *job = (blend_job){.table = um_data(table),
                       .rows = um_data(rows),
                       .weights = um_data(weights),
                       .places = um_data(places),
                       .batch = dims[0],
                       .height = dims[1],
                       .count = taps[2],
                       .width = dims[2],
                       .taps = taps[0],
                       .tap_step = taps[1] * taps[2],
                       .batch_step = taps[1] > 1 ? taps[2] : 0,
                       .bands = um_ceil_div(dims[2], BAND),
                       .doubles = table->dtype == UM_FLOAT64};
    return true;
}

static bool run_by_rows(blend_job *job, um_task *task)
{
    um_parallel(job->batch * job->count, um_grain_for(job->taps * (job->width + 4)), task, job);
    return true;
}

static bool run_blend(const um_call *call)
{
    blend_job job;
    return plan(&job, call->in[0], call->out[0], call->in[1], call->in[2]) &&
           run_by_rows(&job, blend_rows_task);
}

static bool run_match(const um_call *call)
{
    blend_job job;
    return plan(&job, call->in[0], call->in[1], call->out[0], call->in[2]) &&
           run_by_rows(&job, match_rows_task);
}

static bool run_spread(const um_call *call)
{
    blend_job job;
    if (!plan(&job, call->out[0], call->in[0], call->in[1], call->in[2]))
        return false;
    int64_t cost = job.count * job.taps * (um_least(job.width, BAND) + 4);
    um_parallel(job.batch * job.bands, um_grain_for(cost), spread_bands_task, &job);
    return true;
}

const um_cpu_entry um_cpu_blend[] = {
    {"blend", run_blend}, {"blend_spread", run_spread}, {"blend_match", run_match}, {0}};

#include "cpu/sweep.h"

#include <string.h>

enum {
    BLOCK_BYTES = 48 << 10, /* of the image, that a block aims to cover */
    MOST_SCRATCH = 256 << 10,
    LEAST_PIXELS = 192, /* so that the weights are read from beyond L2 seldom enough */
    LEAST_DEPTHWISE_PIXELS = 64,
    MOST_PIXELS = 1024,
};

const int64_t *um_grid_offsets(const int64_t *counts, const int64_t *strides, int rank)
{
    um_tensor *table = um_empty((um_ints){counts, rank}, UM_INT64);
    if (!table || table->numel == 0)
        return table ? um_data(table) : NULL;
    int64_t *offsets = um_data(table), filled = 1;
    offsets[0] = 0;
    for (int axis = rank - 1; axis >= 0; filled *= counts[axis--])
        for (int64_t i = 1; i < counts[axis]; i++)
            for (int64_t k = 0; k < filled; k++)
                offsets[i * filled + k] = offsets[k] + i * strides[axis];
    return offsets;
}

static int64_t span_of(const um_sweep_axis *axis, int64_t pixels)
{
    return (pixels - 1) * axis->step + (axis->taps - 1) * axis->tap_step + 1;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return um_least(um_most(value, low), high);
}

/* A box of the image, which may overhang it, and the channels to take. */
typedef struct {
    int64_t first[UM_SWEEP_AXES], spans[UM_SWEEP_AXES], channels;
} box;

static void copy_pixels(const um_sweep *s, char *to, const char *from, int64_t count,
                        int64_t channels)
{
    int64_t size = um_itemsize(s->dtype), pixel = channels * size;
    int64_t stride = s->axes[UM_SWEEP_AXES - 1].stride * size;
    if (s->channel_stride != 1)
        for (int64_t c = 0; c < channels; c++)
            um_move((um_run_of){to + c * size, pixel, s->dtype},
                    (um_run_of){(char *)from + c * s->channel_stride * size, stride, s->dtype},
                    count);
    else if (stride == pixel)
        memcpy(to, from, (size_t)(count * pixel));
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * pixel, from + i * stride, (size_t)pixel);
}

/* Copies the box's rows [begin, end), each of which runs along the last axis. */
static void copy_rows(const um_sweep *s, const box *b, const char *image, char *to, int64_t begin,
                      int64_t end)
{
    const int last = UM_SWEEP_AXES - 1;
    int64_t size = um_itemsize(s->dtype), pixel = b->channels * size, width = b->spans[last];
    int64_t left = clamp(-b->first[last], 0, width);
    int64_t right = clamp(s->axes[last].size - b->first[last], left, width);
    to += begin * width * pixel;
    for (int64_t row = begin; row < end; row++, to += width * pixel) {
        int64_t offset = (b->first[last] + left) * s->axes[last].stride;
        bool inside = left < right;
        for (int64_t axis = last - 1, rest = row; inside && axis >= 0; rest /= b->spans[axis--]) {
            int64_t at = b->first[axis] + rest % b->spans[axis];
            inside = at >= 0 && at < s->axes[axis].size;
            offset += at * s->axes[axis].stride;
        }
        memset(to, 0, (size_t)((inside ? left : width) * pixel));
        if (inside) {
            copy_pixels(s, to + left * pixel, image + offset * size, right - left, b->channels);
            memset(to + right * pixel, 0, (size_t)((width - right) * pixel));
        }
    }
}

typedef struct {
    const um_sweep *sweep;
    box whole;
    char *copy;
} padding_job;

static void pad_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const padding_job *job = context;
    copy_rows(job->sweep, &job->whole, job->sweep->image, job->copy, begin, end);
}

/* Such an image keeps its order, since the tables can lead anywhere. */
static bool is_planar(const um_sweep *s)
{
    return s->channel_stride != 1 && !s->depthwise;
}

static void dense_strides(const int64_t *spans, int64_t channels, int64_t *strides)
{
    for (int axis = UM_SWEEP_AXES - 1; axis >= 0; channels *= spans[axis--])
        strides[axis] = channels;
}

static bool pad_whole_image(um_sweep *s)
{
    padding_job job = {s, .whole.channels = s->groups * s->channels};
    const int64_t *spans = job.whole.spans;
    for (int axis = 0; axis < UM_SWEEP_AXES; axis++) {
        job.whole.first[axis] = s->axes[axis].first;
        job.whole.spans[axis] = span_of(&s->axes[axis], s->axes[axis].pixels);
    }
    um_tensor *copy =
        um_empty(UM_INTS(spans[0], spans[1], spans[2], spans[3], job.whole.channels), s->dtype);
    if (!copy)
        return false;
    job.copy = um_data(copy);
    um_parallel(spans[0] * spans[1] * spans[2], um_grain_for(spans[3] * job.whole.channels),
                pad_rows, &job);
    s->image = job.copy;
    s->channel_stride = 1;
    for (int axis = 0; axis < UM_SWEEP_AXES; axis++) {
        s->axes[axis].first = 0;
        s->axes[axis].stride = copy->layout.strides[axis];
    }
    return true;
}

static void choose_blocks(um_sweep *s, double pixel_bytes, int64_t *counts)
{
    int64_t wanted = clamp((int64_t)(BLOCK_BYTES / pixel_bytes),
                           s->depthwise ? LEAST_DEPTHWISE_PIXELS : LEAST_PIXELS, MOST_PIXELS);
    int64_t inner = 1;
    for (s->cut = UM_SWEEP_AXES - 1; s->cut > 0 && inner * s->axes[s->cut].pixels <= wanted;)
        inner *= s->axes[s->cut--].pixels;
    int64_t length = s->axes[s->cut].pixels;
    s->extent = um_ceil_div(length, um_ceil_div(length, um_ceil_div(wanted, inner)));
    s->block_pixels = s->extent * inner;
    s->blocks = um_ceil_div(length, s->extent);
    for (int axis = 0; axis < UM_SWEEP_AXES; axis++) {
        counts[axis] = axis < s->cut ? 1 : axis == s->cut ? s->extent : s->axes[axis].pixels;
        s->blocks *= axis < s->cut ? s->axes[axis].pixels : 1;
        s->spans[axis] = span_of(&s->axes[axis], counts[axis]);
    }
}

bool um_sweep_plan(um_sweep *s)
{
    double pixel_bytes = (double)(s->channels * um_itemsize(s->dtype)), copy_bytes = pixel_bytes;
    bool needs_copy = s->channel_stride != 1 && s->depthwise;
    int64_t counts[UM_SWEEP_AXES], taps[UM_SWEEP_AXES + 1], strides[UM_SWEEP_AXES];
    for (const um_sweep_axis *axis = s->axes; axis < s->axes + UM_SWEEP_AXES; axis++) {
        needs_copy |= axis->first < 0 || axis->first + span_of(axis, axis->pixels) > axis->size;
        pixel_bytes *= (double)axis->step;
    }
    choose_blocks(s, pixel_bytes, counts);
    s->depth = taps[UM_SWEEP_AXES] = s->depthwise ? 1 : s->channels;
    for (int axis = 0; axis < UM_SWEEP_AXES; axis++) {
        copy_bytes *= (double)s->spans[axis];
        s->depth *= taps[axis] = s->axes[axis].taps;
    }
    s->scratch = 0;
    if (needs_copy && s->depth > 0) {
        if (copy_bytes <= __builtin_fmin(MOST_SCRATCH, 4 * pixel_bytes * (double)s->block_pixels))
            s->scratch = um_round_up((int64_t)copy_bytes, 64);
        else if (!pad_whole_image(s))
            return false;
    }
    if (s->scratch)
        dense_strides(s->spans, is_planar(s) ? 1 : s->channels, strides);
    int64_t steps[UM_SWEEP_AXES], out_steps[UM_SWEEP_AXES];
    int64_t tap_steps[UM_SWEEP_AXES + 1] = {[UM_SWEEP_AXES] = s->scratch && is_planar(s)
                                                                  ? s->spans[0] * strides[0]
                                                                  : s->channel_stride};
    for (int axis = 0; axis < UM_SWEEP_AXES; axis++) {
        int64_t stride = s->depth == 0 ? 0 : s->scratch ? strides[axis] : s->axes[axis].stride;
        steps[axis] = s->axes[axis].step * stride;
        tap_steps[axis] = s->axes[axis].tap_step * stride;
        out_steps[axis] = s->axes[axis].out_stride;
    }
    return (s->pixel_offsets = um_grid_offsets(counts, steps, UM_SWEEP_AXES)) &&
           (s->out_offsets = um_grid_offsets(counts, out_steps, UM_SWEEP_AXES)) &&
           (s->tap_offsets = um_grid_offsets(taps, tap_steps, UM_SWEEP_AXES + 1));
}

um_block um_sweep_block(const um_sweep *s, int64_t index, int64_t group, char *scratch)
{
    um_block block = {s->image, .pixels = s->block_pixels};
    box b = {.channels = is_planar(s) ? 1 : s->channels};
    int64_t offset = 0, size = um_itemsize(s->dtype);
    for (int axis = UM_SWEEP_AXES - 1; axis >= 0; axis--) {
        const um_sweep_axis *a = &s->axes[axis];
        int64_t extent = axis > s->cut ? a->pixels : axis == s->cut ? s->extent : 1;
        int64_t places = um_ceil_div(a->pixels, extent), start = index % places * extent;
        int64_t pixels = um_least(extent, a->pixels - start);
        index /= places;
        block.pixels = block.pixels / extent * pixels;
        block.out_offset += start * a->out_stride;
        b.first[axis] = a->first + start * a->step;
        b.spans[axis] = s->spans[axis];
        offset += b.first[axis] * a->stride;
    }
    if (s->depth == 0)
        return block;
    const char *channels = s->image + group * s->channels * s->channel_stride * size;
    int64_t rows = b.spans[0] * b.spans[1] * b.spans[2];
    for (int64_t plane = 0; s->scratch && plane < s->channels; plane += b.channels)
        copy_rows(s, &b, channels + plane * s->channel_stride * size,
                  scratch + plane * rows * b.spans[3] * size, 0, rows);
    const um_sweep_axis *cut = &s->axes[s->cut];
    int64_t advance = s->extent * cut->step * cut->stride * size;
    if (s->channel_stride == 1 && s->groups == 1 && advance > 0 && advance <= MOST_SCRATCH)
        block.next =
            (um_bytes){(const uint8_t *)channels + (offset + s->spans[s->cut] * cut->stride) * size,
                       (size_t)advance};
    block.windows = s->scratch ? scratch : channels + offset * size;
    return block;
}

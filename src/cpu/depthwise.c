/* Depthwise convolution a row at a time. Lines of padding are left out rather than made, which
 * spares most of the work on the low images of text lines. */
#include "cpu/conv.h"

typedef struct {
    um_depthwise_loop *loop;
    um_depthwise_row first;
    um_slide down;
    int64_t size, line_taps; /* of an element; and the packed elements for one line of a window */
} depthwise_job;

static void convolve_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const depthwise_job *job = context;
    const um_slide *s = &job->down;
    for (int64_t index = begin; index < end; index++) {
        um_depthwise_row row = job->first;
        int64_t top = index % s->windows * s->stride - s->before;
        int64_t skipped = um_most(-top, 0);
        row.lines = um_least(s->kernel, s->size - top) - skipped;
        if (row.lines > 0) {
            int64_t line = index / s->windows * s->size + top + skipped;
            row.image += line * row.line_stride * job->size;
            row.taps += skipped * job->line_taps * job->size;
        }
        row.out += index * row.count * row.channels * job->size;
        job->loop(&row);
    }
}

bool um_try_depthwise(um_packed_layer layer, const um_sliding *windows, const um_tensor *image,
                      um_tensor *out)
{
    const um_layer_loops *loops = &layer.loops->layer;
    const um_slide *down = &windows->slides[1], *across = &windows->slides[2];
    int64_t channels = image->shape.dims[1], depth = down->kernel * across->kernel;
    um_depthwise_loop *loop = loops->find_depthwise(across->kernel, across->stride);
    if (!loop || windows->axes > 2 || channels % loops->lanes != 0 || down->dilation != 1 ||
        across->dilation != 1)
        return false;
    depthwise_job job = {loop,
                         {um_data(image), layer.packed, 0, across->size * channels, depth, channels,
                          across->size, across->before, across->windows, layer.bias, um_data(out),
                          layer.epilogue},
                         *down,
                         um_itemsize(out->dtype),
                         across->kernel * 2 * loops->lanes};
    um_parallel(image->shape.dims[0] * down->windows,
                um_ceil_div(UM_TASK_WORK, across->windows * channels * (depth + 16)), convolve_rows,
                &job);
    return true;
}

/* A transposed convolution whose windows neither overlap nor leave gaps, as in most upsampling. A
 * line of the image times one line of the filters is then a whole line of the result. */
#include "cpu/conv.h"

bool um_suits_spreading(const um_convolution *c, const um_tensor *weight)
{
    /* Lines of one element would be packed as a depthwise weight. */
    bool suits = c->groups == 1 && c->windows.axes == 2 && weight->numel > weight->shape.dims[2];
    for (const um_slide *s = c->windows.slides; s < c->windows.slides + UM_IMAGE_AXES; s++)
        suits = suits && s->kernel == s->stride && s->dilation == 1 && !s->before && !s->after;
    return suits;
}

um_tensor *um_pack_spreading(const um_loops *loops, um_tensor *weight)
{
    um_tensor *lines = um_flatten(um_transpose(weight, UM_INTS(2, 3, 1, 0)), 0, 2);
    return um_pack_filters(loops, lines, weight->shape.dims[2]);
}

typedef struct {
    const um_loops *loops;
    um_window_product first;
    int64_t kernel; /* lines of the result for each of the image */
} spread_job;

static void spread_lines(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const spread_job *job = context;
    int64_t size = um_itemsize(job->loops->dtype);
    for (int64_t line = begin; line < end; line++) {
        um_window_product p = job->first;
        p.a += line / job->kernel * p.rows * p.depth * size;
        p.b +=
            line % job->kernel * um_packed_columns(p.columns, job->loops->dtype) * p.depth * size;
        p.c += line * p.rows * p.columns * size;
        job->loops->layer.multiply_rows(&p);
    }
}

bool um_spread(um_packed_layer layer, const um_sliding *windows, const um_tensor *image,
               um_tensor *out)
{
    const int64_t *dims = image->shape.dims;
    int64_t columns = windows->slides[2].kernel * out->shape.dims[1];
    spread_job job = {layer.loops,
                      {dims[3], columns, dims[1], um_data(image), .b = layer.packed,
                       .bias = layer.bias, .c = um_data(out), .a_row = dims[1], .c_row = columns,
                       .epilogue = layer.epilogue},
                      windows->slides[1].kernel};
    um_parallel(dims[0] * out->shape.dims[2],
                um_ceil_div(UM_TASK_WORK, dims[3] * (columns + 8) * (dims[1] + 8)), spread_lines,
                &job);
    return true;
}

/* Convolution and its two transposes, each as matrix products over a sweep of the image. */
#include "cpu/conv.h"

#include <string.h>

#include "cpu/channels_last.h"
#include "cpu/sweep.h"

enum {
    WEIGHT_ROWS = 768, /* of a weight's gradient, in one task */
    WEIGHT_TASKS = 16, /* at least, if the pixels have to be shared out to make them */
};

typedef struct {
    const um_loops *loops;
    um_convolution shape;
    um_sweep sweep;
    int64_t size;                  /* of an element */
    int64_t columns, width, parts; /* a group's out channels, cut into parts of this width */
    char *pixels;                  /* the result, or for a weight's gradient the result's */
    char *scratch;
    int64_t scratch_size; /* for each thread */

    /* The weight is a matrix for each group, which has its rows at `weight_rows`. */
    char *weight;
    const int64_t *weight_rows;
    int64_t weight_column, weight_group;

    const char *packed, *bias;
    const um_epilogue *epilogue;
    int64_t slabs, slab_size, row_parts; /* of a weight's gradient */
} conv_job;

static int64_t stride_of(const um_tensor *image, int slide)
{
    int axis = image->shape.rank - UM_IMAGE_AXES + slide;
    return axis >= 2 ? image->layout.strides[axis] : 0;
}

static int64_t size_of(const um_tensor *image, int slide)
{
    int axis = image->shape.rank - UM_IMAGE_AXES + slide;
    return axis >= 2 ? image->shape.dims[axis] : 1;
}

static void cut_into(conv_job *job, int64_t parts)
{
    job->width = um_packed_columns(um_ceil_div(job->columns, parts), job->loops->dtype);
    job->parts = um_ceil_div(job->columns, job->width);
}

static void cut_columns(conv_job *job, int64_t channels, int64_t filters, int64_t groups)
{
    um_sweep *s = &job->sweep;
    s->dtype = job->loops->dtype;
    s->depthwise = channels > 1 && channels == groups && channels == filters;
    s->groups = s->depthwise ? 1 : groups;
    s->channels = channels / s->groups;
    job->size = um_itemsize(s->dtype);
    job->columns = filters / s->groups;
    cut_into(job, s->depthwise ? 1 : um_ceil_div(job->columns * job->size, UM_GEMM_WIDTH));
}

/* Sets up the plain convolution of `image` that gives `pixels`, which is channels-last. Returns the
 * image as that will read it. */
static um_tensor *start_job(conv_job *job, const um_call *call, um_tensor *image, um_tensor *pixels)
{
    int64_t batch = image->shape.dims[0], channels = image->shape.dims[1];
    image = channels < UM_FEW_CHANNELS || image->layout.strides[1] == 1
                ? um_as(image, pixels->dtype)
                : um_channels_last_input(image, pixels->dtype);
    if (!image || !um_convolution_of(call, &job->shape))
        return NULL;
    job->sweep = (um_sweep){
        .axes = {{batch, 0, 1, 1, 1, batch, image->layout.strides[0], pixels->layout.strides[0]}},
        .image = um_data(image),
        .channel_stride = channels > 1 ? image->layout.strides[1] : 1};
    for (int i = 0; i < UM_IMAGE_AXES; i++) {
        const um_slide *s = &job->shape.windows.slides[i];
        job->sweep.axes[1 + i] = (um_sweep_axis){
            size_of(pixels, i), -s->before,        s->stride,           s->kernel,
            s->dilation,        size_of(image, i), stride_of(image, i), stride_of(pixels, i)};
    }
    job->pixels = um_data(pixels);
    cut_columns(job, channels, pixels->shape.dims[1], job->shape.groups);
    return image;
}

static bool run_tasks(conv_job *job, int64_t count, int64_t work, um_task *task)
{
    int64_t grain = um_ceil_div(UM_TASK_WORK, um_most(work * (job->sweep.depthwise ? 4 : 1), 1));
    return um_parallel_with_scratch(count, grain, task, job, &job->scratch, job->scratch_size);
}

static void multiply(const conv_job *job, const um_window_product *product)
{
    const um_layer_loops *loops = &job->loops->layer;
    (job->sweep.depthwise ? loops->multiply_depthwise : loops->multiply)(product);
}

static int64_t columns_in(const conv_job *job, int64_t part)
{
    return um_least(job->width, job->columns - part % job->parts * job->width);
}

/* Parts are numbered through all the groups. */
static int64_t first_channel_of(const conv_job *job, int64_t part)
{
    return part / job->parts * job->columns + part % job->parts * job->width;
}

static int64_t packed_offset(const conv_job *job, int64_t part)
{
    int64_t group = part / job->parts * um_packed_columns(job->columns, job->loops->dtype);
    return (group + part % job->parts * job->width) * job->sweep.depth * job->size;
}

static void pack_weights(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const conv_job *job = context;
    for (int64_t part = begin; part < end; part++) {
        int64_t offset = part / job->parts * job->weight_group +
                         part % job->parts * job->width * job->weight_column;
        job->loops->layer.pack((char *)job->packed + packed_offset(job, part),
                               job->weight + offset * job->size, job->weight_rows, job->sweep.depth,
                               job->weight_column, columns_in(job, part));
    }
}

static um_tensor *pack(conv_job *job)
{
    const um_sweep *s = &job->sweep;
    um_dtype dtype = job->loops->dtype;
    um_tensor *packed =
        um_empty(UM_INTS(s->groups, um_packed_columns(job->columns, dtype), s->depth), dtype);
    if (!packed)
        return NULL;
    job->packed = um_data(packed);
    um_parallel(s->groups * job->parts, um_grain_for(job->width * s->depth), pack_weights, job);
    return packed;
}

static void convolve_blocks(void *context, int64_t begin, int64_t end, int thread)
{
    const conv_job *job = context;
    const um_sweep *s = &job->sweep;
    for (int64_t task = begin; task < end; task++) {
        int64_t part = task % (s->groups * job->parts), channel = first_channel_of(job, part);
        um_block block = um_sweep_block(s, task / (s->groups * job->parts), part / job->parts,
                                        job->scratch + thread * job->scratch_size);
        multiply(job, &(um_window_product){
                          block.pixels, columns_in(job, part), s->depth, block.windows,
                          s->pixel_offsets, s->tap_offsets, job->packed + packed_offset(job, part),
                          job->bias ? job->bias + channel * job->size : NULL,
                          .c = job->pixels + (block.out_offset + channel) * job->size,
                          .c_rows = s->out_offsets, .epilogue = job->epilogue,
                          .next_b = part + 1 < s->groups * job->parts
                                        ? job->packed + packed_offset(job, part + 1)
                                        : NULL,
                          .soon = {job->width * job->parts * s->depth * job->size <= UM_SMALL_WEIGHT
                                       ? block.next
                                       : (um_bytes){0}}});
    }
}

/* `steps` lead through the weight: along each axis's taps, and then along the channels. */
static bool find_weight_rows(conv_job *job, const int64_t *steps)
{
    um_sweep *s = &job->sweep;
    int64_t counts[] = {s->axes[1].taps, s->axes[2].taps, s->axes[3].taps,
                        s->depthwise ? 1 : s->channels};
    s->depth = counts[0] * counts[1] * counts[2] * counts[3];
    return (job->weight_rows = um_grid_offsets(counts, steps, UM_COUNT(counts)));
}

/* A depthwise sweep with a usual window has a quicker way, if its images are dense. */
static bool as_line_layer(const conv_job *job, um_line_layer *layer)
{
    const um_sweep *s = &job->sweep;
    um_convolution c = {.windows.axes = job->shape.windows.axes, .groups = job->columns};
    bool is_dense = s->depthwise && s->channel_stride == 1;
    int64_t in = s->channels, out = s->channels;
    for (int i = UM_SWEEP_AXES - 1; i >= 0; in *= s->axes[i].size, out *= s->axes[i--].pixels) {
        const um_sweep_axis *a = &s->axes[i];
        is_dense = is_dense && a->taps > 0 && (a->size == 1 || a->stride == in) &&
                   (a->pixels == 1 || a->out_stride == out);
        if (i > 0)
            c.windows.slides[i - 1] =
                (um_slide){a->size, a->pixels, a->taps, a->step, a->tap_step, .before = -a->first};
    }
    um_packed_layer packed = {job->loops, job->packed, job->bias, job->epilogue};
    return is_dense && um_as_line_layer(layer, packed, &c, job->columns, job->columns, false);
}

/* Of a job that has been packed. */
static bool convolve(conv_job *job)
{
    const um_sweep *s = &job->sweep;
    um_line_layer layer;
    if (as_line_layer(job, &layer))
        return um_convolve_lines(&layer, 1, s->axes->pixels, s->image, job->pixels);
    if (!um_sweep_plan(&job->sweep))
        return false;
    job->scratch_size = s->scratch;
    if (!s->depthwise) /* with few pixels, only the filters can be shared among the threads */
        cut_into(job, um_most(job->parts, um_ceil_div(um_num_threads(), s->blocks * s->groups)));
    return run_tasks(job, s->blocks * s->groups * job->parts,
                     s->block_pixels * job->width * (s->depth + 8), convolve_blocks);
}

/* Narrows the job to one phase along one axis. */
static void take_phase(conv_job *job, int slide, int64_t remainder, int64_t *weight_step)
{
    const um_slide *s = &job->shape.windows.slides[slide];
    um_sweep_axis *axis = &job->sweep.axes[1 + slide];
    um_phase phase = um_phase_of(s, remainder);
    axis->pixels = phase.pixels;
    axis->first = phase.first;
    axis->step = 1;
    axis->taps = phase.taps;
    axis->tap_step = phase.tap_step;
    job->pixels += remainder * axis->out_stride * job->size;
    axis->out_stride *= s->stride;
    job->weight += phase.first_weight * *weight_step * job->size;
    *weight_step *= phase.weight_step;
}

static bool convolve_phases(const conv_job *whole, const int64_t *weight_steps)
{
    int64_t phases[UM_IMAGE_AXES], total = 1;
    for (int i = 0; i < UM_IMAGE_AXES; i++) {
        const um_slide *s = &whole->shape.windows.slides[i];
        total *= phases[i] = um_least(s->stride, s->size);
    }
    for (int64_t phase = 0; phase < total; phase++) {
        conv_job job = *whole;
        int64_t steps[UM_IMAGE_AXES + 1];
        memcpy(steps, weight_steps, sizeof steps);
        for (int64_t i = 0, rest = phase; i < UM_IMAGE_AXES; rest /= phases[i++])
            take_phase(&job, (int)i, rest % phases[i], &steps[i]);
        um_frame frame = um_frame_open();
        bool ok = find_weight_rows(&job, steps) && pack(&job) && convolve(&job);
        um_frame_close(frame);
        if (!ok)
            return false;
    }
    return true;
}

static void take_weight(conv_job *job, const um_tensor *weight, bool transposed, int64_t *steps)
{
    const int64_t *strides = weight->layout.strides;
    for (int i = 0; i < UM_IMAGE_AXES; i++)
        steps[i] = stride_of(weight, i);
    steps[UM_IMAGE_AXES] = strides[!transposed];
    job->weight = um_data(weight);
    job->weight_column = strides[transposed && !job->sweep.depthwise];
    job->weight_group = weight->shape.dims[0] / job->sweep.groups * strides[0];
}

um_tensor *um_pack_filters(const um_loops *loops, um_tensor *weight, int64_t groups)
{
    if (!weight)
        return NULL;
    const int64_t *dims = weight->shape.dims;
    conv_job job = {.loops = loops};
    cut_columns(&job, dims[1] * groups, dims[0], groups);
    for (int i = 0; i < UM_IMAGE_AXES; i++)
        job.sweep.axes[1 + i].taps = size_of(weight, i);
    int64_t steps[UM_IMAGE_AXES + 1];
    take_weight(&job, weight, false, steps);
    return find_weight_rows(&job, steps) ? pack(&job) : NULL;
}

bool um_cpu_convolve(const um_call *call, um_packed_layer layer, um_tensor *out)
{
    conv_job job = {layer.loops, .packed = layer.packed, .bias = layer.bias,
                    .epilogue = layer.epilogue};
    um_tensor *image = start_job(&job, call, call->in[0], out);
    if (!image)
        return false;
    if (!layer.packed) {
        um_tensor *weight = um_as(call->in[1], out->dtype);
        int64_t steps[UM_IMAGE_AXES + 1];
        if (weight)
            take_weight(&job, weight, true, steps);
        return weight && convolve_phases(&job, steps);
    }
    um_line_layer planar;
    if (um_as_planar_layer(&planar, layer, &job.shape, image, job.columns))
        return um_convolve_lines(&planar, 1, image->shape.dims[0], um_data(image), um_data(out));
    if (!um_is_channels_last(image) || !um_is_pointwise(&job.shape))
        return convolve(&job);
    um_multiply_packed(layer, um_data(image), um_data(out), out->numel / job.columns,
                       job.sweep.channels, job.columns);
    return true;
}

static bool run_either_way(const um_call *call, bool transposed)
{
    um_packed_layer layer = {.loops = um_map_loops(call->out[0]->dtype)};
    um_dtype dtype = layer.loops->dtype;
    um_tensor *out = um_channels_last_output(call->out[0], dtype);
    um_tensor *bias = call->n_in > 2 ? um_working_input(call->in[2], dtype) : NULL;
    um_convolution shape;
    if (!out || (call->n_in > 2 && !bias) || !um_convolution_of(call, &shape))
        return false;
    if (call->in[0]->numel == 0)
        return um_copy_elements(um_swap_axes(call->out[0], 1, -1), bias ? bias : um_integer(0));
    if (!transposed) {
        um_tensor *packed = um_pack_filters(layer.loops, um_as(call->in[1], dtype), shape.groups);
        if (!packed)
            return false;
        layer.packed = um_data(packed);
    }
    layer.bias = bias ? um_data(bias) : NULL;
    return um_cpu_convolve(call, layer, out) && um_finish_output(call->out[0], out);
}

static bool run_conv(const um_call *call)
{
    return run_either_way(call, false);
}

static bool run_conv_transpose(const um_call *call)
{
    return run_either_way(call, true);
}

/* The same product with the tables exchanged: taps are its rows, and it sums over pixels. */
static void correlate_slabs(void *context, int64_t begin, int64_t end, int thread)
{
    const conv_job *job = context;
    const um_sweep *s = &job->sweep;
    char *scratch = job->scratch + thread * job->scratch_size, *packed = scratch + s->scratch;
    int64_t height =
        um_round_up(um_ceil_div(s->depth, job->row_parts), job->loops->layer.tile_rows);
    for (int64_t task = begin; task < end; task++) {
        int64_t row = task % job->row_parts * height, parts = s->groups * job->parts;
        int64_t part = task / job->row_parts % parts, slab = task / job->row_parts / parts;
        int64_t channel = first_channel_of(job, part), first = slab * s->blocks / job->slabs;
        for (int64_t index = first; index < (slab + 1) * s->blocks / job->slabs; index++) {
            um_block block = um_sweep_block(s, index, part / job->parts, scratch);
            int64_t filters = s->groups * job->columns, bytes = block.pixels * filters * job->size;
            const char *grad = job->pixels + (block.out_offset + channel) * job->size;
            bool packs = columns_in(job, part) % job->loops->layer.channel_step != 0 ||
                         filters * job->size > UM_GEMM_WIDTH;
            if (packs)
                job->loops->layer.pack(packed, grad, s->out_offsets, block.pixels, 1,
                                       columns_in(job, part));
            multiply(job,
                     &(um_window_product){
                         um_least(height, s->depth - row), columns_in(job, part), block.pixels,
                         block.windows, s->tap_offsets + row, s->pixel_offsets,
                         packs ? packed : grad, .b_row = packs ? 0 : filters,
                         .accumulates = index > first,
                         .c = job->weight + (slab * job->slab_size + channel) * job->size,
                         .c_rows = job->weight_rows + row,
                         .soon = {{(uint8_t *)job->pixels + block.out_offset * job->size + bytes,
                                   (size_t)bytes},
                                  block.next}});
        }
    }
}

/* Fixed slabs of the pixels each give a transposed gradient, so the threads do not show in it. */
static bool run_conv_weight(const um_call *call)
{
    um_tensor *out = call->out[0];
    if (call->in[0]->numel == 0 || call->in[1]->numel == 0)
        return um_copy_elements(out, um_integer(0));
    um_tensor *grad = um_channels_last_input(call->in[1], um_map_loops(out->dtype)->dtype);
    conv_job job = {um_map_loops(out->dtype), .slab_size = out->numel};
    const um_sweep *s = &job.sweep;
    if (!grad || !start_job(&job, call, call->in[0], grad))
        return false;
    int64_t filters = out->shape.dims[0], steps[UM_IMAGE_AXES + 1];
    for (int i = 0; i < UM_IMAGE_AXES; i++)
        steps[i] = stride_of(out, i) * filters;
    steps[UM_IMAGE_AXES] = out->layout.strides[1] * filters;
    if (!um_sweep_plan(&job.sweep) || !find_weight_rows(&job, steps))
        return false;
    job.row_parts = um_ceil_div(s->depth, WEIGHT_ROWS);
    int64_t tasks = s->groups * job.parts * job.row_parts;
    job.slabs = um_least(s->blocks, um_ceil_div(WEIGHT_TASKS, tasks));
    um_tensor *sums = um_empty(UM_INTS(job.slabs, s->depth, filters), s->dtype);
    if (!sums)
        return false;
    job.weight = um_data(sums);
    job.scratch_size = s->scratch + s->block_pixels * job.width * job.size;
    int64_t work = s->blocks / job.slabs * s->block_pixels * job.width * s->depth / job.row_parts;
    if (!run_tasks(&job, tasks * job.slabs, work, correlate_slabs))
        return false;
    sums = job.slabs > 1 ? um_sum(sums, UM_INTS(0), false) : um_select(sums, 0, 0);
    return um_copy_elements(um_flatten(out, 1, -1), um_swap_axes(sums, 0, 1));
}

const um_cpu_entry um_cpu_conv[] = {{"conv", run_conv},
                                    {"conv_transpose", run_conv_transpose},
                                    {"conv_weight", run_conv_weight},
                                    {0}};

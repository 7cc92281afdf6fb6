/* Convolution and its two transposes. */
#include "gpu/conv.h"

enum {
    PLACE_BYTES = 32, /* as kernels/conv.cl has them: for each row of a tile, and some depth */
    PLACES = 256,
    LEAST_PIXELS = 64, /* in a part of a depthwise weight's gradient */
};

/* A plain convolution of `source`, whose pixels are those of `target`. */
typedef struct {
    um_tensor *source, *target, *weight, *bias;
    um_walk pixels, taps;
    um_image image;
    int64_t groups, filters; /* in each group */
    bool is_whole;           /* it covers the target */
} sweep;

typedef bool sweeper(const sweep *s);

/* Along a kernel's axis. */
static int64_t stride_of(const um_tensor *x, int axis)
{
    return x->shape.rank - axis > 2 ? x->layout.strides[x->shape.rank - 1 - axis] : 0;
}

static int64_t size_of(const um_tensor *x, int axis)
{
    return x->shape.rank - axis > 2 ? x->shape.dims[x->shape.rank - 1 - axis] : 1;
}

static const um_slide *slide_of(const um_gpu_convolution *c, int axis)
{
    return &c->shape.windows.slides[UM_AXES - 1 - axis];
}

/* All but the image's axes. */
static sweep start_sweep(const um_gpu_convolution *c)
{
    bool is_transposed = c->wanted == UM_WANTS_IMAGE;
    um_tensor *source = is_transposed ? c->result : c->image;
    um_tensor *target = is_transposed ? c->image : c->result;
    const int64_t *from = source->layout.strides, *to = target->layout.strides;
    const int64_t *weight = c->weight->layout.strides, groups = c->shape.groups;
    int64_t samples = source->shape.dims[0], channels = source->shape.dims[1] / groups;
    int64_t filters = target->shape.dims[1] / groups;
    return (sweep){
        source,
        target,
        c->weight,
        c->bias,
        .pixels = {.extra = {um_radix_of(samples), from[0], to[0], 0},
                   .count = samples,
                   .filter = to[1],
                   .group = filters * to[1]},
        .taps = {.extra = {um_radix_of(channels), from[1], weight[!is_transposed], 0},
                 .count = channels,
                 .extra_is_first = true,
                 .filter = weight[is_transposed],
                 .group = c->weight->shape.dims[0] / groups * weight[0]},
        .image = {{size_of(source, 0), size_of(source, 1), size_of(source, 2)}, channels * from[1]},
        .groups = groups,
        .filters = filters,
        .is_whole = true};
}

/* `step` is the windows' stride, and `spacing` that of their results, which start at `start`. */
static void add_axis(sweep *s, int axis, um_phase p, int64_t step, int64_t start, int64_t spacing)
{
    int64_t from = stride_of(s->source, axis), to = stride_of(s->target, axis);
    int64_t weight = stride_of(s->weight, axis);
    s->pixels.axes[axis] = (um_digit){um_radix_of(p.pixels), step * from, spacing * to, step};
    s->pixels.count *= p.pixels;
    s->pixels.at[axis] = p.first;
    s->pixels.image += p.first * from;
    s->pixels.own += start * to;
    s->taps.axes[axis] =
        (um_digit){um_radix_of(p.taps), p.tap_step * from, p.weight_step * weight, p.tap_step};
    s->taps.count *= p.taps;
    s->taps.own += p.first_weight * weight;
}

static sweep plain_sweep(const um_gpu_convolution *c)
{
    sweep s = start_sweep(c);
    for (int axis = 0; axis < UM_AXES; axis++) {
        const um_slide *a = slide_of(c, axis);
        um_phase all = {size_of(c->result, axis), -a->before, a->kernel, a->dilation, 0, 1};
        add_axis(&s, axis, all, a->stride, 0, 1);
    }
    return s;
}

/* The one sweep of a convolution, or one for each phase of a transposed one. */
static bool sweep_all(const um_gpu_convolution *c, sweeper *run)
{
    if (c->wanted != UM_WANTS_IMAGE) {
        sweep s = plain_sweep(c);
        return run(&s);
    }
    int64_t phases[UM_AXES], total = 1;
    for (int axis = 0; axis < UM_AXES; axis++)
        total *= phases[axis] = um_least(slide_of(c, axis)->stride, slide_of(c, axis)->size);
    for (int64_t index = 0; index < total; index++) {
        sweep s = start_sweep(c);
        s.is_whole = total == 1;
        int64_t rest = index;
        for (int axis = 0; axis < UM_AXES; rest /= phases[axis++]) {
            const um_slide *a = slide_of(c, axis);
            int64_t phase = rest % phases[axis];
            add_axis(&s, axis, um_phase_of(a, phase), 1, phase, a->stride);
        }
        if (!run(&s))
            return false;
    }
    return true;
}

/* ---- In tiles ---- */

static bool multiply(const sweep *s, um_tensor *out, um_walk rows, um_tensor *right, um_walk depth)
{
    um_tile_plan t;
    um_product_size size = {s->groups, rows.count, s->filters, depth.count, 1};
    return um_plan_tiles(&t, size, out->dtype, s->is_whole) &&
           UM_LAUNCH("conv.tiles", t.defines, t.grid, UM_POINTER(out), UM_POINTER(t.partial),
                     UM_STRUCT(um_walk, rows), UM_POINTER(right), UM_STRUCT(um_walk, depth),
                     UM_POINTER(s->source), UM_STRUCT(um_image, s->image), UM_POINTER(s->bias),
                     UM_STRUCT(um_product_size, t.size), UM_INT(t.tasks),
                     UM_SHARED(t.room + (int64_t)PLACES * PLACE_BYTES)) &&
           um_sum_parts(out, t.partial);
}

static bool convolve_tiles(const sweep *s)
{
    return multiply(s, s->target, s->pixels, s->weight, s->taps);
}

static bool correlate_tiles(const sweep *s)
{
    return multiply(s, s->weight, s->taps, s->target, s->pixels);
}

/* The images may lie in any order. */
static bool run_in_tiles(um_gpu_convolution *c)
{
    if (c->wanted == UM_WANTS_WEIGHT)
        return sweep_all(c, correlate_tiles);
    return (c->weight = um_gpu_channels_last(c->weight, c->weight->dtype)) &&
           sweep_all(c, convolve_tiles);
}

/* ---- Pointwise ---- */

static bool is_pointwise(const um_gpu_convolution *c)
{
    for (int axis = 0; axis < UM_AXES; axis++)
        if (size_of(c->image, axis) != size_of(c->result, axis))
            return false;
    return um_is_pointwise(&c->shape) && um_is_channels_last(c->image) &&
           um_is_channels_last(c->result);
}

static bool run_pointwise(const um_gpu_convolution *c)
{
    int64_t filters = c->weight->shape.dims[0], channels = c->weight->shape.dims[1];
    int64_t pixels = c->image->numel / channels;
    const int64_t *weight = c->weight->layout.strides;
    if (c->wanted == UM_WANTS_RESULT)
        return um_gpu_multiply(&(um_gpu_product){c->image,
                                                 c->weight,
                                                 c->bias,
                                                 c->result,
                                                 .size = {1, pixels, filters, channels, 1},
                                                 {0, channels, 1},
                                                 {0, weight[0], weight[1]}});
    if (c->wanted == UM_WANTS_IMAGE)
        return um_gpu_multiply(&(um_gpu_product){c->result,
                                                 c->weight,
                                                 c->bias,
                                                 c->image,
                                                 .size = {1, pixels, channels, filters, 1},
                                                 {0, filters, 1},
                                                 {0, weight[1], weight[0]}});
    return um_gpu_multiply(&(um_gpu_product){c->result,
                                             c->image,
                                             NULL,
                                             c->weight,
                                             .size = {1, filters, channels, pixels, 1},
                                             {0, 1, filters},
                                             {0, 1, channels}});
}

/* ---- Depthwise ---- */

static bool convolve_channels(const sweep *s)
{
    int pack = um_channel_pack(s->groups, UM_TENSORS(s->source, s->weight));
    int64_t width = s->pixels.axes[0].radix.count;
    um_radix vectors = um_radix_of(s->groups / pack);
    um_radix runs = um_radix_of(um_ceil_div(width, UM_DEPTHWISE_RUN));
    int64_t count = s->pixels.count / width * runs.count * vectors.count;
    return UM_LAUNCH("depthwise.convolve", UM_FOR_PACKS(s->source->dtype, pack),
                     um_thread_each(count), UM_POINTER(s->target), UM_STRUCT(um_walk, s->pixels),
                     UM_POINTER(s->weight), UM_STRUCT(um_walk, s->taps), UM_POINTER(s->source),
                     UM_STRUCT(um_image, s->image), UM_POINTER(s->bias),
                     UM_STRUCT(um_radix, vectors), UM_STRUCT(um_radix, runs), UM_INT(count));
}

static bool correlate_channels(const sweep *s)
{
    um_dtype dtype = s->source->dtype;
    int pack = um_channel_pack(s->groups, UM_TENSORS(s->source, s->target));
    um_radix vectors = um_radix_of(s->groups / pack);
    int64_t threads = s->taps.count * vectors.count;
    int64_t parts = um_parts_for(threads, s->pixels.count, LEAST_PIXELS);
    um_tensor *partial =
        um_empty(UM_INTS(parts, s->taps.count, s->groups), um_working_dtype(dtype));
    return partial &&
           UM_LAUNCH("depthwise.correlate", UM_FOR_PACKS(dtype, pack),
                     um_thread_each(parts * threads), UM_POINTER(partial),
                     UM_STRUCT(um_walk, s->taps), UM_POINTER(s->target),
                     UM_STRUCT(um_walk, s->pixels), UM_POINTER(s->source),
                     UM_STRUCT(um_image, s->image), UM_STRUCT(um_radix, vectors),
                     UM_INT(um_ceil_div(s->pixels.count, parts)), UM_INT(parts * threads)) &&
           um_gpu_assign(um_flatten(s->weight, 1, -1),
                         um_swap_axes(um_sum(partial, UM_INTS(0), false), 0, 1));
}

static bool run_depthwise(um_gpu_convolution *c)
{
    um_dtype dtype = c->image->dtype;
    if (!(c->image = um_gpu_channels_last(c->image, dtype)) ||
        !(c->result = um_gpu_channels_last(c->result, dtype)))
        return false;
    if (c->wanted == UM_WANTS_WEIGHT)
        return sweep_all(c, correlate_channels);
    c->weight = um_swap_axes(um_gpu_channels_last(um_swap_axes(c->weight, 0, 1), dtype), 0, 1);
    return c->weight && sweep_all(c, convolve_channels);
}

/* ---- The ops ---- */

/* Tiles have coordinates of 32 bits. */
static bool check_reach(const um_gpu_convolution *c)
{
    for (int axis = 0; axis < UM_AXES; axis++) {
        const um_slide *s = slide_of(c, axis);
        if (s->size + s->before + s->after + s->stride + s->dilation > UINT32_MAX)
            return um_fail(UM_UNIMPLEMENTED,
                           "on a GPU, an axis with its padding must be shorter than 2^32");
    }
    return true;
}

static bool run(const um_call *call, um_conv_wanted wanted)
{
    um_tensor *out = call->out[0], *bias = NULL;
    if (wanted != UM_WANTS_WEIGHT)
        um_lay_channels_last(out);
    if (call->n_in > 2 && !(bias = um_gpu_input(call->in[2], out->dtype)))
        return false;
    if (call->in[0]->numel == 0 || call->in[1]->numel == 0)
        return um_gpu_assign(um_swap_axes(out, 1, -1), bias ? bias : um_integer(0));
    um_tensor *first = um_gpu_operand(um_as(call->in[0], out->dtype));
    um_tensor *second = um_gpu_operand(um_as(call->in[1], out->dtype));
    um_gpu_convolution c = {wanted, .image = wanted == UM_WANTS_IMAGE ? out : first,
                            .weight = wanted == UM_WANTS_WEIGHT ? out : second,
                            .result = wanted == UM_WANTS_RESULT  ? out
                                      : wanted == UM_WANTS_IMAGE ? first
                                                                 : second,
                            .bias = bias};
    if (!first || !second || !um_convolution_of(call, &c.shape))
        return false;
    int64_t groups = c.shape.groups;
    if (groups > 1 && c.image->shape.dims[1] == groups && c.result->shape.dims[1] == groups)
        return run_depthwise(&c);
    if (is_pointwise(&c))
        return run_pointwise(&c);
    return um_cudnn_takes(&c) || (check_reach(&c) && run_in_tiles(&c));
}

static bool run_conv(const um_call *call)
{
    return run(call, UM_WANTS_RESULT);
}

static bool run_conv_transpose(const um_call *call)
{
    return run(call, UM_WANTS_IMAGE);
}

static bool run_conv_weight(const um_call *call)
{
    return run(call, UM_WANTS_WEIGHT);
}

const um_gpu_entry um_gpu_conv[] = {{"conv", run_conv},
                                    {"conv_transpose", run_conv_transpose},
                                    {"conv_weight", run_conv_weight},
                                    {0}};

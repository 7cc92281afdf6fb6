/* Layers that work a line of the image at a time. In a series of them, each line is made just when
 * the next layer needs it, in a ring that stays in cache. Lines of padding are left out rather than
 * made, which spares most of the work on the low images of text lines. */
#include <string.h>

#include "cpu/conv.h"

enum {
    CACHED_BYTES = 640 << 10,  /* of rings and weights, that a core's L2 can be trusted with */
    SMALL_RESULT = 384 << 10,  /* for each thread. It stays in cache whole */
    LONG_LINE = 64,            /* pixels, that are worth reading a larger weight for */
    SHORTEST_PLANAR_LINE = 20, /* pixels, that fill enough of a tile */
};

bool um_as_line_layer(um_line_layer *line_layer, um_packed_layer layer, const um_convolution *c,
                      int64_t channels, int64_t filters, bool spreads)
{
    const um_layer_loops *loops = &layer.loops->layer;
    um_slide down = c->windows.slides[1], across = c->windows.slides[2];
    bool is_depthwise = channels > 1 && c->groups == channels && filters == channels &&
                        channels % loops->channel_step == 0 && down.kernel <= UM_HIGHEST_WINDOW &&
                        down.dilation == 1 && across.dilation == 1;
    *line_layer = (um_line_layer){
        layer,   is_depthwise ? loops->find_depthwise(across.kernel, across.stride) : NULL,
        spreads, down,
        across,  channels,
        filters, false};
    return c->windows.axes <= 2 && (spreads || line_layer->depthwise || um_is_pointwise(c));
}

bool um_as_planar_layer(um_line_layer *line_layer, um_packed_layer layer, const um_convolution *c,
                        const um_tensor *image, int64_t filters)
{
    um_slide down = c->windows.slides[1], across = c->windows.slides[2];
    int64_t channels = image->shape.dims[1];
    *line_layer = (um_line_layer){layer, NULL, false, down, across, channels, filters, true};
    bool has_planes = image->dtype == layer.loops->dtype && um_is_contiguous(image) &&
                      c->windows.axes <= 2 && channels < UM_FEW_CHANNELS;
    bool has_usual_windows = across.kernel > 1 && across.stride <= 2 && across.dilation == 1 &&
                             down.dilation == 1 && across.windows >= SHORTEST_PLANAR_LINE &&
                             channels * down.kernel * across.kernel <= UM_DEEPEST_PLANAR;
    return layer.loops->layer.convolve_planes && has_planes && has_usual_windows &&
           c->groups == 1 && filters % 4 == 0 && filters < layer.loops->layer.panel &&
           !(layer.epilogue && layer.epilogue->residual);
}

/* The lines of one image. In a ring, each takes the place of the one `kept` before it. */
typedef struct {
    char *at;
    int64_t count, bytes, kept;
} lines;

static char *line_at(lines l, int64_t y)
{
    return l.at + (y < l.kept ? y : y % l.kept) * l.bytes;
}

static lines side_of(const um_line_layer *l, bool is_result)
{
    bool has_windows = is_result != l->spreads;
    int64_t count = has_windows ? l->down.windows : l->down.size;
    int64_t elements =
        (has_windows ? l->across.windows : l->across.size) * (is_result ? l->filters : l->channels);
    return (lines){NULL, count, elements * um_itemsize(l->layer.loops->dtype), count};
}

static int64_t window_height(const um_line_layer *l)
{
    return l->depthwise ? l->down.kernel : 1;
}

/* The first line of the image that line y of the result reads. It may lie in the padding. */
static int64_t top_of(const um_line_layer *l, int64_t y)
{
    return l->spreads ? y / l->down.kernel : y * l->down.stride - l->down.before;
}

static int64_t ring_bytes(const um_line_layer *reader)
{
    return um_round_up(window_height(reader) * side_of(reader, false).bytes, 64);
}

/* Of the packed matrix that gives one line. */
static int64_t weight_bytes(const um_line_layer *l)
{
    um_dtype dtype = l->layer.loops->dtype;
    int64_t taps = l->spreads ? 1 : l->down.kernel * l->across.kernel;
    int64_t depth = l->depthwise ? taps : taps * l->channels;
    int64_t columns = l->filters * (l->spreads ? l->across.kernel : 1);
    return depth * um_packed_columns(columns, dtype) * um_itemsize(dtype);
}

static bool is_worth_joining(const um_line_layer *reader, int64_t batch)
{
    lines between = side_of(reader, false);
    return batch * between.count * between.bytes > (int64_t)SMALL_RESULT * um_num_threads();
}

static bool works_well_by_lines(const um_line_layer *l)
{
    return l->depthwise || l->spreads || weight_bytes(l) <= UM_SMALL_WEIGHT ||
           l->across.size >= LONG_LINE;
}

/* A depthwise layer and the pointwise one after it need only one line between them, so no series
 * ends there for want of room. */
int um_line_layers_to_join(const um_line_layer *layers, int count, int64_t batch)
{
    int joined = 1;
    for (int64_t bytes = weight_bytes(layers); joined < count && works_well_by_lines(layers);
         joined++) {
        const um_line_layer *next = &layers[joined];
        if (!is_worth_joining(next, batch) || !works_well_by_lines(next))
            break;
        bytes += ring_bytes(next) + weight_bytes(next);
        bool is_in_pair = next[-1].depthwise && !next->depthwise;
        if (bytes > CACHED_BYTES && !(is_in_pair && joined == 1))
            return joined - is_in_pair;
    }
    return joined;
}

static void convolve_line(const um_line_layer *l, lines image, lines result, int64_t y)
{
    int64_t top = top_of(l, y), first = um_most(top, 0),
            end = um_least(top + l->down.kernel, image.count);
    int64_t line_taps =
        l->across.kernel * l->layer.loops->layer.panel * um_itemsize(l->layer.loops->dtype);
    um_depthwise_row row = {.taps =
                                l->layer.packed + um_least(first - top, l->down.kernel) * line_taps,
                            .n_lines = end - first,
                            .depth = l->down.kernel * l->across.kernel,
                            l->channels,
                            l->across.size,
                            l->across.before,
                            l->across.windows,
                            l->layer.bias,
                            line_at(result, y),
                            l->layer.epilogue};
    for (int64_t i = 0; i < row.n_lines; i++)
        row.lines[i] = line_at(image, first + i);
    /* A ring is in cache already. Below a whole image lies the next sample's. */
    bool is_ring = image.kept < image.count;
    row.soon[0] = image.at + (is_ring ? 0 : top + l->down.kernel) * image.bytes;
    row.soon[1] = row.soon[0] + (is_ring ? 0 : l->down.stride - 1) * image.bytes;
    l->depthwise(&row);
}

static void convolve_from_planes(const um_line_layer *l, lines image, lines result, int64_t y)
{
    const um_epilogue *e = l->layer.epilogue;
    l->layer.loops->layer.convolve_planes(
        &(um_planar_row){image.at, l->channels, l->down.size, l->across.size, l->down.kernel,
                         l->across.kernel, top_of(l, y), l->across.before, l->across.stride,
                         l->across.windows, l->filters, l->layer.packed, l->layer.bias,
                         line_at(result, y), e ? e->activation : (um_activation){0}});
}

static void multiply_line(const um_line_layer *l, lines image, lines result, int64_t y)
{
    int64_t columns = l->filters * l->across.kernel;
    l->layer.loops->layer.multiply_rows(
        &(um_window_product){l->across.windows, columns, l->channels, line_at(image, top_of(l, y)),
                             .b = l->layer.packed + y % l->down.kernel * weight_bytes(l),
                             .bias = l->layer.bias, .c = line_at(result, y), .a_row = l->channels,
                             .c_row = columns, .epilogue = l->layer.epilogue});
}

/* Each thread has its own, so a part that follows its last one finds the rings filled. */
typedef struct {
    const um_line_layer *layers;
    int count;
    int64_t sample;
    lines images[UM_MOST_LINE_LAYERS + 1]; /* each layer's, and then the last one's result */
    int64_t made[UM_MOST_LINE_LAYERS];     /* the line of each result that is next */
} series;

/* Makes lines [begin, end) of a layer's result, but for those that it has. */
static void make_lines(series *s, int index, int64_t begin, int64_t end)
{
    const um_line_layer *l = &s->layers[index];
    lines image = s->images[index], result = s->images[index + 1];
    for (int64_t y = um_most(begin, s->made[index]); y < um_least(end, result.count);
         s->made[index] = ++y) {
        if (index > 0)
            make_lines(s, index - 1, top_of(l, y), top_of(l, y) + window_height(l));
        (l->depthwise      ? convolve_line
         : l->reads_planes ? convolve_from_planes
                           : multiply_line)(l, image, result, y);
    }
}

static void start_sample(series *s, int64_t sample)
{
    lines *image = s->images, *result = &s->images[s->count];
    image->at += (sample - s->sample) * image->count * image->bytes;
    result->at += (sample - s->sample) * result->count * result->bytes;
    s->sample = sample;
    memset(s->made, 0, sizeof s->made);
}

static void make_part(void *context, int64_t begin, int64_t end, int thread)
{
    series *s = (series *)context + thread;
    const int64_t height = s->images[s->count].count;
    for (int64_t sample = begin / height; sample * height < end; sample++) {
        int64_t first = um_most(begin - sample * height, 0);
        if (sample != s->sample || first != s->made[s->count - 1])
            start_sample(s, sample);
        make_lines(s, s->count - 1, first, end - sample * height);
    }
}

/* Parts are low, so that the threads end together. But where windows overlap, one that starts
 * afresh makes some lines over again. */
static int64_t part_height(const um_line_layer *layers, int count, int64_t total)
{
    int64_t threads = um_num_threads(), overlap = 0, work = 1;
    for (const um_line_layer *l = layers; l < layers + count; l++) {
        overlap += l > layers ? window_height(l) - 1 : 0;
        work += l->across.windows * (weight_bytes(l) / 4 + 16 * l->filters);
    }
    int64_t parts = overlap ? threads * um_most(total / threads / (2 * overlap), 1) : total;
    return um_most(um_ceil_div(total, parts), um_ceil_div(UM_TASK_WORK, work));
}

static bool add_rings(series *s)
{
    int64_t bytes = 0;
    for (int i = 1; i < s->count; i++)
        bytes += ring_bytes(&s->layers[i]);
    char *ring = um_scratch(bytes, UM_UINT8);
    for (int i = 1; ring && i < s->count; ring += ring_bytes(&s->layers[i++])) {
        s->images[i].at = ring;
        s->images[i].kept = window_height(&s->layers[i]);
    }
    return ring != NULL;
}

bool um_convolve_lines(const um_line_layer *layers, int count, int64_t batch, const void *image,
                       void *out)
{
    series start = {layers, count, .images = {side_of(layers, false)}};
    for (int i = 0; i < count; i++)
        start.images[i + 1] = side_of(&layers[i], true);
    start.images[0].at = (char *)image;
    start.images[count].at = out;
    int64_t total = batch * start.images[count].count, height = part_height(layers, count, total);
    int threads = (int)um_least(um_num_threads(), um_ceil_div(total, height));
    series *each = um_room(threads, sizeof *each);
    for (int i = 0; each && i < threads; i++) {
        each[i] = start;
        if (!add_rings(&each[i]))
            return false;
    }
    if (each)
        um_parallel_on(threads, total, height, make_part, each);
    return each != NULL;
}

/* 3x3 convolution by Winograd's F(4x4, 3x3), after Lavin and Gray (2016). A patch of 6x6 pixels and
 * a filter are each turned into their values at 36 points. At each point the channels are then
 * mixed by one matrix product, and the 36 sums give a square of 4x4 results: a quarter of the work.
 * The filters then take four times the room, so very many of them get F(2x2, 3x3), with 16 points.
 */
#include "base/special.h"
#include "cpu/conv.h"

enum {
    LEAST_CHANNELS = 16,      /* below that the transforms cost more than they save */
    MOST_FILTERS = 256 * 256, /* for a large patch, since they must stream from memory */
    BLOCK_TILES = 24,         /* that use a filter each time it is read */
    SKEW = 16, /* a line of cache between points, so that they do not all fall into one set */
};

int64_t um_winograd_patch(int64_t filters, int64_t channels)
{
    return filters * channels <= MOST_FILTERS ? UM_WINOGRAD_PATCH : UM_SMALL_PATCH;
}

bool um_suits_winograd(const um_loops *loops, const um_convolution *c, const um_shape *weight)
{
    int64_t filters = weight->dims[0], channels = weight->dims[1];
    bool suits = c->groups == 1 && c->windows.axes == 2 &&
                 um_least(filters, channels) >= LEAST_CHANNELS &&
                 um_common_divisor(filters, channels) % loops->layer.channel_step == 0;
    for (const um_slide *s = c->windows.slides + 1; s < c->windows.slides + UM_IMAGE_AXES; s++)
        suits = suits && s->kernel == 3 && s->stride == 1 && s->dilation == 1;
    return suits;
}

/* Each row evaluates a line of a filter at one point, over the product of that point's distances
 * from the other finite ones. */
static um_tensor *filter_transform(int64_t patch)
{
    const double near = patch == UM_SMALL_PATCH ? 1 : UM_WINOGRAD_NEAR;
    const double at[] = {0, near, -near, UM_WINOGRAD_FAR, -UM_WINOGRAD_FAR};
    double rows[UM_WINOGRAD_PATCH][3] = {{0}};
    for (int i = 0; i < patch - 1; i++) {
        double distances = 1;
        for (int j = 0; j < patch - 1; j++)
            distances *= i == j ? 1 : at[i] - at[j];
        rows[i][0] = 1 / distances;
        rows[i][1] = at[i] / distances;
        rows[i][2] = at[i] * at[i] / distances;
    }
    rows[patch - 1][2] = 1;
    return um_from_data(UM_FLOAT64, UM_INTS(patch, 3), rows);
}

/* The points go down each column of the patch, as the loops give them. */
um_tensor *um_pack_winograd(const um_loops *loops, um_tensor *weight)
{
    int64_t filters = weight->shape.dims[0], channels = weight->shape.dims[1];
    int64_t patch = um_winograd_patch(filters, channels), count = patch * patch;
    um_tensor *line = filter_transform(patch);
    um_tensor *both = um_multiply(um_reshape(line, UM_INTS(patch, 1, 1, 3)),
                                  um_reshape(line, UM_INTS(1, patch, 3, 1)));
    um_tensor *points = um_matmul(um_cast(um_reshape(both, UM_INTS(count, 9)), loops->dtype),
                                  um_reshape(weight, UM_INTS(-1, 9)), false, true);
    return um_pack_filters(loops, um_reshape(points, UM_INTS(count * filters, channels)), count);
}

typedef struct {
    um_packed_layer layer;
    um_winograd_tile in, out; /* the first of each */
    int64_t points;
    int64_t down, across; /* tiles of one image */
    int64_t block;        /* tiles that are transformed together, from `first` on */
    int64_t first, count;
    char *scratch;
} winograd_job;

static um_winograd_tile tile_at(const winograd_job *job, um_winograd_tile t, int64_t place)
{
    int64_t index = job->first + place, sample = index / (job->down * job->across);
    t.image += sample * t.height * t.width * t.channels * (int64_t)sizeof(float);
    t.top += index / job->across % job->down * (t.patch - 2);
    t.left += index % job->across * (t.patch - 2);
    t.points += place * t.channels * (int64_t)sizeof(float);
    return t;
}

static void transform_patches(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const winograd_job *job = context;
    for (int64_t place = begin; place < end; place++) {
        um_winograd_tile tile = tile_at(job, job->in, place);
        job->layer.loops->layer.winograd_in(&tile);
    }
}

static void mix_channels(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const winograd_job *job = context;
    const int64_t size = sizeof(float), depth = job->in.channels, columns = job->out.channels;
    const int64_t matrix = um_packed_columns(columns, UM_FLOAT32) * depth * size;
    for (int64_t point = begin; point < end; point++)
        job->layer.loops->layer.multiply_rows(&(um_window_product){
            job->count, columns, depth, job->in.points + point * job->in.point_stride * size,
            .b = job->layer.packed + point * matrix,
            .c = job->out.points + point * job->out.point_stride * size, .a_row = depth,
            .c_row = columns, .next_b = job->layer.packed + (point + 1) % job->points * matrix});
}

static void transform_sums(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const winograd_job *job = context;
    for (int64_t place = begin; place < end; place++) {
        um_winograd_tile tile = tile_at(job, job->out, place);
        job->layer.loops->layer.winograd_out(&tile, job->layer.bias, job->layer.epilogue);
    }
}

static int64_t scratch_size(const winograd_job *job)
{
    return job->points * (job->in.point_stride + job->out.point_stride) * (int64_t)sizeof(float);
}

static void take_block(winograd_job *job, int64_t begin, int64_t end, char *scratch)
{
    job->first = begin;
    job->count = end - begin;
    job->in.points = scratch;
    job->out.points = scratch + job->points * job->in.point_stride * (int64_t)sizeof(float);
}

static void convolve_block(void *context, int64_t begin, int64_t end, int thread)
{
    winograd_job job = *(const winograd_job *)context;
    take_block(&job, begin, end, job.scratch + thread * scratch_size(&job));
    transform_patches(&job, 0, job.count, thread);
    mix_channels(&job, 0, job.points, thread);
    transform_sums(&job, 0, job.count, thread);
}

/* With too few tiles to give each thread a block, they share each stage of one. */
static bool convolve_together(winograd_job *job)
{
    char *scratch = um_scratch(scratch_size(job), UM_UINT8);
    if (!scratch)
        return false;
    take_block(job, 0, job->block, scratch);
    um_parallel(job->count, um_grain_for(job->points * job->in.channels), transform_patches, job);
    um_parallel(job->points,
                um_ceil_div(UM_TASK_WORK, job->count * job->in.channels * job->out.channels),
                mix_channels, job);
    um_parallel(job->count, um_grain_for(job->points * job->out.channels), transform_sums, job);
    return true;
}

static um_winograd_tile first_tile(const um_tensor *image, int64_t patch)
{
    const int64_t *dims = image->shape.dims;
    return (um_winograd_tile){um_data(image), dims[2], dims[3], .channels = dims[1],
                              .patch = patch};
}

bool um_convolve_winograd(um_packed_layer layer, const um_sliding *windows, const um_tensor *image,
                          um_tensor *out)
{
    int64_t patch = um_winograd_patch(out->shape.dims[1], image->shape.dims[1]);
    winograd_job job = {layer,
                        first_tile(image, patch),
                        first_tile(out, patch),
                        patch * patch,
                        um_ceil_div(out->shape.dims[2], patch - 2),
                        .across = um_ceil_div(out->shape.dims[3], patch - 2)};
    job.in.top = -windows->slides[1].before;
    job.in.left = -windows->slides[2].before;
    int64_t tiles = out->shape.dims[0] * job.down * job.across, threads = um_num_threads();
    int64_t rounds = (tiles + BLOCK_TILES / 3 * threads) / (BLOCK_TILES * threads);
    job.block = rounds > 0 ? um_round_up(um_ceil_div(tiles, rounds * threads), 2) : tiles;
    job.in.point_stride = job.block * job.in.channels + SKEW;
    job.out.point_stride = job.block * job.out.channels + SKEW;
    return rounds > 0 ? um_parallel_with_scratch(tiles, job.block, convolve_block, &job,
                                                 &job.scratch, scratch_size(&job))
                      : convolve_together(&job);
}

/* Shares a product with a packed weight among the threads. No cut changes a sum's order. */
#include "cpu/conv.h"

enum {
    BLOCK_ROWS = 192, /* so that the weight is read from beyond L2 seldom enough */
    TASKS_PER_THREAD = 8,
};

typedef struct {
    const um_loops *loops;
    um_window_product whole;
    int64_t height, width, parts; /* of a block; and how many blocks lie side by side */
} dense_job;

static void multiply_blocks(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const dense_job *job = context;
    int64_t size = um_itemsize(job->loops->dtype);
    for (int64_t task = begin; task < end; task++) {
        um_window_product p = job->whole;
        int64_t row = task / job->parts * job->height, column = task % job->parts * job->width;
        p.rows = um_least(job->height, p.rows - row);
        p.next_b =
            column + job->width < p.columns ? p.b + (column + job->width) * p.depth * size : NULL;
        p.columns = um_least(job->width, p.columns - column);
        p.a += row * p.a_row * size;
        p.b += column * p.depth * size;
        p.c += (row * p.c_row + column) * size;
        p.bias = p.bias ? p.bias + column * size : NULL;
        job->loops->layer.multiply_rows(&p);
    }
}

static int64_t part_of(int64_t total, int64_t parts, int64_t multiple)
{
    return um_round_up(um_ceil_div(total, parts), multiple);
}

void um_multiply_packed(um_packed_layer layer, const void *x, void *out, int64_t rows,
                        int64_t depth, int64_t columns)
{
    int64_t size = um_itemsize(layer.loops->dtype), panel = UM_GEMM_PANEL / size;
    int64_t widest = UM_GEMM_WIDTH / size * UM_PACKED_DEPTH / um_least(depth, UM_PACKED_DEPTH);
    int64_t parts = um_ceil_div(columns, widest), blocks = um_ceil_div(rows, BLOCK_ROWS);
    int64_t threads = um_num_threads(), wanted = threads > 1 ? TASKS_PER_THREAD * threads : 1;
    if (rows >= columns) /* each thread then reads only its own part of the larger operand */
        blocks = um_most(blocks, um_ceil_div(wanted, parts));
    else
        parts = um_most(parts, um_ceil_div(wanted, blocks));
    dense_job job = {layer.loops,
                     {rows, columns, depth, x, .b = layer.packed, .bias = layer.bias, .c = out,
                      .a_row = depth, .c_row = columns, .epilogue = layer.epilogue},
                     .height = part_of(rows, blocks, layer.loops->layer.tile_rows),
                     .width = part_of(columns, parts, panel)};
    job.parts = um_ceil_div(columns, job.width);
    um_parallel(um_ceil_div(rows, job.height) * job.parts,
                um_ceil_div(UM_TASK_WORK, job.height * job.width * (depth + 8)), multiply_blocks,
                &job);
}

bool um_suits_gating(int64_t rows, int64_t depth, int64_t columns)
{
    columns = um_packed_columns(columns, UM_FLOAT32);
    return rows >= 2 * columns && depth * columns * (int64_t)sizeof(float) <= UM_SMALL_WEIGHT;
}

typedef struct {
    const um_layer_loops *loops;
    um_window_product first; /* of the first sample, but for its gate */
    const float *gates;
    int64_t height, blocks; /* of a block; and how many make a sample */
    char *scaled;           /* a matrix for each thread */
    int64_t scaled_size;
} gated_job;

static void multiply_gated_blocks(void *context, int64_t begin, int64_t end, int thread)
{
    const gated_job *job = context;
    char *scaled = job->scaled + thread * job->scaled_size;
    for (int64_t task = begin; task < end; task++) {
        um_window_product p = job->first;
        int64_t sample = task / job->blocks, row = task % job->blocks * job->height;
        if (task == begin || row == 0)
            job->loops->scale_packed(scaled, p.b, job->gates + sample * p.depth, p.depth,
                                     p.columns);
        p.b = scaled;
        p.a += (sample * p.rows + row) * p.a_row * (int64_t)sizeof(float);
        p.c += (sample * p.rows + row) * p.c_row * (int64_t)sizeof(float);
        p.rows = um_least(job->height, p.rows - row);
        job->loops->multiply_rows(&p);
    }
}

bool um_multiply_gated(um_packed_layer layer, const float *x, const float *gates, float *out,
                       int64_t samples, int64_t rows, int64_t depth, int64_t columns)
{
    int64_t width = um_packed_columns(columns, UM_FLOAT32);
    /* Each block may have to scale the matrix afresh, so it is at least as high as that is wide. */
    int64_t blocks = um_ceil_div(rows, um_most(BLOCK_ROWS, width));
    gated_job job = {&layer.loops->layer,
                     {rows, columns, depth, (const char *)x, .b = layer.packed, .bias = layer.bias,
                      .c = (char *)out, .a_row = depth, .c_row = columns,
                      .epilogue = layer.epilogue},
                     gates,
                     part_of(rows, blocks, layer.loops->layer.tile_rows),
                     .scaled_size = depth * width * (int64_t)sizeof(float)};
    job.blocks = um_ceil_div(rows, job.height);
    return um_parallel_with_scratch(samples * job.blocks,
                                    um_ceil_div(UM_TASK_WORK, job.height * width * (depth + 8)),
                                    multiply_gated_blocks, &job, &job.scaled, job.scaled_size);
}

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

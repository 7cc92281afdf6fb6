/* Cuts a product into tiles and parts that fill the device. */
#include <stdlib.h>

#include "gpu/products.h"

enum {
    THREADS_A_PROCESSOR = 4 * UM_GROUP, /* enough to hide the wait for memory */
    LEAST_PART = 256,                   /* of the depth */
    LONGEST_PART = 1 << 14,             /* of a long thin product, whose rounding would add up */
};

typedef struct {
    int rows, columns, threads;
    const char *defines;
} tile_shape;

static const tile_shape large = {128, 128, UM_GROUP, "TILE_ROWS=128;TILE_COLUMNS=128;SIDE=8"},
                        square = {64, 64, UM_GROUP, "TILE_ROWS=64;TILE_COLUMNS=64;SIDE=4"},
                        narrow = {128, 32, UM_GROUP, "TILE_ROWS=128;TILE_COLUMNS=32;SIDE=4"},
                        single = {128, 64, 1, "TILE_ROWS=128;TILE_COLUMNS=64"};

/* UMIAK_GROUP_TILES has a CPU take a GPU's tiles, so that they can be tested without one. */
static bool suits_single_threads(void)
{
    return um_gpu_properties_of(um_this_gpu())->is_cpu && !getenv("UMIAK_GROUP_TILES");
}

static int64_t count_tiles(const um_product_size *size, tile_shape shape)
{
    return size->items * um_ceil_div(size->rows, shape.rows) *
           um_ceil_div(size->columns, shape.columns);
}

/* A large tile does twice the arithmetic for each element that it loads, but needs enough work. */
static tile_shape choose_shape(const um_product_size *size, um_dtype working)
{
    if (suits_single_threads())
        return single;
    int64_t squares = count_tiles(size, square), larges = count_tiles(size, large);
    if (working == UM_FLOAT32 && size->depth >= 8L * UM_TILE_DEPTH && 7 * larges <= 2 * squares &&
        larges >= um_gpu_properties_of(um_this_gpu())->processors)
        return large;
    return count_tiles(size, narrow) < squares ? narrow : square;
}

int64_t um_parts_for(int64_t threads, int64_t depth, int64_t least)
{
    int64_t wanted = (int64_t)um_gpu_properties_of(um_this_gpu())->processors * THREADS_A_PROCESSOR;
    int64_t parts = um_most(wanted / threads, threads < 16 * wanted ? depth / LONGEST_PART : 1);
    return um_most(um_least(parts, depth / least), 1);
}

bool um_plan_tiles(um_tile_plan *plan, um_product_size size, um_dtype dtype, bool may_cut)
{
    um_dtype working = um_working_dtype(dtype);
    tile_shape shape = choose_shape(&size, working);
    int64_t tiles = count_tiles(&size, shape), steps = um_ceil_div(size.depth, UM_TILE_DEPTH);
    int64_t parts = um_parts_for(tiles * UM_GROUP, size.depth, LEAST_PART);
    if (may_cut && parts > 1)
        size.parts = um_ceil_div(steps, um_ceil_div(steps, parts)); /* none is empty */
    *plan = (um_tile_plan){size, tiles * size.parts, um_group_each(tiles * size.parts),
                           .room = um_itemsize(working) * UM_TILE_DEPTH *
                                   (shape.rows + shape.columns + 2 * UM_TILE_SKEW)};
    plan->grid.size = shape.threads;
    plan->room = shape.threads > 1 ? plan->room : 16; /* one thread has its tiles to itself */
    snprintf(plan->defines, sizeof plan->defines, "DTYPE=%s;%s%s", um_dtype_name(dtype),
             shape.defines, dtype == UM_INT64 ? ";WHOLE" : "");
    return size.parts == 1 ||
           (plan->partial =
                um_empty(UM_INTS(size.parts, size.items * size.rows * size.columns), working));
}

bool um_sum_parts(um_tensor *out, um_tensor *partial)
{
    if (!partial)
        return true;
    um_meta meta = {out->dtype, {1, {out->numel}}, NULL};
    um_tensor *flat = um_framed(um_tensor_view(out, &meta, &(um_layout){out->layout.offset, {1}}));
    return flat && um_gpu_assign(flat, um_sum(partial, UM_INTS(0), false));
}

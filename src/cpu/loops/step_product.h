/* The product in one step of a recurrent layer: a row for each live sequence, by a weight. Every
 * path adds an element's terms in the same order, so a sequence does not depend on its company. */
#ifndef UM_CPU_LOOPS_STEP_PRODUCT_H
#define UM_CPU_LOOPS_STEP_PRODUCT_H

#include "cpu/loops/gemm.h"
#include "cpu/recurrent.h"

static void pack_recurrent(void *packed, const void *matrix, int64_t depth, int64_t columns,
                           int64_t depth_stride, int64_t column_stride)
{
    tile t = {.depth = depth, .b_depth = depth_stride};
    for (int64_t column = 0; column < columns; column += PANEL) {
        t.columns = um_least(PANEL, columns - column);
        t.panel = (T *)packed + column * depth;
        pack_panel(&t, (const T *)matrix + column * column_stride, column_stride);
    }
}

/* A row for each sequence of a group. */
typedef struct {
    T *at;
    int64_t width, pitch;
} group_rows;

UM_INLINE T *row_in(group_rows rows, int64_t i)
{
    return rows.at + i * rows.pitch;
}

UM_INLINE group_rows columns_of(group_rows rows, int64_t first, int64_t width)
{
    return (group_rows){rows.at + first, width, rows.pitch};
}

/* Fetches what a sequence will need in a step. Between a product's tiles, the wait for that is
 * hidden. */
typedef struct {
    void (*fetch)(const void *group, int64_t i, int64_t step);
    const void *group;
    int64_t step;
} row_errand;

/* c = a b + start, over `depth` terms from the k-th. The rows of `start` may be absent, or one. */
typedef struct {
    group_rows c, a, start;
    const um_rnn_matrix *b;
    int64_t k, depth;
    row_errand errand;
} step_product;

UM_INLINE T *packed_panel(const step_product *p, int64_t column)
{
    return (T *)p->b->panels + (column - p->b->unpacked) * p->a.width + p->k * PANEL;
}

UM_INLINE tile tile_at(const step_product *p, int64_t row, int64_t column)
{
    return (tile){.columns = um_least(PANEL, p->c.width - column),
                  .depth = p->depth,
                  .a = row_in(p->a, row) + p->k,
                  .a_row = p->a.pitch,
                  .a_depth = 1,
                  .start = p->start.at ? row_in(p->start, row) + column : NULL,
                  .start_row = p->start.pitch,
                  .c = row_in(p->c, row) + column,
                  .c_row = p->c.pitch};
}

/* Each panel meets all rows while it is in L1, and the rows are cut evenly, since a tile of one or
 * two would idle the FMAs. */
static void multiply_many(const step_product *p, int64_t count)
{
    int64_t n_tiles = um_ceil_div(count, TILE_ROWS), least = count / n_tiles;
    int64_t longer = count % n_tiles, fetched = p->errand.fetch && p->k == 0 ? 0 : count;
    int64_t share = um_ceil_div(count, n_tiles * um_ceil_div(p->c.width, TILE_WIDTH));
    for (int64_t column = 0; column < p->c.width; column += tile_width(p->c.width - column)) {
        for (int64_t i = 0, row = 0; i < n_tiles; i++) {
            int64_t rows = least + (i < longer);
            tile t = tile_at(p, row, column);
            t.columns = tile_width(p->c.width - column);
            t.panel = packed_panel(p, column);
            t.next_panel = p->a.width * PANEL;
            for (int64_t end = um_least(fetched + share, count); fetched < end; fetched++)
                p->errand.fetch(p->errand.group, fetched, p->errand.step);
            tiles[rows - 1](&t);
            row += rows;
        }
    }
}

enum { MOST_PANELS = 4 };

/* Few rows keep the FMAs busy by taking several panels at once. Past the last panel they repeat
 * the first, and store nothing. */
UM_INLINE void multiply_strip(const step_product *p, int64_t first, int rows, int panels)
{
    vec sums[MOST_PANELS][UM_RNN_FEW][2];
    const T *b[MOST_PANELS], *a = p->a.at + p->k;
    int64_t b_depth[MOST_PANELS];
    UNROLL
    for (int64_t j = 0; j < panels; j++) {
        int64_t column = first + j * PANEL < p->c.width ? first + j * PANEL : first;
        bool is_packed = column >= p->b->unpacked;
        b_depth[j] = is_packed ? PANEL : p->b->depth_stride;
        b[j] = is_packed ? packed_panel(p, column)
                         : (const T *)p->b->matrix + p->k * b_depth[j] + column;
        UNROLL
        for (int i = 0; i < rows; i++)
            sums[j][i][0] = sums[j][i][1] = splat(0);
    }
    for (int64_t k = 0; k < p->depth; k++) {
        UNROLL
        for (int j = 0; j < panels; b[j] += b_depth[j], j++) {
            vec left = load(b[j]), right = load(b[j] + LANES);
            __builtin_prefetch(b[j] + 4 * b_depth[j]); /* the hardware misses a wide stride */
            UNROLL
            for (int64_t i = 0; i < rows; i++) {
                vec factor = splat(a[i * p->a.pitch + k]);
                sums[j][i][0] = fmadd(factor, left, sums[j][i][0]);
                sums[j][i][1] = fmadd(factor, right, sums[j][i][1]);
            }
        }
    }
    UNROLL
    for (int64_t j = 0; j < panels; j++) {
        if (first + j * PANEL >= p->c.width)
            return;
        tile t = tile_at(p, 0, first + j * PANEL);
        UNROLL
        for (int i = 0; i < rows; i++)
            store_tile_row(&t, i, sums[j][i], t.columns > LANES ? 2 : 1);
    }
}

UM_INLINE void multiply_few(const step_product *p, int rows, int panels)
{
    for (int64_t column = 0; column < p->c.width; column += (int64_t)panels * PANEL)
        multiply_strip(p, column, rows, panels);
}

/* c = a b + start, for `count` rows. */
static void multiply_fetching(group_rows c, group_rows a, const um_rnn_matrix *b, group_rows start,
                              int64_t count, row_errand errand)
{
    for (step_product p = {c, a, start, .b = b, .errand = errand}; p.k < a.width;
         p.k += p.depth, p.start = c) {
        p.depth = um_least(UM_GEMM_DEPTH, a.width - p.k);
        if (count == 1)
            multiply_few(&p, 1, MOST_PANELS);
        else if (count == 2)
            multiply_few(&p, 2, 2);
        else if (count == UM_RNN_FEW)
            multiply_few(&p, UM_RNN_FEW, 2);
        else
            multiply_many(&p, count);
    }
}

static void multiply_group(group_rows c, group_rows a, const um_rnn_matrix *b, group_rows start,
                           int64_t count)
{
    multiply_fetching(c, a, b, start, count, (row_errand){0});
}

#endif

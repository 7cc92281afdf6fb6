/* The packed matrix product, on one thread. A block of b is packed into panels that stay in L2, and
 * each tile of a's rows is run against all of them from L1. The first tile reads b where it lies
 * and packs it on the way, so a product with few rows reads b just once. */
#ifndef UM_CPU_LOOPS_GEMM_H
#define UM_CPU_LOOPS_GEMM_H

#include "cpu/loops/transpose.h"

enum {
    TILE_ROWS = UM_GEMM_TILE_ROWS,
    PANEL = 2 * LANES, /* 12 accumulators, 2 vectors of b and 1 of a fit 16 registers */
    TILE_WIDTH = REGISTERS / 16 * PANEL,
    BLOCK_WIDTH = UM_GEMM_WIDTH / sizeof(T),
    SHALLOW_DEPTH = 256, /* with few rows one panel is packed at a time, to stay in L1 */
};

/* c = a b + start, over `rows` rows and as many panels as the registers hold. */
typedef struct {
    int64_t rows, columns, depth;
    const T *a;
    int64_t a_row, a_depth;
    T *panel;
    int64_t next_panel;
    const T *unpacked; /* if not NULL, b is read here and written to the panel */
    int64_t b_depth;
    const T *start; /* the bias (with a stride of 0), c itself, or NULL */
    int64_t start_row;
    T *c;
    int64_t c_row;
} tile;

UM_INLINE void store_tile_row(const tile *t, int64_t row, const vec *sums, int vectors)
{
    UNROLL
    for (int64_t j = 0; j < vectors; j++) {
        int64_t count = t->columns - j * LANES;
        const T *start = t->start ? t->start + row * t->start_row + j * LANES : NULL;
        T *c = t->c + row * t->c_row + j * LANES;
        if (j < vectors - 1 || (!HAS_MASKS && __builtin_expect(count >= LANES, true)))
            store(c, start ? sums[j] + load(start) : sums[j]);
        else
            store_some(c, start ? sums[j] + load_some(start, count, 0) : sums[j], count);
    }
}

UM_INLINE void micro_kernel(const tile *t, int rows, int vectors, bool packs)
{
    vec sums[TILE_ROWS][TILE_WIDTH / LANES] = {{{0}}}, columns[TILE_WIDTH / LANES];
    const T *a = t->a, *b = packs ? t->unpacked : t->panel;
    T *panel = t->panel;
    const int64_t a_row = t->a_row, a_depth = t->a_depth, b_depth = packs ? t->b_depth : PANEL;
    const int64_t next_panel = t->next_panel;
    UNROLL
    for (int64_t i = 0; i < rows; i++) {
        UNROLL
        for (int64_t j = vectors * LANES - 1; j >= 0; j -= LINE)
            __builtin_prefetch(t->c + i * t->c_row + j);
    }
    _Pragma("GCC unroll 2") for (int64_t k = t->depth; k > 0; k--)
    {
        UNROLL
        for (int64_t j = 0; j < vectors; j++)
            columns[j] = load(b + j / 2 * next_panel + j % 2 * LANES);
        if (packs) {
            UNROLL
            for (int64_t j = 0; j < PANEL; j += LINE)
                __builtin_prefetch(b + 2L * LINE + j, 0, 2);
            store(panel, columns[0]);
            store(panel + LANES, columns[1]);
            panel += PANEL;
        }
        UNROLL
        for (int64_t i = 0; i < rows; i++) {
            vec factor = splat(a[i * a_row]);
            UNROLL
            for (int j = 0; j < vectors; j++)
                sums[i][j] = fmadd(factor, columns[j], sums[i][j]);
        }
        a += a_depth;
        b += b_depth;
    }
    UNROLL
    for (int i = 0; i < rows; i++)
        store_tile_row(t, i, sums[i], vectors);
}

#define DEFINE_TILE(rows) \
    static void tile_of_##rows(const tile *t) \
    { \
        if (t->unpacked) \
            micro_kernel(t, rows, 2, true); \
        else if (TILE_WIDTH > PANEL && t->columns > PANEL + LANES) \
            micro_kernel(t, rows, TILE_WIDTH / LANES, false); \
        else if (TILE_WIDTH > PANEL && t->columns > PANEL) \
            micro_kernel(t, rows, TILE_WIDTH / LANES - 1, false); \
        else if (t->columns > LANES) \
            micro_kernel(t, rows, 2, false); \
        else \
            micro_kernel(t, rows, 1, false); \
    }

DEFINE_TILE(1)
DEFINE_TILE(2)
DEFINE_TILE(3)
DEFINE_TILE(4)
DEFINE_TILE(5)
DEFINE_TILE(6)

static void (*const tiles[TILE_ROWS])(const tile *) = {tile_of_1, tile_of_2, tile_of_3,
                                                       tile_of_4, tile_of_5, tile_of_6};

/* An odd panel goes first, so that a last half panel has company. */
UM_INLINE int64_t tile_width(int64_t columns_left)
{
    return um_least(um_ceil_div(columns_left, PANEL) % 2 ? PANEL : TILE_WIDTH, columns_left);
}

/* For the panels that the micro-kernel cannot pack itself: partial, transposed or strided. */
static void pack_panel(const tile *t, const T *b, int64_t b_column)
{
    if (t->columns < PANEL)
        memset(t->panel, 0, (size_t)t->depth * PANEL * sizeof(T));
    if (t->b_depth == 1) {
        transpose(t->panel, PANEL, b, b_column, t->columns, t->depth);
        return;
    }
    for (int64_t k = 0; k < t->depth; k++) {
        T *to = t->panel + k * PANEL;
        for (int64_t j = 0; b_column == 1 && j < t->columns; j += LANES)
            store(to + j, load_lanes(b + k * t->b_depth + j, t->columns - j));
        for (int64_t j = 0; b_column != 1 && j < t->columns; j++)
            to[j] = b[k * t->b_depth + j * b_column];
    }
}

/* Points the tile at rows of a, which are gathered into `space` if they lie across lines. */
UM_INLINE void take_rows(tile *t, const um_gemm *p, int64_t row, int64_t k, T *space)
{
    int64_t left = p->rows - row; /* 7 or 8 are split evenly: one or two rows would idle the FMAs */
    t->rows = left <= TILE_ROWS ? left : left <= TILE_ROWS + 2 ? 4 : TILE_ROWS;
    t->a = (const T *)p->a + row * p->a_row + k * p->a_depth;
    t->a_row = p->a_row;
    t->a_depth = p->a_depth;
    if (!space || p->a_row != 1 || p->a_depth == 1 || t->rows < TILE_ROWS)
        return;
    const T *from = t->a;
    for (int64_t i = 0, depth = t->depth, step = p->a_depth; i < depth; i++, from += step) {
        __builtin_prefetch(from + TILE_ROWS + LINE, 0, 2);
        memcpy(space + i * TILE_ROWS, from, TILE_ROWS * sizeof(T));
    }
    t->a = space;
    t->a_depth = TILE_ROWS;
}

UM_INLINE void run_tile(tile *t, const um_gemm *p, int64_t row, int64_t column, int64_t k)
{
    t->c = (T *)p->c + row * p->c_row + column;
    bool continues = k > 0 || p->accumulates;
    t->start = continues ? t->c : p->bias ? (const T *)p->bias + column : NULL;
    t->start_row = continues ? p->c_row : 0;
    t->unpacked = NULL;
    if (row == 0) {
        const T *b = (const T *)p->b + k * p->b_depth + column * p->b_column;
        if (p->b_column == 1 && t->columns == PANEL)
            t->unpacked = b;
        else
            pack_panel(t, b, p->b_column);
    }
    tiles[t->rows - 1](t);
}

/* The next tile's rows of a are too short for the hardware to see coming. Each of the block's
 * panels fetches its share of them. */
UM_INLINE void prefetch_next_rows(const tile *t, int64_t panel)
{
    const int64_t share = UM_GEMM_DEPTH / (BLOCK_WIDTH / PANEL);
    for (int64_t k = panel * share; k < um_least((panel + 1) * share, t->depth); k += LINE) {
        UNROLL
        for (int64_t i = 0; i < TILE_ROWS; i++)
            __builtin_prefetch(t->a + (TILE_ROWS + i) * t->a_row + k, 0, 2);
    }
}

static void multiply_block(tile *t, const um_gemm *p, int64_t first, int64_t end, int64_t k,
                           T *panels)
{
    T space[UM_GEMM_DEPTH * TILE_ROWS];
    for (int64_t row = 0; row < p->rows; row += t->rows) {
        take_rows(t, p, row, k, end - first > (int64_t)2 * PANEL ? space : NULL);
        bool prefetches = !p->few_rows && p->a_depth == 1 && row + 2L * TILE_ROWS <= p->rows;
        for (int64_t column = first; column < end; column += t->columns) {
            t->columns = row == 0 ? um_least(PANEL, end - column) : tile_width(end - column);
            t->panel = panels + (column - first) * t->depth;
            for (int64_t j = 0; prefetches && j < t->columns; j += PANEL)
                prefetch_next_rows(t, (column + j - first) / PANEL);
            run_tile(t, p, row, column, k);
        }
    }
}

/* The fewest equal parts of at most `most`. */
static int64_t even_part(int64_t total, int64_t most, int64_t multiple)
{
    return um_round_up(um_ceil_div(total, um_ceil_div(total, most)), multiple);
}

/* How the depth is cut does not depend on the part, so neither does any element's rounding. */
static void gemm(const um_gemm *p, void *scratch)
{
    int64_t depth = even_part(p->depth, p->few_rows ? SHALLOW_DEPTH : UM_GEMM_DEPTH, 1);
    int64_t width = p->few_rows ? PANEL : even_part(p->columns, BLOCK_WIDTH, PANEL);
    tile t = {.b_depth = p->b_depth, .c_row = p->c_row};
    for (int64_t k = 0; k < p->depth; k += depth) {
        t.depth = um_least(depth, p->depth - k);
        t.next_panel = t.depth * PANEL;
        for (int64_t column = 0; column < p->columns; column += width)
            multiply_block(&t, p, column, um_least(column + width, p->columns), k, scratch);
    }
}

#endif

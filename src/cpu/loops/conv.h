/* Products with a packed weight. They read an image's windows through two tables of offsets, or
 * else plain rows. */
#ifndef UM_CPU_LOOPS_CONV_H
#define UM_CPU_LOOPS_CONV_H

#include "cpu/loops/epilogue.h"
#include "cpu/loops/gemm.h"

enum {
    DEPTHWISE_ROWS = 5,
    TALL_ROWS = REGISTERS == 32 ? 8 : 6,
    SHORT_ROWS =
        REGISTERS == 32 ? 5 : 4, /* fewer would take as long, for want of independent sums */
    LEAST_DEEP = 64,
};

/* A row at a time, so that b is read in the order in which it lies. */
static void pack_dense_rows(T *packed, const T *b, const int64_t *depths, int64_t depth,
                            int64_t columns)
{
    for (int64_t k = 0; k < depth; k++)
        for (int64_t first = 0; first < columns; first += PANEL) {
            const T *from = b + depths[k] + first;
            T *to = packed + first * depth + k * PANEL;
            int64_t left = columns - first;
            store(to, load_lanes(from, left));
            store(to + LANES, left > LANES ? load_lanes(from + LANES, left - LANES) : splat(0));
        }
}

static void pack_columns(void *packed, const void *matrix, const int64_t *depths, int64_t depth,
                         int64_t column, int64_t columns)
{
    if (column == 1) {
        pack_dense_rows(packed, matrix, depths, depth, columns);
        return;
    }
    T *to = packed;
    for (int64_t first = 0; first < columns; first += PANEL) {
        const T *b = (const T *)matrix + first * column;
        int64_t width = um_least(PANEL, columns - first);
        if (width < PANEL)
            memset(to, 0, (size_t)depth * PANEL * sizeof(T));
        for (int64_t k = 0; k < depth; k++, to += PANEL)
            for (int64_t j = 0; j < width; j++)
                to[j] = b[depths[k] + j * column];
    }
}

/* Where a tile lies in a product, which stretch of the depth it sums, and its share of what is to
 * be fetched: so many lines of cache for each line of a's rows. */
typedef struct {
    int64_t row, column, first, end;
    const T *ahead;
    int64_t lines_ahead;
} window_tile;

typedef enum { PLAIN_ROWS, WINDOWS, DEPTHWISE_WINDOWS } reading;

/* Rows past the product's end repeat its last one. */
UM_INLINE int64_t row_offset(const um_window_product *p, int64_t row, const int64_t *table,
                             int64_t stride, reading how)
{
    row = um_least(row, p->rows - 1);
    return how == PLAIN_ROWS ? row * stride : table[row];
}

/* One vector of each row, from `column` on. */
UM_INLINE void store_sums(const um_window_product *p, const window_tile *t, int64_t column,
                          vec *sums, int rows, int64_t lanes, reading how)
{
    T *places[TALL_ROWS];
    UNROLL
    for (int i = 0; i < rows; i++)
        places[i] = (T *)p->c + row_offset(p, t->row + i, p->c_rows, p->c_row, how) + column;
    if (p->accumulates || t->first > 0) {
        UNROLL
        for (int i = 0; i < rows; i++)
            sums[i] += load_lanes(places[i], lanes);
    } else if (p->bias) {
        UNROLL
        for (int i = 0; i < rows; i++)
            sums[i] += load_lanes((const T *)p->bias + column, lanes);
    }
    finish_sums(t->end == p->depth ? p->epilogue : NULL, sums, places, rows, lanes);
    UNROLL
    for (int i = 0; i < rows; i++)
        store_lanes(places[i], sums[i], lanes);
}

/* Without masks a partial vector is slow anyway, so one copy of this serves every shape. */
__attribute__((noinline)) static void store_partial_sums(const um_window_product *p, window_tile t,
                                                         vec *sums, int rows)
{
    for (int i = 0; i < rows && t.row < p->rows; i++, t.row++)
        store_sums(p, &t, t.column, &sums[i], 1, p->columns - t.column,
                   p->c_rows ? WINDOWS : PLAIN_ROWS);
}

UM_INLINE void store_last_sums(const um_window_product *p, window_tile t, vec *sums, int rows,
                               reading how)
{
    if (HAS_MASKS || p->columns - t.column >= LANES) {
        store_sums(p, &t, t.column, sums, rows, masked_lanes(p->columns - t.column), how);
        return;
    }
    vec spilled[TALL_ROWS]; /* a copy, so that the others can stay in registers */
    UNROLL
    for (int i = 0; i < rows; i++)
        spilled[i] = sums[i];
    store_partial_sums(p, t, spilled, rows);
}

/* `lanes` is how many columns the last vector has, which matters only for reading depthwise. */
UM_INLINE void multiply_tile(const um_window_product *p, window_tile t, int rows, int vectors,
                             int64_t lanes, reading how)
{
    const bool depthwise = how == DEPTHWISE_WINDOWS;
    vec sums[2][TALL_ROWS] = {{{0}}};
    const T *a[TALL_ROWS];
    UNROLL
    for (int64_t i = 0; i < rows; i++) {
        a[i] = (const T *)p->a + row_offset(p, t.row + i, p->a_rows, p->a_row, how) +
               (depthwise ? t.column : 0);
        const T *c = (T *)p->c + row_offset(p, t.row + i, p->c_rows, p->c_row, how) + t.column;
        UNROLL
        for (int64_t j = 0; j < (int64_t)vectors * LANES; j += LINE)
            __builtin_prefetch(c + j, 1);
    }
    const T *b = (const T *)p->b + t.column * p->depth + t.first * PANEL;
    const int64_t *depths = p->a_depths, next_rows = rows * p->a_row;
    for (int64_t k = t.first; k < t.end;) {
        for (int64_t line = 0; !depthwise && line < t.lines_ahead; line++, t.ahead += LINE)
            __builtin_prefetch(t.ahead, 0, 2);
        if (how == PLAIN_ROWS && t.column == 0) {
            UNROLL
            for (int64_t i = 0; i < rows; i++)
                __builtin_prefetch(a[i] + next_rows + k);
        }
        const int64_t end = depthwise ? t.end : um_least(k + LINE, t.end);
        _Pragma("GCC unroll 1") for (; k < end; k++, b += PANEL)
        {
            vec left = load(b), right = vectors > 1 ? load(b + LANES) : left;
            UNROLL
            for (int64_t i = 0; i < rows; i++) {
                const T *at = a[i] + (how == PLAIN_ROWS ? k : depths[k]);
                vec factor = depthwise ? load_lanes(at, vectors > 1 ? LANES : lanes) : splat(*at);
                sums[0][i] = fmadd(factor, left, sums[0][i]);
                if (vectors > 1)
                    sums[1][i] = fmadd(depthwise ? load_lanes(at + LANES, lanes) : factor, right,
                                       sums[1][i]);
            }
        }
    }
    if (vectors > 1) {
        store_sums(p, &t, t.column, sums[0], rows, LANES, how);
        t.column += LANES;
    }
    store_last_sums(p, t, sums[vectors - 1], rows, how);
}

UM_INLINE void multiply_panel(const um_window_product *p, window_tile t, int rows, reading how)
{
    int64_t columns = p->columns - t.column;
    if (how == DEPTHWISE_WINDOWS && !HAS_MASKS && columns >= PANEL)
        multiply_tile(p, t, rows, 2, LANES, how);
    else if (columns > LANES)
        multiply_tile(p, t, rows, 2, columns - LANES, how);
    else
        multiply_tile(p, t, rows, 1, columns, how);
}

UM_INLINE const T *panel_after(const um_window_product *p, window_tile t)
{
    if (t.column + PANEL < p->columns)
        return (const T *)p->b + (t.column + PANEL) * p->depth + t.first * PANEL;
    return t.end < p->depth ? (const T *)p->b + t.end * PANEL : (const T *)p->next_b;
}

/* What is yet to be fetched, and how many lines of it for each line of a tile's rows. */
typedef struct {
    um_bytes now, then;
    int64_t lines;
} errand;

UM_INLINE errand errand_of(um_bytes now, um_bytes then, int64_t depth, int64_t tiles)
{
    int64_t lines = um_ceil_div((int64_t)(now.size + then.size), 64),
            turns = um_ceil_div(depth, LINE) * tiles;
    return (errand){now, then, lines ? um_ceil_div(lines, um_most(turns, 1)) : 0};
}

UM_INLINE void hand_out(errand *e, window_tile *t)
{
    if (e->now.size == 0)
        *e = (errand){e->then, .lines = e->then.size ? e->lines : 0};
    t->ahead = (const T *)e->now.at;
    t->lines_ahead = e->lines;
    size_t share = (size_t)um_least(64 * e->lines * um_ceil_div(t->end - t->first, LINE),
                                    (int64_t)e->now.size);
    e->now = (um_bytes){e->now.at + share, e->now.size - share};
}

/* Takes one panel, which stays in L1, through the rows from t.row up to `end`. */
UM_INLINE void multiply_down(const um_window_product *p, window_tile t, int64_t end, errand *e,
                             reading how)
{
    int64_t tiles = um_ceil_div(end - t.row, TALL_ROWS), depth = t.end - t.first;
    const T *next = depth >= LEAST_DEEP && !p->soon->size ? panel_after(p, t) : NULL;
    if (next)
        *e = errand_of((um_bytes){(const uint8_t *)next, (size_t)depth * PANEL * sizeof(T)},
                       (um_bytes){0}, depth, tiles);
    while (tiles-- > 0) {
        t.lines_ahead = 0;
        if (e->lines)
            hand_out(e, &t);
        if (end - t.row - SHORT_ROWS > tiles * TALL_ROWS) {
            multiply_panel(p, t, TALL_ROWS, how);
            t.row += TALL_ROWS;
        } else {
            multiply_panel(p, t, SHORT_ROWS, how);
            t.row += SHORT_ROWS;
        }
    }
}

/* A shallow product is bound by memory, so it writes its rows one after another. */
UM_INLINE void multiply_in_stretches(const um_window_product *product, reading how)
{
    const um_window_product p = *product; /* a copy, which no store can alias */
    int64_t depth = p.depth > 0 ? even_part(p.depth, UM_PACKED_DEPTH, 1) : 0;
    int64_t height = p.depth >= LEAST_DEEP || p.columns <= PANEL ? p.rows : TALL_ROWS;
    errand e = errand_of(p.soon[0], p.soon[1], p.depth,
                         um_ceil_div(p.rows, TALL_ROWS) * um_ceil_div(p.columns, PANEL));
    window_tile t = {0};
    do {
        t.end = um_least(t.first + depth, p.depth);
        for (t.row = 0; t.row < p.rows; t.row += height)
            for (t.column = 0; t.column < p.columns; t.column += PANEL)
                multiply_down(&p, t, um_least(t.row + height, p.rows), &e, how);
    } while ((t.first = t.end) < p.depth);
}

static void multiply_rows(const um_window_product *product)
{
    multiply_in_stretches(product, PLAIN_ROWS);
}

static void multiply_windows(const um_window_product *product)
{
    multiply_in_stretches(product, WINDOWS);
}

static void multiply_depthwise(const um_window_product *product)
{
    const um_window_product p = *product;
    for (window_tile t = {.end = p.depth}; t.row < p.rows; t.row += DEPTHWISE_ROWS)
        for (t.column = 0; t.column < p.columns; t.column += PANEL)
            multiply_panel(&p, t, DEPTHWISE_ROWS, DEPTHWISE_WINDOWS);
}

#endif

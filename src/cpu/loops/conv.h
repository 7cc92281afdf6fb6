/* Products with a packed weight. They read an image's windows through two tables of offsets, or
 * else plain rows. */
#ifndef UM_CPU_LOOPS_CONV_H
#define UM_CPU_LOOPS_CONV_H

#include "cpu/loops/epilogue.h"
#include "cpu/loops/gemm.h"

enum {
    DEPTHWISE_ROWS = 5,
    MOST_ROWS = REGISTERS == 32 ? 8 : TILE_ROWS,  /* in a tile of one panel */
    EVEN_ROWS = REGISTERS == 32 ? 24 : TILE_ROWS, /* fill whole tiles of any width */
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

static void scale_packed(void *out, const void *packed, const void *row_factors, int64_t depth,
                         int64_t columns)
{
    T *to = out;
    const T *from = packed, *factors = row_factors;
    for (int64_t first = 0; first < columns; first += PANEL)
        for (int64_t k = 0; k < depth; k++, from += PANEL, to += PANEL) {
            vec factor = splat(factors[k]);
            store(to, load(from) * factor);
            store(to + LANES, load(from + LANES) * factor);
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

/* What is fixed in each copy of the tile's code. */
typedef struct {
    int rows, vectors;
    reading how;
    bool overhangs; /* it may have rows past the product's end, which repeat the last one */
} tile_form;

UM_INLINE int64_t row_offset(const um_window_product *p, int64_t row, const int64_t *table,
                             int64_t stride, tile_form form)
{
    row = form.overhangs ? um_least(row, p->rows - 1) : row;
    return form.how == PLAIN_ROWS ? row * stride : table[row];
}

/* One vector of each row, from `column` on. */
UM_INLINE void store_sums(const um_window_product *p, const window_tile *t, int64_t column,
                          vec *sums, int64_t lanes, tile_form form)
{
    T *places[MOST_ROWS];
    UNROLL
    for (int i = 0; i < form.rows; i++)
        places[i] = (T *)p->c + row_offset(p, t->row + i, p->c_rows, p->c_row, form) + column;
    if (p->accumulates || t->first > 0) {
        UNROLL
        for (int i = 0; i < form.rows; i++)
            sums[i] += load_lanes(places[i], lanes);
    }
    finish_sums(t->end == p->depth ? p->epilogue : NULL, sums, places, form.rows, lanes);
    UNROLL
    for (int i = 0; i < form.rows; i++)
        store_lanes(places[i], sums[i], lanes);
}

/* Without masks a partial vector is slow anyway, so one copy of this serves every form. */
__attribute__((noinline)) static void store_partial_sums(const um_window_product *p, window_tile t,
                                                         vec *sums, int rows)
{
    for (int i = 0; i < rows && t.row < p->rows; i++, t.row++)
        store_sums(p, &t, t.column, &sums[i], p->columns - t.column,
                   (tile_form){1, 1, p->c_rows ? WINDOWS : PLAIN_ROWS, false});
}

UM_INLINE void store_last_sums(const um_window_product *p, window_tile t, vec *sums, tile_form form)
{
    if (HAS_MASKS || p->columns - t.column >= LANES) {
        store_sums(p, &t, t.column, sums, masked_lanes(p->columns - t.column), form);
        return;
    }
    vec spilled[MOST_ROWS]; /* a copy, so that the others can stay in registers */
    UNROLL
    for (int i = 0; i < form.rows; i++)
        spilled[i] = sums[i];
    store_partial_sums(p, t, spilled, form.rows);
}

typedef vec tile_sums[TILE_WIDTH / LANES][MOST_ROWS];

/* `lanes` is how many columns the last vector has. */
UM_INLINE void start_sums(const um_window_product *p, window_tile t, tile_sums sums, int64_t lanes,
                          tile_form form)
{
    const T *bias = t.first == 0 && p->bias ? (const T *)p->bias + t.column : NULL;
    UNROLL
    for (int64_t j = 0; j < form.vectors; j++) {
        vec start =
            bias ? load_lanes(bias + j * LANES, j < form.vectors - 1 ? LANES : lanes) : splat(0);
        UNROLL
        for (int i = 0; i < form.rows; i++) {
            sums[j][i] = start;
            if (form.how != DEPTHWISE_WINDOWS && j * LANES % LINE == 0)
                __builtin_prefetch((T *)p->c + row_offset(p, t.row + i, p->c_rows, p->c_row, form) +
                                       t.column + j * LANES,
                                   1);
        }
    }
}

UM_INLINE void add_term(tile_sums sums, const T *const *a, int64_t offset, const T *b,
                        int64_t next_panel, int64_t lanes, tile_form form)
{
    vec columns[TILE_WIDTH / LANES];
    UNROLL
    for (int64_t j = 0; j < form.vectors; j++)
        columns[j] = load_lanes(
            b + j / 2 * next_panel + j % 2 * LANES,
            form.how == PLAIN_ROWS || j < form.vectors - 1 ? LANES : masked_lanes(lanes));
    UNROLL
    for (int i = 0; i < form.rows; i++) {
        UNROLL
        for (int64_t j = 0; j < form.vectors; j++) {
            vec factor =
                form.how == DEPTHWISE_WINDOWS
                    ? load_lanes(a[i] + offset + j * LANES, j < form.vectors - 1 ? LANES : lanes)
                    : splat(a[i][offset]);
            sums[j][i] = fmadd(factor, columns[j], sums[j][i]);
        }
    }
}

UM_INLINE void multiply_tile(const um_window_product *p, window_tile t, int64_t lanes,
                             tile_form form)
{
    const bool depthwise = form.how == DEPTHWISE_WINDOWS;
    tile_sums sums;
    start_sums(p, t, sums, lanes, form);
    const bool is_packed = form.how == PLAIN_ROWS || !p->b_row;
    const int64_t b_row = is_packed ? PANEL : p->b_row, b_column = is_packed ? p->depth : 1;
    const T *a[MOST_ROWS], *b = (const T *)p->b + t.column * b_column + t.first * b_row;
    UNROLL
    for (int64_t i = 0; i < form.rows; i++)
        a[i] = (const T *)p->a + row_offset(p, t.row + i, p->a_rows, p->a_row, form) +
               (depthwise ? t.column : 0);
    for (int64_t k = t.first; k < t.end;) {
        for (int64_t line = 0; !depthwise && line < t.lines_ahead; line++, t.ahead += LINE)
            __builtin_prefetch(t.ahead, 0, 2);
        if (form.how == PLAIN_ROWS && t.column == 0) {
            UNROLL
            for (int64_t i = 0; i < form.rows; i++)
                __builtin_prefetch(a[i] + form.rows * p->a_row + k);
        }
        const int64_t end = depthwise ? t.end : um_least(k + LINE, t.end);
        _Pragma("GCC unroll 1") for (; k < end; k++, b += b_row) add_term(
            sums, a, form.how == PLAIN_ROWS ? k : p->a_depths[k], b, b_column * PANEL, lanes, form);
    }
    UNROLL
    for (int j = 0; j < form.vectors - 1; j++, t.column += LANES)
        store_sums(p, &t, t.column, sums[j], LANES, form);
    store_last_sums(p, t, sums[form.vectors - 1], form);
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

/* The panels that come after `width` columns, and as many again. */
UM_INLINE void fetch_next_panels(errand *e, const um_window_product *p, window_tile t,
                                 int64_t width, int64_t tiles)
{
    int64_t column = t.column + um_round_up(width, PANEL), depth = t.end - t.first;
    const T *b = (const T *)p->b;
    const T *next = column < p->columns ? b + column * p->depth + t.first * PANEL
                    : t.end < p->depth  ? b + t.end * PANEL
                                        : (const T *)p->next_b;
    size_t size = (size_t)depth * PANEL * sizeof(T);
    bool is_pair = tile_width(p->columns - (column < p->columns ? column : 0)) > PANEL;
    if (next)
        *e = errand_of((um_bytes){(const uint8_t *)next, size},
                       (um_bytes){(const uint8_t *)(next + p->depth * PANEL), is_pair ? size : 0},
                       depth, tiles);
}

/* Takes some columns through the rows from t.row up to `end`. The last rows go in short tiles,
 * which still have enough independent sums to keep the FMAs busy. */
UM_INLINE void multiply_down(const um_window_product *p, window_tile t, int64_t end, errand *e,
                             int vectors, reading how)
{
    const int tall = vectors > 2 ? TILE_ROWS : MOST_ROWS, low = tall > TILE_ROWS ? 5 : 4;
    const int64_t rows = end - t.row, tiles = um_ceil_div(rows, tall);
    const int64_t lanes = p->columns - t.column - (vectors - 1L) * LANES;
    int64_t tall_tiles = um_least(tiles - (tiles * tall - rows) / (tall - low), rows / tall);
    /* A lone tile reads the panels in order, and has no time to spare for the next. */
    if (t.end - t.first >= LEAST_DEEP && !p->soon->size && tiles > 1)
        fetch_next_panels(e, p, t, (int64_t)vectors * LANES, tiles);
    while (t.row < end) {
        t.lines_ahead = 0;
        if (e->lines)
            hand_out(e, &t);
        if (tall_tiles-- > 0) {
            multiply_tile(p, t, lanes, (tile_form){tall, vectors, how, false});
            t.row += tall;
        } else {
            multiply_tile(p, t, lanes, (tile_form){low, vectors, how, true});
            t.row += low;
        }
    }
}

/* Returns how many columns it took. */
UM_INLINE int64_t multiply_columns(const um_window_product *p, window_tile t, int64_t end,
                                   errand *e, reading how)
{
    int64_t width = tile_width(p->columns - t.column);
    if (TILE_WIDTH > PANEL && width > PANEL + LANES)
        multiply_down(p, t, end, e, TILE_WIDTH / LANES, how);
    else if (TILE_WIDTH > PANEL && width > PANEL)
        multiply_down(p, t, end, e, TILE_WIDTH / LANES - 1, how);
    else if (width > LANES)
        multiply_down(p, t, end, e, 2, how);
    else
        multiply_down(p, t, end, e, 1, how);
    return width;
}

/* A shallow product is bound by memory, so it finishes a few rows at a time. */
UM_INLINE void multiply_in_stretches(const um_window_product *product, reading how)
{
    const um_window_product p = *product; /* a copy, which no store can alias */
    int64_t depth = p.depth > 0 ? even_part(p.depth, UM_PACKED_DEPTH, 1) : 0;
    int64_t height = p.depth >= LEAST_DEEP || p.columns <= TILE_WIDTH ? p.rows : EVEN_ROWS;
    int64_t tiles = um_ceil_div(p.rows, MOST_ROWS) * um_ceil_div(p.columns, TILE_WIDTH);
    errand e = errand_of(p.soon[0], p.soon[1], p.depth, tiles);
    window_tile t = {0};
    do {
        t.end = um_least(t.first + depth, p.depth);
        for (t.row = 0; t.row < p.rows; t.row += height)
            for (t.column = 0; t.column < p.columns;)
                t.column += multiply_columns(&p, t, um_least(t.row + height, p.rows), &e, how);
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
    const tile_form wide = {DEPTHWISE_ROWS, 2, DEPTHWISE_WINDOWS, true},
                    narrow = {DEPTHWISE_ROWS, 1, DEPTHWISE_WINDOWS, true};
    for (window_tile t = {.end = p.depth}; t.row < p.rows; t.row += DEPTHWISE_ROWS) {
        for (t.column = 0; t.column < p.columns; t.column += PANEL) {
            int64_t columns = p.columns - t.column;
            if (!HAS_MASKS && columns >= PANEL)
                multiply_tile(&p, t, LANES, wide);
            else if (columns > LANES)
                multiply_tile(&p, t, columns - LANES, wide);
            else
                multiply_tile(&p, t, columns, narrow);
        }
    }
}

#endif

/* Products with a packed weight. They read an image's windows through two tables of offsets, or
 * else plain rows. */
#ifndef UM_CPU_LOOPS_CONV_H
#define UM_CPU_LOOPS_CONV_H

#include "cpu/loops/epilogue.h"
#include "cpu/loops/gemm.h"

enum {
    DEPTHWISE_ROWS = 5,
    SHORT_TILE_ROWS = 4, /* fewer would take as long, for want of independent sums */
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

/* Where a tile lies in a product, and which stretch of the depth it sums. */
typedef struct {
    int64_t row, column, first, end;
} window_tile;

typedef enum { PLAIN_ROWS, WINDOWS, DEPTHWISE_WINDOWS } reading;

/* Rows past the product's end repeat its last one. */
UM_INLINE int64_t row_offset(const um_window_product *p, int64_t row, const int64_t *table,
                             int64_t stride, reading how)
{
    row = um_least(row, p->rows - 1);
    return how == PLAIN_ROWS ? row * stride : table[row];
}

/* `sums` and `places` go along the rows, which have `vectors` each. */
UM_INLINE void store_sums(const um_window_product *p, window_tile t, vec *sums, T *const *places,
                          int count, int vectors, int64_t lanes)
{
    if (p->accumulates || t.first > 0) {
        UNROLL
        for (int i = 0; i < count; i++)
            sums[i] += load_lanes(places[i], lanes);
    } else if (p->bias) {
        UNROLL
        for (int64_t i = 0; i < count; i++)
            sums[i] += load_lanes((const T *)p->bias + t.column + i % vectors * LANES, lanes);
    }
    finish_sums(t.end == p->depth ? p->epilogue : NULL, sums, places, count, lanes);
    UNROLL
    for (int i = 0; i < count; i++)
        store_lanes(places[i], sums[i], lanes);
}

/* A tile that ends within a vector is rare, so one copy of this serves every shape. */
__attribute__((noinline)) static void store_ragged_tile(const um_window_product *p, window_tile t,
                                                        vec *sums, int rows, int vectors)
{
    for (int64_t j = 0; j < vectors; j++, t.column += LANES) {
        for (int64_t i = 0, row = t.row; i < rows && row < p->rows; i++, row++) {
            T *place = (T *)p->c + (p->c_rows ? p->c_rows[row] : row * p->c_row) + t.column;
            store_sums(p, t, &sums[i * vectors + j], &place, 1, 1, p->columns - t.column);
        }
    }
}

UM_INLINE void store_window_tile(const um_window_product *p, window_tile t, vec *sums, int rows,
                                 int vectors, reading how)
{
    if (p->columns - t.column < (int64_t)vectors * LANES) {
        vec spilled[2 * TILE_ROWS]; /* a copy, so that the others can stay in registers */
        UNROLL
        for (int i = 0; i < rows * vectors; i++)
            spilled[i] = sums[i];
        store_ragged_tile(p, t, spilled, rows, vectors);
        return;
    }
    T *places[2 * TILE_ROWS];
    UNROLL
    for (int64_t i = 0; i < (int64_t)rows * vectors; i++)
        places[i] = (T *)p->c + row_offset(p, t.row + i / vectors, p->c_rows, p->c_row, how) +
                    t.column + i % vectors * LANES;
    store_sums(p, t, sums, places, rows * vectors, vectors, LANES);
}

/* `lanes` is how many columns the last vector has, which matters only for reading depthwise. */
UM_INLINE void multiply_tile(const um_window_product *p, window_tile t, int rows, int vectors,
                             int64_t lanes, reading how)
{
    const bool depthwise = how == DEPTHWISE_WINDOWS;
    vec sums[2 * TILE_ROWS] = {{0}};
    const T *a[TILE_ROWS];
    UNROLL
    for (int64_t i = 0; i < rows; i++)
        a[i] = (const T *)p->a + row_offset(p, t.row + i, p->a_rows, p->a_row, how) +
               (depthwise ? t.column : 0);
    const T *b = (const T *)p->b + t.column * p->depth + t.first * PANEL;
    const int64_t *depths = p->a_depths;
    _Pragma("GCC unroll 2") for (int64_t k = t.first; k < t.end; k++, b += PANEL)
    {
        vec left = load(b), right = vectors > 1 ? load(b + LANES) : left;
        UNROLL
        for (int64_t i = 0; i < rows; i++) {
            const T *at = a[i] + (how == PLAIN_ROWS ? k : depths[k]);
            vec factor = depthwise ? load_lanes(at, vectors > 1 ? LANES : lanes) : splat(*at);
            sums[i * vectors] = fmadd(factor, left, sums[i * vectors]);
            if (vectors > 1)
                sums[2 * i + 1] = fmadd(depthwise ? load_lanes(at + LANES, lanes) : factor, right,
                                        sums[2 * i + 1]);
        }
    }
    store_window_tile(p, t, sums, rows, vectors, how);
}

UM_INLINE void multiply_panels(const um_window_product *p, window_tile t, int rows, reading how)
{
    for (t.column = 0; t.column < p->columns; t.column += PANEL) {
        int64_t columns = p->columns - t.column;
        if (how == DEPTHWISE_WINDOWS && columns >= PANEL)
            multiply_tile(p, t, rows, 2, LANES, how);
        else if (columns > LANES)
            multiply_tile(p, t, rows, 2, columns - LANES, how);
        else
            multiply_tile(p, t, rows, 1, columns, how);
    }
}

UM_INLINE void multiply_in_stretches(const um_window_product *product, reading how)
{
    const um_window_product p = *product; /* a copy, which no store can alias */
    int64_t depth = p.depth > 0 ? even_part(p.depth, UM_PACKED_DEPTH, 1) : 0;
    window_tile t = {0};
    do {
        t.end = um_least(t.first + depth, p.depth);
        for (t.row = 0; t.row < p.rows;) {
            int64_t left = p.rows - t.row;
            if (left > 2L * SHORT_TILE_ROWS || (left > SHORT_TILE_ROWS && left <= TILE_ROWS)) {
                multiply_panels(&p, t, TILE_ROWS, how);
                t.row += TILE_ROWS;
            } else {
                multiply_panels(&p, t, SHORT_TILE_ROWS, how);
                t.row += SHORT_TILE_ROWS;
            }
        }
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
        multiply_panels(&p, t, DEPTHWISE_ROWS, DEPTHWISE_WINDOWS);
}

#endif

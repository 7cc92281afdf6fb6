/* The products of convolution, which read an image's windows through two tables of offsets. */
#ifndef UM_CPU_LOOPS_CONV_H
#define UM_CPU_LOOPS_CONV_H

#include "cpu/loops/gemm.h"

enum {
    WINDOW_DEPTH = 384, /* of b at a time, which with UM_GEMM_WIDTH leaves room in L2 for a */
    DEPTHWISE_ROWS = 5,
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

/* `lanes` is how many columns the last vector has. */
UM_INLINE void store_window_row(const um_window_product *p, window_tile t, int64_t i,
                                const vec *sums, int vectors, int64_t lanes)
{
    T *c = (T *)p->c + p->c_rows[t.row + i] + t.column;
    const T *start = p->accumulates || t.first > 0 ? c
                     : p->bias                     ? (const T *)p->bias + t.column
                                                   : NULL;
    UNROLL
    for (int64_t j = 0; j < vectors; j++) {
        int64_t count = j < vectors - 1 ? LANES : lanes;
        store_lanes(c + j * LANES, start ? sums[j] + load_lanes(start + j * LANES, count) : sums[j],
                    count);
    }
}

/* Rows past the product's end repeat its last one, and are not stored. */
UM_INLINE void multiply_tile(const um_window_product *p, window_tile t, int rows, int vectors,
                             int64_t lanes, bool depthwise)
{
    vec sums[TILE_ROWS][2] = {{{0}}};
    const T *a[TILE_ROWS];
    UNROLL
    for (int64_t i = 0; i < rows; i++)
        a[i] = (const T *)p->a + p->a_rows[um_least(t.row + i, p->rows - 1)] +
               (depthwise ? t.column : 0);
    const T *b = (const T *)p->b + t.column * p->depth + t.first * PANEL;
    const int64_t *offset = p->a_depths + t.first, *end = p->a_depths + t.end;
    _Pragma("GCC unroll 2") for (; offset < end; offset++, b += PANEL)
    {
        vec left = load(b), right = vectors > 1 ? load(b + LANES) : left;
        UNROLL
        for (int64_t i = 0; i < rows; i++) {
            const T *at = a[i] + *offset;
            vec factor = depthwise ? load_lanes(at, vectors > 1 ? LANES : lanes) : splat(*at);
            sums[i][0] = fmadd(factor, left, sums[i][0]);
            if (vectors > 1)
                sums[i][1] =
                    fmadd(depthwise ? load_lanes(at + LANES, lanes) : factor, right, sums[i][1]);
        }
    }
    UNROLL
    for (int64_t i = 0; i < rows; i++)
        if (t.row + i < p->rows)
            store_window_row(p, t, i, sums[i], vectors, lanes);
}

UM_INLINE void multiply_panel(const um_window_product *p, window_tile t, int rows, bool depthwise)
{
    int64_t columns = p->columns - t.column;
    if (columns >= PANEL)
        multiply_tile(p, t, rows, 2, LANES, depthwise);
    else if (columns > LANES)
        multiply_tile(p, t, rows, 2, columns - LANES, depthwise);
    else
        multiply_tile(p, t, rows, 1, columns, depthwise);
}

UM_INLINE void multiply_stretch(const um_window_product *p, window_tile t, int rows, bool depthwise)
{
    for (t.row = 0; t.row < p->rows; t.row += rows)
        for (t.column = 0; t.column < p->columns; t.column += PANEL)
            multiply_panel(p, t, rows, depthwise);
}

static void multiply_windows(const um_window_product *product)
{
    const um_window_product p = *product; /* a copy, which no store can alias */
    int64_t depth = p.depth > 0 ? even_part(p.depth, WINDOW_DEPTH, 1) : 0;
    window_tile t = {0};
    do {
        t.end = um_least(t.first + depth, p.depth);
        multiply_stretch(&p, t, TILE_ROWS, false);
    } while ((t.first = t.end) < p.depth);
}

static void multiply_depthwise(const um_window_product *product)
{
    const um_window_product p = *product;
    multiply_stretch(&p, (window_tile){.end = p.depth}, DEPTHWISE_ROWS, true);
}

#endif

/* Convolution of an image that lies in a few planes, as a network's input does. Its filters are
 * often too few to fill a vector of 16, so here the lanes are neighbouring pixels. Narrower vectors
 * gain nothing by that. */
#ifndef UM_CPU_LOOPS_PLANES_H
#define UM_CPU_LOOPS_PLANES_H

#include "cpu/loops/epilogue.h"
#include "cpu/loops/gemm.h"

#define EVEN_LANES 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30
#define ODD_LANES 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31

enum { PIXEL_VECTORS = 3 }; /* in a tile, which has QUAD filters */

/* What one tap of one channel meets in a tile's windows. */
typedef vec tap_pixels[PIXEL_VECTORS];

/* Only the lanes from `first` up to `end` are read, and the others are 0. */
UM_INLINE vec load_between(const T *from, int64_t first, int64_t end)
{
    return _mm512_maskz_loadu_ps(first_bits(end) & ~first_bits(first), from);
}

/* With a stride of 2 the next tap across lies between, and goes to `next`. */
UM_INLINE void gather_line(vec *to, vec *next, const T *from, int64_t first, int64_t end,
                           int vectors, int stride)
{
    UNROLL
    for (int64_t j = 0, at = 0; j < vectors; j++, at += (int64_t)stride * LANES) {
        vec low = load_between(from + at, first - at, end - at);
        if (stride == 1) {
            to[j] = low;
            continue;
        }
        vec high = load_between(from + at + LANES, first - at - LANES, end - at - LANES);
        to[j] = SHUFFLE(low, high, EVEN_LANES);
        if (next)
            next[j] = SHUFFLE(low, high, ODD_LANES);
    }
}

/* One column of taps, whose first window has it at x. */
UM_INLINE void gather_column(const um_planar_row *row, tap_pixels *taps, int64_t tap, int64_t x,
                             int vectors, int stride)
{
    const int64_t channels = row->channels, width = row->width;
    const int64_t end = um_least(row->down, row->height - row->top);
    const bool takes_next = tap + 1 < row->across;
    for (int64_t y = um_most(-row->top, 0); y < end; y++) {
        const T *from = (const T *)row->image + (row->top + y) * width + x;
        tap_pixels *to = taps + (y * row->across + tap) * channels;
        for (int64_t c = 0; c < channels; c++, from += row->height * width) {
            gather_line(to[c], takes_next ? to[channels + c] : NULL, from, -x, width - x, vectors,
                        stride);
            if (tap == 0) {
                UNROLL
                for (int64_t at = 0; at < (int64_t)vectors * stride * LANES; at += LINE)
                    __builtin_prefetch(from + row->down * width + at, 0, 2);
            }
        }
    }
}

/* QUAD filters for each of LANES pixels, of which the row has only so many `left`. */
UM_INLINE void store_filters(T *out, int64_t filters, vec *sums, int64_t left)
{
    transpose_quads(sums);
    UNROLL
    for (int64_t i = 0; i < LANES; i++)
        if (i < left)
            memcpy(out + i * filters, (const T *)&sums[i % QUAD] + i / QUAD * QUAD,
                   QUAD * sizeof(T));
}

UM_INLINE void apply_filters(const um_planar_row *row, tap_pixels *taps, int64_t first,
                             int64_t filter, int vectors)
{
    const int64_t depth = row->down * row->across * row->channels,
                  pixels = (int64_t)vectors * LANES;
    const T *weights = (const T *)row->taps + filter;
    vec sums[PIXEL_VECTORS][QUAD];
    UNROLL
    for (int i = 0; i < vectors * QUAD; i++)
        sums[i / QUAD][i % QUAD] = splat(row->bias ? ((const T *)row->bias)[filter + i % QUAD] : 0);
    const T *next_tile = (T *)row->out + (first + pixels) * row->filters;
    UNROLL
    for (int64_t at = 0; at < pixels * QUAD; at += LINE)
        __builtin_prefetch(next_tile + filter * pixels + at, 1);
    for (int64_t k = 0; k < depth; k++, weights += PANEL) {
        UNROLL
        for (int i = 0; i < QUAD; i++) {
            UNROLL
            for (int j = 0; j < vectors; j++)
                sums[j][i] = fmadd(taps[k][j], splat(weights[i]), sums[j][i]);
        }
    }
    UNROLL
    for (int j = 0; j < vectors; j++, first += LANES) {
        T *out = (T *)row->out + first * row->filters + filter;
        activate(&row->activation, sums[j], QUAD);
        if (row->count - first >= LANES)
            store_filters(out, row->filters, sums[j], LANES);
        else
            store_filters(out, row->filters, sums[j], row->count - first);
    }
}

/* Returns how many pixels it took. */
UM_INLINE int64_t convolve_pixels(const um_planar_row *row, tap_pixels *taps, int64_t first,
                                  int vectors)
{
    const int64_t left = first * row->stride - row->before;
    for (int64_t tap = 0; tap < row->across; tap += row->stride)
        if (row->stride == 1)
            gather_column(row, taps, tap, left + tap, vectors, 1);
        else
            gather_column(row, taps, tap, left + tap, vectors, 2);
    for (int64_t filter = 0; filter < row->filters; filter += QUAD)
        apply_filters(row, taps, first, filter, vectors);
    return (int64_t)vectors * LANES;
}

/* A tile of one vector would wait on its own sums, so four vectors go as two and two. */
static void convolve_planes(const um_planar_row *given)
{
    const um_planar_row row = *given;
    tap_pixels taps[UM_DEEPEST_PLANAR];
    if (row.top < 0 || row.top + row.down > row.height) /* lines of padding are not gathered */
        memset(taps, 0, (size_t)(row.down * row.across * row.channels) * sizeof *taps);
    for (int64_t first = 0; first < row.count;) {
        int64_t left = um_ceil_div(row.count - first, LANES);
        first += left == 3 || left > 4 ? convolve_pixels(&row, taps, first, PIXEL_VECTORS)
                                       : convolve_pixels(&row, taps, first, 2);
    }
}

#endif

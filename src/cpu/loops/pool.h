/* One row of pooling windows, a vector of channels at a time. */
#ifndef UM_CPU_LOOPS_POOL_H
#define UM_CPU_LOOPS_POOL_H

#include <float.h>

#include "cpu/loops/vector.h"

typedef int32_t places __attribute__((vector_size(LANES * sizeof(int32_t))));

/* Declares `line`, the first pixel of each of the window's rows. */
#define FOR_WINDOW_ROWS(row) \
    for (int64_t z = (row)->deep.start; z < (row)->deep.end; z++) \
        for (int64_t y = (row)->down.start, line = (z * (row)->height + y) * (row)->width; \
             y < (row)->down.end; y++, line += (row)->width)

UM_INLINE void store_places(int32_t *to, ivec where, int64_t lanes)
{
    places narrow = __builtin_convertvector(where, places);
    if (goes_whole(lanes))
        memcpy(to, &narrow, sizeof narrow);
    else if (sizeof(T) == sizeof *to)
        store_some((T *)to, (vec)where, lanes);
    else
        memcpy(to, &narrow, (size_t)lanes * sizeof *to);
}

enum { TOGETHER = 4 }; /* vectors of channels, that share the cost of walking a window */

/* The first of a tie wins, and so does a NaN. A window in the padding has no place. `lanes` are
 * those of the last vector. */
UM_INLINE void max_window(const um_pool_row *row, int64_t j, int vectors, int64_t channel,
                          int64_t lanes)
{
    um_reach across = row->across[j];
    const T *image = (const T *)row->image + channel;
    bool is_empty = across.start >= across.end || row->down.start >= row->down.end ||
                    row->deep.start >= row->deep.end;
    int64_t corner = (row->deep.start * row->height + row->down.start) * row->width + across.start;
    /* The hardware does not see the next rows coming, since these are read by windows. */
    int64_t below = (row->down.end - row->down.start) * row->width;
    vec best[TOGETHER];
    ivec where[TOGETHER];
    UNROLL
    for (int i = 0; i < vectors; i++) {
        best[i] = splat(is_empty ? (T)(sizeof(T) == 4 ? -FLT_MAX : -DBL_MAX) : -INFINITY);
        where[i] = (ivec){0} + (lane_bits)(is_empty ? -1 : corner);
    }
    FOR_WINDOW_ROWS(row)
    for (int64_t pixel = line + across.start; pixel < line + across.end; pixel++) {
        UNROLL
        for (int64_t i = 0; i < vectors; i++) {
            const T *at = image + pixel * row->channels + i * LANES;
            vec value = load_lanes(at, i < vectors - 1 ? LANES : lanes);
            if (i * LANES % LINE == 0)
                __builtin_prefetch(at + below * row->channels, 0, 2);
            ivec wins = (value > best[i]) | (value != value); // NOLINT(misc-redundant-expression)
            best[i] = choose(wins, value, best[i]);
            where[i] = (wins & (lane_bits)pixel) | (~wins & where[i]);
        }
    }
    UNROLL
    for (int64_t i = 0, at = j * row->channels + channel; i < vectors; i++, at += LANES) {
        store_lanes((T *)row->pooled + at, best[i], i < vectors - 1 ? LANES : lanes);
        store_places(row->where + at, where[i], i < vectors - 1 ? LANES : lanes);
    }
}

static void max_pool(const um_pool_row *given)
{
    const um_pool_row row = *given;
    const int64_t several = (int64_t)TOGETHER * LANES, two = 2L * LANES;
    for (int64_t j = 0; j < row.count; j++) {
        int64_t at = 0;
        for (; at + several <= row.channels; at += several)
            max_window(&row, j, TOGETHER, at, LANES);
        for (; at + (HAS_MASKS ? LANES + 1 : two) <= row.channels; at += two)
            max_window(&row, j, 2, at, masked_lanes(um_least(row.channels - at, two) - LANES));
        for (; at < row.channels; at += LANES)
            max_window(&row, j, 1, at, um_least(row.channels - at, LANES));
    }
}

UM_INLINE T window_size(const um_pool_row *row, int64_t j)
{
    return (T)row->deep.extent * (T)row->down.extent * (T)row->across[j].extent;
}

UM_INLINE void average_window(const um_pool_row *row, int64_t j, int64_t channel, int64_t lanes)
{
    um_reach across = row->across[j];
    vec total = splat(0);
    FOR_WINDOW_ROWS(row)
    {
        vec sum = splat(0);
        for (int64_t pixel = line + across.start; pixel < line + across.end; pixel++) {
            const T *at = (const T *)row->image + pixel * row->channels + channel;
            sum += load_lanes(at, lanes);
            __builtin_prefetch(at + (across.end - across.start) * row->channels);
        }
        total += sum;
    }
    store_lanes((T *)row->pooled + j * row->channels + channel, total / window_size(row, j), lanes);
}

UM_INLINE void spread_window(const um_pool_row *row, int64_t j, int64_t channel, int64_t lanes)
{
    um_reach across = row->across[j];
    vec share =
        load_lanes((T *)row->pooled + j * row->channels + channel, lanes) / window_size(row, j);
    FOR_WINDOW_ROWS(row)
    for (int64_t pixel = line + across.start; pixel < line + across.end; pixel++) {
        T *at = (T *)row->image + pixel * row->channels + channel;
        store_lanes(at, load_lanes(at, lanes) + share, lanes);
    }
}

#define DEFINE_POOL(name, window) \
    static void name(const um_pool_row *given) \
    { \
        const um_pool_row row = *given; \
        for (int64_t j = 0; j < row.count; j++) \
            FOR_VECTORS(row.channels, window, &row, j); \
    }

DEFINE_POOL(avg_pool, average_window)
DEFINE_POOL(avg_unpool, spread_window)

static void route(const um_pool_row *row, bool reads)
{
    T *image = (T *)row->image, *pooled = (T *)row->pooled;
    const int32_t *where = row->where;
    const int64_t channels = row->channels;
    for (int64_t j = 0; j < row->count; j++, pooled += channels, where += channels)
        for (int64_t c = 0; c < channels; c++) {
            if (reads)
                pooled[c] = where[c] < 0 ? 0 : image[where[c] * channels + c];
            else if (where[c] >= 0)
                image[where[c] * channels + c] += pooled[c];
        }
}

#endif

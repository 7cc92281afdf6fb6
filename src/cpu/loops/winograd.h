/* The transforms of one tile, a vector of channels at a time. cpu/winograd.c has the method. */
#ifndef UM_CPU_LOOPS_WINOGRAD_H
#define UM_CPU_LOOPS_WINOGRAD_H

#include "cpu/loops/epilogue.h"

enum { PATCH = UM_WINOGRAD_PATCH, SMALL_PATCH = UM_SMALL_PATCH };

#define NEAR ((T)UM_WINOGRAD_NEAR)
#define FAR ((T)UM_WINOGRAD_FAR)

UM_INLINE vec plus_times(vec a, T factor, vec b)
{
    return fmadd(splat(factor), b, a);
}

/* One line of a patch becomes its values at the points 0, ±NEAR and ±FAR (or just ±1), and
 * infinity. */
UM_INLINE void line_to_points(vec *points, const vec *d, int patch)
{
    if (patch == SMALL_PATCH) {
        points[0] = d[2] - d[0];
        points[1] = d[2] + d[1];
        points[2] = d[2] - d[1];
        points[3] = d[3] - d[1];
        return;
    }
    const T product = NEAR * NEAR * FAR * FAR, sum = NEAR * NEAR + FAR * FAR;
    UNROLL
    for (int pair = 0; pair < 2; pair++) {
        const T point = pair ? FAR : NEAR, other = pair ? NEAR : FAR;
        vec even = plus_times(d[4], -other * other, d[2]);
        vec odd = plus_times(d[3], -other * other, d[1]);
        points[1 + 2 * pair] = plus_times(even, point, odd);
        points[2 + 2 * pair] = plus_times(even, -point, odd);
    }
    points[0] = plus_times(plus_times(d[4], -sum, d[2]), product, d[0]);
    points[5] = plus_times(plus_times(d[5], -sum, d[3]), product, d[1]);
}

/* Result j is the sum of each product times its point to the power j. */
UM_INLINE void points_to_line(vec *y, const vec *m, int patch)
{
    vec near_even = m[1] + m[2], near_odd = m[1] - m[2];
    if (patch == SMALL_PATCH) {
        y[0] = m[0] + near_even;
        y[1] = m[3] + near_odd;
        return;
    }
    vec far_even = m[3] + m[4], far_odd = m[3] - m[4];
    y[0] = m[0] + near_even + far_even;
    y[1] = plus_times(near_odd * NEAR, FAR, far_odd);
    y[2] = plus_times(near_even * (NEAR * NEAR), FAR * FAR, far_even);
    y[3] = plus_times(plus_times(m[5], NEAR * NEAR * NEAR, near_odd), FAR * FAR * FAR, far_odd);
}

UM_INLINE void patch_to_points(const um_winograd_tile *t, int64_t channel, bool is_whole, int patch)
{
    vec halfway[PATCH][PATCH], line[PATCH], points[PATCH];
    const int64_t lanes = masked_lanes(t->channels - channel);
    for (int64_t y = 0; y < patch; y++) {
        int64_t start = (t->top + y) * t->width + t->left;
        bool has_line = is_whole || (uint64_t)(t->top + y) < (uint64_t)t->height;
        UNROLL
        for (int64_t x = 0; x < patch; x++)
            line[x] =
                is_whole || (has_line && (uint64_t)(t->left + x) < (uint64_t)t->width)
                    ? load_lanes((const T *)t->image + (start + x) * t->channels + channel, lanes)
                    : splat(0);
        UNROLL
        for (int64_t x = patch; x < 2L * patch - 2; x++) /* what the next patch adds */
            __builtin_prefetch((const T *)t->image + (start + x) * t->channels + channel, 0, 2);
        line_to_points(points, line, patch);
        UNROLL
        for (int x = 0; x < patch; x++)
            halfway[x][y] = points[x];
    }
    T *to = (T *)t->points + channel;
    for (int x = 0; x < patch; x++) {
        line_to_points(points, halfway[x], patch);
        UNROLL
        for (int y = 0; y < patch; y++, to += t->point_stride)
            store_lanes(to, points[y], lanes);
    }
}

static void winograd_in(const um_winograd_tile *tile)
{
    const um_winograd_tile t = *tile;
    bool is_whole =
        t.top >= 0 && t.left >= 0 && t.top + PATCH <= t.height && t.left + PATCH <= t.width;
    for (int64_t channel = 0; channel < t.channels; channel += LANES) {
        if (t.patch == SMALL_PATCH)
            patch_to_points(&t, channel, false, SMALL_PATCH);
        else if (is_whole)
            patch_to_points(&t, channel, true, PATCH);
        else
            patch_to_points(&t, channel, false, PATCH);
    }
}

UM_INLINE void points_to_square(const um_winograd_tile *tile, const void *bias,
                                const um_epilogue *epilogue, int patch)
{
    const int square = patch - 2;
    const um_winograd_tile t = *tile;
    for (int64_t channel = 0; channel < t.channels; channel += LANES) {
        vec halfway[PATCH - 2][PATCH], points[PATCH], line[PATCH - 2];
        const int64_t lanes = masked_lanes(t.channels - channel);
        const T *from = (const T *)t.points + channel;
        for (int x = 0; x < patch; x++) {
            UNROLL
            for (int y = 0; y < patch; y++, from += t.point_stride)
                points[y] = load_lanes(from, lanes);
            points_to_line(line, points, patch);
            UNROLL
            for (int y = 0; y < square; y++)
                halfway[y][x] = line[y];
        }
        for (int64_t y = 0; y < um_least(square, t.height - t.top); y++) {
            T *first = (T *)t.image + ((t.top + y) * t.width + t.left) * t.channels + channel;
            UNROLL
            for (int64_t x = square; x < 2L * square; x++) /* for the next square */
                fetch_pixel(epilogue, first + x * t.channels);
            points_to_line(line, halfway[y], patch);
            UNROLL
            for (int x = 0; x < square; x++)
                line[x] += load_lanes((const T *)bias + channel, lanes);
            store_pixels(epilogue, line, square, first, t.channels, t.width - t.left, lanes);
        }
    }
}

static void winograd_out(const um_winograd_tile *tile, const void *bias,
                         const um_epilogue *epilogue)
{
    if (tile->patch == SMALL_PATCH)
        points_to_square(tile, bias, epilogue, SMALL_PATCH);
    else
        points_to_square(tile, bias, epilogue, PATCH);
}

#endif

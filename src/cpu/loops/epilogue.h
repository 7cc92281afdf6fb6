/* What a layer does to its sums while they are still in registers. */
#ifndef UM_CPU_LOOPS_EPILOGUE_H
#define UM_CPU_LOOPS_EPILOGUE_H

#include "cpu/loops/vector.h"

enum { NEIGHBOURS = 8 }; /* the most pixels that are finished together */

UM_INLINE vec clamped(const um_activation *a, vec x)
{
    return at_most(at_least(x, splat(a->low)), splat(a->high));
}

UM_INLINE vec ramp(const um_activation *a, vec x)
{
    return clamped(a, fmadd(x, splat(a->slope), splat(a->offset)));
}

UM_INLINE void fetch_pixel(const um_epilogue *e, const T *place)
{
    __builtin_prefetch(place, 1, 2);
    if (e && e->residual)
        __builtin_prefetch((const T *)e->residual + (place - (const T *)e->result), 0, 2);
}

UM_INLINE void activate(const um_activation *a, vec *sums, int count)
{
    if (a->form == UM_CLAMP) {
        UNROLL
        for (int i = 0; i < count; i++)
            sums[i] = clamped(a, sums[i]);
    } else if (a->form == UM_RAMP) {
        UNROLL
        for (int i = 0; i < count; i++)
            sums[i] = ramp(a, sums[i]);
    } else if (a->form == UM_GATED) {
        UNROLL
        for (int i = 0; i < count; i++)
            sums[i] = fmadd(sums[i], ramp(a, sums[i]), splat(a->shift));
    } else if (a->form == UM_LEAKY) {
        UNROLL
        for (int i = 0; i < count; i++)
            sums[i] = choose(sums[i] < 0, sums[i] * a->slope, sums[i]);
    }
}

/* Finishes `count` vectors, which are bound for these places. `e` may be NULL. */
UM_INLINE void finish_sums(const um_epilogue *e, vec *sums, T *const *places, int count,
                           int64_t lanes)
{
    if (!e)
        return;
    if (e->residual) {
        UNROLL
        for (int i = 0; i < count; i++)
            sums[i] += load_lanes((const T *)e->residual + (places[i] - (T *)e->result), lanes);
    }
    activate(&e->activation, sums, count);
}

/* Finishes and stores a vector for each of `count` neighbouring pixels, of which the image has only
 * so many `left`. The others are aimed at the first, which is stored last. */
UM_INLINE void store_pixels(const um_epilogue *e, vec *sums, int count, T *first, int64_t channels,
                            int64_t left, int64_t lanes)
{
    T *places[NEIGHBOURS];
    UNROLL
    for (int i = 0; i < count; i++)
        places[i] = first + (i < left ? i : 0) * channels;
    finish_sums(e, sums, places, count, lanes);
    UNROLL
    for (int i = count - 1; i >= 0; i--)
        store_lanes(places[i], sums[i], lanes);
}

#endif

/* Pooling and its gradients. A thread makes PACK channels of one pixel, so a gradient gathers from
 * the windows that cover its pixel, and needs no atomics. */
#include "gpu/kernels/digits.h"
#include "gpu/kernels/images.h"
#include "gpu/kernels/packs.h"

DEFINE_PACK(places, int32_t)

typedef struct {
    int start, end;
} span;

/* A thread's pixel, and the box of the other image that it reads. */
typedef struct {
    int64_t base;   /* of its channels in the other image's first pixel, in vectors */
    int64_t number; /* within its sample */
    int at[UM_AXES], size[UM_AXES];
    span spans[UM_AXES];
} reading;

/* As um_reach_of, but it may reach into the padding. */
FUNCTION void window_of(const um_pool_shape *s, int axis, int64_t window, int64_t *start,
                        int64_t *end)
{
    um_pool_axis a = s->axes[axis];
    if (s->adaptive) {
        *start = over(window * a.size.count, a.windows);
        *end = over((window + 1) * a.size.count - 1, a.windows) + 1;
    } else {
        *start = window * a.stride.count - a.before;
        *end = LEAST(*start + a.taps, a.size.count + a.before);
    }
}

FUNCTION span clipped(int64_t start, int64_t end, int64_t size)
{
    span s = {(int)LEAST(MOST(start, 0), size), (int)MOST(LEAST(end, size), 0)};
    return s;
}

FUNCTION span pixels_in(const um_pool_shape *s, int axis, int64_t window)
{
    int64_t start, end;
    window_of(s, axis, window, &start, &end);
    return clipped(start, end, s->axes[axis].size.count);
}

FUNCTION span windows_over(const um_pool_shape *s, int axis, int64_t pixel)
{
    um_pool_axis a = s->axes[axis];
    if (s->adaptive)
        return clipped(over(pixel * a.windows.count, a.size),
                       over((pixel + 1) * a.windows.count - 1, a.size) + 1, a.windows.count);
    pixel += a.before;
    return clipped(pixel < a.taps ? 0 : over(pixel - a.taps, a.stride) + 1,
                   over(pixel, a.stride) + 1, a.windows.count);
}

/* What a window's average divides by along an axis. */
FUNCTION T extent_of(const um_pool_shape *s, int axis, int64_t window)
{
    int64_t start, end;
    window_of(s, axis, window, &start, &end);
    span inside = clipped(start, end, s->axes[axis].size.count);
    return (T)MOST(s->exclusive ? inside.end - inside.start : end - start, 1);
}

FUNCTION reading reading_of(const um_pool_shape *s, int64_t task, bool reads_pooled)
{
    reading r;
    int64_t vector = peel(&task, s->vectors), inner = 1, area = 1;
    r.number = 0;
    UNROLL
    for (int axis = 0; axis < UM_AXES; axis++) {
        um_pool_axis a = s->axes[axis];
        um_radix own = reads_pooled ? a.size : a.windows;
        r.at[axis] = (int)peel(&task, own);
        r.number += r.at[axis] * inner;
        r.size[axis] = (int)(reads_pooled ? a.windows.count : a.size.count);
        r.spans[axis] =
            reads_pooled ? windows_over(s, axis, r.at[axis]) : pixels_in(s, axis, r.at[axis]);
        inner *= own.count;
        area *= r.size[axis];
    }
    r.base = task * area * s->vectors.count + vector;
    return r;
}

/* Declares x, y and z. */
#define FOR_BOX(r) \
    for (int z = (r).spans[2].start; z < (r).spans[2].end; z++) \
        for (int y = (r).spans[1].start; y < (r).spans[1].end; y++) \
            for (int x = (r).spans[0].start; x < (r).spans[0].end; x++)

FUNCTION int number_of(const reading *r, int x, int y, int z)
{
    return (z * r->size[1] + y) * r->size[0] + x;
}

FUNCTION pack stored(const T *values)
{
    pack result;
    FOR_PACK (lane)
        result.at[lane] = put(values[lane]);
    return result;
}

/* The first of a tie wins, and so does a NaN. A window in the padding has no place. */
FUNCTION void maximum(GLOBAL pack *out, GLOBAL places *where, GLOBAL const pack *image,
                      um_pool_shape s, int64_t count)
{
    FOR_EACH (task, count) {
        reading r = reading_of(&s, task, false);
        T best[PACK];
        places chosen;
        FOR_PACK (lane) {
            best[lane] = sizeof(T) == 4 ? -FLT_MAX : (T)-DBL_MAX;
            chosen.at[lane] = -1;
        }
        FOR_BOX (r) {
            int pixel = number_of(&r, x, y, z);
            pack values = image[r.base + pixel * s.vectors.count];
            FOR_PACK (lane) {
                T value = get(values.at[lane]);
                bool wins = (value > best[lane]) | (value != value) | (chosen.at[lane] < 0);
                best[lane] = wins ? value : best[lane];
                chosen.at[lane] = wins ? pixel : chosen.at[lane];
            }
        }
        out[task] = stored(best);
        where[task] = chosen;
    }
}

FUNCTION void average(GLOBAL pack *out, GLOBAL const places *none, GLOBAL const pack *image,
                      um_pool_shape s, int64_t count)
{
    FOR_EACH (task, count) {
        reading r = reading_of(&s, task, false);
        T sums[PACK] = {0};
        FOR_BOX (r) {
            pack values = image[r.base + number_of(&r, x, y, z) * s.vectors.count];
            FOR_PACK (lane)
                sums[lane] += get(values.at[lane]);
        }
        T size = extent_of(&s, 2, r.at[2]) * extent_of(&s, 1, r.at[1]) * extent_of(&s, 0, r.at[0]);
        FOR_PACK (lane)
            sums[lane] /= size;
        out[task] = stored(sums);
    }
}

FUNCTION void spread(GLOBAL pack *out, GLOBAL const places *none, GLOBAL const pack *pooled,
                     um_pool_shape s, int64_t count)
{
    FOR_EACH (task, count) {
        reading r = reading_of(&s, task, true);
        T sums[PACK] = {0};
        FOR_BOX (r) {
            pack values = pooled[r.base + number_of(&r, x, y, z) * s.vectors.count];
            T share = 1 / (extent_of(&s, 2, z) * extent_of(&s, 1, y) * extent_of(&s, 0, x));
            FOR_PACK (lane)
                sums[lane] += get(values.at[lane]) * share;
        }
        out[task] = stored(sums);
    }
}

/* Adds each value at the place that `maximum` chose. */
FUNCTION void route(GLOBAL pack *out, GLOBAL const places *where, GLOBAL const pack *pooled,
                    um_pool_shape s, int64_t count)
{
    FOR_EACH (task, count) {
        reading r = reading_of(&s, task, true);
        T sums[PACK] = {0};
        FOR_BOX (r) {
            int64_t at = r.base + number_of(&r, x, y, z) * s.vectors.count;
            pack values = pooled[at];
            places chosen = where[at];
            FOR_PACK (lane)
                sums[lane] += chosen.at[lane] == (int)r.number ? get(values.at[lane]) : 0;
        }
        out[task] = stored(sums);
    }
}

/* Reads from those places. */
FUNCTION void pick(GLOBAL pack *out, GLOBAL const places *where, GLOBAL const pack *image,
                   um_pool_shape s, int64_t count)
{
    FOR_EACH (task, count) {
        reading r = reading_of(&s, task, false);
        places chosen = where[task];
        FOR_PACK (lane) {
            int pixel = chosen.at[lane];
            out[task].at[lane] = pixel < 0 ? 0 : image[r.base + pixel * s.vectors.count].at[lane];
        }
    }
}

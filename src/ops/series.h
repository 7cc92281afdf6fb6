/* Tensors whose element i is a function of i, for the CPU and the GPU alike. Each is worked out as
 * an int64 or a double, and rounded once. */
#ifndef UM_OPS_SERIES_H
#define UM_OPS_SERIES_H

#include <math.h>

#include "base/random.h"

/* The first two are of integers. */
enum { UM_COUNTS, UM_RANDINT, UM_STEPS, UM_LINSPACE, UM_UNIFORM, UM_NORMAL };

typedef struct {
    int64_t kind, count;
    int64_t first, step; /* the step of UM_RANDINT is its span */
    double a, b;
    um_stream stream;
} um_series;

/* For a call of arange, linspace, uniform, normal or randint. It takes a stream if it needs one. */
struct um_call;
bool um_series_of(const struct um_call *call, um_series *series);

static inline int64_t um_series_integer(const um_series *s, int64_t i)
{
    uint64_t step = (uint64_t)s->step;
    uint64_t offset =
        s->kind == UM_COUNTS ? (uint64_t)i * step : um_draw_below(s->stream, (uint64_t)i, step);
    return (int64_t)((uint64_t)s->first + offset);
}

/* Each half counts from its own end, so both ends are exact. */
static inline double um_evenly_spaced(const um_series *s, int64_t i)
{
    int64_t last = s->count - 1;
    if (i == 0 || i == last)
        return i == 0 ? s->a : s->b;
    double step = (s->b - s->a) / (double)last;
    return i < s->count / 2 ? s->a + step * (double)i : s->b - step * (double)(last - i);
}

static inline double um_series_real(const um_series *s, int64_t i)
{
    if (s->kind <= UM_LINSPACE)
        return s->kind == UM_STEPS ? s->a + (double)i * s->b : um_evenly_spaced(s, i);
    uint64_t bits[2];
    um_philox(s->stream, (uint64_t)i, bits);
    if (s->kind == UM_UNIFORM)
        return s->a + (s->b - s->a) * um_unit_interval(bits[0]);
    double radius = sqrt(-2 * log(1 - um_unit_interval(bits[0]))); /* Box and Muller's method */
    return s->a + s->b * radius * cos(2 * M_PI * um_unit_interval(bits[1]));
}

/* A uniform draw that its dtype has rounded up to the high end is replaced by the low one. */
static inline bool um_overshoots(const um_series *s, double rounded)
{
    return s->a < s->b && rounded >= s->b;
}

#endif

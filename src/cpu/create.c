/* Fills, ranges and random numbers. */
#include <math.h>

#include "base/random.h"
#include "cpu/cpu.h"

static bool run_empty(const um_call *call)
{
    (void)call;
    return true;
}

static bool run_full(const um_call *call)
{
    um_tensor *value = call->in[call->n_in - 1];
    if (value->shape.rank > 0 && !(value = um_reshape(value, UM_NO_INTS)))
        return false;
    um_cpu_assign(call->out[0], value);
    return true;
}

/* A tensor whose i-th element is a function of i, worked out as an int64 or a double and rounded
 * once. */
typedef union {
    int64_t integer;
    double real;
} wide;

typedef struct series {
    wide (*element)(const struct series *series, int64_t i);
    bool integral;
    wide a, b;
    um_stream stream;
    um_tensor *out;
} series;

static void write_series(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const series *s = context;
    wide tile[UM_TILE];
    for (; begin < end; begin += UM_TILE) {
        int64_t count = um_least(UM_TILE, end - begin);
        for (int64_t i = 0; i < count; i++)
            tile[i] = s->element(s, begin + i);
        um_convert((char *)um_data(s->out) + begin * um_itemsize(s->out->dtype), s->out->dtype,
                   tile, s->integral ? UM_INT64 : UM_FLOAT64, count);
    }
}

static bool run_series(const um_call *call, series s)
{
    s.out = call->out[0];
    um_parallel(s.out->numel, UM_GRAIN / 8, write_series, &s);
    return true;
}

static wide count_integers(const series *s, int64_t i)
{
    return (wide){.integer = s->a.integer + i * s->b.integer};
}

static wide count_reals(const series *s, int64_t i)
{
    return (wide){.real = s->a.real + (double)i * s->b.real};
}

static bool run_arange(const um_call *call)
{
    um_scalar start, step;
    if (!um_scalar_of(call->in[0], &start) || !um_scalar_of(call->in[2], &step))
        return false;
    if (start.integral && step.integral)
        return run_series(call, (series){count_integers, true, .a.integer = start.integer,
                                         .b.integer = step.integer});
    return run_series(call, (series){count_reals, .a.real = start.real, .b.real = step.real});
}

/* Each half counts from its own end, so both ends are exact. */
static wide interpolate(const series *s, int64_t i)
{
    int64_t last = s->out->numel - 1;
    if (i == 0 || i == last)
        return i == 0 ? s->a : s->b;
    double step = (s->b.real - s->a.real) / (double)last;
    return (wide){.real = i < s->out->numel / 2 ? s->a.real + step * (double)i
                                                : s->b.real - step * (double)(last - i)};
}

static bool run_linspace(const um_call *call)
{
    return run_series(
        call, (series){interpolate, .a.real = call->attr[0].real, .b.real = call->attr[1].real});
}

/* A value that rounding to the dtype would carry up to `high` wraps to `low`. */
static wide draw_uniform(const series *s, int64_t i)
{
    uint64_t bits[2];
    um_philox(s->stream, (uint64_t)i, bits);
    double value = s->a.real + (s->b.real - s->a.real) * um_unit_interval(bits[0]);
    wide rounded;
    um_convert(&rounded, s->out->dtype, &value, UM_FLOAT64, 1);
    bool overshoots =
        s->a.real < s->b.real && um_scalar_load(s->out->dtype, &rounded).real >= s->b.real;
    return overshoots ? s->a : (wide){.real = value};
}

/* Box and Muller's method. */
static wide draw_normal(const series *s, int64_t i)
{
    uint64_t bits[2];
    um_philox(s->stream, (uint64_t)i, bits);
    double radius = sqrt(-2 * log(1 - um_unit_interval(bits[0])));
    return (wide){.real =
                      s->a.real + s->b.real * radius * cos(2 * M_PI * um_unit_interval(bits[1]))};
}

static wide draw_integer(const series *s, int64_t i)
{
    uint64_t low = (uint64_t)s->a.integer, span = (uint64_t)s->b.integer - low;
    return (wide){.integer = (int64_t)(low + um_draw_below(s->stream, (uint64_t)i, span))};
}

static bool run_real_draw(const um_call *call, wide (*draw)(const series *, int64_t))
{
    return run_series(call,
                      (series){draw, .a.real = call->attr[2].real, .b.real = call->attr[3].real,
                               .stream = um_next_stream((uint64_t)call->attr[4].integer)});
}

static bool run_uniform(const um_call *call)
{
    return run_real_draw(call, draw_uniform);
}

static bool run_normal(const um_call *call)
{
    return run_real_draw(call, draw_normal);
}

static bool run_randint(const um_call *call)
{
    return run_series(call,
                      (series){draw_integer, true, .a.integer = call->attr[2].integer,
                               .b.integer = call->attr[3].integer, .stream = um_next_stream(0)});
}

const um_cpu_entry um_cpu_create[] = {
    {"empty", run_empty},   {"full", run_full},         {"full_like", run_full},
    {"arange", run_arange}, {"linspace", run_linspace}, {"uniform", run_uniform},
    {"normal", run_normal}, {"randint", run_randint},   {0},
};

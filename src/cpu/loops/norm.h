/* The passes of the norms. Moments are taken about a value of the data, so they do not cancel. */
#ifndef UM_CPU_LOOPS_NORM_H
#define UM_CPU_LOOPS_NORM_H

#include "cpu/loops/fold.h"

enum { NORM_ROWS = 16 }; /* summed in registers at a time */

UM_INLINE void sum_vector(T *sums, const um_pixels *p, bool has_grad, int64_t first,
                          int64_t channel, int64_t lanes)
{
    const T *x = (const T *)p->x + channel;
    const int count = has_grad ? 4 : 2;
    vec origin = load_lanes(x, lanes), totals[4] = {{0}};
    for (int64_t row = first; row < um_least(first + NORM_ROWS, p->rows); row++) {
        vec d = load_lanes(x + row * p->channels, lanes) - origin;
        totals[0] += d;
        /* The hardware does not see the next rows coming, since these are read by columns. */
        int64_t ahead =
            (first + NORM_ROWS) * p->channels + channel * NORM_ROWS + (row - first) * LANES;
        __builtin_prefetch((const T *)p->x + ahead);
        totals[1] = fmadd(d, d, totals[1]);
        if (has_grad) {
            vec grad = load_lanes((const T *)p->grad + row * p->channels + channel, lanes);
            __builtin_prefetch((const T *)p->grad + ahead);
            totals[2] += grad;
            totals[3] = fmadd(grad, d, totals[3]);
        }
    }
    UNROLL
    for (int64_t k = 0; k < count; k++) {
        T *sum = sums + k * p->channels + channel;
        store_lanes(sum, load_lanes(sum, lanes) + totals[k], lanes);
    }
}

static void sum_channels(void *sums, const um_pixels *pixels)
{
    const um_pixels p = *pixels;
    memset(sums, 0, (size_t)(4 * p.channels) * sizeof(T));
    for (int64_t first = 0; first < p.rows; first += NORM_ROWS) {
        if (p.grad)
            FOR_VECTORS(p.channels, sum_vector, sums, &p, true, first);
        else
            FOR_VECTORS(p.channels, sum_vector, sums, &p, false, first);
    }
}

UM_INLINE vec vector_at(const char *row, int64_t offset, int64_t lanes)
{
    return load_lanes((const T *)row + offset, lanes);
}

UM_INLINE void rescale_vector(T *out, const um_pixels *p, const um_rescaling *by, bool has_grad,
                              int64_t start, int64_t channel, int64_t lanes)
{
    vec centred = vector_at(p->x, start + channel, lanes) - vector_at(by->centre, channel, lanes);
    vec value =
        fmadd(centred, vector_at(by->scale, channel, lanes), vector_at(by->shift, channel, lanes));
    if (has_grad)
        value = fmadd(vector_at(p->grad, start + channel, lanes),
                      vector_at(by->pull, channel, lanes), value);
    store_lanes(out + start + channel, value, lanes);
}

static void rescale_channels(void *out, const um_pixels *pixels, const um_rescaling *rescaling)
{
    const um_pixels p = *pixels;
    const um_rescaling by = *rescaling;
    for (int64_t start = 0; start < p.rows * p.channels; start += p.channels) {
        if (p.grad)
            FOR_VECTORS(p.channels, rescale_vector, out, &p, &by, true, start);
        else
            FOR_VECTORS(p.channels, rescale_vector, out, &p, &by, false, start);
    }
}

/* A row's mean and inverse deviation, and running sums over it. */
typedef struct {
    um_norm_row row;
    vec mean, scale, sums[2];
} row_pass;

UM_INLINE vec centred_at(const row_pass *r, int64_t offset, int64_t lanes)
{
    const T *x = (const T *)r->row.x + offset;
    return (lanes >= LANES ? load(x) : load_some(x, lanes, r->mean[0])) - r->mean;
}

/* Alternating between the two sums halves the wait for each. */
UM_INLINE void add_squares(row_pass *r, int64_t offset, int64_t lanes)
{
    vec d = centred_at(r, offset, lanes), sum = fmadd(d, d, r->sums[0]);
    r->sums[0] = r->sums[1];
    r->sums[1] = sum;
}

UM_INLINE row_pass measure_row(const um_norm_row *row)
{
    T width = (T)row->width;
    row_pass r = {*row, .mean = splat(fold_as(UM_FOLD_SUM, (const T *)row->x, row->width) / width)};
    FOR_VECTORS(row->width, add_squares, &r);
    T variance = fold_lanes(UM_FOLD_SUM, r.sums[0] + r.sums[1]) / width;
    r.scale = splat(1 / sqrt(variance + (T)row->epsilon));
    r.sums[0] = r.sums[1] = splat(0);
    return r;
}

UM_INLINE void write_normalised(const row_pass *r, int64_t offset, int64_t lanes)
{
    store_lanes((T *)r->row.out + offset,
                fmadd(centred_at(r, offset, lanes) * r->scale,
                      vector_at(r->row.weight, offset, lanes),
                      vector_at(r->row.bias, offset, lanes)),
                lanes);
}

static void layer_norm(const um_norm_row *row)
{
    row_pass r = measure_row(row);
    FOR_VECTORS(row->width, write_normalised, &r);
}

UM_INLINE void add_gradients(row_pass *r, int64_t offset, int64_t lanes)
{
    vec unit = centred_at(r, offset, lanes) * r->scale,
        grad = vector_at(r->row.grad, offset, lanes);
    vec weighted = grad * vector_at(r->row.weight, offset, lanes);
    r->sums[0] += weighted;
    r->sums[1] = fmadd(weighted, unit, r->sums[1]);
    T *of_weight = (T *)r->row.sums + offset, *of_bias = of_weight + r->row.width;
    store_lanes(of_weight, fmadd(grad, unit, load_lanes(of_weight, lanes)), lanes);
    store_lanes(of_bias, grad + load_lanes(of_bias, lanes), lanes);
}

UM_INLINE void write_gradient(const row_pass *r, int64_t offset, int64_t lanes)
{
    vec weighted = vector_at(r->row.grad, offset, lanes) * vector_at(r->row.weight, offset, lanes);
    vec pulled = fmadd(centred_at(r, offset, lanes) * r->scale, r->sums[1], r->sums[0]);
    store_lanes((T *)r->row.out + offset, (weighted - pulled) * r->scale, lanes);
}

static void layer_norm_gradients(const um_norm_row *row)
{
    row_pass r = measure_row(row);
    FOR_VECTORS(row->width, add_gradients, &r);
    for (int k = 0; k < 2; k++)
        r.sums[k] = splat(fold_lanes(UM_FOLD_SUM, r.sums[k]) / (T)row->width);
    FOR_VECTORS(row->width, write_gradient, &r);
}

#endif

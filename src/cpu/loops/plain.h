/* Scalar loops: those that gain nothing from vectors, and all of them for integers and complex. */
#ifndef UM_CPU_LOOPS_PLAIN_H
#define UM_CPU_LOOPS_PLAIN_H

#include "cpu/loops/element.h"

/* Whether `next` takes the place of `best`. The first NaN does, and then stays. */
UM_INLINE bool beats(um_fold kind, T next, T best)
{
    (void)kind, (void)next, (void)best;
    return BY_KIND(kind == UM_FOLD_MAX ? next > best : next < best,
                   !isnan(best) && !(kind == UM_FOLD_MAX ? next <= best : next >= best), false);
}

UM_INLINE T combine(um_fold kind, T a, T b)
{
    return kind == UM_FOLD_SUM ? a + b : kind == UM_FOLD_PROD ? a * b : beats(kind, b, a) ? b : a;
}

/* Calls a function with `kind` as a constant, so that each kind gets its own loop. */
#define FOR_KIND(kind, function, ...) \
    ((kind) == UM_FOLD_SUM    ? function(UM_FOLD_SUM, __VA_ARGS__) \
     : (kind) == UM_FOLD_PROD ? function(UM_FOLD_PROD, __VA_ARGS__) \
     : (kind) == UM_FOLD_MAX  ? function(UM_FOLD_MAX, __VA_ARGS__) \
                              : function(UM_FOLD_MIN, __VA_ARGS__))

UM_INLINE T fold_scalars(um_fold kind, const T *in, int64_t count, int64_t stride)
{
    T total = in[0];
    for (int64_t i = 1; i < count; i++)
        total = combine(kind, total, in[i * stride]);
    return total;
}

static int64_t find_extreme(um_fold kind, const void *elements, int64_t count, int64_t stride)
{
    const T *in = elements;
    int64_t place = 0;
    for (int64_t i = 1; i < count; i++)
        if (beats(kind, in[i * stride], in[place * stride]))
            place = i;
    return place;
}

static void divide(void *out, const void *in, double divisor, int64_t count)
{
    UM_NO_OVERLAP
    for (int64_t i = 0; i < count; i++) {
        T a = ((const T *)in)[i];
        ((T *)out)[i] =
            BY_KIND(divisor == (double)(T)divisor ? a / (T)divisor : (T)((double)a / divisor),
                    a / (T)divisor, a / divisor);
    }
}

#if !IS_REAL

static void fold(um_fold kind, void *out, const void *in, int64_t count)
{
    *(T *)out = FOR_KIND(kind, fold_scalars, in, count, 1);
}

UM_INLINE void fold_rows_as(um_fold kind, T *restrict out, const T *restrict in, int64_t rows,
                            int64_t stride, int64_t width)
{
    memcpy(out, in, (size_t)width * sizeof(T));
    for (int64_t row = 1; row < rows; row++)
        for (int64_t i = 0; i < width; i++)
            out[i] = combine(kind, out[i], in[row * stride + i]);
}

static void fold_rows(um_fold kind, void *out, const void *in, int64_t rows, int64_t stride,
                      int64_t width)
{
    FOR_KIND(kind, fold_rows_as, out, in, rows, stride, width);
}

static void gemm(const um_gemm *p, void *scratch)
{
    (void)scratch;
    const T *a = (const T *)p->a, *b = (const T *)p->b;
    for (int64_t i = 0; i < p->rows; i++) {
        T *c = (T *)p->c + i * p->c_row;
        for (int64_t j = 0; j < p->columns; j++)
            c[j] = p->bias ? ((const T *)p->bias)[j] : 0;
        for (int64_t k = 0; k < p->depth; k++)
            for (int64_t j = 0; j < p->columns; j++)
                c[j] += a[i * p->a_row + k * p->a_depth] * b[k * p->b_depth + j * p->b_column];
    }
}

#endif
#endif

/* Vector reductions. */
#ifndef UM_CPU_LOOPS_FOLD_H
#define UM_CPU_LOOPS_FOLD_H

#include "cpu/loops/plain.h"
#include "cpu/loops/vector.h"

enum { CHAINS = 4, ROW_GROUP = 8 };

UM_INLINE vec combine_vectors(um_fold kind, vec a, vec b)
{
    if (kind == UM_FOLD_SUM || kind == UM_FOLD_PROD)
        return kind == UM_FOLD_SUM ? a + b : a * b;
    ivec is_nan = b != b; // NOLINT(misc-redundant-expression)
    return choose(is_nan, b, kind == UM_FOLD_MAX ? at_least(a, b) : at_most(a, b));
}

UM_INLINE T neutral(um_fold kind)
{
    return kind == UM_FOLD_SUM    ? 0
           : kind == UM_FOLD_PROD ? 1
           : kind == UM_FOLD_MAX  ? -INFINITY
                                  : INFINITY;
}

UM_INLINE T fold_lanes(um_fold kind, vec v)
{
    UNROLL
    for (int half = LANES / 2; half > 0; half /= 2) {
        vec other = v;
        UNROLL
        for (int i = 0; i < LANES; i++)
            other[i] = v[i ^ half];
        v = combine_vectors(kind, v, other);
    }
    return v[0];
}

/* Each chain takes at most 32 elements before it joins the total, which bounds rounding error. */
UM_INLINE T fold_as(um_fold kind, const T *in, int64_t count)
{
    /* Adding lanes in pairs rounds less than a running sum, even where they fill no vector. */
    if (count < LANES && count < 8)
        return fold_scalars(kind, in, count, 1);
    const int64_t stride = (int64_t)CHAINS * LANES;
    vec total = splat(neutral(kind));
    int64_t i = 0;
    while (i + stride <= count) {
        vec chains[CHAINS];
        UNROLL
        for (int64_t k = 0; k < CHAINS; k++)
            chains[k] = load(in + i + k * LANES);
        int64_t end = um_least(i + 32 * stride, count);
        for (i += stride; i + stride <= end; i += stride) {
            UNROLL
            for (int64_t k = 0; k < CHAINS; k++)
                chains[k] = combine_vectors(kind, chains[k], load(in + i + k * LANES));
        }
        total = combine_vectors(kind, total,
                                combine_vectors(kind, combine_vectors(kind, chains[0], chains[1]),
                                                combine_vectors(kind, chains[2], chains[3])));
    }
    for (; i + LANES <= count; i += LANES)
        total = combine_vectors(kind, total, load(in + i));
    if (i < count)
        total = combine_vectors(kind, total, load_some(in + i, count - i, neutral(kind)));
    return fold_lanes(kind, total);
}

static void fold(um_fold kind, void *out, const void *in, int64_t count)
{
    *(T *)out = FOR_KIND(kind, fold_as, in, count);
}

UM_INLINE vec fold_column(um_fold kind, const T *out, const T *in, int64_t rows, int64_t stride,
                          bool continues)
{
    vec total = load(in);
    for (int64_t row = 1; row < rows; row++)
        total = combine_vectors(kind, total, load(in + row * stride));
    return continues ? combine_vectors(kind, load(out), total) : total;
}

/* The last vector overlaps the one before, so it is worked out before any is stored. */
UM_INLINE void fold_group(um_fold kind, T *out, const T *in, int64_t rows, int64_t stride,
                          int64_t width, bool continues)
{
    int64_t last = width - LANES;
    vec end = fold_column(kind, out + last, in + last, rows, stride, continues);
    for (int64_t i = 0; i < last; i += LANES)
        store(out + i, fold_column(kind, out + i, in + i, rows, stride, continues));
    store(out + last, end);
}

/* A few rows at a time across the whole width, which reads memory as a few plain streams. */
UM_INLINE void fold_rows_as(um_fold kind, T *out, const T *in, int64_t rows, int64_t stride,
                            int64_t width)
{
    if (width < LANES) {
        for (int64_t i = 0; i < width; i++)
            out[i] = fold_scalars(kind, in + i, rows, stride);
        return;
    }
    int64_t row = (rows - 1) % ROW_GROUP + 1;
    fold_group(kind, out, in, row, stride, width, false);
    for (; row < rows; row += ROW_GROUP)
        fold_group(kind, out, in + row * stride, ROW_GROUP, stride, width, true);
}

static void fold_rows(um_fold kind, void *out, const void *in, int64_t rows, int64_t stride,
                      int64_t width)
{
    FOR_KIND(kind, fold_rows_as, out, in, rows, stride, width);
}

#endif

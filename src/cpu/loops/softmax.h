/* One row of softmax and its kin. The row stays in cache between its passes. */
#ifndef UM_CPU_LOOPS_SOFTMAX_H
#define UM_CPU_LOOPS_SOFTMAX_H

#include "cpu/loops/fold.h"
#include "cpu/loops/transcend.h"

/* It may pass over a NaN, which spoils the sum anyway. */
UM_INLINE T peak_of_row(const T *in, int64_t count)
{
    vec even = splat(-INFINITY), odd = even;
    int64_t i = 0;
    for (; i + 2L * LANES <= count; i += 2L * LANES) {
        even = at_least(even, load(in + i));
        odd = at_least(odd, load(in + i + LANES));
    }
    for (; i < count; i += LANES)
        even = at_least(even, load_some(in + i, count - i, -INFINITY));
    return fold_lanes(UM_FOLD_MAX, at_least(even, odd));
}

/* The sum of exp(in - peak), whose terms go to `out` if there is one. Memory is idle meanwhile, so
 * it fetches the next row. */
UM_INLINE T sum_exps(T *out, const T *in, int64_t count, T peak)
{
    vec total = splat(0);
    int64_t i = 0;
    while (i + LANES <= count) {
        vec block = splat(0);
        for (int64_t end = um_least(i + 2048, count); i + LANES <= end; i += LANES) {
            vec term = exp_of_negative(load(in + i) - peak);
            block += term;
            __builtin_prefetch(in + count + i);
            if (out) {
                __builtin_prefetch(out + count + i, 1);
                store(out + i, term);
            }
        }
        total += block;
    }
    if (i < count) {
        vec term = exp_of_negative(load_some(in + i, count - i, -INFINITY) - peak);
        total += term;
        if (out)
            store_some(out + i, term, count - i);
    }
    return fold_lanes(UM_FOLD_SUM, total);
}

UM_INLINE void scale_vector(T *row, T scale, int64_t offset, int64_t lanes)
{
    store_lanes(row + offset, load_lanes(row + offset, lanes) * scale, lanes);
}

static __attribute__((nonnull)) void softmax(void *results, const void *in, int64_t count)
{
    T *out = results, scale = 1 / sum_exps(out, in, count, peak_of_row(in, count));
    FOR_VECTORS(count, scale_vector, out, scale);
}

/* The peak is subtracted first: added to the logarithm, a large one would swallow it. */
static void log_softmax(void *out, const void *in, int64_t count)
{
    T peak = peak_of_row(in, count), log_total = log(sum_exps(NULL, in, count, peak));
    UM_NO_OVERLAP
    for (int64_t i = 0; i < count; i++)
        ((T *)out)[i] = ((const T *)in)[i] - peak - log_total;
}

static double cross_entropy(const void *in, int64_t count, int64_t label)
{
    T peak = peak_of_row(in, count);
    return log(sum_exps(NULL, in, count, peak)) - (((const T *)in)[label] - peak);
}

#endif

/* One row of softmax and its kin. The row stays in cache between its passes. */
#ifndef UM_CPU_LOOPS_SOFTMAX_H
#define UM_CPU_LOOPS_SOFTMAX_H

#include "cpu/loops/fold.h"
#include "cpu/loops/transcend.h"

/* The sum of exp(in - peak), whose terms go to `out` if there is one. */
UM_INLINE T sum_exps(T *out, const T *in, int64_t count, T peak)
{
    vec total = splat(0);
    int64_t i = 0;
    while (i + LANES <= count) {
        vec block = splat(0);
        for (int64_t end = um_least(i + 2048, count); i + LANES <= end; i += LANES) {
            vec term = exp_of_negative(load(in + i) - peak);
            block += term;
            if (out)
                store(out + i, term);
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

static __attribute__((nonnull)) void softmax(void *results, const void *in, int64_t count)
{
    T *out = results, scale = 1 / sum_exps(out, in, count, fold_as(UM_FOLD_MAX, in, count));
    for (int64_t i = 0; i < count; i++)
        out[i] *= scale;
}

/* The peak is subtracted first: added to the logarithm, a large one would swallow it. */
static void log_softmax(void *out, const void *in, int64_t count)
{
    T peak = fold_as(UM_FOLD_MAX, in, count), log_total = log(sum_exps(NULL, in, count, peak));
    UM_NO_OVERLAP
    for (int64_t i = 0; i < count; i++)
        ((T *)out)[i] = ((const T *)in)[i] - peak - log_total;
}

static double cross_entropy(const void *in, int64_t count, int64_t label)
{
    T peak = fold_as(UM_FOLD_MAX, in, count);
    return log(sum_exps(NULL, in, count, peak)) - (((const T *)in)[label] - peak);
}

#endif

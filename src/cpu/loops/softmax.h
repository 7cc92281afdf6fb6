/* Softmax and its kin. A row stays in cache between its passes. */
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
 * it fetches what lies `ahead`. */
UM_INLINE T sum_exps(T *out, const T *in, int64_t count, T peak, int64_t ahead)
{
    vec total = splat(0);
    int64_t i = 0;
    while (i + LANES <= count) {
        vec block = splat(0);
        for (int64_t end = um_least(i + 2048, count); i + LANES <= end; i += LANES) {
            vec term = exp_of_negative(load(in + i) - peak);
            block += term;
            __builtin_prefetch(in + ahead + i);
            if (out) {
                __builtin_prefetch(out + ahead + i, 1);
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

enum { SHORT_ROW = 256, SHORT_ROWS_AT_ONCE = 16 };

/* Each pass over a row waits for the end of the one before, so short rows take each pass together.
 */
static __attribute__((nonnull)) void softmax(void *results, const void *elements, int64_t rows,
                                             int64_t count)
{
    const int64_t group = count <= SHORT_ROW ? SHORT_ROWS_AT_ONCE : 1;
    for (int64_t first = 0; first < rows; first += group) {
        T *out = (T *)results + first * count, peaks[SHORT_ROWS_AT_ONCE], sums[SHORT_ROWS_AT_ONCE];
        const T *in = (const T *)elements + first * count;
        const int64_t n = um_least(group, rows - first);
        for (int64_t i = 0; i < n; i++)
            peaks[i] = peak_of_row(in + i * count, count);
        for (int64_t i = 0; i < n; i++)
            sums[i] = sum_exps(out + i * count, in + i * count, count, peaks[i], group * count);
        for (int64_t i = 0; i < n; i++)
            FOR_VECTORS(count, scale_vector, out + i * count, 1 / sums[i]);
    }
}

/* The peak is subtracted first: added to the logarithm, a large one would swallow it. */
static void log_softmax(void *results, const void *elements, int64_t rows, int64_t count)
{
    T *out = results;
    for (const T *in = elements; rows > 0; rows--, in += count, out += count) {
        T peak = peak_of_row(in, count), log_total = log(sum_exps(NULL, in, count, peak, count));
        UM_NO_OVERLAP
        for (int64_t i = 0; i < count; i++)
            out[i] = in[i] - peak - log_total;
    }
}

static double cross_entropy(const void *in, int64_t count, int64_t label)
{
    T peak = peak_of_row(in, count);
    return log(sum_exps(NULL, in, count, peak, count)) - (((const T *)in)[label] - peak);
}

#endif

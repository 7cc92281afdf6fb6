/* Dropout's mask, and the rows of attention's scores. */
#ifndef UM_CPU_LOOPS_ATTENTION_H
#define UM_CPU_LOOPS_ATTENTION_H

#include "cpu/loops/softmax.h"

enum { MASK_COUNTERS = 64 };

static void scale_by_mask(void *results, const void *operand, const um_mask *mask, int64_t first,
                          int64_t count)
{
    const int32_t threshold = um_mask_threshold(mask);
    const T kept = (T)mask->kept, *in = operand;
    T *out = results;
    uint64_t bits[MASK_COUNTERS][2];
    uint16_t draws[MASK_COUNTERS * UM_MASK_DRAWS];
    for (int64_t done = 0, length; done < count; done += length) {
        int64_t counter = (first + done) / UM_MASK_DRAWS;
        int64_t skipped = (first + done) % UM_MASK_DRAWS;
        length = um_least(count - done, UM_COUNT(draws) - skipped);
        int64_t counters = um_ceil_div(skipped + length, UM_MASK_DRAWS);
        for (int64_t i = 0; i < counters; i++)
            um_philox(mask->stream, (uint64_t)(counter + i), bits[i]);
        memcpy(draws, bits, (size_t)counters * sizeof *bits);
        UM_NO_OVERLAP
        for (int64_t i = 0; i < length; i++)
            out[done + i] = (draws[skipped + i] < threshold ? 0 : kept) * (in ? in[done + i] : 1);
    }
}

UM_INLINE void scale_and_add(T *scores, T scale, const T *added, int64_t offset, int64_t lanes)
{
    store_lanes(scores + offset,
                load_lanes(scores + offset, lanes) * scale + load_lanes(added + offset, lanes),
                lanes);
}

static void scale_scores(void *row, int64_t count, double scale, const void *added,
                         int64_t added_stride)
{
    T *scores = row;
    if (!added)
        FOR_VECTORS(count, scale_vector, scores, (T)scale);
    else if (added_stride == 1)
        FOR_VECTORS(count, scale_and_add, scores, (T)scale, added);
    else
        for (int64_t i = 0; i < count; i++)
            scores[i] = scores[i] * (T)scale + ((const T *)added)[i * added_stride];
}

UM_INLINE void add_products(vec *sum, const T *a, const T *b, int64_t offset, int64_t lanes)
{
    *sum = fmadd(load_lanes(a + offset, lanes), load_lanes(b + offset, lanes), *sum);
}

UM_INLINE void pull_towards(T *grad, const T *weights, T mean, T scale, int64_t offset,
                            int64_t lanes)
{
    vec centred = load_lanes(grad + offset, lanes) - mean;
    store_lanes(grad + offset, centred * load_lanes(weights + offset, lanes) * scale, lanes);
}

static void softmax_gradient(void *row, const void *softmaxed, int64_t count, double scale)
{
    T *grad = row;
    const T *weights = softmaxed;
    vec sums = splat(0);
    FOR_VECTORS(count, add_products, &sums, grad, weights);
    T mean = fold_lanes(UM_FOLD_SUM, sums);
    FOR_VECTORS(count, pull_towards, grad, weights, mean, (T)scale);
}

#endif

/* Depthwise convolution with the usual windows. A few neighbouring results are summed together, so
 * that each element of a line is loaded once for all the windows that hold it. */
#ifndef UM_CPU_LOOPS_DEPTHWISE_H
#define UM_CPU_LOOPS_DEPTHWISE_H

#include "cpu/loops/epilogue.h"
#include "cpu/loops/gemm.h"

enum { NEIGHBOURS = MOST_NEIGHBOURS };

/* `inside` has a bit for each element, from `left` on, that is not padding. */
UM_INLINE void sum_neighbours(const um_depthwise_row *row, vec *sums, int64_t left, unsigned inside,
                              int64_t channel, int64_t lanes, int kernel, int stride)
{
    const T *taps = (const T *)row->taps + channel / PANEL * PANEL * row->depth + channel % PANEL;
    const int64_t start = um_most(left, 0) * row->channels + channel;
    for (int64_t y = 0; y < row->n_lines; y++) {
        vec weights[UM_WIDEST_WINDOW];
        UNROLL
        for (int tap = 0; tap < kernel; tap++, taps += PANEL)
            weights[tap] = load(taps);
        const T *at = (const T *)row->lines[y] + start;
        _Pragma("GCC unroll 32") for (int x = 0; x < (NEIGHBOURS - 1) * stride + kernel; x++)
        {
            if (__builtin_expect(!(inside >> x & 1), false))
                continue;
            vec element = load_lanes(at, lanes);
            if (x >= kernel - stride) /* the hardware does not see what is read by columns coming */
                __builtin_prefetch(at + NEIGHBOURS * stride * row->channels, 0, 2);
            at += row->channels;
            UNROLL
            for (int tap = x % stride; tap < kernel; tap += stride)
                if (x >= tap && (x - tap) / stride < NEIGHBOURS)
                    sums[(x - tap) / stride] =
                        fmadd(element, weights[tap], sums[(x - tap) / stride]);
        }
    }
}

UM_INLINE void convolve_depthwise(const um_depthwise_row *given, int kernel, int stride)
{
    const um_depthwise_row row = *given;
    for (int64_t first = 0; first < row.count; first += NEIGHBOURS) {
        int64_t left = um_least(first * stride - row.before, row.width);
        unsigned inside = first_bits(row.width - left) & ~first_bits(-left);
        for (int64_t channel = 0; channel < row.channels; channel += LANES) {
            const int64_t lanes = masked_lanes(row.channels - channel);
            vec sums[NEIGHBOURS];
            T *out = (T *)row.out + first * row.channels + channel;
            UNROLL
            for (int i = 0; i < NEIGHBOURS; i++) {
                sums[i] = row.bias ? load_lanes((const T *)row.bias + channel, lanes) : splat(0);
                __builtin_prefetch(out + (NEIGHBOURS + i) * row.channels, 1, 2);
            }
            sum_neighbours(&row, sums, left, inside, channel, lanes, kernel, stride);
            store_pixels(row.epilogue, sums, NEIGHBOURS, out, row.channels, row.count - first,
                         lanes);
        }
    }
}

#ifdef UM_ELEMENT_float32
#define USUAL_WINDOWS(F) F(3, 1) F(3, 2) F(5, 1) F(5, 2) F(7, 1)
#else
#define USUAL_WINDOWS(F) F(3, 1)
#endif

#define DEFINE_DEPTHWISE(taps, step) \
    static void depthwise_##taps##_##step(const um_depthwise_row *row) \
    { \
        convolve_depthwise(row, taps, step); \
    }
USUAL_WINDOWS(DEFINE_DEPTHWISE)

static um_depthwise_loop *find_depthwise(int64_t kernel, int64_t stride)
{
#define TRY_DEPTHWISE(taps, step) \
    if (kernel == (taps) && stride == (step)) \
        return depthwise_##taps##_##step;
    USUAL_WINDOWS(TRY_DEPTHWISE)
    return NULL;
}

#endif

/* Depthwise convolution with the usual windows. A few neighbouring results are summed together, so
 * that each element of a line is loaded once for all the windows that hold it. */
#ifndef UM_CPU_LOOPS_DEPTHWISE_H
#define UM_CPU_LOOPS_DEPTHWISE_H

#include "cpu/loops/epilogue.h"
#include "cpu/loops/gemm.h"

enum { FEW_NEIGHBOURS = 8 };

/* `inside` has a bit for each element, from `left` on, that is not padding. */
UM_INLINE void sum_neighbours(const um_depthwise_row *row, vec *sums, int count, int64_t left,
                              unsigned inside, int64_t channel, int64_t lanes, int kernel,
                              int stride)
{
    const T *taps = (const T *)row->taps + channel / PANEL * PANEL * row->depth + channel % PANEL;
    const int64_t start = um_most(left, 0) * row->channels + channel,
                  ahead = row->channels * count * stride;
    for (int64_t y = 0; y < row->n_lines; y++) {
        vec weights[UM_WIDEST_WINDOW];
        UNROLL
        for (int tap = 0; tap < kernel; tap++, taps += PANEL)
            weights[tap] = load(taps);
        const T *at = (const T *)row->lines[y] + start;
        _Pragma("GCC unroll 32") for (int x = 0; x < (count - 1) * stride + kernel; x++)
        {
            if (__builtin_expect(!(inside >> x & 1), false))
                continue;
            vec element = load_lanes(at, lanes);
            if (x >= kernel - stride) /* the hardware does not see what is read by columns coming */
                __builtin_prefetch(at + ahead, 0, 2);
            at += row->channels;
            UNROLL
            for (int tap = x % stride; tap < kernel; tap += stride)
                if (x >= tap && (x - tap) / stride < count)
                    sums[(x - tap) / stride] =
                        fmadd(element, weights[tap], sums[(x - tap) / stride]);
        }
    }
}

/* Returns `count`, the number of results that it takes from `first` on. */
UM_INLINE int convolve_neighbours(const um_depthwise_row *row, int64_t first, int count, int kernel,
                                  int stride)
{
    int64_t left = um_least(first * stride - row->before, row->width);
    unsigned inside = first_bits(row->width - left) & ~first_bits(-left);
    for (int64_t channel = 0; channel < row->channels; channel += LANES) {
        const int64_t lanes = masked_lanes(row->channels - channel);
        T *out = (T *)row->out + first * row->channels + channel;
        vec sums[MOST_NEIGHBOURS];
        UNROLL
        for (int i = 0; i < count; i++) {
            sums[i] = row->bias ? load_lanes((const T *)row->bias + channel, lanes) : splat(0);
            __builtin_prefetch(out + (count + i) * row->channels, 1, 2);
        }
        sum_neighbours(row, sums, count, left, inside, channel, lanes, kernel, stride);
        store_pixels(row->epilogue, sums, count, out, row->channels, row->count - first, lanes);
    }
    return count;
}

UM_INLINE void convolve_depthwise(const um_depthwise_row *given, int kernel, int stride)
{
    const um_depthwise_row row = *given;
    const bool has_room =
        (int)MOST_NEIGHBOURS > FEW_NEIGHBOURS && stride == 1 && kernel < UM_WIDEST_WINDOW;
    for (int64_t first = 0; first < row.count;)
        first += has_room && row.count - first > FEW_NEIGHBOURS
                     ? convolve_neighbours(&row, first, MOST_NEIGHBOURS, kernel, stride)
                     : convolve_neighbours(&row, first, FEW_NEIGHBOURS, kernel, stride);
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

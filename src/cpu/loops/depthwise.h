/* Depthwise convolution with the usual windows. Each element of a line is loaded once for all the
 * windows that hold it. */
#ifndef UM_CPU_LOOPS_DEPTHWISE_H
#define UM_CPU_LOOPS_DEPTHWISE_H

#include "cpu/loops/epilogue.h"
#include "cpu/loops/gemm.h"

enum { WIDEST_HELD = REGISTERS == 32 ? 5 : 3 };

UM_INLINE const T *taps_of(const um_depthwise_row *row, int64_t channel)
{
    return (const T *)row->taps + channel / PANEL * PANEL * row->depth + channel % PANEL;
}

/* ---- A window whose weights fit the registers slides along the row ---- */

/* Takes one vector of channels. A step reads `stride` columns, adds them to the sums of all the
 * windows that hold them, and ends the oldest. It fetches this vector's share of the next lines,
 * and if there are loads to spare, what the next vector will read. */
UM_INLINE void slide_window(const um_depthwise_row *row, const um_epilogue *e, int64_t channel,
                            int lines, int kernel, int stride)
{
    const int open = (kernel + stride - 1) / stride;
    const int64_t channels = row->channels, lanes = masked_lanes(channels - channel);
    const vec bias = row->bias ? load_lanes((const T *)row->bias + channel, lanes) : splat(0);
    vec weights[WIDEST_HELD][WIDEST_HELD], sums[WIDEST_HELD];
    UNROLL
    for (int tap = 0; tap < kernel; tap++) {
        sums[tap] = bias;
        UNROLL
        for (int64_t y = 0; y < lines; y++)
            weights[y][tap] = load(taps_of(row, channel) + (y * kernel + tap) * PANEL);
    }
    int64_t x = -row->before, at = x * channels + channel;
    T *out = (T *)row->out + channel;
    for (int64_t ended = 1 - open; ended < row->count; ended++) {
        UNROLL
        for (int column = 0; column < stride; column++, x++, at += channels) {
            if (__builtin_expect((uint64_t)x >= (uint64_t)row->width, false))
                continue;
            __builtin_prefetch((const T *)row->soon[0] + row->width * channel + x * LANES, 0, 2);
            __builtin_prefetch((const T *)row->soon[1] + row->width * channel + x * LANES, 0, 2);
            UNROLL
            for (int y = 0; y < lines; y++) {
                vec element = load_lanes((const T *)row->lines[y] + at, lanes);
                if (kernel > 3)
                    __builtin_prefetch((const T *)row->lines[y] + at + LINE);
                UNROLL
                for (int age = 0, tap = column; tap < kernel; age++, tap += stride)
                    sums[age] = fmadd(element, weights[y][tap], sums[age]);
            }
        }
        if (__builtin_expect(ended >= 0, true)) {
            finish_sums(e, &sums[open - 1], &out, 1, lanes);
            store_lanes(out, sums[open - 1], lanes);
            out += channels;
        }
        UNROLL
        for (int age = open - 1; age > 0; age--)
            sums[age] = sums[age - 1];
        sums[0] = bias;
    }
}

UM_INLINE void slide_channels(const um_depthwise_row *row, um_epilogue e, int lines, int kernel,
                              int stride)
{
    for (int64_t channel = 0; channel < row->channels; channel += LANES)
        slide_window(row, &e, channel, lines, kernel, stride);
}

UM_INLINE um_epilogue only_activating(um_activation activation, int form)
{
    activation.form = form;
    return (um_epilogue){.activation = activation};
}

/* A step is so short that the usual epilogues are worth loops without their branches. */
UM_INLINE void slide_over_lines(const um_depthwise_row *row, int lines, int kernel, int stride)
{
    const um_epilogue e = row->epilogue ? *row->epilogue : (um_epilogue){0};
    const bool is_usual = lines > 1 && !e.residual;
    if (is_usual && e.activation.form == UM_UNCHANGED)
        slide_channels(row, (um_epilogue){0}, lines, kernel, stride);
    else if (is_usual && e.activation.form == UM_CLAMP)
        slide_channels(row, only_activating(e.activation, UM_CLAMP), lines, kernel, stride);
    else if (is_usual && e.activation.form == UM_GATED)
        slide_channels(row, only_activating(e.activation, UM_GATED), lines, kernel, stride);
    else
        slide_channels(row, e, lines, kernel, stride);
}

/* ---- A larger or a higher one sums a few neighbouring results together ---- */

/* `inside` has a bit for each element, from `left` on, that is not padding. */
UM_INLINE void sum_neighbours(const um_depthwise_row *row, vec *sums, int64_t left, unsigned inside,
                              int64_t channel, int64_t lanes, int kernel, int stride)
{
    const T *taps = taps_of(row, channel);
    const int64_t start = um_most(left, 0) * row->channels + channel,
                  ahead = row->channels * NEIGHBOURS * stride;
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
                __builtin_prefetch(at + ahead, 0, 2);
            at += row->channels;
            UNROLL
            for (int tap = x % stride; tap < kernel; tap += stride)
                if (x >= tap && (x - tap) / stride < NEIGHBOURS)
                    sums[(x - tap) / stride] =
                        fmadd(element, weights[tap], sums[(x - tap) / stride]);
        }
    }
}

UM_INLINE void convolve_neighbours(const um_depthwise_row *row, int64_t first, int kernel,
                                   int stride)
{
    int64_t left = um_least(first * stride - row->before, row->width);
    unsigned inside = first_bits(row->width - left) & ~first_bits(-left);
    for (int64_t channel = 0; channel < row->channels; channel += LANES) {
        const int64_t lanes = masked_lanes(row->channels - channel);
        T *out = (T *)row->out + first * row->channels + channel;
        vec sums[NEIGHBOURS];
        UNROLL
        for (int i = 0; i < NEIGHBOURS; i++) {
            sums[i] = row->bias ? load_lanes((const T *)row->bias + channel, lanes) : splat(0);
            __builtin_prefetch(out + (NEIGHBOURS + i) * row->channels, 1, 2);
        }
        sum_neighbours(row, sums, left, inside, channel, lanes, kernel, stride);
        store_pixels(row->epilogue, sums, NEIGHBOURS, out, row->channels, row->count - first,
                     lanes);
    }
}

#ifdef UM_ELEMENT_float32
#define USUAL_WINDOWS(F) F(1, 1) F(3, 1) F(3, 2) F(5, 1) F(5, 2) F(7, 1)
#else
#define USUAL_WINDOWS(F) F(3, 1)
#endif

#define SLIDES(lines, taps) ((taps) > 1 && (taps) <= WIDEST_HELD && (lines) <= (taps))
#define HEIGHTS(F, ...) \
    F(1, __VA_ARGS__) F(2, __VA_ARGS__) F(3, __VA_ARGS__) F(4, __VA_ARGS__) F(5, __VA_ARGS__)

/* Each height is a function, or the compiler takes some for rare and spills their sums. */
#define DEFINE_SLIDE(lines, taps, step) \
    __attribute__((noinline)) static void slide_##lines##_##taps##_##step( \
        const um_depthwise_row *given) \
    { \
        const um_depthwise_row row = *given; \
        if (SLIDES(lines, taps)) \
            slide_over_lines(&row, lines, taps, step); \
    }
#define TRY_SLIDE(lines, taps, step) \
    if (SLIDES(lines, taps) && given->n_lines == (lines)) { \
        slide_##lines##_##taps##_##step(given); \
        return; \
    }
#define DEFINE_DEPTHWISE(taps, step) \
    HEIGHTS(DEFINE_SLIDE, taps, step) \
    static void depthwise_##taps##_##step(const um_depthwise_row *given) \
    { \
        HEIGHTS(TRY_SLIDE, taps, step) \
        const um_depthwise_row row = *given; \
        for (int64_t first = 0; first < row.count; first += NEIGHBOURS) \
            convolve_neighbours(&row, first, taps, step); \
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

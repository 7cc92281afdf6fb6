/* Convolution of each channel on its own. All tensors, the weight too, have their channels
 * adjacent, and a thread takes PACK of them. */
#include "gpu/kernels/digits.h"
#include "gpu/kernels/images.h"
#include "gpu/kernels/packs.h"

#define PACK_AT(address) (*(GLOBAL const pack *)(address))

/* Where a tap of a window lies along an axis. */
FUNCTION int64_t coordinate(const um_walk *pixels, const um_walk *taps, int axis, int64_t window,
                            int64_t tap)
{
    return pixels->at[axis] + window * pixels->axes[axis].reach + tap * taps->axes[axis].reach;
}

FUNCTION bool is_within(int64_t at, int64_t size)
{
    return (uint64_t)at < (uint64_t)size;
}

/* A thread makes a run of results along a line, which share each tap's weights. */
FUNCTION void convolve(GLOBAL S *out, um_walk pixels, GLOBAL const S *weight, um_walk taps,
                       GLOBAL const S *from, um_image image, GLOBAL const S *bias, um_radix vectors,
                       um_radix runs, int64_t count)
{
    FOR_EACH (task, count) {
        int64_t sample = task, channel = peel(&sample, vectors) * PACK;
        int64_t x = peel(&sample, runs) * UM_DEPTHWISE_RUN;
        int64_t y = peel(&sample, pixels.axes[1].radix), z = peel(&sample, pixels.axes[2].radix);
        int results = (int)LEAST(pixels.axes[0].radix.count - x, UM_DEPTHWISE_RUN);
        int64_t corner = pixels.image + sample * pixels.extra.image + z * pixels.axes[2].image +
                         y * pixels.axes[1].image + x * pixels.axes[0].image + channel;
        T sums[UM_DEPTHWISE_RUN][PACK];
        UNROLL
        for (int n = 0; n < UM_DEPTHWISE_RUN; n++)
            FOR_PACK (lane)
                sums[n][lane] = bias ? get(bias[channel + lane]) : 0;
        for (int k = 0; k < taps.axes[2].radix.count; k++) {
            for (int j = 0; j < taps.axes[1].radix.count; j++) {
                if (!is_within(coordinate(&pixels, &taps, 2, z, k), image.size[2]) ||
                    !is_within(coordinate(&pixels, &taps, 1, y, j), image.size[1]))
                    continue;
                int64_t at = corner + k * taps.axes[2].image + j * taps.axes[1].image;
                int64_t tap = taps.own + k * taps.axes[2].own + j * taps.axes[1].own + channel;
                int64_t across = coordinate(&pixels, &taps, 0, x, 0);
                for (int i = 0; i < taps.axes[0].radix.count; i++) {
                    pack factors = PACK_AT(weight + tap);
                    UNROLL
                    for (int n = 0; n < UM_DEPTHWISE_RUN; n++) {
                        if (!is_within(across + n * pixels.axes[0].reach, image.size[0]))
                            continue;
                        pack values = PACK_AT(from + at + n * pixels.axes[0].image);
                        FOR_PACK (lane)
                            sums[n][lane] =
                                fma(get(values.at[lane]), get(factors.at[lane]), sums[n][lane]);
                    }
                    at += taps.axes[0].image;
                    tap += taps.axes[0].own;
                    across += taps.axes[0].reach;
                }
            }
        }
        GLOBAL S *to = out + pixels.own + sample * pixels.extra.own + z * pixels.axes[2].own +
                       y * pixels.axes[1].own + x * pixels.axes[0].own + channel;
        UNROLL
        for (int n = 0; n < UM_DEPTHWISE_RUN; n++) {
            pack result;
            FOR_PACK (lane)
                result.at[lane] = put(sums[n][lane]);
            if (n < results)
                *(GLOBAL pack *)(to + n * pixels.axes[0].own) = result;
        }
    }
}

/* partial[part][tap][channel] sums over `length` pixels. Neighbouring threads take the same pixels,
 * so they find most of them in the cache. */
FUNCTION void correlate(GLOBAL T *partial, um_walk taps, GLOBAL const S *grad, um_walk pixels,
                        GLOBAL const S *from, um_image image, um_radix vectors, int64_t length,
                        int64_t count)
{
    FOR_EACH (task, count) {
        int64_t part = task, channel = peel(&part, vectors) * PACK;
        int64_t i = peel(&part, taps.axes[0].radix), j = peel(&part, taps.axes[1].radix);
        int64_t k = peel(&part, taps.axes[2].radix), end = LEAST((part + 1) * length, pixels.count);
        int64_t tap = pixels.image + k * taps.axes[2].image + j * taps.axes[1].image +
                      i * taps.axes[0].image + channel;
        T sums[PACK] = {0};
        for (int64_t pixel = part * length, line_end; pixel < end; pixel = line_end) {
            int64_t sample = pixel, x = peel(&sample, pixels.axes[0].radix);
            int64_t y = peel(&sample, pixels.axes[1].radix),
                    z = peel(&sample, pixels.axes[2].radix);
            line_end = LEAST(pixel - x + pixels.axes[0].radix.count, end);
            if (!is_within(coordinate(&pixels, &taps, 2, z, k), image.size[2]) ||
                !is_within(coordinate(&pixels, &taps, 1, y, j), image.size[1]))
                continue;
            int64_t at = tap + sample * pixels.extra.image + z * pixels.axes[2].image +
                         y * pixels.axes[1].image + x * pixels.axes[0].image;
            int64_t across = coordinate(&pixels, &taps, 0, x, i);
            for (; pixel < line_end; pixel++) {
                if (is_within(across, image.size[0])) {
                    pack values = PACK_AT(from + at);
                    pack factors = PACK_AT(grad + pixel * vectors.count * PACK + channel);
                    FOR_PACK (lane)
                        sums[lane] = fma(get(values.at[lane]), get(factors.at[lane]), sums[lane]);
                }
                at += pixels.axes[0].image;
                across += pixels.axes[0].reach;
            }
        }
        FOR_PACK (lane)
            partial[task * PACK + lane] = sums[lane];
    }
}

/* Takes a convolution's windows through an image, a block of pixels at a time. Every block has the
 * same shape, so one table of offsets serves them all. Where windows overhang the image, each block
 * is first copied with its border of zeros into scratch space that stays in cache. */
#ifndef UM_CPU_SWEEP_H
#define UM_CPU_SWEEP_H

#include "cpu/cpu.h"

enum { UM_SWEEP_AXES = 1 + UM_IMAGE_AXES }; /* the batch is the first */

/* Pixel j has its tap t at first + j * step + t * tap_step, and its result at j * out_stride. */
typedef struct {
    int64_t pixels, first, step, taps, tap_step;
    int64_t size, stride; /* of the image */
    int64_t out_stride;
} um_sweep_axis;

typedef struct {
    um_sweep_axis axes[UM_SWEEP_AXES];
    const char *image;
    um_dtype dtype;
    int64_t groups, channels, channel_stride; /* the channels of one group */
    bool depthwise; /* a tap is then one offset, rather than one for each channel */

    /* The rest is set by um_sweep_plan. A block is `extent` along the axis `cut`, whole along the
     * axes after it, and 1 along those before. */
    int cut;
    int64_t extent, blocks, block_pixels, depth;
    int64_t spans[UM_SWEEP_AXES],
        scratch; /* a block's copy: its dims, and its size in bytes or 0 */
    const int64_t *pixel_offsets, *tap_offsets, *out_offsets;
} um_sweep;

/* Tables, and any padded copy of the whole image, are left in the frame. */
bool um_sweep_plan(um_sweep *sweep);

typedef struct {
    const char *windows; /* what the pixel and tap offsets count from */
    int64_t pixels, out_offset;
    um_bytes next; /* about what the next block reads of the image, if that lies together */
} um_block;

um_block um_sweep_block(const um_sweep *sweep, int64_t index, int64_t group, char *scratch);

/* The offset of each point of a grid, in row-major order. It is left in the frame. */
const int64_t *um_grid_offsets(const int64_t *counts, const int64_t *strides, int rank);

#endif

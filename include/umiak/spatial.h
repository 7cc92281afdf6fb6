/* Padding, resampling and rearranging images, signals and volumes. An image is [batch, channels,
 * space...], or with `channels_last`, [batch, space..., channels]. */
#ifndef UMIAK_SPATIAL_H
#define UMIAK_SPATIAL_H

#include "umiak/tensor.h"

typedef enum {
    UM_PAD_CONSTANT,  /* v v | 1 2 3 | v v */
    UM_PAD_REFLECT,   /* 3 2 | 1 2 3 | 2 1 */
    UM_PAD_REPLICATE, /* 1 1 | 1 2 3 | 3 3 */
    UM_PAD_CIRCULAR,  /* 2 3 | 1 2 3 | 1 2 */
} um_pad_mode;

/* `widths` has two numbers for each axis, before and after; a negative one crops. `value` has one
 * element, which only UM_PAD_CONSTANT reads. */
UM_API um_tensor *um_pad(um_tensor *x, um_tensor *value, um_ints widths, um_pad_mode mode);

typedef enum {
    UM_RESAMPLE_NEAREST,
    UM_RESAMPLE_LINEAR,
    UM_RESAMPLE_CUBIC,
    UM_RESAMPLE_AREA, /* the mean of the elements that a new one overlaps */
} um_resampling;

/* What the old and the new grid have in common. */
typedef enum {
    UM_ALIGN_EDGES,   /* the outer edges of their first and last cells */
    UM_ALIGN_ORIGIN,  /* the centre of their first cell; Paddle's align_mode 1, and its nearest */
    UM_ALIGN_CORNERS, /* the centres of their first and last cells */
} um_alignment;

typedef struct {
    um_resampling method;
    um_alignment alignment;
    double scales[3]; /* of each spatial axis, or 0 for the ratio of its sizes */
    bool antialias;   /* widens a linear or cubic filter when shrinking */
    bool channels_last;
} um_interpolation;

/* Resamples 1 to 3 spatial axes to `sizes`, or with UM_NO_INTS, by the scales, rounding down. */
UM_API um_tensor *um_interpolate(um_tensor *x, um_ints sizes, um_interpolation options);

/* Where the maps theta [batch, d, d + 1] take each cell of an image of that shape, as
 * [batch, space..., d]. Coordinates are (x, y) or (x, y, z), and span -1 to 1. */
UM_API um_tensor *um_affine_grid(um_tensor *theta, um_ints shape, bool align_corners);

/* Reads a channels-first x at the points of such a grid, by UM_RESAMPLE_NEAREST or _LINEAR.
 * `outside` is UM_PAD_CONSTANT for zeros, UM_PAD_REFLECT or UM_PAD_REPLICATE. */
UM_API um_tensor *um_grid_sample(um_tensor *x, um_tensor *grid, um_resampling method,
                                 um_pad_mode outside, bool align_corners);

/* Each list is (height, width), but `paddings` is (top, left, bottom, right). */
typedef struct {
    um_ints kernel, strides, paddings, dilations;
} um_patches;

/* Channels-first images as [batch, channels * kernel elements, patches], and the transpose of that,
 * which adds up overlapping patches. */
UM_API um_tensor *um_image_to_patches(um_tensor *x, um_patches patches);
UM_API um_tensor *um_patches_to_image(um_tensor *x, um_ints size, um_patches patches);

/* Lays each run of factor * factor channels out as a square of pixels, and the reverse. */
UM_API um_tensor *um_pixel_shuffle(um_tensor *x, int64_t factor, bool channels_last);
UM_API um_tensor *um_pixel_unshuffle(um_tensor *x, int64_t factor, bool channels_last);

/* Interleaves the channels of the groups. */
UM_API um_tensor *um_channel_shuffle(um_tensor *x, int64_t groups, bool channels_last);

/* The batch is clips of `frames` images. The first `ratio` of the channels comes from the frame
 * before and the next from the frame after, with zeros at a clip's ends. */
UM_API um_tensor *um_temporal_shift(um_tensor *x, int64_t frames, double ratio, bool channels_last);

#endif

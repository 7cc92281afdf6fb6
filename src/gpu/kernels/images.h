/* What the host tells the kernels that slide windows over images. Steps are in elements, and the
 * axes go from the innermost. */
#ifndef UM_GPU_KERNELS_IMAGES_H
#define UM_GPU_KERNELS_IMAGES_H

#include "gpu/kernels/shared.h"

enum { UM_AXES = 3, UM_DEPTHWISE_RUN = 4 /* results along a line for each thread */ };

/* One digit of a walk's index: how far a step moves in the image, in the tensor that the walk
 * belongs to, and along the image's axis. */
typedef struct {
    um_radix radix;
    int64_t image, own, reach;
} um_digit;

/* A walk through a convolution's pixels, which belongs to its result, or through its taps, which
 * belongs to its weight. A pixel's place plus a tap's is an element of the image, or of its
 * padding. `extra` is a pixel's sample, which is the last digit, or a tap's channel, the first. */
typedef struct {
    um_digit axes[UM_AXES], extra;
    int64_t count, extra_is_first;
    int64_t image, own, at[UM_AXES]; /* where it starts */
    int64_t filter, group;           /* more steps in its own tensor */
} um_walk;

typedef struct {
    int64_t size[UM_AXES], group;
} um_image;

typedef struct {
    um_radix size, windows, stride;
    int64_t taps, before;
} um_pool_axis;

/* Both images are dense, with `vectors` vectors of channels for each pixel. */
typedef struct {
    um_pool_axis axes[UM_AXES];
    um_radix vectors;
    int64_t adaptive, exclusive;
} um_pool_shape;

#endif

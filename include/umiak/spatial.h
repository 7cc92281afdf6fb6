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

#endif

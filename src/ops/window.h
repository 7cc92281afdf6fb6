/* The geometry of windows that slide over an image, which convolution and pooling share. */
#ifndef UM_OPS_WINDOW_H
#define UM_OPS_WINDOW_H

#include "ops/ops.h"

enum { UM_IMAGE_AXES = 3 };

/* Along one axis, window j has its tap t at j * stride + t * dilation - before. */
typedef struct {
    int64_t size, windows; /* either may be UM_UNKNOWN */
    int64_t kernel, stride, dilation, before, after;
} um_slide;

/* An image with fewer axes has the last slides, after some that do nothing. */
typedef struct {
    int axes;
    um_slide slides[UM_IMAGE_AXES];
} um_sliding;

static inline um_slide *um_slide_at(um_sliding *windows, int axis)
{
    return &windows->slides[UM_IMAGE_AXES - windows->axes + axis];
}

/* Checks the lists, and fills in all but the number of windows. An empty dilation is ones. */
bool um_read_windows(um_sliding *windows, const um_shape *image, um_ints kernel, um_ints stride,
                     um_ints padding, um_ints dilation);

bool um_count_windows(um_sliding *windows, bool ceil_mode);

/* The dims after the channels. */
static inline um_ints um_image_size(const um_shape *image)
{
    return (um_ints){image->dims + 2, image->rank - 2};
}

/* The attributes of conv_transpose. conv has the first four, and conv_weight then its kernel. */
enum {
    UM_CONV_STRIDE,
    UM_CONV_PADDING,
    UM_CONV_DILATION,
    UM_CONV_GROUPS,
    UM_CONV_SIZE,
    UM_CONV_EXTRA
};

/* The forward convolution that a call of conv, conv_transpose or conv_weight belongs to. */
typedef struct {
    um_sliding windows;
    int64_t groups;
} um_convolution;

bool um_convolution_of(const um_call *call, um_convolution *convolution);

/* Whether each result has one pixel of the image, and all of its channels. */
bool um_is_pointwise(const um_convolution *c);

/* The results of a transposed convolution at one remainder by the stride use the same taps, which
 * make a plain convolution with a stride of 1. Its result j has its tap t at first + j + t *
 * tap_step, and that is the weight's tap first_weight + t * weight_step. */
typedef struct {
    int64_t pixels, first, taps, tap_step, first_weight, weight_step;
} um_phase;

um_phase um_phase_of(const um_slide *s, int64_t remainder);

/* avg_pool and its gradient have this attribute after those that um_pooling_of reads. */
enum { UM_POOL_EXCLUSIVE = 5 };

/* The part of an axis that one pooling window covers, and what its average divides by. */
typedef struct {
    int64_t start, end, extent;
} um_reach;

typedef struct {
    um_sliding windows;
    bool adaptive, exclusive;
} um_pooling;

bool um_pooling_of(const um_attr *attrs, const um_shape *image, um_pooling *pooling);
um_reach um_reach_of(const um_pooling *pooling, int slide, int64_t window);

/* Whether the pooling has one window, which is exactly the image. */
bool um_is_one_window(const um_pooling *pooling);

#endif

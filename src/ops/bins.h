/* Where the bins of a box lie among the pixels, for the CPU and the GPU alike. */
#ifndef UM_OPS_BINS_H
#define UM_OPS_BINS_H

#include <math.h>
#include <stdint.h>

/* Pixels are [images, height, width, depth], and bins [boxes, height, width, channels]. */
typedef struct {
    int64_t extent[2], size[2]; /* in pixels and in bins, along x and y */
    int64_t boxes, depth, channels, samples;
    int64_t has_double_boxes, aligned, sensitive;
    double scale;
} um_bins;

/* For a call of roi_mean, roi_spread or roi_argmax, with the shapes of its pixels and its bins. */
struct um_call;
um_bins um_bins_of(const struct um_call *call, const int64_t *pixels, const int64_t *bins);

/* One axis of one bin. It reads the pixels from `start` up to `end`, in `count` taps. */
typedef struct {
    int64_t start, end, count, extent;
    double bin, low, step;   /* its number, where the first one starts, and how wide each is */
    double samples, skipped; /* in it; and those before its first tap */
} um_bin;

/* Two neighbouring pixels. One that is not there has a weight of 0. */
typedef struct {
    int64_t first;
    double weights[2];
} um_tap;

/* A NaN gives 0. */
static inline int64_t um_clamped(double value, int64_t most)
{
    return value > 0 ? value < (double)most ? (int64_t)value : most : 0;
}

/* As arithmetic in the boxes' dtype would round, since a decision can hang on the last bit. */
static inline double um_as_box(const um_bins *b, double value)
{
    return b->has_double_boxes ? value : (float)value;
}

static inline um_bin um_bin_between(double start, double end, int64_t extent)
{
    um_bin r = {um_clamped(start, extent), um_clamped(end, extent), 0, extent, 0, 0, 0, 0, 0};
    r.count = r.end - r.start;
    return r;
}

static inline double um_sample_at(const um_bins *b, const um_bin *r, int64_t tap)
{
    double within = um_as_box(b, (r->skipped + (double)tap + 0.5) / r->samples);
    return um_as_box(b, r->low + um_as_box(b, r->step * um_as_box(b, r->bin + within)));
}

/* roi_align's. A huge box has a sample for each pixel, of which only those near the image count. */
static inline um_bin um_sampled_bin(const um_bins *b, const double *box, int axis, int64_t bin)
{
    um_bin r = um_bin_between(0, 0, b->extent[axis]);
    double shift = b->aligned ? 0.5 : 0;
    r.bin = (double)bin;
    r.low = um_as_box(b, um_as_box(b, box[axis] * b->scale) - shift);
    double high = um_as_box(b, um_as_box(b, box[axis + 2] * b->scale) - shift);
    double side = um_as_box(b, b->aligned ? high - r.low : fmax(high - r.low, 1.0));
    r.step = um_as_box(b, side / (double)b->size[axis]);
    r.samples = b->samples > 0 ? (double)b->samples : ceil(r.step);
    double before_image = (-2 - r.low - r.step * r.bin) * r.samples / r.step;
    r.skipped = b->samples > 0 ? 0 : fmax(floor(before_image), 0.0);
    r.count = um_clamped(r.samples - r.skipped, b->samples > 0 ? b->samples : 2 * r.extent + 8);
    double first = um_sample_at(b, &r, 0), last = um_sample_at(b, &r, r.count - 1);
    r.start = um_clamped(fmin(first, last), r.extent - 1);
    r.end = um_clamped((double)um_clamped(fmax(first, last), r.extent) + 2, r.extent);
    return r;
}

/* psroi_pool's. */
static inline um_bin um_even_bin(const um_bins *b, const double *box, int axis, int64_t bin)
{
    double low = um_as_box(b, round(box[axis]) * b->scale);
    double high = um_as_box(b, (round(box[axis + 2]) + 1) * b->scale);
    double step = um_as_box(b, um_as_box(b, fmax(high - low, 0.1)) / (double)b->size[axis]);
    return um_bin_between(floor(um_as_box(b, um_as_box(b, (double)bin * step) + low)),
                          ceil(um_as_box(b, um_as_box(b, (double)(bin + 1) * step) + low)),
                          b->extent[axis]);
}

/* roi_pool's. */
static inline um_bin um_whole_bin(const um_bins *b, const double *box, int axis, int64_t bin)
{
    double low = round(um_as_box(b, box[axis] * b->scale));
    double side = fmax(round(um_as_box(b, box[axis + 2] * b->scale)) - low + 1, 1.0);
    double step = (float)((double)(float)side / (double)b->size[axis]);
    return um_bin_between(low + floor((double)(float)((double)bin * step)),
                          low + ceil((double)(float)((double)(bin + 1) * step)), b->extent[axis]);
}

static inline um_bin um_averaged_bin(const um_bins *b, const double *box, int axis, int64_t bin)
{
    return b->sensitive ? um_even_bin(b, box, axis, bin) : um_sampled_bin(b, box, axis, bin);
}

static inline um_tap um_tap_at(const um_bins *b, const um_bin *r, int64_t i)
{
    um_tap tap = {r->start + (b->sensitive ? i : 0), {b->sensitive ? 1 / (double)r->count : 0, 0}};
    double at = b->sensitive ? NAN : um_sample_at(b, r, i);
    if (at >= -1 && at <= (double)r->extent) {
        tap.first = um_clamped(at, r->extent - 1);
        double past = tap.first + 1 < r->extent ? fmax(at - (double)tap.first, 0.0) : 0;
        tap.weights[0] = (1 - past) / r->samples;
        tap.weights[1] = past / r->samples;
    }
    return tap;
}

#endif

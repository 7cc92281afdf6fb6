/* What detection models need. The conventions of umiak/ops.h hold.
 *
 * A box is (left, top, right, bottom). One that is `normalized` is right - left wide; any other
 * names its first and last pixels, and is one wider. The boxes of a batch lie in one matrix, and
 * the integer vector `counts` says how many each image has. Images are channels-first.
 *
 * Only the poolings and the convolution have gradients, and none of them for the boxes. */
#ifndef UMIAK_DETECTION_H
#define UMIAK_DETECTION_H

#include "umiak/tensor.h"

/* ---- Priors. The two results are [height, width, priors, 4]: the boxes around each cell of
 * `features`, and the four `variances` for each. Lists of reals are float64 vectors. ---- */

typedef struct {
    double step_x, step_y; /* between cells, in pixels. If either is 0, the cells span the image */
    double offset;         /* of a centre within its cell */
    bool clip;             /* to the image */
} um_prior_grid;

/* SSD's, as shares of the image. Each least size gives a square, a box for each other ratio (with
 * `flip`, for its inverse too) and, if there are most sizes, a square of their geometric mean. */
UM_API bool um_prior_box(um_tensor *features, um_tensor *variances, um_tensor *image,
                         um_tensor *least_sizes, um_tensor *most_sizes, um_tensor *ratios,
                         um_prior_grid grid, bool flip, bool squares_first, um_tensor **results);

/* Likewise, but a box of each size and ratio is repeated density by density times in a cell. */
UM_API bool um_density_prior_box(um_tensor *features, um_tensor *variances, um_tensor *image,
                                 um_tensor *sizes, um_tensor *ratios, um_prior_grid grid,
                                 um_ints densities, um_tensor **results);

/* Faster R-CNN's, in pixels: one for each ratio and size. */
UM_API bool um_anchor_generator(um_tensor *features, um_tensor *variances, um_tensor *sizes,
                                um_tensor *ratios, double step_x, double step_y, double offset,
                                um_tensor **results);

/* ---- Boxes ---- */

/* Each box's shift and log scale against each prior, over `variances` ([4], or like the priors):
 * [boxes, priors, 4]. um_box_decode undoes that; with `by_row`, the priors go with axis 0. */
UM_API um_tensor *um_box_encode(um_tensor *boxes, um_tensor *priors, um_tensor *variances,
                                bool normalized);
UM_API um_tensor *um_box_decode(um_tensor *deltas, um_tensor *priors, um_tensor *variances,
                                bool normalized, bool by_row);

/* The intersection over the union of each box of x with each of y. */
UM_API um_tensor *um_box_iou(um_tensor *x, um_tensor *y, bool normalized);

/* Cuts boxes to their images as those were before scaling: `sizes` has (height, width, scale). */
UM_API um_tensor *um_box_clip(um_tensor *boxes, um_tensor *counts, um_tensor *sizes);

typedef struct {
    um_ints anchors; /* a width and a height for each */
    int64_t classes;
    double threshold;   /* a less confident box is all zeros, as are its scores */
    int64_t downsample; /* pixels of the network's input for each cell */
    bool clip;
    double scale;   /* of a centre's reach from the middle of its cell */
    bool iou_aware; /* the first channels hold each anchor's expected overlap */
    double iou_share;
} um_yolo_options;

/* A YOLOv3 head's boxes [batch, n, 4] and scores [batch, n, classes]. `sizes` has each image's
 * height and width. */
UM_API bool um_yolo_box(um_tensor *x, um_tensor *sizes, um_yolo_options options,
                        um_tensor **results);

/* ---- Suppression ---- */

/* The places, as int64, of the boxes that overlap no earlier kept one by more than `overlap`. */
UM_API um_tensor *um_nms(um_tensor *boxes, double overlap);

typedef struct {
    double least_score;           /* which a box must exceed */
    int64_t per_class, per_image; /* the best so many, before and after; negative for all */
    int64_t background;           /* a class to leave out */
    bool normalized;
} um_nms_options;

/* Suppresses within each class. The boxes are [batch, n, 4] and the scores [batch, classes, n], or
 * with `counts`, which may be NULL, [n, classes, 4] and [n, classes]. While `overlap` is over 0.5,
 * each kept box multiplies it by `eta`, if that is below 1.
 *
 * The three results are rows of (class, score, box) by class, each one's place among the boxes as
 * int32 [rows, 1], and the int32 counts. With `marks_none`, no rows at all become the one [-1]. */
UM_API bool um_multiclass_nms(um_tensor *boxes, um_tensor *scores, um_tensor *counts,
                              um_nms_options options, double overlap, double eta, bool marks_none,
                              um_tensor **results);

/* Likewise, but overlaps lower a score, which must then exceed `least_decayed`. Best rows first. */
UM_API bool um_matrix_nms(um_tensor *boxes, um_tensor *scores, um_nms_options options,
                          double least_decayed, bool gaussian, double sigma, um_tensor **results);

/* ---- Proposals ---- */

typedef struct {
    int64_t before, after; /* the best so many around suppression, or 0 for all */
    double overlap, least_size, eta;
    bool normalized;
    bool scaled; /* `least_size` holds before each image's scaling, the third of its sizes */
} um_proposal_options;

/* Moves anchors [height, width, a, 4] by deltas [batch, 4 a, height, width], cuts them to `sizes`
 * and suppresses by scores [batch, a, height, width]. The three results are boxes, their scores
 * [n, 1] and the int32 counts. An image that has no box left gets one of zeros. */
UM_API bool um_generate_proposals(um_tensor *scores, um_tensor *deltas, um_tensor *sizes,
                                  um_tensor *anchors, um_tensor *variances,
                                  um_proposal_options options, um_tensor **results);

/* Each box's level in a feature pyramid, as int64: `level` for a side of `side`, and one more for
 * each doubling, from `lowest` to `highest`. */
UM_API um_tensor *um_pyramid_levels(um_tensor *boxes, int64_t lowest, int64_t highest,
                                    int64_t level, double side, bool normalized);

/* The two results are the boxes for which `chosen` is true, and their int32 counts. */
UM_API bool um_choose_boxes(um_tensor *boxes, um_tensor *counts, um_tensor *chosen,
                            um_tensor **results);

/* The same for the `most` best boxes of a batch, by image. They come one batch after another, from
 * several levels, and `counts` is [levels, batch]. */
UM_API bool um_collect_boxes(um_tensor *boxes, um_tensor *counts, um_tensor *scores, int64_t most,
                             um_tensor **results);

/* ---- Pooling. Each box, times `scale`, is cut into `size` bins: [boxes, channels, size]. ---- */

/* The mean of samples by samples bilinear points a bin, or if that is not positive, of about one
 * for each pixel. With `aligned`, pixels' centres lie at halves. */
UM_API um_tensor *um_roi_align(um_tensor *x, um_tensor *boxes, um_tensor *counts, um_ints size,
                               double scale, int64_t samples, bool aligned);

/* The largest of a bin's pixels, or 0 if it has none. */
UM_API um_tensor *um_roi_pool(um_tensor *x, um_tensor *boxes, um_tensor *counts, um_ints size,
                              double scale);

/* Their mean, in channels of the bin's own: x has one for each bin and channel of the result. */
UM_API um_tensor *um_psroi_pool(um_tensor *x, um_tensor *boxes, um_tensor *counts, um_ints size,
                                double scale);

/* ---- Deformable convolution ---- */

typedef struct {
    um_ints strides, paddings, dilations; /* each is (height, width) */
    int64_t groups, offset_groups;
} um_deform_options;

/* A convolution whose taps move by `offsets`, which has a channel for each offset group, tap and
 * (y, x). They are weighed by `mask`, which has one for each group and tap, or is NULL. */
UM_API um_tensor *um_deform_conv(um_tensor *x, um_tensor *offsets, um_tensor *weight,
                                 um_tensor *mask, um_deform_options options);

#endif

/* What the detection ops share with each other and with their kernels. */
#ifndef UM_OPS_DETECTION_H
#define UM_OPS_DETECTION_H

#include "ops/sequence.h"
#include "ops/spatial.h"
#include "umiak/detection.h"

/* Refuses all but real numbers of this shape, in which -1 is any size. */
bool um_check_reals(const um_tensor *tensor, um_ints shape, const char *role);

/* Refuses an attribute, or an item of one, that is out of range or comes from a tensor later. */
bool um_check_setting(const um_call *call, int attr, int64_t least, int64_t most);

/* Refuses all but an integer for each image, and on real tensors, any that miss `boxes` in sum. */
bool um_check_counts(const um_call *call, um_tensor *counts, int64_t images, int64_t boxes);

/* The image of each box, as int64, from checked counts. */
um_tensor *um_images_of(um_tensor *counts);

/* Where a decision hangs on a last bit, kernels round as arithmetic in the boxes' dtype would. */
static inline double um_rounded_as(um_dtype dtype, double value)
{
    return dtype == UM_FLOAT64 ? value : (float)value;
}

/* The attributes of each family. */
enum { NMS_LEAST_SCORE, NMS_PER_CLASS, NMS_PER_IMAGE, NMS_BACKGROUND, NMS_NORMALIZED };
enum { NMS_OVERLAP = NMS_NORMALIZED + 1, NMS_ETA, NMS_MARKS_NONE };
enum { NMS_LEAST_DECAYED = NMS_NORMALIZED + 1, NMS_GAUSSIAN, NMS_SIGMA };
enum { RPN_BEFORE, RPN_AFTER, RPN_OVERLAP, RPN_LEAST_SIZE, RPN_ETA, RPN_NORMALIZED, RPN_SCALED };
enum { ROI_SIZE, ROI_SCALE, ROI_SAMPLES, ROI_ALIGNED, ROI_SENSITIVE, ROI_IMAGES };
enum { PRIOR_STEP_X, PRIOR_STEP_Y, PRIOR_OFFSET, PRIOR_CLIP, PRIOR_FLIP, PRIOR_SQUARES_FIRST };
enum { PRIOR_DENSITIES = PRIOR_CLIP + 1 };
enum { YOLO_ANCHORS, YOLO_CLASSES, YOLO_THRESHOLD, YOLO_DOWNSAMPLE, YOLO_CLIP, YOLO_SCALE };
enum { YOLO_IOU_AWARE = YOLO_SCALE + 1, YOLO_IOU_SHARE };

/* An item of a real float64 vector. NaN, if that is on a device and cannot be read. */
static inline double um_real_at(const um_tensor *list, int64_t place)
{
    list = um_on_host((um_tensor *)list);
    return list ? ((const double *)um_data(list))[place * list->layout.strides[0]]
                : __builtin_nan("");
}

enum { UM_MOST_RATIOS = 64 };

/* 1, and then each ratio that is new, with its inverse if `flip`. */
typedef struct {
    int count;
    double at[1 + 2 * UM_MOST_RATIOS];
} um_ratios;
um_ratios um_distinct_ratios(const um_tensor *ratios, bool flip);

#endif

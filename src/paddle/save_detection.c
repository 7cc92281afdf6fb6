/* Savers of the ops of detection models. */
#include "graph/array.h"
#include "ops/detection.h"
#include "paddle/saving.h"

/* An op's attribute under Paddle's name. */
#define AS_INTEGER(name, index) INTEGER(name, um_within_int32(c->call.attr[index].integer))
#define AS_REAL(name, index) REAL(name, c->call.attr[index].real)
#define AS_INTS(name, index) INTS(name, c->call.attr[index].ints)

/* A list that was given as numbers. Its items are NULL if a program computes it. */
static um_part reals(const char *name, const um_tensor *list)
{
    bool is_given = list->dtype == UM_FLOAT64 && list->shape.rank == 1 && list->is.storage &&
                    um_device_of(list) == &um_cpu && um_is_contiguous(list);
    um_reals values = {is_given ? um_data(list) : NULL, list->numel};
    return (um_part){UM_PART_ATTR, .attr = {name, UM_PADDLE_REALS, .reals = values}};
}

static bool save_prior_box(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in;
    um_part lists[] = {reals("variances", in[1]), reals("min_sizes", in[3]),
                       reals("max_sizes", in[4]), reals("aspect_ratios", in[5])};
    for (int i = 0; i < UM_COUNT(lists); i++)
        if (!lists[i].attr.reals.at)
            return um_save_own(s, c);
    return um_emit(s, "prior_box", IN("Input", in[0]), IN("Image", in[2]),
                   OUT("Boxes", c->call.out[0]), OUT("Variances", c->call.out[1]), lists[0],
                   lists[1], lists[2], lists[3], AS_REAL("step_w", PRIOR_STEP_X),
                   AS_REAL("step_h", PRIOR_STEP_Y), AS_REAL("offset", PRIOR_OFFSET),
                   AS_INTEGER("clip", PRIOR_CLIP), AS_INTEGER("flip", PRIOR_FLIP),
                   AS_INTEGER("min_max_aspect_ratios_order", PRIOR_SQUARES_FIRST));
}

static bool save_box_coder(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in;
    bool is_shared = in[2]->shape.rank == 1;
    um_part variance = reals("variance", in[2]);
    if (is_shared && !variance.attr.reals.at)
        return um_save_own(s, c);
    variance.attr.reals.count = is_shared ? 4 : 0;
    bool by_row = um_attr_count(c->call.op) > 1 && c->call.attr[1].integer;
    return um_emit(s, "box_coder", IN("TargetBox", in[0]), IN("PriorBox", in[1]),
                   IN_IF(!is_shared, "PriorBoxVar", in[2]), OUT("OutputBox", c->call.out[0]),
                   variance, TEXT("code_type", c->type), AS_INTEGER("box_normalized", 0),
                   INTEGER("axis", by_row));
}

static bool save_yolo_box(um_saving *s, const um_saved_call *c)
{
    return um_emit(
        s, "yolo_box", IN("X", c->call.in[0]), IN("ImgSize", um_as(c->call.in[1], UM_INT32)),
        OUT("Boxes", c->call.out[0]), OUT("Scores", c->call.out[1]),
        AS_INTS("anchors", YOLO_ANCHORS), AS_INTEGER("class_num", YOLO_CLASSES),
        AS_REAL("conf_thresh", YOLO_THRESHOLD), AS_INTEGER("downsample_ratio", YOLO_DOWNSAMPLE),
        AS_INTEGER("clip_bbox", YOLO_CLIP), AS_REAL("scale_x_y", YOLO_SCALE),
        AS_INTEGER("iou_aware", YOLO_IOU_AWARE), AS_REAL("iou_aware_factor", YOLO_IOU_SHARE));
}

static bool save_nms(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "nms", IN("Boxes", c->call.in[0]), OUT("KeepBoxesIdxs", c->call.out[0]),
                   AS_REAL("iou_threshold", 0));
}

#define NMS_PARTS(counts) \
    IN("BBoxes", c->call.in[0]), IN("Scores", c->call.in[1]), OUT("Out", c->call.out[0]), \
        OUT("Index", c->call.out[1]), OUT(counts, c->call.out[2]), \
        AS_REAL("score_threshold", NMS_LEAST_SCORE), AS_INTEGER("nms_top_k", NMS_PER_CLASS), \
        AS_INTEGER("keep_top_k", NMS_PER_IMAGE), AS_INTEGER("background_label", NMS_BACKGROUND), \
        AS_INTEGER("normalized", NMS_NORMALIZED)

/* The version that gives counts cannot mark an empty result. */
static bool save_multiclass_nms(um_saving *s, const um_saved_call *c)
{
    if (c->call.attr[NMS_MARKS_NONE].integer)
        return um_save_own(s, c);
    return um_emit(s, "multiclass_nms3", NMS_PARTS("NmsRoisNum"),
                   IN_IF(c->call.n_in > 2, "RoisNum", um_as(c->call.in[2], UM_INT32)),
                   AS_REAL("nms_threshold", NMS_OVERLAP), AS_REAL("nms_eta", NMS_ETA));
}

static bool save_matrix_nms(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "matrix_nms", NMS_PARTS("RoisNum"),
                   AS_REAL("post_threshold", NMS_LEAST_DECAYED),
                   AS_INTEGER("use_gaussian", NMS_GAUSSIAN), AS_REAL("gaussian_sigma", NMS_SIGMA));
}

static bool save_generate_proposals(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in;
    bool is_first = c->call.attr[RPN_SCALED].integer,
         normalized = c->call.attr[RPN_NORMALIZED].integer;
    if (is_first && normalized)
        return um_save_own(s, c);
    return um_emit(s, is_first ? "generate_proposals" : "generate_proposals_v2",
                   IN("Scores", in[0]), IN("BboxDeltas", in[1]),
                   IN(is_first ? "ImInfo" : "ImShape", in[2]), IN("Anchors", in[3]),
                   IN("Variances", in[4]), OUT("RpnRois", c->call.out[0]),
                   OUT("RpnRoiProbs", c->call.out[1]), OUT("RpnRoisNum", c->call.out[2]),
                   AS_INTEGER("pre_nms_topN", RPN_BEFORE), AS_INTEGER("post_nms_topN", RPN_AFTER),
                   AS_REAL("nms_thresh", RPN_OVERLAP), AS_REAL("min_size", RPN_LEAST_SIZE),
                   AS_REAL("eta", RPN_ETA)) &&
           (is_first || um_emit_more(s, (um_part)INTEGER("pixel_offset", !normalized)));
}

#define POOLING_PARTS \
    IN("X", c->call.in[0]), IN("ROIs", um_as(c->call.in[1], c->call.in[0]->dtype)), \
        IN("RoisNum", um_as(c->call.in[2], UM_INT32)), OUT("Out", c->call.out[0]), \
        INTEGER("pooled_height", c->call.attr[ROI_SIZE].ints.at[0]), \
        INTEGER("pooled_width", c->call.attr[ROI_SIZE].ints.at[1]), \
        AS_REAL("spatial_scale", ROI_SCALE)

static bool save_roi_align(um_saving *s, const um_saved_call *c)
{
    return um_emit(s, "roi_align", POOLING_PARTS, AS_INTEGER("sampling_ratio", ROI_SAMPLES),
                   AS_INTEGER("aligned", ROI_ALIGNED));
}

static bool save_roi_pool(um_saving *s, const um_saved_call *c)
{
    um_tensor *places = um_declared(UM_INT64, um_dims(&c->call.out[0]->shape), 0);
    return um_emit(s, "roi_pool", POOLING_PARTS, OUT("Argmax", um_value_like(s, places)));
}

static bool save_psroi_pool(um_saving *s, const um_saved_call *c)
{
    int64_t channels = c->call.out[0]->shape.dims[1];
    return channels < 0
               ? um_save_own(s, c)
               : um_emit(s, "psroi_pool", POOLING_PARTS, INTEGER("output_channels", channels));
}

/* A mask of ones, because the version without one is not in every release. */
static bool save_deform_conv(um_saving *s, const um_saved_call *c)
{
    um_tensor *const *in = c->call.in;
    um_tensor *mask = c->call.n_in > 3 ? in[3]
                                       : um_full_like(um_slice(in[1], 1, 0, INT64_MAX, 2),
                                                      um_integer(1), in[1]->dtype);
    return um_emit(s, "deformable_conv", IN("Input", in[0]), IN("Offset", in[1]),
                   IN("Filter", in[2]), IN("Mask", mask), OUT("Output", c->call.out[0]),
                   AS_INTS("strides", 0), AS_INTS("paddings", 1), AS_INTS("dilations", 2),
                   AS_INTEGER("groups", 3), AS_INTEGER("deformable_groups", 4),
                   INTEGER("im2col_step", 1));
}

const um_saver um_detection_savers[] = {
    {"box_decode", save_box_coder, "decode_center_size", 0},
    {"box_encode", save_box_coder, "encode_center_size", 0},
    {"deform_conv", save_deform_conv, NULL, 0},
    {"generate_proposals", save_generate_proposals, NULL, 0},
    {"matrix_nms", save_matrix_nms, NULL, 0},
    {"multiclass_nms", save_multiclass_nms, NULL, 0},
    {"nms", save_nms, NULL, 0},
    {"prior_box", save_prior_box, NULL, 0},
    {"psroi_pool", save_psroi_pool, NULL, 0},
    {"roi_align", save_roi_align, NULL, 0},
    {"roi_pool", save_roi_pool, NULL, 0},
    {"yolo_box", save_yolo_box, NULL, 0},
    {0},
};

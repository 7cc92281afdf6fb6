/* The operators of detection models. An image's boxes are counted by a tensor, or in older models
 * by a LoD, which the results then get too. */
#include <string.h>

#include "paddle/operation.h"
#include "umiak/detection.h"
#include "umiak/levels.h"
#include "umiak/order.h"

static bool is_type(const um_operation *o, const char *type)
{
    return strcmp(o->kind->type, type) == 0;
}

static um_tensor *lengths_from(um_tensor *offsets)
{
    return um_subtract(um_slice(offsets, 0, 1, INT64_MAX, 1), um_slice(offsets, 0, 0, -1, 1));
}

static um_tensor *counts_in_lod(um_tensor *boxes)
{
    return lengths_from(um_level_offsets(boxes, -1));
}

static um_tensor *counts_of(um_operation *o, um_tensor *boxes)
{
    um_tensor *counts = um_in_or_null(o, "RoisNum"), *offsets = um_in_or_null(o, "RoisLod");
    return counts ? counts : offsets ? lengths_from(offsets) : counts_in_lod(boxes);
}

static um_tensor *ragged(um_tensor *rows, um_tensor *counts)
{
    return um_apply_one(&um_op_lod_reset, UM_TENSORS(rows, counts), UM_ATTRS({.integer = true}));
}

static um_tensor *vector_of(um_reals list)
{
    return um_from_data(UM_FLOAT64, UM_INTS(list.count), list.at);
}

static um_tensor *list_in(um_operation *o, const char *name)
{
    return vector_of(um_attr_reals(o, name));
}

/* ---- Priors ---- */

static um_prior_grid grid_of(um_operation *o)
{
    return (um_prior_grid){um_attr_real(o, "step_w", 0), um_attr_real(o, "step_h", 0),
                           um_attr_real(o, "offset", 0.5), um_attr_int(o, "clip", true)};
}

static bool prior_box(um_operation *o)
{
    um_tensor *made[2];
    return um_prior_box(um_in(o, "Input"), list_in(o, "variances"), um_in(o, "Image"),
                        list_in(o, "min_sizes"), list_in(o, "max_sizes"),
                        list_in(o, "aspect_ratios"), grid_of(o), um_attr_int(o, "flip", true),
                        um_attr_int(o, "min_max_aspect_ratios_order", false), made) &&
           um_give(o, "Boxes", made[0]) && um_give(o, "Variances", made[1]);
}

static bool density_prior_box(um_operation *o)
{
    um_tensor *made[2];
    int last_merged = um_attr_int(o, "flatten_to_2d", false) ? 2 : 0;
    return um_density_prior_box(um_in(o, "Input"), list_in(o, "variances"), um_in(o, "Image"),
                                list_in(o, "fixed_sizes"), list_in(o, "fixed_ratios"), grid_of(o),
                                um_attr_ints(o, "densities", UM_NO_INTS), made) &&
           um_give(o, "Boxes", um_flatten(made[0], 0, last_merged)) &&
           um_give(o, "Variances", um_flatten(made[1], 0, last_merged));
}

static bool anchor_generator(um_operation *o)
{
    static const double usual[] = {16, 16};
    um_reals steps = um_has_attr(o, "stride") ? um_attr_reals(o, "stride") : (um_reals){usual, 2};
    if (steps.count != 2)
        return um_invalid("'stride' must have 2 items");
    um_tensor *made[2];
    return um_anchor_generator(um_in(o, "Input"), list_in(o, "variances"),
                               list_in(o, "anchor_sizes"), list_in(o, "aspect_ratios"), steps.at[0],
                               steps.at[1], um_attr_real(o, "offset", 0.5), made) &&
           um_give(o, "Anchors", made[0]) && um_give(o, "Variances", made[1]);
}

/* ---- Boxes ---- */

static bool box_coder(um_operation *o)
{
    static const char *const codes[] = {"encode_center_size", "decode_center_size", NULL};
    static const double ones[] = {1, 1, 1, 1};
    um_tensor *target = um_in(o, "TargetBox"), *priors = um_in(o, "PriorBox");
    um_tensor *variances = um_in_or_null(o, "PriorBoxVar");
    um_reals shared = um_attr_reals(o, "variance");
    bool normalized = um_attr_int(o, "box_normalized", true);
    int64_t axis = um_attr_int(o, "axis", 0);
    if (variances && shared.count)
        return um_invalid("it has both 'PriorBoxVar' and 'variance'");
    if (axis != 0 && axis != 1)
        return um_invalid("'axis' must be 0 or 1, not %" PRId64, axis);
    variances = variances ? variances : vector_of(shared.count ? shared : (um_reals){ones, 4});
    if (um_attr_word(o, "code_type", codes, 0) == 0)
        return um_give(o, "OutputBox", um_box_encode(target, priors, variances, normalized));
    return um_give(o, "OutputBox", um_box_decode(target, priors, variances, normalized, axis));
}

static bool iou_similarity(um_operation *o)
{
    bool normalized = um_attr_int(o, "box_normalized", true);
    return um_give(o, "Out", um_box_iou(um_in(o, "X"), um_in(o, "Y"), normalized));
}

static bool box_clip(um_operation *o)
{
    um_tensor *boxes = um_in(o, "Input");
    return um_give(o, "Output", um_box_clip(boxes, counts_in_lod(boxes), um_in(o, "ImInfo")));
}

static bool yolo_box(um_operation *o)
{
    um_yolo_options options = {.anchors = um_attr_ints(o, "anchors", UM_NO_INTS),
                               .classes = um_attr_int(o, "class_num", 1),
                               .threshold = um_attr_real(o, "conf_thresh", 0.01),
                               .downsample = um_attr_int(o, "downsample_ratio", 32),
                               .clip = um_attr_int(o, "clip_bbox", true),
                               .scale = um_attr_real(o, "scale_x_y", 1),
                               .iou_aware = um_attr_int(o, "iou_aware", false),
                               .iou_share = um_attr_real(o, "iou_aware_factor", 0.5)};
    um_tensor *made[2];
    return um_yolo_box(um_in(o, "X"), um_in(o, "ImgSize"), options, made) &&
           um_give(o, "Boxes", made[0]) && um_give(o, "Scores", made[1]);
}

/* ---- Suppression ---- */

static bool nms(um_operation *o)
{
    return um_give(o, "KeepBoxesIdxs",
                   um_nms(um_in(o, "Boxes"), um_attr_real(o, "iou_threshold", 1)));
}

static um_nms_options nms_options(um_operation *o)
{
    return (um_nms_options){.least_score = um_attr_real(o, "score_threshold", 0),
                            .per_class = um_attr_int(o, "nms_top_k", -1),
                            .per_image = um_attr_int(o, "keep_top_k", -1),
                            .background = um_attr_int(o, "background_label", 0),
                            .normalized = um_attr_int(o, "normalized", true)};
}

/* A model that takes the counts has no use for a LoD, and later releases give it none. */
static bool give_found(um_operation *o, um_tensor **found, const char *counts_slot)
{
    bool is_dense = um_wanted(o, counts_slot);
    return um_give(o, "Out", is_dense ? found[0] : ragged(found[0], found[2])) &&
           um_give(o, "Index", is_dense ? found[1] : ragged(found[1], found[2])) &&
           um_give(o, counts_slot, found[2]);
}

static bool multiclass_nms(um_operation *o)
{
    um_tensor *boxes = um_in(o, "BBoxes"), *scores = um_in(o, "Scores"), *found[3];
    um_tensor *counts = um_in_or_null(o, "RoisNum");
    bool is_counted = scores && scores->shape.rank == 2;
    if (is_counted && !(counts = counts_of(o, boxes)))
        return false;
    return um_multiclass_nms(boxes, scores, is_counted ? counts : NULL, nms_options(o),
                             um_attr_real(o, "nms_threshold", 0.3), um_attr_real(o, "nms_eta", 1),
                             is_type(o, "multiclass_nms"), found) &&
           give_found(o, found, "NmsRoisNum");
}

static bool matrix_nms(um_operation *o)
{
    um_tensor *found[3];
    return um_matrix_nms(um_in(o, "BBoxes"), um_in(o, "Scores"), nms_options(o),
                         um_attr_real(o, "post_threshold", 0),
                         um_attr_int(o, "use_gaussian", false),
                         um_attr_real(o, "gaussian_sigma", 2), found) &&
           give_found(o, found, "RoisNum");
}

/* ---- Proposals ---- */

static bool generate_proposals(um_operation *o)
{
    um_tensor *scaled_sizes = um_in_or_null(o, "ImInfo");
    um_proposal_options options = {.before = um_attr_int(o, "pre_nms_topN", 6000),
                                   .after = um_attr_int(o, "post_nms_topN", 1000),
                                   .overlap = um_attr_real(o, "nms_thresh", 0.5),
                                   .least_size = um_attr_real(o, "min_size", 0.1),
                                   .eta = um_attr_real(o, "eta", 1),
                                   .normalized = !um_attr_int(o, "pixel_offset", true),
                                   .scaled = scaled_sizes != NULL};
    um_tensor *made[3];
    return um_generate_proposals(um_in(o, "Scores"), um_in(o, "BboxDeltas"),
                                 scaled_sizes ? scaled_sizes : um_in(o, "ImShape"),
                                 um_in(o, "Anchors"), um_in(o, "Variances"), options, made) &&
           um_give(o, "RpnRois", ragged(made[0], made[2])) &&
           um_give(o, "RpnRoiProbs", ragged(made[1], made[2])) &&
           um_give(o, "RpnRoisNum", made[2]) && um_give(o, "RpnRoisLod", um_cumsum(made[2], 0));
}

enum { MOST_LEVELS = 100 };

static bool distribute_fpn_proposals(um_operation *o)
{
    um_tensor *boxes = um_in(o, "FpnRois"), *counts = counts_of(o, boxes), *chosen[2];
    int64_t lowest = um_attr_int(o, "min_level", 2), highest = um_attr_int(o, "max_level", 5);
    um_tensor *levels = um_pyramid_levels(boxes, lowest, highest, um_attr_int(o, "refer_level", 4),
                                          um_attr_real(o, "refer_scale", 224),
                                          !um_attr_int(o, "pixel_offset", true));
    if (!levels)
        return false;
    if (highest - lowest >= MOST_LEVELS)
        return um_invalid("there cannot be over %d levels", MOST_LEVELS);
    for (int64_t level = lowest; level <= highest; level++)
        if (!um_choose_boxes(boxes, counts, um_equal(levels, um_integer(level)), chosen) ||
            !um_give(o, "MultiFpnRois", ragged(chosen[0], chosen[1])) ||
            !um_give(o, "MultiLevelRoIsNum", chosen[1]))
            return false;
    um_tensor *places = um_argsort(um_argsort(levels, 0, false), 0, false);
    return um_give(o, "RestoreIndex", um_unsqueeze(um_cast(places, UM_INT32), UM_INTS(1)));
}

static bool collect_fpn_proposals(um_operation *o)
{
    um_tensors boxes = um_in_list(o, "MultiLevelRois"), scores = um_in_list(o, "MultiLevelScores");
    um_tensors counts = um_in_list(o, "MultiLevelRoIsNum");
    if (counts.count == 0) {
        counts = um_in_list(o, "MultiLevelRois");
        for (int i = 0; i < counts.count; i++)
            counts.at[i] = counts_in_lod(counts.at[i]);
    }
    um_tensor *best[2];
    return um_collect_boxes(
               um_concat(boxes.at, boxes.count, 0), um_stack(counts.at, counts.count, 0),
               um_concat(scores.at, scores.count, 0), um_attr_int(o, "post_nms_topN", 0), best) &&
           um_give(o, "FpnRois", ragged(best[0], best[1])) && um_give(o, "RoisNum", best[1]);
}

/* ---- Pooling and convolution ---- */

static bool pool_boxes(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *boxes = um_in(o, "ROIs"), *counts = counts_of(o, boxes);
    um_ints size = UM_INTS(um_attr_int(o, "pooled_height", 1), um_attr_int(o, "pooled_width", 1));
    double scale = um_attr_real(o, "spatial_scale", 1);
    if (is_type(o, "roi_align"))
        return um_give(o, "Out",
                       um_roi_align(x, boxes, counts, size, scale,
                                    um_attr_int(o, "sampling_ratio", -1),
                                    um_attr_int(o, "aligned", false)));
    if (is_type(o, "roi_pool"))
        return um_give(o, "Out", um_roi_pool(x, boxes, counts, size, scale));
    um_tensor *pooled = um_psroi_pool(x, boxes, counts, size, scale);
    int64_t channels = um_attr_int(o, "output_channels", 1);
    if (pooled && !um_dims_agree(pooled->shape.dims[1], channels))
        return um_invalid("the shape %s does not give %" PRId64 " channels",
                          UM_SHAPE_TEXT(x->shape), channels);
    return um_give(o, "Out", pooled);
}

static bool deformable_conv(um_operation *o)
{
    um_deform_options options = {.strides = um_attr_ints(o, "strides", UM_INTS(1, 1)),
                                 .paddings = um_attr_ints(o, "paddings", UM_INTS(0, 0)),
                                 .dilations = um_attr_ints(o, "dilations", UM_INTS(1, 1)),
                                 .groups = um_attr_int(o, "groups", 1),
                                 .offset_groups = um_attr_int(o, "deformable_groups", 1)};
    um_attr_int(o, "im2col_step", 0); /* a hint */
    return um_give(o, "Output",
                   um_deform_conv(um_in(o, "Input"), um_in(o, "Offset"), um_in(o, "Filter"),
                                  um_in_or_null(o, "Mask"), options));
}

const um_operator um_detection_operators[] = {
    {"anchor_generator", anchor_generator, NULL},
    {"box_clip", box_clip, NULL},
    {"box_coder", box_coder, NULL},
    {"collect_fpn_proposals", collect_fpn_proposals, NULL},
    {"deformable_conv", deformable_conv, NULL},
    {"deformable_conv_v1", deformable_conv, NULL},
    {"density_prior_box", density_prior_box, NULL},
    {"distribute_fpn_proposals", distribute_fpn_proposals, NULL},
    {"generate_proposals", generate_proposals, NULL},
    {"generate_proposals_v2", generate_proposals, NULL},
    {"iou_similarity", iou_similarity, NULL},
    {"matrix_nms", matrix_nms, NULL},
    {"multiclass_nms", multiclass_nms, NULL},
    {"multiclass_nms2", multiclass_nms, NULL},
    {"multiclass_nms3", multiclass_nms, NULL},
    {"nms", nms, NULL},
    {"prior_box", prior_box, NULL},
    {"psroi_pool", pool_boxes, NULL},
    {"roi_align", pool_boxes, NULL},
    {"roi_pool", pool_boxes, NULL},
    {"yolo_box", yolo_box, NULL},
    {0},
};

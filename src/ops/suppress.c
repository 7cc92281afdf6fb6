/* Keeping some boxes of many. How many stay is known only once that is done. */
#include "ops/detection.h"
#include "umiak/arrange.h"
#include "umiak/order.h"

static um_meta rows_of(um_dtype dtype, int64_t width)
{
    return (um_meta){dtype, .shape = {2, {UM_UNKNOWN, width}}};
}

static um_meta counts_for(int64_t images)
{
    return (um_meta){UM_INT32, .shape = {1, {images}}};
}

static bool infer_nms(um_call *call)
{
    *call->meta = (um_meta){UM_INT64, .shape = {1, {UM_UNKNOWN}}};
    return um_check_reals(call->in[0], UM_INTS(-1, 4), "the boxes");
}

UM_OP(nms, .inputs = 1, .attrs = {{"overlap", UM_ATTR_REAL}}, .infer = infer_nms);

um_tensor *um_nms(um_tensor *boxes, double overlap)
{
    return um_apply_one(&um_op_nms, &boxes, 1, UM_ATTRS({.real = overlap}));
}

static bool infer_by_class(um_call *call)
{
    const um_tensor *boxes = call->in[0], *scores = call->in[1];
    const int64_t *dims = boxes->shape.dims;
    bool is_counted = call->n_in > 2;
    if (!um_check_reals(boxes, UM_INTS(-1, -1, 4), "the boxes") ||
        !um_check_reals(scores, is_counted ? (um_ints){dims, 2} : UM_INTS(dims[0], -1, dims[1]),
                        "the scores") ||
        (is_counted && !um_check_counts(call, call->in[2], UM_UNKNOWN, dims[0])))
        return false;
    call->meta[0] = rows_of(boxes->dtype, 6);
    call->meta[1] = rows_of(UM_INT32, 1);
    call->meta[2] = counts_for(UM_UNKNOWN);
    if (call->symbolic)
        call->meta[2] = counts_for(is_counted ? call->in[2]->numel : dims[0]);
    return true;
}

#define NMS_ATTRS \
    {"least_score", UM_ATTR_REAL}, {"per_class", UM_ATTR_INTEGER}, {"per_image", UM_ATTR_INTEGER}, \
        {"background", UM_ATTR_INTEGER}, \
    { \
        "normalized", UM_ATTR_BOOL \
    }
#define NMS_VALUES(options) \
    {.real = (options).least_score}, {.integer = (options).per_class}, \
        {.integer = (options).per_image}, {.integer = (options).background}, \
    { \
        .integer = (options).normalized \
    }

/* (boxes, scores, and perhaps counts) */
UM_OP(multiclass_nms, .inputs = 2, .most_inputs = 3, .extra_outputs = 2, .infer = infer_by_class,
      .attrs = {NMS_ATTRS,
                {"overlap", UM_ATTR_REAL},
                {"eta", UM_ATTR_REAL},
                {"marks_none", UM_ATTR_BOOL}});

bool um_multiclass_nms(um_tensor *boxes, um_tensor *scores, um_tensor *counts,
                       um_nms_options options, double overlap, double eta, bool marks_none,
                       um_tensor **results)
{
    return um_apply_framed(
        &um_op_multiclass_nms, (um_tensor *[]){boxes, scores, counts}, counts ? 3 : 2,
        UM_ATTRS(NMS_VALUES(options), {.real = overlap}, {.real = eta}, {.integer = marks_none}),
        results);
}

UM_OP(matrix_nms, .inputs = 2, .extra_outputs = 2, .infer = infer_by_class,
      .attrs = {NMS_ATTRS,
                {"least_decayed", UM_ATTR_REAL},
                {"gaussian", UM_ATTR_BOOL},
                {"sigma", UM_ATTR_REAL}});

bool um_matrix_nms(um_tensor *boxes, um_tensor *scores, um_nms_options options,
                   double least_decayed, bool gaussian, double sigma, um_tensor **results)
{
    return um_apply_framed(&um_op_matrix_nms, UM_TENSORS(boxes, scores),
                           UM_ATTRS(NMS_VALUES(options), {.real = least_decayed},
                                    {.integer = gaussian}, {.real = sigma}),
                           results);
}

/* ---- Proposals ---- */

static bool check_anchors(const um_tensor *anchors, const um_tensor *scores, const char *role)
{
    return um_check_kind(anchors, UM_KIND_REAL, role) &&
           (um_dims_agree(anchors->numel, 4 * um_span(&scores->shape, 1, 4)) ||
            um_invalid("%s of shape %s are not 4 numbers for each of an image's scores %s", role,
                       UM_SHAPE_TEXT(anchors->shape), UM_SHAPE_TEXT(scores->shape)));
}

static bool infer_generate_proposals(um_call *call)
{
    const um_tensor *scores = call->in[0], *sizes = call->in[2];
    const int64_t *dims = scores->shape.dims;
    bool has_scales = call->attr[RPN_SCALED].integer || sizes->shape.dims[1] == 3;
    if (!um_check_reals(scores, UM_INTS(-1, -1, -1, -1), "the scores") ||
        !um_check_reals(call->in[1], UM_INTS(dims[0], um_most(4 * dims[1], -1), dims[2], dims[3]),
                        "the deltas") ||
        !um_check_reals(sizes, UM_INTS(dims[0], 2 + has_scales), "the sizes") ||
        !check_anchors(call->in[3], scores, "the anchors") ||
        !check_anchors(call->in[4], scores, "the variances"))
        return false;
    call->meta[0] = rows_of(scores->dtype, 4);
    call->meta[1] = rows_of(scores->dtype, 1);
    call->meta[2] = counts_for(dims[0]);
    return true;
}

/* (scores, deltas, sizes, anchors, variances) */
UM_OP(generate_proposals, .inputs = 5, .extra_outputs = 2, .infer = infer_generate_proposals,
      .attrs = {{"before", UM_ATTR_INTEGER},
                {"after", UM_ATTR_INTEGER},
                {"overlap", UM_ATTR_REAL},
                {"least_size", UM_ATTR_REAL},
                {"eta", UM_ATTR_REAL},
                {"normalized", UM_ATTR_BOOL},
                {"scaled", UM_ATTR_BOOL}});

bool um_generate_proposals(um_tensor *scores, um_tensor *deltas, um_tensor *sizes,
                           um_tensor *anchors, um_tensor *variances, um_proposal_options options,
                           um_tensor **results)
{
    return um_apply_framed(
        &um_op_generate_proposals, UM_TENSORS(scores, deltas, sizes, anchors, variances),
        UM_ATTRS({.integer = options.before}, {.integer = options.after}, {.real = options.overlap},
                 {.real = options.least_size}, {.real = options.eta},
                 {.integer = options.normalized}, {.integer = options.scaled}),
        results);
}

/* (boxes, counts, one value for each box) */
static bool infer_some_boxes(um_call *call, int64_t images)
{
    const um_tensor *boxes = call->in[0], *values = call->in[2];
    call->meta[0] = rows_of(boxes->dtype, 4);
    call->meta[1] = counts_for(images);
    return um_check_reals(boxes, UM_INTS(-1, 4), "the boxes") &&
           um_check_counts(call, call->in[1], UM_UNKNOWN, *boxes->shape.dims) &&
           (um_dims_agree(values->numel, *boxes->shape.dims) ||
            um_invalid("the shape %s is not one value for each of the boxes %s",
                       UM_SHAPE_TEXT(values->shape), UM_SHAPE_TEXT(boxes->shape)));
}

static bool give_boxes(const um_call *call, um_tensor *places, um_tensor *images,
                       um_tensor **results)
{
    um_tensor *none = um_zeros(um_dims(&call->meta[1].shape), UM_INT32);
    um_tensor *ones = places ? um_full(um_dims(&places->shape), um_integer(1), UM_INT32) : NULL;
    return (results[0] = um_gather(call->in[0], places, 0)) &&
           (results[1] = um_scatter(none, ones, um_gather(images, places, 0), 0, true));
}

static bool infer_choose_boxes(um_call *call)
{
    return infer_some_boxes(call, call->in[1]->numel);
}

static bool compose_choose_boxes(const um_call *call, um_tensor **results)
{
    um_tensor *places = um_select(um_nonzero(um_flatten(call->in[2], 0, -1)), 1, 0);
    return give_boxes(call, places, um_images_of(call->in[1]), results);
}

UM_OP(choose_boxes, .inputs = 3, .extra_outputs = 1, .infer = infer_choose_boxes,
      .compose = compose_choose_boxes, .constants = UM_INS_FROM(0));

bool um_choose_boxes(um_tensor *boxes, um_tensor *counts, um_tensor *chosen, um_tensor **results)
{
    return um_apply_framed(&um_op_choose_boxes, UM_TENSORS(boxes, counts, chosen), NULL, results);
}

static bool infer_collect_boxes(um_call *call)
{
    return um_check_rank(call->in[1], 2, 2, "the counts") &&
           infer_some_boxes(call, call->in[1]->shape.dims[1]) &&
           um_check_kind(call->in[2], UM_KIND_REAL, "the scores") &&
           um_check_setting(call, 0, 0, INT64_MAX);
}

/* Of two equal scores the later is the better, as in Paddle. */
static bool compose_collect_boxes(const um_call *call, um_tensor **results)
{
    um_tensor *counts = call->in[1];
    um_tensor *images = um_remainder(um_images_of(counts), um_integer(counts->shape.dims[1]));
    um_tensor *order = um_flip(um_argsort(um_flatten(call->in[2], 0, -1), 0, false), UM_INTS(0));
    um_tensor *best = um_slice(order, 0, 0, call->attr->integer, 1);
    um_tensor *places = um_gather(best, um_argsort(um_gather(images, best, 0), 0, false), 0);
    return give_boxes(call, places, images, results);
}

UM_OP(collect_boxes, .inputs = 3, .extra_outputs = 1, .attrs = {{"most", UM_ATTR_INTEGER}},
      .infer = infer_collect_boxes, .compose = compose_collect_boxes, .constants = UM_INS_FROM(0));

bool um_collect_boxes(um_tensor *boxes, um_tensor *counts, um_tensor *scores, int64_t most,
                      um_tensor **results)
{
    return um_apply_framed(&um_op_collect_boxes, UM_TENSORS(boxes, counts, scores),
                           UM_ATTRS({.integer = most}), results);
}

const um_op *const um_suppress_ops[] = {&um_op_nms,
                                        &um_op_multiclass_nms,
                                        &um_op_matrix_nms,
                                        &um_op_generate_proposals,
                                        &um_op_choose_boxes,
                                        &um_op_collect_boxes,
                                        NULL};

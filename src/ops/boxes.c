/* Arithmetic on boxes. It works on pairs (x, y) along the last axis, so each formula is said once.
 */
#include "ops/detection.h"
#include "umiak/math.h"

static um_tensor *pair_at(um_tensor *x, int64_t first)
{
    return um_slice(x, -1, first, first + 2, 1);
}

static um_tensor *joined(um_tensor *first, um_tensor *second)
{
    return um_concat(UM_TENSORS(first, second), -1);
}

static um_tensor *halved(um_tensor *x)
{
    return um_multiply(x, um_number(0.5));
}

static um_tensor *sides_of(um_tensor *boxes, bool normalized)
{
    return um_add(um_subtract(pair_at(boxes, 2), pair_at(boxes, 0)), um_integer(!normalized));
}

static um_tensor *area_of(um_tensor *sides)
{
    return um_multiply(um_select(sides, -1, 0), um_select(sides, -1, 1));
}

/* An input in the dtype that the op computes in. */
static um_tensor *working(const um_call *call, int input)
{
    return um_as(call->in[input], blending_dtype(call->in[0]->dtype));
}

static bool give(const um_call *call, um_tensor **result, um_tensor *value)
{
    return (*result = um_as(value, call->in[0]->dtype));
}

/* (height, width, ...) as (x, y). */
static um_tensor *extents_of(um_tensor *sizes)
{
    return um_slice(sizes, 1, 1, INT64_MIN, -1);
}

#define BOX_OP(name, ...) \
    UM_OP(name, .infer = infer_##name, .compose = compose_##name, .constants = UM_INS_FROM(0), \
          __VA_ARGS__)

/* ---- Against priors ---- */

static bool check_priors(const um_call *call, int64_t count)
{
    const um_tensor *priors = call->in[1], *variances = call->in[2];
    return um_check_reals(priors, UM_INTS(count, 4), "the priors") &&
           um_check_reals(variances,
                          variances->shape.rank == 1 ? UM_INTS(4) : um_dims(&priors->shape),
                          "the variances");
}

static bool infer_box_encode(um_call *call)
{
    if (!um_check_reals(call->in[0], UM_INTS(-1, 4), "the boxes") || !check_priors(call, -1))
        return false;
    return um_infer_same(call) && um_shape_insert(&call->meta->shape, 1, *call->in[1]->shape.dims);
}

/* As in Paddle, only a prior's centre counts its last pixel. */
static bool compose_box_encode(const um_call *call, um_tensor **result)
{
    bool normalized = call->attr->integer;
    um_tensor *boxes = um_unsqueeze(working(call, 0), UM_INTS(1)), *priors = working(call, 1);
    um_tensor *sides = sides_of(priors, normalized);
    um_tensor *centres = halved(um_add(pair_at(boxes, 0), pair_at(boxes, 2)));
    um_tensor *shifts = um_subtract(centres, um_add(pair_at(priors, 0), halved(sides)));
    um_tensor *scales = um_log(um_abs(um_divide(sides_of(boxes, normalized), sides)));
    return give(call, result,
                um_divide(joined(um_divide(shifts, sides), scales), working(call, 2)));
}

BOX_OP(box_encode, .inputs = 3, .attrs = {{"normalized", UM_ATTR_BOOL}});

um_tensor *um_box_encode(um_tensor *boxes, um_tensor *priors, um_tensor *variances, bool normalized)
{
    return um_apply_one(&um_op_box_encode, UM_TENSORS(boxes, priors, variances),
                        UM_ATTRS({.integer = normalized}));
}

static bool infer_box_decode(um_call *call)
{
    bool by_row = call->attr[1].integer;
    um_infer_same(call);
    call->meta->lod = call->in[by_row]->is.lod;
    return um_check_reals(call->in[0], UM_INTS(-1, -1, 4), "the deltas") &&
           check_priors(call, call->in[0]->shape.dims[!by_row]);
}

static bool compose_box_decode(const um_call *call, um_tensor **result)
{
    bool normalized = call->attr->integer;
    um_tensor *priors = working(call, 1), *variances = working(call, 2);
    if (call->attr[1].integer) {
        priors = um_unsqueeze(priors, UM_INTS(-2));
        variances = um_unsqueeze(variances, UM_INTS(-2));
    }
    um_tensor *deltas = um_multiply(working(call, 0), variances);
    um_tensor *sides = sides_of(priors, normalized);
    um_tensor *centres =
        um_add(um_multiply(pair_at(deltas, 0), sides), um_add(pair_at(priors, 0), halved(sides)));
    um_tensor *reach = halved(um_multiply(um_exp(pair_at(deltas, 2)), sides));
    um_tensor *ends = um_subtract(um_add(centres, reach), um_integer(!normalized));
    return give(call, result, joined(um_subtract(centres, reach), ends));
}

BOX_OP(box_decode, .inputs = 3, .attrs = {{"normalized", UM_ATTR_BOOL}, {"by_row", UM_ATTR_BOOL}});

um_tensor *um_box_decode(um_tensor *deltas, um_tensor *priors, um_tensor *variances,
                         bool normalized, bool by_row)
{
    return um_apply_one(&um_op_box_decode, UM_TENSORS(deltas, priors, variances),
                        UM_ATTRS({.integer = normalized}, {.integer = by_row}));
}

/* ---- Against each other, and their images ---- */

static bool infer_box_iou(um_call *call)
{
    um_infer_same(call);
    call->meta->shape.dims[1] = *call->in[1]->shape.dims;
    return um_check_reals(call->in[0], UM_INTS(-1, 4), "x") &&
           um_check_reals(call->in[1], UM_INTS(-1, 4), "y");
}

static bool compose_box_iou(const um_call *call, um_tensor **result)
{
    bool normalized = call->attr->integer;
    um_tensor *x = um_unsqueeze(working(call, 0), UM_INTS(1)), *y = working(call, 1);
    um_tensor *common =
        joined(um_maximum(pair_at(x, 0), pair_at(y, 0)), um_minimum(pair_at(x, 2), pair_at(y, 2)));
    um_tensor *shared = area_of(um_relu(sides_of(common, normalized)));
    um_tensor *both = um_add(area_of(sides_of(x, normalized)), area_of(sides_of(y, normalized)));
    return give(call, result,
                um_divide(shared, um_add(um_subtract(both, shared), um_number(1e-10))));
}

BOX_OP(box_iou, .inputs = 2, .attrs = {{"normalized", UM_ATTR_BOOL}});

um_tensor *um_box_iou(um_tensor *x, um_tensor *y, bool normalized)
{
    return um_apply_one(&um_op_box_iou, UM_TENSORS(x, y), UM_ATTRS({.integer = normalized}));
}

static bool infer_box_clip(um_call *call)
{
    const um_tensor *boxes = call->in[0], *sizes = call->in[2];
    return um_check_reals(boxes, boxes->shape.rank == 3 ? UM_INTS(-1, -1, 4) : UM_INTS(-1, 4),
                          "the boxes") &&
           um_check_reals(sizes, UM_INTS(-1, 3), "the sizes") &&
           um_check_counts(call, call->in[1], *sizes->shape.dims, *boxes->shape.dims) &&
           um_infer_same(call);
}

static bool compose_box_clip(const um_call *call, um_tensor **result)
{
    um_tensor *sizes = working(call, 2);
    um_tensor *unscaled = um_divide(extents_of(sizes), um_slice(sizes, 1, 2, 3, 1));
    um_tensor *last = um_floor(um_subtract(unscaled, um_number(0.5)));
    um_tensor *limits = um_gather(joined(last, last), um_images_of(call->in[1]), 0);
    if (call->in[0]->shape.rank == 3)
        limits = um_unsqueeze(limits, UM_INTS(1));
    return give(call, result, um_relu(um_minimum(working(call, 0), limits)));
}

BOX_OP(box_clip, .inputs = 3);

um_tensor *um_box_clip(um_tensor *boxes, um_tensor *counts, um_tensor *sizes)
{
    return um_apply_one(&um_op_box_clip, UM_TENSORS(boxes, counts, sizes), NULL);
}

enum { LOWEST, HIGHEST, LEVEL, SIDE, LEVELS_NORMALIZED };

static bool infer_pyramid_levels(um_call *call)
{
    *call->meta = (um_meta){UM_INT64, .shape = {1, {*call->in[0]->shape.dims}}};
    return um_check_reals(call->in[0], UM_INTS(-1, 4), "the boxes") &&
           um_check_setting(call, LOWEST, INT16_MIN, INT16_MAX) &&
           um_check_setting(call, HIGHEST, call->attr[LOWEST].integer, INT16_MAX);
}

/* The small addend keeps an exact power of two from rounding down a level. */
static bool compose_pyramid_levels(const um_call *call, um_tensor **result)
{
    const um_attr *attr = call->attr;
    um_tensor *boxes = working(call, 0);
    um_tensor *is_inverted =
        um_any(um_less_than(pair_at(boxes, 2), pair_at(boxes, 0)), UM_INTS(1), false);
    um_tensor *area = um_where(is_inverted, um_integer(0),
                               area_of(sides_of(boxes, attr[LEVELS_NORMALIZED].integer)));
    um_tensor *ratio =
        um_add(um_divide(um_sqrt(area), um_number(attr[SIDE].real)), um_number(1e-6));
    um_tensor *level = um_floor(um_add(um_log2(ratio), um_integer(attr[LEVEL].integer)));
    return (*result = um_clip(um_cast(um_minimum(level, um_integer(INT16_MAX)), UM_INT64),
                              um_integer(attr[LOWEST].integer), um_integer(attr[HIGHEST].integer)));
}

BOX_OP(pyramid_levels, .inputs = 1,
       .attrs = {{"lowest", UM_ATTR_INTEGER},
                 {"highest", UM_ATTR_INTEGER},
                 {"level", UM_ATTR_INTEGER},
                 {"side", UM_ATTR_REAL},
                 {"normalized", UM_ATTR_BOOL}});

um_tensor *um_pyramid_levels(um_tensor *boxes, int64_t lowest, int64_t highest, int64_t level,
                             double side, bool normalized)
{
    return um_apply_one(&um_op_pyramid_levels, &boxes, 1,
                        UM_ATTRS({.integer = lowest}, {.integer = highest}, {.integer = level},
                                 {.real = side}, {.integer = normalized}));
}

/* ---- YOLO ---- */

static bool infer_yolo_box(um_call *call)
{
    const um_tensor *x = call->in[0], *sizes = call->in[1];
    um_ints anchors = call->attr[YOLO_ANCHORS].ints;
    if (!um_check_setting(call, YOLO_CLASSES, 1, INT32_MAX) ||
        !um_check_setting(call, YOLO_DOWNSAMPLE, 1, INT32_MAX))
        return false;
    if (anchors.count == 0 || anchors.count % 2)
        return um_invalid("the anchors %s must be pairs", UM_INTS_TEXT(anchors));
    int64_t count = anchors.count / 2, classes = call->attr[YOLO_CLASSES].integer;
    int64_t channels = count * (5 + classes + (call->attr[YOLO_IOU_AWARE].integer != 0));
    if (!um_check_reals(x, UM_INTS(-1, channels, -1, -1), "the input") || !um_check_ordered(sizes))
        return false;
    if (!um_shapes_agree(&sizes->shape, &(um_shape){2, {*x->shape.dims, 2}}))
        return um_invalid("sizes of shape %s are not a height and a width for each image of %s",
                          UM_SHAPE_TEXT(sizes->shape), UM_SHAPE_TEXT(x->shape));
    int64_t boxes = um_most(count * um_span(&x->shape, 2, 4), UM_UNKNOWN);
    call->meta[0] = (um_meta){x->dtype, .shape = {3, {*x->shape.dims, boxes, 4}}};
    call->meta[1] = (um_meta){x->dtype, .shape = {3, {*x->shape.dims, boxes, classes}}};
    return true;
}

/* `cells` is [batch, anchors, height, width, 5 + classes]. */
static um_tensor *yolo_corners(const um_call *call, um_tensor *cells)
{
    const um_attr *attr = call->attr;
    um_dtype dtype = cells->dtype;
    um_ints plane = {cells->shape.dims + 2, 2};
    um_tensor *columns = um_expand(counting(plane.at[1], dtype), plane);
    um_tensor *rows = um_expand(um_unsqueeze(counting(plane.at[0], dtype), UM_INTS(1)), plane);
    um_tensor *grid = um_from_data(UM_INT64, UM_INTS(2), (int64_t[]){plane.at[1], plane.at[0]});
    um_tensor *extents = um_reshape(extents_of(working(call, 1)), UM_INTS(-1, 1, 1, 1, 2));
    um_tensor *cell = um_divide(extents, um_cast(grid, dtype));
    um_tensor *anchors =
        um_from_data(UM_INT64, UM_INTS(cells->shape.dims[1], 1, 1, 2), attr[YOLO_ANCHORS].ints.at);

    double scale = attr[YOLO_SCALE].real;
    um_tensor *within = affine(um_sigmoid(pair_at(cells, 0)), scale, (1 - scale) / 2);
    um_tensor *centres = um_multiply(um_add(within, um_stack(UM_TENSORS(columns, rows), -1)), cell);
    um_tensor *reach = um_divide(um_multiply(um_cast(anchors, dtype), cell),
                                 um_integer(2 * attr[YOLO_DOWNSAMPLE].integer));
    reach = um_multiply(um_exp(pair_at(cells, 2)), reach);
    um_tensor *starts = um_subtract(centres, reach), *ends = um_add(centres, reach);
    if (!attr[YOLO_CLIP].integer)
        return joined(starts, ends);
    return joined(um_relu(starts), um_minimum(ends, um_subtract(extents, um_integer(1))));
}

static bool compose_yolo_box(const um_call *call, um_tensor **results)
{
    const int64_t *dims = call->in[0]->shape.dims;
    if (call->in[0]->numel == 0)
        return (results[0] = um_zeros(um_dims(&call->meta[0].shape), call->meta->dtype)) &&
               (results[1] = um_zeros(um_dims(&call->meta[1].shape), call->meta->dtype));
    int64_t count = call->attr[YOLO_ANCHORS].ints.count / 2;
    int64_t first = call->attr[YOLO_IOU_AWARE].integer ? count : 0;
    um_tensor *x = working(call, 0), *heads = um_slice(x, 1, first, INT64_MAX, 1);
    um_tensor *cells = moved_axis(um_reshape(heads, UM_INTS(0, count, -1, dims[2], dims[3])), 2, 4);
    if (!cells)
        return false;
    um_tensor *confidence = um_sigmoid(um_slice(cells, -1, 4, 5, 1));
    if (first) {
        double share = call->attr[YOLO_IOU_SHARE].real;
        um_tensor *iou = um_sigmoid(um_unsqueeze(um_slice(x, 1, 0, first, 1), UM_INTS(-1)));
        confidence =
            um_multiply(um_pow(confidence, um_number(1 - share)), um_pow(iou, um_number(share)));
    }
    um_tensor *is_faint = um_less_than(confidence, um_number(call->attr[YOLO_THRESHOLD].real));
    um_tensor *scores = um_multiply(um_sigmoid(um_slice(cells, -1, 5, INT64_MAX, 1)), confidence);
    um_tensor *found[] = {yolo_corners(call, cells), scores};
    for (int i = 0; i < 2; i++)
        give(call, results + i, um_flatten(um_where(is_faint, um_integer(0), found[i]), 1, 3));
    return results[0] && results[1];
}

BOX_OP(yolo_box, .inputs = 2, .extra_outputs = 1,
       .attrs = {{"anchors", UM_ATTR_INTS},
                 {"classes", UM_ATTR_INTEGER},
                 {"threshold", UM_ATTR_REAL},
                 {"downsample", UM_ATTR_INTEGER},
                 {"clip", UM_ATTR_BOOL},
                 {"scale", UM_ATTR_REAL},
                 {"iou_aware", UM_ATTR_BOOL},
                 {"iou_share", UM_ATTR_REAL}});

bool um_yolo_box(um_tensor *x, um_tensor *sizes, um_yolo_options options, um_tensor **results)
{
    return um_apply_framed(&um_op_yolo_box, UM_TENSORS(x, sizes),
                           UM_ATTRS({.ints = options.anchors}, {.integer = options.classes},
                                    {.real = options.threshold}, {.integer = options.downsample},
                                    {.integer = options.clip}, {.real = options.scale},
                                    {.integer = options.iou_aware}, {.real = options.iou_share}),
                           results);
}

const um_op *const um_boxes_ops[] = {&um_op_box_encode,
                                     &um_op_box_decode,
                                     &um_op_box_iou,
                                     &um_op_box_clip,
                                     &um_op_pyramid_levels,
                                     &um_op_yolo_box,
                                     NULL};

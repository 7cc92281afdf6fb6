/* Cutting images into patches is a gather from the padded images, and putting them together again
 * is the same scatter. */
#include "ops/sequence.h"
#include "ops/spatial.h"

enum { KERNEL, STRIDES, PADDINGS, DILATIONS, SIZE, SHRINK = SIZE };

#define PATCH_ATTRS \
    [KERNEL] = {"kernel", UM_ATTR_INTS}, [STRIDES] = {"strides", UM_ATTR_INTS}, \
    [PADDINGS] = {"paddings", UM_ATTR_INTS}, [DILATIONS] = {"dilations", UM_ATTR_INTS}

static bool check_list(const um_call *call, int attr, bool *known)
{
    um_ints list = call->attr[attr].ints;
    int count = attr == PADDINGS ? 4 : 2, least = attr == PADDINGS ? 0 : 1;
    bool ok = list.count == count;
    for (int i = 0; ok && i < count; i++) {
        ok = is_late(call, list.at[i]) || (list.at[i] >= least && list.at[i] <= INT32_MAX);
        *known = *known && !is_late(call, list.at[i]);
    }
    return ok || um_invalid("the %s must be %d numbers of at least %d, not %s",
                            call->op->attrs[attr].name, count, least, UM_INTS_TEXT(list));
}

static int64_t padded_size(const um_call *call, const int64_t *size, int axis)
{
    const int64_t *paddings = call->attr[PADDINGS].ints.at;
    return paddings[axis] + size[axis] + paddings[axis + 2];
}

/* How many patches fit along an axis. */
static int64_t steps_along(const um_call *call, const int64_t *size, int axis)
{
    int64_t reach = (call->attr[KERNEL].ints.at[axis] - 1) * call->attr[DILATIONS].ints.at[axis];
    return um_ceil_div(um_most(padded_size(call, size, axis) - reach, 0),
                       call->attr[STRIDES].ints.at[axis]);
}

/* The elements of one patch, and the patches of one image. Either may be unknown. */
static bool count_patches(const um_call *call, const int64_t *size, int64_t *area, int64_t *count)
{
    bool known = true;
    for (int attr = KERNEL; attr <= DILATIONS; attr++)
        if (!check_list(call, attr, &known))
            return false;
    const int64_t *kernel = call->attr[KERNEL].ints.at;
    *area = known ? kernel[0] * kernel[1] : UM_UNKNOWN;
    *count = UM_UNKNOWN;
    if (!known || size[0] < 0 || size[1] < 0)
        return true;
    um_shape steps = {3, {steps_along(call, size, 0), steps_along(call, size, 1), *area}};
    if (!um_check_size(&steps))
        return false;
    *count = um_span(&steps, 0, 2);
    return *count > 0 || um_invalid("no patch of %s fits an image of %" PRId64 " by %" PRId64,
                                    UM_INTS_TEXT(call->attr[KERNEL].ints), size[0], size[1]);
}

/* The rows or the columns that are read, to broadcast to [kernel rows, kernel columns, patches
 * down, patches across]. */
static um_tensor *places_along(const um_call *call, const int64_t *size, int axis)
{
    um_tensor *within = um_multiply(counting(call->attr[KERNEL].ints.at[axis], UM_INT64),
                                    um_integer(call->attr[DILATIONS].ints.at[axis]));
    um_tensor *starts = um_multiply(counting(steps_along(call, size, axis), UM_INT64),
                                    um_integer(call->attr[STRIDES].ints.at[axis]));
    um_tensor *places = um_add(um_unsqueeze(within, UM_INTS(1, 1)), starts);
    return axis == 0 ? um_unsqueeze(places, UM_INTS(3)) : places;
}

/* Adds the padding, or with a sign of -1 takes it off. */
static um_tensor *repad(const um_call *call, um_tensor *x, int64_t sign)
{
    const int64_t *p = call->attr[PADDINGS].ints.at;
    if (!(p[0] | p[1] | p[2] | p[3]))
        return x;
    return um_pad(x, um_integer(0),
                  UM_INTS(0, 0, 0, 0, sign * p[0], sign * p[2], sign * p[1], sign * p[3]),
                  UM_PAD_CONSTANT);
}

static bool infer_image_to_patches(um_call *call)
{
    const int64_t *dims = call->in[0]->shape.dims;
    int64_t area, count;
    if (!um_check_rank(call->in[0], 4, 4, "the input") ||
        !count_patches(call, dims + 2, &area, &count))
        return false;
    um_shape split = {4, {dims[0], dims[1], area, count}};
    if (!um_check_size(&split))
        return false;
    um_infer_same(call);
    call->meta->shape = (um_shape){3, {dims[0], um_span(&split, 1, 3), count}};
    return true;
}

static bool compose_image_to_patches(const um_call *call, um_tensor **result)
{
    const int64_t *size = call->in[0]->shape.dims + 2;
    um_tensor *inputs[] = {repad(call, call->in[0], 1), places_along(call, size, 0),
                           places_along(call, size, 1)};
    um_tensor *patches = um_apply_one(&um_op_gather, inputs, 3, UM_ATTRS({.integer = 2}));
    return (*result = um_reshape(patches, um_dims(&call->meta->shape)));
}

UM_OP(image_to_patches, .inputs = 1, .attrs = {PATCH_ATTRS}, .infer = infer_image_to_patches,
      .compose = compose_image_to_patches);

um_tensor *um_image_to_patches(um_tensor *x, um_patches patches)
{
    return um_apply_one(&um_op_image_to_patches, &x, 1,
                        UM_ATTRS({.ints = patches.kernel}, {.ints = patches.strides},
                                 {.ints = patches.paddings}, {.ints = patches.dilations}));
}

static bool infer_patches_to_image(um_call *call)
{
    const int64_t *dims = call->in[0]->shape.dims, *size = call->attr[SIZE].ints.at;
    int64_t area, count;
    bool known = true;
    if (!um_check_rank(call->in[0], 3, 3, "the input") || !check_list(call, SIZE, &known) ||
        !count_patches(call, size, &area, &count))
        return false;
    bool splits = dims[1] >= 0 && area > 0;
    if (!um_dims_agree(dims[2], count) || (splits && dims[1] % area != 0))
        return um_invalid("the shape %s does not hold %" PRId64 " patches of %s",
                          UM_SHAPE_TEXT(call->in[0]->shape), count,
                          UM_INTS_TEXT(call->attr[KERNEL].ints));
    um_infer_same(call);
    call->meta->shape = (um_shape){4,
                                   {dims[0], splits ? dims[1] / area : UM_UNKNOWN,
                                    um_most(size[0], UM_UNKNOWN), um_most(size[1], UM_UNKNOWN)}};
    return um_check_size(&call->meta->shape);
}

static bool compose_patches_to_image(const um_call *call, um_tensor **result)
{
    const int64_t *dims = call->meta->shape.dims, *size = dims + 2;
    const int64_t *kernel = call->attr[KERNEL].ints.at;
    um_meta padded = {
        call->meta->dtype,
        .shape = {4, {dims[0], dims[1], padded_size(call, size, 0), padded_size(call, size, 1)}}};
    um_tensor *patches =
        um_reshape(call->in[0], UM_INTS(dims[0], dims[1], kernel[0], kernel[1],
                                        steps_along(call, size, 0), steps_along(call, size, 1)));
    um_tensor *inputs[] = {um_broadcast_zeros(&padded), patches, places_along(call, size, 0),
                           places_along(call, size, 1)};
    um_tensor *sums =
        um_apply_one(&um_op_scatter, inputs, 4, UM_ATTRS({.integer = 2}, {.integer = true}));
    return (*result = repad(call, sums, -1));
}

UM_OP(patches_to_image, .inputs = 1, .attrs = {PATCH_ATTRS, [SIZE] = {"size", UM_ATTR_INTS}},
      .infer = infer_patches_to_image, .compose = compose_patches_to_image);

um_tensor *um_patches_to_image(um_tensor *x, um_ints size, um_patches patches)
{
    return um_apply_one(&um_op_patches_to_image, &x, 1,
                        UM_ATTRS({.ints = patches.kernel}, {.ints = patches.strides},
                                 {.ints = patches.paddings}, {.ints = patches.dilations},
                                 {.ints = size}));
}

/* Turns each image's (height, width) into the patches that fit down and across. */
static bool count_steps(const um_call *call, int64_t *sizes)
{
    const int64_t *dims = call->in[0]->shape.dims;
    um_ints shrink = call->attr[SHRINK].ints;
    if (shrink.count != 2 || shrink.at[0] < 1 || shrink.at[1] < 1)
        return um_invalid("the sizes must shrink by 2 numbers of at least 1, not %s",
                          UM_INTS_TEXT(shrink));
    for (int64_t i = 0; i < 2 * dims[0]; i++) {
        int axis = (int)(i % 2);
        int64_t size = um_ceil_div(sizes[i], shrink.at[axis]);
        if (sizes[i] < 0 || size > dims[2 + axis])
            return um_invalid("image %" PRId64 " cannot have the %s %" PRId64 " / %" PRId64
                              " in a batch of shape %s",
                              i / 2, axis ? "width" : "height", sizes[i], shrink.at[axis],
                              UM_SHAPE_TEXT(call->in[0]->shape));
        sizes[i] = steps_along(call, (int64_t[]){size, size}, axis);
    }
    return true;
}

/* The top left corner of each image's grid of patches. */
static um_tensor *patches_within_sizes(const um_call *call, int64_t per_image)
{
    const int64_t *dims = call->in[0]->shape.dims, across = steps_along(call, dims + 2, 1);
    um_tensor *grids = um_cast(um_on_host(um_detach(call->in[1])), UM_INT64);
    if (!grids || !count_steps(call, um_data(grids)))
        return NULL;
    const int64_t *grid = um_data(grids);
    um_tensor *places = um_places_for(NULL, um_read_integers(um_prod(grids, UM_INTS(1), false)));
    int64_t *next = places ? um_data(places) : NULL;
    for (int64_t i = 0; places && i < dims[0]; i++)
        for (int64_t down = 0; down < grid[2 * i]; down++)
            next = um_lay_run(next, i * per_image + down * across, grid[2 * i + 1], 1);
    return places;
}

static bool compose_image_to_sequences(const um_call *call, um_tensor **result)
{
    um_tensor *patches = um_apply_one(&um_op_image_to_patches, call->in, 1, call->attr);
    um_tensor *rows = um_flatten(um_swap_axes(patches, 1, 2), 0, 1);
    if (!rows)
        return false;
    int64_t images = patches->shape.dims[0], per_image = patches->shape.dims[2];
    if (call->n_in > 1 && !um_shapes_agree(&call->in[1]->shape, &(um_shape){2, {images, 2}}))
        return um_invalid("the sizes must have the shape [%" PRId64 ", 2], not %s", images,
                          UM_SHAPE_TEXT(call->in[1]->shape));
    if (call->symbolic)
        return (*result = um_unknown_rows(rows->dtype, rows->shape, 1));
    if (call->n_in > 1)
        return (*result = um_take_rows(rows, patches_within_sizes(call, per_image), NULL));
    um_tensor *lengths = um_full(UM_INTS(images), um_integer(per_image), UM_INT64);
    return (*result = um_cut_rows(um_contiguous(rows), NULL, um_read_integers(lengths)));
}

UM_OP(image_to_sequences, .inputs = 1, .most_inputs = 2,
      .attrs = {PATCH_ATTRS, [SHRINK] = {"shrink", UM_ATTR_INTS}},
      .compose = compose_image_to_sequences, .constants = UM_IN(1));

static um_tensor *to_sequences(um_tensor *const *inputs, int count, um_patches patches,
                               um_ints shrink)
{
    return um_apply_one(&um_op_image_to_sequences, inputs, count,
                        UM_ATTRS({.ints = patches.kernel}, {.ints = patches.strides},
                                 {.ints = patches.paddings}, {.ints = patches.dilations},
                                 {.ints = shrink}));
}

um_tensor *um_image_to_sequences(um_tensor *images, um_patches patches)
{
    return to_sequences(&images, 1, patches, UM_NO_INTS);
}

um_tensor *um_sized_image_to_sequences(um_tensor *images, um_patches patches, um_tensor *sizes,
                                       um_ints shrink)
{
    return to_sequences(UM_TENSORS(images, sizes), patches, shrink);
}

const um_op *const um_patches_ops[] = {&um_op_image_to_patches, &um_op_patches_to_image,
                                       &um_op_image_to_sequences, NULL};

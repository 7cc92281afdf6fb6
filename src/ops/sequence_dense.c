/* From ragged batches to dense tensors, and back. */
#include "ops/sequence.h"

static int64_t longest_of(const um_lod *lod)
{
    int64_t longest = 0;
    for (int64_t i = 0; i < lod->count; i++)
        longest = um_most(longest, um_lod_length(lod, i));
    return longest;
}

static bool infer_sequence_pad(um_call *call)
{
    const um_tensor *x = call->in[0], *value = call->in[1];
    if (!um_check_sequences(x, "the input"))
        return false;
    um_shape row = x->shape;
    um_shape_remove(&row, 0);
    if (value->numel != 1 && !call->symbolic && !um_check_broadcasts_to(&value->shape, &row)) {
        um_error_prefix("the pad value must be one element or one row");
        return false;
    }
    int64_t steps = um_is_late(call, 0) ? UM_UNKNOWN : call->attr->integer;
    int64_t longest = call->symbolic ? UM_UNKNOWN : longest_of(x->is.lod);
    if (steps != -1 && steps < um_most(longest, 0))
        return um_invalid("%" PRId64 " steps cannot hold the longest sequence, of %" PRId64 " rows",
                          steps, um_most(longest, 0));
    call->meta[0] = (um_meta){x->dtype, x->shape, NULL};
    call->meta[0].shape.dims[0] = steps < 0 ? longest : steps;
    call->meta[1] = (um_meta){UM_INT64, .shape = {1, {um_sequence_count(x)}}};
    return um_shape_insert(&call->meta->shape, 0, um_sequence_count(x)) &&
           um_check_size(&call->meta->shape);
}

static bool compose_sequence_pad(const um_call *call, um_tensor **results)
{
    um_tensor *x = call->in[0], *value = call->in[1];
    const um_lod *lod = x->is.lod;
    int64_t steps = call->meta->shape.dims[1];
    um_ints lengths = um_lengths_of(lod);
    um_tensor *places = um_new_places(UM_INTS(lod->count, steps), NULL);
    um_tensor *blank = value->numel == 1 ? um_reshape(value, UM_NO_INTS) : value;
    if (!lengths.at || !places || !blank)
        return false;
    int64_t *next = um_data(places);
    for (int64_t i = 0; i < lod->count; i++) {
        next = um_lay_run(next, lod->offsets[i], lengths.at[i], 1);
        next = um_lay_run(next, UM_NO_ROW, steps - lengths.at[i], 0);
    }
    results[0] = um_take_rows(x, places, blank);
    return (results[1] = um_from_data(UM_INT64, UM_INTS(lod->count), lengths.at));
}

UM_OP(sequence_pad, .inputs = 2, .attrs = {{"steps", UM_ATTR_INTEGER}}, .extra_outputs = 1,
      .infer = infer_sequence_pad, .compose = compose_sequence_pad, .constants = UM_IN(1));

um_tensor *um_sequence_pad(um_tensor *x, um_tensor *value, int64_t steps, um_tensor **lengths)
{
    um_tensor *results[2];
    um_apply(&um_op_sequence_pad, UM_TENSORS(x, value), UM_ATTRS({.integer = steps}), results);
    um_tensor *padded = um_framed(results[0]), *counted = um_framed(results[1]);
    if (lengths)
        *lengths = counted;
    return counted ? padded : NULL;
}

static bool compose_sequence_unpad(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    if (!um_check_rank(x, 2, UM_MAX_RANK, "the input") ||
        !um_check_one_each(call->in[1], x->shape.dims[0], "the lengths"))
        return false;
    um_tensor *rows = um_flatten(x, 0, 1);
    if (call->symbolic)
        return rows && (*result = um_unknown_rows(x->dtype, rows->shape, 1));
    um_ints lengths = um_read_integers(call->in[1]);
    int64_t steps = x->shape.dims[1];
    for (int64_t i = 0; i < lengths.count; i++)
        if (lengths.at[i] > steps)
            return um_invalid("sequence %" PRId64 " cannot have the length %" PRId64
                              ": the shape %s has only %" PRId64 " steps",
                              i, lengths.at[i], UM_SHAPE_TEXT(x->shape), steps);
    um_tensor *places = um_places_for(NULL, lengths);
    int64_t *next = places ? um_data(places) : NULL;
    for (int64_t i = 0; places && i < lengths.count; i++)
        next = um_lay_run(next, i * steps, lengths.at[i], 1);
    return (*result = um_take_rows(rows, places, NULL));
}

UM_OP(sequence_unpad, .inputs = 2, .compose = compose_sequence_unpad, .constants = UM_IN(1));

um_tensor *um_sequence_unpad(um_tensor *x, um_tensor *lengths)
{
    return um_apply_one(&um_op_sequence_unpad, UM_TENSORS(x, lengths), NULL);
}

static bool infer_sequence_scatter(um_call *call)
{
    const um_tensor *x = call->in[0], *index = call->in[1], *updates = call->in[2];
    if (!um_check_rank(x, 2, UM_MAX_RANK, "the input") || !um_check_ragged_ids(index, "the index"))
        return false;
    if (call->symbolic)
        return um_infer_same(call);
    if (!um_check_same_sequences(updates, "the updates", index, "the index"))
        return false;
    if (updates->numel != index->numel)
        return um_invalid("the updates must have one element a row, but their shape is %s",
                          UM_SHAPE_TEXT(updates->shape));
    return x->shape.dims[0] == index->is.lod->count
               ? um_infer_same(call)
               : um_invalid("the input has %" PRId64 " rows, but the innermost level of the index "
                            "has %" PRId64 " sequences. Attach a LoD that has one for each row, "
                            "with " UM_LOD_MAKERS,
                            x->shape.dims[0], index->is.lod->count);
}

static bool compose_sequence_scatter(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *index = call->in[1];
    um_tensor *inputs[] = {um_flatten(x, 1, -1), um_flatten(call->in[2], 0, -1),
                           um_sequence_ids(index->is.lod), um_flatten(index, 0, -1)};
    um_tensor *sums =
        um_apply_one(&um_op_scatter, inputs, 4, UM_ATTRS({.integer = 0}, {.integer = true}));
    return (*result = um_reshape(sums, um_dims(&x->shape)));
}

UM_OP(sequence_scatter, .inputs = 3, .infer = infer_sequence_scatter,
      .compose = compose_sequence_scatter, .constants = UM_IN(1));

um_tensor *um_sequence_scatter(um_tensor *x, um_tensor *index, um_tensor *updates)
{
    return um_apply_one(&um_op_sequence_scatter, UM_TENSORS(x, index, updates), NULL);
}

enum { KERNEL, STRIDES, PADDINGS, DILATIONS, SHRINK };

/* How many patches fit along an axis of that size. */
static int64_t patches_along(const um_attr *attr, int axis, int64_t size)
{
    int64_t reach = (attr[KERNEL].ints.at[axis] - 1) * attr[DILATIONS].ints.at[axis];
    int64_t padded = attr[PADDINGS].ints.at[axis] + size + attr[PADDINGS].ints.at[axis + 2];
    return um_ceil_div(um_most(padded - reach, 0), attr[STRIDES].ints.at[axis]);
}

/* Turns each image's (height, width) into the patches that fit down and across. */
static bool count_patches(const um_call *call, int64_t *sizes)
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
        sizes[i] = patches_along(call->attr, axis, size);
    }
    return true;
}

/* The top left corner of each image's grid of patches. */
static um_tensor *patches_within_sizes(const um_call *call, int64_t per_image)
{
    const int64_t *dims = call->in[0]->shape.dims, across = patches_along(call->attr, 1, dims[3]);
    um_tensor *grids = um_cast(um_detach(call->in[1]), UM_INT64);
    if (!grids || !count_patches(call, um_data(grids)))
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
    const um_attr *attr = call->attr;
    um_patches window = {attr[KERNEL].ints, attr[STRIDES].ints, attr[PADDINGS].ints,
                         attr[DILATIONS].ints};
    um_tensor *patches = um_image_to_patches(call->in[0], window);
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
      .attrs = {{"kernel", UM_ATTR_INTS},
                {"strides", UM_ATTR_INTS},
                {"paddings", UM_ATTR_INTS},
                {"dilations", UM_ATTR_INTS},
                {"shrink", UM_ATTR_INTS}},
      .compose = compose_image_to_sequences, .constants = UM_IN(1));

um_tensor *um_image_to_sequences(um_tensor *images, um_patches patches, um_tensor *sizes,
                                 um_ints shrink)
{
    return um_apply_one(&um_op_image_to_sequences, (um_tensor *[]){images, sizes}, sizes ? 2 : 1,
                        UM_ATTRS({.ints = patches.kernel}, {.ints = patches.strides},
                                 {.ints = patches.paddings}, {.ints = patches.dilations},
                                 {.ints = shrink}));
}

const um_op *const um_sequence_dense_ops[] = {&um_op_sequence_pad, &um_op_sequence_unpad,
                                              &um_op_sequence_scatter, &um_op_image_to_sequences,
                                              NULL};

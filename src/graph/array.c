/* Tensor arrays. An array is a 0-d tensor that holds its length, and whose storage also holds the
 * items, with their history. So control flow and gradients need no code for it. It is
 * on the host wherever they are, so its ops place their own results. */
#include "graph/array.h"

#include "graph/items.h"
#include "ops/ops.h"
#include "umiak/beam.h"
#include "umiak/program.h"

/* Each array shows a prefix of one of these, so appending to the longest copies nothing. */
typedef struct {
    um_object object;
    UM_LIST(um_tensor *) tensors;
} item_list;

typedef struct {
    um_storage storage;
    int64_t length;
    item_list *items;
} array;

enum { LONGEST_GAP = 1 << 20 };

static const um_meta length_meta = {.dtype = UM_INT64};

static void destroy_items(void *self)
{
    item_list *items = self;
    for (int i = 0; i < items->tensors.count; i++)
        um_drop(items->tensors.at[i]);
    um_free(items->tensors.at);
    um_free(items);
}

static item_list *list_of(um_items from)
{
    item_list *items = um_alloc_zeroed(1, sizeof *items);
    if (items)
        um_object_init(&items->object, destroy_items);
    for (int i = 0; items && i < from.count; i++) {
        if (UM_PUSH(items->tensors, from.at[i]))
            um_hold(from.at[i]);
        else
            UM_REPLACE(items, NULL);
    }
    return items;
}

static void destroy_array(void *self)
{
    um_drop(((array *)self)->items);
    um_free(self);
}

/* Takes over the reference `items`. */
static um_tensor *array_of(item_list *items)
{
    um_tensor *tensor = items ? um_framed(um_tensor_symbolic(&length_meta)) : NULL;
    array *a = tensor ? um_alloc(sizeof *a) : NULL;
    if (!a) {
        um_drop(items);
        return NULL;
    }
    *a = (array){{.device = &um_cpu, .handle = &a->length, .bytes = sizeof a->length},
                 items->tensors.count,
                 items};
    um_object_init(&a->storage.object, destroy_array);
    tensor->is.storage = &a->storage;
    return tensor;
}

um_tensor *um_array_of(um_items items)
{
    return array_of(list_of(items));
}

bool um_is_array(const um_tensor *tensor)
{
    const um_storage *storage = tensor->is.storage;
    return storage && storage->object.destroy == destroy_array && storage->version == 0;
}

static bool check_written(um_items items, int64_t index)
{
    return items.at[index] ||
           um_fail(UM_OUT_OF_RANGE, "item %" PRId64 " of the array was never written", index);
}

bool um_array_items(const um_tensor *tensor, bool allows_gaps, um_items *items)
{
    *items = (um_items){0};
    if (!um_is_array(tensor))
        return um_fail(UM_INVALID_TYPE, "a tensor array is needed, not a tensor");
    const array *a = (const array *)tensor->is.storage;
    *items = (um_items){a->items->tensors.at, (int)a->length};
    for (int i = 0; !allows_gaps && i < items->count; i++)
        if (!check_written(*items, i))
            return false;
    return true;
}

um_tensor *um_array_clone(const um_tensor *tensor)
{
    um_items items;
    item_list *copies = um_array_items(tensor, true, &items) ? list_of(items) : NULL;
    for (int i = 0; copies && i < items.count; i++) {
        um_tensor *copy = items.at[i] ? um_clone(items.at[i]) : NULL;
        if (items.at[i] && !copy)
            UM_REPLACE(copies, NULL);
        else
            UM_REPLACE(copies->tensors.at[i], um_hold(copy));
    }
    return array_of(copies);
}

um_tensor *um_declared(um_dtype dtype, um_ints shape, int64_t lod_levels)
{
    um_meta meta = {.dtype = dtype};
    bool ok = um_shape_from(&meta.shape, shape, true) &&
              um_lod_unknown(&meta.lod, (int)um_least(um_most(lod_levels, 0), INT32_MAX));
    um_tensor *tensor = ok ? um_framed(um_tensor_symbolic(&meta)) : NULL;
    um_drop(meta.lod);
    return tensor;
}

static bool check_index(um_items items, int64_t index, int64_t limit)
{
    return (index >= 0 && index < limit) ||
           um_fail(UM_OUT_OF_RANGE, "index %" PRId64 " is out of range for %d items", index,
                   items.count);
}

static bool compose_new(const um_call *call, um_tensor **result)
{
    return (*result = call->symbolic ? um_declared_array() : um_array_of((um_items){0}));
}

UM_OP(array_new, .places = true, .compose = compose_new);

static bool compose_write(const um_call *call, um_tensor **result)
{
    if (call->symbolic)
        return compose_new(call, result);
    um_items old;
    int64_t index = call->attr[0].integer, reach = call->attr[1].integer ? LONGEST_GAP : 1;
    if (!um_array_items(call->in[0], true, &old) || !check_index(old, index, old.count + reach))
        return false;
    um_tensor *item = um_clone(call->in[1]);
    item_list *shared = ((const array *)call->in[0]->is.storage)->items;
    bool appends = index >= old.count && old.count == shared->tensors.count;
    item_list *items = !item ? NULL : appends ? um_hold(shared) : list_of(old);
    while (items && items->tensors.count <= index)
        if (!UM_PUSH(items->tensors, NULL))
            UM_REPLACE(items, NULL);
    if (items)
        UM_REPLACE(items->tensors.at[index], um_hold(item));
    return (*result = array_of(items));
}

/* (array, item). With `gaps`, the index may lie beyond the end. */
UM_OP(array_write, .places = true, .inputs = 2,
      .attrs = {{"index", UM_ATTR_INTEGER}, {"gaps", UM_ATTR_BOOL}}, .compose = compose_write);

static bool compose_read(const um_call *call, um_tensor **result)
{
    if (call->symbolic)
        return (*result = um_declared_by(call->attr + 1));
    um_items items;
    int64_t index = call->attr->integer;
    return um_array_items(call->in[0], true, &items) && check_index(items, index, items.count) &&
           check_written(items, index) && (*result = um_clone(items.at[index]));
}

UM_OP(array_read, .places = true, .inputs = 1,
      .attrs = {{"index", UM_ATTR_INTEGER}, UM_DECLARATION}, .compose = compose_read);

static um_tensor *sizes_along(um_items items, int axis, bool stacks)
{
    um_tensor *sizes = um_host_table(UM_INTS(items.count), UM_INT32);
    for (int i = 0; sizes && i < items.count; i++)
        ((int32_t *)um_data(sizes))[i] = stacks ? 1 : (int32_t)items.at[i]->shape.dims[axis];
    return sizes;
}

static bool compose_join(const um_call *call, um_tensor **results)
{
    if (call->symbolic)
        return (results[0] = um_declared_by(call->attr + 2)) &&
               (results[1] = um_declared(UM_INT32, UM_INTS(-1), 0));
    um_items items;
    if (!um_array_items(call->in[0], false, &items) ||
        (items.count == 0 && !um_invalid("the array is empty")))
        return false;
    bool stacks = call->attr[1].integer;
    int axis = (int)call->attr[0].integer;
    results[0] = (stacks ? um_stack : um_concat)(items.at, items.count, axis);
    return results[0] && um_axis(axis, results[0]->shape.rank, &axis) &&
           (results[1] = sizes_along(items, axis, stacks));
}

/* Gives the items concatenated or stacked, and how much of the axis each takes. */
UM_OP(array_join, .places = true, .inputs = 1,
      .attrs = {{"axis", UM_ATTR_INTEGER}, {"stack", UM_ATTR_BOOL}, UM_DECLARATION},
      .extra_outputs = 1, .compose = compose_join);

/* One split serves all the items, so the gradient is joined once rather than padded for each. */
static bool compose_unstack(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    if (!um_check_rank(x, 1, UM_MAX_RANK, "a step input"))
        return false;
    if (call->symbolic)
        return compose_new(call, result);
    int64_t count = x->shape.dims[0], expected = call->attr->integer, *ones;
    if (count == 0 || count > INT32_MAX)
        return um_invalid("the shape %s has no steps, or too many", UM_SHAPE_TEXT(x->shape));
    if (!um_dims_agree(count, expected))
        return um_invalid("the shape %s does not have %" PRId64 " steps, as the first input has",
                          UM_SHAPE_TEXT(x->shape), expected);
    um_tensor **parts = um_tensor_room(count);
    if (!parts || !um_new_integers(count, &ones))
        return false;
    for (int64_t i = 0; i < count; i++)
        ones[i] = 1;
    bool ok = um_split(x, (um_ints){ones, count}, 0, parts);
    for (int64_t i = 0; ok && i < count; i++)
        ok = (parts[i] = um_squeeze(parts[i], UM_INTS(0)));
    return ok && (*result = um_array_of((um_items){parts, (int)count}));
}

/* An array of the slices along the first axis, of which there must be `count`, unless that is -1.
 */
UM_OP(array_unstack, .places = true, .inputs = 1, .attrs = {{"count", UM_ATTR_INTEGER}},
      .compose = compose_unstack);

static bool compose_beam_decode(const um_call *call, um_tensor **results)
{
    if (call->symbolic)
        return (results[0] = um_declared(UM_INT64, UM_INTS(-1), 2)) &&
               (results[1] = um_declared(call->attr[2].dtype, UM_INTS(-1), 2));
    um_items ids, scores;
    if (!um_array_items(call->in[0], false, &ids) || !um_array_items(call->in[1], false, &scores))
        return false;
    if (ids.count != scores.count)
        return um_invalid("there are %d steps of ids, but %d of scores", ids.count, scores.count);
    return um_beam_search_decode(ids.at, scores.at, ids.count, call->attr[0].integer,
                                 call->attr[1].integer, results);
}

/* (ids, scores): um_beam_search_decode of two arrays. `dtype` declares that of the scores. */
UM_OP(array_beam_decode, .places = true, .inputs = 2,
      .attrs = {{"beam_size", UM_ATTR_INTEGER},
                {"end_id", UM_ATTR_INTEGER},
                {"dtype", UM_ATTR_DTYPE}},
      .extra_outputs = 1, .compose = compose_beam_decode, .constants = UM_INS_FROM(0));

um_tensor *um_array_new(void)
{
    return um_apply_one(&um_op_array_new, NULL, 0, NULL);
}

static um_tensor *apply_at(const um_op *op, um_tensor *const *inputs, int count, um_tensor *index,
                           const um_attr *attrs)
{
    um_tensor *result = NULL;
    return um_present(index) && um_apply_late(op, inputs, count, attrs,
                                              &(um_late){.item = -1, .source = index}, 1, &result)
               ? um_framed(result)
               : NULL;
}

um_tensor *um_array_write(um_tensor *array, um_tensor *index, um_tensor *item)
{
    return apply_at(&um_op_array_write, UM_TENSORS(array, item), index, UM_ATTRS({0}, {0}));
}

um_tensor *um_array_read(um_tensor *array, um_tensor *index, um_dtype dtype, um_ints shape)
{
    return um_list_present(shape.at, shape.count)
               ? apply_at(&um_op_array_read, &array, 1, index,
                          UM_ATTRS({0}, {.dtype = dtype}, {.ints = shape}, {0}))
               : NULL;
}

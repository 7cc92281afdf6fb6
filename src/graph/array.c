/* Tensor arrays. An array is a 0-d tensor that holds its length, and whose storage also holds the
 * items, with their history. So control flow and gradients need no code for it. */
#include "graph/array.h"

#include "ops/ops.h"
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

static const um_meta length_meta = {.dtype = UM_INT64};

static void destroy_items(void *self)
{
    item_list *items = self;
    for (int i = 0; i < items->tensors.count; i++)
        um_drop(items->tensors.at[i]);
    um_free(items->tensors.at);
    um_free(items);
}

static item_list *copy_items(const array *from)
{
    item_list *items = um_alloc_zeroed(1, sizeof *items);
    if (items)
        um_object_init(&items->object, destroy_items);
    for (int i = 0; items && from && i < from->length; i++) {
        if (UM_PUSH(items->tensors, from->items->tensors.at[i]))
            um_hold(items->tensors.at[i]);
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

static const array *array_in(const um_tensor *tensor)
{
    const um_storage *storage = tensor->is.storage;
    if (storage && storage->object.destroy == destroy_array && storage->version == 0)
        return (const array *)storage;
    um_error_set(UM_INVALID_TYPE, "a tensor array is needed, not a tensor");
    return NULL;
}

static bool check_index(const array *a, int64_t index, int64_t limit)
{
    return (index >= 0 && index < limit) ||
           um_fail(UM_OUT_OF_RANGE, "index %" PRId64 " is out of range for %" PRId64 " items",
                   index, a->length);
}

static bool compose_new(const um_call *call, um_tensor **result)
{
    return (*result = call->symbolic ? um_framed(um_tensor_symbolic(&length_meta))
                                     : array_of(copy_items(NULL)));
}

static bool compose_write(const um_call *call, um_tensor **result)
{
    if (call->symbolic)
        return compose_new(call, result);
    const array *a = array_in(call->in[0]);
    int64_t index = call->attr->integer;
    um_tensor *item = a && check_index(a, index, a->length + 1) ? um_clone(call->in[1]) : NULL;
    if (!item)
        return false;
    item_list *items = index == a->items->tensors.count ? um_hold(a->items) : copy_items(a);
    if (items && index == items->tensors.count && !UM_PUSH(items->tensors, NULL))
        UM_REPLACE(items, NULL);
    if (items)
        UM_REPLACE(items->tensors.at[index], um_hold(item));
    return (*result = array_of(items));
}

/* A program cannot know what the items will be, so the last two attributes declare the result. */
static um_tensor *declared(const um_attr *attrs)
{
    um_meta meta = {.dtype = attrs[0].dtype};
    return um_shape_from(&meta.shape, attrs[1].ints, true) ? um_framed(um_tensor_symbolic(&meta))
                                                           : NULL;
}

static bool compose_read(const um_call *call, um_tensor **result)
{
    if (call->symbolic)
        return (*result = declared(call->attr + 1));
    const array *a = array_in(call->in[0]);
    int64_t index = call->attr->integer;
    return a && check_index(a, index, a->length) &&
           (*result = um_clone(a->items->tensors.at[index]));
}

static um_tensor *sizes_along(const array *a, int axis, bool stacks)
{
    um_tensor *sizes = um_framed(um_tensor_new(&um_cpu, &(um_meta){UM_INT32, {1, {a->length}}, 0}));
    for (int i = 0; sizes && i < a->length; i++)
        ((int32_t *)um_data(sizes))[i] =
            stacks ? 1 : (int32_t)a->items->tensors.at[i]->shape.dims[axis];
    return sizes;
}

static bool compose_join(const um_call *call, um_tensor **results)
{
    if (call->symbolic)
        return (results[0] = declared(call->attr + 2)) &&
               (results[1] = declared(UM_ATTRS({.dtype = UM_INT32}, {.ints = UM_INTS(-1)})));
    const array *a = array_in(call->in[0]);
    if (!a || (a->length == 0 && !um_invalid("the array is empty")))
        return false;
    bool stacks = call->attr[1].integer;
    int axis = (int)call->attr[0].integer;
    results[0] = (stacks ? um_stack : um_concat)(a->items->tensors.at, (int)a->length, axis);
    return results[0] && um_axis(axis, results[0]->shape.rank, &axis) &&
           (results[1] = sizes_along(a, axis, stacks));
}

#define DECLARED \
    {"dtype", UM_ATTR_DTYPE}, \
    { \
        "shape", UM_ATTR_INTS \
    }

UM_OP(array_new, .compose = compose_new);
UM_OP(array_write, .inputs = 2, .attrs = {{"index", UM_ATTR_INTEGER}}, .compose = compose_write);
UM_OP(array_read, .inputs = 1, .attrs = {{"index", UM_ATTR_INTEGER}, DECLARED},
      .compose = compose_read);
UM_OP(array_join, .inputs = 1,
      .attrs = {{"axis", UM_ATTR_INTEGER}, {"stack", UM_ATTR_BOOL}, DECLARED}, .extra_outputs = 1,
      .compose = compose_join);

um_tensor *um_array_new(void)
{
    return um_apply_one(&um_op_array_new, NULL, 0, NULL);
}

static um_tensor *apply_at(const um_op *op, um_tensor *const *inputs, int count, um_tensor *index,
                           const um_attr *attrs)
{
    um_tensor *result = NULL;
    return um_present(index) &&
                   um_apply_late(op, inputs, count, attrs, &(um_late){0, -1, index}, 1, &result)
               ? um_framed(result)
               : NULL;
}

um_tensor *um_array_write(um_tensor *array, um_tensor *index, um_tensor *item)
{
    return apply_at(&um_op_array_write, UM_TENSORS(array, item), index, UM_ATTRS({0}));
}

um_tensor *um_array_read(um_tensor *array, um_tensor *index, um_dtype dtype, um_ints shape)
{
    return um_list_present(shape.at, shape.count)
               ? apply_at(&um_op_array_read, &array, 1, index,
                          UM_ATTRS({0}, {.dtype = dtype}, {.ints = shape}))
               : NULL;
}

#include "tensor/tensor.h"

#include <string.h>

enum { MOST_INLINE_BYTES = 512 };

/* A new tensor, its storage record and, if they are few, its elements are one allocation. */
typedef struct {
    um_storage storage;
    um_tensor tensor;
    max_align_t elements[];
} bundle;

static void destroy_storage(void *self)
{
    bundle *all = self;
    if (all->storage.handle != all->elements)
        all->storage.device->release(all->storage.device, all->storage.handle);
    um_free(all);
}

static void destroy_tensor(void *self)
{
    struct um_links is = ((um_tensor *)self)->is;
    if (!is.embedded)
        um_free(self);
    um_drop(is.lod);
    um_drop(is.row_ids);
    um_drop(is.rows);
    um_drop(is.node);
    um_drop(is.cell);
    um_drop(is.view);
    um_drop(is.program);
    um_drop(is.storage);
}

void um_row_major(um_layout *layout, const um_shape *shape)
{
    int64_t stride = 1;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        layout->strides[axis] = stride;
        stride *= um_most(shape->dims[axis], 1);
    }
}

static um_tensor *describe(um_tensor *tensor, const um_meta *meta)
{
    if (!tensor)
        return NULL;
    um_object_init(&tensor->object, destroy_tensor);
    tensor->dtype = meta->dtype;
    tensor->shape = meta->shape;
    tensor->numel = um_span(&meta->shape, 0, meta->shape.rank);
    tensor->layout.offset = 0;
    um_row_major(&tensor->layout, &meta->shape);
    tensor->is = (struct um_links){.lod = um_hold(meta->lod)};
    return tensor;
}

um_tensor *um_tensor_new(const um_device *device, const um_meta *meta)
{
    if (!um_check_size(&meta->shape))
        return NULL;
    int64_t bytes = um_span(&meta->shape, 0, meta->shape.rank) * um_itemsize(meta->dtype);
    bool is_inline = device == &um_cpu && bytes <= MOST_INLINE_BYTES;
    bundle *all = um_alloc(sizeof *all + (is_inline ? (size_t)bytes : 0));
    if (!all)
        return NULL;
    void *handle = is_inline ? all->elements : device->allocate(device, (size_t)bytes);
    if (!handle) {
        um_error_append(" for the shape %s", UM_SHAPE_TEXT(meta->shape));
        um_free(all);
        return NULL;
    }
    all->storage = (um_storage){.device = device, .handle = handle, .bytes = bytes};
    um_object_init(&all->storage.object, destroy_storage);
    describe(&all->tensor, meta);
    all->tensor.is.storage = &all->storage;
    all->tensor.is.embedded = true;
    return &all->tensor;
}

um_tensor *um_tensor_symbolic(const um_meta *meta)
{
    return um_check_size(&meta->shape) ? describe(um_alloc(sizeof(um_tensor)), meta) : NULL;
}

um_tensor *um_tensor_view(const um_tensor *base, const um_meta *meta, const um_layout *layout)
{
    um_tensor *view = um_tensor_symbolic(meta);
    if (!view)
        return NULL;
    view->is.storage = um_hold(base->is.storage);
    view->layout = *layout;
    if (view->numel == 0)
        view->layout.offset = 0;
    return view;
}

um_tensor *um_tensor_sparse(const um_meta *meta, um_tensor *row_ids, um_tensor *rows)
{
    um_tensor *sparse = um_present(row_ids) && um_present(rows) ? um_tensor_symbolic(meta) : NULL;
    if (sparse) {
        sparse->is.row_ids = um_hold(row_ids);
        sparse->is.rows = um_hold(rows);
    }
    return sparse;
}

um_tensor *um_tensor_alias(const um_tensor *tensor)
{
    um_meta meta = um_meta_of(tensor);
    if (tensor->is.rows)
        return um_tensor_sparse(&meta, tensor->is.row_ids, tensor->is.rows);
    return um_tensor_view(tensor, &meta, &tensor->layout);
}

bool um_is_sole_owner(const um_tensor *tensor)
{
    const um_storage *storage = tensor->is.storage;
    return storage && !storage->borrowed && um_refs_unique(&tensor->object.refs) &&
           um_refs_unique(&storage->object.refs) && um_is_contiguous(tensor) &&
           storage->bytes == tensor->numel * um_itemsize(tensor->dtype);
}

/* Two storages can hold the same bytes if another library lent them, or lent them back. */
static bool storages_overlap(const um_storage *a, const um_storage *b)
{
    if (!a || !b || !(a->borrowed || b->borrowed))
        return false;
    uintptr_t first = (uintptr_t)a->handle, second = (uintptr_t)b->handle;
    return first < second + (uintptr_t)b->bytes && second < first + (uintptr_t)a->bytes;
}

bool um_may_clobber(const um_tensor *target, const um_tensor *source)
{
    if (target->is.storage != source->is.storage)
        return storages_overlap(target->is.storage, source->is.storage);
    return target->dtype != source->dtype || target->layout.offset != source->layout.offset ||
           !um_shapes_equal(&target->shape, &source->shape) ||
           memcmp(target->layout.strides, source->layout.strides,
                  (size_t)target->shape.rank * sizeof(int64_t)) != 0;
}

bool um_scalar_of(const um_tensor *tensor, um_scalar *value)
{
    if (!tensor->is.storage)
        return um_fail(UM_PRECONDITION_NOT_MET, "a symbolic tensor has no value until it is run");
    if (tensor->numel != 1)
        return um_invalid("one element is needed, but the shape is %s",
                          UM_SHAPE_TEXT(tensor->shape));
    const um_storage *storage = tensor->is.storage;
    int64_t size = um_itemsize(tensor->dtype);
    double copy[2];
    if (storage->device != &um_cpu &&
        !storage->device->read(storage->device, storage->handle, tensor->layout.offset * size, copy,
                               (size_t)size))
        return false;
    *value = um_scalar_load(tensor->dtype, storage->device == &um_cpu ? um_data(tensor) : copy);
    return true;
}

um_tensor *um_retain(um_tensor *tensor)
{
    return um_hold(tensor);
}

void um_release(um_tensor *tensor)
{
    um_drop(tensor);
}

um_tensor *um_from_data(um_dtype dtype, um_ints shape, const void *data)
{
    um_meta meta = {.dtype = dtype};
    um_tensor *tensor = NULL;
    if (um_check_dtype(dtype) && um_shape_from(&meta.shape, shape, false))
        tensor = um_framed(um_tensor_new(&um_cpu, &meta));
    if (!tensor || (tensor->numel > 0 && !um_present(data))) {
        um_error_prefix("from_data");
        return NULL;
    }
    if (tensor->numel > 0)
        um_convert_in_parallel(um_data(tensor), dtype, data, dtype == UM_BOOL ? UM_UINT8 : dtype,
                               tensor->numel);
    return tensor;
}

static um_tensor *plain_number(um_dtype dtype, const void *value)
{
    um_tensor *number = um_tensor_new(&um_cpu, &(um_meta){.dtype = dtype});
    if (number) {
        memcpy(um_data(number), value, (size_t)um_itemsize(dtype));
        number->is.weak = true;
    }
    return um_framed(number);
}

um_tensor *um_boolean(bool value)
{
    return plain_number(UM_BOOL, &value);
}

um_tensor *um_integer(int64_t value)
{
    return plain_number(UM_INT64, &value);
}

um_tensor *um_number(double value)
{
    return plain_number(UM_FLOAT64, &value);
}

um_tensor *um_complex_number(double real, double imag)
{
    return plain_number(UM_COMPLEX128, (double[]){real, imag});
}

um_dtype um_dtype_of(const um_tensor *tensor)
{
    return tensor->dtype;
}

um_ints um_shape_of(const um_tensor *tensor)
{
    return um_dims(&tensor->shape);
}

um_ints um_strides_of(const um_tensor *tensor)
{
    return (um_ints){tensor->layout.strides, tensor->shape.rank};
}

int64_t um_numel(const um_tensor *tensor)
{
    return tensor->numel;
}

int um_lod_levels(const um_tensor *tensor)
{
    int levels = 0;
    for (const um_lod *lod = tensor->is.lod; lod; lod = lod->outer)
        levels++;
    return levels;
}

um_ints um_lod_offsets(const um_tensor *tensor, int level)
{
    int inner = um_lod_levels(tensor) - 1;
    for (const um_lod *lod = tensor->is.lod; lod; lod = lod->outer)
        if (inner-- == level)
            return um_lod_level(lod);
    return UM_NO_INTS;
}

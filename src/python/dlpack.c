#include "python/dlpack.h"

/* The records of DLPack's ABI. */
enum { DL_CPU = 1, DL_READ_ONLY = 1 };
enum { DL_INT, DL_UINT, DL_FLOAT, DL_BFLOAT = 4, DL_COMPLEX, DL_BOOL };

typedef struct {
    void *data;
    int32_t device_type, device_id, rank;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_legacy {
    dl_tensor tensor;
    void *owner;
    void (*deleter)(struct dl_legacy *self);
} dl_legacy;

typedef struct dl_versioned {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct dl_versioned *self);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

static const char legacy_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

static const uint8_t codes[UM_DTYPE_COUNT] = {
    DL_BOOL,  DL_UINT,   DL_INT,   DL_INT,   DL_INT,     DL_INT,
    DL_FLOAT, DL_BFLOAT, DL_FLOAT, DL_FLOAT, DL_COMPLEX, DL_COMPLEX,
};

/* One of the two is NULL. */
typedef struct {
    dl_legacy *legacy;
    dl_versioned *versioned;
} dl_record;

static dl_record record_in(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, legacy_name))
        return (dl_record){.legacy = PyCapsule_GetPointer(capsule, legacy_name)};
    if (PyCapsule_IsValid(capsule, versioned_name))
        return (dl_record){.versioned = PyCapsule_GetPointer(capsule, versioned_name)};
    return (dl_record){0};
}

static void delete_record(dl_record record)
{
    if (record.legacy && record.legacy->deleter)
        record.legacy->deleter(record.legacy);
    if (record.versioned && record.versioned->deleter)
        record.versioned->deleter(record.versioned);
}

/* An exported record owns an alias with no history, so that any thread may delete it. */
static void delete_legacy(dl_legacy *self)
{
    um_release(self->owner);
    um_free(self);
}

static void delete_versioned(dl_versioned *self)
{
    um_release(self->owner);
    um_free(self);
}

/* A consumer renames the capsule, and then there is nothing left in it. */
static void destroy_capsule(PyObject *capsule)
{
    delete_record(record_in(capsule));
}

PyObject *to_dlpack(um_tensor *tensor, bool versioned)
{
    if (!tensor->is.storage)
        return PyErr_Format(PyExc_BufferError, "a symbolic or row-sparse tensor cannot be shared");
    if (um_device_of(tensor) != &um_cpu)
        return PyErr_Format(PyExc_BufferError, "a tensor on %s cannot be shared; call cpu() first",
                            um_device_of(tensor)->name);
    um_tensor *alias = um_framed(um_tensor_alias(tensor));
    void *record = alias ? um_alloc(sizeof(dl_versioned)) : NULL;
    PyObject *capsule =
        record ? PyCapsule_New(record, versioned ? versioned_name : legacy_name, destroy_capsule)
               : NULL;
    if (!capsule) {
        um_free(record);
        return NULL;
    }
    dl_tensor shown = {.data = um_data(alias),
                       .device_type = DL_CPU,
                       .rank = alias->shape.rank,
                       .code = codes[alias->dtype],
                       .bits = (uint8_t)(8 * um_itemsize(alias->dtype)),
                       .lanes = 1,
                       .shape = alias->shape.dims,
                       .strides = alias->layout.strides};
    alias->is.storage->borrowed = true;
    if (versioned)
        *(dl_versioned *)record = (dl_versioned){1, 0, um_hold(alias), delete_versioned, 0, shown};
    else
        *(dl_legacy *)record = (dl_legacy){shown, um_hold(alias), delete_legacy};
    return capsule;
}

typedef struct {
    um_storage storage;
    dl_record record;
} foreign_storage;

static void destroy_foreign(void *self)
{
    delete_record(((foreign_storage *)self)->record);
    um_free(self);
}

static bool read_meta(const dl_tensor *given, um_meta *meta)
{
    if (given->device_type != DL_CPU)
        return um_invalid("the elements are on device type %d, not the CPU", given->device_type);
    for (meta->dtype = 0; meta->dtype < UM_DTYPE_COUNT; meta->dtype++)
        if (codes[meta->dtype] == given->code && 8 * um_itemsize(meta->dtype) == given->bits &&
            given->lanes == 1)
            return um_shape_from(&meta->shape, (um_ints){given->shape, given->rank}, false);
    return um_fail(UM_INVALID_TYPE, "no dtype has DLPack's code %d and %d bits", given->code,
                   given->bits);
}

/* Takes the strides, sets the offset from the lowest element, and gives the count that they span.
 */
static int64_t lay_out(um_tensor *tensor, const int64_t *strides)
{
    int64_t span = tensor->numel > 0;
    for (int axis = 0; span > 0 && axis < tensor->shape.rank; axis++) {
        if (strides && tensor->shape.dims[axis] > 1)
            tensor->layout.strides[axis] = strides[axis];
        int64_t reach = tensor->layout.strides[axis] * (tensor->shape.dims[axis] - 1);
        tensor->layout.offset -= um_least(reach, 0);
        span += um_most(reach, -reach);
    }
    return span;
}

static bool check_usable(dl_record record)
{
    if (!record.legacy && !record.versioned)
        return um_fail(UM_INVALID_TYPE, "a DLPack capsule is needed, and can be used only once");
    if (record.versioned && record.versioned->major != 1)
        return um_invalid("DLPack's version %u is unknown", record.versioned->major);
    return !record.versioned || !(record.versioned->flags & DL_READ_ONLY) ||
           um_invalid("the elements are read-only; copy them first");
}

um_tensor *from_dlpack(PyObject *capsule)
{
    dl_record record = record_in(capsule);
    if (!check_usable(record))
        return NULL;
    const dl_tensor *given = record.legacy ? &record.legacy->tensor : &record.versioned->tensor;
    um_meta meta = {0};
    um_tensor *tensor = read_meta(given, &meta) ? um_framed(um_tensor_symbolic(&meta)) : NULL;
    if (!tensor || tensor->numel == 0)
        return tensor ? um_framed(um_tensor_new(&um_cpu, &meta)) : NULL;
    char *first = (char *)given->data + given->byte_offset;
    int64_t itemsize = um_itemsize(meta.dtype), span = lay_out(tensor, given->strides);
    bool aligned = (uintptr_t)first % (uintptr_t)um_itemsize(um_part_dtype(meta.dtype)) == 0 ||
                   um_invalid("the elements are not aligned; copy them first");
    foreign_storage *foreign = aligned ? um_alloc(sizeof *foreign) : NULL;
    if (!foreign)
        return NULL;
    *foreign = (foreign_storage){{.device = &um_cpu,
                                  .handle = first - tensor->layout.offset * itemsize,
                                  .bytes = span * itemsize,
                                  .borrowed = true},
                                 record};
    um_object_init(&foreign->storage.object, destroy_foreign);
    tensor->is.storage = &foreign->storage;
    PyCapsule_SetName(capsule, record.legacy ? "used_dltensor" : "used_dltensor_versioned");
    return tensor;
}

/* The tensor record. Constructors here return an owned reference, and set the error on failure. */
#ifndef UM_TENSOR_TENSOR_H
#define UM_TENSOR_TENSOR_H

#include "base/error.h"
#include "base/memory.h"
#include "tensor/device.h"
#include "tensor/dtype.h"
#include "tensor/lod.h"
#include "tensor/shape.h"

/* What a shape rule gives for an output, and what the tape remembers of an input. */
typedef struct {
    um_dtype dtype;
    um_shape shape;
    const um_lod *lod;
} um_meta;

/* Where a tensor's elements lie in its storage, counted in elements. */
typedef struct {
    int64_t offset, strides[UM_MAX_RANK];
} um_layout;

/* A tensor is dense (it has storage), row-sparse (it has rows) or symbolic (it has neither). */
struct um_tensor {
    um_object object;
    um_dtype dtype;
    um_shape shape;
    um_layout layout;
    int64_t numel;

    struct um_links {
        um_storage *storage;
        const um_lod *lod;
        um_tensor *row_ids, *rows; /* rows[i] adds to row row_ids[i]; all else is zero */
        bool embedded;             /* in its storage's allocation */
        bool weak;                 /* a plain number, which yields in type promotion */

        /* The rest is kept by core/. */
        bool requires_grad;
        bool spent;           /* the step or the gradient that is running is the last to read it */
        int index;            /* which output of `node`, or which value of `program` */
        struct um_node *node; /* what made it on the tape */
        struct um_cell *cell; /* where its gradient is stored */
        struct um_view *view; /* how it was made from the tensor that it views */
        struct um_program *program; /* where a symbolic tensor's value is */
        uint64_t rewrites;          /* recorded writes, which leave its views' history stale */
        uint64_t assignments;       /* to a symbolic tensor, each of which frees its views */
    } is;
};

um_tensor *um_tensor_new(const um_device *device, const um_meta *meta);
um_tensor *um_tensor_symbolic(const um_meta *meta);
um_tensor *um_tensor_view(const um_tensor *base, const um_meta *meta, const um_layout *layout);
um_tensor *um_tensor_sparse(const um_meta *meta, um_tensor *row_ids, um_tensor *rows);

/* The same elements, with no history. */
um_tensor *um_tensor_alias(const um_tensor *tensor);

/* Hands an owned reference, or NULL, to the open frame. */
um_tensor *um_framed(um_tensor *tensor);

/* Uninitialised memory for `count` items, which lasts as long as the open frame. */
void *um_room(int64_t count, size_t size);

static inline um_meta um_meta_of(const um_tensor *tensor)
{
    return (um_meta){tensor->dtype, tensor->shape, tensor->is.lod};
}

static inline bool um_is_symbolic(const um_tensor *tensor)
{
    return !tensor->is.storage && !tensor->is.rows;
}

/* A symbolic tensor counts as the CPU's. */
static inline const um_device *um_device_of(const um_tensor *tensor)
{
    const um_storage *storage = (tensor->is.rows ? tensor->is.rows : tensor)->is.storage;
    return storage ? storage->device : &um_cpu;
}

/* The first element of a dense tensor on the CPU. */
static inline void *um_data(const um_tensor *tensor)
{
    UM_ASSUME(tensor->is.storage->device == &um_cpu);
    if (__builtin_expect(tensor->is.storage->debt != NULL, false))
        tensor->is.storage->debt->settle(tensor->is.storage->debt);
    return (char *)tensor->is.storage->handle + tensor->layout.offset * um_itemsize(tensor->dtype);
}

static inline void um_note_write(um_tensor *tensor, const char *writer)
{
    tensor->is.storage->version++;
    tensor->is.storage->writer = writer;
}

static inline bool um_is_contiguous(const um_tensor *tensor)
{
    int64_t expected = 1;
    for (int axis = tensor->shape.rank - 1; axis >= 0; axis--) {
        if (tensor->shape.dims[axis] != 1 && tensor->layout.strides[axis] != expected)
            return tensor->numel == 0;
        expected *= tensor->shape.dims[axis];
    }
    return true;
}

void um_row_major(um_layout *layout, const um_shape *shape);

/* Whether the one reference to `tensor` is the only way to reach all of its row-major storage. */
bool um_is_sole_owner(const um_tensor *tensor);

/* Whether writing `target` element by element could change what `source` has yet to give. */
bool um_may_clobber(const um_tensor *target, const um_tensor *source);

/* The value of a dense tensor with one element. On a device that means waiting for it. */
bool um_scalar_of(const um_tensor *tensor, um_scalar *value);

#endif

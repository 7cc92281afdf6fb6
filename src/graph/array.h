/* Tensor arrays, for the ops that make or read them whole. Results are left in the open frame. */
#ifndef UM_GRAPH_ARRAY_H
#define UM_GRAPH_ARRAY_H

#include "core/op.h"

typedef struct {
    um_tensor *const *at;
    int count;
} um_items;

bool um_is_array(const um_tensor *tensor);

/* Borrows the items of a real array. A gap is NULL if it is allowed, and otherwise an error. */
bool um_array_items(const um_tensor *tensor, bool allows_gaps, um_items *items);

/* An array that holds these very tensors. */
um_tensor *um_array_of(um_items items);

/* An array of copies of the items. */
um_tensor *um_array_clone(const um_tensor *tensor);

/* A symbolic tensor, for a composition to give while a program is built. */
um_tensor *um_declared(um_dtype dtype, um_ints shape, int64_t lod_levels);

static inline um_tensor *um_declared_array(void)
{
    return um_declared(UM_INT64, UM_NO_INTS, 0);
}

/* A program cannot know what an array's items will be, so three attributes declare a result. */
#define UM_DECLARATION \
    {"dtype", UM_ATTR_DTYPE}, {"shape", UM_ATTR_INTS}, \
    { \
        "lod_levels", UM_ATTR_INTEGER \
    }

static inline um_tensor *um_declared_by(const um_attr *attrs)
{
    return um_declared(attrs[0].dtype, attrs[1].ints, attrs[2].integer);
}

#endif

/* Shapes and axes. Functions that return bool set the error when they refuse. */
#ifndef UM_TENSOR_SHAPE_H
#define UM_TENSOR_SHAPE_H

#include <inttypes.h>

#include "umiak/tensor.h"

/* A dim that only a run can tell. */
enum { UM_UNKNOWN = -1 };

/* Stands for an integer attribute that will come from a tensor when the program runs. */
#define UM_LATE INT64_MIN

typedef struct {
    int rank;
    int64_t dims[UM_MAX_RANK];
} um_shape;

static inline um_ints um_dims(const um_shape *shape)
{
    return (um_ints){shape->dims, shape->rank};
}

/* The product of dims [first, last), or UM_UNKNOWN. */
static inline int64_t um_span(const um_shape *shape, int first, int last)
{
    int64_t count = 1;
    for (int axis = first; axis < last; axis++) {
        if (shape->dims[axis] < 0)
            return UM_UNKNOWN;
        count *= shape->dims[axis];
    }
    return count;
}

/* Whether two dims can be equal. */
static inline bool um_dims_agree(int64_t a, int64_t b)
{
    return a == b || a < 0 || b < 0;
}

static inline bool um_shapes_equal(const um_shape *a, const um_shape *b)
{
    if (a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->dims[axis] != b->dims[axis])
            return false;
    return true;
}

bool um_shapes_agree(const um_shape *a, const um_shape *b);

/* Refuses negative dims, or if `symbolic` takes -1 and UM_LATE as unknown. */
bool um_shape_from(um_shape *shape, um_ints dims, bool symbolic);

/* Refuses a shape whose size in bytes could overflow, even if another dim is 0. */
bool um_check_size(const um_shape *shape);

bool um_shape_insert(um_shape *shape, int axis, int64_t dim);
void um_shape_remove(um_shape *shape, int axis);

/* Widens `shape` so that `other` broadcasts to it too. */
bool um_broadcast(um_shape *shape, const um_shape *other);
bool um_check_broadcasts_to(const um_shape *from, const um_shape *to);

/* Makes an axis non-negative. A 0-d tensor accepts 0 and -1. */
bool um_axis(int64_t axis, int rank, int *index);

/* A bit for each of the axes, or for every axis if there are none. */
bool um_axis_mask(um_ints axes, int rank, unsigned *mask);

/* "[2, 3]", for messages. The text lasts until the end of the full expression. */
typedef struct {
    char text[224];
} um_text;
um_text um_ints_text(um_ints ints);
#define UM_INTS_TEXT(ints) (um_ints_text(ints).text)
#define UM_SHAPE_TEXT(shape) UM_INTS_TEXT(um_dims(&(shape)))

#endif

/* Walks several strided tensors in step, as runs along one axis. */
#ifndef UM_TENSOR_ITERATOR_H
#define UM_TENSOR_ITERATOR_H

#include "tensor/tensor.h"

enum { UM_MAX_OPERANDS = 8 };

/* Axis 0 is the innermost. Axes follow the first operand's memory order, merged where possible. */
typedef struct {
    int operands, rank;
    int64_t dims[UM_MAX_RANK];
    int64_t steps[UM_MAX_OPERANDS][UM_MAX_RANK]; /* in bytes */
    char *base[UM_MAX_OPERANDS];
} um_iterator;

/* The other operands broadcast to the first one, which must not be empty. */
void um_iterator_init(um_iterator *iterator, um_tensor *const *operands, int count);

/* The same but for `base`, so the tensors may be on any device. */
void um_iterator_plan(um_iterator *iterator, um_tensor *const *operands, int count);

typedef struct {
    int64_t length; /* of the current run */
    char *at[UM_MAX_OPERANDS];
    int64_t remaining, position[UM_MAX_RANK];
} um_cursor;

/* Prepares to visit elements [begin, end). */
void um_cursor_init(um_cursor *cursor, const um_iterator *iterator, int64_t begin, int64_t end);

/* Moves to the next run, of at most `longest` elements. False when there is none. */
bool um_cursor_next(um_cursor *cursor, const um_iterator *iterator, int64_t longest);

#endif

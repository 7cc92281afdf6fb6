/* Reading an einsum equation. */
#ifndef UM_OPS_EQUATION_H
#define UM_OPS_EQUATION_H

#include "core/op.h"

/* Labels are numbered in the order of an implicit result: the axes of "..." first, counted so that
 * the last ones line up, then a, A, b, B and so on. */
enum { UM_LABELS = UM_MAX_RANK + 52 };

/* A label for each axis of a tensor. */
typedef struct {
    int count;
    int8_t at[UM_MAX_RANK];
} um_labels;

typedef struct {
    um_labels result;
    int64_t sizes[UM_LABELS]; /* after broadcasting; 1 for a label that is not used */
} um_equation;

/* `text` has one character an item. Checks it against the operands, and gives each one's labels. */
bool um_read_equation(um_ints text, um_tensor *const *operands, int count, um_labels *labels,
                      um_equation *equation);

#endif

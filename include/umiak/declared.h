/* What a program declares about a tensor is advisory. These bridge it and what a run finds. */
#ifndef UMIAK_DECLARED_H
#define UMIAK_DECLARED_H

#include "umiak/tensor.h"

/* The number of innermost sequences of a ragged x, or else its first dim, as a 0-d int64. */
UM_API um_tensor *um_batch_size(um_tensor *x);

/* A copy of x. In a program, later ops assume `shape` for the dims that x leaves unknown, but a
 * run may still bring others. */
UM_API um_tensor *um_declare_shape(um_tensor *x, um_ints shape);

#endif

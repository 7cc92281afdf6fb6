/* The ops on tensor arrays. They are not registered, since most tensors are no operand for them. */
#ifndef UM_GRAPH_ARRAY_H
#define UM_GRAPH_ARRAY_H

#include "umiak/op.h"

extern const um_op um_op_array_new, um_op_array_write, um_op_array_read, um_op_array_join;

#endif

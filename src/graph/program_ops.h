/* The ops on tensor arrays and rank tables, and others that only control flow needs. They are not
 * registered, since most tensors are no operand for them. Each is described where it is defined. */
#ifndef UM_GRAPH_PROGRAM_OPS_H
#define UM_GRAPH_PROGRAM_OPS_H

#include "umiak/op.h"

extern const um_op um_op_array_new, um_op_array_write, um_op_array_read, um_op_array_join,
    um_op_array_unstack, um_op_array_beam_decode;

extern const um_op um_op_lod_rank_table, um_op_max_sequence_len, um_op_reorder_by_rank,
    um_op_shrink_memory, um_op_lod_tensor_to_array, um_op_array_to_lod_tensor;

extern const um_op um_op_split_lod_tensor, um_op_merge_lod_tensor;

extern const um_op um_op_beam_search, um_op_beam_search_decode;

/* All of them, and then NULL. */
extern const um_op *const um_program_ops[];

#endif

#include "graph/program_ops.h"

#include "core/program.h"

const um_op *const um_program_ops[] = {
    &um_op_same,
    &um_op_array_new,
    &um_op_array_write,
    &um_op_array_read,
    &um_op_array_join,
    &um_op_array_unstack,
    &um_op_array_beam_decode,
    &um_op_lod_rank_table,
    &um_op_max_sequence_len,
    &um_op_reorder_by_rank,
    &um_op_shrink_memory,
    &um_op_lod_tensor_to_array,
    &um_op_array_to_lod_tensor,
    &um_op_split_lod_tensor,
    &um_op_merge_lod_tensor,
    &um_op_beam_search,
    &um_op_beam_search_decode,
    NULL,
};

/* What the families that move, pool and blend rows share. */
#ifndef UM_GPU_ROWS_H
#define UM_GPU_ROWS_H

#include "gpu/gpu.h"
#include "gpu/kernels/rows.h"

/* For a kernel that only moves packs of so many bytes, so that all dtypes share its variants. */
static inline const char *um_moving_defines(char *text, int64_t bytes)
{
    um_dtype word = um_word_dtype(um_least(bytes, 4));
    return um_format_defines(text, "DTYPE=%s;PACK=%d", um_dtype_name(word),
                             (int)(bytes / um_itemsize(word)));
}
#define UM_FOR_MOVING(bytes) um_moving_defines((char[UM_LONGEST_DEFINES]){0}, bytes)

/* Rows picked from a table, by a list on the device. Their width is in elements. */
typedef struct {
    um_tensor *list;
    um_picks picks;
} um_picking;

/* From one table, by integers of any shape. The list is NULL on failure, in both. */
um_picking um_pick_by(um_tensor *integers, int kind, const um_shape *table);

/* By a call of gather or scatter_into, whose indices are its inputs from `first_index` on. */
um_picking um_pick_by_indices(const um_call *call, int first_index);

/* Reports a bad entry, for a call that has no elements to move. */
bool um_check_picks(um_picking by);

/* Sums the rows of a row-sparse gradient that have the same id, and waits for nothing. So there are
 * still as many: all but one for each id are zeros, and have UM_NO_ROW in `ids`. */
um_tensor *um_gpu_merge_rows(const um_tensor *grad, um_dtype dtype, um_tensor **ids);

#endif

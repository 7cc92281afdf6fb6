/* Planning the kernels that work along one axis. A plan depends on sizes alone, not on the device,
 * so every device adds in the same groups. */
#ifndef UM_GPU_LANES_H
#define UM_GPU_LANES_H

#include "gpu/gpu.h"
#include "gpu/kernels/lane_plan.h"

/* The variant's PACK and HELD. */
typedef struct {
    int pack, held;
} um_tiling;

static inline um_tiling um_tiling_for(um_dtype dtype)
{
    return (um_tiling){(int)(16 / um_itemsize(dtype)), 4};
}

/* The power of two of threads that gives each at most one item, if a group has that many. */
int um_team_for(int64_t items);

/* `neighbours` lanes are interleaved in memory. With `aligns`, long lanes of an odd length begin
 * a little early, where their packs are aligned. The plan has one part. */
um_lanes um_plan_lanes(int64_t count, int64_t length, int64_t step, int64_t neighbours,
                       um_tiling tiling, bool aligns);

/* Cuts the lanes into parts if they are too few to fill a card, or longer than `most_tiles`. */
void um_split_lanes(um_lanes *l, int64_t most_parts, int64_t most_tiles);

/* A split plan for a dense tensor, whose threads each go over all parts' totals between phases. */
um_lanes um_plan_dense_lanes(int64_t count, int64_t length, int64_t step, um_tiling tiling,
                             bool aligns);

/* For `blocks` of `width` neighbouring lanes. */
um_columns um_plan_columns(int64_t blocks, int64_t width, int64_t length, int64_t step,
                           um_tiling tiling);

um_grid um_lanes_grid(const um_lanes *l);
um_grid um_columns_grid(const um_columns *c);

#define UM_FOR_PHASES(l) \
    for ((l).phase = (l).parts > 1 ? UM_MEASURE : UM_MEASURE_AND_WRITE; (l).phase; \
         (l).phase = (l).phase == UM_MEASURE ? UM_WRITE : 0)

/* The defines of kernels/arithmetic.h and kernels/lanes.h, after `kind`. */
const char *um_arithmetic_defines(char *text, const char *kind, um_dtype input, um_dtype wide,
                                  um_dtype output, um_tiling tiling);

/* A vector on this device, in the frame. */
um_tensor *um_gpu_vector(int64_t count, um_dtype dtype);

/* Writes the sum of the rows of a matrix to a row-major `out`. It is in reduce.c. */
bool um_gpu_add_rows(um_tensor *out, um_tensor *matrix);

#endif

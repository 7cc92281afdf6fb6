/* What the host tells the kernels that move, pool and blend rows. */
#ifndef UM_GPU_KERNELS_ROWS_H
#define UM_GPU_KERNELS_ROWS_H

#include "gpu/kernels/shared.h"

/* How a list names rows. A place that is no row names none. An index may count from the end. */
enum { UM_PICKS_PLACES, UM_PICKS_INDICES, UM_PICKS_IDS };

enum { UM_PICKS_AT_ONCE = 4 }; /* loads that a thread starts before it needs the first */

/* Rows picked from a table: [outer, picks, width] of [outer, height, width]. */
typedef struct {
    int64_t outer, height;
    um_radix picks, width;
    int64_t kind, dtype, step; /* of the list; the step is in bytes */
    int64_t padding;           /* a row that counts as none */
} um_picks;

/* As um_pool and um_combine have them. */
enum { POOL_SUM, POOL_AVERAGE, POOL_SQRT, POOL_MAX, POOL_MIN, POOL_FIRST, POOL_LAST };
enum { COMBINE_ASSIGN, COMBINE_ADD, COMBINE_MULTIPLY, COMBINE_MAX, COMBINE_MIN };

enum { UM_SEGMENT_STEPS = 8 }; /* rows that a thread writes */

/* Segments of rows that are `width` packs wide. A team of threads is `lanes` wide and `depth` deep,
 * and `blocks` teams side by side cover a row. */
typedef struct {
    int64_t segments, rows, width, blocks;
    int32_t lanes, depth;
    int32_t tile_shift, pool;
} um_segments;

/* The table is [batch, height, width], and the `rows` are [batch, count, width]. */
typedef struct {
    int64_t rows, height, taps, tap_step, batch_step;
    um_radix count, width;
} um_blending;

enum { UM_FLAGS_EACH = 8 }; /* that a thread of nonzero reads */

#endif

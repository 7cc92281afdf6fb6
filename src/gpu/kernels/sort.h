/* What the host tells the kernels that sort. */
#ifndef UM_GPU_KERNELS_SORT_H
#define UM_GPU_KERNELS_SORT_H

#include <stdint.h>

enum { UM_SORT_TILE = 512, UM_SORT_ENTRY_BYTES = 16 };

/* x is [lanes / step, length, step]. At one level of the sort, each lane is in `runs` sorted runs
 * of `span` elements, and the first `kept` of each can still be wanted. */
typedef struct {
    int64_t lanes, length, step, wanted;
    int64_t span, runs, kept;
} um_sort_level;

#endif

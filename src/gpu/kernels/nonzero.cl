/* The coordinates of the flags that are set. A group takes a tile of them. */
#include "gpu/kernels/digits.h"
#include "gpu/kernels/group.h"
#include "gpu/kernels/rows.h"

enum { TILE = UM_GROUP * UM_FLAGS_EACH };

DEFINE_FOLD(fold_counts, int, PLUS)
DEFINE_SCAN(scan_counts, int, PLUS)

/* A bit for each of the thread's flags. */
FUNCTION int own_flags(GLOBAL const uint8_t *flags, int64_t size, int64_t tile, int *count)
{
    int64_t first = tile * TILE + THREAD * UM_FLAGS_EACH;
    int bits = *count = 0;
    UNROLL
    for (int k = 0; k < UM_FLAGS_EACH; k++) {
        int is_set = first + k < size && flags[first + k];
        bits |= is_set << k;
        *count += is_set;
    }
    return bits;
}

FUNCTION void count_tiles(GLOBAL int64_t *counts, GLOBAL const uint8_t *flags, int64_t size,
                          SHARED int *room)
{
    FOR_EACH_GROUP (tile, (size + TILE - 1) / TILE) {
        int count;
        own_flags(flags, size, tile, &count);
        count = fold_counts(count, UM_GROUP, room);
        if (THREAD == 0)
            counts[tile] = count;
    }
}

/* `ends` are the running sums of the counts. A tile's finds are listed first, so that neighbouring
 * threads write neighbouring rows. */
FUNCTION void list_tiles(GLOBAL int64_t *out, GLOBAL const int64_t *ends,
                         GLOBAL const uint8_t *flags, um_strided shape, SHARED int *room)
{
    SHARED int *finds = room + UM_GROUP;
    FOR_EACH_GROUP (tile, (shape.count + TILE - 1) / TILE) {
        int count, total, bits = own_flags(flags, shape.count, tile, &count);
        int next = scan_counts(count, 0, UM_GROUP, room, &total);
        for (int k = 0; k < UM_FLAGS_EACH; k++)
            if (bits >> k & 1)
                finds[next++] = THREAD * UM_FLAGS_EACH + k;
        BARRIER();
        FOR_EACH_IN_GROUP (i, total) {
            GLOBAL int64_t *row = out + (ends[tile] - total + i) * shape.rank;
            int64_t place = tile * TILE + finds[i];
            for (int axis = (int)shape.rank - 1; axis > 0; axis--) {
                int64_t rest = quotient_of(place, shape.dims[axis]);
                row[axis] = place - rest * shape.dims[axis];
                place = rest;
            }
            row[0] = place;
        }
        BARRIER();
    }
}

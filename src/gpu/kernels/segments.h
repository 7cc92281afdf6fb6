/* Finding one's way among segments. No kernel trusts the offsets to keep it within the rows. */
#include "gpu/kernels/digits.h"
#include "gpu/kernels/packs.h"
#include "gpu/kernels/rows.h"

/* The last of the segments in [low, high) that starts at or before the row. */
FUNCTION int64_t segment_of(GLOBAL const int64_t *offsets, int64_t low, int64_t high, int64_t row)
{
    while (high - low > 1) {
        int64_t middle = low + ((high - low) >> 1);
        if (offsets[middle] <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

FUNCTION int is_sound(const um_segments *s, int64_t segment, int64_t first, int64_t end)
{
    return first >= 0 && first <= end && end <= s->rows && (segment > 0 || first == 0) &&
           (segment + 1 < s->segments || end == s->rows);
}

#ifdef PACK
/* The sum of some rows, in a pool that divides it. An integer is truncated only at the end. */
FUNCTION T weighed(T sum, int pool, int64_t length)
{
    return pool == POOL_AVERAGE ? sum / (T)length
           : sizeof(T) == 4     ? (T)(sum / sqrt((float)length))
                                : (T)(sum / sqrt((double)length));
}

FUNCTION int divides(int pool)
{
    return pool == POOL_AVERAGE || pool == POOL_SQRT;
}

/* A pooled extreme is a copy of an element, so their bits agree, but for those of a NaN, which lie
 * above `infinity` without their sign. S is a signed integer. */
FUNCTION int is_copy(S a, S b, int64_t infinity)
{
    int64_t unsigned_part = (int64_t)(~(uint64_t)0 >> (65 - 8 * sizeof(S)));
    return a == b ||
           (((int64_t)a & unsigned_part) > infinity && ((int64_t)b & unsigned_part) > infinity);
}
#endif

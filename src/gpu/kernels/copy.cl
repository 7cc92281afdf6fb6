/* The copies that kernels/map.cl does not make well: transposes, and the rarer casts. */
#include "gpu/kernels/any.h"
#include "gpu/kernels/digits.h"

#ifdef DTYPE
/* The target is dense along its `width`, and the source along its `height`. A tile turns in shared
 * memory, so that both move in whole lines. `others` walks the other axes. Steps are in bytes. */
FUNCTION void transpose(GLOBAL char *to, int64_t to_step, GLOBAL const char *from,
                        int64_t from_step, int64_t width, int64_t height, um_strided others,
                        SHARED S *tile)
{
    enum { EACH = WIDE * HIGH / UM_GROUP, READ_GAP = UM_GROUP / HIGH, WRITE_GAP = UM_GROUP / WIDE };
    int64_t across = (width + WIDE - 1) / WIDE, down = (height + HIGH - 1) / HIGH;
    FOR_EACH_GROUP (task, others.count * across * down) {
        int64_t at[2], item = task, left = take_digit(&item, across) * WIDE;
        int64_t top = take_digit(&item, down) * HIGH;
        int columns = (int)LEAST(width - left, WIDE), rows = (int)LEAST(height - top, HIGH);
        locate(&others, item, 2, at);
        int y = THREAD % HIGH, x = THREAD / HIGH;
        GLOBAL const char *source = from + at[1] + (left + x) * from_step + (top + y) * sizeof(S);
        S held[EACH];
        FOR_TIMES (n, EACH) {
            int is_inside = x + n * READ_GAP < columns && y < rows;
            held[n] = is_inside ? *(GLOBAL const S *)source : 0;
            source += READ_GAP * from_step;
        }
        FOR_TIMES (n, EACH)
            tile[y * (WIDE + 1) + x + n * READ_GAP] = held[n];
        BARRIER();
        x = THREAD % WIDE, y = THREAD / WIDE;
        GLOBAL char *target = to + at[0] + (top + y) * to_step + (left + x) * sizeof(S);
        FOR_TIMES (n, EACH) {
            if (x < columns && y + n * WRITE_GAP < rows)
                *(GLOBAL S *)target = tile[(y + n * WRITE_GAP) * (WIDE + 1) + x];
            target += WRITE_GAP * to_step;
        }
        BARRIER();
    }
}
#endif

FUNCTION void convert(GLOBAL char *to, int to_dtype, GLOBAL const char *from, int from_dtype,
                      um_strided s)
{
    FOR_EACH (i, s.count) {
        int64_t at[2];
        locate(&s, i, 2, at);
        if (from_dtype <= INT64)
            store_integer(to + at[0], to_dtype, load_integer(from + at[1], from_dtype));
        else
            store_complex(to + at[0], to_dtype, load_double(from + at[1], from_dtype),
                          load_imaginary(from + at[1], from_dtype));
    }
}

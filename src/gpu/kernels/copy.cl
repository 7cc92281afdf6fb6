/* Moving elements: copies, casts and fills. */
#include "gpu/kernels/any.h"

#ifdef WORD
FUNCTION void move(GLOBAL char *to, GLOBAL const char *from, um_strided s)
{
    FOR_EACH (i, s.count) {
        int64_t at[2];
        locate(&s, i, 2, at);
        *(GLOBAL WORD *)(to + at[0]) = *(GLOBAL const WORD *)(from + at[1]);
    }
}

FUNCTION void fill(GLOBAL char *to, uint64_t bits, um_strided s)
{
    FOR_EACH (i, s.count) {
        int64_t at;
        locate(&s, i, 1, &at);
        *(GLOBAL WORD *)(to + at) = (WORD)bits;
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

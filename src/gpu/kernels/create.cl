/* Ranges, random numbers and dropout's mask. */
#include "gpu/kernels/any.h"
#include "gpu/kernels/packs.h"
#include "ops/mask.h"
#include "ops/series.h"

FUNCTION void series(GLOBAL char *out, int dtype, int size, um_series s)
{
    FOR_EACH (i, s.count) {
        GLOBAL char *at = out + i * size;
        if (s.kind <= UM_RANDINT)
            store_integer(at, dtype, um_series_integer(&s, i));
        else
            store_complex(at, dtype, um_series_real(&s, i), 0);
        if (s.kind == UM_UNIFORM && um_overshoots(&s, load_double(at, dtype)))
            store_complex(at, dtype, s.a, 0);
    }
}

#ifdef PACK
/* A pack is the draws of one counter. */
FUNCTION void mask(GLOBAL S *out, int64_t count, um_mask m)
{
    FOR_EACH (counter, (count + PACK - 1) / PACK) {
        uint64_t bits[2];
        um_philox(m.stream, counter, bits);
        pack factors;
        FOR_PACK (i)
            factors.at[i] = put(um_is_dropped(bits, i, um_mask_threshold(&m)) ? 0 : (T)m.kept);
        store_pack(out, pack_in_run(0, count, counter), 0, factors);
    }
}
#endif

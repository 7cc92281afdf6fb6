/* Reading rows by their numbers. */
#include "gpu/kernels/picks.h"

#ifdef PACK
/* Where no row is named it gives `blank`, which is one row, or zeros if that is null. */
FUNCTION void take(GLOBAL pack *out, GLOBAL const pack *table, GLOBAL const char *list, um_picks p,
                   GLOBAL const pack *blank, GLOBAL um_fault *fault)
{
    enum { BATCH = UM_PICKS_AT_ONCE, TILE = BATCH * UM_GROUP };
    int64_t count = picked_count(&p);
    FOR_EACH_GROUP (tile, (count + TILE - 1) / TILE) {
        int64_t first = tile * TILE + THREAD, starts[BATCH], rows[BATCH];
        pack got[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; k++) {
            picked at = picked_at(&p, LEAST(first + k * UM_GROUP, count - 1));
            starts[k] = at.start;
            rows[k] = entry_of(list, &p, at.pick);
        }
        UNROLL
        for (int k = 0; k < BATCH; k++)
            rows[k] = row_named(rows[k], &p, fault);
        UNROLL
        for (int k = 0; k < BATCH; k++) {
            got[k] = pack_of(0);
            if (rows[k] >= 0 || blank)
                got[k] = (rows[k] >= 0 ? table + rows[k] * p.width.count : blank)[starts[k]];
        }
        UNROLL
        for (int k = 0; k < BATCH; k++)
            if (first + k * UM_GROUP < count)
                out[first + k * UM_GROUP] = got[k];
    }
}
#endif

FUNCTION int64_t descend(int64_t place, GLOBAL const char *index, int dtype, int64_t dim,
                         GLOBAL um_fault *fault)
{
    int64_t entry = load_integer(index, dtype), along = entry < 0 ? entry + dim : entry;
    if ((uint64_t)along < (uint64_t)dim)
        return place < 0 ? -1 : place * dim + along;
    report_fault(fault, UM_FAULT_INDEX, entry, dim);
    return -1;
}

/* Turns the indices along `axes` more axes, at most three, into places. */
FUNCTION void resolve(GLOBAL char *places, um_strided s, int continues, int axes,
                      GLOBAL const char *a, int a_dtype, int64_t a_dim, GLOBAL const char *b,
                      int b_dtype, int64_t b_dim, GLOBAL const char *c, int c_dtype, int64_t c_dim,
                      GLOBAL um_fault *fault)
{
    FOR_EACH (i, s.count) {
        int64_t at[4];
        locate(&s, i, 4, at);
        int64_t place = continues ? AT(int64, places + at[0]) : 0;
        place = descend(place, a + at[1], a_dtype, a_dim, fault);
        if (axes > 1)
            place = descend(place, b + at[2], b_dtype, b_dim, fault);
        if (axes > 2)
            place = descend(place, c + at[3], c_dtype, c_dim, fault);
        AT(int64, places + at[0]) = place;
    }
}

/* For a result with no elements. */
FUNCTION void check(GLOBAL const char *list, um_picks p, GLOBAL um_fault *fault)
{
    FOR_EACH (i, p.picks.count)
        row_named(entry_of(list, &p, i), &p, fault);
}

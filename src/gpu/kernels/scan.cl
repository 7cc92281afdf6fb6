/* Scans along the lanes of a dense tensor. A thread scans a pack, and its team the packs' totals.
 * The variant is IS_SUM, IS_PRODUCT, IS_LOG or IS_LINEAR, or it FINDS the place of the leader. */
#include "gpu/kernels/arithmetic.h"
#include "gpu/kernels/lanes.h"

DEFINE_PACK(results, R)

/* What some neighbouring elements come to. */
typedef struct {
    T value;
#if defined IS_LINEAR
    T link; /* what the result before the stretch is multiplied by */
#elif defined FINDS
    int64_t place;
#endif
    int64_t exists;
} stretch;

FUNCTION stretch combined(stretch a, stretch b)
{
    if (!a.exists || !b.exists)
        return a.exists ? a : b;
#if defined IS_SUM
    b.value = plus(a.value, b.value);
#elif defined IS_PRODUCT
    b.value = times(a.value, b.value);
#elif defined IS_LINEAR
    b.value = plus(b.value, times(b.link, a.value));
    b.link = times(a.link, b.link);
#elif defined IS_LOG
    b.value = a.value == b.value ? a.value + M_LN2
                                 : MOST(a.value, b.value) + log1p(exp(-fabs(a.value - b.value)));
#else
    if (b.value == b.value && !(b.value == a.value || BEATS(b.value, a.value)))
        b = a;
#endif
    return b;
}

DEFINE_SCAN(team_scan, stretch, combined)

FUNCTION void lanes(GLOBAL R *out, GLOBAL const S *x, GLOBAL const S *links, GLOBAL stretch *parts,
                    um_lanes l, SHARED stretch *room)
{
    FOR_EACH_LANE (lane, l) {
        piece p = piece_of(l, lane);
        stretch none = {number(0)}, carry = none;
        int earlier = l.phase == UM_WRITE && lane < l.count ? (int)GROUP(1) : 0;
        int share = (earlier + l.team - 1) >> l.team_bits;
        for (int i = member_of(l) * share; i < LEAST((member_of(l) + 1) * share, earlier); i++)
            carry = combined(carry, parts[lane * l.parts + i]);
        team_scan(carry, none, l.team, room, &carry);
        for (int tile = 0; tile < l.tiles; tile++) {
            int slot = slot_of(l, tile, 0);
            pack values = load_pack(x, p, slot, blank());
            stretch own[PACK], sum = none;
#ifdef IS_LINEAR
            pack factors = load_pack(links, p, slot, blank());
#endif
            FOR_PACK (i) {
                stretch next = {get(values.at[i])};
#if defined IS_LINEAR
                next.link = get(factors.at[i]);
#elif defined FINDS
                next.place = place_of_part(l, 0) + slot + i;
#endif
                next.exists = has_slot(p, slot + i);
                own[i] = sum = combined(sum, next);
            }
            stretch before = team_scan(sum, carry, l.team, room, &carry);
            results y;
            FOR_PACK (i) {
#ifdef FINDS
                y.at[i] = combined(before, own[i]).place;
#else
                y.at[i] = put(combined(before, own[i]).value);
#endif
            }
            if (l.phase & UM_WRITE)
                store_results(out, p, slot, y);
        }
        if (l.phase == UM_MEASURE && lane < l.count && member_of(l) == 0)
            parts[lane * l.parts + GROUP(1)] = carry;
    }
}

/* Folds one axis, or each part of it. `kept` walks the other axes, with steps in elements: of x, of
 * the result, and for `columns` the number of the lane among its neighbours. */
#include "gpu/kernels/arithmetic.h"
#include "gpu/kernels/lanes.h"

typedef struct {
    T value;
#ifdef FINDS
    int place; /* within the part */
#endif
} total;

enum { NOWHERE = 0x7fffffff };

FUNCTION total total_of(T value, int place)
{
    total t = {value};
#ifdef FINDS
    t.place = place;
#endif
    return t;
}

FUNCTION total combined(total a, total b)
{
#if defined IS_SUM
    return total_of(plus(a.value, b.value), 0);
#elif defined IS_PRODUCT
    return total_of(times(a.value, b.value), 0);
#elif defined FINDS
    bool is_nan = b.value != b.value, was_nan = a.value != a.value;
    bool ties = b.value == a.value || (is_nan && was_nan);
    return (ties ? b.place < a.place : is_nan || BEATS(b.value, a.value)) ? b : a;
#else
    return BEATS(b.value, a.value) || b.value != b.value ? b : a;
#endif
}

#if defined IS_SUM
#define NOTHING total_of(number(0), 0)
#elif defined IS_PRODUCT
#define NOTHING total_of(number(1), 0)
#else
#define NOTHING total_of(WORST, NOWHERE)
#endif

DEFINE_FOLD(team_total, total, combined)

typedef struct {
    GLOBAL R *values;
    GLOBAL int64_t *places;
    GLOBAL const int64_t *earlier; /* if x holds the parts' winners, where each came from */
    int64_t divisor;
} results;

/* `at` is the lane's offset in x and in the results, and `first` is where its part begins. */
FUNCTION void deliver(results r, total t, const int64_t *at, int64_t first, int64_t step)
{
#ifdef FINDS
    int64_t place = t.place == NOWHERE ? 0 : first + t.place;
    r.places[at[1]] = r.earlier ? r.earlier[at[0] + place * step] : place;
#endif
    if (r.values)
        r.values[at[1]] = put(r.divisor == 1 ? t.value : divided(t.value, r.divisor));
}

FUNCTION void rows(GLOBAL R *values, GLOBAL int64_t *places, GLOBAL const S *x,
                   GLOBAL const int64_t *earlier, int64_t divisor, int64_t part_step,
                   um_strided kept, um_lanes l, SHARED total *room)
{
    results r = {values, places, earlier, divisor};
    FOR_EACH_LANE (lane, l) {
        int64_t at[2];
        locate(&kept, LEAST(lane, l.count - 1), 2, at);
        piece p = piece_at(l, at[0], lane < l.count);
        total whole = NOTHING;
        for (int tile = 0; tile < l.tiles; tile++) {
            pack held[HELD];
            total t = NOTHING;
            load_tile(held, x, l, p, tile, blank());
            FOR_HELD (k) {
                int slot = slot_of(l, tile, k);
                FOR_PACK (i)
                    if (has_slot(p, slot + i))
                        t = combined(t, total_of(get(held[k].at[i]), slot + i));
            }
            whole = combined(whole, t);
        }
        whole = team_total(whole, l.team, room);
        at[1] += GROUP(1) * part_step;
        if (lane < l.count && member_of(l) == 0)
            deliver(r, whole, at, place_of_part(l, at[0]), l.step);
    }
}

/* The first axis of `kept` counts packs. `room` has a total for each lane of each thread. */
FUNCTION void columns(GLOBAL R *values, GLOBAL int64_t *places, GLOBAL const S *x,
                      GLOBAL const int64_t *earlier, int64_t divisor, int64_t part_step,
                      um_strided kept, um_columns c, SHARED total *room)
{
    results r = {values, places, earlier, divisor};
    int64_t first = GROUP(1) * c.span, at[3];
    int down = ROWS_AT_ONCE(c), width = c.across * PACK;
    FOR_EACH_GROUP (block, COLUMN_BLOCKS(c)) {
        int64_t item = COLUMN_PACK(c, block);
        locate(&kept, LEAST(item, c.count - 1), 3, at);
        piece top = {at[0] + first * c.step, kept.steps[0][0] / PACK, 0,
                     item < c.count ? (int)LEAST(c.width - at[2], (int64_t)PACK) : 0};
        total totals[PACK];
        FOR_PACK (i)
            totals[i] = NOTHING;
        for (int row = FIRST_ROW(c); row < rows_in_part(c); row += HELD * down) {
            pack held[HELD];
            FOR_HELD (k)
                held[k] = load_pack(x, piece_below(top, c, row + k * down), 0, blank());
            FOR_HELD (k)
                if (row + k * down < rows_in_part(c))
                    FOR_PACK (i)
                        totals[i] =
                            combined(totals[i], total_of(get(held[k].at[i]), row + k * down));
        }
        FOR_PACK (i)
            room[THREAD * PACK + i] = totals[i];
        BARRIER();
        for (int column = THREAD; column < width; column += THREADS) {
            int i = column % PACK;
            item = block * c.across + column / PACK;
            locate(&kept, LEAST(item, c.count - 1), 3, at);
            total t = room[column];
            for (int row = 1; row < down; row++)
                t = combined(t, room[row * width + column]);
            at[0] += i * (kept.steps[0][0] / PACK);
            at[1] += i * (kept.steps[1][0] / PACK) + GROUP(1) * part_step;
            if (item < c.count && at[2] + i < c.width)
                deliver(r, t, at, first, c.step);
        }
        BARRIER();
    }
}

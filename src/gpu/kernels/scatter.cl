/* Writing to rows by their numbers. */
#include "gpu/kernels/picks.h"

/* Finds the last pick of each row. `claims` is a zeroed hash table of picks, counted from 1, and
 * slots[i] gets the entry for the row of pick i, or -1. A table as high as the rows needs no hash.
 * The last picks go first, so that most others give up at their first look. */
FUNCTION void claim(GLOBAL uint64_t *claims, int64_t capacity, GLOBAL int64_t *slots,
                    GLOBAL const char *list, um_picks p, GLOBAL um_fault *fault)
{
    FOR_EACH (turn, p.picks.count) {
        uint64_t own = p.picks.count - turn, guess = 0;
        int64_t row = row_named(entry_of(list, &p, own - 1), &p, fault), slot = row;
        if (row >= 0 && capacity < p.height)
            slot = high_product_64((uint64_t)row * 0x9E3779B97F4A7C15, (uint64_t)capacity);
        while (row >= 0) {
            uint64_t found = swap_if_64(claims + slot, guess, own);
            if (found == guess)
                break;
            if (row_named(entry_of(list, &p, found - 1), &p, fault) != row)
                slot = slot + 1 < capacity ? slot + 1 : 0;
            else if ((guess = found) > own)
                break;
        }
        slots[own - 1] = slot;
    }
}

/* After `claim`: each slot becomes the last pick of its row, and only that pick keeps the row. */
FUNCTION void settle(GLOBAL int64_t *rows, GLOBAL const int64_t *claims, GLOBAL int64_t *slots,
                     GLOBAL const char *list, um_picks p)
{
    FOR_EACH (i, p.picks.count) {
        int64_t last = slots[i] < 0 ? -1 : claims[slots[i]] - 1;
        slots[i] = last;
        rows[i] = last == i ? entry_of(list, &p, i) : -1;
    }
}

#ifdef PACK
/* After `claim`, unless there is only one pick. */
FUNCTION void assign(GLOBAL pack *table, GLOBAL const pack *updates, GLOBAL const char *list,
                     um_picks p, GLOBAL const int64_t *claims, GLOBAL const int64_t *slots,
                     GLOBAL um_fault *fault)
{
    FOR_EACH (i, picked_count(&p)) {
        picked at = picked_at(&p, i);
        pack update = updates[i];
        int64_t row = row_named(entry_of(list, &p, at.pick), &p, fault);
        if (row >= 0 && (!claims || claims[slots[at.pick]] == at.pick + 1))
            table[at.start + row * p.width.count] = update;
    }
}
#endif

#ifdef WIDE
typedef union {
    T value;
    PASTE(PASTE(uint, BITS), _t) bits;
} word;

FUNCTION void combine_at(GLOBAL T *at, T update, int how)
{
    word old, next, found;
    for (found.bits = 0, old.bits = 1; found.bits != old.bits;) {
        old = found;
        T a = old.value;
        next.value = how == COMBINE_MULTIPLY                                    ? a * update
                     : (how == COMBINE_MAX ? a > update : a < update) || a != a ? a
                                                                                : update;
        if (old.bits != 0 && next.bits == old.bits) /* zero may be only the first guess */
            return;
        found.bits = PASTE(swap_if_, BITS)(at, old.bits, next.bits);
    }
}

/* The table has the working dtype, WIDE, of BITS bits. With `from`, which is null unless there is
 * one table, a pick's update is that row of `updates`, if it is one of their `height`. */
FUNCTION void combine(GLOBAL T *table, GLOBAL const S *updates, GLOBAL const char *list, um_picks p,
                      int how, GLOBAL const int64_t *from, int64_t height, GLOBAL um_fault *fault)
{
    FOR_EACH (i, picked_count(&p)) {
        picked at = picked_at(&p, i);
        int64_t entry = entry_of(list, &p, at.pick), source = from ? from[at.pick] : at.pick;
        if (from && (uint64_t)source >= (uint64_t)height)
            continue;
        T update = get(updates[i + (source - at.pick) * p.width.count]);
        int64_t row = row_named(entry, &p, fault);
        if (row < 0)
            continue;
        GLOBAL T *target = table + at.start + row * p.width.count;
        if (how == COMBINE_ADD)
            PASTE(atomic_add_, WIDE)(target, update);
        else
            combine_at(target, update, how);
    }
}
#endif

/* No atomic is as wide as a complex128, so a thread takes all the picks of a column in turn. */
FUNCTION void multiply_complex(GLOBAL double *table, GLOBAL const double *updates,
                               GLOBAL const char *list, um_picks p, GLOBAL um_fault *fault)
{
    int64_t width = p.width.count;
    FOR_EACH (i, p.outer * width) {
        int64_t outer = over(i, p.width), column = i - outer * width;
        for (int64_t pick = 0; pick < p.picks.count; pick++) {
            int64_t row = row_named(entry_of(list, &p, pick), &p, fault);
            if (row < 0)
                continue;
            GLOBAL double *a = table + 2 * ((outer * p.height + row) * width + column);
            GLOBAL const double *b =
                updates + 2 * ((outer * p.picks.count + pick) * width + column);
            double real = a[0] * b[0] - a[1] * b[1];
            a[1] = a[0] * b[1] + a[1] * b[0];
            a[0] = real;
        }
    }
}

/* A merge sort, in which each element finds its own place: that in its run, plus its rank in the
 * neighbouring one. The first levels stay in shared memory. */
#include "gpu/kernels/any.h"
#include "gpu/kernels/digits.h"
#include "gpu/kernels/sort.h"

typedef struct {
    uint64_t key;
    int64_t index;
} entry;

/* Keys have the order of the values. Both zeros are one key, and a NaN is the greatest. */
FUNCTION uint64_t key_of(GLOBAL const char *at, int dtype, int as_real)
{
    uint64_t sign = (uint64_t)1 << 63;
    if (!as_real)
        return (uint64_t)load_integer(at, dtype) ^ sign;
    double value = load_double(at, dtype);
    uint64_t magnitude = bits_of_double(fabs(value));
    return value != value ? ~(uint64_t)0 : value < 0 ? sign - magnitude : sign + magnitude;
}

/* How many of a sorted run come before e. Equal keys keep their order. */
#define DEFINE_RANK(name, SPACE) \
    FUNCTION int64_t name(SPACE const entry *run, int64_t count, entry e) \
    { \
        int64_t low = 0; \
        while (low < count) { \
            int64_t middle = low + ((count - low) >> 1); \
            entry other = run[middle]; \
            if (other.key < e.key || (other.key == e.key && other.index < e.index)) \
                low = middle + 1; \
            else \
                count = middle; \
        } \
        return low; \
    }

DEFINE_RANK(rank_in_tile, SHARED)
DEFINE_RANK(rank_in_run, GLOBAL)

FUNCTION int64_t size_of_run(const um_sort_level *s, int64_t run)
{
    return LEAST(s->kept, s->length - run * s->span);
}

/* Of an element of a lane, in a tensor that is `length` long along the axis. */
FUNCTION int64_t offset_of(const um_sort_level *s, int64_t lane, int64_t length, int64_t place)
{
    int64_t inner = take_digit(&lane, s->step);
    return (lane * length + place) * s->step + inner;
}

/* The last level gives the indices, and the others entries. */
FUNCTION void deliver(GLOBAL char *to, const um_sort_level *s, int64_t lane, int64_t run,
                      int64_t place, entry e)
{
    if (lane >= s->lanes || place >= size_of_run(s, run))
        return;
    if (s->runs == 1)
        ((GLOBAL int64_t *)to)[offset_of(s, lane, s->wanted, place)] = e.index;
    else
        ((GLOBAL entry *)to)[(lane * s->runs + run) * s->kept + place] = e;
}

/* Short lanes share a tile. `room` holds two. */
FUNCTION void sort_tiles(GLOBAL char *to, GLOBAL const char *x, int dtype, int size, uint64_t flip,
                         um_sort_level s, SHARED entry *room)
{
    FOR_EACH_GROUP (tile, (s.lanes * s.runs * s.span + UM_SORT_TILE - 1) / UM_SORT_TILE) {
        FOR_EACH_IN_GROUP (i, UM_SORT_TILE) {
            int64_t lane = tile * UM_SORT_TILE + i;
            entry e = {~(uint64_t)0, take_digit(&lane, s.runs * s.span)};
            if (lane < s.lanes && e.index < s.length)
                e.key = key_of(x + offset_of(&s, lane, s.length, e.index) * size, dtype,
                               dtype > INT64) ^
                        flip;
            room[i] = e;
        }
        BARRIER();
        int from = 0;
        for (int span = 1; span < s.span; span *= 2, from ^= UM_SORT_TILE) {
            for (int i = THREAD; i < UM_SORT_TILE; i += THREADS) {
                entry e = room[from + i];
                int rank = (int)rank_in_tile(room + from + ((i ^ span) & -span), span, e);
                room[(from ^ UM_SORT_TILE) + (i & ~span) + rank] = e;
            }
            BARRIER();
        }
        FOR_EACH_IN_GROUP (i, UM_SORT_TILE) {
            int64_t lane = tile * UM_SORT_TILE + i, place = take_digit(&lane, s.span);
            int64_t run = take_digit(&lane, s.runs);
            deliver(to, &s, lane, run, place, room[from + i]);
        }
        BARRIER();
    }
}

FUNCTION void merge(GLOBAL char *to, um_sort_level next, GLOBAL const entry *from, um_sort_level s)
{
    FOR_EACH (i, s.lanes * s.runs * s.kept) {
        int64_t lane = i, place = take_digit(&lane, s.kept), run = take_digit(&lane, s.runs);
        if (place >= size_of_run(&s, run))
            continue;
        GLOBAL const entry *other = from + (lane * s.runs + (run ^ 1)) * s.kept;
        place += rank_in_run(other, size_of_run(&s, run ^ 1), from[i]);
        deliver(to, &next, lane, run / 2, place, from[i]);
    }
}

/* Each sorted row has `length` elements, and serves `per_row` values. */
FUNCTION void search(GLOBAL int64_t *places, int64_t count, GLOBAL const char *sorted,
                     int sorted_dtype, int sorted_size, int64_t length, GLOBAL const char *values,
                     int dtype, int size, int64_t per_row, int right)
{
    int as_real = sorted_dtype > INT64 || dtype > INT64;
    FOR_EACH (i, count) {
        GLOBAL const char *row = sorted + quotient_of(i, per_row) * length * sorted_size;
        uint64_t key = key_of(values + i * size, dtype, as_real);
        int64_t low = 0, high = length;
        while (low < high) {
            int64_t middle = (low + high) / 2;
            uint64_t other = key_of(row + middle * sorted_size, sorted_dtype, as_real);
            if (right ? other <= key : other < key)
                low = middle + 1;
            else
                high = middle;
        }
        places[i] = low;
    }
}

/* Sorts and searches. Elements become unsigned keys of the same order, so one radix sort serves
 * every dtype. */
#include <string.h>

#include "cpu/lanes.h"

typedef struct {
    uint64_t key;
    int64_t index;
} entry;

enum { FEW = 48, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

#define SIGN_BIT (UINT64_C(1) << 63)
#define INFINITE_BITS UINT64_C(0x7ff0000000000000)
#define NAN_BITS UINT64_C(0x7ff8000000000000)

/* Negating the magnitude makes both zeros one key, and leaves a narrow float's low bits zero. */
static void load_keys(uint64_t *keys, um_run_of from, int64_t count, um_dtype wide)
{
    um_move(um_dense_run(keys, wide), from, count);
    for (int64_t i = 0; wide == UM_FLOAT64 && i < count; i++) {
        uint64_t magnitude = keys[i] & ~SIGN_BIT;
        keys[i] = magnitude > INFINITE_BITS ? NAN_BITS
                  : keys[i] & SIGN_BIT      ? -magnitude
                                            : magnitude;
    }
    for (int64_t i = 0; i < count; i++)
        keys[i] ^= SIGN_BIT;
}

static void insertion_sort(entry *entries, int64_t count)
{
    for (int64_t i = 1; i < count; i++) {
        entry next = entries[i];
        int64_t at = i;
        for (; at > 0 && entries[at - 1].key > next.key; at--)
            entries[at] = entries[at - 1];
        entries[at] = next;
    }
}

static void sort_by_digit(entry *to, const entry *from, int64_t count, uint64_t least, int shift)
{
    int64_t starts[DIGITS] = {0};
    for (int64_t i = 0; i < count; i++)
        starts[(from[i].key - least) >> shift & (DIGITS - 1)]++;
    for (int64_t digit = 0, total = 0; digit < DIGITS; digit++) {
        total += starts[digit];
        starts[digit] = total - starts[digit];
    }
    for (int64_t i = 0; i < count; i++)
        to[starts[(from[i].key - least) >> shift & (DIGITS - 1)]++] = from[i];
}

/* Stable. Only the bits in which keys differ from the least one cost a pass. */
static void sort_entries(entry *entries, entry *spare, int64_t count)
{
    if (count <= FEW) {
        insertion_sort(entries, count);
        return;
    }
    uint64_t least = UINT64_MAX, varying = 0;
    for (int64_t i = 0; i < count; i++)
        least = entries[i].key < least ? entries[i].key : least;
    for (int64_t i = 0; i < count; i++)
        varying |= entries[i].key - least;
    entry *from = entries;
    while (varying) {
        int shift = __builtin_ctzll(varying);
        entry *to = from == entries ? spare : entries;
        sort_by_digit(to, from, count, least, shift);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        from = to;
    }
    if (from != entries)
        memcpy(entries, from, (size_t)count * sizeof *entries);
}

typedef struct {
    const um_tensor *x, *out;
    int axis;
    int64_t length, wanted, room;
    uint64_t flip;  /* all ones to descend */
    entry *entries; /* twice `room` for each thread */
} sort_job;

/* When the room fills up, all but the best are dropped, and the worst of those bars later ones. */
static void sort_lane(const sort_job *job, um_run_of lane, entry *entries)
{
    uint64_t keys[UM_TILE], bar = UINT64_MAX;
    int64_t held = 0;
    bool is_barred = false;
    for (int64_t first = 0; first < job->length; first += UM_TILE) {
        int64_t count = um_least(UM_TILE, job->length - first);
        load_keys(keys, um_run_from(lane, first), count, um_widest(lane.dtype));
        for (int64_t i = 0; i < count; i++) {
            uint64_t key = keys[i] ^ job->flip;
            if (is_barred && key >= bar)
                continue;
            if (held == job->room) {
                sort_entries(entries, entries + job->room, held);
                held = job->wanted;
                bar = entries[held - 1].key;
                is_barred = true;
            }
            entries[held++] = (entry){key, first + i};
        }
    }
    sort_entries(entries, entries + job->room, held);
}

static void sort_lanes(void *context, int64_t begin, int64_t end, int thread)
{
    const sort_job *job = context;
    entry *entries = job->entries + 2 * job->room * thread;
    for (int64_t lane = begin; lane < end; lane++) {
        sort_lane(job, um_lane(job->x, job->axis, lane), entries);
        um_move(um_lane(job->out, job->axis, lane),
                (um_run_of){(char *)&entries->index, sizeof *entries, UM_INT64}, job->wanted);
    }
}

/* The output's size along the axis says how many are wanted. */
static bool run_argsort(const um_call *call)
{
    sort_job job = {call->in[0], call->out[0], .flip = call->attr[1].integer ? UINT64_MAX : 0};
    um_axis(call->attr->integer, job.x->shape.rank, &job.axis);
    job.length = um_size_along(&job.x->shape, job.axis);
    job.wanted = um_size_along(&job.out->shape, job.axis);
    job.room = um_least(job.length, 2 * job.wanted + 8);
    int64_t lanes = job.x->numel / job.length, grain = um_grain_for(8 * job.length + 32);
    int threads = lanes > grain ? um_num_threads() : 1;
    if (!(job.entries = um_scratch(2 * job.room * threads * (int64_t)sizeof(entry), UM_UINT8)))
        return false;
    um_parallel_on(threads, lanes, grain, sort_lanes, &job);
    return true;
}

typedef struct {
    const uint64_t *sorted, *values;
    int64_t *places;
    int64_t length, per_row; /* of a sorted row, and the values that it serves */
    bool right;
} search_job;

static void search(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const search_job *job = context;
    for (int64_t i = begin; i < end; i++) {
        const uint64_t *row = job->sorted + i / job->per_row * job->length, key = job->values[i];
        int64_t low = 0, high = job->length;
        while (low < high) {
            int64_t middle = (low + high) / 2;
            bool is_before = job->right ? row[middle] <= key : row[middle] < key;
            low = is_before ? middle + 1 : low;
            high = is_before ? high : middle;
        }
        job->places[i] = low;
    }
}

static const uint64_t *keys_of(um_tensor *x, um_dtype wide)
{
    uint64_t *keys = (x = um_contiguous(x)) ? um_scratch(x->numel, UM_INT64) : NULL;
    if (keys && x->numel > 0)
        load_keys(keys, um_dense_run(um_data(x), x->dtype), x->numel, wide);
    return keys;
}

static bool run_searchsorted(const um_call *call)
{
    um_tensor *sorted = call->in[0], *values = call->in[1];
    um_dtype wide = um_widest(um_promote(sorted->dtype, values->dtype));
    search_job job = {keys_of(sorted, wide),
                      keys_of(values, wide),
                      um_data(call->out[0]),
                      um_size_along(&sorted->shape, -1),
                      sorted->shape.rank > 1 ? um_size_along(&values->shape, -1) : values->numel,
                      call->attr->integer};
    if (!job.sorted || !job.values)
        return false;
    um_parallel(values->numel, um_grain_for(32), search, &job);
    return true;
}

const um_cpu_entry um_cpu_sort[] = {
    {"argsort", run_argsort}, {"argtopk", run_argsort}, {"searchsorted", run_searchsorted}, {0}};

/* Attention that never stores its scores. A group owns a block of one head's queries, or of its
 * keys, and meets the others a block at a time. A team of threads has each of its rows. The
 * variant's CHUNKS of a block's columns cover the widest operand. */
#include "gpu/kernels/attention.h"
#include "gpu/kernels/digits.h"
#include "gpu/kernels/group.h"

enum { BLOCK = UM_ATTENTION_BLOCK, TEAM = UM_GROUP / BLOCK, OWN = BLOCK / TEAM };
enum { LINE = BLOCK + 1, TILE = BLOCK * LINE }; /* `room` holds two, then a value for each thread */

#define FOR_OWN(j) FOR_TIMES (j, OWN)
#define ROW (THREAD / TEAM)
#define COLUMN(j) (THREAD % TEAM + (j) * TEAM)

/* The offsets are null unless the batch is ragged. */
#define OPERANDS \
    GLOBAL const S *q, GLOBAL const S *k, GLOBAL const S *v, GLOBAL const T *added, \
        GLOBAL const S *grad, GLOBAL const int64_t *query_offsets, \
        GLOBAL const int64_t *key_offsets, um_attention_shape s, GLOBAL T *notes, SHARED T *room

/* The steps of a sequence. `dense` is the first one's number in a tensor with no gaps. */
typedef struct {
    int64_t first, count, dense;
} steps;

typedef struct {
    int64_t sequence, head, from; /* the group's block starts `from` steps in */
    steps queries, keys;
} seat;

FUNCTION steps steps_of(GLOBAL const int64_t *offsets, int64_t sequence, int64_t most)
{
    steps t = {offsets ? offsets[sequence] : 0, most, sequence * most};
    if (offsets)
        t.count = offsets[sequence + 1] - (t.dense = t.first);
    return t;
}

FUNCTION int64_t blocks_in(int64_t count)
{
    return (count + BLOCK - 1) / BLOCK;
}

FUNCTION seat seat_of(const um_attention_shape *s, int64_t task, int64_t most,
                      GLOBAL const int64_t *query_offsets, GLOBAL const int64_t *key_offsets)
{
    seat at;
    at.from = take_digit(&task, blocks_in(most)) * BLOCK;
    at.head = take_digit(&task, s->heads);
    at.sequence = task;
    at.queries = steps_of(query_offsets, task, s->queries);
    at.keys = steps_of(key_offsets, task, s->keys);
    return at;
}

/* In a dense [steps, heads]. */
FUNCTION int64_t row_of(const um_attention_shape *s, const seat *at, steps t, int64_t step)
{
    return (t.dense + step) * s->heads + at->head;
}

/* The rows of an operand from one on. */
typedef struct {
    GLOBAL const S *at;
    int64_t row, column, rows, width;
} block;

FUNCTION block block_of(GLOBAL const S *x, um_attention_steps by, const seat *at, steps t,
                        int64_t from, int64_t width)
{
    block b = {x + at->sequence * by.sequence + at->head * by.head + (t.first + from) * by.row,
               by.row, by.column, t.count - from, width};
    return b;
}

#define QUERIES(from) block_of(q, s.q, &at, at.queries, from, s.width)
#define KEYS(from) block_of(k, s.k, &at, at.keys, from, s.width)
#define VALUES(from) block_of(v, s.v, &at, at.keys, from, s.value_width)
#define GRADS(from) block_of(grad, s.grad, &at, at.queries, from, s.value_width)

FUNCTION T element_of(block b, int row, int64_t column)
{
    return row < b.rows && column < b.width ? get(b.at[row * b.row + column * b.column]) : 0;
}

FUNCTION void stage(SHARED T *tile, block b, int chunk)
{
    FOR_OWN (n) {
        int row = THREAD / BLOCK + n * TEAM, column = THREAD % BLOCK;
        tile[row * LINE + column] = element_of(b, row, chunk * BLOCK + column);
    }
}

/* Of the thread's row of `own` with its rows of `other`. */
FUNCTION void take_dots(T *dots, block own, block other, SHARED T *room)
{
    FOR_OWN (j)
        dots[j] = 0;
    for (int chunk = 0; chunk < CHUNKS; chunk++) {
        stage(room, own, chunk);
        stage(room + TILE, other, chunk);
        BARRIER();
        for (int i = 0; i < BLOCK; i++)
            FOR_OWN (j)
                dots[j] = fma(room[ROW * LINE + i], room[TILE + COLUMN(j) * LINE + i], dots[j]);
        BARRIER();
    }
}

/* Adds the rows of `other`, by the weights that the team has for them. */
FUNCTION void add_rows(T sums[CHUNKS][OWN], const T *weights, block other, SHARED T *room)
{
    FOR_OWN (j)
        room[ROW * LINE + COLUMN(j)] = weights[j];
    FOR_TIMES (chunk, CHUNKS) {
        stage(room + TILE, other, chunk);
        BARRIER();
        for (int i = 0; i < BLOCK; i++)
            FOR_OWN (j)
                sums[chunk][j] =
                    fma(room[ROW * LINE + i], room[TILE + i * LINE + COLUMN(j)], sums[chunk][j]);
        BARRIER();
    }
}

FUNCTION void store_row(GLOBAL S *row, int64_t width, T sums[CHUNKS][OWN], T factor)
{
    FOR_TIMES (chunk, CHUNKS)
        FOR_OWN (j)
            if (chunk * BLOCK + COLUMN(j) < width)
                row[chunk * BLOCK + COLUMN(j)] = put(sums[chunk][j] * factor);
}

FUNCTION bool is_seen(const um_attention_shape *s, const seat *at, int64_t query, int64_t key)
{
    return query < at->queries.count && key < at->keys.count && !(s->causal && key > query);
}

FUNCTION T score_of(const um_attention_shape *s, const seat *at, GLOBAL const T *added, T dot,
                    int64_t query, int64_t key)
{
    um_attention_steps by = s->added;
    return dot * (T)s->scale + (added ? added[at->sequence * by.sequence + at->head * by.head +
                                              query * by.row + key * by.column]
                                      : 0);
}

/* Where a head's scores would begin. */
FUNCTION int64_t corner_of(const um_attention_shape *s, const seat *at)
{
    return (at->sequence * s->heads + at->head) * s->queries * s->keys;
}

FUNCTION T dropout_of(const um_attention_shape *s, const seat *at, int64_t query, int64_t key)
{
    if (s->dropout.p == 0)
        return 1;
    int64_t i = corner_of(s, at) + query * at->keys.count + key;
    uint64_t bits[2];
    um_philox(s->dropout.stream, i / UM_MASK_DRAWS, bits);
    return um_is_dropped(bits, i, um_mask_threshold(&s->dropout)) ? 0 : (T)s->dropout.kept;
}

/* The end of the keys that the group's queries can see. */
FUNCTION int64_t last_keys(const um_attention_shape *s, const seat *at)
{
    return at->from >= at->queries.count ? 0
           : s->causal                   ? LEAST(at->keys.count, at->from + BLOCK)
                                         : at->keys.count;
}

DEFINE_FOLD(team_peak, T, fmax)

/* It gives the results, or if there is a gradient, the notes. */
FUNCTION void forward(GLOBAL S *out, OPERANDS)
{
    FOR_EACH_GROUP (task, s.sequences * s.heads * blocks_in(s.queries)) {
        seat at = seat_of(&s, task, s.queries, query_offsets, key_offsets);
        int64_t query = at.from + ROW, row = row_of(&s, &at, at.queries, query);
        T sums[CHUNKS][OWN] = {{0}}, total = 0, peak = sizeof(T) == 8 ? (T)-DBL_MAX : (T)-FLT_MAX;
        for (int64_t from = 0; from < last_keys(&s, &at); from += BLOCK) {
            T weights[OWN], highest = peak;
            take_dots(weights, QUERIES(at.from), KEYS(from), room);
            FOR_OWN (j) {
                int64_t key = from + COLUMN(j);
                weights[j] = is_seen(&s, &at, query, key)
                                 ? score_of(&s, &at, added, weights[j], query, key)
                                 : -INFINITY;
                highest = fmax(highest, weights[j]);
            }
            highest = team_peak(highest, TEAM, room + 2 * TILE);
            T shrink = exp(peak - highest);
            peak = highest;
            total *= shrink;
            FOR_OWN (j) {
                total += weights[j] = exp(weights[j] - peak);
                weights[j] *= dropout_of(&s, &at, query, from + COLUMN(j));
                FOR_TIMES (chunk, CHUNKS)
                    sums[chunk][j] *= shrink;
            }
            add_rows(sums, weights, VALUES(from), room);
        }
        total = team_sum(total, TEAM, room + 2 * TILE);
        T inverse = at.keys.count ? 1 / total : 0, dot = 0;
        if (grad)
            FOR_TIMES (chunk, CHUNKS)
                FOR_OWN (j)
                    dot +=
                        sums[chunk][j] * element_of(GRADS(at.from), ROW, chunk * BLOCK + COLUMN(j));
        dot = team_sum(dot, TEAM, room + 2 * TILE);
        if (query < at.queries.count && !grad)
            store_row(out + row * s.value_width, s.value_width, sums, inverse);
        if (query < at.queries.count && grad && COLUMN(0) == 0) {
            notes[row * UM_QUERY_NOTES + UM_NOTE_PEAK] = peak;
            notes[row * UM_QUERY_NOTES + UM_NOTE_INVERSE] = inverse;
            notes[row * UM_QUERY_NOTES + UM_NOTE_DOT] = dot * inverse;
        }
    }
}

#ifdef BY_KEYS
/* By queries, the results are their gradient and, unless that is null, the scores'. BY_KEYS they
 * are the keys' and the values'. So no two groups add to one row. */
FUNCTION void backward(GLOBAL S *first_result, GLOBAL S *second_result, OPERANDS)
{
    int64_t most = BY_KEYS ? s.keys : s.queries;
    FOR_EACH_GROUP (task, s.sequences * s.heads * blocks_in(most)) {
        seat at = seat_of(&s, task, most, query_offsets, key_offsets);
        steps own = BY_KEYS ? at.keys : at.queries;
        T sums[CHUNKS][OWN] = {{0}}, value_sums[CHUNKS][OWN] = {{0}};
        int64_t end = !BY_KEYS ? last_keys(&s, &at) : at.from < own.count ? at.queries.count : 0;
        for (int64_t from = BY_KEYS && s.causal ? at.from : 0; from < end; from += BLOCK) {
            T weights[OWN], slopes[OWN];
            take_dots(weights, BY_KEYS ? KEYS(at.from) : QUERIES(at.from),
                      BY_KEYS ? QUERIES(from) : KEYS(from), room);
            take_dots(slopes, BY_KEYS ? VALUES(at.from) : GRADS(at.from),
                      BY_KEYS ? GRADS(from) : VALUES(from), room);
            FOR_OWN (j) {
                int64_t query = BY_KEYS ? from + COLUMN(j) : at.from + ROW;
                int64_t key = BY_KEYS ? at.from + ROW : from + COLUMN(j);
                if (!is_seen(&s, &at, query, key)) {
                    weights[j] = slopes[j] = 0;
                    continue;
                }
                GLOBAL const T *noted = notes + row_of(&s, &at, at.queries, query) * UM_QUERY_NOTES;
                T score = score_of(&s, &at, added, weights[j], query, key);
                T weight = exp(score - noted[UM_NOTE_PEAK]) * noted[UM_NOTE_INVERSE];
                T kept = dropout_of(&s, &at, query, key);
                slopes[j] = weight * (slopes[j] * kept - noted[UM_NOTE_DOT]);
                weights[j] = weight * kept;
                if (!BY_KEYS && second_result)
                    second_result[corner_of(&s, &at) + query * s.keys + key] = put(slopes[j]);
            }
            add_rows(sums, slopes, BY_KEYS ? QUERIES(from) : KEYS(from), room);
#if BY_KEYS
            add_rows(value_sums, weights, GRADS(from), room);
#endif
        }
        int64_t row = row_of(&s, &at, own, at.from + ROW);
        if (at.from + ROW < own.count) {
            store_row(first_result + row * s.width, s.width, sums, (T)s.scale);
            if (BY_KEYS)
                store_row(second_result + row * s.value_width, s.value_width, value_sums, 1);
        }
    }
}
#endif

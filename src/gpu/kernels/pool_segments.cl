/* Folds each segment's rows into one, in a fixed order. A team of threads takes a segment. So that
 * a long one holds nothing up, an earlier launch folds each tile of rows that lies within a single
 * segment, and leaves that segment's team only the tiles' totals and the rows at either end.
 *
 * A variant says what is folded: the rows of x themselves; with LOOKS_UP, the rows that some ids
 * name; with SEEKS, the number of each row in which x holds its segment's pooled element. */
#include "gpu/kernels/segments.h"

enum { BATCH = 4, RUN = 16 };

#ifdef SEEKS
typedef int64_t A;
#else
typedef T A;
#endif

typedef struct {
    A at[PACK];
} totals;

/* One thread's column of packs. */
typedef struct {
    GLOBAL const pack *x;
    int64_t step;
#if defined SEEKS
    pack wanted;
    int64_t infinity;
#elif defined LOOKS_UP
    GLOBAL const int64_t *ids;
    int64_t fields, height, padding, stray;
#endif
} source;

/* The arguments that only some variants read. */
#define OPERANDS \
    GLOBAL const pack *x, GLOBAL const int64_t *offsets, um_segments s, GLOBAL const char *other, \
        int64_t bound, int64_t fields, int64_t padding, SHARED totals *room, \
        GLOBAL um_fault *fault

FUNCTION source source_of(GLOBAL const pack *x, const um_segments *s, int64_t segment,
                          int64_t column, GLOBAL const char *other, int64_t bound, int64_t fields,
                          int64_t padding)
{
    source from;
    from.step = s->width;
#if defined SEEKS
    from.wanted = ((GLOBAL const pack *)other)[segment * s->width + column];
    from.infinity = bound;
#elif defined LOOKS_UP
    from.step = quotient_of(s->width, fields);
    int64_t field = quotient_of(column, from.step);
    column -= field * from.step;
    from.ids = (GLOBAL const int64_t *)other + field;
    from.fields = fields, from.height = bound, from.padding = padding, from.stray = 0;
#endif
    from.x = x + column;
    return from;
}

#ifdef LOOKS_UP
FUNCTION pack fetch(source *from, int64_t row)
{
    int64_t id = from->ids[row * from->fields];
    int is_row = (uint64_t)id < (uint64_t)from->height;
    from->stray = is_row ? from->stray : id;
    pack got = pack_of(0);
    if (is_row && id != from->padding)
        got = from->x[id * from->step];
    return got;
}

/* The table has a row 0, so that is no stray. */
FUNCTION void report_strays(const source *from, GLOBAL um_fault *fault)
{
    if (from->stray)
        report_fault(fault, UM_FAULT_ID, from->stray, from->height);
}
#else
#define fetch(from, row) (from)->x[(row) * (from)->step]
#define report_strays(from, fault)
#endif

FUNCTION totals terms_of(const source *from, pack got, int64_t row)
{
    totals terms;
    FOR_PACK (e) {
#ifdef SEEKS
        terms.at[e] =
            is_copy(got.at[e], from->wanted.at[e], from->infinity) ? row : 0x7fffffffffffffff;
#else
        terms.at[e] = get(got.at[e]);
#endif
    }
    return terms;
}

FUNCTION totals folded(totals sum, totals more, int pool)
{
    FOR_PACK (e) {
        A a = sum.at[e], b = more.at[e];
        sum.at[e] = pool != POOL_MAX && pool != POOL_MIN           ? a + b
                    : (pool == POOL_MAX ? a > b : a < b) || a != a ? a
                                                                   : b;
    }
    return sum;
}

/* What changes no fold of rows among which is this one. */
FUNCTION totals neutral(source *from, int64_t row, int pool)
{
    if (pool == POOL_MAX || pool == POOL_MIN)
        return terms_of(from, fetch(from, row), row);
    totals zeros;
    FOR_PACK (e)
        zeros.at[e] = (A)-0.0F;
    return zeros;
}

FUNCTION totals fold_rows(totals sum, source *from, int64_t row, int64_t end, const um_segments *s)
{
    for (; row < end; row += BATCH * s->depth) {
        pack got[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; k++)
            got[k] = fetch(from, LEAST(row + k * s->depth, end - 1));
        UNROLL
        for (int k = 0; k < BATCH; k++)
            if (row + k * s->depth < end)
                sum = folded(sum, terms_of(from, got[k], row + k * s->depth), s->pool);
    }
    return sum;
}

FUNCTION totals fold_totals(totals sum, GLOBAL const totals *column, int64_t tile, int64_t end,
                            const um_segments *s)
{
    for (; tile < end; tile += BATCH * s->depth) {
        totals got[BATCH];
        UNROLL
        for (int k = 0; k < BATCH; k++)
            got[k] = column[LEAST(tile + k * s->depth, end - 1) * s->width];
        UNROLL
        for (int k = 0; k < BATCH; k++)
            if (tile + k * s->depth < end)
                sum = folded(sum, got[k], s->pool);
    }
    return sum;
}

/* Where a thread works: in which segment or tile, at which column, and how far down its team. */
typedef struct {
    int64_t unit, column;
    int down, works;
} seat;

FUNCTION int teams_in_group(const um_segments *s)
{
    return UM_GROUP / (s->lanes * s->depth);
}

FUNCTION int64_t groups_for(const um_segments *s, int64_t units)
{
    return quotient_of(units * s->blocks + teams_in_group(s) - 1, teams_in_group(s));
}

FUNCTION seat seat_in(const um_segments *s, int64_t group, int64_t units)
{
    int line = THREAD / s->lanes, team = line / s->depth;
    int64_t item = group * teams_in_group(s) + team;
    seat at;
    at.unit = s->blocks > 1 ? quotient_of(item, s->blocks) : item;
    at.column = (item - at.unit * s->blocks) * s->lanes + (THREAD - line * s->lanes);
    at.down = line - team * s->depth;
    at.works = team < teams_in_group(s) && at.unit < units && at.column < s->width;
    return at;
}

/* Gives the team's totals to its top line, by way of the totals of runs of lines. */
FUNCTION totals fold_team(totals sum, seat at, const um_segments *s, SHARED totals *room)
{
    if (at.works)
        room[THREAD] = sum;
    BARRIER();
    if (at.works && at.down % RUN == 0) {
        for (int i = 1; i < RUN && at.down + i < s->depth; i++)
            sum = folded(sum, room[THREAD + i * s->lanes], s->pool);
        room[THREAD] = sum;
    }
    BARRIER();
    for (int i = RUN; at.works && at.down == 0 && i < s->depth; i += RUN)
        sum = folded(sum, room[THREAD + i * s->lanes], s->pool);
    BARRIER();
    return sum;
}

FUNCTION void fold_tiles(GLOBAL totals *tiles, OPERANDS)
{
    int64_t count = s.rows >> s.tile_shift;
    FOR_EACH_GROUP (group, groups_for(&s, count)) {
        seat at = seat_in(&s, group, count);
        int64_t first = at.unit << s.tile_shift, end = (at.unit + 1) << s.tile_shift;
        int64_t segment = at.works ? segment_of(offsets, 0, s.segments, first) : 0;
        at.works = at.works && offsets[segment + 1] >= end;
        totals sum = {{0}};
        if (at.works) {
            source from = source_of(x, &s, segment, at.column, other, bound, fields, padding);
            sum = fold_rows(neutral(&from, first, s.pool), &from, first + at.down, end, &s);
            report_strays(&from, fault);
        }
        sum = fold_team(sum, at, &s, room);
        if (at.works && at.down == 0)
            tiles[at.unit * s.width + at.column] = sum;
    }
}

FUNCTION totals fold_segment(source *from, GLOBAL const totals *tiles, int64_t first, int64_t end,
                             seat at, const um_segments *s)
{
    int shift = s->tile_shift;
    int64_t first_tile = (first + ((int64_t)1 << shift) - 1) >> shift, end_tile = end >> shift;
    int has_tiles = tiles && first_tile < end_tile;
    totals sum = neutral(from, first, s->pool);
    sum = fold_rows(sum, from, first + at.down, has_tiles ? first_tile << shift : end, s);
    if (!has_tiles)
        return sum;
    sum = fold_totals(sum, tiles + at.column, first_tile + at.down, end_tile, s);
    return fold_rows(sum, from, (end_tile << shift) + at.down, end, s);
}

#ifdef SEEKS
typedef totals result;
#define finished(sum, length, pool, pad) (sum)
#else
typedef pack result;

/* `pad` has the bits of an element. */
FUNCTION pack finished(totals sum, int64_t length, int pool, int64_t pad)
{
    union {
        int64_t bits;
        S element;
    } empty;
    empty.bits = pad;
    pack out = pack_of(empty.element);
    if (length > 0)
        FOR_PACK (e)
            out.at[e] = put(divides(pool) ? weighed(sum.at[e], pool, length) : sum.at[e]);
    return out;
}
#endif

/* `tiles` is null if they were not worth a launch. */
FUNCTION void fold_segments(GLOBAL result *out, int64_t pad, GLOBAL const totals *tiles, OPERANDS)
{
    FOR_EACH_GROUP (group, groups_for(&s, s.segments)) {
        seat at = seat_in(&s, group, s.segments);
        int64_t first = at.works ? offsets[at.unit] : 0, end = at.works ? offsets[at.unit + 1] : 0;
        if (at.works && !is_sound(&s, at.unit, first, end)) {
            report_fault(fault, UM_FAULT_OFFSETS, at.unit, s.rows);
            first = end = 0;
        }
        totals sum = {{0}};
        if (first < end) {
            source from = source_of(x, &s, at.unit, at.column, other, bound, fields, padding);
            sum = fold_segment(&from, tiles, s.pool == POOL_LAST ? end - 1 : first,
                               s.pool == POOL_FIRST ? first + 1 : end, at, &s);
            report_strays(&from, fault);
        }
        sum = fold_team(sum, at, &s, room);
        if (at.works && at.down == 0)
            out[at.unit * s.width + at.column] = finished(sum, end - first, s.pool, pad);
    }
}

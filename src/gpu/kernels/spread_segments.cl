/* From a row for each segment to all of its rows. Groups share out the rows, not the segments, so
 * the lengths do not matter. A thread keeps to a column, and reads a value once for each segment.
 */
#include "gpu/kernels/segments.h"

#ifdef PACK
typedef struct {
    int64_t row, stop, column;
    int64_t segment, first, end;
} walk;

FUNCTION int64_t stretch_count(const um_segments *s)
{
    int64_t height = UM_SEGMENT_STEPS * s->depth;
    return quotient_of(s->rows + height - 1, height) * s->blocks;
}

FUNCTION walk walk_down(const um_segments *s, int64_t stretch)
{
    int down = THREAD / s->lanes, height = UM_SEGMENT_STEPS * s->depth;
    int64_t band = s->blocks > 1 ? quotient_of(stretch, s->blocks) : stretch;
    walk w;
    w.column = (stretch - band * s->blocks) * s->lanes + (THREAD - down * s->lanes);
    w.row = band * height + down;
    w.stop = down < s->depth && w.column < s->width ? LEAST((band + 1) * height, s->rows) : 0;
    w.segment = -1, w.first = w.end = 0;
    return w;
}

/* Whether the row is in another segment than the last one was. That is usually near. */
FUNCTION int enters_segment(walk *w, const um_segments *s, GLOBAL const int64_t *offsets)
{
    if (w->row < w->end)
        return 0;
    int64_t low = LEAST(w->segment + 1, s->segments - 1), reach = w->segment < 0 ? s->segments : 1;
    for (; low + reach < s->segments && offsets[low + reach] <= w->row; reach *= 2)
        low += reach;
    w->segment = segment_of(offsets, low, LEAST(low + reach, s->segments), w->row);
    w->first = offsets[w->segment];
    w->end = offsets[w->segment + 1];
    return 1;
}

FUNCTION void check_offsets(GLOBAL const int64_t *offsets, const um_segments *s,
                            GLOBAL um_fault *fault)
{
    FOR_EACH (i, s->segments)
        if (!is_sound(s, i, offsets[i], offsets[i + 1]))
            report_fault(fault, UM_FAULT_OFFSETS, i, s->rows);
}

FUNCTION void broadcast(GLOBAL pack *out, GLOBAL const pack *values, GLOBAL const int64_t *offsets,
                        um_segments s, GLOBAL um_fault *fault)
{
    FOR_EACH_GROUP (stretch, stretch_count(&s)) {
        pack value = pack_of(0);
        for (walk w = walk_down(&s, stretch); w.row < w.stop; w.row += s.depth) {
            if (enters_segment(&w, &s, offsets)) {
                value = values[w.segment * s.width + w.column];
                if (divides(s.pool) && w.end > w.first && w.first >= 0)
                    FOR_PACK (e)
                        value.at[e] = put(weighed(get(value.at[e]), s.pool, w.end - w.first));
            }
            pack written = value;
            if ((s.pool == POOL_FIRST && w.row != w.first) ||
                (s.pool == POOL_LAST && w.row != w.end - 1))
                written = pack_of(0);
            out[w.row * s.width + w.column] = written;
        }
    }
    check_offsets(offsets, &s, fault);
}

/* Each value goes to the row that `firsts` names, or if that is null, to all in which x holds the
 * pooled element. */
FUNCTION void route(GLOBAL pack *out, GLOBAL const pack *values, GLOBAL const int64_t *offsets,
                    um_segments s, GLOBAL const int64_t *firsts, GLOBAL const pack *x,
                    GLOBAL const pack *pooled, int64_t infinity, GLOBAL um_fault *fault)
{
    FOR_EACH_GROUP (stretch, stretch_count(&s)) {
        pack value = pack_of(0), wanted = value;
        int64_t winners[PACK] = {0};
        for (walk w = walk_down(&s, stretch); w.row < w.stop; w.row += s.depth) {
            pack written = value;
            if (!firsts)
                written = x[w.row * s.width + w.column];
            if (enters_segment(&w, &s, offsets)) {
                int64_t at = w.segment * s.width + w.column;
                value = values[at];
                if (firsts)
                    FOR_PACK (e)
                        winners[e] = firsts[at * PACK + e];
                else
                    wanted = pooled[at];
            }
            FOR_PACK (e) {
                int wins =
                    firsts ? winners[e] == w.row : is_copy(written.at[e], wanted.at[e], infinity);
                written.at[e] = wins ? value.at[e] : (S)0;
            }
            out[w.row * s.width + w.column] = written;
        }
    }
    check_offsets(offsets, &s, fault);
}
#endif

FUNCTION void check_order(GLOBAL const int64_t *ids, int64_t count, GLOBAL um_fault *fault)
{
    FOR_EACH (i, count)
        if (ids[i] < (i ? ids[i - 1] : 0))
            report_fault(fault, UM_FAULT_ORDER, ids[i], i);
}

/* A segment starts after the last of the sorted ids that is below its own. */
FUNCTION void find_offsets(GLOBAL int64_t *offsets, int64_t size, GLOBAL const int64_t *ids,
                           int64_t count)
{
    FOR_EACH (segment, size)
        offsets[segment] = segment_of(ids, -1, count, segment - 1) + 1;
}

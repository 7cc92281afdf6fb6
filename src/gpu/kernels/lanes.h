/* Walking a plan of lane_plan.h. The variant gives PACK, the elements of a pack, and HELD, the
 * packs that a thread loads before it uses any. S is the input's element. */
#include "gpu/kernels/group.h"
#include "gpu/kernels/lane_plan.h"
#include "gpu/kernels/packs.h"

#define FOR_HELD(k) FOR_TIMES (k, HELD)

/* The whole group goes round together, so `lane` may be past the last. Its piece is then empty. */
#define FOR_EACH_LANE(lane, l) \
    for (int64_t base = GROUP(0) * THREADS, lane; \
         lane = (base + THREAD) >> (l).team_bits, base < (l).count << (l).team_bits; \
         base += GROUPS(0) * THREADS)

/* A thread's number in its team. */
FUNCTION int member_of(um_lanes l)
{
    return THREAD & (l.team - 1);
}

/* The first slot of this thread's pack k. */
FUNCTION int slot_of(um_lanes l, int tile, int k)
{
    return tile * l.tile + (k * l.team + member_of(l)) * PACK;
}

/* Where slot 0 of this group's part comes in a lane that starts at `offset`. */
FUNCTION int64_t place_of_part(um_lanes l, int64_t offset)
{
    return GROUP(1) * l.tiles * l.tile - (offset & l.slack);
}

FUNCTION piece piece_at(um_lanes l, int64_t offset, bool exists)
{
    int64_t place = place_of_part(l, offset), span = l.tiles * l.tile;
    piece p = {offset + place * l.step, l.step, place < 0 ? (int)-place : 0,
               exists ? (int)LEAST(span, l.length - place) : 0};
    return p;
}

/* In a dense tensor, which is [count / step, length, step]. */
FUNCTION int64_t offset_of_lane(um_lanes l, int64_t lane)
{
    return l.step == 1 ? lane * l.length : lane + lane / l.step * (l.length - 1) * l.step;
}

FUNCTION piece piece_of(um_lanes l, int64_t lane)
{
    return piece_at(l, offset_of_lane(l, lane), lane < l.count);
}

/* Which pack of lanes a thread has in block `block`, and which row of its part it starts at. */
#define COLUMN_BLOCKS(c) (((c).count + (c).across - 1) >> (c).across_bits)
#define COLUMN_PACK(c, block) ((block) * (c).across + (THREAD & ((c).across - 1)))
#define FIRST_ROW(c) (THREAD >> (c).across_bits)
#define ROWS_AT_ONCE(c) (THREADS >> (c).across_bits)

FUNCTION int rows_in_part(um_columns c)
{
    return (int)LEAST((int64_t)c.span, c.length - GROUP(1) * c.span);
}

/* The same lanes, `row` further along. */
FUNCTION piece piece_below(piece top, um_columns c, int row)
{
    top.start += row * c.step;
    top.end = row < rows_in_part(c) ? top.end : 0;
    return top;
}

FUNCTION void load_tile(pack *held, GLOBAL const S *x, um_lanes l, piece p, int tile, S fill)
{
    FOR_HELD (k)
        held[k] = load_pack(x, p, slot_of(l, tile, k), fill);
}

/* Writing goes backwards, so the tile that was measured last need not be read again. */
FUNCTION bool is_still_held(um_lanes l, int tile)
{
    return l.phase == UM_MEASURE_AND_WRITE && tile == l.tiles - 1;
}

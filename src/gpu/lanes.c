#include "gpu/lanes.h"

/* With fewer groups than FEW a large card has too few loads in flight. PLENTY make several waves.
 */
enum { FEW_GROUPS = 256, PLENTY_OF_GROUPS = 2048, MOST_PARTS = 65535 };

int um_team_for(int64_t items)
{
    int team = 1;
    while (team < items && team < UM_GROUP)
        team *= 2;
    return team;
}

/* Interleaved lanes are read well only if a warp has several, so their teams are small. */
static int team_for_lanes(int64_t count, int64_t packs, int64_t neighbours, int held)
{
    enum { SMALL_TEAM = 4, MANY_LANES = 1 << 15 };
    int64_t team = um_team_for(um_ceil_div(packs, held));
    if (neighbours == 1)
        return (int)um_most(team, um_least(um_team_for(packs), SMALL_TEAM));
    int64_t widest = um_most(UM_GROUP / um_team_for(neighbours), SMALL_TEAM);
    return count >= MANY_LANES && neighbours >= 8 ? 1 : (int)um_least(team, widest);
}

static int64_t tiles_of_lane(const um_lanes *l)
{
    return um_most(um_ceil_div(l->length + l->slack, l->tile), 1);
}

um_lanes um_plan_lanes(int64_t count, int64_t length, int64_t step, int64_t neighbours,
                       um_tiling tiling, bool aligns)
{
    enum { LONG_LANE = 128 };
    um_lanes l = {count, length, step, .parts = 1, .phase = UM_MEASURE_AND_WRITE};
    if (aligns && step == 1 && length >= LONG_LANE && length % tiling.pack)
        l.slack = tiling.pack - 1;
    l.team =
        team_for_lanes(count, um_ceil_div(length + l.slack, tiling.pack), neighbours, tiling.held);
    l.team_bits = __builtin_ctz((unsigned)l.team);
    l.tile = l.team * tiling.held * tiling.pack;
    l.tiles = (int32_t)tiles_of_lane(&l);
    return l;
}

/* A second launch costs about as much as `cheap` more rounds of loads. */
static int64_t rounds_of_a_part(int64_t groups, int64_t rounds, int64_t cheap, int64_t most_rounds,
                                int64_t most_parts)
{
    int64_t parts = um_ceil_div(rounds, most_rounds);
    if (groups < FEW_GROUPS && rounds > cheap)
        parts = um_most(parts, um_least(PLENTY_OF_GROUPS / groups, rounds / 2));
    return um_ceil_div(rounds, um_least(parts, um_least(most_parts, MOST_PARTS)));
}

void um_split_lanes(um_lanes *l, int64_t most_parts, int64_t most_tiles)
{
    int64_t tiles = tiles_of_lane(l);
    l->tiles =
        (int32_t)rounds_of_a_part(um_lanes_grid(l).groups[0], tiles, 4, most_tiles, most_parts);
    l->parts = (int32_t)um_ceil_div(tiles, l->tiles);
}

um_lanes um_plan_dense_lanes(int64_t count, int64_t length, int64_t step, um_tiling tiling,
                             bool aligns)
{
    um_lanes l = um_plan_lanes(count, length, step, step, tiling, aligns);
    um_split_lanes(&l, um_least(32 * (int64_t)l.team, 1024), 1024);
    return l;
}

/* A group is as wide as the rows are few, and narrower if that makes enough groups. */
um_columns um_plan_columns(int64_t blocks, int64_t width, int64_t length, int64_t step,
                           um_tiling tiling)
{
    enum { CACHE_LINE = 8, WARP = 32 }; /* in packs */
    um_columns c = {blocks * um_ceil_div(width, tiling.pack), width, length, step, .parts = 1};
    int64_t least = UM_GROUP / um_team_for(um_ceil_div(length, tiling.held));
    int64_t wanted = c.count >= (int64_t)WARP * FEW_GROUPS ? WARP : CACHE_LINE;
    c.across = (int32_t)um_least(um_most(least, wanted), um_team_for(c.count));
    c.across_bits = __builtin_ctz((unsigned)c.across);
    int64_t round = (int64_t)(UM_GROUP / c.across) * tiling.held;
    int64_t groups = um_columns_grid(&c).groups[0];
    c.span =
        (int32_t)(round * rounds_of_a_part(groups, um_ceil_div(length, round), 10, 64, MOST_PARTS));
    c.parts = (int32_t)um_ceil_div(length, c.span);
    return c;
}

um_grid um_lanes_grid(const um_lanes *l)
{
    um_grid grid = um_thread_each(l->count * l->team);
    grid.groups[1] = l->parts;
    return grid;
}

um_grid um_columns_grid(const um_columns *c)
{
    um_grid grid = um_group_each(um_ceil_div(c->count, c->across));
    grid.groups[1] = c->parts;
    return grid;
}

const char *um_arithmetic_defines(char *text, const char *kind, um_dtype input, um_dtype wide,
                                  um_dtype output, um_tiling tiling)
{
    return um_format_defines(text, "%s;INPUT=%s;WIDE=%s;OUTPUT=%s;PACK=%d;HELD=%d%s", kind,
                             um_dtype_name(input), um_dtype_name(wide), um_dtype_name(output),
                             tiling.pack, tiling.held,
                             um_kind_of(input) == UM_KIND_COMPLEX ? ";IS_COMPLEX" : "");
}

um_tensor *um_gpu_vector(int64_t count, um_dtype dtype)
{
    return um_framed(um_tensor_new(um_thread_device, &(um_meta){dtype, {1, {count}}, NULL}));
}

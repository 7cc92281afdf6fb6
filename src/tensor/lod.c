#include "tensor/lod.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "tensor/shape.h"

static void destroy_lod(void *self)
{
    um_lod *level = self;
    um_drop(level->outer);
    um_drop(atomic_load(&level->tables));
    um_free(self);
}

/* Adds an inner level with zeroed offsets. */
static um_lod *deepen(const um_lod **lod, int64_t count)
{
    um_lod *level = um_alloc_zeroed(1, sizeof *level + (size_t)(count + 1) * sizeof(int64_t));
    if (!level)
        return NULL;
    um_object_init(&level->object, destroy_lod);
    level->outer = *lod;
    level->count = count;
    *lod = level;
    return level;
}

bool um_check_offsets(um_ints offsets, int64_t total)
{
    if (offsets.count < 1 || offsets.at[0] != 0)
        return um_invalid("the offsets %s do not start at 0", UM_INTS_TEXT(offsets));
    for (int64_t i = 1; i < offsets.count; i++)
        if (offsets.at[i] < offsets.at[i - 1])
            return um_invalid("offset %" PRId64 " decreases from %" PRId64 " to %" PRId64, i,
                              offsets.at[i - 1], offsets.at[i]);
    return um_dims_agree(offsets.at[offsets.count - 1], total) ||
           um_invalid("the sequences cover %" PRId64 " items, but there are %" PRId64
                      " (offsets %s)",
                      offsets.at[offsets.count - 1], total, UM_INTS_TEXT(offsets));
}

bool um_levels_equal(const um_lod *a, const um_lod *b)
{
    return a == b || (a->count == b->count &&
                      !memcmp(a->offsets, b->offsets, (size_t)(a->count + 1) * sizeof(int64_t)));
}

static bool add_level(const um_lod **lod, um_ints given, bool lengths, int64_t total)
{
    if (!lengths && !um_check_offsets(given, total))
        return false;
    um_lod *level = deepen(lod, lengths ? um_most(given.count, 0) : given.count - 1);
    if (!level)
        return false;
    for (int64_t i = 0; i < level->count; i++) {
        int64_t *end = &level->offsets[i + 1];
        if (!lengths)
            *end = given.at[i + 1];
        else if (given.at[i] < 0 || __builtin_add_overflow(end[-1], given.at[i], end))
            return um_invalid("sequence %" PRId64 " cannot have the length %" PRId64, i,
                              given.at[i]);
    }
    return um_check_offsets(um_lod_level(level), total);
}

static bool check_depth(int levels)
{
    return (levels >= 0 && levels <= UM_MAX_LOD_LEVELS) ||
           um_invalid("a LoD has from 0 to %d levels, not %d", UM_MAX_LOD_LEVELS, levels);
}

static bool finish(const um_lod **lod, bool ok)
{
    if (!ok)
        UM_REPLACE(*lod, NULL);
    return ok;
}

static bool explain_misfit(int level, bool innermost)
{
    if (um_error_status() == UM_INVALID_ARGUMENT)
        um_error_append(". Level %d of the LoD must cover exactly %s: attach one that does "
                        "with " UM_LOD_MAKERS,
                        level, innermost ? "the tensor's rows" : "the sequences of the next level");
    return false;
}

bool um_lod_new(const um_lod **lod, const um_ints *levels, int count, bool lengths, int64_t rows)
{
    *lod = NULL;
    bool ok = check_depth(count);
    for (int i = 0; ok && i < count; i++) {
        bool innermost = i + 1 == count;
        ok =
            add_level(lod, levels[i], lengths, innermost ? rows : levels[i + 1].count - !lengths) ||
            explain_misfit(i, innermost);
    }
    return finish(lod, ok);
}

bool um_lod_within(const um_lod **lod, const um_lod *outer, um_ints level, bool lengths,
                   int64_t rows)
{
    int depth = 0;
    for (const um_lod *around = outer; around; around = around->outer)
        depth++;
    *lod = um_hold(outer);
    bool ok = um_present(level.at) && check_depth(depth + 1) &&
              (add_level(lod, level, lengths, rows) || explain_misfit(depth, true)) &&
              (!outer || um_check_offsets(um_lod_level(outer), (*lod)->count) ||
               explain_misfit(depth - 1, false));
    return finish(lod, ok);
}

bool um_lod_unknown(const um_lod **lod, int levels)
{
    *lod = NULL;
    bool ok = check_depth(levels);
    for (int i = 0; ok && i < levels; i++)
        ok = deepen(lod, UM_UNKNOWN);
    return finish(lod, ok);
}

int64_t *um_lay_run(int64_t *places, int64_t first, int64_t count, int64_t step)
{
    for (int64_t i = 0; i < count; i++)
        places[i] = first + i * step;
    return places + count;
}

void um_lay_windows(int64_t *places, const um_lod *lod, int64_t start, int64_t size)
{
    for (int64_t i = 0; i < lod->count; i++) {
        int64_t first = lod->offsets[i], end = lod->offsets[i + 1];
        for (int64_t from = first + start; from < end + start; from++)
            for (int64_t row = from; row < from + size; row++)
                *places++ = row >= first && row < end ? row : UM_NO_ROW;
    }
}

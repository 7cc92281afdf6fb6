#include "graph/items.h"

#include "ops/ops.h"

um_tensor *um_new_integers(int64_t count, int64_t **at)
{
    um_tensor *integers = um_host_table(UM_INTS(count), UM_INT64);
    *at = integers ? um_data(integers) : NULL;
    return integers;
}

um_tensor **um_tensor_room(int64_t count)
{
    return um_room(count, sizeof(um_tensor *));
}

int64_t um_item_count(const um_tensor *x, int depth)
{
    return depth < um_lod_levels(x) ? um_lod_offsets(x, depth).count - 1 : x->shape.dims[0];
}

const um_lod *um_levels_above(const um_tensor *x, int depth)
{
    const um_lod *lod = x->is.lod;
    for (int levels = um_lod_levels(x); levels > depth; levels--)
        lod = lod->outer;
    return lod;
}

um_tensor *um_declared_rows(const um_tensor *x, int64_t lod_levels)
{
    um_shape shape = x->shape;
    shape.dims[0] = UM_UNKNOWN;
    return um_declared(x->dtype, um_dims(&shape), lod_levels);
}

/* The levels of a LoD that is being made, as offsets, outermost first. */
typedef struct {
    um_ints *at;
    int count;
} levels;

static bool make_room(levels *made, int most)
{
    *made = (levels){um_room(most, sizeof(um_ints)), 0};
    return made->at != NULL;
}

/* Gives the offsets of a new innermost level, of which the first is filled. */
static int64_t *add_level(levels *made, int64_t sequences)
{
    int64_t *offsets;
    if (!um_new_integers(sequences + 1, &offsets))
        return NULL;
    offsets[0] = 0;
    made->at[made->count++] = (um_ints){offsets, sequences + 1};
    return offsets;
}

static um_tensor *cut_by(um_tensor *rows, const levels *made)
{
    const um_lod *lod;
    if (!rows || !um_lod_new(&lod, made->at, made->count, false, rows->shape.dims[0]))
        return NULL;
    rows = lod || rows->is.lod ? um_with_lod(rows, lod) : rows;
    um_drop(lod);
    return rows;
}

/* Adds the level of the picked sequences, and gives the indices of what they hold. */
static um_tensor *pick_sequences(const int64_t *offsets, const um_tensor *picks, levels *made)
{
    const int64_t *pick = um_data(picks);
    int64_t count = picks->numel, *ends = add_level(made, count), *held;
    if (!ends)
        return NULL;
    for (int64_t i = 0; i < count; i++)
        ends[i + 1] = ends[i] + offsets[pick[i] + 1] - offsets[pick[i]];
    um_tensor *inner = um_new_integers(ends[count], &held);
    for (int64_t i = 0; inner && i < count; i++)
        for (int64_t k = offsets[pick[i]]; k < offsets[pick[i] + 1]; k++)
            *held++ = k;
    return inner;
}

um_tensor *um_take_items(um_tensor *x, int depth, um_tensor *picks, const um_lod *outer)
{
    int above = 0;
    for (const um_lod *level = outer; level; level = level->outer)
        above++;
    levels made;
    if (!x || !make_room(&made, above + um_lod_levels(x)))
        return NULL;
    for (made.count = above; outer; outer = outer->outer)
        made.at[--above] = um_lod_level(outer);
    for (; picks && depth < um_lod_levels(x); depth++)
        if ((picks = um_readable(picks, UM_INT64)))
            picks = pick_sequences(um_lod_offsets(x, depth).at, picks, &made);
    return cut_by(um_gather(x, picks, 0), &made);
}

/* Makes the levels of the outermost items in [*start, *stop), and turns those into rows. */
static bool span_of(const um_tensor *x, int64_t *start, int64_t *stop, levels *made)
{
    if (!make_room(made, um_lod_levels(x)))
        return false;
    for (int depth = 0; depth < um_lod_levels(x); depth++) {
        const int64_t *offsets = um_lod_offsets(x, depth).at;
        int64_t *ends = add_level(made, *stop - *start);
        if (!ends)
            return false;
        for (int64_t i = *start; i <= *stop; i++)
            ends[i - *start] = offsets[i] - offsets[*start];
        *start = offsets[*start];
        *stop = offsets[*stop];
    }
    return true;
}

um_tensor *um_first_items(um_tensor *x, int64_t count)
{
    if (count == um_item_count(x, 0))
        return x;
    int64_t start = 0;
    levels made;
    return span_of(x, &start, &count, &made) ? cut_by(um_slice(x, 0, 0, count, 1), &made) : NULL;
}

bool um_part_items(um_tensor *x, um_ints counts, um_tensor **parts)
{
    levels *made = um_room(counts.count, sizeof *made);
    int64_t *rows, next = 0;
    if (!x || !made || !um_new_integers(counts.count, &rows))
        return false;
    for (int64_t i = 0; i < counts.count; i++) {
        int64_t start = next, stop = next += counts.at[i];
        if (!span_of(x, &start, &stop, &made[i]))
            return false;
        rows[i] = stop - start;
    }
    bool ok = um_split(x, (um_ints){rows, counts.count}, 0, parts);
    for (int64_t i = 0; ok && i < counts.count; i++)
        ok = (parts[i] = cut_by(parts[i], &made[i]));
    return ok;
}

static bool join_level(um_items parts, int depth, levels *made)
{
    int64_t count = 0;
    for (int i = 0; i < parts.count; i++)
        count += um_item_count(parts.at[i], depth);
    int64_t *end = add_level(made, count);
    for (int i = 0; end && i < parts.count; i++) {
        um_ints offsets = um_lod_offsets(parts.at[i], depth);
        for (int64_t k = 1; k < offsets.count; k++, end++)
            end[1] = end[0] + offsets.at[k] - offsets.at[k - 1];
    }
    return end != NULL;
}

um_tensor *um_join_items(um_items parts)
{
    um_tensor *rows = um_concat(parts.at, parts.count, 0);
    levels made;
    int depth = rows ? um_lod_levels(parts.at[0]) : 0;
    bool ok = rows && make_room(&made, depth);
    for (int i = 1; ok && i < parts.count; i++)
        ok = um_lod_levels(parts.at[i]) == depth ||
             um_invalid("parts with %d and %d levels of LoD cannot be joined", depth,
                        um_lod_levels(parts.at[i]));
    for (int level = 0; ok && level < depth; level++)
        ok = join_level(parts, level, &made);
    return ok ? cut_by(rows, &made) : NULL;
}

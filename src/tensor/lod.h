/* A LoD ("level of detail") cuts a tensor's rows into sequences. It is immutable and shared. */
#ifndef UM_TENSOR_LOD_H
#define UM_TENSOR_LOD_H

#include "base/object.h"
#include "umiak/tensor.h"

enum { UM_MAX_LOD_LEVELS = 64 };

/* The innermost level. Sequence i holds rows [offsets[i], offsets[i + 1]). */
typedef struct um_lod {
    um_object object;
    const struct um_lod *outer;  /* cuts these sequences in turn, or is NULL */
    int64_t count;               /* of sequences; UM_UNKNOWN on a symbolic tensor */
    _Atomic(um_object *) tables; /* what has been worked out from it: see um_lod_table */
    int64_t offsets[];
} um_lod;

/* Cuts `rows` rows by lengths or offsets, outermost level first. *lod is NULL for no levels.
 * `rows` may be UM_UNKNOWN. */
bool um_lod_new(const um_lod **lod, const um_ints *levels, int count, bool lengths, int64_t rows);

/* One level within those of `outer`, which may be NULL. A list that is NULL was lost to an error.
 */
bool um_lod_within(const um_lod **lod, const um_lod *outer, um_ints level, bool lengths,
                   int64_t rows);

/* A LoD of which only the depth is known. */
bool um_lod_unknown(const um_lod **lod, int levels);

static inline um_ints um_lod_level(const um_lod *lod)
{
    return (um_ints){lod->offsets, lod->count + 1};
}

static inline int64_t um_lod_rows(const um_lod *lod)
{
    return lod->offsets[lod->count];
}

static inline int64_t um_lod_length(const um_lod *lod, int64_t sequence)
{
    return lod->offsets[sequence + 1] - lod->offsets[sequence];
}

/* In a list of places, which name rows: a place that no row goes to. */
enum { UM_NO_ROW = -1 };

/* Writes `count` places, `step` apart from `first` on, and returns where the next one goes. */
int64_t *um_lay_run(int64_t *places, int64_t first, int64_t count, int64_t step);

/* Writes `size` places for each row t: from t + start on, as far as they are in its sequence. */
void um_lay_windows(int64_t *places, const um_lod *lod, int64_t start, int64_t size);

/* Whether two known levels have the same offsets, whatever their outer levels are. */
bool um_levels_equal(const um_lod *a, const um_lod *b);

/* For the end of an error: what attaches a LoD. */
#define UM_LOD_MAKERS \
    "umiak.ragged.from_lengths(rows, lengths) or fluid.create_lod_tensor (um_ragged in C)"

/* Checks that offsets start at 0, never decrease and end at `total` (if that is known). */
bool um_check_offsets(um_ints offsets, int64_t total);

#endif

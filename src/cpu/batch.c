#include "cpu/batch.h"

const int64_t *um_read_ids(um_tensor *ids)
{
    ids = um_working_input(ids, UM_INT64);
    return ids ? um_data(ids) : NULL;
}

bool um_read_batch(um_batch *batch, const um_tensor *x, um_tensor *lengths)
{
    int64_t count = lengths ? lengths->numel : x->is.lod->count;
    int64_t most = x->shape.dims[um_step_rank(lengths) - 1];
    const int64_t *given = lengths ? um_read_ids(lengths) : x->is.lod->offsets;
    um_steps *all = um_scratch(count * (int64_t)sizeof *all, UM_UINT8);
    if (!given || !all)
        return false;
    *batch = (um_batch){all, count, 0, 0};
    for (int64_t i = 0; i < count; i++) {
        all[i] = lengths ? (um_steps){i * most, given[i]}
                         : (um_steps){given[i], given[i + 1] - given[i]};
        if (all[i].length < 0 || all[i].length > most)
            return um_invalid("the length of sequence %" PRId64 " must be from 0 to %" PRId64
                              ", not %" PRId64,
                              i, most, all[i].length);
        batch->longest = um_most(batch->longest, all[i].length);
        batch->total += all[i].length;
    }
    return true;
}

bool um_check_id_range(const um_batch *batch, const int64_t *ids, int64_t most, const char *role)
{
    for (int64_t i = 0; i < batch->count; i++)
        for (int64_t t = 0; t < batch->at[i].length; t++) {
            int64_t id = ids[batch->at[i].first + t];
            if (id < 0 || id > most)
                return um_invalid("%s must be from 0 to %" PRId64 ", but step %" PRId64
                                  " of sequence %" PRId64 " has %" PRId64,
                                  role, most, t, i, id);
        }
    return true;
}

/* Giving a tensor a LoD, checking one and reading one. */
#include "ops/ops.h"

bool um_check_ragged(const um_tensor *x, const char *role)
{
    return x->is.lod || um_is_symbolic(x) ||
           um_invalid("%s of shape %s is not ragged: it has no LoD. Attach one with " UM_LOD_MAKERS,
                      role, UM_SHAPE_TEXT(x->shape));
}

bool um_check_same_sequences(const um_tensor *x, const char *role, const um_tensor *like,
                             const char *like_role)
{
    if (!um_check_ragged(x, role) || !um_check_ragged(like, like_role))
        return false;
    const um_lod *own = x->is.lod, *other = like->is.lod;
    if (um_is_symbolic(x) || um_is_symbolic(like) || um_levels_equal(own, other))
        return true;
    return um_invalid("the innermost level of the LoD of %s has the offsets %s, but that of %s has "
                      "%s. Attach the same LoD to both with " UM_LOD_MAKERS,
                      role, UM_INTS_TEXT(um_lod_level(own)), like_role,
                      UM_INTS_TEXT(um_lod_level(other)));
}

um_tensor *um_offsets_of(const um_lod *level)
{
    if (!level || level->count == UM_UNKNOWN)
        return um_framed(um_tensor_symbolic(&(um_meta){UM_INT64, .shape = {1, {UM_UNKNOWN}}}));
    return um_from_data(UM_INT64, UM_INTS(level->count + 1), level->offsets);
}

static bool read_lod(const um_call *call, const um_lod **lod)
{
    int count = call->n_in - 1;
    UM_SCRATCH(um_ints, levels, count);
    bool ok = levels != NULL;
    for (int i = 0; ok && i < count; i++) {
        um_tensor *level = um_contiguous(um_as(call->in[1 + i], UM_INT64));
        if ((ok = level != NULL))
            levels[i] = (um_ints){um_data(level), level->numel};
    }
    int64_t rows = count ? call->in[0]->shape.dims[0] : 0;
    ok = ok && um_lod_new(lod, levels, count, call->attr->integer, rows);
    um_free(levels_heap);
    return ok;
}

static bool compose_lod_reset(const um_call *call, um_tensor **result)
{
    for (int i = 1; i < call->n_in; i++)
        if (!um_check_rank(call->in[0], 1, UM_MAX_RANK, "the rows") ||
            !um_check_rank(call->in[i], 1, 1, "each level") ||
            !um_check_kind(call->in[i], UM_KIND_INTEGER, "each level"))
            return false;
    const um_lod *lod = NULL;
    bool ok = call->symbolic ? um_lod_unknown(&lod, call->n_in - 1) : read_lod(call, &lod);
    *result = ok ? um_with_lod(call->in[0], lod) : NULL;
    um_drop(lod);
    return *result;
}

/* (rows, levels...): the levels are tensors, so that a program can be fed them. */
UM_OP(lod_reset, .inputs = 1, .most_inputs = UM_MANY, .attrs = {{"lengths", UM_ATTR_BOOL}},
      .compose = compose_lod_reset, .constants = UM_INS_FROM(1));

static um_tensor *lod_reset(um_tensor *rows, const um_ints *levels, int count, bool lengths)
{
    if (count < 0 && !um_invalid("lod_reset: the count of levels cannot be %d", count))
        return NULL;
    UM_SCRATCH(um_tensor *, inputs, count + 1);
    for (int i = 0; inputs && i <= count; i++)
        inputs[i] =
            i ? um_from_data(UM_INT64, UM_INTS(levels[i - 1].count), levels[i - 1].at) : rows;
    um_tensor *result =
        inputs ? um_apply_one(&um_op_lod_reset, inputs, count + 1, UM_ATTRS({.integer = lengths}))
               : NULL;
    um_free(inputs_heap);
    return result;
}

um_tensor *um_ragged(um_tensor *rows, const um_ints *lengths, int levels)
{
    return lod_reset(rows, lengths, levels, true);
}

um_tensor *um_ragged_from_offsets(um_tensor *rows, const um_ints *offsets, int levels)
{
    return lod_reset(rows, offsets, levels, false);
}

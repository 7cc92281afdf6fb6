/* Giving a tensor a LoD, checking one and reading one. */
#include "ops/sequence.h"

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

bool um_check_sequences(const um_tensor *x, const char *role)
{
    return um_check_rank(x, 1, UM_MAX_RANK, role) && um_check_ragged(x, role);
}

bool um_check_ragged_ids(const um_tensor *ids, const char *role)
{
    return um_check_kind(ids, UM_KIND_INTEGER, role) && um_check_sequences(ids, role) &&
           (um_dims_agree(um_span(&ids->shape, 1, ids->shape.rank), 1) ||
            um_invalid("%s must have one integer a row, but its shape is %s", role,
                       UM_SHAPE_TEXT(ids->shape)));
}

bool um_check_one_each(const um_tensor *integers, int64_t count, const char *role)
{
    return um_check_kind(integers, UM_KIND_INTEGER, role) &&
           (um_is_symbolic(integers) || um_dims_agree(integers->numel, count) ||
            um_invalid("%s must have one element for each of %" PRId64
                       " sequences, but their shape is %s",
                       role, count, UM_SHAPE_TEXT(integers->shape)));
}

um_tensor *um_unknown_rows(um_dtype dtype, um_shape shape, int levels)
{
    um_meta meta = {dtype, shape, NULL};
    meta.shape.dims[0] = UM_UNKNOWN;
    um_tensor *result =
        um_lod_unknown(&meta.lod, levels) ? um_framed(um_tensor_symbolic(&meta)) : NULL;
    um_drop(meta.lod);
    return result;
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
    for (int i = 0; ok && i < count; i++)
        ok = (levels[i] = um_read_integers(call->in[1 + i])).at != NULL;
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

/* The LoD that `source` has, or holds as one level. */
static bool lod_given_by(const um_lod **lod, um_tensor *source, const um_lod *outer, int64_t rows)
{
    *lod = um_hold(source->is.lod);
    if (*lod)
        return um_lod_rows(*lod) == rows ||
               um_invalid("level %d of the LoD of y covers %" PRId64 " rows, but x has %" PRId64
                          ". Attach one that covers them with " UM_LOD_MAKERS,
                          um_lod_levels(source) - 1, um_lod_rows(*lod), rows);
    if (um_kind_of(source->dtype) != UM_KIND_INTEGER)
        return um_check_ragged(source, "y, which holds no integers,");
    um_ints level = um_read_integers(source);
    return um_lod_within(lod, outer, level, level.count == 0 || level.at[0] != 0, rows);
}

static bool compose_lod_from(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *y = call->in[1];
    bool appends = call->attr->integer;
    if (!um_check_rank(x, 1, UM_MAX_RANK, "x"))
        return false;
    const um_lod *lod;
    int levels = y->is.lod ? um_lod_levels(y) : appends ? um_lod_levels(x) + 1 : 1;
    bool ok = call->symbolic ? um_lod_unknown(&lod, levels)
                             : lod_given_by(&lod, y, appends ? x->is.lod : NULL, x->shape.dims[0]);
    *result = ok ? um_with_lod(x, lod) : NULL;
    um_drop(lod);
    return *result;
}

UM_OP(lod_from, .inputs = 2, .attrs = {{"append", UM_ATTR_BOOL}}, .compose = compose_lod_from,
      .constants = UM_IN(1));

um_tensor *um_lod_from(um_tensor *x, um_tensor *y, bool append)
{
    return um_apply_one(&um_op_lod_from, UM_TENSORS(x, y), UM_ATTRS({.integer = append}));
}

static bool compose_sequence_reshape(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0];
    int64_t width = call->attr->integer;
    if (!um_check_sequences(x, "the input"))
        return false;
    if (width < 1 && !um_is_late(call, 0))
        return um_invalid("a row cannot have %" PRId64 " elements", width);
    if (call->symbolic)
        return (*result = um_unknown_rows(x->dtype, (um_shape){2, {0, um_most(width, UM_UNKNOWN)}},
                                          um_declared_levels(x)));
    const um_lod *lod = x->is.lod;
    um_tensor *lengths = um_lengths_of(lod);
    int64_t *length = lengths ? um_data(lengths) : NULL;
    for (int64_t i = 0; lengths && i < lod->count; i++) {
        int64_t elements = length[i] * um_span(&x->shape, 1, x->shape.rank);
        if (elements % width != 0)
            return um_invalid("sequence %" PRId64 " has %" PRId64
                              " elements, which do not fill rows of %" PRId64,
                              i, elements, width);
        length[i] = elements / width;
    }
    um_tensor *rows = um_reshape(x, UM_INTS(-1, width));
    return (*result = um_cut_rows(rows, lod->outer, um_read_integers(lengths)));
}

UM_OP(sequence_reshape, .inputs = 1, .attrs = {{"width", UM_ATTR_INTEGER}},
      .compose = compose_sequence_reshape);

um_tensor *um_sequence_reshape(um_tensor *x, int64_t width)
{
    return um_apply_one(&um_op_sequence_reshape, &x, 1, UM_ATTRS({.integer = width}));
}

const um_op *const um_ragged_ops[] = {&um_op_lod_reset, &um_op_lod_from, &um_op_sequence_reshape,
                                      NULL};

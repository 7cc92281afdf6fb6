/* An embedding that is pooled over each sequence, without the rows in between. */
#include "ops/sequence.h"

extern const um_op um_op_embedding, um_op_sequence_pool;

enum { PADDING, SPARSE, POOL }; /* the first two are embedding's, whose shape rule reads them */

static bool infer_pooled_lookup(um_call *call)
{
    const um_lod *lod = call->in[0]->is.lod;
    if (!um_check_sequences(call->in[0], "the ids") ||
        !um_check_kind(call->in[1], UM_KIND_REAL, "the table") || !um_op_embedding.infer(call))
        return false;
    call->meta->shape.dims[0] = um_sequence_count(call->in[0]);
    call->meta->lod = lod ? lod->outer : NULL;
    return true;
}

static bool check_in_table(um_tensor *ids, const um_tensor *table)
{
    for (int end = 0; ids->numel > 0 && end < 2; end++) {
        um_tensor *extreme = (end ? um_max : um_min)(ids, UM_NO_INTS, false);
        um_scalar id;
        if (!extreme || !um_scalar_of(extreme, &id))
            return false;
        if (id.integer < 0 || id.integer >= table->shape.dims[0])
            return um_invalid("the id %" PRId64 " is not a row of a table of shape %s", id.integer,
                              UM_SHAPE_TEXT(table->shape));
    }
    return true;
}

/* Each id adds a row of the table to a row of the sums. The ids of one step have a sum each. */
typedef struct {
    um_tensor *table_rows, *sum_rows;
    int64_t sums;
} terms;

static terms terms_of(um_tensor *ids, int64_t padding)
{
    const um_lod *lod = ids->is.lod;
    int64_t fields = um_span(&ids->shape, 1, ids->shape.rank);
    terms t = {um_as(um_flatten(ids, 0, -1), UM_INT64), um_lod_table(lod, um_sequence_ids),
               lod->count * fields};
    if (padding >= 0)
        t.table_rows = um_where(um_equal(t.table_rows, um_integer(padding)), um_integer(UM_NO_ROW),
                                t.table_rows);
    if (fields != 1) {
        um_tensor *first = um_unsqueeze(um_multiply(t.sum_rows, um_integer(fields)), UM_INTS(1));
        t.sum_rows = um_flatten(um_add(first, um_counting(fields)), 0, 1);
    }
    return t;
}

static bool compose_embedding_sum(const um_call *call, um_tensor **result)
{
    um_tensor *ids = call->in[0], *table = call->in[1];
    if (!check_in_table(ids, table))
        return false;
    terms t = terms_of(ids, call->attr[PADDING].integer);
    um_tensor *sums = um_add_rows(table, t.table_rows, t.sum_rows, t.sums);
    return (*result = um_reshape(sums, um_dims(&call->meta->shape)));
}

/* A row-sparse gradient has no history, so a recorded walk gets a dense one. */
static um_tensor *vjp_embedding_sum(const um_vjp *v, int input)
{
    const um_meta *table = um_input_meta(v, input);
    terms t = terms_of(v->in[0], v->attr[PADDING].integer);
    um_tensor *grad = um_flatten(v->grad, 0, -2);
    if (!v->attr[SPARSE].integer || um_grad_enabled())
        return um_add_rows(grad, t.sum_rows, t.table_rows, table->shape.dims[0]);
    if (v->attr[PADDING].integer < 0)
        return um_framed(
            um_tensor_sparse(table, um_clone(t.table_rows), um_take_rows(grad, t.sum_rows, NULL)));
    um_tensor *read =
        um_select(um_nonzero(um_not_equal(t.table_rows, um_integer(UM_NO_ROW))), 1, 0);
    return um_framed(um_tensor_sparse(table, um_gather(t.table_rows, read, 0),
                                      um_take_rows(grad, um_gather(t.sum_rows, read, 0), NULL)));
}

UM_OP(embedding_sum, .inputs = 2, .attrs = {{"padding", UM_ATTR_INTEGER}, {"sparse", UM_ATTR_BOOL}},
      .infer = infer_pooled_lookup, .compose = compose_embedding_sum, .vjp = vjp_embedding_sum,
      .keeps = {0, UM_IN(0)}, .constants = UM_IN(0));

/* What each sequence's sum is divided by, to broadcast over it. */
static um_tensor *divisors(const um_lod *lod, int rank, um_pool pool)
{
    um_shape column = {rank, {lod->count}};
    for (int axis = 1; axis < rank; axis++)
        column.dims[axis] = 1;
    um_tensor *lengths = um_reshape(um_lod_table(lod, um_lengths_of), um_dims(&column));
    lengths = um_cast(um_maximum(lengths, um_integer(1)), UM_FLOAT64);
    return pool == UM_POOL_SQRT ? um_sqrt(lengths) : lengths;
}

static bool compose_embedding_pool(const um_call *call, um_tensor **result)
{
    um_tensor *ids = call->in[0], *table = call->in[1];
    int64_t pool = call->attr[POOL].integer;
    if (pool < UM_POOL_SUM || pool > UM_POOL_SQRT) {
        um_tensor *rows =
            um_embedding(ids, table, call->attr[PADDING].integer, call->attr[SPARSE].integer);
        return (*result = um_apply_one(&um_op_sequence_pool, &rows, 1,
                                       UM_ATTRS(call->attr[POOL], {.real = 0})));
    }
    *result = um_apply_one(&um_op_embedding_sum, call->in, 2, call->attr);
    if (pool != UM_POOL_SUM) {
        um_tensor *by = divisors(ids->is.lod, call->meta->shape.rank, (um_pool)pool);
        um_dtype wide = um_promote(table->dtype, UM_FLOAT32);
        *result = um_as(um_divide(*result, um_as(by, wide)), table->dtype);
    }
    return *result;
}

UM_OP(embedding_pool, .inputs = 2,
      .attrs = {[PADDING] = {"padding", UM_ATTR_INTEGER},
                [SPARSE] = {"sparse", UM_ATTR_BOOL},
                [POOL] = {"pool", UM_ATTR_INTEGER}},
      .infer = infer_pooled_lookup, .compose = compose_embedding_pool, .constants = UM_IN(0));

um_tensor *um_embedding_pool(um_tensor *ids, um_tensor *table, int64_t padding, bool sparse,
                             um_pool pool)
{
    return um_apply_one(&um_op_embedding_pool, UM_TENSORS(ids, table),
                        UM_ATTRS({.integer = padding}, {.integer = sparse}, {.integer = pool}));
}

const um_op *const um_embedding_pool_ops[] = {&um_op_embedding_pool, NULL};

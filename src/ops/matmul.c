/* Matrix products. */
#include "ops/ops.h"

/* An operand's leading dims, and its size outside and along the sum. A vector has only the last. */
static um_shape split_matrix(const um_tensor *x, bool sums_last, int64_t *outer, int64_t *depth)
{
    um_shape batch = x->shape;
    int64_t last = batch.dims[--batch.rank];
    if (batch.rank == 0) {
        *outer = 1;
        *depth = last;
        return batch;
    }
    int64_t before = batch.dims[--batch.rank];
    *outer = sums_last ? before : last;
    *depth = sums_last ? last : before;
    return batch;
}

bool um_product_of(const um_tensor *x, const um_tensor *y, bool transpose_x, bool transpose_y,
                   um_product *product)
{
    if (!um_check_rank(x, 1, UM_MAX_RANK, "x") || !um_check_rank(y, 1, UM_MAX_RANK, "y"))
        return false;
    int64_t y_depth;
    product->batch = split_matrix(x, !transpose_x, &product->rows, &product->depth);
    um_shape y_batch = split_matrix(y, transpose_y, &product->columns, &y_depth);
    if (um_dims_agree(product->depth, y_depth) && um_broadcast(&product->batch, &y_batch))
        return true;
    return um_invalid("the shapes %s%s and %s%s cannot be multiplied", UM_SHAPE_TEXT(x->shape),
                      transpose_x ? " (transposed)" : "", UM_SHAPE_TEXT(y->shape),
                      transpose_y ? " (transposed)" : "");
}

static bool infer_product(um_call *call, bool transpose_x, bool transpose_y)
{
    const um_tensor *x = call->in[0], *y = call->in[1];
    um_product product;
    if (!um_product_of(x, y, transpose_x, transpose_y, &product))
        return false;
    bool keeps_rows = x->shape.rank >= y->shape.rank && x->shape.rank > (transpose_x ? 2 : 1);
    um_meta *meta = call->meta;
    *meta = (um_meta){um_promote(x->dtype, y->dtype), product.batch, keeps_rows ? x->is.lod : NULL};
    if (x->shape.rank > 1)
        meta->shape.dims[meta->shape.rank++] = product.rows;
    if (y->shape.rank > 1)
        meta->shape.dims[meta->shape.rank++] = product.columns;
    if (!meta->lod && y->shape.rank > 2 && um_lends_lod(y, &meta->shape) && x->shape.rank > 1)
        meta->lod = y->is.lod;
    return true;
}

static bool infer_matmul(um_call *call)
{
    return infer_product(call, call->attr[0].integer, call->attr[1].integer);
}

static um_tensor *as_rows(um_tensor *x)
{
    return x && x->shape.rank > 2 ? um_flatten(x, 0, -2) : x;
}

static um_tensor *product_gradient(const um_vjp *v, int input, bool transpose_x, bool transpose_y)
{
    int x_rank = um_input_meta(v, 0)->shape.rank, y_rank = um_input_meta(v, 1)->shape.rank;
    transpose_x = transpose_x && x_rank > 1;
    transpose_y = transpose_y && y_rank > 1;
    um_tensor *g = y_rank == 1 ? um_unsqueeze(v->grad, UM_INTS(-1)) : v->grad;
    g = x_rank == 1 ? um_unsqueeze(g, UM_INTS(-2)) : g;
    um_tensor *other = um_conj_if_complex(v->in[!input]);
    if (input == 0) {
        um_tensor *y = y_rank == 1 ? um_unsqueeze(other, UM_INTS(1)) : other;
        return transpose_x ? um_matmul(y, g, transpose_y, true)
                           : um_matmul(g, y, false, !transpose_y);
    }
    um_tensor *x = x_rank == 1 ? um_unsqueeze(other, UM_INTS(0)) : other;
    if (y_rank <= 2 && !transpose_x) { /* one product, instead of a sum of one for each batch */
        x = as_rows(x);
        g = as_rows(g);
    }
    um_tensor *grad =
        transpose_y ? um_matmul(g, x, true, transpose_x) : um_matmul(x, g, !transpose_x, false);
    return y_rank == 1 ? um_squeeze(grad, UM_INTS(-1)) : grad;
}

static um_tensor *vjp_matmul(const um_vjp *v, int input)
{
    return product_gradient(v, input, v->attr[0].integer, v->attr[1].integer);
}

UM_OP(matmul, .inputs = 2, .attrs = {{"transpose_x", UM_ATTR_BOOL}, {"transpose_y", UM_ATTR_BOOL}},
      .infer = infer_matmul, .vjp = vjp_matmul, .keeps = {UM_IN(1), UM_IN(0)});

um_tensor *um_matmul(um_tensor *x, um_tensor *y, bool transpose_x, bool transpose_y)
{
    return um_apply_one(&um_op_matmul, UM_TENSORS(x, y),
                        UM_ATTRS({.integer = transpose_x}, {.integer = transpose_y}));
}

static bool infer_linear(um_call *call)
{
    const um_tensor *weight = call->in[1], *bias = call->in[2];
    if (!um_check_rank(weight, 2, 2, "the weight") || !infer_product(call, false, false))
        return false;
    call->meta->dtype = um_promote(call->meta->dtype, bias->dtype);
    return um_shapes_agree(&bias->shape, &(um_shape){1, {weight->shape.dims[1]}}) ||
           um_invalid("a bias of shape %s does not fit a weight of shape %s",
                      UM_SHAPE_TEXT(bias->shape), UM_SHAPE_TEXT(weight->shape));
}

static bool compose_linear(const um_call *call, um_tensor **result)
{
    return (*result = um_add(um_matmul(call->in[0], call->in[1], false, false), call->in[2]));
}

static um_tensor *vjp_linear(const um_vjp *v, int input)
{
    return input == 2 ? v->grad : product_gradient(v, input, false, false);
}

UM_OP(linear, .inputs = 3, .infer = infer_linear, .compose = compose_linear, .vjp = vjp_linear,
      .keeps = {UM_IN(1), UM_IN(0)});

um_tensor *um_linear(um_tensor *x, um_tensor *weight, um_tensor *bias)
{
    return um_apply_one(&um_op_linear, UM_TENSORS(x, weight, bias), NULL);
}

static bool infer_flat_matmul(um_call *call)
{
    const um_tensor *x = call->in[0], *y = call->in[1];
    if (um_is_late(call, 0) || um_is_late(call, 1))
        return um_invalid("the counts of leading dims must be known when the program is built");
    for (int i = 0; i < 2; i++)
        if (call->attr[i].integer < 1 || call->attr[i].integer >= call->in[i]->shape.rank)
            return um_invalid("%" PRId64 " leading dims do not make %s a matrix",
                              call->attr[i].integer, UM_SHAPE_TEXT(call->in[i]->shape));
    int x_dims = (int)call->attr[0].integer, y_dims = (int)call->attr[1].integer;
    if (!um_dims_agree(um_span(&x->shape, x_dims, x->shape.rank), um_span(&y->shape, 0, y_dims)))
        return um_invalid("the shapes %s and %s, cut after %d and %d dims, cannot be multiplied",
                          UM_SHAPE_TEXT(x->shape), UM_SHAPE_TEXT(y->shape), x_dims, y_dims);
    *call->meta = (um_meta){um_promote(x->dtype, y->dtype), x->shape, x->is.lod};
    um_shape *shape = &call->meta->shape;
    shape->rank = x_dims;
    for (int axis = y_dims; axis < y->shape.rank; axis++)
        if (!um_shape_insert(shape, shape->rank, y->shape.dims[axis]))
            return false;
    return um_check_size(shape);
}

static bool compose_flat_matmul(const um_call *call, um_tensor **result)
{
    um_tensor *rows = um_flatten(call->in[0], (int)call->attr[0].integer, -1);
    um_tensor *matrix = um_flatten(um_flatten(call->in[1], (int)call->attr[1].integer, -1), 0, -2);
    um_tensor *product = um_matmul(rows, matrix, false, false);
    return (*result = um_reshape(product, um_dims(&call->meta->shape)));
}

UM_OP(flat_matmul, .inputs = 2, .attrs = {{"x_dims", UM_ATTR_INTEGER}, {"y_dims", UM_ATTR_INTEGER}},
      .infer = infer_flat_matmul, .compose = compose_flat_matmul);

um_tensor *um_flat_matmul(um_tensor *x, um_tensor *y, int64_t x_dims, int64_t y_dims)
{
    return um_apply_one(&um_op_flat_matmul, UM_TENSORS(x, y),
                        UM_ATTRS({.integer = x_dims}, {.integer = y_dims}));
}

const um_op *const um_matmul_ops[] = {&um_op_matmul, &um_op_linear, &um_op_flat_matmul, NULL};

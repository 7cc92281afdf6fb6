/* Matrix products. */
#include "gpu/products.h"

enum {
    FEW_RESULTS = 128, /* of one product, which would leave most of a tile empty */
    LEAST_DOT = 64,    /* terms in a part of one */
};

static bool multiply_dots(const um_gpu_product *p)
{
    um_dtype dtype = p->c->dtype;
    um_product_size size = p->size;
    size.parts = um_parts_for(p->c->numel, size.depth, LEAST_DOT);
    um_tensor *partial = NULL;
    if (size.parts > 1 &&
        !(partial = um_empty(UM_INTS(size.parts, p->c->numel), um_working_dtype(dtype))))
        return false;
    return UM_LAUNCH("matmul.dots", dtype == UM_INT64 ? "DTYPE=int64;WHOLE" : UM_FOR_DTYPE(dtype),
                     um_thread_each(p->c->numel * size.parts), UM_POINTER(p->c),
                     UM_POINTER(partial), UM_POINTER(p->a), UM_STRUCT(um_matrix_steps, p->left),
                     UM_POINTER(p->b), UM_STRUCT(um_matrix_steps, p->right), UM_POINTER(p->bias),
                     UM_STRUCT(um_product_size, size)) &&
           um_sum_parts(p->c, partial);
}

static bool multiply_complex(const um_gpu_product *p)
{
    return UM_LAUNCH("matmul.complex_dots", UM_FOR_DTYPE(um_part_dtype(p->c->dtype)),
                     um_thread_each(p->c->numel), UM_POINTER(p->c), UM_POINTER(p->a),
                     UM_STRUCT(um_matrix_steps, p->left), UM_POINTER(p->b),
                     UM_STRUCT(um_matrix_steps, p->right), UM_POINTER(p->bias),
                     UM_STRUCT(um_product_size, p->size));
}

static bool multiply_tiles(const um_gpu_product *p)
{
    um_tile_plan t;
    return um_plan_tiles(&t, p->size, p->c->dtype, true) &&
           UM_LAUNCH("matmul.tiles", t.defines, t.grid, UM_POINTER(p->c), UM_POINTER(t.partial),
                     UM_POINTER(p->a), UM_STRUCT(um_matrix_steps, p->left), UM_POINTER(p->b),
                     UM_STRUCT(um_matrix_steps, p->right), UM_POINTER(p->bias),
                     UM_STRUCT(um_product_size, t.size), UM_INT(t.tasks), UM_SHARED(t.room)) &&
           um_sum_parts(p->c, t.partial);
}

bool um_gpu_multiply(const um_gpu_product *p)
{
    if (um_cublas_takes(p))
        return true;
    if (um_kind_of(p->c->dtype) == UM_KIND_COMPLEX)
        return multiply_complex(p);
    return p->size.rows * p->size.columns <= FEW_RESULTS ? multiply_dots(p) : multiply_tiles(p);
}

/* False unless one step leads through all of the batch, to which x broadcasts. */
static bool read_steps(const um_tensor *x, bool sums_last, const um_shape *batch,
                       um_matrix_steps *steps)
{
    int rank = x->shape.rank;
    const int64_t *strides = x->layout.strides;
    *steps = (um_matrix_steps){0, rank == 1 ? 0 : strides[sums_last ? rank - 2 : rank - 1],
                               strides[sums_last || rank == 1 ? rank - 1 : rank - 2]};
    int64_t inner = 1;
    for (int axis = batch->rank - 1, own = rank - 3; axis >= 0; axis--, own--) {
        int64_t stride = own >= 0 && x->shape.dims[own] > 1 ? strides[own] : 0;
        if (inner == 1)
            steps->item = stride;
        if (batch->dims[axis] > 1 && stride != steps->item * inner)
            return false;
        inner *= batch->dims[axis];
    }
    return true;
}

/* x as it lies, or else a copy of it with the whole batch. */
static um_tensor *operand(um_tensor *x, um_dtype dtype, bool sums_last, const um_shape *batch,
                          um_matrix_steps *steps)
{
    if (!(x = um_gpu_operand(um_as(x, dtype))) || read_steps(x, sums_last, batch, steps))
        return x;
    um_shape shape = *batch;
    shape.dims[shape.rank++] = x->shape.dims[x->shape.rank - 2];
    shape.dims[shape.rank++] = x->shape.dims[x->shape.rank - 1];
    um_tensor *copy = um_empty(um_dims(&shape), dtype);
    return um_gpu_assign(copy, x) && read_steps(copy, sums_last, batch, steps) ? copy : NULL;
}

/* Items that share b, and along which a's rows go on evenly, are just more rows. */
static void fold_items_into_rows(um_gpu_product *p)
{
    if (p->size.items == 1 || p->right.item != 0)
        return;
    if (p->size.rows == 1)
        p->left.outer = p->left.item;
    if (p->left.item == p->size.rows * p->left.outer) {
        p->size.rows *= p->size.items;
        p->size.items = 1;
    }
}

static bool run_product(const um_call *call, bool transpose_x, bool transpose_y, um_tensor *bias)
{
    um_tensor *out = call->out[0];
    um_product shape;
    um_product_of(call->in[0], call->in[1], transpose_x, transpose_y, &shape);
    if (shape.depth == 0)
        return um_gpu_assign(out, bias ? bias : um_integer(0));
    um_dtype dtype = um_kind_of(out->dtype) <= UM_KIND_INTEGER ? UM_INT64 : out->dtype;
    um_gpu_product p = {.size = {um_span(&shape.batch, 0, shape.batch.rank), shape.rows,
                                 shape.columns, shape.depth, 1}};
    if (!(p.a = operand(call->in[0], dtype, !transpose_x, &shape.batch, &p.left)) ||
        !(p.b = operand(call->in[1], dtype, transpose_y, &shape.batch, &p.right)) ||
        !(p.c = um_gpu_room_for(out, dtype)) || (bias && !(p.bias = um_gpu_input(bias, dtype))))
        return false;
    fold_items_into_rows(&p);
    return um_gpu_multiply(&p) && um_gpu_settle(out, p.c);
}

static bool run_matmul(const um_call *call)
{
    return run_product(call, call->attr[0].integer, call->attr[1].integer, NULL);
}

static bool run_linear(const um_call *call)
{
    return run_product(call, false, false, call->in[2]);
}

const um_gpu_entry um_gpu_matmul[] = {{"matmul", run_matmul}, {"linear", run_linear}, {0}};

/* Products, diagonals and factorisations. */
#include "ops/arrange.h"
#include "paddle/operation.h"
#include "umiak/linalg.h"

static um_tensor *times(um_tensor *x, double factor)
{
    return factor == 1 || !x ? x : um_as(um_multiply(x, um_number(factor)), x->dtype);
}

static bool matmul(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *y = um_in(o, "Y");
    um_attr_fixed(o, "head_number", 1);
    um_tensor *product =
        um_matmul(x, y, um_attr_int(o, "transpose_X", false), um_attr_int(o, "transpose_Y", false));
    return um_give(o, "Out", times(product, um_attr_real(o, "alpha", 1)));
}

static bool matmul_v2(um_operation *o)
{
    bool transpose_x = um_attr_int(o, "trans_x", false),
         transpose_y = um_attr_int(o, "trans_y", false);
    return um_give(o, "Out", um_matmul(um_in(o, "X"), um_in(o, "Y"), transpose_x, transpose_y));
}

static bool mul(um_operation *o)
{
    int64_t x_dims = um_attr_int(o, "x_num_col_dims", 1),
            y_dims = um_attr_int(o, "y_num_col_dims", 1);
    return um_give(o, "Out", um_flat_matmul(um_in(o, "X"), um_in(o, "Y"), x_dims, y_dims));
}

static bool mv(um_operation *o)
{
    return um_give(o, "Out", um_matmul(um_in(o, "X"), um_in(o, "Vec"), false, false));
}

static bool addmm(um_operation *o)
{
    um_tensor *product = um_matmul(um_in(o, "X"), um_in(o, "Y"), false, false);
    um_tensor *base = times(um_in(o, "Input"), um_attr_real(o, "Beta", 1));
    return um_give(o, "Out", um_add(base, times(product, um_attr_real(o, "Alpha", 1))));
}

/* Before 0-d tensors, each pair of rows gave a vector of one element. */
static bool dot(um_operation *o)
{
    um_tensor *terms = um_multiply(um_in(o, "X"), um_in(o, "Y"));
    return terms && um_give(o, "Out", um_as(um_sum(terms, UM_INTS(-1), !o->has_0d), terms->dtype));
}

static bool multi_dot(um_operation *o)
{
    um_tensors factors = um_in_some(o, "X");
    um_tensor *product = o->failed ? NULL : *factors.at;
    for (int i = 1; i < factors.count; i++)
        product = um_matmul(product, factors.at[i], false, false);
    return um_give(o, "Out", product);
}

static bool einsum(um_operation *o)
{
    um_tensors operands = um_in_some(o, "Operands");
    const char *equation = um_attr_text(o, "equation", "");
    return !o->failed && um_give(o, "Out", um_einsum(equation, operands.at, operands.count));
}

/* Each axis of x is followed by that of y, and then the two are merged. */
static bool kron(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *y = um_in(o, "Y");
    if (o->failed)
        return false;
    int rank = (int)um_most(x->shape.rank, y->shape.rank);
    for (int axis = 0; axis < rank; axis++) {
        if (x && x->shape.rank > 2 * axis)
            x = um_unsqueeze(x, UM_INTS(-2L * axis - 1));
        if (y && y->shape.rank > 2 * axis)
            y = um_unsqueeze(y, UM_INTS(-2L * axis - 2));
    }
    um_tensor *product = um_multiply(x, y);
    for (int axis = 0; axis < rank; axis++)
        product = um_flatten(product, axis, axis + 1);
    return um_give(o, "Out", product);
}

/* By repeated squaring. */
static bool matrix_power(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    int64_t n = um_attr_int(o, "n", 1);
    if (o->failed || !um_check_rank(x, 2, UM_MAX_RANK, "the input"))
        return false;
    um_tensor *result = um_triu(um_tril(um_full_like(x, um_integer(1), x->dtype), 0), 0);
    um_tensor *square = n < 0 ? um_inverse(x) : x;
    for (; n != 0; n /= 2) {
        result = n % 2 ? um_matmul(result, square, false, false) : result;
        square = n / 2 ? um_matmul(square, square, false, false) : square;
    }
    return um_give(o, "Out", result);
}

/* "dim" is 9 for the first axis of size 3. */
static bool cross(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *y = um_in(o, "Y");
    int axis = um_axis_from(o, NULL, "dim", 9);
    if (o->failed || !um_check_rank(y, x->shape.rank, x->shape.rank, "Y"))
        return false;
    if (axis == 9)
        for (axis = 0; axis < x->shape.rank - 1 && x->shape.dims[axis] != 3;)
            axis++;
    if (!um_axis(axis, x->shape.rank, &axis))
        return false;
    if (!um_dims_agree(um_size_along(&x->shape, axis), 3) || !um_shapes_agree(&x->shape, &y->shape))
        return um_invalid("the shapes %s and %s do not hold vectors of 3 along axis %d",
                          UM_SHAPE_TEXT(x->shape), UM_SHAPE_TEXT(y->shape), axis);
    um_ints back = UM_INTS(-1), axes = UM_INTS(axis);
    um_tensor *turned =
        um_subtract(um_multiply(x, um_roll(y, back, axes)), um_multiply(um_roll(x, back, axes), y));
    return um_give(o, "Out", um_roll(turned, back, axes));
}

/* ---- Diagonals ---- */

static bool diag(um_operation *o)
{
    return um_give(o, "Out", um_diag(um_in(o, "Diagonal"), 0, um_number(0)));
}

static bool diag_v2(um_operation *o)
{
    um_tensor *padding = um_number(um_attr_real(o, "padding_value", 0));
    return um_give(o, "Out", um_diag(um_in(o, "X"), um_attr_int(o, "offset", 0), padding));
}

/* 1.8 named the axes "dim1" and "dim2". */
static bool along_diagonal(um_operation *o, um_tensor *(*function)(um_tensor *, int64_t, int, int),
                           int first, int second)
{
    first = um_axis_from(o, NULL, "axis1", um_axis_from(o, NULL, "dim1", first));
    second = um_axis_from(o, NULL, "axis2", um_axis_from(o, NULL, "dim2", second));
    return um_give(o, "Out",
                   function(um_in(o, "Input"), um_attr_int(o, "offset", 0), first, second));
}

static bool diagonal(um_operation *o)
{
    return along_diagonal(o, um_diagonal, 0, 1);
}

static bool trace(um_operation *o)
{
    return along_diagonal(o, um_trace, 0, 1);
}

static bool diag_embed(um_operation *o)
{
    return along_diagonal(o, um_diag_embed, -2, -1);
}

/* The offset moves the diagonal along the last axis. With `wrap`, that of a tall matrix starts
 * again after a row's gap. */
static bool fill_diagonal(um_operation *o)
{
    um_tensor *x = um_in_sized(o, "X"), *value = um_number(um_attr_real(o, "value", 0));
    um_tensor *offset = um_integer(um_attr_int(o, "offset", 0));
    bool wraps = um_attr_int(o, "wrap", false);
    if (o->failed || !um_check_rank(x, 2, UM_MAX_RANK, "X"))
        return false;
    int last = x->shape.rank - 1;
    int64_t columns = x->shape.dims[last];
    um_tensor *row = um_positions(&x->shape, 0);
    if (wraps)
        row = um_remainder(row, um_integer(columns + 1));
    um_tensor *is_on = um_logical_and(um_less_than(row, um_integer(columns)),
                                      um_equal(um_positions(&x->shape, last), um_add(row, offset)));
    for (int axis = 0; last > 1 && axis < last; axis++) {
        if (x->shape.dims[axis] != columns)
            return um_invalid("the dims of %s must be equal", UM_SHAPE_TEXT(x->shape));
        is_on = um_logical_and(is_on, um_equal(um_positions(&x->shape, axis), row));
    }
    return um_give(o, "Out", um_where(is_on, um_as(value, x->dtype), x));
}

static bool fill_diagonal_tensor(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *y = um_in(o, "Y");
    int first = um_axis_from(o, NULL, "dim1", 0), second = um_axis_from(o, NULL, "dim2", 1);
    return um_give(o, "Out",
                   um_fill_diagonal_tensor(x, y, um_attr_int(o, "offset", 0), first, second));
}

/* ---- Factorisations ---- */

static bool inverse(um_operation *o)
{
    return um_give(o, "Output", um_inverse(um_in(o, "Input")));
}

static bool determinant(um_operation *o)
{
    um_tensor *x = um_in(o, "Input");
    return um_give(o, "Out", um_apply_one(um_op_find(o->kind->op), &x, 1, NULL));
}

static bool cholesky(um_operation *o)
{
    return um_give(o, "Out", um_cholesky(um_in(o, "X"), um_attr_int(o, "upper", false)));
}

static bool solve(um_operation *o)
{
    um_tensor *a = um_in(o, "X"), *b = um_in(o, "Y");
    if (b && b->shape.rank == 1)
        return um_give(o, "Out", um_select(um_solve(a, um_unsqueeze(b, UM_INTS(1))), -1, 0));
    return um_give(o, "Out", um_solve(a, b));
}

static bool triangular_solve(um_operation *o)
{
    um_tensor *a = um_in(o, "X"), *b = um_in(o, "Y");
    bool upper = um_attr_int(o, "upper", true), transposed = um_attr_int(o, "transpose", false);
    a = transposed ? um_swap_axes(a, -2, -1) : a;
    return um_give(
        o, "Out",
        um_triangular_solve(a, b, upper != transposed, um_attr_int(o, "unitriangular", false)));
}

static bool svd(um_operation *o)
{
    um_tensor *factors[3];
    return um_svd(um_in(o, "X"), um_attr_int(o, "full_matrices", false), factors) &&
           um_give(o, "U", factors[0]) && um_give(o, "S", factors[1]) &&
           um_give(o, "VH", factors[2]);
}

static bool qr(um_operation *o)
{
    static const char *const modes[] = {"complete", "reduced", "r", NULL};
    um_tensor *factors[2];
    return um_qr(um_in(o, "X"), um_attr_word(o, "mode", modes, 1) == 0, factors) &&
           um_give(o, "Q", factors[0]) && um_give(o, "R", factors[1]);
}

static bool eigh(um_operation *o)
{
    static const char *const triangles[] = {"L", "U", NULL};
    um_tensor *results[2];
    return um_eigh(um_in(o, "X"), um_attr_word(o, "UPLO", triangles, 0), results) &&
           um_give(o, "Eigenvalues", results[0]) && um_give(o, "Eigenvectors", results[1]);
}

const um_operator um_matrix_operators[] = {
    {"matmul", matmul, NULL},
    {"matmul_v2", matmul_v2, NULL},
    {"bmm", matmul_v2, NULL},
    {"mul", mul, NULL},
    {"mv", mv, NULL},
    {"addmm", addmm, NULL},
    {"dot", dot, NULL},
    {"multi_dot", multi_dot, NULL},
    {"einsum", einsum, NULL},
    {"kron", kron, NULL},
    {"matrix_power", matrix_power, NULL},
    {"cross", cross, NULL},
    {"diag", diag, NULL},
    {"diag_v2", diag_v2, NULL},
    {"diagonal", diagonal, NULL},
    {"trace", trace, NULL},
    {"diag_embed", diag_embed, NULL},
    {"fill_diagonal", fill_diagonal, NULL},
    {"fill_diagonal_tensor", fill_diagonal_tensor, NULL},
    {"inverse", inverse, NULL},
    {"determinant", determinant, "det"},
    {"slogdeterminant", determinant, "slogdet"},
    {"cholesky", cholesky, NULL},
    {"solve", solve, NULL},
    {"triangular_solve", triangular_solve, NULL},
    {"svd", svd, NULL},
    {"qr", qr, NULL},
    {"eigh", eigh, NULL},
    {"eigvalsh", eigh, NULL},
    {0},
};

/* Norms, einsum and the factorisations. Without a LAPACK, those that need one must say so. */
#include "umiak/linalg.h"

#include "sweep.h"

static um_tensor *times(um_tensor *x, um_tensor *y)
{
    return um_matmul(x, y, false, false);
}

static um_tensor *adjoint(um_tensor *x)
{
    return um_conj(um_swap_axes(x, -2, -1));
}

static um_tensor *noise(int64_t rows, int64_t columns, um_dtype dtype)
{
    um_tensor *real = um_normal(UM_INTS(2, rows, columns), 0, 1, UM_FLOAT64);
    um_tensor *imaginary = um_normal(UM_INTS(2, rows, columns), 0, 1, UM_FLOAT64);
    return um_cast(um_add(real, um_multiply(imaginary, um_complex_number(0, 1))), dtype);
}

static um_tensor *scale_columns(um_tensor *x, um_tensor *factors)
{
    return um_multiply(x, um_unsqueeze(factors, UM_INTS(-2)));
}

#define CHECK_SAME(actual, expected) CHECK(close_to(actual, expected, 1e-9))

static void test_any_matrices(int64_t rows, int64_t columns, um_dtype dtype)
{
    um_tensor *x = leaf(noise(rows, columns, dtype)), *r[3];
    int64_t k = rows < columns ? rows : columns;
    for (int complete = 0; complete < 2; complete++) {
        CHECK(um_qr(x, complete, r) && close_to(times(r[0], r[1]), x, 1e-9));
        CHECK(has_shape(gradient(r[0], x, 0), um_shape_of(x)));
        CHECK(um_svd(x, complete, r));
        um_tensor *u = um_slice(r[0], -1, 0, k, 1), *vh = um_slice(r[2], -2, 0, k, 1);
        CHECK_SAME(times(scale_columns(u, r[1]), vh), x);
        CHECK_SAME(um_svdvals(um_detach(x)), r[1]);
        CHECK(has_shape(gradient(r[2], x, 0), um_shape_of(x)));
    }
    CHECK(um_lu(x, true, r) && has_shape(r[1], UM_INTS(2, k)));
    CHECK_SAME(um_swap_rows(um_swap_rows(x, r[1], false), r[1], true), x);
    CHECK(has_shape(gradient(r[0], x, 0), um_shape_of(x)));
}

static void test_square_matrices(int64_t side, um_dtype dtype)
{
    um_tensor *x = noise(side, side, dtype), *b = noise(side, 3, dtype), *r[2];
    um_tensor *positive = um_add(times(x, adjoint(x)), um_eye(side, side, dtype));
    CHECK_SAME(times(x, um_solve(x, b)), b);
    CHECK_SAME(um_inverse(um_inverse(x)), x);
    CHECK(um_eig(x, r) && close_to(times(x, r[1]), scale_columns(r[1], r[0]), 1e-9));
    CHECK_SAME(um_divide(um_prod(um_eigvals(x), UM_INTS(-1), false), um_det(x)), VECTOR(1, 1));
    CHECK_SAME(um_exp(um_select(um_slogdet(x), 0, 1)), um_abs(um_det(x)));
    for (int upper = 0; upper < 2; upper++) {
        um_tensor *factor = um_cholesky(positive, upper), *one = um_select(factor, 0, 0);
        CHECK_SAME(upper ? times(adjoint(factor), factor) : times(factor, adjoint(factor)),
                   positive);
        CHECK_SAME(times(one, um_triangular_solve(one, b, upper, false)), b);
        CHECK(um_eigh(positive, upper, r));
        CHECK_SAME(times(scale_columns(r[1], r[0]), adjoint(r[1])), positive);
        CHECK_SAME(um_eigvalsh(positive, upper), r[0]);
    }
}

static void test_refusals(void)
{
    um_tensor *ones = um_full(UM_INTS(2, 3, 3), um_integer(1), UM_FLOAT32), *r[3];
    um_tensor *nans = um_multiply(ones, um_number(NAN));
    CHECK_FAILS(um_inverse(ones), UM_INVALID_ARGUMENT, "matrix 0 of the batch is singular");
    CHECK_FAILS(um_cholesky(ones, false), UM_INVALID_ARGUMENT, "not positive definite");
    CHECK_FAILS(um_svd(nans, true, r), UM_INVALID_ARGUMENT, "NaN");
    CHECK_FAILS(um_eigh(nans, true, r), UM_INVALID_ARGUMENT, "NaN");
    CHECK_FAILS(um_eigvals(um_divide(ones, um_integer(0))), UM_INVALID_ARGUMENT, "infinity");
    CHECK(close_to(um_det(nans), VECTOR(NAN, NAN), 0));
}

/* Fails each allocation in turn. */
static int allocations_left;

static bool allow(size_t bytes)
{
    (void)bytes;
    return allocations_left-- != 0;
}

static bool decompose_and_differentiate(um_tensor *x)
{
    um_tensor *r[3];
    return um_svd(x, true, r) && gradient(r[0], x, 0) && um_qr(x, true, r) &&
           gradient(r[0], x, 0) && um_eig(x, r) && gradient(um_abs(r[1]), x, 0) &&
           um_eigh(x, true, r) && gradient(r[1], x, 0) && gradient(um_slogdet(x), x, 0) &&
           gradient(um_det(x), x, 0);
}

static void test_out_of_memory(void)
{
    um_tensor *x = leaf(noise(2, 2, UM_FLOAT32));
    for (int n = 0; allocations_left <= 0; n++) {
        um_frame frame = um_frame_open();
        um_error_clear();
        allocations_left = n;
        um_set_allocation_hook(allow);
        bool ok = decompose_and_differentiate(x);
        um_set_allocation_hook(NULL);
        CHECK(ok || um_error_status() == UM_RESOURCE_EXHAUSTED);
        um_frame_close(frame);
    }
}

static void test_what_needs_no_lapack(void)
{
    um_tensor *x = ramp(UM_INTS(2, 2));
    CHECK_VALUES(um_p_norm(VECTOR(3, -4), 2, UM_NO_INTS, false), 5);
    CHECK_VALUES(um_einsum("ij,jk,k->i", LIST(x, x, VECTOR(1, 0)), 3), 2, 6);
    CHECK_VALUES(um_einsum("ii", &x, 1), 3);
    CHECK_VALUES(um_matrix_exp(um_reshape(VECTOR(0, 40, 0, 0), UM_INTS(2, 2))), 1, 40, 0, 1);
    CHECK_FAILS(um_einsum("i.j", &x, 1), UM_INVALID_ARGUMENT, "character 2");
    CHECK_FAILS(um_einsum("ij->ijijijijij", &x, 1), UM_INVALID_ARGUMENT, "more than 9 axes");
    CHECK_FAILS(um_einsum(NULL, &x, 1), UM_INVALID_ARGUMENT, "NULL");
    CHECK_FAILS(um_swap_rows(x, INDICES(1, 3), false), UM_INVALID_ARGUMENT, "the pivot 3");
    CHECK_FAILS(um_det(um_cast(x, UM_INT32)), UM_INVALID_TYPE, "int32");
}

static void swept_calls(void)
{
    um_tensor *x = operand(1, -1, 2), *y = operand(2, 0, 2), *r[2];
    OBSERVE(um_p_norm(x, 3, UM_INTS(0), false));
    OBSERVE(um_einsum("ij,kj->ki", LIST(x, y), 2));
    OBSERVE(um_swap_rows(x, INDICES((double)pass.rows), true));
    if (pass.rows < 100 && um_lapack())
        OBSERVE(um_qr(x, false, r) ? r[1] : NULL);
}

static void test_a_missing_library(void)
{
    const char *chosen = getenv("UMIAK_LAPACK");
    char *before = strdup(chosen ? chosen : "");
    setenv("UMIAK_LAPACK", "no such library", 1);
    CHECK_FAILS(um_det(ramp(UM_INTS(2, 2))), UM_NOT_FOUND, "UMIAK_LAPACK names 'no such library'");
    setenv("UMIAK_LAPACK", before ? before : "", 1);
    free(before);
    CHECK(um_prefer_lapack("no such library")); /* which the search passes over */
}

int main(void)
{
    RUN(test_a_missing_library());
    RUN(test_what_needs_no_lapack());
    sweep_all(swept_calls);
    if (!um_lapack()) {
        RUN(CHECK_FAILS(um_det(ramp(UM_INTS(2, 2))), UM_NOT_FOUND, "LAPACK"));
        return failures != 0;
    }
    static const int64_t sides[] = {0, 1, 4, 35};
    for (um_dtype dtype = UM_FLOAT64; dtype <= UM_COMPLEX128; dtype += UM_COMPLEX128 - UM_FLOAT64) {
        for (int i = 0; i < COUNT(sides); i++) {
            RUN(test_square_matrices(sides[i], dtype));
            for (int j = 0; j < COUNT(sides); j++)
                RUN(test_any_matrices(sides[i], sides[j], dtype));
        }
    }
    RUN(test_refusals());
    RUN(test_out_of_memory());
    return failures != 0;
}

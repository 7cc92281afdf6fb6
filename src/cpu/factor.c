/* LU, Cholesky, QR and the triangular solve. */
#include "cpu/lapack.h"

static bool run_lu(const um_call *call)
{
    um_tensor *x = call->in[0];
    const um_lapack_library *library = um_lapack_open();
    if (!library)
        return false;
    um_dtype dtype = um_double_of(x->dtype);
    int64_t m = um_rows_of(x), n = um_columns_of(x);
    um_tensor *a = um_column_major(x, dtype);
    um_tensor *pivots = um_working_output(call->out[1], library->integer);
    um_tensor *infos = LAPACK(UM_GETRF, dtype, um_matrix_count(x), VALUE(m), VALUE(n),
                              MATRICES(a, m), EACH(pivots), INFO);
    return infos && (!call->attr->integer || um_check_infos(infos, "is singular")) &&
           um_copy_elements(call->out[0], a) && um_finish_output(call->out[1], pivots) &&
           um_copy_elements(call->out[2], um_reshape(infos, um_dims(&call->out[2]->shape)));
}

static void swap_bytes(char *restrict a, char *restrict b, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        char held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

static bool run_swap_rows(const um_call *call)
{
    um_tensor *out = call->out[0];
    int64_t rows = um_rows_of(out), k = um_columns_of(call->in[1]);
    um_shape each = um_batch_meta(out, UM_INT64, UM_INTS(k)).shape;
    um_tensor *pivots = um_cast(um_expand(call->in[1], um_dims(&each)), UM_INT64);
    if (!pivots)
        return false;
    um_cpu_assign(out, call->in[0]);
    int64_t bytes = um_columns_of(out) * um_itemsize(out->dtype);
    for (int64_t matrix = 0; matrix < um_matrix_count(out); matrix++) {
        char *first = (char *)um_data(out) + matrix * rows * bytes;
        for (int64_t step = 0; step < k; step++) {
            int64_t row = call->attr->integer ? k - 1 - step : step;
            int64_t pivot = ((const int64_t *)um_data(pivots))[matrix * k + row];
            if (pivot < 1 || pivot > rows)
                return um_invalid("the pivot %" PRId64 " is not from 1 to %" PRId64, pivot, rows);
            if (pivot - 1 != row)
                swap_bytes(first + row * bytes, first + (pivot - 1) * bytes, bytes);
        }
    }
    return true;
}

static bool run_triangular_solve(const um_call *call)
{
    um_tensor *a = call->in[0], *out = call->out[0];
    um_dtype dtype = um_double_of(out->dtype);
    int64_t n = um_rows_of(out), columns = um_columns_of(out), count = um_matrix_count(out);
    um_tensor *b = um_column_major(um_expand(call->in[1], um_dims(&out->shape)), dtype);
    if (um_matrix_count(a) == 1) { /* then the right-hand sides are all columns of one system */
        columns *= count;
        count = 1;
    } else {
        um_shape each = um_batch_meta(out, dtype, UM_INTS(n, n)).shape;
        a = um_expand(a, um_dims(&each));
    }
    a = um_column_major(a, dtype);
    return LAPACK(UM_TRSM, dtype, count, VALUE('L'), VALUE(call->attr[0].integer ? 'U' : 'L'),
                  VALUE('N'), VALUE(call->attr[1].integer ? 'U' : 'N'), VALUE(n), VALUE(columns),
                  SAME(um_full(UM_NO_INTS, um_integer(1), dtype)), MATRICES(a, n),
                  MATRICES(b, n)) &&
           um_copy_elements(out, b);
}

static bool run_cholesky(const um_call *call)
{
    um_tensor *x = call->in[0];
    um_dtype dtype = um_double_of(x->dtype);
    bool upper = call->attr->integer;
    int64_t n = um_rows_of(x);
    um_tensor *a = um_column_major(um_triangle(x, upper, false), dtype);
    um_tensor *infos = LAPACK(UM_POTRF, dtype, um_matrix_count(x), VALUE(upper ? 'U' : 'L'),
                              VALUE(n), MATRICES(a, n), INFO);
    return um_check_infos(infos, "is not positive definite") && um_copy_elements(call->out[0], a);
}

static bool run_qr(const um_call *call)
{
    um_tensor *x = call->in[0];
    um_dtype dtype = um_double_of(x->dtype);
    int64_t m = um_rows_of(x), n = um_columns_of(x), k = um_least(m, n), count = um_matrix_count(x);
    int64_t inner = um_columns_of(call->out[0]);
    um_tensor *a = um_column_major(x, dtype), *scales = um_empty(UM_INTS(count, k), dtype);
    if (!LAPACK(UM_GEQRF, dtype, count, VALUE(m), VALUE(n), MATRICES(a, m), EACH(scales),
                WORKSPACE(dtype), INFO) ||
        !um_copy_elements(call->out[1], um_triu(um_slice(a, -2, 0, inner, 1), 0)))
        return false;
    um_tensor *q =
        inner == n ? a : um_column_major(um_padded_to(um_first_columns(a, k), -1, inner), dtype);
    return LAPACK(UM_ORGQR, dtype, count, VALUE(m), VALUE(inner), VALUE(k), MATRICES(q, m),
                  EACH(scales), WORKSPACE(dtype), INFO) &&
           um_copy_elements(call->out[0], q);
}

const um_cpu_entry um_cpu_factor[] = {{"lu", run_lu},
                                      {"swap_rows", run_swap_rows},
                                      {"triangular_solve", run_triangular_solve},
                                      {"cholesky", run_cholesky},
                                      {"qr", run_qr},
                                      {0}};

/* Eigenvalues and singular values. An op with one output leaves out the vectors. */
#include "cpu/lapack.h"

/* An iterative routine meets a NaN by printing, exiting or never converging. */
static um_tensor *finite_copy(um_tensor *x, um_dtype dtype)
{
    double finite;
    if (!um_item(um_all(um_isfinite(x), UM_NO_INTS, false), &finite))
        return NULL;
    if (finite == 0)
        um_error_set(UM_INVALID_ARGUMENT, "the input holds a NaN or an infinity");
    return finite != 0 ? um_column_major(x, dtype) : NULL;
}

static bool converged(const um_tensor *infos)
{
    return um_check_infos(infos, "did not converge");
}

/* Room for an output's vectors, or a stand-in that the routine will not touch. */
static um_tensor *room_for_vectors(const um_call *call, int output, um_dtype dtype)
{
    return call->n_out > 1 ? um_column_major_like(call->out[output], dtype)
                           : um_empty(UM_INTS(0), dtype);
}

static bool write_identity(um_tensor *out)
{
    return um_copy_elements(out, um_eye(um_rows_of(out), um_columns_of(out), out->dtype));
}

static bool run_svd(const um_call *call)
{
    um_tensor *x = call->in[0];
    bool vectors = call->n_out > 1, complete = vectors && call->attr->integer;
    if (x->numel == 0)
        return write_identity(call->out[0]) && write_identity(call->out[2]);
    um_dtype dtype = um_double_of(x->dtype);
    int64_t m = um_rows_of(x), n = um_columns_of(x), k = um_least(m, n);
    int64_t reals = vectors ? k * um_most(5 * k + 7, 2 * (m + n) + 1) : 7 * k; /* zgesdd's need */
    um_tensor *a = finite_copy(x, dtype), *s = um_working_output(call->out[vectors], UM_FLOAT64);
    um_tensor *u = room_for_vectors(call, 0, dtype), *vh = room_for_vectors(call, 2, dtype);
    char job = "NSA"[vectors + complete];
    return a &&
           converged(LAPACK(UM_GESDD, dtype, um_matrix_count(x), VALUE(job), VALUE(m), VALUE(n),
                            MATRICES(a, m), EACH(s), MATRICES(u, m), MATRICES(vh, complete ? n : k),
                            WORKSPACE(dtype),
                            ONLY_IF(dtype == UM_COMPLEX128, SCRATCH(reals, UM_FLOAT64)),
                            SCRATCH(8 * k, UM_INT64), INFO)) &&
           um_finish_output(call->out[vectors], s) &&
           (!vectors || (um_copy_elements(call->out[0], u) && um_copy_elements(call->out[2], vh)));
}

static bool run_eigh(const um_call *call)
{
    um_tensor *x = call->in[0];
    bool vectors = call->n_out > 1, upper = call->attr->integer;
    um_dtype dtype = um_double_of(x->dtype);
    int64_t n = um_rows_of(x);
    um_tensor *a = finite_copy(um_triangle(x, upper, false), dtype);
    um_tensor *values = um_working_output(call->out[0], UM_FLOAT64);
    const um_lapack_library *library = a ? um_lapack_open() : NULL;
    return library &&
           converged(LAPACK(UM_SYEVD, dtype, um_matrix_count(x), VALUE(vectors ? 'V' : 'N'),
                            VALUE(upper ? 'U' : 'L'), VALUE(n), MATRICES(a, n), EACH(values),
                            WORKSPACE(dtype),
                            ONLY_IF(dtype == UM_COMPLEX128, WORKSPACE(UM_FLOAT64)),
                            WORKSPACE(library->integer), INFO)) &&
           um_finish_output(call->out[0], values) &&
           (!vectors || um_copy_elements(call->out[1], a));
}

static um_tensor *from_parts(um_tensor *real, um_tensor *imaginary)
{
    return um_add(real, um_multiply(imaginary, um_complex_number(0, 1)));
}

/* dgeev stores a conjugate pair of vectors as the first one's real and imaginary parts. */
static um_tensor *unpack_pairs(um_tensor *packed, um_tensor *imaginary)
{
    um_tensor *before =
        um_concat(UM_TENSORS(um_first_columns(packed, 1), um_first_columns(packed, -1)), -1);
    um_tensor *after = um_padded_to(um_slice(packed, -1, 1, INT64_MAX, 1), -1, um_rows_of(packed));
    um_tensor *sign = um_unsqueeze(um_sign(imaginary), UM_INTS(-2));
    um_tensor *is_second = um_less_than(sign, um_integer(0));
    return from_parts(um_where(is_second, before, packed),
                      um_multiply(um_where(is_second, packed, after), sign));
}

static bool find_eigen(const um_call *call, um_tensor *x)
{
    um_dtype dtype = um_double_of(x->dtype);
    bool vectors = call->n_out > 1, is_real = dtype == UM_FLOAT64;
    int64_t n = um_rows_of(x);
    um_ints shape = um_dims(&call->out[0]->shape);
    um_tensor *a = finite_copy(x, dtype), *right = room_for_vectors(call, 1, dtype);
    um_tensor *values = um_empty(shape, dtype), *imaginary = um_empty(shape, UM_FLOAT64);
    if (!a || !converged(LAPACK(UM_GEEV, dtype, um_matrix_count(x), VALUE('N'),
                                VALUE(vectors ? 'V' : 'N'), VALUE(n), MATRICES(a, n), EACH(values),
                                ONLY_IF(is_real, EACH(imaginary)), SCRATCH(1, dtype), VALUE(1),
                                MATRICES(right, n), WORKSPACE(dtype),
                                ONLY_IF(!is_real, SCRATCH(2 * n, UM_FLOAT64)), INFO)))
        return false;
    return um_copy_elements(call->out[0], is_real ? from_parts(values, imaginary) : values) &&
           (!vectors ||
            um_copy_elements(call->out[1], is_real ? unpack_pairs(right, imaginary) : right));
}

static bool run_eig(const um_call *call)
{
    return find_eigen(call, call->in[0]);
}

/* Of the transpose, as in the op's composition. */
static bool run_eigvals(const um_call *call)
{
    um_tensor *transposed = um_swap_axes(call->in[0], -2, -1);
    return transposed && find_eigen(call, transposed);
}

const um_cpu_entry um_cpu_eigen[] = {{"svd", run_svd},
                                     {"svdvals", run_svd},
                                     {"eigh", run_eigh},
                                     {"eigvalsh", run_eigh},
                                     {"eig", run_eig},
                                     {"eigvals", run_eigvals},
                                     {0}};

/* Linear algebra. The conventions are those of umiak/ops.h. */
#ifndef UMIAK_LINALG_H
#define UMIAK_LINALG_H

#include "umiak/tensor.h"

/* The p-th root of the sum of |x|^p over the axes, as a real tensor. p = 0 counts the elements that
 * are not zero, and an infinite p gives the largest or the smallest |x|. Where the norm has no
 * derivative, as at zero, the gradient is 0; but each element that ties for an infinite norm gets
 * the whole. */
UM_API um_tensor *um_p_norm(um_tensor *x, double p, um_ints axes, bool keepdim);

/* Einstein summation, as in "bij,bjk->bik". "..." stands for the axes without a letter, and dims of
 * 1 broadcast. A letter that is repeated within a term names a diagonal. Without "->", the result
 * has the letters that occur once, in alphabetical order. */
UM_API um_tensor *um_einsum(const char *equation, um_tensor *const *operands, int count);

/* The sum of x^k / k! for each square matrix in x's last two axes. */
UM_API um_tensor *um_matrix_exp(um_tensor *x);

/* ---- LAPACK, which the rest need ---- */

/* The library in use. It is opened on first use: the one that UMIAK_LAPACK names, if that is set;
 * else the one that um_prefer_lapack named; else the system's. Its integers may have 32 or 64 bits,
 * and its symbols the prefix "scipy_" and the suffix "64_". */
UM_API const char *um_lapack(void);

/* Names a library to try before the system's. It has no effect once one is open. */
UM_API bool um_prefer_lapack(const char *path);

/* ---- Factorisations. The last two axes hold matrices, real or complex, and the others broadcast.
 * The work is done in double precision. ---- */

/* The solution of a x = b, for b [..., n, columns]. Both fail if a matrix is singular. */
UM_API um_tensor *um_solve(um_tensor *a, um_tensor *b);
UM_API um_tensor *um_inverse(um_tensor *x);

/* The same from one triangle of a. With `unit`, its diagonal is taken to hold ones. */
UM_API um_tensor *um_triangular_solve(um_tensor *a, um_tensor *b, bool upper, bool unit);

UM_API um_tensor *um_det(um_tensor *x);

/* The determinant's sign and the log of its size, stacked along a new first axis. */
UM_API um_tensor *um_slogdet(um_tensor *x);

/* x = P L U. The results are U with L below its diagonal; the pivots; and for each matrix the place
 * of the first zero on U's diagonal, or 0. Both are int32, and count from 1. With `regular`, such a
 * zero is an error. */
UM_API bool um_lu(um_tensor *x, bool regular, um_tensor *results[3]);

/* Swaps each row i in turn with the row that pivot i names, which gives P^T x. `backwards` goes
 * from the last pivot to the first, which gives P x. */
UM_API um_tensor *um_swap_rows(um_tensor *x, um_tensor *pivots, bool backwards);

/* L with x = L L^H, or with `upper` its adjoint. Reads that triangle of x, and fails unless x is
 * positive definite. The gradient is Hermitian. */
UM_API um_tensor *um_cholesky(um_tensor *x, bool upper);

/* Q and R. Q is square if `complete`, and otherwise has at most x's columns. */
UM_API bool um_qr(um_tensor *x, bool complete, um_tensor *results[2]);

/* ---- Spectra. These fail on a NaN or an infinity. The gradient through the vectors is not finite
 * where two values are equal. ---- */

/* U, the descending singular values, and V^H. U and V are square if `complete`. */
UM_API bool um_svd(um_tensor *x, bool complete, um_tensor *results[3]);
UM_API um_tensor *um_svdvals(um_tensor *x);

/* The ascending eigenvalues of a Hermitian matrix, from one of its triangles, and the eigenvectors
 * as columns. The gradient is Hermitian. */
UM_API bool um_eigh(um_tensor *x, bool upper, um_tensor *results[2]);
UM_API um_tensor *um_eigvalsh(um_tensor *x, bool upper);

/* The eigenvalues of any square matrix, and its right eigenvectors as unit columns. Both are
 * complex. */
UM_API bool um_eig(um_tensor *x, um_tensor *results[2]);
UM_API um_tensor *um_eigvals(um_tensor *x);

#endif

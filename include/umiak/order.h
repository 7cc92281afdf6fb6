/* Ops that depend on the order of the elements along an axis: scans, sorts and searches. The
 * conventions of umiak/ops.h hold. A 0-d tensor counts as one element along axis 0. */
#ifndef UMIAK_ORDER_H
#define UMIAK_ORDER_H

#include "umiak/tensor.h"

/* ---- Scans. They accumulate in 64 bits. ---- */

/* Integers sum to int64, and their product keeps the dtype. um_logcumsumexp makes them float32. */
UM_API um_tensor *um_cumsum(um_tensor *x, int axis);
UM_API um_tensor *um_cumprod(um_tensor *x, int axis);
UM_API um_tensor *um_logcumsumexp(um_tensor *x, int axis);

/* Where the extreme so far is, as int64. A NaN wins, and so does the last of a tie. */
UM_API um_tensor *um_cumargmax(um_tensor *x, int axis);
UM_API um_tensor *um_cumargmin(um_tensor *x, int axis);

/* ---- Sorts. They are stable, and a NaN is larger than any number. Indices are int64. ---- */

UM_API um_tensor *um_argsort(um_tensor *x, int axis, bool descending);

/* The first k of um_argsort, in linear time and with memory for 2 k elements. */
UM_API um_tensor *um_argtopk(um_tensor *x, int64_t k, int axis, bool largest);

/* The elements at those indices. `indices` may be NULL, and otherwise receives them. */
UM_API um_tensor *um_sort(um_tensor *x, int axis, bool descending, um_tensor **indices);
UM_API um_tensor *um_topk(um_tensor *x, int64_t k, int axis, bool largest, um_tensor **indices);

/* The order of a matrix's rows, compared from their first column on. */
UM_API um_tensor *um_argsort_rows(um_tensor *x);

/* How many elements of an ascending row are below each value, or with `right` not above it.
 * `sorted` is one row, or has a row for each row of `values`. */
UM_API um_tensor *um_searchsorted(um_tensor *sorted, um_tensor *values, bool right);

#endif

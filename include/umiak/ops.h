/* The operators as plain functions. Each works on real and on symbolic tensors, records its
 * gradient, and leaves its result in the open frame. Negative axes count from the end. */
#ifndef UMIAK_OPS_H
#define UMIAK_OPS_H

#include "umiak/tensor.h"

/* ---- Creation ---- */

/* Uninitialised elements. */
UM_API um_tensor *um_empty(um_ints shape, um_dtype dtype);

/* `value` has one element, and is usually a plain number. */
UM_API um_tensor *um_full(um_ints shape, um_tensor *value, um_dtype dtype);
UM_API um_tensor *um_zeros(um_ints shape, um_dtype dtype);

/* The shape and LoD of `like`. */
UM_API um_tensor *um_full_like(um_tensor *like, um_tensor *value, um_dtype dtype);

/* start, start + step, ... up to but without `end`. Each element is rounded once. */
UM_API um_tensor *um_arange(um_tensor *start, um_tensor *end, um_tensor *step, um_dtype dtype);

/* `count` evenly spaced values that hit both ends exactly. */
UM_API um_tensor *um_linspace(double start, double stop, int64_t count, um_dtype dtype);
UM_API um_tensor *um_eye(int64_t rows, int64_t columns, um_dtype dtype);

/* Draws from the generator that um_seed restarts. Ranges leave out `high`. */
UM_API um_tensor *um_uniform(um_ints shape, double low, double high, um_dtype dtype);
UM_API um_tensor *um_normal(um_ints shape, double mean, double deviation, um_dtype dtype);
UM_API um_tensor *um_randint(um_ints shape, int64_t low, int64_t high, um_dtype dtype);

/* ---- Elementwise. Operands broadcast, and their dtypes are promoted. ---- */

/* These keep the dtype; um_abs of a complex tensor is real. um_round rounds ties to even. */
UM_API um_tensor *um_neg(um_tensor *x);
UM_API um_tensor *um_abs(um_tensor *x);
UM_API um_tensor *um_sign(um_tensor *x);
UM_API um_tensor *um_square(um_tensor *x);
UM_API um_tensor *um_conj(um_tensor *x);
UM_API um_tensor *um_relu(um_tensor *x);
UM_API um_tensor *um_floor(um_tensor *x);
UM_API um_tensor *um_ceil(um_tensor *x);
UM_API um_tensor *um_round(um_tensor *x);
UM_API um_tensor *um_trunc(um_tensor *x);

/* These make integers float32. */
UM_API um_tensor *um_exp(um_tensor *x);
UM_API um_tensor *um_log(um_tensor *x);
UM_API um_tensor *um_sqrt(um_tensor *x);
UM_API um_tensor *um_rsqrt(um_tensor *x);
UM_API um_tensor *um_reciprocal(um_tensor *x);
UM_API um_tensor *um_sin(um_tensor *x);
UM_API um_tensor *um_cos(um_tensor *x);
UM_API um_tensor *um_tanh(um_tensor *x);
UM_API um_tensor *um_erf(um_tensor *x);
UM_API um_tensor *um_sigmoid(um_tensor *x);
UM_API um_tensor *um_divide(um_tensor *x, um_tensor *y);

/* Integers wrap on overflow. um_floor_divide rounds down and um_remainder has the sign of y;
 * um_trunc_divide rounds towards zero. All three fail on an integer zero. */
UM_API um_tensor *um_add(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_subtract(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_multiply(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_floor_divide(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_trunc_divide(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_remainder(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_pow(um_tensor *x, um_tensor *y);

/* A NaN wins. */
UM_API um_tensor *um_maximum(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_minimum(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_clip(um_tensor *x, um_tensor *low, um_tensor *high);

/* x where the condition is not zero, else y. */
UM_API um_tensor *um_where(um_tensor *condition, um_tensor *x, um_tensor *y);

/* These give bool. */
UM_API um_tensor *um_equal(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_not_equal(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_less_than(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_less_equal(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_greater_than(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_greater_equal(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_isnan(um_tensor *x);
UM_API um_tensor *um_isinf(um_tensor *x);
UM_API um_tensor *um_isfinite(um_tensor *x);
UM_API um_tensor *um_logical_not(um_tensor *x);
UM_API um_tensor *um_logical_and(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_logical_or(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_logical_xor(um_tensor *x, um_tensor *y);

/* Integers and bools only. Shifts are arithmetic; a count outside the width shifts all bits out. */
UM_API um_tensor *um_bitwise_not(um_tensor *x);
UM_API um_tensor *um_bitwise_and(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_bitwise_or(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_bitwise_xor(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_left_shift(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_right_shift(um_tensor *x, um_tensor *y);

/* ---- Views. They share storage with x, and a write through one is differentiable. ---- */

/* One dim may be -1 (inferred), and 0 keeps x's dim. Copies if the strides leave no other way. */
UM_API um_tensor *um_reshape(um_tensor *x, um_ints shape);

/* Merges the axes from `first` to `last`, both included. Copies as um_reshape does. */
UM_API um_tensor *um_flatten(um_tensor *x, int first, int last);

/* Drops those of the axes that have size 1. */
UM_API um_tensor *um_squeeze(um_tensor *x, um_ints axes);
UM_API um_tensor *um_unsqueeze(um_tensor *x, um_ints axes);
UM_API um_tensor *um_transpose(um_tensor *x, um_ints permutation);
UM_API um_tensor *um_swap_axes(um_tensor *x, int first, int second);

/* Broadcasts without copying; -1 keeps a dim. The result cannot be written to. */
UM_API um_tensor *um_expand(um_tensor *x, um_ints shape);

/* Python's x[start:stop:step] and x[index] along one axis. */
UM_API um_tensor *um_slice(um_tensor *x, int axis, int64_t start, int64_t stop, int64_t step);
UM_API um_tensor *um_select(um_tensor *x, int axis, int64_t index);

/* Drops both axes and appends their diagonal. A positive offset is above the main one. */
UM_API um_tensor *um_diagonal(um_tensor *x, int64_t offset, int axis1, int axis2);

/* ---- Copies ---- */

/* A new row-major tensor. Reals go to integers by truncation, and NaN to 0. */
UM_API um_tensor *um_cast(um_tensor *x, um_dtype dtype);
UM_API um_tensor *um_clone(um_tensor *x);

/* x itself if it is row-major already, or if it is not row-sparse. */
UM_API um_tensor *um_contiguous(um_tensor *x);
UM_API um_tensor *um_to_dense(um_tensor *x);

/* Writes `value`, broadcast and cast, over x, and returns x. They may overlap. */
UM_API um_tensor *um_copy_(um_tensor *x, um_tensor *value);

UM_API um_tensor *um_concat(um_tensor *const *parts, int count, int axis);
UM_API um_tensor *um_stack(um_tensor *const *parts, int count, int axis);

/* One part for each size. The sizes that are -1 share the rest equally. */
UM_API bool um_split(um_tensor *x, um_ints sizes, int axis, um_tensor **parts);

/* ---- The diagonal family ---- */

/* A matrix from a vector, with `padding` off the diagonal; or a matrix's diagonal. */
UM_API um_tensor *um_diag(um_tensor *x, int64_t offset, um_tensor *padding);

/* Lays x's last axis on the diagonal of two new axes. */
UM_API um_tensor *um_diag_embed(um_tensor *x, int64_t offset, int axis1, int axis2);
UM_API um_tensor *um_trace(um_tensor *x, int64_t offset, int axis1, int axis2);

/* x with `value`, which has the diagonal's shape, on that diagonal. */
UM_API um_tensor *um_fill_diagonal_tensor(um_tensor *x, um_tensor *value, int64_t offset, int axis1,
                                          int axis2);
UM_API um_tensor *um_fill_diagonal_tensor_(um_tensor *x, um_tensor *value, int64_t offset,
                                           int axis1, int axis2);

/* ---- Indexing by tensors. Indices are checked, and may be negative. ---- */

/* Replaces `axis` by the dims of `index`. */
UM_API um_tensor *um_gather(um_tensor *x, um_tensor *index, int axis);

/* The reverse: x with `updates` written, or added, where um_gather would read. Of two writes to
 * one place, the later stays. */
UM_API um_tensor *um_scatter(um_tensor *x, um_tensor *updates, um_tensor *index, int axis,
                             bool accumulate);

/* The coordinates of the elements that are not zero, as [count, rank]. */
UM_API um_tensor *um_nonzero(um_tensor *x);

/* ---- Reductions. UM_NO_INTS means every axis. ---- */

/* Sums are blocked, and half types accumulate in float32. Integers sum to int64; their mean and
 * product keep the dtype. */
UM_API um_tensor *um_sum(um_tensor *x, um_ints axes, bool keepdim);
UM_API um_tensor *um_mean(um_tensor *x, um_ints axes, bool keepdim);
UM_API um_tensor *um_prod(um_tensor *x, um_ints axes, bool keepdim);

/* A NaN wins. The elements of a tie share the gradient. */
UM_API um_tensor *um_max(um_tensor *x, um_ints axes, bool keepdim);
UM_API um_tensor *um_min(um_tensor *x, um_ints axes, bool keepdim);

/* Likewise, but each element of a tie gets the whole gradient, as in Paddle 1 and 2. */
UM_API um_tensor *um_unshared_max(um_tensor *x, um_ints axes, bool keepdim);
UM_API um_tensor *um_unshared_min(um_tensor *x, um_ints axes, bool keepdim);

UM_API um_tensor *um_all(um_tensor *x, um_ints axes, bool keepdim);
UM_API um_tensor *um_any(um_tensor *x, um_ints axes, bool keepdim);
UM_API um_tensor *um_logsumexp(um_tensor *x, um_ints axes, bool keepdim);

/* The first of a tie, as int64, counted row-major over the reduced axes. */
UM_API um_tensor *um_argmax(um_tensor *x, um_ints axes, bool keepdim);
UM_API um_tensor *um_argmin(um_tensor *x, um_ints axes, bool keepdim);

/* ---- Matrices and networks ---- */

/* NumPy's matmul, after swapping the last two axes of either operand if asked. */
UM_API um_tensor *um_matmul(um_tensor *x, um_tensor *y, bool transpose_x, bool transpose_y);

/* The product of x and y as matrices, whose rows are so many of their leading dims. It has those
 * dims of x, and then the other dims of y. */
UM_API um_tensor *um_flat_matmul(um_tensor *x, um_tensor *y, int64_t x_dims, int64_t y_dims);

/* x [..., in] times weight [in, out], plus bias [out]. */
UM_API um_tensor *um_linear(um_tensor *x, um_tensor *weight, um_tensor *bias);

/* The rows of `table` that `ids` name, with the LoD of ids. The row `padding` (-1 for none) reads
 * as zeros and gets no gradient. With `sparse`, the gradient holds only the rows that were read. */
UM_API um_tensor *um_embedding(um_tensor *ids, um_tensor *table, int64_t padding, bool sparse);

UM_API um_tensor *um_softmax(um_tensor *x, int axis);
UM_API um_tensor *um_log_softmax(um_tensor *x, int axis);

/* The loss of each row of logits [..., classes] against its label in [...]; 0 where the label is
 * `ignored`. */
UM_API um_tensor *um_cross_entropy(um_tensor *logits, um_tensor *labels, int64_t ignored);

/* ---- Ragged batches ---- */

typedef enum {
    UM_POOL_SUM,
    UM_POOL_AVERAGE,
    UM_POOL_SQRT, /* the sum over the root of the length */
    UM_POOL_MAX,
    UM_POOL_MIN,
    UM_POOL_FIRST,
    UM_POOL_LAST,
} um_pool;

/* One row for each sequence of x's innermost level; the outer levels stay. An empty sequence
 * gives `pad_value`. */
UM_API um_tensor *um_sequence_pool(um_tensor *x, um_pool pool, double pad_value);

/* Row i pools the rows of x whose id is i, or is zero if there are none. The ids are sorted. */
UM_API um_tensor *um_segment_pool(um_tensor *x, um_tensor *ids, um_pool pool);

/* ---- Optimizer steps. They update in place, unrecorded, and take row-sparse gradients. ---- */

UM_API bool um_sgd_(um_tensor *parameter, um_tensor *grad, double learning_rate);

/* The moments start as zeros of the parameter's shape, and the powers as one element holding beta1
 * and beta2. All are float64 for a float64 parameter, and float32 otherwise. */
typedef struct {
    um_tensor *moment1, *moment2, *beta1_power, *beta2_power;
} um_adam_state;

typedef struct {
    double learning_rate, beta1, beta2, epsilon;
    bool lazy; /* with a row-sparse gradient, leave the other rows alone */
} um_adam_options;

UM_API bool um_adam_(um_tensor *parameter, um_tensor *grad, um_adam_state state,
                     um_adam_options options);

#endif

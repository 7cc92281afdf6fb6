/* What the op families share with each other and with the folders that build on them. */
#ifndef UM_OPS_OPS_H
#define UM_OPS_OPS_H

#include "core/apply.h"
#include "core/placement.h"
#include "core/tape.h"
#include "ops/elementwise.h"
#include "umiak/autograd.h"
#include "umiak/ops.h"

extern const um_op um_op_alias, um_op_slice, um_op_diagonal, um_op_expand, um_op_copy,
    um_op_view_scatter, um_op_lod_reset, um_op_gather, um_op_scatter;

/* The shape rule of an op whose output is like its first input. */
bool um_infer_same(um_call *call);

/* Whether x has a LoD, and an op that broadcasts it to `shape` leaves its rows as they are. */
static inline bool um_lends_lod(const um_tensor *x, const um_shape *shape)
{
    return x->is.lod && x->shape.rank == shape->rank &&
           um_dims_agree(x->shape.dims[0], shape->dims[0]);
}

/* The LoD of the first such input, or NULL. As in fluid, the others' need not be the same. */
static inline const um_lod *um_first_lod(um_tensor *const *inputs, int count, const um_shape *shape)
{
    for (int i = 0; i < count; i++)
        if (um_lends_lod(inputs[i], shape))
            return inputs[i]->is.lod;
    return NULL;
}

/* Whether an integer attribute will come from a tensor when the program runs. */
static inline bool um_is_late(const um_call *call, int attr)
{
    return call->symbolic && call->attr[attr].integer == UM_LATE;
}

/* Refuses a call on real tensors in which an attribute happens to equal UM_LATE. */
bool um_check_not_late(const um_call *call);

/* Each names the operand in its error. */
bool um_check_kind(const um_tensor *tensor, um_kind kind, const char *role);
bool um_check_rank(const um_tensor *tensor, int least, int most, const char *role);

/* A real floating-point vector of this length. */
bool um_check_vector(const um_tensor *tensor, int64_t length, const char *role);

/* Refuses a complex tensor. */
bool um_check_ordered(const um_tensor *tensor);

/* Refuses a real tensor without a LoD, and says how to attach one. A symbolic tensor passes, since
 * a program may declare no LoD and be fed one. */
bool um_check_ragged(const um_tensor *x, const char *role);

/* Refuses x unless its innermost level cuts its rows as that of `like` does. Both must be ragged.
 */
bool um_check_same_sequences(const um_tensor *x, const char *role, const um_tensor *like,
                             const char *like_role);

/* One level of a LoD as an int64 vector of offsets, of unknown length if the level is unknown or
 * NULL. x->is.lod is the innermost level of x, and ->outer the next. */
um_tensor *um_offsets_of(const um_lod *level);

/* The host tensor that `make` gives for a level, on the thread's device. It is made and uploaded
 * once and kept with the level, so it must not be written, or given to the user. */
um_tensor *um_lod_table(const um_lod *level, um_tensor *(*make)(const um_lod *level));

static inline um_tensor *um_device_offsets(const um_lod *level)
{
    return um_lod_table(level, um_offsets_of);
}

/* um_apply for an op with a fixed number of outputs, which are left in the open frame. */
bool um_apply_framed(const um_op *op, um_tensor *const *inputs, int count, const um_attr *attrs,
                     um_tensor **results);

/* For a gradient op that gives all inputs' gradients at once: applies it on a node's first call,
 * and returns its output number `input`. The op has at most UM_MAX_JOINT outputs. */
um_tensor *um_joint_gradient(const um_vjp *v, int input, const um_op *op, um_tensor *const *inputs,
                             int n_inputs, const um_attr *attrs);

/* Zeros that take no memory. */
um_tensor *um_broadcast_zeros(const um_meta *meta);

/* Sums over the axes along which `shape` was broadcast. */
um_tensor *um_sum_to(um_tensor *x, const um_shape *shape);

/* Sums over all axes but the second. */
um_tensor *um_sum_channels(um_tensor *image);

/* A view with another LoD, or none. */
um_tensor *um_with_lod(um_tensor *x, const um_lod *lod);

/* x with `value` in the place that a view op would show, or everywhere if `view` is NULL. */
um_tensor *um_view_scatter(um_tensor *x, um_tensor *value, const um_op *view, um_ints arguments);

/* Writes elements, and nothing of history. */
bool um_copy_elements(um_tensor *target, um_tensor *source);

/* x, or a copy of it if it has another dtype. */
static inline um_tensor *um_as(um_tensor *x, um_dtype dtype)
{
    return x && x->dtype != dtype ? um_cast(x, dtype) : x;
}

/* A copy that a composition will write to. x may have joined the op from the host. */
static inline um_tensor *um_clone_here(um_tensor *x)
{
    bool is_away = x && um_thread_device && um_device_of(x) != um_thread_device;
    return is_away ? um_to_device(x, um_thread_device) : um_clone(x);
}

/* x as the host can read it with um_data: there, row-major and of this dtype. */
static inline um_tensor *um_readable(um_tensor *x, um_dtype dtype)
{
    return um_contiguous(um_as(um_on_host(x), dtype));
}

/* For a table that the host fills, whichever device is chosen. */
um_tensor *um_host_table(um_ints shape, um_dtype dtype);

/* 0, 1, ... up to a count, in int64. */
static inline um_tensor *um_count_to(um_tensor *count)
{
    return um_arange(um_integer(0), count, um_integer(1), UM_INT64);
}

static inline um_tensor *um_counting(int64_t count)
{
    return um_count_to(um_integer(count));
}

/* The derivative of a complex op enters its gradient conjugated. */
static inline um_tensor *um_conj_if_complex(um_tensor *x)
{
    return x && um_kind_of(x->dtype) == UM_KIND_COMPLEX ? um_conj(x) : x;
}

/* The shape to which gather's and scatter's index tensors broadcast. */
bool um_index_shape(um_tensor *const *indices, int count, um_shape *shape);

/* A matmul as batches of [rows, depth] by [depth, columns]. */
typedef struct {
    um_shape batch;
    int64_t rows, depth, columns;
} um_product;
bool um_product_of(const um_tensor *x, const um_tensor *y, bool transpose_x, bool transpose_y,
                   um_product *product);

#endif

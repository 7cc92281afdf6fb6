/* Ways into um_apply that only the library and the binding need. */
#ifndef UM_CORE_APPLY_H
#define UM_CORE_APPLY_H

#include "core/op.h"

/* An attribute, or one item of a list attribute, whose value is a tensor's one element. */
typedef struct {
    int attr, item; /* item is -1 unless the attribute is a list */
    um_tensor *source;
    bool is_expected; /* the attribute holds a likely value, by which a program declares results */
} um_late;

/* um_apply, with some attributes read from tensors: now, or in a program when it runs. */
bool um_apply_late(const um_op *op, um_tensor *const *inputs, int n_inputs, const um_attr *attrs,
                   const um_late *late, int n_late, um_tensor **outputs);

/* um_apply for an op with one output, which is left in the open frame. */
um_tensor *um_apply_one(const um_op *op, um_tensor *const *inputs, int n_inputs,
                        const um_attr *attrs);

/* Runs the op's composition on the tape, where um_apply would choose its kernel. */
bool um_apply_composed(const um_op *op, um_tensor *const *inputs, int n_inputs,
                       const um_attr *attrs, um_tensor **outputs);

/* Checks a call on real tensors, and runs its kernel straight into one of its inputs. */
bool um_apply_over(um_tensor *target, const um_op *op, um_tensor *const *inputs, int n_inputs,
                   const um_attr *attrs);

/* Refuses to write `result` over `target` unless the shape stays and the dtype's kind is enough. */
bool um_check_overwrites(const um_tensor *target, const um_meta *result);

/* For a kernel: allocates an output whose size it has just found. */
bool um_allocate_output(const um_call *call, int output, int axis, int64_t dim);

#define UM_TENSORS(...) \
    (um_tensor *[]){__VA_ARGS__}, (int)(sizeof((um_tensor *[]){__VA_ARGS__}) / sizeof(um_tensor *))
#define UM_ATTRS(...) ((const um_attr[]){__VA_ARGS__})

#endif

/* Calling any operator through its record. umiak/ops.h has a plain function for most of them. */
#ifndef UMIAK_OP_H
#define UMIAK_OP_H

#include "umiak/tensor.h"

typedef struct um_op um_op;

/* One attribute. The op's signature says which member counts; booleans use `integer`. */
typedef union {
    int64_t integer;
    double real;
    um_dtype dtype;
    um_ints ints;
    const um_op *op;
} um_attr;

/* The op of that name. */
UM_API const um_op *um_op_find(const char *name);

/* The index-th registered op, or NULL past the last. */
UM_API const um_op *um_op_at(int index);

UM_API const char *um_op_name(const um_op *op);

/* The name of the op's index-th attribute, or NULL past the last. */
UM_API const char *um_op_attr_name(const um_op *op, int index);

/* How many tensors um_apply gives for these attributes. */
UM_API int um_op_outputs(const um_op *op, const um_attr *attrs);

/* Runs the op, or appends it to a program if an input is symbolic or one is being built.
 * The caller owns the outputs, and releases each; on failure they are all NULL. */
UM_API bool um_apply(const um_op *op, um_tensor *const *inputs, int n_inputs, const um_attr *attrs,
                     um_tensor **outputs);

/* Runs an op with one output and writes that over inputs[0]. The result must have that tensor's
 * shape, and is cast to its dtype, though never to a lower kind (such as real to integer). */
UM_API bool um_apply_in_place(const um_op *op, um_tensor *const *inputs, int n_inputs,
                              const um_attr *attrs);

#endif

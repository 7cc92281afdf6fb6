/* The op record, and what its functions are given. */
#ifndef UM_CORE_OP_H
#define UM_CORE_OP_H

#include "tensor/tensor.h"
#include "umiak/op.h"

enum { UM_MAX_ATTRS = 8, UM_MAX_KEPT_OUTPUTS = 4, UM_MAX_JOINT = 12, UM_MANY = INT32_MAX };

typedef enum {
    UM_ATTR_INTEGER,
    UM_ATTR_BOOL,
    UM_ATTR_REAL,
    UM_ATTR_DTYPE,
    UM_ATTR_INTS,
    UM_ATTR_OP,
} um_attr_kind;

/* One application of an op. */
typedef struct um_call {
    const um_op *op;
    um_tensor *const *in;
    const um_attr *attr;
    int n_in, n_out;
    bool symbolic; /* dims may be UM_UNKNOWN, attributes UM_LATE, and inputs have no values */

    um_meta *meta;     /* infer fills one for each output; the LoD is borrowed */
    um_layout *layout; /* a view's infer edits the input's layout into the output's */
    bool copies;       /* set by a view's infer when no strides can express the result */

    um_tensor **out;
} um_call;

/* One step of the backward walk. All tensors are real. */
typedef struct {
    um_tensor *grad;                     /* of the first output */
    um_tensor *const *grads;             /* of each output */
    um_tensor *const *in;                /* NULL unless the op keeps it for this gradient */
    um_tensor *out[UM_MAX_KEPT_OUTPUTS]; /* likewise */
    um_tensor **joint;                   /* see um_joint_gradient */
    int n_in, n_out;
    const um_attr *attr;
    const struct um_node *node; /* see um_input_meta */
    unsigned wanted;  /* a bit for each of the first 32 inputs whose gradient will be asked for */
    unsigned reached; /* likewise for the outputs whose gradient is not just zeros */
} um_vjp;

/* Sets of a call's tensors. Inputs from the fourth on count as one, as do outputs from the second.
 */
#define UM_IN(index) (1U << ((index) < 3 ? (index) : 3))
#define UM_OUT(index) ((index) ? 1U << 5 : 1U << 4)
#define UM_INS_FROM(index) (0xFU << (index) & 0xFU)

struct um_op {
    const char *name;
    int inputs, most_inputs; /* most_inputs is 0 if the number is fixed */
    struct {
        const char *name;
        um_attr_kind kind;
    } attrs[UM_MAX_ATTRS];
    int extra_outputs; /* beyond one; UM_MANY for one for each item of the first attribute */

    /* Checks the arguments and describes the outputs. Without it, `compose` is tried on shapes. */
    bool (*infer)(um_call *call);

    /* The op in terms of others, for a device without its kernel, or for lack of a vjp. */
    bool (*compose)(const um_call *call, um_tensor **results);

    /* The gradient of one input. The walk sums it over broadcast axes and casts it. */
    um_tensor *(*vjp)(const um_vjp *v, int input);
    uint8_t keeps[3];  /* what the gradient of the first, second and any later input reads */
    uint8_t constants; /* inputs that get no gradient */

    /* Its vjp is a kernel that has no gradient of its own, so a walk that creates a graph
     * differentiates `compose` instead. Such an op keeps all its inputs. */
    bool fused_gradient;

    uint8_t mutates;    /* inputs that it writes. Such an op has no outputs, and is not recorded */
    uint8_t sparse;     /* inputs that may be row-sparse; others are made dense first */
    bool view;          /* its output shares the storage of its input */
    bool creates;       /* with all its inputs on the host, it still runs on the chosen device */
    bool places;        /* its composition chooses the device of its result */
    bool checks_values; /* in its kernel, which therefore runs even for an empty result */

    /* A clone for testing leaves such an op out, and clears any op's attribute named "training". */
    bool trains;
    const struct um_elementwise *elementwise;

    _Atomic(um_kernel *) *kernels; /* a cache, by kind of device */
};

/* Defines um_op_<name>. */
#define UM_OP(op_name, ...) \
    static _Atomic(um_kernel *) kernels_of_##op_name[UM_DEVICE_KINDS]; \
    const um_op um_op_##op_name = {.name = #op_name, .kernels = kernels_of_##op_name, __VA_ARGS__}

static inline int um_attr_count(const um_op *op)
{
    int count = 0;
    while (count < UM_MAX_ATTRS && op->attrs[count].name)
        count++;
    return count;
}

/* The bytes that a deep copy of the attributes takes, and that copy, made in `space`. */
size_t um_attrs_size(const um_op *op, const um_attr *attrs);
um_attr *um_attrs_copy(const um_op *op, const um_attr *attrs, void *space);

/* Scratch arrays that are on the stack when short. um_free(name##_heap) ends one. */
#define UM_SCRATCH(type, name, count) \
    type name##_stack[8]; \
    void *name##_heap = (count) > 8 ? um_alloc((size_t)(count) * sizeof(type)) : NULL; \
    __typeof__(type) *const name = (count) > 8 ? name##_heap : name##_stack

#endif

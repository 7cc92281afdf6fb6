/* Applying an operator as Paddle's programs name it: by type, slots and named attributes. */
#ifndef UMIAK_PADDLE_H
#define UMIAK_PADDLE_H

#include "umiak/tensor.h"

/* One tensor in a slot, such as "X". A slot that holds a list appears once for each item. */
typedef struct {
    const char *slot;
    um_tensor *tensor;
} um_paddle_tensor;

typedef struct {
    const double *at;
    int64_t count;
} um_reals;

typedef struct {
    const char *name;
    enum {
        UM_PADDLE_INTEGER,
        UM_PADDLE_REAL,
        UM_PADDLE_INTS,
        UM_PADDLE_TEXT,
        UM_PADDLE_REALS,
    } kind;
    union {
        int64_t integer; /* also booleans, blocks, and dtypes by their VarType number */
        double real;
        um_ints ints;
        const char *text;
        um_reals reals;
    };
} um_paddle_attr;

typedef struct {
    const char *type;
    const um_paddle_tensor *inputs;
    int n_inputs;
    const um_paddle_attr *attrs;
    int n_attrs;
} um_paddle_op;

/* Returns the operator's result, and sets *slot to the name of its output slot. An operator, input
 * or attribute that umiak would not honour is refused with UM_UNIMPLEMENTED. */
UM_API um_tensor *um_paddle_apply(const um_paddle_op *op, const char **slot);

/* The same for several results. `outputs` names the slots that are wanted, once for each item, and
 * gets their tensors. One that umiak does not give, such as XShape, gets NULL. A slot of NULL takes
 * the first result that has no other place, and its name. */
UM_API bool um_paddle_apply_into(const um_paddle_op *op, um_paddle_tensor *outputs, int n_outputs);

/* The type of the index-th operator that umiak maps, or NULL past the last. */
UM_API const char *um_paddle_type_at(int index);

/* A dtype's number in Paddle's VarType, which is what files hold. */
UM_API int um_paddle_var_type(um_dtype dtype);

#endif

/* Gradients. An op is recorded on the tape when one of its inputs requires a gradient. */
#ifndef UMIAK_AUTOGRAD_H
#define UMIAK_AUTOGRAD_H

#include "umiak/tensor.h"

/* Paddle's `stop_gradient`, negated. Returns `tensor`. */
UM_API um_tensor *um_set_requires_grad(um_tensor *tensor, bool required);
UM_API bool um_requires_grad(um_tensor *tensor);

/* Turns recording on or off for this thread, and returns what it was. */
UM_API bool um_set_grad_enabled(bool enabled);
UM_API bool um_grad_enabled(void);

/* The same storage, with no history. */
UM_API um_tensor *um_detach(um_tensor *tensor);

/* Makes um_backward store the gradient of a tensor that is not a leaf. */
UM_API bool um_retain_grad(um_tensor *tensor);

/* The same for every result made from now on, in every thread. */
UM_API void um_set_retain_all_grads(bool retain);

enum {
    UM_RETAIN_GRAPH = 1, /* keep the tape, so that it can be walked again */
    UM_CREATE_GRAPH = 2, /* record the walk itself, for higher derivatives */
};

/* Adds the gradient of `root` to each leaf behind it. `seed` is the gradient of root itself;
 * NULL means ones. `flags` may hold UM_RETAIN_GRAPH. */
UM_API bool um_backward(um_tensor *root, um_tensor *seed, int flags);

/* The gradient that um_backward has stored. Fails with UM_NOT_FOUND if there is none. */
UM_API um_tensor *um_grad_of(um_tensor *tensor);

/* Forgets the stored gradient, or makes it read as zeros. Neither touches its elements. */
UM_API void um_clear_grad(um_tensor *tensor, bool to_zero);

/* Replaces the stored gradient. */
UM_API bool um_set_grad(um_tensor *tensor, um_tensor *grad);

typedef struct {
    um_tensor *const *targets;
    um_tensor *const *seeds; /* the targets' own gradients; a NULL list or entry means ones */
    int n_targets;
    um_tensor *const *inputs;
    int n_inputs;
    um_tensor *const *constants; /* no gradient flows through these */
    int n_constants;
    int flags;
} um_grad_query;

/* The gradient of the targets' sum with respect to each input, or NULL for an input that they do
 * not depend on. Stored gradients are left alone. On symbolic tensors it appends to the program. */
UM_API bool um_gradients(const um_grad_query *query, um_tensor **grads);

#endif

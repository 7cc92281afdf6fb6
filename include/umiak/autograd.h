/* Gradients. An op is recorded on the tape when one of its inputs requires a gradient. */
#ifndef UMIAK_AUTOGRAD_H
#define UMIAK_AUTOGRAD_H

#include "umiak/callback.h"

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

/* Lets a walk in any thread use the new values of a leaf that was written after the tape kept it,
 * as by an optimizer's step. By default that is an error. Returns what was set before. */
UM_API bool um_allow_updated_leaves(bool allow);

/* Every gradient stored so far stays readable, but um_backward replaces it rather than add to it.
 */
UM_API void um_expire_grads(void);

enum {
    UM_RETAIN_GRAPH = 1, /* keep the tape, so that it can be walked again */
    UM_CREATE_GRAPH = 2, /* record the walk itself, for higher derivatives */
};

/* Adds the gradient of `root` to each leaf behind it. `seed` is the gradient of root itself;
 * NULL means ones. `flags` may hold UM_RETAIN_GRAPH. */
UM_API bool um_backward(um_tensor *root, um_tensor *seed, int flags);

/* The same for the sum of several roots, in one walk. `seeds` or any of them may be NULL. */
UM_API bool um_backward_all(um_tensor *const *roots, um_tensor *const *seeds, int count, int flags);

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

typedef struct um_hook um_hook;

/* Has each walk call `callback` with the tensor's whole gradient, before it stores that or goes on.
 * Its one output may be a replacement. Hooks run in the order in which they were added, but
 * um_gradients skips those of leaves. The caller releases the result, which leaves the hook on. */
UM_API um_hook *um_hook_add(um_tensor *tensor, um_callback callback);
UM_API void um_hook_release(um_hook *hook);

/* The same for a callback without tensors, which um_backward calls once it has stored the gradient.
 */
UM_API um_hook *um_hook_add_stored(um_tensor *tensor, um_callback callback);

/* For a hook: has the thread's outermost um_backward call this, without tensors, as its last act.
 * If that fails first, the callback is only released. */
UM_API bool um_after_backward(um_callback callback);

/* False if it was removed already. */
UM_API bool um_hook_remove(um_hook *hook);

/* A computation that the caller has done, with its own gradient. `backward` is given each result's
 * gradient, or NULL for zeros, and then the saved tensors with their history. It gives each input's
 * gradient, or NULL. It may walk the tape itself, and is recorded if its walk creates a graph. */
typedef struct {
    um_callback backward;
    um_tensor *const *inputs, *const *results, *const *saved;
    int n_inputs, n_results, n_saved;
} um_custom_op;

/* Gives an output for each result, with the same storage and with this op as its history. */
UM_API bool um_apply_custom(const um_custom_op *op, um_tensor **outputs);

/* `pack` is given each tensor that the tape would keep, and may compress it or move it elsewhere.
 * It sets `unpack` to a callback without inputs, whose one output is that tensor again. */
typedef struct {
    bool (*pack)(void *context, um_tensor *tensor, um_callback *unpack);
    void *context;
} um_packer;

/* Sets this thread's packer, or none if `pack` is NULL, and returns the one before. */
UM_API um_packer um_use_packer(um_packer packer);

#endif

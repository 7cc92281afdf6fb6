/* The user's functions on the tape: hooks, and the gradients of custom ops. */
#ifndef UM_AUTOGRAD_EXTEND_H
#define UM_AUTOGRAD_EXTEND_H

#include "core/tape.h"

/* Lets the hooks of a node's output see, and replace, the reference `*grad`. If `grad` is NULL,
 * runs those that follow the storing instead. */
bool um_run_hooks(const um_node *node, int output, um_tensor **grad);

/* Bracket a walk that stores. The second takes and gives whether all went well. */
void um_begin_backward(void);
bool um_end_backward(bool ok);

extern const um_op um_op_custom;

/* Calls a custom node's function. `grads` are the outputs', or NULL. `results` has room for each of
 * the node's inputs, and gets NULL or a gradient in the open frame. */
bool um_run_custom(um_node *node, um_tensor *const *grads, um_tensor **results);

#endif

/* Adding up the gradients that reach a tensor. */
#ifndef UM_AUTOGRAD_SUM_H
#define UM_AUTOGRAD_SUM_H

#include "core/tape.h"

/* Gives a gradient its tensor's shape, dtype and LoD. */
um_tensor *um_fit_gradient(um_tensor *grad, const um_meta *meta);

/* The same for one that a user's function gave, which must have that shape already. */
um_tensor *um_accept_gradient(um_tensor *grad, const um_meta *meta);

/* Takes over the reference `grad`. */
bool um_add_gradient(um_tensor **sum, um_tensor *grad, bool in_place);

/* A reference to `grad` that shares its elements with nobody, since users write to gradients. */
um_tensor *um_private_gradient(um_tensor *grad);

/* A leaf's gradient adds up over walks. Any other is overwritten, by each version of its tensor. */
bool um_store_gradient(um_cell *cell, um_tensor *grad, bool is_leaf);

/* How often um_expire_grads has been called. */
extern atomic_uint um_grad_round;

#endif

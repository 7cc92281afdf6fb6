/* The backward walk over the tape. */
#ifndef UM_AUTOGRAD_WALK_H
#define UM_AUTOGRAD_WALK_H

#include "umiak/autograd.h"

/* A flag for a program's walk. A leaf's hooks otherwise only see a gradient that is to be stored.
 */
enum { UM_HOOK_LEAVES = 1 << 8 };

/* um_gradients on real tensors. With no `grads`, it stores gradients as um_backward does. */
bool um_walk(const um_grad_query *query, um_tensor **grads);

#endif

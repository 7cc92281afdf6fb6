/* Linear algebra. The conventions are those of umiak/ops.h. */
#ifndef UMIAK_LINALG_H
#define UMIAK_LINALG_H

#include "umiak/tensor.h"

/* The p-th root of the sum of |x|^p over the axes, as a real tensor. p = 0 counts the elements that
 * are not zero, and an infinite p gives the largest or the smallest |x|. Where the norm has no
 * derivative, as at zero, the gradient is 0. */
UM_API um_tensor *um_p_norm(um_tensor *x, double p, um_ints axes, bool keepdim);

#endif

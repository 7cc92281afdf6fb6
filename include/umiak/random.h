/* Draws from distributions whose parameters are tensors. They use the generator that um_seed
 * restarts, and pass no gradient. um_uniform, um_normal and um_randint are in umiak/ops.h. */
#ifndef UMIAK_RANDOM_H
#define UMIAK_RANDOM_H

#include "umiak/tensor.h"

/* One draw for each element, in the parameter's real dtype. A parameter out of range fails. */
UM_API um_tensor *um_bernoulli(um_tensor *probability);
UM_API um_tensor *um_poisson(um_tensor *rate);
UM_API um_tensor *um_standard_gamma(um_tensor *shape);

/* The successes in `count` trials, as int64. The two broadcast. */
UM_API um_tensor *um_binomial(um_tensor *count, um_tensor *probability);

/* `count` int64 indices into the last axis of `weights`, for each of its rows. */
UM_API um_tensor *um_multinomial(um_tensor *weights, int64_t count, bool replacement);

/* 0 to count - 1 in random order, as int64. */
UM_API um_tensor *um_randperm(int64_t count);

#endif

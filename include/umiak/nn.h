/* The layers of neural networks. All take real floating-point tensors.
 *
 * An image is [batch, channels, ...] with one to three further axes, and may have any strides. The
 * images that these functions return have their channels adjacent in memory, as their kernels want
 * them; elementwise ops keep that order. */
#ifndef UMIAK_NN_H
#define UMIAK_NN_H

#include "umiak/tensor.h"

/* How a window slides over an image. Each list has an item for each of its axes, but `padding` has
 * two: before and after. An empty `padding` is Paddle's "SAME", which also undoes the dilation. */
typedef struct {
    um_ints stride, padding, dilation;
    int64_t groups;
} um_conv_options;

/* The weight is [out channels, channels / groups, ...]. `bias` has a value for each out channel. */
UM_API um_tensor *um_conv(um_tensor *x, um_tensor *weight, um_tensor *bias,
                          um_conv_options options);

/* The transpose of um_conv as a linear map of x. The weight is [channels, out channels / groups,
 * ...]. `size` chooses among the results that a stride leaves open; if empty, the smallest. */
UM_API um_tensor *um_conv_transpose(um_tensor *x, um_tensor *weight, um_tensor *bias,
                                    um_conv_options options, um_ints size);

typedef struct {
    um_ints kernel, stride, padding; /* as for a convolution */
    bool ceil_mode;                  /* keeps a last window that runs over the end */
    bool adaptive; /* `kernel` is the result's size, and the windows are fitted to it */
} um_pool_options;

/* If `where` is not NULL it gets each maximum's flat position in its channel, as int32. */
UM_API um_tensor *um_max_pool(um_tensor *x, um_pool_options options, um_tensor **where);

/* With `exclusive`, padding is left out of the count. */
UM_API um_tensor *um_avg_pool(um_tensor *x, um_pool_options options, bool exclusive);

/* A norm's weight and bias, and for batch norm the running statistics. Each is a vector. */
typedef struct {
    um_tensor *weight, *bias, *mean, *variance;
} um_norm_state;

/* Standardises each channel of [batch, channels, ...] by the running statistics, or in training by
 * the batch's own. The running ones then keep the share `momentum`, and take the rest from those.
 */
UM_API um_tensor *um_batch_norm(um_tensor *x, um_norm_state state, double epsilon, bool training,
                                double momentum);

/* Standardises each sample's groups of channels. With a group for each, it is instance norm. */
UM_API um_tensor *um_group_norm(um_tensor *x, um_tensor *weight, um_tensor *bias, int64_t groups,
                                double epsilon);

/* Standardises over the axes from `axis` on. The weight and bias are flat. */
UM_API um_tensor *um_layer_norm(um_tensor *x, um_tensor *weight, um_tensor *bias, int axis,
                                double epsilon);

/* Zeroes elements with probability p, to the nearest 2^-16, and divides the rest by 1 - p. */
UM_API um_tensor *um_dropout(um_tensor *x, double p);

typedef struct {
    double scale, dropout;
    bool causal; /* query i sees the keys up to i */
} um_attention_options;

/* softmax(scale q k^T) v, for each head of [batch, time, heads, width] tensors. The scores are
 * never stored whole. Ragged batches are [rows, heads, width]: each sequence of q attends to that
 * of k and v, and gets zeros if that is empty. Rows without a LoD are one sequence. */
UM_API um_tensor *um_attention(um_tensor *q, um_tensor *k, um_tensor *v,
                               um_attention_options options);

/* The same, with a mask added to the scores. It broadcasts to [batch, heads, queries, keys],
 * where a ragged batch counts the queries and keys of its longest sequences. */
UM_API um_tensor *um_masked_attention(um_tensor *q, um_tensor *k, um_tensor *v, um_tensor *mask,
                                      um_attention_options options);

#endif

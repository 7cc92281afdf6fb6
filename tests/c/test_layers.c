/* Sweeps convolution, pooling, the norms, dropout and attention, forward and backward. */
#include "sweep.h"

static um_tensor *tracked(uint64_t seed, um_ints shape)
{
    um_seed(seed);
    um_tensor *x = um_cast(um_randint(shape, -2, 3, UM_INT64), pass.dtype);
    if (pass.layout != ROW_MAJOR && shape.count > 2)
        x = um_swap_axes(um_clone(um_swap_axes(x, 1, -1)), 1, -1);
    return um_set_requires_grad(um_detach(x), true);
}

static void observe_both_ways(um_tensor *y, um_tensor *x, um_tensor *other)
{
    OBSERVE(y);
    um_tensor *loss = um_multiply(y, um_detach(um_sign(um_add(y, um_number(0.3141)))));
    OBSERVE(gradient(loss, x, UM_RETAIN_GRAPH));
    OBSERVE(gradient(loss, other, UM_RETAIN_GRAPH));
}

static void convolutions(um_tensor *x, int64_t channels, int64_t groups)
{
    um_conv_options options = {UM_INTS(2, 1), UM_INTS(1, 2, 2, 1), UM_INTS(1, 2), groups};
    um_tensor *weight = tracked(2, UM_INTS(channels, channels / groups, 3, 2));
    um_tensor *bias = tracked(3, UM_INTS(channels));
    observe_both_ways(um_conv(x, weight, bias, options), x, weight);
    options.padding = UM_INTS(1, 0, 0, 1);
    observe_both_ways(um_conv_transpose(x, weight, bias, options, UM_NO_INTS), x, weight);
}

static void call_layers(void)
{
    if (pass.dtype != UM_FLOAT32 && pass.dtype != UM_FLOAT64) {
        um_tensor *x = operand(1, 0, 2);
        OBSERVE(um_dropout(x, 1));
        return;
    }
    int64_t channels = pass.columns % 40, width = pass.rows;
    um_tensor *x = tracked(1, UM_INTS(2, channels, 3, width)),
              *scale = tracked(4, UM_INTS(channels));
    convolutions(x, channels, 1);
    convolutions(x, channels, channels);

    um_pool_options windows = {UM_INTS(2, 3), UM_INTS(2, 2), UM_INTS(1, 1, 1, 1),
                               .ceil_mode = true};
    um_tensor *where;
    OBSERVE(gradient(um_max_pool(x, windows, &where), x, 0));
    OBSERVE(where);
    observe_both_ways(um_avg_pool(x, windows, true), x, x);

    um_norm_state state = {scale, scale, um_zeros(UM_INTS(channels), pass.dtype),
                           um_full(UM_INTS(channels), um_integer(1), pass.dtype)};
    observe_both_ways(um_batch_norm(x, state, 0.1, true, 0.5), x, scale);
    observe_both_ways(um_batch_norm(x, state, 0.1, false, 0.5), x, scale);
    observe_both_ways(um_group_norm(x, scale, scale, 1, 0.1), x, scale);
    observe_both_ways(um_layer_norm(um_swap_axes(x, 1, 3), scale, scale, 3, 0.1), x, scale);

    um_tensor *heads = um_transpose(x, UM_INTS(0, 3, 2, 1)), *mask = tracked(5, UM_INTS(width));
    observe_both_ways(um_dropout(x, 0.5), x, x);
    observe_both_ways(
        um_masked_attention(heads, heads, heads, mask, (um_attention_options){0.1, 0.25, true}), x,
        mask);
}

int main(void)
{
    return sweep_all(call_layers);
}

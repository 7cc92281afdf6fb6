/* Sweeps attention over ragged batches, in which a sequence may lack queries, keys or both. */
#include "sweep.h"

/* [rows, heads, width], in four sequences that end at these quarters of the rows. */
static um_tensor *batch(uint64_t seed, int64_t first, int64_t second, int64_t third)
{
    int64_t rows = pass.rows;
    um_tensor *x = um_unsqueeze(operand(seed, -2, 3), UM_INTS(1));
    x = um_expand(x, UM_INTS(rows, 2, pass.columns));
    um_ints offsets = UM_INTS(0, rows * first / 4, rows * second / 4, rows * third / 4, rows);
    return um_set_requires_grad(um_detach(um_ragged_from_offsets(x, &offsets, 1)), true);
}

static int64_t longest(um_tensor *x)
{
    um_ints offsets = um_lod_offsets(x, 0);
    int64_t most = 0;
    for (int64_t i = 1; i < offsets.count; i++)
        if (offsets.at[i] - offsets.at[i - 1] > most)
            most = offsets.at[i] - offsets.at[i - 1];
    return most;
}

static void attend(um_tensor *q, um_tensor *k, bool causal)
{
    um_tensor *mask = um_zeros(UM_INTS(longest(q), longest(k)), pass.dtype);
    mask = um_set_requires_grad(mask, true);
    um_tensor *result =
        um_masked_attention(q, k, k, mask, (um_attention_options){0.02, 0.25, causal});
    OBSERVE(result);
    if (!result)
        return;
    OBSERVE(gradient(result, q, UM_RETAIN_GRAPH));
    OBSERVE(gradient(result, k, UM_RETAIN_GRAPH));
    OBSERVE(gradient(result, mask, UM_RETAIN_GRAPH));
    OBSERVE(um_level_offsets(result, -1));
}

static void call_attention(void)
{
    attend(batch(1, 0, 3, 3), batch(2, 0, 3, 3), true);
    attend(batch(1, 0, 1, 1), batch(2, 1, 1, 1), false);
}

int main(void)
{
    return sweep_all(call_attention);
}

/* Sweeps the ops on ragged batches, and runs them out of memory. */
#include "exhaust.h"
#include "sweep.h"

/* Two groups of three sequences in all, the second of which is empty. */
static um_tensor *nested(um_tensor *x, int64_t rows)
{
    return um_ragged(x, (um_ints[]){UM_INTS(2, 1), UM_INTS(rows / 3, 0, rows - rows / 3)}, 2);
}

static void call_everything(void)
{
    int64_t rows = pass.rows, width = pass.columns;
    bool is_real = pass.dtype >= UM_FLOAT16 && pass.dtype <= UM_FLOAT64;
    um_tensor *table = um_set_requires_grad(operand(1, -3, 4), is_real), *lengths;
    um_tensor *x = nested(table, rows), *y = operand(2, 0, 2), *row = um_select(y, 0, 0);
    um_tensor *ids = nested(um_cast(um_select(operand(3, 0, 2), 1, 0), UM_INT32), rows);
    ids = um_remainder(ids, um_integer(width < rows ? width : rows));
    um_tensor *three = um_expand(um_slice(table, 0, 0, 1, 1), UM_INTS(3, width));
    um_tensor *padded = um_sequence_pad(x, row, -1, &lengths);
    um_tensor *weight = um_swap_axes(um_concat(LIST(three, three), 2, 1), 0, 1);
    um_patches patches = {UM_INTS(2, 1), UM_INTS(1, 2), UM_INTS(1, 0, 0, 1), UM_INTS(1, 1)};
    um_tensor *results[] = {
        padded,
        um_sequence_unpad(padded, lengths),
        um_sequence_reverse(x),
        um_sequence_concat(LIST(x, nested(y, rows)), 2),
        um_sequence_slice(x, INDICES(0, 0, rows > 1), INDICES(0, 0, 1)),
        um_sequence_expand(x, um_ragged(VECTOR(0, 0, 0), &UM_INTS(0, 1, 2), 1), -1),
        um_sequence_expand_as(three, x),
        um_sequence_reshape(x, 1),
        um_sequence_scatter(three, ids, um_select(x, 1, 0)),
        um_lod_from(x, um_full(UM_INTS(rows), um_integer(1), UM_INT32), true),
        um_image_to_sequences(um_unsqueeze(table, UM_INTS(0, 1)), patches),
        um_sized_image_to_sequences(um_unsqueeze(table, UM_INTS(0, 1)), patches,
                                    um_full(UM_INTS(1, 2), um_integer(2), UM_INT32), UM_INTS(2, 2)),
    };
    for (int i = 0; i < COUNT(results); i++) {
        CHECK(results[i]);
        OBSERVE(results[i]);
        if (is_real)
            OBSERVE(gradient(results[i], table, UM_RETAIN_GRAPH));
    }
    OBSERVE(um_sequence_erase(ids, UM_INTS(1)));
    OBSERVE(um_sequence_enumerate(ids, 3, -1));
    OBSERVE(um_sequence_softmax(x));
    OBSERVE(um_sequence_conv(x, weight, um_select(three, 1, 0), -1, 2));
    OBSERVE(um_row_conv(x, three));
    for (um_pool pool = UM_POOL_SUM; pool <= UM_POOL_MAX; pool++) {
        OBSERVE(um_embedding_pool(ids, table, 0, false, pool));
        OBSERVE(gradient(um_embedding_pool(ids, table, 0, pool % 2, pool), table, 0));
    }
}

static um_tensor *moves(void)
{
    um_tensor *table = leaf(ramp(UM_INTS(4, 2))), *x = nested(table, 4), *lengths;
    um_tensor *y = um_sequence_reverse(um_sequence_concat(LIST(x, x), 2));
    y = um_sequence_slice(y, INDICES(1, 0, 2), INDICES(1, 0, 3));
    y = um_sequence_pad(um_sequence_reshape(um_sequence_expand(y, x, -1), 1), um_integer(1), -1,
                        &lengths);
    y = um_lod_from(um_sequence_unpad(y, lengths), INDICES(19, 1), false);
    return gradient(um_square(um_sequence_softmax(y)), table, 0);
}

static um_tensor *sums(void)
{
    um_tensor *table = leaf(ramp(UM_INTS(4, 2)));
    um_tensor *ids = um_sequence_erase(nested(INDICES(1, 3, 0, 1), 4), UM_INTS(3));
    um_tensor *bags =
        um_embedding_pool(um_sequence_enumerate(ids, 2, 0), table, 0, true, UM_POOL_SQRT);
    um_tensor *y = um_row_conv(um_sequence_expand_as(um_select(bags, 1, 0), ids), table);
    y = um_sequence_conv(y, table, VECTOR(1, 2), -1, 2);
    y = um_sequence_scatter(bags, ids, um_select(y, 1, 0));
    um_patches patches = {UM_INTS(1, 1), UM_INTS(1, 1), UM_INTS(0, 0, 0, 0), UM_INTS(1, 1)};
    um_tensor *sizes = um_full(UM_INTS(3, 2), um_integer(1), UM_INT64);
    y = um_sized_image_to_sequences(um_unsqueeze(y, UM_INTS(1)), patches, sizes, UM_INTS(1, 1));
    return gradient(y, table, 0);
}

int main(void)
{
    RUN(fail_each_allocation(moves));
    RUN(fail_each_allocation(sums));
    return sweep_all(call_everything);
}

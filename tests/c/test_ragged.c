/* LoDs, and pooling over them, on the CPU and on an accelerator. */
#include "check.h"

static bool has_offsets(um_tensor *x, int level, um_ints offsets)
{
    return x && same_ints(um_lod_offsets(x, level), offsets);
}

static void each_row_gets_the_gradient_of_its_sequence(um_ints offsets)
{
    enum { WIDTH = 128 };
    int64_t sequences = offsets.count - 1, rows = offsets.at[sequences];
    um_tensor *x =
        leaf(um_ragged_from_offsets(um_zeros(UM_INTS(rows, WIDTH), UM_FLOAT32), &offsets, 1));
    um_tensor *seed = um_cast(ramp(UM_INTS(sequences, WIDTH)), UM_FLOAT32);
    CHECK(um_backward(um_sequence_pool(x, UM_POOL_SUM, 0), seed, 0));
    um_tensor *grad = um_grad_of(x);
    CHECK(has_shape(grad, UM_INTS(rows, WIDTH)) && um_tensor_device(grad) == um_get_device());
    CHECK(has_offsets(grad, 0, offsets) && um_lod_levels(grad) == 1);
    for (int64_t sequence = 0; sequence < sequences; sequence++)
        for (int64_t row = offsets.at[sequence]; row < offsets.at[sequence + 1]; row++)
            CHECK(close_to(um_select(grad, 0, row), um_select(seed, 0, sequence), 0));
}

/* Pools [1, 5, 5, 3], [] and [7], and sends back the gradients 4, 100 and 2. */
static void check_pool(um_pool pool, um_tensor *pooled, um_tensor *grad)
{
    um_tensor *x = leaf(um_ragged(VECTOR(1, 5, 5, 3, 7), &UM_INTS(4, 0, 1), 1));
    um_tensor *y = um_sequence_pool(x, pool, -1);
    CHECK(close_to(y, pooled, 0));
    CHECK(um_backward(y, VECTOR(4, 100, 2), 0));
    CHECK(close_to(um_grad_of(x), grad, 0));
    CHECK(has_offsets(um_grad_of(x), 0, UM_INTS(0, 4, 4, 5)));
}

static void every_pool(void)
{
    check_pool(UM_POOL_SUM, VECTOR(14, -1, 7), VECTOR(4, 4, 4, 4, 2));
    check_pool(UM_POOL_AVERAGE, VECTOR(3.5, -1, 7), VECTOR(1, 1, 1, 1, 2));
    check_pool(UM_POOL_SQRT, VECTOR(7, -1, 7), VECTOR(2, 2, 2, 2, 2));
    check_pool(UM_POOL_MAX, VECTOR(5, -1, 7), VECTOR(0, 4, 0, 0, 2));
    check_pool(UM_POOL_MIN, VECTOR(1, -1, 7), VECTOR(4, 0, 0, 0, 2));
    check_pool(UM_POOL_FIRST, VECTOR(1, -1, 7), VECTOR(4, 0, 0, 0, 2));
    check_pool(UM_POOL_LAST, VECTOR(3, -1, 7), VECTOR(0, 0, 0, 4, 2));
}

static void pooling_peels_one_level(void)
{
    um_tensor *words = um_ragged(ramp(UM_INTS(6)), (um_ints[]){UM_INTS(2, 1), UM_INTS(1, 2, 3)}, 2);
    CHECK(has_offsets(words, 0, UM_INTS(0, 2, 3)) && has_offsets(words, 1, UM_INTS(0, 1, 3, 6)));
    um_tensor *sentences = um_sequence_pool(words, UM_POOL_SUM, 0);
    CHECK_VALUES(sentences, 0, 3, 12);
    CHECK(has_offsets(sentences, 0, UM_INTS(0, 2, 3)));
    um_tensor *documents = um_sequence_pool(sentences, UM_POOL_SUM, 0);
    CHECK_VALUES(documents, 3, 12);
    CHECK(documents && um_lod_levels(documents) == 0);
}

static void ops_that_keep_rows_keep_the_lod(void)
{
    um_tensor *ids = um_ragged(INDICES(2, 0, 1), &UM_INTS(1, 2), 1);
    um_tensor *rows = um_tanh(um_embedding(ids, ramp(UM_INTS(3, 2)), -1, false));
    rows = um_softmax(um_linear(rows, ramp(UM_INTS(2, 3)), ramp(UM_INTS(3))), -1);
    CHECK(has_offsets(rows, 0, UM_INTS(0, 1, 3)));
    CHECK(um_lod_levels(um_swap_axes(rows, 0, 1)) == 0);
    CHECK(um_lod_levels(um_sum(rows, UM_INTS(0), false)) == 0);
}

static void segments_by_id(void)
{
    um_tensor *x = leaf(VECTOR(5, 5, 2)), *y = um_segment_pool(x, INDICES(0, 0, 2), UM_POOL_MAX);
    CHECK_VALUES(y, 5, 0, 2);
    CHECK_VALUES(gradient(y, x, 0), 1, 1, 1);
}

static void sum_pools_on(const char *device)
{
    um_device_counts before = um_get_device_counts();
    if (!CHECK(um_set_device(um_device_open(device))))
        return;
    each_row_gets_the_gradient_of_its_sequence(UM_INTS(0, 10));
    each_row_gets_the_gradient_of_its_sequence(UM_INTS(0, 2, 7, 10));
    um_device_counts after = um_get_device_counts();
    CHECK((after.launches > before.launches) == (strcmp(device, "cpu") != 0));
    CHECK(after.fallbacks == before.fallbacks);
    CHECK(um_set_device(um_device_open("cpu")));
}

int main(void)
{
    RUN(sum_pools_on("cpu"));
    const char *accelerator = test_device();
    if (accelerator)
        RUN(sum_pools_on(accelerator));
    RUN(every_pool());
    RUN(pooling_peels_one_level());
    RUN(ops_that_keep_rows_keep_the_lod());
    RUN(segments_by_id());
    return failures != 0;
}

/* Tensors, views and frames. */
#include "check.h"

static void every_dtype_round_trips(void)
{
    for (um_dtype dtype = 0; dtype < UM_DTYPE_COUNT; dtype++) {
        char bytes[3 * 16];
        CHECK(um_read(um_cast(VECTOR(1, 0, 1), dtype), bytes, 3 * um_dtype_size(dtype)));
        um_tensor *x = um_from_data(dtype, UM_INTS(3), bytes);
        CHECK(x && um_dtype_of(x) == dtype);
        CHECK_VALUES(x, 1, 0, 1);
    }
    CHECK(um_dtype_name(UM_DTYPE_COUNT) == NULL);
}

static void zero_dims_and_no_elements(void)
{
    um_tensor *scalar = um_from_data(UM_FLOAT32, UM_NO_INTS, &(float){2.5f});
    CHECK(has_shape(um_add(scalar, scalar), UM_NO_INTS));
    CHECK_VALUES(um_add(scalar, scalar), 5);
    um_tensor *empty = um_from_data(UM_FLOAT32, UM_INTS(0, 3), NULL);
    CHECK(has_shape(um_exp(empty), UM_INTS(0, 3)));
    CHECK_VALUES(um_sum(empty, UM_INTS(0), false), 0, 0, 0);
    CHECK(um_read(empty, NULL, 0));
}

static void plain_numbers_yield(void)
{
    um_tensor *half = um_zeros(UM_INTS(2), UM_FLOAT16), *bytes = um_zeros(UM_INTS(2), UM_INT8);
    CHECK(um_dtype_of(um_add(half, um_number(1))) == UM_FLOAT16);
    CHECK(um_dtype_of(um_add(bytes, um_integer(1))) == UM_INT8);
    CHECK(um_dtype_of(um_add(bytes, um_number(1))) == UM_FLOAT32);
}

static void views_share_storage(void)
{
    um_tensor *x = ramp(UM_INTS(2, 3)), *turned = um_swap_axes(x, 0, 1);
    CHECK(same_ints(um_strides_of(turned), UM_INTS(1, 3)));
    CHECK_VALUES(turned, 0, 3, 1, 4, 2, 5);
    CHECK_VALUES(um_slice(x, 1, -1, INT64_MIN, -2), 2, 0, 5, 3);
    CHECK(um_copy_(um_select(turned, 0, -1), um_integer(9)));
    CHECK_VALUES(x, 0, 1, 9, 3, 4, 9);
    CHECK(um_contiguous(x) == x && um_contiguous(turned) != turned);

    /* No strides flatten a transposed matrix, so this writes to a copy. */
    CHECK(um_copy_(um_flatten(turned, 0, 1), um_integer(0)));
    CHECK_VALUES(x, 0, 1, 9, 3, 4, 9);
}

static void overlapping_writes_read_first(void)
{
    um_tensor *x = ramp(UM_INTS(5));
    CHECK(um_copy_(um_slice(x, 0, 1, 5, 1), um_slice(x, 0, 0, 4, 1)));
    CHECK_VALUES(x, 0, 0, 1, 2, 3);
    um_tensor *square = ramp(UM_INTS(2, 2));
    CHECK(um_apply_in_place(um_op_find("add"), LIST(square, um_swap_axes(square, 0, 1)), 2, NULL));
    CHECK_VALUES(square, 0, 3, 3, 6);
}

static void a_retained_view_outlives_its_frame(void)
{
    um_frame frame = um_frame_open();
    um_tensor *row = um_retain(um_select(ramp(UM_INTS(100, 2)), 0, 7));
    um_frame_close(frame);
    CHECK_VALUES(row, 14, 15);
    um_release(row);
}

static void frames_nest_and_grow(void)
{
    um_tensor *outer = VECTOR(1);
    for (int round = 0; round < 2; round++) {
        um_frame frame = um_frame_open();
        um_tensor *sum = outer;
        for (int i = 0; i < 1000; i++)
            sum = um_add(sum, outer);
        CHECK_VALUES(sum, 1001);
        um_frame_close(frame);
        CHECK(um_frame_open() == frame);
    }
}

static void apply_gives_owned_results(void)
{
    um_tensor *x = ramp(UM_INTS(4)), *sum;
    um_frame frame = um_frame_open();
    CHECK(um_apply(um_op_find("add"), LIST(x, x), 2, NULL, &sum));
    um_frame_close(frame);
    CHECK_VALUES(sum, 0, 2, 4, 6);
    um_release(sum);
    for (int i = 0; um_op_at(i); i++)
        CHECK(um_op_find(um_op_name(um_op_at(i))) == um_op_at(i));
}

int main(void)
{
    RUN(every_dtype_round_trips());
    RUN(zero_dims_and_no_elements());
    RUN(plain_numbers_yield());
    RUN(views_share_storage());
    RUN(overlapping_writes_read_first());
    RUN(a_retained_view_outlives_its_frame());
    RUN(frames_nest_and_grow());
    RUN(apply_gives_owned_results());
    return failures != 0;
}

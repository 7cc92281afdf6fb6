/* Bad arguments give an error that names the op and the values. */
#include "check.h"

#define CHECK_INVALID(call, text) CHECK_FAILS(call, UM_INVALID_ARGUMENT, text)

static um_tensor *mistake(void)
{
    return um_add(ramp(UM_INTS(2)), ramp(UM_INTS(3)));
}

static bool kept_the_mistake(void)
{
    return strcmp(um_error_message(), "add: the shapes [2] and [3] do not broadcast") == 0;
}

#define CHECK_KEEPS(call) CHECK((um_error_clear(), !(call) && kept_the_mistake()))

static void null_operands_keep_the_first_error(void)
{
    um_tensor *x = ramp(UM_INTS(2, 2)), *parts[2];
    double value;
    CHECK_KEEPS(um_item(total(um_matmul(x, um_tanh(mistake()), false, false)), &value));
    CHECK_KEEPS(um_swap_axes(mistake(), 0, 1));
    CHECK_KEEPS(um_concat(LIST(x, mistake()), 2, 0));
    CHECK_KEEPS(um_split(mistake(), UM_INTS(1, 1), 0, parts));
    CHECK_KEEPS(um_copy_(x, mistake()));
    CHECK_KEEPS(um_contiguous(mistake()));
    CHECK_KEEPS(um_full(UM_INTS(2), mistake(), UM_FLOAT32));
    CHECK_KEEPS(um_full_like(mistake(), x, UM_FLOAT32));
    CHECK_KEEPS(um_arange(mistake(), x, x, UM_FLOAT32));
    CHECK_KEEPS(um_linear(x, x, mistake()));
    CHECK_KEEPS(um_ragged(mistake(), &UM_INTS(2), 1));
    CHECK_KEEPS(um_fill_diagonal_tensor_(mistake(), x, 0, 0, 1));
    CHECK_KEEPS(um_backward(mistake(), NULL, 0));
    CHECK_KEEPS(um_grad_of(um_set_requires_grad(um_detach(mistake()), true)));
    CHECK_KEEPS(um_sgd_(x, mistake(), 0.1));
    CHECK_INVALID(um_exp(NULL), "NULL");
    um_error_clear();
    CHECK(um_error_status() == UM_OK && !*um_error_message());
}

static void missing_lists(void)
{
    um_program *program = um_program_new();
    um_tensor *x = um_program_input(program, "x", UM_FLOAT64, UM_INTS(1), 0), *result;
    um_ints missing = {NULL, 2};
    CHECK_INVALID(um_from_data(UM_INT8, missing, ""), "NULL");
    CHECK_INVALID(um_reshape(x, missing), "NULL");
    CHECK_INVALID(um_run(program, NULL, NULL, NULL, 1, &result), "NULL");
    CHECK_INVALID(um_run(program, NULL, NULL, &x, 1, NULL), "NULL");
    CHECK_INVALID(um_run(program, NULL, NULL, &x, -1, &result), "-1");
    CHECK_INVALID(um_gradients(&(um_grad_query){.n_targets = 1}, &result), "NULL");
    CHECK_INVALID(um_gradients(&(um_grad_query){&x, .n_targets = 1, .n_inputs = -1}, &result),
                  "-1");
    CHECK(um_cond_begin(program, x));
    CHECK_INVALID(um_cond_else(program, NULL, 1), "NULL");
    um_cond_abandon(program);
    um_program_release(program);
}

static void shapes_and_axes(void)
{
    um_tensor *x = ramp(UM_INTS(2, 3)), *parts[2];
    CHECK_INVALID(um_reshape(x, UM_INTS(4, -1)), "reshape: the shape [2, 3] cannot become [4, -1]");
    CHECK_INVALID(um_matmul(x, x, false, false), "matmul: ");
    CHECK(strstr(um_error_message(), "[2, 3]"));
    CHECK_INVALID(um_concat(LIST(x, ramp(UM_INTS(2, 4))), 2, 0), "[2, 4]");
    CHECK_INVALID(um_split(x, UM_INTS(1, 1), 1, parts), "[1, 1]");
    CHECK_INVALID(um_zeros(UM_INTS(2, -3), UM_FLOAT32), "[2, -3]");
    CHECK_INVALID(um_zeros(UM_INTS(1, 1, 1, 1, 1, 1, 1, 1, 1, 1), UM_INT8), "9 dims, not 10");
    CHECK_INVALID(um_sum(x, UM_INTS(2), false), "sum: axis 2 is out of range for 2 dims");
    CHECK_INVALID(um_softmax(x, -3), "softmax: axis -3");
    CHECK_INVALID(um_transpose(x, UM_INTS(0, 0)), "transpose: the axes [0, 0]");
    CHECK_INVALID(um_slice(x, 0, 0, 1, 0), "slice: the step cannot be 0");
    CHECK_INVALID(um_copy_(um_expand(x, UM_INTS(2, 2, 3)), x), "copy_: the target repeats");
    CHECK_INVALID(um_read(x, parts, 1), "48 bytes, not 1");
}

static void dtypes(void)
{
    um_tensor *x = ramp(UM_INTS(2)), *integers = INDICES(1, 2);
    CHECK_FAILS(um_bitwise_not(x), UM_INVALID_TYPE, "float64");
    CHECK_FAILS(um_gather(x, x, 0), UM_INVALID_TYPE, "gather: ");
    CHECK_FAILS(um_apply_in_place(um_op_find("add"), LIST(integers, x), 2, NULL), UM_INVALID_TYPE,
                "add: a result of dtype float64 cannot be written over int64");
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
    CHECK(!um_cast(x, (um_dtype)99) && strstr(um_error_message(), "99"));
    CHECK(!um_floor_divide(integers, um_integer(0)) && strstr(um_error_message(), "floor_divide"));
}

static void indices(void)
{
    um_tensor *x = ramp(UM_INTS(2, 3));
    CHECK_FAILS(um_select(x, 1, 3), UM_OUT_OF_RANGE, "select: index 3 is out of range for axis 1");
    CHECK_FAILS(um_gather(x, INDICES(0, -7), 0), UM_OUT_OF_RANGE, "-7");
    CHECK_FAILS(um_scatter(x, um_integer(0), INDICES(41), 1, false), UM_OUT_OF_RANGE, "41");
    CHECK_INVALID(um_embedding(INDICES(17), x, -1, false), "embedding: the id 17");
    CHECK_FAILS(um_cross_entropy(x, INDICES(0, 55), -1), UM_OUT_OF_RANGE, "55");
}

static void lods(void)
{
    um_tensor *x = ramp(UM_INTS(4, 2));
    CHECK_INVALID(um_ragged_from_offsets(x, &UM_INTS(1, 4), 1), "[1, 4] do not start at 0");
    CHECK_INVALID(um_ragged_from_offsets(x, &UM_INTS(0, 3, 2, 4), 1), "decreases from 3 to 2");
    CHECK_INVALID(um_ragged(x, &UM_INTS(2, 3), 1), "cover 5 items, but there are 4");
    CHECK_INVALID(um_ragged(x, &UM_INTS(5, -1), 1), "the length -1");
    CHECK_INVALID(um_ragged(x, &UM_INTS(INT64_MAX, INT64_MAX, 6), 1), "9223372036854775807");
    CHECK_INVALID(um_ragged(x, ((um_ints[]){UM_INTS(3), UM_INTS(2, 2)}), 2), "cover 3 items");
    CHECK_INVALID(um_sequence_pool(x, UM_POOL_SUM, 0), "sequence_pool: the input of shape [4, 2]");
    CHECK_INVALID(um_segment_pool(x, INDICES(0, 2, 1, 2), UM_POOL_SUM), "segment_pool: ");
}

static void sizes_that_overflow(void)
{
    int64_t big = INT64_C(1) << 40;
    um_tensor *column = um_expand(VECTOR(1), UM_INTS(big, 1));
    CHECK_INVALID(um_empty(UM_INTS(big, big), UM_INT8), "[1099511627776, 1099511627776] overflows");
    CHECK_INVALID(um_empty(UM_INTS(big, 0, big), UM_INT8), "overflows");
    CHECK_INVALID(um_add(column, um_swap_axes(column, 0, 1)), "add: the size of the shape");
    CHECK_INVALID(um_matmul(column, column, false, true), "matmul: the size of the shape");
    CHECK_INVALID(um_diag(VECTOR(1), INT64_MAX, um_integer(0)), "overflows");
    CHECK_INVALID(um_eye(INT64_MAX, 2, UM_FLOAT32), "overflows");
    CHECK_FAILS(um_empty(UM_INTS(big, 1 << 17), UM_INT8), UM_RESOURCE_EXHAUSTED, "131072]");
}

static void settings(void)
{
    CHECK_INVALID(um_set_num_threads(0), "not 0");
    CHECK_INVALID(um_set_instruction_set("mmx"), "'mmx'");
    CHECK_FAILS(um_op_find("frobnicate"), UM_NOT_FOUND, "frobnicate");
    CHECK(strcmp(um_status_name(UM_OUT_OF_RANGE), "OutOfRange") == 0);
}

int main(void)
{
    RUN(null_operands_keep_the_first_error());
    RUN(missing_lists());
    RUN(shapes_and_axes());
    RUN(dtypes());
    RUN(indices());
    RUN(lods());
    RUN(sizes_that_overflow());
    RUN(settings());
    return failures != 0;
}

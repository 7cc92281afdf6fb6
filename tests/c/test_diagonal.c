/* The diagonal family. */
#include "check.h"

static void reading(void)
{
    um_tensor *x = ramp(UM_INTS(3, 4));
    CHECK_VALUES(um_diagonal(x, 0, 0, 1), 0, 5, 10);
    CHECK_VALUES(um_diagonal(x, 2, 0, 1), 2, 7);
    CHECK_VALUES(um_diagonal(x, 1, 1, 0), 4, 9);
    CHECK_VALUES(um_diag(x, -2, um_integer(0)), 8);
    CHECK_VALUES(um_trace(x, 1, 0, 1), 18);
    CHECK_VALUES(um_diagonal(ramp(UM_INTS(2, 3, 2)), 0, 0, 2), 0, 7, 2, 9, 4, 11);
    CHECK(has_shape(um_diagonal(x, INT64_MAX, 0, 1), UM_INTS(0)));
    CHECK_VALUES(um_trace(x, -9, 0, 1), 0);
    CHECK_FAILS(um_diagonal(x, 0, 1, -1), UM_INVALID_ARGUMENT, "both are 1");
}

static void embedding(void)
{
    CHECK_VALUES(um_diag(VECTOR(1, 2), 1, um_integer(8)), 8, 1, 8, 8, 8, 2, 8, 8, 8);
    CHECK_VALUES(um_diag_embed(VECTOR(1, 2), -1, -2, -1), 0, 0, 0, 1, 0, 0, 0, 2, 0);
    um_tensor *x = ramp(UM_INTS(2, 3)), *embedded = um_diag_embed(x, 1, 2, 0);
    CHECK(has_shape(embedded, UM_INTS(4, 2, 4)));
    CHECK(close_to(um_diagonal(embedded, 1, 2, 0), x, 0));
    CHECK_VALUES(total(embedded), 15);
}

static void filling(void)
{
    um_tensor *x = um_zeros(UM_INTS(2, 3), UM_INT32);
    CHECK_VALUES(um_fill_diagonal_tensor(x, INDICES(1, 2), 1, 0, 1), 0, 1, 0, 0, 0, 2);
    CHECK_VALUES(x, 0, 0, 0, 0, 0, 0);
    CHECK(um_fill_diagonal_tensor_(x, INDICES(3, 4), 0, 0, 1) == x);
    CHECK_VALUES(x, 3, 0, 0, 0, 4, 0);
    CHECK_FAILS(um_fill_diagonal_tensor_(x, INDICES(1, 2, 3), 0, 0, 1), UM_INVALID_ARGUMENT,
                "[3] does not broadcast to [2]");
}

static void gradients_of_filling(um_tensor *(*fill)(um_tensor *, um_tensor *, int64_t, int, int))
{
    um_tensor *x = leaf(ramp(UM_INTS(2, 3))), *value = leaf(VECTOR(7, 8));
    CHECK(um_backward(fill(um_clone(x), value, 1, 0, 1), ramp(UM_INTS(2, 3)), 0));
    CHECK_VALUES(um_grad_of(x), 0, 0, 2, 3, 4, 0);
    CHECK_VALUES(um_grad_of(value), 1, 5);
}

static void gradients_of_the_rest(void)
{
    um_tensor *matrix = leaf(ramp(UM_INTS(2, 2))), *vector = leaf(VECTOR(1, 2));
    CHECK_VALUES(gradient(um_trace(matrix, 0, 0, 1), matrix, 0), 1, 0, 0, 1);
    CHECK_VALUES(gradient(um_multiply(um_diag(vector, 0, um_integer(5)), matrix), vector, 0), 0, 3);
}

int main(void)
{
    RUN(reading());
    RUN(embedding());
    RUN(filling());
    RUN(gradients_of_filling(um_fill_diagonal_tensor));
    RUN(gradients_of_filling(um_fill_diagonal_tensor_));
    RUN(gradients_of_the_rest());
    return failures != 0;
}

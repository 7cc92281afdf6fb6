/* The tape: accumulation, in-place writes, views, versions and higher derivatives. */
#include "check.h"

static bool scale_(um_tensor *x, um_tensor *factor)
{
    return um_apply_in_place(um_op_find("multiply"), LIST(x, factor), 2, NULL);
}

static void leaves_accumulate(void)
{
    um_tensor *x = leaf(VECTOR(1, 2));
    CHECK_FAILS(um_grad_of(x), UM_NOT_FOUND, "[2]");
    CHECK(um_backward(um_multiply(x, x), NULL, 0) && um_backward(um_neg(x), NULL, 0));
    CHECK_VALUES(um_grad_of(x), 1, 3);
    um_clear_grad(x, true);
    CHECK_VALUES(um_grad_of(x), 0, 0);
    CHECK(um_set_grad(x, VECTOR(5, 6)) && um_backward(x, NULL, 0));
    CHECK_VALUES(um_grad_of(x), 6, 7);
}

static void a_gradient_fits_its_tensor_and_is_its_own(void)
{
    um_tensor *a = leaf(VECTOR(1, 2)), *b = leaf(VECTOR(3, 4)), *seed = VECTOR(1, 2);
    um_tensor *narrow = leaf(um_zeros(UM_INTS(1), UM_FLOAT16));
    CHECK(um_backward(um_add(um_add(a, b), narrow), seed, 0));
    CHECK(um_copy_(um_grad_of(a), um_integer(0)));
    CHECK_VALUES(um_grad_of(b), 1, 2);
    CHECK_VALUES(seed, 1, 2);
    CHECK_VALUES(um_grad_of(narrow), 3);
    CHECK(um_dtype_of(um_grad_of(narrow)) == UM_FLOAT16);
}

static void bad_seeds(void)
{
    um_program *program = um_program_new();
    um_tensor *x = leaf(VECTOR(1, 2));
    um_tensor *symbolic = um_program_input(program, "seed", UM_FLOAT64, UM_INTS(2), 0);
    CHECK_FAILS(um_backward(x, VECTOR(1, 2, 3), 0), UM_INVALID_ARGUMENT, "shape [3]");
    CHECK_FAILS(um_backward(x, symbolic, 0), UM_INVALID_ARGUMENT, "symbolic");
    um_program_release(program);
}

static void recording_can_stop(void)
{
    um_tensor *x = leaf(VECTOR(3));
    CHECK_VALUES(gradient(um_multiply(x, um_detach(x)), x, 0), 3);
    CHECK(um_set_grad_enabled(false));
    CHECK(!um_requires_grad(um_exp(x)) && scale_(x, um_integer(2)));
    um_set_grad_enabled(true);
    CHECK_FAILS(scale_(x, um_integer(2)), UM_INVALID_ARGUMENT, "a leaf");
    CHECK_FAILS(scale_(um_select(x, 0, 0), um_integer(2)), UM_INVALID_ARGUMENT, "a leaf");
    CHECK_VALUES(x, 6);
}

static void writes_in_place(void)
{
    um_tensor *x = leaf(VECTOR(2, 3)), *y = um_clone(x);
    CHECK(um_retain_grad(y) && scale_(y, y) && um_backward(y, NULL, 0));
    CHECK_VALUES(y, 4, 9);
    CHECK_VALUES(um_grad_of(x), 4, 6);
    CHECK_VALUES(um_grad_of(y), 4, 6); /* of the value before the write */
}

static void a_write_reaches_every_view(void)
{
    um_tensor *x = leaf(ramp(UM_INTS(2, 2))), *factor = leaf(VECTOR(10)), *y = um_clone(x);
    um_tensor *column = um_select(um_swap_axes(y, 0, 1), 0, 1);
    CHECK(scale_(um_select(y, 0, 1), factor) && um_backward(column, NULL, 0));
    CHECK_VALUES(column, 1, 30);
    CHECK_VALUES(um_grad_of(x), 0, 1, 0, 10);
    CHECK_VALUES(um_grad_of(factor), 3);
}

static void a_write_gives_a_constant_a_history(void)
{
    um_tensor *x = leaf(VECTOR(3)), *buffer = um_zeros(UM_INTS(3), UM_FLOAT64);
    um_tensor *tail = um_slice(buffer, 0, 1, 3, 1);
    CHECK(um_copy_(um_slice(buffer, 0, 0, 2, 1), x) && um_requires_grad(tail));
    CHECK_VALUES(gradient(um_square(tail), x, 0), 6);
}

static void a_pooled_result_can_be_written(void)
{
    um_tensor *x = leaf(um_ragged(VECTOR(1, 2, 3), &UM_INTS(2, 1), 1));
    um_tensor *y = um_sequence_pool(x, UM_POOL_SUM, 0);
    CHECK(scale_(um_select(y, 0, 0), um_integer(5)));
    CHECK_VALUES(gradient(y, x, 0), 5, 5, 1);
}

static void the_tape_notices_what_it_lost(void)
{
    um_tensor *x = leaf(VECTOR(1, 2)), *y = um_exp(x);
    CHECK(um_backward(y, NULL, UM_RETAIN_GRAPH) && um_backward(y, NULL, 0));
    CHECK_FAILS(um_backward(y, NULL, 0), UM_PRECONDITION_NOT_MET, "freed");
    y = um_exp(x);
    CHECK(scale_(um_detach(y), um_integer(2)));
    CHECK_FAILS(um_backward(y, NULL, 0), UM_PRECONDITION_NOT_MET,
                "exp: it needs a tensor of shape [2] that multiply has since overwritten");
}

static void higher_derivatives(void)
{
    int flags = UM_CREATE_GRAPH | UM_RETAIN_GRAPH;
    um_tensor *x = leaf(VECTOR(2, -1)), *y = um_clone(x);
    CHECK(scale_(y, um_square(x)));
    um_tensor *first = gradient(y, x, flags), *second = gradient(first, x, flags);
    CHECK_VALUES(first, 12, 3);
    CHECK_VALUES(second, 12, -6);
    CHECK_VALUES(gradient(second, x, 0), 6, 6);
    CHECK(close_to(gradient(gradient(um_exp(x), x, flags), x, 0), um_exp(x), 0));
    CHECK_FAILS(um_grad_of(x), UM_NOT_FOUND, "no gradient");
}

static void queries_take_constants_and_strangers(void)
{
    um_tensor *x = leaf(VECTOR(3)), *held = um_square(x), *grads[2];
    um_grad_query query = {.targets = LIST(um_multiply(held, x)),
                           .n_targets = 1,
                           .inputs = LIST(x, leaf(x)),
                           .n_inputs = 2,
                           .constants = &held,
                           .n_constants = 1};
    CHECK(um_gradients(&query, grads) && !grads[1]);
    CHECK_VALUES(grads[0], 9);
}

static void sparse_gradients_add_up(void)
{
    um_tensor *table = leaf(ramp(UM_INTS(4, 1)));
    CHECK(um_backward(um_embedding(INDICES(1, 3, 1), table, 3, true), NULL, 0));
    CHECK(um_backward(um_embedding(INDICES(0), table, -1, true), NULL, 0));
    CHECK(um_sgd_(table, um_grad_of(table), 0.5));
    CHECK_VALUES(table, -0.5, 0, 2, 3);
    CHECK(um_backward(table, NULL, 0));
    CHECK_VALUES(um_grad_of(table), 2, 3, 1, 1);
}

/* Recursion, in the walk or in the release, would overflow the stack. */
static void a_chain_of_a_million_nodes(void)
{
    um_tensor *x = leaf(VECTOR(1)), *y = um_retain(x);
    for (int i = 0; i < 1000000; i++) {
        um_frame frame = um_frame_open();
        um_tensor *next = um_retain(um_add(y, x));
        um_release(y);
        y = next;
        um_frame_close(frame);
    }
    CHECK_VALUES(gradient(y, x, 0), 1000001);
    um_release(y);
}

int main(void)
{
    RUN(leaves_accumulate());
    RUN(a_gradient_fits_its_tensor_and_is_its_own());
    RUN(bad_seeds());
    RUN(recording_can_stop());
    RUN(writes_in_place());
    RUN(a_write_reaches_every_view());
    RUN(a_write_gives_a_constant_a_history());
    RUN(a_pooled_result_can_be_written());
    RUN(the_tape_notices_what_it_lost());
    RUN(higher_derivatives());
    RUN(queries_take_constants_and_strangers());
    RUN(sparse_gradients_add_up());
    RUN(a_chain_of_a_million_nodes());
    return failures != 0;
}

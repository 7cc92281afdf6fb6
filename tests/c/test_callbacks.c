/* Hooks, custom ops, packers and mixed precision. ASan checks that each context is released. */
#include "exhaust.h"
#include "umiak/autocast.h"

static void release_tensor(void *tensor)
{
    um_release(tensor);
}

/* Its output is the product of its inputs and its context. */
static bool multiply_all(void *context, um_tensor *const *inputs, int n_inputs, um_tensor **outputs,
                         int n_outputs)
{
    (void)n_outputs;
    outputs[0] = context;
    for (int i = 0; i < n_inputs; i++)
        outputs[0] = um_multiply(outputs[0], inputs[i]);
    return outputs[0] != NULL;
}

static um_callback times(um_tensor *factor)
{
    return (um_callback){multiply_all, release_tensor, um_retain(factor)};
}

static bool pack(void *context, um_tensor *tensor, um_callback *unpack)
{
    ++*(int *)context;
    *unpack = times(tensor);
    return true;
}

/* x², with the gradient 2x. */
static um_tensor *custom_square(um_tensor *x)
{
    um_tensor *result = um_square(um_detach(x)), *output;
    um_custom_op op = {times(um_number(2)), &x, &result, &x, 1, 1, 1};
    return um_apply_custom(&op, &output) ? output : NULL;
}

/* Both derivatives of x³ at 2, where a hook makes the gradient of x² ten times as large. */
static um_tensor *hooked_cube(void)
{
    int packed = 0;
    um_use_packer((um_packer){pack, &packed});
    um_tensor *x = leaf(VECTOR(2)), *square = custom_square(x), *y = um_multiply(square, x);
    um_use_packer((um_packer){0});
    um_hook *hook = y ? um_hook_add(square, times(um_number(10))) : NULL;
    um_tensor *slope = hook ? gradient(y, x, UM_CREATE_GRAPH | UM_RETAIN_GRAPH) : NULL;
    if (hook)
        CHECK(packed == 3 && um_hook_remove(hook) && !um_hook_remove(hook));
    um_hook_release(hook);
    return slope && um_backward_all(&slope, NULL, 1, 0)
               ? um_concat(LIST(slope, um_grad_of(x)), 2, 0)
               : NULL;
}

static void test_refusals(void)
{
    um_tensor *x = leaf(VECTOR(1));
    CHECK_FAILS(um_hook_add(VECTOR(1), times(x)), UM_PRECONDITION_NOT_MET, "stops gradients");
    CHECK_FAILS(um_hook_add(x, (um_callback){0}), UM_INVALID_ARGUMENT, "no function");
    um_hook_release(um_hook_add(x, times(VECTOR(1, 2))));
    CHECK_FAILS(um_backward(x, NULL, 0), UM_INVALID_ARGUMENT, "hook: it gave a gradient of shape");
    um_hook_release(um_hook_add(x = leaf(VECTOR(1)), times(NULL)));
    CHECK_FAILS(um_backward(x, NULL, 0), UM_INVALID_ARGUMENT, "NULL");
    CHECK_FAILS(um_autocast_new(UM_FLOAT32, 0, 0), UM_INVALID_ARGUMENT, "float16");
}

static void test_autocast(void)
{
    um_tensor *x = um_cast(ramp(UM_INTS(2, 2)), UM_FLOAT32);
    um_autocast *policy = um_autocast_new(UM_BFLOAT16, UM_CAST_TO_FLOAT32, UM_CAST_TO_WIDEST);
    CHECK(um_autocast_override(policy, um_op_find("tanh"), UM_CAST_TO_HALF));
    CHECK(!um_autocast_use(policy));
    um_tensor *y = um_matmul(x, x, false, false);
    um_tensor *halves[] = {y, um_add(y, y), um_tanh(x)}, *floats[] = {um_add(y, x), um_exp(y), x};
    CHECK(um_autocast_use(NULL) == policy);
    um_autocast_release(policy);
    for (int i = 0; i < COUNT(halves); i++)
        CHECK(um_dtype_of(halves[i]) == UM_BFLOAT16 && um_dtype_of(floats[i]) == UM_FLOAT32);
    CHECK_VALUES(y, 2, 3, 6, 11);
}

static um_tensor *seen_at_the_end;

static bool read_gradient(void *leaf, um_tensor *const *inputs, int n_inputs, um_tensor **outputs,
                          int n_outputs)
{
    (void)inputs, (void)outputs, (void)n_inputs, (void)n_outputs;
    um_release(seen_at_the_end);
    return (seen_at_the_end = um_retain(um_grad_of(leaf)));
}

static bool read_it_at_the_end(void *leaf, um_tensor *const *inputs, int n_inputs,
                               um_tensor **outputs, int n_outputs)
{
    (void)inputs, (void)outputs, (void)n_inputs, (void)n_outputs;
    return um_after_backward((um_callback){read_gradient, release_tensor, um_retain(leaf)});
}

/* y's gradient is stored before x has any. */
static um_tensor *gradient_at_the_end(void)
{
    um_tensor *x = leaf(VECTOR(1, 2)), *y = leaf(VECTOR(3, 4));
    um_hook *hook =
        x ? um_hook_add_stored(y, (um_callback){read_it_at_the_end, release_tensor, um_retain(x)})
          : NULL;
    um_tensor *power = um_add(x, x);
    for (int i = 0; i < 6; i++)
        power = um_multiply(power, x);
    bool ok = hook && um_backward(um_multiply(power, y), NULL, 0);
    um_hook_release(hook);
    um_tensor *seen = ok ? um_clone(seen_at_the_end) : NULL;
    um_release(seen_at_the_end);
    seen_at_the_end = NULL;
    return seen;
}

int main(void)
{
    RUN(CHECK_VALUES(hooked_cube(), 84, 84));
    RUN(CHECK_VALUES(gradient_at_the_end(), 42, 3584));
    RUN(CHECK(!um_after_backward(times(um_number(1))) &&
              error_is(UM_PRECONDITION_NOT_MET, "none is running")));
    RUN(fail_each_allocation(gradient_at_the_end));
    RUN(test_refusals());
    RUN(test_autocast());
    RUN(fail_each_allocation(hooked_cube));
    return failures != 0;
}

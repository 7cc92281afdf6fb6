/* Loops, tensor arrays and callbacks in programs. */
#include "exhaust.h"

static um_tensor *count_from_zero(void)
{
    return um_full(UM_NO_INTS, um_integer(0), UM_INT64);
}

static bool doubles(void *context, um_tensor *const *inputs, int n_inputs, um_tensor **outputs,
                    int n_outputs)
{
    (void)context;
    return n_inputs == 1 && n_outputs == 1 && (outputs[0] = um_add(inputs[0], inputs[0]));
}

/* Each of n rounds appends x times the last item to `rows` and to an array, and adds it to a view
 * from outside. The result is twice the sum of all three. */
static um_tensor *build_powers(um_program *program, um_tensor *x, um_tensor *n)
{
    um_tensor *sum = um_clone(x), *view = um_reshape(sum, UM_INTS(1, 1)), *v[3];
    um_tensor *initial[] = {count_from_zero(), x, um_array_write(um_array_new(), um_integer(0), x)};
    const um_ints shapes[] = {UM_NO_INTS, UM_INTS(-1), UM_NO_INTS};
    if (!view || !um_loop_begin(program, initial, shapes, 3, v))
        return NULL;
    bool ok = um_loop_while(program, um_less_than(v[0], n));
    um_tensor *item = um_multiply(um_array_read(v[2], v[0], UM_FLOAT64, UM_INTS(1)), x);
    um_tensor *i = um_add(v[0], um_integer(1));
    if (!ok || !um_copy_(view, um_add(view, item)) ||
        !um_loop_end(program,
                     LIST(i, um_concat(LIST(v[1], item), 2, 0), um_array_write(v[2], i, item)),
                     3)) {
        um_loop_abandon(program);
        return NULL;
    }
    um_tensor *last = um_array_read(v[2], n, UM_FLOAT64, UM_INTS(1));
    um_tensor *all = um_add(um_add(total(v[1]), sum), last), *result;
    return um_program_call(program, (um_callback){.call = doubles}, &all, 1, &all, 1, &result)
               ? result
               : NULL;
}

/* The value and the slope at x = 2. */
static um_tensor *powers(int rounds)
{
    um_program *program = um_program_new();
    um_scope *feeds = um_scope_new();
    um_program *before = um_program_build(program);
    um_tensor *x = um_program_input(program, "x", UM_FLOAT64, UM_INTS(1), 0);
    um_tensor *n = um_program_input(program, "n", UM_INT64, UM_NO_INTS, 0), *results[2];
    um_tensor *y = um_set_requires_grad(x, true) && n ? build_powers(program, x, n) : NULL;
    um_tensor *slope = y ? gradient(y, x, 0) : NULL;
    um_program_build(before);
    bool ok = slope && um_scope_set(feeds, "x", VECTOR(2)) &&
              um_scope_set(feeds, "n", um_integer(rounds)) &&
              um_run(program, feeds, NULL, LIST(y, slope), 2, results);
    um_scope_free(feeds);
    um_program_release(program);
    return ok ? um_concat(results, 2, 0) : NULL;
}

static um_tensor *two_rounds(void)
{
    return powers(2);
}

static int polls;

static bool after_five_rounds(void)
{
    return ++polls == 5;
}

static void test_misuse_and_interruption(void)
{
    um_program *program = um_program_new();
    um_tensor *x = VECTOR(1), *v, *result;
    CHECK_FAILS(um_loop_while(program, x), UM_INVALID_ARGUMENT, "none is open");
    CHECK_FAILS(um_loop_begin(program, &x, &UM_INTS(2), 1, &v), UM_INVALID_ARGUMENT, "is given");
    CHECK(um_loop_begin(program, &x, NULL, 1, &v));
    CHECK_FAILS(um_loop_end(program, &v, 1), UM_INVALID_ARGUMENT, "no condition");
    CHECK_FAILS(um_loop_while(program, VECTOR(1, 2)), UM_INVALID_ARGUMENT, "one element");
    CHECK(um_loop_while(program, v));
    CHECK_FAILS(um_loop_while(program, v), UM_INVALID_ARGUMENT, "already");
    CHECK_FAILS(um_cond_else(program, NULL, 0), UM_INVALID_ARGUMENT, "none is open");
    CHECK_FAILS(um_run(program, NULL, NULL, NULL, 0, NULL), UM_INVALID_ARGUMENT, "being built");
    CHECK_FAILS(um_loop_end(program, NULL, 0), UM_INVALID_ARGUMENT, "1 variables");
    CHECK_FAILS(um_loop_end(program, LIST(VECTOR(1, 2)), 1), UM_INVALID_ARGUMENT, "is given");
    CHECK(um_loop_end(program, &v, 1));
    um_set_interrupt_hook(after_five_rounds);
    CHECK_FAILS(um_run(program, NULL, NULL, &v, 1, &result), UM_PRECONDITION_NOT_MET, "interrupt");
    um_set_interrupt_hook(NULL);
    CHECK(polls == 5);
    um_program_release(program);
}

static void test_arrays_are_values(void)
{
    um_tensor *zero = um_integer(0), *one = um_integer(1);
    um_tensor *first = um_array_write(um_array_new(), zero, VECTOR(1));
    um_tensor *a = um_array_write(first, one, VECTOR(2)),
              *b = um_array_write(first, one, VECTOR(3));
    CHECK_VALUES(um_array_read(a, one, UM_FLOAT64, UM_NO_INTS), 2);
    CHECK_VALUES(um_array_read(b, one, UM_FLOAT64, UM_NO_INTS), 3);
    CHECK_VALUES(first, 1);
    CHECK_FAILS(um_array_read(first, one, UM_FLOAT64, UM_NO_INTS), UM_OUT_OF_RANGE, "1 items");
    CHECK_FAILS(um_array_write(one, zero, one), UM_INVALID_TYPE, "tensor array");
    CHECK(um_copy_(a, um_integer(99)));
    CHECK_FAILS(um_array_read(a, one, UM_FLOAT64, UM_NO_INTS), UM_INVALID_TYPE, "tensor array");
}

int main(void)
{
    RUN(CHECK_VALUES(powers(0), 12, 6));
    RUN(CHECK_VALUES(powers(2), 72, 92));
    RUN(test_misuse_and_interruption());
    RUN(test_arrays_are_values());
    RUN(fail_each_allocation(two_rounds));
    return failures != 0;
}

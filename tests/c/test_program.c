/* Building programs and running them. */
#include <pthread.h>

#include "check.h"

static um_program *program;
static um_scope *feeds, *scope;

#define RUN_PROGRAM(test) \
    do { \
        program = um_program_new(); \
        feeds = um_scope_new(); \
        scope = um_scope_new(); \
        RUN(test); \
        um_scope_free(scope); \
        um_scope_free(feeds); \
        um_program_release(program); \
    } while (0)

static um_tensor *input(const char *name)
{
    return um_program_input(program, name, UM_FLOAT64, UM_INTS(-1), 0);
}

static um_tensor *variable(const char *name, um_tensor *value)
{
    CHECK(um_scope_set(scope, name, value));
    return um_program_variable(program, name, UM_FLOAT64, um_shape_of(value));
}

static void feed(const char *name, um_tensor *value)
{
    CHECK(um_scope_set(feeds, name, value));
}

static um_tensor *fetch_from(um_program *from, um_tensor *value)
{
    um_tensor *result;
    return um_run(from, feeds, scope, &value, 1, &result) ? result : NULL;
}

static um_tensor *fetch(um_tensor *value)
{
    return fetch_from(program, value);
}

static um_tensor *choose(um_tensor *predicate, um_tensor *if_true, um_tensor *if_false)
{
    um_tensor *chosen = NULL;
    CHECK(um_cond_begin(program, predicate) && um_cond_else(program, &if_true, 1) &&
          um_cond_end(program, &if_false, 1, &chosen));
    return chosen;
}

static void a_run_needs_only_what_its_fetches_do(void)
{
    um_tensor *twice = um_multiply(input("x"), um_integer(2)), *sum = um_add(twice, input("y"));
    CHECK(has_shape(sum, UM_INTS(-1)));
    CHECK_FAILS(um_item(sum, &(double){0}), UM_PRECONDITION_NOT_MET, "symbolic");
    feed("x", VECTOR(1, 2));
    CHECK_VALUES(fetch(twice), 2, 4);
    CHECK_FAILS(fetch(sum), UM_INVALID_ARGUMENT, "'y' is needed");
    feed("x", VECTOR(1, 2, 3));
    feed("y", VECTOR(10));
    CHECK_VALUES(fetch(sum), 12, 14, 16);
}

static void name_origin(char *text, size_t size)
{
    snprintf(text, size, "model.c:7");
}

static void a_failure_names_its_origin(void)
{
    um_set_origin_hook(name_origin);
    um_tensor *sum = um_add(input("x"), VECTOR(1, 2));
    um_set_origin_hook(NULL);
    feed("x", VECTOR(1, 2, 3));
    CHECK_FAILS(fetch(sum), UM_INVALID_ARGUMENT, "broadcast (in the op built at model.c:7)");
}

static void startup_fills_the_scope(void)
{
    um_program *startup = um_program_new();
    um_tensor *count = um_program_variable(program, "count", UM_FLOAT64, UM_INTS(1));
    CHECK(um_copy_(count, um_add(count, um_integer(1))));
    um_program_build(startup);
    CHECK(um_copy_(count, um_integer(5)));
    um_program_build(NULL);
    CHECK_FAILS(fetch(count), UM_PRECONDITION_NOT_MET, "'count' is not initialised");
    CHECK(um_run(startup, NULL, scope, NULL, 0, NULL));
    um_tensor *first = fetch(count);
    CHECK(um_run(program, NULL, scope, NULL, 0, NULL));
    CHECK_VALUES(um_scope_get(scope, "count"), 7);
    CHECK_VALUES(first, 6);
    um_program_release(startup);
}

static void results_share_with_nothing(void)
{
    um_tensor *fed = VECTOR(1, 2), *x = input("x"), *y = um_neg(x), *results[4];
    feed("x", fed);
    CHECK(um_run(program, feeds, NULL, LIST(x, y, y, um_select(y, 0, 0)), 4, results));
    CHECK(um_copy_(results[0], um_integer(0)) && um_copy_(results[1], um_integer(0)));
    CHECK_VALUES(fed, 1, 2);
    CHECK_VALUES(results[2], -1, -2);
    CHECK_VALUES(results[3], -1);
}

static void writes_rebind_and_spare_the_feed(void)
{
    um_tensor *x = input("x"), *before = um_neg(x), *last = um_select(x, 0, -1);
    CHECK(um_copy_(um_slice(x, 0, 1, 3, 1), um_integer(9)));
    feed("x", VECTOR(1, 2, 3));
    CHECK_VALUES(fetch(x), 1, 9, 9);
    CHECK_VALUES(fetch(last), 9);
    CHECK_VALUES(fetch(before), -1, -2, -3);
    CHECK_VALUES(um_scope_get(feeds, "x"), 1, 2, 3);
}

static void only_the_taken_branch_runs(void)
{
    um_tensor *x = input("x"), *y = NULL;
    CHECK(um_cond_begin(program, input("p")));
    um_tensor *inside = um_square(x);
    CHECK(um_cond_else(program, &inside, 1));
    CHECK(um_cond_end(program, LIST(um_multiply(x, input("factor"))), 1, &y));
    CHECK_FAILS(um_neg(inside), UM_INVALID_ARGUMENT, "used outside");
    um_tensor *slope = gradient(y, x, 0);
    feed("x", VECTOR(3, 4));
    feed("p", VECTOR(1));
    CHECK_VALUES(fetch(slope), 6, 8);
    feed("p", VECTOR(0));
    CHECK_FAILS(fetch(y), UM_INVALID_ARGUMENT, "'factor'");
    feed("factor", VECTOR(5));
    CHECK_VALUES(fetch(y), 15, 20);
    CHECK_VALUES(fetch(slope), 5, 5);
}

/* if (p) { if (q) x[0] = 7; } else { x = -x; count = 1; } */
static void nested_branches_merge_their_writes(void)
{
    um_tensor *x = input("x"), *head = um_select(x, 0, 0), *count = variable("count", VECTOR(0));
    CHECK(um_cond_begin(program, input("p")) && um_cond_begin(program, input("q")));
    CHECK(um_copy_(head, um_integer(7)));
    CHECK(um_cond_else(program, NULL, 0) && um_cond_end(program, NULL, 0, NULL));
    CHECK(um_cond_else(program, NULL, 0));
    CHECK(um_copy_(x, um_neg(x)) && um_copy_(count, VECTOR(1)));
    CHECK(um_cond_end(program, NULL, 0, NULL));
    feed("x", VECTOR(1, 2));
    feed("p", VECTOR(1));
    feed("q", VECTOR(1));
    CHECK_VALUES(fetch(x), 7, 2);
    feed("q", VECTOR(0));
    CHECK_VALUES(fetch(x), 1, 2);
    CHECK_VALUES(um_scope_get(scope, "count"), 0);
    feed("p", VECTOR(0));
    CHECK_VALUES(fetch(head), -1);
    CHECK_VALUES(um_scope_get(scope, "count"), 1);
}

static void a_chosen_variable_keeps_its_value(void)
{
    um_tensor *a = variable("a", VECTOR(1)), *b = variable("b", VECTOR(2));
    um_tensor *larger = choose(um_greater_than(a, b), a, b);
    CHECK(um_copy_(b, VECTOR(0)));
    CHECK_VALUES(fetch(larger), 2);
}

static void a_chosen_tensor_has_a_gradient_of_its_own(void)
{
    um_tensor *x = input("x"), *chosen = choose(x, x, x), *grads[2];
    um_grad_query query = {.targets = LIST(um_add(chosen, x)),
                           .n_targets = 1,
                           .inputs = LIST(chosen, x),
                           .n_inputs = 2};
    CHECK(um_gradients(&query, grads));
    feed("x", VECTOR(1));
    CHECK_VALUES(fetch(grads[0]), 1);
    CHECK_VALUES(fetch(grads[1]), 2);
}

static void an_abandoned_branch_leaves_no_trace(void)
{
    um_tensor *x = input("x"), *y;
    CHECK(um_cond_begin(program, x) && um_copy_(x, um_integer(0)) && um_cond_else(program, &x, 1));
    CHECK_FAILS(um_cond_end(program, LIST(um_isnan(x)), 1, &y), UM_INVALID_ARGUMENT, "bool");
    CHECK_FAILS(fetch(x), UM_INVALID_ARGUMENT, "still being built");
    um_cond_abandon(program);
    feed("x", VECTOR(4));
    CHECK_VALUES(fetch(x), 4);
}

static void gradients_of_gradients(void)
{
    um_tensor *x = input("x"), *cube = um_multiply(um_square(x), x);
    um_tensor *first = gradient(cube, x, 0), *second = gradient(first, x, 0);
    CHECK(!gradient(cube, input("unrelated"), 0));
    CHECK(!gradient(um_detach(cube), x, 0));
    feed("x", VECTOR(2, 3));
    CHECK_VALUES(fetch(second), 12, 18);
    CHECK_VALUES(fetch(first), 12, 27);
}

static void a_clone_for_testing_does_not_train(void)
{
    um_tensor *w = variable("w", VECTOR(4)), *loss = um_square(w);
    CHECK(um_sgd_(w, gradient(loss, w, 0), 0.25));
    um_program *test = um_program_clone(program, true), *twin = um_program_clone(program, false);
    CHECK_VALUES(fetch(loss), 16);
    CHECK_VALUES(fetch_from(test, loss), 4);
    CHECK_VALUES(fetch_from(twin, loss), 4);
    CHECK_VALUES(fetch_from(test, loss), 1);
    CHECK_FAILS(fetch_from(test, um_neg(loss)), UM_INVALID_ARGUMENT, "another program");
    um_program_release(twin);
    um_program_release(test);
}

static void a_fed_lod_is_pooled(void)
{
    um_tensor *x = um_program_input(program, "x", UM_FLOAT64, UM_INTS(-1), 1);
    um_tensor *grad = gradient(um_sequence_pool(x, UM_POOL_AVERAGE, 0), x, 0);
    feed("x", um_ragged(VECTOR(1, 2, 3), &UM_INTS(2, 1), 1));
    um_tensor *result = fetch(grad);
    CHECK_VALUES(result, 0.5, 0.5, 1);
    CHECK(result && same_ints(um_lod_offsets(result, 0), UM_INTS(0, 2, 3)));
}

/* More lists of fetches than a program caches plans for. */
enum { THREADS = 4, FETCHES = 40 };

static void *run_each(void *fetches)
{
    um_scope *own = um_scope_new();
    for (int i = 0; i < 10 * FETCHES; i++) {
        um_frame frame = um_frame_open();
        um_tensor *result = NULL;
        CHECK(um_scope_set(own, "x", VECTOR(i)));
        CHECK(um_run(program, own, scope, (um_tensor **)fetches + i % FETCHES, 1, &result));
        CHECK_VALUES(result, 2 * 3 * i + i % FETCHES);
        um_frame_close(frame);
    }
    um_scope_free(own);
    return NULL;
}

static void threads_share_a_program(void)
{
    um_tensor *x = input("x"), *w = variable("w", VECTOR(3)), *fetches[FETCHES];
    um_tensor *slope = gradient(um_multiply(um_square(x), w), x, 0);
    for (int i = 0; i < FETCHES; i++) { /* stale views, which their first fetch replays */
        um_tensor *root = um_clone(slope);
        fetches[i] = um_select(root, 0, 0);
        CHECK(um_copy_(root, um_add(root, um_integer(i))));
    }
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, run_each, fetches) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void test_a_recorded_run_stays_on_the_tape(void)
{
    um_program *program = um_program_new();
    um_scope *feeds = um_scope_new();
    um_tensor *square = um_square(um_program_input(program, "x", UM_FLOAT64, UM_INTS(-1), 0));
    um_tensor *x = leaf(VECTOR(1, 3)), *result;
    if (CHECK(um_scope_set(feeds, "x", x) &&
              um_run_recorded(program, feeds, NULL, &square, 1, &result)))
        CHECK_VALUES(gradient(result, x, 0), 2, 6);
    um_scope_free(feeds);
    um_program_release(program);
}

int main(void)
{
    RUN(test_a_recorded_run_stays_on_the_tape());
    RUN_PROGRAM(a_run_needs_only_what_its_fetches_do());
    RUN_PROGRAM(a_failure_names_its_origin());
    RUN_PROGRAM(startup_fills_the_scope());
    RUN_PROGRAM(results_share_with_nothing());
    RUN_PROGRAM(writes_rebind_and_spare_the_feed());
    RUN_PROGRAM(only_the_taken_branch_runs());
    RUN_PROGRAM(nested_branches_merge_their_writes());
    RUN_PROGRAM(a_chosen_variable_keeps_its_value());
    RUN_PROGRAM(a_chosen_tensor_has_a_gradient_of_its_own());
    RUN_PROGRAM(an_abandoned_branch_leaves_no_trace());
    RUN_PROGRAM(gradients_of_gradients());
    RUN_PROGRAM(a_clone_for_testing_does_not_train());
    RUN_PROGRAM(a_fed_lod_is_pooled());
    RUN_PROGRAM(threads_share_a_program());
    return failures != 0;
}

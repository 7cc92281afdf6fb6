/* The thread pool, through ops that are large enough to use it. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static um_tensor *x, *expected;
static atomic_int entered, left;

static um_tensor *work(void)
{
    um_tensor *product = um_matmul(um_tanh(x), um_slice(x, 0, 0, 37, 1), false, true);
    um_tensor *pooled = um_sequence_pool(um_ragged(x, &UM_INTS(100, 0, 300, 1), 1), UM_POOL_SUM, 0);
    um_tensor *results[] = {total(x),
                            um_sum(x, UM_INTS(0), false),
                            um_sum(um_clone(um_swap_axes(x, 0, 1)), UM_INTS(0), false),
                            um_max(um_softmax(x, -1), UM_INTS(1), false),
                            um_sum(product, UM_INTS(1), false),
                            pooled};
    for (int i = 0; i < COUNT(results); i++)
        results[i] = um_flatten(results[i], 0, -1);
    return um_concat(results, COUNT(results), 0);
}

static um_tensor *draw(int threads)
{
    CHECK(um_set_num_threads(threads) && um_num_threads() <= threads);
    um_seed(5);
    return um_normal(UM_INTS(401, 517), 0, 1, UM_FLOAT32);
}

static void one_thread_and_two_agree_exactly(void)
{
    x = draw(1);
    expected = work();
    CHECK(close_to(draw(2), x, 0));
    CHECK(close_to(work(), expected, 0));
}

__attribute__((unused)) static void a_forked_child_has_a_pool(void)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(!close_to(work(), expected, 0));
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    CHECK(close_to(work(), expected, 0));
}

static void *work_repeatedly(void *unused)
{
    for (int i = 0; i < 3; i++)
        RUN(CHECK(close_to(work(), expected, 0)));
    return unused;
}

static void callers_compete_for_the_pool(void)
{
    pthread_t threads[3];
    for (int i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, work_repeatedly, NULL) == 0);
    for (int i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

static void *enter(void)
{
    CHECK(entered++ == left);
    return &entered;
}

static void leave(void *token)
{
    CHECK(token == &entered && ++left == entered);
}

static void hooks_bracket_long_work(void)
{
    um_set_blocking_hooks(enter, leave);
    CHECK(um_exp(VECTOR(1)) && entered == 0);
    CHECK(work() && entered > 0 && left == entered);
    um_set_blocking_hooks(NULL, NULL);
}

int main(void)
{
    um_frame frame = um_frame_open();
    one_thread_and_two_agree_exactly();
#ifndef EMULATED /* QEMU's user mode aborts when a forked child starts a thread */
    RUN(a_forked_child_has_a_pool());
#endif
    RUN(callers_compete_for_the_pool());
    RUN(hooks_bracket_long_work());
    um_frame_close(frame);
    return failures != 0;
}

/* Small tensors of every size, made by one thread and freed by another. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

enum { PLACES = 4096, LONGEST = 140 };

static _Atomic(um_tensor *) places[PLACES];

/* Each element is its tensor's length, so two tensors that shared memory would show it. */
static bool is_whole(um_tensor *x)
{
    int32_t elements[LONGEST];
    int64_t count = um_numel(x);
    bool ok = count <= LONGEST && um_read(x, elements, (size_t)count * sizeof *elements);
    for (int64_t i = 0; ok && i < count; i++)
        ok = elements[i] == count;
    return ok;
}

static bool exchange(int place, um_tensor *made)
{
    um_tensor *found = atomic_exchange(&places[place], um_retain(made));
    bool ok = !found || is_whole(found);
    um_release(found);
    return ok;
}

static bool trade(uint32_t state)
{
    bool ok = true;
    for (int round = 0; ok && round < 5 * PLACES; round++) {
        state = state * 1664525 + 1013904223;
        int count = 1 + (int)(state >> 8 & 0xfff) % LONGEST;
        um_frame frame = um_frame_open();
        um_tensor *made = um_full(UM_INTS(count), um_integer(count), UM_INT32);
        ok = made && exchange((int)(state >> 20), made);
        um_frame_close(frame);
    }
    return ok;
}

static void *trade_in_thread(void *seed)
{
    CHECK(trade(*(const uint32_t *)seed));
    return NULL;
}

__attribute__((unused)) static void fork_meanwhile(void)
{
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(!trade(0));
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void threads_come_and_go(uint32_t generation)
{
    pthread_t threads[3];
    uint32_t seeds[COUNT(threads)];
    for (int i = 0; i < COUNT(threads); i++) {
        seeds[i] = generation * COUNT(threads) + (uint32_t)i;
        CHECK(pthread_create(&threads[i], NULL, trade_in_thread, &seeds[i]) == 0);
    }
#if !defined(EMULATED) && !defined(UM_SANITIZED) /* whose own allocators may be locked at a fork \
                                                  */
    fork_meanwhile();
#endif
    for (int i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    for (int place = 0; place < PLACES; place++)
        RUN(CHECK(exchange(place, NULL)));
    um_empty_cache();
}

int main(void)
{
    for (uint32_t generation = 0; generation < 4; generation++)
        threads_come_and_go(generation);
    return failures != 0;
}

#include "base/pool.h"

#include <pthread.h>
#include <signal.h>

#include "base/common.h"
#include "base/error.h"
#include "base/machine.h"
#include "base/subnormals.h"

/* Long enough to bridge the Python between two ops, since waking a sleeper costs tens of µs. */
enum { SPIN_NANOSECONDS = 200 * 1000 };

/* Each thread starts on a stretch of its own, so that successive ops find their data in the same
 * core's cache. Then it takes from the far ends of the others', which leaves those unbroken. */
typedef struct {
    _Alignas(64) atomic_llong left;
    atomic_llong end;
    int64_t begin;
} stretch;

typedef struct {
    um_task *task;
    void *context;
    int64_t count, grain;
    int threads;
    unsigned flushing; /* the caller's, so that no result depends on the thread that makes it */
} job;

static struct {
    atomic_bool taken; /* by the one caller whom the workers serve; others work alone */
    pthread_mutex_t lock;
    pthread_cond_t wake;
    int workers;
    atomic_int started, sleepers, limit;
    _Alignas(64) atomic_uint generation;
    _Atomic(const job *) current;
    atomic_int visitors; /* workers that may be reading the current job */
    stretch stretches[UM_MAX_THREADS];
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};

static void *(*enter_blocking)(void);
static void (*leave_blocking)(void *);

void um_set_blocking_hooks(void *(*enter)(void), void (*leave)(void *))
{
    enter_blocking = enter;
    leave_blocking = leave;
}

static pthread_mutex_t exclusive = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local int exclusive_depth;

void um_exclusive_begin(void)
{
    if (exclusive_depth++ == 0)
        pthread_mutex_lock(&exclusive);
}

void um_exclusive_end(void)
{
    if (--exclusive_depth == 0)
        pthread_mutex_unlock(&exclusive);
}

static _Thread_local int own_limit = UM_MAX_THREADS;

int um_limit_own_threads(int count)
{
    int before = own_limit;
    own_limit = count < 1 ? 1 : count;
    return before;
}

int um_num_threads(void)
{
    if (!atomic_load_explicit(&pool.limit, memory_order_relaxed))
        pool.limit = (int)um_least(um_default_threads(), UM_MAX_THREADS);
    return (int)um_least(pool.limit, own_limit);
}

bool um_set_num_threads(int count)
{
    if (count < 1)
        return um_invalid("set_num_threads: the count must be at least 1, not %d", count);
    pool.limit = (int)um_least(um_least(count, um_usable_cores()), UM_MAX_THREADS);
    return true;
}

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static void run_block(const job *work, int64_t block, int thread)
{
    int64_t begin = block * work->grain;
    work->task(work->context, begin, um_least(begin + work->grain, work->count), thread);
}

static void take_part(const job *work, int thread)
{
    stretch *own = &pool.stretches[thread];
    for (int64_t block = own->begin; own->left-- > 0; block++)
        run_block(work, block, thread);
    for (int i = 1; i < work->threads; i++)
        for (stretch *other = &pool.stretches[(thread + i) % work->threads]; other->left-- > 0;)
            run_block(work, --other->end, thread);
}

static unsigned await_job(unsigned seen)
{
    for (double deadline = um_seconds() + 1e-9 * SPIN_NANOSECONDS; um_seconds() < deadline;)
        for (int i = 0; i < 32; i++, relax())
            if (pool.generation != seen)
                return pool.generation;
    pthread_mutex_lock(&pool.lock);
    pool.sleepers++;
    while (pool.generation == seen)
        pthread_cond_wait(&pool.wake, &pool.lock);
    pool.sleepers--;
    pthread_mutex_unlock(&pool.lock);
    return pool.generation;
}

static void *serve(void *unused)
{
    int thread = ++pool.started;
    for (unsigned seen = 0;;) {
        seen = await_job(seen);
        pool.visitors++;
        const job *work = pool.current;
        if (work && thread < work->threads) {
            um_set_flushing(work->flushing);
            take_part(work, thread);
        }
        pool.visitors--;
    }
    return unused;
}

/* A forked child has no workers, and starts its own when it first needs them. */
static void forget_workers(void)
{
    pthread_mutex_init(&exclusive, NULL);
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.wake, NULL);
    pool.workers = 0;
    pool.started = 0;
    pool.sleepers = 0;
    pool.visitors = 0;
    pool.current = NULL;
    pool.taken = false;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_workers);
}

/* If a thread cannot be made, the others take its stretch. Signals stay with the user's threads. */
static void hire(int workers)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t worker;
    for (; pool.workers < workers && pthread_create(&worker, NULL, serve, NULL) == 0;
         pool.workers++)
        pthread_detach(worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void share(const job *work, int64_t blocks)
{
    if (pool.workers < work->threads - 1)
        hire(work->threads - 1);
    for (int i = 0; i < work->threads; i++) {
        stretch *s = &pool.stretches[i];
        int64_t end = blocks * (i + 1) / work->threads;
        s->begin = blocks * i / work->threads;
        atomic_store_explicit(&s->end, end, memory_order_relaxed);
        atomic_store_explicit(&s->left, end - s->begin, memory_order_relaxed);
    }
    pool.current = work;
    pool.generation++;
    if (pool.sleepers) {
        pthread_mutex_lock(&pool.lock);
        pthread_cond_broadcast(&pool.wake);
        pthread_mutex_unlock(&pool.lock);
    }
    take_part(work, 0);
    /* A worker that wakes too late finds no job, so the caller never waits for a sleeper. */
    pool.current = NULL;
    for (int spins = 0; pool.visitors; spins++)
        spins < 4096 ? relax() : (void)sched_yield();
}

void um_parallel_on(int threads, int64_t count, int64_t grain, um_task *task, void *context)
{
    int64_t blocks = um_ceil_div(count, grain);
    job work = {task,
                context,
                count,
                grain,
                (int)um_least(um_least(threads, um_num_threads()), blocks),
                um_flushing()};
    bool is_hooked = enter_blocking && leave_blocking && exclusive_depth == 0;
    void *token = is_hooked ? enter_blocking() : NULL;
    if (work.threads > 1 && !atomic_exchange(&pool.taken, true)) {
        share(&work, blocks);
        pool.taken = false;
    } else {
        for (int64_t block = 0; block < blocks; block++)
            run_block(&work, block, 0);
    }
    if (is_hooked)
        leave_blocking(token);
}

/* The thread pool. */
#ifndef UM_BASE_POOL_H
#define UM_BASE_POOL_H

#include "umiak/runtime.h"

enum {
    UM_MAX_THREADS = 256,
    UM_GRAIN = 1 << 15, /* elements of light work that are worth a block of their own */
};

/* Does items [begin, end). It must neither fail nor touch a tensor's bookkeeping. `thread` is below
 * the limit that um_parallel_on was given, for indexing scratch space. */
typedef void um_task(void *context, int64_t begin, int64_t end, int thread);

/* Cuts [0, count) into blocks of `grain` items, the same blocks at any thread count, and runs them
 * on at most `threads` threads. A single block runs inline. */
void um_parallel_on(int threads, int64_t count, int64_t grain, um_task *task, void *context);

static inline void um_parallel(int64_t count, int64_t grain, um_task *task, void *context)
{
    if (count > grain)
        um_parallel_on(UM_MAX_THREADS, count, grain, task, context);
    else if (count > 0)
        task(context, 0, count, 0);
}

/* Bounds um_num_threads for the calling thread alone, and returns the bound to go back to. */
int um_limit_own_threads(int count);

/* Brackets work that one thread may do at a time. The blocking hooks are not called within it: an
 * embedder's lock would otherwise be taken both before and after this one, and could deadlock. */
void um_exclusive_begin(void);
void um_exclusive_end(void);

/* The grain for items that each cost `weight` elements of light work. */
static inline int64_t um_grain_for(int64_t weight)
{
    return weight >= UM_GRAIN ? 1 : UM_GRAIN / (weight > 0 ? weight : 1);
}

#endif

#include "base/cache.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/common.h"
#include "umiak/runtime.h"

/* Freed blocks are cached in two ways. Those of middling size come from malloc, and wait in lists
 * by size. Larger ones are spans of mapped pages, which are cut to size and join again when freed,
 * so that the pages of one layer's results serve the next layer's, whatever their sizes. Slabs are
 * cut from spans, but wait in a list of their own: so many would make that of spans slow. */
enum {
    LINE = 64,
    LEAST_CACHED = 32 << 10, /* malloc is quick below this, and keeps the pages */
    SPAN_UNIT = 64 << 10,    /* whole pages on any system, so any span can be unmapped */
    LEAST_SPAN_BITS = 18,
    LEAST_SPAN = 1 << LEAST_SPAN_BITS,
    HUGE_PAGE = 2 << 20,
    CLASSES_PER_DOUBLING = 8,
    CLASS_COUNT = LEAST_SPAN_BITS * CLASSES_PER_DOUBLING,
    UNCACHED = -1,
    SPAN = -2,
    SLAB = -3,
};

/* Sits in the cache line before a block. */
typedef struct header {
    size_t capacity;
    int size_class; /* or UNCACHED, SPAN or SLAB */
    struct header *next;
} header;

static struct {
    pthread_mutex_t lock;
    header *free[CLASS_COUNT];
    header *spans; /* in order of address */
    header *slabs;
    size_t bytes, bound;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void lock_cache(void)
{
    pthread_mutex_lock(&cache.lock);
}

static void unlock_cache(void)
{
    pthread_mutex_unlock(&cache.lock);
}

__attribute__((constructor)) static void start_cache(void)
{
    const char *megabytes = getenv("UMIAK_CACHE_MB");
    cache.bound = (size_t)(megabytes ? strtoull(megabytes, NULL, 10) : 1024) << 20;
    pthread_atfork(lock_cache, unlock_cache, unlock_cache);
}

/* Rounds up a little, so that batches of similar size reuse each other's blocks. */
static int classify(size_t *bytes)
{
    if (*bytes >= LEAST_SPAN) {
        *bytes = (size_t)um_round_up((int64_t)*bytes, SPAN_UNIT);
        return SPAN;
    }
    int step = 63 - __builtin_clzll(*bytes - 1) - 3;
    size_t steps = ((*bytes - 1) >> step) + 1;
    *bytes = steps << step;
    return step * CLASSES_PER_DOUBLING + (int)steps - CLASSES_PER_DOUBLING;
}

static header *start_block(void *start, size_t capacity, int size_class)
{
    header *block = start;
    ASAN_UNPOISON_MEMORY_REGION(block, sizeof *block);
    *block = (header){.capacity = capacity, .size_class = size_class};
    return block;
}

static char *end_of(header *block)
{
    return (char *)block + block->capacity;
}

static void give_back(header *block)
{
    ASAN_UNPOISON_MEMORY_REGION(block, block->capacity);
    if (block->size_class == SPAN || block->size_class == SLAB)
        munmap(block, block->capacity);
    else
        free(block);
}

/* The functions from here to shrink_cache need the lock. */

static header *pop_cached(header **link)
{
    header *block = *link;
    if (block) {
        *link = block->next;
        cache.bytes -= block->capacity;
    }
    return block;
}

/* Takes the end of a cached span, or all of one that is no larger. */
static header *cut_span(header **link, size_t capacity)
{
    header *span = *link;
    if (span->capacity <= capacity)
        return pop_cached(link);
    span->capacity -= capacity;
    cache.bytes -= capacity;
    return start_block(end_of(span), capacity, SPAN);
}

static header *take_span(size_t capacity)
{
    header **best = NULL;
    for (header **link = &cache.spans; *link; link = &(*link)->next)
        if ((*link)->capacity >= capacity && (!best || (*link)->capacity < (*best)->capacity))
            best = link;
    return best ? cut_span(best, capacity) : NULL;
}

/* One of up to twice the size keeps the process smaller than a new one would. */
static header *take_listed(int size_class)
{
    header *block = NULL;
    for (int larger = 0; !block && larger <= CLASSES_PER_DOUBLING; larger++)
        block = pop_cached(&cache.free[size_class + larger]);
    return block;
}

static void join_next(header *span)
{
    header *next = span->next;
    if (end_of(span) != (char *)next)
        return;
    span->capacity += next->capacity;
    span->next = next->next;
    ASAN_POISON_MEMORY_REGION(next, sizeof *next);
}

static void push_cached(header *block)
{
    bool is_span = block->size_class == SPAN;
    header **link = is_span                     ? &cache.spans
                    : block->size_class == SLAB ? &cache.slabs
                                                : &cache.free[block->size_class];
    header *before = NULL;
    for (; is_span && *link && (uintptr_t)*link < (uintptr_t)block; link = &before->next)
        before = *link;
    block->next = *link;
    *link = block;
    cache.bytes += block->capacity;
    if (is_span)
        join_next(block);
    if (before)
        join_next(before);
}

/* Evicts slabs first, then spans, then the largest blocks. */
static void shrink_cache(size_t bytes)
{
    while (cache.bytes > bytes && cache.slabs)
        give_back(pop_cached(&cache.slabs));
    while (cache.bytes > bytes && cache.spans) {
        int64_t excess = (int64_t)(cache.bytes - bytes);
        give_back(cut_span(&cache.spans, (size_t)um_round_up(excess, HUGE_PAGE)));
    }
    for (int size_class = CLASS_COUNT - 1; cache.bytes > bytes; size_class--)
        while (cache.bytes > bytes && cache.free[size_class])
            give_back(pop_cached(&cache.free[size_class]));
}

void um_empty_cache(void)
{
    lock_cache();
    shrink_cache(0);
    unlock_cache();
}

static void retire(header *block)
{
    if (block->size_class == UNCACHED || block->capacity > cache.bound) {
        give_back(block);
        return;
    }
    ASAN_POISON_MEMORY_REGION(block + 1, block->capacity - sizeof *block);
    lock_cache();
    shrink_cache(cache.bound - block->capacity);
    push_cached(block);
    unlock_cache();
}

/* Huge pages spare a large tensor most of its page faults and TLB misses. Mappings grow downwards,
 * so the highest aligned place tends to touch the previous mapping, and their spans can join. */
static header *map_span(size_t capacity)
{
    size_t bytes = (size_t)um_round_up((int64_t)capacity, HUGE_PAGE), spare = bytes - capacity;
    char *mapping =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t tail = (uintptr_t)mapping % HUGE_PAGE;
    char *start = mapping + HUGE_PAGE - tail;
    munmap(mapping, HUGE_PAGE - tail);
    if (tail)
        munmap(start + bytes, tail);
#ifdef MADV_HUGEPAGE
    madvise(start, bytes, MADV_HUGEPAGE);
#endif
    if (spare)
        retire(start_block(start, spare, SPAN));
    return start_block(start + spare, capacity, SPAN);
}

static header *try_to_obtain(size_t capacity, int size_class)
{
    if (size_class == SPAN)
        return map_span(capacity);
    void *start = aligned_alloc(LINE, capacity);
    return start ? start_block(start, capacity, size_class) : NULL;
}

static header *obtain(size_t capacity, int size_class)
{
    header *block = try_to_obtain(capacity, size_class);
    if (block)
        return block;
    um_empty_cache();
    return try_to_obtain(capacity, size_class);
}

static void *hand_out(header *block, size_t bytes)
{
    char *memory = (char *)block + LINE;
    ASAN_POISON_MEMORY_REGION(block + 1, block->capacity - sizeof *block);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *um_cache_take(size_t bytes)
{
    size_t capacity = (size_t)um_round_up((int64_t)bytes, LINE) + LINE;
    int size_class = UNCACHED;
    header *block = NULL;
    if (capacity >= LEAST_CACHED) {
        size_class = classify(&capacity);
        lock_cache();
        block = size_class == SPAN ? take_span(capacity) : take_listed(size_class);
        unlock_cache();
    }
    block = block ? block : obtain(capacity, size_class);
    return block ? hand_out(block, bytes) : NULL;
}

void *um_cache_take_slab(void)
{
    _Static_assert(UM_SLAB_BYTES + LINE == SPAN_UNIT, "a slab is the least that can be unmapped");
    lock_cache();
    header *block = cache.slabs ? pop_cached(&cache.slabs) : take_span(SPAN_UNIT);
    unlock_cache();
    if (!block && !(block = obtain(SPAN_UNIT, SPAN)))
        return NULL;
    block->size_class = SLAB;
    return hand_out(block, UM_SLAB_BYTES);
}

void um_cache_return(void *memory)
{
    retire((header *)((char *)memory - LINE));
}

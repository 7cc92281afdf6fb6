#include "base/memory.h"

#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/common.h"
#include "base/error.h"

/* AddressSanitizer cannot see a block's true end, or its stay in the cache, unless it is told. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)0)
#endif

/* Freed blocks are cached in two ways. Those of middling size come from malloc, and wait in lists
 * by size. Larger ones are spans of mapped pages, which are cut to size and join again when freed,
 * so that the pages of one layer's results serve the next layer's, whatever their sizes. */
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
};

/* Sits in the cache line before a block. */
typedef struct header {
    size_t capacity;
    int size_class; /* or UNCACHED, or SPAN */
    struct header *next;
} header;

static struct {
    pthread_mutex_t lock;
    header *free[CLASS_COUNT];
    header *spans; /* in order of address */
    size_t bytes, bound;
} cache = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool (*allocation_hook)(size_t);

void um_set_allocation_hook(bool (*allow)(size_t bytes))
{
    allocation_hook = allow;
}

static bool allowed(size_t bytes)
{
    return bytes <= SIZE_MAX / 4 && (!allocation_hook || allocation_hook(bytes));
}

static void *exhausted(size_t bytes)
{
    um_error_set(UM_RESOURCE_EXHAUSTED, "out of memory while allocating %zu bytes", bytes);
    return NULL;
}

void *um_alloc(size_t bytes)
{
    void *memory = allowed(bytes) ? malloc(bytes ? bytes : 1) : NULL;
    return memory ? memory : exhausted(bytes);
}

void *um_alloc_zeroed(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return exhausted(SIZE_MAX);
    void *memory = um_alloc(bytes);
    return memory ? memset(memory, 0, bytes) : NULL;
}

char *um_copy_string(const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = um_alloc(bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

void um_free(void *memory)
{
    free(memory);
}

bool um_list_grow(void *at, int *capacity, size_t size)
{
    void *items;
    memcpy(&items, at, sizeof items);
    size_t grown = *capacity ? 2 * (size_t)*capacity : 16;
    items = grown <= INT_MAX && allowed(grown * size) ? realloc(items, grown * size) : NULL;
    if (!items)
        return exhausted(grown * size);
    memcpy(at, &items, sizeof items);
    *capacity = (int)grown;
    return true;
}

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
    if (block->size_class == SPAN)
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
    header **link = is_span ? &cache.spans : &cache.free[block->size_class], *before = NULL;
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

/* Evicts spans first, then the largest blocks. */
static void shrink_cache(size_t bytes)
{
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

static header *obtain(size_t capacity, int size_class)
{
    if (size_class == SPAN)
        return map_span(capacity);
    void *start = aligned_alloc(LINE, capacity);
    return start ? start_block(start, capacity, size_class) : NULL;
}

void *um_block_alloc(size_t bytes)
{
    if (!allowed(bytes))
        return exhausted(bytes);
    size_t capacity = (size_t)um_round_up((int64_t)bytes, LINE) + LINE;
    int size_class = UNCACHED;
    header *block = NULL;
    if (capacity >= LEAST_CACHED) {
        size_class = classify(&capacity);
        lock_cache();
        block = size_class == SPAN ? take_span(capacity) : take_listed(size_class);
        unlock_cache();
    }
    if (!block && !(block = obtain(capacity, size_class))) {
        um_empty_cache();
        if (!(block = obtain(capacity, size_class)))
            return exhausted(bytes);
    }
    char *memory = (char *)block + LINE;
    ASAN_POISON_MEMORY_REGION(block + 1, block->capacity - sizeof *block);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void um_block_free(void *memory)
{
    if (memory)
        retire((header *)((char *)memory - LINE));
}

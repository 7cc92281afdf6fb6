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

enum {
    LINE = 64,
    LEAST_CACHED = 32 << 10, /* malloc is quick below this, and keeps the pages */
    HUGE_PAGE = 2 << 20,
    CLASSES_PER_DOUBLING = 8,
    CLASS_COUNT = 64 * CLASSES_PER_DOUBLING,
};

/* Sits in the cache line before a block. */
typedef struct header {
    size_t capacity;
    int size_class; /* -1 if the block is not cached */
    struct header *next;
} header;

static struct {
    pthread_mutex_t lock;
    header *free[CLASS_COUNT];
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

/* Rounds up by at most an eighth, so that batches of similar size reuse each other's blocks. */
static int classify(size_t *bytes)
{
    int step = 63 - __builtin_clzll(*bytes - 1) - 3;
    size_t steps = ((*bytes - 1) >> step) + 1;
    *bytes = steps << step;
    return step * CLASSES_PER_DOUBLING + (int)steps - CLASSES_PER_DOUBLING;
}

static size_t mapped_size(size_t capacity)
{
    return (size_t)um_round_up((int64_t)capacity, HUGE_PAGE);
}

/* Huge pages spare a large tensor most of its page faults and TLB misses. */
static void *map_huge(size_t bytes)
{
    char *mapping =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    size_t lead = -(uintptr_t)mapping % HUGE_PAGE;
    if (lead)
        munmap(mapping, lead);
    munmap(mapping + lead + bytes, HUGE_PAGE - lead);
#ifdef MADV_HUGEPAGE
    madvise(mapping + lead, bytes, MADV_HUGEPAGE);
#endif
    return mapping + lead;
}

static header *obtain(size_t capacity)
{
    return capacity >= HUGE_PAGE ? map_huge(mapped_size(capacity)) : aligned_alloc(LINE, capacity);
}

static void give_back(header *block)
{
    ASAN_UNPOISON_MEMORY_REGION(block, block->capacity);
    if (block->capacity >= HUGE_PAGE)
        munmap(block, mapped_size(block->capacity));
    else
        free(block);
}

static header *pop_cached(int size_class)
{
    header *block = cache.free[size_class];
    if (block) {
        cache.free[size_class] = block->next;
        cache.bytes -= block->capacity;
    }
    return block;
}

/* Evicts the largest blocks first. The caller holds the lock. */
static void shrink_cache(size_t bytes)
{
    for (int size_class = CLASS_COUNT - 1; cache.bytes > bytes; size_class--)
        while (cache.bytes > bytes && cache.free[size_class])
            give_back(pop_cached(size_class));
}

void um_empty_cache(void)
{
    lock_cache();
    shrink_cache(0);
    unlock_cache();
}

void *um_block_alloc(size_t bytes)
{
    if (!allowed(bytes))
        return exhausted(bytes);
    size_t capacity = (size_t)um_round_up((int64_t)bytes, LINE) + LINE;
    int size_class = capacity >= LEAST_CACHED ? classify(&capacity) : -1;
    header *block = NULL;
    if (size_class >= 0) {
        lock_cache();
        for (int larger = 0; !block && larger <= CLASSES_PER_DOUBLING; larger++)
            block = pop_cached(size_class + larger);
        unlock_cache();
    }
    if (block) { /* one of up to twice the size keeps the process smaller than a new one would */
        capacity = block->capacity;
        size_class = block->size_class;
    }
    if (!block && !(block = obtain(capacity))) {
        um_empty_cache();
        if (!(block = obtain(capacity)))
            return exhausted(bytes);
    }
    *block = (header){.capacity = capacity, .size_class = size_class};
    char *memory = (char *)block + LINE;
    ASAN_POISON_MEMORY_REGION(block + 1, capacity - sizeof *block);
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void um_block_free(void *memory)
{
    if (!memory)
        return;
    header *block = (header *)((char *)memory - LINE);
    if (block->size_class < 0 || block->capacity > cache.bound) {
        give_back(block);
        return;
    }
    ASAN_POISON_MEMORY_REGION(memory, block->capacity - LINE);
    lock_cache();
    shrink_cache(cache.bound - block->capacity);
    block->next = cache.free[block->size_class];
    cache.free[block->size_class] = block;
    cache.bytes += block->capacity;
    unlock_cache();
}

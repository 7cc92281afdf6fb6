#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/cache.h"
#include "base/common.h"
#include "base/error.h"
#include "base/slab.h"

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

/* A sanitizer must see each record by itself, to find those that leak or are used when freed. */
static bool is_in_slab(size_t bytes)
{
#ifdef UM_SANITIZED
    (void)bytes;
    return false;
#else
    return bytes <= UM_LARGEST_IN_SLAB;
#endif
}

static um_record *record_of(void *memory)
{
    um_record *record = (um_record *)memory - 1;
    ASAN_UNPOISON_MEMORY_REGION(record, sizeof *record);
    return record;
}

/* As realloc, for a record outside the slabs. */
static void *resize(void *memory, size_t bytes)
{
    um_record *record =
        allowed(bytes) ? realloc(memory ? record_of(memory) : NULL, sizeof *record + bytes) : NULL;
    if (!record)
        return exhausted(bytes);
    record->slab = NULL;
    ASAN_POISON_MEMORY_REGION(record, sizeof *record);
    return record + 1;
}

void *um_alloc(size_t bytes)
{
    if (!is_in_slab(bytes))
        return resize(NULL, bytes);
    um_record *record = allowed(bytes) ? um_slab_take(bytes) : NULL;
    return record ? record + 1 : exhausted(bytes);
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
    um_record *record = memory ? record_of(memory) : NULL;
    if (record && record->slab)
        um_slab_return(record);
    else
        free(record);
}

bool um_list_grow(void *at, int *capacity, size_t size)
{
    void *old, *items;
    memcpy(&old, at, sizeof old);
    size_t grown = *capacity ? 2 * (size_t)*capacity : 16;
    if (grown > INT_MAX)
        return exhausted(grown * size);
    if (old && !record_of(old)->slab) {
        items = resize(old, grown * size);
    } else if ((items = um_alloc(grown * size)) && old) {
        memcpy(items, old, (size_t)*capacity * size);
        um_free(old);
    }
    if (!items)
        return false;
    memcpy(at, &items, sizeof items);
    *capacity = (int)grown;
    return true;
}

void *um_block_alloc(size_t bytes)
{
    void *memory = allowed(bytes) ? um_cache_take(bytes) : NULL;
    return memory ? memory : exhausted(bytes);
}

void um_block_free(void *memory)
{
    if (memory)
        um_cache_return(memory);
}

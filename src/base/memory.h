/* Allocation. Every function here sets the error when it fails. */
#ifndef UM_BASE_MEMORY_H
#define UM_BASE_MEMORY_H

#include "umiak/runtime.h"

/* For records and lists. um_alloc_zeroed(0, size) succeeds. */
void *um_alloc(size_t bytes);
void *um_alloc_zeroed(size_t count, size_t size);
char *um_copy_string(const char *text);
void um_free(void *memory);

/* For elements: aligned to a cache line, and cached when large. */
void *um_block_alloc(size_t bytes);
void um_block_free(void *memory);

/* A growable array. All zeros is an empty one; um_free(list.at) ends it. */
#define UM_LIST(type) \
    struct { \
        type *at; \
        int count, capacity; \
    }

bool um_list_grow(void *at, int *capacity, size_t size);

/* Appends an item; false if there is no memory for it. */
#define UM_PUSH(list, ...) \
    (((list).count < (list).capacity || \
      um_list_grow(&(list).at, &(list).capacity, sizeof(__typeof__(*(list).at)))) && \
     ((list).at[(list).count++] = (__VA_ARGS__), true))

#endif

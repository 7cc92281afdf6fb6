/* Freed blocks, kept for the next request. Nothing here sets the error. */
#ifndef UM_BASE_CACHE_H
#define UM_BASE_CACHE_H

#include <stddef.h>

/* AddressSanitizer cannot see a block's true end, or its stay in the cache, unless it is told. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) ((void)(start), (void)(bytes))
#endif

enum { UM_SLAB_BYTES = (64 << 10) - 64 };

/* Both are aligned to a cache line. */
void *um_cache_take(size_t bytes);
void *um_cache_take_slab(void);

void um_cache_return(void *memory);

#endif

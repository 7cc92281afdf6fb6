/* Small helpers that every folder uses. */
#ifndef UM_BASE_COMMON_H
#define UM_BASE_COMMON_H

#include <stdatomic.h>
#include <string.h>

#include "umiak/api.h"

#define UM_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define UM_INLINE static inline __attribute__((always_inline))

/* Promises that a loop's iterations are independent, though its output may be one of its inputs. */
#ifdef __clang__
#define UM_NO_OVERLAP _Pragma("clang loop vectorize(assume_safety)")
#else
#define UM_NO_OVERLAP _Pragma("GCC ivdep")
#endif

/* States an invariant that another file upholds. The analyser relies on it, and UBSan checks it. */
#define UM_ASSUME(invariant) ((invariant) ? (void)0 : __builtin_unreachable())

static inline int64_t um_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t um_most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t um_ceil_div(int64_t a, int64_t b)
{
    return a / b + (a % b > 0);
}

static inline int64_t um_round_up(int64_t a, int64_t multiple)
{
    return um_ceil_div(a, multiple) * multiple;
}

/* A hint to load every line of a record, which may be NULL or gone. */
static inline void um_fetch(const void *record, size_t bytes)
{
    for (size_t at = 0; record && at < bytes + 63; at += 64)
        __builtin_prefetch((const char *)record + at);
}

typedef atomic_long um_refs;

static inline void um_refs_add(um_refs *refs)
{
    atomic_fetch_add_explicit(refs, 1, memory_order_relaxed);
}

static inline bool um_refs_unique(const um_refs *refs)
{
    return atomic_load_explicit((um_refs *)refs, memory_order_acquire) == 1;
}

/* Whether that was the last reference. A sole owner skips the locked instruction. */
static inline bool um_refs_drop(um_refs *refs)
{
    return um_refs_unique(refs) || atomic_fetch_sub_explicit(refs, 1, memory_order_acq_rel) == 1;
}

/* NULL is the same as nothing, not even itself. */
static inline bool um_same_text(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

#endif

/* Process-wide settings: threads, instruction set, memory and the random generator. */
#ifndef UMIAK_RUNTIME_H
#define UMIAK_RUNTIME_H

#include "umiak/api.h"

/* umiak's own version, such as "0.1.0". */
UM_API const char *um_version(void);

/* How many threads share a large kernel. It starts as the least of OMP_NUM_THREADS, the affinity
 * mask and the cgroup's quota. Results are bit-identical at any count. */
UM_API int um_num_threads(void);

/* Sets an upper limit: umiak never uses more threads than the process has cores. */
UM_API bool um_set_num_threads(int count);

/* The index-th instruction set that this CPU runs, best first, or NULL past the last:
 * "avx512", "avx2" and "baseline" on x86-64, "neon" on AArch64. */
UM_API const char *um_instruction_set_at(int index);

/* The set in use: the best one, or the one that UMIAK_ISA names. If UMIAK_ISA names a set that
 * the CPU lacks, this and every op fail. */
UM_API const char *um_instruction_set(void);

UM_API bool um_set_instruction_set(const char *name);

/* Restarts the generator. It is counter-based, so a seed gives the same values at any thread
 * count and on any instruction set. */
UM_API void um_seed(uint64_t seed);

/* All that the generator holds. Restoring it repeats the draws that followed, bit for bit. */
typedef struct {
    uint64_t seed, calls;
} um_rng_state;

UM_API um_rng_state um_get_rng_state(void);
UM_API void um_set_rng_state(um_rng_state state);

/* Returns the allocator's cached blocks to the system. UMIAK_CACHE_MB bounds them (default 1024).
 */
UM_API void um_empty_cache(void);

/* `allow` is asked before every allocation, which fails if it says no. NULL removes the hook. */
UM_API void um_set_allocation_hook(bool (*allow)(size_t bytes));

/* Brackets each long stretch of pure computation, so that an embedder can drop its own lock.
 * `leave` receives what `enter` returned. */
UM_API void um_set_blocking_hooks(void *(*enter)(void), void (*leave)(void *));

#endif

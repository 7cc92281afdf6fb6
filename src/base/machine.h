/* What this machine offers: cores, instruction sets and a clock. */
#ifndef UM_BASE_MACHINE_H
#define UM_BASE_MACHINE_H

#include <time.h>

#include "umiak/runtime.h"

/* On AArch64 the baseline is NEON. */
typedef enum { UM_ISA_BASELINE, UM_ISA_AVX2, UM_ISA_AVX512, UM_ISA_COUNT } um_isa;

/* The set in use, or UM_ISA_COUNT while UMIAK_ISA names one that is not to be had. */
extern um_isa um_active_isa;

/* The cores that affinity and cgroup quota allow, and the same capped by OMP_NUM_THREADS. */
int um_usable_cores(void);
int um_default_threads(void);

/* On a clock that never goes back. */
static inline double um_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif

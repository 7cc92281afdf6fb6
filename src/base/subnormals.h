/* Whether a thread's arithmetic takes subnormal numbers for 0. On many CPUs each one otherwise
 * costs a hundred cycles. */
#ifndef UM_BASE_SUBNORMALS_H
#define UM_BASE_SUBNORMALS_H

#include <stdint.h>

#if defined(__x86_64__)
enum { UM_FLUSHING = 0x8040 }; /* of results, and of operands */
#elif defined(__aarch64__)
enum { UM_FLUSHING = 1 << 24 };
#else
enum { UM_FLUSHING = 0 };
#endif

static inline uint64_t um_float_control(void)
{
    uint64_t control = 0;
#if defined(__x86_64__)
    control = __builtin_ia32_stmxcsr();
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
#endif
    return control;
}

/* The bits of UM_FLUSHING that are set for this thread. */
static inline unsigned um_flushing(void)
{
    return (unsigned)um_float_control() & UM_FLUSHING;
}

/* Returns those to go back to. */
static inline unsigned um_set_flushing(unsigned bits)
{
    uint64_t control = um_float_control();
    unsigned before = (unsigned)control & UM_FLUSHING;
    if (bits == before)
        return before;
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr((unsigned)control ^ before ^ bits);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(control ^ before ^ bits) : "memory");
#endif
    return before;
}

#endif

/* What every kernel's source has after its prelude. Kernels are written in the C that both dialects
 * take: no compound literals or designators, a cast for each void pointer, and GLOBAL or SHARED on
 * each pointer that is not to a thread's own variable. */
#include "gpu/kernels/shared.h"

#define PASTED(a, b) a##b
#define PASTE(a, b) PASTED(a, b)
#define UNROLL _Pragma("unroll")

#define FOR_TIMES(i, count) \
    UNROLL \
    for (int i = 0; i < (count); i++)

/* For the files that the host shares. */
#define UM_INLINE FUNCTION
#define UM_NO_OVERLAP UNROLL
#define UM_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define FOR_EACH(i, count) \
    for (int64_t i = GROUP(0) * THREADS + THREAD; i < (count); i += GROUPS(0) * THREADS)

/* A whole group takes each item, so the body may have barriers. */
#define FOR_EACH_GROUP(i, count) for (int64_t i = GROUP(0); i < (count); i += GROUPS(0))

/* The threads of a group share the items. */
#define FOR_EACH_IN_GROUP(i, count) for (int64_t i = THREAD; i < (count); i += THREADS)

#define LEAST(a, b) ((a) < (b) ? (a) : (b))
#define MOST(a, b) ((a) > (b) ? (a) : (b))

/* The first report counts. The kernel goes on, and must still keep within its tensors. */
FUNCTION void report_fault(GLOBAL um_fault *fault, int kind, int64_t value, int64_t bound)
{
    if (swap_if_32(&fault->kind, 0U, (uint32_t)kind) == 0) {
        fault->value = value;
        fault->bound = bound;
    }
}

#ifndef STRIDED_AXES
#define STRIDED_AXES UM_STRIDED_AXES
#endif

/* Finds the offsets of element i in the first `operands` tensors, and returns its place along the
 * innermost axis. Dividing in 32 bits is quicker. */
FUNCTION int64_t locate(const um_strided *s, int64_t i, int operands, int64_t *offsets)
{
    int64_t innermost = 0;
    FOR_TIMES (k, operands)
        offsets[k] = 0;
    FOR_TIMES (axis, STRIDED_AXES) {
        if (axis == s->rank)
            break;
        int64_t rest = STRIDED_AXES == 1 || axis == s->rank - 1 ? 0
                       : s->count <= 0xffffffff ? (uint32_t)i / (uint32_t)s->dims[axis]
                                                : i / s->dims[axis];
        int64_t place = i - rest * s->dims[axis];
        FOR_TIMES (k, operands)
            offsets[k] += place * s->steps[k][axis];
        innermost = axis ? innermost : place;
        i = rest;
    }
    return innermost;
}

#include "gpu/kernels/elements.h"

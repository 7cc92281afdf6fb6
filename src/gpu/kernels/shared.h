/* What the host and every kernel agree on. The host has its integer types already. */
#ifndef UM_GPU_KERNELS_SHARED_H
#define UM_GPU_KERNELS_SHARED_H

#include <stdint.h>

enum { UM_GROUP = 256 }; /* threads, unless a launch asks for fewer */

/* A count, with what it takes to divide by it with a multiplication. */
typedef struct {
    int64_t count;
    uint32_t multiplier, shift;
} um_radix;

enum { UM_STRIDED_AXES = 9, UM_STRIDED_OPERANDS = 8 };

/* Several tensors, walked in step. Axis 0 is the innermost, and steps are in bytes. */
typedef struct {
    int64_t count, rank, dims[UM_STRIDED_AXES], steps[UM_STRIDED_OPERANDS][UM_STRIDED_AXES];
} um_strided;

/* The bits of an operand that is a plain number, which travels as an argument. */
typedef struct {
    uint64_t at[UM_STRIDED_OPERANDS];
} um_numbers;

/* What a kernel may find wrong with a value. gpu/faults.c has the words for each. */
enum {
    UM_FAULT_INDEX = 1,
    UM_FAULT_DIVISION,
    UM_FAULT_ID,
    UM_FAULT_LABEL,
    UM_FAULT_VALUE,
    UM_FAULT_LENGTH,
    UM_FAULT_OFFSETS,
    UM_FAULT_ORDER,
    UM_FAULT_WEIGHTS,
};

typedef struct {
    int32_t kind, unused;
    int64_t value, bound;
} um_fault;

#endif

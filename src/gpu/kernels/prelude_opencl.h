/* The kernels' dialect in OpenCL C 1.2. prelude_cuda.h defines the same names. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL FP_CONTRACT OFF

typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define FUNCTION static inline
#define GLOBAL __global
#define SHARED __local
#define CONSTANT __constant

#define THREAD ((int)get_local_id(0))
#define THREADS ((int)get_local_size(0))
#define GROUP(axis) ((int64_t)get_group_id(axis))
#define GROUPS(axis) ((int64_t)get_num_groups(axis))

/* Every thread of a group has to reach it. It orders the group's use of either memory. */
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define float_of_bits as_float
#define bits_of_float as_uint
#define double_of_bits as_double
#define bits_of_double as_ulong
#define high_product_32 mul_hi
#define high_product_64 mul_hi

FUNCTION float float_of_half(uint16_t bits)
{
    return vload_half(0, (const half *)&bits);
}

FUNCTION uint16_t half_of_float(float value)
{
    uint16_t bits;
    vstore_half_rte(value, 0, (half *)&bits);
    return bits;
}

/* Each returns what was there before. */
#define swap_if_32(at, expected, value) atomic_cmpxchg((GLOBAL uint *)(at), expected, value)
#define swap_if_64(at, expected, value) atom_cmpxchg((GLOBAL ulong *)(at), expected, value)
#define atomic_add_int32(at, value) atomic_add(at, value)
#define atomic_add_int64(at, value) atom_add(at, value)

FUNCTION void atomic_add_float32(GLOBAL float *at, float value)
{
    for (uint32_t guess = 0, found;
         (found = swap_if_32(at, guess, as_uint(as_float(guess) + value))) != guess;)
        guess = found;
}

FUNCTION void atomic_add_float64(GLOBAL double *at, double value)
{
    for (uint64_t guess = 0, found;
         (found = swap_if_64(at, guess, as_ulong(as_double(guess) + value))) != guess;)
        guess = found;
}

/* For the entry that gpu/source.c writes. A buffer cannot be pointed into, so it has an offset. */
#define ENTRY __kernel
#define POINTER_PARAMETER(name) GLOBAL char *name, long name##_offset
#define POINTER_ARGUMENT(name) (GLOBAL void *)(name + name##_offset)
#define SHARED_PARAMETER(name) SHARED double2 *name
#define SHARED_ARGUMENT(name) (SHARED void *)name

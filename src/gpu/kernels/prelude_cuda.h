/* The kernels' dialect in CUDA C++, as NVRTC takes it. prelude_opencl.h defines the same names. */
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#define FUNCTION static __device__ __forceinline__
#define GLOBAL
#define SHARED
#define CONSTANT __constant__ const

#define THREAD ((int)threadIdx.x)
#define THREADS ((int)blockDim.x)
#define GROUP(axis) ((int64_t)((axis) == 0 ? blockIdx.x : (axis) == 1 ? blockIdx.y : blockIdx.z))
#define GROUPS(axis) ((int64_t)((axis) == 0 ? gridDim.x : (axis) == 1 ? gridDim.y : gridDim.z))
#define BARRIER() __syncthreads()

#define float_of_bits __uint_as_float
#define bits_of_float __float_as_uint
#define double_of_bits(bits) __longlong_as_double((long long)(bits))
#define bits_of_double(value) ((uint64_t)__double_as_longlong(value))
#define high_product_32 __umulhi
#define high_product_64 __umul64hi

/* What OpenCL has built in. */
#define INFINITY __uint_as_float(0x7f800000)
#define NAN __uint_as_float(0x7fc00000)
#define FLT_MAX 0x1.fffffep127F
#define FLT_MIN 0x1p-126F
#define FLT_EPSILON 0x1p-23F
#define DBL_MAX 0x1.fffffffffffffp1023
#define DBL_MIN 0x1p-1022
#define DBL_EPSILON 0x1p-52
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT1_2 0.70710678118654752440

#define lgamma_r(x, sign) lgamma(x)

FUNCTION float float_of_half(uint16_t bits)
{
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

FUNCTION uint16_t half_of_float(float value)
{
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

#define swap_if_32(at, expected, value) atomicCAS((uint32_t *)(at), expected, value)
#define swap_if_64(at, expected, value) atomicCAS((uint64_t *)(at), expected, value)
#define atomic_add_int32 atomicAdd
#define atomic_add_int64(at, value) ((int64_t)atomicAdd((uint64_t *)(at), (uint64_t)(value)))
#define atomic_add_float32 atomicAdd
#define atomic_add_float64 atomicAdd

/* Converts as a void pointer does in C. */
struct any_pointer {
    void *address;
    template <typename Target> __device__ operator Target *() const
    {
        return (Target *)address;
    }
};

extern __shared__ double2 shared_memory[];

#define ENTRY extern "C" __global__ __launch_bounds__(UM_GROUP)
#define POINTER_PARAMETER(name) void *name
#define POINTER_ARGUMENT(name) \
    any_pointer \
    { \
        name \
    }
#define SHARED_PARAMETER(name) int name
#define SHARED_ARGUMENT(name) \
    any_pointer \
    { \
        shared_memory \
    }

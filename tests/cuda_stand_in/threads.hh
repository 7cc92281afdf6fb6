/* CUDA's built-in names, for a kernel that the host's C++ compiler builds. A block's threads are
 * fibers that run until a barrier or a shuffle. If they do not all come to it, the launch fails.
 * The kernel defines the integer types itself, so no header that has them is included. */
extern "C" {
void *malloc(__SIZE_TYPE__);
void *memcpy(void *, const void *, __SIZE_TYPE__);
void *memset(void *, int, __SIZE_TYPE__);
}
typedef __SIZE_TYPE__ size_t;

#define __device__
#define __global__
#define __shared__
#define __constant__
#define __forceinline__ inline
#define __launch_bounds__(threads)

#define ONE(name) \
    inline float name(float x) { return __builtin_##name##f(x); } \
    inline double name(double x) { return __builtin_##name(x); }
#define TWO(name) \
    inline float name(float x, float y) { return __builtin_##name##f(x, y); } \
    inline double name(double x, double y) { return __builtin_##name(x, y); }
namespace math {
ONE(fabs) ONE(floor) ONE(ceil) ONE(rint) ONE(round) ONE(trunc) ONE(exp) ONE(exp2) ONE(expm1) ONE(log)
ONE(log1p) ONE(log2) ONE(log10) ONE(logb) ONE(sqrt) ONE(cbrt) ONE(sin) ONE(cos) ONE(tan) ONE(asin)
ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh) ONE(asinh) ONE(acosh) ONE(atanh) ONE(erf) ONE(erfc)
ONE(lgamma) ONE(tgamma) TWO(pow) TWO(fmod) TWO(fmax) TWO(fmin) TWO(copysign) TWO(nextafter)
TWO(atan2) TWO(hypot)
template <typename A, typename B> double pow(A x, B y) { return __builtin_pow(x, y); }
template <typename T> T fma(T a, T b, T c) { return (T)__builtin_fma(a, b, c); }
}
using namespace math;
#define isinf __builtin_isinf
#define isfinite __builtin_isfinite

#define __uint_as_float(x) __builtin_bit_cast(float, (unsigned)(x))
#define __float_as_uint(x) __builtin_bit_cast(unsigned, (float)(x))
#define __longlong_as_double(x) __builtin_bit_cast(double, (long long)(x))
#define __double_as_longlong(x) __builtin_bit_cast(long long, (double)(x))
#define __umulhi(a, b) ((unsigned)((unsigned long long)(a) * (b) >> 32))
#define __umul64hi(a, b) ((unsigned long long)((unsigned __int128)(a) * (b) >> 64))

/* The prelude's two instructions convert between `value` and `bits`. */
#define asm(...) \
    (__func__[0] == 'f' ? (void)(value = __builtin_bit_cast(_Float16, bits)) \
                        : (void)(bits = __builtin_bit_cast(unsigned short, (_Float16)value)))

template <typename T, typename V> T atomicAdd(T *at, V value)
{
    T old = *at;
    *at += value;
    return old;
}

template <typename T, typename E, typename V> T atomicCAS(T *at, E expected, V value)
{
    T old = *at;
    *at = old == (T)expected ? (T)value : old;
    return old;
}

struct alignas(16) double2 { double x, y; };
struct dim3 { unsigned x, y, z; };

enum { MOST_THREADS = 256, MOST_SHARED = 48 << 10, STACK_BYTES = 256 << 10 };
static dim3 threadIdx, blockIdx, blockDim, gridDim;
double2 shared_memory[MOST_SHARED / 16];

namespace fibers {
/* Pushes the registers that a call must keep, and goes on with another stack. For x86-64. */
__attribute__((naked, noinline)) static void switch_to(void **, void *)
{
    __asm__("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
            "mov %rsp, (%rdi); mov %rsi, %rsp;"
            "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

struct meeting { unsigned arrived, round; };

static void *scheduler, *stacks[MOST_THREADS], (*body)(void **), **parameters;
static bool has_ended[MOST_THREADS], has_moved;
static meeting block, warps[MOST_THREADS / 32];
static unsigned offers[MOST_THREADS];

static void meet(meeting &m, unsigned count)
{
    unsigned round = m.round;
    has_moved = true;
    if (++m.arrived == count)
        m = {0, round + 1};
    while (m.round == round)
        switch_to(&stacks[threadIdx.x], scheduler);
}

static void start()
{
    body(parameters);
    has_moved = has_ended[threadIdx.x] = true;
    switch_to(&stacks[threadIdx.x], scheduler);
}

/* The last thread goes first, so code that leans on their order shows. */
static bool run_block()
{
    static char *memory = (char *)malloc((size_t)MOST_THREADS * STACK_BYTES);
    for (unsigned i = 0; i < blockDim.x; i++) {
        void **top = (void **)(memory + (i + 1) * STACK_BYTES) - 2;
        *top = (void *)start;
        stacks[i] = top - 6;
        has_ended[i] = false;
    }
    for (bool is_running = true; is_running;) {
        is_running = has_moved = false;
        for (threadIdx.x = blockDim.x; threadIdx.x--; is_running |= !has_ended[threadIdx.x])
            if (!has_ended[threadIdx.x])
                switch_to(&scheduler, stacks[threadIdx.x]);
        if (is_running && !has_moved)
            return false;
    }
    return true;
}

static bool run(const unsigned *grid, unsigned threads, unsigned shared)
{
    char *bytes = (char *)shared_memory;
    gridDim = {grid[0], grid[1], grid[2]};
    blockDim = {threads, 1, 1};
    memset(bytes, 0xff, MOST_SHARED);
    for (blockIdx.z = 0; blockIdx.z < grid[2]; blockIdx.z++)
        for (blockIdx.y = 0; blockIdx.y < grid[1]; blockIdx.y++)
            for (blockIdx.x = 0; blockIdx.x < grid[0]; blockIdx.x++)
                if (!run_block())
                    return false;
    return __builtin_memcmp(bytes + shared, bytes + MOST_SHARED - 256, 256) == 0;
}

template <size_t... I> struct places {};
template <typename... P, size_t... I> void call(void (*entry)(P...), void **at, places<I...>)
{
    entry(*(P *)at[I]...);
}
template <typename... P> void call(void (*entry)(P...), void **at)
{
    call(entry, at, places<__integer_pack(sizeof...(P))...>());
}
}

inline void __syncthreads()
{
    fibers::meet(fibers::block, blockDim.x);
}

inline unsigned __shfl_sync(unsigned, unsigned value, int lane)
{
    fibers::offers[threadIdx.x] = value;
    fibers::meet(fibers::warps[threadIdx.x / 32], 32);
    value = fibers::offers[threadIdx.x / 32 * 32 + (lane & 31)];
    fibers::meet(fibers::warps[threadIdx.x / 32], 32);
    return value;
}

#define DEFINE_LAUNCH(entry) \
    extern "C" int launch(const unsigned *grid, unsigned threads, unsigned shared, void **at) \
    { \
        fibers::body = [](void **given) { fibers::call(entry, given); }; \
        fibers::parameters = at; \
        return fibers::run(grid, threads, shared); \
    }

/* Vectors of T, in the compiler's vector extension. Only what that lacks is per instruction set. */
#ifndef UM_CPU_LOOPS_VECTOR_H
#define UM_CPU_LOOPS_VECTOR_H

#include "cpu/loops/element.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define X86(name) _mm512_##name
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define X86(name) _mm256_##name
#else
#define VECTOR_BYTES 16
#define X86(name) _mm_##name
#endif

/* With masks, a partial vector costs no more than a whole one. */
#define HAS_MASKS (VECTOR_BYTES == 64)
#if defined(__AVX512F__) || defined(__aarch64__)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

#ifdef UM_ELEMENT_float32
#define LANES (VECTOR_BYTES / 4)
#define X86_OP(name) X86(name##_ps)
#define NEON_OP(name) name##_f32
typedef int32_t lane_bits;
#else
#define LANES (VECTOR_BYTES / 8)
#define X86_OP(name) X86(name##_pd)
#define NEON_OP(name) name##_f64
typedef int64_t lane_bits;
#endif

/* With each access checked in each unrolled copy, a sanitized build would take minutes. */
#ifdef UM_SANITIZED
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

typedef T vec __attribute__((vector_size(VECTOR_BYTES)));
typedef lane_bits ivec __attribute__((vector_size(VECTOR_BYTES)));

UM_INLINE vec splat(T value)
{
    return value - (vec){0};
}

UM_INLINE vec load(const T *from)
{
    vec v = {0};
    memcpy(&v, from, sizeof v);
    return v;
}

UM_INLINE void store(T *to, vec v)
{
    memcpy(to, &v, sizeof v);
}

UM_INLINE vec choose(ivec mask, vec yes, vec no)
{
    return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

UM_INLINE ivec first_lanes(int64_t count)
{
    ivec lane;
    UNROLL
    for (int i = 0; i < LANES; i++)
        lane[i] = i;
    return lane < (lane_bits)um_most(um_least(count, LANES), 0);
}

UM_INLINE unsigned first_bits(int64_t count)
{
    return (1U << um_least(um_most(count, 0), 31)) - 1;
}

/* For the last, partial vector of a loop. */
UM_INLINE vec load_some(const T *from, int64_t count, T padding)
{
#if defined(__AVX512F__)
    return X86_OP(mask_loadu)(splat(padding), first_bits(count), from);
#elif defined(__AVX2__)
    ivec mask = first_lanes(count);
    return choose(mask, X86_OP(maskload)(from, (__m256i)mask), splat(padding));
#else
    vec v = {0};
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = i < count ? from[i] : padding;
    return v;
#endif
}

UM_INLINE void store_some(T *to, vec v, int64_t count)
{
#ifdef __AVX512F__
    X86_OP(mask_storeu)(to, first_bits(count), v);
#else
    UNROLL
    for (int i = 0; i < LANES; i++)
        if (i < count)
            to[i] = v[i];
#endif
}

UM_INLINE bool goes_whole(int64_t lanes)
{
    return (!HAS_MASKS || __builtin_constant_p(lanes >= LANES)) && lanes >= LANES;
}

/* Either kind, for a loop body that is written once. Missing lanes are 0. */
UM_INLINE vec load_lanes(const T *from, int64_t lanes)
{
    return goes_whole(lanes) ? load(from) : load_some(from, lanes, 0);
}

UM_INLINE void store_lanes(T *to, vec v, int64_t lanes)
{
    if (goes_whole(lanes))
        store(to, v);
    else
        store_some(to, v, lanes);
}

/* For a loop that is given a partial vector only if there are masks. */
UM_INLINE int64_t masked_lanes(int64_t left)
{
    return HAS_MASKS ? left : LANES;
}

enum { LINE = 64 / sizeof(T) }; /* of cache */

/* Calls body(..., offset, lanes) for each vector of `count` elements. */
#define FOR_VECTORS(count, body, ...) \
    do { \
        int64_t offset_ = 0, count_ = (count); \
        for (; offset_ + LANES <= count_; offset_ += LANES) \
            body(__VA_ARGS__, offset_, LANES); \
        if (offset_ < count_) \
            body(__VA_ARGS__, offset_, count_ - offset_); \
    } while (false)

/* a * b + c, fused where the instruction set can. */
UM_INLINE vec fmadd(vec a, vec b, vec c)
{
#if defined(__FMA__)
    return X86_OP(fmadd)(a, b, c);
#elif defined(__aarch64__)
    return NEON_OP(vfmaq)(c, a, b);
#else
    return a * b + c;
#endif
}

/* Both keep a NaN in v. */
UM_INLINE vec at_least(vec v, vec bound)
{
#ifdef __x86_64__
    return X86_OP(max)(bound, v);
#else
    return choose(bound > v, bound, v);
#endif
}

UM_INLINE vec at_most(vec v, vec bound)
{
#ifdef __x86_64__
    return X86_OP(min)(bound, v);
#else
    return choose(bound < v, bound, v);
#endif
}

#endif

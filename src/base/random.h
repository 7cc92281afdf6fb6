/* Philox4x32-10 (Salmon et al., 2011). Each draw is a pure function of the seed and a counter.
 * The GPU's kernels include this too, and sample.c and special.c, so all keep to their dialect. */
#ifndef UM_BASE_RANDOM_H
#define UM_BASE_RANDOM_H

#include "umiak/runtime.h"

/* The counters that one random op owns. */
typedef struct {
    uint64_t seed, call;
} um_stream;

/* The process generator's next stream, or for a seed other than 0, that seed's first. */
um_stream um_next_stream(uint64_t seed);

/* The stream's index-th 128 random bits. */
static inline void um_philox(um_stream stream, uint64_t index, uint64_t bits[2])
{
    uint32_t a = (uint32_t)index, b = (uint32_t)(index >> 32);
    uint32_t c = (uint32_t)stream.call, d = (uint32_t)(stream.call >> 32);
    uint32_t key0 = (uint32_t)stream.seed, key1 = (uint32_t)(stream.seed >> 32);
#ifndef __CUDACC__
#pragma GCC unroll 10 /* which lets a loop over counters be vectorised */
#endif
    for (int round = 0; round < 10; round++, key0 += 0x9E3779B9, key1 += 0xBB67AE85) {
        uint64_t left = (uint64_t)a * 0xD2511F53U, right = (uint64_t)c * 0xCD9E8D57U;
        a = (uint32_t)(right >> 32) ^ b ^ key0;
        b = (uint32_t)right;
        c = (uint32_t)(left >> 32) ^ d ^ key1;
        d = (uint32_t)left;
    }
    bits[0] = (uint64_t)b << 32 | a;
    bits[1] = (uint64_t)d << 32 | c;
}

/* In [0, 1). */
static inline double um_unit_interval(uint64_t bits)
{
    return (double)(bits >> 11) * 0x1p-53;
}

#ifndef high_product_64
#define high_product_64(a, b) ((uint64_t)((unsigned __int128)(a) * (b) >> 64))
#endif

/* In [0, span). 128 bits leave no bias that could be seen, even over the whole range of int64. */
static inline uint64_t um_draw_below(um_stream stream, uint64_t index, uint64_t span)
{
    uint64_t bits[2];
    um_philox(stream, index, bits);
    uint64_t low = bits[0] * span;
    return high_product_64(bits[0], span) + (low + high_product_64(bits[1], span) < low);
}

#endif

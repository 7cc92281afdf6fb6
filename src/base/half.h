/* float16 and bfloat16, held as their bits. Narrowing rounds to nearest, ties to even. */
#ifndef UM_BASE_HALF_H
#define UM_BASE_HALF_H

#include <math.h>
#include <stdint.h>

typedef union {
    float value;
    uint32_t bits;
} um_float_bits;

static inline uint32_t um_bits_of(float value)
{
    return (um_float_bits){.value = value}.bits;
}

static inline float um_float_of(uint32_t bits)
{
    return (um_float_bits){.bits = bits}.value;
}

static inline float um_from_bfloat16(uint16_t bits)
{
    return um_float_of((uint32_t)bits << 16);
}

static inline uint16_t um_to_bfloat16(float value)
{
    uint32_t bits = um_bits_of(value);
    return (uint16_t)((isnan(value) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static inline float um_from_float16(uint16_t half)
{
    uint32_t sign = (uint32_t)(half & 0x8000) << 16, rest = half & 0x7fffU;
    uint32_t bits = rest >= 0x7c00  ? rest << 13 | 0x7f800000
                    : rest >= 0x400 ? (rest << 13) + ((127 - 15) << 23)
                                    : um_bits_of((float)rest * 0x1p-24F);
    return um_float_of(sign | bits);
}

static inline uint16_t um_to_float16(float value)
{
    float size = fabsf(value);
    uint32_t bits = um_bits_of(size), sign = um_bits_of(value) >> 16 & 0x8000;
    if (!(size < 65520.0F))
        return (uint16_t)(sign | (isnan(size) ? 0x7e00 : 0x7c00));
    /* Floats near 0.5 are spaced like float16's subnormals, so the addition does the rounding. */
    if (size < 0x1p-14F)
        return (uint16_t)(sign | (um_bits_of(size + 0.5F) - um_bits_of(0.5F)));
    return (uint16_t)(sign | (bits - ((127 - 15) << 23) + 0xfff + (bits >> 13 & 1)) >> 13);
}

/* Narrows with rounding to odd, after which rounding to a half type is as if done in one step. */
static inline float um_narrow_to_odd(double value)
{
    float nearest = (float)value;
    if (nearest == value || isnan(value))
        return nearest;
    return um_float_of((um_bits_of(nearest) - (fabsf(nearest) > fabs(value))) | 1);
}

#endif

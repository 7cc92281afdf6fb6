/* Vector forms of the hot float32 functions. The polynomials are minimax fits of relative error.
 * With or without FMA, the error is at most 1 ULP for log, 1.5 for exp and erf, 2.5 for sigmoid and
 * 6.5 for tanh. tests/python/ops/test_float32_accuracy.py holds them to that. */
#ifndef UM_CPU_LOOPS_TRANSCEND_H
#define UM_CPU_LOOPS_TRANSCEND_H

#include "cpu/loops/vector.h"

#ifdef UM_ELEMENT_float32

#define LN2_HIGH 0.693359375F /* short enough that its product with an exponent is exact */
#define LN2_LOW (-2.12194440e-4F)

UM_INLINE vec horner(vec x, const float *coefficients, int count)
{
    /* A leading 1 needs only an addition, and so leaves the multipliers free. */
    vec sum = coefficients[0] == 1 ? x + coefficients[1]
                                   : fmadd(splat(coefficients[0]), x, splat(coefficients[1]));
    UNROLL
    for (int i = 2; i < count; i++)
        sum = fmadd(sum, x, splat(coefficients[i]));
    return sum;
}

/* Coefficients from the highest power down. */
#define POLYNOMIAL(x, ...) \
    horner(x, (const float[]){__VA_ARGS__}, UM_COUNT(((const float[]){__VA_ARGS__})))

UM_INLINE vec magnitude(vec x)
{
    return (vec)((ivec)x & INT32_MAX);
}

UM_INLINE vec power_of_two(ivec exponent)
{
    return (vec)((exponent + 127) << 23);
}

/* exp(x) is the result times 2^exponent. */
UM_INLINE vec exp_mantissa(vec x, ivec *exponent)
{
    const vec rounder = splat(0x1.8p23F); /* adding it leaves the integer in the low bits */
    vec shifted = fmadd(x, splat((float)M_LOG2E), rounder), n = shifted - rounder;
    vec r = fmadd(n, splat(-LN2_LOW), fmadd(n, splat(-LN2_HIGH), x));
    *exponent = (ivec)shifted - (ivec)rounder;
    return POLYNOMIAL(r, 0.0013814602F, 0.00836871521F, 0.0416683879F, 0.166665206F, 0.499999934F,
                      1, 1);
}

/* Scaling in two steps lets the result overflow, or underflow gradually. */
UM_INLINE vec vector_exp(vec x)
{
    ivec exponent;
    vec mantissa = exp_mantissa(at_most(at_least(x, splat(-105)), splat(89)), &exponent);
    return mantissa * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
}

/* For x <= 0. What would be subnormal is 0. */
UM_INLINE vec exp_of_negative(vec x)
{
    ivec exponent;
    vec mantissa = exp_mantissa(x, &exponent);
    return choose(x < -87.0F, splat(0), mantissa * power_of_two(exponent));
}

/* x = (1 + f) 2^e with 1 + f within a factor √2 of 1, and log(1 + f) = 2 atanh(f / (2 + f)). */
UM_INLINE vec vector_log(vec x)
{
    ivec subnormal = x < 0x1p-126F;
    ivec bits = (ivec)choose(subnormal, x * 0x1p23F, x);
    ivec exponent = (bits - (ivec)splat((float)M_SQRT1_2)) >> 23;
    vec f = (vec)(bits - (exponent << 23)) - 1, s = f / (f + 2), z = s * s;
    vec e = __builtin_convertvector(exponent - (subnormal & 23), vec);
    vec series = z * POLYNOMIAL(z, 2.0F / 9, 2.0F / 7, 2.0F / 5, 2.0F / 3);
    vec result = fmadd(e, splat(LN2_HIGH), f + fmadd(s, series - f, e * LN2_LOW));
    vec special = choose(x == 0, splat(-INFINITY), choose(x < 0, splat(NAN), x));
    return choose((x > 0) & (x < INFINITY), result, special);
}

/* Past the fitted range the quotient is held, so the product leaves [-1, 1] and is clamped. */
UM_INLINE vec vector_tanh(vec x)
{
    vec z = at_most(x * x, splat(81.36F));
    vec p = POLYNOMIAL(z, 1, 1541.79398F, 261310.577F, 9998798.82F, 74714431.5F);
    vec q = POLYNOMIAL(z, 58.204417F, 24569.9729F, 1933935.37F, 34903600.3F, 74714431.5F);
    return at_most(at_least(x * p / q, splat(-1)), splat(1));
}

UM_INLINE vec vector_sigmoid(vec x)
{
    vec small = vector_exp(-magnitude(x));
    return choose(x < 0, small, splat(1)) / (1 + small);
}

/* Below 1 an odd polynomial; above, a fit of log(1 - erf). */
UM_INLINE vec vector_erf(vec x)
{
    vec size = at_most(magnitude(x), splat(4));
    vec near = POLYNOMIAL(size * size, 7.85389185e-05F, -0.000801020363F, 0.00518832895F,
                          -0.0268538127F, 0.112835852F, -0.376126258F, 0.128379166F);
    vec far = POLYNOMIAL(size - 1, 0.000185574025F, -0.0018261633F, 0.00989089202F, -0.0415006883F,
                         -0.843118336F, -2.63896682F, -1.84960552F);
    vec result = choose(size >= 1, 1 - exp_of_negative(far), fmadd(size, near, size));
    return (vec)((ivec)result | ((ivec)x & INT32_MIN));
}

#define VECTOR_FORMS(FORM) FORM(exp) FORM(log) FORM(tanh) FORM(sigmoid) FORM(erf)

/* The last elements go through the same code, so a value does not depend on its place. */
#define DEFINE_VECTOR_MAP(name) \
    static void vector_map_##name(void *results, const void *const *operands, int64_t count) \
    { \
        const T *in = operands[0]; \
        T *out = results; \
        int64_t i = 0; \
        for (; i + 2L * LANES <= count; i += 2L * LANES) { \
            vec a = vector_##name(load(in + i)), b = vector_##name(load(in + i + LANES)); \
            store(out + i, a); \
            store(out + i + LANES, b); \
        } \
        for (; i < count; i += LANES) \
            store_some(out + i, vector_##name(load_some(in + i, count - i, 1)), count - i); \
    }

#define VECTOR_MAP_ENTRY(name) [UM_ROW_##name] = vector_map_##name,

VECTOR_FORMS(DEFINE_VECTOR_MAP)

#else

UM_INLINE vec exp_of_negative(vec x)
{
    for (int i = 0; i < LANES; i++)
        x[i] = exp(x[i]);
    return x;
}

#endif
#endif

/* Vector forms of the hot float32 functions. The polynomials are minimax fits of relative error.
 * With or without FMA, the error is at most 1 ULP for log, 1.5 for exp, erf and log1p, 2.5 for
 * sigmoid, 3 for expm1 and 6.5 for tanh. The activations and their derivatives are within 1e-6 of
 * max(1, the result). tests/python/ops/test_float32_accuracy.py holds them to that. */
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

__attribute__((unused)) UM_INLINE vec power_of_two(ivec exponent)
{
    return (vec)((exponent + 127) << 23);
}

#define ROUNDER splat(0x1.8p23F) /* adding it leaves the integer in the low bits */

/* exp(x) is the result times 2^exponent, where `shifted` is that exponent plus ROUNDER. */
UM_INLINE vec exp_mantissa(vec x, vec *shifted)
{
    *shifted = fmadd(x, splat((float)M_LOG2E), ROUNDER);
    vec n = *shifted - ROUNDER;
    vec r = fmadd(n, splat(-LN2_LOW), fmadd(n, splat(-LN2_HIGH), x));
    return POLYNOMIAL(r, 0.0013814602F, 0.00836871521F, 0.0416683879F, 0.166665206F, 0.499999934F,
                      1, 1);
}

/* Scaling in two steps lets the result overflow, or underflow gradually. */
UM_INLINE vec vector_exp(vec x)
{
    vec shifted, mantissa = exp_mantissa(at_most(at_least(x, splat(-105)), splat(89)), &shifted);
#ifdef __AVX512F__
    return _mm512_scalef_ps(mantissa, shifted - ROUNDER);
#else
    ivec exponent = (ivec)shifted - (ivec)ROUNDER;
    return mantissa * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
#endif
}

/* For x <= 0. What would be subnormal is 0. */
UM_INLINE vec exp_of_negative(vec x)
{
    vec shifted, mantissa = exp_mantissa(x, &shifted);
#ifdef __AVX512F__
    return _mm512_maskz_scalef_ps(_mm512_cmp_ps_mask(x, splat(-87), _CMP_NLT_UQ), mantissa,
                                  shifted - ROUNDER);
#else
    return choose(x < -87.0F, splat(0), mantissa * power_of_two((ivec)shifted - (ivec)ROUNDER));
#endif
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

/* Past the fitted range p and q are held, so x p outgrows q and is clamped. A NaN goes through q.
 */
UM_INLINE vec vector_tanh(vec x)
{
    vec z = at_most(x * x, splat(81.36F));
    vec p = POLYNOMIAL(z, 1, 1541.79398F, 261310.577F, 9998798.82F, 74714431.5F);
    vec q = POLYNOMIAL(z, 58.204417F, 24569.9729F, 1933935.37F, 34903600.3F, 74714431.5F);
#if defined(__AVX512DQ__)
    return _mm512_range_ps(x * p, q, 2) / q; /* the lesser size, with the first's sign */
#else
    return at_most(at_least(x * p, -q), q) / q;
#endif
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

/* Taylor's series where exp(x) - 1 would cancel. */
UM_INLINE vec vector_expm1(vec x)
{
    vec near = x * POLYNOMIAL(x, 1.0F / 40320, 1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24,
                              1.0F / 6, 0.5F, 1);
    return choose(magnitude(x) < 0.5F, near, vector_exp(x) - 1);
}

/* The second term makes up for the rounding of 1 + x. */
UM_INLINE vec vector_log1p(vec x)
{
    vec u = 1 + x, rest = choose((u > 0) & (u < 0x1p24F), (x - (u - 1)) / u, splat(0));
    return choose(u == 1, x, vector_log(u) + rest);
}

/* A sigmoid that spends nothing on subnormal results. */
UM_INLINE vec openness(vec gate)
{
    vec small = exp_of_negative(-magnitude(gate));
    return choose(gate < 0, small, splat(1)) / (1 + small);
}

UM_INLINE vec vector_gated_slope(vec x, vec gate, vec gate_slope)
{
    vec small = exp_of_negative(-magnitude(gate)), large = 1 / (1 + small);
    return large * fmadd(small * large * x, gate_slope, choose(gate < 0, small, splat(1)));
}

UM_INLINE vec vector_silu(vec x)
{
    return x * openness(x);
}

UM_INLINE vec vector_silu_grad(vec g, vec x)
{
    return g * vector_gated_slope(x, x, splat(1));
}

UM_INLINE vec vector_gelu_tanh(vec x)
{
    return x * openness(UM_GELU_GATE(x));
}

UM_INLINE vec vector_gelu_tanh_grad(vec g, vec x)
{
    return g * vector_gated_slope(x, UM_GELU_GATE(x), UM_GELU_GATE_SLOPE(x));
}

/* The normal distribution's mass below x. Its tail is bell = exp(-x^2 / 2) times a smooth factor,
 * so one exponential serves the mass and the density. */
UM_INLINE vec vector_normal_below(vec x, vec *bell)
{
    vec u = 1 / fmadd(magnitude(x), splat(0.3F), splat(1));
    *bell = exp_of_negative(x * x * -0.5F);
    vec tail = *bell * u *
               POLYNOMIAL(u, 0.0354188791F, -0.155382667F, 0.201692201F, -0.047745693F,
                          0.124401199F, 0.101530437F, 0.12043083F, 0.119654824F);
    return choose(x < 0, tail, 1 - tail);
}

UM_INLINE vec vector_gelu(vec x)
{
    vec bell;
    return x * vector_normal_below(x, &bell);
}

UM_INLINE vec vector_gelu_grad(vec g, vec x)
{
    vec bell, below = vector_normal_below(x, &bell);
    return g * fmadd(x * (T)UM_NORMAL_PEAK, bell, below);
}

// clang-format off
#define VECTOR_FORMS(FORM) \
    FORM(exp, 1) FORM(expm1, 1) FORM(log, 1) FORM(log1p, 1) FORM(tanh, 1) FORM(sigmoid, 1) \
    FORM(erf, 1) FORM(silu, 1) FORM(gelu, 1) FORM(gelu_tanh, 1) \
    FORM(silu_grad, 2) FORM(gelu_grad, 2) FORM(gelu_tanh_grad, 2)
// clang-format on

#define WHOLE_1(at) load(as + (at))
#define WHOLE_2(at) WHOLE_1(at), load(bs + (at))
#define PARTIAL_1(at) load_some(as + (at), count - (at), 1)
#define PARTIAL_2(at) PARTIAL_1(at), load_some(bs + (at), count - (at), 1)

/* The last elements go through the same code, so a value does not depend on its place. */
#define DEFINE_VECTOR_MAP(name, arity) \
    static void vector_map_##name(void *results, const void *const *operands, int64_t count) \
    { \
        const T *as = operands[0], *bs = operands[(arity) - 1]; \
        T *out = results; \
        int64_t i = 0; \
        (void)bs; \
        for (; i + 2L * LANES <= count; i += 2L * LANES) { \
            vec a = vector_##name(WHOLE_##arity(i)), b = vector_##name(WHOLE_##arity(i + LANES)); \
            store(out + i, a); \
            store(out + i + LANES, b); \
        } \
        for (; i < count; i += LANES) \
            store_some(out + i, vector_##name(PARTIAL_##arity(i)), count - i); \
    }

#define VECTOR_MAP_ENTRY(name, arity) [UM_ROW_##name] = vector_map_##name,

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

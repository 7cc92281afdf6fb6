/* The helpers that the rows of elementwise_rows.h name, for the CPU's loops and the GPU's kernels
 * alike. Whoever includes this has defined the type T, and IS_INTEGER, IS_REAL or IS_COMPLEX if it
 * is one. */
#ifndef UM_OPS_SCALARS_H
#define UM_OPS_SCALARS_H

/* IF_<set>(code) is the code if T is in that set of dtypes. Arithmetic on bools works in int32. */
#define KEEP(...) __VA_ARGS__
#define DROP(...)

#define CONJUGATE(x) BY_KIND(x, x, conj(x))

#if IS_REAL

#define BY_KIND(integer, real, complex) (real)
#define IF_ANY KEEP
#define IF_ORDERED KEEP
#define IF_INEXACT KEEP
#define IF_REAL KEEP
#define IF_BITS DROP

#elif IS_COMPLEX

#define BY_KIND(integer, real, complex) (complex)
#define IF_ANY KEEP
#define IF_ORDERED DROP
#define IF_INEXACT KEEP
#define IF_REAL DROP
#define IF_BITS DROP

#else

#define BY_KIND(integer, real, complex) (integer)
#if IS_INTEGER
#define IF_ANY KEEP
#define IF_ORDERED KEEP
#else
#define IF_ANY DROP
#define IF_ORDERED DROP
#endif
#define IF_INEXACT DROP
#define IF_REAL DROP
#define IF_BITS KEEP

#endif

#if IS_REAL

/* Both as Python has them, which is exact where floor(a / b) is not. */
UM_INLINE T floor_remainder(T a, T b)
{
    T rest = fmod(a, b);
    return rest == 0 ? copysign((T)0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

UM_INLINE T floor_quotient(T a, T b)
{
    T rest = fmod(a, b);
    T whole = rint((a - rest) / b) - (T)(rest != 0 && (rest < 0) != (b < 0));
    return b == 0 ? a / b : copysign(whole, a / b);
}

/* A NaN stays. */
UM_INLINE T within(T a, T low, T high)
{
    T raised = a < low ? low : a;
    return raised > high ? high : raised;
}

UM_INLINE T logistic(T a)
{
    return 1 / (1 + exp(-a));
}

/* The derivative of a logistic(gate), from the gate's. */
UM_INLINE T gated_slope(T a, T gate, T gate_slope)
{
    T small = exp(-fabs(gate)), large = 1 / (1 + small);
    return large * (small * large * a * gate_slope + (gate < 0 ? small : 1));
}

/* The normal distribution's mass below a. */
UM_INLINE T normal_below(T a)
{
    return erfc(a * (T)-M_SQRT1_2) / 2;
}

#elif !IS_COMPLEX

/* The lowest integer over -1 would trap, so -1 is kept from the divider. */
UM_INLINE int64_t floor_remainder(int64_t a, int64_t b)
{
    int64_t rest = b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

UM_INLINE int64_t floor_quotient(int64_t a, int64_t b)
{
    return b == -1 ? -a : a / b - (a % b != 0 && (a < 0) != (b < 0));
}

/* A negative power is truncated: only 1 and -1 leave anything. */
UM_INLINE int64_t integer_power(int64_t base, int64_t exponent)
{
    if (exponent < 0)
        return base == 1 || base == -1 ? (exponent & 1 ? base : 1) : 0;
    int64_t power = 1;
    for (; exponent > 0; exponent >>= 1, base *= base)
        power *= exponent & 1 ? base : 1;
    return power;
}

UM_INLINE int64_t shift_left(int64_t a, int64_t count)
{
    return (uint64_t)count < 64 ? (int64_t)((uint64_t)a << count) : 0;
}

UM_INLINE int64_t shift_right(int64_t a, int64_t count)
{
    return a >> ((uint64_t)count < 64 ? count : 63);
}

#endif

#if !IS_COMPLEX

#if IS_REAL
#define IS_NAN(a) ((a) != (a))
#else
#define IS_NAN(a) false
#endif

/* A NaN wins. */
UM_INLINE T larger(T a, T b)
{
    return a > b || IS_NAN(a) ? a : b;
}

UM_INLINE T smaller(T a, T b)
{
    return a < b || IS_NAN(a) ? a : b;
}

#endif
#endif

/* For kernels that read the dtype INPUT as S, work in the dtype WIDE as T, and write OUTPUT as R.
 * With IS_COMPLEX all three are complex. With IS_MIN the least value leads, and else the greatest.
 */
#ifdef IS_COMPLEX
typedef struct {
    float real, imaginary;
} stored_complex64;
typedef struct {
    double real, imaginary;
} stored_complex128;

typedef STORED(WIDE) T;
#else
typedef WORKING(WIDE) T;
#endif
typedef STORED(INPUT) S;
typedef STORED(OUTPUT) R;

#ifdef IS_COMPLEX
#define DEFINE_CONVERSION(name, To, From) \
    FUNCTION To name(From z) \
    { \
        To converted; \
        converted.real = z.real; \
        converted.imaginary = z.imaginary; \
        return converted; \
    }

DEFINE_CONVERSION(get, T, S)
DEFINE_CONVERSION(put, R, T)

FUNCTION T number(int n)
{
    T z;
    z.real = n;
    z.imaginary = 0;
    return z;
}

FUNCTION bool is_zero(T z)
{
    return z.real == 0 && z.imaginary == 0;
}

FUNCTION T plus(T a, T b)
{
    T z = {a.real + b.real, a.imaginary + b.imaginary};
    return z;
}

FUNCTION T times(T a, T b)
{
    T z = {a.real * b.real - a.imaginary * b.imaginary,
           a.real * b.imaginary + a.imaginary * b.real};
    return z;
}

FUNCTION T divided(T z, int64_t count)
{
    z.real /= count;
    z.imaginary /= count;
    return z;
}

#define BLANK {0, 0}
#else
#define get(element) ((T)GET(INPUT, element))
#define put(value) PUT(OUTPUT, value)
#define number(n) ((T)(n))
#define is_zero(a) ((a) == 0)
#define plus(a, b) ((a) + (b))
#define times(a, b) ((a) * (b))
#define divided(a, count) ((a) / (T)(count))
#define BLANK 0

#define IS_REAL ((T)0.5 != 0)
#define GREATEST_INTEGER (sizeof(T) == 8 ? 0x7fffffffffffffff : 0x7fffffff)

#ifdef IS_MIN
#define BEATS(a, b) ((a) < (b))
#define WORST (IS_REAL ? (T)INFINITY : (T)GREATEST_INTEGER)
#else
#define BEATS(a, b) ((a) > (b))
#define WORST (IS_REAL ? (T) - INFINITY : (T)(-GREATEST_INTEGER - 1))
#endif
#endif

/* What stands in a slot that has no element, and is never used. */
FUNCTION S blank(void)
{
    S element = BLANK;
    return element;
}

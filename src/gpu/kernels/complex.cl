/* The arithmetic among the elementwise ops, for complex numbers. Neither dialect has such a type,
 * so the table's expressions cannot serve. The variant names a ROW. */
#include "gpu/kernels/any.h"

typedef struct {
    double real, imaginary;
} number;

FUNCTION number pair(double real, double imaginary)
{
    number z = {real, imaginary};
    return z;
}

FUNCTION number product(number a, number b)
{
    return pair(a.real * b.real - a.imaginary * b.imaginary,
                a.real * b.imaginary + a.imaginary * b.real);
}

FUNCTION number shrunk(number z, double divisor)
{
    return pair(z.real / divisor, z.imaginary / divisor);
}

/* Scaled first, so that no square overflows. */
FUNCTION number quotient(number a, number b)
{
    double size = fmax(fabs(b.real), fabs(b.imaginary));
    number unit = shrunk(pair(b.real, -b.imaginary), size);
    return size == 0 ? shrunk(a, size)
                     : shrunk(product(a, unit), unit.real * b.real - unit.imaginary * b.imaginary);
}

#define SIZE hypot(a.real, a.imaginary)
#define ARE_EQUAL (a.real == b.real && a.imaginary == b.imaginary)

#define row_neg pair(-a.real, -a.imaginary)
#define row_abs pair(SIZE, 0)
#define row_sign (SIZE == 0 ? pair(0, 0) : shrunk(a, SIZE))
#define row_square product(a, a)
#define row_conj pair(a.real, -a.imaginary)
#define row_exp \
    pair(exp(a.real) * cos(a.imaginary), \
         a.imaginary == 0 ? a.imaginary : exp(a.real) * sin(a.imaginary))
#define row_reciprocal quotient(pair(1, 0), a)
#define row_add pair(a.real + b.real, a.imaginary + b.imaginary)
#define row_subtract pair(a.real - b.real, a.imaginary - b.imaginary)
#define row_multiply product(a, b)
#define row_divide quotient(a, b)
#define row_where (SIZE != 0 ? b : c)
#define row_equal pair(ARE_EQUAL, 0)
#define row_not_equal pair(!ARE_EQUAL, 0)

FUNCTION number load(GLOBAL const char *at, int dtype)
{
    return pair(load_double(at, dtype), load_imaginary(at, dtype));
}

FUNCTION void apply(GLOBAL char *out, int dtype, GLOBAL const char *as, int a_dtype,
                    GLOBAL const char *bs, int b_dtype, GLOBAL const char *cs, int c_dtype,
                    um_strided s)
{
    FOR_EACH (i, s.count) {
        int64_t at[4];
        locate(&s, i, 4, at);
        number a = load(as + at[1], a_dtype), b = load(bs + at[2], b_dtype);
        number c = load(cs + at[3], c_dtype), result = ROW;
        store_complex(out + at[0], dtype, result.real, result.imaginary);
    }
}

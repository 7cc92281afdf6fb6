/* Elements whose dtype is an argument, so that one variant of a kernel serves every mixture. */

/* In the order of um_dtype. */
enum {
    BOOL,
    UINT8,
    INT8,
    INT16,
    INT32,
    INT64,
    FLOAT16,
    BFLOAT16,
    FLOAT32,
    FLOAT64,
    COMPLEX64,
    COMPLEX128
};

#define AT(dtype, address) (*(GLOBAL STORED(dtype) *)(address))

/* Of a bool or an integer. */
FUNCTION int64_t load_integer(GLOBAL const char *at, int dtype)
{
    return dtype <= UINT8   ? AT(uint8, at)
           : dtype == INT8  ? AT(int8, at)
           : dtype == INT16 ? AT(int16, at)
           : dtype == INT32 ? AT(int32, at)
                            : AT(int64, at);
}

/* Of any dtype; of a complex one, the real part. */
FUNCTION double load_double(GLOBAL const char *at, int dtype)
{
    return dtype <= INT64                           ? (double)load_integer(at, dtype)
           : dtype == FLOAT16                       ? GET(float16, AT(float16, at))
           : dtype == BFLOAT16                      ? GET(bfloat16, AT(bfloat16, at))
           : dtype == FLOAT32 || dtype == COMPLEX64 ? AT(float32, at)
                                                    : AT(float64, at);
}

FUNCTION double load_imaginary(GLOBAL const char *at, int dtype)
{
    return dtype == COMPLEX64 ? AT(float32, at + 4) : dtype == COMPLEX128 ? AT(float64, at + 8) : 0;
}

/* Rounds to odd, after which rounding to a half type is as if done in one step. */
FUNCTION float narrowed_to_odd(double value)
{
    float nearest = (float)value;
    if (nearest == value || value != value)
        return nearest;
    return float_of_bits((bits_of_float(nearest) - (fabs(nearest) > fabs(value))) | 1);
}

FUNCTION void store_whole(GLOBAL char *at, int dtype, int64_t value)
{
    if (dtype <= INT8)
        AT(uint8, at) = dtype == BOOL ? value != 0 : (uint8_t)value;
    else if (dtype == INT16)
        AT(int16, at) = (int16_t)value;
    else if (dtype == INT32)
        AT(int32, at) = (int32_t)value;
    else
        AT(int64, at) = value;
}

/* These two convert as um_convert does. */
FUNCTION void store_complex(GLOBAL char *at, int dtype, double real, double imaginary)
{
    if (dtype == BOOL) {
        AT(uint8, at) = real != 0 || imaginary != 0;
    } else if (dtype <= INT64) {
        int64_t most = 0x7fffffffffffffff;
        store_whole(at, dtype,
                    real != real      ? 0
                    : real >= 0x1p63  ? most
                    : real <= -0x1p63 ? -most - 1
                                      : (int64_t)real);
    } else if (dtype <= BFLOAT16) {
        float near = narrowed_to_odd(real);
        AT(float16, at) = dtype == FLOAT16 ? PUT(float16, near) : PUT(bfloat16, near);
    } else if (dtype == FLOAT32 || dtype == COMPLEX64) {
        AT(float32, at) = (float)real;
        if (dtype == COMPLEX64)
            AT(float32, at + 4) = (float)imaginary;
    } else {
        AT(float64, at) = real;
        if (dtype == COMPLEX128)
            AT(float64, at + 8) = imaginary;
    }
}

FUNCTION void store_integer(GLOBAL char *at, int dtype, int64_t value)
{
    if (dtype <= INT64)
        store_whole(at, dtype, value);
    else
        store_complex(at, dtype, (double)value, 0);
}

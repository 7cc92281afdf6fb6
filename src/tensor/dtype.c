#include "tensor/dtype.h"

#include <string.h>

#include "base/common.h"
#include "base/error.h"
#include "base/half.h"
#include "base/pool.h"

// clang-format off
#define EACH_DTYPE(X) \
    X(UM_BOOL) X(UM_UINT8) X(UM_INT8) X(UM_INT16) X(UM_INT32) X(UM_INT64) X(UM_FLOAT16) \
    X(UM_BFLOAT16) X(UM_FLOAT32) X(UM_FLOAT64) X(UM_COMPLEX64) X(UM_COMPLEX128)
// clang-format on

const char *um_dtype_name(um_dtype dtype)
{
    static const char *const names[UM_DTYPE_COUNT] = {
        "bool",    "uint8",    "int8",    "int16",   "int32",     "int64",
        "float16", "bfloat16", "float32", "float64", "complex64", "complex128",
    };
    return (unsigned)dtype < UM_DTYPE_COUNT ? names[dtype] : NULL;
}

size_t um_dtype_size(um_dtype dtype)
{
    return um_dtype_name(dtype) ? (size_t)um_itemsize(dtype) : 0;
}

bool um_check_dtype(um_dtype dtype)
{
    return (unsigned)dtype < UM_DTYPE_COUNT || um_invalid("%d is not a dtype", (int)dtype);
}

um_dtype um_promote(um_dtype a, um_dtype b)
{
    um_dtype low = a < b ? a : b, high = a < b ? b : a;
    if (low == UM_UINT8 && high == UM_INT8)
        return UM_INT16;
    if (low == UM_FLOAT16 && high == UM_BFLOAT16)
        return UM_FLOAT32;
    if (low == UM_FLOAT64 && high == UM_COMPLEX64)
        return UM_COMPLEX128;
    return high;
}

UM_INLINE um_scalar integral(int64_t value)
{
    return (um_scalar){.integral = true, .integer = value, .real = (double)value};
}

UM_INLINE um_scalar load(um_dtype dtype, const void *from, int64_t i)
{
    switch (dtype) {
    case UM_BOOL:
        return integral(((const uint8_t *)from)[i] != 0);
    case UM_UINT8:
        return integral(((const uint8_t *)from)[i]);
    case UM_INT8:
        return integral(((const int8_t *)from)[i]);
    case UM_INT16:
        return integral(((const int16_t *)from)[i]);
    case UM_INT32:
        return integral(((const int32_t *)from)[i]);
    case UM_INT64:
        return integral(((const int64_t *)from)[i]);
    case UM_FLOAT16:
        return (um_scalar){.real = um_from_float16(((const uint16_t *)from)[i])};
    case UM_BFLOAT16:
        return (um_scalar){.real = um_from_bfloat16(((const uint16_t *)from)[i])};
    case UM_FLOAT32:
        return (um_scalar){.real = ((const float *)from)[i]};
    case UM_FLOAT64:
        return (um_scalar){.real = ((const double *)from)[i]};
    case UM_COMPLEX64:
        return (um_scalar){.real = ((const float *)from)[2 * i],
                           .imag = ((const float *)from)[2 * i + 1]};
    default:
        return (um_scalar){.real = ((const double *)from)[2 * i],
                           .imag = ((const double *)from)[2 * i + 1]};
    }
}

UM_INLINE int64_t as_integer(um_scalar value)
{
    return value.integral              ? value.integer
           : fabs(value.real) < 0x1p63 ? (int64_t)value.real
           : value.real > 0            ? INT64_MAX
           : value.real < 0            ? INT64_MIN
                                       : 0;
}

UM_INLINE void store(um_dtype dtype, void *to, int64_t i, um_scalar value)
{
    switch (dtype) {
    case UM_BOOL:
        ((uint8_t *)to)[i] =
            value.integral ? value.integer != 0 : value.real != 0 || value.imag != 0;
        break;
    case UM_UINT8:
    case UM_INT8:
        ((uint8_t *)to)[i] = (uint8_t)as_integer(value);
        break;
    case UM_INT16:
        ((int16_t *)to)[i] = (int16_t)as_integer(value);
        break;
    case UM_INT32:
        ((int32_t *)to)[i] = (int32_t)as_integer(value);
        break;
    case UM_INT64:
        ((int64_t *)to)[i] = as_integer(value);
        break;
    case UM_FLOAT16:
        ((uint16_t *)to)[i] = um_to_float16(um_narrow_to_odd(value.real));
        break;
    case UM_BFLOAT16:
        ((uint16_t *)to)[i] = um_to_bfloat16(um_narrow_to_odd(value.real));
        break;
    case UM_FLOAT32:
        ((float *)to)[i] = value.integral ? (float)value.integer : (float)value.real;
        break;
    case UM_FLOAT64:
        ((double *)to)[i] = value.real;
        break;
    case UM_COMPLEX64:
        ((float *)to)[2 * i] = (float)value.real;
        ((float *)to)[2 * i + 1] = (float)value.imag;
        break;
    default:
        ((double *)to)[2 * i] = value.real;
        ((double *)to)[2 * i + 1] = value.imag;
    }
}

um_scalar um_scalar_load(um_dtype dtype, const void *element)
{
    return load(dtype, element, 0);
}

/* Both dtypes are constants once inlined, so each pair gets a loop of its own. */
UM_INLINE void convert_from(um_dtype from_dtype, void *restrict to, um_dtype to_dtype,
                            const void *restrict from, int64_t count)
{
    switch (to_dtype) {
#define CASE(dtype) \
    case dtype: \
        for (int64_t i = 0; i < count; i++) \
            store(dtype, to, i, load(from_dtype, from, i)); \
        break;
        EACH_DTYPE(CASE)
#undef CASE
    default:
        break;
    }
}

void um_convert(void *to, um_dtype to_dtype, const void *from, um_dtype from_dtype, int64_t count)
{
    if (to_dtype == from_dtype) {
        memcpy(to, from, (size_t)(count * um_itemsize(to_dtype)));
        return;
    }
    switch (from_dtype) {
#define CASE(dtype) \
    case dtype: \
        convert_from(dtype, to, to_dtype, from, count); \
        break;
        EACH_DTYPE(CASE)
#undef CASE
    default:
        break;
    }
}

typedef struct {
    char *to;
    const char *from;
    um_dtype to_dtype, from_dtype;
} conversion;

static void convert_part(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const conversion *c = context;
    um_convert(c->to + begin * um_itemsize(c->to_dtype), c->to_dtype,
               c->from + begin * um_itemsize(c->from_dtype), c->from_dtype, end - begin);
}

void um_convert_in_parallel(void *to, um_dtype to_dtype, const void *from, um_dtype from_dtype,
                            int64_t count)
{
    um_parallel(count, 2L * UM_GRAIN, convert_part, &(conversion){to, from, to_dtype, from_dtype});
}

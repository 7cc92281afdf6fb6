/* Element types, and conversion between them in host memory. */
#ifndef UM_TENSOR_DTYPE_H
#define UM_TENSOR_DTYPE_H

#include "umiak/tensor.h"

typedef enum { UM_KIND_BOOL, UM_KIND_INTEGER, UM_KIND_REAL, UM_KIND_COMPLEX } um_kind;

static inline um_kind um_kind_of(um_dtype dtype)
{
    return dtype == UM_BOOL      ? UM_KIND_BOOL
           : dtype <= UM_INT64   ? UM_KIND_INTEGER
           : dtype <= UM_FLOAT64 ? UM_KIND_REAL
                                 : UM_KIND_COMPLEX;
}

static inline int64_t um_itemsize(um_dtype dtype)
{
    static const uint8_t sizes[UM_DTYPE_COUNT] = {1, 1, 1, 2, 4, 8, 2, 2, 4, 8, 8, 16};
    return sizes[dtype];
}

static inline bool um_is_half(um_dtype dtype)
{
    return dtype == UM_FLOAT16 || dtype == UM_BFLOAT16;
}

/* The dtype of a complex number's parts; any other dtype itself. */
static inline um_dtype um_part_dtype(um_dtype dtype)
{
    return dtype == UM_COMPLEX64 ? UM_FLOAT32 : dtype == UM_COMPLEX128 ? UM_FLOAT64 : dtype;
}

/* int64, float64 or complex128: whichever holds every value of the dtype. */
static inline um_dtype um_widest(um_dtype dtype)
{
    um_kind kind = um_kind_of(dtype);
    return kind == UM_KIND_COMPLEX ? UM_COMPLEX128 : kind == UM_KIND_REAL ? UM_FLOAT64 : UM_INT64;
}

bool um_check_dtype(um_dtype dtype);

/* The narrowest dtype for both. An integer that meets a float takes the float's dtype. */
um_dtype um_promote(um_dtype a, um_dtype b);

/* One element of any dtype, without loss. `real` is set for integers too. */
typedef struct {
    bool integral;
    int64_t integer;
    double real, imag;
} um_scalar;

um_scalar um_scalar_load(um_dtype dtype, const void *element);

/* Converts `count` adjacent elements. Reals truncate to integers, NaN gives 0, integers wrap. */
void um_convert(void *to, um_dtype to_dtype, const void *from, um_dtype from_dtype, int64_t count);

/* The same, shared among the threads if that is worth it. A task may not call it. */
void um_convert_in_parallel(void *to, um_dtype to_dtype, const void *from, um_dtype from_dtype,
                            int64_t count);

#endif

/* More elementwise functions, and complex numbers. The conventions are those of umiak/ops.h. */
#ifndef UMIAK_MATH_H
#define UMIAK_MATH_H

#include "umiak/tensor.h"

/* As in the C library. They make integers float32, and take complex tensors. */
UM_API um_tensor *um_expm1(um_tensor *x);
UM_API um_tensor *um_log1p(um_tensor *x);
UM_API um_tensor *um_log2(um_tensor *x);
UM_API um_tensor *um_log10(um_tensor *x);
UM_API um_tensor *um_tan(um_tensor *x);
UM_API um_tensor *um_asin(um_tensor *x);
UM_API um_tensor *um_acos(um_tensor *x);
UM_API um_tensor *um_atan(um_tensor *x);
UM_API um_tensor *um_sinh(um_tensor *x);
UM_API um_tensor *um_cosh(um_tensor *x);
UM_API um_tensor *um_asinh(um_tensor *x);
UM_API um_tensor *um_acosh(um_tensor *x);
UM_API um_tensor *um_atanh(um_tensor *x);

/* Likewise, but not for complex tensors. um_nextafter refuses the half types too. */
UM_API um_tensor *um_atan2(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_hypot(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_nextafter(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_logb(um_tensor *x);
UM_API um_tensor *um_lgamma(um_tensor *x);
UM_API um_tensor *um_erfinv(um_tensor *x);

/* These keep the dtype. um_gcd takes integers only. */
UM_API um_tensor *um_copysign(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_gcd(um_tensor *x, um_tensor *y);

/* Derivative number x + 1 of lgamma at y. x gets no gradient. */
UM_API um_tensor *um_polygamma(um_tensor *x, um_tensor *y);

/* The share of the gamma distribution of shape x that is below y, and above it. x gets no
 * gradient. */
UM_API um_tensor *um_gammainc(um_tensor *x, um_tensor *y);
UM_API um_tensor *um_gammaincc(um_tensor *x, um_tensor *y);

/* The modified Bessel functions of order 0 and 1, and the same times exp(-|x|). */
UM_API um_tensor *um_i0(um_tensor *x);
UM_API um_tensor *um_i1(um_tensor *x);
UM_API um_tensor *um_i0e(um_tensor *x);
UM_API um_tensor *um_i1e(um_tensor *x);

/* A view of a complex tensor as pairs of reals along a new last axis. */
UM_API um_tensor *um_as_real(um_tensor *x);

/* The reverse, for float32 and float64. Copies if the strides leave no other way. */
UM_API um_tensor *um_as_complex(um_tensor *x);

#endif

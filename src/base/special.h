/* The special functions that the C library lacks. Outside its domain each gives NaN. */
#ifndef UM_BASE_SPECIAL_H
#define UM_BASE_SPECIAL_H

#include <stdbool.h>
#include <stdint.h>

double um_erfinv_of(double x);

/* lgamma, without its write to the global `signgam`. */
double um_lgamma_of(double x);

/* Derivative number order + 1 of lgamma. */
double um_polygamma_of(double order, double x);

/* The share of the gamma distribution of this shape that is below x, or above it. */
double um_gamma_tail(double shape, double x, bool upper);

/* The modified Bessel function of order 0 or 1, times exp(-|x|) if `scaled`. */
double um_bessel_i(int order, double x, bool scaled);

static inline int64_t um_common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        int64_t rest = b == -1 ? 0 : a % b;
        a = b;
        b = rest;
    }
    return a < 0 ? -a : a;
}

#endif

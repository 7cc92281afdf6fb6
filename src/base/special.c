/* Series, recurrences and Newton steps that run to convergence, so there are no fitted tables. */
#include "base/special.h"

#include <float.h>
#include <math.h>

#include "base/common.h"

/* Winitzki's estimate, good to 0.2%, and three of Halley's steps. */
double um_erfinv_of(double x)
{
    double size = fabs(x);
    if (!(size < 1) || size < 1e-9)
        return size < 1 ? x / M_2_SQRTPI : size == 1 ? x * INFINITY : NAN;
    double log_rest = size < 0.5 ? log1p(-x * x) : log((1 - size) * (1 + size));
    double mid = M_2_PI / 0.147 + log_rest / 2, lift = -log_rest / 0.147;
    double y = sqrt(lift / (sqrt(mid * mid + lift) + mid));
    for (int i = 0; i < 3; i++) {
        double excess = size < 0.5 ? erf(y) - size : 1 - size - erfc(y);
        y -= excess / (M_2_SQRTPI * exp(-y * y) + y * excess);
    }
    return copysign(y, x);
}

double um_lgamma_of(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* The sum of (x + k)^-s over k >= 0, for x > 0. For s = 1, which diverges, it is -digamma(x). */
static double hurwitz(double s, double x)
{
    /* B(2k) / (2k)!, for Euler and Maclaurin's formula. */
    const double bernoulli[] = {
        1.0 / 12,          -1.0 / 720,
        1.0 / 30240,       -1.0 / 1209600,
        1.0 / 47900160,    -691.0 / 1307674368000,
        1.0 / 74724249600, -3617.0 / 10670622842880000.0,
    };
    double sum = 0;
    for (int k = 0; k < 64 && x < 12 + 2 * s; k++, x++)
        sum += s == 1 ? 1 / x : pow(x, -s);
    double power = pow(x, -s), term = s * power / x;
    sum += (s == 1 ? -log(x) : pow(x, 1 - s) / (s - 1)) + power / 2;
    for (int k = 0; k < UM_COUNT(bernoulli); k++) {
        sum += bernoulli[k] * term;
        term *= (s + 2 * k + 1) * (s + 2 * k + 2) / (x * x);
    }
    return sum;
}

/* Below 0 the terms up to the fraction's are a difference of two sums over positive numbers. */
double um_polygamma_of(double order, double x)
{
    if (!(order >= 0 && isfinite(order) && order == floor(order) && x > -INFINITY))
        return NAN;
    double s = order + 1, sign = fmod(s, 2) == 0 ? 1 : -1, factor = sign * tgamma(s);
    if (x > 0)
        return factor * hurwitz(s, x);
    double fraction = x - floor(x);
    if (fraction == 0 && order == 0)
        return x == 0 ? -1 / x : NAN;
    if (fraction == 0)
        return sign * INFINITY;
    double below_zero = hurwitz(s, ceil(x) - x) - hurwitz(s, 1 - x);
    return factor * (hurwitz(s, fraction) + sign * below_zero);
}

/* x^shape exp(-x) / gamma(shape). Stirling's series keeps a large shape's terms from cancelling. */
static double gamma_weight(double shape, double x)
{
    if (shape < 100)
        return exp(shape * log(x) - x - um_lgamma_of(shape));
    double gap = (x - shape) / shape, square = shape * shape;
    double stirling = (1.0 / 12 - (1.0 / 360 - 1 / (1260 * square)) / square) / shape;
    return sqrt(shape / (2 * M_PI)) * exp(shape * (log1p(gap) - gap) - stirling);
}

/* The lower tail over gamma_weight, for x < shape + 1. */
static double gamma_series(double shape, double x)
{
    double term = 1 / shape, sum = term;
    for (int k = 1; term > sum * DBL_EPSILON / 4; k++) {
        term *= x / (shape + k);
        sum += term;
    }
    return sum;
}

/* The upper tail over gamma_weight, as a continued fraction by Lentz's method. */
static double gamma_fraction(double shape, double x)
{
    double b = x + 1 - shape, c = INFINITY, d = 1 / b, value = d, change = 0;
    for (int k = 1; k < 100000 && fabs(change - 1) > DBL_EPSILON; k++) {
        double a = k * (shape - k);
        b += 2;
        d = 1 / (b + a * d);
        c = b + a / c;
        value *= change = c * d;
    }
    return value;
}

double um_gamma_tail(double shape, double x, bool upper)
{
    if (!(shape >= 0 && x >= 0) || (shape == x && (x == 0 || isinf(x))))
        return NAN;
    if (x == 0 || isinf(shape))
        return upper;
    if (shape == 0 || isinf(x))
        return !upper;
    if (shape > 1e8) { /* the sums take sqrt(shape) steps, but by now the cube root is normal */
        double z = (cbrt(x / shape) - 1 + 1 / (9 * shape)) * 3 * sqrt(shape);
        return erfc((upper ? z : -z) * M_SQRT1_2) / 2;
    }
    bool found_upper = x >= shape + 1;
    double tail =
        gamma_weight(shape, x) * (found_upper ? gamma_fraction(shape, x) : gamma_series(shape, x));
    return upper == found_upper ? tail : 1 - tail;
}

/* The power series up to 20, where the asymptotic one becomes exact to rounding. */
double um_bessel_i(int order, double x, bool scaled)
{
    double size = fabs(x), term = 1, sum = 1;
    bool is_near = size < 20;
    for (int k = 1; fabs(term) > sum * DBL_EPSILON / 4; k++) {
        term *= is_near ? x * x / (4 * k * (k + order))
                        : ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size);
        sum += term;
    }
    if (is_near)
        return sum * (order ? x / 2 : 1) * (scaled ? exp(-size) : 1);
    double half_growth = scaled ? 1 : exp(size / 2);
    sum = isinf(half_growth) ? INFINITY : sum / sqrt(2 * M_PI * size) * half_growth * half_growth;
    return order ? copysign(sum, x) : sum;
}

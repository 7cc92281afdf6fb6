/* Draws from distributions whose parameters are tensors. Each is the CPU's, from the same stream.
 */
#include "base/sample.c"
#include "gpu/kernels/any.h"

/* A parameter that is not from 0 to `most` is a fault, and counts as 0. */
FUNCTION double checked(double value, double most, int64_t place, GLOBAL um_fault *fault)
{
    if (value >= 0 && value <= most)
        return value;
    report_fault(fault, UM_FAULT_VALUE, place, 0);
    return 0;
}

FUNCTION double bernoulli(um_stream stream, int64_t i, double chance)
{
    um_source source = {stream, (uint64_t)i};
    return um_sample_unit(&source) < chance;
}

#ifdef DRAW
/* DRAW is an expression of the element's source and its parameters. b is a probability. */
FUNCTION void draws(GLOBAL char *out, int dtype, GLOBAL const char *as, int a_dtype, double most,
                    GLOBAL const char *bs, int b_dtype, um_strided s, um_stream stream,
                    GLOBAL um_fault *fault)
{
    FOR_EACH (i, s.count) {
        int64_t at[3];
        locate(&s, i, 3, at);
        double a = checked(load_double(as + at[1], a_dtype), most, i, fault);
        double b = bs ? checked(load_double(bs + at[2], b_dtype), 1, i, fault) : 0;
        um_source source = um_source_at(stream, i);
        store_complex(out + at[0], dtype, DRAW, 0);
    }
}
#endif

/* ---- multinomial. Draw k of a row serves its category k, or with replacement its choice k. ----
 */

FUNCTION double draw_in_row(um_stream stream, int64_t row, int64_t k)
{
    um_source source = um_source_at(stream, row);
    source.next = k;
    return um_sample_unit(&source);
}

/* Checks the weights. Without replacement, each then becomes the logarithm of its wait. */
FUNCTION void weigh(GLOBAL double *weights, int64_t rows, int64_t width, int replaces,
                    um_stream stream, GLOBAL um_fault *fault)
{
    FOR_EACH (i, rows * width) {
        double weight = checked(weights[i], DBL_MAX / width, i, fault);
        weights[i] =
            replaces ? weight : log(-log(draw_in_row(stream, i / width, i % width))) - log(weight);
    }
}

/* Bisects the running sums. Their rounding could favour a weight of 0, which is passed over. */
FUNCTION int64_t choice_of(GLOBAL const double *weights, GLOBAL const double *sums, int64_t width,
                           double unit)
{
    int64_t low = 0, high = width - 1;
    for (double target = unit * sums[high]; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (sums[middle] > target)
            high = middle;
        else
            low = middle + 1;
    }
    while (low < width - 1 && weights[low] == 0)
        low++;
    while (low > 0 && weights[low] == 0)
        low--;
    return low;
}

/* Without `sums` the choices are made, and are only checked. */
FUNCTION void choose(GLOBAL int64_t *out, int64_t rows, int64_t count, GLOBAL const double *weights,
                     GLOBAL const double *sums, int64_t width, um_stream stream,
                     GLOBAL um_fault *fault)
{
    FOR_EACH (i, rows * count) {
        int64_t row = i / count, first = row * width;
        if (sums)
            out[i] = choice_of(weights + first, sums + first, width,
                               draw_in_row(stream, row, i % count));
        if (weights[first + out[i]] == (sums ? 0 : INFINITY))
            report_fault(fault, UM_FAULT_WEIGHTS, row, sums ? 1 : count);
    }
}

/* Sweeps the scans, sorts, rearrangements and scatters. */
#include "sweep.h"
#include "umiak/arrange.h"
#include "umiak/order.h"

static void orders(um_tensor *x, um_tensor *y, int axis)
{
    um_tensor *indices;
    OBSERVE(um_cumsum(x, axis));
    OBSERVE(um_cumprod(um_sign(x), axis));
    OBSERVE(um_logcumsumexp(x, axis));
    OBSERVE(um_cumargmax(x, axis));
    OBSERVE(um_cumargmin(x, axis));
    OBSERVE(um_argsort(x, axis, true));
    OBSERVE(um_topk(x, 1, axis, true, &indices) ? indices : NULL);
    OBSERVE(um_searchsorted(um_sort(x, -1, false, NULL), y, axis));
}

static void rearrangements(um_tensor *x)
{
    OBSERVE(um_flip(x, UM_INTS(0, 1)));
    OBSERVE(um_repeat(x, UM_INTS(2, 1)));
    OBSERVE(um_roll(x, UM_INTS(INT64_MIN, 2), UM_INTS(0, 1)));
    OBSERVE(um_tril(x, INT64_MAX));
    OBSERVE(um_triu(x, -1));
    OBSERVE(um_repeat_interleave(x, um_integer(2), 0));
    OBSERVE(um_clone(um_windows(x, 1, (pass.columns + 1) / 2, 9)));
    OBSERVE(um_clone(um_as_strided(um_select(x, 0, 0), UM_INTS(2, pass.columns), UM_INTS(0, -1),
                                   pass.columns - 1)));
    OBSERVE(um_argsort_rows(um_slice(x, 1, 0, 3, 1)));
}

static void scatters(um_tensor *x, um_tensor *y)
{
    um_tensor *index = INDICES(0, -1, 0), *column = um_unsqueeze(index, UM_INTS(1));
    um_tensor *rows = um_gather_nd(y, column), *target = laid_out(x);
    OBSERVE(um_take_along_axis(x, column, 0));
    OBSERVE(um_scatter_nd_add(x, rows, column));
    OBSERVE(um_scatter_into(target, um_select(target, 0, 0), index, 0, UM_COMBINE_ADD) ? target
                                                                                       : NULL);
    for (um_combine combine = UM_COMBINE_ASSIGN; combine <= UM_COMBINE_MIN; combine++)
        OBSERVE(um_put_along_axis(x, rows, column, 0, combine));
}

static void call_everything(void)
{
    um_tensor *x = operand(1, -3, 4), *y = operand(2, 1, 4);
    orders(x, y, 0);
    orders(x, y, 1);
    rearrangements(x);
    scatters(x, y);
}

/* Lanes of several tiles, in which every element displaces the best so far. */
static void long_lanes(void)
{
    um_tensor *x = um_linspace(-700, 700, 1401, UM_FLOAT64);
    CHECK_VALUES(um_topk(x, 3, 0, true, NULL), 700, 699, 698);
    CHECK_VALUES(um_slice(um_argtopk(x, 100, 0, true), 0, -2, 100, 1), 1302, 1301);
    CHECK_VALUES(um_slice(um_cumsum(x, 0), 0, -2, 1401, 1), -700, 0);
    um_tensor *factors = leaf(VECTOR(2, 0, 3));
    CHECK_VALUES(gradient(um_cumprod(factors, 0), factors, 0), 1, 8, 0);
}

static void refusals(void)
{
    um_tensor *x = VECTOR(1, 2, 3);
    CHECK_FAILS(um_as_strided(x, UM_INTS(2), UM_INTS(INT64_MAX), 1), UM_INVALID_ARGUMENT, "leaves");
    CHECK_FAILS(um_as_strided(x, UM_INTS(2), UM_INTS(1, 1), 0), UM_INVALID_ARGUMENT, "as many");
    CHECK_FAILS(um_reinterpret(x, UM_COMPLEX128), UM_INVALID_ARGUMENT, "whole");
    CHECK_FAILS(um_bincount(INDICES(-1), um_integer(1), 0), UM_INVALID_ARGUMENT, "negative");
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
    CHECK_FAILS(um_scatter_reduce(x, x, INDICES(0, 1, 2), 0, 9), UM_INVALID_ARGUMENT, "9");
    CHECK_FAILS(um_topk(x, 4, 0, true, NULL), UM_INVALID_ARGUMENT, "k cannot be 4");
}

int main(void)
{
    RUN(long_lanes());
    RUN(refusals());
    return sweep_all(call_everything);
}

/* Repeats calls at odd sizes, in each dtype, layout and instruction set, so that the sanitizers see
 * each kernel's edges. Each result must match the one for row-major operands on the plainest
 * instruction set. */
#ifndef SWEEP_H
#define SWEEP_H

#include "check.h"

typedef enum { ROW_MAJOR, COLUMN_MAJOR, BACKWARDS_WITH_GAPS, LAYOUTS } layout;

/* The first pass over the calls fills `expected`, and later ones compare with it. */
static struct {
    um_tensor *expected[256];
    int next;
    bool recording;
    layout layout;
    um_dtype dtype;
    int64_t rows, columns;
} pass;

static double tolerance(um_dtype dtype)
{
    return dtype == UM_FLOAT16 || dtype == UM_BFLOAT16 ? 2e-2 : dtype == UM_FLOAT64 ? 1e-12 : 1e-4;
}

/* Only its dtype may make an op refuse. */
static void observe(um_tensor *result, const char *call)
{
    um_tensor **expected = &pass.expected[pass.next++];
    if (pass.recording)
        *expected = result;
    bool ok = result ? pass.recording || (*expected && has_shape(result, um_shape_of(*expected)) &&
                                          close_to(result, *expected, tolerance(pass.dtype)))
                     : !*expected && um_error_status() == UM_INVALID_TYPE;
    if (!report(ok, __FILE__, __LINE__, call))
        fprintf(stderr, "    on %s [%ld, %ld], layout %d, %s\n", um_dtype_name(pass.dtype),
                (long)pass.rows, (long)pass.columns, pass.layout, um_instruction_set());
    um_error_clear();
}

#define OBSERVE(call) observe(call, #call)

static um_tensor *laid_out(um_tensor *x)
{
    if (pass.layout == COLUMN_MAJOR)
        return um_swap_axes(um_clone(um_swap_axes(x, 0, 1)), 0, 1);
    if (pass.layout == ROW_MAJOR)
        return um_clone(x);
    um_tensor *wide = um_empty(UM_INTS(pass.rows, 2 * pass.columns - 1), pass.dtype);
    return um_copy_(um_slice(wide, 1, -1, INT64_MIN, -2), x);
}

static um_tensor *operand(uint64_t seed, int64_t low, int64_t high)
{
    um_seed(seed);
    return laid_out(
        um_cast(um_randint(UM_INTS(pass.rows, pass.columns), low, high, UM_INT64), pass.dtype));
}

static void sweep(void (*calls)(void), um_dtype dtype, int64_t rows, int64_t columns)
{
    int sets = 0;
    while (um_instruction_set_at(sets))
        sets++;
    pass.dtype = dtype, pass.rows = rows, pass.columns = columns;
    for (int set = sets - 1; set >= 0; set--) {
        CHECK(um_set_instruction_set(um_instruction_set_at(set)));
        for (pass.layout = ROW_MAJOR; pass.layout < LAYOUTS; pass.layout++) {
            pass.recording = set == sets - 1 && pass.layout == ROW_MAJOR;
            pass.next = 0;
            if (pass.recording)
                calls();
            else
                RUN(calls());
        }
    }
    CHECK(pass.next > 0 && pass.next < COUNT(pass.expected));
}

/* Makes the calls in every dtype at three sizes, and in float32 at one that threads share. */
static int sweep_all(void (*calls)(void))
{
    for (um_dtype dtype = 0; dtype < UM_DTYPE_COUNT; dtype++) {
        RUN(sweep(calls, dtype, 1, 1));
        RUN(sweep(calls, dtype, 3, 7));
        RUN(sweep(calls, dtype, 19, 37));
    }
    RUN(sweep(calls, UM_FLOAT32, 131, 257));
    return failures != 0;
}

#endif

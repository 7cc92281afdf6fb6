/* Sweeps padding, resampling and rearranging, and the gradients that have kernels. */
#include "umiak/spatial.h"

#include "sweep.h"

static void observe_with_gradient(um_tensor *result, um_tensor *x, const char *call)
{
    observe(result, call);
    if (result && um_requires_grad(x))
        observe(gradient(result, x, 0), call);
}

#define OBSERVE_BOTH(call, x) observe_with_gradient(call, x, #call)

static um_tensor *image_of(um_tensor *x)
{
    return um_unsqueeze(x, UM_INTS(0, 0));
}

static void resampling(um_tensor *x)
{
    for (um_resampling method = UM_RESAMPLE_NEAREST; method <= UM_RESAMPLE_AREA; method++) {
        um_interpolation options = {method, .antialias = method == UM_RESAMPLE_CUBIC};
        OBSERVE_BOTH(um_interpolate(image_of(x), UM_INTS(5, pass.columns + 9), options), x);
    }
    um_interpolation wide_rows = {UM_RESAMPLE_LINEAR, UM_ALIGN_CORNERS, .channels_last = true};
    OBSERVE_BOTH(um_interpolate(um_unsqueeze(x, UM_INTS(0)), UM_INTS(7), wide_rows), x);

    um_tensor *theta = leaf(um_reshape(VECTOR(1.3, 0.2, 0.1, -0.4, 1.1, 0.3), UM_INTS(1, 2, 3)));
    um_tensor *grid = um_affine_grid(theta, UM_INTS(1, 1, 4, 5), false);
    OBSERVE_BOTH(
        um_grid_sample(image_of(x), um_detach(grid), UM_RESAMPLE_NEAREST, UM_PAD_REFLECT, true), x);
    um_tensor *channels = um_unsqueeze(um_detach(x), UM_INTS(0, 2));
    OBSERVE_BOTH(um_grid_sample(channels, grid, UM_RESAMPLE_LINEAR, UM_PAD_CONSTANT, false), theta);
}

static void rearranging(um_tensor *x)
{
    for (um_pad_mode mode = UM_PAD_CONSTANT; mode <= UM_PAD_CIRCULAR; mode++)
        OBSERVE_BOTH(
            um_pad(x, um_integer(1), UM_INTS(pass.rows - 1, -1, 0, pass.columns / 2), mode), x);
    um_patches patches = {UM_INTS(2, 2), UM_INTS(2, 3), UM_INTS(1, 0, 0, 1), UM_INTS(1, 1)};
    um_tensor *cut = um_image_to_patches(image_of(x), patches);
    OBSERVE(um_patches_to_image(cut, um_shape_of(x), patches));
    um_tensor *four = um_expand(image_of(x), UM_INTS(2, 4, -1, -1));
    OBSERVE(um_pixel_unshuffle(um_pixel_shuffle(four, 2, false), 2, false));
    OBSERVE(um_temporal_shift(um_channel_shuffle(four, 2, false), 2, 0.25, false));
}

static void calls(void)
{
    um_tensor *x = operand(1, 0, 4);
    um_set_requires_grad(x, pass.dtype >= UM_FLOAT16 && pass.dtype <= UM_FLOAT64);
    resampling(x);
    rearranging(x);
}

static void points_that_are_not_finite_read_nothing(void)
{
    um_tensor *grid = um_reshape(VECTOR(NAN, 0, INFINITY, 0, 0, -1e300, 1, 1), UM_INTS(1, 1, 4, 2));
    um_tensor *x = ramp(UM_INTS(1, 1, 2, 2));
    CHECK_VALUES(um_grid_sample(x, grid, UM_RESAMPLE_LINEAR, UM_PAD_CONSTANT, true), 0, 0, 0, 3);
}

static void sizes_that_would_overflow_are_refused(void)
{
    um_tensor *x = ramp(UM_INTS(1, 1, 2, 2));
    um_interpolation huge = {.scales = {1e300, 1}};
    CHECK_FAILS(um_interpolate(x, UM_NO_INTS, huge), UM_INVALID_ARGUMENT, "scale");
    CHECK_FAILS(um_pad(VECTOR(1), um_integer(0), UM_INTS(INT64_MAX, INT64_MAX), UM_PAD_CONSTANT),
                UM_INVALID_ARGUMENT, "widths");
    CHECK_FAILS(um_pixel_shuffle(x, INT64_MAX, false), UM_INVALID_ARGUMENT, "factor");
}

int main(void)
{
    RUN(points_that_are_not_finite_read_nothing());
    RUN(sizes_that_would_overflow_are_refused());
    return sweep_all(calls);
}

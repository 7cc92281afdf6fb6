/* Operators on complex numbers, and on the frames and spectra of a signal. */
#include <math.h>

#include "ops/arrange.h"
#include "paddle/operation.h"
#include "umiak/math.h"

static um_tensor *part(um_tensor *x, int which)
{
    if (x && um_kind_of(x->dtype) != UM_KIND_COMPLEX)
        return which == 0 ? x : um_full_like(x, um_integer(0), x->dtype);
    return um_select(um_as_real(x), -1, which);
}

static bool real_part(um_operation *o)
{
    return um_give(o, "Out", part(um_in(o, "X"), 0));
}

static bool imaginary_part(um_operation *o)
{
    return um_give(o, "Out", part(um_in(o, "X"), 1));
}

static bool angle(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    return um_give(o, "Out", um_atan2(part(x, 1), part(x, 0)));
}

static bool as_real(um_operation *o)
{
    return um_give(o, "Out", um_as_real(um_in(o, "X")));
}

static bool as_complex(um_operation *o)
{
    return um_give(o, "Out", um_as_complex(um_in(o, "X")));
}

static bool from_parts(um_operation *o)
{
    um_tensor *real = um_unsqueeze(um_in(o, "X"), UM_INTS(-1));
    um_tensor *imaginary = um_unsqueeze(um_in(o, "Y"), UM_INTS(-1));
    um_tensor *is_first = um_from_data(UM_BOOL, UM_INTS(2), (const bool[]){true, false});
    return um_give(o, "Out", um_as_complex(um_where(is_first, real, imaginary)));
}

/* ---- Frames. Time is the first axis or the last, and the frames are counted there. ---- */

static int time_axis(um_operation *o)
{
    int axis = um_axis_from(o, NULL, "axis", -1);
    if (axis != 0)
        um_attr_fixed(o, "axis", -1);
    return axis;
}

static bool frame(um_operation *o)
{
    int axis = time_axis(o);
    int64_t length = um_attr_int(o, "frame_length", 0), hop = um_attr_int(o, "hop_length", 0);
    um_tensor *frames = um_windows(um_in(o, "X"), axis, length, hop);
    if (!frames || o->failed)
        return false;
    for (int place = frames->shape.rank - 1; place > (axis ? frames->shape.rank - 2 : 1); place--)
        if (!(frames = um_swap_axes(frames, place - 1, place)))
            return false;
    return um_give(o, "Out", frames);
}

static bool overlap_add(um_operation *o)
{
    um_tensor *x = um_in_sized(o, "X");
    int axis = time_axis(o);
    int64_t hop = um_attr_int(o, "hop_length", 0);
    if (o->failed || !um_check_rank(x, 2, UM_MAX_RANK, "the input"))
        return false;
    int counted = axis ? x->shape.rank - 1 : 0, within = axis ? counted - 1 : 1;
    int64_t count = x->shape.dims[counted], length = x->shape.dims[within];
    if (hop < 1 || count < 1 || hop > INT64_MAX / 2 / count)
        return um_invalid("%" PRId64 " frames cannot be %" PRId64 " apart", count, hop);
    um_shape shape = x->shape;
    shape.dims[counted] = (count - 1) * hop + length;
    um_shape_remove(&shape, within);
    um_tensor *starts = um_multiply(um_counting(count), um_integer(hop)),
              *steps = um_counting(length);
    um_tensor *times = axis ? um_add(um_unsqueeze(steps, UM_INTS(1)), starts)
                            : um_add(um_unsqueeze(starts, UM_INTS(1)), steps);
    return um_give(o, "Out", um_scatter(um_zeros(um_dims(&shape), x->dtype), x, times, axis, true));
}

/* ---- Fourier transforms, as matrix products, which suit frames but not long signals ---- */

enum { LONGEST_TRANSFORM = 4096 };

typedef struct {
    um_tensor *x; /* complex */
    int axes[UM_MAX_RANK], count;
    bool forward;
    double power; /* of the length, which scales each axis's result */
} transform;

static bool read_transform(um_operation *o, transform *t)
{
    static const char *const scalings[] = {"backward", "ortho", "forward", NULL};
    um_tensor *x = um_in_sized(o, "X");
    um_ints axes = um_attr_ints(o, "axes", UM_NO_INTS);
    double forward_share = um_attr_word(o, "normalization", scalings, 0) / 2.0;
    t->forward = um_attr_int(o, "forward", true);
    t->power = t->forward ? -forward_share : forward_share - 1;
    if (o->failed)
        return false;
    if (axes.count < 1 || axes.count > x->shape.rank)
        return um_invalid("the axes %s do not fit the shape %s", UM_INTS_TEXT(axes),
                          UM_SHAPE_TEXT(x->shape));
    for (t->count = 0; t->count < axes.count; t->count++)
        if (!um_axis(axes.at[t->count], x->shape.rank, &t->axes[t->count]))
            return false;
    bool is_wide = x->dtype == UM_FLOAT64 || x->dtype == UM_COMPLEX128;
    return (t->x = um_as(x, is_wide ? UM_COMPLEX128 : UM_COMPLEX64));
}

/* The first `wanted` values of a transform of this length. What x lacks of it counts as zeros. */
static um_tensor *transformed(const transform *t, um_tensor *x, int axis, int64_t length,
                              int64_t wanted)
{
    if (!x || ((length < 1 || length > LONGEST_TRANSFORM) &&
               !um_fail(UM_UNIMPLEMENTED, "umiak transforms 1 to %d points, not %" PRId64,
                        LONGEST_TRANSFORM, length)))
        return NULL;
    um_tensor *step = um_number((t->forward ? -2 : 2) * M_PI / (double)length);
    um_tensor *angles = um_multiply(um_cast(um_counting(length), UM_FLOAT64), step);
    um_tensor *circle = um_stack((um_tensor *[]){um_cos(angles), um_sin(angles)}, 2, -1);
    um_tensor *roots = um_as_complex(um_multiply(circle, um_number(pow((double)length, t->power))));
    um_tensor *powers = um_multiply(um_unsqueeze(um_counting(x->shape.dims[axis]), UM_INTS(1)),
                                    um_counting(wanted));
    um_tensor *matrix =
        um_gather(um_as(roots, x->dtype), um_remainder(powers, um_integer(length)), 0);
    return um_swap_axes(um_matmul(um_swap_axes(x, axis, -1), matrix, false, false), axis, -1);
}

/* Along each of the axes but the last, which is the one that a real signal's spectrum halves. */
static um_tensor *transformed_but_last(const transform *t, um_tensor *x)
{
    for (int i = 0; x && i < t->count - 1; i++)
        x = transformed(t, x, t->axes[i], x->shape.dims[t->axes[i]], x->shape.dims[t->axes[i]]);
    return x;
}

static bool give_spectrum(um_operation *o, bool onesided)
{
    transform t;
    if (!read_transform(o, &t))
        return false;
    int last = t.axes[t.count - 1];
    int64_t length = t.x->shape.dims[last];
    um_tensor *y = transformed(&t, t.x, last, length, onesided ? length / 2 + 1 : length);
    return um_give(o, "Out", transformed_but_last(&t, y));
}

static bool fft_c2c(um_operation *o)
{
    return give_spectrum(o, false);
}

static bool fft_r2c(um_operation *o)
{
    return give_spectrum(o, um_attr_int(o, "onesided", true));
}

/* A bin stands for its mirror image too, unless it is its own. */
static bool fft_c2r(um_operation *o)
{
    transform t;
    int64_t length = um_attr_int(o, "last_dim_size", 0);
    if (!read_transform(o, &t))
        return false;
    int last = t.axes[t.count - 1];
    length = length ? length : 2 * (t.x->shape.dims[last] - 1);
    um_tensor *half = um_slice(transformed_but_last(&t, t.x), last, 0, length / 2 + 1, 1);
    if (!half)
        return false;
    um_tensor *bins = um_positions(&half->shape, last);
    um_tensor *is_own =
        um_equal(um_remainder(um_add(bins, bins), um_integer(length)), um_integer(0));
    um_tensor *both = um_where(is_own, half, um_add(half, half));
    return um_give(o, "Out", part(transformed(&t, both, last, length, length), 0));
}

// clang-format off
const um_operator um_signal_operators[] = {
    {"real", real_part, NULL}, {"imag", imaginary_part, NULL}, {"angle", angle, NULL},
    {"as_real", as_real, NULL}, {"as_complex", as_complex, NULL}, {"complex", from_parts, NULL},
    {"frame", frame, NULL}, {"overlap_add", overlap_add, NULL},
    {"fft_c2c", fft_c2c, NULL}, {"fft_c2r", fft_c2r, NULL}, {"fft_r2c", fft_r2c, NULL},
    {0},
};
// clang-format on

/* Operators on complex numbers, and on the frames of a signal. */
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

const um_operator um_signal_operators[] = {
    {"real", real_part, NULL},  {"imag", imaginary_part, NULL},     {"angle", angle, NULL},
    {"as_real", as_real, NULL}, {"as_complex", as_complex, NULL},   {"complex", from_parts, NULL},
    {"frame", frame, NULL},     {"overlap_add", overlap_add, NULL}, {0},
};

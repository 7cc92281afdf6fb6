#include "ops/window.h"

/* The bound keeps every product of two of them within 64 bits. */
static bool check_list(const char *name, um_ints list, int count, int64_t least)
{
    if (list.count != count)
        return um_invalid("the %s %s must have %d items", name, UM_INTS_TEXT(list), count);
    for (int i = 0; i < count; i++)
        if (list.at[i] != UM_LATE && (list.at[i] < least || list.at[i] > INT32_MAX))
            return um_invalid("the %s %s must be from %" PRId64 " to %d", name, UM_INTS_TEXT(list),
                              least, INT32_MAX);
    return true;
}

static bool is_known(const um_slide *s)
{
    return s->size >= 0 && s->kernel >= 0 && s->stride >= 0 && s->dilation >= 0 && s->before >= 0 &&
           s->after >= 0;
}

static void pad_same(um_slide *s)
{
    s->dilation = 1;
    if (!is_known(s))
        return;
    int64_t covered = (um_ceil_div(s->size, s->stride) - 1) * s->stride + s->kernel;
    int64_t total = um_most(covered - s->size, 0);
    s->before = total / 2;
    s->after = total - s->before;
}

bool um_read_windows(um_sliding *windows, const um_shape *image, um_ints kernel, um_ints stride,
                     um_ints padding, um_ints dilation)
{
    int axes = windows->axes = image->rank - 2;
    if (axes < 1 || axes > UM_IMAGE_AXES)
        return um_invalid("an image has 3 to 5 dims, but the shape is %s", UM_SHAPE_TEXT(*image));
    if (!check_list("kernel size", kernel, axes, 1) || !check_list("stride", stride, axes, 1) ||
        (padding.count && !check_list("padding", padding, 2 * axes, 0)) ||
        (dilation.count && !check_list("dilation", dilation, axes, 1)))
        return false;
    for (int i = 0; i < UM_IMAGE_AXES; i++)
        windows->slides[i] = (um_slide){1, 1, 1, 1, 1, 0, 0};
    for (int axis = 0; axis < axes; axis++) {
        um_slide *s = um_slide_at(windows, axis);
        s->size = image->dims[2 + axis];
        s->kernel = kernel.at[axis];
        s->stride = stride.at[axis];
        s->dilation = dilation.count ? dilation.at[axis] : 1;
        if (padding.count) {
            s->before = padding.at[2L * axis];
            s->after = padding.at[2L * axis + 1];
        } else {
            pad_same(s);
        }
        s->windows = is_known(s) ? 0 : UM_UNKNOWN;
    }
    return true;
}

bool um_count_windows(um_sliding *windows, bool ceil_mode)
{
    for (int axis = 0; axis < windows->axes; axis++) {
        um_slide *s = um_slide_at(windows, axis);
        if (!is_known(s))
            continue;
        int64_t padded = s->size + s->before + s->after, span = (s->kernel - 1) * s->dilation + 1;
        int64_t room = padded - span + (ceil_mode ? s->stride - 1 : 0);
        if (room <= -s->stride) /* as in Paddle, a lone window may overhang by less than that */
            return um_invalid("a window of %" PRId64 " does not fit axis %d, which is %" PRId64
                              " with its padding",
                              span, axis + 2, padded);
        s->windows = room / s->stride + 1;
    }
    return true;
}

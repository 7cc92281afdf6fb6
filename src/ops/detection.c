/* The checks that the detection ops share. */
#include "ops/detection.h"

#include "umiak/arrange.h"

bool um_check_reals(const um_tensor *tensor, um_ints shape, const char *role)
{
    um_shape expected;
    return um_check_kind(tensor, UM_KIND_REAL, role) && um_shape_from(&expected, shape, true) &&
           (um_shapes_agree(&tensor->shape, &expected) ||
            um_invalid("%s must have the shape %s, not %s", role, UM_INTS_TEXT(shape),
                       UM_SHAPE_TEXT(tensor->shape)));
}

bool um_check_setting(const um_call *call, int attr, int64_t least, int64_t most)
{
    const char *name = call->op->attrs[attr].name;
    um_ints values = call->op->attrs[attr].kind == UM_ATTR_INTS
                         ? call->attr[attr].ints
                         : (um_ints){&call->attr[attr].integer, 1};
    for (int64_t i = 0; i < values.count; i++) {
        if (is_late(call, values.at[i]))
            return um_invalid("'%s' must be known when the program is built", name);
        if (values.at[i] < least || values.at[i] > most)
            return um_invalid("'%s' must be from %" PRId64 " to %" PRId64 ", not %" PRId64, name,
                              least, most, values.at[i]);
    }
    return true;
}

static bool add_up_to(um_ints counts, int64_t boxes)
{
    int64_t left = boxes;
    for (int64_t i = 0; counts.at && left >= 0 && i < counts.count; i++)
        left = counts.at[i] < 0 ? -1 : left - counts.at[i];
    return counts.at && (left == 0 || um_invalid("the counts %s do not share out %" PRId64 " boxes",
                                                 UM_INTS_TEXT(counts), boxes));
}

bool um_check_counts(const um_call *call, um_tensor *counts, int64_t images, int64_t boxes)
{
    if (!um_check_kind(counts, UM_KIND_INTEGER, "the counts"))
        return false;
    if (!um_dims_agree(counts->numel, images))
        return um_invalid("counts of shape %s are not one for each of %" PRId64 " images",
                          UM_SHAPE_TEXT(counts->shape), images);
    if (call->symbolic)
        return true;
    um_frame frame = um_frame_open();
    bool ok = add_up_to(um_read_integers(counts), boxes);
    um_frame_close(frame);
    return ok;
}

um_tensor *um_images_of(um_tensor *counts)
{
    um_tensor *each = um_flatten(um_as(counts, UM_INT64), 0, -1);
    return um_repeat_interleave(um_counting(counts->numel), each, 0);
}

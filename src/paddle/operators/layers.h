/* What the operators of networks share. */
#ifndef UM_PADDLE_OPERATORS_LAYERS_H
#define UM_PADDLE_OPERATORS_LAYERS_H

#include "ops/spatial.h"
#include "ops/window.h"
#include "paddle/operation.h"

/* Whether the layout that this attribute names has the channels last. */
static inline bool has_channels_last(um_operation *o, const char *name)
{
    static const char *const layouts[] = {"NLC", "NWC",  "NHWC",  "NDHWC",     "NC",        "NCL",
                                          "NCW", "NCHW", "NCDHW", "AnyLayout", "ANYLAYOUT", NULL};
    enum { FIRST_WITH_CHANNELS_FIRST = 4 };
    return um_attr_word(o, name, layouts, FIRST_WITH_CHANNELS_FIRST) < FIRST_WITH_CHANNELS_FIRST;
}

/* A view of an image as umiak's ops take it, and the reverse. */
static inline um_tensor *from_layout(um_tensor *x, bool channels_last)
{
    return channels_last ? channels_to_first(x) : x;
}

static inline um_tensor *to_layout(um_tensor *x, bool channels_last)
{
    return channels_last ? channels_to_last(x) : x;
}

/* An input that is there and has a rank within these bounds, or else NULL. */
static inline um_tensor *ranked_input(um_operation *o, const char *slot, int least, int most)
{
    um_tensor *x = um_in(o, slot);
    return x && um_check_rank(x, least, most, slot) ? x : NULL;
}

/* The elements as a vector. NULL stays NULL, with no error. */
static inline um_tensor *flat_or_null(um_operation *o, um_tensor *x)
{
    if (!x || x->shape.rank == 1)
        return x;
    x = um_reshape(x, UM_INTS(-1));
    o->failed |= !x;
    return x;
}

/* The elements of `values`, shaped to broadcast along one axis of x. */
static inline um_tensor *along_axis(um_tensor *values, const um_tensor *x, int64_t axis)
{
    int index;
    if (!x || !um_axis(axis, x->shape.rank, &index))
        return NULL;
    values = um_reshape(values, UM_INTS(-1));
    for (int later = index + 1; later < x->shape.rank; later++)
        values = um_unsqueeze(values, UM_INTS(-1));
    return values;
}

/* ---- elementwise.c ---- */

/* Gives X and Y. Old programs line the shorter operand up at `axis`, not at the end. Its last dims
 * may reach past those of the longer one if they are 1. */
bool um_line_up(um_operation *o, um_tensor *pair[2]);

/* ---- windows.c, for a pass that has to know a convolution ahead of any run ---- */

typedef struct {
    const um_op *op;
    um_attr attrs[UM_MAX_ATTRS];
    bool channels_last;
    int64_t sides[2 * UM_IMAGE_AXES]; /* which the padding may point to */
} um_conv_reading;

bool um_is_convolution(const um_operator *kind);

/* Reads the attributes of such an operator, for an image with this many axes. */
bool um_read_conv(um_operation *o, int axes, um_conv_reading *reading);

#endif

/* Operators that slide a window over an image: convolution and pooling. */
#include "paddle/operators/layers.h"
#include "umiak/arrange.h"
#include "umiak/nn.h"

extern const um_op um_op_conv, um_op_conv_transpose;

static const int64_t ones[UM_IMAGE_AXES] = {1, 1, 1};

typedef struct {
    um_tensor *image; /* with its channels first */
    bool channels_last;
    int axes;
    um_ints stride, padding;
    int64_t sides[2 * UM_IMAGE_AXES];
} geometry;

/* Paddings come one for each axis, or one for each side. */
static bool read_padding(um_operation *o, int axes, int64_t *sides, um_ints *padding)
{
    static const char *const algorithms[] = {"EXPLICIT", "VALID", "SAME", NULL};
    enum { EXPLICIT, VALID, SAME };
    int algorithm = um_attr_word(o, "padding_algorithm", algorithms, EXPLICIT);
    um_ints given = um_attr_ints(o, "paddings", UM_NO_INTS);
    *padding = algorithm == SAME ? UM_NO_INTS : (um_ints){sides, 2L * axes};
    if (algorithm != EXPLICIT || given.count == 0)
        return true;
    if (given.count != axes && given.count != padding->count)
        return um_invalid("the paddings %s do not fit %d axes", UM_INTS_TEXT(given), axes);
    for (int side = 0; side < padding->count; side++)
        sides[side] = given.at[given.count == axes ? side / 2 : side];
    return true;
}

static bool read_geometry(um_operation *o, const char *slot, geometry *g)
{
    *g = (geometry){.channels_last = has_channels_last(o, "data_format")};
    g->image = from_layout(ranked_input(o, slot, 3, 2 + UM_IMAGE_AXES), g->channels_last);
    if (!g->image)
        return false;
    g->axes = g->image->shape.rank - 2;
    g->stride = um_attr_ints(o, "strides", (um_ints){ones, g->axes});
    return read_padding(o, g->axes, g->sides, &g->padding);
}

/* ---- Convolution ---- */

/* Paddle's passes for oneDNN set these. */
static void refuse_fusions(um_operation *o)
{
    static const char *const no_activation[] = {"", "identity", NULL};
    um_attr_word(o, "fuse_activation", no_activation, 0);
    um_attr_fixed(o, "fuse_relu", false);
    um_attr_fixed(o, "fuse_brelu", false);
    um_attr_fixed(o, "fuse_relu_before_depthwise_conv", false);
}

bool um_read_conv(um_operation *o, int axes, um_conv_reading *reading)
{
    bool transposes = um_same_text(o->kind->op, "conv_transpose");
    refuse_fusions(o);
    *reading = (um_conv_reading){
        transposes ? &um_op_conv_transpose : &um_op_conv,
        {{.ints = um_attr_ints(o, "strides", (um_ints){ones, axes})},
         {.ints = UM_NO_INTS},
         {.ints = um_attr_ints(o, "dilations", UM_NO_INTS)},
         {.integer = um_attr_int(o, "groups", 1)},
         {.ints = transposes ? um_attr_ints(o, "output_size", UM_NO_INTS) : UM_NO_INTS},
         {.ints = transposes ? um_attr_ints(o, "output_padding", UM_NO_INTS) : UM_NO_INTS}},
        .channels_last = has_channels_last(o, "data_format")};
    return read_padding(o, axes, reading->sides, &reading->attrs[UM_CONV_PADDING].ints) &&
           !o->failed;
}

static bool conv(um_operation *o)
{
    um_conv_reading c;
    um_tensor *x = ranked_input(o, "Input", 3, 2 + UM_IMAGE_AXES);
    if (!x || !um_read_conv(o, x->shape.rank - 2, &c))
        return false;
    um_tensor *inputs[] = {from_layout(x, c.channels_last), um_in(o, "Filter"),
                           flat_or_null(o, um_in_or_null(o, "Bias"))};
    um_tensor *y = o->failed ? NULL : um_apply_one(c.op, inputs, inputs[2] ? 3 : 2, c.attrs);
    return um_give(o, "Output", to_layout(y, c.channels_last));
}

bool um_is_convolution(const um_operator *kind)
{
    return kind && kind->apply == conv;
}

/* ---- Pooling ---- */

static um_pool_options read_windows(um_operation *o, const geometry *g)
{
    um_ints kernel = um_attr_ints(o, "ksize", UM_NO_INTS);
    bool ceil_mode = um_attr_int(o, "ceil_mode", false);
    bool adaptive = um_attr_int(o, "adaptive", false);
    if (um_attr_int(o, "global_pooling", false))
        return (um_pool_options){{ones, g->axes}, .adaptive = true};
    if (adaptive)
        return (um_pool_options){kernel, .adaptive = true};
    return (um_pool_options){kernel, g->stride, g->padding, .ceil_mode = ceil_mode};
}

static bool pool(um_operation *o)
{
    static const char *const kinds[] = {"max", "avg", NULL};
    geometry g;
    if (!read_geometry(o, "X", &g))
        return false;
    um_pool_options windows = read_windows(o, &g);
    bool averages = um_attr_word(o, "pooling_type", kinds, 0);
    bool exclusive = um_attr_int(o, "exclusive", true) || windows.adaptive;
    um_tensor *y =
        averages ? um_avg_pool(g.image, windows, exclusive) : um_max_pool(g.image, windows, NULL);
    return um_give(o, "Out", to_layout(y, g.channels_last));
}

static bool max_pool_with_index(um_operation *o)
{
    geometry g;
    um_tensor *places;
    if (!read_geometry(o, "X", &g))
        return false;
    um_tensor *y = um_max_pool(g.image, read_windows(o, &g), &places);
    return um_give(o, "Out", to_layout(y, g.channels_last)) &&
           um_give(o, "Mask", to_layout(places, g.channels_last));
}

/* Writes each value at its flat position in an image of zeros. */
static bool unpool(um_operation *o)
{
    static const char *const kinds[] = {"max", NULL};
    geometry g;
    um_attr_word(o, "unpooling_type", kinds, 0);
    um_attr_ints(o, "ksize", UM_NO_INTS); /* the geometry only served to find the size */
    um_ints size = um_attr_ints(o, "output_size", UM_NO_INTS);
    um_tensor *places = um_in(o, "Indices");
    if (!um_in_sized(o, "X") || !read_geometry(o, "X", &g))
        return false;
    if (g.channels_last || size.count != g.axes)
        return um_fail(UM_UNIMPLEMENTED, "umiak needs the channels first, and an 'output_size'");
    um_shape shape = g.image->shape;
    for (int axis = 0; axis < g.axes; axis++)
        shape.dims[2 + axis] = size.at[axis];
    um_tensor *zeros = um_flatten(um_zeros(um_dims(&shape), g.image->dtype), 2, -1);
    um_tensor *y = um_put_along_axis(zeros, um_flatten(g.image, 2, -1), um_flatten(places, 2, -1),
                                     2, UM_COMBINE_ASSIGN);
    return um_give(o, "Out", um_reshape(y, um_dims(&shape)));
}

const um_operator um_windows_operators[] = {
    {"conv2d", conv, "conv"},
    {"conv3d", conv, "conv"},
    {"depthwise_conv2d", conv, "conv"},
    {"conv2d_transpose", conv, "conv_transpose"},
    {"conv3d_transpose", conv, "conv_transpose"},
    {"depthwise_conv2d_transpose", conv, "conv_transpose"},
    {"pool2d", .apply = pool},
    {"pool3d", .apply = pool},
    {"max_pool2d_with_index", .apply = max_pool_with_index},
    {"max_pool3d_with_index", .apply = max_pool_with_index},
    {"unpool", .apply = unpool},
    {"unpool3d", .apply = unpool},
    {0},
};

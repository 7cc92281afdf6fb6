/* A transposed convolution whose windows neither overlap nor leave gaps, as in most upsampling. A
 * line of the image times one line of the filters is then a whole line of the result. */
#include "cpu/conv.h"

bool um_suits_spreading(const um_convolution *c, const um_tensor *weight)
{
    /* Lines of one element would be packed as a depthwise weight. */
    bool suits = c->groups == 1 && c->windows.axes == 2 && weight->numel > weight->shape.dims[2];
    for (const um_slide *s = c->windows.slides; s < c->windows.slides + UM_IMAGE_AXES; s++)
        suits = suits && s->kernel == s->stride && s->dilation == 1 && !s->before && !s->after;
    return suits;
}

um_tensor *um_pack_spreading(const um_loops *loops, um_tensor *weight)
{
    um_tensor *lines = um_flatten(um_transpose(weight, UM_INTS(2, 3, 1, 0)), 0, 2);
    return um_pack_filters(loops, lines, weight->shape.dims[2]);
}

/* What convolution and pooling share on the host. */
#ifndef UM_GPU_IMAGES_H
#define UM_GPU_IMAGES_H

#include "gpu/gpu.h"
#include "gpu/kernels/images.h"
#include "ops/window.h"

_Static_assert((int)UM_AXES == UM_IMAGE_AXES, "kernels have an axis for each slide");

/* How many of the channels of dense images a thread takes. */
static inline int um_channel_pack(int64_t channels, um_tensor *const *images, int count)
{
    int64_t size = um_itemsize(images[0]->dtype),
            pack = um_pack_bytes(channels * size, NULL, 0) / size;
    for (int i = 0; i < count; i++)
        if (images[i] && images[i]->layout.offset % pack != 0)
            return 1;
    return (int)pack;
}

#endif

/* The ways to convolve on a GPU. */
#ifndef UM_GPU_CONV_H
#define UM_GPU_CONV_H

#include "gpu/images.h"
#include "gpu/products.h"

typedef enum { UM_WANTS_RESULT, UM_WANTS_IMAGE, UM_WANTS_WEIGHT } um_conv_wanted;

/* The three tensors of a forward convolution, of which two give the other. All are on this device,
 * have one dtype and are not empty. A wanted weight is row-major, and a wanted image or result is
 * channels-last and gets the bias, which is dense or NULL. */
typedef struct {
    um_conv_wanted wanted;
    um_convolution shape;
    um_tensor *image, *weight, *result, *bias;
} um_gpu_convolution;

/* False if cuDNN is absent or cannot do it, which leaves it to umiak's own kernels. */
bool um_cudnn_takes(const um_gpu_convolution *convolution);

#endif

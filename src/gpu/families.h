/* The families of GPU kernels. Each defines um_gpu_<family>. */
#ifndef UM_GPU_FAMILIES_H
#define UM_GPU_FAMILIES_H

// clang-format off
#define UM_GPU_FAMILIES(F) \
    F(copy) \
    F(matmul) \
    \
    F(create)
// clang-format on

#endif

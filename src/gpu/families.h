/* The families of GPU kernels. Each defines um_gpu_<family>. */
#ifndef UM_GPU_FAMILIES_H
#define UM_GPU_FAMILIES_H

// clang-format off
#define UM_GPU_FAMILIES(F) \
    F(alignment) F(attention) F(blend) F(conv) F(copy) F(create) F(crf) F(elementwise) \
    F(gather) F(matmul) F(norm) F(optimizer) F(pool) F(random) F(recurrent) F(reduce) \
    F(roi) F(scan) F(scatter) F(segment) F(softmax) F(sort)
// clang-format on

#endif

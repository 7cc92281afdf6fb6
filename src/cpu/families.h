/* The families of CPU kernels. Each defines um_cpu_<family>. */
#ifndef UM_CPU_FAMILIES_H
#define UM_CPU_FAMILIES_H

// clang-format off
#define UM_CPU_FAMILIES(F) \
    F(alignment) F(attention) F(beam) F(blend) F(channel_norm) F(concat) F(conv) F(copy) \
    F(create) F(crf) F(dropout) F(eigen) F(factor) F(fused) F(index) F(labels) \
    F(layer_norm) F(matmul) F(optimizer) F(pool) F(priors) F(proposals) F(random) \
    F(recurrent) F(reduce) F(roi) F(rows) F(scan) F(segment) F(softmax) F(softmax_gradient) \
    F(sort) F(suppress)
// clang-format on

#endif

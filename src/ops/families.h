/* The families of ops. Each defines um_<family>_ops. */
#ifndef UM_OPS_FAMILIES_H
#define UM_OPS_FAMILIES_H

// clang-format off
#define UM_OP_FAMILIES(F) \
    F(activation) F(alignment) F(arrange) F(attention) F(boxes) F(complex) F(conv) \
    F(coordinates) F(count) F(create) F(crf) F(declared) F(decode) F(deform_conv) F(diagonal) \
    F(dropout) F(eigen) F(einsum) F(elementwise) F(embedding_pool) F(factor) F(gated) F(grid) \
    F(index) F(interpolate) F(join) F(labels) F(levels) F(matmul) F(matrix_exp) F(norm) \
    F(optimizer) F(p_norm) F(pad) F(part) F(patches) F(pool) F(priors) F(ragged) F(random) \
    F(recurrent) F(reduce) F(roi) F(scan) F(scatter) F(segment) F(sequence_dense) \
    F(sequence_move) F(sequence_window) F(shuffle) F(softmax) F(solve) F(sort) F(strided) \
    F(suppress) F(view) F(write)
// clang-format on

#endif

/* The families of ops. Each defines um_<family>_ops. */
#ifndef UM_OPS_FAMILIES_H
#define UM_OPS_FAMILIES_H

// clang-format off
#define UM_OP_FAMILIES(F) \
    F(activation) F(alignment) F(arrange) F(attention) F(complex) F(conv) F(coordinates) \
    F(count) F(create) F(decode) F(diagonal) F(dropout) F(eigen) F(einsum) F(elementwise) \
    F(factor) F(grid) F(index) F(interpolate) F(join) F(matmul) F(matrix_exp) F(norm) \
    F(optimizer) F(p_norm) F(pad) F(part) F(patches) F(pool) F(random) F(recurrent) F(reduce) \
    F(scan) F(scatter) F(segment) F(shuffle) F(softmax) F(solve) F(sort) F(strided) F(view) \
    F(write)
// clang-format on

#endif

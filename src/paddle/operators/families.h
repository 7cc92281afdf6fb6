/* The families of Paddle's operators. Each defines um_<family>_operators. */
#ifndef UM_PADDLE_OPERATORS_FAMILIES_H
#define UM_PADDLE_OPERATORS_FAMILIES_H

// clang-format off
#define UM_OPERATOR_FAMILIES(F) \
    F(activation) F(arrange) F(create) F(decoding) F(dense) F(detection) F(elementwise) F(index) \
    F(losses) F(matrix) F(newer) F(norms) F(order) F(own) F(quantized) F(recurrent) F(reduce) \
    F(resampling) F(sequences) F(signal) F(unique) F(view) F(windows)
// clang-format on

#endif

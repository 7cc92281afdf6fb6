/* Tensors that an operator holds in its attributes. */
#ifndef UM_PADDLE_OPERATORS_CREATE_H
#define UM_PADDLE_OPERATORS_CREATE_H

#include "paddle/operation.h"

/* The elements in "values", or in an older list such as "fp32_values", in the attribute "shape". */
um_tensor *um_saved_values(um_operation *o, um_dtype dtype);

#endif

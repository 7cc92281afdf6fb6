/* TensorDesc, the message that gives a dtype and a shape in both programs and tensor records. */
#ifndef UM_PADDLE_DESC_H
#define UM_PADDLE_DESC_H

#include "paddle/wire.h"
#include "tensor/tensor.h"

/* The inverse of um_paddle_var_type. */
bool um_paddle_dtype(int64_t var_type, um_dtype *dtype);

/* Sets the dtype and the shape. Only a `symbolic` one may have unknown dims. */
bool um_read_tensor_desc(um_bytes message, bool symbolic, um_meta *meta);

void um_put_tensor_desc(um_writer *to, um_dtype dtype, const um_shape *shape);

#endif

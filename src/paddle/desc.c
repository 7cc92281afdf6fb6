#include "paddle/desc.h"

#include "umiak/paddle.h"

enum { DATA_TYPE = 1, DIMS = 2 };

int um_paddle_var_type(um_dtype dtype)
{
    static const int numbers[UM_DTYPE_COUNT] = {0, 20, 21, 1, 2, 3, 4, 22, 5, 6, 23, 24};
    return (unsigned)dtype < UM_DTYPE_COUNT ? numbers[dtype] : -1;
}

bool um_paddle_dtype(int64_t var_type, um_dtype *dtype)
{
    for (int candidate = 0; candidate < UM_DTYPE_COUNT; candidate++) {
        *dtype = (um_dtype)candidate;
        if (um_paddle_var_type(*dtype) == var_type)
            return true;
    }
    return um_invalid("the VarType %" PRId64 " is not a dtype that umiak has", var_type);
}

static bool read_dims(um_field *field, um_shape *shape)
{
    bool ok = um_check_field(field, UM_WIRE_VARINT, true);
    for (uint64_t dim; ok && field->bytes.size > 0;)
        ok = um_take_varint(&field->bytes, &dim) &&
             um_shape_insert(shape, shape->rank, (int64_t)dim);
    return ok;
}

bool um_read_tensor_desc(um_bytes message, bool symbolic, um_meta *meta)
{
    um_field field, data_type = {0};
    um_shape given = {0};
    while (message.size > 0) {
        if (!um_take_field(&message, &field) ||
            (field.number == DIMS && !read_dims(&field, &given)))
            return false;
        if (field.number == DATA_TYPE)
            data_type = field;
    }
    return (data_type.number || um_invalid("a tensor's description has no dtype")) &&
           um_check_field(&data_type, UM_WIRE_VARINT, false) &&
           um_paddle_dtype((int64_t)data_type.value, &meta->dtype) &&
           um_shape_from(&meta->shape, um_dims(&given), symbolic);
}

void um_put_tensor_desc(um_writer *to, um_dtype dtype, const um_shape *shape)
{
    um_put_integer(to, DATA_TYPE, um_paddle_var_type(dtype));
    for (int axis = 0; axis < shape->rank; axis++)
        um_put_integer(to, DIMS, shape->dims[axis]);
}

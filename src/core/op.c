#include "core/op.h"

#include <string.h>

const char *um_op_name(const um_op *op)
{
    return op ? op->name : NULL;
}

const char *um_op_attr_name(const um_op *op, int index)
{
    return op && index >= 0 && index < UM_MAX_ATTRS ? op->attrs[index].name : NULL;
}

int um_op_outputs(const um_op *op, const um_attr *attrs)
{
    if (op->extra_outputs == UM_MANY)
        return (int)um_least(um_most(attrs[0].ints.count, 0), UM_MANY);
    return op->mutates ? 0 : 1 + op->extra_outputs;
}

size_t um_attrs_size(const um_op *op, const um_attr *attrs)
{
    int count = um_attr_count(op);
    size_t bytes = (size_t)count * sizeof *attrs;
    for (int i = 0; i < count; i++)
        if (op->attrs[i].kind == UM_ATTR_INTS)
            bytes += (size_t)attrs[i].ints.count * sizeof(int64_t);
    return bytes;
}

um_attr *um_attrs_copy(const um_op *op, const um_attr *attrs, void *space)
{
    int count = um_attr_count(op);
    um_attr *copy = space;
    int64_t *items = (int64_t *)(copy + count);
    for (int i = 0; i < count; i++) {
        copy[i] = attrs[i];
        if (op->attrs[i].kind == UM_ATTR_INTS && attrs[i].ints.count > 0) {
            copy[i].ints.at =
                memcpy(items, attrs[i].ints.at, (size_t)attrs[i].ints.count * sizeof *items);
            items += attrs[i].ints.count;
        }
    }
    return copy;
}

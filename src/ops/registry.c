/* Finding ops by name. */
#include <string.h>

#include "ops/ops.h"

static const um_op *const *const families[] = {
    um_create_ops, um_elementwise_ops, um_view_ops,    um_write_ops,
    um_join_ops,   um_diagonal_ops,    um_index_ops,   um_reduce_ops,
    um_matmul_ops, um_softmax_ops,     um_segment_ops, um_optimizer_ops,
};

const um_op *um_op_at(int index)
{
    for (int family = 0; family < UM_COUNT(families); family++)
        for (const um_op *const *op = families[family]; *op; op++)
            if (index-- == 0)
                return *op;
    return NULL;
}

const um_op *um_op_find(const char *name)
{
    if (!um_present(name))
        return NULL;
    for (int family = 0; family < UM_COUNT(families); family++)
        for (const um_op *const *op = families[family]; *op; op++)
            if (strcmp((*op)->name, name) == 0)
                return *op;
    um_error_set(UM_NOT_FOUND, "there is no op named '%s'", name);
    return NULL;
}

/* Applying one operator for a caller, who is told of anything that it would not honour. */
#include "paddle/operation.h"

const char *um_paddle_type_at(int index)
{
    const um_operator *kind = um_operator_at(index);
    return kind ? kind->type : NULL;
}

bool um_paddle_apply_into(const um_paddle_op *op, um_paddle_tensor *outputs, int n_outputs)
{
    if (!um_present(op) || !um_present(op->type) || !um_list_present(op->inputs, op->n_inputs) ||
        !um_list_present(op->attrs, op->n_attrs) || !um_list_present(outputs, n_outputs))
        return false;
    for (int i = 0; i < n_outputs; i++)
        outputs[i].tensor = NULL;
    um_operation operation = {um_operator_find(op->type), op, outputs, n_outputs, .has_0d = true,
                              .is_strict = true};
    return operation.kind ? um_operate(&operation)
                          : um_fail(UM_UNIMPLEMENTED, "umiak lacks the operator '%s'", op->type);
}

um_tensor *um_paddle_apply(const um_paddle_op *op, const char **slot)
{
    um_paddle_tensor first = {0};
    if (!um_present(slot) || !um_paddle_apply_into(op, &first, 1))
        return NULL;
    *slot = first.slot;
    if (!first.tensor)
        um_error_set(UM_INVALID_ARGUMENT, "%s: its outputs have to be named", op->type);
    return first.tensor;
}

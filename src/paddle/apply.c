/* Applying one operator for a caller, who is told of anything that it would not honour. */
#include "paddle/operation.h"
#include "paddle/table.h"

const char *um_paddle_type_at(int index)
{
    int count = 0;
    for (; um_operator_at(count); count++)
        if (count == index)
            return um_operator_at(index)->type;
    for (const um_paddle_row *row = um_paddle_rows; row->type; row++)
        if (!um_operator_find(row->type) && count++ == index)
            return row->type;
    return NULL;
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
    if (!operation.kind) {
        const char *slot;
        um_tensor *result = um_paddle_apply_row(op, &slot);
        return result && um_give(&operation, slot, result);
    }
    return um_operate(&operation);
}

um_tensor *um_paddle_apply(const um_paddle_op *op, const char **slot)
{
    um_paddle_tensor first = {0};
    if (!um_present(slot) || !um_paddle_apply_into(op, &first, 1))
        return NULL;
    *slot = first.slot;
    return first.tensor;
}

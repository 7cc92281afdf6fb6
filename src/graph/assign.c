/* Assignment, as old programs do it: a name is given another value, whatever its shape. */
#include "core/program.h"
#include "core/view.h"
#include "ops/ops.h"

/* Unless the value fits, the handle takes its declaration, so that nothing is broadcast or cast. */
static bool store(um_tensor *variable, um_tensor *value)
{
    if (variable->numel == 1 && value->shape.rank == 0 &&
        !(value = um_reshape(value, um_dims(&variable->shape))))
        return false;
    variable->dtype = value->dtype;
    if (!um_shapes_agree(&variable->shape, &value->shape)) {
        variable->shape = value->shape;
        variable->numel = value->numel;
        um_row_major(&variable->layout, &variable->shape);
    }
    return um_copy_elements(variable, value);
}

/* A result never changes in a run, so it needs no copy; what shares a variable's storage may. */
static bool rebind(um_tensor *handle, um_tensor *value)
{
    bool may_change =
        !value->is.program || value->is.view || um_value_of(value)->kind == UM_VALUE_VARIABLE;
    value = may_change ? um_clone(value) : um_apply_one(&um_op_same, &value, 1, NULL);
    if (!value || !um_rebind(handle, value))
        return false;
    UM_REPLACE(handle->is.view, NULL);
    handle->is.assignments++;
    return true;
}

bool um_program_assign(um_tensor *target, um_tensor *value)
{
    if (!um_present(target) || !um_present(value) || !um_refresh(target))
        return false;
    if (!target->is.program)
        return um_invalid("assign: the target is a real tensor, not one of a program");
    um_program *program = um_program_for(UM_TENSORS(target, value));
    int checked; /* that a region which merges the target can read it */
    if (program->open.count > 0 && !um_value_in(program, target, &checked))
        return false;
    um_program *before = um_program_build(program);
    bool ok = (um_value_of(target)->kind == UM_VALUE_VARIABLE ? store : rebind)(target, value);
    um_program_build(before);
    return ok;
}

/* A tensor's own part in autograd: whether it requires a gradient, and the gradient it stores. */
#include "autograd/sum.h"
#include "core/mode.h"
#include "core/program.h"
#include "core/view.h"
#include "ops/ops.h"
#include "umiak/autograd.h"

um_tensor *um_set_requires_grad(um_tensor *tensor, bool required)
{
    if (!um_present(tensor) || !um_refresh(tensor))
        return NULL;
    if (tensor->is.program) {
        um_value_of(tensor)->stops_gradient = !required;
        um_program_changed(tensor->is.program);
    } else if (required && !tensor->is.node && !um_tape_make_leaf(tensor)) {
        return NULL;
    }
    /* From here on its history is its own, not a replay of its root's. */
    if (tensor->is.requires_grad != required)
        UM_REPLACE(tensor->is.view, NULL);
    tensor->is.requires_grad = required;
    return tensor;
}

bool um_requires_grad(um_tensor *tensor)
{
    return um_present(tensor) && um_refresh(tensor) && tensor->is.requires_grad;
}

um_tensor *um_detach(um_tensor *tensor)
{
    if (!um_present(tensor))
        return NULL;
    if (!um_is_symbolic(tensor))
        return um_framed(um_tensor_alias(tensor));
    bool before = um_set_grad_enabled(false);
    um_tensor *copy = um_clone(tensor);
    um_set_grad_enabled(before);
    return copy;
}

static um_cell *cell_of_real(um_tensor *tensor)
{
    if (!um_present(tensor) || !um_refresh(tensor) ||
        (um_is_symbolic(tensor) && !um_invalid("a symbolic tensor stores no gradient")))
        return NULL;
    return um_cell_of(tensor);
}

bool um_retain_grad(um_tensor *tensor)
{
    return cell_of_real(tensor) != NULL;
}

um_tensor *um_grad_of(um_tensor *tensor)
{
    if (!um_present(tensor))
        return NULL;
    um_cell *cell = tensor->is.cell;
    if (!um_has_grad(tensor)) {
        um_error_set(UM_NOT_FOUND, "no gradient is stored for this tensor of shape %s",
                     UM_SHAPE_TEXT(tensor->shape));
        return NULL;
    }
    if (!cell->grad) {
        um_mode before = um_mode_switch(UM_UNRECORDED);
        um_tensor *zeros = um_full_like(tensor, um_integer(0), tensor->dtype);
        um_mode_switch(before);
        UM_REPLACE(cell->grad, um_hold(zeros));
    }
    return um_framed(um_hold(cell->grad));
}

void um_clear_grad(um_tensor *tensor, bool to_zero)
{
    um_cell *cell = tensor ? tensor->is.cell : NULL;
    if (!cell)
        return;
    /* A cleared row-sparse gradient has no rows, and so is as good as none. */
    cell->zeroed = to_zero && (cell->grad ? !cell->grad->is.rows : cell->zeroed);
    UM_REPLACE(cell->grad, NULL);
}

bool um_set_grad(um_tensor *tensor, um_tensor *grad)
{
    um_cell *cell = um_present(grad) ? cell_of_real(tensor) : NULL;
    if (!cell)
        return false;
    if (um_is_symbolic(grad) || grad->dtype != tensor->dtype ||
        !um_shapes_equal(&grad->shape, &tensor->shape))
        return um_invalid("set_grad: a real %s tensor of shape %s is needed, not %s %s",
                          um_dtype_name(tensor->dtype), UM_SHAPE_TEXT(tensor->shape),
                          um_dtype_name(grad->dtype), UM_SHAPE_TEXT(grad->shape));
    um_mode before = um_mode_switch(UM_UNRECORDED);
    um_tensor *copy = grad == cell->grad || grad->is.rows ? grad : um_clone(grad);
    um_mode_switch(before);
    if (!copy)
        return false;
    UM_REPLACE(cell->grad, um_hold(copy));
    cell->round = um_grad_round;
    return true;
}

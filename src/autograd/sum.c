#include "autograd/sum.h"

#include "base/pool.h"
#include "ops/ops.h"

um_tensor *um_fit_gradient(um_tensor *grad, const um_meta *meta)
{
    if (grad && !um_shapes_equal(&grad->shape, &meta->shape))
        grad = um_sum_to(grad, &meta->shape);
    if (grad && grad->dtype != meta->dtype)
        grad = um_cast(grad, meta->dtype);
    return grad && grad->is.lod != meta->lod ? um_with_lod(grad, meta->lod) : grad;
}

um_tensor *um_accept_gradient(um_tensor *grad, const um_meta *meta)
{
    if (!um_shapes_equal(&grad->shape, &meta->shape)) {
        um_error_set(UM_INVALID_ARGUMENT, "it gave a gradient of shape %s for a tensor of shape %s",
                     UM_SHAPE_TEXT(grad->shape), UM_SHAPE_TEXT(meta->shape));
        return NULL;
    }
    bool detaches = grad->is.weak || (grad->is.requires_grad && !um_grad_enabled());
    return um_fit_gradient(detaches ? um_detach(grad) : grad, meta);
}

static um_tensor *join_sparse(um_tensor *a, um_tensor *b)
{
    um_meta meta = um_meta_of(a);
    return um_framed(um_tensor_sparse(&meta, um_concat(UM_TENSORS(a->is.row_ids, b->is.row_ids), 0),
                                      um_concat(UM_TENSORS(a->is.rows, b->is.rows), 0)));
}

bool um_add_gradient(um_tensor **sum, um_tensor *grad, bool in_place)
{
    if (!*sum) {
        *sum = grad;
        return true;
    }
    um_frame frame = um_frame_open();
    um_tensor *total = NULL;
    if (um_framed(grad)) {
        if ((*sum)->is.rows && grad->is.rows)
            total = join_sparse(*sum, grad);
        else if (in_place && !(*sum)->is.rows)
            total = um_apply_in_place(&um_op_add, UM_TENSORS(*sum, grad), NULL) ? *sum : NULL;
        else
            total = um_add(*sum, grad);
    }
    if (total)
        UM_REPLACE(*sum, um_hold(total));
    um_frame_close(frame);
    return total != NULL;
}

um_tensor *um_private_gradient(um_tensor *grad)
{
    if (um_is_sole_owner(grad) || (grad->is.rows && um_is_sole_owner(grad->is.rows)))
        return um_hold(grad);
    um_frame frame = um_frame_open();
    um_meta meta = um_meta_of(grad);
    um_tensor *copy = grad->is.rows
                          ? um_tensor_sparse(&meta, grad->is.row_ids, um_clone(grad->is.rows))
                          : um_hold(um_clone(grad));
    um_frame_close(frame);
    return copy;
}

/* The walks of several threads may end at one leaf. */
atomic_uint um_grad_round;

void um_expire_grads(void)
{
    um_grad_round++;
}

bool um_store_gradient(um_cell *cell, um_tensor *grad, bool is_leaf)
{
    um_exclusive_begin();
    bool ok;
    unsigned round = atomic_load_explicit(&um_grad_round, memory_order_relaxed);
    if (is_leaf && cell->grad && cell->round == round) {
        ok = um_add_gradient(&cell->grad, um_hold(grad), true);
    } else {
        um_tensor *copy = um_private_gradient(grad);
        if ((ok = copy != NULL))
            UM_REPLACE(cell->grad, copy);
    }
    if (ok)
        cell->round = round;
    um_exclusive_end();
    return ok;
}

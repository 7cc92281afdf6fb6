#include "autograd/sum.h"

#include "base/pool.h"
#include "core/mode.h"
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

static bool has_room(const um_tensor *head, int64_t rows)
{
    const um_storage *storage = head->is.storage;
    int64_t row_bytes = um_span(&head->shape, 1, head->shape.rank) * um_itemsize(head->dtype);
    return um_refs_unique(&head->object.refs) && um_refs_unique(&storage->object.refs) &&
           !storage->borrowed && head->layout.offset == 0 && um_is_contiguous(head) &&
           storage->bytes >= rows * row_bytes;
}

/* The rows of both. Each step of a loop adds a few to one sum, so that is given room to grow in. */
static um_tensor *extended(um_tensor *head, um_tensor *tail, bool may_write)
{
    int64_t kept = head->shape.dims[0], rows = kept + tail->shape.dims[0];
    um_meta meta = {head->dtype, head->shape, NULL};
    um_tensor *room = head;
    if (!may_write || !has_room(head, rows)) {
        meta.shape.dims[0] = 2 * rows >= 3 * kept ? rows : 2 * rows;
        room = um_empty(um_dims(&meta.shape), meta.dtype);
        if (!um_copy_elements(um_slice(room, 0, 0, kept, 1), head))
            return NULL;
    }
    um_layout layout = {0};
    meta.shape.dims[0] = rows;
    um_row_major(&layout, &meta.shape);
    um_tensor *whole = um_framed(um_tensor_view(room, &meta, &layout));
    return um_copy_elements(um_slice(whole, 0, kept, rows, 1), tail) ? whole : NULL;
}

static um_tensor *join_sparse(um_tensor *sum, um_tensor *grad)
{
    um_meta meta = um_meta_of(sum);
    bool may_write = um_refs_unique(&sum->object.refs);
    um_mode before = um_mode_switch(UM_UNRECORDED);
    um_tensor *ids = extended(sum->is.row_ids, grad->is.row_ids, may_write);
    um_tensor *rows = extended(sum->is.rows, grad->is.rows, may_write);
    um_mode_switch(before);
    return um_framed(um_tensor_sparse(&meta, ids, rows));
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

atomic_uint um_grad_round;

void um_expire_grads(void)
{
    um_grad_round++;
}

/* The walks of several threads may end at one leaf. */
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

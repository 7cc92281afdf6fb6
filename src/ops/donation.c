#include "ops/donation.h"

#include "core/mode.h"
#include "core/placement.h"
#include "ops/channels_last.h"

extern const um_op um_op_fused;

enum { LEAST_DONATED = 1 << 12 }; /* elements; below that, asking costs more than it saves */

static bool can_be_overwritten(const um_tensor *x)
{
    const um_storage *storage = x->is.storage;
    return x->is.spent && x->numel >= LEAST_DONATED && storage && !storage->borrowed &&
           !um_roams(x) && um_refs_unique(&x->object.refs) &&
           um_refs_unique(&storage->object.refs) && !x->is.view && !x->is.requires_grad &&
           storage->bytes == x->numel * um_itemsize(x->dtype) &&
           (um_is_contiguous(x) || (x->shape.rank > 2 && um_is_channels_last(x)));
}

/* Whether the call is a plain one, whose result would have lain as the donor does. */
static bool suits(const um_tensor *donor, um_tensor *const *inputs, int count)
{
    bool ok = !um_thread_mode.autocast && !um_thread_mode.building;
    for (int i = 0; ok && i < count; i++) {
        const um_tensor *x = inputs[i];
        ok = x && x->is.storage && !x->is.view && !(x->is.requires_grad && um_grad_enabled()) &&
             (x->shape.rank == 0 || um_device_of(x) == um_device_of(donor)) &&
             (x->numel < donor->numel || x->shape.rank <= 2 || !um_is_channels_last(x) ||
              um_is_channels_last(donor));
    }
    return ok;
}

um_tensor *um_apply_last(const um_op *op, um_tensor *const *inputs, int n_inputs,
                         const um_attr *attrs)
{
    bool is_mapped = op && (op->elementwise || op == &um_op_fused);
    for (int i = 0; is_mapped && i < n_inputs; i++) {
        um_tensor *donor = inputs[i];
        um_meta meta;
        if (!donor || !can_be_overwritten(donor) || !suits(donor, inputs, n_inputs))
            continue;
        bool ok = op->infer(&(um_call){op, inputs, attrs, n_inputs, 1, .meta = &meta});
        if (ok && (meta.dtype != donor->dtype || !um_shapes_equal(&meta.shape, &donor->shape)))
            continue;
        if (!ok || !um_apply_over(donor, op, inputs, n_inputs, attrs)) {
            um_error_prefix(op->name);
            return NULL;
        }
        UM_REPLACE(donor->is.lod, um_hold(meta.lod));
        donor->is.spent = false;
        return um_framed(um_hold(donor));
    }
    return um_apply_one(op, inputs, n_inputs, attrs);
}

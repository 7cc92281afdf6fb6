#include "core/closure.h"

#include "core/view.h"

static void release_context(um_callback callback)
{
    if (callback.release)
        callback.release(callback.context);
}

static void destroy_closure(void *self)
{
    release_context(((um_closure *)self)->callback);
    um_free(self);
}

um_closure *um_closure_new(um_callback callback)
{
    bool ok = callback.call || um_invalid("a callback has no function");
    um_closure *closure = ok ? um_alloc(sizeof *closure) : NULL;
    if (!closure) {
        release_context(callback);
        return NULL;
    }
    um_object_init(&closure->object, destroy_closure);
    closure->callback = callback;
    return closure;
}

bool um_closure_call(um_closure *closure, um_tensor *const *inputs, int n_inputs,
                     um_tensor **outputs, int n_outputs)
{
    for (int i = 0; i < n_outputs; i++)
        outputs[i] = NULL;
    um_callback callback = ((um_closure *)um_hold(closure))->callback; /* it may remove itself */
    bool ok = callback.call(callback.context, inputs, n_inputs, outputs, n_outputs);
    if (!ok && um_error_status() == UM_OK)
        um_error_set(UM_PRECONDITION_NOT_MET, "a callback failed");
    for (int i = 0; ok && i < n_outputs; i++)
        if (outputs[i])
            ok = um_is_symbolic(outputs[i])
                     ? um_invalid("a callback gave a symbolic tensor; it can only use real ones")
                     : um_refresh(outputs[i]) && um_framed(um_hold(outputs[i]));
    um_drop(closure);
    return ok;
}

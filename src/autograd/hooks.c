/* Gradient hooks. They belong to a node, so after a write in place they see the old value's. */
#include "autograd/extend.h"
#include "autograd/sum.h"
#include "core/view.h"
#include "umiak/autograd.h"

static void destroy_hook(void *self)
{
    um_hook *hook = self;
    um_drop(hook->closure);
    um_drop(hook->next);
    um_free(hook);
}

/* The end of the node's list, which is rid of removed hooks on the way. */
static um_hook **end_of_hooks(um_node *node)
{
    um_hook **link = &node->hooks;
    while (*link) {
        if ((*link)->closure)
            link = &(*link)->next;
        else
            UM_REPLACE(*link, um_hold((*link)->next));
    }
    return link;
}

static bool check_hookable(um_tensor *tensor)
{
    if (!um_present(tensor) || !um_refresh(tensor))
        return false;
    if (um_is_symbolic(tensor))
        return um_invalid("register_hook: a symbolic tensor is on no tape");
    return tensor->is.requires_grad ||
           um_fail(UM_PRECONDITION_NOT_MET, "register_hook: the tensor stops gradients");
}

static um_hook *add_hook(um_tensor *tensor, um_callback callback, bool follows_store)
{
    um_closure *closure = um_closure_new(callback);
    um_hook *hook = closure && check_hookable(tensor) ? um_alloc(sizeof *hook) : NULL;
    if (!hook) {
        um_drop(closure);
        return NULL;
    }
    *hook =
        (um_hook){.closure = closure, .output = tensor->is.index, .follows_store = follows_store};
    um_object_init(&hook->object, destroy_hook);
    return *end_of_hooks(tensor->is.node) = um_hold(hook);
}

um_hook *um_hook_add(um_tensor *tensor, um_callback callback)
{
    return add_hook(tensor, callback, false);
}

um_hook *um_hook_add_stored(um_tensor *tensor, um_callback callback)
{
    return add_hook(tensor, callback, true);
}

bool um_hook_remove(um_hook *hook)
{
    if (!hook || !hook->closure)
        return false;
    UM_REPLACE(hook->closure, NULL);
    return true;
}

void um_hook_release(um_hook *hook)
{
    um_drop(hook);
}

static bool notify(um_closure *closure)
{
    um_frame frame = um_frame_open();
    bool ok = um_closure_call(closure, NULL, 0, NULL, 0);
    um_frame_close(frame);
    return ok;
}

static bool run_hook(const um_hook *hook, const um_meta *meta, um_tensor **grad)
{
    um_tensor *given = um_private_gradient(*grad), *result = NULL;
    if (!given)
        return false;
    UM_REPLACE(*grad, given);
    um_frame frame = um_frame_open();
    bool ok = um_closure_call(hook->closure, &given, 1, &result, 1);
    if (ok && result && (ok = (result = um_accept_gradient(result, meta)) != NULL))
        UM_REPLACE(*grad, um_hold(result));
    um_frame_close(frame);
    return ok;
}

/* A hook may add and remove hooks, so this goes by a copy of the list. */
bool um_run_hooks(const um_node *node, int output, um_tensor **grad)
{
    UM_LIST(um_hook *) hooks = {0};
    bool ok = true;
    for (um_hook *hook = node->hooks; ok && hook; hook = hook->next)
        ok = hook->output != output || hook->follows_store != !grad ||
             (UM_PUSH(hooks, hook) && um_hold(hook));
    for (int i = 0; i < hooks.count; i++) {
        if (ok && hooks.at[i]->closure)
            ok = grad ? run_hook(hooks.at[i], &node->ports[node->n_in + output].meta, grad)
                      : notify(hooks.at[i]->closure);
        um_drop(hooks.at[i]);
    }
    um_free(hooks.at);
    if (!ok)
        um_error_prefix("hook");
    return ok;
}

static _Thread_local struct backwards {
    int depth;
    UM_LIST(um_closure *) afterwards;
} backwards;

bool um_after_backward(um_callback callback)
{
    um_closure *closure = um_closure_new(callback);
    bool ok = closure &&
              (backwards.depth > 0 ||
               um_fail(UM_PRECONDITION_NOT_MET, "after_backward: none is running")) &&
              UM_PUSH(backwards.afterwards, closure);
    if (!ok)
        um_drop(closure);
    return ok;
}

void um_begin_backward(void)
{
    backwards.depth++;
}

bool um_end_backward(bool ok)
{
    if (--backwards.depth > 0 || !backwards.afterwards.at)
        return ok;
    struct backwards ended = backwards;
    backwards = (struct backwards){0};
    for (int i = 0; i < ended.afterwards.count; i++) {
        ok = ok && notify(ended.afterwards.at[i]);
        um_drop(ended.afterwards.at[i]);
    }
    um_free(ended.afterwards.at);
    return ok;
}

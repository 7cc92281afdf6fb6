#include "core/view.h"

#include "core/mode.h"
#include "core/program.h"
#include "core/tape.h"

static void destroy_view(void *self)
{
    um_view *view = self;
    um_drop(view->parent);
    um_drop(view->root);
    um_free(view);
}

bool um_view_record(const um_call *call)
{
    um_tensor *parent = call->in[0];
    um_view *view = um_alloc(sizeof *view + um_attrs_size(call->op, call->attr));
    if (!view)
        return false;
    um_object_init(&view->object, destroy_view);
    view->parent = um_hold(parent);
    view->root = um_hold(parent->is.view ? parent->is.view->root : parent);
    view->rewrites = view->root->is.rewrites;
    view->assignments = parent->is.assignments;
    view->op = call->op;
    view->attr = *um_attrs_copy(call->op, call->attr, view->items);
    call->out[0]->is.view = view;
    return true;
}

/* A view whose parent was given another value keeps its own, and is a view no more. */
static bool is_stale(um_tensor *tensor)
{
    if (tensor->is.view && tensor->is.view->assignments != tensor->is.view->parent->is.assignments)
        UM_REPLACE(tensor->is.view, NULL);
    const um_view *view = tensor->is.view;
    return view && (view->rewrites != view->root->is.rewrites ||
                    (tensor->is.program && !um_value_is_visible(tensor)));
}

static bool replay_step(um_tensor *tensor)
{
    um_view *view = tensor->is.view;
    um_tensor *fresh;
    um_mode before = um_mode_switch((um_mode){.building = tensor->is.program});
    bool ok = um_apply(view->op, &view->parent, 1, &view->attr, &fresh);
    um_mode_switch(before);
    if (!ok)
        return false;
    if (tensor->is.program) {
        um_point_at(tensor, fresh);
        um_value_of(tensor)->is_replay = true;
    } else {
        um_tape_adopt(tensor, fresh);
    }
    view->rewrites = view->root->is.rewrites;
    um_drop(fresh);
    return true;
}

bool um_view_replay(um_tensor *view)
{
    if (!is_stale(view))
        return true;
    UM_LIST(um_tensor *) chain = {0};
    bool ok = true;
    for (um_tensor *step = view; ok && is_stale(step); step = step->is.view->parent)
        ok = UM_PUSH(chain, step);
    while (ok && chain.count > 0)
        ok = replay_step(chain.at[--chain.count]);
    um_free(chain.at);
    return ok;
}

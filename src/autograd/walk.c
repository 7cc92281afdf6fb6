#include "autograd/walk.h"

#include "autograd/extend.h"
#include "autograd/order.h"
#include "autograd/sum.h"
#include "core/interrupt.h"
#include "core/mode.h"
#include "core/timing.h"
#include "core/view.h"
#include "ops/ops.h"

typedef struct {
    um_order order;
    bool stores;  /* in the tensors' cells, rather than for the caller */
    bool creates; /* a tape of its own */
    bool retains;
    bool hooks_leaves;
} walk;

/* Where an input's gradient goes, or NULL if it is of no use. */
static um_slot *destination(const walk *w, const um_visit *visit, int input)
{
    um_slot *slot = um_order_source(&w->order, visit, input);
    return slot && !slot->blocked && (w->stores || slot->needed || slot->asked) ? slot : NULL;
}

static bool accumulate(const walk *w, um_slot *slot, um_tensor *grad)
{
    return grad && um_add_gradient(&slot->grad, grad,
                                   !w->creates && slot->grad && um_is_sole_owner(slot->grad));
}

/* Walks the op's composition, run again on copies: the gradient of an input itself would also count
 * what reaches it through another input. */
static bool pass_back_composed(const walk *w, const um_visit *visit, const um_vjp *v)
{
    const um_node *node = visit->node;
    um_tensor *inputs[UM_MAX_JOINT], *outputs[UM_MAX_KEPT_OUTPUTS], *grads[UM_MAX_JOINT];
    UM_ASSUME(node->n_in <= UM_MAX_JOINT && node->n_out <= UM_MAX_KEPT_OUTPUTS);
    for (int i = 0; i < node->n_in; i++)
        inputs[i] = v->wanted >> i & 1 ? um_clone(v->in[i]) : v->in[i];
    if (!um_apply_composed(node->op, inputs, node->n_in, node->attr, outputs))
        return false;
    bool ok = true;
    for (int i = 0; i < node->n_out; i++)
        ok = um_framed(outputs[i]) && ok;
    um_tensor *asked[UM_MAX_JOINT];
    um_grad_query query = {outputs, v->grads, node->n_out, asked,
                           .flags = UM_CREATE_GRAPH | UM_RETAIN_GRAPH};
    for (int i = 0; i < node->n_in; i++)
        if (v->wanted >> i & 1)
            asked[query.n_inputs++] = inputs[i];
    ok = ok && um_walk(&query, grads);
    for (int i = 0, next = 0; ok && i < node->n_in; i++) {
        um_tensor *grad = v->wanted >> i & 1 ? grads[next++] : NULL;
        ok = !grad || accumulate(w, destination(w, visit, i), um_hold(grad));
    }
    return ok;
}

static bool pass_back(const walk *w, const um_visit *visit, um_vjp *v, um_tensor **kept)
{
    um_node *node = visit->node;
    unsigned keeps = 0;
    for (int i = 0; i < node->n_in; i++)
        if (destination(w, visit, i)) {
            keeps |= um_keeps_for(node->op, i);
            v->wanted |= i < 32 ? 1U << i : 0;
        }
    for (int i = 0; i < node->n_in + um_least(node->n_out, UM_MAX_KEPT_OUTPUTS); i++) {
        um_tensor **place = i < node->n_in ? &kept[i] : &v->out[i - node->n_in];
        *place = NULL;
        if (keeps & um_port_bit(node, i) && !(*place = um_port_recall(node, i, w->creates)))
            return false;
    }
    if (w->creates && node->op->fused_gradient)
        return pass_back_composed(w, visit, v);
    for (int i = 0; i < node->n_in; i++) {
        um_slot *slot = destination(w, visit, i);
        if (!slot)
            continue;
        um_frame frame = um_frame_open();
        um_tensor *grad = um_fit_gradient(node->op->vjp(v, i), &node->ports[i].meta);
        grad = um_hold(grad ? um_to_device(grad, node->ports[i].device) : NULL);
        um_frame_close(frame);
        if (!accumulate(w, slot, grad))
            return false;
    }
    return true;
}

static bool run_vjp(const walk *w, const um_visit *visit, const um_slot *slots)
{
    um_node *node = visit->node;
    UM_SCRATCH(um_tensor *, tensors, node->n_out + node->n_in);
    um_frame frame = um_frame_open();
    um_tensor *joint[UM_MAX_JOINT] = {0};
    unsigned reached = 0;
    bool ok = tensors != NULL;
    const um_device *before = um_device_switch(node->ports[node->n_in].device);
    for (int i = 0; ok && i < node->n_out; i++) {
        const um_meta *meta = &node->ports[node->n_in + i].meta;
        reached |= slots[i].grad && i < 32 ? 1U << i : 0;
        ok = (tensors[i] = slots[i].grad ? slots[i].grad : um_broadcast_zeros(meta)) != NULL;
    }
    if (ok) {
        um_vjp v = {.grad = slots[0].grad ? slots[0].grad : tensors[0],
                    .grads = tensors,
                    .in = tensors + node->n_out,
                    .n_in = node->n_in,
                    .n_out = node->n_out,
                    .attr = node->attr,
                    .node = node,
                    .joint = joint,
                    .reached = reached};
        double start = um_timing_start();
        bool is_spent = node->op->elementwise && node->n_in == 1 && !w->creates && !slots->asked &&
                        um_refs_unique(&v.grad->object.refs);
        if (is_spent)
            v.grad->is.spent = true;
        ok = pass_back(w, visit, &v, tensors + node->n_out) &&
             (start == 0 || um_report_timing((um_timing){UM_TIMED_GRADIENT, node->op->name, tensors,
                                                         .n_in = node->n_out, .start = start}));
        if (is_spent)
            v.grad->is.spent = false;
    }
    for (int i = 0; i < UM_MAX_JOINT && joint[i]; i++)
        um_drop(joint[i]);
    um_device_switch(before);
    um_frame_close(frame);
    um_free(tensors_heap);
    return ok;
}

static bool run_custom(const walk *w, const um_visit *visit, const um_slot *slots)
{
    um_node *node = visit->node;
    UM_SCRATCH(um_tensor *, grads, node->n_out + node->n_in);
    um_frame frame = um_frame_open();
    for (int i = 0; grads && i < node->n_out; i++)
        grads[i] = slots[i].grad;
    bool ok = grads && um_run_custom(node, grads, grads + node->n_out);
    for (int i = 0; ok && i < node->n_in; i++) {
        um_slot *slot = destination(w, visit, i);
        um_tensor *grad = grads[node->n_out + i];
        ok = !slot || !grad || accumulate(w, slot, um_hold(grad));
    }
    um_frame_close(frame);
    um_free(grads_heap);
    return ok;
}

static bool visit_node(const walk *w, const um_visit *visit)
{
    um_node *node = visit->node;
    um_slot *slots = &w->order.slots.at[visit->first_slot];
    bool reached = false, ok = true;
    for (int i = 0; ok && i < node->n_out; i++) {
        if (!slots[i].grad)
            continue;
        reached = true;
        if (node->hooks && (node->op || w->hooks_leaves))
            ok = um_run_hooks(node, i, &slots[i].grad);
        um_cell *cell = node->ports[node->n_in + i].cell;
        if (ok && w->stores && cell && !um_refs_unique(&cell->object.refs)) /* its tensor lives */
            ok = um_store_gradient(cell, slots[i].grad, !node->op) &&
                 (!node->hooks || um_run_hooks(node, i, NULL));
    }
    if (ok && reached && node->op && (w->stores || slots->needed)) {
        ok = node->op == &um_op_custom ? run_custom(w, visit, slots) : run_vjp(w, visit, slots);
        if (!ok) {
            um_error_prefix(node->op->name);
            um_error_prefix("backward");
        } else if (!w->retains) {
            um_node_forget(node);
        }
    }
    for (int i = 0; i < node->n_out; i++)
        if (!slots[i].asked)
            UM_REPLACE(slots[i].grad, NULL);
    return ok;
}

static bool mark_needed(walk *w, const um_grad_query *query)
{
    for (int i = 0; i < query->n_inputs + query->n_constants; i++) {
        bool is_input = i < query->n_inputs;
        um_tensor *tensor = is_input ? query->inputs[i] : query->constants[i - query->n_inputs];
        if (!um_present(tensor) || !um_refresh(tensor))
            return false;
        um_slot *slot = um_order_find(&w->order, tensor);
        if (slot)
            *(is_input ? &slot->asked : &slot->blocked) = true;
    }
    for (int i = 0; !w->stores && i < w->order.visits.count; i++) {
        const um_visit *visit = &w->order.visits.at[i];
        bool needed = false;
        for (int k = 0; !needed && k < visit->node->n_in; k++)
            needed = destination(w, visit, k) != NULL;
        for (int k = 0; k < visit->node->n_out; k++)
            w->order.slots.at[visit->first_slot + k].needed = needed;
    }
    return true;
}

static bool plant_seed(const walk *w, um_tensor *target, um_tensor *seed)
{
    if (seed && um_is_symbolic(seed))
        return um_invalid("backward: a symbolic gradient was given for a real tensor");
    if (seed && !seed->is.weak && !um_shapes_equal(&seed->shape, &target->shape))
        return um_invalid("backward: a gradient of shape %s was given for a tensor of shape %s",
                          UM_SHAPE_TEXT(seed->shape), UM_SHAPE_TEXT(target->shape));
    um_slot *slot = um_order_find(&w->order, target);
    if (!slot)
        return true;
    um_frame frame = um_frame_open();
    um_meta meta = um_meta_of(target);
    if (!seed || seed->is.weak)
        seed = um_full_like(target, seed ? seed : um_integer(1), target->dtype);
    um_tensor *grad = um_hold(um_to_device(um_fit_gradient(seed, &meta), um_device_of(target)));
    um_frame_close(frame);
    return accumulate(w, slot, grad);
}

static bool run_walk(walk *w, const um_grad_query *query, um_tensor **grads)
{
    for (int i = 0; i < query->n_targets; i++) {
        um_tensor *target = query->targets[i];
        if (!um_present(target) || !um_refresh(target))
            return false;
        if (um_is_symbolic(target))
            return um_invalid("backward: a symbolic tensor has no tape; ask for its gradients");
        if (target->is.requires_grad && !um_order_add(&w->order, target->is.node))
            return false;
    }
    bool ok = mark_needed(w, query);
    for (int i = 0; ok && i < query->n_targets; i++)
        ok = plant_seed(w, query->targets[i], query->seeds ? query->seeds[i] : NULL);
    for (int i = w->order.visits.count - 1; ok && i >= 0; i--) {
        um_order_fetch(&w->order, i);
        ok = um_may_go_on(UM_BETWEEN_STEPS) && visit_node(w, &w->order.visits.at[i]);
    }
    for (int i = 0; ok && grads && i < query->n_inputs; i++) {
        const um_slot *slot = um_order_find(&w->order, query->inputs[i]);
        grads[i] = NULL;
        if (slot && slot->grad)
            ok = (grads[i] = um_framed(um_private_gradient(slot->grad))) != NULL;
    }
    return ok;
}

bool um_walk(const um_grad_query *query, um_tensor **grads)
{
    walk w = {.stores = !grads,
              .creates = query->flags & UM_CREATE_GRAPH,
              .retains = query->flags & UM_RETAIN_GRAPH,
              .hooks_leaves = !grads || query->flags & UM_HOOK_LEAVES};
    um_mode before = um_mode_switch((um_mode){.no_grad = !w.creates});
    bool ok = run_walk(&w, query, grads);
    um_mode_switch(before);
    um_order_free(&w.order);
    return ok;
}

bool um_backward_all(um_tensor *const *roots, um_tensor *const *seeds, int count, int flags)
{
    if (flags & ~UM_RETAIN_GRAPH)
        return um_invalid("backward: only um_gradients can create a graph");
    um_grad_query query = {.targets = roots, .seeds = seeds, .n_targets = count, .flags = flags};
    um_begin_backward();
    return um_end_backward(um_list_present(roots, count) && um_walk(&query, NULL));
}

bool um_backward(um_tensor *root, um_tensor *seed, int flags)
{
    return um_backward_all(&root, &seed, 1, flags);
}

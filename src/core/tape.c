#include "core/tape.h"

#include "umiak/autograd.h"

static atomic_bool retain_all;

void um_set_retain_all_grads(bool retain)
{
    retain_all = retain;
}

static void destroy_cell(void *self)
{
    um_drop(((um_cell *)self)->grad);
    um_free(self);
}

static void tie_cell(const um_tensor *tensor)
{
    um_node *node = tensor->is.node;
    if (node && tensor->is.cell)
        UM_REPLACE(node->ports[node->n_in + tensor->is.index].cell, um_hold(tensor->is.cell));
}

um_cell *um_cell_of(um_tensor *tensor)
{
    if (!tensor->is.cell) {
        if (!(tensor->is.cell = um_alloc_zeroed(1, sizeof(um_cell))))
            return NULL;
        um_object_init(&tensor->is.cell->object, destroy_cell);
    }
    tie_cell(tensor);
    return tensor->is.cell;
}

static void destroy_node(void *self)
{
    um_node *node = self;
    um_fetch_node(node->older);
    for (const um_port *port = node->ports; port < node->ports + node->n_in + node->n_out; port++) {
        um_drop(port->meta.lod);
        um_drop(port->source);
        um_drop(port->cell);
    }
    um_node_forget(node);
    um_drop(node->hooks);
    um_free(node);
}

/* Gives the node that this thread made a few before it. */
static const void *note_newest(const um_node *node)
{
    static _Thread_local struct {
        const void *nodes[8];
        unsigned count;
    } recent;
    const void **place = &recent.nodes[recent.count++ % UM_COUNT(recent.nodes)], *older = *place;
    *place = node;
    return older;
}

static um_node *new_node(const um_call *call)
{
    int ports = call->n_in + call->n_out;
    size_t attr_bytes = call->op ? um_attrs_size(call->op, call->attr) : 0;
    um_node *node = um_alloc(sizeof *node + (size_t)ports * sizeof(um_port) + attr_bytes);
    if (!node)
        return NULL;
    *node = (um_node){.op = call->op, .n_in = call->n_in, .n_out = call->n_out};
    um_object_init(&node->object, destroy_node);
    node->older = note_newest(node);
    if (attr_bytes)
        node->attr = um_attrs_copy(call->op, call->attr, node->ports + ports);
    for (int i = 0; i < ports; i++) {
        um_port *port = &node->ports[i];
        const um_tensor *tensor = i < call->n_in ? call->in[i] : call->out[i - call->n_in];
        port->meta = um_meta_of(tensor);
        port->device = um_device_of(tensor);
        um_hold(port->meta.lod);
        port->source = NULL;
        port->is_own_output = false;
        port->packed = NULL;
        port->kept = NULL;
        port->cell = NULL;
    }
    return node;
}

static void attach(um_tensor *tensor, um_node *node, int index)
{
    UM_REPLACE(tensor->is.node, um_hold(node));
    tensor->is.index = index;
    tensor->is.requires_grad = node != NULL;
    tie_cell(tensor);
}

static bool is_differentiated(const um_call *call, int input)
{
    return call->in[input]->is.requires_grad && !(call->op->constants & UM_IN(input));
}

bool um_call_wants_grad(const um_call *call)
{
    for (int i = 0; i < call->n_in; i++)
        if (is_differentiated(call, i))
            return (call->op->vjp || call->op->compose) && !call->op->mutates;
    return false;
}

bool um_tape_record(const um_call *call)
{
    um_node *node = new_node(call);
    if (!node)
        return false;
    unsigned keeps = 0;
    for (int i = 0; i < call->n_in; i++) {
        if (is_differentiated(call, i)) {
            node->ports[i].source = um_hold(call->in[i]->is.node);
            node->ports[i].index = call->in[i]->is.index;
            keeps |= um_keeps_for(call->op, i);
        }
    }
    bool ok = true;
    for (int i = 0; ok && keeps && i < call->n_in + call->n_out; i++)
        if (keeps & um_port_bit(node, i))
            ok = um_port_keep(&node->ports[i],
                              i < call->n_in ? call->in[i] : call->out[i - call->n_in]);
    for (int i = 0; ok && i < call->n_out; i++) {
        attach(call->out[i], node, i);
        ok = !atomic_load_explicit(&retain_all, memory_order_relaxed) || um_cell_of(call->out[i]);
    }
    um_drop(node);
    return ok;
}

void um_tape_adopt(um_tensor *tensor, const um_tensor *value)
{
    if (!tensor->is.cell)
        tensor->is.cell = um_hold(value->is.cell);
    attach(tensor, value->is.requires_grad ? value->is.node : NULL, value->is.index);
}

bool um_tape_make_leaf(um_tensor *tensor)
{
    um_node *node = um_cell_of(tensor) ? new_node(&(um_call){.out = &tensor, .n_out = 1}) : NULL;
    if (!node)
        return false;
    attach(tensor, node, 0);
    um_drop(node);
    return true;
}

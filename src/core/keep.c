/* The tensors that a node keeps for its gradient. */
#include "core/mode.h"
#include "core/tape.h"
#include "umiak/autograd.h"

static _Thread_local um_packer thread_packer;

um_packer um_use_packer(um_packer packer)
{
    um_packer before = thread_packer;
    thread_packer = packer;
    return before;
}

static bool pack(um_port *port, const um_tensor *tensor)
{
    um_frame frame = um_frame_open();
    um_packer packer = um_use_packer((um_packer){0});
    um_mode before = um_mode_switch(UM_UNRECORDED);
    um_tensor *alias = um_framed(um_tensor_alias(tensor));
    um_callback unpack = {0};
    if (alias && packer.pack(packer.context, alias, &unpack))
        port->packed = um_closure_new(unpack);
    else if (um_error_status() == UM_OK)
        um_error_set(UM_PRECONDITION_NOT_MET, "the packer failed");
    um_mode_switch(before);
    um_use_packer(packer);
    um_frame_close(frame);
    return port->packed != NULL;
}

bool um_port_keep(um_port *port, um_tensor *tensor)
{
    if (!tensor->is.weak && thread_packer.pack)
        return pack(port, tensor);
    port->kept = tensor->is.weak ? um_hold(tensor) : um_tensor_alias(tensor);
    port->version = tensor->is.storage ? tensor->is.storage->version : 0;
    return port->kept != NULL;
}

void um_node_forget(um_node *node)
{
    for (um_port *port = node->ports; port < node->ports + node->n_in + node->n_out; port++) {
        UM_REPLACE(port->kept, NULL);
        UM_REPLACE(port->packed, NULL);
    }
    UM_REPLACE(node->backward, NULL);
}

bool um_tape_was_freed(void)
{
    return um_fail(UM_PRECONDITION_NOT_MET, "the tape was freed by an earlier backward pass; "
                                            "give that one retain_graph=True");
}

static um_tensor *unpack(const um_port *port)
{
    um_tensor *tensor;
    if (!um_closure_call(port->packed, NULL, 0, &tensor, 1))
        return NULL;
    if (tensor && tensor->dtype == port->meta.dtype &&
        um_shapes_equal(&tensor->shape, &port->meta.shape)) {
        if ((tensor = um_framed(um_tensor_alias(tensor))))
            UM_REPLACE(tensor->is.lod, um_hold(port->meta.lod));
        return tensor;
    }
    um_error_set(UM_INVALID_ARGUMENT, "unpacking must give back a %s tensor of shape %s",
                 um_dtype_name(port->meta.dtype), UM_SHAPE_TEXT(port->meta.shape));
    return NULL;
}

static atomic_bool allows_updated_leaves;

bool um_allow_updated_leaves(bool allow)
{
    return atomic_exchange(&allows_updated_leaves, allow);
}

static um_tensor *kept_by(const um_port *port)
{
    if (port->packed)
        return unpack(port);
    if (!port->kept && !um_tape_was_freed())
        return NULL;
    const um_storage *storage = port->kept->is.storage;
    bool may_differ = port->source && !port->source->op && allows_updated_leaves;
    if (!storage || storage->version == port->version || may_differ)
        return um_framed(um_hold(port->kept)); /* another thread's walk may let go of it */
    um_error_set(UM_PRECONDITION_NOT_MET,
                 "it needs a tensor of shape %s that %s has since overwritten in place",
                 UM_SHAPE_TEXT(port->meta.shape), storage->writer);
    return NULL;
}

um_tensor *um_port_recall(um_node *node, int index, bool with_history)
{
    const um_port *port = &node->ports[index];
    um_tensor *tensor = kept_by(port);
    if (!tensor || !with_history || tensor->is.weak)
        return tensor;
    bool is_output = index >= node->n_in;
    um_node *source = is_output || port->is_own_output ? node : port->source;
    if ((tensor = um_framed(um_tensor_alias(tensor))) && source) {
        tensor->is.node = um_hold(source);
        tensor->is.index = is_output ? index - node->n_in : port->index;
        tensor->is.requires_grad = true;
    }
    return tensor;
}

/* Ops whose gradient is the user's function. What they save lies in the node as further inputs, so
 * that it is checked, packed and freed like anything else on the tape. */
#include "autograd/extend.h"
#include "autograd/sum.h"
#include "core/view.h"
#include "umiak/autograd.h"

UM_OP(custom, .attrs = {{"inputs", UM_ATTR_INTEGER}});

static bool check_real(um_tensor *const *tensors, int count)
{
    bool ok = um_list_present(tensors, count);
    for (int i = 0; ok && i < count; i++)
        ok = um_present(tensors[i]) && um_refresh(tensors[i]) &&
             (!um_is_symbolic(tensors[i]) || um_invalid("a custom op needs real tensors"));
    return ok;
}

static bool save(um_node *node, const um_custom_op *op)
{
    for (int i = 0; i < op->n_saved; i++) {
        um_port *port = &node->ports[op->n_inputs + i];
        if (!um_port_keep(port, op->saved[i]))
            return false;
        for (int k = 0; k < op->n_results; k++) {
            if (op->results[k] == op->saved[i]) {
                UM_REPLACE(port->source, NULL);
                port->index = k;
                port->is_own_output = true;
            }
        }
    }
    return true;
}

static bool record(const um_custom_op *op, um_closure *backward, um_tensor **outputs)
{
    int count = op->n_inputs + op->n_saved;
    UM_SCRATCH(um_tensor *, inputs, count);
    for (int i = 0; inputs && i < count; i++)
        inputs[i] = i < op->n_inputs ? op->inputs[i] : op->saved[i - op->n_inputs];
    const um_attr attr = {.integer = op->n_inputs};
    um_call call = {&um_op_custom, inputs, &attr, count, op->n_results, .out = outputs};
    bool ok = inputs && um_tape_record(&call);
    um_free(inputs_heap);
    if (ok)
        outputs[0]->is.node->backward = um_hold(backward);
    return ok && save(outputs[0]->is.node, op);
}

bool um_apply_custom(const um_custom_op *op, um_tensor **outputs)
{
    um_closure *backward = um_present(op) ? um_closure_new(op->backward) : NULL;
    bool ok = backward && check_real(op->inputs, op->n_inputs) &&
              check_real(op->results, op->n_results) && check_real(op->saved, op->n_saved) &&
              um_list_present(outputs, op->n_results);
    for (int i = 0; ok && i < op->n_results; i++)
        ok = (outputs[i] = um_framed(um_tensor_alias(op->results[i]))) != NULL;
    bool wanted = false;
    for (int i = 0; ok && i < op->n_inputs; i++)
        wanted |= op->inputs[i]->is.requires_grad;
    if (wanted && op->n_results > 0 && um_grad_enabled())
        ok = record(op, backward, outputs);
    um_drop(backward);
    return ok;
}

bool um_run_custom(um_node *node, um_tensor *const *grads, um_tensor **results)
{
    int n_inputs = (int)node->attr->integer, count = node->n_out + node->n_in - n_inputs;
    UM_SCRATCH(um_tensor *, given, count);
    bool ok = given != NULL;
    for (int i = 0; ok && i < count; i++) {
        if (i >= node->n_out)
            ok = (given[i] = um_port_recall(node, n_inputs + i - node->n_out, true)) != NULL;
        else if ((given[i] = grads[i]))
            ok = (given[i] = um_framed(um_private_gradient(grads[i]))) != NULL;
    }
    ok = ok && (node->backward || um_tape_was_freed()) &&
         um_closure_call(node->backward, given, count, results, n_inputs);
    um_free(given_heap);
    for (int i = 0; ok && i < node->n_in; i++) {
        if (i >= n_inputs || !node->ports[i].source)
            results[i] = NULL;
        else if (results[i])
            ok = (results[i] = um_accept_gradient(results[i], &node->ports[i].meta)) != NULL;
    }
    return ok;
}

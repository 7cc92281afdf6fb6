/* um_gradients. In a program it is one step that walks the tape, so it needs no rules of its own.
 */
#include "autograd/walk.h"
#include "core/mode.h"
#include "graph/control.h"

UM_OP(backward, .attrs = {{"targets", UM_ATTR_INTEGER}});

/* Marks the values through which a gradient could flow back from those marked already. Returns
 * whether it marked any, since a loop may carry that round to later steps. */
static bool spread(const um_program *program, bool *reached, const bool *blocked)
{
    bool again = false;
    for (int i = program->steps.count - 1; i >= 0; i--) {
        const um_step *step = program->steps.at[i];
        bool flows = false;
        for (int k = 0; step && k < step->n_out; k++) {
            int value = step->first_out + k;
            flows |= reached[value] && !program->values.at[value].stops_gradient;
        }
        for (int k = 0; flows && k < step->n_in; k++) {
            int value = step->in[k];
            if (!reached[value] && !blocked[value] && !(step->op->constants & UM_IN(k))) {
                again = reached[value] = true;
            }
        }
    }
    return again;
}

/* `operands` has the layout of a backward step. Sets grads[i] to NULL or to a new tensor. */
static bool make_outputs(um_program *program, const um_grad_query *query, um_tensor **operands,
                         int count, um_tensor **grads)
{
    int *values = um_alloc_zeroed((size_t)count, sizeof *values);
    bool ok = values != NULL;
    for (int i = 0; ok && i < count; i++)
        ok = um_value_in(program, operands[i], &values[i]);
    bool *reached = ok ? um_alloc_zeroed((size_t)program->values.count, 2 * sizeof(bool)) : NULL;
    if ((ok = reached != NULL)) {
        bool *blocked = reached + program->values.count;
        for (int i = 0; i < query->n_targets; i++)
            reached[values[i]] = true;
        for (int i = count - query->n_constants; i < count; i++)
            blocked[values[i]] = true;
        while (spread(program, reached, blocked))
            continue;
    }
    for (int i = 0; ok && i < query->n_inputs; i++) {
        um_meta meta = um_meta_of(query->inputs[i]);
        grads[i] = NULL;
        if (reached[values[2 * query->n_targets + i]])
            ok = (grads[i] = um_framed(um_tensor_symbolic(&meta))) != NULL;
    }
    um_free(values);
    um_free(reached);
    return ok;
}

/* Unreached inputs are left out, so that a run need not be fed them. */
static bool append_backward(um_program *program, const um_grad_query *query, um_tensor **operands,
                            um_tensor **grads)
{
    int first = 2 * query->n_targets, n_out = 0;
    um_tensor **outputs = operands + first + query->n_inputs + query->n_constants;
    for (int i = 0; i < query->n_inputs; i++) {
        if (grads[i]) {
            operands[first + n_out] = query->inputs[i];
            outputs[n_out++] = grads[i];
        }
    }
    for (int i = 0; i < query->n_constants; i++)
        operands[first + n_out + i] = query->constants[i];
    um_call call = {.op = &um_op_backward,
                    .in = operands,
                    .n_in = first + n_out + query->n_constants,
                    .attr = UM_ATTRS({.integer = query->n_targets}),
                    .out = outputs,
                    .n_out = n_out};
    if (!um_program_append(program, &call, NULL, 0))
        return false;
    for (int i = 0; i < n_out; i++)
        outputs[i]->is.requires_grad = true;
    return true;
}

static bool append_gradients(um_program *program, const um_grad_query *query, um_tensor **grads)
{
    int count = 2 * query->n_targets + query->n_inputs + query->n_constants;
    um_tensor **operands = um_alloc_zeroed((size_t)count + query->n_inputs, sizeof(um_tensor *));
    if (!operands)
        return false;
    um_tensor **next = operands;
    for (int i = 0; i < query->n_targets; i++)
        *next++ = query->targets[i];
    for (int i = 0; i < query->n_targets; i++)
        *next++ = query->seeds && query->seeds[i] ? query->seeds[i] : um_integer(1);
    for (int i = 0; i < query->n_inputs; i++)
        *next++ = query->inputs[i];
    for (int i = 0; i < query->n_constants; i++)
        *next++ = query->constants[i];
    bool ok = make_outputs(program, query, operands, count, grads) &&
              append_backward(program, query, operands, grads);
    um_free(operands);
    return ok;
}

bool um_gradients(const um_grad_query *query, um_tensor **grads)
{
    if (!um_present(query) || !um_present(grads) ||
        !um_list_present(query->targets, query->n_targets) ||
        !um_list_present(query->inputs, query->n_inputs) ||
        !um_list_present(query->constants, query->n_constants))
        return false;
    bool symbolic = false;
    for (int i = 0; i < query->n_targets; i++) {
        if (!um_present(query->targets[i]))
            return false;
        symbolic = symbolic || um_is_symbolic(query->targets[i]);
    }
    if (!symbolic)
        return um_walk(query, grads);
    return append_gradients(um_program_for(query->targets, query->n_targets), query, grads);
}

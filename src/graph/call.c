/* A step that calls a function of the user's. */
#include "core/mode.h"
#include "graph/control.h"

UM_OP(call, .most_inputs = UM_MANY);

bool um_program_call(um_program *program, um_callback callback, um_tensor *const *inputs,
                     int n_inputs, um_tensor *const *likes, int n_outputs, um_tensor **outputs)
{
    um_closure *closure = um_closure_new(callback);
    bool ok = closure && um_present(program) && um_list_present(inputs, n_inputs) &&
              um_list_present(likes, n_outputs) && um_list_present(outputs, n_outputs);
    bool requires_grad = false;
    for (int i = 0; ok && i < n_inputs; i++)
        if ((ok = um_present(inputs[i])))
            requires_grad |= inputs[i]->is.requires_grad && !um_thread_mode.no_grad;
    for (int i = 0; ok && i < n_outputs; i++) {
        um_meta meta = (ok = um_present(likes[i])) ? um_meta_of(likes[i]) : (um_meta){0};
        ok = ok && (outputs[i] = um_framed(um_tensor_symbolic(&meta)));
    }
    um_call call = {&um_op_call, inputs, .n_in = n_inputs, .n_out = n_outputs, .out = outputs};
    if (!ok || !um_program_append(program, &call, NULL, 0)) {
        um_drop(closure);
        return false;
    }
    program->steps.at[program->steps.count - 1]->closure = closure;
    for (int i = 0; i < n_outputs; i++)
        outputs[i]->is.requires_grad = requires_grad;
    return true;
}

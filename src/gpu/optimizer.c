/* Optimizer steps. Adam's powers stay on the device, so a step waits for nothing. */
#include "gpu/rows.h"
#include "ops/step_rule.h"

enum { PACK = 4, ROUNDS_OF_ONE_GROUP = 4 }; /* which take less time than a second launch */

static bool launch(const um_call *call, um_step_rule rule, um_tensor *parameter, um_tensor *grad,
                   um_tensor *rows)
{
    um_tensor *state[UM_PEAK + 1] = {0};
    for (int i = UM_MOMENT1; i < call->n_in; i++)
        state[i] = call->in[i];
    int64_t height = rows ? rows->numel : 1, width = rows ? grad->shape.dims[1] : grad->numel;
    um_grid grid = um_thread_each(height * um_ceil_div(width, PACK));
    if (grid.groups[0] <= ROUNDS_OF_ONE_GROUP)
        grid.groups[0] = 1;
    const char *defines =
        UM_DEFINES("DTYPE=%s;PACK=%d;KIND=%d", um_dtype_name(grad->dtype), PACK, (int)rule.kind);
#define POWERS \
    UM_POINTER(state[UM_POWER1]), UM_POINTER(state[UM_POWER2]), UM_STRUCT(um_step_rule, rule)
    return UM_LAUNCH("optimizer.take_step", defines, grid, UM_POINTER(parameter), UM_POINTER(grad),
                     UM_POINTER(rows), UM_INT(height), UM_INT(width), UM_POINTER(state[UM_MOMENT1]),
                     UM_POINTER(state[UM_MOMENT2]), UM_POINTER(state[UM_PEAK]), POWERS) &&
           (rule.kind < UM_STEP_ADAM || grid.groups[0] == 1 ||
            UM_LAUNCH("optimizer.advance", defines, um_group_each(1), POWERS));
}

/* A half parameter is stepped where it lies only if its gradient is as narrow. */
static bool run_step(const um_call *call)
{
    um_tensor *given = call->in[UM_PARAMETER], *grad = call->in[UM_GRADIENT], *rows = NULL;
    um_step_rule rule;
    if (!um_begin_step(call, &rule))
        return false;
    bool are_alike = grad->dtype == given->dtype && !rule.is_by_rows;
    um_dtype dtype = are_alike ? given->dtype : um_working_dtype(given->dtype);
    um_tensor *parameter = um_gpu_input(given, dtype);
    grad = rule.is_by_rows ? um_gpu_merge_rows(grad, dtype, &rows)
                           : um_gpu_input(um_to_dense(grad), dtype);
    return parameter && grad && launch(call, rule, parameter, grad, rows) &&
           um_gpu_settle(given, parameter);
}

static bool run_store_state(const um_call *call)
{
    return um_copy_elements(call->in[0], call->in[1]);
}

static bool run_squared_norm(const um_call *call)
{
    um_tensor *grad = call->in[0], *out = call->out[0], *ids;
    grad = grad->is.rows ? um_gpu_merge_rows(grad, out->dtype, &ids) : um_as(grad, out->dtype);
    return um_gpu_assign(out, um_sum(um_square(grad), UM_NO_INTS, false));
}

const um_gpu_entry um_gpu_optimizer[] = {{"sgd", run_step},
                                         {"momentum", run_step},
                                         {"adam", run_step},
                                         {"adamw", run_step},
                                         {"old_adam", run_step},
                                         {"store_state", run_store_state},
                                         {"squared_norm", run_squared_norm},
                                         {0}};

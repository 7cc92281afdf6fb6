/* The step that applies an operator to the real tensors of each run. */

#include "core/timing.h"
#include "paddle/builder.h"

/* It is immutable, so threads share it. */
typedef struct {
    um_step_plan plan;
    um_description *description; /* which holds all the names */
    bool has_0d;
} step;

/* ---- Running ---- */

/* An output that was not given, such as batch_norm's MeanOut in a test, may name an input. */
static um_tensor *unchanged_input(const um_step_plan *plan, um_tensor *const *inputs,
                                  um_argument output)
{
    for (int i = 0; i < plan->inputs.count; i++)
        if (um_same_text(plan->inputs.at[i].variable, output.variable))
            return inputs[i];
    um_error_set(UM_UNIMPLEMENTED, "%s: umiak lacks its output '%s'", plan->op->type, output.slot);
    return NULL;
}

static bool operate(const step *s, um_tensor *const *inputs, um_paddle_tensor *slots,
                    um_tensor **outputs)
{
    const um_step_plan *plan = &s->plan;
    um_paddle_op given = {plan->op->type, slots, plan->inputs.count, plan->attrs.at,
                          plan->attrs.count};
    for (int i = 0; i < plan->inputs.count; i++)
        slots[i] = (um_paddle_tensor){plan->inputs.at[i].slot, inputs[i]};
    um_operation o = {plan->kind, &given, slots + given.n_inputs, plan->outputs.count,
                      .has_0d = s->has_0d};
    for (int i = 0; i < o.n_outputs; i++)
        o.outputs[i] = (um_paddle_tensor){plan->outputs.at[i].slot, NULL};
    bool ok = um_operate(&o);
    for (int i = 0; ok && i < o.n_outputs; i++)
        ok = (outputs[i] = o.outputs[i].tensor) ||
             (outputs[i] = unchanged_input(plan, inputs, plan->outputs.at[i]));
    return ok;
}

static bool run(void *context, um_tensor *const *inputs, int n_inputs, um_tensor **outputs,
                int n_outputs)
{
    const step *s = context;
    double start = s->plan.kind->type ? um_timing_start() : 0; /* else it is only a part of one */
    UM_SCRATCH(um_paddle_tensor, slots, n_inputs + n_outputs);
    bool ok = slots && operate(s, inputs, slots, outputs);
    um_free(slots_heap);
    if (!ok && n_outputs > 0 && !um_same_text(s->plan.outputs.at->variable, UM_NO_VARIABLE))
        um_error_append(" (for the variable '%s')", s->plan.outputs.at->variable);
    return ok && (start == 0 ||
                  um_report_timing((um_timing){UM_TIMED_OPERATOR, s->plan.op->type, inputs, outputs,
                                               n_inputs, n_outputs, .start = start}));
}

/* ---- Appending ---- */

static void free_lists(um_step_plan *plan)
{
    um_free(plan->inputs.at);
    um_free(plan->outputs.at);
    um_free(plan->attrs.at);
}

static void release(void *context)
{
    step *s = context;
    free_lists(&s->plan);
    um_drop(s->description);
    um_free(s);
}

bool um_append_step(um_builder *b, um_step_plan plan, bool is_complete, um_tensor **results)
{
    int n_in = plan.inputs.count, n_out = plan.outputs.count;
    UM_SCRATCH(um_tensor *, tensors, n_in + n_out);
    step *s = is_complete && tensors ? um_alloc(sizeof *s) : NULL;
    if (!s) {
        free_lists(&plan);
        um_free(tensors_heap);
        return false;
    }
    *s =
        (step){plan, um_hold(b->description), .has_0d = b->description->has_0d || !plan.kind->type};
    for (int i = 0; i < n_in; i++)
        tensors[i] = um_variable_read(b, um_variable_named(b, plan.inputs.at[i].variable));
    for (int i = 0; i < n_out; i++) {
        const um_variable *variable = um_variable_named(b, plan.outputs.at[i].variable);
        tensors[n_in + i] = um_variable_like(variable ? variable : &(um_variable){0});
    }
    bool ok = um_program_call(b->program, (um_callback){run, release, s}, tensors, n_in,
                              tensors + n_in, n_out, results);
    um_free(tensors_heap);
    return ok;
}

static bool plan_operands(const um_builder *b, um_step_plan *plan)
{
    const um_described_op *op = plan->op;
    bool ok = true;
    for (int i = 0; ok && i < op->inputs.count; i++)
        ok = um_same_text(op->inputs.at[i].variable, UM_NO_VARIABLE) ||
             UM_PUSH(plan->inputs, op->inputs.at[i]);
    const char *array =
        um_same_text(op->type, "write_to_array") ? um_output_named(op, "Out") : NULL;
    ok = ok && (!array || UM_PUSH(plan->inputs, (um_argument){"Array", array}));
    if (ok && b->is_testing) /* of two attributes with one name, the first counts */
        ok = UM_PUSH(plan->attrs, (um_paddle_attr){"is_test", UM_PADDLE_INTEGER, .integer = true});
    for (int i = 0; ok && i < op->attrs.count; i++)
        ok = UM_PUSH(plan->attrs, op->attrs.at[i]);
    return ok;
}

/* Asks for whole slots, since an item is known by its place. */
static bool plan_outputs(const um_builder *b, um_step_plan *plan)
{
    const um_described_op *op = plan->op;
    bool ok = true;
    for (int first = 0, end = 0; ok && first < op->outputs.count; first = end) {
        bool is_read = false;
        for (; end < op->outputs.count &&
               um_same_text(op->outputs.at[end].slot, op->outputs.at[first].slot);
             end++)
            is_read |= !um_same_text(op->outputs.at[end].variable, UM_NO_VARIABLE) &&
                       um_variable_named(b, op->outputs.at[end].variable)->is_read;
        for (int i = first; ok && is_read && i < end; i++)
            ok = UM_PUSH(plan->outputs, op->outputs.at[i]);
    }
    return ok;
}

/* If the program reads nothing of an operator, a user may still fetch its chief result. */
static bool plan_chief_output(um_step_plan *plan)
{
    const um_described_op *op = plan->op;
    const char *slot = um_chief_slot(op);
    bool ok = true;
    for (int i = 0; ok && slot && i < op->outputs.count; i++)
        ok = !um_same_text(op->outputs.at[i].slot, slot) ||
             UM_PUSH(plan->outputs, op->outputs.at[i]);
    return ok;
}

bool um_append_operator(um_builder *b, const um_described_op *op, const um_operator *kind)
{
    um_step_plan plan = {.op = op, .kind = kind};
    UM_SCRATCH(um_tensor *, results, op->outputs.count);
    bool ok = results && plan_operands(b, &plan) && plan_outputs(b, &plan) &&
              (plan.outputs.count > 0 || plan_chief_output(&plan));
    ok = um_append_step(b, plan, ok, results);
    for (int i = 0; ok && i < plan.outputs.count; i++) { /* the program now holds the list */
        const char *name = plan.outputs.at[i].variable;
        ok = um_same_text(name, UM_NO_VARIABLE) ||
             um_variable_write(b, um_variable_named(b, name), results[i]);
    }
    um_free(results_heap);
    return ok;
}

/* Runs a plan by applying each op again, to real tensors. */
#include "autograd/walk.h"
#include "core/interrupt.h"
#include "core/mode.h"
#include "graph/array.h"
#include "graph/control.h"
#include "graph/groups.h"
#include "graph/residence.h"
#include "graph/scope.h"
#include "ops/donation.h"

typedef struct {
    const um_plan *plan;
    const um_device *device;
    um_scope *feeds, *scope;
    um_tensor **values; /* owned; NULL before they are made and after their last use */
    const char **unfed; /* for a value that a region could not hand on, the input that it lacked */
    bool is_recorded;   /* the results keep their history */
} run;

/* Makes `tensor` a value, cutting or starting its history as the program says. */
static bool assign(run *r, int index, um_tensor *tensor)
{
    const um_planned_value *planned = &r->plan->values[index];
    if (tensor && tensor->is.requires_grad && planned->value.stops_gradient)
        tensor = um_detach(tensor);
    if (tensor && !tensor->is.requires_grad && planned->differentiated)
        tensor = um_set_requires_grad(um_detach(tensor), true);
    UM_REPLACE(r->values[index], um_hold(tensor));
    return tensor != NULL;
}

static um_tensor *look_up(const run *r, const um_value *value)
{
    um_tensor *fed = value->name ? um_scope_find(r->feeds, value->name) : value->captured;
    return fed || !value->name ? fed : um_scope_find(r->scope, value->name);
}

/* Moves a variable to the run's device for good. */
static um_tensor *migrate(const run *r, const um_value *variable, um_tensor *stored)
{
    um_tensor *moved = um_to_device(stored, r->device);
    bool is_kept = moved != stored && !r->is_recorded && !um_scope_find(r->feeds, variable->name);
    return !is_kept || um_scope_set(r->scope, variable->name, moved) ? moved : NULL;
}

/* A captured tensor is the user's, and stays where it is. */
static um_tensor *bring_in(const run *r, const um_planned_value *planned, um_tensor *tensor)
{
    bool may_stay = planned->value.kind == UM_VALUE_VARIABLE || planned->is_read_by_host;
    if (um_device_of(tensor) == r->device || !planned->value.name || um_is_array(tensor) ||
        (may_stay && um_stays_on_host(tensor) && !planned->differentiated))
        return tensor;
    return planned->value.kind == UM_VALUE_VARIABLE ? migrate(r, &planned->value, tensor)
                                                    : um_to_device(tensor, r->device);
}

/* Named and captured values are loaded at their first use: an untaken branch needs no feed. */
static um_tensor *read_value(run *r, int index)
{
    if (r->values[index])
        return r->values[index];
    const um_value *value = &r->plan->values[index].value;
    um_tensor *tensor = look_up(r, value);
    if (tensor)
        return assign(r, index, bring_in(r, &r->plan->values[index], tensor)) ? r->values[index]
                                                                              : NULL;
    if (value->kind == UM_VALUE_VARIABLE)
        um_error_set(UM_PRECONDITION_NOT_MET,
                     "the variable '%s' is not initialised; run the startup program first",
                     value->name);
    else if (value->name || r->unfed[index])
        um_error_set(UM_INVALID_ARGUMENT, "the input '%s' is needed, but was not fed%s",
                     value->name ? value->name : r->unfed[index],
                     value->name ? "" : " or assigned to");
    else
        um_error_set(UM_PRECONDITION_NOT_MET,
                     "a variable is read, but the branch or loop that makes it did not run");
    return NULL;
}

static bool run_op(const um_step *step, um_tensor **operands, um_tensor **outputs)
{
    if (step->op->elementwise)
        return (outputs[0] = um_apply_last(step->op, operands, step->n_in, NULL));
    UM_SCRATCH(um_late, late, step->n_late);
    for (int i = 0; late && i < step->n_late; i++) {
        late[i] = step->late[i];
        late[i].source = operands[step->n_in + i];
    }
    bool ok = late && um_apply_late(step->op, operands, step->n_in, step->attr, late, step->n_late,
                                    outputs);
    um_free(late_heap);
    for (int i = 0; ok && i < step->n_out; i++)
        outputs[i] = um_framed(outputs[i]);
    return ok;
}

/* A variable that an op writes must be where the op runs. */
static bool bring_written(run *r, const um_step *step, um_tensor **operands)
{
    bool is_away = false;
    for (int i = 0; i < step->n_in + step->n_late; i++)
        is_away = is_away || um_device_of(operands[i]) != &um_cpu;
    for (int i = 0; is_away && i < step->n_in; i++) {
        const um_value *value = &r->plan->values[step->in[i]].value;
        if (!(step->op->mutates & UM_IN(i)) || value->kind != UM_VALUE_VARIABLE ||
            um_device_of(operands[i]) != &um_cpu)
            continue;
        if (!assign(r, step->in[i], migrate(r, value, look_up(r, value))))
            return false;
        operands[i] = r->values[step->in[i]];
    }
    return true;
}

static bool run_op_on_device(run *r, const um_step *step, um_tensor **operands, um_tensor **outputs)
{
    if (um_makes_host_constant(step->op, step->attr, step->n_late))
        um_device_switch(&um_cpu);
    bool ok =
        (!step->op->mutates || bring_written(r, step, operands)) && run_op(step, operands, outputs);
    um_device_switch(r->device);
    for (int i = 0; ok && i < step->n_out && !step->op->view && !step->op->places; i++)
        ok = (outputs[i] = um_resident(outputs[i], r->device)) != NULL;
    return ok;
}

/* Any but the last is recorded in turn, since a later one may differentiate its results. */
static bool run_backward(const um_step *step, um_tensor **operands, um_tensor **grads, bool is_last)
{
    int targets = (int)step->attr[0].integer;
    um_tensor **inputs = operands + targets + targets;
    um_grad_query query = {.targets = operands,
                           .seeds = operands + targets,
                           .n_targets = targets,
                           .inputs = inputs,
                           .n_inputs = step->n_out,
                           .constants = inputs + step->n_out,
                           .n_constants = step->n_in - 2 * targets - step->n_out,
                           .flags =
                               UM_HOOK_LEAVES | (is_last ? 0 : UM_RETAIN_GRAPH | UM_CREATE_GRAPH)};
    if (!um_walk(&query, grads))
        return false;
    for (int i = 0; i < step->n_out; i++)
        if (!grads[i])
            grads[i] = um_full_like(inputs[i], um_integer(0), inputs[i]->dtype);
    return true;
}

/* A write to a variable makes it anew if the scope lacks it, or holds something else so named. */
static bool run_store(run *r, const um_step *step)
{
    const um_value *variable = &r->plan->values[step->in[0]].value;
    um_tensor *source = read_value(r, step->in[1]), *stored = look_up(r, variable);
    if (!source)
        return false;
    bool fits = stored && stored->dtype == source->dtype &&
                um_shapes_equal(&stored->shape, &source->shape) && stored->is.lod == source->is.lod;
    if (fits && variable->kind == UM_VALUE_VARIABLE && um_device_of(stored) != r->device)
        fits = um_device_of(stored) == um_device_of(source); /* rather than wait for a download */
    if (fits || variable->kind != UM_VALUE_VARIABLE)
        return um_apply(&um_op_copy, UM_TENSORS(stored, source), NULL, NULL);
    if (!r->scope)
        return um_invalid("there is no scope to hold the variable '%s'", variable->name);
    UM_REPLACE(r->values[step->in[0]], NULL);
    return um_scope_set(r->scope, variable->name, um_clone(um_detach(source)));
}

/* A region may hand on a tensor from outside. That is copied if a later step could write to it, or
 * if the result's gradient must be told apart from that of its other uses. The frame holds the
 * others, since a loop's variables may take each other's places. A variable that has no value yet
 * is handed on as such, which is no error unless somebody reads it. */
static bool move_values(run *r, const um_step *step, um_tensor **moved)
{
    UM_ASSUME(step->n_in == step->n_out && step->n_late == 0);
    for (int i = 0; i < step->n_in; i++) {
        int from = step->in[i], to = step->first_out + i;
        const um_value *value = &r->plan->values[from].value;
        bool is_shared = value->kind == UM_VALUE_VARIABLE || value->kind == UM_VALUE_CAPTURED;
        moved[i] = NULL;
        if (!is_shared && !r->values[from] && !look_up(r, value)) {
            r->unfed[to] = value->name ? value->name : r->unfed[from];
            continue;
        }
        um_tensor *tensor = read_value(r, from);
        bool copies = is_shared || r->plan->values[to].differentiated;
        if (!(moved[i] = copies ? um_clone(tensor) : um_framed(um_hold(tensor))))
            return false;
    }
    for (int i = 0; i < step->n_out; i++) {
        if (!moved[i])
            UM_REPLACE(r->values[step->first_out + i], NULL);
        else if (!assign(r, step->first_out + i, moved[i]))
            return false;
    }
    return true;
}

static bool run_call(const um_step *step, um_tensor **operands, um_tensor **outputs)
{
    bool ok = um_closure_call(step->closure, operands, step->n_in, outputs, step->n_out);
    for (int i = 0; ok && i < step->n_out; i++)
        ok = outputs[i] || um_invalid("a callback gave nothing for its output %d", i);
    return ok;
}

/* Sets *jump to the step after which the run goes on, if that is another. */
static bool run_control(run *r, int at, int *jump, um_tensor **scratch)
{
    const um_planned_step *planned = &r->plan->steps[at];
    const um_op *op = planned->step->op;
    if (op == &um_op_if || op == &um_op_while) {
        const um_tensor *operand = read_value(r, planned->step->in[0]);
        um_scalar predicate;
        if (!operand || !um_scalar_of(operand, &predicate)) {
            um_error_prefix(op == &um_op_if ? "cond" : "while_loop");
            return false;
        }
        if (predicate.real == 0 && predicate.imag == 0)
            *jump = planned->partner;
        return true;
    }
    if (op == &um_op_else)
        *jump = planned->partner;
    if (op == &um_op_repeat) {
        *jump = r->plan->steps[planned->partner].partner;
        if (!um_may_go_on(UM_AFTER_ROUND))
            return false;
    }
    return move_values(r, planned->step, scratch);
}

/* Marks those of these values that end at the step `at`, if no other run can see them. */
static void mark_spent(const run *r, const int *values, int count, int at, bool is_spent)
{
    for (int i = 0; i < count; i++) {
        um_tensor *x = r->values[values[i]];
        if (x &&
            (is_spent ? r->plan->values[values[i]].last_use <= at && um_refs_unique(&x->object.refs)
                      : x->is.spent))
            x->is.spent = is_spent;
    }
}

static bool run_with_operands(run *r, int at, um_tensor **operands, um_tensor **outputs)
{
    const um_step *step = r->plan->steps[at].step;
    for (int i = 0; i < step->n_in; i++)
        if (!(operands[i] = read_value(r, step->in[i])))
            return false;
    for (int i = 0; i < step->n_late; i++)
        if (!(operands[step->n_in + i] = read_value(r, step->in[step->n_in + i])))
            return false;
    mark_spent(r, step->in, step->n_in, at, true);
    bool ok = step->op == &um_op_backward
                  ? run_backward(step, operands, outputs, at == r->plan->tape_end)
              : step->op == &um_op_call ? run_call(step, operands, outputs)
              : r->device == &um_cpu    ? run_op(step, operands, outputs)
                                        : run_op_on_device(r, step, operands, outputs);
    mark_spent(r, step->in, step->n_in, at, false);
    for (int i = 0; ok && i < step->n_out; i++)
        ok = assign(r, step->first_out + i, outputs[i]);
    return ok;
}

/* An input that cannot be read is left for its own step to report. */
static bool read_group(run *r, const um_group *group, um_tensor **inputs)
{
    for (int i = 0; i < group->fusion.n_inputs; i++) {
        int index = group->inputs[i];
        if (!(r->values[index] || look_up(r, &r->plan->values[index].value)) ||
            !(inputs[i] = read_value(r, index)))
            return false;
    }
    return um_fusion_suits(&group->fusion, inputs);
}

/* Moves *at to the last step that it has run. */
static bool run_step(run *r, int *at, int *jump, um_tensor **scratch)
{
    const um_step *step = r->plan->steps[*at].step;
    const um_group *group = r->plan->steps[*at].group;
    um_tensor *inputs[UM_FUSED_INPUTS];
    if (group && read_group(r, group, inputs)) {
        *jump = *at += group->fusion.n_steps - 1;
        mark_spent(r, group->inputs, group->fusion.n_inputs, *at, true);
        um_tensor *result = um_apply_fusion(&group->fusion, inputs);
        mark_spent(r, group->inputs, group->fusion.n_inputs, *at, false);
        return assign(r, r->plan->steps[*at].step->first_out, um_resident(result, r->device));
    }
    return step->op == &um_op_copy ? run_store(r, step)
           : um_is_control(step)
               ? run_control(r, *at, jump, scratch)
               : run_with_operands(r, *at, scratch, scratch + step->n_in + step->n_late);
}

/* The end of a loop also ends the values that its steps kept for the next round. */
static void release_dead(run *r, int first, int at)
{
    const um_planned_step *last = &r->plan->steps[at];
    for (int k = last->step->op == &um_op_end_loop ? last->partner : first; k <= at; k++) {
        const um_step *step = r->plan->steps[k].step;
        for (int i = 0; i < step->n_in + step->n_late + step->n_out; i++) {
            int value = i < step->n_out ? step->first_out + i : step->in[i - step->n_out];
            if (r->plan->values[value].last_use <= at)
                UM_REPLACE(r->values[value], NULL);
        }
    }
}

static bool run_steps(run *r)
{
    bool ok = true, updates = false; /* an interruption must not leave half the weights updated */
    for (int at = 0; ok && at < r->plan->n_steps; at++) {
        const um_step *step = r->plan->steps[at].step;
        updates |= at > r->plan->tape_end && r->plan->tape_end >= 0;
        int first = at, jump = at;
        UM_SCRATCH(um_tensor *, tensors, step->n_in + step->n_late + step->n_out);
        um_frame frame = um_frame_open();
        um_thread_mode.no_grad = !r->is_recorded && at >= r->plan->tape_end;
        ok = tensors && (updates || um_is_control(step) || um_may_go_on(UM_BETWEEN_STEPS)) &&
             run_step(r, &at, &jump, tensors);
        um_frame_close(frame);
        um_free(tensors_heap);
        release_dead(r, first, at);
        at = jump;
        if (!ok && step->origin[0])
            um_error_append(" (in the op built at %s)", step->origin);
    }
    return ok;
}

static bool hand_over(run *r, um_tensor **results)
{
    um_thread_mode.no_grad = !r->is_recorded;
    for (int i = 0; i < r->plan->n_fetches; i++) {
        um_tensor *value = read_value(r, r->plan->fetches[i]);
        results[i] = !value                                       ? NULL
                     : um_is_array(value)                         ? um_array_clone(value)
                     : um_is_sole_owner(value) && !r->is_recorded ? um_detach(value)
                                                                  : um_clone(value);
        if (!results[i])
            return false;
        if (um_device_of(results[i]) != r->device)
            um_let_roam(results[i]);
    }
    return true;
}

/* Finding a fetch's value can grow the program, by replaying a stale view or by naming another
 * program's variable, so that is done under the lock too. */
static um_plan *plan_fetches(um_program *program, um_tensor *const *fetches, int count)
{
    if (program->open.count > 0 && !um_invalid("a conditional or a loop is still being built"))
        return NULL;
    UM_SCRATCH(int, values, count);
    bool ok = values != NULL;
    pthread_mutex_lock(&program->plans_lock);
    for (int i = 0; ok && i < count; i++)
        ok = um_value_in(program, fetches[i], &values[i]);
    um_plan *plan = ok ? um_plan_for(program, values, count) : NULL;
    pthread_mutex_unlock(&program->plans_lock);
    um_free(values_heap);
    return plan;
}

static bool run_program(run r, um_program *program, um_tensor *const *fetches, int n_fetches,
                        um_tensor **results)
{
    if (!um_present(program) || !um_list_present(fetches, n_fetches) ||
        !um_list_present(results, n_fetches))
        return false;
    r.plan = plan_fetches(program, fetches, n_fetches);
    r.values = r.plan ? um_alloc_zeroed((size_t)r.plan->n_values, sizeof(um_tensor *)) : NULL;
    r.unfed = r.values ? um_alloc_zeroed((size_t)r.plan->n_values, sizeof(char *)) : NULL;
    um_mode before = um_mode_switch(UM_UNRECORDED);
    r.device = um_get_device();
    const um_device *outside = um_device_switch(r.device);
    bool ok = r.unfed && run_steps(&r) && hand_over(&r, results);
    um_device_switch(outside);
    um_mode_switch(before);
    for (int i = 0; r.values && i < r.plan->n_values; i++)
        um_drop(r.values[i]);
    um_free(r.values);
    um_free(r.unfed);
    um_drop(r.plan);
    return ok;
}

bool um_run(um_program *program, um_scope *feeds, um_scope *scope, um_tensor *const *fetches,
            int n_fetches, um_tensor **results)
{
    return run_program((run){.feeds = feeds, .scope = scope}, program, fetches, n_fetches, results);
}

bool um_run_recorded(um_program *program, um_scope *feeds, um_scope *scope,
                     um_tensor *const *fetches, int n_fetches, um_tensor **results)
{
    run r = {.feeds = feeds, .scope = scope, .is_recorded = true};
    return run_program(r, program, fetches, n_fetches, results);
}

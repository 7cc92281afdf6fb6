/* Building loops. A loop carries its variables and each outer handle that it writes to. Which those
 * are is only known at its end, so its steps are then pointed at the carried values. */
#include "core/mode.h"
#include "core/view.h"
#include "graph/control.h"

UM_OP(loop, .attrs = {{"loop", UM_ATTR_INTEGER}});
UM_OP(while, .attrs = {{"loop", UM_ATTR_INTEGER}});
UM_OP(repeat, .attrs = {{"loop", UM_ATTR_INTEGER}});
UM_OP(end_loop, .attrs = {{"loop", UM_ATTR_INTEGER}});

/* Whether whatever has the shape `actual` also has the shape `declared`. */
static bool covers(const um_shape *declared, const um_shape *actual)
{
    bool ok = declared->rank == actual->rank;
    for (int axis = 0; ok && axis < actual->rank; axis++)
        ok = declared->dims[axis] == UM_UNKNOWN || declared->dims[axis] == actual->dims[axis];
    return ok;
}

static bool check_fits(const um_tensor *variable, const um_tensor *value, int index)
{
    return (variable->dtype == value->dtype && covers(&variable->shape, &value->shape)) ||
           um_invalid("while_loop: variable %d is %s %s, but is given %s %s", index,
                      um_dtype_name(variable->dtype), UM_SHAPE_TEXT(variable->shape),
                      um_dtype_name(value->dtype), UM_SHAPE_TEXT(value->shape));
}

static um_tensor *add_variable(um_program *program, const um_tensor *initial, const um_ints *shape)
{
    um_open_region *loop = um_region_innermost(program, true);
    um_meta meta = um_meta_of(initial);
    if (shape && !um_shape_from(&meta.shape, *shape, true))
        return NULL;
    um_tensor *variable = um_framed(um_tensor_symbolic(&meta));
    if (!variable || !check_fits(variable, initial, loop->rebindings.count) ||
        !um_program_add_result(program, variable) || !um_note_rebinding(loop, variable))
        return NULL;
    variable->is.requires_grad = initial->is.requires_grad && !um_thread_mode.no_grad;
    return variable;
}

bool um_loop_begin(um_program *program, um_tensor *const *initial, const um_ints *shapes, int count,
                   um_tensor **variables)
{
    if (!um_present(program) || !um_list_present(initial, count) ||
        !um_list_present(variables, count) || !um_region_open(program, &um_op_loop, initial, count))
        return false;
    um_step *step = program->steps.at[program->steps.count - 1];
    step->first_out = program->values.count;
    step->n_out = count;
    for (int i = 0; i < count; i++) {
        if (!(variables[i] = add_variable(program, initial[i], shapes ? &shapes[i] : NULL))) {
            um_region_abandon(program);
            return false;
        }
    }
    return true;
}

bool um_loop_while(um_program *program, um_tensor *predicate)
{
    um_open_region *loop = um_region_innermost(program, true);
    if (!loop || !um_check_predicate(predicate, "while_loop"))
        return false;
    if (loop->middle_step)
        return um_invalid("while_loop: it has a condition already");
    um_call call = {
        .op = &um_op_while, .in = &predicate, .n_in = 1, .attr = UM_ATTRS({.integer = loop->id})};
    if (!um_program_append(program, &call, NULL, 0))
        return false;
    loop->middle_step = program->steps.count - 1;
    for (int i = 0; i < loop->rebindings.count; i++)
        if (!loop->rebindings.at[i].handle->is.view &&
            !um_rebinding_mark_middle(&loop->rebindings.at[i]))
            return false;
    return true;
}

bool um_loop_hoist(um_program *program, int first_step, int first_value)
{
    um_open_region *loop = um_region_innermost(program, true);
    if (!loop)
        return false;
    um_step **steps = program->steps.at;
    int count = program->steps.count - first_step;
    if (first_step <= um_most(loop->first_step, loop->middle_step) || count < 0 ||
        first_value < loop->first_value)
        return um_invalid("while_loop: only steps of its body can be moved out of it");
    for (int at = first_step; at < first_step + count; at++)
        for (const int *in = steps[at]->in;
             in < steps[at]->in + steps[at]->n_in + steps[at]->n_late; in++)
            if (*in < first_value && program->values.at[*in].region == loop->region)
                return um_invalid("an input or a first memory of an RNN must be made before its "
                                  "block, not inside it");
    for (int at = first_step; at < first_step + count; at++) {
        um_step *hoisted = steps[at];
        for (int k = at; k > loop->first_step; k--)
            steps[k] = steps[k - 1];
        steps[loop->first_step++] = hoisted;
    }
    loop->middle_step += loop->middle_step ? count : 0;
    program->open.count--; /* their values belong to the enclosing region */
    for (int i = first_value; i < program->values.count; i++)
        if (program->values.at[i].region == loop->region)
            program->values.at[i].region = um_current_region(program);
    program->open.count++;
    return true;
}

/* Finds what each carried handle is in the next round. An outer view that the loop read is only
 * carried if the loop wrote to its root. */
static bool find_next(um_program *program, um_open_region *loop, um_tensor *const *next, int count)
{
    for (int i = 0; i < loop->rebindings.count; i++) { /* reading a view can lengthen the list */
        um_tensor *handle = loop->rebindings.at[i].handle;
        int value;
        if (!um_value_in(program, i < count ? next[i] : handle, &value) ||
            (i < count && !check_fits(handle, next[i], i)))
            return false;
        loop->rebindings.at[i].next = value;
    }
    int kept = count;
    for (int i = count; i < loop->rebindings.count; i++) {
        um_rebinding rebinding = loop->rebindings.at[i];
        if (rebinding.next == rebinding.before->is.index)
            um_forget_rebinding(&rebinding);
        else
            loop->rebindings.at[kept++] = rebinding;
    }
    loop->rebindings.count = kept;
    return true;
}

/* A new value for each carried handle, in the innermost region. */
static bool add_values(um_program *program, const um_open_region *loop, um_tensor **values)
{
    for (int i = 0; i < loop->rebindings.count; i++) {
        const um_rebinding *carried = &loop->rebindings.at[i];
        if (!(values[i] = um_like_either(carried->before, carried->handle)) ||
            !um_program_add_result(program, values[i]))
            return false;
    }
    return true;
}

/* Any variable may depend on any other after some rounds. */
static void mark_differentiable(const um_open_region *loop, um_tensor *const *next, int count,
                                um_tensor *const *results)
{
    bool any = false;
    for (int i = 0; i < loop->rebindings.count; i++) {
        results[i]->is.requires_grad |= i < count && next[i]->is.requires_grad;
        any |= results[i]->is.requires_grad;
    }
    for (int i = 0; i < loop->rebindings.count; i++)
        results[i]->is.requires_grad |= any && um_kind_of(results[i]->dtype) >= UM_KIND_REAL;
}

static void read_carried_values(um_program *program, const um_open_region *loop, int first_carried)
{
    um_value *values = program->values.at;
    for (int i = loop->rebindings.count - 1; i >= 0; i--)
        values[loop->rebindings.at[i].before->is.index].carried_as = first_carried + i;
    for (int at = loop->first_step + 1; at < program->steps.count; at++) {
        um_step *step = program->steps.at[at];
        for (int k = 0; k < step->n_in + step->n_late; k++)
            if (values[step->in[k]].carried_as)
                step->in[k] = values[step->in[k]].carried_as;
    }
    for (int i = 0; i < loop->rebindings.count; i++)
        values[loop->rebindings.at[i].before->is.index].carried_as = 0;
}

/* Makes the steps `loop`, `repeat` and `end_loop`, and gives the outputs of the last. */
static bool add_steps(um_program *program, um_open_region *loop, um_tensor **results)
{
    const um_step *draft = program->steps.at[loop->first_step];
    int total = loop->rebindings.count, first_carried = program->values.count;
    um_step *start = um_step_new(&um_op_loop, draft->attr, total, 0, total),
            *repeat = um_step_new(&um_op_repeat, draft->attr, total, 0, total),
            *end = um_step_new(&um_op_end_loop, draft->attr, total, 0, total);
    bool ok = start && repeat && end && add_values(program, loop, results);
    program->open.count--; /* the results belong to the enclosing region */
    ok = ok && add_values(program, loop, results);
    program->open.count++;
    for (int i = 0; ok && i < total; i++) {
        const um_rebinding *carried = &loop->rebindings.at[i];
        start->in[i] = i < draft->n_in ? draft->in[i] : carried->before->is.index;
        repeat->in[i] = carried->next;
        end->in[i] = carried->at_middle->is.index;
        if (i < draft->n_in)
            program->values.at[first_carried + i] = program->values.at[carried->before->is.index];
    }
    ok = ok && UM_PUSH(program->steps, repeat) && um_hold(repeat) && UM_PUSH(program->steps, end) &&
         um_hold(end);
    if (ok) {
        start->first_out = repeat->first_out = first_carried;
        end->first_out = first_carried + total;
        UM_REPLACE(program->steps.at[loop->first_step], um_hold(start));
        read_carried_values(program, loop, first_carried);
    }
    um_drop(start);
    um_drop(repeat);
    um_drop(end);
    return ok;
}

/* Views need nothing: they are stale, and will follow their roots. */
static bool point_at_results(um_program *program, um_open_region *loop, int count,
                             um_tensor *const *results)
{
    um_region_restore_handles(loop);
    bool ok = true;
    program->open.count--; /* an enclosing region must learn of the writes in turn */
    for (int i = 0; ok && i < loop->rebindings.count; i++) {
        um_tensor *handle = loop->rebindings.at[i].handle;
        if (i < count)
            um_point_at(handle, results[i]);
        else if (!handle->is.view)
            ok = um_rebind(handle, results[i]);
    }
    program->open.count++;
    return ok;
}

bool um_loop_end(um_program *program, um_tensor *const *next, int count)
{
    um_open_region *loop = um_region_innermost(program, true);
    if (!loop || !um_list_present(next, count))
        return false;
    if (!loop->middle_step)
        return um_invalid("while_loop: it has no condition yet");
    int declared = program->steps.at[loop->first_step]->n_in;
    if (count != declared)
        return um_invalid("while_loop: it has %d variables, but its body gives %d", declared,
                          count);
    if (!find_next(program, loop, next, count))
        return false;
    um_frame frame = um_frame_open();
    um_tensor **results = um_alloc_zeroed((size_t)loop->rebindings.count, sizeof(um_tensor *));
    bool ok = results && add_steps(program, loop, results);
    if (ok)
        mark_differentiable(loop, next, count, results);
    if ((ok = ok && point_at_results(program, loop, count, results)))
        um_region_close(program);
    um_program_changed(program);
    um_free(results);
    um_frame_close(frame);
    return ok;
}

void um_loop_abandon(um_program *program)
{
    um_region_abandon(program);
}

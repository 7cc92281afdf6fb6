/* Saving one step: by its op's saver, or else under umiak's own name for it. */
#include <stdio.h>
#include <string.h>

#include "core/mode.h"
#include "graph/array.h"
#include "graph/control.h"
#include "graph/program_ops.h"
#include "paddle/saving.h"

/* ---- Values ---- */

um_saved_value *um_saved_value_at(um_saving *s, int value)
{
    for (int next = s->values.count; next <= value; next++)
        if (!UM_PUSH(s->values, (um_saved_value){.tensor = s->draft->values.at[next].captured}))
            return NULL;
    return &s->values.at[value];
}

um_saved_value *um_saved_value_of(um_saving *s, um_tensor *tensor)
{
    int value;
    return um_value_in(s->draft, tensor, &value) ? um_saved_value_at(s, value) : NULL;
}

bool um_declare_value(um_saving *s, int value, um_tensor *tensor)
{
    um_saved_value *entry = tensor ? um_saved_value_at(s, value) : NULL;
    if (!entry)
        return false;
    tensor->is.program = um_hold(s->draft);
    tensor->is.index = value;
    entry->tensor = tensor;
    return true;
}

um_tensor *um_value_like(um_saving *s, const um_tensor *like)
{
    um_meta meta = like ? um_meta_of(like) : (um_meta){0};
    um_tensor *tensor = like ? um_framed(um_tensor_symbolic(&meta)) : NULL;
    um_saved_value *entry = tensor && um_program_add_result(s->draft, tensor)
                                ? um_saved_value_at(s, tensor->is.index)
                                : NULL;
    return entry ? entry->tensor = tensor : NULL;
}

/* ---- Calls ---- */

/* Lists a step's operands and its outputs, which are NULL until they have been declared. */
static bool call_of(um_saving *s, const um_step *step, um_saved_call *c)
{
    um_description *space = s->saved->description;
    int n_operands = step->n_in + step->n_late;
    um_tensor **tensors =
        um_description_room(space, (size_t)n_operands + (size_t)step->n_out, sizeof(um_tensor *));
    um_late *late = um_description_room(space, (size_t)step->n_late, sizeof *late);
    if (!tensors || !late || !um_saved_value_at(s, s->draft->values.count - 1))
        return false;
    for (int i = 0; i < n_operands; i++)
        if (!(tensors[i] = s->values.at[step->in[i]].tensor) && !um_name_of(s, step->in[i]))
            return false;
    for (int i = 0; i < step->n_late; i++)
        late[i] =
            (um_late){step->late[i].attr, step->late[i].item, .source = tensors[step->n_in + i]};
    for (int i = 0; i < step->n_out; i++)
        tensors[n_operands + i] = s->values.at[step->first_out + i].tensor;
    *c = (um_saved_call){{step->op, tensors, step->attr, step->n_in, step->n_out, .symbolic = true,
                          .out = tensors + n_operands},
                         late,
                         .n_late = step->n_late};
    return true;
}

static bool blame(const um_step *step)
{
    if (step->origin[0])
        um_error_append(" (in the op built at %s)", step->origin);
    return false;
}

static bool gives_array(const um_saving *s, const um_step *step)
{
    const um_op *op = step->op;
    return op == &um_op_array_new || op == &um_op_array_write || op == &um_op_array_unstack ||
           op == &um_op_lod_tensor_to_array ||
           (op == &um_op_same && s->values.at[step->in[0]].is_array);
}

static bool declare_results(um_saving *s, const um_step *step)
{
    if (step->op == &um_op_backward)
        return um_fail(UM_UNIMPLEMENTED, "a gradient cannot be saved in a model");
    if (step->op == &um_op_call)
        return um_declare_call(s, step);
    um_saved_call c;
    if (!call_of(s, step, &c))
        return false;
    if (step->op == &um_op_copy)
        return true;
    um_mode before = um_mode_switch((um_mode){.no_grad = true, .shapes_only = true});
    bool ok =
        um_apply_late(step->op, c.call.in, step->n_in, step->attr, c.late, c.n_late, c.call.out);
    um_mode_switch(before);
    for (int i = 0; ok && i < step->n_out; i++)
        c.call.out[i] = um_framed(c.call.out[i]);
    for (int i = 0; ok && i < step->n_out; i++) {
        um_meta meta = (ok = c.call.out[i]) ? um_meta_of(c.call.out[i]) : (um_meta){0};
        ok = ok && um_declare_value(s, step->first_out + i, um_framed(um_tensor_symbolic(&meta)));
        s->values.at[step->first_out + i].is_array = gives_array(s, step);
    }
    return ok;
}

bool um_declare_results(um_saving *s, const um_step *step)
{
    return declare_results(s, step) || blame(step);
}

static const um_saver *saver_for(const um_step *step)
{
    static const um_saver *const lists[] = {
        um_math_savers,  um_tensor_savers,   um_view_savers,     um_index_savers,
        um_layer_savers, um_sequence_savers, um_detection_savers};
    unsigned late = 0;
    for (int i = 0; i < step->n_late; i++)
        late |= 1U << step->late[i].attr;
    for (int i = 0; i < UM_COUNT(lists); i++)
        for (const um_saver *saver = lists[i]; saver->op; saver++)
            if (strcmp(saver->op, step->op->name) == 0)
                return late & ~saver->late ? NULL : saver;
    return NULL;
}

/* To any op but those of arrays, an array is its length. */
static bool read_lengths(um_saving *s, const um_step *step, const um_saved_call *c)
{
    bool takes_array = step->op == &um_op_same || strncmp(step->op->name, "array_", 6) == 0;
    for (int i = takes_array && step->n_in > 0; i < step->n_in + step->n_late; i++) {
        if (!s->values.at[step->in[i]].is_array)
            continue;
        um_tensor **operand = i < step->n_in ? (um_tensor **)&c->call.in[i]
                                             : (um_tensor **)&c->late[i - step->n_in].source;
        um_tensor *length = um_value_like(s, um_declared(UM_INT64, UM_INTS(1), 0));
        if (!um_emit(s, "lod_array_length", IN("X", *operand), OUT("Out", length)) ||
            !(*operand = um_reshape(length, UM_NO_INTS)))
            return false;
    }
    return true;
}

bool um_save_step(um_saving *s, const um_step *step)
{
    const um_saver *saver = saver_for(step);
    um_saved_call c;
    if (!call_of(s, step, &c))
        return false;
    if (step->op == &um_op_call)
        return um_save_call(s, step, &c.call);
    if (!saver)
        return um_save_own(s, &c);
    c.type = saver->type;
    return read_lengths(s, step, &c) && saver->save(s, &c);
}

/* The list is taken away first, since the savers of these steps add more. */
bool um_save_drafted(um_saving *s)
{
    __typeof__(s->draft->steps) steps = s->draft->steps;
    memset(&s->draft->steps, 0, sizeof steps);
    bool ok = true;
    for (int i = 0; i < steps.count; i++) {
        ok = ok && declare_results(s, steps.at[i]) && um_save_step(s, steps.at[i]);
        um_drop(steps.at[i]);
    }
    um_free(steps.at);
    return ok;
}

/* ---- For savers ---- */

static um_part own_attr(const um_call *call, int index)
{
    const char *name = call->op->attrs[index].name;
    um_attr attr = call->attr[index];
    switch (call->op->attrs[index].kind) {
    case UM_ATTR_REAL:
        return (um_part)REAL(name, attr.real);
    case UM_ATTR_DTYPE:
        return (um_part)DTYPE(name, attr.dtype);
    case UM_ATTR_INTS:
        return (um_part)INTS(name, attr.ints);
    case UM_ATTR_OP:
        return (um_part)TEXT(name, attr.op ? attr.op->name : "");
    default:
        return (um_part)INTEGER(name, attr.integer);
    }
}

/* operators/own.c says what the slots and the two lists mean. */
bool um_save_own(um_saving *s, const um_saved_call *c)
{
    const um_call *call = &c->call;
    if (um_op_named(call->op->name) != call->op || call->op->mutates)
        return um_fail(UM_UNIMPLEMENTED, "the op %s cannot be saved in a model", call->op->name);
    um_description *space = s->saved->description;
    int64_t *numbers = um_description_room(space, (size_t)call->n_in, sizeof *numbers);
    int64_t *places = um_description_room(space, 2 * (size_t)c->n_late, sizeof *places);
    um_tensor **sources = um_description_room(space, (size_t)c->n_late, sizeof(um_tensor *));
    if (!numbers || !places || !sources)
        return false;
    int n_numbers = 0;
    for (int i = 0; i < call->n_in; i++)
        if (call->in[i]->is.weak)
            numbers[n_numbers++] = i;
    for (int i = 0; i < c->n_late; i++) {
        places[2L * i] = c->late[i].attr;
        places[2L * i + 1] = c->late[i].item;
        sources[i] = c->late[i].source;
    }
    char type[64];
    snprintf(type, sizeof type, UM_OWN_PREFIX "%s", call->op->name);
    bool ok = um_emit(s, type, INS("X", call->in, call->n_in), INS("Late", sources, c->n_late),
                      OUTS("Out", call->out, call->n_out),
                      INTS("plain_numbers", ((um_ints){numbers, n_numbers})),
                      INTS("late_places", ((um_ints){places, 2L * c->n_late})));
    for (int i = 0; ok && i < um_attr_count(call->op); i++)
        ok = um_emit_more(s, own_attr(call, i));
    return ok;
}

bool um_save_as(um_saving *s, const um_saved_call *c, int output, um_tensor *result)
{
    const char *name = um_name_for(s, result);
    return (s->values.at[c->call.out[output]->is.index].name = name);
}

bool um_is_wanted(const um_saving *s, const um_saved_call *c, int output)
{
    int value = c->call.out[output]->is.index;
    return value >= s->plan->n_values || s->plan->values[value].last_use >= 0;
}

um_tensor *um_late_source(const um_saved_call *c, int attr, int item)
{
    for (int i = 0; i < c->n_late; i++)
        if (c->late[i].attr == attr && c->late[i].item == item)
            return c->late[i].source;
    return NULL;
}

um_tensor *um_integer_operand(const um_saved_call *c, int attr, int item, um_dtype dtype)
{
    um_tensor *source = um_late_source(c, attr, item);
    if (source)
        return um_reshape(um_as(source, dtype), UM_INTS(1));
    int64_t value = item < 0 ? c->call.attr[attr].integer : c->call.attr[attr].ints.at[item];
    return um_full(UM_INTS(1), um_integer(um_within_int32(value)), dtype);
}

um_late_list um_list_of(const um_saved_call *c, int attr)
{
    um_ints given = c->call.attr[attr].ints;
    um_late_list list = {.count = (int)um_least(given.count, UM_MAX_RANK)};
    list.n_tensors = c->n_late ? list.count : 0;
    for (int i = 0; i < list.count; i++)
        list.items[i] = um_late_source(c, attr, i) ? -1 : given.at[i];
    for (int i = 0; i < list.n_tensors; i++)
        list.tensors[i] = um_integer_operand(c, attr, i, UM_INT32);
    return list;
}

um_tensor *um_dim_of(um_tensor *x, int axis)
{
    return um_select(um_apply_one(um_op_named("shape"), &x, 1, NULL), 0, axis);
}

um_tensor *um_shaped_by(const char *op, um_tensor *x, um_tensor *const *dims, int rank)
{
    int64_t items[UM_MAX_RANK] = {0};
    um_late late[UM_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) {
        if (!dims[axis])
            return NULL;
        late[axis] = (um_late){.item = axis, .source = dims[axis]};
    }
    um_tensor *result = NULL;
    um_apply_late(um_op_named(op), &x, 1, UM_ATTRS({.ints = {items, rank}}), late, rank, &result);
    return um_framed(result);
}

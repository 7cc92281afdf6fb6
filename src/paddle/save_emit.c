/* Adding variables and operators to the description that is being saved. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/scope.h"
#include "paddle/saving.h"

static const char *kept_text(um_saving *s, const char *text)
{
    return text ? um_description_text(s->saved->description, text, strlen(text)) : NULL;
}

/* ---- Variables ---- */

static bool is_among(um_named_tensors named, const char *name)
{
    for (int i = 0; i < named.count; i++)
        if (strcmp(named.at[i].name, name) == 0)
            return true;
    return false;
}

static const char *new_name(um_saving *s, const char *stem)
{
    const um_save_request *request = s->request;
    char name[32];
    do
        snprintf(name, sizeof name, "%s_%d", stem, s->names++);
    while (um_scope_find(request->scope, name) || is_among(request->feeds, name) ||
           is_among(request->fetches, name) || is_among(request->captured, name));
    return kept_text(s, name);
}

const char *um_add_variable(um_saving *s, int block, const char *name, int kind,
                            const um_tensor *like)
{
    um_described_var var = {name ? kept_text(s, name) : new_name(s, "value"), kind, UM_FLOAT32,
                            .shape = {1, {UM_UNKNOWN}}};
    if (like && kind == UM_VAR_TENSOR) {
        var.dtype = like->dtype;
        var.shape = like->shape;
        var.stop_gradient = um_kind_of(like->dtype) < UM_KIND_REAL;
        for (const um_lod *level = like->is.lod; level; level = level->outer)
            var.lod_levels++;
    }
    return var.name && UM_PUSH(s->saved->description->blocks.at[block].vars, var) ? var.name : NULL;
}

static const char *add_weight(um_saving *s, const char *name, um_tensor *tensor, bool is_parameter)
{
    if (!name || !(name = um_add_variable(s, 0, name, UM_VAR_TENSOR, tensor)) ||
        !UM_PUSH(s->saved->weights, (um_named_tensor){name, tensor}))
        return NULL;
    um_hold(tensor);
    um_described_block *block = s->saved->description->blocks.at;
    um_described_var *var = &block->vars.at[block->vars.count - 1];
    var->persistable = true;
    var->is_parameter = is_parameter;
    var->stop_gradient = !is_parameter;
    return name;
}

static const char *name_captured(um_saving *s, um_tensor *tensor)
{
    um_named_tensors named = s->request->captured;
    for (int i = 0; i < named.count; i++)
        if (named.at[i].tensor == tensor)
            return add_weight(s, named.at[i].name, tensor, tensor->is.requires_grad);
    return add_weight(s, new_name(s, "constant"), tensor, false);
}

const char *um_name_of(um_saving *s, int value)
{
    const um_saved_value *entry = um_saved_value_at(s, value);
    if (!entry || entry->name)
        return entry ? entry->name : NULL;
    if (entry->put_off)
        return um_save_step(s, entry->put_off) ? s->values.at[value].name : NULL;
    um_value source = s->draft->values.at[value];
    const char *name = NULL;
    if (source.captured && um_is_fillable(source.captured)) {
        um_tensor *filled = um_value_like(s, source.captured);
        return um_emit_fill(s, filled, source.captured, UM_NO_INTS, (um_tensors){0})
                   ? s->values.at[filled->is.index].name
                   : NULL;
    }
    if (source.captured) {
        name = name_captured(s, source.captured);
    } else if (source.kind == UM_VALUE_VARIABLE) {
        um_tensor *stored = um_scope_find(s->request->scope, source.name);
        name = add_weight(s, source.name, stored, um_kind_of(stored->dtype) >= UM_KIND_REAL);
    } else {
        um_error_set(UM_INVALID_ARGUMENT, "the outputs need the input '%s', which is not a feed",
                     source.name ? source.name : "of a branch or a loop");
    }
    return s->values.at[value].name = name;
}

const char *um_name_for(um_saving *s, um_tensor *tensor)
{
    int value;
    return um_value_in(s->draft, tensor, &value) && um_save_drafted(s) ? um_name_of(s, value)
                                                                       : NULL;
}

/* ---- Operators ---- */

static bool add_attr(um_saving *s, um_described_op *op, um_paddle_attr attr)
{
    if (attr.kind == UM_PADDLE_TEXT && !(attr.text = kept_text(s, attr.text)))
        return false;
    if (attr.kind == UM_PADDLE_INTS || attr.kind == UM_PADDLE_REALS) { /* which lie alike */
        size_t count = (size_t)attr.ints.count;
        void *items = um_description_room(s->saved->description, count, sizeof *attr.ints.at);
        if (!items)
            return false;
        attr.ints.at = count ? memcpy(items, attr.ints.at, count * sizeof *attr.ints.at) : items;
    }
    return UM_PUSH(op->attrs, attr);
}

static const char *variable_for(um_saving *s, const um_part *part, int item)
{
    if (part->role == UM_PART_SPARE)
        return um_add_variable(s, s->block, NULL, UM_VAR_TENSOR, NULL);
    if (!part->tensors)
        return kept_text(s, part->variable);
    um_tensor *tensor = part->tensors[item];
    um_saved_value *value = um_saved_value_of(s, tensor);
    if (!value)
        return NULL;
    if (part->role == UM_PART_IN)
        return um_name_of(s, (int)(value - s->values.at));
    int kind = value->is_array ? UM_VAR_ARRAY : UM_VAR_TENSOR;
    return value->name = um_add_variable(s, s->block, NULL, kind, tensor);
}

static bool add_part(um_saving *s, um_described_op *op, const um_part *part)
{
    if (part->role == UM_PART_ATTR)
        return add_attr(s, op, part->attr);
    for (int i = 0; i < part->count; i++) {
        um_argument argument = {part->slot, variable_for(s, part, i)};
        if (!argument.variable || !(part->role == UM_PART_IN ? UM_PUSH(op->inputs, argument)
                                                             : UM_PUSH(op->outputs, argument)))
            return false;
    }
    return true;
}

/* Naming an input may append operators, so this one joins the block last. */
bool um_emit_parts(um_saving *s, const char *type, const um_part *parts, int count)
{
    um_described_op op = {.type = kept_text(s, type)};
    bool ok = op.type && um_save_drafted(s);
    for (int i = 0; ok && i < count; i++)
        ok = add_part(s, &op, &parts[i]);
    if (ok && UM_PUSH(s->saved->description->blocks.at[s->block].ops, op))
        return true;
    um_free(op.inputs.at);
    um_free(op.outputs.at);
    um_free(op.attrs.at);
    return false;
}

bool um_emit_more(um_saving *s, um_part part)
{
    um_described_block *block = &s->saved->description->blocks.at[s->block];
    return add_part(s, &block->ops.at[block->ops.count - 1], &part);
}

/* A PIR program keeps every value as a float64. */
bool um_is_fillable(const um_tensor *tensor)
{
    um_scalar value;
    return tensor->is.weak && um_scalar_of(tensor, &value) && value.imag == 0 &&
           (!value.integral || fabs(value.real) < 0x1p53);
}

/* Digits and a power of ten, since a decimal point would be the locale's. */
static void spell_real(char *text, size_t size, double real)
{
    char printed[40];
    snprintf(printed, sizeof printed, "%.16e", real);
    size_t length = 0;
    const char *from = printed;
    for (; *from != 'e' && length + 1 < size; from++)
        if (*from == '-' || (*from >= '0' && *from <= '9'))
            text[length++] = *from;
    snprintf(text + length, size - length, "e%ld", strtol(from + 1, NULL, 10) - 16);
}

/* The attribute "value" is a float32, so anything more exact goes in "str_value". */
bool um_emit_fill(um_saving *s, um_tensor *out, const um_tensor *number, um_ints shape,
                  um_tensors dims)
{
    um_scalar value;
    if (!out || !um_scalar_of(number, &value))
        return false;
    char exact[48] = "";
    um_kind kind = um_kind_of(out->dtype);
    if (kind == UM_KIND_BOOL)
        value.real = value.real != 0;
    else if (kind == UM_KIND_INTEGER && (value.integral || fabs(value.real) < 0x1p63))
        snprintf(exact, sizeof exact, "%" PRId64,
                 value.integral ? value.integer : (int64_t)value.real);
    else if (out->dtype == UM_FLOAT64 && isfinite(value.real))
        spell_real(exact, sizeof exact, value.real);
    return um_emit(s, "fill_constant", INS("ShapeTensorList", dims.at, dims.count), OUT("Out", out),
                   INTS("shape", shape), DTYPE("dtype", out->dtype), REAL("value", value.real),
                   TEXT("str_value", exact));
}

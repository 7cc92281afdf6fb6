/* Reads an operator's slots and attributes as its row in the table says. */
#include <string.h>

#include "paddle/desc.h"
#include "paddle/table.h"

/* Attributes that change no result. */
static const char *const hints[] = {
    "use_mkldnn", "use_onednn",      "use_cudnn", "use_quantizer", "mkldnn_data_type",
    "op_role",    "op_role_var",     "op_device", "op_namescope",  "op_callstack",
    "force_cpu",  "with_quant_attr", "is_test",   "in_dtype",      NULL,
};

static bool same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static int place_in(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (same(words[i], word))
            return i;
    return -1;
}

static bool convert(const um_paddle_source *source, const um_paddle_attr *given, um_attr *attr)
{
    bool is_integer = given->kind == UM_PADDLE_INTEGER;
    if (source->words && given->kind == UM_PADDLE_TEXT)
        return (attr->integer = place_in(source->words, given->text)) >= 0 ||
               um_invalid("'%s' cannot be '%s'", given->name, given->text);
    if (source->kind == UM_ATTR_INTS && (is_integer || given->kind == UM_PADDLE_INTS))
        attr->ints = is_integer ? (um_ints){&given->integer, 1} : given->ints;
    else if (source->kind == UM_ATTR_REAL && (is_integer || given->kind == UM_PADDLE_REAL))
        attr->real = is_integer ? (double)given->integer : given->real;
    else if (is_integer && source->is_fixed && given->integer != source->fallback.integer)
        return um_fail(UM_UNIMPLEMENTED, "umiak lacks '%s' other than %" PRId64, given->name,
                       source->fallback.integer);
    else if (is_integer && !source->words)
        attr->integer = given->integer;
    else
        return um_fail(UM_INVALID_TYPE, "the attribute '%s' is of the wrong type", given->name);
    return true;
}

static bool read_attrs(const um_paddle_op *op, um_paddle_operands *operands)
{
    const um_paddle_source *sources = operands->row->attrs;
    for (int k = 0; k < UM_MAX_ATTRS; k++)
        operands->attr[k] = sources[k].fallback;
    for (const um_paddle_attr *given = op->attrs; given < op->attrs + op->n_attrs; given++) {
        int k = 0;
        while (k < UM_MAX_ATTRS && !same(sources[k].name, given->name))
            k++;
        if (k == UM_MAX_ATTRS && place_in(hints, given->name) < 0)
            return um_fail(UM_UNIMPLEMENTED, "umiak lacks its attribute '%s'", given->name);
        if (k < UM_MAX_ATTRS && !convert(&sources[k], given, &operands->attr[k]))
            return false;
    }
    for (int k = 0; k < UM_MAX_ATTRS; k++)
        if (sources[k].kind == UM_ATTR_DTYPE &&
            !um_paddle_dtype(operands->attr[k].integer, &operands->attr[k].dtype))
            return false;
    return true;
}

/* Appends a slot's tensors to `to`, and says how many they were. */
static int read_slot(const um_paddle_op *op, const char *slot, um_tensor **to)
{
    int count = 0;
    for (int i = 0; i < op->n_inputs; i++)
        if (same(op->inputs[i].slot, slot))
            to[count++] = op->inputs[i].tensor;
    return count;
}

static bool reads_slot(const um_paddle_row *row, const char *slot)
{
    for (int k = 0; k < UM_MAX_ATTRS; k++)
        if (same(row->attrs[k].slot, slot) ||
            (k < UM_COUNT(row->inputs) && same(row->inputs[k], slot)))
            return true;
    return false;
}

static bool is_optional(const um_paddle_row *row, int input)
{
    int later = input + row->optional;
    return input < UM_COUNT(row->inputs) && (later >= UM_COUNT(row->inputs) || !row->inputs[later]);
}

static bool read_inputs(const um_paddle_op *op, um_paddle_operands *operands)
{
    const um_paddle_row *row = operands->row;
    for (int i = 0; i < op->n_inputs; i++) {
        if (!um_present(op->inputs[i].tensor))
            return false;
        if (!reads_slot(row, op->inputs[i].slot))
            return um_fail(UM_UNIMPLEMENTED, "umiak lacks its input '%s'", op->inputs[i].slot);
    }
    for (int k = 0; k < UM_COUNT(row->inputs) + UM_MAX_ATTRS; k++) {
        int attr = k - UM_COUNT(row->inputs);
        const char *slot = attr < 0 ? row->inputs[k] : row->attrs[attr].slot;
        um_tensor **free_place = operands->in + operands->n_in;
        int count = slot ? read_slot(op, slot, free_place) : 0;
        if (slot && count == 0 && is_optional(row, k))
            count = 1; /* its place stays NULL */
        if (slot && count != 1 && !(count > 1 && row->takes_list))
            return um_invalid("its input '%s' holds %d tensors", slot, count);
        if (attr < 0)
            operands->n_in += count;
        else if (count)
            operands->late[operands->n_late++] = (um_late){attr, -1, .source = *free_place};
    }
    return true;
}

um_tensor *um_paddle_run_row(um_paddle_operands *o)
{
    um_tensor *result;
    for (int i = 0; i < o->row->optional && !o->in[o->n_in - 1]; i++)
        o->n_in--;
    for (int i = 0; o->row->optional && i < o->n_in; i++) {
        if (!o->in[i]) {
            um_error_set(UM_INVALID_ARGUMENT, "its input '%s' is needed with '%s'",
                         o->row->inputs[i], o->row->inputs[o->n_in - 1]);
            return NULL;
        }
    }
    return um_apply_late(um_op_find(o->row->op), o->in, o->n_in, o->attr, o->late, o->n_late,
                         &result)
               ? um_framed(result)
               : NULL;
}

/* A view that is made while the tape is off has no view record. */
static bool aliases_input(const um_paddle_op *op, const um_tensor *result)
{
    for (int i = 0; result->is.storage && i < op->n_inputs; i++)
        if (op->inputs[i].tensor->is.storage == result->is.storage)
            return true;
    return !result->is.storage && result->is.view;
}

um_tensor *um_paddle_apply_row(const um_paddle_op *op, const char **slot)
{
    if (!um_present(op) || !um_present(op->type) || !um_present(slot))
        return NULL;
    const um_paddle_row *row = um_paddle_rows;
    while (row->type && !same(row->type, op->type))
        row++;
    if (!row->type) {
        um_error_set(UM_UNIMPLEMENTED, "umiak lacks the operator '%s'", op->type);
        return NULL;
    }
    size_t places = (size_t)op->n_inputs + (size_t)row->optional;
    um_paddle_operands operands = {row, .in = um_alloc_zeroed(places, sizeof(um_tensor *))};
    um_tensor *result = NULL;
    if (operands.in && read_inputs(op, &operands) && read_attrs(op, &operands))
        result = row->adapt ? row->adapt(&operands) : um_paddle_run_row(&operands);
    um_free(operands.in);
    if (result && aliases_input(op, result)) /* Paddle's operators never alias */
        result = um_clone(result);
    if (!result)
        um_error_prefix(op->type);
    *slot = row->output ? row->output : "Out";
    return result;
}

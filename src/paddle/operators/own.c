/* "umiak.<name>": an op that Paddle lacks, as umiak saves it.
 *
 * "X" holds its inputs and "Out" its outputs, and its attributes have their own names.
 * "plain_numbers" lists the inputs that yield in type promotion. "Late" holds the tensors that
 * attributes come from, and "late_places" has an attribute's and an item's index for each. */
#include <string.h>

#include "graph/program_ops.h"
#include "paddle/save.h"

const um_op *um_op_named(const char *name)
{
    for (const um_op *const *op = um_program_ops; *op; op++)
        if (strcmp((*op)->name, name) == 0)
            return *op;
    const um_op *op = um_op_find(name);
    if (!op)
        um_error_clear();
    return op;
}

static bool read_attr(um_operation *o, const um_op *op, int index, um_attr *attr)
{
    const char *name = op->attrs[index].name, *view;
    if (!um_has_attr(o, name))
        return um_invalid("it lacks the attribute '%s'", name);
    switch (op->attrs[index].kind) {
    case UM_ATTR_REAL:
        attr->real = um_attr_real(o, name, 0);
        break;
    case UM_ATTR_DTYPE:
        attr->dtype = um_attr_dtype(o, name, UM_FLOAT32);
        break;
    case UM_ATTR_INTS:
        attr->ints = um_attr_ints(o, name, UM_NO_INTS);
        break;
    case UM_ATTR_BOOL:
        attr->integer = um_attr_int(o, name, 0) != 0;
        break;
    case UM_ATTR_INTEGER:
        attr->integer = um_attr_int(o, name, 0);
        break;
    default:
        view = um_attr_text(o, name, "");
        if (!(attr->op = *view ? um_op_named(view) : NULL) && *view)
            return um_invalid("there is no op named '%s'", view);
    }
    return !o->failed;
}

static bool mark_numbers(um_tensors inputs, um_ints numbers)
{
    for (int64_t i = 0; i < numbers.count; i++) {
        int64_t at = numbers.at[i];
        if (at < 0 || at >= inputs.count || um_is_symbolic(inputs.at[at]))
            return um_invalid("its input %" PRId64 " cannot be a plain number", at);
        um_tensor *number = um_detach(um_clone(um_reshape(inputs.at[at], UM_NO_INTS)));
        if (!number)
            return false;
        number->is.weak = true;
        inputs.at[at] = number;
    }
    return true;
}

static bool is_place(const um_op *op, const um_attr *attrs, int64_t attr, int64_t item)
{
    if (attr < 0 || attr >= um_attr_count(op))
        return false;
    um_attr_kind kind = op->attrs[attr].kind;
    return kind == UM_ATTR_INTS ? item >= 0 && item < attrs[attr].ints.count
                                : item == -1 && (kind == UM_ATTR_INTEGER || kind == UM_ATTR_REAL);
}

static um_late *read_late(const um_op *op, const um_attr *attrs, um_tensors sources, um_ints places)
{
    um_late *late = um_room(sources.count, sizeof *late);
    bool fits = places.count == 2L * sources.count;
    for (int64_t i = 0; late && fits && i < sources.count; i++) {
        int64_t attr = places.at[2 * i], item = places.at[2 * i + 1];
        fits = is_place(op, attrs, attr, item);
        late[i] = (um_late){(int)attr, (int)item, .source = sources.at[i]};
    }
    return fits || um_invalid("'late_places' does not fit its attributes") ? late : NULL;
}

/* Shape rules take UM_LATE for a value that is yet to come, so no run may be left with one. */
static bool check_settled(const um_op *op, const um_attr *attrs, const um_late *late, int n_late)
{
    for (int i = 0; i < n_late; i++) {
        um_scalar value;
        if (um_is_symbolic(late[i].source))
            continue;
        if (!um_scalar_of(late[i].source, &value))
            return false;
        if (value.integral && value.integer == UM_LATE)
            return um_invalid("'%s' is out of range", op->attrs[late[i].attr].name);
    }
    for (int attr = 0; attr < um_attr_count(op); attr++) {
        um_attr_kind kind = op->attrs[attr].kind;
        um_ints items = kind == UM_ATTR_INTS
                            ? attrs[attr].ints
                            : (um_ints){&attrs[attr].integer, kind == UM_ATTR_INTEGER};
        for (int64_t item = 0; item < items.count; item++) {
            bool is_settled = items.at[item] != UM_LATE;
            for (int i = 0; !is_settled && i < n_late; i++)
                is_settled = late[i].attr == attr && um_most(late[i].item, 0) == item;
            if (!is_settled)
                return um_invalid("'%s' is out of range", op->attrs[attr].name);
        }
    }
    return true;
}

/* Nothing in a file may write to a weight, or read memory that was never written. */
static const um_op *op_for(const char *type)
{
    size_t length = strlen(UM_OWN_PREFIX);
    const um_op *op = strncmp(type, UM_OWN_PREFIX, length) == 0 ? um_op_named(type + length) : NULL;
    return op && !op->mutates && strcmp(op->name, "empty") != 0 ? op : NULL;
}

static bool apply_own(um_operation *o)
{
    const um_op *op = op_for(o->given->type);
    um_attr attrs[UM_MAX_ATTRS] = {0};
    for (int i = 0; i < um_attr_count(op); i++)
        if (!read_attr(o, op, i, &attrs[i]))
            return false;
    um_tensors inputs = um_in_list(o, "X"), sources = um_in_list(o, "Late");
    um_ints numbers = um_attr_ints(o, "plain_numbers", UM_NO_INTS);
    um_ints places = um_attr_ints(o, "late_places", UM_NO_INTS);
    const um_late *late = o->failed ? NULL : read_late(op, attrs, sources, places);
    int count = um_op_outputs(op, attrs);
    um_tensor **outputs = late ? um_room(count, sizeof(um_tensor *)) : NULL;
    if (!outputs || !mark_numbers(inputs, numbers) ||
        !check_settled(op, attrs, late, sources.count) ||
        !um_apply_late(op, inputs.at, inputs.count, attrs, late, sources.count, outputs))
        return false;
    for (int i = 0; i < count; i++)
        um_give(o, "Out", um_framed(outputs[i]));
    return !o->failed;
}

const um_operator *um_own_operator(const char *type)
{
    static const um_operator own = {UM_OWN_PREFIX, .apply = apply_own};
    return op_for(type) ? &own : NULL;
}

/* They are found by their prefix, and so none is listed. */
const um_operator um_own_operators[] = {{0}};

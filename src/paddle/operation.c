#include "paddle/operation.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/array.h"
#include "paddle/desc.h"

/* Attributes that change no result. */
static const char *const hints[] = {
    "use_mkldnn",
    "use_onednn",
    "use_cudnn",
    "use_quantizer",
    "mkldnn_data_type",
    "op_role",
    "op_role_var",
    "op_device",
    "op_namescope",
    "op_callstack",
    "force_cpu",
    "with_quant_attr",
    "is_test",
    "in_dtype",
    "place_type",
    "infer_flags",
    NULL,
};

static int place_in(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (um_same_text(words[i], word))
            return i;
    return -1;
}

static uint64_t bit_of(int index)
{
    return UINT64_C(1) << um_least(index, 63);
}

/* Only the first failure sets the error. */
#define FAIL(o, ...) ((o)->failed = (o)->failed || !um_fail(__VA_ARGS__))

void *um_operation_room(um_operation *o, int64_t count, size_t size)
{
    void *room = o->failed ? NULL : um_room(count, size);
    o->failed = !room;
    return room;
}

/* ---- Inputs ---- */

um_tensors um_in_list(um_operation *o, const char *slot)
{
    const um_paddle_op *given = o->given;
    int count = 0;
    for (int i = 0; i < given->n_inputs; i++)
        count += um_same_text(given->inputs[i].slot, slot);
    um_tensors list = {count ? um_operation_room(o, count, sizeof(um_tensor *)) : NULL, 0};
    for (int i = 0; list.at && i < given->n_inputs; i++) {
        if (um_same_text(given->inputs[i].slot, slot)) {
            list.at[list.count++] = given->inputs[i].tensor;
            o->inputs_read |= bit_of(i);
        }
    }
    return list;
}

um_tensor *um_in_or_null(um_operation *o, const char *slot)
{
    um_tensor *found = NULL;
    int count = 0;
    for (int i = 0; i < o->given->n_inputs; i++) {
        if (um_same_text(o->given->inputs[i].slot, slot)) {
            found = o->given->inputs[i].tensor;
            o->inputs_read |= bit_of(i);
            count++;
        }
    }
    if (count > 1)
        FAIL(o, UM_INVALID_ARGUMENT, "its input '%s' holds %d tensors", slot, count);
    return found;
}

um_tensor *um_in(um_operation *o, const char *slot)
{
    um_tensor *found = um_in_or_null(o, slot);
    if (!found)
        FAIL(o, UM_INVALID_ARGUMENT, "its input '%s' holds 0 tensors", slot);
    return found;
}

um_tensors um_in_some(um_operation *o, const char *slot)
{
    um_tensors list = um_in_list(o, slot);
    if (list.count == 0)
        FAIL(o, UM_INVALID_ARGUMENT, "its input '%s' holds 0 tensors", slot);
    return list;
}

um_tensor *um_in_sized(um_operation *o, const char *slot)
{
    um_tensor *found = um_in(o, slot);
    if (found && um_span(&found->shape, 0, found->shape.rank) < 0)
        FAIL(o, UM_UNIMPLEMENTED, "umiak lacks unknown dims of '%s' outside a loaded model", slot);
    return o->failed ? NULL : found;
}

/* ---- The values of inputs ---- */

static bool has_values(um_operation *o, const um_tensor *tensor, const char *slot)
{
    if (tensor && um_is_symbolic(tensor))
        FAIL(o, UM_UNIMPLEMENTED, "umiak lacks its input '%s' outside a loaded model", slot);
    return tensor && !o->failed;
}

static bool read_scalar(um_operation *o, um_tensor *tensor, const char *slot, um_scalar *value)
{
    if (!has_values(o, tensor, slot))
        return false;
    o->failed = !um_scalar_of(tensor, value);
    return !o->failed;
}

static int64_t read_integer(um_operation *o, um_tensor *tensor, const char *slot, int64_t usual)
{
    um_scalar value;
    if (!read_scalar(o, tensor, slot, &value))
        return usual;
    if (!value.integral && !(fabs(value.real) < 0x1p63))
        FAIL(o, UM_INVALID_ARGUMENT, "its input '%s' cannot be %g", slot, value.real);
    return o->failed ? usual : value.integral ? value.integer : (int64_t)value.real;
}

static double read_real(um_operation *o, um_tensor *tensor, const char *slot, double usual)
{
    um_scalar value;
    return read_scalar(o, tensor, slot, &value) ? value.real : usual;
}

static um_ints read_list(um_operation *o, um_tensor *tensor, const char *slot, um_ints usual)
{
    if (!has_values(o, tensor, slot))
        return usual;
    tensor = um_readable(tensor, UM_INT64);
    o->failed = !tensor;
    return has_values(o, tensor, slot) ? (um_ints){um_data(tensor), tensor->numel} : usual;
}

static um_ints read_items(um_operation *o, um_tensors items, const char *slot, um_ints usual)
{
    int64_t *at = items.count ? um_operation_room(o, items.count, sizeof *at) : NULL;
    for (int i = 0; at && i < items.count; i++)
        at[i] = read_integer(o, items.at[i], slot, 0);
    return at ? (um_ints){at, items.count} : usual;
}

/* ---- Attributes ---- */

static int place_of_attr(const um_operation *o, const char *name)
{
    for (int i = 0; i < o->given->n_attrs; i++)
        if (um_same_text(o->given->attrs[i].name, name))
            return i;
    return -1;
}

bool um_has_attr(const um_operation *o, const char *name)
{
    return place_of_attr(o, name) >= 0;
}

static const um_paddle_attr *read_attr(um_operation *o, const char *name)
{
    int place = place_of_attr(o, name);
    if (place < 0)
        return NULL;
    o->attrs_read |= bit_of(place);
    return &o->given->attrs[place];
}

static void refuse_type(um_operation *o, const um_paddle_attr *attr)
{
    if (attr)
        FAIL(o, UM_INVALID_TYPE, "the attribute '%s' is of the wrong type", attr->name);
}

int64_t um_attr_int(um_operation *o, const char *name, int64_t usual)
{
    const um_paddle_attr *attr = read_attr(o, name);
    if (!attr)
        return read_integer(o, um_in_or_null(o, name), name, usual);
    if (attr->kind == UM_PADDLE_INTEGER)
        return attr->integer;
    if (attr->kind == UM_PADDLE_INTS && attr->ints.count == 1)
        return *attr->ints.at;
    if (attr->kind == UM_PADDLE_REAL && fabs(attr->real) < 0x1p63 &&
        attr->real == trunc(attr->real))
        return (int64_t)attr->real;
    refuse_type(o, attr);
    return usual;
}

double um_attr_real(um_operation *o, const char *name, double usual)
{
    const um_paddle_attr *attr = read_attr(o, name);
    if (!attr)
        return read_real(o, um_in_or_null(o, name), name, usual);
    if (attr->kind == UM_PADDLE_REAL || attr->kind == UM_PADDLE_INTEGER)
        return attr->kind == UM_PADDLE_REAL ? attr->real : (double)attr->integer;
    if (attr->kind == UM_PADDLE_REALS && attr->reals.count == 1)
        return *attr->reals.at;
    refuse_type(o, attr);
    return usual;
}

um_ints um_attr_ints(um_operation *o, const char *name, um_ints usual)
{
    const um_paddle_attr *attr = read_attr(o, name);
    if (!attr) {
        um_tensors held = um_in_list(o, name);
        return held.count == 1 ? read_list(o, *held.at, name, usual)
                               : read_items(o, held, name, usual);
    }
    if (attr->kind == UM_PADDLE_INTS || attr->kind == UM_PADDLE_INTEGER)
        return attr->kind == UM_PADDLE_INTS ? attr->ints : (um_ints){&attr->integer, 1};
    if (attr->kind == UM_PADDLE_REALS && attr->reals.count == 0)
        return UM_NO_INTS;
    refuse_type(o, attr);
    return usual;
}

um_reals um_attr_reals(um_operation *o, const char *name)
{
    const um_paddle_attr *attr = read_attr(o, name);
    if (attr && (attr->kind == UM_PADDLE_REALS || attr->kind == UM_PADDLE_REAL))
        return attr->kind == UM_PADDLE_REALS ? attr->reals : (um_reals){&attr->real, 1};
    um_ints whole = um_attr_ints(o, name, UM_NO_INTS);
    double *reals = whole.count ? um_operation_room(o, whole.count, sizeof *reals) : NULL;
    for (int64_t i = 0; reals && i < whole.count; i++)
        reals[i] = (double)whole.at[i];
    return (um_reals){reals, reals ? whole.count : 0};
}

const char *um_attr_text(um_operation *o, const char *name, const char *usual)
{
    const um_paddle_attr *attr = read_attr(o, name);
    if (attr && attr->kind == UM_PADDLE_TEXT)
        return attr->text;
    refuse_type(o, attr);
    return usual;
}

/* Whatever the program's locale, a file has a point before the fraction. */
static um_tensor *parse_number(um_operation *o, const char *name, const char *text)
{
    char *end;
    errno = 0;
    long long integer = strtoll(text, &end, 10);
    if (*end == 0 && errno == 0)
        return um_integer(integer);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), before = uselocale(plain);
    double real = strtod(text, &end);
    uselocale(before);
    if (plain)
        freelocale(plain);
    if (*end != 0)
        FAIL(o, UM_INVALID_ARGUMENT, "'%s' cannot be '%s'", name, text);
    return o->failed ? NULL : um_number(real);
}

um_tensor *um_attr_tensor(um_operation *o, const char *name)
{
    const um_paddle_attr *attr = read_attr(o, name);
    if (!attr)
        return um_in_or_null(o, name);
    um_tensor *tensor;
    if (attr->kind == UM_PADDLE_INTEGER)
        tensor = um_integer(attr->integer);
    else if (attr->kind == UM_PADDLE_REAL)
        tensor = um_number(attr->real);
    else if (attr->kind == UM_PADDLE_TEXT && *attr->text)
        tensor = parse_number(o, name, attr->text);
    else if (attr->kind == UM_PADDLE_INTS && attr->ints.count)
        tensor = um_from_data(UM_INT64, UM_INTS(attr->ints.count), attr->ints.at);
    else if (attr->kind == UM_PADDLE_REALS && attr->reals.count)
        tensor = um_from_data(UM_FLOAT64, UM_INTS(attr->reals.count), attr->reals.at);
    else
        return NULL;
    o->failed = o->failed || !tensor;
    return tensor;
}

int um_attr_word(um_operation *o, const char *name, const char *const *words, int usual)
{
    const char *text = um_attr_text(o, name, NULL);
    int place = text ? place_in(words, text) : usual;
    if (text && place < 0)
        FAIL(o, UM_INVALID_ARGUMENT, "'%s' cannot be '%s'", name, text);
    return place < 0 ? usual : place;
}

um_dtype um_attr_dtype(um_operation *o, const char *name, um_dtype usual)
{
    int64_t number = um_attr_int(o, name, -1);
    um_dtype dtype = usual;
    o->failed = o->failed || (number != -1 && !um_paddle_dtype(number, &dtype));
    return o->failed ? usual : dtype;
}

void um_attr_fixed(um_operation *o, const char *name, int64_t only)
{
    if (um_attr_int(o, name, only) != only)
        FAIL(o, UM_UNIMPLEMENTED, "umiak lacks '%s' other than %" PRId64, name, only);
}

/* ---- Attributes that may come from inputs ---- */

int64_t um_int_from(um_operation *o, const char *slot, const char *name, int64_t usual)
{
    return read_integer(o, um_in_or_null(o, slot), slot, um_attr_int(o, name, usual));
}

int um_axis_from(um_operation *o, const char *slot, const char *name, int usual)
{
    int64_t axis = um_int_from(o, slot, name, usual);
    if (axis < -UM_MAX_RANK - 1 || axis > UM_MAX_RANK)
        FAIL(o, UM_INVALID_ARGUMENT, "axis %" PRId64 " is out of range", axis);
    return o->failed ? usual : (int)axis;
}

double um_real_from(um_operation *o, const char *slot, const char *name, double usual)
{
    return read_real(o, um_in_or_null(o, slot), slot, um_attr_real(o, name, usual));
}

um_ints um_ints_from(um_operation *o, const char *items_slot, const char *whole_slot,
                     const char *name)
{
    um_ints ints = um_attr_ints(o, name, UM_NO_INTS);
    ints = read_list(o, um_in_or_null(o, whole_slot), whole_slot, ints);
    ints = read_items(o, um_in_list(o, items_slot), items_slot, ints);
    return o->failed ? UM_NO_INTS : ints;
}

/* ---- Outputs ---- */

int um_wanted(const um_operation *o, const char *slot)
{
    int count = 0;
    for (int i = 0; i < o->n_outputs; i++)
        count += um_same_text(o->outputs[i].slot, slot);
    return count;
}

/* A view that is made while the tape is off has no view record. */
static bool aliases_input(const um_paddle_op *given, const um_tensor *result)
{
    for (int i = 0; i < given->n_inputs; i++) {
        const um_tensor *input = given->inputs[i].tensor;
        if (input == result || (result->is.storage && input->is.storage == result->is.storage))
            return true;
    }
    return !result->is.storage && result->is.view;
}

bool um_give(um_operation *o, const char *slot, um_tensor *tensor)
{
    if (o->failed || !um_present(tensor))
        return !(o->failed = true);
    if (tensor->shape.rank == 0 && !o->has_0d && !um_is_array(tensor))
        tensor = um_reshape(tensor, UM_INTS(1));
    if (tensor && o->is_strict && aliases_input(o->given, tensor))
        tensor = um_is_array(tensor) ? um_array_clone(tensor) : um_clone(tensor);
    for (int i = 0; i < o->n_outputs; i++) {
        um_paddle_tensor *output = &o->outputs[i];
        if (!output->tensor && (!output->slot || um_same_text(output->slot, slot))) {
            *output = (um_paddle_tensor){slot, tensor};
            break;
        }
    }
    return !(o->failed = !tensor);
}

static bool check_all_read(const um_operation *o)
{
    const um_paddle_op *given = o->given;
    for (int i = 0; i < given->n_inputs; i++)
        if (!(o->inputs_read & bit_of(i)))
            return um_fail(UM_UNIMPLEMENTED, "umiak lacks its input '%s'", given->inputs[i].slot);
    for (int i = 0; o->is_strict && i < given->n_attrs; i++)
        if (!(o->attrs_read & bit_of(i)) && place_in(hints, given->attrs[i].name) < 0)
            return um_fail(UM_UNIMPLEMENTED, "umiak lacks its attribute '%s'",
                           given->attrs[i].name);
    return true;
}

bool um_operate(um_operation *o)
{
    bool ok = true;
    for (int i = 0; ok && i < o->given->n_inputs; i++)
        ok = um_present(o->given->inputs[i].tensor);
    ok = ok && o->kind->apply(o) && !o->failed && check_all_read(o);
    if (!ok)
        um_error_prefix(o->given->type);
    return ok;
}

/* Turns a PIR op into the operator that its row of the table gives. */
#include <math.h>
#include <stdio.h>

#include "paddle/pir_reader.h"

enum { MOST_ITEMS = 64 }; /* that a vector is taken apart into, on the word of its type */

/* ---- Attributes ---- */

const um_json *um_pir_attr_named(const um_json *attrs, const char *name)
{
    UM_EACH (attr, attrs)
        if (um_same_text(um_json_text(um_json_member(attr, "N")), name))
            return um_json_member(attr, "AT");
    return NULL;
}

/* A bare number, or one under any tag: versions differ in the widths. */
static bool read_number(const um_json *tagged, um_paddle_attr *attr)
{
    const char *special = um_json_text(um_json_member(tagged, "VD"));
    const um_json *data = tagged->kind == UM_JSON_OBJECT ? um_json_member(tagged, "D") : tagged;
    if (um_same_text(um_json_text(um_json_member(tagged, "#")), "1.a_scalar"))
        data = um_json_item(data, 2) ? NULL : um_json_item(data, 1);
    if (data && (data->kind == UM_JSON_INTEGER || data->kind == UM_JSON_BOOLEAN))
        *attr = (um_paddle_attr){.kind = UM_PADDLE_INTEGER, .integer = data->integer};
    else if (data && data->kind == UM_JSON_REAL)
        *attr = (um_paddle_attr){.kind = UM_PADDLE_REAL, .real = data->real};
    else if (um_same_text(special, "NaN"))
        *attr = (um_paddle_attr){.kind = UM_PADDLE_REAL, .real = NAN};
    else if (um_same_text(special, "INF") || um_same_text(special, "-INF"))
        *attr = (um_paddle_attr){.kind = UM_PADDLE_REAL,
                                 .real = *special == '-' ? -INFINITY : INFINITY};
    else
        return um_invalid("an attribute should be a real number, and is not");
    return true;
}

static bool read_list(um_pir_reader *r, const um_json *items, um_paddle_attr *attr)
{
    um_paddle_attr number;
    bool has_reals = false;
    UM_EACH (item, items) {
        if (!read_number(item, &number))
            return false;
        has_reals |= number.kind == UM_PADDLE_REAL;
    }
    void *room = um_description_room(r->description, (size_t)items->count, sizeof(double));
    int count = 0;
    UM_EACH (item, room ? items : NULL) {
        read_number(item, &number);
        if (has_reals)
            ((double *)room)[count++] =
                number.kind == UM_PADDLE_REAL ? number.real : (double)number.integer;
        else
            ((int64_t *)room)[count++] = number.integer;
    }
    *attr = has_reals ? (um_paddle_attr){.kind = UM_PADDLE_REALS, .reals = {room, count}}
                      : (um_paddle_attr){.kind = UM_PADDLE_INTS, .ints = {room, count}};
    return room != NULL;
}

static bool read_dtype(const char *name, um_paddle_attr *attr)
{
    *attr = (um_paddle_attr){.kind = UM_PADDLE_INTEGER, .integer = -1};
    for (int dtype = 0; dtype < UM_DTYPE_COUNT; dtype++)
        if (um_same_text(name, um_dtype_name((um_dtype)dtype)))
            attr->integer = um_paddle_var_type((um_dtype)dtype);
    return attr->integer >= 0 || um_same_text(name, "Undefined(ALL_DTYPE)") ||
           um_invalid("'%s' is not a dtype that umiak has", name);
}

bool um_pir_read_attr(um_pir_reader *r, const um_json *tagged, um_paddle_attr *attr)
{
    const char *tag = um_json_text(um_json_member(tagged, "#"));
    const um_json *data = um_json_member(tagged, "D");
    const char *text = um_json_text(data);
    if (!tag)
        return um_invalid("an attribute is missing, or has no tag");
    if (text && um_same_text(tag, "1.a_dtype"))
        return read_dtype(text, attr);
    if (text) {
        *attr = (um_paddle_attr){.kind = UM_PADDLE_TEXT, .text = um_pir_keep(r, text)};
        return attr->text != NULL;
    }
    bool is_list = um_same_text(tag, "0.a_array") || um_same_text(tag, "1.a_intarray");
    return is_list && um_json_is(data, UM_JSON_ARRAY) ? read_list(r, data, attr)
                                                      : read_number(tagged, attr);
}

static bool add_attr(um_pir_reader *r, um_described_op *op, const char *name, um_paddle_attr attr)
{
    attr.name = um_pir_keep(r, name);
    return attr.name && UM_PUSH(op->attrs, attr);
}

/* Clears `fits` if the op has a setting that the operator lacks. */
static bool read_attrs(um_pir_reader *r, const char *words, const um_json *attrs,
                       um_described_op *op, bool *fits)
{
    for (um_pir_word word; um_pir_take_word(&words, &word);) {
        const um_json *tagged = word.name ? um_pir_attr_named(attrs, word.name) : NULL;
        int64_t room[UM_PIR_MOST_DEFAULTS];
        um_paddle_attr attr = um_pir_usual(&word, room);
        if (!word.name && !word.is_list && attr.kind != UM_PADDLE_TEXT &&
            !add_attr(r, op, word.target, attr))
            return false;
        if (!tagged || (!word.target && !word.usual))
            continue;
        if (!um_pir_read_attr(r, tagged, &attr) ||
            (word.target && !add_attr(r, op, word.target, attr))) {
            um_error_prefix(word.name);
            return false;
        }
        *fits &= word.target || um_pir_is_usual(&word, &attr);
    }
    return true;
}

/* ---- Constants ---- */

static int64_t saturated(double value)
{
    return value >= 0x1p63 ? INT64_MAX : value > -0x1p63 ? (int64_t)value : -INT64_MAX;
}

/* What a `full` of one element holds, or a `full_int_array`. It has no name for any other op. */
static um_paddle_attr constant_of(const um_described_op *op, const um_described_var *var)
{
    const um_paddle_attr *list = um_attr_named(op, "values"), *one = um_attr_named(op, "value");
    if (list && list->kind == UM_PADDLE_INTS)
        return *list;
    if (!one || um_span(&var->shape, 0, var->shape.rank) != 1)
        return (um_paddle_attr){0};
    if (one->kind != UM_PADDLE_REAL)
        return one->kind == UM_PADDLE_INTEGER ? *one : (um_paddle_attr){0};
    if (um_kind_of(var->dtype) == UM_KIND_INTEGER)
        return (um_paddle_attr){one->name, UM_PADDLE_INTEGER, .integer = saturated(one->real)};
    bool is_narrow = var->dtype == UM_FLOAT32;
    return (um_paddle_attr){one->name, UM_PADDLE_REAL,
                            .real = is_narrow ? (float)one->real : one->real};
}

/* The operator waits until some other needs its result as a tensor. */
static bool read_constant(um_pir_reader *r, const um_pir_op *row, const um_json *op)
{
    const um_json *result = um_json_item(um_json_member(op, "O"), 0);
    um_pir_value *value;
    bool fits = true;
    if (!um_pir_define(r, result, &value))
        return false;
    if (!value || value->is_list)
        return um_invalid("its result is not a tensor");
    um_described_op *maker = &value->maker;
    maker->type = row->type;
    if (!read_attrs(r, row->attrs, um_json_member(op, "A"), maker, &fits) ||
        !UM_PUSH(maker->outputs, (um_argument){"Out", value->var.name}))
        return false;
    um_paddle_attr constant = constant_of(maker, &value->var);
    if (!um_pir_id_of(r, result)->is_changed)
        value->constant = constant;
    return constant.kind != UM_PADDLE_INTS ||
           add_attr(r, maker, "shape", (um_paddle_attr){.integer = constant.ints.count});
}

/* Gives an attribute without a name unless all the items are known integers. */
static bool fold_list(um_pir_reader *r, const um_pir_value *list, um_paddle_attr *attr)
{
    int count = list->items.count;
    *attr = (um_paddle_attr){0};
    for (int i = 0; i < count; i++)
        if (!list->items.at[i]->constant.name ||
            list->items.at[i]->constant.kind != UM_PADDLE_INTEGER)
            return true;
    int64_t *at = um_description_room(r->description, (size_t)count, sizeof *at);
    for (int i = 0; at && i < count; i++)
        at[i] = list->items.at[i]->constant.integer;
    *attr = (um_paddle_attr){"", UM_PADDLE_INTS, .ints = {at, count}};
    return at != NULL;
}

/* ---- Operands ---- */

static um_pir_value *stacked(um_pir_reader *r, um_pir_value *list)
{
    um_described_var like = {NULL, UM_VAR_TENSOR, UM_INT64, .shape = {1, {list->items.count}}};
    um_pir_value *whole = um_pir_variable(r, &like);
    um_described_op op = {.type = "stack"};
    bool ok = um_pir_input(r, &op, "X", list) && um_pir_output(r, &op, "Y", whole);
    return um_pir_append(r, &op, ok) ? whole : NULL;
}

static um_pir_value *unstacked(um_pir_reader *r, um_pir_value *whole)
{
    int64_t count = um_span(&whole->var.shape, 0, whole->var.shape.rank);
    if (count == 1)
        return whole;
    if (count < 0 || count > MOST_ITEMS) {
        um_error_set(UM_UNIMPLEMENTED, "umiak lacks an operand of unknown or great length here");
        return NULL;
    }
    um_described_var like = {NULL, UM_VAR_TENSOR, .dtype = whole->var.dtype};
    um_pir_value *list = um_pir_variable(r, &like);
    if (!list)
        return NULL;
    list->is_list = true;
    for (int i = 0; i < count; i++) {
        um_pir_value *item = um_pir_variable(r, &like);
        if (!item || !UM_PUSH(list->items, item))
            return NULL;
    }
    um_described_op op = {.type = "unbind"};
    bool ok = um_pir_input(r, &op, "X", whole) && um_pir_output(r, &op, "Out", list);
    return um_pir_append(r, &op, ok) ? list : NULL;
}

/* Where Paddle 2 has no slot for it, the attribute's own name serves as one. */
static bool read_attr_operand(um_pir_reader *r, const um_pir_word *word, um_pir_value *value,
                              um_described_op *op)
{
    um_paddle_attr constant = value->constant;
    if (value->is_list && !fold_list(r, value, &constant))
        return false;
    if (constant.name)
        return add_attr(r, op, word->target, constant);
    if (word->items_slot && (value->is_list || !word->whole_slot))
        return um_pir_input(r, op, um_pir_keep(r, word->items_slot),
                            value->is_list ? value : unstacked(r, value));
    return um_pir_input(r, op, um_pir_keep(r, word->whole_slot ? word->whole_slot : word->target),
                        value->is_list ? stacked(r, value) : value);
}

static bool read_operand(um_pir_reader *r, const um_pir_word *word, const um_json *operand,
                         const um_json *attrs, um_described_op *op)
{
    um_pir_value *value = NULL;
    um_paddle_attr attr;
    if (operand && !um_pir_use(r, operand, &value))
        return false;
    if (!value && word->tag && um_pir_attr_named(attrs, word->name)) /* as early releases had it */
        return um_pir_read_attr(r, um_pir_attr_named(attrs, word->name), &attr) &&
               add_attr(r, op, word->target, attr);
    if (!value || word->is_unused)
        return word->is_unused || word->is_optional ||
               um_invalid("it lacks its operand '%s'", word->name);
    if (word->tag)
        return read_attr_operand(r, word, value, op);
    if (value->is_list != word->is_list)
        return um_invalid("its operand '%s' %s be a list", word->name,
                          word->is_list ? "must" : "cannot");
    return um_pir_input(r, op, um_pir_keep(r, word->name), value);
}

static bool read_operands(um_pir_reader *r, const char *words, const um_json *json,
                          um_described_op *op)
{
    const um_json *operands = um_json_member(json, "I"), *operand = um_json_next(operands, NULL);
    for (um_pir_word word; um_pir_take_word(&words, &word);) {
        if (!read_operand(r, &word, operand, um_json_member(json, "A"), op))
            return false;
        operand = operand ? um_json_next(operands, operand) : NULL;
    }
    return !operand || um_invalid("it cannot have %d operands", operands->count);
}

/* ---- Results ---- */

static bool read_result(um_pir_reader *r, const um_pir_word *word, const um_json *result,
                        const um_json *operands, um_described_op *op)
{
    um_pir_value *value;
    if (word->over >= 0) {
        value = um_pir_single(r, um_json_item(operands, word->over));
        if (!value || !um_pir_bind(r, result, value))
            return false;
    } else if (!um_pir_define(r, result, &value)) {
        return false;
    } else if (!value ||
               (op->outputs.count > 0 && !value->is_list && !um_pir_id_of(r, result)->is_used)) {
        return true; /* so that the operator need not compute it */
    }
    if (!word->is_unused && value->is_list != word->is_list)
        return um_invalid("its result '%s' %s be a list", word->name,
                          word->is_list ? "must" : "cannot");
    return word->is_unused || um_pir_output(r, op, um_pir_keep(r, word->name), value);
}

static bool read_results(um_pir_reader *r, const char *words, bool in_place, const um_json *json,
                         um_described_op *op)
{
    const um_json *results = um_json_member(json, "O");
    um_pir_word word;
    UM_EACH (result, results) {
        if (!um_pir_take_word(&words, &word))
            return um_invalid("it cannot have %d results", results->count);
        word.over = in_place && result == results + 1 ? 0 : word.over;
        if (!read_result(r, &word, result, um_json_member(json, "I"), op))
            return false;
    }
    return !um_pir_take_word(&words, &word) || word.is_optional ||
           um_invalid("it lacks its result '%s'", word.name);
}

/* ---- Ops ---- */

/* It is spelt as Paddle prints it, so that it cannot be taken for an operator of the same name. */
static bool read_unknown(um_pir_reader *r, const char *name, const um_json *json)
{
    char type[128];
    bool is_paddles = strncmp(name, "1.", 2) == 0;
    snprintf(type, sizeof type, "%s%s", is_paddles ? "pd_op" : "", name + is_paddles);
    um_described_op op = {.type = um_pir_keep(r, type)};
    um_pir_value *value;
    bool ok = op.type != NULL;
    UM_EACH (operand, um_json_member(json, "I"))
        ok = ok && um_pir_use(r, operand, &value) && (!value || um_pir_input(r, &op, "X", value));
    UM_EACH (result, um_json_member(json, "O"))
        ok = ok && um_pir_define(r, result, &value) &&
             (!value || um_pir_output(r, &op, "Out", value));
    return um_pir_append(r, &op, ok);
}

bool um_pir_read_operator(um_pir_reader *r, const char *name, const um_json *json)
{
    bool in_place, fits = true;
    const um_pir_op *row = um_pir_op_find(name, &in_place);
    if (!row)
        return strchr(name, '.') ? read_unknown(r, name, json) : um_invalid("it has no dialect");
    if ((um_same_text(name, "1.full") || um_same_text(name, "1.full_int_array")) &&
        um_json_member(json, "I")->count == 0 && um_json_member(json, "O")->count == 1)
        return read_constant(r, row, json);
    um_described_op op = {.type = um_pir_op_type(row)};
    bool ok = read_attrs(r, row->attrs, um_json_member(json, "A"), &op, &fits);
    if (ok && !fits) {
        um_pir_append(r, &op, false);
        return read_unknown(r, name, json);
    }
    ok = ok && read_operands(r, row->operands, json, &op) &&
         read_results(r, row->results, in_place, json, &op);
    return um_pir_append(r, &op, ok);
}

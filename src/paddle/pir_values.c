/* The values of a PIR program, and the variables that hold them. */
#include <stdio.h>
#include <stdlib.h>

#include "paddle/pir_reader.h"

enum { VALUE_COST = 4 }; /* in items of the budget: it has a variable and an operator too */

/* ---- Ids ---- */

static int compare_ids(const void *a, const void *b)
{
    int64_t x = ((const um_pir_id *)a)->id, y = ((const um_pir_id *)b)->id;
    return (x > y) - (x < y);
}

static bool read_id(const um_json *mention, int64_t *id)
{
    const um_json *number = um_json_member(mention, "%");
    number = number ? number : um_json_member(mention, "#");
    if (!um_json_is(number, UM_JSON_INTEGER))
        return um_invalid("a value has no id");
    *id = number->integer;
    return true;
}

um_pir_id *um_pir_id_of(const um_pir_reader *r, const um_json *mention)
{
    um_pir_id key;
    if (!read_id(mention, &key.id))
        return NULL;
    size_t count = (size_t)r->ids.count;
    um_pir_id *found = count ? bsearch(&key, r->ids.at, count, sizeof key, compare_ids) : NULL;
    if (!found)
        um_error_set(UM_INVALID_ARGUMENT, "the value %" PRId64 " is never defined", key.id);
    return found;
}

static bool note_id(um_pir_reader *r, const um_json *result)
{
    um_pir_id id = {0};
    return read_id(result, &id.id) && (id.id == 0 || UM_PUSH(r->ids, id));
}

static bool note_ids(um_pir_reader *r, const um_json *results)
{
    if (um_json_is(results, UM_JSON_OBJECT)) /* a parameter's */
        return note_id(r, results);
    UM_EACH (result, results)
        if (!note_id(r, result))
            return false;
    return true;
}

static bool note_uses(um_pir_reader *r, const um_json *op)
{
    const char *name = um_json_text(um_json_member(op, "#"));
    bool in_place = false;
    const um_pir_op *row = name ? um_pir_op_find(name, &in_place) : NULL;
    unsigned changed = in_place;
    um_pir_word word;
    for (const char *words = row ? row->results : ""; um_pir_take_word(&words, &word);)
        changed |= word.over < 0 ? 0 : 1U << word.over;
    UM_EACH (operand, um_json_member(op, "I")) {
        um_pir_id *id = um_pir_id_of(r, operand);
        if (!id)
            return false;
        id->is_used = true;
        id->is_changed |= changed & 1;
        changed >>= 1;
    }
    return true;
}

static bool visit(um_pir_reader *r, const um_json *block, bool defines)
{
    if (defines && !note_ids(r, um_json_member(block, "args")))
        return false;
    UM_EACH (op, um_json_member(block, "ops")) {
        if (!(defines ? note_ids(r, um_json_member(op, "O")) : note_uses(r, op)))
            return false;
        UM_EACH (region, um_json_member(op, "regions"))
            if (!visit(r, um_json_item(um_json_member(region, "blocks"), 0), defines))
                return false;
    }
    return true;
}

bool um_pir_survey(um_pir_reader *r, const um_json *block)
{
    if (!UM_PUSH(r->ids, (um_pir_id){.is_defined = true}) || !visit(r, block, true))
        return false;
    qsort(r->ids.at, (size_t)r->ids.count, sizeof *r->ids.at, compare_ids);
    for (int i = 1; i < r->ids.count; i++)
        if (r->ids.at[i].id == r->ids.at[i - 1].id)
            return um_invalid("the value %" PRId64 " is defined twice", r->ids.at[i].id);
    return visit(r, block, false);
}

/* ---- Definitions ---- */

static bool spend(um_pir_reader *r, int cost)
{
    r->budget -= cost;
    return r->budget >= 0 || um_invalid("it has more values and list items than umiak allows");
}

const char *um_pir_keep(um_pir_reader *r, const char *text)
{
    return um_description_text(r->description, text, strlen(text));
}

um_pir_value *um_pir_variable(um_pir_reader *r, const um_described_var *like)
{
    um_pir_value *value = spend(r, VALUE_COST) ? um_alloc_zeroed(1, sizeof *value) : NULL;
    if (!value || !UM_PUSH(r->values, value)) {
        um_free(value);
        return NULL;
    }
    char name[32];
    snprintf(name, sizeof name, "pir@%d", r->values.count);
    value->block = r->scope->block;
    value->var = (um_described_var){um_pir_keep(r, name), like->kind, like->dtype, like->shape,
                                    .stop_gradient = like->stop_gradient};
    return value->var.name ? value : NULL;
}

static bool read_tensor_type(const um_json *parts, um_described_var *var)
{
    const char *element = um_json_text(um_json_member(um_json_item(parts, 0), "#"));
    int dtype = 0;
    while (dtype < UM_DTYPE_COUNT && !um_same_text(element, um_pir_element_type((um_dtype)dtype)))
        dtype++;
    if (dtype == UM_DTYPE_COUNT)
        return um_invalid("'%s' is not a dtype that umiak has", element ? element : "");
    var->dtype = (um_dtype)dtype;
    UM_EACH (dim, um_json_item(parts, 1)) {
        if (dim->kind != UM_JSON_INTEGER)
            return um_invalid("a tensor's type has a dim that is no integer");
        if (!um_shape_insert(&var->shape, var->shape.rank, um_most(dim->integer, UM_UNKNOWN)))
            return false;
    }
    return um_check_size(&var->shape);
}

static um_pir_value *value_of_type(um_pir_reader *r, const um_json *type, bool may_be_list)
{
    const char *tag = um_json_text(um_json_member(type, "#"));
    const um_json *parts = um_json_member(type, "D");
    bool is_list = may_be_list && um_same_text(tag, "0.t_vec");
    bool is_array = um_same_text(tag, "1.t_dense_tensor_array");
    um_described_var var = {.kind = is_array ? UM_VAR_ARRAY : UM_VAR_TENSOR, .dtype = UM_FLOAT32};
    if (!tag) {
        um_error_set(UM_INVALID_ARGUMENT, "a value has no type");
        return NULL;
    }
    /* Any other type comes from an op that umiak lacks, which is reported with the rest of those.
     */
    if ((is_array || um_same_text(tag, "0.t_dtensor")) && !read_tensor_type(parts, &var))
        return NULL;
    um_pir_value *value = um_pir_variable(r, &var);
    if (!value || !is_list)
        return value;
    value->is_list = true;
    UM_EACH (part, parts) {
        um_pir_value *item = value_of_type(r, part, false);
        if (!item || !UM_PUSH(value->items, item))
            return NULL;
    }
    return value;
}

um_pir_value *um_pir_typed(um_pir_reader *r, const um_json *result)
{
    return value_of_type(r, um_json_member(result, "TT"), true);
}

bool um_pir_bind(um_pir_reader *r, const um_json *result, um_pir_value *value)
{
    um_pir_id *id = um_pir_id_of(r, result);
    if (id && id->id != 0) {
        id->value = value;
        id->block = r->scope->block;
        id->is_defined = true;
    }
    return id != NULL;
}

bool um_pir_define(um_pir_reader *r, const um_json *result, um_pir_value **value)
{
    const um_json *type = um_json_member(result, "TT");
    bool is_absent = um_same_text(um_json_text(um_json_member(type, "#")), "NULL");
    *value = is_absent ? NULL : um_pir_typed(r, result);
    return (is_absent || *value) && um_pir_bind(r, result, *value);
}

/* ---- Uses ---- */

bool um_pir_use(um_pir_reader *r, const um_json *operand, um_pir_value **value)
{
    const um_pir_id *id = um_pir_id_of(r, operand);
    if (!id)
        return false;
    if (!id->is_defined)
        return um_invalid("the value %" PRId64 " is used before it is defined", id->id);
    const um_pir_scope *scope = r->scope;
    while (scope && scope->block != id->block)
        scope = scope->outer;
    if (!scope)
        return um_invalid("the value %" PRId64 " is used outside its region", id->id);
    *value = id->value;
    return spend(r, *value ? 1 + (*value)->items.count : 0);
}

um_pir_value *um_pir_single(um_pir_reader *r, const um_json *operand)
{
    um_pir_value *value;
    if (!um_pir_use(r, operand, &value))
        return NULL;
    if (value && !value->is_list)
        return value;
    um_error_set(UM_INVALID_ARGUMENT, "an operand is %s", value ? "a list" : "absent");
    return NULL;
}

bool um_pir_declare(um_pir_reader *r, um_pir_value *value)
{
    um_described_block *block = &r->description->blocks.at[value->block];
    if (value->is_declared)
        return true;
    if (!UM_PUSH(block->vars, value->var) ||
        (value->maker.type && !UM_PUSH(block->ops, value->maker)))
        return false;
    value->maker = (um_described_op){0};
    value->is_declared = true;
    return true;
}

static bool add_argument(um_described_op *op, bool is_output, const char *slot, const char *name)
{
    um_argument argument = {slot, name};
    return is_output ? UM_PUSH(op->outputs, argument) : UM_PUSH(op->inputs, argument);
}

static bool touch(um_pir_reader *r, um_described_op *op, bool is_output, const char *slot,
                  um_pir_value *value)
{
    if (!slot || !value)
        return false;
    for (int i = 0; i < value->items.count; i++)
        if (!touch(r, op, is_output, slot, value->items.at[i]))
            return false;
    if (value->is_list)
        return true;

    /* Blocks are numbered as they open, so one that is no later than `latest` has been told. */
    int *latest = is_output ? &value->written_in : &value->read_in;
    for (um_pir_scope *s = r->scope; s->block > um_most(value->block, *latest); s = s->outer)
        if (!add_argument(s->runner, is_output, is_output ? "Out" : s->reads_slot, value->var.name))
            return false;
    *latest = (int)um_most(*latest, r->scope->block);
    if (is_output)
        value->constant.name = NULL;
    return um_pir_declare(r, value) && add_argument(op, is_output, slot, value->var.name);
}

bool um_pir_input(um_pir_reader *r, um_described_op *op, const char *slot, um_pir_value *value)
{
    return touch(r, op, false, slot, value);
}

bool um_pir_output(um_pir_reader *r, um_described_op *op, const char *slot, um_pir_value *value)
{
    return touch(r, op, true, slot, value);
}

static void free_op(um_described_op *op)
{
    um_free(op->inputs.at);
    um_free(op->outputs.at);
    um_free(op->attrs.at);
}

bool um_pir_append(um_pir_reader *r, um_described_op *op, bool ok)
{
    ok = ok && UM_PUSH(r->description->blocks.at[r->scope->block].ops, *op);
    if (!ok)
        free_op(op);
    return ok;
}

void um_pir_reader_free(um_pir_reader *r)
{
    for (int i = 0; i < r->values.count; i++) {
        free_op(&r->values.at[i]->maker);
        um_free(r->values.at[i]->items.at);
        um_free(r->values.at[i]);
    }
    um_free(r->values.at);
    um_free(r->ids.at);
}

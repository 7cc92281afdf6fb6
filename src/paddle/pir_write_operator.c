/* Writes an operator as the PIR op of the first row of the table that fits it. */
#include <math.h>

#include "paddle/desc.h"
#include "paddle/pir_writer.h"

/* ---- Attributes, without ProgramDesc's other ways of giving them ---- */

static bool is_set(const um_described_op *op, const char *name)
{
    const um_paddle_attr *attr = um_attr_named(op, name);
    return attr && attr->kind == UM_PADDLE_INTEGER && attr->integer != 0;
}

static bool is_empty(const um_paddle_attr *attr)
{
    return !attr || (attr->kind == UM_PADDLE_INTS && attr->ints.count == 0) ||
           (attr->kind == UM_PADDLE_REALS && attr->reals.count == 0) ||
           (attr->kind == UM_PADDLE_TEXT && !*attr->text);
}

/* JSON's numbers, a zero of any length, "inf" and "nan". Any other text stays one, and is refused
 * where it is written. */
static um_paddle_attr number_from(const um_paddle_attr *given)
{
    um_paddle_attr number = *given;
    const char *text = given->kind == UM_PADDLE_TEXT ? given->text : "";
    if (text[*text == '-'] == '0' && strspn(text, "-0.") == strcspn(text, "eE"))
        return (um_paddle_attr){.kind = UM_PADDLE_REAL, .real = *text == '-' ? -0.0 : 0.0};
    um_json_document json;
    if (!um_json_parse((um_bytes){(const uint8_t *)text, strlen(text)}, &json))
        um_error_clear();
    else if (json.root->kind == UM_JSON_INTEGER)
        number = (um_paddle_attr){.kind = UM_PADDLE_INTEGER, .integer = json.root->integer};
    else if (json.root->kind == UM_JSON_REAL)
        number = (um_paddle_attr){.kind = UM_PADDLE_REAL, .real = json.root->real};
    um_json_free(&json);
    if (um_same_text(text + (*text == '-'), "inf") || um_same_text(text + (*text == '-'), "nan")) {
        double size = strchr(text, 'f') ? INFINITY : NAN;
        number = (um_paddle_attr){.kind = UM_PADDLE_REAL, .real = *text == '-' ? -size : size};
    }
    return number;
}

static bool find_attr(const um_described_op *op, const char *name, um_paddle_attr *attr)
{
    static const char *const typed[] = {"bool_values", "int32_values", "int64_values",
                                        "fp32_values", "fp64_values"};
    const um_paddle_attr *found = name ? um_attr_named(op, name) : NULL;
    const um_paddle_attr *as_text = um_attr_named(op, "str_value");
    for (int i = 0; um_same_text(name, "values") && is_empty(found) && i < UM_COUNT(typed); i++)
        found = um_attr_named(op, typed[i]);
    if (um_same_text(name, "value") && !is_empty(as_text))
        *attr = number_from(as_text);
    else if (um_same_text(name, "dim") && is_set(op, "reduce_all"))
        *attr = (um_paddle_attr){.kind = UM_PADDLE_INTS};
    else if (found)
        *attr = *found;
    else
        return false;
    return true;
}

/* Whether `axis` lines up the operands of an elementwise operator, as `aligned` will. */
static bool has_broadcast_axis(const um_described_op *op)
{
    return um_input_named(op, "Y") && um_attr_named(op, "axis");
}

static bool keeps_to(const um_described_op *op, const um_pir_word *implied)
{
    um_paddle_attr attr;
    return !find_attr(op, implied->target, &attr) || um_pir_is_usual(implied, &attr) ||
           um_same_text(implied->target, "reduce_all") ||
           (um_same_text(implied->target, "axis") && has_broadcast_axis(op));
}

/* ---- Choosing a row ---- */

static bool has_slot(const char *words, const char *slot)
{
    for (um_pir_word word; um_pir_take_word(&words, &word);)
        if (um_same_text(slot, word.target) || um_same_text(slot, word.whole_slot) ||
            um_same_text(slot, word.items_slot))
            return true;
    return false;
}

static bool says(const um_described_op *op, const char *name, const char *text)
{
    const um_paddle_attr *attr = um_attr_named(op, name);
    return attr && attr->kind == UM_PADDLE_TEXT && um_same_text(attr->text, text);
}

/* Paddle 3's pool2d takes the wrong windows when it is both adaptive and a maximum. */
static const char *type_to_write(const um_described_op *op)
{
    if (!um_same_text(op->type, "pool2d") || !is_set(op, "adaptive") ||
        !says(op, "pooling_type", "max"))
        return op->type;
    return says(op, "data_format", "NHWC") ? NULL : "max_pool2d_with_index";
}

static bool fits(const um_pir_op *row, const um_described_op *op)
{
    um_pir_word word;
    um_paddle_attr attr;
    for (int i = 0; i < op->inputs.count; i++)
        if (!has_slot(row->operands, op->inputs.at[i].slot))
            return false;
    for (const char *words = row->operands; um_pir_take_word(&words, &word);)
        if (!word.tag && !word.is_optional && !word.is_unused && !um_input_named(op, word.name))
            return false;
    for (const char *words = row->attrs; um_pir_take_word(&words, &word);) {
        bool is_needed = word.target && !word.usual && !word.is_list;
        if (word.name ? is_needed && !find_attr(op, word.target, &attr) : !keeps_to(op, &word))
            return false;
    }
    return true;
}

/* ---- Operands ---- */

typedef struct {
    um_pir_writer *w;
    const um_described_op *op;
    um_pir_var *first_result;
    um_pir_vars vars; /* of the slot at hand, or of all the results */
    int list_length;  /* of the first list, and so of any list of results that is left out */
} writing;

static bool gather_inputs(writing *s, const char *slot)
{
    s->vars.count = 0;
    for (int i = 0; i < s->op->inputs.count; i++) {
        if (!um_same_text(s->op->inputs.at[i].slot, slot))
            continue;
        um_pir_var *var = um_pir_var_read(s->w, s->op->inputs.at[i].variable);
        if (!var || !UM_PUSH(s->vars, var))
            return false;
    }
    return true;
}

static int constant_operand(writing *s, const um_pir_word *word)
{
    int64_t room[UM_PIR_MOST_DEFAULTS];
    um_paddle_attr attr = um_pir_usual(word, room);
    if (!find_attr(s->op, word->target, &attr) && !word->usual && !word->is_list)
        return um_invalid("it lacks the attribute '%s'", word->target);
    if (word->is_list)
        return um_pir_put_ints(s->w, attr);
    if (um_same_text(s->op->type, "split") && attr.kind == UM_PADDLE_INTEGER && attr.integer < 0)
        attr.integer += s->first_result->var.shape.rank; /* its kernel counts only from the front */
    um_dtype dtype = um_same_text(word->tag, "i32")   ? UM_INT32
                     : um_same_text(word->tag, "i64") ? UM_INT64
                     : um_same_text(word->tag, "f32") ? UM_FLOAT32
                     : um_same_text(word->tag, "f64") ? UM_FLOAT64
                                                      : s->first_result->var.dtype;
    return um_pir_put_full(s->w, dtype, &(um_shape){1, {1}}, attr);
}

/* Gives the operand of lower rank the trailing dims that `axis` implies. */
static int aligned(writing *s, const um_pir_var *operand, const char *other_slot)
{
    const um_paddle_attr *axis = um_attr_named(s->op, "axis");
    const um_pir_var *other = um_pir_var_read(s->w, um_input_named(s->op, other_slot));
    if (!other || axis->kind != UM_PADDLE_INTEGER || axis->integer < 0)
        return other ? operand->id : 0;
    um_pir_var wider = *operand;
    um_shape *shape = &wider.var.shape;
    int64_t axes[UM_MAX_RANK], count = 0;
    while (shape->rank < other->var.shape.rank - axis->integer) {
        axes[count++] = shape->rank;
        shape->dims[shape->rank++] = 1;
    }
    if (count == 0)
        return operand->id;
    um_paddle_attr added = {.kind = UM_PADDLE_INTS, .ints = {axes, count}};
    int operands[] = {operand->id, um_pir_put_ints(s->w, added)};
    um_pir_begin(s->w, "unsqueeze");
    um_pir_put_operands(s->w, operands, 2);
    um_pir_end_with(s->w, &(um_pir_var *){&wider}, 1);
    return wider.id;
}

/* Writes whatever ops make an operand, and sets its id. */
static bool make_operand(writing *s, const um_pir_op *row, const um_pir_word *word, int *id)
{
    bool has_items = word->items_slot && um_input_named(s->op, word->items_slot);
    bool has_whole = word->whole_slot && um_input_named(s->op, word->whole_slot);
    if (!gather_inputs(s, has_items   ? word->items_slot
                          : has_whole ? word->whole_slot
                                      : word->target))
        return false;
    int count = s->vars.count;
    if (word->is_list && s->list_length == 0)
        s->list_length = count;
    if (word->is_unused) /* the array that is written, or the state of a dropout */
        *id = s->first_result->var.kind == UM_VAR_ARRAY
                  ? s->first_result->id
                  : um_pir_put_full(s->w, UM_UINT8, &(um_shape){0}, (um_paddle_attr){0});
    else if (count == 0)
        *id = word->tag ? constant_operand(s, word) : 0;
    else if (has_items || count > 1 || (word->is_list && !word->tag))
        *id = um_pir_put_list(s->w, s->vars.at, count);
    else if (strstr(row->attrs, ">axis:i32=-1") == row->attrs && has_broadcast_axis(s->op))
        *id = aligned(s, s->vars.at[0], um_same_text(word->name, "X") ? "Y" : "X");
    else
        *id = s->vars.at[0]->id;
    return *id != 0 || (count == 0 && word->is_optional);
}

/* ---- The op ---- */

static bool put_attrs(writing *s, const char *words)
{
    for (um_pir_word word; um_pir_take_word(&words, &word);) {
        int64_t room[UM_PIR_MOST_DEFAULTS];
        um_paddle_attr attr = um_pir_usual(&word, room);
        if (!is_set(s->op, "adaptive") || !um_same_text(word.target, "paddings")) /* it has none */
            find_attr(s->op, word.target, &attr);
        if (um_same_text(word.tag, "dtype") && attr.kind == UM_PADDLE_INTEGER && attr.integer == -1)
            attr.integer = um_paddle_var_type(s->first_result->var.dtype);
        if (word.name && !um_pir_put_attr(s->w, &word, &attr))
            return false;
    }
    return true;
}

/* Paddle needs every result, so `spare` stands for those that the operator leaves out. */
static bool gather_outputs(writing *s, const um_pir_word *word, um_pir_var *spare)
{
    int before = s->vars.count;
    for (int i = 0; i < s->op->outputs.count; i++) {
        if (!um_same_text(s->op->outputs.at[i].slot, word->name))
            continue;
        um_pir_var *var = um_pir_var_named(s->w, s->op->outputs.at[i].variable);
        if (!var)
            return false;
        if (var->var.persistable && word->over < 0)
            return um_fail(UM_UNIMPLEMENTED, "PIR cannot express its write to '%s'", var->var.name);
        if (!var->var.persistable && !UM_PUSH(s->vars, var))
            return false;
    }
    int missing = s->vars.count > before ? 0 : word->is_list ? s->list_length : 1;
    while (missing-- > 0)
        if (!UM_PUSH(s->vars, spare))
            return false;
    if (word->is_list)
        s->list_length = s->vars.count - before;
    return true;
}

static bool put_results(writing *s, const char *words, um_pir_var *spare)
{
    um_pir_result results[UM_PIR_MOST_WORDS];
    int count = 0;
    s->vars.count = 0;
    for (um_pir_word word; um_pir_take_word(&words, &word) && !word.is_optional;) {
        int before = s->vars.count;
        if (!gather_outputs(s, &word, spare))
            return false;
        results[count++] = (um_pir_result){NULL, s->vars.count - before, word.is_list};
    }
    for (int i = 0, first = 0; i < count; first += results[i++].count)
        results[i].vars = s->vars.at + first;
    um_pir_end(s->w, results, count);
    return true;
}

static bool write_row(writing *s, const um_pir_op *row, um_pir_var *spare)
{
    um_pir_word word;
    const char *words = row->results;
    const char *first = um_pir_take_word(&words, &word) ? um_output_named(s->op, word.name) : NULL;
    if (!(s->first_result = first ? um_pir_var_named(s->w, first) : spare))
        return false;
    spare->var.dtype = s->first_result->var.dtype;

    int operands[UM_PIR_MOST_WORDS], count = 0;
    for (words = row->operands; um_pir_take_word(&words, &word);)
        if (!make_operand(s, row, &word, &operands[count++]))
            return false;
    bool copies_array =
        um_same_text(row->name, "assign") && s->first_result->var.kind == UM_VAR_ARRAY;
    um_pir_begin(s->w, copies_array ? "assign_array" : row->name);
    if (!put_attrs(s, row->attrs))
        return false;
    um_pir_put_operands(s->w, operands, count);
    return put_results(s, row->results, spare);
}

bool um_pir_write_operator(um_pir_writer *w, const um_described_op *op)
{
    const char *type = type_to_write(op);
    const um_pir_op *row = um_pir_ops;
    while (row->name && !(um_same_text(um_pir_op_type(row), type) && fits(row, op)))
        row++;
    if (!row->name)
        return um_fail(UM_UNIMPLEMENTED, "no PIR op has its inputs and attributes");
    um_pir_var spare = {
        .var = {NULL, UM_VAR_TENSOR, UM_FLOAT32, {1, {UM_UNKNOWN}}, .stop_gradient = true}};
    writing s = {.w = w, .op = op};
    bool ok = write_row(&s, row, &spare);
    um_free(s.vars.at);
    return ok;
}

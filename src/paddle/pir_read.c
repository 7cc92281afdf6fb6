/* Reads a PIR program: its blocks, its control flow, and the ops that are no operators. */
#include "paddle/formats.h"
#include "paddle/pir_reader.h"

enum { NEWEST_VERSION = 4 };

static const um_json *operands_of(const um_json *op)
{
    return um_json_member(op, "I");
}

static const um_json *results_of(const um_json *op)
{
    return um_json_member(op, "O");
}

static bool check_counts(const um_json *op, int operands, int results)
{
    return (operands_of(op)->count == operands && results_of(op)->count == results) ||
           um_invalid("it has %d operands and %d results, and needs %d and %d",
                      operands_of(op)->count, results_of(op)->count, operands, results);
}

static bool add_integer(um_described_op *op, const char *name, int64_t value)
{
    return UM_PUSH(op->attrs, (um_paddle_attr){name, UM_PADDLE_INTEGER, .integer = value});
}

/* Appends `to = type(from)`, with one integer attribute if it has a name. */
static bool append_unary(um_pir_reader *r, const char *type, um_pir_value *from, um_pir_value *to,
                         const char *attr, int64_t value)
{
    um_described_op op = {.type = type};
    return um_pir_append(r, &op,
                         um_pir_input(r, &op, "X", from) && um_pir_output(r, &op, "Out", to) &&
                             (!attr || add_integer(&op, attr, value)));
}

static bool assign(um_pir_reader *r, um_pir_value *from, um_pir_value *to)
{
    return (from && from == to) || append_unary(r, "assign", from, to, NULL, 0);
}

static um_pir_value *copy_of(um_pir_reader *r, um_pir_value *value)
{
    um_pir_value *copy = value ? um_pir_variable(r, &value->var) : NULL;
    return assign(r, value, copy) ? copy : NULL;
}

static um_pir_value *define_single(um_pir_reader *r, const um_json *result)
{
    um_pir_value *value;
    return um_pir_define(r, result, &value) &&
                   ((value && !value->is_list) || um_invalid("a result is not a tensor"))
               ? value
               : NULL;
}

/* ---- Inputs, outputs and parameters ---- */

static bool rename_as(um_pir_reader *r, um_pir_value *value, const um_json *name)
{
    if (!value)
        return false;
    if (!um_json_text(name) || strlen(name->text) > UM_LONGEST_NAME)
        return um_invalid("it needs a name of at most %d bytes", UM_LONGEST_NAME);
    value->var.name = um_pir_keep(r, name->text);
    return value->var.name != NULL;
}

static const um_json *attr_data(const um_json *op, const char *list, const char *name)
{
    return um_json_member(um_pir_attr_named(um_json_member(op, list), name), "D");
}

static bool is_set(const um_json *flag, bool usual)
{
    bool is_given = um_json_is(flag, UM_JSON_INTEGER) || um_json_is(flag, UM_JSON_BOOLEAN);
    return is_given ? flag->integer != 0 : usual;
}

static bool read_parameter(um_pir_reader *r, const um_json *op)
{
    const um_json *attrs = um_json_member(op, "A"), *flags = um_json_member(op, "OA");
    um_pir_value *value = define_single(r, results_of(op));
    if (!rename_as(r, value, um_json_item(attrs, 3)))
        return false;
    value->var.is_parameter = is_set(um_json_item(attrs, 1), true);
    value->var.persistable = is_set(um_json_item(flags, 0), true);
    value->var.stop_gradient = is_set(um_json_item(flags, 1), false);
    value->block = 0;
    return !value->var.persistable || um_pir_declare(r, value);
}

/* The variable at the far end of every feed, or of every fetch. */
static um_pir_value *far_end(um_pir_reader *r, um_pir_value **end, const char *name, int kind)
{
    if (r->scope->outer) {
        um_error_set(UM_INVALID_ARGUMENT, "it is inside a region");
        return NULL;
    }
    um_described_var var = {name, kind, UM_FLOAT32, .persistable = true};
    if (!*end && (*end = um_pir_variable(r, &var)))
        (*end)->var = var;
    return *end;
}

static bool read_input(um_pir_reader *r, const um_json *op)
{
    um_pir_value *value = check_counts(op, 0, 1) ? define_single(r, results_of(op) + 1) : NULL;
    if (!value || !rename_as(r, value, attr_data(op, "A", "name")))
        return false;
    const um_json *flag = um_json_item(attr_data(op, "OA", "stop_gradient"), 0);
    value->var.stop_gradient = is_set(um_json_member(flag, "D"), true);
    return append_unary(r, "feed", far_end(r, &r->feeds, "feed", UM_VAR_FEEDS), value, "col",
                        r->n_inputs++);
}

static bool read_output(um_pir_reader *r, const um_json *op)
{
    const um_json *col = attr_data(op, "A", "col"), *name = attr_data(op, "A", "name");
    um_pir_value *x = check_counts(op, 1, 1) ? um_pir_single(r, operands_of(op) + 1) : NULL;
    if (!x || !um_pir_bind(r, results_of(op) + 1, x))
        return false;
    if (!um_json_is(col, UM_JSON_INTEGER))
        return um_invalid("it has no 'col'");
    um_pir_value *named = x;
    if (!um_same_text(um_json_text(name), x->var.name)) {
        named = um_pir_variable(r, &x->var);
        if (!rename_as(r, named, name) || !assign(r, x, named))
            return false;
    }
    return append_unary(r, "fetch", named, far_end(r, &r->fetches, "fetch", UM_VAR_FETCHES), "col",
                        col->integer);
}

/* ---- Lists and arrays ---- */

static bool read_combine(um_pir_reader *r, const um_json *op)
{
    um_pir_value *list = um_pir_variable(r, &(um_described_var){0});
    if (!list || !check_counts(op, operands_of(op)->count, 1))
        return false;
    list->is_list = true;
    UM_EACH (operand, operands_of(op)) {
        um_pir_value *item = um_pir_single(r, operand);
        if (!item || !UM_PUSH(list->items, item))
            return false;
    }
    return um_pir_bind(r, results_of(op) + 1, list);
}

static um_pir_value *use_list(um_pir_reader *r, const um_json *op)
{
    um_pir_value *list;
    return um_pir_use(r, um_json_item(operands_of(op), 0), &list) &&
                   ((list && list->is_list) || um_invalid("its operand is not a list"))
               ? list
               : NULL;
}

static bool read_split(um_pir_reader *r, const um_json *op)
{
    const um_pir_value *list = use_list(r, op);
    bool ok = list && check_counts(op, 1, list->items.count);
    int place = 0;
    UM_EACH (result, results_of(op))
        ok = ok && um_pir_bind(r, result, list->items.at[place++]);
    return ok;
}

static bool read_item(um_pir_reader *r, const um_json *op)
{
    const um_json *index = attr_data(op, "A", "index");
    const um_pir_value *list = check_counts(op, 1, 1) ? use_list(r, op) : NULL;
    if (!list)
        return false;
    if (!um_json_is(index, UM_JSON_INTEGER) || index->integer < 0 ||
        index->integer >= list->items.count)
        return um_invalid("its index is not within its list of %d", list->items.count);
    return um_pir_bind(r, results_of(op) + 1, list->items.at[index->integer]);
}

/* An array variable starts empty each time that its block is run. */
static bool read_new_array(um_pir_reader *r, const um_json *op)
{
    return check_counts(op, 0, 1) && define_single(r, results_of(op) + 1);
}

/* ---- Control flow ---- */

static bool read_ops(um_pir_reader *r, const um_json *block, const um_json **yielded);

static const um_json *block_of(const um_json *op, int region)
{
    const um_json *regions = um_json_member(op, "regions");
    return um_json_item(um_json_member(um_json_item(regions, region), "blocks"), 0);
}

/* Sets all the targets at once: a loop may yield its own variables in another order. */
static bool assign_yielded(um_pir_reader *r, const um_json *yielded, const um_pir_value *targets)
{
    int count = targets->items.count, place = 0;
    if ((yielded ? yielded->count : 0) != count)
        return um_invalid("a region yields %d values, not %d", yielded ? yielded->count : 0, count);
    um_pir_value **sources = um_alloc_zeroed((size_t)count, sizeof(um_pir_value *));
    bool ok = sources != NULL;
    UM_EACH (operand, yielded) {
        um_pir_value *source = ok ? um_pir_single(r, operand) : NULL;
        if (source && source->is_carried && source != targets->items.at[place])
            source = copy_of(r, source);
        ok = source && (sources[place++] = source);
    }
    for (int i = 0; ok && i < count; i++)
        ok = assign(r, sources[i], targets->items.at[i]);
    um_free(sources);
    return ok;
}

/* Appends the operator that runs a region, which ends by writing what it yields to `targets`. A
 * loop's targets are its condition and then its arguments. */
static bool read_region(um_pir_reader *r, bool is_loop, um_pir_value *condition,
                        const um_json *block, const um_pir_value *targets)
{
    um_described_op runner = {.type = is_loop ? "while" : "conditional_block"};
    um_pir_scope scope = {r->scope, r->description->blocks.count, &runner, is_loop ? "X" : "Input"};
    const um_json *arguments = um_json_member(block, "args"), *yielded = NULL;
    int n_arguments = arguments ? arguments->count : 0, place = 1;
    bool ok = (n_arguments == (is_loop ? targets->items.count - 1 : 0) ||
               um_invalid("its region cannot have %d arguments", n_arguments)) &&
              um_pir_input(r, &runner, is_loop ? "Condition" : "Cond", condition) &&
              add_integer(&runner, "sub_block", scope.block) &&
              (is_loop || add_integer(&runner, "is_scalar_condition", true)) &&
              UM_PUSH(r->description->blocks, (um_described_block){.parent = r->scope->block});
    r->scope = &scope;
    UM_EACH (argument, arguments)
        ok = ok && um_pir_bind(r, argument, targets->items.at[place++]);
    ok = ok && read_ops(r, block, &yielded) && assign_yielded(r, yielded, targets);
    r->scope = scope.outer;
    return um_pir_append(r, &runner, ok);
}

static bool read_while(um_pir_reader *r, const um_json *op)
{
    um_pir_value *carried = um_pir_variable(r, &(um_described_var){0});
    if (!carried || !check_counts(op, results_of(op)->count + 1, results_of(op)->count))
        return false;
    UM_EACH (operand, operands_of(op)) {
        um_pir_value *copy = copy_of(r, um_pir_single(r, operand));
        if (!copy || !UM_PUSH(carried->items, copy))
            return false;
        copy->is_carried = true;
    }
    bool ok = read_region(r, true, carried->items.at[0], block_of(op, 0), carried);
    int place = 1;
    UM_EACH (result, results_of(op))
        ok = ok && um_pir_bind(r, result, carried->items.at[place++]);
    return ok;
}

/* Gives a list of new variables, one for each result, that the region writes if it is run. */
static um_pir_value *read_branch(um_pir_reader *r, const um_json *op, int region,
                                 um_pir_value *condition)
{
    um_pir_value *targets = um_pir_variable(r, &(um_described_var){0});
    UM_EACH (result, targets ? results_of(op) : NULL) {
        um_pir_value *target = um_pir_typed(r, result);
        if (!target || !UM_PUSH(targets->items, target))
            return NULL;
        if (target->is_list) {
            um_error_set(UM_INVALID_ARGUMENT, "a result is a list");
            return NULL;
        }
    }
    return targets && read_region(r, false, condition, block_of(op, region), targets) ? targets
                                                                                      : NULL;
}

static bool read_if(um_pir_reader *r, const um_json *op)
{
    um_pir_value *condition = um_pir_single(r, um_json_item(operands_of(op), 0));
    if (!condition || !check_counts(op, 1, results_of(op)->count))
        return false;
    um_pir_value *opposite = um_pir_variable(r, &condition->var);
    um_pir_value *mask = um_pir_variable(r, &condition->var);
    if (!mask)
        return false;
    mask->var.dtype = UM_INT32;
    bool ok = append_unary(r, "logical_not", condition, opposite, NULL, 0) &&
              append_unary(r, "cast", condition, mask, "out_dtype", um_paddle_var_type(UM_INT32));
    const um_pir_value *then = ok ? read_branch(r, op, 0, condition) : NULL;
    const um_pir_value *otherwise = then ? read_branch(r, op, 1, opposite) : NULL;
    int place = 0;
    UM_EACH (result, otherwise ? results_of(op) : NULL) {
        um_described_op select = {.type = "select_input"};
        ok = um_pir_input(r, &select, "X", otherwise->items.at[place]) &&
             um_pir_input(r, &select, "X", then->items.at[place]) &&
             um_pir_input(r, &select, "Mask", mask) &&
             um_pir_output(r, &select, "Out", define_single(r, result));
        if (!um_pir_append(r, &select, ok))
            return false;
        place++;
    }
    return otherwise != NULL;
}

/* ---- Blocks ---- */

static bool read_op(um_pir_reader *r, const char *name, const um_json *op)
{
    static const struct {
        const char *name;
        bool (*read)(um_pir_reader *r, const um_json *op);
    } structural[] = {
        {"1.data", read_input},      {"1.feed", read_input},  {"1.fetch", read_output},
        {"0.combine", read_combine}, {"0.split", read_split}, {"0.slice", read_item},
        {"1.while", read_while},     {"1.if", read_if},       {"1.create_array", read_new_array},
    };
    if (um_same_text(name, "p"))
        return read_parameter(r, op);
    if (!um_json_is(operands_of(op), UM_JSON_ARRAY) || !um_json_is(results_of(op), UM_JSON_ARRAY))
        return um_invalid("it has no list of operands, or none of results");
    for (int i = 0; i < UM_COUNT(structural); i++)
        if (um_same_text(name, structural[i].name))
            return structural[i].read(r, op);
    return um_pir_read_operator(r, name, op);
}

static bool read_ops(um_pir_reader *r, const um_json *block, const um_json **yielded)
{
    UM_EACH (op, um_json_member(block, "ops")) {
        const char *name = um_json_text(um_json_member(op, "#"));
        if (!name)
            return um_invalid("an op has no name");
        if (um_same_text(name, "2.yield")) {
            if (!yielded || um_json_next(op_in, op))
                return um_invalid("'2.yield' can only end a region");
            *yielded = operands_of(op);
        } else if (!read_op(r, name, op)) {
            um_error_prefix(name);
            return false;
        }
    }
    return true;
}

static bool read_program(um_pir_reader *r, const um_json *root)
{
    const um_json *header = um_json_member(root, "base_code");
    const um_json *version = um_json_member(header, "version");
    const um_json *block = block_of(um_json_member(root, "program"), 0);
    if (!um_same_text(um_json_text(um_json_member(header, "magic")), "pir") ||
        !um_json_is(version, UM_JSON_INTEGER) ||
        !um_json_is(um_json_member(block, "ops"), UM_JSON_ARRAY))
        return um_invalid("it is JSON, but not a PIR program");
    if (version->integer < 1 || version->integer > NEWEST_VERSION)
        return um_fail(UM_UNIMPLEMENTED, "its PIR version is %" PRId64 ", and umiak reads 1 to %d",
                       version->integer, NEWEST_VERSION);
    r->description->has_0d = true;
    return UM_PUSH(r->description->blocks, (um_described_block){.parent = -1}) &&
           um_pir_survey(r, block) && read_ops(r, block, NULL);
}

um_description *um_read_pir(um_bytes file)
{
    um_json_document json;
    um_pir_scope outermost = {0};
    um_pir_reader r = {um_description_new(), &outermost, .budget = UM_MOST_ITEMS};
    bool ok = um_json_parse(file, &json) && r.description && read_program(&r, json.root);
    um_pir_reader_free(&r);
    um_json_free(&json);
    if (!ok)
        um_drop(r.description);
    return ok ? r.description : NULL;
}

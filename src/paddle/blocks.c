/* Blocks, and the operators that no step can serve: control flow, feeds and fetches. */
#include <string.h>

#include "paddle/builder.h"

static um_variable *variable_in(const um_builder *b, const um_described_op *op, const char *name,
                                const char *slot)
{
    if (!name)
        um_error_set(UM_INVALID_ARGUMENT, "%s: its slot '%s' is empty", op->type, slot);
    return name ? um_variable_named(b, name) : NULL;
}

static um_tensor *read_input(um_builder *b, const um_described_op *op, const char *slot)
{
    um_variable *variable = variable_in(b, op, um_input_named(op, slot), slot);
    return variable ? um_variable_read(b, variable) : NULL;
}

static um_variable *output_variable(const um_builder *b, const um_described_op *op)
{
    return variable_in(b, op, um_output_named(op, "Out"), "Out");
}

static um_paddle_attr integer_attr(const char *name, int64_t value)
{
    return (um_paddle_attr){name, UM_PADDLE_INTEGER, .integer = value};
}

/* ---- Feeds and fetches ---- */

static bool check_feed(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    um_dtype dtype = (um_dtype)um_attr_int(o, "dtype", 0);
    um_ints shape = um_attr_ints(o, "shape", UM_NO_INTS);
    bool is_single = x->numel == 1 && x->shape.rank + shape.count == 1; /* as eras differ on */
    bool fits = um_attr_int(o, "is_strict", true)
                    ? x->dtype == dtype && (x->shape.rank == shape.count || is_single)
                    : x->dtype == dtype || um_kind_of(x->dtype) != UM_KIND_REAL;
    if (!fits)
        return um_invalid("the input is declared as %s %s, but is given %s %s",
                          um_dtype_name(dtype), UM_INTS_TEXT(shape), um_dtype_name(x->dtype),
                          UM_SHAPE_TEXT(x->shape));
    return um_give(o, "Out", x);
}

/* An input that asks for no check is still refused floats of another width: Paddle's kernels refuse
 * them, where umiak's would promote the whole model. */
static bool needs_check(const um_described_var *var)
{
    return var && (var->checks_feed ||
                   (var->kind == UM_VAR_TENSOR && um_kind_of(var->dtype) == UM_KIND_REAL));
}

static bool append_feed_check(um_builder *b, const um_described_op *op, um_variable *variable)
{
    static const um_operator kind = {.apply = check_feed};
    const um_described_var *var = variable->declared;
    um_step_plan plan = {.op = op, .kind = &kind};
    um_tensor *checked;
    bool ok = UM_PUSH(plan.inputs, (um_argument){"X", var->name}) &&
              UM_PUSH(plan.outputs, (um_argument){"Out", var->name}) &&
              UM_PUSH(plan.attrs, integer_attr("dtype", var->dtype)) &&
              UM_PUSH(plan.attrs, integer_attr("is_strict", var->checks_feed)) &&
              UM_PUSH(plan.attrs,
                      (um_paddle_attr){"shape", UM_PADDLE_INTS, .ints = um_dims(&var->shape)});
    return um_append_step(b, plan, ok, &checked) && um_variable_write(b, variable, checked);
}

/* Puts the variable's present value in the place that the operator's "col" gives. */
static bool fill_column(um_builder *b, const um_described_op *op, um_variable *variable,
                        um_named_tensor *columns, int count)
{
    const um_paddle_attr *col = um_attr_named(op, "col");
    if (b->block != 0)
        return um_invalid("%s: it is not in block 0", op->type);
    if (!col || col->kind != UM_PADDLE_INTEGER || col->integer < 0 || col->integer >= count ||
        columns[col->integer].name)
        return um_invalid("%s: '%s' needs a col of its own, below %d", op->type, variable->name,
                          count);
    const um_tensor *value = um_variable_read(b, variable);
    columns[col->integer] = (um_named_tensor){variable->name, value ? um_snapshot(value) : NULL};
    return columns[col->integer].tensor != NULL;
}

static bool build_feed(um_builder *b, const um_described_op *op)
{
    um_variable *variable = output_variable(b, op);
    if (variable && variable->handle)
        return um_invalid("feed: '%s' has a value already", variable->name);
    return variable && fill_column(b, op, variable, b->built->inputs.at, b->built->inputs.count) &&
           (!needs_check(variable->declared) || append_feed_check(b, op, variable));
}

static bool build_fetch(um_builder *b, const um_described_op *op)
{
    um_variable *variable = variable_in(b, op, um_input_named(op, "X"), "X");
    return variable && fill_column(b, op, variable, b->built->outputs.at, b->built->outputs.count);
}

/* ---- Blocks under a condition ---- */

/* The same value, without its declared shape, which is only a hint. */
static um_tensor *as_predicate(const um_tensor *value)
{
    um_tensor *predicate = value ? um_framed(um_snapshot(value)) : NULL;
    if (predicate) {
        predicate->shape.rank = 0;
        predicate->numel = 1;
    }
    return predicate;
}

/* Appends a step that makes a predicate of the inputs in one slot. */
static um_tensor *append_test(um_builder *b, const um_described_op *op, const um_operator *kind,
                              const char *slot, int choice, int choices)
{
    um_step_plan plan = {.op = op, .kind = kind};
    um_tensor *holds;
    bool ok = UM_PUSH(plan.outputs, (um_argument){"Out", UM_NO_VARIABLE}) &&
              UM_PUSH(plan.attrs, integer_attr("choice", choice)) &&
              UM_PUSH(plan.attrs, integer_attr("choices", choices));
    for (int i = 0; ok && i < op->inputs.count; i++)
        ok = strcmp(op->inputs.at[i].slot, slot) != 0 || UM_PUSH(plan.inputs, op->inputs.at[i]);
    return um_append_step(b, plan, ok, &holds) ? as_predicate(holds) : NULL;
}

static bool build_sub_block(um_builder *b, const um_described_op *op)
{
    const um_paddle_attr *block = um_attr_named(op, "sub_block");
    int outer = b->block;
    bool ok = (block || um_invalid("%s: it has no sub_block", op->type)) &&
              um_enter_block(b, (int)block->integer) && um_append_block(b);
    b->block = outer;
    return ok;
}

static bool end_without_else(um_program *program)
{
    return um_cond_else(program, NULL, 0) && um_cond_end(program, NULL, 0, NULL);
}

static bool build_while(um_builder *b, const um_described_op *op)
{
    const um_tensor *condition = read_input(b, op, "Condition");
    um_tensor *holds = as_predicate(condition);
    return holds && um_loop_begin(b->program, NULL, NULL, 0, NULL) &&
           um_loop_while(b->program, holds) && build_sub_block(b, op) &&
           (condition->is.index != holds->is.index ||
            um_invalid("while: its block never writes the condition, so it could not end")) &&
           um_loop_end(b->program, NULL, 0);
}

static bool none_is_empty(um_operation *o)
{
    um_tensors inputs = um_in_list(o, "Input");
    bool holds = true;
    for (int i = 0; i < inputs.count; i++)
        holds &= inputs.at[i]->numel > 0;
    return um_give(o, "Out", um_boolean(holds));
}

static bool build_conditional(um_builder *b, const um_described_op *op)
{
    static const um_operator test = {.apply = none_is_empty};
    um_tensor *holds = um_attr_is_set(op, "is_scalar_condition")
                           ? as_predicate(read_input(b, op, "Cond"))
                           : append_test(b, op, &test, "Input", 0, 0);
    return holds && um_cond_begin(b->program, holds) && build_sub_block(b, op) &&
           end_without_else(b->program);
}

/* ---- Choices by a mask. They are conditionals, since what is not chosen may have no value ---- */

enum { MOST_CHOICES = 256 };

static bool mask_is_choice(um_operation *o)
{
    int64_t mask = um_int_from(o, "Mask", NULL, -1), choices = um_attr_int(o, "choices", 0);
    if (!o->failed && (mask < 0 || mask >= choices))
        return um_fail(UM_OUT_OF_RANGE,
                       "the mask is %" PRId64 ", but there are %" PRId64 " choices", mask, choices);
    return um_give(o, "Out", um_boolean(mask == um_attr_int(o, "choice", 0)));
}

static bool begin_choice(um_builder *b, const um_described_op *op, int choice, int choices)
{
    static const um_operator test = {.apply = mask_is_choice};
    if (choices > MOST_CHOICES || op->inputs.count + op->outputs.count > choices + 2)
        return um_invalid("%s: it needs one mask, one other tensor and at most %d choices",
                          op->type, MOST_CHOICES);
    return read_input(b, op, "Mask") &&
           um_cond_begin(b->program, append_test(b, op, &test, "Mask", choice, choices)) &&
           um_program_loosen(b->program);
}

static bool build_select_input(um_builder *b, const um_described_op *op)
{
    um_variable *output = output_variable(b, op);
    um_tensor *chosen = output ? read_input(b, op, "X") : NULL;
    int choices = 0, choice = 0;
    for (int i = 0; i < op->inputs.count; i++)
        choices += strcmp(op->inputs.at[i].slot, "X") == 0;
    for (int i = 0; chosen && i < op->inputs.count; i++) {
        if (strcmp(op->inputs.at[i].slot, "X") != 0 || (choice++ == 0 && choices > 1))
            continue;
        um_tensor *x = um_variable_read(b, um_variable_named(b, op->inputs.at[i].variable));
        um_tensor *otherwise = chosen;
        if (!x || !begin_choice(b, op, choice - 1, choices) || !um_cond_else(b->program, &x, 1) ||
            !um_cond_end(b->program, &otherwise, 1, &chosen))
            return false;
    }
    return chosen && um_variable_write(b, output, chosen);
}

static bool build_select_output(um_builder *b, const um_described_op *op)
{
    bool ok = output_variable(b, op) != NULL;
    for (int i = 0; ok && i < op->outputs.count; i++)
        ok = begin_choice(b, op, i, op->outputs.count) &&
             um_variable_write(
                 b, um_variable_named(b, op->outputs.at[i].variable),
                 um_apply_one(&um_op_same, UM_TENSORS(read_input(b, op, "X")), NULL)) &&
             end_without_else(b->program);
    return ok;
}

/* ---- Assertions. Their steps have no output, so every run has them ---- */

static bool check_assertion(um_operation *o)
{
    um_tensor *holds = um_in(o, "Cond");
    double value;
    um_in_list(o, "Data"); /* only for Paddle to print */
    return um_item(holds, &value) &&
           (value != 0 || um_invalid("a condition that the model asserts does not hold"));
}

static bool build_assert(um_builder *b, const um_described_op *op)
{
    static const um_operator kind = {"assert", check_assertion, NULL};
    return um_append_operator(b, op, &kind);
}

um_control_builder *um_control_builder_find(const char *type)
{
    static const struct {
        const char *type;
        um_control_builder *build;
    } builders[] = {
        {"feed", build_feed},
        {"fetch", build_fetch},
        {"while", build_while},
        {"conditional_block", build_conditional},
        {"conditional_block_infer", build_conditional},
        {"assert", build_assert},
        {"recurrent", um_build_recurrence},
        {"select_input", build_select_input},
        {"select_output", build_select_output},
    };
    for (int i = 0; i < UM_COUNT(builders); i++)
        if (strcmp(builders[i].type, type) == 0)
            return builders[i].build;
    return NULL;
}

/* ---- Blocks ---- */

static const um_operator *operator_for(const char *type)
{
    const um_operator *kind = um_array_operator_find(type);
    return kind ? kind : um_operator_find(type);
}

bool um_can_build(const char *type)
{
    return um_control_builder_find(type) || operator_for(type);
}

static bool start_array(um_builder *b, um_variable *variable)
{
    return !variable->is_array || variable->block != b->block || variable->handle ||
           um_variable_write(b, variable, um_array_new());
}

/* A block's arrays are empty each time that it begins. Block 0 has those that none declares. */
bool um_enter_block(um_builder *b, int index)
{
    const um_described_block *block = &b->description->blocks.at[index];
    b->block = index;
    b->places[index].regions = b->program->open.count;
    bool ok = true;
    for (int i = 0; ok && i < (index ? block->vars.count : b->variables.count); i++)
        ok = start_array(b, index ? um_variable_named(b, block->vars.at[i].name)
                                  : &b->variables.at[i]);
    return ok;
}

static bool append(um_builder *b, const um_described_op *op)
{
    um_control_builder *build = um_control_builder_find(op->type);
    if (build)
        return build(b, op);
    const um_operator *overload = op->kind ? op->kind : um_array_overload(b, op);
    return um_append_operator(b, op, overload ? overload : operator_for(op->type));
}

bool um_append_block(um_builder *b)
{
    const um_described_block *block = &b->description->blocks.at[b->block];
    bool ok = true;
    for (int i = 0; ok && i < block->ops.count; i++) {
        um_frame frame = um_frame_open();
        ok = append(b, &block->ops.at[i]) &&
             (b->program->values.count <= UM_MOST_ITEMS || /* each level of nesting adds some */
              um_invalid("it needs more than %d values", UM_MOST_ITEMS));
        um_frame_close(frame);
    }
    return ok;
}

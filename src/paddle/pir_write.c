/* Writes a PIR program of version 1: its variables, its ends, and its control flow. */
#include <stdlib.h>

#include "paddle/formats.h"
#include "paddle/pir_writer.h"

enum { MOST_DEPTH = UM_JSON_MOST_DEPTH / 8 }; /* of blocks, so that the file can be read again */

/* ---- Variables ---- */

static int compare_vars(const void *a, const void *b)
{
    const um_pir_var *x = a, *y = b;
    int order = strcmp(x->var.name, y->var.name);
    return order ? order : x->block - y->block;
}

static const um_described_block *block_at(const um_pir_writer *w, int index)
{
    return &w->description->blocks.at[index];
}

/* A weight belongs to block 0, wherever it is declared. Each variable is kept once. */
static bool list_vars(um_pir_writer *w)
{
    for (int b = 0; b < w->description->blocks.count; b++) {
        for (int i = 0; i < block_at(w, b)->vars.count; i++) {
            um_described_var var = block_at(w, b)->vars.at[i];
            var.stop_gradient &= var.persistable; /* for the others it is only a hint */
            if ((var.kind == UM_VAR_TENSOR || var.kind == UM_VAR_ARRAY) &&
                !UM_PUSH(w->vars, (um_pir_var){var, .block = var.persistable ? 0 : b}))
                return false;
        }
    }
    if (w->vars.count == 0)
        return um_invalid("the program has no variables");
    qsort(w->vars.at, (size_t)w->vars.count, sizeof *w->vars.at, compare_vars);
    int kept = 1;
    for (int i = 1; i < w->vars.count; i++)
        if (compare_vars(&w->vars.at[kept - 1], &w->vars.at[i]) != 0)
            w->vars.at[kept++] = w->vars.at[i];
    w->vars.count = kept;
    return true;
}

static um_pir_var *find_var(const um_pir_writer *w, int block, const char *name)
{
    um_pir_var key = {.var.name = name, .block = block}, *found = NULL;
    for (; name && !found && key.block >= 0; key.block = block_at(w, key.block)->parent)
        found = bsearch(&key, w->vars.at, (size_t)w->vars.count, sizeof key, compare_vars);
    return found;
}

um_pir_var *um_pir_var_named(const um_pir_writer *w, const char *name)
{
    um_pir_var *var = find_var(w, w->block, name);
    if (!var)
        um_error_set(UM_UNIMPLEMENTED, "'%s' is neither a tensor nor an array", name ? name : "");
    return var;
}

um_pir_var *um_pir_var_read(const um_pir_writer *w, const char *name)
{
    um_pir_var *var = um_pir_var_named(w, name);
    if (!var || var->id != 0)
        return var;
    um_error_set(UM_UNIMPLEMENTED, "PIR has no value for '%s' here", name);
    return NULL;
}

/* Its value, or one to stand in where the program writes it on only some paths. */
static int value_or_filler(um_pir_writer *w, const um_pir_var *var)
{
    um_shape shape = var->var.shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = shape.dims[axis] < 0 ? 1 : shape.dims[axis];
    return var->id ? var->id : um_pir_put_full(w, var->var.dtype, &shape, (um_paddle_attr){0});
}

static um_paddle_attr dtype_attr(um_dtype dtype)
{
    return (um_paddle_attr){.kind = UM_PADDLE_INTEGER, .integer = um_paddle_var_type(dtype)};
}

static void put_parameter(um_pir_writer *w, um_pir_var *weight)
{
    const um_described_var *var = &weight->var;
    bool stops = var->stop_gradient || um_kind_of(var->dtype) <= UM_KIND_INTEGER;
    um_pir_put_item(w, "{\"#\":\"p\",\"A\":[0,1,1,");
    um_json_put_text(w->to, var->name);
    um_pir_put(w, "],\"DA\":[],\"O\":{\"%%\":%d,\"TT\":", weight->id = ++w->last_id);
    um_pir_put_type(w, var);
    um_pir_put(w, "},\"OA\":[1,%d,%d],\"QA\":[]}", stops, !stops);
}

/* Gives the open block's weights and arrays their first values. */
static void put_declarations(um_pir_writer *w)
{
    for (um_pir_var *var = w->vars.at; var < w->vars.at + w->vars.count; var++) {
        if (var->block == w->block && var->var.kind == UM_VAR_ARRAY) {
            um_paddle_attr dtype = dtype_attr(var->var.dtype);
            um_pir_begin(w, "create_array");
            um_pir_put_attrs(w, "dtype:dtype", &dtype);
            um_pir_put_operands(w, NULL, 0);
            um_pir_end_with(w, &var, 1);
        } else if (var->block == w->block && var->var.persistable) {
            put_parameter(w, var);
        }
    }
}

/* ---- Inputs and outputs ---- */

static const um_described_op *end_at(const um_pir_writer *w, const char *type, int col)
{
    for (int i = 0; i < block_at(w, 0)->ops.count; i++) {
        const um_described_op *op = &block_at(w, 0)->ops.at[i];
        const um_paddle_attr *its = um_same_text(op->type, type) ? um_attr_named(op, "col") : NULL;
        if (its && its->kind == UM_PADDLE_INTEGER && its->integer == col)
            return op;
    }
    return NULL;
}

static bool put_inputs(um_pir_writer *w)
{
    const um_described_op *feed;
    for (int col = 0; (feed = end_at(w, "feed", col)); col++) {
        um_pir_var *input = um_pir_var_named(w, um_output_named(feed, "Out"));
        if (!input)
            return false;
        um_paddle_attr attrs[4] = {{.kind = UM_PADDLE_TEXT, .text = input->var.name},
                                   {.kind = UM_PADDLE_INTS, .ints = um_dims(&input->var.shape)},
                                   dtype_attr(input->var.dtype)};
        um_pir_begin(w, "data");
        um_pir_put_attrs(w, "name:str shape:ints dtype:dtype place:place", attrs);
        um_pir_put_operands(w, NULL, 0);
        um_pir_end_with(w, &input, 1);
    }
    return true;
}

static bool put_outputs(um_pir_writer *w)
{
    const um_described_op *fetch;
    for (int col = 0; (fetch = end_at(w, "fetch", col)); col++) {
        const um_pir_var *output = um_pir_var_read(w, um_input_named(fetch, "X"));
        if (!output)
            return false;
        um_pir_var result = *output;
        um_paddle_attr attrs[] = {{.kind = UM_PADDLE_TEXT, .text = output->var.name},
                                  {.kind = UM_PADDLE_INTEGER, .integer = col}};
        um_pir_begin(w, "fetch");
        um_pir_put_attrs(w, "name:str col:i32", attrs);
        um_pir_put_operands(w, &output->id, 1);
        um_pir_end_with(w, &(um_pir_var *){&result}, 1);
    }
    return true;
}

/* ---- Control flow ---- */

static bool put_block(um_pir_writer *w, int block, int depth);

/* The block that an operator runs, or 0. */
static int sub_block_of(const um_pir_writer *w, int block, const um_described_op *op)
{
    const um_paddle_attr *sub = um_attr_named(op, "sub_block");
    bool is_child = sub && sub->kind == UM_PADDLE_INTEGER && sub->integer > block &&
                    sub->integer < w->description->blocks.count &&
                    block_at(w, (int)sub->integer)->parent == block;
    return is_child ? (int)sub->integer : 0;
}

/* Lists the variables from outside `region` that `block`, which is it or lies in it, writes. */
static bool list_written(um_pir_writer *w, int region, int block, int depth, um_pir_vars *written)
{
    if (depth > MOST_DEPTH)
        return um_fail(UM_UNIMPLEMENTED, "its blocks are nested more than %d deep", MOST_DEPTH);
    for (int i = 0; i < block_at(w, block)->ops.count; i++) {
        const um_described_op *op = &block_at(w, block)->ops.at[i];
        int inner = sub_block_of(w, block, op);
        if (inner && !list_written(w, region, inner, depth + 1, written))
            return false;
        for (int k = 0; !inner && k < op->outputs.count; k++) {
            um_pir_var *var = find_var(w, block, op->outputs.at[k].variable);
            if (!var || var->block >= region || var->mark == region || var->var.persistable)
                continue;
            var->mark = region;
            if (!UM_PUSH(*written, var))
                return false;
        }
    }
    return true;
}

static void open_region(um_pir_writer *w, const um_pir_vars *arguments)
{
    int number = ++w->last_region;
    um_pir_put_item(w, "");
    um_pir_put(w, "{\"#\":\"region_%d\",\"blocks\":[{\"#\":\"block_%d\",\"args\":[", number,
               number);
    for (int i = 0; arguments && i < arguments->count; i++) {
        um_pir_put_item(w, "");
        um_pir_put(w, "{\"#\":%d,\"TT\":", arguments->at[i]->id = --w->last_argument);
        um_pir_put_type(w, &arguments->at[i]->var);
        um_pir_put(w, "}");
    }
    um_pir_put(w, "],\"ops\":[");
}

static void close_region(um_pir_writer *w, const int *yielded, int count)
{
    um_pir_begin(w, "2.yield");
    um_pir_put_operands(w, yielded, count);
    um_pir_put(w, ",\"O\":[],\"OA\":[]}]}]}");
}

static void begin_control(um_pir_writer *w, const char *name, const int *operands, int count)
{
    um_pir_begin(w, name);
    um_pir_put_operands(w, operands, count);
    um_pir_put(w, ",\"regions\":[");
}

static void end_control(um_pir_writer *w, um_pir_var *const *results, int count)
{
    um_pir_put(w, "]");
    um_pir_end_with(w, results, count);
}

static void note_values(um_pir_writer *w, const um_pir_var *condition, const um_pir_vars *vars,
                        int *ids)
{
    ids[0] = condition->id;
    for (int i = 0; i < vars->count; i++)
        ids[i + 1] = value_or_filler(w, vars->at[i]);
}

/* The op's results are the outer variables that the block writes. A branch that is not taken
 * yields them as they were. */
static bool put_control(um_pir_writer *w, const um_described_op *op, bool is_loop, int depth)
{
    int sub = sub_block_of(w, w->block, op);
    const um_paddle_attr *is_scalar = um_attr_named(op, "is_scalar_condition");
    if (!sub || (!is_loop && !(is_scalar && is_scalar->integer)))
        return um_fail(UM_UNIMPLEMENTED, "PIR needs one condition, and a block of its own");
    um_pir_var *condition = um_pir_var_read(w, um_input_named(op, is_loop ? "Condition" : "Cond"));
    um_pir_vars written = {0};
    bool ok = condition && list_written(w, sub, sub, depth + 1, &written);
    int count = written.count;
    int *before = ok ? um_alloc_zeroed(2 * (size_t)count + 2, sizeof *before) : NULL;
    if ((ok = before)) {
        int *after = before + count + 1;
        note_values(w, condition, &written, before);
        begin_control(w, is_loop ? "while" : "if", before, is_loop ? count + 1 : 1);
        open_region(w, is_loop ? &written : NULL);
        ok = put_block(w, sub, depth + 1);
        note_values(w, condition, &written, after);
        close_region(w, after + !is_loop, count + is_loop);
        if (!is_loop) {
            open_region(w, NULL);
            close_region(w, before + 1, count);
        }
        end_control(w, written.at, count);
    }
    um_free(before);
    um_free(written.at);
    return ok;
}

static bool put_selection(um_pir_writer *w, const um_described_op *op)
{
    int choices[2], count = 0;
    for (int i = 0; i < op->inputs.count; i++) {
        const um_pir_var *input = um_pir_var_read(w, op->inputs.at[i].variable);
        if (!input)
            return false;
        if (um_same_text(op->inputs.at[i].slot, "X") && count++ < 2)
            choices[count - 1] = input->id;
    }
    if (count != 2)
        return um_fail(UM_UNIMPLEMENTED, "PIR chooses between two values, not %d", count);
    const um_pir_var *mask = um_pir_var_read(w, um_input_named(op, "Mask"));
    um_pir_var *result = mask ? um_pir_var_named(w, um_output_named(op, "Out")) : NULL;
    if (!result)
        return false;
    um_pir_var condition = *mask;
    um_paddle_attr dtype = dtype_attr(condition.var.dtype = UM_BOOL);
    um_pir_begin(w, "cast");
    um_pir_put_attrs(w, "dtype:dtype", &dtype);
    um_pir_put_operands(w, &mask->id, 1);
    um_pir_end_with(w, &(um_pir_var *){&condition}, 1);
    begin_control(w, "if", &condition.id, 1);
    for (int choice = 1; choice >= 0; choice--) {
        open_region(w, NULL);
        close_region(w, &choices[choice], 1);
    }
    end_control(w, &result, 1);
    return true;
}

/* ---- Blocks ---- */

static bool put_op(um_pir_writer *w, const um_described_op *op, int depth)
{
    if (um_same_text(op->type, "while") || um_same_text(op->type, "conditional_block"))
        return put_control(w, op, um_same_text(op->type, "while"), depth);
    if (um_same_text(op->type, "select_input"))
        return put_selection(w, op);
    return um_same_text(op->type, "feed") || um_same_text(op->type, "fetch") ||
           um_pir_write_operator(w, op);
}

static bool put_block(um_pir_writer *w, int block, int depth)
{
    int outer = w->block;
    w->block = block;
    put_declarations(w);
    bool ok = block > 0 || put_inputs(w);
    for (int i = 0; ok && i < block_at(w, block)->ops.count; i++)
        if (!(ok = put_op(w, &block_at(w, block)->ops.at[i], depth)))
            um_error_prefix(block_at(w, block)->ops.at[i].type);
    w->block = outer;
    return ok;
}

bool um_write_pir(const um_description *description, um_writer *to)
{
    if (!description->has_0d)
        return um_fail(UM_UNIMPLEMENTED, "PIR cannot express a program from before Paddle 2.5");
    um_pir_writer w = {description, to, .last_region = -1};
    um_pir_put(&w, "{\"base_code\":{\"magic\":\"pir\",\"trainable\":true,\"version\":1},"
                   "\"program\":{\"regions\":[");
    open_region(&w, NULL);
    bool ok = list_vars(&w) && put_block(&w, 0, 0) && put_outputs(&w);
    um_pir_put(&w, "]}]}]}}");
    um_free(w.vars.at);
    return ok;
}

/* Which blocks run, what their names mean, and which variables they read and write. */
#include <stdlib.h>
#include <string.h>

#include "graph/array.h"
#include "paddle/builder.h"

/* ---- Blocks and operators ---- */

static bool place_sub_block(um_builder *b, const um_described_op *op, int outer)
{
    const um_paddle_attr *attr = um_attr_named(op, "sub_block");
    if (!attr)
        return true;
    if (attr->kind != UM_PADDLE_INTEGER || attr->integer <= outer ||
        attr->integer >= b->description->blocks.count)
        return um_invalid("%s: its sub_block is not a block after block %d", op->type, outer);
    um_block_place *place = &b->places[attr->integer];
    if (place->nesting)
        return um_invalid("%s: another operator runs block %" PRId64 " too", op->type,
                          attr->integer);
    *place = (um_block_place){.outer = outer, .nesting = b->places[outer].nesting + 1};
    return place->nesting <= UM_DEEPEST_BLOCK ||
           um_invalid("its blocks nest more than %d deep", UM_DEEPEST_BLOCK);
}

static bool refuse_lacking(const char **types, int count)
{
    qsort(types, (size_t)count, sizeof *types, um_compare_names);
    um_error_set(UM_UNIMPLEMENTED, "umiak lacks these operators: %.80s", types[0]);
    for (int i = 1; i < count; i++)
        if (strcmp(types[i], types[i - 1]) != 0)
            um_error_append(", %.80s", types[i]);
    return false;
}

static bool check_operators(um_builder *b)
{
    UM_LIST(const char *) lacking = {0};
    bool ok = true;
    b->places[0] = (um_block_place){.outer = -1, .nesting = 1};
    for (int block = 0; ok && block < b->description->blocks.count; block++) {
        const um_described_block *described = &b->description->blocks.at[block];
        for (int i = 0; ok && b->places[block].nesting && i < described->ops.count; i++) {
            const um_described_op *op = &described->ops.at[i];
            if (op->inputs.count + op->outputs.count + op->attrs.count > UM_MOST_OPERANDS)
                ok = um_invalid("%s: it has more than %d arguments and attributes", op->type,
                                UM_MOST_OPERANDS);
            ok = ok && (op->kind || um_can_build(op->type) || UM_PUSH(lacking, op->type)) &&
                 place_sub_block(b, op, block);
        }
    }
    if (lacking.count > 0 && (ok || um_error_status() != UM_RESOURCE_EXHAUSTED))
        ok = refuse_lacking(lacking.at, lacking.count);
    um_free(lacking.at);
    return ok;
}

/* ---- Names ---- */

static int compare_variables(const void *first, const void *second)
{
    const um_variable *a = first, *b = second;
    int order = strcmp(a->name, b->name);
    return order ? order : a->block - b->block;
}

/* Of the variables with one name and block, a weight is kept, or else one that is declared. */
static void merge_variables(um_builder *b)
{
    um_variable *at = b->variables.at;
    int kept = 0;
    if (at)
        qsort(at, (size_t)b->variables.count, sizeof *at, compare_variables);
    for (int i = 0; at && i < b->variables.count; i++) {
        if (kept == 0 || compare_variables(&at[kept - 1], &at[i]) != 0)
            at[kept++] = at[i];
        else if (!at[kept - 1].is_weight && at[i].declared)
            at[kept - 1] = at[i];
    }
    b->variables.count = kept;
}

static um_variable *find(const um_builder *b, int count, int block, const char *name)
{
    um_variable *found = NULL;
    for (; count > 0 && !found && block >= 0; block = b->places[block].outer)
        found = bsearch(&(um_variable){.name = name, .block = block}, b->variables.at,
                        (size_t)count, sizeof *found, compare_variables);
    return found;
}

um_variable *um_variable_named(const um_builder *b, const char *name)
{
    return find(b, b->variables.count, b->block, name);
}

/* Readers, scopes and the like may be persistable, but have no record in a file. */
static bool holds_data(int kind)
{
    enum { READER = 15, RAW = 17, FEED_LIST = 28 };
    return (kind < UM_VAR_FEEDS || kind > READER) && kind != RAW && kind != FEED_LIST;
}

static bool declare(um_builder *b, const um_described_var *var, int block)
{
    bool is_weight = var->persistable && holds_data(var->kind);
    if (is_weight && var->kind != UM_VAR_TENSOR)
        return um_fail(UM_UNIMPLEMENTED,
                       "umiak lacks weights such as '%s', whose VarType %d is not a dense tensor",
                       var->name, var->kind);
    return UM_PUSH(b->variables, (um_variable){var->name, var->persistable ? 0 : block, var,
                                               is_weight, .is_array = var->kind == UM_VAR_ARRAY});
}

/* A name that no block declares belongs to block 0. The first `count` variables are sorted. */
static bool declare_arguments(um_builder *b, int count, int block, const um_described_op *op)
{
    bool ok = true;
    for (int i = 0; ok && i < op->inputs.count + op->outputs.count; i++) {
        const um_argument *argument =
            i < op->inputs.count ? &op->inputs.at[i] : &op->outputs.at[i - op->inputs.count];
        ok = find(b, count, block, argument->variable) ||
             UM_PUSH(b->variables, (um_variable){.name = argument->variable});
    }
    return ok;
}

/* The outputs of an operator that runs a block only list what that block may write. */
static void note_uses(um_builder *b, const um_described_op *op)
{
    bool runs_block = um_attr_named(op, "sub_block"),
         writes_item = strcmp(op->type, "write_to_array") == 0;
    for (int i = 0; i < op->inputs.count; i++)
        um_variable_named(b, op->inputs.at[i].variable)->is_read = true;
    for (int i = 0; !runs_block && i < op->outputs.count; i++) {
        um_variable *variable = um_variable_named(b, op->outputs.at[i].variable);
        variable->is_written = true;
        variable->is_array |= writes_item && !variable->is_weight;
    }
}

bool um_survey(um_builder *b)
{
    const um_described_block *blocks = b->description->blocks.at;
    int n_blocks = b->description->blocks.count;
    bool ok = (n_blocks > 0 || um_invalid("the program has no block")) &&
              (b->places = um_alloc_zeroed((size_t)n_blocks, sizeof *b->places)) &&
              check_operators(b);
    for (int block = 0; ok && block < n_blocks; block++)
        for (int i = 0; ok && i < blocks[block].vars.count; i++)
            ok = declare(b, &blocks[block].vars.at[i], block);
    merge_variables(b);
    int n_declared = b->variables.count;
    for (int block = 0; ok && block < n_blocks; block++)
        for (int i = 0; ok && b->places[block].nesting && i < blocks[block].ops.count; i++)
            ok = declare_arguments(b, n_declared, block, &blocks[block].ops.at[i]);
    if (b->variables.count > n_declared)
        merge_variables(b);
    for (b->block = 0; ok && b->block < n_blocks; b->block++)
        for (int i = 0; b->places[b->block].nesting && i < blocks[b->block].ops.count; i++)
            note_uses(b, &blocks[b->block].ops.at[i]);
    b->block = 0;
    return ok;
}

/* ---- Values ---- */

static const um_described_var *declaration_of(const um_variable *variable)
{
    static const um_described_var array = {.dtype = UM_INT64},
                                  unknown = {.dtype = UM_FLOAT32, .shape = {1, {UM_UNKNOWN}}};
    return variable->is_array ? &array : variable->declared ? variable->declared : &unknown;
}

um_tensor *um_variable_like(const um_variable *variable)
{
    const um_described_var *var = declaration_of(variable);
    return um_declared(var->dtype, um_dims(&var->shape), var->lod_levels);
}

um_tensor *um_variable_read(um_builder *b, um_variable *variable)
{
    const um_described_var *var = declaration_of(variable);
    if (!variable->handle)
        variable->handle = um_hold(um_program_input(b->program, variable->name, var->dtype,
                                                    um_dims(&var->shape), var->lod_levels));
    return variable->handle;
}

bool um_variable_write(um_builder *b, um_variable *variable, um_tensor *value)
{
    if (!value)
        return false;
    int regions = b->program->open.count;
    if (regions == b->places[variable->block].regions) {
        UM_REPLACE(variable->handle, um_hold(value));
        return true;
    }
    if (b->program->open.at[regions - 1].rebindings.count >= UM_MOST_CARRIED)
        return um_invalid("a block writes more than %d variables from outside it", UM_MOST_CARRIED);
    return um_variable_read(b, variable) && um_rebind(variable->handle, value);
}

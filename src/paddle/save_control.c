/* Saving a plan's steps in order. Branches and loops, which lie flat there, become blocks. */
#include <string.h>

#include "graph/control.h"
#include "paddle/saving.h"

enum { STEP_SCOPES = 11 };

static um_described_block *block_at(const um_saving *s, int index)
{
    return &s->saved->description->blocks.at[index];
}

static const um_step *step_at(const um_saving *s, int at)
{
    return s->plan->steps[at].step;
}

static int partner_of(const um_saving *s, int at)
{
    return s->plan->steps[at].partner;
}

/* ---- Assignments ---- */

static const char *variable_like(um_saving *s, int block, int value)
{
    const um_saved_value *like = &s->values.at[value];
    return um_add_variable(s, block, NULL, like->is_array ? UM_VAR_ARRAY : UM_VAR_TENSOR,
                           like->tensor);
}

static bool assign(um_saving *s, const char *to, const char *from)
{
    return to && from && um_emit(s, "assign", READS("X", from), WRITES("Out", to));
}

/* An old program may hand on a variable that has no value yet. */
static bool hand_on(um_saving *s, const char *to, int value)
{
    return !s->values.at[value].tensor || assign(s, to, um_name_of(s, value));
}

/* Moves a value to a variable of its own in `block`. */
static bool move_to(um_saving *s, int block, int value)
{
    const char *name = variable_like(s, block, value);
    return hand_on(s, name, value) && (s->values.at[value].name = name);
}

/* ---- Blocks ---- */

static bool open_block(um_saving *s)
{
    um_description *description = s->saved->description;
    if (!UM_PUSH(description->blocks, (um_described_block){.parent = s->block}))
        return false;
    s->block = description->blocks.count - 1;
    return true;
}

static bool declares(const um_described_block *block, const char *name)
{
    for (int i = 0; i < block->vars.count; i++)
        if (strcmp(block->vars.at[i].name, name) == 0)
            return true;
    return false;
}

static bool lists(const um_argument *arguments, int count, const char *slot, const char *name)
{
    for (int i = 0; i < count; i++)
        if (strcmp(arguments[i].slot, slot) == 0 && strcmp(arguments[i].variable, name) == 0)
            return true;
    return false;
}

/* Tells the operator that was appended last which outer variables its block reads and writes. */
static bool list_outer_variables(um_saving *s, int inner, const char *reads)
{
    const um_described_block *block = block_at(s, inner), *outer = block_at(s, s->block);
    const um_described_op *owner = &outer->ops.at[outer->ops.count - 1];
    bool ok = true;
    for (const um_described_op *op = block->ops.at; op < block->ops.at + block->ops.count; op++) {
        for (int i = 0; ok && i < op->inputs.count; i++) {
            const char *name = op->inputs.at[i].variable;
            ok = declares(block, name) ||
                 lists(owner->inputs.at, owner->inputs.count, reads, name) ||
                 um_emit_more(s, (um_part)READS(reads, name));
        }
        for (int i = 0; ok && i < op->outputs.count; i++) {
            const char *name = op->outputs.at[i].variable;
            ok = declares(block, name) ||
                 lists(owner->outputs.at, owner->outputs.count, "Out", name) ||
                 um_emit_more(s, (um_part)WRITES("Out", name));
        }
    }
    return ok;
}

/* Ends the present block, as a branch or as a loop's body. */
static bool close_block(um_saving *s, bool is_loop, const char *condition)
{
    int inner = s->block;
    s->block = block_at(s, inner)->parent;
    const char *scopes = um_add_variable(s, s->block, NULL, STEP_SCOPES, NULL);
    if (is_loop)
        return um_emit(s, "while", READS("Condition", condition), WRITES("StepScopes", scopes),
                       INTEGER("sub_block", inner), INTEGER("is_test", true)) &&
               list_outer_variables(s, inner, "X");
    return um_emit(s, "conditional_block", READS("Cond", condition), WRITES("Scope", scopes),
                   INTEGER("sub_block", inner), INTEGER("is_scalar_condition", true)) &&
           list_outer_variables(s, inner, "Input");
}

/* The predicate of `if` or `while`, as a bool. */
static um_tensor *predicate_of(um_saving *s, int at)
{
    int value = step_at(s, at)->in[0];
    um_tensor *given = s->values.at[value].tensor;
    return given || um_name_of(s, value) ? um_as(given, UM_BOOL) : NULL;
}

/* An old program may read what a block computed after that block, which ends at `end`. */
static bool export_values(um_saving *s, int first, int last, int end)
{
    for (int at = first; at < last; at++)
        for (int k = 0; k < step_at(s, at)->n_out; k++) {
            int value = step_at(s, at)->first_out + k;
            if (s->plan->values[value].last_use > end && s->values.at[value].name &&
                !move_to(s, block_at(s, s->block)->parent, value))
                return false;
        }
    return true;
}

/* ---- Conditionals ---- */

/* Saves the steps after `start`, and moves the results to new outer variables. */
static const char **save_branch(um_saving *s, int start, const char *condition)
{
    int end = partner_of(s, start), outer = s->block;
    const um_step *last = step_at(s, end);
    const char **results =
        um_description_room(s->saved->description, (size_t)last->n_out, sizeof *results);
    bool ok = results && condition && open_block(s) && um_save_steps(s, start + 1, end);
    for (int k = 0; ok && k < last->n_out; k++)
        if (s->values.at[last->in[k]].tensor)
            ok = hand_on(s, results[k] = variable_like(s, outer, last->in[k]), last->in[k]);
    return ok && export_values(s, start + 1, end, end) && close_block(s, false, condition) ? results
                                                                                           : NULL;
}

static bool save_conditional(um_saving *s, int at)
{
    um_tensor *predicate = predicate_of(s, at);
    const char *holds = um_name_for(s, predicate),
               *fails = um_name_for(s, um_logical_not(predicate));
    const char *mask = fails ? um_name_for(s, um_cast(predicate, UM_INT32)) : NULL;
    const char **if_true = mask ? save_branch(s, at, holds) : NULL;
    const char **if_false = if_true ? save_branch(s, partner_of(s, at), fails) : NULL;
    const um_step *end = step_at(s, partner_of(s, at));
    bool ok = if_false != NULL;
    for (int k = 0; ok && k < end->n_out; k++) {
        int value = end->first_out + k;
        const char *name = if_true[k] ? if_true[k] : if_false[k];
        if (if_true[k] && if_false[k])
            ok = um_emit(s, "select_input", READS("X", if_false[k]), READS("X", if_true[k]),
                         READS("Mask", mask),
                         WRITES("Out", name = variable_like(s, s->block, value)));
        s->values.at[value].name = name;
    }
    return ok;
}

/* ---- Loops. Paddle tests a variable, so the condition is saved before the loop and again at the
 * end of its body. ---- */

/* What the condition computes for later steps is kept in `kept`, which is indexed by value. */
static bool save_condition(um_saving *s, int start, const char *condition, const char **kept)
{
    int test = partner_of(s, start);
    if (!um_save_steps(s, start + 1, test) ||
        !assign(s, condition, um_name_for(s, predicate_of(s, test))))
        return false;
    for (int at = start + 1; at < test; at++)
        for (int k = 0; k < step_at(s, at)->n_out; k++) {
            int value = step_at(s, at)->first_out + k;
            if (s->plan->values[value].last_use <= test || !s->values.at[value].name)
                continue;
            if (!(kept[value] ? hand_on(s, kept[value], value) : move_to(s, s->block, value)))
                return false;
            kept[value] = s->values.at[value].name =
                kept[value] ? kept[value] : s->values.at[value].name;
        }
    return true;
}

/* The variables may take each other's places, so all are read before any is written. */
static bool carry(um_saving *s, const um_step *repeat)
{
    const char **next =
        um_description_room(s->saved->description, (size_t)repeat->n_out, sizeof *next);
    bool ok = next != NULL;
    for (int k = 0; ok && k < repeat->n_out; k++) {
        int from = repeat->in[k];
        if (from == repeat->first_out + k || !s->values.at[from].tensor)
            continue;
        if (from >= repeat->first_out && from < repeat->first_out + repeat->n_out)
            ok = hand_on(s, next[k] = variable_like(s, s->block, from), from);
        else
            ok = (next[k] = um_name_of(s, from));
    }
    for (int k = 0; ok && k < repeat->n_out; k++)
        ok = !next[k] || assign(s, s->values.at[repeat->first_out + k].name, next[k]);
    return ok;
}

static bool save_loop(um_saving *s, int at, const char **kept)
{
    int test = partner_of(s, at), repeat = partner_of(s, test), end = partner_of(s, repeat);
    const um_step *start = step_at(s, at), *last = step_at(s, end);
    bool ok = true;
    for (int k = 0; ok && k < start->n_out; k++) {
        const char *name = variable_like(s, s->block, start->first_out + k);
        ok = (s->values.at[start->first_out + k].name = name) && hand_on(s, name, start->in[k]);
    }
    um_tensor flag = {.dtype = UM_BOOL};
    const um_tensor *predicate = s->values.at[step_at(s, test)->in[0]].tensor;
    flag.shape = predicate ? predicate->shape : flag.shape;
    const char *condition = ok ? um_add_variable(s, s->block, NULL, UM_VAR_TENSOR, &flag) : NULL;
    ok = condition && save_condition(s, at, condition, kept) && open_block(s) &&
         um_save_steps(s, test + 1, repeat) && export_values(s, test + 1, repeat, end) &&
         carry(s, step_at(s, repeat)) && save_condition(s, at, condition, kept) &&
         close_block(s, true, condition);
    for (int k = 0; ok && k < last->n_out; k++)
        if (s->values.at[last->in[k]].tensor)
            ok = (s->values.at[last->first_out + k].name = um_name_of(s, last->in[k]));
    return ok;
}

/* ---- All steps ---- */

/* Paddle's rnn includes the product that gives a recurrent step its input. */
static bool feeds_recurrent(const um_saving *s, int at)
{
    const um_step *step = step_at(s, at);
    if (strcmp(step->op->name, "linear") != 0)
        return false;
    int last = s->plan->values[step->first_out].last_use;
    if (last >= s->plan->n_steps || strcmp(step_at(s, last)->op->name, "recurrent") != 0)
        return false;
    while (at < last && !um_is_control(step_at(s, at)) && !step_at(s, at)->op->mutates)
        at++;
    return at == last;
}

static bool save_plain_step(um_saving *s, int at)
{
    const um_step *step = step_at(s, at);
    if (feeds_recurrent(s, at)) {
        s->values.at[step->first_out].name = NULL;
        s->values.at[step->first_out].put_off = step;
        return true;
    }
    if (um_save_step(s, step))
        return true;
    if (step->origin[0])
        um_error_append(" (in the op built at %s)", step->origin);
    return false;
}

bool um_save_steps(um_saving *s, int first, int end)
{
    bool ok = true;
    for (int at = first; ok && at < end; at++) {
        const um_op *op = step_at(s, at)->op;
        if (op == &um_op_if) {
            ok = save_conditional(s, at);
            at = partner_of(s, partner_of(s, at));
        } else if (op == &um_op_loop) {
            const char **kept = um_alloc_zeroed((size_t)s->plan->n_values, sizeof *kept);
            ok = kept && save_loop(s, at, kept);
            um_free(kept);
            at = partner_of(s, partner_of(s, partner_of(s, at)));
        } else {
            ok = save_plain_step(s, at);
        }
    }
    return ok;
}

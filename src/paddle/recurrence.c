/* "recurrent" runs its block for each slice along the first axis of its inputs, and stacks the
 * outputs. Inside, their names mean one slice. Each of "ex_states" is the matching one of "states"
 * from the round before, or at first that of "initial_states". */
#include <string.h>

#include "graph/array.h"
#include "graph/program_ops.h"
#include "paddle/builder.h"

/* A name in the block, and the array or the state that lies behind it. */
typedef struct {
    const char *name;
    um_variable outside;
} link;

typedef UM_LIST(link) links;

typedef struct {
    um_builder *b;
    links inputs, outputs, initial_states, ex_states, states;
    um_variable round;
} recurrence;

static bool collect(const recurrence *r, const um_argument *arguments, int count, const char *slot,
                    links *found)
{
    bool ok = true;
    for (int i = 0; ok && i < count; i++)
        ok = strcmp(arguments[i].slot, slot) != 0 ||
             UM_PUSH(*found, (link){arguments[i].variable, {.block = r->b->block}});
    return ok;
}

static void free_links(links *list)
{
    for (int i = 0; i < list->count; i++)
        um_drop(list->at[i].outside.handle);
    um_free(list->at);
}

static um_tensor *own_value(um_tensor *value)
{
    return um_apply_one(&um_op_same, &value, 1, NULL);
}

static um_tensor *value_named(um_builder *b, const char *name)
{
    return own_value(um_variable_read(b, um_variable_named(b, name)));
}

static bool prepare(recurrence *r)
{
    um_builder *b = r->b;
    bool ok = um_variable_write(b, &r->round, um_zeros(UM_NO_INTS, UM_INT64));
    for (int i = 0; ok && i < r->inputs.count; i++) {
        um_tensor *x = value_named(b, r->inputs.at[i].name);
        ok = um_variable_write(
            b, &r->inputs.at[i].outside,
            um_apply_one(&um_op_array_unstack, &x, 1, UM_ATTRS({.integer = UM_UNKNOWN})));
    }
    for (int i = 0; ok && i < r->outputs.count; i++)
        ok = um_variable_write(b, &r->outputs.at[i].outside, um_array_new());
    for (int i = 0; ok && i < r->states.count; i++)
        ok = um_variable_write(b, &r->states.at[i].outside,
                               value_named(b, r->initial_states.at[i].name));
    return ok;
}

static bool begin_round(recurrence *r, um_tensor *place)
{
    um_builder *b = r->b;
    bool ok = true;
    for (int i = 0; ok && i < r->inputs.count; i++)
        ok = um_variable_write(
            b, um_variable_named(b, r->inputs.at[i].name),
            um_array_read(r->inputs.at[i].outside.handle, place, UM_FLOAT32, UM_INTS(UM_UNKNOWN)));
    for (int i = 0; ok && i < r->states.count; i++)
        ok = um_variable_write(b, um_variable_named(b, r->ex_states.at[i].name),
                               own_value(r->states.at[i].outside.handle));
    return ok;
}

static bool end_round(recurrence *r, um_tensor *place)
{
    um_builder *b = r->b;
    bool ok = true;
    for (int i = 0; ok && i < r->outputs.count; i++) {
        um_variable *array = &r->outputs.at[i].outside;
        um_tensor *longer = NULL;
        ok = um_apply_late(&um_op_array_write,
                           UM_TENSORS(array->handle, value_named(b, r->outputs.at[i].name)),
                           UM_ATTRS({0}, {.integer = true}),
                           &(um_late){.item = -1, .source = place}, 1, &longer) &&
             um_variable_write(b, array, um_framed(longer));
    }
    for (int i = 0; ok && i < r->states.count; i++)
        ok = um_variable_write(b, &r->states.at[i].outside, value_named(b, r->states.at[i].name));
    return ok && um_variable_write(b, &r->round, um_add(r->round.handle, um_integer(1)));
}

static bool loop(recurrence *r, int block, bool reverses)
{
    um_builder *b = r->b;
    um_tensor *rounds = r->inputs.at->outside.handle; /* an array's value is its length */
    if (!um_loop_begin(b->program, NULL, NULL, 0, NULL) ||
        !um_loop_while(b->program, um_less_than(r->round.handle, rounds)))
        return false;
    um_tensor *place = reverses ? um_subtract(um_subtract(rounds, r->round.handle), um_integer(1))
                                : r->round.handle;
    int outer = b->block;
    bool ok = place && um_enter_block(b, block) && begin_round(r, place) && um_append_block(b) &&
              end_round(r, place) && um_loop_end(b->program, NULL, 0);
    b->block = outer;
    return ok;
}

static bool stack_outputs(recurrence *r)
{
    bool ok = true;
    for (int i = 0; ok && i < r->outputs.count; i++) {
        um_variable *output = um_variable_named(r->b, r->outputs.at[i].name);
        const um_tensor *like = um_variable_like(output);
        um_tensor *results[2];
        ok = like && um_apply(&um_op_array_join, &r->outputs.at[i].outside.handle, 1,
                              UM_ATTRS({0}, {.integer = true}, {.dtype = like->dtype},
                                       {.ints = um_dims(&like->shape)}, {0}),
                              results);
        if (ok)
            um_drop(results[1]);
        ok = ok && um_variable_write(r->b, output, um_framed(results[0]));
    }
    return ok;
}

bool um_build_recurrence(um_builder *b, const um_described_op *op)
{
    recurrence r = {b, .round = {.block = b->block}};
    const um_paddle_attr *block = um_attr_named(op, "sub_block");
    const um_argument *inputs = op->inputs.at;
    int count = op->inputs.count;
    bool ok = collect(&r, inputs, count, "inputs", &r.inputs) &&
              collect(&r, inputs, count, "initial_states", &r.initial_states) &&
              collect(&r, inputs, count, "ex_states", &r.ex_states) &&
              collect(&r, inputs, count, "states", &r.states) &&
              collect(&r, op->outputs.at, op->outputs.count, "outputs", &r.outputs);
    if (ok && (!block || r.inputs.count == 0 || r.states.count != r.ex_states.count ||
               r.states.count != r.initial_states.count))
        ok = um_invalid("recurrent: it needs a sub_block, an input, and a start for each state");
    ok = ok && prepare(&r) && loop(&r, (int)block->integer, um_attr_is_set(op, "reverse")) &&
         stack_outputs(&r);
    free_links(&r.inputs);
    free_links(&r.outputs);
    free_links(&r.initial_states);
    free_links(&r.ex_states);
    free_links(&r.states);
    um_drop(r.round.handle);
    return ok;
}

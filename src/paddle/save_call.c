/* Calls that can be saved: that of a loaded model, whose operators are copied, and an assertion. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "graph/control.h"
#include "paddle/saving.h"

typedef struct {
    um_callback work;
    um_description *model; /* NULL for an assertion. It holds the lists. */
    const char **names;    /* of the model's variables that the inputs are */
    um_meta *outputs;
} saveable;

static bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

/* ---- Appending ---- */

static bool run(void *context, um_tensor *const *inputs, int n_inputs, um_tensor **outputs,
                int n_outputs)
{
    const um_callback *work = &((saveable *)context)->work;
    return work->call(work->context, inputs, n_inputs, outputs, n_outputs);
}

static void release_work(um_callback work)
{
    if (work.release)
        work.release(work.context);
}

static void release(void *context)
{
    saveable *call = context;
    release_work(call->work);
    um_drop(call->model);
    um_free(call);
}

static bool append(um_program *program, saveable call, um_tensors inputs, um_tensors likes,
                   um_tensor **outputs)
{
    saveable *kept = um_alloc(sizeof *kept);
    if (!kept) {
        release_work(call.work);
        return false;
    }
    *kept = call;
    if (call.model)
        um_hold(call.model);
    return um_program_call(program, (um_callback){run, release, kept}, inputs.at, inputs.count,
                           likes.at, likes.count, outputs);
}

bool um_program_assert(um_program *program, um_callback check, um_tensor *condition)
{
    return append(program, (saveable){.work = check}, (um_tensors){&condition, 1}, (um_tensors){0},
                  NULL);
}

bool um_program_call_model(um_program *program, um_callback work, um_description *model,
                           um_named_tensors inputs, um_tensors likes, um_tensor **outputs)
{
    saveable call = {work, model,
                     um_description_room(model, (size_t)inputs.count, sizeof *call.names),
                     um_description_room(model, (size_t)likes.count, sizeof *call.outputs)};
    um_tensor **tensors = um_description_room(model, (size_t)inputs.count, sizeof(um_tensor *));
    bool ok = call.names && call.outputs && tensors;
    for (int i = 0; ok && i < inputs.count; i++) {
        tensors[i] = inputs.at[i].tensor;
        call.names[i] = um_description_text(model, inputs.at[i].name, strlen(inputs.at[i].name));
        ok = call.names[i];
    }
    for (int i = 0; ok && i < likes.count; i++)
        if ((ok = um_present(likes.at[i])))
            call.outputs[i] = (um_meta){.dtype = likes.at[i]->dtype, .shape = likes.at[i]->shape};
    if (!ok)
        release_work(work);
    return ok && append(program, call, (um_tensors){tensors, inputs.count}, likes, outputs);
}

static const saveable *saveable_of(const um_step *step)
{
    bool is_ours = step->op == &um_op_call && step->closure->callback.call == run;
    return is_ours ? step->closure->callback.context : NULL;
}

bool um_is_assertion(const um_step *step)
{
    return saveable_of(step) && !saveable_of(step)->model;
}

bool um_declare_call(um_saving *s, const um_step *step)
{
    const saveable *call = saveable_of(step);
    if (!call)
        return um_fail(UM_UNIMPLEMENTED, "a call of a function cannot be saved in a model");
    bool ok = true;
    for (int i = 0; ok && i < step->n_out; i++)
        ok = um_declare_value(s, step->first_out + i,
                              um_framed(um_tensor_symbolic(&call->outputs[i])));
    return ok;
}

/* ---- Copying a model ---- */

typedef struct {
    const char *inner, *outer;
} binding;

typedef struct {
    um_saving *s;
    const um_description *model;
    const um_call *call;
    binding *bindings; /* one for each input, sorted */
    int number;        /* that sets this copy's variables apart */
    int home, first;   /* where the model's block 0 goes, and its block 1 */
} copying;

static const char *kept(const copying *c, const char *text)
{
    return um_description_text(c->s->saved->description, text, strlen(text));
}

static int block_for(const copying *c, int inner)
{
    return inner == 0 ? c->home : c->first + inner - 1;
}

/* Loading checked only the blocks that a run can reach. */
static bool check_block(const copying *c, int64_t inner)
{
    return (inner >= 0 && inner < c->model->blocks.count) ||
           um_invalid("a loaded model has no block %" PRId64, inner);
}

static binding *binding_of(const copying *c, const char *inner)
{
    return bsearch(&inner, c->bindings, (size_t)c->call->n_in, sizeof(binding), um_compare_names);
}

static const char *private_name(const copying *c, const char *inner)
{
    char name[UM_LONGEST_NAME + 32];
    snprintf(name, sizeof name, "loaded_%d.%s", c->number, inner);
    return kept(c, name);
}

static const char *name_for(const copying *c, const char *inner)
{
    const binding *bound = binding_of(c, inner);
    return bound ? bound->outer : same(inner, UM_NO_VARIABLE) ? inner : private_name(c, inner);
}

/* The weights are the outer model's, and so are the holders of the feeds and the fetches. */
static bool copy_variables(const copying *c, const um_described_block *block)
{
    um_described_block *to = &c->s->saved->description->blocks.at[c->s->block];
    bool ok = true;
    for (int i = 0; ok && i < block->vars.count; i++) {
        um_described_var var = block->vars.at[i];
        var.checks_feed = false;
        ok = var.persistable || ((var.name = private_name(c, var.name)) && UM_PUSH(to->vars, var));
    }
    return ok;
}

/* The model may overwrite an input, so it gets a copy. */
static bool copy_feed(const copying *c, const um_described_op *op)
{
    const char *name = um_output_named(op, "Out");
    binding *bound = name ? binding_of(c, name) : NULL;
    if (!bound)
        return um_invalid("a loaded model lacks one of its inputs");
    const char *given = bound->outer;
    bound->outer = private_name(c, name);
    return um_emit(c->s, "assign", READS("X", given), WRITES("Out", bound->outer));
}

static bool copy_fetch(const copying *c, const um_described_op *op)
{
    const um_paddle_attr *column = um_attr_named(op, "col");
    const char *name = um_input_named(op, "X");
    if (!name || !column || column->integer < 0 || column->integer >= c->call->n_out)
        return um_invalid("a loaded model has an output too many");
    return um_emit(c->s, "assign", READS("X", name_for(c, name)),
                   OUT("Out", c->call->out[column->integer]));
}

static bool copy_attribute(const copying *c, um_paddle_attr attr)
{
    if (same(attr.name, "sub_block")) {
        if (!check_block(c, attr.integer))
            return false;
        attr.integer = block_for(c, (int)attr.integer);
    }
    if (same(attr.name, "is_test"))
        attr = (um_paddle_attr){attr.name, UM_PADDLE_INTEGER, .integer = true};
    return (attr.name = kept(c, attr.name)) &&
           um_emit_more(c->s, (um_part){UM_PART_ATTR, .attr = attr});
}

static bool copy_argument(const copying *c, um_part part, um_argument argument)
{
    part.count = 1;
    return (part.slot = kept(c, argument.slot)) &&
           (part.variable = name_for(c, argument.variable)) && um_emit_more(c->s, part);
}

/* Before Paddle 2.5 a single value had the shape [1], which the model's operators count on. */
static bool keep_rank(const copying *c, const um_described_block *block, const um_described_op *op)
{
    const char *result = um_output_named(op, "Out");
    if (c->model->has_0d || !result || um_attr_named(op, "sub_block"))
        return true;
    for (const um_described_var *v = block->vars.at; v < block->vars.at + block->vars.count; v++)
        if (v->kind == UM_VAR_TENSOR && v->shape.rank == 1 && v->shape.dims[0] == 1 &&
            !v->persistable && same(v->name, result))
            return um_emit(c->s, "reshape2", READS("X", name_for(c, result)),
                           WRITES("Out", name_for(c, result)), SPARE("XShape"),
                           INTS("shape", UM_INTS(-1)));
    return true;
}

static bool copy_operator(const copying *c, const um_described_block *block,
                          const um_described_op *op)
{
    if (same(op->type, "feed") || same(op->type, "fetch"))
        return same(op->type, "feed") ? copy_feed(c, op) : copy_fetch(c, op);
    if (same(op->type, "recurrent")) /* whose attributes name variables */
        return um_fail(UM_UNIMPLEMENTED, "a model with a StaticRNN cannot be saved in another");
    if (!um_emit_parts(c->s, op->type, NULL, 0))
        return false;
    const um_described_block *to = &c->s->saved->description->blocks.at[c->s->block];
    um_described_op *copy = &to->ops.at[to->ops.count - 1];
    copy->booleans = op->booleans;
    copy->wides = op->wides;
    bool ok = true;
    for (int i = 0; ok && i < op->inputs.count; i++)
        ok = copy_argument(c, (um_part){.role = UM_PART_IN}, op->inputs.at[i]);
    for (int i = 0; ok && i < op->outputs.count; i++)
        ok = copy_argument(c, (um_part){.role = UM_PART_OUT}, op->outputs.at[i]);
    for (int i = 0; ok && i < op->attrs.count; i++)
        ok = copy_attribute(c, op->attrs.at[i]);
    return ok && keep_rank(c, block, op);
}

static bool copy_blocks(const copying *c)
{
    const um_described_block *blocks = c->model->blocks.at;
    bool ok = true;
    for (int i = 1; ok && i < c->model->blocks.count; i++)
        ok = check_block(c, blocks[i].parent) &&
             UM_PUSH(c->s->saved->description->blocks,
                     (um_described_block){.parent = block_for(c, blocks[i].parent)});
    for (int i = 0; ok && i < c->model->blocks.count; i++) {
        c->s->block = block_for(c, i);
        ok = copy_variables(c, &blocks[i]);
        for (int k = 0; ok && k < blocks[i].ops.count; k++)
            ok = copy_operator(c, &blocks[i], &blocks[i].ops.at[k]);
    }
    c->s->block = c->home;
    return ok;
}

bool um_save_call(um_saving *s, const um_step *step, const um_call *call)
{
    const saveable *saved = saveable_of(step);
    if (!saved->model) { /* Paddle insists on some data to print */
        um_tensor *condition = um_reshape(call->in[0], UM_INTS(1));
        return um_emit(s, "assert", IN("Cond", condition), IN("Data", condition));
    }
    um_description *description = s->saved->description;
    binding *bindings = um_description_room(description, (size_t)call->n_in, sizeof *bindings);
    bool ok = bindings != NULL;
    for (int i = 0; ok && i < call->n_in; i++) {
        bindings[i] = (binding){saved->names[i], um_name_for(s, call->in[i])};
        ok = bindings[i].outer;
    }
    if (!ok)
        return false;
    qsort(bindings, (size_t)call->n_in, sizeof *bindings, um_compare_names);
    return copy_blocks(&(copying){s, saved->model, call, bindings, s->names++, s->block,
                                  description->blocks.count});
}

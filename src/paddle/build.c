/* A description becomes the steps of a program. */
#include <string.h>

#include "core/mode.h"
#include "graph/control.h"
#include "paddle/builder.h"

static void free_named(um_named_tensor *list, int count)
{
    for (int i = 0; i < count; i++)
        um_drop(list[i].tensor);
    um_free(list);
}

static void destroy_built(void *self)
{
    um_built *built = self;
    free_named(built->inputs.at, built->inputs.count);
    free_named(built->outputs.at, built->outputs.count);
    free_named(built->weights.at, built->weights.count);
    free_named(built->results.at, built->results.count);
    um_drop(built->description);
    um_free(built);
}

/* A blank for each feed and each fetch, which they fill by their "col". */
static bool make_columns(um_built *built)
{
    const um_described_block *block = built->description->blocks.at;
    bool ok = true;
    for (int i = 0; ok && i < block->ops.count; i++) {
        if (strcmp(block->ops.at[i].type, "feed") == 0)
            ok = UM_PUSH(built->inputs, (um_named_tensor){0});
        else if (strcmp(block->ops.at[i].type, "fetch") == 0)
            ok = UM_PUSH(built->outputs, (um_named_tensor){0});
    }
    return ok;
}

/* One that the program writes starts from a value of its own, which views may then outlive. */
static bool add_weight(um_builder *b, um_variable *variable, int n_older)
{
    const um_described_var *var = variable->declared;
    um_tensor *weight = um_program_unseen_variable(b->program, n_older, var->name, var->dtype,
                                                   um_dims(&var->shape));
    if (!weight || !UM_PUSH(b->built->weights, (um_named_tensor){var->name, weight}))
        return false;
    um_hold(weight);
    weight->is.requires_grad =
        um_kind_of(var->dtype) >= UM_KIND_REAL && !var->stop_gradient && !variable->is_written;
    variable->handle = !variable->is_written ? um_snapshot(weight)
                       : b->is_testing       ? um_hold(um_apply_one(&um_op_same, &weight, 1, NULL))
                                             : um_hold(um_clone(weight));
    return variable->handle != NULL;
}

static bool add_weights(um_builder *b)
{
    int n_older = b->program->shared.count;
    bool ok = true;
    for (int i = 0; ok && i < b->variables.count; i++)
        ok = !b->variables.at[i].is_weight || add_weight(b, &b->variables.at[i], n_older);
    return ok;
}

/* Stores the weights that were written, unless it is testing, and lists the other variables. */
static bool finish(um_builder *b)
{
    const um_named_tensor *weight = b->built->weights.at;
    bool ok = true;
    for (int i = 0; ok && i < b->variables.count; i++) {
        const um_variable *variable = &b->variables.at[i];
        if (variable->is_weight) {
            ok = b->is_testing || !variable->is_written ||
                 um_program_assign(weight->tensor, variable->handle);
            weight++;
        } else if (variable->block == 0 && variable->handle) {
            ok = UM_PUSH(b->built->results, (um_named_tensor){variable->name, variable->handle}) &&
                 um_hold(variable->handle);
        }
    }
    return ok;
}

um_built *um_build(um_description *description, um_program *program, bool is_testing)
{
    um_built *built =
        um_present(description) && um_present(program) ? um_alloc_zeroed(1, sizeof *built) : NULL;
    if (!built)
        return NULL;
    um_object_init(&built->object, destroy_built);
    built->description = um_hold(description);
    um_builder b = {built, description, program, .is_testing = is_testing};
    int regions = program->open.count;
    um_frame frame = um_frame_open();
    um_mode before = um_mode_switch((um_mode){.building = program});
    bool ok = um_survey(&b) && make_columns(built) && add_weights(&b) && um_enter_block(&b, 0) &&
              um_append_block(&b) && finish(&b);
    while (program->open.count > regions)
        um_region_abandon(program);
    um_mode_switch(before);
    um_frame_close(frame);
    for (int i = 0; i < b.variables.count; i++)
        um_drop(b.variables.at[i].handle);
    um_free(b.variables.at);
    um_free(b.places);
    if (!ok)
        UM_REPLACE(built, NULL);
    return built;
}

/* What the building of conditionals and of loops shares. */
#include "graph/control.h"

bool um_region_open(um_program *program, const um_op *op, um_tensor *const *inputs, int count)
{
    int id = ++program->regions;
    um_call call = {.op = op, .in = inputs, .n_in = count, .attr = UM_ATTRS({.integer = id})};
    if (!um_program_append(program, &call, NULL, 0))
        return false;
    um_open_region region = {.is_loop = op == &um_op_loop,
                             .first_step = program->steps.count - 1,
                             .first_value = program->values.count,
                             .id = id,
                             .region = id};
    if (UM_PUSH(program->open, region))
        return true;
    um_drop(program->steps.at[--program->steps.count]);
    return false;
}

um_open_region *um_region_innermost(um_program *program, bool is_loop)
{
    if (!um_present(program))
        return NULL;
    int count = program->open.count;
    if (count > 0 && program->open.at[count - 1].is_loop == is_loop)
        return &program->open.at[count - 1];
    um_error_set(UM_INVALID_ARGUMENT, "%s: none is open%s", is_loop ? "while_loop" : "cond",
                 count > 0 ? " at this depth" : "");
    return NULL;
}

void um_region_restore_handles(um_open_region *region)
{
    for (int i = 0; i < region->rebindings.count; i++) {
        um_rebinding *rebinding = &region->rebindings.at[i];
        um_point_at(rebinding->handle, rebinding->before);
        rebinding->handle->is.rewrites++;
    }
}

bool um_rebinding_mark_middle(um_rebinding *rebinding)
{
    um_tensor *snapshot = um_snapshot(rebinding->handle);
    if (snapshot)
        UM_REPLACE(rebinding->at_middle, snapshot);
    return snapshot != NULL;
}

um_tensor *um_like_either(const um_tensor *earlier, const um_tensor *later)
{
    um_meta meta = um_meta_of(later);
    if (earlier->dtype == later->dtype && earlier->shape.rank == later->shape.rank) {
        for (int axis = 0; axis < meta.shape.rank; axis++)
            if (meta.shape.dims[axis] != earlier->shape.dims[axis])
                meta.shape.dims[axis] = UM_UNKNOWN;
        meta.lod = earlier->is.lod ? earlier->is.lod : meta.lod;
    }
    um_tensor *either = um_framed(um_tensor_symbolic(&meta));
    if (either)
        either->is.requires_grad = earlier->is.requires_grad || later->is.requires_grad;
    return either;
}

bool um_program_loosen(um_program *program)
{
    if (!um_present(program))
        return false;
    if (program->open.count == 0)
        return um_invalid("no conditional or loop is being built");
    program->open.at[program->open.count - 1].is_loose = true;
    return true;
}

void um_region_close(um_program *program)
{
    um_open_region closed = program->open.at[program->open.count - 1];
    um_program_pop_region(program);
    for (int i = closed.first_value; closed.is_loose && i < program->values.count; i++) {
        um_value *value = &program->values.at[i];
        if (!value->is_replay && (value->region == closed.id || value->region == closed.region))
            value->region = um_current_region(program);
    }
    um_program_changed(program);
}

void um_region_abandon(um_program *program)
{
    if (!program || program->open.count == 0)
        return;
    um_open_region *region = &program->open.at[program->open.count - 1];
    um_region_restore_handles(region);
    while (program->steps.count > region->first_step)
        um_drop(program->steps.at[--program->steps.count]);
    um_program_pop_region(program);
}

bool um_check_predicate(const um_tensor *predicate, const char *construct)
{
    return um_present(predicate) &&
           (um_dims_agree(predicate->numel, 1) ||
            um_invalid("%s: the predicate must have one element, not the shape %s", construct,
                       UM_SHAPE_TEXT(predicate->shape)));
}

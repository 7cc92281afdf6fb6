#include "core/program.h"

#include <string.h>

#include "core/mode.h"
#include "core/tape.h"
#include "core/view.h"

static void (*describe_origin)(char *text, size_t size);

void um_set_origin_hook(void (*describe)(char *text, size_t size))
{
    describe_origin = describe;
}

void um_program_changed(um_program *program)
{
    for (int i = 0; i < UM_COUNT(program->plans) && program->plans[i]; i++)
        UM_REPLACE(program->plans[i], NULL);
}

void um_forget_rebinding(um_rebinding *rebinding)
{
    um_drop(rebinding->handle);
    um_drop(rebinding->before);
    um_drop(rebinding->at_middle);
}

void um_program_pop_region(um_program *program)
{
    um_open_region *region = &program->open.at[--program->open.count];
    for (int i = 0; i < region->true_results.count; i++)
        um_drop(region->true_results.at[i]);
    for (int i = 0; i < region->rebindings.count; i++)
        um_forget_rebinding(&region->rebindings.at[i]);
    um_free(region->true_results.at);
    um_free(region->rebindings.at);
}

static void destroy_program(void *self)
{
    um_program *program = self;
    um_program_changed(program);
    while (program->open.count > 0)
        um_program_pop_region(program);
    for (int i = 0; i < program->values.count; i++) {
        um_free(program->values.at[i].name);
        um_drop(program->values.at[i].captured);
    }
    for (int i = 0; i < program->steps.count; i++)
        um_drop(program->steps.at[i]);
    um_free(program->values.at);
    um_free(program->steps.at);
    um_free(program->shared.at);
    um_free(program->open.at);
    um_drop(program->original);
    pthread_mutex_destroy(&program->plans_lock);
    um_free(program);
}

um_program *um_program_new(void)
{
    um_program *program = um_alloc_zeroed(1, sizeof *program);
    if (program) {
        um_object_init(&program->object, destroy_program);
        pthread_mutex_init(&program->plans_lock, NULL);
    }
    return program;
}

void um_program_release(um_program *program)
{
    um_drop(program);
}

static bool is_shared(const um_value *value)
{
    return value->kind == UM_VALUE_VARIABLE || (value->captured && !value->captured->is.weak);
}

/* Copies the name and holds the captured tensor. */
static bool add_value(um_program *program, um_value value)
{
    if (value.name && !(value.name = um_copy_string(value.name)))
        return false;
    if (!UM_PUSH(program->values, value)) {
        um_free(value.name);
        return false;
    }
    um_hold(value.captured);
    return !is_shared(&value) || UM_PUSH(program->shared, program->values.count - 1);
}

static bool find_among(um_program *program, int n_shared, um_value value, int *index)
{
    for (int i = 0; is_shared(&value) && i < n_shared; i++) {
        const um_value *known = &program->values.at[ *index = program->shared.at[i]];
        if (value.captured ? known->captured == value.captured
                           : known->name && strcmp(known->name, value.name) == 0)
            return true;
    }
    *index = program->values.count;
    return add_value(program, value);
}

static bool find_or_add(um_program *program, um_value value, int *index)
{
    return find_among(program, program->shared.count, value, index);
}

static void destroy_step(void *self)
{
    um_step *step = self;
    um_drop(step->closure);
    um_free(step);
}

/* One allocation holds the step and all that it points at. */
static um_step *step_built_at(const char *origin, const um_op *op, const um_attr *attrs, int n_in,
                              int n_late, int n_out)
{
    size_t late_at = (size_t)um_round_up(
        (int64_t)(sizeof(um_step) + (size_t)(n_in + n_late) * sizeof(int)), _Alignof(um_attr));
    size_t attrs_at = late_at + (size_t)n_late * sizeof(um_late);
    size_t origin_at = attrs_at + um_attrs_size(op, attrs), origin_size = strlen(origin) + 1;
    char *space = um_alloc(origin_at + origin_size);
    if (!space)
        return NULL;
    um_step *step = (um_step *)space;
    *step = (um_step){.op = op,
                      .attr = um_attrs_copy(op, attrs, space + attrs_at),
                      .late = (um_late *)(space + late_at),
                      .origin = memcpy(space + origin_at, origin, origin_size),
                      .n_in = n_in,
                      .n_late = n_late,
                      .n_out = n_out};
    um_object_init(&step->object, destroy_step);
    return step;
}

um_step *um_step_new(const um_op *op, const um_attr *attrs, int n_in, int n_late, int n_out)
{
    char origin[256] = "";
    if (describe_origin)
        describe_origin(origin, sizeof origin);
    return step_built_at(origin, op, attrs, n_in, n_late, n_out);
}

/* A reference to the step, or to a copy of it whose "training" attribute is off. */
static um_step *step_for_testing(um_step *step)
{
    int attr = 0, count = um_attr_count(step->op);
    while (attr < count && strcmp(step->op->attrs[attr].name, "training") != 0)
        attr++;
    if (attr == count)
        return um_hold(step);
    um_step *copy =
        step_built_at(step->origin, step->op, step->attr, step->n_in, step->n_late, step->n_out);
    if (copy) {
        memcpy(copy->in, step->in, (size_t)(step->n_in + step->n_late) * sizeof(int));
        memcpy(copy->late, step->late, (size_t)step->n_late * sizeof(um_late));
        copy->first_out = step->first_out;
        ((um_attr *)copy->attr)[attr].integer = false;
    }
    return copy;
}

um_program *um_program_clone(um_program *program, bool for_test)
{
    if (!um_present(program) ||
        (program->open.count > 0 &&
         !um_invalid("clone: a conditional or a loop is still being built")))
        return NULL;
    um_program *clone = um_program_new();
    if (!clone)
        return NULL;
    clone->original = um_hold(program);
    clone->inherited = program->values.count;
    clone->regions = program->regions;
    bool ok = true;
    for (int i = 0; ok && i < program->values.count; i++)
        ok = add_value(clone, program->values.at[i]);
    for (int i = 0; ok && i < program->steps.count; i++) {
        um_step *step = program->steps.at[i];
        if (for_test && step->op->trains)
            continue;
        step = for_test ? step_for_testing(step) : um_hold(step);
        if (!(ok = step && UM_PUSH(clone->steps, step)))
            um_drop(step);
    }
    if (!ok)
        UM_REPLACE(clone, NULL);
    return clone;
}

static um_tensor *declare(um_program *program, int n_shared, um_value value, um_dtype dtype,
                          um_ints shape, int lod_levels)
{
    um_meta meta = {.dtype = dtype};
    if (!um_present(program) || !um_present(value.name))
        return NULL;
    um_tensor *tensor = NULL;
    if (um_check_dtype(dtype) && um_shape_from(&meta.shape, shape, true) &&
        um_lod_unknown(&meta.lod, lod_levels))
        tensor = um_framed(um_tensor_symbolic(&meta));
    um_drop(meta.lod);
    if (!tensor || !find_among(program, n_shared, value, &tensor->is.index)) {
        um_error_prefix(value.name);
        return NULL;
    }
    tensor->is.program = um_hold(program);
    return tensor;
}

um_tensor *um_program_input(um_program *program, const char *name, um_dtype dtype, um_ints shape,
                            int lod_levels)
{
    um_value value = {.kind = UM_VALUE_INPUT, .name = (char *)name};
    return declare(program, 0, value, dtype, shape, lod_levels);
}

um_tensor *um_program_unseen_variable(um_program *program, int n_older, const char *name,
                                      um_dtype dtype, um_ints shape)
{
    um_value value = {.kind = UM_VALUE_VARIABLE, .name = (char *)name};
    return declare(program, n_older, value, dtype, shape, 0);
}

um_tensor *um_program_variable(um_program *program, const char *name, um_dtype dtype, um_ints shape)
{
    return um_program_unseen_variable(program, program ? program->shared.count : 0, name, dtype,
                                      shape);
}

static bool region_is_open(const um_program *program, int region)
{
    for (int i = 0; i < program->open.count; i++)
        if (program->open.at[i].region == region)
            return true;
    return region == 0;
}

bool um_value_is_visible(const um_tensor *tensor)
{
    return region_is_open(tensor->is.program, um_value_of(tensor)->region);
}

/* Whether the tensor's value has the same number in `program`, which may be a clone. */
static bool has_value(const um_program *program, const um_tensor *tensor)
{
    for (; program != tensor->is.program; program = program->original)
        if (!program->original || tensor->is.index >= program->inherited)
            return false;
    return true;
}

um_program *um_program_for(um_tensor *const *tensors, int count)
{
    um_program *program = um_thread_mode.building;
    for (int i = 0; i < count; i++) {
        const um_tensor *tensor = tensors[i];
        if (tensor->is.program && (!program || (!has_value(program, tensor) &&
                                                um_value_of(tensor)->kind != UM_VALUE_VARIABLE)))
            program = tensor->is.program;
    }
    return program;
}

/* A later step of a loop may write to the view's root, and the next round must then see that. */
static bool note_view_in_loops(um_program *program, um_tensor *view)
{
    for (int i = 0; i < program->open.count; i++) {
        um_open_region *region = &program->open.at[i];
        if (region->is_loop && view->is.index < region->first_value &&
            !um_note_rebinding(region, view))
            return false;
    }
    return true;
}

bool um_value_in(um_program *program, um_tensor *tensor, int *value)
{
    if (!um_present(tensor) || !um_refresh(tensor))
        return false;
    if (!tensor->is.program)
        return find_or_add(program, (um_value){.kind = UM_VALUE_CAPTURED, .captured = tensor},
                           value);
    if (!has_value(program, tensor))
        return um_value_of(tensor)->kind == UM_VALUE_VARIABLE
                   ? find_or_add(program, *um_value_of(tensor), value)
                   : um_invalid("a tensor of shape %s belongs to another program",
                                UM_SHAPE_TEXT(tensor->shape));
    *value = tensor->is.index;
    if (!region_is_open(program, program->values.at[*value].region))
        return um_invalid("a tensor made in a branch of cond or in a loop is used outside it; "
                          "return it instead");
    return !tensor->is.view || note_view_in_loops(program, tensor);
}

bool um_program_add_result(um_program *program, um_tensor *tensor)
{
    um_value value = {.region = um_current_region(program),
                      .stops_gradient = um_thread_mode.no_grad};
    if (!add_value(program, value))
        return false;
    tensor->is.program = um_hold(program);
    tensor->is.index = program->values.count - 1;
    return true;
}

bool um_program_append(um_program *program, const um_call *call, const um_late *late, int n_late)
{
    if (!program)
        program = um_program_for(call->in, call->n_in);
    for (int i = 0; !program && i < n_late; i++)
        program = late[i].source->is.program;
    um_step *step = um_step_new(call->op, call->attr, call->n_in, n_late, call->n_out);
    bool ok = step && um_present(program);
    for (int i = 0; ok && i < call->n_in; i++)
        ok = um_value_in(program, call->in[i], &step->in[i]);
    for (int i = 0; ok && i < n_late; i++) {
        step->late[i] = (um_late){.attr = late[i].attr, .item = late[i].item};
        ok = um_value_in(program, late[i].source, &step->in[call->n_in + i]);
    }
    if (ok)
        step->first_out = program->values.count;
    for (int i = 0; ok && i < call->n_out; i++) {
        ok = um_program_add_result(program, call->out[i]);
        call->out[i]->is.requires_grad = !um_thread_mode.no_grad && um_call_wants_grad(call);
    }
    if (ok && UM_PUSH(program->steps, step)) {
        um_program_changed(program);
        return true;
    }
    um_drop(step);
    return false;
}

void um_point_at(um_tensor *handle, const um_tensor *value)
{
    UM_REPLACE(handle->is.program, um_hold(value->is.program));
    UM_REPLACE(handle->is.lod, um_hold(value->is.lod));
    handle->dtype = value->dtype;
    handle->shape = value->shape;
    handle->layout = value->layout;
    handle->numel = value->numel;
    handle->is.index = value->is.index;
    handle->is.requires_grad = value->is.requires_grad;
}

um_tensor *um_snapshot(const um_tensor *tensor)
{
    um_meta meta = um_meta_of(tensor);
    um_tensor *snapshot = um_tensor_symbolic(&meta);
    if (snapshot)
        um_point_at(snapshot, tensor);
    return snapshot;
}

bool um_note_rebinding(um_open_region *region, um_tensor *handle)
{
    for (int i = 0; i < region->rebindings.count; i++)
        if (region->rebindings.at[i].handle == handle)
            return true;
    um_tensor *before = um_snapshot(handle);
    um_rebinding rebinding = {um_hold(handle), before, .at_middle = um_hold(before)};
    if (before && UM_PUSH(region->rebindings, rebinding))
        return true;
    um_forget_rebinding(&rebinding);
    return false;
}

static bool compose_same(const um_call *call, um_tensor **result)
{
    return (*result = call->in[0]);
}

UM_OP(same, .inputs = 1, .compose = compose_same);

bool um_rebind(um_tensor *handle, const um_tensor *value)
{
    um_program *program = value->is.program;
    /* A loop tells its reads of a handle by their value, so two handles must not share one. */
    if (!um_refs_unique(&value->object.refs) &&
        !(value = um_apply_one(&um_op_same, UM_TENSORS((um_tensor *)value), NULL)))
        return false;
    if (program->open.count > 0 && um_value_of(handle)->region != um_current_region(program) &&
        !um_note_rebinding(&program->open.at[program->open.count - 1], handle))
        return false;
    um_point_at(handle, value);
    handle->is.rewrites++;
    return true;
}

/* Building conditionals. */
#include "core/mode.h"
#include "core/view.h"
#include "graph/control.h"

UM_OP(if, .attrs = {{"cond", UM_ATTR_INTEGER}});
UM_OP(else, .attrs = {{"cond", UM_ATTR_INTEGER}});
UM_OP(end_if, .attrs = {{"cond", UM_ATTR_INTEGER}});

bool um_cond_begin(um_program *program, um_tensor *predicate)
{
    return um_present(program) && um_check_predicate(predicate, "cond") &&
           um_region_open(program, &um_op_if, &predicate, 1);
}

/* A handle that stays on the present value of `tensor`, whatever becomes of that. */
static um_tensor *snapshot(um_program *program, um_tensor *tensor)
{
    int value;
    if (!um_value_in(program, tensor, &value))
        return NULL;
    um_meta meta = um_meta_of(tensor);
    um_tensor *handle = um_tensor_symbolic(&meta);
    if (handle) {
        handle->is.program = um_hold(program);
        handle->is.index = value;
        handle->is.requires_grad = tensor->is.requires_grad;
    }
    return handle;
}

bool um_cond_else(um_program *program, um_tensor *const *results, int count)
{
    um_open_region *cond = um_region_innermost(program, false);
    if (!cond || !um_list_present(results, count))
        return false;
    if (cond->middle_step)
        return um_invalid("cond: it has a false branch already");
    for (int i = 0; i < count; i++) {
        um_tensor *result = snapshot(program, results[i]);
        if (!result || !UM_PUSH(cond->true_results, result)) {
            um_drop(result);
            return false;
        }
    }
    for (int i = 0; i < cond->rebindings.count; i++)
        if (!um_rebinding_mark_middle(&cond->rebindings.at[i]))
            return false;
    /* The step itself is made at the end, when its outputs are known. */
    if (!UM_PUSH(program->steps, NULL))
        return false;
    um_region_restore_handles(cond);
    cond->middle_step = program->steps.count - 1;
    cond->region = ++program->regions;
    return true;
}

void um_cond_abandon(um_program *program)
{
    um_region_abandon(program);
}

static bool check_alike(const um_tensor *a, const um_tensor *b)
{
    return (a->dtype == b->dtype && a->shape.rank == b->shape.rank) ||
           um_invalid("cond: one branch gives %s %s and the other %s %s", um_dtype_name(a->dtype),
                      UM_SHAPE_TEXT(a->shape), um_dtype_name(b->dtype), UM_SHAPE_TEXT(b->shape));
}

/* Fills the inputs of the two steps that end the branches, and makes their outputs: the results,
 * then the handles that a branch wrote to. */
static bool join(um_program *program, um_tensor *const *results, um_step *ends[2],
                 um_tensor **merged)
{
    const um_open_region *cond = um_region_innermost(program, false);
    int count = cond->true_results.count;
    for (int i = 0; i < ends[0]->n_out; i++) {
        const um_rebinding *written = i < count ? NULL : &cond->rebindings.at[i - count];
        um_tensor *if_false = written ? written->handle : results[i];
        const um_tensor *if_true = written ? written->at_middle : cond->true_results.at[i];
        bool only_if_true = written && if_false->is.index == written->before->is.index;
        ends[0]->in[i] = if_true->is.index;
        if (!um_value_in(program, if_false, &ends[1]->in[i]) ||
            !(written || cond->is_loose || check_alike(if_true, if_false)) ||
            !(merged[i] = only_if_true ? um_like_either(if_false, if_true)
                                       : um_like_either(if_true, if_false)))
            return false;
    }
    ends[0]->first_out = ends[1]->first_out = program->values.count;
    bool ok = true;
    program->open.count--; /* they belong to the enclosing region */
    for (int i = 0; ok && i < ends[0]->n_out; i++)
        ok = um_program_add_result(program, merged[i]);
    program->open.count++;
    return ok;
}

static bool close_cond(um_program *program, um_step *ends[2], um_tensor *const *merged)
{
    um_open_region *cond = um_region_innermost(program, false);
    if (!UM_PUSH(program->steps, ends[1]))
        return false;
    um_hold(ends[1]);
    program->steps.at[cond->middle_step] = um_hold(ends[0]);
    um_region_restore_handles(cond);
    bool ok = true;
    program->open.count--; /* an enclosing region must learn of the writes in turn */
    for (int i = 0; ok && i < cond->rebindings.count; i++)
        ok = um_rebind(cond->rebindings.at[i].handle, merged[cond->true_results.count + i]);
    program->open.count++;
    if (ok)
        um_region_close(program);
    return ok;
}

bool um_cond_end(um_program *program, um_tensor *const *results, int count, um_tensor **outputs)
{
    const um_open_region *cond = um_region_innermost(program, false);
    if (!cond || !um_list_present(results, count) || !um_list_present(outputs, count))
        return false;
    if (!cond->middle_step)
        return um_invalid("cond: it has no false branch yet");
    if (count != cond->true_results.count)
        return um_invalid("cond: the true branch gives %d results and the false branch %d",
                          cond->true_results.count, count);
    int total = count + cond->rebindings.count;
    const um_attr *attrs = UM_ATTRS({.integer = cond->id});
    um_step *ends[2] = {um_step_new(&um_op_else, attrs, total, 0, total),
                        um_step_new(&um_op_end_if, attrs, total, 0, total)};
    um_tensor **merged = um_alloc_zeroed((size_t)total, sizeof(um_tensor *));
    bool ok = ends[0] && ends[1] && merged && join(program, results, ends, merged) &&
              close_cond(program, ends, merged);
    for (int i = 0; ok && i < count; i++)
        outputs[i] = merged[i];
    um_drop(ends[0]);
    um_drop(ends[1]);
    um_free(merged);
    return ok;
}

/* The one path that every op takes, in eager and in static mode. */
#include "core/apply.h"

#include "core/autocast.h"
#include "core/mode.h"
#include "core/placement.h"
#include "core/program.h"
#include "core/tape.h"
#include "core/timing.h"
#include "core/view.h"
#include "umiak/ops.h"

static bool check_signature(const um_call *call)
{
    const um_op *op = call->op;
    if (call->n_in < op->inputs || call->n_in > um_most(op->inputs, op->most_inputs))
        return um_invalid("it takes %d%s inputs, not %d", op->inputs,
                          op->most_inputs ? " or more" : "", call->n_in);
    for (int i = 0; i < UM_MAX_ATTRS && op->attrs[i].name; i++) {
        if (op->attrs[i].kind == UM_ATTR_DTYPE && !um_check_dtype(call->attr[i].dtype))
            return false;
        if (op->attrs[i].kind == UM_ATTR_INTS &&
            !um_list_present(call->attr[i].ints.at, call->attr[i].ints.count))
            return false;
    }
    return true;
}

/* A LoD is passed on only while it still fits the rows. */
static bool infer(um_call *call)
{
    if (!call->op->infer(call))
        return false;
    for (um_meta *meta = call->meta; meta < call->meta + call->n_out; meta++) {
        const um_lod *lod = meta->lod;
        if (lod &&
            (meta->shape.rank == 0 ||
             (lod->count >= 0 && !um_dims_agree(lod->offsets[lod->count], *meta->shape.dims))))
            meta->lod = NULL;
    }
    return true;
}

/* The results get headers of their own, which take over their history. */
static bool run_composition(um_call *call, um_mode mode)
{
    um_frame frame = um_frame_open();
    um_mode before = um_mode_switch(mode);
    bool ok = call->op->compose(call, call->out);
    um_mode_switch(before);
    for (int i = 0; i < call->n_out; i++) {
        um_tensor *result = ok ? call->out[i] : NULL;
        if (result && um_thread_device && um_device_of(result) != um_thread_device &&
            !result->is.requires_grad && !call->op->places)
            result = um_moved(result, um_thread_device); /* a table that the host worked out */
        call->out[i] = result ? um_tensor_alias(result) : NULL;
        ok = call->out[i] != NULL;
        if (!ok)
            continue;
        if (call->op->infer)
            UM_REPLACE(call->out[i]->is.lod, um_hold(call->meta[i].lod));
        if (!mode.no_grad) {
            um_tape_adopt(call->out[i], result);
            call->out[i]->is.view = um_hold(result->is.view);
        }
    }
    um_frame_close(frame);
    return ok;
}

static bool make_symbolic_outputs(um_call *call)
{
    if (!call->op->infer)
        return run_composition(call, (um_mode){.no_grad = true, .shapes_only = true});
    bool ok = infer(call);
    for (int i = 0; ok && i < call->n_out; i++)
        ok = (call->out[i] = um_tensor_symbolic(&call->meta[i])) != NULL;
    return ok;
}

bool um_allocate_output(const um_call *call, int output, int axis, int64_t dim)
{
    call->meta[output].shape.dims[axis] = dim;
    return (call->out[output] = um_tensor_new(um_thread_device, &call->meta[output])) != NULL;
}

/* A kernel may use other ops on its operands. */
static bool launch(um_kernel *kernel, const um_call *call)
{
    if (!um_instruction_set())
        return false;
    um_frame frame = um_frame_open();
    um_mode before = um_mode_switch(UM_UNRECORDED);
    um_debt *debt = um_thread_debt;
    bool ok = (debt && debt->offer(debt, call, before.defers)) || kernel(call);
    um_mode_switch(before);
    um_frame_close(frame);
    return ok;
}

static bool run_kernel(um_kernel *kernel, um_call *call)
{
    bool has_work = call->n_out == 0 || call->op->checks_values;
    for (int i = 0; i < call->n_out; i++) {
        const um_meta *meta = &call->meta[i];
        bool sized = true;
        for (int axis = 0; axis < meta->shape.rank; axis++)
            sized = sized && meta->shape.dims[axis] >= 0;
        if (sized && !(call->out[i] = um_tensor_new(um_thread_device, meta)))
            return false;
        has_work = has_work || !sized || call->out[i]->numel > 0;
    }
    if (has_work && !launch(kernel, call))
        return false;
    for (int i = 0; call->op->mutates && i < call->n_in; i++)
        if (call->op->mutates & UM_IN(i))
            um_note_write(call->in[i], call->op->name);
    return true;
}

static bool run_view(um_call *call, bool records)
{
    um_tensor *base = call->in[0];
    if (call->copies) {
        um_frame frame = um_frame_open();
        um_mode before = um_mode_switch(UM_UNRECORDED);
        um_tensor *copy = um_clone(base);
        um_mode_switch(before);
        call->layout->offset = 0;
        um_row_major(call->layout, &call->meta->shape);
        call->out[0] = copy ? um_tensor_view(copy, call->meta, call->layout) : NULL;
        um_frame_close(frame);
        return call->out[0] != NULL;
    }
    call->out[0] = um_tensor_view(base, call->meta, call->layout);
    return call->out[0] && (!records || um_view_record(call));
}

static bool run_here(um_call *call, bool tape_on)
{
    const um_op *op = call->op;
    bool records = tape_on && um_call_wants_grad(call);
    if (op->infer && !infer(call))
        return false;
    if (!op->infer || (records && !op->vjp))
        return run_composition(call, (um_mode){.no_grad = !tape_on});
    um_kernel *kernel = op->view ? NULL : um_kernel_for(op, um_thread_device);
    bool ok = op->view      ? run_view(call, tape_on)
              : kernel      ? run_kernel(kernel, call)
              : op->compose ? run_composition(call, UM_UNRECORDED)
                            : run_kernel(um_run_on_host, call);
    return ok && (!records || um_tape_record(call));
}

static bool report(const um_call *call, double start)
{
    return start == 0 ||
           um_report_timing((um_timing){UM_TIMED_OP, call->op->name, call->in, call->out,
                                        call->n_in, call->n_out, .start = start});
}

/* Whatever the op makes on the way goes to its device too. */
static bool run(um_call *call, bool tape_on)
{
    const um_device *device = um_place_call(call);
    const um_device *before = um_device_switch(device);
    double start = um_timing_start();
    bool ok = device && run_here(call, tape_on) && report(call, start);
    um_device_switch(before);
    return ok;
}

/* For inputs that are row-sparse, or that roam. */
static bool run_with_special_inputs(um_call *call, bool tape_on)
{
    UM_SCRATCH(um_tensor *, inputs, call->n_in);
    um_frame frame = um_frame_open();
    bool ok = inputs != NULL;
    for (int i = 0; ok && i < call->n_in; i++) {
        um_tensor *input = call->in[i];
        if (input->is.rows && call->op->mutates & UM_IN(i))
            ok = um_fail(UM_UNIMPLEMENTED, "a row-sparse gradient cannot be written in place");
        else
            ok = (inputs[i] = call->op->sparse & UM_IN(i) ? input : um_to_dense(input)) != NULL;
    }
    um_call dense = *call;
    dense.in = inputs;
    if (ok && call->op->view)
        *dense.layout = inputs[0]->layout;
    ok = ok && um_fetch_strays(&dense, inputs) && run(&dense, tape_on);
    if (ok)
        um_pass_on_roaming(call);
    um_frame_close(frame);
    um_free(inputs_heap);
    return ok;
}

static bool dispatch(um_call *call, const um_late *late, int n_late);

static bool dispatch_cast(um_call call, const um_late *late, int n_late)
{
    UM_SCRATCH(um_tensor *, inputs, call.n_in);
    um_frame frame = um_frame_open();
    um_autocast *policy = um_autocast_use(NULL);
    bool ok = inputs && um_autocast_inputs(policy, call.op, call.in, call.n_in, inputs);
    call.in = inputs;
    ok = ok && dispatch(&call, late, n_late);
    um_autocast_use(policy);
    um_frame_close(frame);
    um_free(inputs_heap);
    return ok;
}

static bool dispatch(um_call *call, const um_late *late, int n_late)
{
    um_mode mode = um_thread_mode;
    if (mode.autocast)
        return dispatch_cast(*call, late, n_late);
    bool special = false;
    for (int i = 0; i < call->n_in; i++) {
        if (!um_refresh(call->in[i]))
            return false;
        call->symbolic |= um_is_symbolic(call->in[i]);
        special |= call->in[i]->is.rows || (um_roams(call->in[i]) && !um_thread_device);
    }
    if (call->op->view)
        *call->layout = call->in[0]->layout;
    call->symbolic |= mode.building || mode.shapes_only;
    if (!call->symbolic)
        return special ? run_with_special_inputs(call, !mode.no_grad) : run(call, !mode.no_grad);
    if (!make_symbolic_outputs(call))
        return false;
    if (mode.shapes_only)
        return true;
    bool is_view = call->op->view && n_late == 0 && !call->copies;
    if (is_view)
        call->out[0]->layout = *call->layout;
    return um_program_append(NULL, call, late, n_late) && (!is_view || um_view_record(call));
}

static bool all_present(const um_op *op, um_tensor *const *inputs, int count, const um_attr *attrs)
{
    bool ok = um_present(op) && (count < 1 || um_present(inputs)) &&
              (!op->attrs[0].name || um_present(attrs));
    for (int i = 0; ok && i < count; i++)
        ok = um_present(inputs[i]);
    return ok;
}

static bool apply(const um_op *op, um_tensor *const *inputs, int n_inputs, const um_attr *attrs,
                  const um_late *late, int n_late, um_tensor **outputs)
{
    int n_out = op && (attrs || op->extra_outputs != UM_MANY) ? um_op_outputs(op, attrs) : 0;
    if (!um_list_present(outputs, n_out))
        return false;
    for (int i = 0; i < n_out; i++)
        outputs[i] = NULL;
    if (!all_present(op, inputs, n_inputs, attrs))
        return false;
    UM_SCRATCH(um_meta, metas, n_out);
    um_layout layout;
    um_call call = {.op = op,
                    .in = inputs,
                    .attr = attrs,
                    .n_in = n_inputs,
                    .n_out = n_out,
                    .symbolic = n_late > 0,
                    .meta = metas,
                    .layout = &layout,
                    .out = outputs};
    bool ok = metas && check_signature(&call) && dispatch(&call, late, n_late);
    if (metas_heap)
        um_free(metas_heap);
    if (!ok) {
        um_error_prefix(op->name);
        for (int i = 0; i < n_out; i++)
            UM_REPLACE(outputs[i], NULL);
    }
    return ok;
}

bool um_apply(const um_op *op, um_tensor *const *inputs, int n_inputs, const um_attr *attrs,
              um_tensor **outputs)
{
    return apply(op, inputs, n_inputs, attrs, NULL, 0, outputs);
}

um_tensor *um_apply_one(const um_op *op, um_tensor *const *inputs, int n_inputs,
                        const um_attr *attrs)
{
    um_tensor *result = NULL;
    return apply(op, inputs, n_inputs, attrs, NULL, 0, &result) ? um_framed(result) : NULL;
}

bool um_apply_composed(const um_op *op, um_tensor *const *inputs, int n_inputs,
                       const um_attr *attrs, um_tensor **outputs)
{
    um_op composed = *op;
    composed.vjp = NULL;
    return apply(&composed, inputs, n_inputs, attrs, NULL, 0, outputs);
}

/* Until a program runs, a late attribute holds a stand-in. */
static bool settle(const um_op *op, um_attr *attrs, um_late late, bool symbolic)
{
    um_attr *attr = &attrs[late.attr];
    um_attr_kind kind = op->attrs[late.attr].kind;
    if (symbolic && late.is_expected)
        return true;
    um_scalar value = {.integral = true, .integer = UM_LATE, .real = 1};
    if (!symbolic && !um_scalar_of(late.source, &value))
        return false;
    if (kind == UM_ATTR_REAL)
        attr->real = value.real;
    else if (!value.integral)
        return um_fail(UM_INVALID_TYPE, "'%s' must be an integer, not %s",
                       op->attrs[late.attr].name, um_dtype_name(late.source->dtype));
    else if (kind == UM_ATTR_INTS)
        ((int64_t *)attr->ints.at)[late.item] = value.integer;
    else
        attr->integer = value.integer;
    return true;
}

bool um_apply_late(const um_op *op, um_tensor *const *inputs, int n_inputs, const um_attr *attrs,
                   const um_late *late, int n_late, um_tensor **outputs)
{
    if (n_late == 0)
        return apply(op, inputs, n_inputs, attrs, NULL, 0, outputs);
    bool symbolic = false;
    for (int i = 0; i < n_late; i++)
        symbolic = symbolic || um_is_symbolic(late[i].source);
    void *space = um_alloc(um_attrs_size(op, attrs));
    um_attr *settled = space ? um_attrs_copy(op, attrs, space) : NULL;
    bool ok = settled != NULL;
    for (int i = 0; ok && i < n_late; i++)
        ok = um_refresh(late[i].source) && settle(op, settled, late[i], symbolic);
    if (ok) {
        ok = apply(op, inputs, n_inputs, settled, late, symbolic ? n_late : 0, outputs);
    } else {
        um_error_prefix(op->name);
        for (int i = 0; i < um_op_outputs(op, attrs); i++)
            outputs[i] = NULL;
    }
    um_free(space);
    return ok;
}

bool um_check_overwrites(const um_tensor *target, const um_meta *result)
{
    if (!um_shapes_agree(&result->shape, &target->shape))
        return um_invalid("a result of shape %s cannot be written over the shape %s",
                          UM_SHAPE_TEXT(result->shape), UM_SHAPE_TEXT(target->shape));
    return um_kind_of(result->dtype) <= um_kind_of(target->dtype) ||
           um_fail(UM_INVALID_TYPE, "a result of dtype %s cannot be written over %s",
                   um_dtype_name(result->dtype), um_dtype_name(target->dtype));
}

bool um_apply_over(um_tensor *target, const um_op *op, um_tensor *const *inputs, int n_inputs,
                   const um_attr *attrs)
{
    um_meta meta;
    um_call call = {.op = op,
                    .in = inputs,
                    .attr = attrs,
                    .n_in = n_inputs,
                    .n_out = 1,
                    .meta = &meta,
                    .out = &target};
    if (!check_signature(&call) || !op->infer(&call) || !um_check_overwrites(target, &meta))
        return false;
    const um_device *device = um_place_call(&call);
    if (!device || (device != um_device_of(target) &&
                    !um_invalid("a result on %s cannot be written over a tensor on %s",
                                device->name, um_device_of(target)->name)))
        return false;
    um_kernel *kernel = um_kernel_for(op, device);
    const um_device *before = um_device_switch(device);
    double start = um_timing_start();
    bool ok = (target->numel == 0 || launch(kernel ? kernel : um_run_on_host, &call)) &&
              report(&call, start);
    um_device_switch(before);
    if (ok)
        um_note_write(target, op->name);
    return ok;
}

/* Copies, and the in-place writes that are built on them. */
#include <string.h>

#include "core/mode.h"
#include "core/program.h"
#include "core/view.h"
#include "ops/arrange.h"

static bool infer_cast(um_call *call)
{
    um_infer_same(call);
    call->meta->dtype = call->attr->dtype;
    return true;
}

UM_OP(cast, .inputs = 1, .attrs = {{"dtype", UM_ATTR_DTYPE}}, .infer = infer_cast,
      .vjp = um_vjp_same);
UM_OP(clone, .inputs = 1, .infer = um_infer_same, .vjp = um_vjp_same);

um_tensor *um_cast(um_tensor *x, um_dtype dtype)
{
    return um_apply_one(&um_op_cast, &x, 1, UM_ATTRS({.dtype = dtype}));
}

um_tensor *um_clone(um_tensor *x)
{
    return um_apply_one(&um_op_clone, &x, 1, NULL);
}

/* A device's address is its name to the op, which no program holds: a run has one device. */
static bool compose_to_device(const um_call *call, um_tensor **result)
{
    const um_device *device;
    memcpy((void *)&device, &call->attr->integer, sizeof(void *));
    return (*result = um_moved(call->in[0], device));
}

UM_OP(to_device, .inputs = 1, .attrs = {{"device", UM_ATTR_INTEGER}}, .places = true,
      .infer = um_infer_same, .compose = compose_to_device, .vjp = um_vjp_same);

um_tensor *um_to_device(um_tensor *x, const um_device *device)
{
    if (!um_present(x) || !um_present(device))
        return NULL;
    if (um_device_of(x) == device || um_is_symbolic(x) || x->is.rows)
        return um_moved(x, device);
    um_mode before = um_mode_switch((um_mode){.no_grad = um_thread_mode.no_grad});
    x = um_apply_one(&um_op_to_device, UM_TENSORS(x->is.weak ? um_detach(x) : x),
                     UM_ATTRS({.integer = (intptr_t)device}));
    um_mode_switch(before);
    return x;
}

um_tensor *um_contiguous(um_tensor *x)
{
    return x && x->is.storage && um_is_contiguous(x) ? x : um_clone(x);
}

um_tensor *um_to_dense(um_tensor *x)
{
    if (!um_present(x) || !x->is.rows)
        return x;
    um_meta meta = um_meta_of(x);
    um_mode before = um_mode_switch(UM_UNRECORDED);
    const um_device *device = um_device_switch(um_device_of(x));
    um_tensor *dense = um_scatter(um_broadcast_zeros(&meta), x->is.rows, x->is.row_ids, 0, true);
    um_device_switch(device);
    um_mode_switch(before);
    return dense;
}

static bool check_real(const um_tensor *tensor)
{
    return um_present(tensor) &&
           (!um_is_symbolic(tensor) ||
            um_fail(UM_PRECONDITION_NOT_MET, "a symbolic tensor has no values; run its program"));
}

bool um_read(um_tensor *tensor, void *data, size_t bytes)
{
    if (!check_real(tensor))
        return false;
    size_t size = (size_t)(tensor->numel * um_itemsize(tensor->dtype));
    if (bytes != size)
        return um_invalid("read: the tensor has %zu bytes, not %zu", size, bytes);
    um_frame frame = um_frame_open();
    um_mode before = um_mode_switch(UM_UNRECORDED);
    tensor = um_contiguous(um_on_host(tensor));
    bool ok = tensor && (size == 0 || um_present(data));
    if (ok && size > 0)
        um_convert_in_parallel(data, tensor->dtype, um_data(tensor), tensor->dtype, tensor->numel);
    um_mode_switch(before);
    um_frame_close(frame);
    return ok;
}

bool um_item(um_tensor *tensor, double *value)
{
    um_scalar scalar;
    if (!check_real(tensor) || !um_present(value) || !(tensor = um_to_dense(tensor)) ||
        !um_scalar_of(tensor, &scalar))
        return false;
    *value = scalar.real;
    return true;
}

bool um_check_writable(const um_tensor *target)
{
    if (target->is.rows || target->is.weak)
        return um_fail(UM_UNIMPLEMENTED, "a %s cannot be written in place",
                       target->is.rows ? "row-sparse gradient" : "plain number");
    for (int axis = 0; target->numel != 0 && axis < target->shape.rank; axis++)
        if (target->layout.strides[axis] == 0 && target->shape.dims[axis] > 1)
            return um_invalid("the target repeats its elements along axis %d; clone it first",
                              axis);
    return true;
}

static bool infer_copy(um_call *call)
{
    return um_check_writable(call->in[0]) &&
           um_check_broadcasts_to(&call->in[1]->shape, &call->in[0]->shape);
}

UM_OP(copy, .inputs = 2, .mutates = UM_IN(0), .infer = infer_copy);

bool um_copy_elements(um_tensor *target, um_tensor *source)
{
    return um_apply(&um_op_copy, UM_TENSORS(target, source), NULL, NULL);
}

static um_tensor *show(um_tensor *x, const um_attr *attrs)
{
    return attrs[0].op ? um_apply_one(attrs[0].op, &x, 1, &attrs[1]) : x;
}

/* A write is recorded only through a view whose elements are distinct ones of its input. */
static bool check_distinct(const um_op *view)
{
    bool overlaps =
        view == &um_op_windows || view == &um_op_as_strided || view == &um_op_reinterpret;
    return !overlaps || um_invalid("a write through the view %s cannot be recorded", view->name);
}

static bool infer_view_scatter(um_call *call)
{
    const um_op *op = call->attr->op;
    if (op && (!op->view || op == &um_op_expand))
        return um_invalid("%s is not a view that can be written through", op->name);
    um_meta part = um_meta_of(call->in[0]);
    um_layout layout = call->in[0]->layout;
    um_call view = {op, call->in, call->attr + 1, 1, 1, call->symbolic, &part, .layout = &layout};
    return (!op || (check_distinct(op) && op->infer(&view))) &&
           um_check_broadcasts_to(&call->in[1]->shape, &part.shape) && um_infer_same(call);
}

static bool compose_view_scatter(const um_call *call, um_tensor **result)
{
    *result = um_clone_here(call->in[0]);
    return um_copy_elements(show(*result, call->attr), call->in[1]);
}

static um_tensor *vjp_view_scatter(const um_vjp *v, int input)
{
    if (input == 1)
        return show(v->grad, v->attr);
    return v->attr->op ? um_view_scatter(v->grad, um_integer(0), v->attr->op, v->attr[1].ints)
                       : um_broadcast_zeros(um_input_meta(v, 0));
}

UM_OP(view_scatter, .inputs = 2, .attrs = {{"view", UM_ATTR_OP}, {"arguments", UM_ATTR_INTS}},
      .infer = infer_view_scatter, .compose = compose_view_scatter, .vjp = vjp_view_scatter);

um_tensor *um_view_scatter(um_tensor *x, um_tensor *value, const um_op *view, um_ints arguments)
{
    return um_apply_one(&um_op_view_scatter, UM_TENSORS(x, value),
                        UM_ATTRS({.op = view}, {.ints = arguments}));
}

/* um_view_scatter for a write that has been done already: it only makes the history. */
static um_tensor *scatter_on_tape(um_tensor *x, um_tensor *value, const um_op *view,
                                  um_ints arguments)
{
    um_tensor *result = value && check_distinct(view) ? um_framed(um_tensor_alias(x)) : NULL;
    um_call call = {&um_op_view_scatter,
                    (um_tensor *[]){x, value},
                    UM_ATTRS({.op = view}, {.ints = arguments}),
                    2,
                    1,
                    .out = &result};
    return result && (!um_call_wants_grad(&call) || um_tape_record(&call)) ? result : NULL;
}

typedef um_tensor *scatter_function(um_tensor *, um_tensor *, const um_op *, um_ints);

/* What the root of `target` is once `value` is written through it. */
static um_tensor *new_root(um_tensor *target, um_tensor *value, scatter_function *scatter)
{
    if (!target->is.view)
        return scatter(target, value, NULL, UM_NO_INTS);
    for (const um_view *view = target->is.view; view; view = view->parent->is.view)
        value = scatter(view->parent, value, view->op, view->attr.ints);
    return value;
}

static um_tensor *root_of(um_tensor *tensor)
{
    while (tensor->is.view)
        tensor = tensor->is.view->parent;
    return tensor;
}

static bool write_in_program(um_tensor *target, um_tensor *value)
{
    um_tensor *root = root_of(target);
    bool persists = !root->is.program || um_value_of(root)->kind == UM_VALUE_VARIABLE;
    /* A variable that is filled is not read, so a startup program can fill it first. */
    if (persists && target == root && root->numel >= 0 && value->shape.rank == 0 &&
        !(value = um_expand(um_cast(value, root->dtype), um_dims(&root->shape))))
        return false;
    bool replaces = persists && target == root && !value->is.weak && value->dtype == root->dtype &&
                    um_shapes_equal(&value->shape, &root->shape);
    um_tensor *updated = replaces ? value : new_root(target, value, um_view_scatter);
    return updated && (persists ? um_copy_elements(root, updated) : um_rebind(root, updated));
}

static bool write_now(um_tensor *target, um_tensor *value, const char *writer)
{
    um_tensor *root = root_of(target), *updated = NULL;
    if (um_grad_enabled() && (root->is.requires_grad || value->is.requires_grad)) {
        if (root->is.requires_grad && um_is_leaf(root))
            return um_invalid("a leaf of shape %s that requires a gradient cannot be written in "
                              "place; use no_grad",
                              UM_SHAPE_TEXT(root->shape));
        if (!(updated = new_root(target, value, scatter_on_tape)))
            return false;
    }
    if (!um_copy_elements(target, value))
        return false;
    target->is.storage->writer = writer;
    if (updated) {
        um_tape_adopt(root, updated);
        root->is.rewrites++;
        if (target->is.view) /* a root of its own, if a view between them was since detached */
            target->is.view->root->is.rewrites++;
    }
    return true;
}

static bool goes_to_program(um_tensor *const *tensors, int count)
{
    return um_program_for(tensors, count) != NULL;
}

static bool overwrite(um_tensor *target, um_tensor *value, const char *writer)
{
    um_frame frame = um_frame_open();
    bool ok = um_check_writable(target) && um_refresh(target) && um_refresh(value) &&
              um_check_broadcasts_to(&value->shape, &target->shape) &&
              (goes_to_program(UM_TENSORS(target, value)) ? write_in_program(target, value)
                                                          : write_now(target, value, writer));
    um_frame_close(frame);
    if (!ok)
        um_error_prefix(writer);
    return ok;
}

um_tensor *um_copy_(um_tensor *x, um_tensor *value)
{
    return um_present(x) && um_present(value) && overwrite(x, value, "copy_") ? x : NULL;
}

/* Whether the kernel can write straight over its first input. */
static bool strays(const um_tensor *target, const um_tensor *operand)
{
    return um_device_of(operand) != &um_cpu && um_device_of(operand) != um_device_of(target) &&
           (um_roams(operand) || um_roams(target));
}

static bool needs_no_temporary(const um_op *op, um_tensor *const *inputs, int count)
{
    bool direct = op->elementwise && !goes_to_program(inputs, count);
    for (int i = 0; direct && i < count; i++)
        direct = !inputs[i]->is.rows && !strays(inputs[0], inputs[i]) &&
                 !um_may_clobber(inputs[0], inputs[i]) &&
                 !(um_grad_enabled() && um_requires_grad(inputs[i]));
    return direct;
}

/* An operand that the write would change is copied first, if the gradient will need it. */
static um_tensor *result_for_writing(const um_op *op, um_tensor *const *inputs, int count,
                                     const um_attr *attrs)
{
    unsigned kept = 0;
    for (int i = 0; um_grad_enabled() && i < count; i++)
        kept |= um_requires_grad(inputs[i]) ? um_keeps_for(op, i) : 0;
    UM_SCRATCH(um_tensor *, operands, count);
    for (int i = 0; operands && i < count; i++) {
        bool changes = inputs[i]->is.storage && inputs[i]->is.storage == inputs[0]->is.storage;
        operands[i] = changes && kept & UM_IN(i) ? um_clone(inputs[i]) : inputs[i];
    }
    um_tensor *result = operands ? um_apply_one(op, operands, count, attrs) : NULL;
    um_free(operands_heap);
    return result;
}

bool um_apply_in_place(const um_op *op, um_tensor *const *inputs, int n_inputs,
                       const um_attr *attrs)
{
    bool ok = um_present(op) && um_present(inputs);
    for (int i = 0; ok && i < n_inputs; i++)
        ok = um_present(inputs[i]);
    if (!ok)
        return false;
    um_frame frame = um_frame_open();
    if (n_inputs < 1 || op->mutates || op->extra_outputs) {
        ok = um_invalid("only an op with an input and one output can run in place");
    } else if (needs_no_temporary(op, inputs, n_inputs)) {
        ok = um_check_writable(inputs[0]) && um_apply_over(inputs[0], op, inputs, n_inputs, attrs);
    } else {
        um_tensor *result = result_for_writing(op, inputs, n_inputs, attrs);
        um_meta meta = result ? um_meta_of(result) : (um_meta){0};
        ok = result && um_check_overwrites(inputs[0], &meta) &&
             overwrite(inputs[0], result, op->name);
    }
    um_frame_close(frame);
    if (!ok)
        um_error_prefix(op->name);
    return ok;
}

const um_op *const um_write_ops[] = {&um_op_cast, &um_op_clone, &um_op_copy, &um_op_view_scatter,
                                     NULL};

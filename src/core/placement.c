#include "core/placement.h"

#include "core/apply.h"
#include "core/mode.h"
#include "umiak/ops.h"

extern const um_op um_op_copy;

/* Within an op, or a program's run, the thread has a device and every host tensor may join it. */
static bool may_join(const um_call *call, const um_tensor *x)
{
    return um_thread_device || x->shape.rank == 0 || um_roams(x) ||
           (!call->op->elementwise && um_kind_of(x->dtype) <= UM_KIND_INTEGER);
}

const um_device *um_place_mixed_call(const um_call *call)
{
    const um_device *device = &um_cpu;
    for (int i = 0; i < call->n_in && device == &um_cpu; i++)
        device = um_device_of(call->in[i]);
    for (int i = 0; i < call->n_in && call->op != &um_op_copy; i++) {
        const um_device *other = um_device_of(call->in[i]);
        bool is_written = call->op->mutates & UM_IN(i);
        if (other != device && (other != &um_cpu || is_written || !may_join(call, call->in[i]))) {
            um_error_set(UM_INVALID_ARGUMENT,
                         "input %d is on %s, but another is on %s; move one of them", i,
                         other->name, device->name);
            return NULL;
        }
    }
    return device;
}

/* The device that the inputs which do not roam insist on, if they do. */
static const um_device *home_of(const um_call *call)
{
    const um_device *home = NULL;
    for (int i = 0; i < call->n_in; i++) {
        const um_tensor *x = call->in[i];
        if (!um_roams(x) && um_device_of(x) != &um_cpu)
            return um_device_of(x);
        if (!um_roams(x) && (!may_join(call, x) || call->op->mutates & UM_IN(i)))
            home = &um_cpu;
    }
    return home;
}

bool um_fetch_strays(const um_call *call, um_tensor **inputs)
{
    const um_device *home = call->op == &um_op_copy ? NULL : home_of(call);
    for (int i = 0; home && i < call->n_in; i++) {
        const um_device *device = um_device_of(inputs[i]);
        bool strays = um_roams(inputs[i]) && device != &um_cpu && device != home;
        if (strays && !(call->op->mutates & UM_IN(i)) &&
            !(inputs[i] = um_to_device(inputs[i], home)))
            return false;
    }
    return true;
}

void um_pass_on_roaming(const um_call *call)
{
    for (int i = 0; i < call->n_in; i++)
        if (!um_roams(call->in[i]) && !call->in[i]->is.weak)
            return;
    for (int i = 0; i < call->n_out && !call->op->places; i++)
        um_let_roam(call->out[i]);
}

um_kernel *um_kernel_for(const um_op *op, const um_device *device)
{
    um_kernel *kernel = atomic_load_explicit(&op->kernels[device->kind], memory_order_relaxed);
    if (!kernel && (kernel = device->find_kernel(op)))
        atomic_store_explicit(&op->kernels[device->kind], kernel, memory_order_relaxed);
    return kernel;
}

um_tensor *um_moved(um_tensor *x, const um_device *device)
{
    if (!x || um_is_symbolic(x) || x->is.weak || um_device_of(x) == device)
        return x;
    um_meta meta = um_meta_of(x);
    if (x->is.rows)
        return um_framed(
            um_tensor_sparse(&meta, um_moved(x->is.row_ids, device), um_moved(x->is.rows, device)));
    um_tensor *copy = um_framed(um_tensor_new(device, &meta));
    um_mode before = um_mode_switch(UM_UNRECORDED);
    bool ok = um_apply(&um_op_copy, UM_TENSORS(copy, x), NULL, NULL);
    um_mode_switch(before);
    return ok ? copy : NULL;
}

/* An output that the kernel sized is made only now. */
static bool bring_back(const um_call *call, const um_call *on_host)
{
    bool ok = true;
    for (int i = 0; ok && i < call->n_out; i++) {
        um_meta meta = um_meta_of(on_host->out[i]);
        if (!call->out[i] && !(call->out[i] = um_tensor_new(um_get_device(), &meta)))
            return false;
        UM_REPLACE(call->out[i]->is.lod, um_hold(meta.lod));
        ok = um_apply(&um_op_copy, UM_TENSORS(call->out[i], on_host->out[i]), NULL, NULL);
    }
    for (int i = 0; ok && i < call->n_in; i++)
        if (call->op->mutates & UM_IN(i) && on_host->in[i] != call->in[i])
            ok = um_apply(&um_op_copy, UM_TENSORS(call->in[i], on_host->in[i]), NULL, NULL);
    return ok;
}

bool um_run_on_host(const um_call *call)
{
    um_kernel *kernel = um_kernel_for(call->op, &um_cpu);
    um_tensor **tensors = kernel ? um_room(call->n_in + call->n_out, sizeof(um_tensor *)) : NULL;
    if (!tensors)
        return !kernel && um_fail(UM_UNIMPLEMENTED, "there is no kernel for it");
    um_device_tallies.fallbacks++;
    um_device_tallies.last_fallback = call->op->name;
    um_call on_host = *call;
    on_host.in = tensors;
    on_host.out = tensors + call->n_in;
    bool ok = true;
    for (int i = 0; i < call->n_in; i++)
        ok = ok && (tensors[i] = um_on_host(call->in[i]));
    for (int i = 0; i < call->n_out; i++) {
        on_host.out[i] = ok && call->out[i] ? um_tensor_new(&um_cpu, &call->meta[i]) : NULL;
        ok = ok && (on_host.out[i] || !call->out[i]);
    }
    const um_device *device = um_device_switch(&um_cpu);
    ok = ok && kernel(&on_host);
    um_device_switch(device);
    ok = ok && bring_back(call, &on_host);
    for (int i = 0; i < call->n_out; i++)
        um_drop(on_host.out[i]);
    return ok;
}

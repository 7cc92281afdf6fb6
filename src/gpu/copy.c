/* Copies, casts and fills, within a device and across. */
#include "gpu/gpu.h"

#include "tensor/iterator.h"

_Static_assert((int)UM_STRIDED_AXES == UM_MAX_RANK && (int)UM_STRIDED_OPERANDS == UM_MAX_OPERANDS,
               "kernels walk what the iterator plans");

um_strided um_strided_over(um_tensor *const *operands, int count)
{
    um_iterator plan = {0};
    um_iterator_plan(&plan, operands, count);
    um_strided s = {.count = operands[0]->numel, .rank = plan.rank};
    memcpy(s.dims, plan.dims, sizeof s.dims);
    memcpy(s.steps, plan.steps, sizeof s.steps);
    return s;
}

static um_tensor *like_on(const um_device *device, const um_tensor *x)
{
    um_meta meta = um_meta_of(x);
    return um_framed(um_tensor_new(device, &meta));
}

um_tensor *um_gpu_operand(um_tensor *x)
{
    if (!x || um_device_of(x) == um_thread_device)
        return x;
    um_tensor *dense = um_contiguous(um_on_host(x));
    um_tensor *copy = dense ? like_on(um_thread_device, x) : NULL;
    return copy && um_gpu_write(copy, um_data(dense)) ? copy : NULL;
}

static const char *word_for(char *text, um_dtype dtype)
{
    return um_format_defines(text, "WORD=uint%d_t", 8 * (int)um_itemsize(dtype));
}

/* A number from the host travels as an argument. */
static bool fill(um_tensor *target, const um_tensor *number)
{
    int64_t bits = 0;
    char defines[UM_LONGEST_DEFINES];
    um_convert(&bits, target->dtype, um_data(number), number->dtype, 1);
    um_strided s = um_strided_over(&target, 1);
    return UM_LAUNCH("copy.fill", word_for(defines, target->dtype), um_thread_each(s.count),
                     UM_POINTER(target), UM_INT(bits), UM_STRUCT(um_strided, s));
}

bool um_gpu_assign(um_tensor *target, um_tensor *source)
{
    if (!target || !source || target->numel == 0)
        return target && source;
    bool is_word = target->dtype != UM_COMPLEX128, is_alike = target->dtype == source->dtype;
    if (um_device_of(source) == &um_cpu) {
        if (source->numel == 1 && is_word)
            return fill(target, source);
        if (is_alike && source->numel == target->numel && um_is_contiguous(target) &&
            um_is_contiguous(source))
            return um_gpu_write(target, um_data(source));
    }
    if (!(source = um_gpu_operand(source)))
        return false;
    um_strided s = um_strided_over(UM_TENSORS(target, source));
    char defines[UM_LONGEST_DEFINES];
    if (is_alike && is_word && target->dtype != UM_COMPLEX64) /* whose parts may be less aligned */
        return UM_LAUNCH("copy.move", word_for(defines, target->dtype), um_thread_each(s.count),
                         UM_POINTER(target), UM_POINTER(source), UM_STRUCT(um_strided, s));
    return UM_LAUNCH("copy.convert", "", um_thread_each(s.count), UM_POINTER(target),
                     UM_INT(target->dtype), UM_POINTER(source), UM_INT(source->dtype),
                     UM_STRUCT(um_strided, s));
}

static bool download(um_tensor *target, um_tensor *source)
{
    bool is_direct = target->dtype == source->dtype && target->numel == source->numel &&
                     um_is_contiguous(target);
    um_tensor *landing = is_direct ? target : like_on(&um_cpu, source);
    return landing && (source = um_contiguous(source)) && um_gpu_read(source, um_data(landing)) &&
           (is_direct || um_copy_elements(target, landing));
}

static bool run_cast(const um_call *call)
{
    return um_gpu_assign(call->out[0], call->in[0]);
}

static bool run_copy(const um_call *call)
{
    um_tensor *target = call->in[0], *source = call->in[1];
    if (um_device_of(target) == &um_cpu)
        return download(target, source);
    if (um_may_clobber(target, source) && !(source = um_clone(source)))
        return false;
    return target->is.storage == source->is.storage || um_gpu_assign(target, source);
}

const um_gpu_entry um_gpu_copy[] = {
    {"cast", run_cast}, {"clone", run_cast}, {"copy", run_copy}, {0}};

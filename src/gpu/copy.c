/* Copies, casts and fills, within a device and across. */
#include "gpu/map.h"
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

um_tensor *um_gpu_channels_last(um_tensor *x, um_dtype dtype)
{
    if (!x || (x->dtype == dtype && um_device_of(x) == um_thread_device && um_is_channels_last(x)))
        return x;
    um_tensor *copy = um_lay_channels_last(um_empty(um_dims(&x->shape), dtype));
    return um_gpu_assign(copy, x) ? copy : NULL;
}

/* Integers of the same size, so that all dtypes share the variants. It borrows x's storage. */
static um_tensor as_words(const um_tensor *x)
{
    um_tensor words = *x;
    words.dtype = um_word_dtype(um_itemsize(x->dtype));
    return words;
}

static bool copy_as(um_dtype work, um_tensor *target, um_tensor *source)
{
    return um_gpu_map((um_formula){.text = "result=x0", .work = work}, UM_TENSORS(target, source));
}

static bool fill(um_tensor *target, const um_tensor *number)
{
    int64_t bits = 0;
    um_tensor words = as_words(target);
    um_convert(&bits, target->dtype, um_data(number), number->dtype, 1);
    return copy_as(UM_INT64, &words, um_integer(bits));
}

/* The axis along which only the source is dense, if tiles are worth their barriers. Else 0. */
static int axis_to_turn(const um_strided *s, int64_t size)
{
    enum { LEAST_SIDE = 16 };
    if (s->steps[0][0] != size || s->steps[1][0] == size || s->dims[0] < LEAST_SIDE)
        return 0;
    for (int axis = 1; axis < s->rank; axis++)
        if (s->steps[1][axis] == size && s->dims[axis] >= LEAST_SIDE)
            return axis;
    return 0;
}

static bool move(um_tensor target, um_tensor source)
{
    int64_t size = um_itemsize(target.dtype);
    um_strided s = um_strided_over(UM_TENSORS(&target, &source)), others = s;
    int axis = axis_to_turn(&s, size);
    if (!axis)
        return copy_as(UM_INT64, &target, &source);
    int64_t width = s.dims[0], height = s.dims[axis];
    others.dims[0] = others.dims[axis] = 1;
    others.count /= width * height;
    int wide = size == 8 ? 32 : 64, high = 64; /* a tile, which must fit in shared memory */
    int64_t tiles = um_ceil_div(width, wide) * um_ceil_div(height, high);
    const char *defines = UM_DEFINES("%s;WIDE=%d;HIGH=%d%s", UM_FOR_DTYPE(target.dtype), wide, high,
                                     um_axes_define(&s));
    return UM_LAUNCH("copy.transpose", defines, um_group_each(others.count * tiles),
                     UM_POINTER(&target), UM_INT(s.steps[0][axis]), UM_POINTER(&source),
                     UM_INT(s.steps[1][0]), UM_INT(width), UM_INT(height),
                     UM_STRUCT(um_strided, others), UM_SHARED(size * high * (wide + 1)));
}

static bool convert(um_tensor *target, um_tensor *source)
{
    if (um_working_dtype(target->dtype) == UM_FLOAT32 &&
        um_working_dtype(source->dtype) == UM_FLOAT32)
        return copy_as(UM_FLOAT32, target, source); /* mixed precision makes many of these */
    um_strided s = um_strided_over(UM_TENSORS(target, source));
    return UM_LAUNCH("copy.convert", "", um_thread_each(s.count), UM_POINTER(target),
                     UM_INT(target->dtype), UM_POINTER(source), UM_INT(source->dtype),
                     UM_STRUCT(um_strided, s));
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
    return is_alike && is_word ? move(as_words(target), as_words(source)) : convert(target, source);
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

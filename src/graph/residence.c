#include "graph/residence.h"

extern const um_op um_op_full;

static bool is_count_or_shape(um_dtype dtype, int64_t numel)
{
    return numel <= (um_kind_of(dtype) <= UM_KIND_INTEGER ? UM_MAX_RANK : 1);
}

bool um_stays_on_host(const um_tensor *x)
{
    return um_device_of(x) == &um_cpu && is_count_or_shape(x->dtype, x->numel);
}

um_tensor *um_resident(um_tensor *x, const um_device *device)
{
    return !x || um_stays_on_host(x) ? x : um_to_device(x, device);
}

bool um_makes_host_constant(const um_op *op, const um_attr *attrs, int n_late)
{
    if (op != &um_op_full || n_late > 0)
        return false;
    int64_t numel = 1;
    for (int i = 0; i < attrs[0].ints.count && numel <= UM_MAX_RANK; i++)
        numel *= um_least(um_most(attrs[0].ints.at[i], 0), UM_MAX_RANK + 1);
    return is_count_or_shape(attrs[1].dtype, numel);
}

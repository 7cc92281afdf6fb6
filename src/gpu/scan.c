/* Scans. As on the CPU, they work in the widest dtype of their kind. */
#include "gpu/lanes.h"
#include "ops/arrange.h"

/* `by` has the kind that it works in. */
static bool scan(const um_call *call, const char *kind, um_dtype by)
{
    um_tensor *out = call->out[0], *x = um_gpu_input(call->in[0], call->in[0]->dtype);
    um_tensor *links = x && call->n_in > 1 ? um_gpu_input(call->in[1], x->dtype) : NULL;
    if (!x || (call->n_in > 1 && !links))
        return false;
    int axis;
    um_axis(call->attr->integer, out->shape.rank, &axis);
    um_dtype wide = um_widest(by);
    um_tiling tiling = {(int)um_least(32 / um_itemsize(x->dtype), 8), 1};
    int64_t length = um_size_along(&out->shape, axis), total_size = 2 * um_itemsize(wide) + 8;
    um_lanes l =
        um_plan_dense_lanes(out->numel / length, length,
                            um_span(&out->shape, axis + 1, out->shape.rank), tiling, false);
    um_tensor *parts = l.parts > 1 ? um_gpu_vector(l.count * l.parts * total_size, UM_UINT8) : NULL;
    char defines[UM_LONGEST_DEFINES];
    um_arithmetic_defines(defines, kind, x->dtype, wide, out->dtype, tiling);
    bool ok = parts || l.parts == 1;
    UM_FOR_PHASES (l)
        ok = ok && UM_LAUNCH("scan.lanes", defines, um_lanes_grid(&l), UM_POINTER(out),
                             UM_POINTER(x), UM_POINTER(links), UM_POINTER(parts),
                             UM_STRUCT(um_lanes, l), UM_SHARED(UM_GROUP * total_size));
    return ok;
}

static bool run_cumsum(const um_call *call)
{
    return scan(call, "IS_SUM", call->in[0]->dtype);
}

static bool run_cumprod(const um_call *call)
{
    return scan(call, "IS_PRODUCT", call->in[0]->dtype);
}

static bool run_linear_scan(const um_call *call)
{
    return scan(call, "IS_LINEAR", call->in[0]->dtype);
}

static bool run_logcumsumexp(const um_call *call)
{
    return scan(call, "IS_LOG", UM_FLOAT64);
}

static bool run_cumargmax(const um_call *call)
{
    return scan(call, "FINDS", call->in[0]->dtype);
}

static bool run_cumargmin(const um_call *call)
{
    return scan(call, "FINDS;IS_MIN", call->in[0]->dtype);
}

const um_gpu_entry um_gpu_scan[] = {{"cumsum", run_cumsum},
                                    {"cumprod", run_cumprod},
                                    {"linear_scan", run_linear_scan},
                                    {"logcumsumexp", run_logcumsumexp},
                                    {"cumargmax", run_cumargmax},
                                    {"cumargmin", run_cumargmin},
                                    {0}};

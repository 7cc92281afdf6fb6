/* Sorts and searches. */
#include "gpu/kernels/sort.h"

#include "gpu/gpu.h"
#include "ops/arrange.h"

static um_sort_level with_span(um_sort_level s, int64_t span)
{
    s.span = span;
    s.runs = um_ceil_div(s.length, span);
    s.kept = um_least(span, s.wanted);
    return s;
}

/* An owned tensor, so that a level's memory serves the next but one. */
static um_tensor *room_for(const um_sort_level *s, um_tensor *out)
{
    um_meta meta = {UM_UINT8, {2, {s->lanes * s->runs * s->kept, UM_SORT_ENTRY_BYTES}}, NULL};
    return s->runs == 1 ? um_hold(out) : um_tensor_new(um_thread_device, &meta);
}

/* The output's size along the axis says how many are wanted. */
static bool run_argsort(const um_call *call)
{
    um_tensor *out = call->out[0], *x = um_gpu_input(call->in[0], call->in[0]->dtype);
    if (!x)
        return false;
    int axis;
    um_axis(call->attr->integer, x->shape.rank, &axis);
    int64_t length = um_size_along(&x->shape, axis), span = 1;
    while (span < um_least(length, UM_SORT_TILE))
        span *= 2;
    um_sort_level s = {x->numel / length, length, um_span(&x->shape, axis + 1, x->shape.rank),
                       .wanted = um_size_along(&out->shape, axis)};
    s = with_span(s, span);
    um_tensor *runs = room_for(&s, out);
    bool ok = runs && UM_LAUNCH("sort.sort_tiles", "",
                                um_group_each(um_ceil_div(s.lanes * s.runs * span, UM_SORT_TILE)),
                                UM_POINTER(runs), UM_POINTER(x), UM_INT(x->dtype),
                                UM_INT(um_itemsize(x->dtype)),
                                UM_INT(call->attr[1].integer ? -1 : 0), UM_STRUCT(um_sort_level, s),
                                UM_SHARED(2L * UM_SORT_TILE * UM_SORT_ENTRY_BYTES));
    while (ok && s.runs > 1) {
        um_sort_level next = with_span(s, 2 * s.span);
        um_tensor *merged = room_for(&next, out);
        ok = merged && UM_LAUNCH("sort.merge", "", um_thread_each(s.lanes * s.runs * s.kept),
                                 UM_POINTER(merged), UM_STRUCT(um_sort_level, next),
                                 UM_POINTER(runs), UM_STRUCT(um_sort_level, s));
        UM_REPLACE(runs, merged);
        s = next;
    }
    um_drop(runs);
    return ok;
}

static bool run_searchsorted(const um_call *call)
{
    um_tensor *sorted = um_gpu_input(call->in[0], call->in[0]->dtype);
    um_tensor *values = um_gpu_input(call->in[1], call->in[1]->dtype);
#define ELEMENTS(x) UM_POINTER(x), UM_INT((x)->dtype), UM_INT(um_itemsize((x)->dtype))
    return sorted && values &&
           UM_LAUNCH(
               "sort.search", "", um_thread_each(values->numel), UM_POINTER(call->out[0]),
               UM_INT(values->numel), ELEMENTS(sorted), UM_INT(um_size_along(&sorted->shape, -1)),
               ELEMENTS(values),
               UM_INT(sorted->shape.rank > 1 ? um_size_along(&values->shape, -1) : values->numel),
               UM_INT(call->attr->integer));
}

const um_gpu_entry um_gpu_sort[] = {
    {"argsort", run_argsort}, {"argtopk", run_argsort}, {"searchsorted", run_searchsorted}, {0}};

/* Writing to rows by indices or places. Of several updates that are assigned to one row, the last
 * stays, as on the CPU. Those that combine do so in any order, which rounding can show. */
#include "gpu/rows.h"
#include "ops/arrange.h"

_Static_assert((int)COMBINE_ADD == UM_COMBINE_ADD && (int)COMBINE_MAX == UM_COMBINE_MAX &&
                   (int)COMBINE_MULTIPLY == UM_COMBINE_MULTIPLY,
               "kernels number the ways to combine alike");

/* See scatter.claim. */
static bool claim(um_picking by, um_tensor **claims, um_tensor **slots)
{
    int64_t count = by.picks.picks.count, capacity = um_least(by.picks.height, 4 * count);
    return (*claims = um_zeros(UM_INTS(capacity), UM_INT64)) &&
           (*slots = um_empty(UM_INTS(count), UM_INT64)) &&
           UM_LAUNCH("scatter.claim", "", um_thread_each(count), UM_POINTER(*claims),
                     UM_INT(capacity), UM_POINTER(*slots), UM_POINTER(by.list),
                     UM_STRUCT(um_picks, by.picks), UM_FAULT);
}

static bool assign(um_tensor *table, um_tensor *updates, um_picking by)
{
    um_tensor *claims = NULL, *slots = NULL;
    if (by.picks.picks.count > 1 && !claim(by, &claims, &slots))
        return false;
    int64_t size = um_itemsize(table->dtype), row_bytes = by.picks.width.count * size;
    int64_t bytes = um_pack_bytes(row_bytes, UM_TENSORS(table, updates));
    by.picks.width = um_radix_of(row_bytes / bytes);
    return UM_LAUNCH("scatter.assign", UM_FOR_MOVING(bytes),
                     um_thread_each(updates->numel * size / bytes), UM_POINTER(table),
                     UM_POINTER(updates), UM_POINTER(by.list), UM_STRUCT(um_picks, by.picks),
                     UM_POINTER(claims), UM_POINTER(slots), UM_FAULT);
}

/* Of the updates that a kernel can combine. Their table has the working dtype of this. */
static um_dtype combining_dtype(um_dtype dtype, int64_t how)
{
    if (um_kind_of(dtype) == UM_KIND_COMPLEX && how == UM_COMBINE_MULTIPLY)
        return UM_COMPLEX128;
    return um_kind_of(dtype) <= UM_KIND_INTEGER && dtype != UM_INT64 ? UM_INT32 : dtype;
}

/* `from` is NULL, or says which row of the updates each pick takes. */
static bool combine(um_tensor *table, um_tensor *updates, um_picking by, int64_t how,
                    um_tensor *from)
{
    um_picks p = by.picks;
    um_dtype dtype = updates->dtype;
    if (dtype == UM_COMPLEX128 && how == UM_COMBINE_MULTIPLY)
        return UM_LAUNCH("scatter.multiply_complex", "", um_thread_each(p.outer * p.width.count),
                         UM_POINTER(table), UM_POINTER(updates), UM_POINTER(by.list),
                         UM_STRUCT(um_picks, p), UM_FAULT);
    if (um_kind_of(dtype) == UM_KIND_COMPLEX) {
        dtype = dtype == UM_COMPLEX64 ? UM_FLOAT32 : UM_FLOAT64;
        p.width = um_radix_of(2 * p.width.count);
    }
    um_dtype wide = um_working_dtype(dtype);
    return UM_LAUNCH("scatter.combine",
                     UM_DEFINES("DTYPE=%s;WIDE=%s;BITS=%d", um_dtype_name(dtype),
                                um_dtype_name(wide), 8 * (int)um_itemsize(wide)),
                     um_thread_each(p.outer * p.picks.count * p.width.count), UM_POINTER(table),
                     UM_POINTER(updates), UM_POINTER(by.list), UM_STRUCT(um_picks, p), UM_INT(how),
                     UM_POINTER(from), UM_INT(from ? updates->shape.dims[0] : 0), UM_FAULT);
}

/* A kernel must not read what it writes. */
static um_tensor *apart_from(const um_tensor *target, um_tensor *x)
{
    return x && x->is.storage == target->is.storage ? um_clone(x) : x;
}

static bool run_scatter_into(const um_call *call)
{
    um_tensor *target = call->in[0];
    int64_t how = call->attr[1].integer;
    um_shape picked;
    um_gathered_shape(call, 2, &picked);
    um_picking by = um_pick_by_indices(call, 2);
    if (!by.list || target->numel == 0 || um_span(&picked, 0, picked.rank) == 0)
        return um_check_picks(by);
    if (by.list->is.storage == target->is.storage) {
        by.list = um_clone(by.list);
        by.picks.step = um_itemsize((um_dtype)by.picks.dtype);
    }
    bool assigns = how == UM_COMBINE_ASSIGN;
    um_dtype dtype = assigns ? target->dtype : combining_dtype(target->dtype, how);
    um_tensor *table = um_gpu_input(target, assigns ? dtype : um_working_dtype(dtype));
    um_tensor *given = um_as(call->in[1], target->dtype), *updates;
    if (given && given->numel == um_span(&picked, 0, picked.rank))
        updates = apart_from(target, um_gpu_input(given, dtype));
    else if (!um_gpu_assign(updates = um_empty(um_dims(&picked), dtype), given))
        return false;
    return by.list && table && updates &&
           (assigns ? assign(table, updates, by) : combine(table, updates, by, how, NULL)) &&
           um_gpu_settle(target, table);
}

/* Fills `out` with the sums of the rows of x. */
static bool add_rows(um_tensor *out, um_tensor *x, um_tensor *from, um_tensor *to)
{
    um_dtype dtype = combining_dtype(out->dtype, UM_COMBINE_ADD), wide = um_working_dtype(dtype);
    um_tensor *sums = um_gpu_room_for(out, wide);
    um_picking by = um_pick_by(to, UM_PICKS_PLACES, &out->shape);
    x = um_gpu_input(x, um_working_dtype(x->dtype) == wide ? x->dtype : dtype);
    return by.list && x && um_gpu_assign(sums, um_integer(0)) &&
           combine(sums, x, by, UM_COMBINE_ADD, from) && um_gpu_settle(out, sums);
}

static bool run_add_rows(const um_call *call)
{
    um_tensor *from = um_gpu_input(call->in[1], UM_INT64);
    return from && add_rows(call->out[0], call->in[0], from, call->in[2]);
}

um_tensor *um_gpu_merge_rows(const um_tensor *grad, um_dtype dtype, um_tensor **ids)
{
    um_tensor *rows = grad->is.rows, *claims, *slots;
    um_tensor *merged = um_empty(um_dims(&rows->shape), dtype);
    um_picking by = um_pick_by(grad->is.row_ids, UM_PICKS_PLACES, &grad->shape);
    int64_t count = rows->shape.dims[0];
    bool ok =
        merged && by.list && (*ids = um_empty(UM_INTS(count), UM_INT64)) &&
        claim(by, &claims, &slots) &&
        UM_LAUNCH("scatter.settle", "", um_thread_each(count), UM_POINTER(*ids), UM_POINTER(claims),
                  UM_POINTER(slots), UM_POINTER(by.list), UM_STRUCT(um_picks, by.picks)) &&
        add_rows(merged, rows, NULL, slots);
    return ok ? merged : NULL;
}

const um_gpu_entry um_gpu_scatter[] = {
    {"scatter_into", run_scatter_into}, {"add_rows", run_add_rows}, {0}};

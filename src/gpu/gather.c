/* Reading rows by indices, ids or places. */
#include "gpu/rows.h"
#include "umiak/order.h"

enum { AXES_AT_ONCE = 3 };

um_picking um_pick_by(um_tensor *integers, int kind, const um_shape *table)
{
    um_tensor *list = um_gpu_operand(integers);
    if (!list || (list->shape.rank > 1 && !(list = um_contiguous(list))))
        return (um_picking){0};
    int64_t stride = list->shape.rank == 1 ? list->layout.strides[0] : 1;
    return (um_picking){list,
                        {.outer = 1,
                         .height = table->dims[0],
                         .picks = um_radix_of(list->numel),
                         .width = um_radix_of(um_span(table, 1, table->rank)),
                         .kind = kind,
                         .dtype = list->dtype,
                         .step = stride * um_itemsize(list->dtype),
                         .padding = UM_NO_ROW}};
}

/* The rows that indices along several axes name together. */
static um_tensor *resolve(um_tensor *const *indices, int count, const int64_t *dims)
{
    um_shape shape;
    um_index_shape(indices, count, &shape);
    um_tensor *places = um_empty(um_dims(&shape), UM_INT64);
    for (int first = 0; places && places->numel > 0 && first < count; first += AXES_AT_ONCE) {
        int axes = (int)um_least(count - first, AXES_AT_ONCE);
        um_tensor *t[1 + AXES_AT_ONCE] = {places};
        int64_t dim[1 + AXES_AT_ONCE];
        for (int k = 1; k <= AXES_AT_ONCE; k++) {
            if (!(t[k] = k <= axes ? um_gpu_operand(indices[first + k - 1]) : t[1]))
                return NULL;
            dim[k] = k <= axes ? dims[first + k - 1] : 0;
        }
        um_strided s = um_strided_over(t, UM_COUNT(t));
#define ALONG(k) UM_POINTER(t[k]), UM_INT(t[k]->dtype), UM_INT(dim[k])
        if (!UM_LAUNCH("gather.resolve", "", um_thread_each(s.count), UM_POINTER(places),
                       UM_STRUCT(um_strided, s), UM_INT(first > 0), UM_INT(axes), ALONG(1),
                       ALONG(2), ALONG(3), UM_FAULT))
            return NULL;
    }
    return places;
}

um_picking um_pick_by_indices(const um_call *call, int first_index)
{
    const um_shape *shape = &call->in[0]->shape;
    int count = call->n_in - first_index, axis;
    um_axis(call->attr->integer, shape->rank, &axis);
    um_shape table = {
        2, {um_span(shape, axis, axis + count), um_span(shape, axis + count, shape->rank)}};
    um_picking by = count == 1
                        ? um_pick_by(call->in[first_index], UM_PICKS_INDICES, &table)
                        : um_pick_by(resolve(call->in + first_index, count, shape->dims + axis),
                                     UM_PICKS_PLACES, &table);
    by.picks.outer = um_span(shape, 0, axis);
    return by;
}

bool um_check_picks(um_picking by)
{
    return by.list && UM_LAUNCH("gather.check", "", um_thread_each(by.picks.picks.count),
                                UM_POINTER(by.list), UM_STRUCT(um_picks, by.picks), UM_FAULT);
}

static bool take(um_tensor *out, um_tensor *table, um_picking by, um_tensor *blank)
{
    if (!by.list || out->numel == 0)
        return um_check_picks(by);
    if (!(table = um_gpu_input(table, out->dtype)))
        return false;
    int64_t size = um_itemsize(out->dtype), row_bytes = by.picks.width.count * size;
    int64_t bytes = um_pack_bytes(row_bytes, &table, 1);
    by.picks.width = um_radix_of(row_bytes / bytes);
    um_grid grid = um_thread_each(um_ceil_div(out->numel * size / bytes, UM_PICKS_AT_ONCE));
    return UM_LAUNCH("gather.take", UM_FOR_MOVING(bytes), grid, UM_POINTER(out), UM_POINTER(table),
                     UM_POINTER(by.list), UM_STRUCT(um_picks, by.picks), UM_POINTER(blank),
                     UM_FAULT);
}

static bool run_gather(const um_call *call)
{
    return take(call->out[0], call->in[0], um_pick_by_indices(call, 1), NULL);
}

static bool run_embedding(const um_call *call)
{
    um_picking by = um_pick_by(call->in[0], UM_PICKS_IDS, &call->in[1]->shape);
    by.picks.padding = call->attr->integer;
    return take(call->out[0], call->in[1], by, NULL);
}

static bool run_take_rows(const um_call *call)
{
    um_tensor *x = call->in[0], *blank = NULL;
    if (call->n_in > 2) {
        blank = um_empty((um_ints){x->shape.dims + 1, x->shape.rank - 1}, x->dtype);
        if (!um_gpu_assign(blank, call->in[2]))
            return false;
    }
    return take(call->out[0], x, um_pick_by(call->in[1], UM_PICKS_PLACES, &x->shape), blank);
}

/* It waits, for the count. */
static bool run_nonzero(const um_call *call)
{
    um_tensor *flags = um_gpu_input(call->in[0], UM_BOOL);
    if (!flags || flags->numel == 0)
        return flags && um_allocate_output(call, 0, 0, 0);
    int64_t tiles = um_ceil_div(flags->numel, (int64_t)UM_GROUP * UM_FLAGS_EACH);
    um_tensor *ends = um_empty(UM_INTS(tiles), UM_INT64);
    if (!ends ||
        !UM_LAUNCH("nonzero.count_tiles", "", um_group_each(tiles), UM_POINTER(ends),
                   UM_POINTER(flags), UM_INT(flags->numel), UM_SHARED(UM_GROUP * sizeof(int32_t))))
        return false;
    ends = tiles > 1 ? um_cumsum(ends, 0) : ends;
    const um_tensor *last = um_select(ends, 0, -1);
    int64_t count;
    if (!last || !um_gpu_read(last, &count) || !um_allocate_output(call, 0, 0, count))
        return false;
    um_strided shape = {.count = flags->numel, .rank = flags->shape.rank};
    memcpy(shape.dims, flags->shape.dims, (size_t)shape.rank * sizeof(int64_t));
    return call->out[0]->numel == 0 ||
           UM_LAUNCH("nonzero.list_tiles", "", um_group_each(tiles), UM_POINTER(call->out[0]),
                     UM_POINTER(ends), UM_POINTER(flags), UM_STRUCT(um_strided, shape),
                     UM_SHARED(sizeof(int32_t) * UM_GROUP * (1 + UM_FLAGS_EACH)));
}

const um_gpu_entry um_gpu_gather[] = {{"gather", run_gather},
                                      {"embedding", run_embedding},
                                      {"take_rows", run_take_rows},
                                      {"nonzero", run_nonzero},
                                      {0}};

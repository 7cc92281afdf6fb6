/* Reductions, of any tensor where it lies. A launch folds the longest of the axes that are left. If
 * it cuts that into parts, they are one more axis to fold, so no sum depends on timing. */
#include <stdlib.h>

#include "gpu/lanes.h"

typedef struct {
    int64_t dim, step;
    int64_t target; /* its step in the result; for a folded axis, in the places that are found */
    bool is_folded;
} axis;

typedef struct {
    const char *kind; /* as kernels/reduce.cl knows it */
    bool widens, averages, finds;
} fold;

typedef struct {
    fold fold;
    um_tensor *x, *places; /* what is left to fold, and where each of those was found */
    int rank;
    axis axes[UM_MAX_RANK]; /* the innermost first */
} reduction;

/* A broadcast axis counts as the outermost. */
static uint64_t reach(axis a)
{
    return (uint64_t)llabs(a.step) - 1;
}

static void add_axis(reduction *r, axis a)
{
    if (a.dim == 1)
        return;
    int at = r->rank++;
    for (; at > 0 && reach(r->axes[at - 1]) > reach(a); at--)
        r->axes[at] = r->axes[at - 1];
    r->axes[at] = a;
}

/* Returns how many folded axes remain. */
static int merge_axes(reduction *r)
{
    int rank = 0, folded = 0;
    for (int i = 0; i < r->rank; i++) {
        axis a = r->axes[i], *inner = &r->axes[um_most(rank - 1, 0)];
        if (rank && inner->is_folded == a.is_folded && a.step == inner->step * inner->dim &&
            a.target == inner->target * inner->dim) {
            inner->dim *= a.dim;
        } else {
            r->axes[rank++] = a;
            folded += a.is_folded;
        }
    }
    r->rank = rank;
    return folded;
}

static axis take_longest(reduction *r)
{
    axis longest = {1, 1, 0, true};
    int at = r->rank;
    for (int i = 0; i < r->rank; i++)
        if (r->axes[i].is_folded && r->axes[i].dim > longest.dim)
            longest = r->axes[at = i];
    r->rank -= at < r->rank;
    for (; at < r->rank; at++)
        r->axes[at] = r->axes[at + 1];
    return longest;
}

static um_dtype wide_dtype(fold f, um_dtype dtype)
{
    if (!f.widens)
        return dtype;
    return um_kind_of(dtype) <= UM_KIND_INTEGER ? UM_INT64 : um_working_dtype(dtype);
}

/* Of a total in kernels/reduce.cl. */
static int64_t total_size(fold f, um_dtype wide)
{
    return um_most(um_itemsize(wide), 4) * (f.finds ? 2 : 1);
}

/* The other axes, which lead to the result if this is the last launch. If not, they lead to a dense
 * tensor, and become its axes. */
static um_strided walk_others(reduction *r, bool is_last)
{
    um_strided kept = {.count = 1, .rank = um_most(r->rank, 1), .dims = {1}};
    for (int i = 0; i < r->rank; i++) {
        axis *a = &r->axes[i];
        kept.dims[i] = a->dim;
        kept.steps[0][i] = a->step;
        kept.steps[1][i] = is_last ? a->target : kept.count;
        a->step = kept.count;
        kept.count *= a->dim;
    }
    return kept;
}

static void count_in_packs(um_strided *kept, const um_columns *c, int pack)
{
    kept->count = c->count;
    kept->dims[0] = um_ceil_div(c->width, pack);
    kept->steps[0][0] *= pack;
    kept->steps[1][0] *= pack;
    kept->steps[2][0] = pack;
}

/* Leaves r->x NULL once `out` is written. */
static bool fold_one_axis(reduction *r, um_tensor *out, int64_t divisor)
{
    bool is_last = merge_axes(r) <= 1;
    axis along = take_longest(r);
    bool by_rows = r->rank == 0 || reach(along) < reach(r->axes[0]);
    int64_t count = 1;
    for (int i = 0; i < r->rank; i++)
        count *= r->axes[i].dim;
    um_tiling tiling = um_tiling_for(r->x->dtype);
    um_lanes l = {0};
    um_columns c = {0};
    if (by_rows) {
        l = um_plan_lanes(count, along.dim, along.step, 1, tiling, true);
        um_split_lanes(&l, INT64_MAX, 64);
    } else {
        c = um_plan_columns(count / r->axes[0].dim, r->axes[0].dim, along.dim, along.step, tiling);
    }
    int64_t parts = by_rows ? l.parts : c.parts;
    is_last = is_last && parts == 1;

    um_dtype wide = wide_dtype(r->fold, r->x->dtype);
    um_tensor *values = r->fold.finds ? NULL : out, *places = r->fold.finds ? out : NULL;
    if (!is_last && (!(values = um_gpu_vector(parts * count, wide)) ||
                     (places && !(places = um_gpu_vector(parts * count, UM_INT64)))))
        return false;
    um_strided kept = walk_others(r, is_last);
    if (!by_rows)
        count_in_packs(&kept, &c, tiling.pack);
    char defines[UM_LONGEST_DEFINES];
    um_arithmetic_defines(defines, r->fold.kind, r->x->dtype, wide, values ? values->dtype : wide,
                          tiling);
    bool ok = UM_LAUNCH(
        by_rows ? "reduce.rows" : "reduce.columns", defines,
        by_rows ? um_lanes_grid(&l) : um_columns_grid(&c), UM_POINTER(values), UM_POINTER(places),
        UM_POINTER(r->x), UM_POINTER(r->places), UM_INT(is_last ? divisor : 1), UM_INT(count),
        UM_STRUCT(um_strided, kept), by_rows ? UM_STRUCT(um_lanes, l) : UM_STRUCT(um_columns, c),
        UM_SHARED(total_size(r->fold, wide) * UM_GROUP * (by_rows ? 1 : tiling.pack)));
    add_axis(r, (axis){parts, count, 0, true});
    r->x = is_last ? NULL : values;
    r->places = places;
    return ok;
}

/* Returns the number of elements that each result has. */
static int64_t describe(reduction *r, unsigned mask)
{
    int64_t sizes[2] = {1, 1};
    r->rank = 0;
    for (int i = r->x->shape.rank - 1; i >= 0; i--) {
        bool is_folded = mask >> i & 1;
        int64_t dim = r->x->shape.dims[i];
        int64_t target = is_folded && !r->fold.finds ? 0 : sizes[is_folded];
        add_axis(r, (axis){dim, r->x->layout.strides[i], target, is_folded});
        sizes[is_folded] *= dim;
    }
    return sizes[1];
}

/* A place is counted along one axis, so several that do not merge are copied to the end. */
static um_tensor *with_folded_axes_last(um_tensor *x, unsigned *mask)
{
    int64_t order[UM_MAX_RANK], placed = 0;
    for (unsigned folded = 0; folded < 2; folded++)
        for (int i = 0; i < x->shape.rank; i++)
            if ((*mask >> i & 1) == folded)
                order[placed++] = i;
    *mask = ~0U << (placed - __builtin_popcount(*mask));
    return um_contiguous(um_transpose(x, (um_ints){order, placed}));
}

static bool reduce(um_tensor *out, um_tensor *x, unsigned mask, fold f)
{
    reduction r = {f, .x = um_gpu_operand(x)};
    if (!r.x)
        return false;
    int64_t length = describe(&r, mask);
    if (f.finds && merge_axes(&r) > 1) {
        if (!(r.x = with_folded_axes_last(r.x, &mask)))
            return false;
        describe(&r, mask);
    }
    while (r.x)
        if (!fold_one_axis(&r, out, f.averages ? length : 1))
            return false;
    return true;
}

static const fold sum = {"IS_SUM", .widens = true};

bool um_gpu_add_rows(um_tensor *out, um_tensor *matrix)
{
    return matrix && reduce(out, matrix, 1, sum);
}

/* Only the folds that have a result for no elements are given none. */
static bool run(const um_call *call, fold f, double of_nothing)
{
    unsigned mask;
    um_axis_mask(call->attr->ints, call->in[0]->shape.rank, &mask);
    return call->in[0]->numel ? reduce(call->out[0], call->in[0], mask, f)
                              : um_gpu_assign(call->out[0], um_number(of_nothing));
}

static bool run_sum(const um_call *call)
{
    return run(call, sum, 0);
}

static bool run_mean(const um_call *call)
{
    return run(call, (fold){sum.kind, .widens = true, .averages = true}, __builtin_nan(""));
}

static bool run_prod(const um_call *call)
{
    return run(call, (fold){"IS_PRODUCT", .widens = true}, 1);
}

static bool run_max(const um_call *call)
{
    return run(call, (fold){.kind = "IS_MAX"}, 0);
}

static bool run_min(const um_call *call)
{
    return run(call, (fold){.kind = "IS_MIN"}, 0);
}

static bool run_argmax(const um_call *call)
{
    return run(call, (fold){"IS_MAX;FINDS", .finds = true}, 0);
}

static bool run_argmin(const um_call *call)
{
    return run(call, (fold){"IS_MIN;FINDS", .finds = true}, 0);
}

const um_gpu_entry um_gpu_reduce[] = {
    {"sum", run_sum}, {"mean", run_mean},     {"prod", run_prod},     {"max", run_max},
    {"min", run_min}, {"argmax", run_argmax}, {"argmin", run_argmin}, {0},
};

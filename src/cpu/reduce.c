/* Reductions. Each is brought to the form [outer, length, inner], folded along its middle. */
#include "cpu/cpu.h"

typedef struct {
    const um_loops *loops;
    um_fold fold;
    const char *in;
    char *out;
    int64_t outer, length, inner;
    int64_t block, blocks; /* along the length; each block gives one row of `out` */
    int64_t chunks;        /* along the inner axis */
} reduction;

enum { CHUNK = 4096, BLOCK_ROWS = 256 };

/* x with its axes in the order of its memory, if that is dense and keeps the order among the
 * reduced axes and among the others. A channels-last image is then reduced where it lies. */
static um_tensor *in_memory_order(um_tensor *x, unsigned *mask)
{
    const int64_t *strides = x->layout.strides;
    int64_t order[UM_MAX_RANK];
    for (int axis = 0; axis < x->shape.rank; axis++) {
        int at = axis;
        for (; at > 0 && strides[order[at - 1]] < strides[axis]; at--) {
            int64_t passed = order[at] = order[at - 1];
            if ((*mask >> passed & 1) == (*mask >> axis & 1) && x->shape.dims[passed] > 1 &&
                x->shape.dims[axis] > 1)
                return x;
        }
        order[at] = axis;
    }
    um_tensor *ordered = um_transpose(x, (um_ints){order, x->shape.rank});
    if (!ordered || !um_is_contiguous(ordered))
        return ordered ? x : NULL;
    unsigned before = *mask;
    *mask = 0;
    for (int axis = 0; axis < x->shape.rank; axis++)
        *mask |= (before >> order[axis] & 1) << axis;
    return ordered;
}

/* Copies, with the reduced axes last, unless they are adjacent in a row-major input already. */
static bool arrange(const um_call *call, reduction *r)
{
    um_tensor *x = call->in[0];
    unsigned mask;
    um_axis_mask(call->attr->ints, x->shape.rank, &mask);
    if (!um_is_contiguous(x) && !(x = in_memory_order(x, &mask)))
        return false;
    int64_t order[UM_MAX_RANK], placed = 0;
    for (unsigned reduced = 0; reduced < 2; reduced++)
        for (int axis = 0; axis < x->shape.rank; axis++)
            if ((mask >> axis & 1) == reduced)
                order[placed++] = axis;
    bool adjacent = true;
    r->loops = um_wide_loops(x->dtype);
    r->outer = r->length = r->inner = 1;
    for (int axis = 0; axis < x->shape.rank; axis++) {
        int64_t dim = x->shape.dims[axis];
        adjacent = adjacent && !(mask >> axis & 1 && dim != 1 && r->inner != 1);
        *(mask >> axis & 1 ? &r->length : r->length == 1 ? &r->outer : &r->inner) *= dim;
    }
    if (!adjacent) {
        x = um_transpose(x, (um_ints){order, placed});
        r->outer *= r->inner;
        r->inner = 1;
    }
    x = um_working_input(x, r->loops->dtype);
    r->in = x ? um_data(x) : NULL;
    return x != NULL;
}

static void fold_pieces(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const reduction *r = context;
    int64_t size = um_itemsize(r->loops->dtype);
    bool is_whole = r->chunks == 1 && r->blocks == 1; /* spares short rows the divisions */
    for (int64_t piece = begin; piece < end; piece++) {
        int64_t row = is_whole ? piece : piece / r->chunks,
                outer = is_whole ? row : row / r->blocks;
        int64_t column = (piece - row * r->chunks) * CHUNK;
        int64_t start = (row - outer * r->blocks) * r->block;
        int64_t length = um_least(r->block, r->length - start);
        const char *in = r->in + ((outer * r->length + start) * r->inner + column) * size;
        char *out = r->out + (row * r->inner + column) * size;
        if (r->inner == 1)
            r->loops->fold(r->fold, out, in, length);
        else
            r->loops->fold_rows(r->fold, out, in, length, r->inner,
                                um_least(CHUNK, r->inner - column));
    }
}

/* Fixed blocks give partial results that are folded in turn, so the threads do not show. */
static bool fold_in_rounds(reduction r, char *out)
{
    r.block = r.inner == 1 ? UM_GRAIN : BLOCK_ROWS;
    r.chunks = um_ceil_div(r.inner, CHUNK);
    do {
        r.blocks = um_ceil_div(r.length, r.block);
        r.out = r.blocks == 1 ? out : um_scratch(r.outer * r.blocks * r.inner, r.loops->dtype);
        if (!r.out)
            return false;
        um_parallel(r.outer * r.blocks * r.chunks,
                    um_grain_for(um_least(r.length, r.block) * um_least(r.inner, CHUNK)),
                    fold_pieces, &r);
        r.in = r.out;
        r.length = r.blocks;
    } while (r.blocks > 1);
    return true;
}

static bool reduce(const um_call *call, um_fold fold, bool averages)
{
    reduction r = {.fold = fold};
    if (!arrange(call, &r))
        return false;
    if (r.length == 0) {
        um_tensor *nothing = um_number(averages ? __builtin_nan("") : fold == UM_FOLD_PROD);
        if (nothing)
            um_cpu_assign(call->out[0], nothing);
        return nothing != NULL;
    }
    um_tensor *out = um_working_output(call->out[0], r.loops->dtype);
    if (!out || !fold_in_rounds(r, um_data(out)))
        return false;
    if (averages)
        r.loops->divide(um_data(out), um_data(out), (double)r.length, out->numel);
    return um_finish_output(call->out[0], out);
}

static void find_places(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const reduction *r = context;
    for (int64_t i = begin; i < end; i++) {
        int64_t first = i / r->inner * r->length * r->inner + i % r->inner;
        ((int64_t *)r->out)[i] = r->loops->find_extreme(
            r->fold, r->in + first * um_itemsize(r->loops->dtype), r->length, r->inner);
    }
}

static bool locate(const um_call *call, um_fold fold)
{
    reduction r = {.fold = fold, .out = um_data(call->out[0])};
    if (!arrange(call, &r))
        return false;
    um_parallel(r.outer * r.inner, um_grain_for(r.length), find_places, &r);
    return true;
}

static bool run_sum(const um_call *call)
{
    return reduce(call, UM_FOLD_SUM, false);
}

static bool run_mean(const um_call *call)
{
    return reduce(call, UM_FOLD_SUM, true);
}

static bool run_prod(const um_call *call)
{
    return reduce(call, UM_FOLD_PROD, false);
}

static bool run_max(const um_call *call)
{
    return reduce(call, UM_FOLD_MAX, false);
}

static bool run_min(const um_call *call)
{
    return reduce(call, UM_FOLD_MIN, false);
}

static bool run_argmax(const um_call *call)
{
    return locate(call, UM_FOLD_MAX);
}

static bool run_argmin(const um_call *call)
{
    return locate(call, UM_FOLD_MIN);
}

const um_cpu_entry um_cpu_reduce[] = {
    {"sum", run_sum}, {"mean", run_mean},     {"prod", run_prod},     {"max", run_max},
    {"min", run_min}, {"argmax", run_argmax}, {"argmin", run_argmin}, {0},
};

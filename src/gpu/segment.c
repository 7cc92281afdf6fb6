/* Segments of rows. Only the device reads their offsets, so no launch depends on the lengths. */
#include <math.h>

#include "gpu/rows.h"
#include "ops/sequence.h"

_Static_assert((int)POOL_SQRT == UM_POOL_SQRT && (int)POOL_MAX == UM_POOL_MAX &&
                   (int)POOL_LAST == UM_POOL_LAST,
               "kernels number the pools alike");

enum {
    MOST_LANES = 64,
    ROWS_EACH = 4,          /* that a thread should have to fold */
    FEW_ROWS_EACH = 32,     /* which it folds in less time than another launch takes */
    THREADS_TO_FILL = 1024, /* a processor */
};

typedef struct {
    um_tensor *offsets;
    um_segments s;
    int64_t pack; /* in elements */
    char defines[UM_LONGEST_DEFINES];
} job;

/* Offsets that the host has are checked at once. */
static bool plan(job *j, um_tensor *offsets, const um_shape *rows, um_dtype dtype,
                 int64_t pack_bytes, int64_t pool)
{
    if (offsets && (um_device_of(offsets) == &um_cpu || offsets->numel == 1)) {
        um_ints known = um_read_integers(offsets);
        if (!known.at || !um_check_offsets(known, rows->dims[0]))
            return false;
    }
    if (!(j->offsets = um_gpu_input(offsets, UM_INT64)))
        return false;
    j->pack = pack_bytes / um_itemsize(dtype);
    int64_t width = um_span(rows, 1, rows->rank) / j->pack, blocks = um_ceil_div(width, MOST_LANES);
    int32_t lanes = (int32_t)um_ceil_div(width, blocks);
    j->s = (um_segments){j->offsets->numel - 1, rows->dims[0],        width, blocks, lanes,
                         UM_GROUP / lanes,      .pool = (int32_t)pool};
    um_format_defines(j->defines, "DTYPE=%s;PACK=%d", um_dtype_name(dtype), (int)j->pack);
    return true;
}

static int64_t row_bytes_of(const um_tensor *x)
{
    return um_span(&x->shape, 1, x->shape.rank) * um_itemsize(x->dtype);
}

/* Deepens the teams for units of some length, until they fill the device and their groups. */
static um_grid form_teams(um_segments *s, int64_t units, int64_t length)
{
    int64_t teams = units * s->blocks, lines = UM_GROUP / s->lanes;
    int64_t threads = (int64_t)um_gpu_properties_of(um_this_gpu())->processors * THREADS_TO_FILL;
    int64_t wanted = um_most(um_ceil_div(length, ROWS_EACH), threads / (teams * s->lanes));
    bool folds_one = s->pool == POOL_FIRST || s->pool == POOL_LAST;
    s->depth = folds_one ? 1 : (int32_t)(lines / um_most(lines / um_most(wanted, 1), 1));
    return um_group_each(um_ceil_div(teams, lines / s->depth));
}

/* What a variant of kernels/pool_segments.cl reads beside x. */
typedef struct {
    const char *variant;
    um_tensor *other;
    int64_t bound, fields, padding;
    int64_t total_bytes; /* of an element, as it is folded */
} terms;

/* Tiles of about the root of the rows leave no team more than a few times that many to fold. */
static bool fold(job j, um_tensor *out, um_tensor *x, terms t, int64_t pad)
{
    const char *defines = UM_DEFINES("%s%s", j.defines, t.variant);
    int64_t total_bytes = j.pack * t.total_bytes;
    um_segments s = j.s;
    um_grid grid = form_teams(&s, s.segments, s.rows / s.segments);
    um_tensor *tiles = NULL;
#define OPERANDS(s) \
    UM_POINTER(x), UM_POINTER(j.offsets), UM_STRUCT(um_segments, s), UM_POINTER(t.other), \
        UM_INT(t.bound), UM_INT(t.fields), UM_INT(t.padding), UM_SHARED(UM_GROUP *total_bytes), \
        UM_FAULT
    if (s.pool < POOL_FIRST && s.rows > (int64_t)FEW_ROWS_EACH * s.depth) {
        s.tile_shift = ilogb(fmax(sqrt((double)s.rows), 2.0 * ROWS_EACH * s.depth));
        um_segments tiling = s;
        int64_t count = s.rows >> s.tile_shift;
        um_grid over_tiles = form_teams(&tiling, count, (int64_t)1 << s.tile_shift);
        if (!(tiles = um_empty(UM_INTS(count, s.width, total_bytes), UM_UINT8)) ||
            !UM_LAUNCH("pool_segments.fold_tiles", defines, over_tiles, UM_POINTER(tiles),
                       OPERANDS(tiling)))
            return false;
    }
    return UM_LAUNCH("pool_segments.fold_segments", defines, grid, UM_POINTER(out), UM_INT(pad),
                     UM_POINTER(tiles), OPERANDS(s));
}

static um_grid over_rows(const um_segments *s)
{
    return um_group_each(um_ceil_div(s->rows, (int64_t)UM_SEGMENT_STEPS * s->depth) * s->blocks);
}

/* Integers are pooled in 64 bits. */
static um_tensor *working_output(um_tensor *out)
{
    return um_gpu_room_for(out, um_kind_of(out->dtype) == UM_KIND_REAL ? out->dtype : UM_INT64);
}

static bool run_reduce(const um_call *call)
{
    um_tensor *out = working_output(call->out[0]);
    um_tensor *x = out ? um_gpu_input(call->in[0], out->dtype) : NULL;
    job j;
    if (!x || !plan(&j, call->in[1], &x->shape, x->dtype, um_pack_bytes(row_bytes_of(x), &x, 1),
                    call->attr->integer))
        return false;
    int64_t pad = 0;
    um_convert(&pad, x->dtype, &call->attr[1].real, UM_FLOAT64, 1);
    terms rows = {"", .total_bytes = um_itemsize(um_working_dtype(x->dtype))};
    return fold(j, out, x, rows, pad) && um_gpu_settle(call->out[0], out);
}

static bool run_embedding_sum(const um_call *call)
{
    um_tensor *out = call->out[0], *table = um_gpu_input(call->in[1], out->dtype);
    um_tensor *ids = um_gpu_input(call->in[0], UM_INT64);
    if (!table || !ids)
        return false;
    if (table->numel == 0 && !um_check_picks(um_pick_by(ids, UM_PICKS_IDS, &table->shape)))
        return false;
    um_shape rows = out->shape;
    rows.dims[0] = ids->shape.dims[0];
    terms looked_up = {";LOOKS_UP",          ids,
                       table->shape.dims[0], um_span(&ids->shape, 1, ids->shape.rank),
                       call->attr->integer,  um_itemsize(um_working_dtype(out->dtype))};
    job j;
    return plan(&j, um_device_offsets(call->in[0]->is.lod), &rows, out->dtype,
                um_pack_bytes(row_bytes_of(table), &table, 1), UM_POOL_SUM) &&
           fold(j, out, table, looked_up, 0);
}

static bool run_broadcast(const um_call *call)
{
    um_tensor *out = working_output(call->out[0]);
    um_tensor *values = out ? um_gpu_input(call->in[0], out->dtype) : NULL;
    job j;
    return values &&
           plan(&j, call->in[1], &out->shape, out->dtype,
                um_pack_bytes(row_bytes_of(out), &values, 1), call->attr->integer) &&
           UM_LAUNCH("spread_segments.broadcast", j.defines, over_rows(&j.s), UM_POINTER(out),
                     UM_POINTER(values), UM_POINTER(j.offsets), UM_STRUCT(um_segments, j.s),
                     UM_FAULT) &&
           um_gpu_settle(call->out[0], out);
}

/* See is_copy in kernels/segments.h. */
static int64_t bits_of_infinity(um_dtype dtype)
{
    int64_t bits = 0;
    um_convert(&bits, dtype, &(double){INFINITY}, UM_FLOAT64, 1);
    return um_kind_of(dtype) == UM_KIND_REAL ? bits : INT64_MAX;
}

static bool run_route(const um_call *call)
{
    um_tensor *out = call->out[0], *values = um_gpu_input(call->in[0], out->dtype);
    um_tensor *x = um_gpu_input(call->in[1], out->dtype), *firsts = NULL;
    um_tensor *pooled = um_gpu_input(call->in[2], out->dtype);
    int64_t size = um_itemsize(out->dtype), infinity = bits_of_infinity(out->dtype);
    int64_t bytes = um_pack_bytes(row_bytes_of(out), UM_TENSORS(values, x, pooled));
    job j; /* a wider pack would need too many registers for the numbers of its rows */
    if (!values || !x || !pooled ||
        !plan(&j, call->in[3], &out->shape, um_word_dtype(size), um_least(bytes, 4 * size),
              UM_POOL_MIN))
        return false;
    if (call->attr->integer) {
        terms matches = {";SEEKS", pooled, infinity, .total_bytes = sizeof(int64_t)};
        firsts = um_empty(um_dims(&values->shape), UM_INT64);
        if (!firsts || !fold(j, firsts, x, matches, 0))
            return false;
    }
    return UM_LAUNCH("spread_segments.route", j.defines, over_rows(&j.s), UM_POINTER(out),
                     UM_POINTER(values), UM_POINTER(j.offsets), UM_STRUCT(um_segments, j.s),
                     UM_POINTER(firsts), UM_POINTER(x), UM_POINTER(pooled), UM_INT(infinity),
                     UM_FAULT);
}

/* It waits, for the last id. */
static bool run_offsets(const um_call *call)
{
    um_tensor *ids = um_gpu_input(call->in[0], UM_INT64);
    if (!ids)
        return false;
    int64_t last = -1;
    const um_tensor *end = um_slice(ids, 0, um_most(ids->numel - 1, 0), ids->numel, 1);
    return end &&
           UM_LAUNCH("spread_segments.check_order", "", um_thread_each(ids->numel), UM_POINTER(ids),
                     UM_INT(ids->numel), UM_FAULT) &&
           um_gpu_read(end, &last) &&
           um_allocate_output(call, 0, 0, um_least(um_most(last, -1), INT64_MAX - 2) + 2) &&
           UM_LAUNCH("spread_segments.find_offsets", "", um_thread_each(call->out[0]->numel),
                     UM_POINTER(call->out[0]), UM_INT(call->out[0]->numel), UM_POINTER(ids),
                     UM_INT(ids->numel));
}

const um_gpu_entry um_gpu_segment[] = {
    {"segment_reduce", run_reduce},
    {"segment_extreme", run_reduce},
    {"segment_broadcast", run_broadcast},
    {"segment_route", run_route},
    {"segment_offsets", run_offsets},
    {"embedding_sum", run_embedding_sum},
    {0},
};

/* Gather and scatter. Indices are first checked and resolved to row numbers, so that the loops see
 * [outer, rows, row] and cannot fail. */
#include <string.h>

#include "cpu/cpu.h"
#include "ops/arrange.h"

typedef struct {
    char *table, *picked;  /* [outer, height, row] and [outer, count, row] */
    const int64_t *places; /* -1 for a row of zeros */
    int64_t outer, height, count, row_bytes, width;
    um_map *combine; /* NULL to overwrite */
    int64_t parts;
} rows_job;

static bool resolve(const um_call *call, int first_index, um_dtype dtype, rows_job *job)
{
    const um_shape *shape = &call->in[0]->shape;
    int indices = call->n_in - first_index, first_axis;
    um_shape picks;
    um_axis(call->attr->integer, shape->rank, &first_axis);
    um_index_shape(call->in + first_index, indices, &picks);
    job->outer = um_span(shape, 0, first_axis);
    job->height = um_span(shape, first_axis, first_axis + indices);
    job->width = um_span(shape, first_axis + indices, shape->rank);
    job->row_bytes = job->width * um_itemsize(dtype);
    job->count = um_span(&picks, 0, picks.rank);
    int64_t *places = um_scratch(job->count, UM_INT64);
    for (int k = 0; places && k < indices; k++) {
        um_tensor *index =
            um_working_input(um_expand(call->in[first_index + k], um_dims(&picks)), UM_INT64);
        if (!index)
            return false;
        const int64_t *at = um_data(index), dim = shape->dims[first_axis + k];
        for (int64_t i = 0; i < job->count; i++) {
            if (at[i] < -dim || at[i] >= dim)
                return um_fail(UM_OUT_OF_RANGE,
                               "index %" PRId64 " is out of range for axis %d of size %" PRId64,
                               at[i], first_axis + k, dim);
            places[i] = (k ? places[i] * dim : 0) + (at[i] < 0 ? at[i] + dim : at[i]);
        }
    }
    return (job->places = places) != NULL;
}

UM_INLINE void copy_row(char *to, const char *from, int64_t bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, (size_t)bytes);
}

static void gather_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const rows_job *job = context;
    const int64_t bytes = job->row_bytes;
    const char *table = job->table + begin / job->count * job->height * bytes;
    for (int64_t row = begin, i = begin % job->count; row < end; row++) {
        if (job->places[i] < 0)
            memset(job->picked + row * bytes, 0, (size_t)bytes);
        else
            copy_row(job->picked + row * bytes, table + job->places[i] * bytes, bytes);
        if (++i == job->count) {
            i = 0;
            table += job->height * bytes;
        }
    }
}

static bool gather_from(um_tensor *table, um_tensor *out, rows_job *job)
{
    if (out->numel == 0)
        return true;
    if (!(table = um_contiguous(table)))
        return false;
    job->table = um_data(table);
    job->picked = um_data(out);
    um_parallel(job->outer * job->count, um_grain_for(job->width + 8), gather_rows, job);
    return true;
}

static bool run_gather(const um_call *call)
{
    rows_job job;
    return resolve(call, 1, call->in[0]->dtype, &job) &&
           gather_from(call->in[0], call->out[0], &job);
}

static bool run_embedding(const um_call *call)
{
    um_tensor *table = call->in[1], *ids = um_cast(call->in[0], UM_INT64);
    if (!ids)
        return false;
    int64_t *places = um_data(ids), height = table->shape.dims[0], width = table->shape.dims[1];
    for (int64_t i = 0; i < ids->numel; i++) {
        if (places[i] < 0 || places[i] >= height)
            return um_invalid("the id %" PRId64 " is not a row of a table of shape %s", places[i],
                              UM_SHAPE_TEXT(table->shape));
        places[i] = places[i] == call->attr->integer ? -1 : places[i];
    }
    rows_job job = {.places = places,
                    .outer = 1,
                    .height = height,
                    .count = ids->numel,
                    .row_bytes = width * um_itemsize(table->dtype),
                    .width = width};
    return gather_from(table, call->out[0], &job);
}

/* A task owns a band of the target's rows and takes their updates in order, so nothing races and
 * no sum depends on the threads. */
static void scatter_rows(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const rows_job *job = context;
    const int64_t bytes = job->row_bytes, band = um_ceil_div(job->height, job->parts);
    for (int64_t task = begin; task < end; task++) {
        int64_t outer = task / job->parts, low = task % job->parts * band;
        char *table = job->table + outer * job->height * bytes;
        const char *update = job->picked + outer * job->count * bytes;
        for (int64_t i = 0; i < job->count; i++, update += bytes) {
            if (job->places[i] < low || job->places[i] >= low + band)
                continue;
            char *row = table + job->places[i] * bytes;
            if (job->combine)
                job->combine(row, (const void *[]){row, update}, job->width);
            else
                copy_row(row, update, bytes);
        }
    }
}

/* In the shape that gather would read, and apart from the target. */
static um_tensor *working_updates(const um_call *call, um_dtype dtype)
{
    um_shape picked;
    um_gathered_shape(call, 2, &picked);
    um_tensor *updates = um_expand(um_as(call->in[1], call->in[0]->dtype), um_dims(&picked));
    return updates && updates->is.storage == call->in[0]->is.storage
               ? um_cast(updates, dtype)
               : um_working_input(updates, dtype);
}

static bool run_scatter_into(const um_call *call)
{
    static const int rows[] = {[UM_COMBINE_ADD] = UM_ROW_add,
                               [UM_COMBINE_MULTIPLY] = UM_ROW_multiply,
                               [UM_COMBINE_MAX] = UM_ROW_maximum,
                               [UM_COMBINE_MIN] = UM_ROW_minimum};
    um_tensor *target = call->in[0];
    um_dtype dtype = target->dtype;
    rows_job job = {0};
    if (call->attr[1].integer != UM_COMBINE_ASSIGN) {
        const um_loops *loops = um_map_loops(dtype == UM_BOOL ? UM_INT32 : dtype);
        dtype = loops->dtype;
        job.combine = loops->maps[rows[call->attr[1].integer]];
    }
    um_tensor *updates = working_updates(call, dtype), *out = um_working_input(target, dtype);
    if (!updates || !out || !resolve(call, 2, dtype, &job))
        return false;
    if (out->numel == 0)
        return true;
    job.table = um_data(out);
    job.picked = um_data(updates);
    bool is_worth_bands = job.width >= 16 && job.count * job.width > 2L * UM_GRAIN;
    job.parts = is_worth_bands && job.outer < um_num_threads() ? um_num_threads() : 1;
    um_parallel(job.outer * job.parts, um_grain_for(job.count * job.width), scatter_rows, &job);
    return um_finish_output(target, out);
}

static bool run_nonzero(const um_call *call)
{
    um_tensor *flags = um_cast(call->in[0], UM_BOOL);
    if (!flags)
        return false;
    const uint8_t *set = um_data(flags);
    const um_shape *shape = &flags->shape;
    int64_t count = 0, position[UM_MAX_RANK] = {0};
    for (int64_t i = 0; i < flags->numel; i++)
        count += set[i];
    if (!um_allocate_output(call, 0, 0, count))
        return false;
    int64_t *out = um_data(call->out[0]);
    for (int64_t i = 0; i < flags->numel; i++) {
        for (int axis = 0; set[i] && axis < shape->rank; axis++)
            *out++ = position[axis];
        for (int axis = shape->rank - 1; axis >= 0 && ++position[axis] == shape->dims[axis]; axis--)
            position[axis] = 0;
    }
    return true;
}

const um_cpu_entry um_cpu_index[] = {{"gather", run_gather},
                                     {"embedding", run_embedding},
                                     {"scatter_into", run_scatter_into},
                                     {"nonzero", run_nonzero},
                                     {0}};

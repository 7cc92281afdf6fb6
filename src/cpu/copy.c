/* Moving elements: copies, casts, fills and transposes. */
#include <string.h>

#include "cpu/cpu.h"
#include "tensor/iterator.h"

UM_INLINE void move_as(size_t size, um_run_of to, um_run_of from, int64_t count)
{
    char element[16];
    memcpy(element, from.at, size);
    if (from.step == 0 && to.step == (int64_t)size)
        for (int64_t i = 0; i < count; i++)
            memcpy(to.at + i * size, element, size);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to.at + i * to.step, from.at + i * from.step, size);
}

static void move_alike(um_run_of to, um_run_of from, int64_t count)
{
    switch (um_itemsize(to.dtype)) {
    case 1:
        move_as(1, to, from, count);
        break;
    case 2:
        move_as(2, to, from, count);
        break;
    case 4:
        move_as(4, to, from, count);
        break;
    case 8:
        move_as(8, to, from, count);
        break;
    default:
        move_as(16, to, from, count);
    }
}

static bool is_dense(um_run_of run)
{
    return run.step == um_itemsize(run.dtype);
}

void um_move(um_run_of to, um_run_of from, int64_t count)
{
    um_tile before, after;
    if (is_dense(to) && is_dense(from)) {
        um_convert(to.at, to.dtype, from.at, from.dtype, count);
    } else if (to.dtype == from.dtype) {
        move_alike(to, from, count);
    } else if (from.step == 0) {
        um_convert(after.bytes, to.dtype, from.at, from.dtype, 1);
        move_alike(to, (um_run_of){after.bytes, 0, to.dtype}, count);
    } else {
        for (int64_t part; count > 0; count -= part) {
            part = um_least(count, UM_TILE);
            move_alike(um_dense_run(before.bytes, from.dtype), from, part);
            um_convert(after.bytes, to.dtype, before.bytes, from.dtype, part);
            move_alike(to, um_dense_run(after.bytes, to.dtype), part);
            from.at += part * from.step;
            to.at += part * to.step;
        }
    }
}

typedef struct {
    um_iterator iterator;
    um_dtype to, from;
    int64_t length, source_stride; /* of a transpose: along the axis that the iterator lacks */
} copy_job;

static void copy_runs(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const copy_job *job = context;
    const um_iterator *iterator = &job->iterator;
    um_cursor cursor;
    um_cursor_init(&cursor, iterator, begin, end);
    while (um_cursor_next(&cursor, iterator, INT64_MAX))
        um_move((um_run_of){cursor.at[0], iterator->steps[0][0], job->to},
                (um_run_of){cursor.at[1], iterator->steps[1][0], job->from}, cursor.length);
}

enum { STRIP = 128 }; /* rows of the target that are written side by side */

static void transpose_strips(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const copy_job *job = context;
    int64_t size = um_itemsize(job->to);
    const um_loops *loops = um_map_loops(size == 4 ? UM_FLOAT32 : UM_FLOAT64);
    um_cursor cursor;
    um_cursor_init(&cursor, &job->iterator, begin, end);
    while (um_cursor_next(&cursor, &job->iterator, STRIP))
        loops->transpose(cursor.at[0], job->iterator.steps[0][0] / size, cursor.at[1],
                         job->source_stride, job->length, cursor.length);
}

/* If the source is dense along another axis than the target, makes that the iterator's innermost,
 * in place of the target's. */
static bool plan_transpose(copy_job *job)
{
    um_iterator *it = &job->iterator;
    int64_t size = um_itemsize(job->to);
    if (job->to != job->from || (size != 4 && size != 8) || it->steps[0][0] != size ||
        it->steps[1][0] == size || it->steps[1][0] == 0 || it->dims[0] < 8)
        return false;
    for (int axis = 1; axis < it->rank; axis++) {
        if (it->steps[1][axis] != size || it->dims[axis] < 4)
            continue;
        job->length = it->dims[0];
        job->source_stride = it->steps[1][0] / size;
        it->dims[0] = it->dims[axis];
        it->dims[axis] = 1;
        it->steps[0][0] = it->steps[0][axis];
        it->steps[1][0] = size;
        return true;
    }
    return false;
}

void um_cpu_assign(um_tensor *target, um_tensor *source)
{
    if (target->numel == 0)
        return;
    copy_job job = {.to = target->dtype, .from = source->dtype};
    um_iterator_init(&job.iterator, UM_TENSORS(target, source));
    if (plan_transpose(&job))
        um_parallel(target->numel / job.length, um_round_up(um_grain_for(job.length), STRIP),
                    transpose_strips, &job);
    else
        um_parallel(target->numel, UM_GRAIN, copy_runs, &job);
}

static bool run_cast(const um_call *call)
{
    um_cpu_assign(call->out[0], call->in[0]);
    return true;
}

static bool run_copy(const um_call *call)
{
    um_tensor *target = call->in[0], *source = call->in[1];
    if (um_may_clobber(target, source) && !(source = um_clone(source)))
        return false;
    if (target->is.storage != source->is.storage) /* or else they are the same elements */
        um_cpu_assign(target, source);
    return true;
}

const um_cpu_entry um_cpu_copy[] = {
    {"cast", run_cast}, {"clone", run_cast}, {"copy", run_copy}, {0}};

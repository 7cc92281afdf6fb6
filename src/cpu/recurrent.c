/* Prepares the passes of a recurrent layer, and shares their directions and sequences among the
 * threads. No sum runs across sequences, so the way they are grouped changes no result. */
#include "cpu/recurrent.h"

#include <stdlib.h>

#include "cpu/cpu.h"

enum {
    LEAST_SHARED_WORK = 1 << 18, /* multiply-adds */
    LARGEST_GROUP = 48,          /* sequences whose states should stay in cache together */
};

typedef struct {
    um_rnn_pass pass;
    const um_loops *loops;
    bool backward;
    char *scratch;
} scan_job;

static int longest_first(const void *a, const void *b)
{
    const um_sequence *x = a, *y = b;
    return x->length != y->length ? (x->length > y->length ? -1 : 1)
                                  : (x->index > y->index) - (x->index < y->index);
}

static bool list_sequences(const um_call *call, um_rnn_pass *pass)
{
    const um_rnn_sizes *size = &pass->size;
    const um_tensor *x = call->in[UM_RNN_X];
    um_tensor *limits =
        um_cast(um_expand(call->in[UM_RNN_LENGTHS], UM_INTS(size->batch)), UM_INT64);
    um_sequence *sequences = um_scratch(size->batch * (int64_t)sizeof *sequences, UM_UINT8);
    if (!limits || !sequences)
        return false;
    for (int64_t i = 0; i < size->batch; i++) {
        int64_t limit = ((const int64_t *)um_data(limits))[i];
        if (limit < 0)
            return um_invalid("a sequence cannot have the length %" PRId64, limit);
        bool ragged = x->shape.rank == 2;
        int64_t first = ragged ? x->is.lod->offsets[i] : i * size->batch_stride;
        int64_t span = ragged ? x->is.lod->offsets[i + 1] - first : size->steps;
        sequences[i] = (um_sequence){i, first, um_least(limit, span), span};
    }
    qsort(sequences, (size_t)size->batch, sizeof *sequences, longest_first);
    pass->sequences = sequences;
    return true;
}

/* Packs each direction's matrix for products that sum over its axis `depth`, 1 or 2. */
static bool pack(const scan_job *job, um_tensor *matrices, int depth, void *packed[2])
{
    um_dtype dtype = job->loops->dtype;
    if (!(matrices = um_as(matrices, dtype)))
        return false;
    const int64_t *dims = matrices->shape.dims, *strides = matrices->layout.strides;
    for (int way = 0; way < dims[0]; way++) {
        if (!(packed[way] = um_scratch(dims[depth] * um_rnn_pitch(dims[3 - depth]), dtype)))
            return false;
        job->loops->recurrent->pack(
            packed[way], (char *)um_data(matrices) + way * strides[0] * um_itemsize(dtype),
            dims[depth], dims[3 - depth], strides[depth], strides[3 - depth]);
    }
    return true;
}

static void scan_groups(void *context, int64_t begin, int64_t end, int thread)
{
    const scan_job *job = context;
    const um_rnn_pass *pass = &job->pass;
    const um_recurrent_loops *loops = job->loops->recurrent;
    char *scratch = job->scratch + thread * um_rnn_scratch(pass) * um_itemsize(job->loops->dtype);
    for (int64_t task = begin; task < end; task++)
        (job->backward ? loops->backward : loops->forward)(pass, (int)(task / pass->groups),
                                                           task % pass->groups, scratch);
}

static bool share_out(scan_job *job)
{
    const um_rnn_sizes *size = &job->pass.size;
    double work = (double)size->rows * (double)(size->directions * size->gates * size->output);
    int threads =
        (int)um_least(um_num_threads(), (int64_t)__builtin_fmin(work / LEAST_SHARED_WORK, 1e6) + 1);
    job->pass.groups = um_least(size->batch, um_round_up(um_ceil_div(size->batch, LARGEST_GROUP),
                                                         um_ceil_div(threads, size->directions)));
    int64_t tasks = size->directions * job->pass.groups;
    threads = (int)um_least(threads, tasks);
    if (!(job->scratch = um_scratch(threads * um_rnn_scratch(&job->pass), job->loops->dtype)))
        return false;
    if (work < LEAST_SHARED_WORK)
        scan_groups(job, 0, tasks, 0);
    else
        um_parallel_on(threads, tasks, 1, scan_groups, job);
    return true;
}

/* What both passes do alike, once `job` has its notes. */
static bool run_pass(const um_call *call, scan_job *job, um_tensor *in)
{
    um_rnn_pass *pass = &job->pass;
    um_tensor *working[UM_RNN_NOTES];
    for (int i = 0; i < UM_RNN_NOTES; i++)
        if (!(working[i] = um_working_output(call->out[i], job->loops->dtype)))
            return false;
    if (!(in = um_working_input(in, job->loops->dtype)) || !list_sequences(call, pass) ||
        !pack(job, call->in[UM_RNN_WEIGHT], job->backward ? 1 : 2, pass->weight) ||
        (pass->size.projects &&
         !pack(job, call->in[UM_RNN_PROJECTION], job->backward ? 2 : 1, pass->projection)))
        return false;
    um_cpu_assign(working[UM_RNN_LAST_HIDDEN], call->in[UM_RNN_HIDDEN]);
    if (pass->size.memory)
        um_cpu_assign(working[UM_RNN_LAST_MEMORY], call->in[UM_RNN_MEMORY]);
    pass->in = um_data(in);
    pass->out = um_data(working[UM_RNN_STEPS]);
    pass->hidden = um_data(working[UM_RNN_LAST_HIDDEN]);
    pass->memory = um_data(working[UM_RNN_LAST_MEMORY]);
    bool ok = share_out(job);
    for (int i = 0; ok && i < UM_RNN_NOTES; i++)
        ok = um_finish_output(call->out[i], working[i]);
    return ok;
}

static bool run_recurrent(const um_call *call)
{
    um_tensor *notes = call->out[UM_RNN_NOTES];
    scan_job job = {{um_rnn_sizes_of(call->in, call->n_in, call->attr),
                     .saved = notes->numel ? um_data(notes) : NULL},
                    .loops = um_map_loops(notes->dtype)};
    const um_rnn_sizes *size = &job.pass.size;
    if (size->cell == UM_CELL_GRU) {
        um_tensor *bias = um_working_input(
            um_expand(call->in[UM_RNN_BIAS], UM_INTS(size->directions, size->gates)), notes->dtype);
        if (!bias)
            return false;
        job.pass.bias = um_data(bias);
    }
    return run_pass(call, &job, call->in[UM_RNN_X]);
}

static bool run_recurrent_gradient(const um_call *call)
{
    um_tensor *saved = call->in[call->n_in + UM_RNN_SAVED];
    scan_job job = {{um_rnn_sizes_of(call->in, call->n_in + UM_RNN_SAVED, call->attr),
                     .saved = um_data(saved), .factors = um_data(call->out[UM_RNN_NOTES])},
                    .loops = um_map_loops(saved->dtype),
                    .backward = true};
    return run_pass(call, &job, call->in[call->n_in + UM_RNN_GRAD]);
}

const um_cpu_entry um_cpu_recurrent[] = {
    {"recurrent", run_recurrent}, {"recurrent_gradient", run_recurrent_gradient}, {0}};

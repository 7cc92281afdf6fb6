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

/* Without `lengths`, every sequence is whole. */
static bool list_sequences(um_rnn_pass *pass, const um_tensor *x, um_tensor *lengths)
{
    const um_rnn_sizes *size = &pass->size;
    um_tensor *limits =
        lengths ? um_cast(um_expand(lengths, UM_INTS(size->batch)), UM_INT64) : NULL;
    um_sequence *sequences = um_scratch(size->batch * (int64_t)sizeof *sequences, UM_UINT8);
    if ((lengths && !limits) || !sequences)
        return false;
    for (int64_t i = 0; i < size->batch; i++) {
        int64_t limit = limits ? ((const int64_t *)um_data(limits))[i] : INT64_MAX;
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

/* Readies a matrix, or one for each direction, for products that sum over its rows or, if it is
 * `transposed`, its columns. */
static bool ready(const scan_job *job, um_tensor *matrices, bool transposed, um_rnn_matrix *readied)
{
    um_dtype dtype = job->loops->dtype;
    if (!(matrices = um_as(matrices, dtype)))
        return false;
    int rank = matrices->shape.rank, down = rank - 2 + transposed, across = rank - 1 - transposed;
    const int64_t *dims = matrices->shape.dims, *strides = matrices->layout.strides;
    bool stays = job->pass.size.batch <= UM_RNN_FEW && strides[across] == 1;
    int64_t unpacked = stays ? dims[across] - dims[across] % um_rnn_pitch(1) : 0;
    int64_t packed = dims[across] - unpacked, size = um_itemsize(dtype);
    for (int way = 0; way < job->pass.size.directions; way++) {
        const char *matrix = (char *)um_data(matrices) + way * strides[0] * size;
        readied[way] = (um_rnn_matrix){matrix, strides[down], .unpacked = unpacked};
        if (packed && !(readied[way].panels = um_scratch(dims[down] * um_rnn_pitch(packed), dtype)))
            return false;
        job->loops->recurrent->pack(readied[way].panels, matrix + unpacked * size, dims[down],
                                    packed, strides[down], strides[across]);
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

/* Runs a prepared pass from the states `first`. `out` has the steps and the states at the far end.
 */
static bool run_pass(scan_job *job, um_tensor *in, um_tensor *const *first, um_tensor *const *out)
{
    um_rnn_pass *pass = &job->pass;
    um_tensor *working[UM_RNN_NOTES];
    for (int i = 0; i < UM_RNN_NOTES; i++)
        if (!out[i] || !(working[i] = um_working_output(out[i], job->loops->dtype)))
            return false;
    if (!(in = um_working_input(in, job->loops->dtype)))
        return false;
    um_cpu_assign(working[UM_RNN_LAST_HIDDEN], first[0]);
    if (pass->size.memory)
        um_cpu_assign(working[UM_RNN_LAST_MEMORY], first[1]);
    pass->in = um_data(in);
    pass->out = um_data(working[UM_RNN_STEPS]);
    pass->hidden = um_data(working[UM_RNN_LAST_HIDDEN]);
    pass->memory = um_data(working[UM_RNN_LAST_MEMORY]);
    bool ok = share_out(job);
    for (int i = 0; ok && i < UM_RNN_NOTES; i++)
        ok = um_finish_output(out[i], working[i]);
    return ok;
}

static bool take_bias(scan_job *job, um_tensor *bias, int64_t width)
{
    bias = um_expand(bias, UM_INTS(job->pass.size.directions, width));
    if ((bias = um_working_input(bias, job->loops->dtype)))
        job->pass.bias = um_data(bias);
    return bias != NULL;
}

/* What both passes of `recurrent` do alike, once `job` has its notes. */
static bool run_layer(const um_call *call, scan_job *job, um_tensor *steps)
{
    um_rnn_pass *pass = &job->pass;
    um_tensor *const *in = call->in;
    return list_sequences(pass, in[UM_RNN_X], in[UM_RNN_LENGTHS]) &&
           ready(job, in[UM_RNN_WEIGHT], !job->backward, pass->weight) &&
           (!pass->size.projects ||
            ready(job, in[UM_RNN_PROJECTION], job->backward, pass->projection)) &&
           run_pass(job, steps, in + UM_RNN_HIDDEN, call->out);
}

static bool run_recurrent(const um_call *call)
{
    um_tensor *notes = call->out[UM_RNN_NOTES];
    scan_job job = {{um_rnn_sizes_of(call->in, call->n_in, call->attr),
                     .saved = notes->numel ? um_data(notes) : NULL},
                    .loops = um_map_loops(notes->dtype)};
    const um_rnn_sizes *size = &job.pass.size;
    return (size->cell != UM_CELL_GRU || take_bias(&job, call->in[UM_RNN_BIAS], size->gates)) &&
           run_layer(call, &job, call->in[UM_RNN_X]);
}

static bool run_recurrent_gradient(const um_call *call)
{
    um_tensor *saved = call->in[call->n_in + UM_RNN_SAVED];
    scan_job job = {{um_rnn_sizes_of(call->in, call->n_in + UM_RNN_SAVED, call->attr),
                     .saved = um_data(saved), .factors = um_data(call->out[UM_RNN_NOTES])},
                    .loops = um_map_loops(saved->dtype),
                    .backward = true};
    return run_layer(call, &job, call->in[call->n_in + UM_RNN_GRAD]);
}

/* What both passes of dynamic_gru and dynamic_lstm do alike. */
static bool prepare_gated(scan_job *job, const um_gated *layer, um_tensor *const *in)
{
    um_rnn_pass *pass = &job->pass;
    pass->size = layer->size;
    pass->gating = &layer->gating;
    if (!list_sequences(pass, in[UM_GATED_X], NULL) ||
        !take_bias(job, in[UM_GATED_BIAS], layer->biases))
        return false;
    if (layer->biases > pass->size.gates)
        pass->peepholes = (char *)pass->bias + pass->size.gates * um_itemsize(job->loops->dtype);
    if (pass->size.cell == UM_CELL_LSTM)
        return ready(job, in[UM_GATED_WEIGHT], job->backward, pass->weight) &&
               (!pass->size.projects ||
                ready(job, in[UM_GATED_PROJECTION], job->backward, pass->projection));
    um_tensor *matrices[2];
    return um_gru_matrices(in[UM_GATED_WEIGHT], matrices) &&
           ready(job, matrices[0], job->backward, &pass->weight[0]) &&
           ready(job, matrices[1], job->backward, &pass->weight[1]);
}

static bool run_gated(const um_call *call)
{
    um_tensor *notes = call->out[call->n_out - 1];
    um_gated layer = um_gated_of(call->in, call->n_in, call->attr);
    scan_job job = {{.saved = notes->numel ? um_data(notes) : NULL},
                    .loops = um_map_loops(notes->dtype)};
    const um_rnn_sizes *size = &layer.size;
    um_tensor *out[] = {call->out[UM_GATED_STEPS],
                        um_empty(UM_INTS(size->batch, size->output), notes->dtype),
                        um_empty(UM_INTS(size->batch, size->memory), notes->dtype)};
    um_tensor *memories = um_working_output(call->out[UM_GATED_MEMORIES], notes->dtype);
    if (!memories || !prepare_gated(&job, &layer, call->in))
        return false;
    job.pass.memories = size->memory ? um_data(memories) : NULL;
    return run_pass(&job, call->in[UM_GATED_X], call->in + UM_GATED_HIDDEN, out) &&
           um_finish_output(call->out[UM_GATED_MEMORIES], memories);
}

static bool run_gated_gradient(const um_call *call)
{
    um_tensor *const *end = call->in + call->n_in;
    um_tensor *saved = end[UM_GATED_SAVED], *zero = um_number(0);
    um_gated layer = um_gated_of(call->in, call->n_in + UM_GATED_SAVED, call->attr);
    scan_job job = {{.saved = um_data(saved), .factors = um_data(call->out[UM_RNN_NOTES])},
                    .loops = um_map_loops(saved->dtype),
                    .backward = true};
    if (layer.size.memory) {
        um_tensor *memories = um_working_input(end[UM_GATED_MEMORIES_GRAD], saved->dtype);
        if (!memories)
            return false;
        job.pass.memories = um_data(memories);
    }
    return zero && prepare_gated(&job, &layer, call->in) &&
           run_pass(&job, end[UM_GATED_GRAD], (um_tensor *[]){zero, zero}, call->out);
}

const um_cpu_entry um_cpu_recurrent[] = {{"recurrent", run_recurrent},
                                         {"recurrent_gradient", run_recurrent_gradient},
                                         {"dynamic_gru", run_gated},
                                         {"dynamic_gru_gradient", run_gated_gradient},
                                         {"dynamic_lstm", run_gated},
                                         {"dynamic_lstm_gradient", run_gated_gradient},
                                         {0}};

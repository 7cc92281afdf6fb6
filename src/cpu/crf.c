/* The kernels of the linear-chain CRF. Threads share out whole sequences. */
#include "cpu/crf.h"

#include <string.h>

#include "cpu/batch.h"
#include "ops/crf.h"

/* Each block sums the transitions' gradient apart, so that no thread count changes the order. */
enum { MOST_BLOCKS = 16 };

typedef struct {
    const um_crf_loops *loops;
    um_dtype dtype;
    um_chain chain;
    um_batch batch;
    const char *emissions;
    int64_t step_bytes, grain;
    char *scratch;
    int64_t scratch_bytes;

    int64_t *paths;
    const int64_t *tags;
    double *totals; /* one for each sequence: its score, its loss, or the gradient of that */
    char *d_emissions, *d_transitions;
} crf_job;

static void *zeroed_table(const crf_job *job)
{
    int64_t count = job->chain.tags * job->chain.pitch;
    void *table = um_scratch(count, job->dtype);
    return table ? memset(table, 0, (size_t)(count * um_itemsize(job->dtype))) : NULL;
}

/* For the loss and its gradient if `sums`, and otherwise for the search. */
static bool start_job(crf_job *job, um_tensor *const *in, um_tensor *lengths, bool sums)
{
    const um_loops *loops = um_map_loops(in[UM_CRF_EMISSIONS]->dtype);
    um_tensor *emissions = um_working_input(in[UM_CRF_EMISSIONS], loops->dtype);
    um_tensor *transitions = um_working_input(in[UM_CRF_TRANSITIONS], loops->dtype);
    if (!emissions || !transitions)
        return false;
    int64_t tags = transitions->shape.dims[1], itemsize = um_itemsize(loops->dtype);
    *job = (crf_job){.loops = loops->crf,
                     .dtype = loops->dtype,
                     .chain = {tags, um_chain_pitch(tags), .transitions = um_data(transitions)},
                     .emissions = um_data(emissions),
                     .step_bytes = tags * itemsize};
    um_chain *chain = &job->chain;
    bool ok = sums ? um_read_batch(&job->batch, um_crf_batch(in, lengths), lengths) &&
                         (job->tags = um_read_ids(in[UM_CRF_TAGS])) &&
                         um_check_id_range(&job->batch, job->tags, tags - 1, "a tag") &&
                         (chain->odds = zeroed_table(job)) && (chain->odds_into = zeroed_table(job))
                   : um_read_batch(&job->batch, in[UM_CRF_EMISSIONS], lengths) &&
                         (chain->moves = zeroed_table(job));
    if (!ok)
        return false;
    job->loops->prepare(chain);
    int64_t rows = sums ? um_chain_loss_rows(job->batch.longest) : job->batch.longest;
    job->scratch_bytes = rows * chain->pitch * itemsize;
    job->grain = um_most(um_batch_grain(&job->batch, tags * chain->pitch / 2),
                         um_ceil_div(job->batch.count, MOST_BLOCKS));
    return true;
}

static void run_sequences(void *context, int64_t begin, int64_t end, int thread)
{
    const crf_job *job = context;
    const um_chain *chain = &job->chain;
    for (int64_t i = begin; i < end; i++) {
        int64_t first = job->batch.at[i].first;
        um_chain_steps steps = {job->emissions + first * job->step_bytes, job->batch.at[i].length,
                                job->scratch + thread * job->scratch_bytes};
        int64_t block_row = i / job->grain * (UM_CRF_MOVES + chain->tags);
        if (!job->d_emissions)
            job->totals[i] = !steps.length ? 0
                             : job->paths ? job->loops->best_path(chain, &steps, job->paths + first)
                                          : job->loops->loss(chain, &steps, job->tags + first);
        else if (steps.length)
            job->loops->gradients(chain, &steps, job->tags + first, job->totals[i],
                                  job->d_emissions + first * job->step_bytes,
                                  job->d_transitions + block_row * job->step_bytes);
    }
}

static bool run_job(crf_job *job, um_tensor *totals)
{
    if (!totals)
        return false;
    job->totals = um_data(totals);
    return um_parallel_with_scratch(job->batch.count, job->grain, run_sequences, job, &job->scratch,
                                    job->scratch_bytes);
}

static bool run_best_path(const um_call *call)
{
    crf_job job;
    if (!start_job(&job, call->in, um_optional_input(call, 2), false))
        return false;
    job.paths = memset(um_data(call->out[0]), 0, (size_t)call->out[0]->numel * sizeof *job.paths);
    um_tensor *scores = um_working_output(call->out[1], UM_FLOAT64);
    return run_job(&job, scores) && um_finish_output(call->out[1], scores);
}

static bool run_loss(const um_call *call)
{
    crf_job job;
    um_tensor *losses = um_working_output(call->out[0], UM_FLOAT64);
    return start_job(&job, call->in, um_optional_input(call, UM_CRF_LENGTHS), true) &&
           run_job(&job, losses) && um_finish_output(call->out[0], losses);
}

static bool run_loss_gradient(const um_call *call)
{
    crf_job job;
    um_tensor *lengths = um_optional_input(call, 1 + UM_CRF_LENGTHS);
    if (!start_job(&job, call->in + 1, lengths, true))
        return false;
    int64_t tags = job.chain.tags, blocks = um_ceil_div(job.batch.count, job.grain);
    um_tensor *d_emissions = um_working_output(call->out[UM_CRF_EMISSIONS], job.dtype);
    um_tensor *by_block = um_zeros(UM_INTS(blocks, UM_CRF_MOVES + tags, tags), job.dtype);
    if (!d_emissions || !by_block || (lengths && !um_copy_elements(d_emissions, um_integer(0))))
        return false;
    job.d_emissions = um_data(d_emissions);
    job.d_transitions = um_data(by_block);
    if (!run_job(&job, um_working_input(call->in[0], UM_FLOAT64)))
        return false;
    um_tensor *d_transitions = um_sum(by_block, UM_INTS(0), false);
    return d_transitions && um_finish_output(call->out[UM_CRF_TRANSITIONS], d_transitions) &&
           um_finish_output(call->out[UM_CRF_EMISSIONS], d_emissions);
}

const um_cpu_entry um_cpu_crf[] = {{"best_path", run_best_path},
                                   {"linear_chain_crf", run_loss},
                                   {"linear_chain_crf_gradient", run_loss_gradient},
                                   {0}};

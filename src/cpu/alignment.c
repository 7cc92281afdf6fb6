/* The forward-backward recursions of CTC (Graves et al., 2006) and of the transducer (Graves,
 * 2012), in log space and in double precision, one sequence to a task. alpha is the chance of
 * reaching a state, and beta that of finishing from it. */
#include <math.h>

#include "cpu/batch.h"

/* Frame t's log-probabilities begin at element start + t * stride. */
typedef struct {
    int64_t start, stride, length;
    const int64_t *labels;
    int64_t label_count;
} sequence;

typedef struct alignment_job alignment_job;

typedef struct {
    int batch_axis, least_frames, states_per_label;
    /* Fills alpha, and gives the loss. */
    double (*forward)(const alignment_job *job, const sequence *s, double *alpha);
    /* Adds the loss's gradient, times `seed`. beta has room for one frame's states. */
    void (*backward)(const alignment_job *job, const sequence *s, const double *alpha, double *beta,
                     double loss, double seed);
} lattice;

struct alignment_job {
    const lattice *kind;
    const sequence *sequences;
    const void *scores;
    void *grads;     /* like the scores, or NULL for a forward pass */
    double *losses;  /* in a backward pass, their gradients */
    double *scratch; /* `room` for each thread: a row of beta, then alpha */
    int64_t room, most_states, classes, blank;
    const um_attr *option;
    bool doubles;
};

static double score(const alignment_job *job, int64_t at)
{
    return job->doubles ? ((const double *)job->scores)[at] : ((const float *)job->scores)[at];
}

static void blame(const alignment_job *job, int64_t at, double share)
{
    if (job->doubles)
        ((double *)job->grads)[at] -= share;
    else
        ((float *)job->grads)[at] -= (float)share;
}

static double log_add(double a, double b)
{
    if (a == -INFINITY || b == -INFINITY)
        return a == -INFINITY ? b : a;
    return (a > b ? a : b) + log1p(exp(-fabs(a - b)));
}

/* ---- CTC. The states are the labels with a blank before, between and after them. ---- */

static int64_t ctc_element(const alignment_job *job, const sequence *s, int64_t t, int64_t state)
{
    return s->start + t * s->stride + (state % 2 ? s->labels[state / 2] : job->blank);
}

/* Whether a path may come here straight from the label before. */
static bool skips_blank(const sequence *s, int64_t state)
{
    return state % 2 && state > 1 && s->labels[state / 2] != s->labels[state / 2 - 1];
}

static bool has_enough_frames(const sequence *s)
{
    int64_t needed = s->label_count;
    for (int64_t i = 1; i < s->label_count; i++)
        needed += s->labels[i] == s->labels[i - 1];
    return s->length >= um_most(needed, 1);
}

static double ctc_forward(const alignment_job *job, const sequence *s, double *alpha)
{
    if (!has_enough_frames(s))
        return 0;
    int64_t states = 2 * s->label_count + 1;
    for (int64_t i = 0; i < states; i++)
        alpha[i] = i < 2 ? score(job, ctc_element(job, s, 0, i)) : -INFINITY;
    for (int64_t t = 1; t < s->length; t++, alpha += states)
        for (int64_t i = 0; i < states; i++) {
            double sum = i > 0 ? log_add(alpha[i], alpha[i - 1]) : alpha[i];
            sum = skips_blank(s, i) ? log_add(sum, alpha[i - 2]) : sum;
            alpha[states + i] = sum + score(job, ctc_element(job, s, t, i));
        }
    return -log_add(alpha[states - 1], states > 1 ? alpha[states - 2] : -INFINITY);
}

static void ctc_backward(const alignment_job *job, const sequence *s, const double *alpha,
                         double *beta, double loss, double seed)
{
    if (!has_enough_frames(s))
        return;
    int64_t states = 2 * s->label_count + 1;
    seed /= job->option->integer ? (double)s->length : 1;
    for (int64_t i = 0; i < states; i++)
        beta[i] = i >= states - 2 ? 0 : -INFINITY;
    for (int64_t t = s->length - 1; t >= 0; t--) {
        for (int64_t i = 0; i < states; i++) {
            int64_t at = ctc_element(job, s, t, i);
            blame(job, at, seed * exp(alpha[t * states + i] + beta[i] + loss));
            beta[i] += score(job, at);
        }
        for (int64_t i = 0; i < states - 1; i++) {
            beta[i] = log_add(beta[i], beta[i + 1]);
            if (i + 2 < states && skips_blank(s, i + 2))
                beta[i] = log_add(beta[i], beta[i + 2]);
        }
    }
}

/* ---- The transducer. State u has emitted u labels; a blank moves on to the next frame. ---- */

static int64_t rnnt_element(const alignment_job *job, const sequence *s, int64_t t, int64_t u,
                            bool is_blank)
{
    return s->start + t * s->stride + u * job->classes + (is_blank ? job->blank : s->labels[u]);
}

static double rnnt_forward(const alignment_job *job, const sequence *s, double *alpha)
{
    int64_t states = s->label_count + 1;
    for (int64_t t = 0; t < s->length; t++)
        for (int64_t u = 0; u < states; u++, alpha++) {
            *alpha = t > 0   ? alpha[-states] + score(job, rnnt_element(job, s, t - 1, u, true))
                     : u > 0 ? -INFINITY
                             : 0;
            if (u > 0)
                *alpha =
                    log_add(*alpha, alpha[-1] + score(job, rnnt_element(job, s, t, u - 1, false)));
        }
    return -alpha[-1] - score(job, rnnt_element(job, s, s->length - 1, s->label_count, true));
}

static void rnnt_backward(const alignment_job *job, const sequence *s, const double *alpha,
                          double *beta, double loss, double seed)
{
    int64_t last = s->label_count;
    for (int64_t u = 0; u <= last; u++)
        beta[u] = u == last ? 0 : -INFINITY;
    for (int64_t t = s->length - 1; t >= 0; t--)
        for (int64_t u = last; u >= 0; u--) {
            double here = alpha[t * (last + 1) + u] + loss;
            int64_t at = rnnt_element(job, s, t, u, true);
            beta[u] += score(job, at);
            blame(job, at, seed * exp(here + beta[u]));
            if (u == last)
                continue;
            at = rnnt_element(job, s, t, u, false);
            double by_label = beta[u + 1] + score(job, at);
            blame(job, at, seed * (1 + job->option->real) * exp(here + by_label));
            beta[u] = log_add(beta[u], by_label);
        }
}

/* ---- What they share ---- */

static void align(void *context, int64_t begin, int64_t end, int thread)
{
    const alignment_job *job = context;
    double *beta = job->scratch + thread * job->room, *alpha = beta + job->most_states;
    for (int64_t i = begin; i < end; i++) {
        double loss = job->kind->forward(job, &job->sequences[i], alpha);
        if (!job->grads)
            job->losses[i] = loss;
        else if (loss != INFINITY)
            job->kind->backward(job, &job->sequences[i], alpha, beta, loss, job->losses[i]);
    }
}

static bool check_count(int64_t count, int64_t least, int64_t most, const char *role)
{
    return (count >= least && count <= most) ||
           um_invalid("%s must be from %" PRId64 " to %" PRId64 ", not %" PRId64, role, least, most,
                      count);
}

/* Finds the sequences of a padded batch, and checks their lengths and labels. */
static const sequence *padded_sequences(const um_call *call, const alignment_job *job)
{
    const um_shape *shape = &call->in[0]->shape;
    int batch_axis = job->kind->batch_axis, time_axis = 1 - batch_axis;
    int64_t batch = shape->dims[batch_axis], most_labels = call->in[1]->shape.dims[1];
    um_tensor *labels = um_cast(call->in[1], UM_INT64), *lengths = um_cast(call->in[2], UM_INT64);
    um_tensor *label_counts = um_cast(call->in[3], UM_INT64);
    sequence *all = um_scratch(batch * (int64_t)sizeof *all, UM_UINT8);
    bool ok = labels && lengths && label_counts && all;
    for (int64_t i = 0; ok && i < batch; i++) {
        all[i] = (sequence){.start = i * um_span(shape, batch_axis + 1, shape->rank),
                            .stride = um_span(shape, time_axis + 1, shape->rank),
                            .length = ((const int64_t *)um_data(lengths))[i],
                            .labels = (const int64_t *)um_data(labels) + i * most_labels,
                            .label_count = ((const int64_t *)um_data(label_counts))[i]};
        ok = check_count(all[i].length, job->kind->least_frames, shape->dims[time_axis],
                         "an input length") &&
             check_count(all[i].label_count, 0, most_labels, "a label length");
        for (int64_t k = 0; ok && k < all[i].label_count; k++)
            ok = check_count(all[i].labels[k], 0, job->classes - 1, "a label");
    }
    return ok ? all : NULL;
}

static const sequence *ragged_sequences(const um_call *call, const alignment_job *job)
{
    const int64_t *frames = call->in[0]->is.lod->offsets, *ids = um_read_ids(call->in[1]);
    um_batch labels;
    if (!ids || !um_read_batch(&labels, call->in[1], NULL) ||
        !um_check_id_range(&labels, ids, job->classes - 1, "a label"))
        return NULL;
    sequence *all = um_scratch(labels.count * (int64_t)sizeof *all, UM_UINT8);
    for (int64_t i = 0; all && i < labels.count; i++)
        all[i] = (sequence){.start = frames[i] * job->classes,
                            .stride = job->classes,
                            .length = frames[i + 1] - frames[i],
                            .labels = ids + labels.at[i].first,
                            .label_count = labels.at[i].length};
    return all;
}

/* A loss has two inputs if it is ragged and four if it is padded, and its gradient one more. */
static bool run_alignment(const um_call *call, const lattice *kind)
{
    bool backward = call->n_in % 2, ragged = call->n_in < 4;
    um_dtype dtype = um_map_loops(call->in[0]->dtype)->dtype;
    um_tensor *scores = um_working_input(call->in[0], dtype);
    um_tensor *out = um_working_output(call->out[0], backward ? dtype : UM_FLOAT64);
    um_tensor *losses = backward ? um_working_input(call->in[call->n_in - 1], UM_FLOAT64) : out;
    if (!scores || !out || !losses || (backward && !um_copy_elements(out, um_integer(0))))
        return false;
    alignment_job job = {.kind = kind,
                         .scores = um_data(scores),
                         .grads = backward ? um_data(out) : NULL,
                         .losses = um_data(losses),
                         .classes = scores->shape.dims[scores->shape.rank - 1],
                         .blank = call->attr[0].integer,
                         .option = &call->attr[1],
                         .doubles = dtype == UM_FLOAT64};
    if (!(job.sequences = ragged ? ragged_sequences(call, &job) : padded_sequences(call, &job)))
        return false;
    int64_t longest = 0;
    for (const sequence *s = job.sequences; s < job.sequences + losses->numel; s++) {
        job.most_states = um_most(job.most_states, kind->states_per_label * s->label_count + 1);
        longest = um_most(longest, s->length);
    }
    int threads = (int)um_least(um_num_threads(), losses->numel);
    um_tensor *scratch = um_empty(UM_INTS(threads, longest + 1, job.most_states), UM_FLOAT64);
    if (!scratch)
        return false;
    job.scratch = um_data(scratch);
    job.room = scratch->numel / threads;
    um_parallel_on(threads, losses->numel, um_grain_for(32 * job.room), align, &job);
    return um_finish_output(call->out[0], out);
}

static bool run_ctc(const um_call *call)
{
    static const lattice ctc = {
        .batch_axis = 1, .states_per_label = 2, .forward = ctc_forward, .backward = ctc_backward};
    return run_alignment(call, &ctc);
}

static bool run_rnnt(const um_call *call)
{
    static const lattice rnnt = {.least_frames = 1,
                                 .states_per_label = 1,
                                 .forward = rnnt_forward,
                                 .backward = rnnt_backward};
    return run_alignment(call, &rnnt);
}

const um_cpu_entry um_cpu_alignment[] = {{"ctc_loss", run_ctc},
                                         {"ctc_loss_gradient", run_ctc},
                                         {"rnnt_loss", run_rnnt},
                                         {"rnnt_loss_gradient", run_rnnt},
                                         {0}};

/* One sequence through a linear-chain CRF.
 *
 * The forward algorithm keeps logarithms, less each step's peak, but sums over the moves as a
 * product of chances with odds, which needs no exp for each pair of tags. Only where such a sum is
 * so faint that underflow may have changed it, as under a forbidden move, is that one tag summed
 * again in logarithms. The gradient hands each step's posterior back along the same sums. */
#ifndef UM_CPU_LOOPS_CRF_H
#define UM_CPU_LOOPS_CRF_H

#include "cpu/crf.h"
#include "cpu/loops/softmax.h"
#include "ops/crf.h"

#define FAINT ((T)1e-20)

UM_INLINE const T *transition_row(const um_chain *chain, int64_t row)
{
    return (const T *)chain->transitions + row * chain->tags;
}

UM_INLINE T peak_of(const T *scores, int64_t count)
{
    T peak = fold_as(UM_FOLD_MAX, scores, count);
    return peak == -INFINITY ? 0 : peak;
}

static void prepare_chain(um_chain *chain)
{
    int64_t tags = chain->tags, pitch = chain->pitch;
    const T *moves = transition_row(chain, UM_CRF_MOVES);
    for (int64_t from = 0; chain->moves && from < tags; from++)
        memcpy((T *)chain->moves + from * pitch, moves + from * tags, (size_t)tags * sizeof(T));
    if (!chain->odds)
        return;
    T *odds = chain->odds, *odds_into = chain->odds_into, peak = peak_of(moves, tags * tags);
    chain->peak = peak;
    for (int64_t from = 0; from < tags; from++) {
        sum_exps(odds + from * pitch, moves + from * tags, tags, peak, 0);
        for (int64_t to = 0; to < tags; to++)
            odds_into[to * pitch + from] = odds[from * pitch + to];
    }
}

/* Either out[j] = the sum over i of x[i * stride] * rows[i][j], or the greatest of their sums. */
UM_INLINE void fold_weighted_rows(um_fold kind, const um_chain *chain, T *out, const T *x,
                                  int64_t stride, const T *rows, int64_t count)
{
    for (int64_t j = 0; j < chain->tags; j += (int64_t)CHAINS * LANES) {
        vec folded[CHAINS];
        UNROLL
        for (int64_t k = 0; k < CHAINS; k++)
            folded[k] = splat(neutral(kind));
        for (int64_t i = 0; i < count; i++) {
            vec weight = splat(x[i * stride]);
            UNROLL
            for (int64_t k = 0; k < CHAINS; k++) {
                vec row = load(rows + i * chain->pitch + j + k * LANES);
                folded[k] = kind == UM_FOLD_SUM ? fmadd(weight, row, folded[k])
                                                : at_least(weight + row, folded[k]);
            }
        }
        UNROLL
        for (int64_t k = 0; k < CHAINS; k++)
            store(out + j + k * LANES, folded[k]);
    }
}

UM_INLINE void add_scores(T *out, const T *a, const T *b, int64_t count)
{
    UM_NO_OVERLAP
    for (int64_t i = 0; i < count; i++)
        out[i] = a[i] + b[i];
}

/* ---- The best path ---- */

/* The first tag with the greatest scores[tag] + bonus[tag * stride]. */
UM_INLINE int64_t best_tag(const T *scores, const T *bonus, int64_t stride, int64_t tags)
{
    int64_t best = 0;
    T most = scores[0] + bonus[0];
    for (int64_t tag = 1; tag < tags; tag++) {
        T score = scores[tag] + bonus[tag * stride];
        best = score > most ? tag : best;
        most = score > most ? score : most;
    }
    return best;
}

/* It keeps scores and no back pointers, which halves the inner loop: the way back finds again the
 * one move of each step that it needs. */
static double best_path(const um_chain *chain, const um_chain_steps *steps, int64_t *path)
{
    int64_t tags = chain->tags, pitch = chain->pitch, last = steps->length - 1;
    const T *emissions = steps->emissions, *moves = chain->moves;
    const T *end = transition_row(chain, UM_CRF_END);
    T *scores = steps->scratch;
    add_scores(scores, transition_row(chain, UM_CRF_START), emissions, tags);
    for (int64_t t = 1; t <= last; t++) {
        T *next = scores + t * pitch;
        fold_weighted_rows(UM_FOLD_MAX, chain, next, next - pitch, 1, moves, tags);
        add_scores(next, next, emissions + t * tags, tags);
    }
    path[last] = best_tag(scores + last * pitch, end, 1, tags);
    for (int64_t t = last - 1; t >= 0; t--)
        path[t] = best_tag(scores + t * pitch, moves + path[t + 1], pitch, tags);
    return scores[last * pitch + path[last]] + end[path[last]];
}

/* ---- The loss ---- */

/* The first three have a row for each step. */
typedef struct {
    T *logs;    /* of the sum over the paths that reach each tag, less the step's peak */
    T *chances; /* their exps */
    T *inflow;  /* the step's chances times the odds */
    T *terms, *spare;
} chain_notes;

UM_INLINE chain_notes notes_of_chain(const um_chain *chain, const um_chain_steps *steps)
{
    T *at = steps->scratch;
    int64_t size = steps->length * chain->pitch;
    return (chain_notes){at, at + size, at + 2 * size, at + 3 * size, at + 3 * size + chain->pitch};
}

static double log_sum_exp(const T *terms, int64_t count)
{
    T peak = peak_of(terms, count);
    return peak + log((double)sum_exps(NULL, terms, count, peak, 0));
}

/* The logarithm of each tag's share of the inflow of tag `to`, up to a constant. */
static void ways_into(const um_chain *chain, T *terms, const T *logs, int64_t to)
{
    for (int64_t from = 0; from < chain->tags; from++)
        terms[from] = logs[from] + transition_row(chain, UM_CRF_MOVES + from)[to];
}

UM_INLINE void take_logs(T *out, const T *in, int64_t count)
{
#ifdef UM_ELEMENT_float32
    for (int64_t i = 0; i < count; i += LANES)
        store(out + i, vector_log(load(in + i)));
#else
    for (int64_t i = 0; i < count; i++)
        out[i] = log(in[i]);
#endif
}

/* Fills the notes, with `terms` as the logs of the whole paths by last tag. Gives the log-sum. */
static double sum_paths(const um_chain *chain, const um_chain_steps *steps, chain_notes notes)
{
    int64_t tags = chain->tags, pitch = chain->pitch;
    const T *emissions = steps->emissions;
    T *logs = notes.logs;
    double removed = 0;
    add_scores(logs, transition_row(chain, UM_CRF_START), emissions, tags);
    for (int64_t t = 0;; t++, logs += pitch) {
        T *chances = notes.chances + t * pitch, *inflow = notes.inflow + t * pitch;
        T *next = logs + pitch, peak = peak_of(logs, tags);
        for (int64_t tag = 0; tag < tags; tag++)
            logs[tag] -= peak;
        removed += peak;
        if (t == steps->length - 1)
            break;
        sum_exps(chances, logs, tags, 0, 0);
        fold_weighted_rows(UM_FOLD_SUM, chain, inflow, chances, 1, chain->odds, tags);
        take_logs(next, inflow, tags);
        for (int64_t to = 0; to < tags; to++)
            if (inflow[to] < FAINT) {
                ways_into(chain, notes.terms, logs, to);
                next[to] = (T)(log_sum_exp(notes.terms, tags) - chain->peak);
            }
        removed += chain->peak;
        add_scores(next, next, emissions + (t + 1) * tags, tags);
    }
    add_scores(notes.terms, logs, transition_row(chain, UM_CRF_END), tags);
    return removed + log_sum_exp(notes.terms, tags);
}

/* The row of the transitions by which a path arrives at step t. */
UM_INLINE int64_t arrival_row(const int64_t *path, int64_t t)
{
    return t ? UM_CRF_MOVES + path[t - 1] : UM_CRF_START;
}

static double chain_loss(const um_chain *chain, const um_chain_steps *steps, const int64_t *path)
{
    double score = transition_row(chain, UM_CRF_END)[path[steps->length - 1]];
    for (int64_t t = 0; t < steps->length; t++)
        score += (double)transition_row(chain, arrival_row(path, t))[path[t]] +
                 ((const T *)steps->emissions)[t * chain->tags + path[t]];
    return sum_paths(chain, steps, notes_of_chain(chain, steps)) - score;
}

/* Gives step t its posterior from the next step's, and turns its inflow into the next posterior
 * over that inflow. A faint tag's moves go straight to their gradient instead. */
static void hand_back(const um_chain *chain, chain_notes notes, int64_t t, T *posterior, T *d_moves)
{
    int64_t tags = chain->tags, at = t * chain->pitch;
    const T *next = posterior + tags;
    T *inflow = notes.inflow + at;
    memset(posterior, 0, (size_t)tags * sizeof(T));
    for (int64_t to = 0; to < tags; to++) {
        if (!(inflow[to] < FAINT) || next[to] == 0)
            continue;
        ways_into(chain, notes.terms, notes.logs + at, to);
        softmax(notes.spare, notes.terms, 1, tags);
        for (int64_t from = 0; from < tags; from++) {
            posterior[from] += next[to] * notes.spare[from];
            d_moves[from * tags + to] += next[to] * notes.spare[from];
        }
    }
    for (int64_t to = 0; to < tags; to++)
        inflow[to] = inflow[to] < FAINT ? 0 : next[to] / inflow[to];
    fold_weighted_rows(UM_FOLD_SUM, chain, notes.spare, inflow, 1, chain->odds_into, tags);
    for (int64_t from = 0; from < tags; from++)
        posterior[from] += notes.chances[at + from] * notes.spare[from];
}

/* A score's gradient is how often the paths are expected to use it, less how often `path` does. */
static void chain_gradients(const um_chain *chain, const um_chain_steps *steps, const int64_t *path,
                            double seed, void *d_emissions, void *d_transitions)
{
    int64_t tags = chain->tags, pitch = chain->pitch, last = steps->length - 1;
    T *posteriors = d_emissions, *final = posteriors + last * tags, *d_rows = d_transitions;
    T *d_start = d_rows + UM_CRF_START * tags, *d_end = d_rows + UM_CRF_END * tags;
    T *d_moves = d_rows + UM_CRF_MOVES * tags;
    chain_notes notes = notes_of_chain(chain, steps);
    sum_paths(chain, steps, notes);
    softmax(final, notes.terms, 1, tags);
    for (int64_t tag = 0; tag < tags; tag++)
        final[tag] *= (T)seed;
    for (int64_t t = last - 1; t >= 0; t--)
        hand_back(chain, notes, t, posteriors + t * tags, d_moves);
    for (int64_t from = 0; from < tags; from++) {
        const T *odds = (const T *)chain->odds + from * pitch;
        fold_weighted_rows(UM_FOLD_SUM, chain, notes.spare, notes.chances + from, pitch,
                           notes.inflow, last);
        for (int64_t to = 0; to < tags; to++)
            d_moves[from * tags + to] += odds[to] * notes.spare[to];
    }
    add_scores(d_start, d_start, posteriors, tags);
    add_scores(d_end, d_end, final, tags);
    d_end[path[last]] -= (T)seed;
    for (int64_t t = 0; t <= last; t++) {
        posteriors[t * tags + path[t]] -= (T)seed;
        d_rows[arrival_row(path, t) * tags + path[t]] -= (T)seed;
    }
}

static const um_crf_loops crf_loops = {prepare_chain, best_path, chain_loss, chain_gradients};

#endif

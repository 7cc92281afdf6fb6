/* The linear-chain CRF. A group takes a sequence, and its threads share the tags of each step. */
#include "gpu/kernels/group.h"
#include "gpu/kernels/steps.h"

/* The rows of the transitions, as in ops/crf.h. */
enum { START, END, MOVES };

/* One sequence. The tables have a row of `tags` for each of its steps. */
typedef struct {
    int64_t tags, length;
    GLOBAL const T *emissions, *transitions;
    GLOBAL T *logs;    /* of the sum over the paths that reach each tag, less the step's peak */
    GLOBAL T *inflows; /* those logs before the emission and the peak */
} chain;

FUNCTION chain chain_of(GLOBAL const T *emissions, GLOBAL const T *transitions, int64_t tags,
                        steps s, GLOBAL T *logs, GLOBAL T *inflows)
{
    int64_t at = s.first * tags;
    chain c = {tags,        s.length,  emissions + at,
               transitions, logs + at, inflows ? inflows + at : inflows};
    return c;
}

FUNCTION T transition(const chain *c, int64_t row, int64_t to)
{
    return c->transitions[row * c->tags + to];
}

/* The score of moving on from step t. */
FUNCTION T way_from(const chain *c, int64_t t, int64_t from, int64_t to)
{
    return c->logs[t * c->tags + from] + transition(c, MOVES + from, to);
}

FUNCTION T way_out(const chain *c, int64_t tag)
{
    return c->logs[(c->length - 1) * c->tags + tag] + transition(c, END, tag);
}

/* ---- The best path. Its `logs` are the best scores, and ties go to the first tag. ---- */

FUNCTION void best_path(GLOBAL int64_t *paths, GLOBAL T *scores, GLOBAL const T *emissions,
                        GLOBAL const T *transitions, int64_t tags, GLOBAL const int64_t *cuts,
                        int64_t padded, int64_t count, GLOBAL T *logs, GLOBAL int32_t *origins,
                        GLOBAL um_fault *fault)
{
    FOR_EACH_GROUP (i, count) {
        steps s = steps_of(cuts, padded, i, fault);
        chain c = chain_of(emissions, transitions, tags, s, logs, 0);
        for (int64_t t = 0; t < s.length; t++) {
            FOR_EACH_IN_GROUP (to, tags) {
                T emission = c.emissions[t * tags + to];
                T most = t ? way_from(&c, t - 1, 0, to) : transition(&c, START, to);
                int32_t best = 0;
                for (int32_t from = 1; t && from < tags; from++) {
                    T score = way_from(&c, t - 1, from, to);
                    best = score > most ? from : best;
                    most = score > most ? score : most;
                }
                c.logs[t * tags + to] = most + emission;
                origins[(s.first + t) * tags + to] = best;
            }
            BARRIER();
        }
        FOR_EACH_IN_GROUP (t, padded - s.length)
            paths[s.first + s.length + t] = 0;
        if (THREAD == 0) {
            int64_t tag = 0;
            for (int64_t other = 1; s.length && other < tags; other++)
                tag = way_out(&c, other) > way_out(&c, tag) ? other : tag;
            scores[i] = s.length ? way_out(&c, tag) : 0;
            for (int64_t row = s.first + s.length - 1; row >= s.first; row--) {
                paths[row] = tag;
                tag = origins[row * tags + tag];
            }
        }
    }
}

/* ---- The loss ---- */

DEFINE_FOLD(team_most, T, fmax)
DEFINE_FOLD(team_total, double, PLUS)

/* What to take from logs before their exps are summed. */
FUNCTION T as_peak(T most)
{
    return most == -INFINITY ? 0 : most;
}

FUNCTION T inflow_of(const chain *c, int64_t t, int64_t to)
{
    if (t == 0)
        return transition(c, START, to);
    T peak = -INFINITY, sum = 0;
    for (int64_t from = 0; from < c->tags; from++)
        peak = fmax(peak, way_from(c, t - 1, from, to));
    peak = as_peak(peak);
    for (int64_t from = 0; from < c->tags; from++)
        sum += exp(way_from(c, t - 1, from, to) - peak);
    return peak + log(sum);
}

/* The sum over all paths is exp(removed + peak) * total. Only the last two are those of way_out. */
typedef struct {
    double removed;
    T peak, total;
} path_sum;

/* Fills the tables. */
FUNCTION path_sum sum_paths(const chain *c, SHARED void *room)
{
    path_sum all = {0, -INFINITY, 0};
    for (int64_t t = 0; t < c->length; t++) {
        T peak = -INFINITY;
        FOR_EACH_IN_GROUP (to, c->tags) {
            int64_t at = t * c->tags + to;
            T emission = c->emissions[at], inflow = inflow_of(c, t, to);
            if (c->inflows)
                c->inflows[at] = inflow;
            c->logs[at] = inflow + emission;
            peak = fmax(peak, inflow + emission);
        }
        peak = as_peak(team_most(peak, THREADS, room));
        all.removed += peak;
        FOR_EACH_IN_GROUP (to, c->tags)
            c->logs[t * c->tags + to] -= peak;
        BARRIER();
    }
    int64_t ends = c->length ? c->tags : 0;
    FOR_EACH_IN_GROUP (tag, ends)
        all.peak = fmax(all.peak, way_out(c, tag));
    all.peak = as_peak(team_most(all.peak, THREADS, room));
    FOR_EACH_IN_GROUP (tag, ends)
        all.total += exp(way_out(c, tag) - all.peak);
    all.total = team_sum(all.total, THREADS, room);
    return all;
}

FUNCTION void loss(GLOBAL T *losses, GLOBAL const T *emissions, GLOBAL const T *transitions,
                   int64_t tags, GLOBAL const int64_t *cuts, int64_t padded, int64_t count,
                   GLOBAL T *logs, GLOBAL const int64_t *ids, SHARED void *room,
                   GLOBAL um_fault *fault)
{
    FOR_EACH_GROUP (i, count) {
        steps s = steps_of(cuts, padded, i, fault);
        chain c = chain_of(emissions, transitions, tags, s, logs, 0);
        double score = 0;
        FOR_EACH_IN_GROUP (t, s.length) {
            int64_t tag = checked_label(ids[s.first + t], tags, fault);
            int64_t row = t ? MOVES + checked_label(ids[s.first + t - 1], tags, fault) : START;
            score += (double)transition(&c, row, tag) + c.emissions[t * tags + tag];
            score += t == s.length - 1 ? transition(&c, END, tag) : 0;
        }
        score = team_total(score, THREADS, room);
        path_sum all = sum_paths(&c, room);
        if (THREAD == 0)
            losses[i] = s.length ? (T)(all.removed + all.peak + log(all.total) - score) : 0;
    }
}

/* ---- The gradient: how often the paths are expected to use a score, less how often the labelled
 * one does. `posteriors` are the chances of each step's tags, times the seed. ---- */

/* The part of a posterior of step t + 1 that came from one tag. */
FUNCTION T share_of(const chain *c, GLOBAL const T *posteriors, int64_t t, int64_t from, int64_t to)
{
    int64_t next = (t + 1) * c->tags + to;
    T chance = exp(way_from(c, t, from, to) - c->inflows[next]);
    return posteriors[next] == 0 ? 0 : posteriors[next] * chance;
}

FUNCTION T transition_gradient(const chain *c, GLOBAL const T *posteriors,
                               GLOBAL const int64_t *path, T seed, int64_t row, int64_t to)
{
    if (row < MOVES) {
        int64_t t = row == START ? 0 : c->length - 1;
        return posteriors[t * c->tags + to] - (path[t] == to ? seed : 0);
    }
    T sum = 0;
    for (int64_t t = 0; t < c->length - 1; t++)
        sum += share_of(c, posteriors, t, row - MOVES, to) -
               (path[t] == row - MOVES && path[t + 1] == to ? seed : 0);
    return sum;
}

/* Each group sums its own sequences into a table of `d_transitions`. */
FUNCTION void gradients(GLOBAL T *d_emissions, GLOBAL const T *emissions,
                        GLOBAL const T *transitions, int64_t tags, GLOBAL const int64_t *cuts,
                        int64_t padded, int64_t count, GLOBAL T *logs, GLOBAL const int64_t *ids,
                        GLOBAL T *inflows, GLOBAL const T *seeds, GLOBAL T *d_transitions,
                        SHARED void *room, GLOBAL um_fault *fault)
{
    GLOBAL T *table = d_transitions + GROUP(0) * (MOVES + tags) * tags;
    FOR_EACH_GROUP (i, count) {
        steps s = steps_of(cuts, padded, i, fault);
        chain c = chain_of(emissions, transitions, tags, s, logs, inflows);
        GLOBAL T *posteriors = d_emissions + s.first * tags;
        GLOBAL const int64_t *path = ids + s.first;
        T seed = seeds[i];
        path_sum all = sum_paths(&c, room);
        for (int64_t t = s.length - 1; t >= 0; t--) {
            FOR_EACH_IN_GROUP (from, tags) {
                bool is_last = t == s.length - 1;
                T sum = is_last ? seed * exp(way_out(&c, from) - all.peak) / all.total : 0;
                for (int64_t to = 0; !is_last && to < tags; to++)
                    sum += share_of(&c, posteriors, t, from, to);
                posteriors[t * tags + from] = sum;
            }
            BARRIER();
        }
        FOR_EACH_IN_GROUP (at, (MOVES + tags) * tags) {
            T own = s.length ? transition_gradient(&c, posteriors, path, seed, at / tags, at % tags)
                             : 0;
            table[at] = i == GROUP(0) ? own : table[at] + own;
        }
        BARRIER();
        FOR_EACH_IN_GROUP (t, s.length)
            posteriors[t * tags + checked_label(path[t], tags, fault)] -= seed;
        FOR_EACH_IN_GROUP (at, (padded - s.length) * tags)
            posteriors[s.length * tags + at] = 0;
    }
}

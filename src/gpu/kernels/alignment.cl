/* The recursions of cpu/alignment.c. A group takes a sequence, and its threads share the states of
 * each frame, or for the TRANSDUCER those of each diagonal. */
#include "gpu/kernels/alignment.h"
#include "gpu/kernels/steps.h"

typedef struct {
    const um_alignment *batch;
    GLOBAL const T *scores;
    GLOBAL T *grads;
    GLOBAL const int64_t *labels;
    GLOBAL double *alpha, *beta; /* [frames, states] */
    GLOBAL um_fault *fault;
    int64_t frames, label_count, states;
} lattice;

FUNCTION double log_add(double a, double b)
{
    if (a == -INFINITY || b == -INFINITY)
        return a == -INFINITY ? b : a;
    return MOST(a, b) + log1p(exp(-fabs(a - b)));
}

FUNCTION int64_t label_at(const lattice *l, int64_t i)
{
    return checked_label(l->labels[i], l->batch->classes, l->fault);
}

#ifdef TRANSDUCER
FUNCTION void find_states(lattice *l)
{
    l->frames = checked_length(l->frames, 1, l->batch->frames, l->fault);
    l->states = l->label_count + 1;
}

FUNCTION int64_t element_of(const lattice *l, int64_t t, int64_t u, bool is_blank)
{
    return t * l->batch->frame_step + u * l->batch->classes +
           (is_blank ? l->batch->blank : label_at(l, u));
}

FUNCTION double forward(const lattice *l)
{
    for (int64_t diagonal = 0; diagonal < l->frames + l->label_count; diagonal++) {
        FOR_EACH_IN_GROUP (u, l->states) {
            int64_t t = diagonal - u, at = t * l->states + u;
            if (t < 0 || t >= l->frames)
                continue;
            double sum = t   ? l->alpha[at - l->states] + l->scores[element_of(l, t - 1, u, true)]
                         : u ? -INFINITY
                             : 0;
            l->alpha[at] =
                u ? log_add(sum, l->alpha[at - 1] + l->scores[element_of(l, t, u - 1, false)])
                  : sum;
        }
        BARRIER();
    }
    return l->frames ? -l->alpha[l->frames * l->states - 1] -
                           l->scores[element_of(l, l->frames - 1, l->label_count, true)]
                     : 0;
}

FUNCTION void backward(const lattice *l, double loss, double seed)
{
    for (int64_t diagonal = l->frames + l->label_count - 1; diagonal >= 0; diagonal--) {
        FOR_EACH_IN_GROUP (u, l->states) {
            int64_t t = diagonal - u, at = t * l->states + u;
            if (t < 0 || t >= l->frames)
                continue;
            int64_t element = element_of(l, t, u, true);
            double here = l->alpha[at] + loss, sum = l->scores[element];
            sum += t + 1 < l->frames     ? l->beta[at + l->states]
                   : u == l->label_count ? 0
                                         : -INFINITY;
            l->grads[element] -= (T)(seed * exp(here + sum));
            if (u < l->label_count) {
                element = element_of(l, t, u, false);
                double by_label = l->beta[at + 1] + l->scores[element];
                l->grads[element] -= (T)(seed * (1 + l->batch->option) * exp(here + by_label));
                sum = log_add(sum, by_label);
            }
            l->beta[at] = sum;
        }
        BARRIER();
    }
}
#else
/* A sequence that has too few frames for its labels counts as one with none. */
FUNCTION void find_states(lattice *l)
{
    int64_t needed = l->label_count;
    for (int64_t i = 0; i < l->label_count; i++)
        needed += label_at(l, i) == (i ? l->labels[i - 1] : -1);
    l->frames = l->frames >= needed ? l->frames : 0;
    l->states = 2 * l->label_count + 1;
}

FUNCTION int64_t element_of(const lattice *l, int64_t t, int64_t state)
{
    return t * l->batch->frame_step + (state & 1 ? label_at(l, state / 2) : l->batch->blank);
}

FUNCTION bool skips_blank(const lattice *l, int64_t state)
{
    return state & 1 && state > 1 && state < l->states &&
           l->labels[state / 2] != l->labels[state / 2 - 1];
}

FUNCTION double forward(const lattice *l)
{
    for (int64_t t = 0; t < l->frames; t++) {
        FOR_EACH_IN_GROUP (i, l->states) {
            int64_t before = (t - 1) * l->states + i;
            double sum = t ? l->alpha[before] : i < 2 ? 0 : -INFINITY;
            sum = t && i ? log_add(sum, l->alpha[before - 1]) : sum;
            sum = t && skips_blank(l, i) ? log_add(sum, l->alpha[before - 2]) : sum;
            l->alpha[before + l->states] = sum + l->scores[element_of(l, t, i)];
        }
        BARRIER();
    }
    int64_t last = l->frames * l->states - 1;
    return l->frames ? -log_add(l->alpha[last], l->states > 1 ? l->alpha[last - 1] : -INFINITY) : 0;
}

/* A frame's beta has its own score in it. */
FUNCTION void backward(const lattice *l, double loss, double seed)
{
    seed /= l->batch->option != 0 ? (double)l->frames : 1;
    for (int64_t t = l->frames - 1; t >= 0; t--) {
        FOR_EACH_IN_GROUP (i, l->states) {
            int64_t at = t * l->states + i, after = at + l->states, element = element_of(l, t, i);
            bool goes_on = t + 1 < l->frames;
            double sum = goes_on ? l->beta[after] : i >= l->states - 2 ? 0 : -INFINITY;
            sum = goes_on && i + 1 < l->states ? log_add(sum, l->beta[after + 1]) : sum;
            sum = goes_on && skips_blank(l, i + 2) ? log_add(sum, l->beta[after + 2]) : sum;
            PASTE(atomic_add_, DTYPE)
            (l->grads + element, (T)(-seed * exp(l->alpha[at] + sum + loss)));
            l->beta[at] = sum + l->scores[element];
        }
        BARRIER();
    }
}
#endif

/* Gives the losses, or if there are `grads`, which start as zeros, takes them as their seeds. Each
 * group has two tables. */
FUNCTION void align(GLOBAL T *losses, GLOBAL T *grads, GLOBAL const T *scores,
                    GLOBAL const int64_t *frame_cuts, GLOBAL const int64_t *labels,
                    GLOBAL const int64_t *label_cuts, um_alignment batch, GLOBAL double *tables,
                    GLOBAL um_fault *fault)
{
    GLOBAL double *alpha = tables + GROUP(0) * 2 * batch.table;
    FOR_EACH_GROUP (i, batch.count) {
        steps frames = steps_of(frame_cuts, batch.frames, i, fault);
        steps ids = steps_of(label_cuts, batch.labels, i, fault);
        int64_t start =
            batch.frames < 0 ? frames.first * batch.frame_step : i * batch.sequence_step;
        lattice l = {&batch,    scores + start,      grads + start, labels + ids.first,
                     alpha,     alpha + batch.table, fault,         frames.length,
                     ids.length};
        find_states(&l);
        double loss = forward(&l);
        if (!grads && THREAD == 0)
            losses[i] = (T)loss;
        if (!grads || loss == INFINITY)
            l.frames = l.label_count = 0;
        backward(&l, loss, grads ? losses[i] : 0);
        BARRIER();
    }
}

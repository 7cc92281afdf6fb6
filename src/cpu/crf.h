/* What the CRF's kernels hand to their loops. */
#ifndef UM_CPU_CRF_H
#define UM_CPU_CRF_H

#include "base/common.h"

/* The transitions, and square tables made from their moves. Rows of tables and of scratch space are
 * `pitch` apart, which leaves room for whole panels of vectors. */
typedef struct {
    int64_t tags, pitch;
    const void *transitions;
    void *moves;            /* [from][to], for the search only */
    void *odds, *odds_into; /* exp(move - peak) as [from][to] and [to][from], for the loss only */
    double peak;
} um_chain;

/* A sequence that is not empty. */
typedef struct {
    const void *emissions;
    int64_t length;
    void *scratch;
} um_chain_steps;

typedef struct um_crf_loops {
    /* Fills the tables that are not NULL. They start as zeros. */
    void (*prepare)(um_chain *chain);

    /* Gives the score. It needs a row of scratch space for each step. */
    double (*best_path)(const um_chain *chain, const um_chain_steps *steps, int64_t *path);

    /* These need um_chain_loss_rows. The second writes the gradient of the emissions, and adds to
     * that of the transitions. */
    double (*loss)(const um_chain *chain, const um_chain_steps *steps, const int64_t *tags);
    void (*gradients)(const um_chain *chain, const um_chain_steps *steps, const int64_t *tags,
                      double seed, void *d_emissions, void *d_transitions);
} um_crf_loops;

static inline int64_t um_chain_pitch(int64_t tags)
{
    return um_round_up(tags, 64);
}

static inline int64_t um_chain_loss_rows(int64_t length)
{
    return 3 * length + 2;
}

#endif

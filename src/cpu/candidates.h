/* Ranking and suppressing boxes, in float64, which holds every real dtype. */
#ifndef UM_CPU_CANDIDATES_H
#define UM_CPU_CANDIDATES_H

#include "cpu/cpu.h"
#include "ops/detection.h"

typedef struct {
    double score;
    const double *box;
    int64_t label, place;
} um_candidate;

typedef struct {
    um_candidate *at;
    int64_t count;
} um_candidates;

typedef struct {
    um_dtype dtype; /* of the boxes as they were given */
    bool normalized;
} um_box_kind;

/* Room in the frame. `at` is NULL if there is none. */
um_candidates um_candidates_room(int64_t capacity);

/* The elements as row-major float64, in the frame. */
const double *um_doubles_of(um_tensor *x);

/* Sorts by score, then label, then place, and keeps the `most` first unless that is negative. */
void um_keep_best(um_candidates *list, int64_t most);

/* The intersection over the union; NaN for two touching boxes without area. */
double um_overlap(const double *a, const double *b, um_box_kind kind);

/* Drops each one that overlaps an earlier kept one by more than `limit`, which shrinks by `eta`,
 * and all after the `most` first unless that is negative. */
void um_suppress(um_candidates *list, um_box_kind kind, float limit, float eta, int64_t most);

#endif

/* Beam search over ragged batches, in which a source's rows leave the batch once it has ended.
 * Ids are int64, scores are real, and neither gets a gradient. */
#ifndef UMIAK_BEAM_H
#define UMIAK_BEAM_H

#include "umiak/tensor.h"

typedef struct {
    int64_t beam_size, end_id;
    int level;           /* of the scores' LoD, whose sequences are the sources */
    bool is_accumulated; /* else the scores are probabilities, whose logs add to the last scores */
} um_beam_options;

/* One step. Each row of `scores` is a prefix, which ended in its element of `last_ids` with its
 * element of `last_scores`, and holds its candidates. `ids` names those; if it is NULL, their
 * places in the row do. A prefix that has ended stays as it is. Each source keeps its best
 * candidates, and none once all of those had ended already.
 *
 * The three results are their ids [n, 1] and scores [n, 1], with a LoD of each source's prefixes
 * and each prefix's candidates, and the row of each one's prefix, as int32 [n]. */
UM_API bool um_beam_search(um_tensor *last_ids, um_tensor *last_scores, um_tensor *ids,
                           um_tensor *scores, um_beam_options options, um_tensor **results);

/* Traces the sentences back through the ids and scores of all steps. The two results are vectors of
 * their ids and scores, with a LoD of each source's sentences, best first, and of their words. */
UM_API bool um_beam_search_decode(um_tensor *const *ids, um_tensor *const *scores, int steps,
                                  int64_t beam_size, int64_t end_id, um_tensor **results);

#endif

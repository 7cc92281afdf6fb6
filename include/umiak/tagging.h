/* Giving each step of a sequence a tag, and judging sequences of tags.
 *
 * A batch comes in one of two forms. If `lengths` is NULL it is ragged: its steps are its rows, and
 * the innermost level of its LoD cuts them. Otherwise it is padded: its steps are its first two
 * dims, [batch, most steps], and `lengths` holds an integer for each sequence. Padding is never
 * read. Ids have the shape of the steps, with or without a last dim of 1. A result with a row for
 * each sequence keeps the outer levels of a LoD. */
#ifndef UMIAK_TAGGING_H
#define UMIAK_TAGGING_H

#include "umiak/tensor.h"

/* ---- Linear-chain conditional random fields ----
 *
 * `emissions` has a score for each of K tags at each step, and `transitions` is [K + 2, K]: row 0
 * scores the first tag, row 1 the last, and row 2 + i each tag that follows tag i. A path's score
 * is the sum of these. -INFINITY forbids a choice. */

/* The negative log-likelihood of each sequence's tags, as [batch, 1]; 0 for an empty sequence. In a
 * ragged batch, the LoD of either the emissions or the tags is enough. */
UM_API um_tensor *um_linear_chain_crf(um_tensor *emissions, um_tensor *transitions, um_tensor *tags,
                                      um_tensor *lengths);

/* The best paths in int64: ragged as [rows, 1], or as [batch, most steps] padded with 0. A tie goes
 * to the lowest tag. Unless `tags` is NULL, a step is 1 if the path agrees with them, else 0. */
UM_API um_tensor *um_crf_decoding(um_tensor *emissions, um_tensor *transitions, um_tensor *tags,
                                  um_tensor *lengths);

/* The same search of a padded batch, with `moves` [K, K] from tag to tag. With `has_ends`, its last
 * row also scores the first tag, and the row before that the last. Gives the best scores [batch]
 * and their paths [batch, greatest length]. */
UM_API bool um_viterbi_decode(um_tensor *emissions, um_tensor *moves, um_tensor *lengths,
                              bool has_ends, um_tensor **scores, um_tensor **paths);

/* ---- Sequences of ids ---- */

/* A tag is a chunk's type times the number of roles, plus a role. The next id is outside any. */
typedef enum {
    UM_CHUNKS_PLAIN, /* one role: a chunk is a run of one type */
    UM_CHUNKS_IOB,   /* begin, inside */
    UM_CHUNKS_IOE,   /* inside, end */
    UM_CHUNKS_IOBES, /* begin, inside, end, single */
} um_chunk_scheme;

/* Each has the shape [1]. The ratios are float32, and 0 where they would divide by 0. */
typedef struct {
    um_tensor *precision, *recall, *f1, *predicted, *labelled, *correct;
} um_chunk_scores;

/* Counts the chunks whose type is not excluded. A correct one has a label's type and extent. */
UM_API bool um_chunk_eval(um_tensor *predictions, um_tensor *labels, um_tensor *lengths,
                          um_chunk_scheme scheme, int64_t types, um_ints excluded,
                          um_chunk_scores *scores);

/* Merges each run of an id if asked, and then drops the blanks. The result is int64: ragged as
 * [rows, 1], or as [batch, most steps] filled up with `padding`. Unless `new_lengths` is NULL, it
 * gets the lengths [batch, 1]. */
UM_API um_tensor *um_ctc_align(um_tensor *ids, um_tensor *lengths, int64_t blank, bool merge,
                               int64_t padding, um_tensor **new_lengths);

/* The fewest insertions, deletions and substitutions between each pair of sequences, less their
 * `ignored` ids, as float32 [batch, 1]. Give both lengths or neither. `normalized` divides by the
 * length of the label, or by 1 if it is empty. */
UM_API um_tensor *um_edit_distance(um_tensor *ids, um_tensor *labels, um_tensor *lengths,
                                   um_tensor *label_lengths, bool normalized, um_ints ignored);

#endif

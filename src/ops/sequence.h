/* What the ops on ragged batches share.
 *
 * A LoD lives on the host, so an op that moves rows works out there which row goes to each place,
 * and um_take_rows does the rest. An op whose result has a new LoD has no shape rule, which can
 * only borrow one: its composition checks the arguments, and answers a symbolic call itself. */
#ifndef UM_OPS_SEQUENCE_H
#define UM_OPS_SEQUENCE_H

#include "ops/ops.h"
#include "umiak/sequence.h"

/* The rows of x that `places` name, in its shape and with its LoD. UM_NO_ROW takes `blank`, which
 * broadcasts to a row, or zeros if that is NULL. */
um_tensor *um_take_rows(um_tensor *x, um_tensor *places, um_tensor *blank);

/* `height` rows of zeros, with x[from[i]] added to row to[i] unless either is UM_NO_ROW. */
um_tensor *um_add_rows(um_tensor *x, um_tensor *from, um_tensor *to, int64_t height);

/* An int64 tensor on the host, for the caller to fill. */
um_tensor *um_new_places(um_ints shape, const um_lod *lod);

/* Likewise, with a place for each row in sequences of these lengths, which `outer` groups. */
um_tensor *um_places_for(const um_lod *outer, um_ints lengths);

/* A view of x as such sequences. */
um_tensor *um_cut_rows(um_tensor *x, const um_lod *outer, um_ints lengths);

/* The length of each sequence of a level, as a new int64 vector. */
um_tensor *um_lengths_of(const um_lod *level);

/* For each row of a level, the number of its sequence. */
um_tensor *um_sequence_ids(const um_lod *level);

/* The elements of a real integer tensor, in the frame. `at` is NULL on failure. */
um_ints um_read_integers(um_tensor *integers);

/* A symbolic result with an unknown count of rows, and a LoD of that depth. */
um_tensor *um_unknown_rows(um_dtype dtype, um_shape shape, int levels);

/* At least one axis, and a LoD. */
bool um_check_sequences(const um_tensor *x, const char *role);

/* Ragged integers, one a row. */
bool um_check_ragged_ids(const um_tensor *ids, const char *role);

/* Integers, one for each of `count` sequences. */
bool um_check_one_each(const um_tensor *integers, int64_t count, const char *role);

static inline int64_t um_sequence_count(const um_tensor *x)
{
    return x->is.lod ? x->is.lod->count : UM_UNKNOWN;
}

/* The depth that a program declares for x, which must turn out to be ragged. */
static inline int um_declared_levels(const um_tensor *x)
{
    return (int)um_most(um_lod_levels(x), 1);
}

#endif

/* Picking and joining the items of real tensors. The items at a depth are the sequences of that
 * level of the LoD, each with all that it holds, or below the last level the rows. Results are
 * left in the open frame, and gradients flow through them. */
#ifndef UM_GRAPH_ITEMS_H
#define UM_GRAPH_ITEMS_H

#include "graph/array.h"

int64_t um_item_count(const um_tensor *x, int depth);

/* The innermost of the `depth` levels that lie outside the items; NULL if there is none. */
const um_lod *um_levels_above(const um_tensor *x, int depth);

/* The items that an int64 vector of valid indices names, cut further by `outer` unless it is NULL.
 */
um_tensor *um_take_items(um_tensor *x, int depth, um_tensor *picks, const um_lod *outer);

/* The first `count` outermost items. It is x itself if those are all. */
um_tensor *um_first_items(um_tensor *x, int64_t count);

/* Cuts x into parts of so many outermost items each. */
bool um_part_items(um_tensor *x, um_ints counts, um_tensor **parts);

/* The outermost items of each part in turn. */
um_tensor *um_join_items(um_items parts);

/* For a program that is being built: like x, with an unknown number of rows and another depth. */
um_tensor *um_declared_rows(const um_tensor *x, int64_t lod_levels);

/* An int64 vector to fill, and its elements. */
um_tensor *um_new_integers(int64_t count, int64_t **at);

/* Room for pointers, which lasts as long as the frame. */
um_tensor **um_tensor_room(int64_t count);

#endif

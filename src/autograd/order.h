/* The part of the tape that one walk visits. Nodes are shared, so its state is kept apart. */
#ifndef UM_AUTOGRAD_ORDER_H
#define UM_AUTOGRAD_ORDER_H

#include "core/tape.h"

/* What the walk knows of one output of a node. */
typedef struct {
    um_tensor *grad; /* the sum so far */
    bool asked;      /* the caller wants it */
    bool blocked;    /* the caller holds it constant */
    bool needed;     /* its node's gradient leads to something that is wanted */
} um_slot;

typedef struct {
    um_node *node;
    int first_slot, first_edge;
} um_visit;

typedef struct {
    UM_LIST(um_visit) visits; /* each after its sources */
    UM_LIST(um_slot) slots;
    UM_LIST(int) edges; /* for each input of a visit, the slot of its source, or -1 */

    /* Open addressing, for the nodes that could be reached again. It holds them, and they hold the
     * rest. */
    struct um_known {
        um_node *node;
        int first_slot;
    } *table;
    int table_size, known;
} um_order;

/* Adds `root` and everything behind it. */
bool um_order_add(um_order *order, um_node *root);

/* NULL for a tensor whose node is not part of it. */
um_slot *um_order_find(const um_order *order, const um_tensor *tensor);

/* NULL for an input that wants no gradient. */
static inline um_slot *um_order_source(const um_order *order, const um_visit *visit, int input)
{
    int slot = order->edges.at[visit->first_edge + input];
    return slot < 0 ? NULL : &order->slots.at[slot];
}

/* Starts to load what a walk that has come down to `visit` will soon read. */
void um_order_fetch(const um_order *order, int visit);

void um_order_free(um_order *order);

#endif

/* The part of the tape that one walk visits. Nodes are shared, so its state is kept apart. */
#ifndef UM_AUTOGRAD_ORDER_H
#define UM_AUTOGRAD_ORDER_H

#include "core/tape.h"

/* What the walk knows of one output of a node. */
typedef struct {
    um_tensor *grad; /* the sum so far */
    bool asked;      /* the caller wants it */
    bool blocked;    /* the caller holds it constant */
} um_slot;

typedef struct {
    um_node *node;
    int first_slot;
    int next_input; /* while the order is being found */
    bool needed;    /* its gradient leads to something that is wanted */
} um_visit;

typedef struct {
    UM_LIST(um_visit) visits;
    UM_LIST(um_slot) slots;
    UM_LIST(int) sorted; /* visits, each after its sources */
    int *table;          /* open addressing from a node to its visit, counted from 1 */
    int table_size;
} um_order;

/* Adds `root` and everything behind it. */
bool um_order_add(um_order *order, um_node *root);

/* NULL for a node that is not part of it. */
um_visit *um_order_find(const um_order *order, const um_node *node);

/* A long tape has left the cache by the time that it is walked. `index` may be out of range. */
static inline void um_order_fetch(const um_order *order, int index)
{
    bool exists = index >= 0 && index < order->visits.count;
    for (size_t at = 0; exists && at < sizeof(um_node) + 3 * sizeof(um_port); at += 64)
        __builtin_prefetch((const char *)order->visits.at[index].node + at);
}

enum { UM_NODES_AHEAD = 4 };

void um_order_free(um_order *order);

#endif

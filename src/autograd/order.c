#include "autograd/order.h"

static int *table_entry(const um_order *order, const um_node *node)
{
    size_t mask = (size_t)order->table_size - 1;
    size_t at = (uintptr_t)node * 0x9E3779B97F4A7C15ULL >> 32 & mask;
    while (order->table[at] && order->visits.at[order->table[at] - 1].node != node)
        at = (at + 1) & mask;
    return &order->table[at];
}

um_visit *um_order_find(const um_order *order, const um_node *node)
{
    int entry = node && order->table ? *table_entry(order, node) : 0;
    return entry ? &order->visits.at[entry - 1] : NULL;
}

static bool grow_table(um_order *order)
{
    int size = order->table_size ? 4 * order->table_size : 128;
    int *table = um_alloc_zeroed((size_t)size, sizeof *table);
    if (!table)
        return false;
    um_free(order->table);
    order->table = table;
    order->table_size = size;
    for (int i = 0; i < order->visits.count; i++)
        *table_entry(order, order->visits.at[i].node) = i + 1;
    return true;
}

static bool add_visit(um_order *order, um_node *node)
{
    UM_ASSUME(order->visits.at || (order->visits.capacity == 0 && order->visits.count == 0));
    if (2 * order->visits.count >= order->table_size && !grow_table(order))
        return false;
    if (!UM_PUSH(order->visits, (um_visit){.node = node, .first_slot = order->slots.count}))
        return false;
    um_hold(node);
    *table_entry(order, node) = order->visits.count;
    for (int i = 0; i < node->n_out; i++)
        if (!UM_PUSH(order->slots, (um_slot){0}))
            return false;
    return true;
}

/* Depth first, with a stack of its own: a chain of a million nodes is ordinary. */
bool um_order_add(um_order *order, um_node *root)
{
    if (um_order_find(order, root))
        return true;
    UM_LIST(int) path = {0};
    bool ok = UM_PUSH(path, order->visits.count) && add_visit(order, root);
    while (ok && path.count > 0) {
        int index = path.at[path.count - 1];
        um_visit *visit = &order->visits.at[index];
        if (visit->next_input == visit->node->n_in) {
            path.count--;
            ok = UM_PUSH(order->sorted, index);
            continue;
        }
        um_node *source = visit->node->ports[visit->next_input++].source;
        if (source && !um_order_find(order, source))
            ok = UM_PUSH(path, order->visits.count) && add_visit(order, source);
    }
    um_free(path.at);
    return ok;
}

void um_order_free(um_order *order)
{
    for (int i = 0; i < order->slots.count; i++)
        um_drop(order->slots.at[i].grad);
    for (int i = 0; i < order->visits.count; i++) {
        um_order_fetch(order, i + UM_NODES_AHEAD);
        um_drop(order->visits.at[i].node);
    }
    um_free(order->visits.at);
    um_free(order->slots.at);
    um_free(order->sorted.at);
    um_free(order->table);
}

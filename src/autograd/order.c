#include "autograd/order.h"

/* A visit that waits for its sources. */
typedef struct {
    um_visit visit;
    int next_input;
} pending;

typedef UM_LIST(pending) path;

static struct um_known *entry_for(const um_order *order, const um_node *node)
{
    size_t mask = (size_t)order->table_size - 1;
    size_t at = (uintptr_t)node * 0x9E3779B97F4A7C15ULL >> 32 & mask;
    while (order->table[at].node && order->table[at].node != node)
        at = (at + 1) & mask;
    return &order->table[at];
}

um_slot *um_order_find(const um_order *order, const um_tensor *tensor)
{
    if (!tensor->is.requires_grad || !order->table)
        return NULL;
    const struct um_known *entry = entry_for(order, tensor->is.node);
    return entry->node ? &order->slots.at[entry->first_slot + tensor->is.index] : NULL;
}

static bool grow_table(um_order *order)
{
    struct um_known *old = order->table;
    int old_size = order->table_size, size = old ? 4 * old_size : 16;
    struct um_known *table = um_alloc_zeroed((size_t)size, sizeof *table);
    if (!table)
        return false;
    order->table = table;
    order->table_size = size;
    for (int i = 0; old && i < old_size; i++)
        if (old[i].node)
            *entry_for(order, old[i].node) = old[i];
    um_free(old);
    return true;
}

/* Gives the node's first slot, and puts it on the path if it is new. Most nodes have one referrer,
 * so they are met once, and need no entry in the table. */
static bool reach(um_order *order, path *waiting, um_node *node, int *first_slot)
{
    *first_slot = order->slots.count;
    if (waiting->count == 0 || !um_refs_unique(&node->object.refs)) {
        if (2 * order->known >= order->table_size && !grow_table(order))
            return false;
        struct um_known *entry = entry_for(order, node);
        if (entry->node) {
            *first_slot = entry->first_slot;
            return true;
        }
        *entry = (struct um_known){um_hold(node), *first_slot};
        order->known++;
    }
    um_fetch_node(node->older);
    bool ok = UM_PUSH(*waiting, (pending){.visit = {node, *first_slot, order->edges.count}});
    for (int i = 0; ok && i < node->n_out; i++)
        ok = UM_PUSH(order->slots, (um_slot){0});
    for (int i = 0; ok && i < node->n_in; i++)
        ok = UM_PUSH(order->edges, -1);
    return ok;
}

/* Depth first, with a stack of its own: a chain of a million nodes is ordinary. */
bool um_order_add(um_order *order, um_node *root)
{
    path waiting = {0};
    int first_slot;
    bool ok = reach(order, &waiting, root, &first_slot);
    while (ok && waiting.count > 0) {
        pending *top = &waiting.at[waiting.count - 1];
        if (top->next_input == top->visit.node->n_in) {
            waiting.count--;
            ok = UM_PUSH(order->visits, top->visit);
            continue;
        }
        int edge = top->visit.first_edge + top->next_input;
        const um_port *input = &top->visit.node->ports[top->next_input++];
        if (input->source && (ok = reach(order, &waiting, input->source, &first_slot)))
            order->edges.at[edge] = first_slot + input->index;
    }
    um_free(waiting.at);
    return ok;
}

void um_order_fetch(const um_order *order, int visit)
{
    enum { NODE_AHEAD = 8, KEPT_AHEAD = 4, STORAGE_AHEAD = 2 };
    if (visit < NODE_AHEAD)
        return;
    um_fetch_node(order->visits.at[visit - NODE_AHEAD].node);
    const um_node *node = order->visits.at[visit - KEPT_AHEAD].node;
    for (int i = 0; i < node->n_in + node->n_out; i++)
        um_fetch(node->ports[i].kept, sizeof(um_tensor));
    node = order->visits.at[visit - STORAGE_AHEAD].node;
    for (int i = 0; i < node->n_in + node->n_out; i++)
        if (node->ports[i].kept) /* a tensor and its first elements lie behind a storage record */
            um_fetch(node->ports[i].kept->is.storage, sizeof(um_storage) + sizeof(um_tensor) + 64);
}

void um_order_free(um_order *order)
{
    for (int i = 0; i < order->slots.count; i++)
        um_drop(order->slots.at[i].grad);
    for (int i = 0; i < order->table_size; i++)
        um_drop(order->table[i].node);
    um_free(order->visits.at);
    um_free(order->slots.at);
    um_free(order->edges.at);
    um_free(order->table);
}

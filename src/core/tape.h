/* The tape: a node for each op whose gradient may be wanted. Nodes point back at their sources. */
#ifndef UM_CORE_TAPE_H
#define UM_CORE_TAPE_H

#include "core/closure.h"
#include "core/op.h"

/* A tensor's stored gradient. The tensor and its nodes share it, and it points at neither. */
typedef struct um_cell {
    um_object object;
    um_tensor *grad;
    bool zeroed;    /* without `grad`, reads as zeros */
    unsigned round; /* of um_expire_grads, when `grad` was stored */
} um_cell;

/* One input or output of a node. */
typedef struct {
    um_meta meta;
    const um_device *device;
    struct um_node *source; /* of an input that wants a gradient */
    int index;              /* which output of `source` */
    bool is_own_output;     /* saved by a custom op that made it; `index` says which */
    um_closure *packed;     /* gives what is kept, if the user's packer took that */
    um_tensor *kept;        /* a detached alias, so that nodes form no cycle */
    uint64_t version;       /* of its storage when it was kept */
    um_cell *cell;          /* of an output whose gradient is stored */
} um_port;

typedef struct um_hook {
    um_object object;
    um_closure *closure; /* NULL once it is removed */
    int output;
    bool follows_store;
    struct um_hook *next;
} um_hook;

typedef struct um_node {
    um_object object;
    const um_op *op; /* NULL for a leaf */
    const um_attr *attr;
    um_hook *hooks;
    um_closure *backward; /* of a custom op */
    const void *older;    /* a node made a little earlier, which may be gone: only to be fetched */
    int n_in, n_out;
    um_port ports[]; /* the inputs, then the outputs */
} um_node;

/* A long tape has left the cache by the time that it is walked or freed, and each node would wait
 * for memory before it could name the next. */
static inline void um_fetch_node(const void *node)
{
    um_fetch(node, sizeof(um_node) + 3 * sizeof(um_port));
}

static inline const um_meta *um_input_meta(const um_vjp *v, int input)
{
    return &v->node->ports[input].meta;
}

static inline unsigned um_keeps_for(const um_op *op, int input)
{
    return op->keeps[input < 2 ? input : 2];
}

/* The set that a node's port belongs to. */
static inline unsigned um_port_bit(const um_node *node, int port)
{
    return port < node->n_in ? UM_IN(port) : UM_OUT(port - node->n_in);
}

/* Whether a gradient could flow back through this call, if the tape is on. */
bool um_call_wants_grad(const um_call *call);

/* Makes a new node the history of the call's outputs. */
bool um_tape_record(const um_call *call);

/* Keeps a tensor for the gradient, and gives it back in the open frame. */
bool um_port_keep(um_port *port, um_tensor *tensor);
um_tensor *um_port_recall(um_node *node, int index, bool with_history);

/* Lets go of all that a node kept for its gradient. A second walk then fails as below. */
void um_node_forget(um_node *node);
bool um_tape_was_freed(void);

/* Gives `tensor` the history of `value`, and keeps storing its gradient if it did. */
void um_tape_adopt(um_tensor *tensor, const um_tensor *value);

bool um_tape_make_leaf(um_tensor *tensor);

/* The tensor's cell, made if need be and tied to its present node. */
um_cell *um_cell_of(um_tensor *tensor);

static inline bool um_has_grad(const um_tensor *tensor)
{
    const um_cell *cell = tensor->is.cell;
    return cell && (cell->grad || cell->zeroed);
}

static inline bool um_is_leaf(const um_tensor *tensor)
{
    return !tensor->is.node || !tensor->is.node->op;
}

#endif

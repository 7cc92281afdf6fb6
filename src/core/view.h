/* View records. A write through any view is recorded on its root, which leaves the history of all
 * that root's views stale; each replays its step when it is next used. */
#ifndef UM_CORE_VIEW_H
#define UM_CORE_VIEW_H

#include "core/op.h"

/* Every view op has one attribute, a list of integers. */
typedef struct um_view {
    um_object object;
    um_tensor *parent, *root;
    uint64_t rewrites;    /* the root's, when this history was made */
    uint64_t assignments; /* the parent's, when the view was made */
    const um_op *op;
    um_attr attr;
    int64_t items[];
} um_view;

/* Notes that the call's output is a view of its input. */
bool um_view_record(const um_call *call);

bool um_view_replay(um_tensor *view);

/* Brings a tensor's history up to date. */
static inline bool um_refresh(um_tensor *tensor)
{
    return !tensor->is.view || um_view_replay(tensor);
}

#endif

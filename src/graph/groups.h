/* Runs of elementwise steps in a plan, which the executor may take in one pass. */
#ifndef UM_GRAPH_GROUPS_H
#define UM_GRAPH_GROUPS_H

#include "graph/plan.h"
#include "ops/fused.h"

/* Only its last step gives a value that is wanted outside. */
typedef struct um_group {
    um_fusion fusion;
    int inputs[UM_FUSED_INPUTS]; /* values of the plan */
} um_group;

/* Gives each step the longest group that starts with it. They overlap, since only a run can tell
 * which of them suit its tensors. */
bool um_find_groups(um_plan *plan);

#endif

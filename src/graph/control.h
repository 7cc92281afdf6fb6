/* The steps that the executor itself carries out. */
#ifndef UM_GRAPH_CONTROL_H
#define UM_GRAPH_CONTROL_H

#include "core/program.h"

/* A conditional lies flat in the list of steps: if, the true branch, else, the false branch,
 * end_if. The last two move their branch's results into the same output values. The attribute of
 * all three is a number that tells this conditional from others. */
extern const um_op um_op_if, um_op_else, um_op_end_if;

/* Walks the tape. Its inputs are the targets, their seeds, the tensors to differentiate by, and
 * the constants. Its attribute is the number of targets. */
extern const um_op um_op_backward;

/* The tensors that a backward step differentiates by. */
static inline const int *um_backward_inputs(const um_step *step)
{
    return step->in + 2 * step->attr[0].integer;
}

#endif

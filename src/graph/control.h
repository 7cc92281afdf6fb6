/* The steps that the executor itself carries out. */
#ifndef UM_GRAPH_CONTROL_H
#define UM_GRAPH_CONTROL_H

#include "core/program.h"

/* A conditional lies flat in the list of steps: if, the true branch, else, the false branch,
 * end_if. The last two move their branch's results into the same output values. The attribute of
 * all three is a number that tells this conditional from others. */
extern const um_op um_op_if, um_op_else, um_op_end_if;

/* So does a loop: loop, the condition, while, the body, repeat, end_loop. `loop` and `repeat` move
 * the first and the next values into the carried ones, and `end_loop` moves the last ones out. */
extern const um_op um_op_loop, um_op_while, um_op_repeat, um_op_end_loop;

static inline bool um_is_control(const um_step *step)
{
    const um_op *op = step->op;
    return op == &um_op_if || op == &um_op_else || op == &um_op_end_if || op == &um_op_loop ||
           op == &um_op_while || op == &um_op_repeat || op == &um_op_end_loop;
}

/* Calls its step's closure. */
extern const um_op um_op_call;

/* Walks the tape. Its inputs are the targets, their seeds, the tensors to differentiate by, and
 * the constants. Its attribute is the number of targets. */
extern const um_op um_op_backward;

/* The tensors that a backward step differentiates by. */
static inline const int *um_backward_inputs(const um_step *step)
{
    return step->in + 2 * step->attr[0].integer;
}

/* Appends `if` or `loop`, and opens its region. */
bool um_region_open(um_program *program, const um_op *op, um_tensor *const *inputs, int count);

/* Fails unless the innermost open region is of that kind. */
um_open_region *um_region_innermost(um_program *program, bool is_loop);

/* Points the handles that were written in the region at what they were before it. */
void um_region_restore_handles(um_open_region *region);

/* Notes what a handle is after the true branch, or after a loop's condition. */
bool um_rebinding_mark_middle(um_rebinding *rebinding);

/* A symbolic tensor, in no program yet, that is declared to fit both. If their dtypes or ranks
 * differ, none could, and it is like `later`. */
um_tensor *um_like_either(const um_tensor *earlier, const um_tensor *later);

/* Ends the innermost open region, whose steps are complete. */
void um_region_close(um_program *program);

/* Moves the steps from `first_step` on, which compute the values from `first_value` on, to just
 * before the innermost open loop. They must not read what that loop computes. */
bool um_loop_hoist(um_program *program, int first_step, int first_value);

/* Forgets the innermost open region and its steps. */
void um_region_abandon(um_program *program);

bool um_check_predicate(const um_tensor *predicate, const char *construct);

#endif

/* What the parts of um_build share. A variable is a handle on its latest value. A weight that the
 * program writes is such a variable too, and goes back to the scope at the end, if at all. */
#ifndef UM_PADDLE_BUILDER_H
#define UM_PADDLE_BUILDER_H

#include "core/program.h"
#include "paddle/model.h"
#include "paddle/operation.h"

typedef struct {
    const char *name;
    int block;
    const um_described_var *declared; /* NULL if no block declares it */
    bool is_weight, is_array, is_read, is_written;
    um_tensor *handle; /* owned; NULL until it is first used */
} um_variable;

typedef struct {
    int outer;   /* the block whose operator runs it; -1 for block 0 */
    int nesting; /* 1 for block 0, and 0 if nothing runs it */
    int regions; /* that are open around its operators */
} um_block_place;

typedef struct {
    um_built *built;
    um_description *description;
    um_program *program;
    bool is_testing;

    UM_LIST(um_variable) variables; /* sorted by name, then by block */
    um_block_place *places;
    int block; /* that is being built */
} um_builder;

static inline bool um_attr_is_set(const um_described_op *op, const char *name)
{
    const um_paddle_attr *attr = um_attr_named(op, name);
    return attr && attr->kind == UM_PADDLE_INTEGER && attr->integer;
}

/* ---- variables.c ---- */

/* Checks the nesting and the operators, and finds the variables and their uses. */
bool um_survey(um_builder *b);

/* What a name in an argument means in the block that is being built. */
um_variable *um_variable_named(const um_builder *b, const char *name);

/* A symbolic tensor, in no program, as the variable is declared. */
um_tensor *um_variable_like(const um_variable *variable);

/* Its borrowed handle. One that was never written is an input, which a run may leave out. */
um_tensor *um_variable_read(um_builder *b, um_variable *variable);

/* `value` is a step's new result, or NULL after a failure. */
bool um_variable_write(um_builder *b, um_variable *variable, um_tensor *value);

/* ---- step.c ---- */

/* An operator that is applied to variables. `op` lends its name to errors and to timings. */
typedef struct {
    const um_described_op *op;
    const um_operator *kind;
    UM_LIST(um_argument) inputs, outputs;
    UM_LIST(um_paddle_attr) attrs;
} um_step_plan;

/* Appends the step, and gives a tensor for each output. It takes over the lists, even if it fails,
 * which it does unless `is_complete`. */
bool um_append_step(um_builder *b, um_step_plan plan, bool is_complete, um_tensor **results);

/* Appends an operator of a table, and writes its results. */
bool um_append_operator(um_builder *b, const um_described_op *op, const um_operator *kind);

/* ---- blocks.c ---- */

typedef bool um_control_builder(um_builder *b, const um_described_op *op);

/* NULL unless it is an operator of control flow, "feed" or "fetch". */
um_control_builder *um_control_builder_find(const char *type);

/* Makes it the block that is being built, until the caller sets `block` back. */
bool um_enter_block(um_builder *b, int block);

/* Appends the operators of that block. */
bool um_append_block(um_builder *b);

/* ---- recurrence.c ---- */

/* The operator of fluid's StaticRNN. */
um_control_builder um_build_recurrence;

/* ---- array_operators.c ---- */

/* An operator on tensor arrays or rank tables, which only loaded programs have; else NULL. */
const um_operator *um_array_operator_find(const char *type);

/* "slice" and "assign" take arrays too. NULL unless `op` is such a use of one. */
const um_operator *um_array_overload(const um_builder *b, const um_described_op *op);

#endif

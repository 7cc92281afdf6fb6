/* Programs: a list of steps over numbered values, each assigned once. A symbolic tensor is a
 * handle on a value, and an in-place write points the handle at a new one. */
#ifndef UM_CORE_PROGRAM_H
#define UM_CORE_PROGRAM_H

#include <pthread.h>

#include "core/apply.h"
#include "core/closure.h"
#include "umiak/program.h"

typedef enum {
    UM_VALUE_RESULT,
    UM_VALUE_INPUT,
    UM_VALUE_VARIABLE,
    UM_VALUE_CAPTURED
} um_value_kind;

typedef struct {
    um_value_kind kind;
    char *name;          /* of an input or a variable */
    um_tensor *captured; /* a real tensor, held by reference */
    int region;          /* the branch or loop that computes it; 0 is the top level */
    int carried_as;      /* only while a loop is being closed: the value that replaces it inside */
    bool stops_gradient;
    bool is_replay; /* of a stale view, which may be older than the region */
} um_value;

/* One op as it was called. It is immutable, so clones and plans share it. */
typedef struct {
    um_object object;
    const um_op *op;
    const um_attr *attr;
    um_late *late; /* their sources are the values that follow the inputs */
    const char *origin;
    um_closure *closure; /* of a step that calls the user's function */
    int n_in, n_late, n_out, first_out;
    int in[];
} um_step;

/* A handle that was rebound inside a region, and so needs a merged or a carried value. */
typedef struct {
    um_tensor *handle;
    um_tensor *before, *at_middle; /* snapshots; the middle follows the true branch or condition */
    int next;                      /* its value in a loop's next round */
} um_rebinding;

/* A conditional or a loop that is being built. */
typedef struct {
    bool is_loop;
    bool is_loose; /* see um_program_loosen */
    int first_step, first_value;
    int middle_step; /* `else` or `while`; 0 until then */
    int id, region;  /* the same, but in a false branch */
    UM_LIST(um_tensor *) true_results;
    UM_LIST(um_rebinding) rebindings; /* a loop's variables come first */
} um_open_region;

struct um_program {
    um_object object;
    UM_LIST(um_value) values;
    UM_LIST(um_step *) steps;
    UM_LIST(int) shared; /* the variables and captured tensors, each of which appears once */
    UM_LIST(um_open_region) open;
    int regions;

    um_program *original; /* of a clone, whose first `inherited` values are the same */
    int inherited;

    pthread_mutex_t plans_lock;
    um_object *plans[16]; /* graph/ caches them here, and any change drops them */
};

/* Records a call whose outputs are new symbolic tensors. A NULL program means the operands'. */
bool um_program_append(um_program *program, const um_call *call, const um_late *late, int n_late);

/* The program that an op on these tensors joins, or NULL if they are all real in eager mode. */
um_program *um_program_for(um_tensor *const *tensors, int count);

/* The number of a tensor's value in `program`. A real tensor is captured, and another program's
 * variable is looked up by name. */
bool um_value_in(um_program *program, um_tensor *tensor, int *value);

/* um_program_variable, for a name that only the first `n_older` shared values could have. So many
 * distinct names are declared in linear time. */
um_tensor *um_program_unseen_variable(um_program *program, int n_older, const char *name,
                                      um_dtype dtype, um_ints shape);

/* False for a value of a branch or a loop that has ended. */
bool um_value_is_visible(const um_tensor *tensor);

static inline um_value *um_value_of(const um_tensor *symbolic)
{
    return &symbolic->is.program->values.at[symbolic->is.index];
}

/* A step that is in no program yet. The caller fills `in`, `late` and `first_out`. */
um_step *um_step_new(const um_op *op, const um_attr *attrs, int n_in, int n_late, int n_out);

/* Makes a new symbolic tensor the handle of a new value. */
bool um_program_add_result(um_program *program, um_tensor *tensor);

/* An owned handle that stays on the present value of a symbolic tensor. */
um_tensor *um_snapshot(const um_tensor *tensor);

/* Gives `handle` the value of `value`, and its dtype, shape and LoD. um_rebind also lets an open
 * region know. */
void um_point_at(um_tensor *handle, const um_tensor *value);
bool um_rebind(um_tensor *handle, const um_tensor *value);
bool um_note_rebinding(um_open_region *region, um_tensor *handle);
void um_forget_rebinding(um_rebinding *rebinding);

/* Gives its input a value of its own, at no cost. */
extern const um_op um_op_same;

/* The id of the branch or loop that is being built; 0 at the top level. */
static inline int um_current_region(const um_program *program)
{
    return program->open.count > 0 ? program->open.at[program->open.count - 1].region : 0;
}

void um_program_changed(um_program *program);

/* Ends the innermost open region's record. */
void um_program_pop_region(um_program *program);

#endif

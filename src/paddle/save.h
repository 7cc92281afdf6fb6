/* A program's steps as a description, in Paddle's operators, for the writers of formats.h. */
#ifndef UM_PADDLE_SAVE_H
#define UM_PADDLE_SAVE_H

#include "paddle/model.h"
#include "paddle/operation.h"

/* An op that Paddle lacks is saved as an operator of this prefix, with its attributes by name. */
#define UM_OWN_PREFIX "umiak."

typedef struct {
    const um_named_tensor *at;
    int count;
} um_named_tensors;

typedef struct {
    um_program *program;
    um_named_tensors feeds, fetches;
    um_scope *scope;           /* has the values of the program's variables */
    um_named_tensors captured; /* names for real tensors that the program may have captured */
    bool for_fluid;            /* prefers the operators that Paddle 1 has */
} um_save_request;

typedef struct {
    um_object object;
    um_description *description;
    UM_LIST(um_named_tensor) weights; /* the value of each persistable variable */
} um_saved;

/* Describes what the fetches need, as a clone for testing would compute it. The result is owned. */
um_saved *um_describe_program(const um_save_request *request);

/* As um_program_call, for steps that can be saved too. `check` fails unless the condition holds.
 * `work` runs the model, whose inputs and weights `inputs` has by name. */
bool um_program_assert(um_program *program, um_callback check, um_tensor *condition);
bool um_program_call_model(um_program *program, um_callback work, um_description *model,
                           um_named_tensors inputs, um_tensors likes, um_tensor **outputs);

/* The operator for a type that starts with UM_OWN_PREFIX, or NULL if there is no such op. */
const um_operator *um_own_operator(const char *type);

/* The registered op of that name, or one that only programs use; else NULL, with no error. */
const um_op *um_op_named(const char *name);

#endif

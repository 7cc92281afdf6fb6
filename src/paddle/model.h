/* What the binding and the command need of a model, beyond umiak/model.h. */
#ifndef UM_PADDLE_MODEL_H
#define UM_PADDLE_MODEL_H

#include "paddle/description.h"
#include "umiak/model.h"
#include "umiak/program.h"

/* Owned descriptions, in whichever format the bytes are. `program` is as for um_model_open, and
 * `source` names the bytes in an error. Operators that umiak lacks are no error here. */
um_description *um_describe_file(const char *program);
um_description *um_describe_bytes(um_bytes program, const char *source);

/* Whether um_build can append the operator: one of the table, or of control flow. */
bool um_can_build(const char *type);

typedef struct {
    const char *name;
    um_tensor *tensor;
} um_named_tensor;

/* A description's variables in a program. The names and the tensors last as long as this does. */
typedef struct {
    um_object object;
    um_description *description;
    UM_LIST(um_named_tensor) inputs, outputs;
    UM_LIST(um_named_tensor) weights; /* variables of the scope, in the order of a combined file */
    UM_LIST(um_named_tensor) results; /* the last value of each other variable of block 0 */
} um_built;

/* Appends a step for each operator to `program`, and gives an owned record of that. With
 * `is_testing`, every operator's "is_test" is set. */
um_built *um_build(um_description *description, um_program *program, bool is_testing);

/* Reads the weights into the scope. The paths are as for um_model_open. */
bool um_load_weights(const um_built *built, const char *program, const char *parameters,
                     um_scope *scope);
bool um_read_weights(const um_built *built, um_bytes parameters, const char *source,
                     um_scope *scope);

/* Rewrites the description of `built` for speed, given that these weights will never change, and
 * replaces the scope by one with what the new description needs. `built` is then of no more use. */
bool um_freeze(const um_built *built, um_scope **weights, const um_device *device);

typedef struct {
    bool is_as_written;      /* each operator runs by itself, with no um_freeze */
    const um_device *device; /* NULL for the one that is chosen */
} um_model_options;

um_model *um_model_open_with(const char *program, const char *parameters, um_model_options options);
um_model *um_model_read_with(um_bytes program, um_bytes parameters, um_model_options options);

const um_built *um_model_built(const um_model *model);

#endif

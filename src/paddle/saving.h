/* What the files that save a program share.
 *
 * A saver writes one call of an op as Paddle's operators. It may apply other ops to its operands
 * first: those become steps of a draft program, and are saved in turn before its own operator. */
#ifndef UM_PADDLE_SAVING_H
#define UM_PADDLE_SAVING_H

#include "graph/plan.h"
#include "paddle/save.h"

typedef struct {
    um_tensor *tensor; /* declares it, or is it if it was captured. NULL for an input not fed */
    const char *name;  /* of the variable that holds it, once there is one */
    bool is_array;
    const um_step *put_off; /* makes it, and is saved only if the name is ever wanted */
} um_saved_value;

typedef struct {
    const um_save_request *request;
    um_saved *saved;
    um_program *draft; /* has the program's values, and the steps that savers have just added */
    um_plan *plan;
    UM_LIST(um_saved_value) values;
    int block, names;
} um_saving;

typedef struct {
    um_call call; /* with symbolic outputs, and stand-ins for the late attributes */
    const um_late *late;
    int n_late;
    const char *type; /* from the saver's row: the operator's name, as a rule */
} um_saved_call;

typedef struct {
    const char *op;
    bool (*save)(um_saving *s, const um_saved_call *c);
    const char *type;
    unsigned late; /* a bit for each attribute that may come from tensors */
} um_saver;

enum { UM_FIRST_ATTR = 1 << 0, UM_SECOND_ATTR = 1 << 1, UM_THIRD_ATTR = 1 << 2 };

/* Each list ends with an empty row. */
extern const um_saver um_math_savers[], um_tensor_savers[], um_view_savers[], um_index_savers[],
    um_layer_savers[], um_sequence_savers[], um_detection_savers[];

/* ---- Values ---- */

/* The entry of a value of the draft. It moves when another is added. */
um_saved_value *um_saved_value_at(um_saving *s, int value);
um_saved_value *um_saved_value_of(um_saving *s, um_tensor *tensor);

/* Gives each output of a step a tensor that declares it. */
bool um_declare_results(um_saving *s, const um_step *step);

/* Makes `tensor`, which is symbolic and in no program, declare a value. */
bool um_declare_value(um_saving *s, int value, um_tensor *tensor);

/* A new value that is declared like `like`, for an operator to give. */
um_tensor *um_value_like(um_saving *s, const um_tensor *like);

/* The variable that holds a value. A plain number gets a new one each time. */
const char *um_name_of(um_saving *s, int value);
const char *um_name_for(um_saving *s, um_tensor *tensor);

/* Adds a variable to a block. Without a name it is given a new one; `like` may be NULL. */
const char *um_add_variable(um_saving *s, int block, const char *name, int kind,
                            const um_tensor *like);

/* ---- Operators ---- */

typedef struct {
    enum { UM_PART_IN, UM_PART_OUT, UM_PART_SPARE, UM_PART_ATTR } role;
    const char *slot;
    um_tensor *const *tensors; /* or else */
    const char *variable;
    int count;
    um_paddle_attr attr;
} um_part;

/* Appends an operator to the present block. An output is given a new variable. */
bool um_emit_parts(um_saving *s, const char *type, const um_part *parts, int count);

// clang-format off
#define um_emit(s, type, ...) \
    um_emit_parts(s, type, (um_part[]){__VA_ARGS__}, \
                  (int)(sizeof((um_part[]){__VA_ARGS__}) / sizeof(um_part)))

#define INS(name, list, n)      {UM_PART_IN, name, list, .count = (n)}
#define IN(name, tensor)        INS(name, (um_tensor *[]){tensor}, 1)
#define IN_IF(is, name, tensor) INS(name, (um_tensor *[]){(is) ? (tensor) : NULL}, (is) ? 1 : 0)
#define OUTS(name, list, n)     {UM_PART_OUT, name, list, .count = (n)}
#define OUT(name, tensor)       OUTS(name, (um_tensor *[]){tensor}, 1)
#define READS(name, text)       {UM_PART_IN, name, .variable = (text), .count = 1}
#define WRITES(name, text)      {UM_PART_OUT, name, .variable = (text), .count = 1}
#define SPARE(name)             {UM_PART_SPARE, name, .count = 1} /* that Paddle insists on */
#define INTEGER(name, value)    {UM_PART_ATTR, .attr = {name, UM_PADDLE_INTEGER, .integer = (value)}}
#define REAL(name, value)       {UM_PART_ATTR, .attr = {name, UM_PADDLE_REAL, .real = (value)}}
#define INTS(name, value)       {UM_PART_ATTR, .attr = {name, UM_PADDLE_INTS, .ints = (value)}}
#define TEXT(name, value)       {UM_PART_ATTR, .attr = {name, UM_PADDLE_TEXT, .text = (value)}}
#define DTYPE(name, value)      INTEGER(name, um_paddle_var_type(value))
// clang-format on

/* Adds to the operator that was appended last. */
bool um_emit_more(um_saving *s, um_part part);

/* Whether it is a plain number that fill_constant can hold. Any other becomes a weight. */
bool um_is_fillable(const um_tensor *tensor);

/* Gives `out` the one value of a real tensor. `dims` holds its shape, unless `shape` is all. */
bool um_emit_fill(um_saving *s, um_tensor *out, const um_tensor *number, um_ints shape,
                  um_tensors dims);

/* ---- Steps ---- */

bool um_save_step(um_saving *s, const um_step *step);

/* Saves the steps that savers have added to the draft. */
bool um_save_drafted(um_saving *s);

/* Saves the plan's steps from `first` up to `end`, with their branches and loops. */
bool um_save_steps(um_saving *s, int first, int end);

/* ---- Calls of functions. Only those that save.h appends can be declared. ---- */

bool um_is_assertion(const um_step *step);
bool um_declare_call(um_saving *s, const um_step *step);
bool um_save_call(um_saving *s, const um_step *step, const um_call *call);

/* ---- For savers ---- */

/* Saves the call as "umiak.<op>": for a saver that meets a case which Paddle lacks. */
bool um_save_own(um_saving *s, const um_saved_call *c);

/* Says that an output of the call is `result`, which other ops have computed. */
bool um_save_as(um_saving *s, const um_saved_call *c, int output, um_tensor *result);

/* Whether anything reads an output of the call. */
bool um_is_wanted(const um_saving *s, const um_saved_call *c, int output);

/* The tensor that an attribute comes from, or NULL. `item` is -1 unless it is in a list. */
um_tensor *um_late_source(const um_saved_call *c, int attr, int item);

/* An integer of an attribute, late or not, as the one-element tensor that Paddle's slots take. */
um_tensor *um_integer_operand(const um_saved_call *c, int attr, int item, um_dtype dtype);

/* A tensor for each item of a list attribute if any is late, and else none. Paddle reads the
 * attribute too, in which -1 stands for a late item. */
typedef struct {
    um_tensor *tensors[UM_MAX_RANK];
    int64_t items[UM_MAX_RANK];
    int n_tensors, count;
} um_late_list;

um_late_list um_list_of(const um_saved_call *c, int attr);

#define ITEMS(list) ((um_ints){(list).items, (list).count})

/* The size of an axis in a run, as a 0-d tensor. */
um_tensor *um_dim_of(um_tensor *x, int axis);

/* Applies "reshape" or "expand" with dims that are tensors or plain numbers. */
um_tensor *um_shaped_by(const char *op, um_tensor *x, um_tensor *const *dims, int rank);

static inline int64_t um_within_int32(int64_t value)
{
    return um_least(um_most(value, -INT32_MAX), INT32_MAX);
}

#endif

/* One application of a Paddle operator, and the table of operators.
 *
 * An operator is a function that reads its operands by Paddle's names and applies umiak's ops. In a
 * loaded model it is called at each run, on real tensors, since files declare one shape and are fed
 * another. Block.append_op calls it on symbolic ones, where reading a tensor's values fails. */
#ifndef UM_PADDLE_OPERATION_H
#define UM_PADDLE_OPERATION_H

#include "ops/ops.h"
#include "umiak/paddle.h"

typedef struct um_operation um_operation;

typedef struct um_operator {
    const char *type;
    bool (*apply)(um_operation *o);
    const char *op; /* for a function that serves several operators: the name of umiak's op */
} um_operator;

struct um_operation {
    const um_operator *kind;
    const um_paddle_op *given;

    /* The caller names the slots that it wants, once for each item, and gets their tensors. One
     * that the operator does not give, such as XShape, stays NULL. A slot of NULL takes any. */
    um_paddle_tensor *outputs;
    int n_outputs;

    bool has_0d;    /* if not, a 0-d result is given the shape [1] */
    bool is_strict; /* refuses an attribute that was not read. An input always has to be */

    bool failed;
    uint64_t attrs_read, inputs_read; /* inputs from the 64th on share a bit */
};

/* NULL, with no error, if umiak lacks it. */
const um_operator *um_operator_find(const char *type);
const um_operator *um_operator_at(int index);

/* Runs in the caller's frame. Only if it `is_strict` are its results never views of its inputs. */
bool um_operate(um_operation *o);

/* ---- For operators. A failure sets the error and `failed`, and gives a harmless value, so an
 * operator reads all that it needs and lets um_give find out. ---- */

typedef struct {
    um_tensor **at;
    int count;
} um_tensors;

um_tensor *um_in(um_operation *o, const char *slot);
um_tensor *um_in_or_null(um_operation *o, const char *slot);
um_tensors um_in_list(um_operation *o, const char *slot);

/* The same, but at least one is needed. */
um_tensors um_in_some(um_operation *o, const char *slot);

/* um_in for an operator that works from the tensor's dims, all of which must be known. */
um_tensor *um_in_sized(um_operation *o, const char *slot);

/* An attribute, or `usual` if it is absent. Numbers convert, and one counts as a list of one. An
 * attribute that names variables, as in Paddle 2.4 and later, is an input slot of its name. */
bool um_has_attr(const um_operation *o, const char *name);
int64_t um_attr_int(um_operation *o, const char *name, int64_t usual);
double um_attr_real(um_operation *o, const char *name, double usual);
um_ints um_attr_ints(um_operation *o, const char *name, um_ints usual);
um_reals um_attr_reals(um_operation *o, const char *name);
const char *um_attr_text(um_operation *o, const char *name, const char *usual);

/* A number as a plain number, or a list as a vector, with integers exact. A text is read as a
 * number. NULL, with no error, if the attribute is absent or empty. */
um_tensor *um_attr_tensor(um_operation *o, const char *name);

/* The place of a text in `words`, which ends in NULL. */
int um_attr_word(um_operation *o, const char *name, const char *const *words, int usual);

/* A VarType number; -1 also means `usual`. */
um_dtype um_attr_dtype(um_operation *o, const char *name, um_dtype usual);

/* Refuses any value but this one. */
void um_attr_fixed(um_operation *o, const char *name, int64_t only);

/* The input in `slot` if there is one, else the attribute. A list may come from a slot that holds
 * a tensor for each item, or else from one that holds it as one tensor. Any name may be NULL. */
int64_t um_int_from(um_operation *o, const char *slot, const char *name, int64_t usual);
double um_real_from(um_operation *o, const char *slot, const char *name, double usual);
um_ints um_ints_from(um_operation *o, const char *items_slot, const char *whole_slot,
                     const char *name);

/* um_int_from for an axis, which is refused if no tensor could have it. */
int um_axis_from(um_operation *o, const char *slot, const char *name, int usual);

/* Room in the open frame. */
void *um_operation_room(um_operation *o, int64_t count, size_t size);

/* How many tensors are wanted in an output slot. */
int um_wanted(const um_operation *o, const char *slot);

/* Gives the slot's next item; the main result comes first. False if the tensor is NULL or anything
 * has failed. */
bool um_give(um_operation *o, const char *slot, um_tensor *tensor);

#endif

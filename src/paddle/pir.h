/* How the ops of Paddle 3 (PIR) correspond to ProgramDesc's operators, in both directions. */
#ifndef UM_PADDLE_PIR_H
#define UM_PADDLE_PIR_H

#include <string.h>

#include "paddle/description.h"

/* The last three are lists of words, in the order of the op's operands and results.
 *
 *   operands  X  X*  X?            a slot that holds a tensor, a list, or perhaps nothing
 *             -                    one that the operator has no use for
 *             axis>dim:i64[]/A/B   an attribute if it is constant. If not, it goes to slot A as one
 *                                  tensor, or to slot B as a list
 *   results   Out  Out*  -         likewise
 *             Out@1                written over operand 1
 *             XShape?              only early releases have it
 *   attrs     keepdim>keep_dim:b=0 its name in PIR, in the operator, its tag, and its default
 *             reverse>:b=0         the operator lacks it, and always behaves so
 *             >lower:b=1           PIR lacks it, and always behaves so
 *             place>:place         changes no result
 *
 * The tags are those of version 1: b, i32, i64, f32, f64, str, dtype, place, `ints` for an
 * IntArray, and `scalar` for a number of the op's dtype. [] makes a list. */
typedef struct {
    const char *name; /* without its dialect */
    const char *type; /* of the operator, if that differs */
    const char *operands, *results, *attrs;
} um_pir_op;

enum { UM_PIR_MOST_WORDS = 8 }; /* of operands, or of results */

/* Ends with a row of NULLs. Of several rows for one operator, the first that fits is written. */
extern const um_pir_op um_pir_ops[];

/* The row for "1.relu", or NULL. For "1.relu_" it is the same one, and `in_place` is set. */
const um_pir_op *um_pir_op_find(const char *name, bool *in_place);

static inline const char *um_pir_op_type(const um_pir_op *row)
{
    return row->type ? row->type : row->name;
}

/* A word's parts, which point into it. Those that it lacks are NULL. */
typedef struct {
    const char *name, *target, *tag, *usual, *whole_slot, *items_slot;
    bool is_list, is_optional, is_unused;
    int over; /* the operand that a result is written over, or -1 */
    char text[128];
} um_pir_word;

/* Takes the first of some words; false if there are none. */
bool um_pir_take_word(const char **words, um_pir_word *word);

/* A word's default as an attribute, whose list lies in `room`. Zero or empty if it has none. */
enum { UM_PIR_MOST_DEFAULTS = 4 };
um_paddle_attr um_pir_usual(const um_pir_word *word, int64_t room[UM_PIR_MOST_DEFAULTS]);

/* Whether an attribute has the word's default, which must be a whole number, a text or empty. */
bool um_pir_is_usual(const um_pir_word *word, const um_paddle_attr *attr);

/* "0.t_f32" and so on. */
const char *um_pir_element_type(um_dtype dtype);

#endif

/* A Paddle program as its file describes it, in ProgramDesc's terms: blocks of named variables and
 * operators. Both file formats are read into one, and written from one. */
#ifndef UM_PADDLE_DESCRIPTION_H
#define UM_PADDLE_DESCRIPTION_H

#include "base/memory.h"
#include "tensor/tensor.h"
#include "umiak/paddle.h"

/* What a variable holds, by its number in Paddle's VarType. Files have others too. */
enum { UM_VAR_TENSOR = 7, UM_VAR_FEEDS = 9, UM_VAR_FETCHES = 10, UM_VAR_ARRAY = 13 };

/* The limits on a program. Items are its blocks, variables, operators, arguments and attributes. */
enum {
    UM_LARGEST_PROGRAM = INT32_MAX, /* in bytes, as in protobuf */
    UM_LONGEST_NAME = 4096,
    UM_MOST_ITEMS = 1 << 22,
    UM_MOST_OPERANDS = 1 << 14, /* arguments and attributes of one operator */
    UM_MOST_CARRIED = 1 << 12,  /* outer variables that one block writes */
    UM_DEEPEST_BLOCK = 64,
};

#define UM_NO_VARIABLE "@EMPTY@"

/* The dtype, the shape and the levels are only hints, unless it is persistable. */
typedef struct {
    const char *name;
    int kind;
    um_dtype dtype;
    um_shape shape;
    int lod_levels;
    bool persistable, is_parameter, stop_gradient, checks_feed;
} um_described_var;

/* A slot that holds a list appears once for each item. "@EMPTY@" keeps a place in it. */
typedef struct {
    const char *slot, *variable;
} um_argument;

/* Attributes that change no result, such as op_callstack, may be left out. */
typedef struct {
    const char *type;
    UM_LIST(um_argument) inputs, outputs;
    UM_LIST(um_paddle_attr) attrs;
    uint64_t booleans, wides; /* which of the first 64 a ProgramDesc had as a bool, or in 64 bits */
    const struct um_operator *kind; /* only a pass sets it, to run in place of the type's own */
} um_described_op;

/* A block's parent, and an operator's "sub_block", are indices. Only block 0 has the parent -1. */
typedef struct {
    int parent;
    UM_LIST(um_described_var) vars;
    UM_LIST(um_described_op) ops;
} um_described_block;

/* The model's inputs and outputs are the "feed" and "fetch" operators of block 0, by their "col".
 */
typedef struct {
    um_object object;
    UM_LIST(um_described_block) blocks;
    bool has_0d; /* false before Paddle 2.5, when a single value had the shape [1] */
    UM_LIST(void *) space;
    UM_LIST(const void *) held; /* objects that it owns */
} um_description;

/* An empty one. um_drop frees it, with its lists and all the space that it gave out. */
um_description *um_description_new(void);

/* Zeroed room for `count` items, and a terminated copy of some bytes. */
void *um_description_room(um_description *description, size_t count, size_t size);
const char *um_description_text(um_description *description, const void *text, size_t size);

/* NULL if the operator has no such attribute, or nothing in that slot. */
const um_paddle_attr *um_attr_named(const um_described_op *op, const char *name);
const char *um_input_named(const um_described_op *op, const char *slot);
const char *um_output_named(const um_described_op *op, const char *slot);

/* The slot of an operator's chief result, or NULL if it has no outputs. */
const char *um_chief_slot(const um_described_op *op);

/* For qsort and bsearch over an array of names, or of records that begin with one. */
int um_compare_names(const void *a, const void *b);

#endif

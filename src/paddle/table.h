/* The table from Paddle's operators to umiak's ops. */
#ifndef UM_PADDLE_TABLE_H
#define UM_PADDLE_TABLE_H

#include "ops/ops.h"
#include "umiak/paddle.h"

/* Where one of a row's attributes comes from. */
typedef struct {
    const char *name; /* Paddle's */
    um_attr_kind kind;
    um_attr fallback;         /* Paddle's default. A dtype's is a VarType number, in `integer` */
    const char *slot;         /* an input that gives the value instead, if it is there */
    const char *const *words; /* for text: its place in this list is the value */
    bool is_fixed;            /* an integer for which only the default is honoured */
} um_paddle_source;

/* A row's operands, read from the operator. */
typedef struct {
    const struct um_paddle_row *row;
    um_tensor **in; /* NULL stands for an optional input that is not there */
    int n_in;
    um_attr attr[UM_MAX_ATTRS];
    um_late late[UM_MAX_ATTRS];
    int n_late;
} um_paddle_operands;

typedef struct um_paddle_row {
    const char *type;
    const char *op;
    const char *inputs[4];
    um_paddle_source attrs[UM_MAX_ATTRS];
    const char *output; /* NULL means "Out" */
    int optional;       /* how many of the last inputs may be left out */
    bool takes_list;

    /* For an operator whose operands are not simply those of `op`, in order. */
    um_tensor *(*adapt)(um_paddle_operands *operands);
} um_paddle_row;

/* Ends in an empty row. */
extern const um_paddle_row um_paddle_rows[];

/* Applies the row's op to the operands as they stand, less absent ones at the end. */
um_tensor *um_paddle_run_row(um_paddle_operands *operands);
um_tensor *um_paddle_apply_row(const um_paddle_op *op, const char **slot);

#endif

/* Operators that work on each element. */
#include "paddle/operation.h"

static bool unary(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    return um_give(o, "Out", um_apply_one(um_op_find(o->kind->op), &x, 1, NULL));
}

const um_operator um_elementwise_operators[] = {
    {"abs", unary, "abs"},
    {"relu", unary, "relu"},
    {0},
};

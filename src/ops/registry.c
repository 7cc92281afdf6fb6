/* Finding ops by name. */
#include <string.h>

#include "ops/families.h"
#include "ops/ops.h"

/* Each family's file ends with its ops, and then NULL. */
#define DECLARE(family) extern const um_op *const um_##family##_ops[];
UM_OP_FAMILIES(DECLARE)

#define LIST(family) um_##family##_ops,
static const um_op *const *const families[] = {UM_OP_FAMILIES(LIST)};

const um_op *um_op_at(int index)
{
    for (int family = 0; family < UM_COUNT(families); family++)
        for (const um_op *const *op = families[family]; *op; op++)
            if (index-- == 0)
                return *op;
    return NULL;
}

const um_op *um_op_find(const char *name)
{
    if (!um_present(name))
        return NULL;
    for (int family = 0; family < UM_COUNT(families); family++)
        for (const um_op *const *op = families[family]; *op; op++)
            if (strcmp((*op)->name, name) == 0)
                return *op;
    um_error_set(UM_NOT_FOUND, "there is no op named '%s'", name);
    return NULL;
}

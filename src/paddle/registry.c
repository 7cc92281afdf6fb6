/* Finding Paddle's operators by type. */
#include <string.h>

#include "paddle/operation.h"
#include "paddle/operators/families.h"
#include "paddle/save.h"

/* Each family's file ends with its operators, and then an empty one. */
#define DECLARE(family) extern const um_operator um_##family##_operators[];
UM_OPERATOR_FAMILIES(DECLARE)

#define LIST(family) um_##family##_operators,
static const um_operator *const families[] = {UM_OPERATOR_FAMILIES(LIST)};

const um_operator *um_operator_at(int index)
{
    for (int family = 0; family < UM_COUNT(families); family++)
        for (const um_operator *kind = families[family]; kind->type; kind++)
            if (index-- == 0)
                return kind;
    return NULL;
}

const um_operator *um_operator_find(const char *type)
{
    for (int family = 0; family < UM_COUNT(families); family++)
        for (const um_operator *kind = families[family]; kind->type; kind++)
            if (strcmp(kind->type, type) == 0)
                return kind;
    return um_own_operator(type);
}

/* Scopes, as lists sorted by name. */
#include "graph/scope.h"

#include <string.h>

#include "tensor/tensor.h"

typedef struct {
    char *name;
    um_tensor *tensor;
} entry;

struct um_scope {
    UM_LIST(entry) entries;
};

um_scope *um_scope_new(void)
{
    return um_alloc_zeroed(1, sizeof(um_scope));
}

void um_scope_free(um_scope *scope)
{
    if (!scope)
        return;
    for (int i = 0; i < scope->entries.count; i++) {
        um_free(scope->entries.at[i].name);
        um_drop(scope->entries.at[i].tensor);
    }
    um_free(scope->entries.at);
    um_free(scope);
}

/* Whether the name is there; `place` is where it is or belongs. */
static bool locate(const um_scope *scope, const char *name, int *place)
{
    int low = 0, high = scope->entries.count;
    while (low < high) {
        *place = low + (high - low) / 2;
        int order = strcmp(name, scope->entries.at[*place].name);
        if (order == 0)
            return true;
        if (order < 0)
            high = *place;
        else
            low = *place + 1;
    }
    *place = low;
    return false;
}

um_tensor *um_scope_find(const um_scope *scope, const char *name)
{
    int place;
    return scope && locate(scope, name, &place) ? scope->entries.at[place].tensor : NULL;
}

um_tensor *um_scope_get(um_scope *scope, const char *name)
{
    if (!um_present(scope) || !um_present(name))
        return NULL;
    um_tensor *tensor = um_scope_find(scope, name);
    if (!tensor)
        um_error_set(UM_NOT_FOUND, "the scope holds no '%s'", name);
    return um_framed(um_hold(tensor));
}

bool um_scope_set(um_scope *scope, const char *name, um_tensor *tensor)
{
    if (!um_present(scope) || !um_present(name) || !um_present(tensor))
        return false;
    if (um_is_symbolic(tensor))
        return um_invalid("'%s' must be given a real tensor, not a symbolic one", name);
    int place;
    if (!locate(scope, name, &place)) {
        entry added = {.name = um_copy_string(name)};
        if (!added.name || !UM_PUSH(scope->entries, added)) {
            um_free(added.name);
            return false;
        }
        entry *at = scope->entries.at + place;
        memmove(at + 1, at, (size_t)(scope->entries.count - 1 - place) * sizeof *at);
        *at = added;
    }
    UM_REPLACE(scope->entries.at[place].tensor, um_hold(tensor));
    return true;
}

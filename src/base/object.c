#include "base/object.h"

static _Thread_local struct {
    bool draining;
    um_object *first;
} dead;

void um_object_destroy(um_object *object)
{
    object->next_dead = dead.first;
    dead.first = object;
    if (dead.draining)
        return;
    dead.draining = true;
    while ((object = dead.first)) {
        dead.first = object->next_dead;
        object->destroy(object);
    }
    dead.draining = false;
}

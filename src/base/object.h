/* Reference counting. A record that starts with a um_object is held and dropped through it. */
#ifndef UM_BASE_OBJECT_H
#define UM_BASE_OBJECT_H

#include "base/common.h"

typedef struct um_object {
    um_refs refs;
    void (*destroy)(void *self);
    struct um_object *next_dead;
} um_object;

static inline void um_object_init(um_object *object, void (*destroy)(void *self))
{
    atomic_init(&object->refs, 1);
    object->destroy = destroy;
}

/* What a destructor drops is queued, not destroyed within it, so long chains need no stack. */
void um_object_destroy(um_object *object);

static inline void *um_hold(const void *object)
{
    if (object)
        um_refs_add(&((um_object *)object)->refs);
    return (void *)object;
}

static inline void um_drop(const void *object)
{
    if (object && um_refs_drop(&((um_object *)object)->refs))
        um_object_destroy((um_object *)object);
}

/* Makes `slot` own the reference `object`, and drops what it held. */
#define UM_REPLACE(slot, object) \
    do { \
        void *replacement_ = (object); \
        const void *replaced_ = (slot); \
        (slot) = replacement_; \
        um_drop(replaced_); \
    } while (0)

#endif

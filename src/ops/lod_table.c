/* Tensors that follow from a LoD alone. Every op on a batch needs the same ones, so its level keeps
 * them, in a list that only grows and is therefore read without a lock. */
#include "core/mode.h"
#include "ops/ops.h"

typedef um_tensor *maker(const um_lod *level);

typedef struct {
    um_object object;
    um_object *next;
    maker *make;
    um_tensor *tensor;
} table;

static void destroy_table(void *self)
{
    table *kept = self;
    um_drop(kept->next);
    um_drop(kept->tensor);
    um_free(kept);
}

/* Two threads may both add a table, which does no harm. */
static const table *add_table(um_lod *level, maker *make, const um_device *device)
{
    um_mode mode = um_mode_switch(UM_UNRECORDED);
    const um_device *before = um_device_switch(&um_cpu);
    um_tensor *made = make(level);
    um_device_switch(before);
    um_mode_switch(mode);
    table *kept = (made = um_moved(made, device)) ? um_alloc(sizeof *kept) : NULL;
    if (!kept)
        return NULL;
    UM_ASSUME(made->is.lod != level); /* which would keep both for ever */
    *kept = (table){.next = atomic_load(&level->tables), .make = make, .tensor = um_hold(made)};
    um_object_init(&kept->object, destroy_table);
    while (!atomic_compare_exchange_weak(&level->tables, &kept->next, &kept->object))
        continue;
    return kept;
}

um_tensor *um_lod_table(const um_lod *level, maker *make)
{
    if (!level || level->count == UM_UNKNOWN)
        return make(level);
    const um_device *device = um_get_device();
    const table *kept = (const table *)atomic_load(&((um_lod *)level)->tables);
    while (kept && !(kept->make == make && um_device_of(kept->tensor) == device))
        kept = (const table *)kept->next;
    if (!kept && !(kept = add_table((um_lod *)level, make, device)))
        return NULL;
    return um_framed(um_tensor_alias(kept->tensor));
}

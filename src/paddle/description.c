#include "paddle/description.h"

#include <string.h>

static void destroy_description(void *self)
{
    um_description *description = self;
    for (int b = 0; b < description->blocks.count; b++) {
        um_described_block *block = &description->blocks.at[b];
        for (int i = 0; i < block->ops.count; i++) {
            um_free(block->ops.at[i].inputs.at);
            um_free(block->ops.at[i].outputs.at);
            um_free(block->ops.at[i].attrs.at);
        }
        um_free(block->ops.at);
        um_free(block->vars.at);
    }
    for (int i = 0; i < description->space.count; i++)
        um_free(description->space.at[i]);
    for (int i = 0; i < description->held.count; i++)
        um_drop(description->held.at[i]);
    um_free(description->held.at);
    um_free(description->space.at);
    um_free(description->blocks.at);
    um_free(description);
}

um_description *um_description_new(void)
{
    um_description *description = um_alloc_zeroed(1, sizeof *description);
    if (description)
        um_object_init(&description->object, destroy_description);
    return description;
}

void *um_description_room(um_description *description, size_t count, size_t size)
{
    void *room = um_alloc_zeroed(count, size);
    if (room && UM_PUSH(description->space, room))
        return room;
    um_free(room);
    return NULL;
}

const char *um_description_text(um_description *description, const void *text, size_t size)
{
    char *copy = um_description_room(description, size + 1, 1);
    if (copy && size > 0)
        memcpy(copy, text, size);
    return copy;
}

const um_paddle_attr *um_attr_named(const um_described_op *op, const char *name)
{
    for (int i = 0; i < op->attrs.count; i++)
        if (strcmp(op->attrs.at[i].name, name) == 0)
            return &op->attrs.at[i];
    return NULL;
}

static const char *first_in_slot(const um_argument *arguments, int count, const char *slot)
{
    for (int i = 0; i < count; i++)
        if (strcmp(arguments[i].slot, slot) == 0)
            return arguments[i].variable;
    return NULL;
}

const char *um_input_named(const um_described_op *op, const char *slot)
{
    return first_in_slot(op->inputs.at, op->inputs.count, slot);
}

const char *um_output_named(const um_described_op *op, const char *slot)
{
    return first_in_slot(op->outputs.at, op->outputs.count, slot);
}

const char *um_chief_slot(const um_described_op *op)
{
    static const char *const usual[] = {"Out", "Y", "Output"};
    for (int i = 0; i < UM_COUNT(usual); i++)
        if (um_output_named(op, usual[i]))
            return usual[i];
    return op->outputs.count > 0 ? op->outputs.at->slot : NULL;
}

int um_compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

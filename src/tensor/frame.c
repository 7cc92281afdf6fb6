/* The thread's stack of results. A frame is a height in it. */
#include "tensor/tensor.h"

enum { NEAR_CAPACITY = 64 };

/* What overflows `near` goes to the heap, and that is freed as the stack comes down again, so a
 * thread that has closed its frames leaves nothing behind. */
static _Thread_local struct {
    size_t height;
    um_tensor *near[NEAR_CAPACITY];
    UM_LIST(um_tensor *) far;
} stack;

um_frame um_frame_open(void)
{
    return stack.height;
}

void um_frame_close(um_frame frame)
{
    while (stack.height > frame) {
        if (--stack.height < NEAR_CAPACITY) {
            um_drop(stack.near[stack.height]);
            continue;
        }
        UM_ASSUME(stack.far.at);
        um_drop(stack.far.at[--stack.far.count]);
        if (stack.far.count == 0) {
            um_free(stack.far.at);
            stack.far.at = NULL;
            stack.far.capacity = 0;
        }
    }
}

um_tensor *um_framed(um_tensor *tensor)
{
    if (!tensor)
        return NULL;
    if (stack.height < NEAR_CAPACITY) {
        stack.near[stack.height] = tensor;
    } else if (!UM_PUSH(stack.far, tensor)) {
        um_drop(tensor);
        return NULL;
    }
    stack.height++;
    return tensor;
}

void *um_room(int64_t count, size_t size)
{
    um_meta meta = {.dtype = UM_UINT8};
    if (!um_shape_from(&meta.shape, UM_INTS(count, (int64_t)size), false))
        return NULL;
    const um_tensor *space = um_framed(um_tensor_new(&um_cpu, &meta));
    return space ? um_data(space) : NULL;
}

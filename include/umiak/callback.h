/* A function of the user's that the library keeps, and calls later. */
#ifndef UMIAK_CALLBACK_H
#define UMIAK_CALLBACK_H

#include "umiak/tensor.h"

/* Whatever takes a callback says what its tensors mean, and owns `context` even if it fails.
 * `call` runs in eager mode, in a frame of its own. Its outputs start as NULL, and it leaves them
 * in that frame, as ops do. If it returns false, so does the call that ran it. */
typedef struct {
    bool (*call)(void *context, um_tensor *const *inputs, int n_inputs, um_tensor **outputs,
                 int n_outputs);
    void (*release)(void *context); /* may be NULL */
    void *context;
} um_callback;

#endif

/* A callback with a reference count. */
#ifndef UM_CORE_CLOSURE_H
#define UM_CORE_CLOSURE_H

#include "tensor/tensor.h"
#include "umiak/callback.h"

typedef struct {
    um_object object;
    um_callback callback;
} um_closure;

/* Releases the context if it fails. */
um_closure *um_closure_new(um_callback callback);

/* Each output is NULL, or a real tensor in the caller's frame. */
bool um_closure_call(um_closure *closure, um_tensor *const *inputs, int n_inputs,
                     um_tensor **outputs, int n_outputs);

#endif

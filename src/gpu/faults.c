/* A kernel cannot fail, so one that meets a bad value notes it, and the next wait gives the error.
 */
#include <inttypes.h>

#include "gpu/driver.h"

static bool clear_record(um_gpu *gpu)
{
    return gpu->driver->write(gpu, gpu->fault->memory, 0, &(um_fault){0}, sizeof(um_fault));
}

um_gpu_block *um_gpu_fault_record(um_gpu *gpu)
{
    if (!gpu->fault) {
        um_gpu_block *block = um_alloc_zeroed(1, sizeof *block);
        if (!block || !(block->memory = gpu->driver->allocate(gpu, sizeof(um_fault)))) {
            um_free(block);
            return NULL;
        }
        gpu->fault = block;
        if (!clear_record(gpu))
            return NULL;
    }
    gpu->may_have_fault = true;
    return gpu->fault;
}

static void describe(const um_fault *f)
{
    if (f->kind == UM_FAULT_INDEX)
        um_error_set(UM_OUT_OF_RANGE, "index %" PRId64 " is out of range for a dim of %" PRId64,
                     f->value, f->bound);
    else if (f->kind == UM_FAULT_DIVISION)
        um_error_set(UM_INVALID_ARGUMENT, "integer division by zero");
    else if (f->kind == UM_FAULT_ID)
        um_error_set(UM_INVALID_ARGUMENT, "the id %" PRId64 " is not a row of a table of %" PRId64,
                     f->value, f->bound);
    else if (f->kind == UM_FAULT_LABEL)
        um_error_set(UM_INVALID_ARGUMENT, "the label %" PRId64 " is not one of %" PRId64 " classes",
                     f->value, f->bound);
    else if (f->kind == UM_FAULT_LENGTH)
        um_error_set(UM_INVALID_ARGUMENT,
                     "a sequence padded to %" PRId64 " steps cannot have the length %" PRId64,
                     f->bound, f->value);
    else if (f->kind == UM_FAULT_OFFSETS)
        um_error_set(UM_INVALID_ARGUMENT,
                     "the offsets must rise from 0 to %" PRId64 ", but those of segment %" PRId64
                     " do not",
                     f->bound, f->value);
    else if (f->kind == UM_FAULT_ORDER)
        um_error_set(UM_INVALID_ARGUMENT,
                     "the segment ids must be sorted and not negative, but id %" PRId64
                     " is %" PRId64,
                     f->bound, f->value);
    else if (f->kind == UM_FAULT_WEIGHTS)
        um_error_set(UM_INVALID_ARGUMENT, "row %" PRId64 " needs %" PRId64 " weights above 0",
                     f->value, f->bound);
    else
        um_error_set(UM_INVALID_ARGUMENT,
                     "element %" PRId64 " of an input has a value that its op cannot take",
                     f->value);
}

bool um_gpu_check_faults(um_gpu *gpu)
{
    um_fault fault = {0};
    if (gpu->may_have_fault && !gpu->driver->read(gpu, gpu->fault->memory, 0, &fault, sizeof fault))
        return false;
    gpu->may_have_fault = false;
    if (fault.kind && clear_record(gpu)) {
        describe(&fault);
        um_error_append(", in an earlier op on %s", gpu->name);
    }
    return !fault.kind;
}

/* The device interface, and the storage that lives on a device. */
#ifndef UM_TENSOR_DEVICE_H
#define UM_TENSOR_DEVICE_H

#include "base/object.h"
#include "umiak/op.h"

enum { UM_DEVICE_COUNT = 1 };

/* Fills the call's outputs, which are allocated already unless their size depends on data. */
struct um_call;
typedef bool um_kernel(const struct um_call *call);

typedef struct {
    const char *name;
    int index; /* into each op's kernel cache */
    void *(*allocate)(size_t bytes);
    void (*release)(void *handle);
    um_kernel *(*find_kernel)(const um_op *op); /* NULL if the device has none */
} um_device;

extern const um_device um_cpu;

typedef struct {
    um_object object;
    const um_device *device;
    void *handle; /* only the device knows what it means; on the CPU it is an address */
    int64_t bytes;
    uint64_t version;   /* counts writes, so that the tape notices them */
    const char *writer; /* the op that wrote last */
    bool borrowed;      /* from another library, which may still read and write it */
} um_storage;

#endif

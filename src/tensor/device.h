/* The device interface, and the storage that lives on a device. */
#ifndef UM_TENSOR_DEVICE_H
#define UM_TENSOR_DEVICE_H

#include "base/object.h"
#include "umiak/device.h"
#include "umiak/op.h"

/* Each kind has one table of kernels. */
enum { UM_HOST, UM_ACCELERATOR, UM_DEVICE_KINDS };

/* Fills the call's outputs, which are allocated already unless their size depends on data. */
struct um_call;
typedef bool um_kernel(const struct um_call *call);

struct um_device {
    const char *name;
    int kind;
    void *(*allocate)(const um_device *device, size_t bytes);
    void (*release)(const um_device *device, void *handle);
    um_kernel *(*find_kernel)(const um_op *op); /* NULL if the device has none */

    /* The host has neither. Both wait for all the work that has been asked of the device. */
    bool (*read)(const um_device *device, void *handle, int64_t offset, void *to, size_t bytes);
    bool (*wait)(const um_device *device);
};

extern const um_device um_cpu;

/* Takes the place of the process's choice while an op, a gradient or a program runs; else NULL. */
extern _Thread_local const um_device *um_thread_device;

/* Returns what to go back to. */
static inline const um_device *um_device_switch(const um_device *device)
{
    const um_device *before = um_thread_device;
    um_thread_device = device;
    return before;
}

extern struct um_device_tallies {
    atomic_llong launches, uploads, downloads, fallbacks;
    _Atomic(const char *) last_fallback;
} um_device_tallies;

/* Work that was put off, and that has yet to write some storages. Settling it cannot fail. */
typedef struct um_debt {
    void (*settle)(struct um_debt *self);

    /* Is shown each call before its kernel runs. True if it has taken that on too. */
    bool (*offer)(struct um_debt *self, const struct um_call *call, bool may_take);
} um_debt;

typedef struct {
    um_object object;
    const um_device *device;
    void *handle; /* only the device knows what it means; on the CPU it is an address */
    int64_t bytes;
    uint64_t version;   /* counts writes, so that the tape notices them */
    const char *writer; /* the op that wrote last */
    um_debt *debt;      /* that will write it, or NULL */
    bool borrowed;      /* shared with another library, which may still read and write it */
    bool roams;         /* nobody chose its place, so it may join operands anywhere */
    bool pinned;        /* roaming host memory that the user set aside for a device */
} um_storage;

#endif

/* Finding and opening devices, and their kernels by op. */
#include <stdlib.h>

#include "gpu/driver.h"
#include "gpu/families.h"

enum { MOST_DEVICES = 64 };

static const um_gpu_driver *const drivers[] = {&um_opencl_driver};
static um_gpu *opened[UM_COUNT(drivers)][MOST_DEVICES];
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

/* Each family's file ends with its kernels, and then an empty entry. */
#define DECLARE(family) extern const um_gpu_entry um_gpu_##family[];
UM_GPU_FAMILIES(DECLARE)

#define LIST(family) um_gpu_##family,
static const um_gpu_entry *const families[] = {UM_GPU_FAMILIES(LIST)};

/* One entry, named "elementwise", serves all such ops. */
static um_kernel *find_kernel(const um_op *op)
{
    for (int family = 0; family < UM_COUNT(families); family++)
        for (const um_gpu_entry *entry = families[family]; entry->op; entry++)
            if (strcmp(entry->op, op->elementwise ? "elementwise" : op->name) == 0)
                return entry->kernel;
    return NULL;
}

static bool read_bytes(const um_device *device, void *handle, int64_t offset, void *to,
                       size_t bytes)
{
    um_gpu *gpu = (um_gpu *)device;
    um_device_tallies.downloads++;
    pthread_mutex_lock(&gpu->lock);
    bool ok = um_gpu_check_faults(gpu) &&
              gpu->driver->read(gpu, ((um_gpu_block *)handle)->memory, offset, to, bytes);
    pthread_mutex_unlock(&gpu->lock);
    return ok;
}

static bool wait_for(const um_device *device)
{
    um_gpu *gpu = (um_gpu *)device;
    pthread_mutex_lock(&gpu->lock);
    bool ok = gpu->driver->wait(gpu) && um_gpu_check_faults(gpu);
    pthread_mutex_unlock(&gpu->lock);
    return ok;
}

bool um_gpu_read(const um_tensor *source, void *to)
{
    int64_t size = um_itemsize(source->dtype);
    return source->numel == 0 ||
           read_bytes(um_device_of(source), source->is.storage->handle,
                      source->layout.offset * size, to, (size_t)(source->numel * size));
}

bool um_gpu_write(um_tensor *target, const void *from)
{
    um_gpu *gpu = (um_gpu *)um_device_of(target);
    const um_gpu_block *block = target->is.storage->handle;
    int64_t size = um_itemsize(target->dtype);
    if (target->numel == 0)
        return true;
    um_device_tallies.uploads++;
    pthread_mutex_lock(&gpu->lock);
    bool ok = gpu->driver->write(gpu, block->memory, target->layout.offset * size, from,
                                 (size_t)(target->numel * size));
    pthread_mutex_unlock(&gpu->lock);
    return ok;
}

const um_gpu_properties *um_gpu_properties_of(const um_gpu *gpu)
{
    return &gpu->properties;
}

static um_gpu *open_gpu(const um_gpu_driver *driver, int ordinal)
{
    int count = driver->count();
    if (count == 0 || (ordinal >= count && !um_invalid("there %s only %d of its type",
                                                       count > 1 ? "are" : "is", count)))
        return NULL;
    um_gpu *gpu = um_alloc_zeroed(1, sizeof *gpu);
    if (!gpu)
        return NULL;
    snprintf(gpu->name, sizeof gpu->name, "%.8s:%d", driver->type, ordinal % MOST_DEVICES);
    gpu->device = (um_device){gpu->name,   UM_ACCELERATOR, um_gpu_allocate, um_gpu_release,
                              find_kernel, read_bytes,     wait_for};
    gpu->driver = driver;
    gpu->ordinal = ordinal;
    pthread_mutex_init(&gpu->lock, NULL);
    if (driver->open(gpu))
        return gpu;
    um_free(gpu);
    return NULL;
}

/* The place of the driver whose type `name` begins with, or -1. */
static int find_driver(const char *name, size_t length)
{
    for (int i = 0; i < UM_COUNT(drivers); i++)
        if (strlen(drivers[i]->type) == length && strncmp(drivers[i]->type, name, length) == 0)
            return i;
    return -1;
}

int um_device_count(const char *type)
{
    int place = type ? find_driver(type, strlen(type)) : -1;
    if (place < 0)
        return um_same_text(type, "cpu");
    pthread_mutex_lock(&opening);
    int count = (int)um_least(drivers[place]->count(), MOST_DEVICES);
    pthread_mutex_unlock(&opening);
    um_error_clear();
    return count;
}

const um_device *um_device_open(const char *name)
{
    if (!um_present(name) || um_same_text(name, "cpu") || um_same_text(name, "cpu:0"))
        return name ? &um_cpu : NULL;
    size_t length = strcspn(name, ":");
    const char *number = name[length] ? name + length + 1 : "0";
    int place = find_driver(name, length);
    bool is_number =
        *number && strlen(number) < 3 && strspn(number, "0123456789") == strlen(number);
    long ordinal = is_number ? strtol(number, NULL, 10) : MOST_DEVICES;
    if (place < 0 || ordinal >= MOST_DEVICES) {
        um_error_set(UM_INVALID_ARGUMENT, "a device is 'cpu', 'gpu:N' or 'opencl:N', not '%s'",
                     name);
        return NULL;
    }
    pthread_mutex_lock(&opening);
    um_gpu **gpu = &opened[place][ordinal];
    if (!*gpu && !(*gpu = open_gpu(drivers[place], (int)ordinal)))
        um_error_prefix(name);
    const um_device *device = *gpu ? &(*gpu)->device : NULL;
    pthread_mutex_unlock(&opening);
    return device;
}

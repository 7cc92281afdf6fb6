/* Finding and opening devices, and their kernels by op. */
#include <stdlib.h>

#include "gpu/driver.h"
#include "gpu/families.h"

static const um_gpu_driver *const drivers[] = {&um_cuda_driver, &um_opencl_driver};
static um_gpu *_Atomic opened[UM_COUNT(drivers) * UM_MOST_DEVICES];
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

/* A driver has started once it has counted some devices. */
static int counts[UM_COUNT(drivers)];
static bool is_inherited[UM_COUNT(drivers)];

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

static void before_fork(void)
{
    pthread_mutex_lock(&opening);
}

static void after_fork(void)
{
    pthread_mutex_unlock(&opening);
}

static void after_fork_in_child(void)
{
    for (int place = 0; place < UM_COUNT(drivers); place++)
        is_inherited[place] = counts[place] > 0;
    for (int i = 0; i < UM_COUNT(opened); i++)
        if (opened[i])
            opened[i]->is_inherited = true;
    after_fork();
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static bool refuse_child(const char *name)
{
    return um_fail(UM_PRECONDITION_NOT_MET,
                   "%s: this process was forked after its parent had started the driver, so it "
                   "can use only the CPU. Start it with 'spawn' instead",
                   name);
}

bool um_gpu_is_usable(const um_gpu *gpu)
{
    return !gpu->is_inherited || refuse_child(gpu->name);
}

bool um_gpu_lock(um_gpu *gpu)
{
    return um_gpu_is_usable(gpu) && pthread_mutex_lock(&gpu->lock) == 0;
}

um_gpu *um_as_gpu(const um_device *device)
{
    bool is_gpu = um_present(device) &&
                  (device != &um_cpu || um_invalid("that takes an accelerator, not the CPU"));
    return is_gpu ? (um_gpu *)device : NULL;
}

void um_gpu_finish_all(void)
{
    for (int i = 0; i < UM_COUNT(opened); i++) {
        um_gpu *gpu = opened[i];
        if (gpu && !gpu->is_inherited && pthread_mutex_trylock(&gpu->lock) == 0) {
            gpu->driver->wait(gpu);
            um_gpu_unlock(gpu);
        }
    }
}

static void *finish_on_thread(void *unused)
{
    um_gpu_finish_all();
    return unused;
}

/* By now a driver's state for the exiting thread has been destroyed, so a new thread calls it. */
static void finish_at_exit(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, finish_on_thread, NULL) == 0)
        pthread_join(thread, NULL);
}

void um_empty_device_caches(void)
{
    for (int i = 0; i < UM_COUNT(opened); i++) {
        um_gpu *gpu = opened[i];
        if (gpu && !gpu->is_inherited && um_gpu_lock(gpu)) {
            um_gpu_free_spare_blocks(gpu);
            um_gpu_unlock(gpu);
        }
    }
}

static bool read_bytes(const um_device *device, void *handle, int64_t offset, void *to,
                       size_t bytes)
{
    um_gpu *gpu = (um_gpu *)device;
    um_device_tallies.downloads++;
    if (!um_gpu_lock(gpu))
        return false;
    bool ok = um_gpu_check_faults(gpu) &&
              gpu->driver->read(gpu, ((um_gpu_block *)handle)->memory, offset, to, bytes);
    um_gpu_unlock(gpu);
    return ok;
}

static bool wait_for(const um_device *device)
{
    um_gpu *gpu = (um_gpu *)device;
    if (!um_gpu_lock(gpu))
        return false;
    bool ok = gpu->driver->wait(gpu) && um_gpu_check_faults(gpu);
    um_gpu_unlock(gpu);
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
    if (!um_gpu_lock(gpu))
        return false;
    bool ok = gpu->driver->write(gpu, block->memory, target->layout.offset * size, from,
                                 (size_t)(target->numel * size));
    um_gpu_unlock(gpu);
    return ok;
}

const um_device_properties *um_gpu_properties_of(const um_gpu *gpu)
{
    return &gpu->properties;
}

const um_device_properties *um_get_device_properties(const um_device *device)
{
    const um_gpu *gpu = um_as_gpu(device);
    return gpu ? &gpu->properties : NULL;
}

static int count_devices(int place)
{
    if (counts[place] == 0)
        counts[place] = (int)um_least(drivers[place]->count(), UM_MOST_DEVICES);
    return counts[place];
}

static um_gpu *open_gpu(int place, int ordinal)
{
    const um_gpu_driver *driver = drivers[place];
    int count = count_devices(place);
    if (count == 0 || (ordinal >= count && !um_invalid("there %s only %d of its type",
                                                       count > 1 ? "are" : "is", count)))
        return NULL;
    um_gpu *gpu = um_alloc_zeroed(1, sizeof *gpu);
    if (!gpu)
        return NULL;
    snprintf(gpu->name, sizeof gpu->name, "%.8s:%d", driver->type, ordinal % UM_MOST_DEVICES);
    gpu->device = (um_device){gpu->name,   UM_ACCELERATOR, um_gpu_allocate, um_gpu_release,
                              find_kernel, read_bytes,     wait_for};
    gpu->driver = driver;
    gpu->ordinal = ordinal;
    gpu->pools = !um_same_text(getenv("UMIAK_GPU_POOL"), "0");
    pthread_mutex_init(&gpu->lock, NULL);
    if (driver->open(gpu)) {
        atexit(finish_at_exit);
        return gpu;
    }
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
    int count = count_devices(place);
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
    long ordinal = is_number ? strtol(number, NULL, 10) : UM_MOST_DEVICES;
    if (place < 0 || ordinal >= UM_MOST_DEVICES) {
        um_error_set(UM_INVALID_ARGUMENT, "a device is 'cpu', 'gpu:N' or 'opencl:N', not '%s'",
                     name);
        return NULL;
    }
    pthread_mutex_lock(&opening);
    um_gpu *_Atomic *slot = &opened[place * (long)UM_MOST_DEVICES + ordinal];
    if (!*slot && (!is_inherited[place] || refuse_child(name)))
        *slot = open_gpu(place, (int)ordinal);
    um_gpu *gpu = *slot;
    pthread_mutex_unlock(&opening);
    if (!gpu)
        um_error_prefix(name);
    return gpu ? &gpu->device : NULL;
}

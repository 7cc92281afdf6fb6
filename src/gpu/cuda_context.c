/* Finding NVIDIA's driver and its cards. Each card's primary context is used, which is the one that
 * cuBLAS, cuDNN and other frameworks in the process take too. */
#include "gpu/cuda_context.h"

#include "gpu/cuda.h"
#include "gpu/nvrtc.h"

enum { OLDEST_ARCHITECTURE_OF_13 = 75 };

struct um_cuda_functions um_cu;

/* The newest major version of NVIDIA's libraries that the driver and all its cards can run. */
static int newest_major = UM_NEWEST_CUDA;

/* After one of these, every call on the context gives the same. */
static bool is_sticky(uint32_t status)
{
    return status == CUDA_ERROR_ECC_UNCORRECTABLE || status == CUDA_ERROR_ILLEGAL_ADDRESS ||
           status == CUDA_ERROR_LAUNCH_TIMEOUT || status == CUDA_ERROR_ASSERT ||
           (status >= CUDA_ERROR_HARDWARE_STACK_ERROR && status <= CUDA_ERROR_LAUNCH_FAILED);
}

bool um_cuda_succeeded(uint32_t status, const char *doing)
{
    if (status == CUDA_SUCCESS)
        return true;
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        return um_fail(UM_RESOURCE_EXHAUSTED, "out of device memory while %s", doing);
    const char *name = NULL, *meaning = NULL;
    um_cu.cuGetErrorName(status, &name);
    um_cu.cuGetErrorString(status, &meaning);
    um_error_set(UM_PRECONDITION_NOT_MET, "%s (%s, %u) while %s", meaning ? meaning : "a failure",
                 name ? name : "CUDA's error", status, doing);
    if (is_sticky(status))
        um_error_append(". An earlier kernel may be the cause, and this process cannot use the "
                        "card again. Under CUDA_LAUNCH_BLOCKING=1 the error names the kernel");
    return false;
}

static int attribute(int card, uint32_t which)
{
    int value = 0;
    um_cu.cuDeviceGetAttribute(&value, which, card);
    return value;
}

static int architecture_of(int card)
{
    return 10 * attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

static int count_cards(void)
{
    static const char *const files[] = {"libcuda.so.1", NULL};
    static const char *const names[] = {UM_CUDA_FUNCTIONS(UM_FUNCTION_NAME) NULL};
    if (!um_open_library(files, names, &um_cu)) {
        um_error_append(", so there is no NVIDIA driver to use");
        return 0;
    }
    int count = 0;
    uint32_t status = um_cu.cuInit(0);
    if (status == CUDA_SUCCESS)
        status = um_cu.cuDeviceGetCount(&count);
    if ((status == CUDA_ERROR_NO_DEVICE || um_cuda_succeeded(status, "starting NVIDIA's driver")) &&
        count == 0)
        um_error_set(UM_PRECONDITION_NOT_MET,
                     "NVIDIA's driver finds no card, or CUDA_VISIBLE_DEVICES hides them all");
    return count;
}

/* A card is of no use without NVRTC, so it does not count. */
int um_cuda_count(void)
{
    int count = count_cards(), version = 0;
    if (count == 0 || !um_cuda_succeeded(um_cu.cuDriverGetVersion(&version), "asking its version"))
        return 0;
    if (version < 1000 * UM_OLDEST_CUDA)
        return um_fail(UM_PRECONDITION_NOT_MET,
                       "NVIDIA's driver is for CUDA %d.%d, and umiak needs one for %d or later",
                       version / 1000, version % 1000 / 10, UM_OLDEST_CUDA);
    newest_major = (int)um_least(version / 1000, UM_NEWEST_CUDA);
    for (int i = 0, card; i < count; i++)
        if (!um_cu.cuDeviceGet(&card, i) && architecture_of(card) < OLDEST_ARCHITECTURE_OF_13)
            newest_major = UM_OLDEST_CUDA;
    return um_nvrtc_open(newest_major) ? count : 0;
}

int um_cuda_version(void)
{
    um_device_count("gpu"); /* the cards have a say in it */
    return um_nvrtc_open(newest_major);
}

bool um_open_cuda_library(const char *stem, int version, const char *const *names, void *functions)
{
    return um_open_nvidia_library(stem, version ? version : newest_major,
                                  version ? version : UM_OLDEST_CUDA, names, functions);
}

static bool read_properties(int card, um_device_properties *p)
{
    size_t memory = 0;
    uint32_t status = um_cu.cuDeviceGetName(p->model, sizeof p->model - 1, card);
    status = status ? status : um_cu.cuDeviceTotalMem_v2(&memory, card);
    p->memory = (int64_t)memory;
    p->shared_memory = attribute(card, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
    p->processors = attribute(card, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    p->major = attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    p->minor = attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    return um_cuda_succeeded(status, "reading the card's properties");
}

/* The stream keeps in order with CUDA's default one, where other libraries work. */
bool um_cuda_open(um_gpu *gpu)
{
    int card;
    if (!um_cuda_succeeded(um_cu.cuDeviceGet(&card, gpu->ordinal), "opening the card") ||
        !read_properties(card, &gpu->properties) ||
        !um_nvrtc_describe(architecture_of(card), gpu->compiler, sizeof gpu->compiler))
        return false;
    um_cuda_state *s = gpu->state = um_alloc_zeroed(1, sizeof *s);
    bool ok =
        s &&
        um_cuda_succeeded(um_cu.cuDevicePrimaryCtxRetain(&s->context, card), "opening the card") &&
        um_cuda_enter(gpu) &&
        um_cuda_succeeded(um_cu.cuStreamCreate(&s->stream, CU_STREAM_DEFAULT), "making a stream");
    if (!ok)
        um_free(s);
    return ok;
}

/* It asks each time, since another library may have changed the thread's context. */
um_cuda_state *um_cuda_enter(um_gpu *gpu)
{
    um_cuda_state *s = gpu->state;
    CUcontext current = NULL;
    um_cu.cuCtxGetCurrent(&current);
    return current == s->context ||
                   um_cuda_succeeded(um_cu.cuCtxSetCurrent(s->context), "choosing the card")
               ? s
               : NULL;
}

int um_cuda_ordinal(const um_gpu *gpu)
{
    return gpu->driver == &um_cuda_driver ? gpu->ordinal : -1;
}

CUstream um_cuda_begin(um_gpu *gpu)
{
    if (!um_gpu_lock(gpu))
        return NULL;
    const um_cuda_state *s = um_cuda_enter(gpu);
    if (!s)
        um_gpu_unlock(gpu);
    return s ? s->stream : NULL;
}

bool um_cuda_end(um_gpu *gpu, bool has_launched)
{
    um_gpu_unlock(gpu);
    um_device_tallies.launches += has_launched;
    return has_launched;
}

const void *um_cuda_factor(um_dtype dtype, bool is_one)
{
    /* cuBLAS loads a complex factor whole, so each is aligned as one. */
    static const _Alignas(16) float narrow[2][2] = {{0, 0}, {1, 0}};
    static const _Alignas(16) double wide[2][2] = {{0, 0}, {1, 0}};
    return um_part_dtype(dtype) == UM_FLOAT64 ? (const void *)wide[is_one] : narrow[is_one];
}

void *um_cuda_address(const um_tensor *tensor)
{
    if (!tensor)
        return NULL;
    const um_gpu_block *block = tensor->is.storage->handle;
    return (char *)block->memory + tensor->layout.offset * um_itemsize(tensor->dtype);
}

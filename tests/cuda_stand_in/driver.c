/* A stand-in for NVIDIA's driver and for NVRTC. Its card is the host: a kernel is compiled by the
 * C++ compiler, behind threads.hh, and has ended when its launch returns. STAND_IN_CARDS is the
 * number of cards, and STAND_IN_MEMORY the bytes of each. */
#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "gpu/cuda_api.h"
#include "gpu/library.h"
#include "gpu/nvrtc_api.h"

enum { UM_CUDA_CONSTANTS(UM_ENUMERATOR) };
enum { INVALID = 1, NO_CONTEXT = 201, ARCHITECTURE = 90 };

#define DECLARE(result, name, parameters) result name parameters;
UM_CUDA_FUNCTIONS(DECLARE)
UM_NVRTC_FUNCTIONS(DECLARE)

static _Thread_local CUcontext current;
static long used;

static long setting(const char *name, long usual)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : usual;
}

#define ANSWER(name, parameters, action) \
    uint32_t name parameters \
    { \
        action; \
        return CUDA_SUCCESS; \
    }
#define WORK(name, parameters, action) \
    ANSWER(name, parameters, if (!current) return NO_CONTEXT; action)

static void *address_of(CUdeviceptr pointer)
{
    return (void *)(uintptr_t)pointer;
}

static int attribute(uint32_t which)
{
    return which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR      ? ARCHITECTURE / 10
           : which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT        ? 4
           : which == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK ? 48 << 10
                                                                      : 0;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

// clang-format off
ANSWER(cuInit, (uint32_t flags), if (!setting("STAND_IN_CARDS", 2)) return CUDA_ERROR_NO_DEVICE)
ANSWER(cuDriverGetVersion, (int *version), *version = 12040)
ANSWER(cuGetErrorName, (uint32_t status, const char **name), *name = "CUDA_ERROR")
ANSWER(cuGetErrorString, (uint32_t status, const char **text), *text = "the stand-in failed")
ANSWER(cuDeviceGetCount, (int *count), *count = (int)setting("STAND_IN_CARDS", 2))
ANSWER(cuDeviceGet, (int *card, int ordinal), *card = ordinal)
ANSWER(cuDeviceGetName, (char *name, int size, int card), snprintf(name, size, "Stand-in"))
ANSWER(cuDeviceGetAttribute, (int *value, uint32_t which, int card), *value = attribute(which))
ANSWER(cuDeviceTotalMem_v2, (size_t *bytes, int card), *bytes = setting("STAND_IN_MEMORY", 4L << 30))
ANSWER(cuDevicePrimaryCtxRetain, (CUcontext *context, int card), *context = malloc(1))
ANSWER(cuCtxGetCurrent, (CUcontext *context), *context = current)
ANSWER(cuCtxSetCurrent, (CUcontext context), current = context)
WORK(cuStreamCreate, (CUstream *stream, uint32_t flags), *stream = (CUstream)current)
WORK(cuStreamSynchronize, (CUstream stream), if (stream != (CUstream)current) return INVALID)
WORK(cuMemHostAlloc, (void **memory, size_t bytes, uint32_t flags), *memory = malloc(bytes))
WORK(cuMemFree_v2, (CUdeviceptr memory),
     used -= (long)malloc_usable_size(address_of(memory)); free(address_of(memory)))
WORK(cuMemcpyHtoDAsync_v2, (CUdeviceptr to, const void *from, size_t bytes, CUstream stream),
     memcpy(address_of(to), from, bytes))
WORK(cuMemcpyDtoHAsync_v2, (void *to, CUdeviceptr from, size_t bytes, CUstream stream),
     memcpy(to, address_of(from), bytes))
WORK(cuModuleLoadData, (CUmodule *module, const void *path),
     if (!(*module = dlopen(path, RTLD_NOW))) return INVALID)
WORK(cuModuleGetFunction, (CUfunction *function, CUmodule module, const char *name),
     if (!dlsym(module, name)) return INVALID; *function = dlsym(module, "launch"))
WORK(cuModuleUnload, (CUmodule module), dlclose(module))
WORK(cuEventCreate, (CUevent *event, uint32_t flags), *event = calloc(1, sizeof(double)))
WORK(cuEventRecord, (CUevent event, CUstream stream), *(double *)event = now())
WORK(cuEventQuery, (CUevent event), )
WORK(cuEventSynchronize, (CUevent event), )
WORK(cuEventElapsedTime, (float *time, CUevent start, CUevent end),
     *time = (float)(*(double *)end - *(double *)start))
WORK(cuEventDestroy_v2, (CUevent event), free(event))
// clang-format on

/* New memory holds NaNs, so a kernel that reads what it has not written shows. */
uint32_t cuMemAlloc_v2(CUdeviceptr *pointer, size_t bytes)
{
    void *memory;
    if (!current)
        return NO_CONTEXT;
    if ((long)bytes > setting("STAND_IN_MEMORY", 4L << 30) - used ||
        posix_memalign(&memory, 256, bytes))
        return CUDA_ERROR_OUT_OF_MEMORY;
    used += (long)malloc_usable_size(memory);
    *pointer = (uintptr_t)memset(memory, 0xff, bytes);
    return CUDA_SUCCESS;
}

uint32_t cuLaunchKernel(CUfunction function, uint32_t x, uint32_t y, uint32_t z, uint32_t threads,
                        uint32_t down, uint32_t deep, uint32_t shared, CUstream stream,
                        void **parameters, void **extra)
{
    int (*launch)(const uint32_t *, uint32_t, uint32_t, void **) = (void *)function;
    if (stream != (CUstream)current || down != 1 || deep != 1 || extra)
        return INVALID;
    return launch((uint32_t[]){x, y, z}, threads, shared, parameters) ? CUDA_SUCCESS
                                                                      : CUDA_ERROR_LAUNCH_FAILED;
}

/* ---- NVRTC. A kernel's image is the path of a shared library. ---- */

struct _nvrtcProgram {
    char path[4096];
};

const char *nvrtcGetErrorString(uint32_t status)
{
    return "the C++ compiler failed";
}

uint32_t nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int count,
                            const char *const *headers, const char *const *names)
{
    char *path = (*program = malloc(sizeof **program))->path;
    snprintf(path, sizeof(*program)->path, "%s/kernelXXXXXX", KERNEL_FOLDER);
    FILE *file = fdopen(mkstemp(path), "w");
    const char *entry = strstr(source, "\nENTRY void ") + strlen("\nENTRY void ");
    fprintf(file, "%s\nDEFINE_LAUNCH(%.*s)\n", source, (int)strcspn(entry, "("), entry);
    return fclose(file) ? INVALID : CUDA_SUCCESS;
}

uint32_t nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options)
{
    char command[3 * sizeof program->path];
    snprintf(command, sizeof command, COMPILER " -x c++ '%s' -o '%s.so'", program->path,
             program->path);
    strcat(program->path, ".so");
    return system(command) ? INVALID : CUDA_SUCCESS;
}

// clang-format off
ANSWER(nvrtcVersion, (int *major, int *minor), *major = 12; *minor = 4)
ANSWER(nvrtcGetNumSupportedArchs, (int *count), *count = 1)
ANSWER(nvrtcGetSupportedArchs, (int *architectures), *architectures = ARCHITECTURE)
ANSWER(nvrtcGetProgramLogSize, (nvrtcProgram program, size_t *size), *size = 1)
ANSWER(nvrtcGetProgramLog, (nvrtcProgram program, char *log), *log = '\0')
ANSWER(nvrtcGetCUBINSize, (nvrtcProgram program, size_t *size), *size = strlen(program->path) + 1)
ANSWER(nvrtcGetCUBIN, (nvrtcProgram program, char *image), strcpy(image, program->path))
ANSWER(nvrtcGetPTXSize, (nvrtcProgram program, size_t *size), return INVALID)
ANSWER(nvrtcGetPTX, (nvrtcProgram program, char *image), return INVALID)
ANSWER(nvrtcDestroyProgram, (nvrtcProgram *program), free(*program))
// clang-format on

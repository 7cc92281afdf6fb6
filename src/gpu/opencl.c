/* The OpenCL driver. Its devices are numbered through all the platforms, the graphics cards first.
 */
#include <stdlib.h>

#include "gpu/driver.h"
#include "gpu/library.h"
#include "gpu/opencl_api.h"

enum { UM_OPENCL_CONSTANTS(UM_ENUMERATOR) };
enum { MOST = UM_MOST_DEVICES }; /* platforms, and devices */

#define OPTIONS "-cl-std=CL1.2 -w"

static struct {
    UM_OPENCL_FUNCTIONS(UM_FUNCTION_MEMBER)
} cl;

static cl_device_id devices[MOST];
static uint32_t n_devices;

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} opencl_state;

static bool succeeded(int32_t status, const char *doing)
{
    bool is_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_RESOURCES ||
                     status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
    return status == 0 || um_fail(is_memory ? UM_RESOURCE_EXHAUSTED : UM_PRECONDITION_NOT_MET,
                                  "%s (OpenCL's error %d) while %s",
                                  is_memory ? "out of device memory" : "a failure", status, doing);
}

static int count_devices(void)
{
    static const char *const files[] = {"libOpenCL.so.1", "libOpenCL.so", NULL};
    static const char *const names[] = {UM_OPENCL_FUNCTIONS(UM_FUNCTION_NAME) NULL};
    static const uint64_t types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                     CL_DEVICE_TYPE_CPU};
    cl_platform_id platforms[MOST];
    uint32_t n_platforms = 0;
    if (n_devices > 0 || !um_open_library(files, names, &cl))
        return (int)n_devices;
    if (cl.clGetPlatformIDs(MOST, platforms, &n_platforms) != 0)
        n_platforms = 0;
    for (int type = 0; type < UM_COUNT(types); type++)
        for (uint32_t i = 0, found; i < n_platforms && i < MOST && n_devices < MOST; i++)
            if (!cl.clGetDeviceIDs(platforms[i], types[type], MOST - n_devices, devices + n_devices,
                                   &found))
                n_devices = (uint32_t)um_least(n_devices + found, MOST);
    if (n_devices == 0)
        um_error_set(UM_PRECONDITION_NOT_MET, "OpenCL's loader finds no device");
    return (int)n_devices;
}

static bool read_properties(cl_device_id device, um_gpu *gpu)
{
    um_device_properties *p = &gpu->properties;
    char version[256] = "", release[64] = "", *rest;
    uint64_t doubles = 0;
    size_t group = 0;
    cl.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof p->model - 1, p->model, NULL);
    cl.clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    cl.clGetDeviceInfo(device, CL_DEVICE_GLOBAL_MEM_SIZE, 8, &p->memory, NULL);
    cl.clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, 8, &p->shared_memory, NULL);
    cl.clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, 4, &p->processors, NULL);
    cl.clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group, NULL);
    cl.clGetDeviceInfo(device, CL_DEVICE_DOUBLE_FP_CONFIG, 8, &doubles, NULL);
    uint64_t type = 0;
    cl.clGetDeviceInfo(device, CL_DEVICE_TYPE, 8, &type, NULL);
    p->is_cpu = (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU;
    cl.clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof release - 1, release, NULL);
    snprintf(gpu->compiler, sizeof gpu->compiler, "%s %s %s " OPTIONS, p->model, version, release);
    gpu->has_own_cache = strcasestr(version, "PoCL") != NULL;
    p->major = (int)strtol(version + strlen("OpenCL "), &rest, 10);
    p->minor = (int)strtol(rest + 1, NULL, 10);
    return (doubles && group >= UM_GROUP) ||
           um_fail(UM_UNIMPLEMENTED, "umiak needs float64 and groups of %d threads, which %s lacks",
                   UM_GROUP, p->model);
}

static bool open_device(um_gpu *gpu)
{
    opencl_state s = {.device = devices[gpu->ordinal]};
    int32_t status = 0;
    if (!read_properties(s.device, gpu) || !(gpu->state = um_alloc(sizeof s)))
        return false;
    s.context = cl.clCreateContext(NULL, 1, &s.device, NULL, NULL, &status);
    if (s.context)
        s.queue = cl.clCreateCommandQueue(s.context, s.device, CL_QUEUE_PROFILING_ENABLE, &status);
    *(opencl_state *)gpu->state = s;
    if (!s.queue)
        um_free(gpu->state);
    return succeeded(status, "opening the device");
}

static opencl_state *state_of(const um_gpu *gpu)
{
    return gpu->state;
}

/* Drivers make a buffer only when it is first used, so the device's size is checked here. */
static void *allocate(um_gpu *gpu, size_t bytes)
{
    int32_t status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    cl_mem memory =
        bytes <= (size_t)(gpu->properties.memory - gpu->memory.reserved)
            ? cl.clCreateBuffer(state_of(gpu)->context, CL_MEM_READ_WRITE, bytes, NULL, &status)
            : NULL;
    return succeeded(status, "allocating") ? memory : NULL;
}

static void free_memory(um_gpu *gpu, void *memory)
{
    (void)gpu;
    cl.clReleaseMemObject(memory);
}

static void free_staged(cl_event event, int32_t status, void *staged)
{
    (void)event, (void)status;
    um_free(staged);
}

static bool wait_for(um_gpu *gpu)
{
    return succeeded(cl.clFinish(state_of(gpu)->queue), "waiting");
}

/* A blocking write would wait for the whole queue, so a copy waits there instead. */
static bool write_memory(um_gpu *gpu, void *memory, int64_t offset, const void *from, size_t bytes)
{
    void *staged = um_alloc(bytes);
    if (!staged)
        return false;
    cl_event done;
    int32_t status = cl.clEnqueueWriteBuffer(state_of(gpu)->queue, memory, false, (size_t)offset,
                                             bytes, memcpy(staged, from, bytes), 0, NULL, &done);
    if (status != 0 || cl.clSetEventCallback(done, CL_COMPLETE, free_staged, staged) != 0) {
        cl.clFinish(state_of(gpu)->queue);
        um_free(staged);
    }
    if (status == 0)
        cl.clReleaseEvent(done);
    return succeeded(status, "copying to the device");
}

static bool read_memory(um_gpu *gpu, void *memory, int64_t offset, void *to, size_t bytes)
{
    return succeeded(cl.clEnqueueReadBuffer(state_of(gpu)->queue, memory, true, (size_t)offset,
                                            bytes, to, 0, NULL, NULL),
                     "copying from the device");
}

static void append_log(const opencl_state *s, cl_program program)
{
    size_t size = 0;
    cl.clGetProgramBuildInfo(program, s->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log && !cl.clGetProgramBuildInfo(program, s->device, CL_PROGRAM_BUILD_LOG, size, log, NULL))
        um_error_append(":\n%.4000s", log);
    free(log);
}

/* Leaves the image empty if it cannot be had, which only costs a later process the compiling. */
static void copy_image(cl_program program, um_image *image)
{
    size_t size = 0;
    cl.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    if (size > 0 && (image->bytes = malloc(size)) &&
        !cl.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof image->bytes,
                             (void *)&image->bytes, NULL))
        image->size = size;
}

static void *build(const opencl_state *s, cl_program program, const char *entry, um_image *image)
{
    int32_t status = cl.clBuildProgram(program, 1, &s->device, OPTIONS, NULL, NULL);
    cl_kernel kernel = status == 0 ? cl.clCreateKernel(program, entry, &status) : NULL;
    if (!succeeded(status, "compiling"))
        append_log(s, program);
    else if (image)
        copy_image(program, image);
    cl.clReleaseProgram(program);
    return kernel;
}

static void *compile(um_gpu *gpu, const char *source, const char *entry, um_image *image)
{
    const opencl_state *s = state_of(gpu);
    int32_t status;
    cl_program program = cl.clCreateProgramWithSource(s->context, 1, &source, NULL, &status);
    return succeeded(status, "compiling") ? build(s, program, entry, image) : NULL;
}

static void *load(um_gpu *gpu, const um_image *image, const char *entry)
{
    const opencl_state *s = state_of(gpu);
    const unsigned char *bytes = image->bytes;
    int32_t status;
    cl_program program = cl.clCreateProgramWithBinary(s->context, 1, &s->device, &image->size,
                                                      &bytes, NULL, &status);
    return succeeded(status, "loading a kernel") ? build(s, program, entry, NULL) : NULL;
}

static bool launch(um_gpu *gpu, void *kernel, um_grid grid, const um_arg *args, int count)
{
    int32_t status = 0;
    uint32_t place = 0;
    for (const um_arg *arg = args; status == 0 && arg < args + count; arg++) {
        if (arg->kind == UM_ARG_POINTER) {
            status = cl.clSetKernelArg(kernel, place++, sizeof(cl_mem), (const void *)&arg->value);
            status = status ? status : cl.clSetKernelArg(kernel, place++, 8, &arg->size);
        } else {
            status = cl.clSetKernelArg(kernel, place++, (size_t)arg->size, arg->value);
        }
    }
    size_t group[] = {(size_t)grid.size, 1, 1};
    size_t all[] = {(size_t)(grid.groups[0] * grid.size), (size_t)grid.groups[1],
                    (size_t)grid.groups[2]};
    if (status == 0)
        status = cl.clEnqueueNDRangeKernel(state_of(gpu)->queue, kernel, 3, NULL, all, group, 0,
                                           NULL, NULL);
    return succeeded(status, "launching a kernel");
}

/* Whether a wait sleeps is the driver's choice. Without a flush, a query might never see it pass.
 */
static void *record_event(um_gpu *gpu, bool sleeps)
{
    (void)sleeps;
    cl_event event;
    if (!succeeded(cl.clEnqueueMarkerWithWaitList(state_of(gpu)->queue, 0, NULL, &event),
                   "recording an event"))
        return NULL;
    cl.clFlush(state_of(gpu)->queue);
    return event;
}

static bool query_event(um_gpu *gpu, void *event, bool *is_reached)
{
    (void)gpu;
    int32_t stage = 0; /* negative, if it is an error */
    int32_t status =
        cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof stage, &stage, NULL);
    *is_reached = stage == CL_COMPLETE;
    return succeeded(stage < 0 ? stage : status, "querying an event");
}

static bool wait_for_event(um_gpu *gpu, void *event)
{
    (void)gpu;
    return succeeded(cl.clWaitForEvents(1, &(cl_event){event}), "waiting");
}

static bool time_events(um_gpu *gpu, void *start, void *end, double *milliseconds)
{
    (void)gpu;
    int64_t from = 0, to = 0;
    int32_t status = cl.clGetEventProfilingInfo(start, CL_PROFILING_COMMAND_END, 8, &from, NULL);
    if (status == 0)
        status = cl.clGetEventProfilingInfo(end, CL_PROFILING_COMMAND_END, 8, &to, NULL);
    *milliseconds = (double)(to - from) / 1e6;
    return succeeded(status, "timing events");
}

static void free_event(um_gpu *gpu, void *event)
{
    (void)gpu;
    cl.clReleaseEvent(event);
}

const um_gpu_driver um_opencl_driver = {
    .type = "opencl",
    .prelude = "prelude_opencl.h",
    .extension = "cl",
    .count = count_devices,
    .open = open_device,
    .allocate = allocate,
    .free = free_memory,
    .write = write_memory,
    .read = read_memory,
    .wait = wait_for,
    .compile = compile,
    .load = load,
    .launch = launch,
    .record_event = record_event,
    .query_event = query_event,
    .wait_for_event = wait_for_event,
    .time_events = time_events,
    .free_event = free_event,
};

/* The part of OpenCL 1.2 that umiak calls, so that building needs none of its headers. */
#ifndef UM_GPU_OPENCL_API_H
#define UM_GPU_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are OpenCL's
typedef struct _cl_platform_id *cl_platform_id;
typedef struct _cl_device_id *cl_device_id;
typedef struct _cl_context *cl_context;
typedef struct _cl_command_queue *cl_command_queue;
typedef struct _cl_mem *cl_mem;
typedef struct _cl_program *cl_program;
typedef struct _cl_kernel *cl_kernel;
typedef struct _cl_event *cl_event; // NOLINTEND(bugprone-reserved-identifier)

// clang-format off
#define UM_OPENCL_CONSTANTS(F) \
    F(CL_COMPLETE, 0) F(CL_MEM_READ_WRITE, 1) \
    F(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4) F(CL_OUT_OF_RESOURCES, -5) \
    F(CL_OUT_OF_HOST_MEMORY, -6) F(CL_INVALID_BUFFER_SIZE, -61) \
    F(CL_DEVICE_TYPE_CPU, 2) F(CL_DEVICE_TYPE_GPU, 4) F(CL_DEVICE_TYPE_ACCELERATOR, 8) \
    F(CL_DEVICE_TYPE, 0x1000) \
    F(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002) F(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
    F(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F) F(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023) \
    F(CL_DEVICE_NAME, 0x102B) F(CL_DEVICE_VERSION, 0x102F) F(CL_DEVICE_DOUBLE_FP_CONFIG, 0x1032) \
    F(CL_DRIVER_VERSION, 0x102D) F(CL_QUEUE_PROFILING_ENABLE, 2) \
    F(CL_PROGRAM_BINARY_SIZES, 0x1165) F(CL_PROGRAM_BINARIES, 0x1166) F(CL_PROGRAM_BUILD_LOG, 0x1183) \
    F(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3) F(CL_PROFILING_COMMAND_END, 0x1283)

#define UM_OPENCL_FUNCTIONS(F) \
    F(int32_t, clGetPlatformIDs, (uint32_t, cl_platform_id *, uint32_t *)) \
    F(int32_t, clGetDeviceIDs, (cl_platform_id, uint64_t, uint32_t, cl_device_id *, uint32_t *)) \
    F(int32_t, clGetDeviceInfo, (cl_device_id, uint32_t, size_t, void *, size_t *)) \
    F(cl_context, clCreateContext, (const intptr_t *, uint32_t, const cl_device_id *, \
        void (*)(const char *, const void *, size_t, void *), void *, int32_t *)) \
    F(cl_command_queue, clCreateCommandQueue, (cl_context, cl_device_id, uint64_t, int32_t *)) \
    F(cl_mem, clCreateBuffer, (cl_context, uint64_t, size_t, void *, int32_t *)) \
    F(int32_t, clReleaseMemObject, (cl_mem)) \
    F(int32_t, clEnqueueWriteBuffer, (cl_command_queue, cl_mem, uint32_t, size_t, size_t, \
        const void *, uint32_t, const cl_event *, cl_event *)) \
    F(int32_t, clEnqueueReadBuffer, (cl_command_queue, cl_mem, uint32_t, size_t, size_t, void *, \
        uint32_t, const cl_event *, cl_event *)) \
    F(int32_t, clSetEventCallback, (cl_event, int32_t, void (*)(cl_event, int32_t, void *), void *)) \
    F(int32_t, clReleaseEvent, (cl_event)) \
    F(int32_t, clEnqueueMarkerWithWaitList, (cl_command_queue, uint32_t, const cl_event *, cl_event *)) \
    F(int32_t, clGetEventInfo, (cl_event, uint32_t, size_t, void *, size_t *)) \
    F(int32_t, clGetEventProfilingInfo, (cl_event, uint32_t, size_t, void *, size_t *)) \
    F(int32_t, clWaitForEvents, (uint32_t, const cl_event *)) \
    F(int32_t, clFlush, (cl_command_queue)) \
    F(int32_t, clFinish, (cl_command_queue)) \
    F(cl_program, clCreateProgramWithSource, (cl_context, uint32_t, const char **, const size_t *, \
        int32_t *)) \
    F(cl_program, clCreateProgramWithBinary, (cl_context, uint32_t, const cl_device_id *, \
        const size_t *, const unsigned char **, int32_t *, int32_t *)) \
    F(int32_t, clGetProgramInfo, (cl_program, uint32_t, size_t, void *, size_t *)) \
    F(int32_t, clBuildProgram, (cl_program, uint32_t, const cl_device_id *, const char *, \
        void (*)(cl_program, void *), void *)) \
    F(int32_t, clGetProgramBuildInfo, (cl_program, cl_device_id, uint32_t, size_t, void *, size_t *)) \
    F(int32_t, clReleaseProgram, (cl_program)) \
    F(cl_kernel, clCreateKernel, (cl_program, const char *, int32_t *)) \
    F(int32_t, clSetKernelArg, (cl_kernel, uint32_t, size_t, const void *)) \
    F(int32_t, clEnqueueNDRangeKernel, (cl_command_queue, cl_kernel, uint32_t, const size_t *, \
        const size_t *, const size_t *, uint32_t, const cl_event *, cl_event *))
// clang-format on

#endif

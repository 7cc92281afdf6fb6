/* What only an accelerator has: properties, a memory cache, events, a compiler and NCCL. */
#include "python/binding.h"

#include "gpu/nccl.h"
#include "gpu/nvrtc.h"

static PyObject *device_properties(PyObject *args)
{
    const um_device *device;
    if (!PyArg_ParseTuple(args, "O&", convert_device, &device))
        return NULL;
    const um_device_properties *p = um_get_device_properties(device);
    return p ? Py_BuildValue("NiiLi", PyUnicode_DecodeFSDefault(p->model), p->major, p->minor,
                             (long long)p->memory, p->processors)
             : NULL;
}

static PyObject *device_memory(PyObject *args)
{
    const um_device *device;
    um_device_memory m;
    return PyArg_ParseTuple(args, "O&", convert_device, &device) && um_get_device_memory(device, &m)
               ? Py_BuildValue("LLLL", (long long)m.allocated, (long long)m.reserved,
                               (long long)m.most_allocated, (long long)m.most_reserved)
               : NULL;
}

static PyObject *reset_memory_peaks(PyObject *args)
{
    const um_device *device;
    int allocated, reserved;
    return none_if(PyArg_ParseTuple(args, "O&pp", convert_device, &device, &allocated, &reserved) &&
                   um_reset_memory_peaks(device, allocated, reserved));
}

static PyObject *empty_device_caches(PyObject *args)
{
    um_empty_device_caches();
    return none_if(PyArg_ParseTuple(args, ""));
}

static const char event_name[] = "umiak.event";

static void free_event(PyObject *capsule)
{
    um_event_free(PyCapsule_GetPointer(capsule, event_name));
}

static int convert_event(PyObject *capsule, void *event)
{
    return (*(um_event **)event = PyCapsule_GetPointer(capsule, event_name)) != NULL;
}

static PyObject *record_event(PyObject *args)
{
    const um_device *device;
    int sleeps;
    um_event *event = PyArg_ParseTuple(args, "O&p", convert_device, &device, &sleeps)
                          ? um_event_record(device, sleeps)
                          : NULL;
    PyObject *capsule = event ? PyCapsule_New(event, event_name, free_event) : NULL;
    if (!capsule)
        um_event_free(event);
    return capsule;
}

static PyObject *query_event(PyObject *args)
{
    um_event *event;
    bool is_reached;
    return PyArg_ParseTuple(args, "O&", convert_event, &event) && um_event_query(event, &is_reached)
               ? PyBool_FromLong(is_reached)
               : NULL;
}

static PyObject *wait_for_event(PyObject *args)
{
    um_event *event;
    if (!PyArg_ParseTuple(args, "O&", convert_event, &event))
        return NULL;
    leave_python();
    bool ok = um_event_wait(event);
    return_to_python();
    return none_if(ok);
}

static PyObject *time_events(PyObject *args)
{
    um_event *start, *end;
    double milliseconds;
    if (!PyArg_ParseTuple(args, "O&O&", convert_event, &start, convert_event, &end))
        return NULL;
    leave_python();
    bool ok = um_event_elapsed(start, end, &milliseconds);
    return_to_python();
    return ok ? PyFloat_FromDouble(milliseconds) : NULL;
}

static PyObject *set_package_path(PyObject *args)
{
    const char *folders;
    return none_if(PyArg_ParseTuple(args, "y", &folders) && um_set_package_path(folders));
}

static PyObject *finish_devices(PyObject *args)
{
    um_gpu_finish_all();
    return none_if(PyArg_ParseTuple(args, ""));
}

static PyObject *cuda_version(PyObject *args)
{
    int version = PyArg_ParseTuple(args, "") ? um_cuda_version() : 0;
    return version ? PyLong_FromLong(version) : NULL;
}

static PyObject *cudnn_version(PyObject *args)
{
    return PyArg_ParseTuple(args, "") ? PyLong_FromLong(um_cudnn_version()) : NULL;
}

/* As the driver would for a card of that architecture, which need not be there. */
static PyObject *compile_for_cuda(PyObject *args)
{
    const char *source;
    int architecture;
    if (!PyArg_ParseTuple(args, "si", &source, &architecture))
        return NULL;
    um_image image = {0};
    leave_python();
    bool ok = um_nvrtc_compile(source, architecture, &image);
    return_to_python();
    PyObject *bytes = ok ? PyBytes_FromStringAndSize(image.bytes, (Py_ssize_t)image.size) : NULL;
    free(image.bytes);
    return bytes;
}

static const char communicator_name[] = "umiak.nccl";

static PyObject *nccl_id(PyObject *args)
{
    ncclUniqueId id;
    return PyArg_ParseTuple(args, "") && um_nccl_id(&id)
               ? PyBytes_FromStringAndSize(id.internal, sizeof id)
               : NULL;
}

static PyObject *nccl_join(PyObject *args)
{
    const um_device *device;
    const ncclUniqueId *id;
    Py_ssize_t size;
    int count, rank;
    if (!PyArg_ParseTuple(args, "O&y#ii", convert_device, &device, &id, &size, &count, &rank))
        return NULL;
    ncclComm_t joined = size == sizeof *id || um_invalid("that is no id of NCCL's")
                            ? um_nccl_join(device, id, count, rank)
                            : NULL;
    return joined ? PyCapsule_New(joined, communicator_name, NULL) : NULL;
}

static PyObject *nccl_run(PyObject *args)
{
    PyObject *capsule;
    um_tensor *buffer;
    int collective, argument;
    ncclComm_t joined =
        PyArg_ParseTuple(args, "OiO&i", &capsule, &collective, convert_tensor, &buffer, &argument)
            ? PyCapsule_GetPointer(capsule, communicator_name)
            : NULL;
    return none_if(joined && um_nccl_run(joined, (um_collective)collective, buffer, argument));
}

#define FUNCTIONS(F) \
    F(nccl_id) \
    F(nccl_join) \
    F(nccl_run) \
    F(device_properties) \
    F(device_memory) \
    F(reset_memory_peaks) \
    F(empty_device_caches) \
    F(record_event) \
    F(query_event) \
    F(wait_for_event) \
    F(time_events) \
    F(set_package_path) \
    F(finish_devices) \
    F(cuda_version) \
    F(cudnn_version) \
    F(compile_for_cuda)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef accelerator_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

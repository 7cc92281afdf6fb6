/* Devices, which Python knows by their names. */
#include "python/binding.h"

int convert_device(PyObject *name, void *device)
{
    const char *text = PyUnicode_AsUTF8(name);
    *(const um_device **)device = text ? um_device_open(text) : NULL;
    return finish_status(um_frame_open(), *(const um_device **)device != NULL) == 0;
}

static PyObject *name_of(const um_device *device)
{
    return device ? PyUnicode_FromString(device->name) : none_if(true);
}

static PyObject *device_count(PyObject *args)
{
    const char *type;
    return PyArg_ParseTuple(args, "s", &type) ? PyLong_FromLong(um_device_count(type)) : NULL;
}

/* Where new tensors go, after choosing that for the process if there is an argument. */
static PyObject *current_device(PyObject *args)
{
    const um_device *device = NULL;
    return PyArg_ParseTuple(args, "|O&", convert_device, &device) &&
                   (!device || um_set_device(device))
               ? name_of(um_get_device())
               : NULL;
}

/* Takes a name or None, and gives the one to go back to. See um_thread_device. */
static PyObject *switch_device(PyObject *args)
{
    PyObject *name;
    const um_device *device = NULL;
    return PyArg_ParseTuple(args, "O", &name) &&
                   (name == Py_None || convert_device(name, (void *)&device))
               ? name_of(um_device_switch(device))
               : NULL;
}

static PyObject *device_of(PyObject *args)
{
    um_tensor *tensor;
    return PyArg_ParseTuple(args, "O&", convert_tensor, &tensor) ? name_of(um_device_of(tensor))
                                                                 : NULL;
}

static PyObject *to_device(PyObject *args)
{
    um_tensor *tensor;
    const um_device *device;
    return PyArg_ParseTuple(args, "O&O&", convert_tensor, &tensor, convert_device, &device)
               ? wrap(um_to_device(tensor, device))
               : NULL;
}

static PyObject *synchronize(PyObject *args)
{
    const um_device *device;
    return none_if(PyArg_ParseTuple(args, "O&", convert_device, &device) && um_synchronize(device));
}

static PyObject *device_counts(PyObject *args)
{
    um_device_counts c = um_get_device_counts();
    return PyArg_ParseTuple(args, "")
               ? Py_BuildValue("LLLLz", (long long)c.launches, (long long)c.uploads,
                               (long long)c.downloads, (long long)c.fallbacks, c.last_fallback)
               : NULL;
}

#define FUNCTIONS(F) \
    F(device_count) \
    F(current_device) \
    F(switch_device) \
    F(device_of) \
    F(to_device) \
    F(synchronize) \
    F(device_counts)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef device_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

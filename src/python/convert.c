/* Conversions between Python's objects and the library's values, errors included. */
#include "python/binding.h"

/* Paddle's InvalidType means a value of the wrong class. A wrong dtype is its InvalidArgument. */
static _Thread_local bool wrong_class;

static bool refuse_class(const char *needed, PyObject *object)
{
    wrong_class = true;
    return um_fail(UM_INVALID_TYPE, "%s is needed, not %s", needed, Py_TYPE(object)->tp_name);
}

static void raise_error(void)
{
    um_status status = um_error_status();
    PyObject *type = status == UM_INVALID_ARGUMENT     ? PyExc_ValueError
                     : status == UM_INVALID_TYPE       ? PyExc_TypeError
                     : status == UM_OUT_OF_RANGE       ? PyExc_IndexError
                     : status == UM_RESOURCE_EXHAUSTED ? PyExc_MemoryError
                     : status == UM_UNIMPLEMENTED      ? PyExc_NotImplementedError
                                                       : PyExc_RuntimeError;
    if (status == UM_INVALID_TYPE && !wrong_class)
        status = UM_INVALID_ARGUMENT;
    if (!PyErr_Occurred())
        PyErr_Format(type, "(%s) %s", um_status_name(status), um_error_message());
    wrong_class = false;
    um_error_clear();
}

PyObject *finish(um_frame frame, PyObject *result)
{
    finish_status(frame, result != NULL);
    return result;
}

int finish_status(um_frame frame, bool ok)
{
    um_frame_close(frame);
    if (!ok)
        raise_error();
    return ok ? 0 : -1;
}

PyObject *wrap_owned(um_tensor *tensor)
{
    tensor_object *self = tensor ? (tensor_object *)tensor_type->tp_alloc(tensor_type, 0) : NULL;
    if (self)
        self->tensor = tensor;
    else
        um_drop(tensor);
    return (PyObject *)self;
}

PyObject *wrap(um_tensor *tensor)
{
    return wrap_owned(um_hold(tensor));
}

PyObject *put(PyObject *list, Py_ssize_t index, PyObject *item)
{
    if (item)
        PyList_SET_ITEM(list, index, item);
    else
        Py_CLEAR(list);
    return list;
}

PyObject *wrap_list(um_tensor *const *tensors, int count)
{
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++)
        list = put(list, i, tensors[i] ? wrap(tensors[i]) : none_if(true));
    return list;
}

PyObject *wrap_ints(um_ints ints)
{
    PyObject *list = PyList_New(ints.count);
    for (Py_ssize_t i = 0; list && i < ints.count; i++)
        list = put(list, i, PyLong_FromLongLong(ints.at[i]));
    return list;
}

PyObject *wrap_names(const char *(*name_at)(int index))
{
    int count = 0;
    while (name_at(count))
        count++;
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++)
        list = put(list, i, PyUnicode_FromString(name_at(i)));
    return list;
}

/* An integer beyond int64 is taken as a real. */
static um_tensor *from_int(PyObject *object)
{
    int overflow;
    int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow)
        return um_integer(value);
    double real = PyLong_AsDouble(object);
    return PyErr_Occurred() ? NULL : um_number(real);
}

static bool is_plain(PyObject *object)
{
    return is_tensor(object) || PyFloat_Check(object) || PyLong_Check(object) ||
           PyComplex_Check(object);
}

bool is_loop_dim(PyObject *object)
{
    return !PyLong_CheckExact(object) && strcmp(Py_TYPE(object)->tp_name, "LoopDim") == 0;
}

static um_tensor *from_loop_dim(PyObject *object)
{
    PyObject *in_run = PyObject_CallMethod(object, "_in_run", NULL);
    um_tensor *tensor = in_run ? to_tensor(in_run) : NULL;
    Py_XDECREF(in_run);
    return tensor;
}

static um_tensor *from_plain(PyObject *object)
{
    if (is_tensor(object))
        return um_framed(um_hold(((tensor_object *)object)->tensor));
    if (PyFloat_Check(object))
        return um_number(PyFloat_AS_DOUBLE(object));
    if (PyLong_Check(object))
        return PyBool_Check(object)  ? um_boolean(object == Py_True)
               : is_loop_dim(object) ? from_loop_dim(object)
                                     : from_int(object);
    return um_complex_number(PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object));
}

um_tensor *to_operand(PyObject *object, bool *unsupported)
{
    if (is_plain(object))
        return from_plain(object);
    PyObject *plain = PyObject_CallOneArg(package.as_operand, object);
    um_tensor *tensor = NULL;
    if (plain && is_plain(plain))
        tensor = from_plain(plain);
    else if (plain && unsupported)
        *unsupported = true;
    else if (plain)
        um_error_set(UM_INVALID_TYPE, "a Tensor is needed, not %s", Py_TYPE(object)->tp_name);
    Py_XDECREF(plain);
    return tensor;
}

um_tensor *to_tensor(PyObject *object)
{
    return to_operand(object, NULL);
}

void *frame_space(Py_ssize_t bytes)
{
    um_meta meta = {UM_UINT8, .shape = {1, {bytes}}};
    um_tensor *space = um_framed(um_tensor_new(&um_cpu, &meta));
    return space ? um_data(space) : NULL;
}

bool new_tensor_list(Py_ssize_t count, tensor_list *list)
{
    list->count = (int)count;
    return (list->at = frame_space(count * (Py_ssize_t)sizeof(um_tensor *))) != NULL;
}

/* PyArg_ParseTuple wants an exception from a converter that fails. */
static int converted(bool ok)
{
    if (!ok)
        raise_error();
    return ok;
}

int convert_tensor(PyObject *object, void *tensor)
{
    return converted((*(um_tensor **)tensor = to_tensor(object)));
}

int convert_tensors(PyObject *object, void *result)
{
    tensor_list *list = result;
    PyObject *items = PySequence_Tuple(object);
    bool ok = items && new_tensor_list(PyTuple_GET_SIZE(items), list);
    for (int i = 0; ok && i < list->count; i++) {
        PyObject *item = PyTuple_GET_ITEM(items, i);
        list->at[i] = item == Py_None ? NULL : to_tensor(item);
        ok = item == Py_None || list->at[i];
    }
    Py_XDECREF(items);
    return converted(ok);
}

bool to_dtype(PyObject *object, um_dtype *dtype)
{
    for (int i = 0; i < UM_DTYPE_COUNT; i++) {
        *dtype = (um_dtype)i;
        if (PyTuple_GET_ITEM(package.dtypes, i) == object)
            return true;
    }
    return refuse_class("a dtype", object);
}

int convert_dtype(PyObject *object, void *dtype)
{
    return converted(to_dtype(object, dtype));
}

bool to_integer(PyObject *object, int64_t *value)
{
    if (!PyIndex_Check(object))
        return refuse_class("an integer", object);
    PyObject *integer = PyNumber_Index(object);
    if (!integer)
        return false;
    int overflow;
    *value = PyLong_AsLongLongAndOverflow(integer, &overflow);
    PyObject *text = overflow ? PyObject_Str(integer) : NULL;
    if (text)
        um_error_set(UM_INVALID_ARGUMENT, "%.40s overflows 64 bits", PyUnicode_AsUTF8(text));
    Py_XDECREF(text);
    Py_DECREF(integer);
    return !overflow;
}

int convert_ints(PyObject *object, void *result)
{
    PyObject *items = PySequence_Tuple(object);
    Py_ssize_t count = items ? PyTuple_GET_SIZE(items) : 0;
    int64_t *at = items ? frame_space(count * (Py_ssize_t)sizeof *at) : NULL;
    bool ok = at != NULL;
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = to_integer(PyTuple_GET_ITEM(items, i), &at[i]);
    Py_XDECREF(items);
    *(um_ints *)result = (um_ints){at, count};
    return converted(ok);
}

/* Paddle's tensor records, to and from bytes. */
#include "python/binding.h"

static bool to_record(PyObject *pair, um_record *record)
{
    PyObject *like;
    if (!PyArg_Parse(pair, "(zO)", &record->name, &like))
        return false;
    record->like = like == Py_None ? NULL : to_tensor(like);
    return like == Py_None || record->like;
}

static PyObject *records_read(PyObject *args)
{
    Py_buffer file;
    const char *source;
    PyObject *pairs;
    if (!PyArg_ParseTuple(args, "y*sO!", &file, &source, &PyTuple_Type, &pairs))
        return NULL;
    tensor_list found;
    um_record *expected = NULL;
    bool ok = new_tensor_list(PyTuple_GET_SIZE(pairs), &found) &&
              (expected = frame_space(found.count * (Py_ssize_t)sizeof *expected));
    for (int i = 0; ok && i < found.count; i++)
        ok = to_record(PyTuple_GET_ITEM(pairs, i), &expected[i]);
    ok = ok && um_records_read((um_bytes){file.buf, (size_t)file.len}, source, expected,
                               found.count, found.at);
    PyBuffer_Release(&file);
    return ok ? wrap_list(found.at, found.count) : NULL;
}

static PyObject *record_bytes(PyObject *args)
{
    um_tensor *tensor;
    size_t size =
        PyArg_ParseTuple(args, "O&", convert_tensor, &tensor) ? um_record_size(tensor) : 0;
    PyObject *bytes = size ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size) : NULL;
    if (bytes && !um_record_write(tensor, PyBytes_AS_STRING(bytes), size))
        Py_CLEAR(bytes);
    return bytes;
}

static PyObject *record_check_name(PyObject *args)
{
    const char *name;
    return none_if(PyArg_ParseTuple(args, "s", &name) && um_record_check_name(name));
}

#define FUNCTIONS(F) \
    F(records_read) \
    F(record_bytes) \
    F(record_check_name)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef record_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

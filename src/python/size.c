/* The Size type: a list of dims that also serves code which expects a tuple. */
#include "python/binding.h"

static PyTypeObject size_type;

static PyObject *empty_size(void)
{
    return PyType_GenericAlloc(&size_type, 0);
}

/* Appends a sequence's items. A failure releases `size`. */
static PyObject *extended(PyObject *size, PyObject *items)
{
    if (size && (!items || PyList_SetSlice(size, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, items) < 0))
        Py_CLEAR(size);
    return size;
}

PyObject *wrap_size(um_ints dims)
{
    PyObject *size = empty_size();
    for (int i = 0; size && i < dims.count; i++) {
        PyObject *dim = PyLong_FromLongLong(dims.at[i]);
        if (!dim || PyList_Append(size, dim) < 0)
            Py_CLEAR(size);
        Py_XDECREF(dim);
    }
    return size;
}

static PyObject *compare(PyObject *self, PyObject *other, int relation)
{
    if (!PyTuple_Check(other))
        return PyList_Type.tp_richcompare(self, other, relation);
    PyObject *tuple = PyList_AsTuple(self);
    PyObject *result = tuple ? PyObject_RichCompare(tuple, other, relation) : NULL;
    Py_XDECREF(tuple);
    return result;
}

/* A plain list on the left is left to itself, or `list += size` would not act in place. */
static PyObject *join(PyObject *left, PyObject *right)
{
    bool joins = PyObject_TypeCheck(left, &size_type) ? PyList_Check(right) || PyTuple_Check(right)
                                                      : PyTuple_Check(left);
    if (!joins)
        Py_RETURN_NOTIMPLEMENTED;
    return extended(extended(empty_size(), left), right);
}

static PyObject *subscript(PyObject *self, PyObject *index)
{
    PyObject *found = PyList_Type.tp_as_mapping->mp_subscript(self, index);
    if (!found || !PySlice_Check(index))
        return found;
    PyObject *size = extended(empty_size(), found);
    Py_DECREF(found);
    return size;
}

static PyObject *as_plain_text(PyObject *self, PyObject *format_spec)
{
    (void)format_spec;
    return PyList_Type.tp_repr(self);
}

static PyObject *represent(PyObject *self)
{
    PyObject *items = PyList_Type.tp_repr(self);
    PyObject *text = items ? PyUnicode_FromFormat("paddle.Size(%U)", items) : NULL;
    Py_XDECREF(items);
    return text;
}

static PyObject *numel(PyObject *self, PyObject *unused)
{
    (void)unused;
    PyObject *math = PyImport_ImportModule("math");
    PyObject *product = math ? PyObject_CallMethod(math, "prod", "(O)", self) : NULL;
    Py_XDECREF(math);
    return product;
}

static PyObject *reduce(PyObject *self, PyObject *unused)
{
    (void)unused;
    return Py_BuildValue("O(N)", &size_type, PyList_AsTuple(self));
}

/* The shape of 1.x's LoDTensor was a method. */
static PyObject *call(PyObject *self, PyObject *args, PyObject *keywords)
{
    static char *none[] = {NULL};
    return PyArg_ParseTupleAndKeywords(args, keywords, ":shape", none) ? PySequence_List(self)
                                                                       : NULL;
}

static PyMethodDef methods[] = {
    {"numel", numel, METH_NOARGS, "numel($self)\n--\n\nThe product of the dims."},
    {"__format__", as_plain_text, METH_O, "In a message it reads as a plain list."},
    {"__reduce__", reduce, METH_NOARGS, NULL},
    {0},
};

static PyNumberMethods as_number = {.nb_add = join};
static PyMappingMethods as_mapping = {.mp_subscript = subscript};

static PyTypeObject size_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "umiak.Size",
    .tp_doc = "A tensor's dims: a list that also equals a tuple, and can be added to one.",
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_richcompare = compare,
    .tp_call = call,
    .tp_repr = represent,
    .tp_as_number = &as_number,
    .tp_as_mapping = &as_mapping,
    .tp_methods = methods,
};

bool add_size_type(PyObject *module)
{
    size_type.tp_base = &PyList_Type;
    as_number.nb_inplace_add = PyList_Type.tp_as_sequence->sq_inplace_concat;
    return PyModule_AddType(module, &size_type) == 0;
}

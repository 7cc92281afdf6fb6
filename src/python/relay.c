/* Relay: stands for a Python function, and diverts the calls that are written in another style.
 * A wrapper in Python would double the time of a small op, and add a frame to each traceback. */
#include "python/binding.h"

typedef struct {
    PyObject_HEAD
    vectorcallfunc call;
    PyObject *function, *translator;
    /* The other style shows in one of these keywords, or in this type at this position. */
    PyObject *keywords, *kind;
    Py_ssize_t position;
    PyObject *dict, *weak_references;
} relay;

static PyObject *call(PyObject *object, PyObject *const *args, size_t count, PyObject *names)
{
    const relay *self = (relay *)object;
    int diverts = self->position < PyVectorcall_NARGS(count) &&
                  (PyObject *)Py_TYPE(args[self->position]) == self->kind;
    for (Py_ssize_t i = 0; names && !diverts && i < PyTuple_GET_SIZE(names); i++)
        diverts = PyDict_Contains(self->keywords, PyTuple_GET_ITEM(names, i));
    if (diverts < 0)
        return NULL;
    return PyObject_Vectorcall(diverts ? self->translator : self->function, args, count, names);
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *unused)
{
    (void)unused;
    PyObject *function, *translator, *keywords, *kind;
    unsigned char position;
    if (!PyArg_ParseTuple(args, "OOO!bO", &function, &translator, &PyDict_Type, &keywords,
                          &position, &kind))
        return NULL;
    relay *self = (relay *)type->tp_alloc(type, 0);
    if (!self)
        return NULL;
    self->call = call;
    self->position = position;
    Py_INCREF(self->function = function);
    Py_INCREF(self->translator = translator);
    Py_INCREF(self->keywords = keywords);
    Py_INCREF(self->kind = kind);
    return (PyObject *)self;
}

static void destroy(PyObject *object)
{
    relay *self = (relay *)object;
    if (self->weak_references)
        PyObject_ClearWeakRefs(object);
    Py_DECREF(self->function);
    Py_DECREF(self->translator);
    Py_DECREF(self->keywords);
    Py_DECREF(self->kind);
    Py_XDECREF(self->dict);
    Py_TYPE(object)->tp_free(object);
}

static PyObject *bind(PyObject *self, PyObject *instance, PyObject *owner)
{
    (void)owner;
    if (instance && instance != Py_None)
        return PyMethod_New(self, instance);
    Py_INCREF(self);
    return self;
}

/* What it lacks is the function's, `__class__` too, so that `inspect` takes it for one. */
static PyObject *get_attribute(PyObject *self, PyObject *name)
{
    if (PyUnicode_CompareWithASCIIString(name, "__class__") != 0) {
        PyObject *value = PyObject_GenericGetAttr(self, name);
        if (value || !PyErr_ExceptionMatches(PyExc_AttributeError))
            return value;
        PyErr_Clear();
    }
    return PyObject_GetAttr(((relay *)self)->function, name);
}

static PyObject *represent(PyObject *self)
{
    return PyObject_Repr(((relay *)self)->function);
}

static PyObject *pickle_by_name(PyObject *self, PyObject *unused)
{
    (void)unused;
    return PyObject_GetAttrString(self, "__qualname__");
}

static PyMethodDef methods[] = {{"__reduce__", pickle_by_name, METH_NOARGS, NULL}, {0}};
static PyGetSetDef properties[] = {{"__dict__", PyObject_GenericGetDict, .doc = NULL}, {0}};

static PyTypeObject relay_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "umiak._C.Relay",
    .tp_basicsize = sizeof(relay),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR,
    .tp_vectorcall_offset = offsetof(relay, call),
    .tp_dictoffset = offsetof(relay, dict),
    .tp_weaklistoffset = offsetof(relay, weak_references),
    .tp_new = create,
    .tp_dealloc = destroy,
    .tp_call = PyVectorcall_Call,
    .tp_descr_get = bind,
    .tp_getattro = get_attribute,
    .tp_repr = represent,
    .tp_methods = methods,
    .tp_getset = properties,
};

bool add_relay_type(PyObject *module)
{
    return PyModule_AddType(module, &relay_type) == 0;
}

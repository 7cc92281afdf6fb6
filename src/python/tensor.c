/* The Tensor type. The package adds its methods. */
#include "python/binding.h"

#include <structmember.h>

#include "core/placement.h"
#include "core/program.h"
#include "gpu/cuda.h"
#include "python/dlpack.h"

PyTypeObject *tensor_type;

static um_tensor *own(PyObject *self)
{
    return ((tensor_object *)self)->tensor;
}

/* x on a device, which counts as the user's choice from then on. */
static um_tensor *settled(um_tensor *x, const um_device *device)
{
    if (x && device != um_device_of(x))
        x = um_to_device(x, device);
    if (x && um_roams(x) && !x->is.storage->pinned)
        x->is.storage->roams = false;
    return x;
}

/* Tensor(data) takes another Tensor's place, or copies an array. A list gives float32. */
static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"value", NULL};
    um_frame frame = um_frame_open();
    PyObject *value = NULL;
    um_tensor *tensor = NULL;
    if (PyArg_ParseTupleAndKeywords(args, keywords, "|O:Tensor", names, &value))
        tensor = value ? to_tensor(value) : um_from_data(UM_FLOAT32, UM_INTS(0), NULL);
    if (tensor && value && (PyList_Check(value) || PyTuple_Check(value)))
        tensor = um_as(tensor, UM_FLOAT32);
    else if (tensor && tensor->is.weak)
        tensor = um_detach(tensor);
    if (value && !is_tensor(value))
        tensor = settled(tensor, um_get_device());
    tensor_object *self = tensor ? (tensor_object *)type->tp_alloc(type, 0) : NULL;
    if (self)
        self->tensor = um_hold(tensor);
    return finish(frame, (PyObject *)self);
}

/* A hook often refers to its own tensor. That cycle is garbage if only the tensor leads to it. */
static int traverse(PyObject *self, visitproc visit, void *arg)
{
    const um_tensor *t = own(self);
    const um_node *node = t && um_refs_unique(&t->object.refs) ? t->is.node : NULL;
    if (node && um_refs_unique(&node->object.refs))
        for (const um_hook *hook = node->hooks; hook; hook = hook->next)
            if (hook->closure)
                Py_VISIT(function_of(hook->closure->callback));
    Py_VISIT(Py_TYPE(self));
    Py_VISIT(((tensor_object *)self)->dict);
    return 0;
}

static int clear(PyObject *self)
{
    Py_CLEAR(((tensor_object *)self)->dict);
    return 0;
}

static void destroy(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_GC_UnTrack(self);
    if (((tensor_object *)self)->weak_references)
        PyObject_ClearWeakRefs(self);
    clear(self);
    um_drop(own(self));
    type->tp_free(self);
    Py_DECREF(type);
}

static PyObject *get_attribute(PyObject *self, PyObject *name)
{
    PyObject *value = PyObject_GenericGetAttr(self, name);
    if (value || !PyErr_ExceptionMatches(PyExc_AttributeError))
        return value;
    if (_PyType_Lookup(Py_TYPE(self), name))
        return NULL; /* the error is a property's own */
    return PyErr_Format(PyExc_AttributeError, "umiak lacks 'paddle.Tensor.%U'", name);
}

/* Defines a getter, or a method without arguments, of the tensor t. */
#define QUERY(name, Unused, result) \
    static PyObject *name(PyObject *self, __typeof__(Unused) *unused) \
    { \
        (void)unused; \
        um_frame frame = um_frame_open(); \
        um_tensor *t = own(self); \
        return finish(frame, result); \
    }

static PyObject *dtype_object(um_dtype dtype)
{
    PyObject *object = PyTuple_GET_ITEM(package.dtypes, dtype);
    Py_INCREF(object);
    return object;
}

static PyObject *stored_grad(um_tensor *t)
{
    return um_has_grad(t) ? wrap(um_grad_of(t)) : none_if(true);
}

static PyObject *lod_offsets(const um_tensor *t)
{
    PyObject *levels = PyList_New(0);
    for (int i = 0; levels && i < um_lod_levels(t); i++) {
        PyObject *level = wrap_ints(um_lod_offsets(t, i));
        if (!level || PyList_Append(levels, level) < 0)
            Py_CLEAR(levels);
        Py_XDECREF(level);
    }
    return levels;
}

static PyObject *only_element(um_tensor *t)
{
    um_scalar value;
    if (!(t = um_to_dense(t)) || !um_scalar_of(t, &value))
        return NULL;
    switch (um_kind_of(t->dtype)) {
    case UM_KIND_BOOL:
        return PyBool_FromLong(value.integer != 0);
    case UM_KIND_INTEGER:
        return PyLong_FromLongLong(value.integer);
    case UM_KIND_REAL:
        return PyFloat_FromDouble(value.real);
    default:
        return PyComplex_FromDoubles(value.real, value.imag);
    }
}

static PyObject *place_name(const um_tensor *t)
{
    bool is_pinned = t->is.storage && t->is.storage->pinned;
    return PyUnicode_FromString(is_pinned ? "gpu_pinned" : um_device_of(t)->name);
}

static PyObject *mark_pinned(um_tensor *t)
{
    if (t->is.storage && um_device_of(t) == &um_cpu)
        um_let_roam(t)->is.storage->pinned = true;
    Py_RETURN_NONE;
}

QUERY(get_place_name, void, place_name(t))
QUERY(pin, PyObject, mark_pinned(t))
QUERY(roam, PyObject, none_if(um_let_roam(t)))
QUERY(stay, PyObject, none_if(settled(t, um_device_of(t))))
QUERY(get_shape, void, wrap_size(um_shape_of(t)))
QUERY(get_strides, void, wrap_ints(um_strides_of(t)))
QUERY(get_ndim, void, PyLong_FromLong(t->shape.rank))
QUERY(get_size, void, PyLong_FromLongLong(t->numel))
QUERY(get_dtype, void, dtype_object(t->dtype))
QUERY(get_lod_level, void, PyLong_FromLong(um_lod_levels(t)))
QUERY(get_stop_gradient, void, PyBool_FromLong(!um_requires_grad(t)))
QUERY(get_is_leaf, void, PyBool_FromLong(!um_requires_grad(t) || um_is_leaf(t)))
QUERY(get_grad, void, stored_grad(t))
QUERY(get_value_index, void, t->is.program ? PyLong_FromLong(t->is.index) : none_if(true))
QUERY(get_version, void, PyLong_FromUnsignedLongLong(t->is.storage ? t->is.storage->version : 0))
QUERY(get_offset, void, PyLong_FromLongLong(t->layout.offset *um_itemsize(t->dtype)))
QUERY(get_maker, void, um_is_leaf(t) ? none_if(true) : PyUnicode_FromString(t->is.node->op->name))
QUERY(lod, PyObject, lod_offsets(t))
QUERY(item, PyObject, only_element(t))
QUERY(detach, PyObject, wrap(um_detach(t)))
QUERY(contiguous, PyObject, wrap(um_contiguous(t)))
QUERY(to_dense, PyObject, wrap(um_to_dense(t)))
QUERY(retain_grads, PyObject, none_if(um_retain_grad(t)))
QUERY(is_contiguous, PyObject, PyBool_FromLong(um_is_contiguous(t)))
QUERY(is_selected_rows, PyObject, PyBool_FromLong(t->is.rows != NULL))
/* OpenCL has no addresses, so there it only tells tensors' memories apart. */
static void *address_of(const um_tensor *t)
{
    return !t->is.storage ? NULL : um_device_of(t) == &um_cpu ? um_data(t) : um_cuda_address(t);
}

QUERY(data_ptr, PyObject, PyLong_FromVoidPtr(address_of(t)))

static int set_stop_gradient(PyObject *self, PyObject *value, void *unused)
{
    (void)unused;
    int stops = value ? PyObject_IsTrue(value) : 1;
    return finish_status(um_frame_open(), stops >= 0 && um_set_requires_grad(own(self), !stops));
}

static int set_grad(PyObject *self, PyObject *value, void *unused)
{
    (void)unused;
    um_frame frame = um_frame_open();
    if (value && value != Py_None)
        return finish_status(frame, um_set_grad(to_tensor(self), to_tensor(value)));
    um_clear_grad(own(self), false);
    return 0;
}

static PyObject *clear_gradient(PyObject *self, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"set_to_zero", NULL};
    int to_zero = true;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|p", names, &to_zero))
        return NULL;
    um_clear_grad(own(self), to_zero);
    Py_RETURN_NONE;
}

static PyObject *backward(PyObject *self, PyObject *args, PyObject *keywords)
{
    static char *names[] = {"grad_tensor", "retain_graph", NULL};
    PyObject *given = Py_None;
    int retains = false;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "|Op", names, &given, &retains))
        return NULL;
    um_frame frame = um_frame_open();
    um_tensor *seed = NULL;
    bool ok = (given == Py_None || (seed = to_tensor(given))) &&
              um_backward(to_tensor(self), seed, retains ? UM_RETAIN_GRAPH : 0);
    return finish(frame, none_if(ok));
}

static PyObject *read_into(PyObject *self, PyObject *target)
{
    Py_buffer buffer;
    if (PyObject_GetBuffer(target, &buffer, PyBUF_WRITABLE | PyBUF_C_CONTIGUOUS) < 0)
        return NULL;
    um_frame frame = um_frame_open();
    bool ok = um_read(to_tensor(self), buffer.buf, (size_t)buffer.len);
    PyBuffer_Release(&buffer);
    return finish(frame, none_if(ok));
}

static PyObject *write_over(PyObject *self, PyObject *value)
{
    um_frame frame = um_frame_open();
    return finish(frame, none_if(um_copy_(to_tensor(self), to_tensor(value))));
}

static PyObject *become(PyObject *self, PyObject *other)
{
    um_frame frame = um_frame_open();
    um_tensor *tensor = to_tensor(other), *t = own(self);
    bool rebinds = tensor && t->is.program && t->is.program == tensor->is.program &&
                   t->is.program->open.count > 0 && um_value_of(t)->kind != UM_VALUE_VARIABLE;
    if (tensor && !rebinds)
        UM_REPLACE(((tensor_object *)self)->tensor, um_hold(tensor));
    return finish(frame, none_if(tensor && (!rebinds || um_program_assign(t, tensor))));
}

static PyObject *settle_on(PyObject *self, PyObject *name)
{
    um_frame frame = um_frame_open();
    const char *text = name == Py_None ? NULL : PyUnicode_AsUTF8(name);
    const um_device *device = name == Py_None ? um_get_device() : um_device_open(text);
    um_tensor *tensor = device ? settled(own(self), device) : NULL;
    if (tensor != own(self))
        return finish(frame, wrap(tensor));
    Py_INCREF(self);
    return finish(frame, self);
}

static PyObject *export_capsule(PyObject *self, PyObject *versioned)
{
    um_frame frame = um_frame_open();
    return finish(frame, to_dlpack(own(self), versioned == Py_True));
}

static PyGetSetDef properties[] = {
    {"shape", get_shape, .doc = "The dims, as a Size. In a program an unknown one is -1."},
    {"strides", get_strides, .doc = "The step of each axis, in elements."},
    {"offset", get_offset, .doc = "Where its first element is in its storage, in bytes."},
    {"ndim", get_ndim, .doc = "The number of dims."},
    {"_size", get_size, .doc = "The number of elements."},
    {"dtype", get_dtype, .doc = "The type of the elements."},
    {"lod_level", get_lod_level, .doc = "How many levels of sequences it has; 0 if it is dense."},
    {"stop_gradient", get_stop_gradient, set_stop_gradient,
     .doc = "Whether no gradient reaches it."},
    {"is_leaf", get_is_leaf, .doc = "Whether no recorded op made it."},
    {"grad", get_grad, set_grad, .doc = "The gradient that backward() stored, or None."},
    {"inplace_version", get_version, .doc = "How often its storage has been written in place."},
    {"_place_name", get_place_name, .doc = "Its device's name, or 'gpu_pinned'."},
    {"_maker", get_maker, .doc = "The name of the recorded op that made it, or None."},
    {"_value_index", get_value_index, .doc = "Its number in its program; None if it is real."},
    {"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict, .doc = NULL},
    {0},
};

#define WITH_KEYWORDS(function) \
    (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS

static PyMethodDef methods[] = {
    {"backward", WITH_KEYWORDS(backward),
     "backward($self, grad_tensor=None, retain_graph=False)\n--\n\n"
     "Adds this tensor's gradient to each leaf behind it."},
    {"clear_gradient", WITH_KEYWORDS(clear_gradient),
     "clear_gradient($self, set_to_zero=True)\n--\n\nMakes the stored gradient zeros, or None."},
    {"retain_grads", retain_grads, METH_NOARGS, "Stores the gradient though it is not a leaf."},
    {"detach", detach, METH_NOARGS, "The same elements, with no history."},
    {"contiguous", contiguous, METH_NOARGS, "The tensor itself if it is row-major, else a copy."},
    {"is_contiguous", is_contiguous, METH_NOARGS, "Whether the elements lie in row-major order."},
    {"is_selected_rows", is_selected_rows, METH_NOARGS, "Whether it is a row-sparse gradient."},
    {"to_dense", to_dense, METH_NOARGS, "A row-sparse gradient with all its rows."},
    {"lod", lod, METH_NOARGS, "The offsets of the sequences, a list for each level."},
    {"data_ptr", data_ptr, METH_NOARGS, "The address of the first element."},
    {"_item", item, METH_NOARGS, "The only element."},
    {"_read_into", read_into, METH_O, "Copies the elements into a buffer of their size."},
    {"_write", write_over, METH_O, "Writes a value, broadcast and cast, over the elements."},
    {"_to_dlpack", export_capsule, METH_O, "A DLPack capsule, versioned or not."},
    {"_onto", settle_on, METH_O, "The tensor on a device; for None, on the chosen one."},
    {"_roam", roam, METH_NOARGS, "Lets it join operands on any device."},
    {"_stay", stay, METH_NOARGS, "Ends its roaming: it joins no operands on another device."},
    {"_pin", pin, METH_NOARGS, "Marks its host memory as set aside for a device."},
    {"_become", become, METH_O, "Makes this object stand for another tensor."},
    {0},
};

static PyMemberDef members[] = {
    {"__dictoffset__", T_PYSSIZET, offsetof(tensor_object, dict), READONLY, NULL},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(tensor_object, weak_references), READONLY, NULL},
    {0},
};

bool add_tensor_type(PyObject *module)
{
    PyType_Slot slots[40] = {
        {Py_tp_doc, "An array of one dtype, dense or ragged; in a program, a symbolic one."},
        {Py_tp_new, create},
        {Py_tp_dealloc, destroy},
        {Py_tp_traverse, traverse},
        {Py_tp_clear, clear},
        {Py_tp_getattro, get_attribute},
        {Py_tp_getset, properties},
        {Py_tp_methods, methods},
        {Py_tp_members, members},
    };
    PyType_Slot *next = slots;
    while (next->slot)
        next++;
    for (const PyType_Slot *slot = operator_slots; slot->slot; slot++)
        *next++ = *slot;
    PyType_Spec spec = {"umiak.Tensor", sizeof(tensor_object), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};
    tensor_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return tensor_type && PyModule_AddType(module, tensor_type) == 0;
}

/* One callable for each registered op, driven by its signature: op(*inputs, *attributes). */
#include "python/binding.h"

#include "core/placement.h"
#include "graph/program_ops.h"

typedef struct {
    PyObject_HEAD
    vectorcallfunc call;
    const um_op *op;
} op_object;

static PyTypeObject *op_type;

typedef struct {
    const um_op *op;
    um_tensor **in;
    int n_in;
    um_attr attr[UM_MAX_ATTRS];
    UM_LIST(um_late) late;
    um_tensor *few_inputs[8];
    int64_t few_items[UM_MAX_ATTRS][UM_MAX_RANK];
} arguments;

static bool defer(arguments *a, int attr, int item, PyObject *tensor, bool is_expected)
{
    um_tensor *source = to_tensor(tensor);
    return source && UM_PUSH(a->late, (um_late){attr, item, source, is_expected});
}

static bool read_item(arguments *a, int attr, int item, PyObject *object, int64_t *value)
{
    *value = 0;
    if (is_tensor(object))
        return defer(a, attr, item, object, false);
    return to_integer(object, value) &&
           (!is_loop_dim(object) || defer(a, attr, item, object, true));
}

/* None is an empty list, and one integer a list of one. Items may be tensors. */
static bool read_list(arguments *a, int attr, PyObject *object)
{
    bool is_single = is_tensor(object) ? ((tensor_object *)object)->tensor->shape.rank == 0
                                       : !PySequence_Check(object);
    PyObject *items = object == Py_None ? PyTuple_New(0)
                      : is_single       ? PyTuple_Pack(1, object)
                                        : PySequence_Tuple(object);
    if (!items)
        return false;
    Py_ssize_t count = PyTuple_GET_SIZE(items);
    int64_t *at =
        count <= UM_MAX_RANK ? a->few_items[attr] : frame_space(count * (Py_ssize_t)sizeof *at);
    bool ok = at != NULL;
    for (int i = 0; ok && i < count; i++)
        ok = read_item(a, attr, i, PyTuple_GET_ITEM(items, i), &at[i]);
    Py_DECREF(items);
    a->attr[attr].ints = (um_ints){at, count};
    return ok;
}

static bool read_attr(arguments *a, int index, PyObject *object)
{
    um_attr *attr = &a->attr[index];
    switch (a->op->attrs[index].kind) {
    case UM_ATTR_INTEGER:
        return read_item(a, index, -1, object, &attr->integer);
    case UM_ATTR_BOOL:
        return (attr->integer = PyObject_IsTrue(object)) >= 0;
    case UM_ATTR_REAL:
        if (is_tensor(object))
            return defer(a, index, -1, object, false);
        attr->real = PyFloat_AsDouble(object);
        return attr->real != -1 || !PyErr_Occurred();
    case UM_ATTR_DTYPE:
        return to_dtype(object, &attr->dtype);
    case UM_ATTR_INTS:
        return read_list(a, index, object);
    default:
        attr->op = Py_TYPE(object) == op_type ? ((op_object *)object)->op : NULL;
        return attr->op || object == Py_None ||
               um_fail(UM_INVALID_TYPE, "an op is needed, not %s", Py_TYPE(object)->tp_name);
    }
}

static bool read_arguments(arguments *a, PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    a->op = ((op_object *)self)->op;
    memset(&a->late, 0, sizeof a->late);
    int n_attrs = um_attr_count(a->op);
    a->n_in = (int)count - n_attrs;
    a->in = a->n_in <= UM_COUNT(a->few_inputs)
                ? a->few_inputs
                : frame_space(a->n_in * (Py_ssize_t)sizeof(um_tensor *));
    bool ok =
        a->in && (a->n_in >= 0 || um_fail(UM_INVALID_TYPE, "it takes %d attributes", n_attrs));
    for (int i = 0; ok && i < a->n_in; i++)
        ok = (a->in[i] = to_tensor(args[i])) != NULL;
    for (int i = 0; ok && i < n_attrs; i++)
        if (!(ok = read_attr(a, i, args[a->n_in + i])))
            um_error_prefix(a->op->attrs[i].name);
    if (!ok)
        um_error_prefix(a->op->name);
    return ok;
}

/* None, a Tensor, or a list for an op that can have several outputs. */
static PyObject *run(const arguments *a)
{
    int count = um_op_outputs(a->op, a->attr);
    UM_SCRATCH(um_tensor *, outputs, count);
    PyObject *result = NULL;
    if (outputs &&
        um_apply_late(a->op, a->in, a->n_in, a->attr, a->late.at, a->late.count, outputs)) {
        if (count == 1 && (a->n_in == 0 || a->op->creates || (a->n_in == 1 && a->in[0]->is.weak)))
            um_let_roam(outputs[0]); /* until the package hands it to the user */
        result = a->op->extra_outputs ? wrap_list(outputs, count)
                 : count              ? wrap(outputs[0])
                                      : none_if(true);
        for (int i = 0; i < count; i++)
            um_drop(outputs[i]);
    }
    um_free(outputs_heap);
    return result;
}

static PyObject *call(PyObject *self, PyObject *const *args, size_t count, PyObject *keywords)
{
    if (keywords)
        return PyErr_Format(PyExc_TypeError, "an op takes no keyword arguments");
    um_frame frame = um_frame_open();
    arguments a;
    PyObject *result = read_arguments(&a, self, args, PyVectorcall_NARGS(count)) ? run(&a) : NULL;
    um_free(a.late.at);
    return finish(frame, result);
}

static PyObject *in_place(PyObject *self, PyObject *const *args, Py_ssize_t count)
{
    um_frame frame = um_frame_open();
    arguments a;
    bool ok = read_arguments(&a, self, args, count) &&
              (a.late.count == 0 || um_invalid("in place, no attribute can be a tensor")) &&
              um_apply_in_place(a.op, a.in, a.n_in, a.attr);
    um_free(a.late.at);
    if (ok)
        Py_INCREF(args[0]);
    return finish(frame, ok ? args[0] : NULL);
}

static PyObject *represent(PyObject *self)
{
    return PyUnicode_FromFormat("<op %s>", ((op_object *)self)->op->name);
}

static PyMethodDef methods[] = {
    {"in_place", (PyCFunction)(void (*)(void))in_place, METH_FASTCALL,
     "Writes the result over the first input, and returns that."},
    {0},
};

static PyTypeObject op_class = {
    PyVarObject_HEAD_INIT(NULL, 0).tp_name = "umiak._C.Op",
    .tp_basicsize = sizeof(op_object),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL,
    .tp_vectorcall_offset = offsetof(op_object, call),
    .tp_call = PyVectorcall_Call,
    .tp_repr = represent,
    .tp_methods = methods,
};

static bool add_op(PyObject *module, const um_op *op)
{
    op_object *object = PyObject_New(op_object, op_type);
    if (!object)
        return false;
    object->call = call;
    object->op = op;
    bool ok = PyObject_SetAttrString(module, op->name, (PyObject *)object) == 0;
    Py_DECREF(object);
    return ok;
}

bool add_ops(PyObject *module)
{
    op_type = &op_class;
    PyObject *ops = PyType_Ready(op_type) == 0 ? PyModule_New("umiak._C.ops") : NULL;
    bool ok = ops != NULL;
    for (int i = 0; ok && um_op_at(i); i++)
        ok = add_op(ops, um_op_at(i));
    ok = ok && PyObject_SetAttrString(module, "ops", ops) == 0;
    Py_XDECREF(ops);
    for (const um_op *const *op = um_program_ops; ok && *op; op++)
        ok = add_op(module, *op);
    return ok;
}

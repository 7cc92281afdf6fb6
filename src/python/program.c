/* Programs, scopes and Paddle's operators, as capsules and plain functions for the package. */
#include "python/binding.h"

#include "graph/array.h"
#include "graph/scope.h"

static const char program_tag[] = "umiak.program", scope_tag[] = "umiak.scope";

static void release_program(PyObject *capsule)
{
    um_program_release(PyCapsule_GetPointer(capsule, program_tag));
}

static void release_scope(PyObject *capsule)
{
    um_scope_free(PyCapsule_GetPointer(capsule, scope_tag));
}

static PyObject *wrap_program(um_program *program)
{
    PyObject *capsule = program ? PyCapsule_New(program, program_tag, release_program) : NULL;
    if (!capsule)
        um_program_release(program);
    return capsule;
}

static PyObject *wrap_scope(um_scope *scope)
{
    PyObject *capsule = scope ? PyCapsule_New(scope, scope_tag, release_scope) : NULL;
    if (!capsule)
        um_scope_free(scope);
    return capsule;
}

int convert_program(PyObject *capsule, void *program)
{
    return (*(void **)program = PyCapsule_GetPointer(capsule, program_tag)) != NULL;
}

int convert_scope(PyObject *capsule, void *scope)
{
    return (*(void **)scope = PyCapsule_GetPointer(capsule, scope_tag)) != NULL;
}

static PyObject *program_new(PyObject *args)
{
    return PyArg_ParseTuple(args, "") ? wrap_program(um_program_new()) : NULL;
}

static PyObject *program_clone(PyObject *args)
{
    um_program *program;
    int for_test;
    return PyArg_ParseTuple(args, "O&p", convert_program, &program, &for_test)
               ? wrap_program(um_program_clone(program, for_test))
               : NULL;
}

static PyObject *program_of(PyObject *args)
{
    um_tensor *tensor;
    if (!PyArg_ParseTuple(args, "O&", convert_tensor, &tensor))
        return NULL;
    return tensor->is.program ? wrap_program(um_hold(tensor->is.program)) : none_if(true);
}

static PyObject *program_address(PyObject *args)
{
    um_program *program;
    return PyArg_ParseTuple(args, "O&", convert_program, &program) ? PyLong_FromVoidPtr(program)
                                                                   : NULL;
}

/* The thread holds the program for as long as it builds it. */
static PyObject *program_build(PyObject *args)
{
    um_program *program = NULL;
    if (!PyArg_ParseTuple(args, "|O&", convert_program, &program))
        return NULL;
    um_program_release(um_program_build(um_hold(program)));
    Py_RETURN_NONE;
}

/* A LoD depth of -1 declares a variable of the scope. */
static PyObject *program_declare(PyObject *args)
{
    um_program *program;
    const char *name;
    um_dtype dtype;
    um_ints shape;
    int levels;
    if (!PyArg_ParseTuple(args, "O&sO&O&i", convert_program, &program, &name, convert_dtype, &dtype,
                          convert_ints, &shape, &levels))
        return NULL;
    return wrap(levels == -1 ? um_program_variable(program, name, dtype, shape)
                             : um_program_input(program, name, dtype, shape, levels));
}

static PyObject *scope_new(PyObject *args)
{
    return PyArg_ParseTuple(args, "") ? wrap_scope(um_scope_new()) : NULL;
}

static PyObject *scope_set(PyObject *args)
{
    um_scope *scope;
    const char *name;
    um_tensor *tensor;
    return none_if(
        PyArg_ParseTuple(args, "O&sO&", convert_scope, &scope, &name, convert_tensor, &tensor) &&
        um_scope_set(scope, name, tensor));
}

static PyObject *scope_find(PyObject *args)
{
    um_scope *scope;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&s", convert_scope, &scope, &name))
        return NULL;
    um_tensor *tensor = um_scope_find(scope, name);
    return tensor ? wrap(tensor) : none_if(true);
}

static PyObject *array_type;

/* Sets what a fetched tensor array is made with, from a list that has None for each gap. */
static PyObject *use_array_type(PyObject *args)
{
    PyObject *type;
    if (!PyArg_ParseTuple(args, "O", &type))
        return NULL;
    Py_INCREF(type);
    Py_XSETREF(array_type, type);
    Py_RETURN_NONE;
}

static PyObject *wrap_fetched(tensor_list results)
{
    PyObject *list = wrap_list(results.at, results.count);
    for (int i = 0; list && array_type && i < results.count; i++) {
        um_items items;
        if (!um_is_array(results.at[i]) || !um_array_items(results.at[i], true, &items))
            continue;
        PyObject *array = PyObject_CallFunction(array_type, "N", wrap_list(items.at, items.count));
        if (!array || PyList_SetItem(list, i, array) < 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *run(PyObject *args)
{
    um_program *program;
    um_scope *feeds, *scope;
    tensor_list fetches, results;
    int is_recorded = false;
    bool ok = PyArg_ParseTuple(args, "O&O&O&O&|p", convert_program, &program, convert_scope, &feeds,
                               convert_scope, &scope, convert_tensors, &fetches, &is_recorded) &&
              new_tensor_list(fetches.count, &results) &&
              (is_recorded ? um_run_recorded : um_run)(program, feeds, scope, fetches.at,
                                                       fetches.count, results.at);
    return ok ? wrap_fetched(results) : NULL;
}

/* A list is of integers until one of its items is not. */
static bool read_paddle_list(PyObject *value, um_paddle_attr *attr)
{
    PyObject *items = PySequence_Tuple(value);
    if (!items)
        return false;
    Py_ssize_t count = PyTuple_GET_SIZE(items), whole = 0;
    while (whole < count && PyIndex_Check(PyTuple_GET_ITEM(items, whole)))
        whole++;
    bool ok;
    if (whole == count) {
        attr->kind = UM_PADDLE_INTS;
        ok = convert_ints(items, &attr->ints);
    } else {
        double *at = frame_space(count * (Py_ssize_t)sizeof *at);
        attr->kind = UM_PADDLE_REALS;
        attr->reals = (um_reals){at, count};
        ok = at != NULL;
        for (Py_ssize_t i = 0; ok && i < count; i++) {
            at[i] = PyFloat_AsDouble(PyTuple_GET_ITEM(items, i));
            ok = !PyErr_Occurred();
        }
    }
    Py_DECREF(items);
    return ok;
}

static bool read_paddle_attr(PyObject *pair, um_paddle_attr *attr)
{
    PyObject *value;
    if (!PyArg_ParseTuple(pair, "sO", &attr->name, &value))
        return false;
    if (PyUnicode_Check(value)) {
        attr->kind = UM_PADDLE_TEXT;
        return (attr->text = PyUnicode_AsUTF8(value)) != NULL;
    }
    if (PySequence_Check(value))
        return read_paddle_list(value, attr);
    attr->kind = PyIndex_Check(value) ? UM_PADDLE_INTEGER : UM_PADDLE_REAL;
    if (attr->kind == UM_PADDLE_INTEGER)
        return to_integer(value, &attr->integer);
    attr->real = PyFloat_AsDouble(value);
    return !PyErr_Occurred();
}

static PyObject *wrap_outputs(const um_paddle_tensor *outputs, int count)
{
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++) {
        PyObject *tensor = outputs[i].tensor ? wrap(outputs[i].tensor) : none_if(true);
        PyObject *pair = tensor ? Py_BuildValue("zN", outputs[i].slot, tensor) : NULL;
        if (!pair || PyList_SetItem(list, i, pair) < 0)
            Py_CLEAR(list);
    }
    return list;
}

/* (type, ((slot, tensor), ...), ((name, value), ...), (output slot or None, ...)) gives a slot and
 * a tensor, or None, for each output. */
static PyObject *paddle_apply(PyObject *args)
{
    um_paddle_op op;
    PyObject *inputs, *attrs, *slots;
    if (!PyArg_ParseTuple(args, "sO!O!O!", &op.type, &PyTuple_Type, &inputs, &PyTuple_Type, &attrs,
                          &PyTuple_Type, &slots))
        return NULL;
    op.n_inputs = (int)PyTuple_GET_SIZE(inputs);
    op.n_attrs = (int)PyTuple_GET_SIZE(attrs);
    um_paddle_tensor *tensors = frame_space(op.n_inputs * (Py_ssize_t)sizeof *tensors);
    um_paddle_attr *values = frame_space(op.n_attrs * (Py_ssize_t)sizeof *values);
    int n_outputs = (int)PyTuple_GET_SIZE(slots);
    um_paddle_tensor *outputs = frame_space(n_outputs * (Py_ssize_t)sizeof *outputs);
    bool ok = (op.inputs = tensors) && (op.attrs = values) && outputs;
    for (int i = 0; ok && i < op.n_inputs; i++)
        ok = PyArg_ParseTuple(PyTuple_GET_ITEM(inputs, i), "sO&", &tensors[i].slot, convert_tensor,
                              &tensors[i].tensor);
    for (int i = 0; ok && i < op.n_attrs; i++)
        ok = read_paddle_attr(PyTuple_GET_ITEM(attrs, i), &values[i]);
    for (int i = 0; ok && i < n_outputs; i++)
        ok = PyArg_Parse(PyTuple_GET_ITEM(slots, i), "z", &outputs[i].slot);
    return ok && um_paddle_apply_into(&op, outputs, n_outputs) ? wrap_outputs(outputs, n_outputs)
                                                               : NULL;
}

static PyObject *paddle_types(PyObject *args)
{
    return PyArg_ParseTuple(args, "") ? wrap_names(um_paddle_type_at) : NULL;
}

#define FUNCTIONS(F) \
    F(program_new) \
    F(program_clone) \
    F(program_of) \
    F(program_address) \
    F(program_build) \
    F(program_declare) \
    F(scope_new) \
    F(scope_set) \
    F(scope_find) \
    F(use_array_type) \
    F(run) \
    F(paddle_apply) \
    F(paddle_types)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef program_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

/* Conditionals, loops and calls of Python in programs. */
#include "python/binding.h"

#include "core/view.h"
#include "graph/control.h"

static PyObject *cond_begin(PyObject *args)
{
    um_program *program;
    um_tensor *predicate;
    return none_if(
        PyArg_ParseTuple(args, "O&O&", convert_program, &program, convert_tensor, &predicate) &&
        um_cond_begin(program, predicate));
}

static PyObject *cond_else(PyObject *args)
{
    um_program *program;
    tensor_list results;
    return none_if(
        PyArg_ParseTuple(args, "O&O&", convert_program, &program, convert_tensors, &results) &&
        um_cond_else(program, results.at, results.count));
}

static PyObject *cond_end(PyObject *args)
{
    um_program *program;
    tensor_list results, outputs;
    bool ok =
        PyArg_ParseTuple(args, "O&O&", convert_program, &program, convert_tensors, &results) &&
        new_tensor_list(results.count, &outputs) &&
        um_cond_end(program, results.at, results.count, outputs.at);
    return ok ? wrap_list(outputs.at, outputs.count) : NULL;
}

static PyObject *cond_abandon(PyObject *args)
{
    um_program *program;
    if (!PyArg_ParseTuple(args, "O&", convert_program, &program))
        return NULL;
    um_cond_abandon(program);
    Py_RETURN_NONE;
}

/* Each shape is a list of dims. */
static PyObject *loop_begin(PyObject *args)
{
    um_program *program;
    tensor_list initial, variables;
    PyObject *dims;
    if (!PyArg_ParseTuple(args, "O&O&O!", convert_program, &program, convert_tensors, &initial,
                          &PyTuple_Type, &dims))
        return NULL;
    um_ints *shapes = frame_space(initial.count * (Py_ssize_t)sizeof *shapes);
    bool ok = shapes && new_tensor_list(initial.count, &variables);
    for (int i = 0; ok && i < initial.count; i++) {
        PyObject *shape = PyTuple_GetItem(dims, i);
        ok = shape && convert_ints(shape, &shapes[i]);
    }
    return ok && um_loop_begin(program, initial.at, shapes, initial.count, variables.at)
               ? wrap_list(variables.at, variables.count)
               : NULL;
}

static PyObject *loop_while(PyObject *args)
{
    um_program *program;
    um_tensor *predicate;
    return none_if(
        PyArg_ParseTuple(args, "O&O&", convert_program, &program, convert_tensor, &predicate) &&
        um_loop_while(program, predicate));
}

static PyObject *loop_end(PyObject *args)
{
    um_program *program;
    tensor_list next;
    return none_if(
        PyArg_ParseTuple(args, "O&O&", convert_program, &program, convert_tensors, &next) &&
        um_loop_end(program, next.at, next.count));
}

static PyObject *loop_abandon(PyObject *args)
{
    um_program *program;
    if (!PyArg_ParseTuple(args, "O&", convert_program, &program))
        return NULL;
    um_loop_abandon(program);
    Py_RETURN_NONE;
}

/* Gives the counts of steps and of values, which loop_hoist takes. */
static PyObject *program_extent(PyObject *args)
{
    um_program *program;
    return PyArg_ParseTuple(args, "O&", convert_program, &program)
               ? Py_BuildValue("ii", program->steps.count, program->values.count)
               : NULL;
}

static PyObject *loop_hoist(PyObject *args)
{
    um_program *program;
    int steps, values;
    return none_if(PyArg_ParseTuple(args, "O&(ii)", convert_program, &program, &steps, &values) &&
                   um_loop_hoist(program, steps, values));
}

static PyObject *program_loosen(PyObject *args)
{
    um_program *program;
    return none_if(PyArg_ParseTuple(args, "O&", convert_program, &program) &&
                   um_program_loosen(program));
}

static PyObject *program_assign(PyObject *args)
{
    um_tensor *target, *value;
    return none_if(
        PyArg_ParseTuple(args, "O&O&", convert_tensor, &target, convert_tensor, &value) &&
        um_program_assign(target, value));
}

static PyObject *program_snapshot(PyObject *args)
{
    um_tensor *tensor;
    bool ok = PyArg_ParseTuple(args, "O&", convert_tensor, &tensor) && um_refresh(tensor) &&
              (tensor->is.program || um_invalid("a tensor of a program is needed"));
    return ok ? wrap(um_framed(um_snapshot(tensor))) : NULL;
}

static PyObject *program_call(PyObject *args)
{
    um_program *program;
    PyObject *function;
    tensor_list inputs, likes, outputs;
    bool ok = PyArg_ParseTuple(args, "O&OO&O&", convert_program, &program, &function,
                               convert_tensors, &inputs, convert_tensors, &likes) &&
              new_tensor_list(likes.count, &outputs) &&
              um_program_call(program, to_callback(function), inputs.at, inputs.count, likes.at,
                              likes.count, outputs.at);
    return ok ? wrap_list(outputs.at, outputs.count) : NULL;
}

#define FUNCTIONS(F) \
    F(cond_begin) \
    F(cond_else) \
    F(cond_end) \
    F(cond_abandon) \
    F(loop_begin) \
    F(loop_while) \
    F(loop_end) \
    F(loop_abandon) \
    F(loop_hoist) \
    F(program_extent) \
    F(program_loosen) \
    F(program_assign) \
    F(program_snapshot) \
    F(program_call)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef control_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

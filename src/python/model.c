/* Saved models: frozen, for a predictor, or built into a program, for an Executor. */
#include "python/binding.h"

#include "base/pool.h"
#include "core/mode.h"
#include "graph/scope.h"
#include "paddle/model.h"

static const char model_tag[] = "umiak.model";

static void close_model(PyObject *capsule)
{
    um_model_close(PyCapsule_GetPointer(capsule, model_tag));
}

static PyObject *wrap_model(um_model *model)
{
    PyObject *capsule = model ? PyCapsule_New(model, model_tag, close_model) : NULL;
    if (model && !capsule)
        um_model_close(model);
    return capsule;
}

static int convert_model(PyObject *capsule, void *model)
{
    return (*(void **)model = PyCapsule_GetPointer(capsule, model_tag)) != NULL;
}

/* None stays NULL. */
static int convert_path(PyObject *object, void *path)
{
    *(const char **)path = NULL;
    return object == Py_None || PyArg_Parse(object, "y", path);
}

/* None has no bytes, at NULL. */
static int convert_bytes(PyObject *object, void *bytes)
{
    char *at = NULL;
    Py_ssize_t size = 0;
    if (object != Py_None && PyBytes_AsStringAndSize(object, &at, &size) < 0)
        return false;
    *(um_bytes *)bytes = (um_bytes){(const void *)at, (size_t)size};
    return true;
}

/* Pairs of a name and its variable, or given a scope, its value there. */
static PyObject *by_name(const um_named_tensor *variables, int count, const um_scope *scope)
{
    PyObject *pairs = PyList_New(count);
    for (int i = 0; pairs && i < count; i++) {
        const char *name = variables[i].name;
        um_tensor *tensor = scope ? um_scope_find(scope, name) : variables[i].tensor;
        PyObject *pair = Py_BuildValue("sN", name, tensor ? wrap(tensor) : none_if(true));
        if (pair)
            PyList_SET_ITEM(pairs, i, pair);
        else
            Py_CLEAR(pairs);
    }
    return pairs;
}

#define BY_NAME(list, scope) by_name((list).at, (int)(list).count, scope)

static PyObject *model_open(PyObject *args)
{
    const char *program, *parameters;
    int as_written;
    const um_device *device;
    return PyArg_ParseTuple(args, "yO&pO&", &program, convert_path, &parameters, &as_written,
                            convert_device, &device)
               ? wrap_model(um_model_open_with(program, parameters,
                                               (um_model_options){as_written, device}))
               : NULL;
}

static PyObject *model_read(PyObject *args)
{
    um_bytes program, parameters;
    int as_written;
    const um_device *device;
    return PyArg_ParseTuple(args, "O&O&pO&", convert_bytes, &program, convert_bytes, &parameters,
                            &as_written, convert_device, &device)
               ? wrap_model(um_model_read_with(program, parameters,
                                               (um_model_options){as_written, device}))
               : NULL;
}

/* The inputs and the outputs, as they are declared. */
static PyObject *model_signature(PyObject *args)
{
    um_model *model;
    if (!PyArg_ParseTuple(args, "O&", convert_model, &model))
        return NULL;
    const um_built *built = um_model_built(model);
    PyObject *inputs = BY_NAME(built->inputs, NULL);
    return inputs ? Py_BuildValue("NN", inputs, BY_NAME(built->outputs, NULL)) : NULL;
}

/* Other threads may rebind or free a Tensor during a run, so the run gets aliases. The frame holds
 * them, so foreign memory is not handed back until the GIL is. */
static bool make_private(tensor_list tensors)
{
    for (int i = 0; i < tensors.count; i++) {
        if (!tensors.at[i] || !tensors.at[i]->is.storage)
            return um_invalid("input %d of the model must be a dense tensor with values", i);
        if (!(tensors.at[i] = um_framed(um_tensor_alias(tensors.at[i]))))
            return false;
    }
    return true;
}

/* (model, inputs, most threads). Python's other threads run meanwhile. */
static PyObject *model_run(PyObject *args)
{
    um_model *model;
    tensor_list inputs, outputs;
    int threads;
    if (!PyArg_ParseTuple(args, "O&O&i", convert_model, &model, convert_tensors, &inputs, &threads))
        return NULL;
    int needed = um_model_input_count(model);
    bool ok = (inputs.count == needed ||
               um_invalid("the model has %d inputs, but is given %d", needed, inputs.count)) &&
              make_private(inputs) && new_tensor_list(um_model_output_count(model), &outputs);
    if (!ok)
        return NULL;
    um_mode mode = um_mode_switch(UM_UNRECORDED);
    threads = um_limit_own_threads(threads);
    leave_python();
    ok = um_model_run(model, inputs.at, outputs.at);
    return_to_python();
    um_limit_own_threads(threads);
    um_mode_switch(mode);
    return ok ? wrap_list(outputs.at, outputs.count) : NULL;
}

/* Takes over the description, which is NULL after a failure. */
static um_built *build(um_description *description, um_program *program, bool is_testing)
{
    um_built *built = description ? um_build(description, program, is_testing) : NULL;
    um_drop(description);
    return built;
}

/* The inputs, outputs, weights and other results, and then the weights' values. */
static PyObject *wrap_built(const um_built *built, const um_scope *values)
{
    PyObject *parts[5] = {0};
    bool ok =
        (parts[0] = BY_NAME(built->inputs, NULL)) && (parts[1] = BY_NAME(built->outputs, NULL)) &&
        (parts[2] = BY_NAME(built->weights, NULL)) && (parts[3] = BY_NAME(built->results, NULL)) &&
        (parts[4] = BY_NAME(built->weights, values));
    PyObject *all = ok ? PyTuple_Pack(5, parts[0], parts[1], parts[2], parts[3], parts[4]) : NULL;
    for (int i = 0; i < 5; i++)
        Py_XDECREF(parts[i]);
    return all;
}

/* (program to build, is_testing, the paths of um_model_open). */
static PyObject *model_load(PyObject *args)
{
    um_program *program;
    int is_testing;
    const char *path, *parameters;
    if (!PyArg_ParseTuple(args, "O&pyO&", convert_program, &program, &is_testing, &path,
                          convert_path, &parameters))
        return NULL;
    um_built *built = build(um_describe_file(path), program, is_testing);
    um_scope *values = built ? um_scope_new() : NULL;
    bool ok = values && um_load_weights(built, path, parameters, values);
    PyObject *result = ok ? wrap_built(built, values) : NULL;
    um_scope_free(values);
    um_drop(built);
    return result;
}

/* The same from the files' bytes. Without those of the weights, each value is None. */
static PyObject *model_load_bytes(PyObject *args)
{
    um_program *program;
    int is_testing;
    um_bytes file, parameters;
    if (!PyArg_ParseTuple(args, "O&pO&O&", convert_program, &program, &is_testing, convert_bytes,
                          &file, convert_bytes, &parameters))
        return NULL;
    um_built *built = build(um_describe_bytes(file, "the program's bytes"), program, is_testing);
    um_scope *values = built ? um_scope_new() : NULL;
    bool ok = values &&
              (!parameters.at || um_read_weights(built, parameters, "the weights' bytes", values));
    PyObject *result = ok ? wrap_built(built, values) : NULL;
    um_scope_free(values);
    um_drop(built);
    return result;
}

#define FUNCTIONS(F) \
    F(model_open) \
    F(model_read) \
    F(model_signature) \
    F(model_run) \
    F(model_load) \
    F(model_load_bytes)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef model_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

/* A program as the bytes of Paddle's files. */
#include "python/binding.h"

#include "paddle/formats.h"
#include "paddle/save.h"

/* From a tuple of (name, tensor). */
static int convert_named(PyObject *pairs, void *result)
{
    Py_ssize_t count = PyTuple_Size(pairs);
    um_named_tensor *at = count < 0 ? NULL : frame_space(count * (Py_ssize_t)sizeof *at);
    bool ok = at != NULL;
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = PyArg_Parse(PyTuple_GET_ITEM(pairs, i), "(sO&)", &at[i].name, convert_tensor,
                         &at[i].tensor);
    *(um_named_tensors *)result = (um_named_tensors){at, (int)count};
    return ok;
}

static PyObject *written(bool (*write)(const um_description *, um_writer *),
                         const um_description *description)
{
    um_writer measure = {0};
    PyObject *bytes = write(description, &measure)
                          ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)measure.size)
                          : NULL;
    if (bytes && !write(description, &(um_writer){.at = (uint8_t *)PyBytes_AS_STRING(bytes)}))
        Py_CLEAR(bytes);
    return bytes;
}

/* Or the reason why PIR cannot express the model. */
static PyObject *as_pir(const um_description *description)
{
    PyObject *result = written(um_write_pir, description);
    if (result || um_error_status() != UM_UNIMPLEMENTED)
        return result;
    result = PyUnicode_FromString(um_error_message());
    um_error_clear();
    return result;
}

static PyObject *weights_of(const um_saved *saved)
{
    PyObject *weights = PyList_New(saved->weights.count);
    for (int i = 0; weights && i < saved->weights.count; i++) {
        um_named_tensor weight = saved->weights.at[i];
        PyObject *tensor = wrap(um_detach(weight.tensor));
        PyObject *pair = tensor ? Py_BuildValue("sN", weight.name, tensor) : NULL;
        if (!pair || PyList_SetItem(weights, i, pair) < 0)
            Py_CLEAR(weights);
    }
    return weights;
}

static PyObject *operator_types(const um_description *description)
{
    PyObject *types = PySet_New(NULL);
    for (int b = 0; b < description->blocks.count; b++) {
        const um_described_block *block = &description->blocks.at[b];
        for (int i = 0; types && i < block->ops.count; i++) {
            PyObject *type = PyUnicode_FromString(block->ops.at[i].type);
            if (!type || PySet_Add(types, type) < 0)
                Py_CLEAR(types);
            Py_XDECREF(type);
        }
    }
    return types;
}

/* (program, feeds, fetches, scope, captured, for_fluid) gives (ProgramDesc, PIR, weights, types).
 */
static PyObject *program_serialize(PyObject *args)
{
    um_save_request request;
    int for_fluid;
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&p", convert_program, &request.program, convert_named,
                          &request.feeds, convert_named, &request.fetches, convert_scope,
                          &request.scope, convert_named, &request.captured, &for_fluid))
        return NULL;
    request.for_fluid = for_fluid;
    um_saved *saved = um_describe_program(&request);
    PyObject *desc = saved ? written(um_write_program_desc, saved->description) : NULL;
    PyObject *pir = desc ? as_pir(saved->description) : NULL;
    PyObject *weights = pir ? weights_of(saved) : NULL;
    PyObject *types = weights ? operator_types(saved->description) : NULL;
    PyObject *result = types ? PyTuple_Pack(4, desc, pir, weights, types) : NULL;
    Py_XDECREF(desc);
    Py_XDECREF(pir);
    Py_XDECREF(weights);
    Py_XDECREF(types);
    um_drop(saved);
    return result;
}

/* (program, the function that checks, condition). */
static PyObject *program_assert(PyObject *args)
{
    um_program *program;
    PyObject *check;
    um_tensor *condition;
    bool ok = PyArg_ParseTuple(args, "O&OO&", convert_program, &program, &check, convert_tensor,
                               &condition) &&
              um_program_assert(program, to_callback(check), condition);
    return ok ? Py_BuildValue("") : NULL;
}

/* (program, the function that runs a model, its file, its inputs and weights, its outputs). */
static PyObject *program_call_model(PyObject *args)
{
    um_program *program;
    PyObject *function, *file;
    um_named_tensors inputs;
    tensor_list likes, outputs;
    if (!PyArg_ParseTuple(args, "O&OSO&O&", convert_program, &program, &function, &file,
                          convert_named, &inputs, convert_tensors, &likes))
        return NULL;
    um_bytes bytes = {(const uint8_t *)PyBytes_AS_STRING(file), (size_t)PyBytes_GET_SIZE(file)};
    um_description *model = um_describe_bytes(bytes, "the loaded model");
    bool ok = model && new_tensor_list(likes.count, &outputs) &&
              um_program_call_model(program, to_callback(function), model, inputs,
                                    (um_tensors){likes.at, likes.count}, outputs.at);
    um_drop(model);
    return ok ? wrap_list(outputs.at, outputs.count) : NULL;
}

#define FUNCTIONS(F) \
    F(program_serialize) \
    F(program_assert) \
    F(program_call_model)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef saving_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

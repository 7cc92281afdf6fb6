/* Gradients, hooks, custom ops and mixed precision, as plain functions for the package. */
#include "python/binding.h"

static const char hook_tag[] = "umiak.hook", policy_tag[] = "umiak.autocast";

static bool check_seeds(tensor_list targets, tensor_list seeds)
{
    return seeds.count == targets.count ||
           um_invalid("%d gradients were given for %d outputs", seeds.count, targets.count);
}

static PyObject *gradients(PyObject *args)
{
    tensor_list targets, seeds, inputs, constants, grads;
    int retains, creates;
    if (!PyArg_ParseTuple(args, "O&O&O&O&pp", convert_tensors, &targets, convert_tensors, &seeds,
                          convert_tensors, &inputs, convert_tensors, &constants, &retains,
                          &creates) ||
        !check_seeds(targets, seeds))
        return NULL;
    um_grad_query query = {
        targets.at,      seeds.at,
        targets.count,   inputs.at,
        inputs.count,    constants.at,
        constants.count, (retains ? UM_RETAIN_GRAPH : 0) | (creates ? UM_CREATE_GRAPH : 0)};
    return new_tensor_list(inputs.count, &grads) && um_gradients(&query, grads.at)
               ? wrap_list(grads.at, grads.count)
               : NULL;
}

static PyObject *backward(PyObject *args)
{
    tensor_list roots, seeds;
    int retains;
    return none_if(PyArg_ParseTuple(args, "O&O&p", convert_tensors, &roots, convert_tensors, &seeds,
                                    &retains) &&
                   check_seeds(roots, seeds) &&
                   um_backward_all(roots.at, seeds.at, roots.count, retains ? UM_RETAIN_GRAPH : 0));
}

/* Both kinds of capsule own a reference to a um_object. */
static void release_object(PyObject *capsule)
{
    um_drop(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
}

static PyObject *wrap_object(void *object, const char *tag)
{
    PyObject *capsule = object ? PyCapsule_New(object, tag, release_object) : NULL;
    if (!capsule)
        um_drop(object);
    return capsule;
}

static PyObject *hook_add(PyObject *args)
{
    um_tensor *tensor;
    PyObject *function;
    int follows_store = false;
    return PyArg_ParseTuple(args, "O&O|p", convert_tensor, &tensor, &function, &follows_store)
               ? wrap_object((follows_store ? um_hook_add_stored
                                            : um_hook_add)(tensor, to_callback(function)),
                             hook_tag)
               : NULL;
}

static PyObject *after_backward(PyObject *args)
{
    PyObject *function;
    return none_if(PyArg_ParseTuple(args, "O", &function) &&
                   um_after_backward(to_callback(function)));
}

static PyObject *hook_remove(PyObject *args)
{
    PyObject *capsule;
    um_hook *hook =
        PyArg_ParseTuple(args, "O", &capsule) ? PyCapsule_GetPointer(capsule, hook_tag) : NULL;
    return hook ? PyBool_FromLong(um_hook_remove(hook)) : NULL;
}

static PyObject *apply_custom(PyObject *args)
{
    PyObject *function;
    tensor_list inputs, results, saved, outputs;
    if (!PyArg_ParseTuple(args, "OO&O&O&", &function, convert_tensors, &inputs, convert_tensors,
                          &results, convert_tensors, &saved) ||
        !new_tensor_list(results.count, &outputs))
        return NULL;
    um_custom_op op = {to_callback(function), inputs.at,     results.at, saved.at,
                       inputs.count,          results.count, saved.count};
    return um_apply_custom(&op, outputs.at) ? wrap_list(outputs.at, outputs.count) : NULL;
}

/* The function takes a Tensor, and returns the callback that unpacks it. */
static bool pack_with_python(void *function, um_tensor *tensor, um_callback *unpack)
{
    PyObject *wrapped = wrap(tensor);
    PyObject *result = wrapped ? PyObject_CallOneArg(function, wrapped) : NULL;
    if (result)
        *unpack = to_callback(result);
    Py_XDECREF(wrapped);
    Py_XDECREF(result);
    return result != NULL;
}

/* Each of these two takes None or a setting, which the thread holds, and returns the one before. */
static PyObject *use_packer(PyObject *args)
{
    PyObject *function;
    if (!PyArg_ParseTuple(args, "O", &function))
        return NULL;
    um_packer packer = {0};
    if (function != Py_None) {
        Py_INCREF(function);
        packer = (um_packer){pack_with_python, function};
    }
    packer = um_use_packer(packer);
    return packer.pack ? packer.context : none_if(true);
}

static PyObject *autocast_use(PyObject *args)
{
    PyObject *capsule;
    um_autocast *policy = NULL;
    if (!PyArg_ParseTuple(args, "O", &capsule) ||
        (capsule != Py_None && !(policy = PyCapsule_GetPointer(capsule, policy_tag))))
        return NULL;
    policy = um_autocast_use(um_hold(policy));
    return policy ? wrap_object(policy, policy_tag) : none_if(true);
}

/* The last argument is ((op's name, rule), ...). */
static PyObject *autocast_new(PyObject *args)
{
    um_dtype half;
    int delicate, others;
    PyObject *overrides;
    if (!PyArg_ParseTuple(args, "O&iiO!", convert_dtype, &half, &delicate, &others, &PyTuple_Type,
                          &overrides))
        return NULL;
    um_autocast *policy = um_autocast_new(half, (um_cast_rule)delicate, (um_cast_rule)others);
    for (Py_ssize_t i = 0; policy && i < PyTuple_GET_SIZE(overrides); i++) {
        const char *name;
        int rule;
        if (!PyArg_ParseTuple(PyTuple_GET_ITEM(overrides, i), "si", &name, &rule) ||
            !um_autocast_override(policy, um_op_find(name), (um_cast_rule)rule))
            UM_REPLACE(policy, NULL);
    }
    return wrap_object(policy, policy_tag);
}

static PyObject *expire_grads(PyObject *args)
{
    (void)args;
    um_expire_grads();
    Py_RETURN_NONE;
}

#define FUNCTIONS(F) \
    F(expire_grads) \
    F(gradients) \
    F(backward) \
    F(hook_add) \
    F(hook_remove) \
    F(after_backward) \
    F(apply_custom) \
    F(use_packer) \
    F(autocast_use) \
    F(autocast_new)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef autograd_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

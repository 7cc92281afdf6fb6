/* Python functions as the library's callbacks. */
#include "python/binding.h"

/* An exception stays set while the library unwinds, and so reaches the caller unchanged. */
static bool call_python(void *function, um_tensor *const *inputs, int n_inputs, um_tensor **outputs,
                        int n_outputs)
{
    PyObject *arguments = wrap_list(inputs, n_inputs);
    PyObject *results = arguments ? PyObject_CallOneArg(function, arguments) : NULL;
    tensor_list list;
    bool ok = results && convert_tensors(results, &list) &&
              (list.count == n_outputs ||
               um_invalid("a function gave %d results in place of %d", list.count, n_outputs));
    for (int i = 0; ok && i < n_outputs; i++)
        outputs[i] = list.at[i];
    Py_XDECREF(arguments);
    Py_XDECREF(results);
    return ok;
}

static void release_python(void *function)
{
    Py_DECREF((PyObject *)function);
}

um_callback to_callback(PyObject *function)
{
    Py_INCREF(function);
    return (um_callback){call_python, release_python, function};
}

PyObject *function_of(um_callback callback)
{
    return callback.call == call_python ? callback.context : NULL;
}

/* The extension module umiak._C, and its functions on tensors and the runtime. */
#include "python/binding.h"

#include "base/machine.h"
#include "core/placement.h"
#include "cpu/deferred.h"
#include "python/dlpack.h"
#include "umiak/linalg.h"

package_hooks package;

static void describe_origin(char *text, size_t size)
{
    PyObject *origin = PyObject_CallNoArgs(package.origin);
    const char *utf8 = origin ? PyUnicode_AsUTF8(origin) : NULL;
    if (utf8)
        snprintf(text, size, "%s", utf8);
    else
        PyErr_Clear(); /* it only adorns a message */
    Py_XDECREF(origin);
}

static _Thread_local PyThreadState *left_behind;

void leave_python(void)
{
    left_behind = PyEval_SaveThread();
}

void return_to_python(void)
{
    PyEval_RestoreThread(left_behind);
    left_behind = NULL;
}

/* Only pure computation runs without the GIL, so Python threads cannot race on the tape. */
static void *release_gil(void)
{
    return left_behind ? NULL : PyEval_SaveThread();
}

static void take_gil(void *state)
{
    if (state)
        PyEval_RestoreThread(state);
}

static bool is_signalled_while_away(void)
{
    return_to_python();
    bool is_signalled = PyErr_CheckSignals() < 0;
    leave_python();
    return is_signalled;
}

/* Long work lets signal handlers have a turn, and other threads too if it holds the GIL. Taking
 * that back may mean a wait, so a run without it asks seldom. */
static bool interrupted(void)
{
    static _Thread_local unsigned rounds;
    static _Thread_local double next_turn;
    if (left_behind) {
        if (um_seconds() < next_turn)
            return false;
        bool is_signalled = is_signalled_while_away();
        next_turn = um_seconds() + 0.1;
        return is_signalled;
    }
    if (++rounds % 1024 == 0)
        take_gil(release_gil());
    return PyErr_CheckSignals() < 0;
}

static PyObject *connect_package(PyObject *args)
{
    package_hooks given;
    if (!PyArg_ParseTuple(args, "O!OOOO", &PyTuple_Type, &given.dtypes, &given.as_operand,
                          &given.get_item, &given.set_item, &given.origin))
        return NULL;
    if (PyTuple_GET_SIZE(given.dtypes) != UM_DTYPE_COUNT)
        return PyErr_Format(PyExc_ValueError, "there are %d dtypes", UM_DTYPE_COUNT);
    Py_INCREF(args); /* for good */
    package = given;
    um_set_origin_hook(describe_origin);
    um_set_interrupt_hook(interrupted);
    um_set_step_hook(interrupted);
    um_set_blocking_hooks(release_gil, take_gil);
    Py_RETURN_NONE;
}

static PyObject *from_buffer(PyObject *args)
{
    Py_buffer buffer;
    um_dtype dtype;
    um_ints dims;
    um_shape shape;
    if (!PyArg_ParseTuple(args, "y*O&O&", &buffer, convert_dtype, &dtype, convert_ints, &dims))
        return NULL;
    bool fits = um_shape_from(&shape, dims, false) &&
                (buffer.len == um_span(&shape, 0, shape.rank) * um_itemsize(dtype) ||
                 um_invalid("%zd bytes do not fill the shape %s", buffer.len, UM_INTS_TEXT(dims)));
    um_tensor *tensor = fits ? um_from_data(dtype, dims, buffer.buf) : NULL;
    PyBuffer_Release(&buffer);
    return wrap(um_let_roam(tensor));
}

static PyObject *from_capsule(PyObject *args)
{
    PyObject *capsule;
    return PyArg_ParseTuple(args, "O", &capsule) ? wrap(from_dlpack(capsule)) : NULL;
}

/* Each of these three gives the setting, and changes it if it has an argument. */
static PyObject *grad_enabled(PyObject *args)
{
    int enabled = um_grad_enabled();
    return PyArg_ParseTuple(args, "|p", &enabled) ? PyBool_FromLong(um_set_grad_enabled(enabled))
                                                  : NULL;
}

/* Between calls it is 0, unless the binding has left a tensor in no frame, and so leaked it. */
static PyObject *frame_height(PyObject *args)
{
    return PyArg_ParseTuple(args, "") ? PyLong_FromSize_t(um_frame_open()) : NULL;
}

static PyObject *num_threads(PyObject *args)
{
    int count = um_num_threads();
    return PyArg_ParseTuple(args, "|i", &count) && um_set_num_threads(count)
               ? PyLong_FromLong(um_num_threads())
               : NULL;
}

static PyObject *instruction_set(PyObject *args)
{
    const char *name = NULL;
    bool ok = PyArg_ParseTuple(args, "|s", &name) && (!name || um_set_instruction_set(name));
    return ok && (name = um_instruction_set()) ? PyUnicode_FromString(name) : NULL;
}

static PyObject *instruction_sets(PyObject *args)
{
    return PyArg_ParseTuple(args, "") ? wrap_names(um_instruction_set_at) : NULL;
}

static PyObject *retain_all_grads(PyObject *args)
{
    int retain;
    if (!PyArg_ParseTuple(args, "p", &retain))
        return NULL;
    um_set_retain_all_grads(retain);
    Py_RETURN_NONE;
}

static PyObject *allow_updated_leaves(PyObject *args)
{
    int allow;
    if (!PyArg_ParseTuple(args, "p", &allow))
        return NULL;
    return PyBool_FromLong(um_allow_updated_leaves(allow));
}

static PyObject *seed(PyObject *args)
{
    unsigned long long value;
    if (!PyArg_ParseTuple(args, "K", &value))
        return NULL;
    um_seed(value);
    Py_RETURN_NONE;
}

/* The generator's seed and count of calls, which it sets if they are given. */
static PyObject *rng_state(PyObject *args)
{
    um_rng_state state = um_get_rng_state();
    unsigned long long key = state.seed, calls = state.calls;
    if (!PyArg_ParseTuple(args, "|KK", &key, &calls))
        return NULL;
    if (PyTuple_GET_SIZE(args) > 0)
        um_set_rng_state((um_rng_state){key, calls});
    return Py_BuildValue("KK", key, calls);
}

static PyObject *prefer_lapack(PyObject *args)
{
    const char *path;
    return none_if(PyArg_ParseTuple(args, "y", &path) && um_prefer_lapack(path));
}

/* Calls a function with a tuple and a dict of arguments, and fuses its elementwise ops. */
static PyObject *call_fusing(PyObject *args)
{
    PyObject *function, *positional, *keywords;
    if (!PyArg_ParseTuple(args, "OO!O!", &function, &PyTuple_Type, &positional, &PyDict_Type,
                          &keywords))
        return NULL;
    bool began = um_begin_deferring();
    PyObject *result = PyObject_Call(function, positional, keywords);
    um_end_deferring(began);
    return result;
}

static PyObject *empty_cache(PyObject *args)
{
    um_empty_cache();
    return none_if(PyArg_ParseTuple(args, ""));
}

#define FUNCTIONS(F) \
    F(connect_package) \
    F(divert_operators) \
    F(from_buffer) \
    F(from_capsule) \
    F(grad_enabled) \
    F(frame_height) \
    F(num_threads) \
    F(instruction_set) \
    F(instruction_sets) \
    F(retain_all_grads) \
    F(allow_updated_leaves) \
    F(seed) \
    F(rng_state) \
    F(prefer_lapack) \
    F(call_fusing) \
    F(empty_cache)

FUNCTIONS(DEFINE_FRAMED)
static PyMethodDef functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "umiak._C", .m_size = -1,
                                 .m_doc = "umiak's C library.", .m_methods = functions};

PyMODINIT_FUNC PyInit__C(void)
{
    PyObject *module = PyModule_Create(&definition);
    if (module && !(PyModule_AddFunctions(module, program_functions) == 0 &&
                    PyModule_AddFunctions(module, model_functions) == 0 &&
                    PyModule_AddFunctions(module, device_functions) == 0 &&
                    PyModule_AddFunctions(module, accelerator_functions) == 0 &&
                    PyModule_AddFunctions(module, control_functions) == 0 &&
                    PyModule_AddFunctions(module, autograd_functions) == 0 &&
                    PyModule_AddFunctions(module, bucket_functions) == 0 &&
                    PyModule_AddFunctions(module, saving_functions) == 0 &&
                    PyModule_AddFunctions(module, record_functions) == 0 &&
                    PyModule_AddFunctions(module, profiler_functions) == 0 &&
                    PyModule_AddStringConstant(module, "version", um_version()) == 0 &&
                    add_relay_type(module) && add_size_type(module) && add_tensor_type(module) &&
                    add_ops(module)))
        Py_CLEAR(module);
    return module;
}

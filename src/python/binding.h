/* What the files of the extension share. */
#ifndef UM_PYTHON_BINDING_H
#define UM_PYTHON_BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "ops/ops.h"
#include "umiak/autocast.h"
#include "umiak/umiak.h"

typedef struct {
    PyObject_HEAD
    um_tensor *tensor;
    PyObject *dict, *weak_references;
} tensor_object;

/* What the package gives the extension as it is imported. */
typedef struct {
    PyObject *dtypes;     /* a tuple in the order of um_dtype */
    PyObject *as_operand; /* a Tensor or a number for any other operand, or NotImplemented */
    PyObject *get_item, *set_item; /* indexing by tensors and lists */
    PyObject *origin;              /* the line of the user's code that is running */
} package_hooks;

extern package_hooks package;
extern PyTypeObject *tensor_type;

static inline bool is_tensor(PyObject *object)
{
    return PyObject_TypeCheck(object, tensor_type);
}

/* The functions below leave C tensors in the open frame, and fail with either a Python exception or
 * the library's error set. `finish` closes the frame and turns the latter into the former. */
PyObject *finish(um_frame frame, PyObject *result);
int finish_status(um_frame frame, bool ok);

/* Makes a module function of `PyObject *name(PyObject *args)`, which runs in a frame of its own. */
#define DEFINE_FRAMED(name) \
    static PyObject *framed_##name(PyObject *module, PyObject *args) \
    { \
        (void)module; \
        um_frame frame = um_frame_open(); \
        return finish(frame, name(args)); \
    }
#define FRAMED_ENTRY(name) {#name, framed_##name, METH_VARARGS, NULL},

static inline PyObject *none_if(bool ok)
{
    if (!ok)
        return NULL;
    Py_RETURN_NONE;
}

/* Gives the list its item and returns it. If that is NULL, it drops the list instead. */
PyObject *put(PyObject *list, Py_ssize_t index, PyObject *item);

/* NULL stays NULL. In a list it becomes None. */
PyObject *wrap(um_tensor *tensor);
PyObject *wrap_owned(um_tensor *tensor); /* takes over the reference */
PyObject *wrap_list(um_tensor *const *tensors, int count);
PyObject *wrap_ints(um_ints ints);
PyObject *wrap_size(um_ints dims);
PyObject *wrap_names(const char *(*name_at)(int index));

/* A Tensor, a number, or what NumPy can read. *unsupported is set in place of raising TypeError. */
um_tensor *to_operand(PyObject *object, bool *unsupported);
um_tensor *to_tensor(PyObject *object);

/* An int that is only what a dim was declared as, and whose tensor is the dim in a run. */
bool is_loop_dim(PyObject *object);

typedef struct {
    um_tensor **at; /* with a NULL for each None */
    int count;
} tensor_list;

/* Room for `count` pointers that lasts as long as the frame. */
bool new_tensor_list(Py_ssize_t count, tensor_list *list);

/* Converters for PyArg_ParseTuple's "O&". */
int convert_tensor(PyObject *object, void *tensor);
int convert_tensors(PyObject *object, void *result);
int convert_dtype(PyObject *object, void *dtype);
int convert_ints(PyObject *object, void *result);

bool to_dtype(PyObject *object, um_dtype *dtype);
bool to_integer(PyObject *object, int64_t *value);

/* Room that lasts as long as the frame. */
void *frame_space(Py_ssize_t bytes);

/* `function` takes a list of Tensors and Nones, and returns one. */
um_callback to_callback(PyObject *function);

/* NULL for a callback that is not Python's. */
PyObject *function_of(um_callback callback);

/* Brackets work without the GIL, which must touch neither Python nor a tensor that Python holds. */
void leave_python(void);
void return_to_python(void);

/* From its name. */
int convert_device(PyObject *name, void *device);

extern PyMethodDef model_functions[], device_functions[], accelerator_functions[],
    profiler_functions[];

PyObject *get_item(PyObject *self, PyObject *index);
int set_item(PyObject *self, PyObject *index, PyObject *value);

extern const PyType_Slot operator_slots[];

/* (the function that has older rules for the operators, those that it has for real tensors). */
PyObject *divert_operators(PyObject *args);
extern PyMethodDef program_functions[], control_functions[], autograd_functions[],
    bucket_functions[], saving_functions[], record_functions[];

int convert_program(PyObject *capsule, void *program);
int convert_scope(PyObject *capsule, void *scope);

bool add_relay_type(PyObject *module);
bool add_size_type(PyObject *module);
bool add_tensor_type(PyObject *module);
bool add_ops(PyObject *module);

#endif

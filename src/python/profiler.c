/* Keeps timings for paddle.profiler. Threads that lack the GIL report them too, so they wait in C.
 */
#include "python/binding.h"

#include <pthread.h>

#include "core/timing.h"

typedef struct {
    char name[48];
    int kind, n_in, n_out;
    int first_dim; /* where its shapes start, each as a rank and that many dims */
    unsigned long thread;
    double start, end;
    long long bytes;
} event;

typedef struct {
    UM_LIST(event) events;
    UM_LIST(int64_t) dims;
    bool has_shapes;
} recording;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static recording current;

static bool note_shapes(um_tensor *const *tensors, int count)
{
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        ok = UM_PUSH(current.dims, tensors[i]->shape.rank);
        for (int axis = 0; ok && axis < tensors[i]->shape.rank; axis++)
            ok = UM_PUSH(current.dims, tensors[i]->shape.dims[axis]);
    }
    return ok;
}

/* A view, or a result that was written over an input, takes no memory. */
static int64_t new_bytes(const um_timing *t, const um_tensor *result)
{
    for (int i = 0; i < t->n_in; i++)
        if (t->in[i]->is.storage == result->is.storage)
            return 0;
    return result->is.storage ? result->is.storage->bytes : 0;
}

static bool note(const um_timing *t)
{
    event e = {.kind = t->kind, .thread = PyThread_get_thread_ident(), t->start, t->end, 0};
    snprintf(e.name, sizeof e.name, "%s", t->name);
    for (int i = 0; i < t->n_out; i++)
        e.bytes += new_bytes(t, t->out[i]);
    pthread_mutex_lock(&lock);
    e.first_dim = current.dims.count;
    e.n_in = current.has_shapes ? t->n_in : 0;
    e.n_out = current.has_shapes ? t->n_out : 0;
    bool ok =
        note_shapes(t->in, e.n_in) && note_shapes(t->out, e.n_out) && UM_PUSH(current.events, e);
    pthread_mutex_unlock(&lock);
    return ok;
}

static recording replace_recording(bool has_shapes)
{
    pthread_mutex_lock(&lock);
    recording ended = current;
    current = (recording){.has_shapes = has_shapes};
    pthread_mutex_unlock(&lock);
    return ended;
}

static void free_recording(recording r)
{
    um_free(r.events.at);
    um_free(r.dims.at);
}

/* (with shapes, waiting for the device) */
static PyObject *start_timing(PyObject *args)
{
    int has_shapes, waits;
    if (!PyArg_ParseTuple(args, "pp", &has_shapes, &waits))
        return NULL;
    if (um_timer && !um_fail(UM_PRECONDITION_NOT_MET, "another profiler is recording"))
        return NULL;
    free_recording(replace_recording(has_shapes));
    um_set_timing_hook(note, waits);
    Py_RETURN_NONE;
}

static PyObject *wrap_shapes(const recording *r, int *at, int count)
{
    PyObject *shapes = PyList_New(count);
    for (int i = 0; shapes && i < count; i++) {
        um_ints dims = {r->dims.at + *at + 1, r->dims.at[*at]};
        *at += 1 + (int)dims.count;
        shapes = put(shapes, i, wrap_ints(dims));
    }
    return shapes;
}

static PyObject *wrap_event(const recording *r, event e)
{
    PyObject *name = PyUnicode_DecodeUTF8(e.name, (Py_ssize_t)strlen(e.name), "replace");
    PyObject *in = wrap_shapes(r, &e.first_dim, e.n_in);
    PyObject *out = in ? wrap_shapes(r, &e.first_dim, e.n_out) : NULL;
    return Py_BuildValue("NikddLNN", name, e.kind, e.thread, e.start, e.end, e.bytes, in, out);
}

/* A list of (name, kind, thread, start, end, bytes, the inputs' shapes, the outputs' shapes). */
static PyObject *stop_timing(PyObject *args)
{
    um_set_timing_hook(NULL, false);
    recording ended = replace_recording(false);
    PyObject *list = PyArg_ParseTuple(args, "") ? PyList_New(ended.events.count) : NULL;
    for (int i = 0; list && i < ended.events.count; i++)
        list = put(list, i, wrap_event(&ended, ended.events.at[i]));
    free_recording(ended);
    return list;
}

static PyObject *seconds(PyObject *args)
{
    return PyArg_ParseTuple(args, "") ? PyFloat_FromDouble(um_seconds()) : NULL;
}

#define FUNCTIONS(F) F(start_timing) F(stop_timing) F(seconds)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef profiler_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

/* Basic indexing, which gives views: integers, slices, None and "...". Python does the rest. */
#include "python/binding.h"

typedef struct {
    PyObject *const *items;
    Py_ssize_t count;
    int axes;               /* that the items use up */
    bool is_basic, is_late; /* late: an integer or a bound is known only when a program runs */
} subscript;

static bool is_integer(PyObject *item)
{
    if (!is_tensor(item))
        return !PyBool_Check(item) && PyIndex_Check(item) && !PySequence_Check(item);
    const um_tensor *tensor = ((tensor_object *)item)->tensor;
    return tensor->shape.rank == 0 && um_kind_of(tensor->dtype) == UM_KIND_INTEGER;
}

static bool is_symbolic(PyObject *item)
{
    return is_tensor(item) && um_is_symbolic(((tensor_object *)item)->tensor);
}

static subscript read_subscript(PyObject *const *index)
{
    subscript s = {index, 1, .is_basic = true};
    if (PyTuple_Check(*index)) {
        s.items = PySequence_Fast_ITEMS(*index);
        s.count = PyTuple_GET_SIZE(*index);
    }
    for (Py_ssize_t i = 0; i < s.count; i++) {
        PyObject *item = s.items[i];
        if (item == Py_None || item == Py_Ellipsis)
            continue;
        const PySliceObject *slice = PySlice_Check(item) ? (PySliceObject *)item : NULL;
        s.axes++;
        s.is_basic &= slice || is_integer(item);
        s.is_late |= slice ? is_symbolic(slice->start) || is_symbolic(slice->stop) ||
                                 is_symbolic(slice->step)
                           : is_symbolic(item);
    }
    return s;
}

static um_tensor *take_slice(um_tensor *x, int axis, const PySliceObject *slice)
{
    PyObject *bounds[] = {slice->start, slice->stop, slice->step};
    if (bounds[0] == Py_None && bounds[1] == Py_None && bounds[2] == Py_None)
        return x;
    int64_t window[4] = {axis, 0, INT64_MAX, 1};
    um_late late[3];
    int n_late = 0;
    for (int i = 2; i >= 0; i--) {
        if (is_symbolic(bounds[i])) {
            late[n_late++] = (um_late){0, 1 + i, .source = to_tensor(bounds[i])};
        } else if (bounds[i] != Py_None) {
            window[1 + i] = um_most(PyNumber_AsSsize_t(bounds[i], NULL), -INT64_MAX);
            if (window[1 + i] == -1 && PyErr_Occurred())
                return NULL;
        } else if (i < 2 && is_symbolic(slice->step)) {
            um_error_set(UM_INVALID_ARGUMENT, "slice: a symbolic step needs a start and a stop");
            return NULL;
        } else if (i < 2 && window[3] < 0) {
            window[1 + i] = i == 0 ? INT64_MAX : -INT64_MAX;
        }
    }
    um_tensor *view;
    return um_apply_late(&um_op_slice, &x, 1, UM_ATTRS({.ints = {window, 4}}), late, n_late, &view)
               ? um_framed(view)
               : NULL;
}

static um_tensor *take_index(um_tensor *x, int axis, PyObject *item)
{
    int64_t index;
    if (!is_symbolic(item))
        return to_integer(item, &index) ? um_select(x, axis, um_most(index, -INT64_MAX)) : NULL;
    um_late late = {0, 1, .source = to_tensor(item)};
    um_tensor *view;
    return um_apply_late(um_op_find("select"), &x, 1, UM_ATTRS({.ints = UM_INTS(axis, 0)}), &late,
                         1, &view)
               ? um_framed(view)
               : NULL;
}

static um_tensor *take_view(um_tensor *x, const subscript *s)
{
    int skipped = x ? x->shape.rank - s->axes : 0, axis = 0;
    if (skipped < 0 && !um_fail(UM_OUT_OF_RANGE, "%d indices are too many for the shape %s",
                                s->axes, UM_SHAPE_TEXT(x->shape)))
        return NULL;
    for (Py_ssize_t i = 0; x && i < s->count; i++) {
        PyObject *item = s->items[i];
        if (item == Py_Ellipsis) {
            if (skipped < 0 && !um_fail(UM_OUT_OF_RANGE, "an index can have only one '...'"))
                return NULL;
            axis += skipped;
            skipped = -1;
        } else if (item == Py_None) {
            x = um_unsqueeze(x, UM_INTS(axis));
            axis++;
        } else if (PySlice_Check(item)) {
            x = take_slice(x, axis++, (PySliceObject *)item);
        } else {
            x = take_index(x, axis, item);
        }
    }
    return x;
}

PyObject *get_item(PyObject *self, PyObject *index)
{
    subscript s = read_subscript(&index);
    if (!s.is_basic)
        return PyObject_CallFunctionObjArgs(package.get_item, self, index, NULL);
    um_frame frame = um_frame_open();
    um_tensor *x = to_tensor(self), *view = take_view(x, &s);
    if (view && view == x)
        view = um_apply_one(&um_op_alias, &x, 1, UM_ATTRS({.ints = UM_NO_INTS}));
    return finish(frame, wrap(view));
}

int set_item(PyObject *self, PyObject *index, PyObject *value)
{
    if (!value) {
        PyErr_SetString(PyExc_TypeError, "a Tensor's elements cannot be deleted");
        return -1;
    }
    subscript s = read_subscript(&index);
    um_frame frame = um_frame_open();
    um_tensor *target = s.is_basic && !s.is_late ? take_view(to_tensor(self), &s) : NULL;
    PyObject *result = NULL;
    if (target && (is_tensor(value) || PyFloat_Check(value) || PyLong_Check(value))) {
        um_tensor *source = to_tensor(value);
        while (source && source->shape.rank > target->shape.rank && source->shape.dims[0] == 1)
            source = um_select(source, 0, 0);
        result = none_if(um_copy_(target, source));
    } else if (target || !s.is_basic || s.is_late) {
        result = PyObject_CallFunctionObjArgs(package.set_item, self, index, value, NULL);
    }
    bool ok = result != NULL;
    Py_XDECREF(result);
    return finish_status(frame, ok);
}

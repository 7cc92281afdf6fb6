/* Gradients in the forms in which they travel between ranks. A bucket has the elements of some
 * parameters' dense gradients, and then a mark for each: 1 if the rank had that gradient. */
#include "core/mode.h"
#include "core/tape.h"
#include "python/binding.h"

static um_tensor *pack(tensor_list parameters)
{
    tensor_list parts;
    um_tensor *marks = um_full(UM_INTS(parameters.count), um_integer(1), parameters.at[0]->dtype);
    if (!marks || !new_tensor_list(parameters.count + 1, &parts))
        return NULL;
    for (int i = 0; i < parameters.count; i++) {
        um_tensor *parameter = parameters.at[i];
        um_ints flat = UM_INTS(parameter->numel);
        if (um_has_grad(parameter))
            parts.at[i] = um_reshape(um_to_dense(um_grad_of(parameter)), flat);
        else if (um_copy_(um_select(marks, 0, i), um_integer(0)))
            parts.at[i] = um_zeros(flat, parameter->dtype);
        else
            return NULL;
    }
    parts.at[parameters.count] = marks;
    return um_concat(parts.at, parts.count, 0);
}

/* A gradient that no rank had stays absent. */
static bool unpack(tensor_list parameters, um_tensor *bucket)
{
    int64_t start = 0;
    for (int i = 0; i < parameters.count; start += parameters.at[i++]->numel) {
        um_tensor *parameter = parameters.at[i];
        um_scalar mark = {.real = 1};
        if (!um_has_grad(parameter)) {
            um_tensor *place = um_select(bucket, 0, i - parameters.count);
            if (!place || !um_scalar_of(place, &mark))
                return false;
        }
        um_tensor *flat = um_slice(bucket, 0, start, start + parameter->numel, 1);
        if (mark.real != 0 && !um_set_grad(parameter, um_reshape(flat, um_dims(&parameter->shape))))
            return false;
    }
    return true;
}

static bool check_parameters(tensor_list parameters)
{
    bool ok = parameters.count > 0 || um_invalid("a bucket needs a parameter");
    for (int i = 0; ok && i < parameters.count; i++)
        ok = um_present(parameters.at[i]);
    return ok;
}

static PyObject *pack_gradients(PyObject *args)
{
    tensor_list parameters;
    if (!PyArg_ParseTuple(args, "O&", convert_tensors, &parameters) ||
        !check_parameters(parameters))
        return NULL;
    um_mode mode = um_mode_switch(UM_UNRECORDED);
    const um_device *device = um_device_switch(um_device_of(parameters.at[0]));
    um_tensor *bucket = pack(parameters);
    um_device_switch(device);
    um_mode_switch(mode);
    return wrap(bucket);
}

static PyObject *unpack_gradients(PyObject *args)
{
    tensor_list parameters;
    um_tensor *bucket;
    if (!PyArg_ParseTuple(args, "O&O&", convert_tensors, &parameters, convert_tensor, &bucket) ||
        !check_parameters(parameters))
        return NULL;
    um_mode mode = um_mode_switch(UM_UNRECORDED);
    bool ok = unpack(parameters, bucket);
    um_mode_switch(mode);
    return none_if(ok);
}

/* The ids and the rows of a row-sparse gradient. */
static PyObject *sparse_parts(PyObject *args)
{
    um_tensor *x;
    return PyArg_ParseTuple(args, "O&", convert_tensor, &x) &&
                   (x->is.rows || um_invalid("it is not row-sparse"))
               ? wrap_list(UM_TENSORS(x->is.row_ids, x->is.rows))
               : NULL;
}

/* Joins the parts that ranks have of one such gradient, which has the shape of the first argument.
 */
static PyObject *sparse_like(PyObject *args)
{
    um_tensor *like, *ids, *rows;
    if (!PyArg_ParseTuple(args, "O&O&O&", convert_tensor, &like, convert_tensor, &ids,
                          convert_tensor, &rows))
        return NULL;
    um_meta meta = um_meta_of(like);
    return wrap_owned(um_tensor_sparse(&meta, um_contiguous(ids), um_contiguous(rows)));
}

#define FUNCTIONS(F) F(pack_gradients) F(unpack_gradients) F(sparse_parts) F(sparse_like)

FUNCTIONS(DEFINE_FRAMED)
PyMethodDef bucket_functions[] = {FUNCTIONS(FRAMED_ENTRY){0}};

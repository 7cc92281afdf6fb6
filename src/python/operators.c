/* Tensor's arithmetic and comparison operators. As in Paddle, `x += y` rebinds x. */
#include "python/binding.h"

#include "cpu/shortcut.h"
#include "ops/elementwise.h"

typedef um_tensor *binary_function(um_tensor *, um_tensor *);

/* ---- Older releases' rules are in Python. It is asked only about the tensors that may follow
 * them, since a wrapper of the operators would double the time of every small op. ---- */

static PyObject *old_rules;       /* (the operator's name, its tensor, its operands), or NULL */
static PyObject *eager_operators; /* the names that it is asked about for real tensors too */

static bool is_asked(const char *name, PyObject *self)
{
    um_frame frame = um_frame_open();
    const um_tensor *tensor = to_tensor(self);
    bool is_variable = tensor && um_is_symbolic(tensor);
    um_frame_close(frame);
    if (is_variable)
        return true;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(eager_operators); i++)
        if (PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(eager_operators, i), name) == 0)
            return true;
    return false;
}

/* Whether the old rules gave a result or failed. They decline with NotImplemented. */
static bool is_diverted(const char *name, PyObject *a, PyObject *b, PyObject *c, PyObject **result)
{
    PyObject *self = !old_rules ? NULL : is_tensor(a) ? a : b;
    if (!self || !is_asked(name, self))
        return false;
    PyObject *operands = PyTuple_Pack(c ? 3 : b ? 2 : 1, a, b, c);
    *result = operands ? PyObject_CallFunction(old_rules, "sON", name, self, operands) : NULL;
    if (*result != Py_NotImplemented)
        return true;
    Py_DECREF(*result);
    return false;
}

PyObject *divert_operators(PyObject *args)
{
    PyObject *rules, *names;
    if (!PyArg_ParseTuple(args, "OO!", &rules, &PyTuple_Type, &names))
        return NULL;
    Py_INCREF(rules);
    Py_INCREF(names);
    Py_XSETREF(eager_operators, names);
    Py_XSETREF(old_rules, rules);
    Py_RETURN_NONE;
}

/* ---- The slots ---- */

static um_tensor *tensor_or_null(PyObject *object)
{
    return is_tensor(object) ? ((tensor_object *)object)->tensor : NULL;
}

static bool takes_shortcut(const um_op *op, PyObject *left, PyObject *right, PyObject **result)
{
    um_tensor *x = tensor_or_null(left), *y = tensor_or_null(right);
    PyObject *number = !x ? left : !y ? right : NULL;
    um_tensor *made;
    if (!op || !(x || y) || (number && !PyFloat_CheckExact(number)) ||
        !um_try_shortcut(op, x, y, number ? PyFloat_AS_DOUBLE(number) : 0, &made))
        return false;
    *result = made ? wrap_owned(made) : finish(um_frame_open(), NULL);
    return true;
}

/* `op` is the one that `function` applies, if that is worth a shortcut. */
static PyObject *binary(const char *name, binary_function *function, const um_op *op,
                        PyObject *left, PyObject *right)
{
    PyObject *result;
    if (is_diverted(name, left, right, NULL, &result) || takes_shortcut(op, left, right, &result))
        return result;
    um_frame frame = um_frame_open();
    bool unsupported = false;
    um_tensor *x = to_operand(left, &unsupported), *y = x ? to_operand(right, &unsupported) : NULL;
    if (!unsupported)
        return finish(frame, y ? wrap(function(x, y)) : NULL);
    um_frame_close(frame);
    Py_RETURN_NOTIMPLEMENTED;
}

static um_tensor *matrix_product(um_tensor *x, um_tensor *y)
{
    return um_matmul(x, y, false, false);
}

#define BINARY_SLOTS(SLOT) \
    SLOT(add, um_add, &um_op_add) \
    SLOT(subtract, um_subtract, &um_op_subtract) \
    SLOT(multiply, um_multiply, &um_op_multiply) \
    SLOT(true_divide, um_divide, &um_op_divide) \
    SLOT(floor_divide, um_floor_divide, NULL) \
    SLOT(remainder, um_remainder, NULL) \
    SLOT(and, um_bitwise_and, NULL) \
    SLOT(or, um_bitwise_or, NULL) \
    SLOT(xor, um_bitwise_xor, NULL) \
    SLOT(lshift, um_left_shift, NULL) \
    SLOT(rshift, um_right_shift, NULL) \
    SLOT(matrix_multiply, matrix_product, NULL)

#define UNARY_SLOTS(SLOT) \
    SLOT(negative, um_neg) \
    SLOT(positive, um_clone) \
    SLOT(absolute, um_abs) \
    SLOT(invert, um_bitwise_not)

#define DEFINE_BINARY(slot, function, op) \
    static PyObject *slot_##slot(PyObject *left, PyObject *right) \
    { \
        return binary(#slot, function, op, left, right); \
    }

#define DEFINE_UNARY(slot, function) \
    static PyObject *slot_##slot(PyObject *self) \
    { \
        PyObject *result; \
        if (is_diverted(#slot, self, NULL, NULL, &result)) \
            return result; \
        um_frame frame = um_frame_open(); \
        return finish(frame, wrap(function(to_tensor(self)))); \
    }

BINARY_SLOTS(DEFINE_BINARY)
UNARY_SLOTS(DEFINE_UNARY)

static PyObject *power(PyObject *base, PyObject *exponent, PyObject *modulus)
{
    if (modulus != Py_None)
        Py_RETURN_NOTIMPLEMENTED;
    return binary("power", um_pow, NULL, base, exponent);
}

static PyObject *compare(PyObject *left, PyObject *right, int relation)
{
    static binary_function *const relations[] = {
        [Py_LT] = um_less_than, [Py_LE] = um_less_equal,   [Py_EQ] = um_equal,
        [Py_NE] = um_not_equal, [Py_GT] = um_greater_than, [Py_GE] = um_greater_equal,
    };
    static const char *const names[] = {[Py_LT] = "lt", [Py_LE] = "le", [Py_EQ] = "eq",
                                        [Py_NE] = "ne", [Py_GT] = "gt", [Py_GE] = "ge"};
    return binary(names[relation], relations[relation], NULL, left, right);
}

static PyObject *read_part(PyObject *self, PyObject *index)
{
    PyObject *part;
    return is_diverted("getitem", self, index, NULL, &part) ? part : get_item(self, index);
}

static int write_part(PyObject *self, PyObject *index, PyObject *value)
{
    PyObject *result;
    if (!value || !is_diverted("setitem", self, index, value, &result))
        return set_item(self, index, value);
    int status = result ? 0 : -1;
    Py_XDECREF(result);
    return status;
}

/* By identity, so that tensors can be keys although == is elementwise. */
static Py_hash_t hash(PyObject *self)
{
    return PyBaseObject_Type.tp_hash(self);
}

#define ENTRY(slot, ...) {Py_nb_##slot, slot_##slot},

const PyType_Slot operator_slots[] = {
    {Py_nb_power, power},
    {Py_tp_richcompare, compare},
    {Py_tp_hash, hash},
    {Py_mp_subscript, read_part},
    {Py_mp_ass_subscript, write_part},
    BINARY_SLOTS(ENTRY) UNARY_SLOTS(ENTRY){0},
};

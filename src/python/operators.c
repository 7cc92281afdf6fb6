/* Tensor's arithmetic and comparison operators. As in Paddle, `x += y` rebinds x. */
#include "python/binding.h"

typedef um_tensor *binary_function(um_tensor *, um_tensor *);

static PyObject *binary(binary_function *function, PyObject *left, PyObject *right)
{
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
    SLOT(add, um_add) \
    SLOT(subtract, um_subtract) \
    SLOT(multiply, um_multiply) \
    SLOT(true_divide, um_divide) \
    SLOT(floor_divide, um_floor_divide) \
    SLOT(remainder, um_remainder) \
    SLOT(and, um_bitwise_and) \
    SLOT(or, um_bitwise_or) \
    SLOT(xor, um_bitwise_xor) \
    SLOT(lshift, um_left_shift) \
    SLOT(rshift, um_right_shift) \
    SLOT(matrix_multiply, matrix_product)

#define UNARY_SLOTS(SLOT) \
    SLOT(negative, um_neg) \
    SLOT(positive, um_clone) \
    SLOT(absolute, um_abs) \
    SLOT(invert, um_bitwise_not)

#define DEFINE_BINARY(slot, function) \
    static PyObject *slot_##slot(PyObject *left, PyObject *right) \
    { \
        return binary(function, left, right); \
    }

#define DEFINE_UNARY(slot, function) \
    static PyObject *slot_##slot(PyObject *self) \
    { \
        um_frame frame = um_frame_open(); \
        return finish(frame, wrap(function(to_tensor(self)))); \
    }

BINARY_SLOTS(DEFINE_BINARY)
UNARY_SLOTS(DEFINE_UNARY)

static PyObject *power(PyObject *base, PyObject *exponent, PyObject *modulus)
{
    if (modulus != Py_None)
        Py_RETURN_NOTIMPLEMENTED;
    return binary(um_pow, base, exponent);
}

static PyObject *compare(PyObject *left, PyObject *right, int relation)
{
    static binary_function *const relations[] = {
        [Py_LT] = um_less_than, [Py_LE] = um_less_equal,   [Py_EQ] = um_equal,
        [Py_NE] = um_not_equal, [Py_GT] = um_greater_than, [Py_GE] = um_greater_equal,
    };
    return binary(relations[relation], left, right);
}

/* By identity, so that tensors can be keys although == is elementwise. */
static Py_hash_t hash(PyObject *self)
{
    return PyBaseObject_Type.tp_hash(self);
}

#define ENTRY(slot, function) {Py_nb_##slot, slot_##slot},

const PyType_Slot operator_slots[] = {
    {Py_nb_power, power},
    {Py_tp_richcompare, compare},
    {Py_tp_hash, hash},
    {Py_mp_subscript, get_item},
    {Py_mp_ass_subscript, set_item},
    BINARY_SLOTS(ENTRY) UNARY_SLOTS(ENTRY){0},
};

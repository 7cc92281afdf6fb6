/* Operators that make tensors from numbers, at random, or from the shapes of others. */
#include "paddle/operators/create.h"

#include <math.h>
#include <string.h>

#include "umiak/arrange.h"
#include "umiak/declared.h"
#include "umiak/math.h"
#include "umiak/random.h"

static um_tensor *dims_of(um_tensor *x)
{
    return um_apply_one(um_op_find("shape"), &x, 1, NULL);
}

/* The dim of a shape that comes from the input, where a ragged batch counts its sequences. */
static bool read_batch(um_operation *o, um_ints shape, um_late *batch)
{
    um_tensor *like = um_in(o, "Input");
    int from = um_axis_from(o, NULL, "input_dim_idx", 0);
    batch->item = um_axis_from(o, NULL, "output_dim_idx", 0);
    if (batch->item < 0 || batch->item >= shape.count)
        return um_invalid("the shape %s has no dim %d", UM_INTS_TEXT(shape), batch->item);
    return (batch->source = from == 0 ? um_batch_size(like) : um_select(dims_of(like), 0, from));
}

/* Applies an op whose attributes start with a shape and a dtype, which it fills in. */
static um_tensor *shaped(um_operation *o, const char *op, um_tensor *value, um_attr *attrs,
                         um_dtype usual)
{
    attrs[0].ints = um_ints_from(o, "ShapeTensorList", "ShapeTensor", "shape");
    attrs[1].dtype = um_attr_dtype(o, "dtype", usual);
    um_late batch = {0};
    if (strstr(o->kind->type, "_batch_size_like") && !read_batch(o, attrs->ints, &batch))
        return NULL;
    um_tensor *result;
    return !o->failed && um_apply_late(um_op_find(op), &value, value != NULL, attrs, &batch,
                                       batch.source != NULL, &result)
               ? um_framed(result)
               : NULL;
}

/* "value" is a float32 in most files, so the text is the exact one. */
static um_tensor *fill_value(um_operation *o)
{
    um_tensor *saved = um_attr_tensor(o, "value"), *text = um_attr_tensor(o, "str_value");
    um_tensor *fed = um_in_or_null(o, "ValueTensor");
    return fed ? fed : text ? text : saved ? saved : um_integer(0);
}

static bool fill_constant(um_operation *o)
{
    um_tensor *value = fill_value(o);
    return value && um_give(o, "Out", shaped(o, "full", value, (um_attr[2]){0}, UM_FLOAT32));
}

static bool fill_like(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    return x &&
           um_give(o, "Out", um_full_like(x, fill_value(o), um_attr_dtype(o, "dtype", x->dtype)));
}

um_tensor *um_saved_values(um_operation *o, um_dtype dtype)
{
    static const char *const names[] = {"bool_values", "int32_values", "int64_values",
                                        "fp16_values", "fp32_values",  "fp64_values",
                                        "value",       "values"};
    um_tensor *values = NULL;
    for (int i = 0; i < UM_COUNT(names); i++) {
        um_tensor *held = um_attr_tensor(o, names[i]);
        values = held ? held : values;
    }
    um_ints shape = um_attr_ints(o, "shape", UM_NO_INTS);
    if (o->failed)
        return NULL;
    return um_cast(um_reshape(values ? values : um_zeros(UM_INTS(0), dtype), shape), dtype);
}

static bool assign_value(um_operation *o)
{
    return um_give(o, "Out", um_saved_values(o, um_attr_dtype(o, "dtype", UM_FLOAT32)));
}

static bool range(um_operation *o)
{
    um_tensor *start = um_in(o, "Start"), *end = um_in(o, "End"), *step = um_in(o, "Step");
    return !o->failed &&
           um_give(o, "Out", um_arange(start, end, step, um_attr_dtype(o, "dtype", start->dtype)));
}

static um_tensor *evenly_spaced(um_operation *o, um_dtype dtype)
{
    um_late late[] = {{0, -1, .source = um_in(o, "Start")},
                      {1, -1, .source = um_in(o, "Stop")},
                      {2, -1, .source = um_in(o, "Num")}};
    um_attr attrs[4] = {[3].dtype = dtype};
    um_tensor *result;
    return !o->failed && um_apply_late(um_op_find("linspace"), NULL, 0, attrs, late, 3, &result)
               ? um_framed(result)
               : NULL;
}

static bool linspace(um_operation *o)
{
    um_tensor *start = um_in(o, "Start");
    bool is_double = start && start->dtype == UM_FLOAT64 && !o->has_0d; /* fluid had no "dtype" */
    um_dtype dtype = um_attr_dtype(o, "dtype", is_double ? UM_FLOAT64 : UM_FLOAT32);
    return um_give(o, "Out", evenly_spaced(o, dtype));
}

static bool logspace(um_operation *o)
{
    um_tensor *powers = um_pow(um_in(o, "Base"), evenly_spaced(o, UM_FLOAT64));
    return um_give(o, "Out", um_as(powers, um_attr_dtype(o, "dtype", UM_FLOAT32)));
}

static bool eye(um_operation *o)
{
    int64_t rows = um_attr_int(o, "num_rows", 0), columns = um_attr_int(o, "num_columns", -1);
    um_dtype dtype = um_attr_dtype(o, "dtype", UM_FLOAT32);
    return !o->failed && um_give(o, "Out", um_eye(rows, columns == -1 ? rows : columns, dtype));
}

/* The ids end in a dim of 1, which the classes replace. */
static bool give_one_hot(um_operation *o, um_tensor *ids)
{
    int64_t depth = um_int_from(o, "depth_tensor", "depth", -1);
    if (!ids || o->failed)
        return false;
    if (depth < 1 || ids->shape.rank == 0 ||
        !um_dims_agree(ids->shape.dims[ids->shape.rank - 1], 1))
        return um_invalid("ids of shape %s cannot have the depth %" PRId64,
                          UM_SHAPE_TEXT(ids->shape), depth);
    um_tensor *classes = um_counting(depth);
    /* With a single shard, this only checks their range. */
    um_tensor *checked =
        um_attr_int(o, "allow_out_of_range", false) ? ids : um_shard_index(ids, depth, 1, 0, -1);
    return um_give(o, "Out",
                   um_cast(um_equal(checked, classes), um_attr_dtype(o, "dtype", UM_FLOAT32)));
}

static bool one_hot(um_operation *o)
{
    return give_one_hot(o, um_in(o, "X"));
}

static bool one_hot_v2(um_operation *o)
{
    return give_one_hot(o, um_unsqueeze(um_in(o, "X"), UM_INTS(-1)));
}

/* ---- Sizes ---- */

static bool shape(um_operation *o)
{
    return um_give(o, "Out", um_cast(dims_of(um_in(o, "Input")), UM_INT32));
}

static bool shape64(um_operation *o)
{
    return um_give(o, "Out", dims_of(um_in(o, "Input")));
}

static bool size(um_operation *o)
{
    return um_give(o, "Out", um_prod(dims_of(um_in(o, "Input")), UM_NO_INTS, false));
}

static bool is_empty(um_operation *o)
{
    return um_give(o, "Out", um_logical_not(um_all(dims_of(um_in(o, "X")), UM_NO_INTS, false)));
}

/* ---- Draws. They follow the distributions, but not Paddle's streams of numbers. ---- */

static um_tensor *drawn(um_operation *o, const char *op, double a, double b)
{
    um_attr attrs[] = {[2].real = a, [3].real = b, [4].integer = um_attr_int(o, "seed", 0)};
    return shaped(o, op, NULL, attrs, UM_FLOAT32);
}

static bool uniform(um_operation *o)
{
    um_attr_fixed(o, "diag_num", 0);
    um_attr_int(o, "diag_step", 0);
    um_attr_real(o, "diag_val", 1);
    return um_give(o, "Out",
                   drawn(o, "uniform", um_attr_real(o, "min", -1), um_attr_real(o, "max", 1)));
}

static bool gaussian(um_operation *o)
{
    return um_give(o, "Out",
                   drawn(o, "normal", um_attr_real(o, "mean", 0), um_attr_real(o, "std", 1)));
}

/* Within two deviations of the mean, by inverting the distribution. */
static bool truncated_gaussian(um_operation *o)
{
    double low = erf(um_attr_real(o, "a", -2) / M_SQRT2),
           high = erf(um_attr_real(o, "b", 2) / M_SQRT2);
    um_tensor *spread = um_number(M_SQRT2 * um_attr_real(o, "std", 1));
    um_tensor *centred = um_multiply(um_erfinv(drawn(o, "uniform", low, high)), spread);
    return um_give(o, "Out", um_add(centred, um_number(um_attr_real(o, "mean", 0))));
}

static bool randint(um_operation *o)
{
    um_attr attrs[] = {
        [2].integer = um_attr_int(o, "low", 0), [3].integer = um_attr_int(o, "high", 0)};
    um_attr_fixed(o, "seed", 0);
    return um_give(o, "Out", shaped(o, "randint", NULL, attrs, UM_INT64));
}

static bool randperm(um_operation *o)
{
    um_attr_fixed(o, "seed", 0);
    um_tensor *order = um_randperm(um_attr_int(o, "n", 0));
    return um_give(o, "Out", um_as(order, um_attr_dtype(o, "dtype", UM_INT64)));
}

static bool draw_each(um_operation *o)
{
    um_tensor *x = um_in(o, "X");
    return um_give(o, "Out", um_apply_one(um_op_find(o->kind->op), &x, 1, NULL));
}

static bool multinomial(um_operation *o)
{
    int64_t count = um_attr_int(o, "num_samples", 1);
    return um_give(o, "Out",
                   um_multinomial(um_in(o, "X"), count, um_attr_int(o, "replacement", false)));
}

const um_operator um_create_operators[] = {
    {"fill_constant", fill_constant, NULL},
    {"fill_constant_batch_size_like", fill_constant, NULL},
    {"empty", fill_constant, NULL},
    {"fill_any_like", fill_like, NULL},
    {"fill_any", fill_like, NULL},
    {"fill_zeros_like", fill_like, NULL},
    {"fill_zeros_like2", fill_like, NULL},
    {"assign_value", assign_value, NULL},
    {"fill", assign_value, NULL},
    {"range", range, NULL},
    {"linspace", linspace, NULL},
    {"logspace", logspace, NULL},
    {"eye", eye, NULL},
    {"one_hot", one_hot, NULL},
    {"one_hot_v2", one_hot_v2, NULL},
    {"shape", shape, NULL},
    {"shape64", shape64, NULL},
    {"size", size, NULL},
    {"is_empty", is_empty, NULL},
    {"uniform_random", uniform, NULL},
    {"uniform_random_batch_size_like", uniform, NULL},
    {"gaussian_random", gaussian, NULL},
    {"gaussian_random_batch_size_like", gaussian, NULL},
    {"truncated_gaussian_random", truncated_gaussian, NULL},
    {"randint", randint, NULL},
    {"randperm", randperm, NULL},
    {"bernoulli", draw_each, "bernoulli"},
    {"poisson", draw_each, "poisson"},
    {"multinomial", multinomial, NULL},
    {0},
};

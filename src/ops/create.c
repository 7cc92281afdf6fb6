/* Ops that make tensors from nothing but numbers. */
#include <math.h>

#include "core/placement.h"
#include "ops/ops.h"
#include "ops/series.h"

#define SHAPE_AND_DTYPE \
    {"shape", UM_ATTR_INTS}, \
    { \
        "dtype", UM_ATTR_DTYPE \
    }

static bool infer_from_attrs(um_call *call)
{
    *call->meta = (um_meta){.dtype = call->attr[1].dtype};
    return um_shape_from(&call->meta->shape, call->attr[0].ints, call->symbolic);
}

static bool check_single(const um_tensor *value, const char *role)
{
    return um_dims_agree(value->numel, 1) ||
           um_invalid("%s must have one element, not the shape %s", role,
                      UM_SHAPE_TEXT(value->shape));
}

UM_OP(empty, .attrs = {SHAPE_AND_DTYPE}, .infer = infer_from_attrs);

um_tensor *um_empty(um_ints shape, um_dtype dtype)
{
    return um_apply_one(&um_op_empty, NULL, 0, UM_ATTRS({.ints = shape}, {.dtype = dtype}));
}

static bool infer_full(um_call *call)
{
    return check_single(call->in[0], "the value") && infer_from_attrs(call);
}

UM_OP(full, .inputs = 1, .creates = true, .attrs = {SHAPE_AND_DTYPE}, .infer = infer_full);

um_tensor *um_full(um_ints shape, um_tensor *value, um_dtype dtype)
{
    return um_apply_one(&um_op_full, &value, 1, UM_ATTRS({.ints = shape}, {.dtype = dtype}));
}

um_tensor *um_zeros(um_ints shape, um_dtype dtype)
{
    return um_full(shape, um_integer(0), dtype);
}

um_tensor *um_broadcast_zeros(const um_meta *meta)
{
    return um_expand(um_zeros(UM_NO_INTS, meta->dtype), um_dims(&meta->shape));
}

static bool infer_full_like(um_call *call)
{
    um_infer_same(call);
    call->meta->dtype = call->attr[0].dtype;
    return check_single(call->in[1], "the value");
}

UM_OP(full_like, .inputs = 2, .attrs = {{"dtype", UM_ATTR_DTYPE}}, .infer = infer_full_like);

um_tensor *um_full_like(um_tensor *like, um_tensor *value, um_dtype dtype)
{
    return um_apply_one(&um_op_full_like, UM_TENSORS(like, value), UM_ATTRS({.dtype = dtype}));
}

static bool count_steps(um_scalar start, um_scalar end, um_scalar step, int64_t *count)
{
    double steps = ceil((end.real - start.real) / step.real);
    if (step.real == 0 || !(steps < 0x1p62))
        return um_invalid("the steps from %g to %g by %g cannot be counted", start.real, end.real,
                          step.real);
    *count = (int64_t)fmax(steps, 0);
    if (start.integral && end.integral && step.integral) { /* exact, also above 2^53 */
        __int128 span = (__int128)end.integer - start.integer;
        __int128 exact = (span + step.integer + (step.integer > 0 ? -1 : 1)) / step.integer;
        *count = exact > 0 ? (int64_t)exact : 0;
    }
    return true;
}

static bool infer_arange(um_call *call)
{
    *call->meta = (um_meta){.dtype = call->attr[0].dtype, .shape = {1, {UM_UNKNOWN}}};
    um_scalar bounds[3];
    bool known = true;
    for (int i = 0; i < 3; i++) {
        known = known && (!call->symbolic || call->in[i]->is.weak);
        if (!check_single(call->in[i], "each bound") || !um_check_ordered(call->in[i]) ||
            (known && !um_scalar_of(call->in[i], &bounds[i])))
            return false;
    }
    return !known || count_steps(bounds[0], bounds[1], bounds[2], call->meta->shape.dims);
}

UM_OP(arange, .inputs = 3, .creates = true, .attrs = {{"dtype", UM_ATTR_DTYPE}},
      .infer = infer_arange);

um_tensor *um_arange(um_tensor *start, um_tensor *end, um_tensor *step, um_dtype dtype)
{
    return um_apply_one(&um_op_arange, UM_TENSORS(start, end, step), UM_ATTRS({.dtype = dtype}));
}

static bool infer_linspace(um_call *call)
{
    int64_t count = call->attr[2].integer;
    if (count < 0 && !(call->symbolic && count == UM_LATE))
        return um_invalid("the count of points cannot be %" PRId64, count);
    *call->meta = (um_meta){call->attr[3].dtype, .shape = {1, {um_most(count, UM_UNKNOWN)}}};
    return true;
}

UM_OP(linspace, .infer = infer_linspace,
      .attrs = {{"start", UM_ATTR_REAL},
                {"stop", UM_ATTR_REAL},
                {"count", UM_ATTR_INTEGER},
                {"dtype", UM_ATTR_DTYPE}});

um_tensor *um_linspace(double start, double stop, int64_t count, um_dtype dtype)
{
    return um_apply_one(
        &um_op_linspace, NULL, 0,
        UM_ATTRS({.real = start}, {.real = stop}, {.integer = count}, {.dtype = dtype}));
}

static bool compose_eye(const um_call *call, um_tensor **result)
{
    if (call->attr->ints.count != 2)
        return um_invalid("the shape %s is not a matrix's", UM_INTS_TEXT(call->attr->ints));
    return (*result = um_view_scatter(um_zeros(call->attr[0].ints, call->attr[1].dtype),
                                      um_integer(1), &um_op_diagonal, UM_INTS(0, 0, 1)));
}

UM_OP(eye, .attrs = {SHAPE_AND_DTYPE}, .compose = compose_eye);

um_tensor *um_eye(int64_t rows, int64_t columns, um_dtype dtype)
{
    return um_apply_one(&um_op_eye, NULL, 0,
                        UM_ATTRS({.ints = UM_INTS(rows, columns)}, {.dtype = dtype}));
}

static bool infer_real_draw(um_call *call)
{
    return um_kind_of(call->attr[1].dtype) == UM_KIND_REAL
               ? infer_from_attrs(call)
               : um_fail(UM_INVALID_TYPE, "it draws real floating-point numbers, not %s",
                         um_dtype_name(call->attr[1].dtype));
}

/* A seed of 0 means the process's generator. */
UM_OP(uniform, .infer = infer_real_draw,
      .attrs = {SHAPE_AND_DTYPE,
                {"low", UM_ATTR_REAL},
                {"high", UM_ATTR_REAL},
                {"seed", UM_ATTR_INTEGER}});

UM_OP(normal, .infer = infer_real_draw,
      .attrs = {SHAPE_AND_DTYPE,
                {"mean", UM_ATTR_REAL},
                {"deviation", UM_ATTR_REAL},
                {"seed", UM_ATTR_INTEGER}});

static um_tensor *draw(const um_op *op, um_ints shape, double a, double b, um_dtype dtype)
{
    return um_apply_one(
        op, NULL, 0,
        UM_ATTRS({.ints = shape}, {.dtype = dtype}, {.real = a}, {.real = b}, {.integer = 0}));
}

um_tensor *um_uniform(um_ints shape, double low, double high, um_dtype dtype)
{
    return draw(&um_op_uniform, shape, low, high, dtype);
}

um_tensor *um_normal(um_ints shape, double mean, double deviation, um_dtype dtype)
{
    return draw(&um_op_normal, shape, mean, deviation, dtype);
}

static bool infer_randint(um_call *call)
{
    int64_t low = call->attr[2].integer, high = call->attr[3].integer;
    um_dtype dtype = call->attr[1].dtype;
    if (call->symbolic && (low == UM_LATE || high == UM_LATE))
        return infer_from_attrs(call);
    if (low >= high)
        return um_invalid("low (%" PRId64 ") must be less than high (%" PRId64 ")", low, high);
    int64_t ends[2] = {low, high - 1}, narrow[4], back[2];
    um_convert(narrow, dtype, ends, UM_INT64, 2);
    um_convert(back, UM_INT64, narrow, dtype, 2);
    if (back[0] != ends[0] || back[1] != ends[1])
        return um_invalid("the range from %" PRId64 " to %" PRId64 " does not fit %s", low, high,
                          um_dtype_name(dtype));
    return infer_from_attrs(call);
}

UM_OP(randint, .infer = infer_randint,
      .attrs = {SHAPE_AND_DTYPE, {"low", UM_ATTR_INTEGER}, {"high", UM_ATTR_INTEGER}});

um_tensor *um_randint(um_ints shape, int64_t low, int64_t high, um_dtype dtype)
{
    return um_apply_one(
        &um_op_randint, NULL, 0,
        UM_ATTRS({.ints = shape}, {.dtype = dtype}, {.integer = low}, {.integer = high}));
}

static bool count_from(const um_call *call, um_series *s)
{
    um_scalar start, step;
    if (!um_scalar_of(call->in[0], &start) || !um_scalar_of(call->in[2], &step))
        return false;
    *s = (um_series){start.integral && step.integral ? UM_COUNTS : UM_STEPS,
                     s->count,
                     start.integer,
                     step.integer,
                     start.real,
                     step.real,
                     {0}};
    return true;
}

bool um_series_of(const um_call *call, um_series *s)
{
    const um_attr *a = call->attr;
    int64_t count = s->count = call->out[0]->numel;
    if (call->op == &um_op_arange)
        return count_from(call, s);
    if (call->op == &um_op_linspace)
        *s = (um_series){UM_LINSPACE, count, .a = a[0].real, .b = a[1].real};
    else if (call->op == &um_op_randint)
        *s = (um_series){UM_RANDINT, count, a[2].integer, a[3].integer - a[2].integer,
                         .stream = um_next_stream(0)};
    else
        *s = (um_series){call->op == &um_op_uniform ? UM_UNIFORM : UM_NORMAL, count, .a = a[2].real,
                         .b = a[3].real, .stream = um_next_stream((uint64_t)a[4].integer)};
    return true;
}

static bool infer_shape(um_call *call)
{
    *call->meta = (um_meta){.dtype = UM_INT64, .shape = {1, {call->in[0]->shape.rank}}};
    return true;
}

static bool compose_shape(const um_call *call, um_tensor **result)
{
    const um_shape *shape = &call->in[0]->shape;
    return (*result = um_let_roam(um_from_data(UM_INT64, UM_INTS(shape->rank), shape->dims)));
}

/* A tensor's dims, which a program can know only when it runs. They stay on the host. */
UM_OP(shape, .inputs = 1, .constants = UM_IN(0), .places = true, .infer = infer_shape,
      .compose = compose_shape);

const um_op *const um_create_ops[] = {
    &um_op_empty, &um_op_full,  &um_op_full_like, &um_op_arange, &um_op_linspace,
    &um_op_eye,   &um_op_shape, &um_op_uniform,   &um_op_normal, &um_op_randint,
    NULL,
};

/* Pooling over windows. Each gradient is a linear op whose own gradient is its transpose. */
#include "ops/window.h"
#include "umiak/nn.h"

extern const um_op um_op_avg_pool, um_op_avg_unpool, um_op_max_unpool, um_op_max_repool;

enum { KERNEL, STRIDE, PADDING, CEIL_MODE, ADAPTIVE };

#define POOL_ATTRS \
    {"kernel", UM_ATTR_INTS}, {"stride", UM_ATTR_INTS}, {"padding", UM_ATTR_INTS}, \
        {"ceil_mode", UM_ATTR_BOOL}, \
    { \
        "adaptive", UM_ATTR_BOOL \
    }

bool um_pooling_of(const um_attr *attrs, const um_shape *image, um_pooling *pooling)
{
    um_ints kernel = attrs[KERNEL].ints;
    *pooling = (um_pooling){.adaptive = attrs[ADAPTIVE].integer};
    um_sliding *windows = &pooling->windows;
    if (!pooling->adaptive)
        return um_read_windows(windows, image, kernel, attrs[STRIDE].ints, attrs[PADDING].ints,
                               UM_NO_INTS) &&
               um_count_windows(windows, attrs[CEIL_MODE].integer);
    if (attrs[STRIDE].ints.count || attrs[PADDING].ints.count || attrs[CEIL_MODE].integer)
        return um_invalid("adaptive windows take no stride, padding or ceil_mode");
    if (!um_read_windows(windows, image, kernel, kernel, UM_NO_INTS, UM_NO_INTS))
        return false;
    for (int axis = 0; axis < kernel.count; axis++)
        um_slide_at(windows, axis)->windows = um_most(kernel.at[axis], UM_UNKNOWN);
    return true;
}

um_reach um_reach_of(const um_pooling *pooling, int slide, int64_t window)
{
    const um_slide *s = &pooling->windows.slides[slide];
    int64_t start = window * s->stride - s->before;
    /* Paddle counts as much padding after an axis as before it, however much there is. */
    int64_t end = um_least(start + s->kernel, s->size + s->before);
    if (pooling->adaptive) {
        start = window * s->size / s->windows;
        end = um_ceil_div((window + 1) * s->size, s->windows);
    }
    um_reach reach = {um_least(um_most(start, 0), s->size), um_most(um_least(end, s->size), 0), 0};
    reach.extent = um_most(pooling->exclusive ? reach.end - reach.start : end - start, 1);
    return reach;
}

bool um_is_one_window(const um_pooling *pooling)
{
    for (int slide = 0; slide < UM_IMAGE_AXES; slide++) {
        const um_slide *s = &pooling->windows.slides[slide];
        um_reach reach = um_reach_of(pooling, slide, 0);
        if (s->windows != 1 || reach.start != 0 || reach.end != s->size || reach.extent != s->size)
            return false;
    }
    return true;
}

static bool infer_pool(um_call *call)
{
    const um_tensor *x = call->in[0];
    um_pooling pooling;
    if (!um_check_not_late(call) || !um_check_kind(x, UM_KIND_REAL, "the input") ||
        !um_pooling_of(call->attr, &x->shape, &pooling))
        return false;
    int64_t pixels = um_span(&x->shape, 2, x->shape.rank);
    if (pixels == 0 || pixels > INT32_MAX)
        return um_invalid("images of shape %s cannot be pooled", UM_SHAPE_TEXT(x->shape));
    *call->meta = um_meta_of(x);
    for (int axis = 0; axis < pooling.windows.axes; axis++)
        call->meta->shape.dims[2 + axis] = um_slide_at(&pooling.windows, axis)->windows;
    if (call->n_out > 1)
        call->meta[1] = (um_meta){UM_INT32, call->meta->shape, x->is.lod};
    return true;
}

/* The first input, resized to the last attribute. */
static bool infer_unpool(um_call *call)
{
    um_ints size = call->attr[um_attr_count(call->op) - 1].ints;
    *call->meta = um_meta_of(call->in[0]);
    for (int axis = 0; axis < size.count; axis++)
        call->meta->shape.dims[2 + axis] = size.at[axis];
    return true;
}

static um_attr input_size(const um_vjp *v)
{
    return (um_attr){.ints = um_image_size(&um_input_meta(v, 0)->shape)};
}

static um_tensor *vjp_avg_pool(const um_vjp *v, int input)
{
    (void)input;
    const um_attr *a = v->attr;
    return um_apply_one(v->node->op == &um_op_avg_pool ? &um_op_avg_unpool : &um_op_avg_pool,
                        UM_TENSORS(v->grad),
                        UM_ATTRS(a[KERNEL], a[STRIDE], a[PADDING], a[CEIL_MODE], a[ADAPTIVE],
                                 a[UM_POOL_EXCLUSIVE], input_size(v)));
}

static um_tensor *vjp_max_pool(const um_vjp *v, int input)
{
    (void)input;
    const um_attr *a = v->attr;
    return um_apply_one(
        v->node->op == &um_op_max_unpool ? &um_op_max_repool : &um_op_max_unpool,
        UM_TENSORS(v->grad, v->n_in > 1 ? v->in[1] : v->out[1]),
        UM_ATTRS(a[KERNEL], a[STRIDE], a[PADDING], a[CEIL_MODE], a[ADAPTIVE], input_size(v)));
}

UM_OP(avg_pool, .inputs = 1, .attrs = {POOL_ATTRS, {"exclusive", UM_ATTR_BOOL}},
      .infer = infer_pool, .vjp = vjp_avg_pool);
UM_OP(avg_unpool, .inputs = 1,
      .attrs = {POOL_ATTRS, {"exclusive", UM_ATTR_BOOL}, {"size", UM_ATTR_INTS}},
      .infer = infer_unpool, .vjp = vjp_avg_pool);
UM_OP(max_pool, .inputs = 1, .attrs = {POOL_ATTRS}, .extra_outputs = 1, .infer = infer_pool,
      .vjp = vjp_max_pool, .keeps = {UM_OUT(1)});

/* One adds values at the places that max_pool chose, and the other reads them from there. The
 * windows tell a GPU's thread which values may land on its pixel. */
UM_OP(max_unpool, .inputs = 2, .attrs = {POOL_ATTRS, {"size", UM_ATTR_INTS}}, .infer = infer_unpool,
      .vjp = vjp_max_pool, .keeps = {UM_IN(1)}, .constants = UM_IN(1));
UM_OP(max_repool, .inputs = 2, .attrs = {POOL_ATTRS, {"size", UM_ATTR_INTS}}, .infer = infer_unpool,
      .vjp = vjp_max_pool, .keeps = {UM_IN(1)}, .constants = UM_IN(1));

static bool pool(const um_op *op, um_tensor *x, um_pool_options o, bool exclusive, um_tensor **out)
{
    return um_apply(op, &x, 1,
                    UM_ATTRS({.ints = o.kernel}, {.ints = o.stride}, {.ints = o.padding},
                             {.integer = o.ceil_mode}, {.integer = o.adaptive},
                             {.integer = exclusive}),
                    out);
}

um_tensor *um_avg_pool(um_tensor *x, um_pool_options options, bool exclusive)
{
    um_tensor *out;
    return pool(&um_op_avg_pool, x, options, exclusive, &out) ? um_framed(out) : NULL;
}

um_tensor *um_max_pool(um_tensor *x, um_pool_options options, um_tensor **where)
{
    um_tensor *out[2];
    pool(&um_op_max_pool, x, options, false, out);
    um_tensor *largest = um_framed(out[0]), *places = um_framed(out[1]);
    if (where)
        *where = places;
    return places ? largest : NULL;
}

const um_op *const um_pool_ops[] = {&um_op_avg_pool, &um_op_max_pool, NULL};

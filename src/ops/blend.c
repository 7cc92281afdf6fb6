/* The primitive under interpolation and grid sampling. Its three ops are the partial derivatives of
 * one sum, of weights[k, b, i] * table[b, places[k, b, i], c] * rows[b, i, c], so the gradients of
 * each are the other two. Only compositions call them, on real tensors that they have checked. */
#include "ops/spatial.h"

extern const um_op um_op_blend, um_op_blend_spread, um_op_blend_match;

enum { PLACES = 2 };

/* Gives the rows. */
um_tensor *um_blend(um_tensor *table, um_tensor *weights, um_tensor *places)
{
    return um_apply_one(&um_op_blend, UM_TENSORS(table, weights, places), NULL);
}

/* Gives the table, which is like the first input of v's op. */
static um_tensor *spread(const um_vjp *v, um_tensor *rows, um_tensor *weights)
{
    return um_apply_one(&um_op_blend_spread, UM_TENSORS(rows, weights, v->in[PLACES]),
                        UM_ATTRS({.integer = um_input_meta(v, 0)->shape.dims[1]}));
}

/* Gives the weights. */
static um_tensor *match(const um_vjp *v, um_tensor *table, um_tensor *rows)
{
    return um_apply_one(&um_op_blend_match, UM_TENSORS(table, rows, v->in[PLACES]), NULL);
}

static bool infer_blend(um_call *call)
{
    um_infer_same(call);
    call->meta->shape.dims[1] = call->in[PLACES]->shape.dims[2];
    return um_check_size(&call->meta->shape);
}

static bool infer_spread(um_call *call)
{
    um_infer_same(call);
    call->meta->shape.dims[1] = call->attr->integer;
    return true;
}

static bool infer_match(um_call *call)
{
    *call->meta = (um_meta){call->in[0]->dtype, call->in[PLACES]->shape, NULL};
    call->meta->shape.dims[1] = call->in[0]->shape.dims[0];
    return true;
}

static um_tensor *vjp_blend(const um_vjp *v, int input)
{
    return input ? match(v, v->in[0], v->grad) : spread(v, v->grad, v->in[1]);
}

static um_tensor *vjp_spread(const um_vjp *v, int input)
{
    return input ? match(v, v->grad, v->in[0]) : um_blend(v->grad, v->in[1], v->in[PLACES]);
}

static um_tensor *vjp_match(const um_vjp *v, int input)
{
    return input ? um_blend(v->in[0], v->grad, v->in[PLACES]) : spread(v, v->in[1], v->grad);
}

#define BILINEAR_OP(name, ...) \
    UM_OP(name, .inputs = 3, .keeps = {UM_IN(1) | UM_IN(PLACES), UM_IN(0) | UM_IN(PLACES)}, \
          .constants = UM_IN(PLACES), __VA_ARGS__)

BILINEAR_OP(blend, .infer = infer_blend, .vjp = vjp_blend);
BILINEAR_OP(blend_spread, .attrs = {{"height", UM_ATTR_INTEGER}}, .infer = infer_spread,
            .vjp = vjp_spread);
BILINEAR_OP(blend_match, .infer = infer_match, .vjp = vjp_match);

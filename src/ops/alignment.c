/* The CTC and transducer losses. A gradient op takes its loss's inputs, then the loss's gradient.
 */
#include "umiak/alignment.h"

#include "ops/ops.h"

static bool infer_losses(um_call *call, int rank, int batch_axis)
{
    static const char *const roles[] = {NULL, "the labels", "the input lengths",
                                        "the label lengths"};
    const um_tensor *scores = call->in[0];
    if (!um_check_kind(scores, UM_KIND_REAL, "the input") ||
        !um_check_rank(scores, rank, rank, "the input"))
        return false;
    int64_t batch = scores->shape.dims[batch_axis], classes = scores->shape.dims[rank - 1];
    for (int i = 1; i < UM_COUNT(roles); i++) {
        const um_tensor *given = call->in[i];
        if (!um_check_kind(given, UM_KIND_INTEGER, roles[i]) ||
            !um_check_rank(given, i == 1 ? 2 : 1, 2, roles[i]))
            return false;
        if (!um_dims_agree(i == 1 ? given->shape.dims[0] : given->numel, batch))
            return um_invalid("%s of shape %s do not fit a batch of %" PRId64, roles[i],
                              UM_SHAPE_TEXT(given->shape), batch);
    }
    *call->meta = (um_meta){scores->dtype, .shape = {1, {batch}}};
    int64_t blank = call->attr->integer;
    return (call->symbolic && blank == UM_LATE) ||
           (blank >= 0 && (classes < 0 || blank < classes)) ||
           um_invalid("the blank %" PRId64 " is not one of %" PRId64 " classes", blank, classes);
}

static bool infer_ctc_loss(um_call *call)
{
    return infer_losses(call, 3, 1);
}

static bool infer_rnnt_loss(um_call *call)
{
    if (!infer_losses(call, 4, 0))
        return false;
    const um_shape *scores = &call->in[0]->shape, *labels = &call->in[1]->shape;
    return labels->dims[1] < 0 || um_dims_agree(scores->dims[2], labels->dims[1] + 1) ||
           um_invalid("labels of shape %s do not fit an input of shape %s", UM_SHAPE_TEXT(*labels),
                      UM_SHAPE_TEXT(*scores));
}

static um_tensor *refuse_second_derivative(const um_vjp *v, int input)
{
    (void)v, (void)input;
    um_error_set(UM_UNIMPLEMENTED, "this loss has no second derivative");
    return NULL;
}

#define ALIGNMENT_OP(name, ...) \
    UM_OP(name##_gradient, .inputs = 5, .attrs = {{"blank", UM_ATTR_INTEGER}, __VA_ARGS__}, \
          .infer = um_infer_same, .vjp = refuse_second_derivative); \
    static um_tensor *vjp_##name(const um_vjp *v, int input) \
    { \
        return um_apply_one(&um_op_##name##_gradient, \
                            UM_TENSORS(v->in[input], v->in[1], v->in[2], v->in[3], v->grad), \
                            v->attr); \
    } \
    UM_OP(name, .inputs = 4, .attrs = {{"blank", UM_ATTR_INTEGER}, __VA_ARGS__}, \
          .infer = infer_##name, .vjp = vjp_##name, .keeps = {UM_INS_FROM(0)}, \
          .constants = UM_INS_FROM(1))

ALIGNMENT_OP(ctc_loss, {"per_frame", UM_ATTR_BOOL});
ALIGNMENT_OP(rnnt_loss, {"fast_emit", UM_ATTR_REAL});

um_tensor *um_ctc_loss(um_tensor *log_probs, um_tensor *labels, um_tensor *frame_counts,
                       um_tensor *label_counts, int64_t blank, bool per_frame)
{
    return um_apply_one(&um_op_ctc_loss, UM_TENSORS(log_probs, labels, frame_counts, label_counts),
                        UM_ATTRS({.integer = blank}, {.integer = per_frame}));
}

um_tensor *um_rnnt_loss(um_tensor *log_probs, um_tensor *labels, um_tensor *frame_counts,
                        um_tensor *label_counts, int64_t blank, double fast_emit)
{
    return um_apply_one(&um_op_rnnt_loss, UM_TENSORS(log_probs, labels, frame_counts, label_counts),
                        UM_ATTRS({.integer = blank}, {.real = fast_emit}));
}

const um_op *const um_alignment_ops[] = {&um_op_ctc_loss, &um_op_rnnt_loss, NULL};

/* The CTC and transducer losses. A gradient op takes its loss's inputs, then the loss's gradient.
 */
#include "umiak/alignment.h"

#include "ops/batch.h"

static bool check_blank(const um_call *call)
{
    const um_shape *scores = &call->in[0]->shape;
    int64_t blank = call->attr->integer, classes = scores->dims[scores->rank - 1];
    return (call->symbolic && blank == UM_LATE) ||
           (blank >= 0 && (classes < 0 || blank < classes)) ||
           um_invalid("the blank %" PRId64 " is not one of %" PRId64 " classes", blank, classes);
}

static bool infer_losses(um_call *call, int rank, int batch_axis)
{
    static const char *const roles[] = {NULL, "the labels", "the input lengths",
                                        "the label lengths"};
    const um_tensor *scores = call->in[0];
    if (!um_check_kind(scores, UM_KIND_REAL, "the input") ||
        !um_check_rank(scores, rank, rank, "the input"))
        return false;
    int64_t batch = scores->shape.dims[batch_axis];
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
    return check_blank(call);
}

static bool infer_ragged_losses(um_call *call)
{
    const um_tensor *scores = call->in[0], *labels = call->in[1];
    if (!um_check_kind(scores, UM_KIND_REAL, "the input") ||
        !um_check_rank(scores, 2, 2, "an input without lengths") ||
        !um_check_ragged(scores, "the input") || !um_check_ids(labels, NULL, "the labels") ||
        !um_check_ragged(labels, "the labels"))
        return false;
    *call->meta = um_one_per_sequence(scores->dtype, scores, NULL);
    call->meta->shape.rank = 1;
    return um_check_as_many(call->meta, labels, NULL) && check_blank(call);
}

static bool infer_ctc_loss(um_call *call)
{
    if (call->n_in == 3)
        return um_invalid("padded batches need the lengths of both the input and the labels");
    return call->n_in == 2 ? infer_ragged_losses(call) : infer_losses(call, 3, 1);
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

static um_tensor *apply_gradient(const um_op *op, const um_vjp *v)
{
    um_tensor *inputs[5];
    for (int i = 0; i <= v->n_in; i++)
        inputs[i] = i < v->n_in ? v->in[i] : v->grad;
    return um_apply_one(op, inputs, v->n_in + 1, v->attr);
}

#define ALIGNMENT_OP(name, least_inputs, ...) \
    UM_OP(name##_gradient, .inputs = (least_inputs) + 1, .most_inputs = 5, \
          .attrs = {{"blank", UM_ATTR_INTEGER}, __VA_ARGS__}, .infer = um_infer_same, \
          .vjp = refuse_second_derivative); \
    static um_tensor *vjp_##name(const um_vjp *v, int input) \
    { \
        (void)input; \
        return apply_gradient(&um_op_##name##_gradient, v); \
    } \
    UM_OP(name, .inputs = (least_inputs), .most_inputs = 4, \
          .attrs = {{"blank", UM_ATTR_INTEGER}, __VA_ARGS__}, .infer = infer_##name, \
          .vjp = vjp_##name, .keeps = {UM_INS_FROM(0)}, .constants = UM_INS_FROM(1))

ALIGNMENT_OP(ctc_loss, 2, {"per_frame", UM_ATTR_BOOL});
ALIGNMENT_OP(rnnt_loss, 4, {"fast_emit", UM_ATTR_REAL});

static bool infer_warpctc(um_call *call)
{
    return infer_ctc_loss(call) && um_shape_insert(&call->meta->shape, 1, 1);
}

static bool compose_warpctc(const um_call *call, um_tensor **result)
{
    um_tensor *logits = call->in[0];
    um_tensor *logs =
        um_log_softmax(um_is_half(logits->dtype) ? um_cast(logits, UM_FLOAT32) : logits, -1);
    um_tensor *inputs[] = {logs, call->in[1], um_optional_input(call, 2),
                           um_optional_input(call, 3)};
    um_tensor *losses = um_apply_one(&um_op_ctc_loss, inputs, call->n_in, call->attr);
    return (*result = um_as(um_unsqueeze(losses, UM_INTS(1)), logits->dtype));
}

UM_OP(warpctc, .inputs = 2, .most_inputs = 4,
      .attrs = {{"blank", UM_ATTR_INTEGER}, {"per_frame", UM_ATTR_BOOL}}, .infer = infer_warpctc,
      .compose = compose_warpctc, .constants = UM_INS_FROM(1));

um_tensor *um_warpctc(um_tensor *logits, um_tensor *labels, um_tensor *frame_counts,
                      um_tensor *label_counts, int64_t blank, bool per_frame)
{
    um_tensor *losses;
    return um_apply_present(&um_op_warpctc, UM_TENSORS(logits, labels, frame_counts, label_counts),
                            2, UM_ATTRS({.integer = blank}, {.integer = per_frame}), &losses);
}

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

const um_op *const um_alignment_ops[] = {&um_op_ctc_loss, &um_op_rnnt_loss, &um_op_warpctc, NULL};

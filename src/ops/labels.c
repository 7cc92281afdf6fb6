/* Ops on sequences of ids: scoring chunks, collapsing a CTC path, and the edit distance. */
#include "ops/batch.h"
#include "umiak/tagging.h"

static bool check_batch_of_ids(const um_tensor *ids, const um_tensor *lengths, const char *role)
{
    return um_check_ids(ids, lengths, role) && um_check_batch(ids, lengths, role);
}

static bool check_chunk_options(const um_call *call)
{
    int64_t scheme = call->attr[0].integer, types = call->attr[1].integer;
    if (call->symbolic && (scheme == UM_LATE || types == UM_LATE))
        return true;
    if (scheme < UM_CHUNKS_PLAIN || scheme > UM_CHUNKS_IOBES)
        return um_invalid("%" PRId64 " is not a scheme of chunks", scheme);
    return (types >= 0 && types <= INT32_MAX) ||
           um_invalid("there cannot be %" PRId64 " types of chunk", types);
}

static bool infer_chunk_eval(um_call *call)
{
    const um_tensor *predictions = call->in[0], *labels = call->in[1];
    const um_tensor *lengths = um_optional_input(call, 2);
    for (int i = 0; i < call->n_out; i++)
        call->meta[i] = (um_meta){i < 3 ? UM_FLOAT32 : UM_INT64, .shape = {1, {1}}};
    return check_chunk_options(call) &&
           check_batch_of_ids(predictions, lengths, "the predictions") &&
           um_check_ids(labels, lengths, "the labels") &&
           um_check_same_steps(labels, "the labels", predictions, "the predictions", lengths);
}

UM_OP(chunk_eval, .inputs = 2, .most_inputs = 3,
      .attrs = {{"scheme", UM_ATTR_INTEGER},
                {"types", UM_ATTR_INTEGER},
                {"excluded", UM_ATTR_INTS}},
      .extra_outputs = 5, .infer = infer_chunk_eval);

bool um_chunk_eval(um_tensor *predictions, um_tensor *labels, um_tensor *lengths,
                   um_chunk_scheme scheme, int64_t types, um_ints excluded, um_chunk_scores *scores)
{
    um_tensor *out[6];
    if (!um_present(scores) ||
        !um_apply_present(&um_op_chunk_eval, UM_TENSORS(predictions, labels, lengths), 2,
                          UM_ATTRS({.integer = scheme}, {.integer = types}, {.ints = excluded}),
                          out))
        return false;
    *scores = (um_chunk_scores){out[0], out[1], out[2], out[3], out[4], out[5]};
    return true;
}

/* The kernel finds how many rows a ragged result has, and its innermost level. */
static bool infer_ctc_align(um_call *call)
{
    const um_tensor *ids = call->in[0], *lengths = um_optional_input(call, 1);
    if (!check_batch_of_ids(ids, lengths, "the ids"))
        return false;
    call->meta[0] = um_one_per_step(ids, lengths);
    call->meta[1] = um_one_per_sequence(UM_INT64, ids, lengths);
    if (!lengths)
        call->meta[0].shape.dims[0] = UM_UNKNOWN;
    return true;
}

UM_OP(ctc_align, .inputs = 1, .most_inputs = 2,
      .attrs = {{"blank", UM_ATTR_INTEGER}, {"merge", UM_ATTR_BOOL}, {"padding", UM_ATTR_INTEGER}},
      .extra_outputs = 1, .infer = infer_ctc_align);

um_tensor *um_ctc_align(um_tensor *ids, um_tensor *lengths, int64_t blank, bool merge,
                        int64_t padding, um_tensor **new_lengths)
{
    um_tensor *out[2];
    if (!um_apply_present(&um_op_ctc_align, UM_TENSORS(ids, lengths), 1,
                          UM_ATTRS({.integer = blank}, {.integer = merge}, {.integer = padding}),
                          out))
        return NULL;
    if (new_lengths)
        *new_lengths = out[1];
    return out[0];
}

static bool infer_edit_distance(um_call *call)
{
    const um_tensor *ids = call->in[0], *lengths = um_optional_input(call, 2);
    const um_tensor *labels = call->in[1], *label_lengths = um_optional_input(call, 3);
    if (lengths && !label_lengths)
        return um_invalid("padded batches need the lengths of both the inputs and the labels");
    if (!check_batch_of_ids(ids, lengths, "the inputs") ||
        !check_batch_of_ids(labels, label_lengths, "the labels"))
        return false;
    *call->meta = um_one_per_sequence(UM_FLOAT32, ids, lengths);
    return um_check_as_many(call->meta, labels, label_lengths);
}

UM_OP(edit_distance, .inputs = 2, .most_inputs = 4,
      .attrs = {{"normalized", UM_ATTR_BOOL}, {"ignored", UM_ATTR_INTS}},
      .infer = infer_edit_distance);

um_tensor *um_edit_distance(um_tensor *ids, um_tensor *labels, um_tensor *lengths,
                            um_tensor *label_lengths, bool normalized, um_ints ignored)
{
    um_tensor *distances;
    return um_apply_present(&um_op_edit_distance, UM_TENSORS(ids, labels, lengths, label_lengths),
                            2, UM_ATTRS({.integer = normalized}, {.ints = ignored}), &distances);
}

const um_op *const um_labels_ops[] = {&um_op_chunk_eval, &um_op_ctc_align, &um_op_edit_distance,
                                      NULL};

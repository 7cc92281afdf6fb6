/* Linear-chain conditional random fields: the loss, and the search for the best path. */
#include "ops/crf.h"

#include "umiak/recurrent.h"
#include "umiak/tagging.h"

static int64_t tag_count(const um_tensor *emissions)
{
    return emissions->shape.dims[emissions->shape.rank - 1];
}

/* The transitions have `extra_rows` besides one for each tag. */
static bool check_scores(const um_call *call, const um_tensor *lengths, int64_t extra_rows)
{
    const um_tensor *emissions = call->in[UM_CRF_EMISSIONS], *given = call->in[UM_CRF_TRANSITIONS];
    int rank = um_step_rank(lengths) + 1;
    if (!um_check_kind(emissions, UM_KIND_REAL, "the emissions") ||
        !um_check_kind(given, UM_KIND_REAL, "the transitions") ||
        !um_check_rank(emissions, rank, rank,
                       lengths ? "padded emissions" : "emissions without lengths"))
        return false;
    int64_t tags = tag_count(emissions);
    um_shape needed = {2, {tags < 0 ? UM_UNKNOWN : tags + extra_rows, tags}};
    if (tags == 0)
        return um_invalid("the emissions of shape %s have no tags",
                          UM_SHAPE_TEXT(emissions->shape));
    return um_shapes_agree(&given->shape, &needed) ||
           um_invalid("emissions of shape %s need transitions of shape %s, not %s",
                      UM_SHAPE_TEXT(emissions->shape), UM_SHAPE_TEXT(needed),
                      UM_SHAPE_TEXT(given->shape));
}

static bool check_tags(const um_call *call, const um_tensor *tags, const um_tensor *lengths)
{
    return um_check_ids(tags, lengths, "the tags") &&
           um_check_same_steps(tags, "the tags", call->in[UM_CRF_EMISSIONS], "the emissions",
                               lengths);
}

/* ---- The loss ---- */

static bool infer_loss(um_call *call)
{
    const um_tensor *lengths = um_optional_input(call, UM_CRF_LENGTHS);
    const um_tensor *batch = um_crf_batch(call->in, lengths);
    if (!check_scores(call, lengths, UM_CRF_MOVES) ||
        !check_tags(call, call->in[UM_CRF_TAGS], lengths) ||
        !um_check_batch(batch, lengths, "the emissions"))
        return false;
    *call->meta = um_one_per_sequence(call->in[UM_CRF_EMISSIONS]->dtype, batch, lengths);
    return true;
}

static bool infer_loss_gradient(um_call *call)
{
    for (int i = 0; i < call->n_out; i++)
        call->meta[i] = um_meta_of(call->in[1 + i]);
    return true;
}

/* Takes the loss's gradient and then its inputs. */
UM_OP(linear_chain_crf_gradient, .inputs = 4, .most_inputs = 5, .extra_outputs = 1,
      .infer = infer_loss_gradient);

static um_tensor *vjp_loss(const um_vjp *v, int input)
{
    um_tensor *inputs[] = {v->grad, v->in[0], v->in[1], v->in[2], v->in[v->n_in - 1]};
    return um_joint_gradient(v, input, &um_op_linear_chain_crf_gradient, inputs, 1 + v->n_in, NULL);
}

static um_tensor *flat(um_tensor *x)
{
    return um_flatten(x, 0, -1);
}

static um_tensor *column(um_tensor *x)
{
    return um_unsqueeze(x, UM_INTS(-1));
}

static um_tensor *longer_than(um_tensor *lengths, int64_t steps)
{
    return flat(um_nonzero(um_greater_than(lengths, um_integer(steps))));
}

/* scores[row][tag], for each pair. */
static um_tensor *picked(um_tensor *scores, um_tensor *rows, um_tensor *tags)
{
    um_tensor *places = um_add(um_multiply(rows, um_integer(tag_count(scores))), tags);
    return column(um_gather(flat(scores), places, 0));
}

/* The forward algorithm, for higher derivatives. alpha[sequence][tag] is the log-sum of the paths
 * that have reached the tag, less the score of the labelled path so far. */
static bool compose_loss(const um_call *call, um_tensor **result)
{
    um_tensor *emissions = um_flatten(call->in[UM_CRF_EMISSIONS], 0, -2);
    um_tensor *transitions = call->in[UM_CRF_TRANSITIONS];
    um_tensor *tags = um_as(flat(call->in[UM_CRF_TAGS]), UM_INT64);
    um_tensor *lengths = um_optional_input(call, UM_CRF_LENGTHS), *firsts;
    int64_t count = call->meta->shape.dims[0];
    if (lengths) {
        firsts = um_multiply(um_counting(count), um_integer(call->in[0]->shape.dims[1]));
        lengths = flat(lengths);
    } else {
        um_tensor *offsets = um_offsets_of(um_crf_batch(call->in, NULL)->is.lod);
        firsts = um_slice(offsets, 0, 0, count, 1);
        lengths = um_subtract(um_slice(offsets, 0, 1, count + 1, 1), firsts);
    }
    um_tensor *moves = um_slice(transitions, 0, UM_CRF_MOVES, INT64_MAX, 1), *live;
    um_tensor *alpha = um_zeros(UM_INTS(count, tag_count(transitions)), call->meta->dtype);
    for (int64_t t = 0; emissions && (live = longer_than(lengths, t)) && live->numel; t++) {
        um_tensor *rows = um_add(um_gather(firsts, live, 0), um_integer(t));
        um_tensor *tag = um_gather(tags, rows, 0), *from = um_integer(UM_CRF_START);
        um_tensor *arriving = um_select(transitions, 0, UM_CRF_START);
        if (t > 0) {
            um_tensor *last_tag = um_gather(tags, um_subtract(rows, um_integer(1)), 0);
            from = um_add(last_tag, um_integer(UM_CRF_MOVES));
            arriving = um_add(column(um_gather(alpha, live, 0)), moves);
            arriving = um_logsumexp(arriving, UM_INTS(1), false);
        }
        um_tensor *labelled = um_add(picked(transitions, from, tag), picked(emissions, rows, tag));
        um_tensor *next = um_subtract(um_add(arriving, um_gather(emissions, rows, 0)), labelled);
        alpha = um_scatter(alpha, next, live, 0, false);
    }
    if (!emissions || !live)
        return false;
    live = longer_than(lengths, 0);
    um_tensor *lasts = um_gather(um_subtract(um_add(firsts, lengths), um_integer(1)), live, 0);
    um_tensor *ended = um_add(um_gather(alpha, live, 0), um_select(transitions, 0, UM_CRF_END));
    um_tensor *losses =
        um_subtract(um_logsumexp(ended, UM_INTS(1), true),
                    picked(transitions, um_integer(UM_CRF_END), um_gather(tags, lasts, 0)));
    um_tensor *zeros = um_zeros(UM_INTS(count, 1), call->meta->dtype);
    return (*result = um_scatter(zeros, losses, live, 0, false));
}

UM_OP(linear_chain_crf, .inputs = 3, .most_inputs = 4, .infer = infer_loss, .compose = compose_loss,
      .vjp = vjp_loss, .keeps = {UM_INS_FROM(0), UM_INS_FROM(0)},
      .constants = UM_INS_FROM(UM_CRF_TAGS), .fused_gradient = true);

um_tensor *um_linear_chain_crf(um_tensor *emissions, um_tensor *transitions, um_tensor *tags,
                               um_tensor *lengths)
{
    um_tensor *losses;
    return um_apply_present(&um_op_linear_chain_crf,
                            UM_TENSORS(emissions, transitions, tags, lengths), 3, NULL, &losses);
}

/* ---- The best path ---- */

static bool infer_best_path(um_call *call)
{
    const um_tensor *emissions = call->in[UM_CRF_EMISSIONS], *lengths = um_optional_input(call, 2);
    call->meta[0] = um_one_per_step(emissions, lengths);
    call->meta[1] = um_one_per_sequence(emissions->dtype, emissions, lengths);
    return true;
}

/* (emissions, transitions, lengths if padded), which its callers have checked: paths and scores. */
UM_OP(best_path, .inputs = 2, .most_inputs = 3, .extra_outputs = 1, .infer = infer_best_path,
      .constants = UM_INS_FROM(0));

/* After the scores come the tags, if there are any, and then the lengths of a padded batch. */
static um_tensor *decoding_lengths(const um_call *call)
{
    return call->attr->integer ? call->in[call->n_in - 1] : NULL;
}

static um_tensor *decoding_tags(const um_call *call)
{
    return call->n_in > 2 + (call->attr->integer != 0) ? call->in[UM_CRF_TAGS] : NULL;
}

static bool infer_crf_decoding(um_call *call)
{
    const um_tensor *emissions = call->in[UM_CRF_EMISSIONS];
    const um_tensor *lengths = decoding_lengths(call), *tags = decoding_tags(call);
    if (call->n_in != 2 + (tags != NULL) + (lengths != NULL))
        return um_invalid("it takes lengths if, and only if, the batch is padded");
    if (!check_scores(call, lengths, UM_CRF_MOVES) ||
        !um_check_batch(emissions, lengths, "the emissions") ||
        (tags && !check_tags(call, tags, lengths)))
        return false;
    *call->meta = um_one_per_step(emissions, lengths);
    return true;
}

static bool compose_crf_decoding(const um_call *call, um_tensor **result)
{
    um_tensor *lengths = decoding_lengths(call), *tags = decoding_tags(call), *best[2];
    um_tensor *paths = um_apply_present(
        &um_op_best_path, UM_TENSORS(call->in[0], call->in[1], lengths), 2, NULL, best);
    if (!paths || !tags)
        return (*result = paths);
    um_tensor *agree = um_equal(paths, um_reshape(tags, um_dims(&paths->shape)));
    if (lengths)
        agree =
            um_logical_and(agree, um_sequence_mask(flat(lengths), paths->shape.dims[1], UM_BOOL));
    return (*result = um_cast(agree, UM_INT64));
}

UM_OP(crf_decoding, .inputs = 2, .most_inputs = 4, .attrs = {{"padded", UM_ATTR_BOOL}},
      .infer = infer_crf_decoding, .compose = compose_crf_decoding, .constants = UM_INS_FROM(0));

um_tensor *um_crf_decoding(um_tensor *emissions, um_tensor *transitions, um_tensor *tags,
                           um_tensor *lengths)
{
    um_tensor *paths;
    return um_apply_present(&um_op_crf_decoding, UM_TENSORS(emissions, transitions, tags, lengths),
                            2, UM_ATTRS({.integer = lengths != NULL}), &paths);
}

static bool infer_viterbi_decode(um_call *call)
{
    const um_tensor *emissions = call->in[UM_CRF_EMISSIONS], *lengths = call->in[2];
    if (!check_scores(call, lengths, 0) || !um_check_batch(emissions, lengths, "the emissions"))
        return false;
    int64_t count = emissions->shape.dims[0];
    call->meta[0] = (um_meta){emissions->dtype, .shape = {1, {count}}};
    call->meta[1] = (um_meta){UM_INT64, .shape = {2, {count, UM_UNKNOWN}}};
    return tag_count(emissions) != 1 || !call->attr->integer ||
           um_invalid("one tag cannot stand for both the start and the stop");
}

static bool compose_viterbi_decode(const um_call *call, um_tensor **results)
{
    um_tensor *moves = call->in[UM_CRF_TRANSITIONS], *lengths = call->in[2], *best[2];
    um_tensor *ends = call->attr->integer ? um_slice(moves, 0, -1, -1 - UM_CRF_MOVES, -1)
                                          : um_zeros(UM_INTS(2, tag_count(moves)), moves->dtype);
    um_tensor *transitions = um_concat(UM_TENSORS(ends, moves), 0);
    um_scalar longest = {.integer = 0};
    if (!um_apply_present(&um_op_best_path, UM_TENSORS(call->in[0], transitions, lengths), 3, NULL,
                          best))
        return false;
    um_tensor *greatest = lengths->numel ? um_max(lengths, UM_NO_INTS, false) : um_integer(0);
    return greatest && um_scalar_of(greatest, &longest) && (results[0] = flat(best[1])) &&
           (results[1] = um_contiguous(um_slice(best[0], 1, 0, longest.integer, 1)));
}

UM_OP(viterbi_decode, .inputs = 3, .attrs = {{"has_ends", UM_ATTR_BOOL}}, .extra_outputs = 1,
      .infer = infer_viterbi_decode, .compose = compose_viterbi_decode,
      .constants = UM_INS_FROM(0));

bool um_viterbi_decode(um_tensor *emissions, um_tensor *moves, um_tensor *lengths, bool has_ends,
                       um_tensor **scores, um_tensor **paths)
{
    um_tensor *results[2];
    if (!um_present(scores) || !um_present(paths) ||
        !um_apply_present(&um_op_viterbi_decode, UM_TENSORS(emissions, moves, lengths), 3,
                          UM_ATTRS({.integer = has_ends}), results))
        return false;
    *scores = results[0];
    *paths = results[1];
    return true;
}

const um_op *const um_crf_ops[] = {&um_op_linear_chain_crf, &um_op_crf_decoding,
                                   &um_op_viterbi_decode, NULL};

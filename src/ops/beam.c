/* Beam search over ragged batches. The kernels find their results' sizes and LoD. Like the ops
 * on tensor arrays, these are listed in graph/program_ops.c. */
#include "umiak/beam.h"

#include "ops/ops.h"

static bool check_beam_size(const um_call *call)
{
    int64_t size = call->attr->integer;
    return size > 0 || (call->symbolic && size == UM_LATE) ||
           um_invalid("the beam size must be positive, not %" PRId64, size);
}

static bool check_step(const um_tensor *ids, const um_tensor *scores)
{
    return um_check_kind(ids, UM_KIND_INTEGER, "the ids") &&
           um_check_kind(scores, UM_KIND_REAL, "the scores") &&
           (um_dims_agree(ids->numel, scores->numel) ||
            um_invalid("ids of shape %s do not fit scores of shape %s", UM_SHAPE_TEXT(ids->shape),
                       UM_SHAPE_TEXT(scores->shape)));
}

static bool infer_beam_search(um_call *call)
{
    const um_tensor *last_ids = call->in[0], *scores = call->in[2];
    int64_t level = call->attr[2].integer;
    if (!check_beam_size(call) || !check_step(last_ids, call->in[1]) ||
        !um_check_kind(scores, UM_KIND_REAL, "the scores") ||
        !um_check_rank(scores, 1, UM_MAX_RANK, "the scores") ||
        (call->n_in > 3 && !check_step(call->in[3], scores)) ||
        !um_check_ragged(scores, "the scores"))
        return false;
    if (!um_dims_agree(last_ids->numel, scores->shape.dims[0]))
        return um_invalid("last ids of shape %s are not one for each row of the scores %s",
                          UM_SHAPE_TEXT(last_ids->shape), UM_SHAPE_TEXT(scores->shape));
    if (!call->symbolic && (level < 0 || level >= um_lod_levels(scores)))
        return um_invalid("the scores have no level %" PRId64 ", since their LoD has %d", level,
                          um_lod_levels(scores));
    const um_lod *declared = call->symbolic ? last_ids->is.lod : NULL;
    call->meta[0] = (um_meta){UM_INT64, {2, {UM_UNKNOWN, 1}}, declared};
    call->meta[1] = (um_meta){call->in[1]->dtype, call->meta[0].shape, declared};
    call->meta[2] = (um_meta){UM_INT32, .shape = {1, {UM_UNKNOWN}}};
    return true;
}

/* (last ids, last scores, scores, and perhaps ids) */
UM_OP(beam_search, .inputs = 3, .most_inputs = 4,
      .attrs = {{"beam_size", UM_ATTR_INTEGER},
                {"end_id", UM_ATTR_INTEGER},
                {"level", UM_ATTR_INTEGER},
                {"is_accumulated", UM_ATTR_BOOL}},
      .extra_outputs = 2, .infer = infer_beam_search, .constants = UM_INS_FROM(0));

bool um_beam_search(um_tensor *last_ids, um_tensor *last_scores, um_tensor *ids, um_tensor *scores,
                    um_beam_options options, um_tensor **results)
{
    um_tensor *inputs[] = {last_ids, last_scores, scores, ids};
    return um_apply_framed(&um_op_beam_search, inputs, ids ? 4 : 3,
                           UM_ATTRS({.integer = options.beam_size}, {.integer = options.end_id},
                                    {.integer = options.level},
                                    {.integer = options.is_accumulated}),
                           results);
}

static bool infer_beam_search_decode(um_call *call)
{
    int steps = call->n_in / 2;
    if (call->n_in % 2)
        return um_invalid("each step needs both ids and scores");
    for (int step = 0; step < steps; step++) {
        const um_tensor *ids = call->in[step];
        if (!check_step(ids, call->in[steps + step]) || !um_check_ragged(ids, "the ids"))
            return false;
        if (!call->symbolic && (um_lod_levels(ids) != 2 || ids->numel != ids->shape.dims[0]))
            return um_invalid("step %d must have one id a row and 2 levels of LoD, not the shape "
                              "%s and %d",
                              step, UM_SHAPE_TEXT(ids->shape), um_lod_levels(ids));
    }
    const um_lod *declared = call->symbolic ? call->in[0]->is.lod : NULL;
    call->meta[0] = (um_meta){UM_INT64, {1, {UM_UNKNOWN}}, declared};
    call->meta[1] = (um_meta){call->in[steps]->dtype, call->meta[0].shape, declared};
    return check_beam_size(call);
}

/* (the ids of each step, then the scores of each) */
UM_OP(beam_search_decode, .inputs = 2, .most_inputs = UM_MANY,
      .attrs = {{"beam_size", UM_ATTR_INTEGER}, {"end_id", UM_ATTR_INTEGER}}, .extra_outputs = 1,
      .infer = infer_beam_search_decode, .constants = UM_INS_FROM(0));

bool um_beam_search_decode(um_tensor *const *ids, um_tensor *const *scores, int steps,
                           int64_t beam_size, int64_t end_id, um_tensor **results)
{
    if (steps < 1 || steps > INT32_MAX / 2)
        return um_invalid("beam_search_decode: there cannot be %d steps", steps);
    if (!um_present(ids) || !um_present(scores))
        return false;
    UM_SCRATCH(um_tensor *, inputs, 2 * steps);
    for (int step = 0; inputs && step < steps; step++) {
        inputs[step] = ids[step];
        inputs[steps + step] = scores[step];
    }
    bool ok =
        inputs && um_apply_framed(&um_op_beam_search_decode, inputs, 2 * steps,
                                  UM_ATTRS({.integer = beam_size}, {.integer = end_id}), results);
    um_free(inputs_heap);
    return ok;
}

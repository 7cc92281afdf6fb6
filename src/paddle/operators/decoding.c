/* Operators that tag, transcribe and search sequences, and that judge the results. */
#include "paddle/operators/layers.h"
#include "umiak/alignment.h"
#include "umiak/beam.h"
#include "umiak/recurrent.h"
#include "umiak/tagging.h"

static bool linear_chain_crf(um_operation *o)
{
    um_tensor *emissions = um_in(o, "Emission"), *transitions = um_in(o, "Transition");
    um_tensor *tags = um_in(o, "Label"), *lengths = um_in_or_null(o, "Length");
    return um_give(o, "LogLikelihood", um_linear_chain_crf(emissions, transitions, tags, lengths));
}

static bool crf_decoding(um_operation *o)
{
    um_tensor *emissions = um_in(o, "Emission"), *transitions = um_in(o, "Transition");
    um_tensor *tags = um_in_or_null(o, "Label"), *lengths = um_in_or_null(o, "Length");
    return um_give(o, "ViterbiPath", um_crf_decoding(emissions, transitions, tags, lengths));
}

static bool viterbi_decode(um_operation *o)
{
    um_tensor *emissions = um_in(o, "Input"), *moves = um_in(o, "Transition"), *scores, *paths;
    bool has_ends = um_attr_int(o, "include_bos_eos_tag", true);
    return um_viterbi_decode(emissions, moves, um_in(o, "Length"), has_ends, &scores, &paths) &&
           um_give(o, "Scores", scores) && um_give(o, "Path", paths);
}

static bool chunk_eval(um_operation *o)
{
    static const char *const schemes[] = {"plain", "IOB", "IOE", "IOBES", NULL};
    um_chunk_scheme scheme =
        (um_chunk_scheme)um_attr_word(o, "chunk_scheme", schemes, UM_CHUNKS_IOB);
    um_ints excluded = um_attr_ints(o, "excluded_chunk_types", UM_NO_INTS);
    um_chunk_scores s;
    return um_chunk_eval(um_in(o, "Inference"), um_in(o, "Label"), um_in_or_null(o, "SeqLength"),
                         scheme, um_attr_int(o, "num_chunk_types", 0), excluded, &s) &&
           um_give(o, "Precision", s.precision) && um_give(o, "Recall", s.recall) &&
           um_give(o, "F1-Score", s.f1) && um_give(o, "NumInferChunks", s.predicted) &&
           um_give(o, "NumLabelChunks", s.labelled) && um_give(o, "NumCorrectChunks", s.correct);
}

/* Padded batches have both lengths, and ragged ones neither. */
static bool read_lengths(um_operation *o, const char *first, const char *second,
                         um_tensor *lengths[2])
{
    bool padded = um_in_or_null(o, first) || um_in_or_null(o, second);
    lengths[0] = padded ? um_in(o, first) : NULL;
    lengths[1] = padded ? um_in(o, second) : NULL;
    return !o->failed;
}

static bool warpctc(um_operation *o)
{
    um_tensor *logits = um_in(o, "Logits"), *labels = um_in(o, "Label"), *lengths[2];
    int64_t blank = um_attr_int(o, "blank", 0);
    bool per_frame = um_attr_int(o, "norm_by_times", false);
    return read_lengths(o, "LogitsLength", "LabelLength", lengths) &&
           um_give(o, "Loss", um_warpctc(logits, labels, lengths[0], lengths[1], blank, per_frame));
}

static bool ctc_align(um_operation *o)
{
    um_tensor *ids = um_in(o, "Input"), *lengths = um_in_or_null(o, "InputLength"), *new_lengths;
    um_tensor *aligned = um_ctc_align(ids, lengths, um_attr_int(o, "blank", 0),
                                      um_attr_int(o, "merge_repeated", true),
                                      um_attr_int(o, "padding_value", 0), &new_lengths);
    return aligned && um_give(o, "Output", um_as(aligned, ids->dtype)) &&
           um_give(o, "OutputLength", um_as(new_lengths, ids->dtype));
}

static bool edit_distance(um_operation *o)
{
    um_tensor *ids = um_in(o, "Hyps"), *labels = um_in(o, "Refs"), *lengths[2];
    bool normalized = um_attr_int(o, "normalized", false);
    if (!read_lengths(o, "HypsLength", "RefsLength", lengths))
        return false;
    um_tensor *distances =
        um_edit_distance(ids, labels, lengths[0], lengths[1], normalized, UM_NO_INTS);
    um_tensor *count = um_sum(um_full_like(distances, um_integer(1), UM_INT64), UM_INTS(0), false);
    return um_give(o, "Out", distances) && um_give(o, "SequenceNum", count);
}

static bool gather_tree(um_operation *o)
{
    return um_give(o, "Out", um_gather_tree(um_in(o, "Ids"), um_in(o, "Parents")));
}

static bool beam_search(um_operation *o)
{
    um_beam_options options = {um_attr_int(o, "beam_size", 0), um_attr_int(o, "end_id", 0),
                               um_axis_from(o, NULL, "level", 0),
                               um_attr_int(o, "is_accumulated", true)};
    um_tensor *results[3];
    return um_beam_search(um_in(o, "pre_ids"), um_in(o, "pre_scores"), um_in_or_null(o, "ids"),
                          um_in(o, "scores"), options, results) &&
           um_give(o, "selected_ids", results[0]) && um_give(o, "selected_scores", results[1]) &&
           um_give(o, "parent_idx", results[2]);
}

const um_operator um_decoding_operators[] = {
    {"linear_chain_crf", .apply = linear_chain_crf},
    {"crf_decoding", .apply = crf_decoding},
    {"viterbi_decode", .apply = viterbi_decode},
    {"chunk_eval", .apply = chunk_eval},
    {"warpctc", .apply = warpctc},
    {"ctc_align", .apply = ctc_align},
    {"edit_distance", .apply = edit_distance},
    {"gather_tree", .apply = gather_tree},
    {"beam_search", .apply = beam_search},
    {0},
};

/* The kernels on sequences of ids. */
#include <string.h>

#include "cpu/batch.h"
#include "umiak/tagging.h"

static bool is_listed(int64_t id, um_ints list)
{
    for (int64_t i = 0; i < list.count; i++)
        if (list.at[i] == id)
            return true;
    return false;
}

/* ---- Chunks ---- */

/* A letter for each role: Begin, Inside, End or Single. */
static const struct scheme {
    int64_t count;
    const char *roles;
} schemes[] = {[UM_CHUNKS_PLAIN] = {1, "I"},
               [UM_CHUNKS_IOB] = {2, "BI"},
               [UM_CHUNKS_IOE] = {2, "IE"},
               [UM_CHUNKS_IOBES] = {4, "BIES"}};

typedef struct {
    struct scheme scheme;
    int64_t types;
    um_ints excluded;
    int64_t predicted, labelled, correct;
} chunk_tally;

/* What happens just before a step, or after the last. */
typedef struct {
    bool cuts;      /* no chunk goes on across it */
    int64_t starts; /* the type of the counted chunk that starts, or -1 */
} chunk_edge;

static chunk_edge edge_before(const chunk_tally *tally, const int64_t *tags, int64_t t, int64_t end)
{
    if (t == end)
        return (chunk_edge){true, -1};
    struct scheme scheme = tally->scheme;
    int64_t type = tags[t] / scheme.count;
    bool cuts = t == 0 || type != tags[t - 1] / scheme.count;
    if (!cuts) {
        char role = scheme.roles[tags[t] % scheme.count];
        char last_role = scheme.roles[tags[t - 1] % scheme.count];
        cuts = role == 'B' || role == 'S' || last_role == 'E' || last_role == 'S';
    }
    bool counts = cuts && type < tally->types && !is_listed(type, tally->excluded);
    return (chunk_edge){cuts, counts ? type : -1};
}

static void count_chunks(chunk_tally *tally, const int64_t *predictions, const int64_t *labels,
                         int64_t length)
{
    bool in_step = false; /* both are inside chunks of one type that started together */
    for (int64_t t = 0; t <= length; t++) {
        chunk_edge predicted = edge_before(tally, predictions, t, length);
        chunk_edge labelled = edge_before(tally, labels, t, length);
        tally->predicted += predicted.starts >= 0;
        tally->labelled += labelled.starts >= 0;
        tally->correct += in_step && predicted.cuts && labelled.cuts;
        if (predicted.cuts || labelled.cuts)
            in_step = predicted.starts >= 0 && predicted.starts == labelled.starts;
    }
}

static bool run_chunk_eval(const um_call *call)
{
    chunk_tally tally = {.scheme = schemes[call->attr[0].integer],
                         .types = call->attr[1].integer,
                         .excluded = call->attr[2].ints};
    int64_t outside = tally.types * tally.scheme.count;
    const int64_t *predictions = um_read_ids(call->in[0]), *labels = um_read_ids(call->in[1]);
    um_batch batch;
    if (!predictions || !labels ||
        !um_read_batch(&batch, call->in[0], um_optional_input(call, 2)) ||
        !um_check_id_range(&batch, predictions, outside, "a predicted tag") ||
        !um_check_id_range(&batch, labels, outside, "a labelled tag"))
        return false;
    for (const um_steps *s = batch.at; s < batch.at + batch.count; s++)
        count_chunks(&tally, predictions + s->first, labels + s->first, s->length);
    int64_t counts[] = {tally.predicted, tally.labelled, tally.correct};
    double shared_by[] = {(double)counts[0], (double)counts[1],
                          (double)(counts[0] + counts[1]) / 2};
    for (int i = 0; i < UM_COUNT(counts); i++) {
        double ratio = tally.correct ? (double)tally.correct / shared_by[i] : 0;
        *(float *)um_data(call->out[i]) = (float)ratio;
        *(int64_t *)um_data(call->out[UM_COUNT(counts) + i]) = counts[i];
    }
    return true;
}

/* ---- Collapsing a CTC path ---- */

/* Copies the ids that stay, and gives their count. With `merge`, a repeated id goes too. */
static int64_t keep_ids(int64_t *kept, const int64_t *ids, int64_t length, um_ints dropped,
                        bool merge)
{
    int64_t count = 0;
    for (int64_t t = 0; t < length; t++)
        if (!is_listed(ids[t], dropped) && !(merge && t > 0 && ids[t] == ids[t - 1]))
            kept[count++] = ids[t];
    return count;
}

/* Makes the first output, which the lengths in the second cut within the input's outer levels. */
static bool deliver_ragged(const um_call *call, const int64_t *ids, int64_t rows)
{
    um_ints lengths = {um_data(call->out[1]), call->out[1]->numel};
    const um_lod **lod = &call->meta->lod;
    if (!um_lod_within(lod, call->in[0]->is.lod->outer, lengths, true, rows))
        return false;
    bool ok = um_allocate_output(call, 0, 0, rows);
    um_drop(*lod);
    if (ok)
        memcpy(um_data(call->out[0]), ids, (size_t)rows * sizeof *ids);
    return ok;
}

static bool run_ctc_align(const um_call *call)
{
    um_tensor *lengths = um_optional_input(call, 1);
    const int64_t *ids = um_read_ids(call->in[0]);
    int64_t *kept = lengths ? um_data(call->out[0]) : um_scratch(call->in[0]->numel, UM_INT64);
    int64_t *new_lengths = um_data(call->out[1]), rows = 0;
    um_batch batch;
    if (!ids || !kept || !um_read_batch(&batch, call->in[0], lengths) ||
        (lengths && !um_copy_elements(call->out[0], um_integer(call->attr[2].integer))))
        return false;
    for (int64_t i = 0; i < batch.count; i++) {
        um_steps s = batch.at[i];
        new_lengths[i] = keep_ids(kept + (lengths ? s.first : rows), ids + s.first, s.length,
                                  UM_INTS(call->attr[0].integer), call->attr[1].integer);
        rows += new_lengths[i];
    }
    return lengths || deliver_ragged(call, kept, rows);
}

/* ---- The edit distance ---- */

typedef struct {
    um_batch inputs, labels;
    const int64_t *input_ids, *label_ids;
    bool normalized;
    um_ints ignored;
    float *distances;
    char *scratch;
    int64_t room; /* ids for each thread: a row of the table, and a label */
} distance_job;

/* row[j] is the distance between the input so far and the first j ids of the label. */
static int64_t levenshtein(int64_t *row, um_ints input, um_ints label, um_ints ignored)
{
    for (int64_t j = 0; j <= label.count; j++)
        row[j] = j;
    for (int64_t i = 0; i < input.count; i++) {
        if (is_listed(input.at[i], ignored))
            continue;
        int64_t diagonal = row[0]++;
        for (int64_t j = 0; j < label.count; j++) {
            int64_t substituted = diagonal + (input.at[i] != label.at[j]);
            diagonal = row[j + 1];
            row[j + 1] = um_least(substituted, um_least(diagonal, row[j]) + 1);
        }
    }
    return row[label.count];
}

static void measure_pairs(void *context, int64_t begin, int64_t end, int thread)
{
    const distance_job *job = context;
    int64_t *label = (int64_t *)job->scratch + thread * job->room;
    for (int64_t i = begin; i < end; i++) {
        um_steps in = job->inputs.at[i], given = job->labels.at[i];
        int64_t length =
            keep_ids(label, job->label_ids + given.first, given.length, job->ignored, false);
        int64_t edits = levenshtein(label + length, (um_ints){job->input_ids + in.first, in.length},
                                    (um_ints){label, length}, job->ignored);
        job->distances[i] = (float)edits / (float)(job->normalized ? um_most(length, 1) : 1);
    }
}

static bool run_edit_distance(const um_call *call)
{
    distance_job job = {.input_ids = um_read_ids(call->in[0]),
                        .label_ids = um_read_ids(call->in[1]),
                        .normalized = call->attr[0].integer,
                        .ignored = call->attr[1].ints,
                        .distances = um_data(call->out[0])};
    if (!job.input_ids || !job.label_ids ||
        !um_read_batch(&job.inputs, call->in[0], um_optional_input(call, 2)) ||
        !um_read_batch(&job.labels, call->in[1], um_optional_input(call, 3)))
        return false;
    job.room = 2 * job.labels.longest + 1;
    return um_parallel_with_scratch(job.inputs.count, um_batch_grain(&job.inputs, job.room),
                                    measure_pairs, &job, &job.scratch,
                                    job.room * (int64_t)sizeof(int64_t));
}

const um_cpu_entry um_cpu_labels[] = {{"chunk_eval", run_chunk_eval},
                                      {"ctc_align", run_ctc_align},
                                      {"edit_distance", run_edit_distance},
                                      {0}};

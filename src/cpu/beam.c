/* Beam search over ragged batches. Scores are compared in float64, which holds every real dtype. */
#include <string.h>

#include "cpu/cpu.h"

typedef struct {
    int64_t prefix, id;
    double score;
} candidate;

/* Of two equal scores the later prefix's is the better, as in Paddle. */
static bool is_worse(candidate a, candidate b)
{
    return a.score < b.score || (a.score == b.score && a.prefix < b.prefix);
}

/* The best candidates so far, best first. */
typedef struct {
    candidate *at;
    int64_t count, capacity;
} beam;

static void offer(beam *b, candidate offered)
{
    if (b->count < b->capacity)
        b->count++;
    else if (is_worse(offered, b->at[b->count - 1]))
        return;
    int64_t place = b->count - 1;
    for (; place > 0 && is_worse(b->at[place - 1], offered); place--)
        b->at[place] = b->at[place - 1];
    b->at[place] = offered;
}

static void *elements_as(um_tensor *x, um_dtype dtype)
{
    x = um_working_input(x, dtype);
    return x ? um_data(x) : NULL;
}

static void *records(int64_t count, size_t size)
{
    um_tensor *space = um_empty(UM_INTS(count, (int64_t)size), UM_UINT8);
    return space ? um_data(space) : NULL;
}

/* Allocates the ids and the scores, whose rows these two levels cut. Gives room for the scores in
 * float64, for um_finish_output. */
static um_tensor *allocate_results(const um_call *call, um_ints outer, um_ints inner)
{
    const um_lod *lod;
    int64_t rows = inner.at[inner.count - 1];
    bool ok = um_lod_new(&lod, (um_ints[]){outer, inner}, 2, false, rows);
    for (int i = 0; ok && i < 2; i++) {
        call->meta[i].lod = lod;
        ok = um_allocate_output(call, i, 0, rows);
        call->meta[i].lod = NULL;
    }
    um_drop(lod);
    return ok ? um_working_output(call->out[1], UM_FLOAT64) : NULL;
}

typedef struct {
    const int64_t *last_ids, *ids; /* the latter may be NULL */
    const double *last_scores, *scores;
    const int64_t *sources; /* offsets of rows */
    int64_t width, end_id;
    beam *beams;
} search;

static void search_source(const search *s, int64_t source)
{
    beam *b = &s->beams[source];
    for (int64_t row = s->sources[source]; row < s->sources[source + 1]; row++) {
        if (s->last_ids[row] == s->end_id) {
            offer(b, (candidate){row, s->end_id, s->last_scores[row]});
            continue;
        }
        for (int64_t k = 0, at = row * s->width; k < s->width; k++, at++)
            offer(b, (candidate){row, s->ids ? s->ids[at] : k, s->scores[at]});
    }
    bool had_ended = true;
    for (int64_t i = 0; i < b->count; i++)
        had_ended &= s->last_ids[b->at[i].prefix] == s->end_id;
    if (had_ended)
        b->count = 0;
}

static void search_sources(void *job, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    for (int64_t source = begin; source < end; source++)
        search_source(job, source);
}

/* The offsets of one level, counted in rows. */
static um_ints row_offsets(const um_tensor *x, int level)
{
    um_ints offsets = um_lod_offsets(x, level);
    int64_t *rows = um_scratch(offsets.count, UM_INT64);
    if (rows)
        memcpy(rows, offsets.at, (size_t)offsets.count * sizeof *rows);
    while (rows && ++level < um_lod_levels(x)) {
        const int64_t *inner = um_lod_offsets(x, level).at;
        for (int64_t i = 0; i < offsets.count; i++)
            rows[i] = inner[rows[i]];
    }
    return (um_ints){rows, offsets.count};
}

/* No beam is larger than its source's candidates, whatever size was asked for. */
static bool make_beams(search *s, int64_t count, int64_t beam_size)
{
    if (!(s->beams = records(count, sizeof(beam))))
        return false;
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t offered = (s->sources[i + 1] - s->sources[i]) * um_most(s->width, 1);
        total += (s->beams[i] = (beam){.capacity = um_least(beam_size, offered)}).capacity;
    }
    candidate *room = records(total, sizeof *room);
    for (int64_t i = 0; room && i < count; room += s->beams[i++].capacity)
        s->beams[i].at = room;
    return room != NULL;
}

/* A counting sort by prefix, within which the best stays first. */
static bool write_chosen(const um_call *call, const beam *beams, um_ints sources)
{
    int64_t rows = call->in[0]->numel, *next = um_scratch(rows + 1, UM_INT64);
    if (!next)
        return false;
    memset(next, 0, (size_t)(rows + 1) * sizeof *next);
    const beam *end = beams + sources.count - 1;
    for (const beam *b = beams; b < end; b++)
        for (int64_t i = 0; i < b->count; i++)
            next[b->at[i].prefix + 1]++;
    for (int64_t row = 0; row < rows; row++)
        next[row + 1] += next[row];
    um_tensor *scores = allocate_results(call, sources, (um_ints){next, rows + 1});
    if (!scores || !um_allocate_output(call, 2, 0, next[rows]))
        return false;
    for (const beam *b = beams; b < end; b++) {
        for (const candidate *chosen = b->at; chosen < b->at + b->count; chosen++) {
            int64_t place = next[chosen->prefix]++;
            ((int64_t *)um_data(call->out[0]))[place] = chosen->id;
            ((double *)um_data(scores))[place] = chosen->score;
            ((int32_t *)um_data(call->out[2]))[place] = (int32_t)chosen->prefix;
        }
    }
    return um_finish_output(call->out[1], scores);
}

static bool beam_search(const um_call *call)
{
    um_tensor *scores = call->in[2];
    um_ints sources = row_offsets(scores, (int)call->attr[2].integer);
    int64_t rows = scores->shape.dims[0], width = um_span(&scores->shape, 1, scores->shape.rank);
    if (!call->attr[3].integer)
        scores = um_add(um_log(um_reshape(scores, UM_INTS(rows, width))),
                        um_reshape(call->in[1], UM_INTS(rows, 1)));
    search s = {.last_ids = elements_as(call->in[0], UM_INT64),
                .ids = call->n_in > 3 ? elements_as(call->in[3], UM_INT64) : NULL,
                .last_scores = elements_as(call->in[1], UM_FLOAT64),
                .scores = elements_as(scores, UM_FLOAT64),
                .sources = sources.at,
                .width = width,
                .end_id = call->attr[1].integer};
    int64_t count = sources.count - 1;
    if (!s.last_ids || (call->n_in > 3 && !s.ids) || !s.last_scores || !s.scores || !s.sources ||
        !make_beams(&s, count, call->attr[0].integer))
        return false;
    um_parallel(count, um_ceil_div(1 << 15, 1 + rows * width / um_most(count, 1)), search_sources,
                &s);
    return write_chosen(call, s.beams, sources);
}

/* What one step chose. */
typedef struct {
    const int64_t *ids;
    const double *scores;
    const um_lod *prefixes; /* cuts the rows, and its outer level gives each source its prefixes */
} step;

/* A sentence, by its last word. */
typedef struct {
    const step *last;
    int64_t row;
} ending;

typedef struct {
    step *steps;
    int n_steps;
    int64_t end_id;
} history;

static bool read_history(const um_call *call, history *h)
{
    *h = (history){.n_steps = call->n_in / 2, .end_id = call->attr[1].integer};
    if (!(h->steps = records(h->n_steps, sizeof(step))))
        return false;
    for (int t = 0; t < h->n_steps; t++) {
        const um_lod *lod = call->in[t]->is.lod;
        h->steps[t] = (step){elements_as(call->in[t], UM_INT64),
                             elements_as(call->in[h->n_steps + t], UM_FLOAT64), lod};
        if (!h->steps[t].ids || !h->steps[t].scores)
            return false;
        if (t > 0 && (lod->count != call->in[t - 1]->numel ||
                      lod->outer->count != h->steps[0].prefixes->outer->count))
            return um_invalid("the LoD of step %d does not follow from the step before it: its "
                              "prefixes must be those rows, of as many sources",
                              t);
    }
    return true;
}

/* The row of the step before that this row continues. */
static int64_t prefix_of(const step *s, int64_t row)
{
    int64_t low = 0, high = s->prefixes->count - 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (s->prefixes->offsets[middle + 1] <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Counts a sentence's words, and unless `ids` is NULL writes them before these two ends. Of the
 * end ids that fill a sentence which ended early, only the last counts. */
static int64_t trace(const history *h, ending e, int64_t *ids, double *scores)
{
    int64_t count = 0;
    for (const step *s = e.last;; e.row = prefix_of(s--, e.row)) {
        if (s == e.last || s->ids[e.row] != h->end_id) {
            count++;
            if (ids) {
                ids[-count] = s->ids[e.row];
                scores[-count] = s->scores[e.row];
            }
        }
        if (s == h->steps)
            return count;
    }
}

/* Finds a source's sentences, best first, at the last step that it reached. Returns how many. */
static int64_t find_endings(const history *h, int64_t source, ending *found)
{
    for (int t = h->n_steps - 1; t >= 0; t--) {
        const step *s = &h->steps[t];
        const int64_t *rows = s->prefixes->offsets, *prefixes = s->prefixes->outer->offsets;
        int64_t first = rows[prefixes[source]], count = rows[prefixes[source + 1]] - first;
        for (int64_t i = 0; i < count; i++) {
            int64_t place = i;
            for (; place > 0 && s->scores[found[place - 1].row] < s->scores[first + i]; place--)
                found[place] = found[place - 1];
            found[place] = (ending){s, first + i};
        }
        if (count > 0)
            return count;
    }
    return 0;
}

static bool beam_search_decode(const um_call *call)
{
    history h;
    if (!read_history(call, &h))
        return false;
    int64_t n_sources = h.steps->prefixes->outer->count, most = 0;
    for (int t = 0; t < h.n_steps; t++)
        most += call->in[t]->numel;
    ending *endings = records(most, sizeof *endings);
    int64_t *sources = um_scratch(n_sources + 1, UM_INT64), *words = um_scratch(most + 1, UM_INT64);
    if (!endings || !sources || !words)
        return false;
    sources[0] = words[0] = 0;
    for (int64_t i = 0; i < n_sources; i++) {
        int64_t count = find_endings(&h, i, endings + sources[i]);
        if (count > call->attr[0].integer)
            return um_invalid("source %" PRId64 " has %" PRId64 " sentences, but the beam size is "
                              "%" PRId64,
                              i, count, call->attr[0].integer);
        sources[i + 1] = sources[i] + count;
    }
    int64_t count = sources[n_sources];
    for (int64_t i = 0; i < count; i++)
        words[i + 1] = words[i] + trace(&h, endings[i], NULL, NULL);
    um_tensor *scores =
        allocate_results(call, (um_ints){sources, n_sources + 1}, (um_ints){words, count + 1});
    for (int64_t i = 0; scores && i < count; i++)
        trace(&h, endings[i], (int64_t *)um_data(call->out[0]) + words[i + 1],
              (double *)um_data(scores) + words[i + 1]);
    return scores && um_finish_output(call->out[1], scores);
}

const um_cpu_entry um_cpu_beam[] = {
    {"beam_search", beam_search},
    {"beam_search_decode", beam_search_decode},
    {0},
};

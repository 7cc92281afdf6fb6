/* Non-maximum suppression. Thresholds are float32, so that a score of 0.3 does not exceed 0.3. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/candidates.h"

static bool nms(const um_call *call)
{
    int64_t count = *call->in[0]->shape.dims, kept = 0, *places = um_scratch(count, UM_INT64);
    const double *boxes = um_doubles_of(call->in[0]);
    if (!places || !boxes)
        return false;
    um_box_kind kind = {call->in[0]->dtype, true};
    float limit = (float)call->attr->real;
    for (int64_t i = 0; i < count; i++) {
        int64_t k = 0; /* unlike um_suppress, this keeps a box whose overlap is NaN */
        while (k < kept && !(um_overlap(boxes + 4 * i, boxes + 4 * places[k], kind) > limit))
            k++;
        if (k == kept)
            places[kept++] = i;
    }
    if (!um_allocate_output(call, 0, 0, kept))
        return false;
    memcpy(um_data(call->out[0]), places, (size_t)kept * sizeof *places);
    return true;
}

typedef struct {
    const um_attr *attr;
    um_box_kind kind;
    const double *boxes, *scores;
    const int64_t *counts; /* NULL if all classes share an image's `length` boxes */
    int64_t images, classes, length;
    double *worst_overlaps; /* room for one class */
} batch;

/* What tells the two kinds apart: thinning one class's ranked boxes, and an image's final order. */
typedef struct {
    void (*thin)(const batch *b, um_candidates *list);
    int (*order)(const void *, const void *); /* NULL for the best first */
} method;

static void add_class(const batch *b, um_candidates *list, int64_t image, int64_t first,
                      int64_t label)
{
    float least = (float)b->attr[NMS_LEAST_SCORE].real;
    int64_t count = b->counts ? b->counts[image] : b->length, step = b->counts ? b->classes : 1;
    int64_t place = b->counts ? first * b->classes + label : first;
    const double *scores = b->scores + (b->counts ? place : (image * b->classes + label) * count);
    for (int64_t i = 0; i < count; i++, place += step)
        if (scores[i * step] > least)
            list->at[list->count++] =
                (um_candidate){scores[i * step], b->boxes + 4 * place, label, place};
}

static int64_t find_in_image(const batch *b, method how, um_candidate *room, int64_t image,
                             int64_t first)
{
    um_candidates found = {room, 0};
    for (int64_t label = 0; label < b->classes; label++) {
        if (label == b->attr[NMS_BACKGROUND].integer)
            continue;
        um_candidates list = {found.at + found.count, 0};
        add_class(b, &list, image, first, label);
        um_keep_best(&list, b->attr[NMS_PER_CLASS].integer);
        how.thin(b, &list);
        found.count += list.count;
    }
    um_keep_best(&found, b->attr[NMS_PER_IMAGE].integer);
    if (how.order)
        qsort(found.at, (size_t)found.count, sizeof *found.at, how.order);
    return found.count;
}

static bool give(const um_call *call, um_candidates found, um_tensor *counts)
{
    if (!um_allocate_output(call, 0, 0, found.count) ||
        !um_allocate_output(call, 1, 0, found.count) ||
        !um_allocate_output(call, 2, 0, counts->numel))
        return false;
    um_tensor *rows = um_working_output(call->out[0], UM_FLOAT64);
    for (int64_t i = 0; rows && i < found.count; i++) {
        double *row = (double *)um_data(rows) + 6 * i;
        row[0] = (double)found.at[i].label;
        row[1] = found.at[i].score;
        memcpy(row + 2, found.at[i].box, 4 * sizeof *row);
        ((int32_t *)um_data(call->out[1]))[i] = (int32_t)found.at[i].place;
    }
    return rows && um_finish_output(call->out[0], rows) && um_finish_output(call->out[2], counts);
}

static bool give_mark(const um_call *call)
{
    call->meta[0].shape.dims[1] = 1;
    for (int i = 0; i < 3; i++)
        if (!um_allocate_output(call, i, 0, 1) ||
            !um_copy_elements(call->out[i], um_integer(i < 2 ? -1 : 1)))
            return false;
    return true;
}

static int64_t count_above(const double *scores, int64_t count, float least)
{
    int64_t above = 0;
    for (int64_t i = 0; i < count; i++)
        above += scores[i] > least;
    return above;
}

static bool by_class(const um_call *call, method how, bool marks_none)
{
    um_tensor *boxes = call->in[0], *scores = call->in[1];
    bool is_counted = call->n_in > 2;
    batch b = {.attr = call->attr,
               .kind = {boxes->dtype, call->attr[NMS_NORMALIZED].integer},
               .boxes = um_doubles_of(boxes),
               .scores = um_doubles_of(scores),
               .counts = is_counted ? um_read_integers(call->in[2]).at : NULL,
               .images = is_counted ? call->in[2]->numel : *boxes->shape.dims,
               .classes = scores->numel ? scores->shape.dims[1] : 0,
               .length = boxes->shape.dims[1]};
    if (!b.boxes || !b.scores || (is_counted && !b.counts))
        return false;
    int64_t most = count_above(b.scores, scores->numel, (float)b.attr[NMS_LEAST_SCORE].real);
    um_candidates found = um_candidates_room(most);
    um_tensor *counts = um_empty(UM_INTS(b.images), UM_INT64);
    if (!found.at || !counts || !(b.worst_overlaps = um_scratch(most, UM_FLOAT64)))
        return false;
    int64_t *each = um_data(counts);
    for (int64_t image = 0, first = 0; image < b.images; image++) {
        found.count += each[image] = find_in_image(&b, how, found.at + found.count, image, first);
        first += b.counts ? b.counts[image] : b.length;
    }
    return found.count == 0 && marks_none ? give_mark(call) : give(call, found, counts);
}

static void drop_overlapped(const batch *b, um_candidates *list)
{
    um_suppress(list, b->kind, (float)b->attr[NMS_OVERLAP].real, (float)b->attr[NMS_ETA].real,
                b->attr[NMS_PER_IMAGE].integer);
}

static int by_label_and_place(const void *first, const void *second)
{
    const um_candidate *a = first, *b = second;
    if (a->label != b->label)
        return a->label < b->label ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static int by_label_and_score(const void *first, const void *second)
{
    const um_candidate *a = first, *b = second;
    if (a->label == b->label && a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return by_label_and_place(a, b);
}

static bool multiclass_nms(const um_call *call)
{
    method how = {drop_overlapped, call->n_in > 2 ? by_label_and_place : by_label_and_score};
    return by_class(call, how, call->attr[NMS_MARKS_NONE].integer);
}

/* A better box lowers a score by their overlap, the less so the more it is overlapped itself. */
static void decay_overlapped(const batch *b, um_candidates *list)
{
    bool gaussian = b->attr[NMS_GAUSSIAN].integer;
    double sigma = b->attr[NMS_SIGMA].real, *worst = b->worst_overlaps;
    for (int64_t i = 0; i < list->count; i++) {
        double decay = 1;
        worst[i] = 0;
        for (int64_t k = 0; k < i; k++) {
            double overlap = um_overlap(list->at[i].box, list->at[k].box, b->kind);
            worst[i] = fmax(worst[i], overlap);
            decay = fmin(decay, gaussian ? exp((worst[k] * worst[k] - overlap * overlap) * sigma)
                                         : (1 - overlap) / (1 - worst[k]));
        }
        list->at[i].score = um_rounded_as(b->kind.dtype, list->at[i].score * decay);
    }
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++)
        if (list->at[i].score > (float)b->attr[NMS_LEAST_DECAYED].real)
            list->at[kept++] = list->at[i];
    list->count = kept;
}

static bool matrix_nms(const um_call *call)
{
    return by_class(call, (method){decay_overlapped, NULL}, false);
}

const um_cpu_entry um_cpu_suppress[] = {
    {"nms", nms}, {"multiclass_nms", multiclass_nms}, {"matrix_nms", matrix_nms}, {0}};

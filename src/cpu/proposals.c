/* A region proposal network's boxes. Only the best anchors are moved at all. */
#include <math.h>
#include <string.h>

#include "cpu/candidates.h"

typedef struct {
    const um_attr *attr;
    um_box_kind kind;
    const double *scores, *deltas, *sizes; /* of one image, by anchor */
    const double *anchors, *variances;
    int64_t count; /* of anchors */
} image;

/* Moves an anchor into `box`. False if that is then too small. */
static bool propose(const image *m, int64_t place, double *box)
{
    const double most_growth = log(1000.0 / 16);
    const double *anchor = m->anchors + 4 * place, *delta = m->deltas + 4 * place;
    const double *variance = m->variances + 4 * place;
    double least = fmax((float)m->attr[RPN_LEAST_SIZE].real, 1);
    double scale = m->attr[RPN_SCALED].integer ? m->sizes[2] : 1;
    int extra = !m->kind.normalized;
    bool is_large = true;
    for (int start = 0, end = 2; start < 2; start++, end++) {
        double side = anchor[end] - anchor[start] + extra, last = m->sizes[1 - start] - extra;
        double centre = anchor[start] + side * (0.5 + variance[start] * delta[start]);
        double reach = side * exp(fmin(variance[end] * delta[end], most_growth)) / 2;
        box[start] = fmax(fmin(centre - reach, last), 0);
        box[end] = fmax(fmin(centre + reach - extra, last), 0);
        is_large = is_large && (box[end] - box[start]) / scale + extra >= least;
    }
    return is_large;
}

/* There is room for a candidate and a box for each anchor, and for at least one. */
static int64_t find_in_image(const image *m, um_candidate *room, double *boxes)
{
    const um_attr *attr = m->attr;
    um_candidates list = {room, m->count};
    for (int64_t i = 0; i < m->count; i++)
        room[i] = (um_candidate){.score = m->scores[i], .place = i};
    um_keep_best(&list, attr[RPN_BEFORE].integer > 0 ? attr[RPN_BEFORE].integer : -1);
    int64_t kept = 0;
    for (int64_t i = 0; i < list.count; i++) {
        double *box = boxes + 4 * kept;
        if (propose(m, room[i].place, box)) /* the later of a tie will win, as in Paddle */
            room[kept++] = (um_candidate){room[i].score, box, 0, -room[i].place};
    }
    if (kept == 0) {
        *room = (um_candidate){.box = memset(boxes, 0, 4 * sizeof *boxes)};
        return 1;
    }
    list.count = kept;
    if (attr[RPN_OVERLAP].real > 0) {
        um_keep_best(&list, -1);
        um_suppress(&list, m->kind, (float)attr[RPN_OVERLAP].real, (float)attr[RPN_ETA].real,
                    attr[RPN_AFTER].integer > 0 ? attr[RPN_AFTER].integer : -1);
    }
    return list.count;
}

static bool give(const um_call *call, um_candidates found)
{
    if (!um_allocate_output(call, 0, 0, found.count) ||
        !um_allocate_output(call, 1, 0, found.count))
        return false;
    um_tensor *boxes = um_working_output(call->out[0], UM_FLOAT64);
    um_tensor *scores = um_working_output(call->out[1], UM_FLOAT64);
    if (!boxes || !scores)
        return false;
    for (int64_t i = 0; i < found.count; i++) {
        memcpy((double *)um_data(boxes) + 4 * i, found.at[i].box, 4 * sizeof(double));
        ((double *)um_data(scores))[i] = found.at[i].score;
    }
    return um_finish_output(call->out[0], boxes) && um_finish_output(call->out[1], scores);
}

static bool generate_proposals(const um_call *call)
{
    um_tensor *scores = call->in[0];
    image m = {.attr = call->attr,
               .kind = {scores->dtype, call->attr[RPN_NORMALIZED].integer},
               .scores = um_doubles_of(channels_to_last(scores)),
               .deltas = um_doubles_of(channels_to_last(call->in[1])),
               .sizes = um_doubles_of(call->in[2]),
               .anchors = um_doubles_of(call->in[3]),
               .variances = um_doubles_of(call->in[4]),
               .count = um_span(&scores->shape, 1, 4)};
    int64_t images = *scores->shape.dims, each = um_most(m.count, 1);
    um_candidates found = um_candidates_room(images * each);
    double *boxes = um_scratch(4 * images * each, UM_FLOAT64);
    if (!m.scores || !m.deltas || !m.sizes || !m.anchors || !m.variances || !found.at || !boxes)
        return false;
    for (int64_t i = 0; i < images; i++) {
        int64_t count = find_in_image(&m, found.at + found.count, boxes + 4 * i * each);
        ((int32_t *)um_data(call->out[2]))[i] = (int32_t)count;
        found.count += count;
        m.scores += m.count;
        m.deltas += 4 * m.count;
        m.sizes += call->in[2]->shape.dims[1];
    }
    return give(call, found);
}

const um_cpu_entry um_cpu_proposals[] = {{"generate_proposals", generate_proposals}, {0}};

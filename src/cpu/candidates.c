#include "cpu/candidates.h"

#include <math.h>
#include <stdlib.h>

um_candidates um_candidates_room(int64_t capacity)
{
    um_tensor *space = um_empty(UM_INTS(capacity, sizeof(um_candidate)), UM_UINT8);
    return (um_candidates){space ? um_data(space) : NULL, 0};
}

const double *um_doubles_of(um_tensor *x)
{
    x = um_working_input(x, UM_FLOAT64);
    return x ? um_data(x) : NULL;
}

/* A NaN comes last, so that the order is total. */
static int by_score(const void *first, const void *second)
{
    const um_candidate *a = first, *b = second;
    if (a->score > b->score || a->score < b->score)
        return a->score > b->score ? -1 : 1;
    if (!isnan(a->score) != !isnan(b->score))
        return isnan(a->score) ? 1 : -1;
    if (a->label != b->label)
        return a->label < b->label ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

void um_keep_best(um_candidates *list, int64_t most)
{
    qsort(list->at, (size_t)list->count, sizeof *list->at, by_score);
    list->count = most < 0 ? list->count : um_least(list->count, most);
}

static double area_of(const double *box, int extra)
{
    bool is_inverted = box[2] < box[0] || box[3] < box[1];
    return is_inverted ? 0 : (box[2] - box[0] + extra) * (box[3] - box[1] + extra);
}

double um_overlap(const double *a, const double *b, um_box_kind kind)
{
    if (b[0] > a[2] || b[2] < a[0] || b[1] > a[3] || b[3] < a[1])
        return 0;
    int extra = !kind.normalized;
    double shared = (fmin(a[2], b[2]) - fmax(a[0], b[0]) + extra) *
                    (fmin(a[3], b[3]) - fmax(a[1], b[1]) + extra);
    return um_rounded_as(kind.dtype, shared / (area_of(a, extra) + area_of(b, extra) - shared));
}

void um_suppress(um_candidates *list, um_box_kind kind, float limit, float eta, int64_t most)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count && kept != most; i++) {
        int64_t k = 0;
        while (k < kept && um_overlap(list->at[i].box, list->at[k].box, kind) <= limit)
            k++;
        if (k < kept)
            continue;
        list->at[kept++] = list->at[i];
        if (eta < 1 && limit > 0.5F)
            limit *= eta;
    }
    list->count = kept;
}

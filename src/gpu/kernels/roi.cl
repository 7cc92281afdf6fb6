/* The bins of boxes. A thread takes one channel of one bin. */
#include "gpu/kernels/digits.h"
#include "ops/bins.h"

typedef struct {
    double box[4];
    int64_t x, y;
    int64_t first; /* its channel in the image's first pixel */
} seat;

FUNCTION int64_t tasks_of(const um_bins *b)
{
    return b->boxes * b->size[1] * b->size[0] * b->channels;
}

FUNCTION seat seat_of(const um_bins *b, int64_t task, GLOBAL const double *boxes,
                      GLOBAL const int64_t *images)
{
    seat s;
    s.first = take_digit(&task, b->channels);
    s.x = take_digit(&task, b->size[0]);
    s.y = take_digit(&task, b->size[1]);
    FOR_TIMES (i, 4)
        s.box[i] = boxes[4 * task + i];
    s.first += images[task] * b->extent[1] * b->extent[0] * b->depth;
    s.first += b->sensitive ? (s.y * b->size[0] + s.x) * b->channels : 0;
    return s;
}

/* With `spreads`, the bins are added to the pixels instead. */
FUNCTION void average(GLOBAL T *pixels, GLOBAL T *bins, GLOBAL const double *boxes,
                      GLOBAL const int64_t *images, um_bins b, int spreads)
{
    FOR_EACH (task, tasks_of(&b)) {
        seat s = seat_of(&b, task, boxes, images);
        um_bin columns = um_averaged_bin(&b, s.box, 0, s.x),
               rows = um_averaged_bin(&b, s.box, 1, s.y);
        T sum = 0;
        for (int64_t i = 0; i < rows.count; i++) {
            um_tap y = um_tap_at(&b, &rows, i);
            for (int64_t j = 0; j < columns.count; j++) {
                um_tap x = um_tap_at(&b, &columns, j);
                FOR_TIMES (k, 4) {
                    T weight = (T)(y.weights[k / 2] * x.weights[k % 2]);
                    GLOBAL T *pixel = pixels + s.first +
                                      ((y.first + k / 2) * b.extent[0] + x.first + k % 2) * b.depth;
                    if (weight != 0 && spreads)
                        PASTE(atomic_add_, DTYPE)(pixel, weight * bins[task]);
                    else if (weight != 0)
                        sum += weight * *pixel;
                }
            }
        }
        if (!spreads)
            bins[task] = sum;
    }
}

FUNCTION void find_largest(GLOBAL const T *pixels, GLOBAL int64_t *bins, GLOBAL const double *boxes,
                           GLOBAL const int64_t *images, um_bins b, int unused)
{
    FOR_EACH (task, tasks_of(&b)) {
        seat s = seat_of(&b, task, boxes, images);
        um_bin columns = um_whole_bin(&b, s.box, 0, s.x), rows = um_whole_bin(&b, s.box, 1, s.y);
        int64_t best = -1;
        for (int64_t y = rows.start; y < rows.end; y++) {
            for (int64_t x = columns.start; x < columns.end; x++) {
                int64_t at = s.first + (y * b.extent[0] + x) * b.depth;
                best = best < 0 || pixels[at] > pixels[best] ? at : best;
            }
        }
        bins[task] = best;
    }
}

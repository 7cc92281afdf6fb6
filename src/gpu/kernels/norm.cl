/* The sums over pixels that the norms need, and the factors that follow from them. */
#include "gpu/kernels/digits.h"
#include "gpu/kernels/lanes.h"
#include "gpu/kernels/norm.h"

FUNCTION piece columns_of(um_columns c, int64_t item)
{
    int64_t sample = item, pack = take_digit(&sample, (c.width + PACK - 1) / PACK);
    piece top = pack_in_run(sample * c.length * c.width, c.width, pack);
    top.end = item < c.count ? top.end : 0;
    return top;
}

/* Fills [parts, samples, UM_COLUMN_SUMS, channels]. `grad` may be null, and `moments` is unless
 * each row has its own. `room` has those sums for each lane of each thread. */
FUNCTION void sum_columns(GLOBAL T *sums, GLOBAL const S *x, GLOBAL const S *grad,
                          GLOBAL const T *moments, um_columns c, int64_t samples, SHARED T *room)
{
    int64_t first = GROUP(1) * c.span;
    int down = ROWS_AT_ONCE(c), width = c.across * PACK;
    FOR_EACH_GROUP (block, COLUMN_BLOCKS(c)) {
        piece top = columns_of(c, COLUMN_PACK(c, block));
        pack origin = load_pack(x, top, 0, 0);
        T own[UM_COLUMN_SUMS][PACK] = {{0}};
        top.start += first * c.step;
        for (int row = FIRST_ROW(c); row < rows_in_part(c); row += HELD * down) {
            pack xs[HELD], grads[HELD];
            FOR_HELD (k) {
                piece p = piece_below(top, c, row + k * down);
                xs[k] = load_pack(x, p, 0, 0);
                grads[k] = grad ? load_pack(grad, p, 0, 0) : pack_of(0);
            }
            FOR_HELD (k) {
                int64_t at = 2 * (first + row + k * down);
                if (row + k * down < rows_in_part(c))
                    FOR_PACK (i) {
                        T value = get(xs[k].at[i]), g = get(grads[k].at[i]);
                        T d = moments ? (value - moments[at]) * moments[at + 1]
                                      : value - get(origin.at[i]);
                        own[UM_SUM_D][i] += d;
                        own[UM_SUM_SQUARE][i] += d * d;
                        own[UM_SUM_PRODUCT][i] += g * d;
                        own[UM_SUM_GRAD][i] += g;
                    }
            }
        }
        FOR_TIMES (which, UM_COLUMN_SUMS)
            FOR_PACK (i)
                room[(which * UM_GROUP + THREAD) * PACK + i] = own[which][i];
        BARRIER();
        for (int task = THREAD; task < UM_COLUMN_SUMS * width; task += THREADS) {
            int which = task / width, column = task % width;
            piece p = columns_of(c, block * c.across + column / PACK);
            T total = 0;
            for (int row = 0; row < down; row++)
                total += room[which * UM_GROUP * PACK + row * width + column];
            int64_t sample = p.start,
                    channel = take_digit(&sample, c.length * c.width) + column % PACK;
            if (column % PACK < p.end)
                sums[((GROUP(1) * samples + sample) * UM_COLUMN_SUMS + which) * c.width + channel] =
                    total;
        }
        BARRIER();
    }
}

/* A thread takes one group of one sample, in double precision. `factors` is [UM_FACTORS, samples,
 * channels]. With a bias, the results are each group's mean and variance. Without, they are each
 * sample's gradients of the weight and the bias. */
FUNCTION void settle(GLOBAL T *factors, GLOBAL T *first_result, GLOBAL T *second_result,
                     GLOBAL const T *sums, GLOBAL const S *x, GLOBAL const T *weight,
                     GLOBAL const T *bias, um_norm_shape s)
{
    int64_t width = s.channels / s.groups, plane = s.samples * s.channels;
    double rows = (double)s.rows, count = rows * width;
    FOR_EACH (task, s.samples * s.groups) {
        int64_t sample = task, first = take_digit(&sample, s.groups) * width;
        GLOBAL const S *origins = x + sample * s.rows * s.channels;
#define SUM(which) ((double)sums[(sample * UM_COLUMN_SUMS + (which)) * s.channels + c])
#define CENTRED_PRODUCT (SUM(UM_SUM_PRODUCT) + (get(origins[c]) - mean) * SUM(UM_SUM_GRAD))
        double mean = 0, variance = 0, grad = 0, product = 0;
        for (int64_t c = first; c < first + width; c++)
            mean += (get(origins[c]) + SUM(UM_SUM_D) / rows) / width;
        for (int64_t c = first; c < first + width; c++) {
            double by = get(origins[c]) - mean;
            variance += (SUM(UM_SUM_SQUARE) + by * (2 * SUM(UM_SUM_D) + rows * by)) / count;
            grad += weight[c] * SUM(UM_SUM_GRAD) / count;
            product += weight[c] * CENTRED_PRODUCT / count;
        }
        variance = variance < 0 ? 0 : variance;
        double inverse = 1 / sqrt(variance + s.epsilon);
        for (int64_t c = first; c < first + width; c++) {
            int64_t at = sample * s.channels + c;
            double scale = weight[c] * inverse;
            factors[UM_CENTRE * plane + at] = (T)mean;
            factors[UM_SCALE * plane + at] =
                (T)(bias ? scale : -product * inverse * inverse * inverse);
            factors[UM_SHIFT * plane + at] = (T)(bias ? bias[c] : -grad * inverse);
            factors[UM_PULL * plane + at] = (T)scale;
            first_result[bias ? task : at] = (T)(bias ? mean : CENTRED_PRODUCT * inverse);
            second_result[bias ? task : at] = (T)(bias ? variance : SUM(UM_SUM_GRAD));
        }
    }
}

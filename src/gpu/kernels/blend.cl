/* Weighted sums of a few rows, and their two transposes. ops/blend.c has the formula. */
#include "gpu/kernels/digits.h"
#include "gpu/kernels/rows.h"

#define OPERANDS \
    GLOBAL T *table, GLOBAL T *rows, GLOBAL T *weights, GLOBAL const int64_t *places, um_blending b

/* One term of a row. `start` is that of its row in the table, or negative if it has none. */
typedef struct {
    int64_t tap, start;
} term;

FUNCTION term term_of(GLOBAL const int64_t *places, const um_blending *b, int64_t row, int64_t k)
{
    int64_t item = row, i = peel(&item, b->count);
    term t = {k * b->tap_step + item * b->batch_step + i, -1};
    if ((uint64_t)places[t.tap] < (uint64_t)b->height)
        t.start = (item * b->height + places[t.tap]) * b->width.count;
    return t;
}

FUNCTION void blend(OPERANDS)
{
    FOR_EACH (at, b.rows * b.width.count) {
        int64_t row = at, column = peel(&row, b.width);
        T sum = 0;
        for (int64_t k = 0; k < b.taps; k++) {
            term t = term_of(places, &b, row, k);
            sum += t.start < 0 ? 0 : weights[t.tap] * table[t.start + column];
        }
        rows[at] = sum;
    }
}

FUNCTION void spread(OPERANDS)
{
    FOR_EACH (at, b.rows * b.width.count) {
        int64_t row = at, column = peel(&row, b.width);
        for (int64_t k = 0; k < b.taps; k++) {
            term t = term_of(places, &b, row, k);
            if (t.start >= 0)
                PASTE(atomic_add_, DTYPE)(table + t.start + column, weights[t.tap] * rows[at]);
        }
    }
}

FUNCTION void match(OPERANDS)
{
    FOR_EACH (at, b.taps * b.rows) {
        int64_t k = at, row = take_digit(&k, b.rows);
        term t = term_of(places, &b, row, k);
        double sum = 0;
        for (int64_t column = 0; t.start >= 0 && column < b.width.count; column++)
            sum += (double)table[t.start + column] * rows[row * b.width.count + column];
        weights[at] = (T)sum;
    }
}

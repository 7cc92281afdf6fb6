/* c = a b + bias, where c is dense and the bias may be null. If the depth is in several parts,
 * their sums go to `partial` instead, and the first has the bias. */
#include "gpu/kernels/tiles.h"

struct operands {
    GLOBAL const S *a, *b, *bias;
    GLOBAL S *c;
    GLOBAL T *partial;
    um_product_size size;
    um_matrix_steps left, right;
};

FUNCTION void finish(const struct operands *o, int64_t part, int64_t item, int64_t row,
                     int64_t column, T sum)
{
    int64_t at = ((part * o->size.items + item) * o->size.rows + row) * o->size.columns + column;
    if (o->bias && part == 0)
        sum += get(o->bias[column]);
    if (o->size.parts > 1)
        o->partial[at] = sum;
    else
        o->c[at] = put(sum);
}

#ifdef TILE_ROWS
FUNCTION void prepare(const operands *o, const tile *t, int64_t from)
{
}

FUNCTION T left_element(const operands *o, const tile *t, int i, int64_t from, int k)
{
    um_matrix_steps s = o->left;
    return get(o->a[t->item * s.item + (t->row + i) * s.outer + (from + k) * s.depth]);
}

FUNCTION T right_element(const operands *o, const tile *t, int j, int64_t from, int k)
{
    um_matrix_steps s = o->right;
    return get(o->b[t->item * s.item + (t->column + j) * s.outer + (from + k) * s.depth]);
}

FUNCTION void store_sum(const operands *o, const tile *t, int i, int j, T sum)
{
    finish(o, t->part, t->item, t->row + i, t->column + j, sum);
}

FUNCTION void tiles(GLOBAL S *c, GLOBAL T *partial, GLOBAL const S *a, um_matrix_steps left,
                    GLOBAL const S *b, um_matrix_steps right, GLOBAL const S *bias,
                    um_product_size size, int64_t tasks, SHARED T *room)
{
    operands o = {a, b, bias, c, partial, size, left, right};
    FOR_EACH_GROUP (task, tasks) {
        tile t = tile_of(&size, task);
        multiply_tile(&o, &t, left.depth == 1, right.depth == 1, room);
    }
}
#endif

/* A thread for each sum, where a tile would be nearly empty. The parts are interleaved, so that
 * neighbouring threads of one long sum read neighbours. */
FUNCTION void dots(GLOBAL S *c, GLOBAL T *partial, GLOBAL const S *a, um_matrix_steps left,
                   GLOBAL const S *b, um_matrix_steps right, GLOBAL const S *bias,
                   um_product_size size)
{
    struct operands o = {a, b, bias, c, partial, size, left, right};
    FOR_EACH (task, size.items * size.parts * size.rows * size.columns) {
        int64_t item = task, column = take_digit(&item, size.columns);
        int64_t row = take_digit(&item, size.rows), part = take_digit(&item, size.parts);
        GLOBAL const S *x = a + item * left.item + row * left.outer;
        GLOBAL const S *y = b + item * right.item + column * right.outer;
        T sum = 0;
        for (int64_t k = part; k < size.depth; k += size.parts)
            sum = multiply_add(get(x[k * left.depth]), get(y[k * right.depth]), sum);
        finish(&o, part, item, row, column, sum);
    }
}

/* The same for pairs of S, in one part. */
FUNCTION void complex_dots(GLOBAL S *c, GLOBAL const S *a, um_matrix_steps left, GLOBAL const S *b,
                           um_matrix_steps right, GLOBAL const S *bias, um_product_size size)
{
    FOR_EACH (task, size.items * size.rows * size.columns) {
        int64_t item = task, column = take_digit(&item, size.columns);
        int64_t row = take_digit(&item, size.rows);
        GLOBAL const S *x = a + 2 * (item * left.item + row * left.outer);
        GLOBAL const S *y = b + 2 * (item * right.item + column * right.outer);
        double real = bias ? bias[2 * column] : 0, imaginary = bias ? bias[2 * column + 1] : 0;
        for (int64_t k = 0; k < size.depth; k++, x += 2 * left.depth, y += 2 * right.depth) {
            real += (double)x[0] * y[0] - (double)x[1] * y[1];
            imaginary += (double)x[0] * y[1] + (double)x[1] * y[0];
        }
        c[2 * task] = (S)real;
        c[2 * task + 1] = (S)imaginary;
    }
}

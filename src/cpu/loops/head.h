/* Attention's forward pass with a query in each lane. The softmax then runs down the keys and folds
 * no vector, and a head of any width fills its vectors. */
#ifndef UM_CPU_LOOPS_HEAD_H
#define UM_CPU_LOOPS_HEAD_H

#include "cpu/loops/gemm.h"
#include "cpu/loops/transcend.h"

enum { QUERY_VECTORS = TILE_WIDTH / LANES, LOW_ROWS = 4 };

/* c = a b, where b and c have rows of TILE_WIDTH queries. */
typedef struct {
    T *c;
    const T *a, *b;
    int64_t rows, depth, a_row, a_depth;
    bool accumulates;
} query_product;

/* Rows past the product's end repeat its last one. */
UM_INLINE void multiply_query_tile(const query_product *p, int64_t first, int rows, int vectors)
{
    vec sums[TILE_ROWS][QUERY_VECTORS];
    const T *a[TILE_ROWS], *b = p->b;
    T *c[TILE_ROWS];
    UNROLL
    for (int i = 0; i < rows; i++) {
        int64_t row = rows == TILE_ROWS ? first + i : um_least(first + i, p->rows - 1);
        a[i] = p->a + row * p->a_row;
        c[i] = p->c + row * TILE_WIDTH;
        UNROLL
        for (int64_t j = 0; j < vectors; j++)
            sums[i][j] = p->accumulates ? load(c[i] + j * LANES) : splat(0);
    }
    for (int64_t k = 0, at = 0; k < p->depth; k++, at += p->a_depth, b += TILE_WIDTH) {
        UNROLL
        for (int i = 0; i < rows; i++) {
            UNROLL
            for (int64_t j = 0; j < vectors; j++)
                sums[i][j] = fmadd(splat(a[i][at]), load(b + j * LANES), sums[i][j]);
        }
    }
    UNROLL
    for (int i = 0; i < rows; i++) {
        UNROLL
        for (int64_t j = 0; j < vectors; j++)
            store(c[i] + j * LANES, sums[i][j]);
    }
}

/* Eight rows go better as two low tiles. */
UM_INLINE void multiply_query_tiles(query_product p, int vectors)
{
    int64_t row = 0;
    for (; p.rows - row >= TILE_ROWS && p.rows - row != 2L * LOW_ROWS; row += TILE_ROWS)
        multiply_query_tile(&p, row, TILE_ROWS, vectors);
    for (; row < p.rows; row += LOW_ROWS)
        multiply_query_tile(&p, row, LOW_ROWS, vectors);
}

static void multiply_queries(const query_product *p, int64_t vectors)
{
    if (QUERY_VECTORS > 2 && vectors == 4)
        multiply_query_tiles(*p, QUERY_VECTORS);
    else if (QUERY_VECTORS > 2 && vectors == 3)
        multiply_query_tiles(*p, QUERY_VECTORS - 1);
    else if (vectors == 2)
        multiply_query_tiles(*p, 2);
    else
        multiply_query_tiles(*p, 1);
}

/* The lanes beyond the last query hold zeros. */
static void put_in_lanes(T *lanes, const T *rows, int64_t stride, int64_t queries, int64_t width)
{
    for (int64_t k = 0; queries % LANES && k < width; k++)
        store(lanes + k * TILE_WIDTH + queries / LANES * LANES, splat(0));
    transpose(lanes, TILE_WIDTH, rows, stride, queries, width);
}

UM_INLINE void scale_lanes(T *lanes, int64_t width, vec scale)
{
    for (int64_t k = 0; k < width; k++, lanes += TILE_WIDTH)
        store(lanes, load(lanes) * scale);
}

/* The query in the first lane sees `seen` keys, and each later one a key more. */
UM_INLINE void hide_later_keys(T *scores, int64_t keys, int64_t seen)
{
    for (T *at = scores + seen * TILE_WIDTH; at < scores + keys * TILE_WIDTH; at += TILE_WIDTH)
        store(at, choose(first_lanes((at - scores) / TILE_WIDTH + 1 - seen), splat(-INFINITY),
                         load(at)));
}

/* Makes each score the exp of its distance from its query's peak, and gives their sums. */
UM_INLINE vec exponentiate_lanes(T *scores, int64_t keys)
{
    enum { RUN = 128 }; /* of terms that are summed apart */
    vec even = load(scores), odd = load(scores + (keys - 1) * TILE_WIDTH), total = splat(0);
    for (int64_t k = 1; k + 1 < keys; k += 2) {
        odd = at_least(odd, load(scores + k * TILE_WIDTH));
        even = at_least(even, load(scores + (k + 1) * TILE_WIDTH));
    }
    const vec peak = at_least(even, odd);
    for (int64_t first = 0; first < keys; first += RUN) {
        vec sum = splat(0);
        for (int64_t k = um_least(RUN, keys - first); k > 0; k--, scores += TILE_WIDTH) {
            vec term = exp_of_negative(load(scores) - peak);
            store(scores, term);
            sum += term;
        }
        total += sum;
    }
    return total;
}

static void attend_in_lanes(const um_head *h, void *scores, void *scratch)
{
    T *lanes = scratch, *weights = scores; /* the queries, and later their results */
    for (int64_t first = 0; first < h->queries; first += TILE_WIDTH) {
        const int64_t queries = um_least(TILE_WIDTH, h->queries - first);
        const int64_t vectors = um_ceil_div(queries, LANES), seen = h->first_sees + first;
        const int64_t keys = um_least(h->keys, seen + queries - 1);
        put_in_lanes(lanes, (const T *)h->q + first * h->q_row, h->q_row, queries, h->width);
        for (int64_t j = 0; j < vectors; j++)
            scale_lanes(lanes + j * LANES, h->width, splat((T)h->scale));
        if (h->added)
            put_in_lanes(weights, (const T *)h->added + first * h->added_row, h->added_row, queries,
                         keys);
        multiply_queries(&(query_product){weights, (const T *)h->k, lanes, keys, h->width, h->k_row,
                                          h->k_column, h->added},
                         vectors);
        vec sums[QUERY_VECTORS];
        for (int64_t j = 0; j < vectors; j++) {
            hide_later_keys(weights + j * LANES, keys, um_least(seen + j * LANES, keys));
            sums[j] = exponentiate_lanes(weights + j * LANES, keys);
        }
        multiply_queries(&(query_product){lanes, (const T *)h->v, weights, h->value_width, keys,
                                          h->v_column, h->v_row, false},
                         vectors);
        for (int64_t j = 0; j < vectors; j++)
            scale_lanes(lanes + j * LANES, h->value_width, 1 / sums[j]);
        transpose((T *)h->out + first * h->out_row, h->out_row, lanes, TILE_WIDTH, h->value_width,
                  queries);
    }
}

#endif

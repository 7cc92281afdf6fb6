/* A matrix product in tiles of TILE_ROWS by TILE_COLUMNS, one for each group. The file that
 * includes this one says where the elements lie, by defining what is only declared here. */
#include "gpu/kernels/digits.h"
#include "gpu/kernels/products.h"

#ifdef WHOLE
#define multiply_add(a, b, sum) (T)((uint64_t)(a) * (uint64_t)(b) + (uint64_t)(sum))
#else
#define multiply_add fma
#endif

#ifdef TILE_ROWS
typedef struct {
    int64_t item, part, row, column;
    int64_t first, end; /* of the depth */
    int rows, columns;  /* that are within the result */
} tile;

typedef struct operands operands;

/* The whole group calls it before it reads the depth from `from` on, and at least once. */
FUNCTION void prepare(const operands *o, const tile *t, int64_t from);

/* i and j count from the tile's corner, and k from `from`. All are in range. */
FUNCTION T left_element(const operands *o, const tile *t, int i, int64_t from, int k);
FUNCTION T right_element(const operands *o, const tile *t, int j, int64_t from, int k);
FUNCTION void store_sum(const operands *o, const tile *t, int i, int j, T sum);

FUNCTION tile tile_of(const um_product_size *size, int64_t task)
{
    tile t;
    t.column = take_digit(&task, (size->columns + TILE_COLUMNS - 1) / TILE_COLUMNS) * TILE_COLUMNS;
    t.row = take_digit(&task, (size->rows + TILE_ROWS - 1) / TILE_ROWS) * TILE_ROWS;
    t.item = take_digit(&task, size->items);
    t.part = task;
    t.rows = (int)LEAST(size->rows - t.row, TILE_ROWS);
    t.columns = (int)LEAST(size->columns - t.column, TILE_COLUMNS);
    int64_t steps = quotient_of((size->depth - 1) / UM_TILE_DEPTH, size->parts) + 1;
    t.first = t.part * steps * UM_TILE_DEPTH;
    t.end = LEAST(t.first + steps * UM_TILE_DEPTH, size->depth);
    return t;
}

/* Each defines multiply_tile. An operand is deep if its neighbours in memory lie along the depth.
 */
#include "gpu/kernels/tile_group.h"
#include "gpu/kernels/tile_thread.h"
#endif

/* A tile on a CPU that poses as a device. There a barrier spills every thread's registers, so the
 * group is one thread, whose loops the compiler turns into vectors. */
#ifndef SIDE
enum { BLOCK_ROWS = 4, BLOCK_COLUMNS = 16, TILE_ROOM = 0 };

FUNCTION void accumulate(T *sums, const T *left, const T *right)
{
    for (int j = 0; j < BLOCK_COLUMNS; j++) {
        T block[BLOCK_ROWS];
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            block[i] = sums[i * TILE_COLUMNS + j];
        UNROLL
        for (int k = 0; k < UM_TILE_DEPTH; k++) {
            UNROLL
            for (int i = 0; i < BLOCK_ROWS; i++)
                block[i] = multiply_add(left[i * UM_TILE_DEPTH + k], right[k * TILE_COLUMNS + j],
                                        block[i]);
        }
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            sums[i * TILE_COLUMNS + j] = block[i];
    }
}

FUNCTION void multiply_tile(const operands *o, const tile *t, bool left_is_deep, bool right_is_deep,
                            SHARED T *room)
{
    T sums[TILE_ROWS][TILE_COLUMNS], right[UM_TILE_DEPTH][TILE_COLUMNS];
    int rows = (t->rows + BLOCK_ROWS - 1) / BLOCK_ROWS * BLOCK_ROWS;
    int columns = (t->columns + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS * BLOCK_COLUMNS;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++)
            sums[i][j] = 0;
    int64_t from = t->first;
    do {
        int depth = (int)LEAST(t->end - from, UM_TILE_DEPTH);
        prepare(o, t, from);
        for (int k = 0; k < UM_TILE_DEPTH; k++)
            for (int j = 0; j < columns; j++)
                right[k][j] = j < t->columns && k < depth ? right_element(o, t, j, from, k) : 0;
        for (int row = 0; row < rows; row += BLOCK_ROWS) {
            T left[BLOCK_ROWS][UM_TILE_DEPTH] = {{0}};
            for (int i = 0; i < LEAST(t->rows - row, BLOCK_ROWS); i++)
                for (int k = 0; k < depth; k++)
                    left[i][k] = left_element(o, t, row + i, from, k);
            for (int j = 0; j < columns; j += BLOCK_COLUMNS)
                accumulate(&sums[row][j], left[0], &right[0][j]);
        }
        from += UM_TILE_DEPTH;
    } while (from < t->end);
    for (int i = 0; i < t->rows; i++)
        for (int j = 0; j < t->columns; j++)
            store_sum(o, t, i, j, sums[i][j]);
}
#endif

/* A tile on a GPU. The operands pass through shared memory, and each of the group's threads keeps
 * a block of SIDE by SIDE sums in registers. */
#ifdef SIDE
enum {
    LEFT_LINE = TILE_ROWS + UM_TILE_SKEW,
    RIGHT_LINE = TILE_COLUMNS + UM_TILE_SKEW,
    TILE_ROOM = (LEFT_LINE + RIGHT_LINE) * UM_TILE_DEPTH,
    LEFT_LOADS = TILE_ROWS * UM_TILE_DEPTH / UM_GROUP, /* by each thread */
    RIGHT_LOADS = TILE_COLUMNS * UM_TILE_DEPTH / UM_GROUP,
    THREADS_ACROSS = TILE_COLUMNS / SIDE,
};

typedef struct __attribute__((aligned(16))) {
    T at[4];
} quad;

typedef struct {
    int outer, depth;
} spot;

/* Which element of an operand's tile is this thread's n-th to load. Neighbouring threads take
 * neighbours in memory. */
FUNCTION spot spot_of(int n, unsigned width, bool depth_is_inner)
{
    unsigned thread = THREAD;
    spot s;
    s.outer =
        depth_is_inner ? thread / UM_TILE_DEPTH + n * (UM_GROUP / UM_TILE_DEPTH) : thread % width;
    s.depth = depth_is_inner ? thread % UM_TILE_DEPTH : thread / width + n * (UM_GROUP / width);
    return s;
}

/* A thread's rows come in fours, spread over the tile so that a warp reads each bank once. So do
 * its columns. */
FUNCTION int block_row(int i)
{
    return (unsigned)THREAD / THREADS_ACROSS * 4 + i / 4 * (4 * TILE_ROWS / SIDE) + i % 4;
}

FUNCTION int block_column(int j)
{
    return (unsigned)THREAD % THREADS_ACROSS * 4 + j / 4 * (4 * TILE_COLUMNS / SIDE) + j % 4;
}

FUNCTION void accumulate(T sums[SIDE][SIDE], SHARED const T *left, SHARED const T *right)
{
    UNROLL
    for (int k = 0; k < UM_TILE_DEPTH; k++) {
        quad a[SIDE / 4], b[SIDE / 4];
        UNROLL
        for (int q = 0; q < SIDE / 4; q++) {
            a[q] = *(SHARED const quad *)(left + k * LEFT_LINE + block_row(4 * q));
            b[q] = *(SHARED const quad *)(right + k * RIGHT_LINE + block_column(4 * q));
        }
        UNROLL
        for (int i = 0; i < SIDE; i++) {
            UNROLL
            for (int j = 0; j < SIDE; j++)
                sums[i][j] = multiply_add(a[i / 4].at[i % 4], b[j / 4].at[j % 4], sums[i][j]);
        }
    }
}

/* `room` has TILE_ROOM elements. Each round loads the next operands while it uses the last. */
FUNCTION void multiply_tile(const operands *o, const tile *t, bool left_is_deep, bool right_is_deep,
                            SHARED T *room)
{
    SHARED T *left = room;
    SHARED T *right = room + LEFT_LINE * UM_TILE_DEPTH;
    T sums[SIDE][SIDE] = {{0}};
    int64_t from = t->first;
    do {
        prepare(o, t, from);
        BARRIER();
        int depth = (int)LEAST(t->end - from, UM_TILE_DEPTH);
        T lefts[LEFT_LOADS], rights[RIGHT_LOADS];
        UNROLL
        for (int n = 0; n < LEFT_LOADS; n++) {
            spot s = spot_of(n, TILE_ROWS, left_is_deep);
            bool exists = s.outer < t->rows && s.depth < depth;
            lefts[n] = exists ? left_element(o, t, s.outer, from, s.depth) : 0;
        }
        UNROLL
        for (int n = 0; n < RIGHT_LOADS; n++) {
            spot s = spot_of(n, TILE_COLUMNS, right_is_deep);
            bool exists = s.outer < t->columns && s.depth < depth;
            rights[n] = exists ? right_element(o, t, s.outer, from, s.depth) : 0;
        }
        if (from > t->first)
            accumulate(sums, left, right);
        BARRIER();
        UNROLL
        for (int n = 0; n < LEFT_LOADS; n++) {
            spot s = spot_of(n, TILE_ROWS, left_is_deep);
            left[s.depth * LEFT_LINE + s.outer] = lefts[n];
        }
        UNROLL
        for (int n = 0; n < RIGHT_LOADS; n++) {
            spot s = spot_of(n, TILE_COLUMNS, right_is_deep);
            right[s.depth * RIGHT_LINE + s.outer] = rights[n];
        }
        from += UM_TILE_DEPTH;
    } while (from < t->end + UM_TILE_DEPTH);
    UNROLL
    for (int i = 0; i < SIDE; i++) {
        UNROLL
        for (int j = 0; j < SIDE; j++)
            if (block_row(i) < t->rows && block_column(j) < t->columns)
                store_sum(o, t, block_row(i), block_column(j), sums[i][j]);
    }
    BARRIER();
}
#endif

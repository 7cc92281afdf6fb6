/* The blocked kernels against plain loops, at sizes around their tiles, panels and chunks. The
 * elements are small integers, so every sum is exact. */
#include "check.h"

static um_tensor *random_matrix(int64_t rows, int64_t columns, um_dtype dtype)
{
    return um_cast(um_randint(UM_INTS(rows, columns), 0, 4, UM_INT64), dtype);
}

static um_tensor *transposed(um_tensor *x)
{
    return um_clone(um_swap_axes(x, 0, 1));
}

/* The elements of a new float64 copy, for the caller to free. */
static double *doubles_of(um_tensor *x)
{
    size_t bytes = (size_t)um_numel(x) * sizeof(double);
    double *elements = malloc(bytes);
    CHECK(um_read(um_cast(x, UM_FLOAT64), elements, bytes));
    return elements;
}

/* Takes over `elements`. */
static um_tensor *tensor_of(double *elements, um_ints shape)
{
    um_tensor *x = um_from_data(UM_FLOAT64, shape, elements);
    free(elements);
    return x;
}

static um_tensor *plain_product(um_tensor *x, um_tensor *y)
{
    int64_t rows = um_shape_of(x).at[0], depth = um_shape_of(x).at[1];
    int64_t columns = um_shape_of(y).at[1];
    double *a = doubles_of(x), *b = doubles_of(y), *c = calloc(rows * columns, sizeof *c);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t k = 0; k < depth; k++)
            for (int64_t j = 0; j < columns; j++)
                c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
    free(a);
    free(b);
    return tensor_of(c, UM_INTS(rows, columns));
}

static void matmul(um_dtype dtype, int64_t rows, int64_t depth, int64_t columns)
{
    um_tensor *x = random_matrix(rows, depth, dtype), *y = random_matrix(depth, columns, dtype);
    um_tensor *xs[] = {x, transposed(x)}, *ys[] = {y, transposed(y)};
    um_tensor *expected = plain_product(x, y), *bias = um_select(y, 0, 0);
    bool ok = CHECK(close_to(um_linear(x, y, bias), um_add(expected, bias), 0));
    for (int i = 0; i < 4; i++)
        ok &= CHECK(close_to(um_matmul(xs[i / 2], ys[i % 2], i / 2, i % 2), expected, 0));
    ok &= CHECK(close_to(um_matmul(um_stack(LIST(x, um_neg(x)), 2, 0), y, false, false),
                         um_stack(LIST(expected, um_neg(expected)), 2, 0), 0));
    ok &= CHECK(
        close_to(um_matmul(x, um_select(y, 1, -1), false, false), um_select(expected, 1, -1), 0));
    if (!ok)
        fprintf(stderr, "    at %ld x %ld x %ld\n", (long)rows, (long)depth, (long)columns);
}

static void transposing_copy(um_dtype dtype, int64_t rows, int64_t columns)
{
    um_tensor *x = random_matrix(rows, columns, dtype);
    double *from = doubles_of(x), *to = calloc(rows * columns, sizeof *to);
    for (int64_t i = 0; i < rows * columns; i++)
        to[i % columns * rows + i / columns] = from[i];
    free(from);
    CHECK(close_to(transposed(x), tensor_of(to, UM_INTS(columns, rows)), 0));
}

static void sums(um_dtype dtype, int64_t rows, int64_t columns)
{
    um_tensor *x = random_matrix(rows, columns, dtype);
    um_tensor *down = plain_product(um_full(UM_INTS(1, rows), um_integer(1), dtype), x);
    um_tensor *across = plain_product(x, um_full(UM_INTS(columns, 1), um_integer(1), dtype));
    CHECK(close_to(um_sum(x, UM_INTS(0), false), down, 0));
    CHECK(close_to(um_sum(x, UM_INTS(1), false), across, 0));
    CHECK(close_to(total(x), total(down), 0));
    CHECK(close_to(um_sequence_pool(um_ragged(x, &UM_INTS(rows), 1), UM_POOL_SUM, 0), down, 0));
}

static void edges(um_dtype dtype)
{
    static const int64_t sides[] = {1, 2, 5, 6, 7, 17, 33};
    static const int64_t large[][2] = {{3, 8193}, {8193, 3}, {263, 131}, {64, 128}};
    for (int i = 0; i < COUNT(sides); i++) {
        for (int k = 0; k < COUNT(sides); k++) {
            RUN(matmul(dtype, sides[i], sides[(i + k) % COUNT(sides)], sides[k]));
            RUN(transposing_copy(dtype, sides[i], sides[k]));
            RUN(sums(dtype, sides[i], sides[k]));
        }
    }
    RUN(matmul(dtype, 13, 1031, 35));
    RUN(matmul(dtype, 3, 523, 67));
    RUN(matmul(dtype, 523, 9, 19));
    RUN(matmul(dtype, 53, 259, 263));
    RUN(matmul(dtype, 19, 9, 1031));
    for (int i = 0; i < COUNT(large); i++) {
        RUN(transposing_copy(dtype, large[i][0], large[i][1]));
        RUN(sums(dtype, large[i][0], large[i][1]));
    }
}

int main(void)
{
    um_seed(1);
    for (int set = 0; um_instruction_set_at(set); set++) {
        CHECK(um_set_instruction_set(um_instruction_set_at(set)));
        edges(UM_FLOAT32);
        edges(UM_FLOAT64);
    }
    edges(UM_INT64);
    for (um_dtype dtype = 0; dtype < UM_DTYPE_COUNT; dtype++)
        RUN(transposing_copy(dtype, 67, 35));
    return failures != 0;
}

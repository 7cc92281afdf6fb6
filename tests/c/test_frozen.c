/* A predictor's fused layers: each kernel, with memory short, under threads, and in hostile files.
 */
#include <pthread.h>

#include "encode.h"
#include "exhaust.h"

typedef struct {
    const char *type, *attrs;
    int64_t weight[4];
    int64_t stride, padding, groups;
} convolution;

static const convolution convolutions[] = {
    {"conv2d", "paddings=I1,1", {16, 16, 3, 3}, 1, 1, 1}, /* Winograd's method */
    {"conv2d", "paddings=I2,2", {24, 16, 3, 3}, 1, 2, 1},
    {"conv2d", "", {19, 9, 1, 1}, 1, 0, 1},
    {"conv2d", "paddings=I1,1 groups=i8", {8, 1, 3, 3}, 1, 1, 8},
    {"conv2d", "paddings=I1,1 strides=I2,2 groups=i24", {24, 1, 3, 3}, 2, 1, 24},
    {"conv2d", "paddings=I6,6 groups=i8", {8, 1, 5, 5}, 1, 6, 8},
    {"conv2d", "paddings=I2,2 strides=I2,2 groups=i8", {8, 1, 5, 5}, 2, 2, 8},
    {"conv2d", "paddings=I3,3 groups=i16", {16, 1, 7, 7}, 1, 3, 16},
    {"conv2d", "paddings=I1,1 groups=i11", {11, 1, 3, 3}, 1, 1, 11},
    {"conv2d", "paddings=I1,1 strides=I2,2 groups=i2", {10, 3, 3, 3}, 2, 1, 2},
    {"conv2d_transpose", "strides=I2,2", {9, 5, 2, 2}, 2, 0, 1}, /* which is spread */
    {"conv2d_transpose", "strides=I2,2", {9, 5, 3, 3}, 2, 0, 1},
};

static message program, weights;
static um_tensor *inputs[2];

static um_tensor *draw(um_ints shape)
{
    return um_divide(um_cast(um_randint(shape, -8, 9, UM_INT64), UM_FLOAT32), um_number(16));
}

static um_model *open_model(void)
{
    return um_model_read(bytes_of(&program), bytes_of(&weights));
}

static um_tensor *open_and_run(void)
{
    um_model *model = open_model();
    um_tensor *y;
    bool ok = model && um_model_run(model, inputs, &y);
    um_model_close(model);
    return ok ? y : NULL;
}

/* Makes the model 1 - 2 relu6(layer(x, w) * b + r), where the layer has to give "sum". */
static void make_model(const char *type, const char *operands, const char *result,
                       const char *attrs, um_tensor *w, um_tensor *b)
{
    message block = {0};
    var(&block, "b", DENSE, UM_FLOAT32, um_shape_of(b), PERSISTABLE);
    var(&block, "w", DENSE, UM_FLOAT32, um_shape_of(w), PERSISTABLE);
    op(&block, "feed", "X=feed", "Out=x", "col=i0");
    op(&block, "feed", "X=feed", "Out=r", "col=i1");
    op(&block, "scale", "X=b", "Out=folded", "");
    op(&block, type, operands, result, attrs);
    op(&block, "elementwise_mul", "X=sum Y=folded", "Out=scaled", "");
    op(&block, "elementwise_add", "X=scaled Y=r", "Out=total", "");
    op(&block, "relu6", "X=total", "Out=active", "");
    op(&block, "scale", "X=active", "Out=y", "scale=f-2 bias=f1");
    op(&block, "fetch", "X=y", "Out=fetch", "col=i0");
    program = program_of(&block, 1, 2006002);
    weights.size = 0;
    put_record(&weights, b);
    put_record(&weights, w);
}

static um_tensor *wide(um_tensor *x)
{
    return um_cast(x, UM_FLOAT64);
}

/* Sets the inputs, and gives the model's result in float64. */
static um_tensor *expect(um_tensor *x, um_tensor *sum, um_tensor *b, bool broadcasts)
{
    inputs[0] = x;
    inputs[1] = draw(um_shape_of(broadcasts ? b : sum));
    um_tensor *active = um_relu6(um_add(um_multiply(sum, b), inputs[1]));
    return um_subtract(um_number(1), um_multiply(active, um_number(2)));
}

static um_tensor *make_convolution(const convolution *c, int64_t height, int64_t width,
                                   bool broadcasts)
{
    bool transposes = strcmp(c->type, "conv2d") != 0;
    um_tensor *w = draw((um_ints){c->weight, 4}), *b = draw(UM_INTS(c->weight[transposes], 1, 1));
    um_tensor *x = draw(UM_INTS(2, height, width, c->weight[!transposes] * c->groups));
    x = um_transpose(x, UM_INTS(0, 3, 1, 2));
    um_conv_options options = {.stride = UM_INTS(c->stride, c->stride),
                               .padding = UM_INTS(c->padding, c->padding, c->padding, c->padding),
                               .groups = c->groups};
    um_tensor *zeros = um_zeros(UM_INTS(um_numel(b)), UM_FLOAT64);
    make_model(c->type, "Input=x Filter=w", "Output=sum", c->attrs, w, b);
    return expect(x,
                  transposes ? um_conv_transpose(wide(x), wide(w), zeros, options, UM_NO_INTS)
                             : um_conv(wide(x), wide(w), zeros, options),
                  b, broadcasts);
}

static um_tensor *make_product(int64_t rows, int64_t depth, int64_t columns)
{
    um_tensor *x = draw(UM_INTS(rows, depth)), *w = draw(UM_INTS(depth, columns));
    um_tensor *b = draw(UM_INTS(columns));
    make_model("matmul_v2", "X=x Y=w", "Out=sum", "", w, b);
    return expect(x, um_matmul(wide(x), wide(w), false, false), b, false);
}

static void check_model(um_tensor *expected)
{
    for (int set = 0; um_instruction_set_at(set); set++)
        CHECK(um_set_instruction_set(um_instruction_set_at(set)) &&
              close_to(open_and_run(), expected, 1e-4));
}

static void test_each_kernel(void)
{
    static const int64_t sizes[][2] = {{1, 1}, {2, 9}, {7, 3}, {14, 17}};
    for (int i = 0; i < COUNT(convolutions); i++)
        for (int size = 0; size < COUNT(sizes); size++)
            RUN(check_model(
                make_convolution(&convolutions[i], sizes[size][0], sizes[size][1], size == 2)));
    for (int rows = 1; rows < 14; rows++)
        RUN(check_model(make_product(rows, 5, 3L * rows)));
    check_model(make_product(7, 1100, 3));
}

/* A model that takes "x" to "y", with the weights "v" and "w". */
static message start_model(um_tensor *v, um_tensor *w)
{
    message block = {0};
    var(&block, "v", DENSE, UM_FLOAT32, um_shape_of(v), PERSISTABLE);
    var(&block, "w", DENSE, UM_FLOAT32, um_shape_of(w), PERSISTABLE);
    op(&block, "feed", "X=feed", "Out=x", "col=i0");
    weights.size = 0;
    put_record(&weights, v);
    put_record(&weights, w);
    return block;
}

static void end_model(message *block)
{
    op(block, "fetch", "X=y", "Out=fetch", "col=i0");
    program = program_of(block, 1, 2006002);
}

/* Three convolutions in a series, and attention among the lines of their result. */
static um_tensor *make_series(int64_t height, int64_t width)
{
    um_tensor *x = inputs[0] = draw(UM_INTS(1, 24, height, width));
    um_tensor *w = draw(UM_INTS(24, 1, 3, 3)), *v = draw(UM_INTS(24, 24, 1, 1));
    message block = start_model(v, w);
    op(&block, "conv2d", "Input=x Filter=w", "Output=a", "paddings=I1,1 groups=i24");
    op(&block, "conv2d", "Input=a Filter=v", "Output=b", "");
    op(&block, "conv2d", "Input=b Filter=w", "Output=c", "paddings=I1,1 groups=i24");
    op(&block, "matmul_v2", "X=c Y=x", "Out=scores", "trans_y=i1");
    op(&block, "softmax", "X=scores", "Out=weights", "");
    op(&block, "matmul_v2", "X=weights Y=x", "Out=y", "");
    end_model(&block);
    um_conv_options one = {UM_INTS(1, 1), UM_INTS(0, 0, 0, 0), UM_INTS(1, 1), 1};
    um_conv_options each = {UM_INTS(1, 1), UM_INTS(1, 1, 1, 1), UM_INTS(1, 1), 24};
    um_tensor *zeros = um_zeros(UM_INTS(24), UM_FLOAT32);
    um_tensor *c = um_conv(um_conv(um_conv(x, w, zeros, each), v, zeros, one), w, zeros, each);
    return um_matmul(um_softmax(um_matmul(c, x, false, true), -1), x, false, false);
}

/* A convolution of planes, and then a pointwise one whose image is gated by its own mean. */
static um_tensor *make_excitation(int64_t height, int64_t width)
{
    um_tensor *x = inputs[0] = draw(UM_INTS(2, 3, height, width));
    um_tensor *w = draw(UM_INTS(12, 3, 3, 3)), *v = draw(UM_INTS(5, 12, 1, 1));
    message block = start_model(v, w);
    op(&block, "conv2d", "Input=x Filter=w", "Output=a", "paddings=I1,1 strides=I2,2");
    op(&block, "reduce_mean", "X=a", "Out=gate", "dim=I2,3 keep_dim=i1");
    op(&block, "elementwise_mul", "X=a Y=gate", "Out=b", "axis=i0");
    op(&block, "conv2d", "Input=b Filter=v", "Output=y", "");
    end_model(&block);
    um_conv_options one = {UM_INTS(1, 1), UM_INTS(0, 0, 0, 0), UM_INTS(1, 1), 1};
    um_conv_options halving = {UM_INTS(2, 2), UM_INTS(1, 1, 1, 1), UM_INTS(1, 1), 1};
    um_tensor *a = um_conv(wide(x), wide(w), um_zeros(UM_INTS(12), UM_FLOAT64), halving);
    return um_conv(um_multiply(a, um_mean(a, UM_INTS(2, 3), true)), wide(v),
                   um_zeros(UM_INTS(5), UM_FLOAT64), one);
}

static void test_planes_and_gates(void)
{
    for (int64_t width = 3; width < 200; width += 19)
        RUN(check_model(make_excitation(9, width)));
}

static void test_memory_runs_out(void)
{
    static const int one_of_each_way[] = {0, 2, 3, 9, 10, 11};
    for (int i = 0; i < COUNT(one_of_each_way); i++)
        if (CHECK(make_convolution(&convolutions[one_of_each_way[i]], 2, 3, i == 1)))
            fail_each_allocation(open_and_run);
    if (CHECK(make_product(2, 3, 4)))
        fail_each_allocation(open_and_run);
    if (CHECK(make_series(2, 3)))
        fail_each_allocation(open_and_run);
    if (CHECK(make_excitation(5, 50)))
        fail_each_allocation(open_and_run);
}

/* ---- Threads ---- */

static um_tensor *alone;

static void *run_many_times(void *model)
{
    for (int i = 0; i < 5; i++) {
        um_tensor *y;
        RUN(CHECK(um_model_run(model, inputs, &y) && close_to(y, alone, 0)));
    }
    return NULL;
}

static void test_threads_share_a_model(bool is_made)
{
    um_model *model = is_made ? open_model() : NULL;
    pthread_t threads[4];
    if (CHECK(model && um_model_run(model, inputs, &alone))) {
        for (int i = 0; i < COUNT(threads); i++)
            CHECK(pthread_create(&threads[i], NULL, run_many_times, model) == 0);
        for (int i = 0; i < COUNT(threads); i++)
            pthread_join(threads[i], NULL);
    }
    um_model_close(model);
}

/* ---- Small files that ask for much ---- */

static size_t allocated;

static bool tally(size_t bytes)
{
    return (allocated += bytes) < 64 << 20;
}

/* All the memory that opening ever asks for also bounds its time. */
static void check_opens_cheaply(const message *block)
{
    program = program_of(block, 1, 2006002);
    weights.size = allocated = 0;
    um_set_allocation_hook(tally);
    um_model *model = open_model();
    um_set_allocation_hook(NULL);
    CHECK(model);
    um_model_close(model);
}

static void test_giant_constants(void)
{
    static const char *const shapes[] = {"shape=I100000,100000", "shape=I0,2000000000",
                                         "shape=I2000000000,2000000000,2000000000"};
    for (int i = 0; i < COUNT(shapes); i++) {
        message block = {0};
        op(&block, "fill_constant", "", "Out=giant", shapes[i]);
        op(&block, "fake_channel_wise_quantize_dequantize_abs_max", "X=giant", "Out=y",
           "quant_axis=i1");
        op(&block, "fill_constant", "", "Out=row", "shape=I100000");
        op(&block, "fill_constant", "", "Out=column", "shape=I100000,1");
        op(&block, "elementwise_add", "X=row Y=column", "Out=square", "");
        check_opens_cheaply(&block);
    }
}

static void test_doubling(void)
{
    message block = {0};
    op(&block, "fill_constant", "", "Out=v0", "shape=I1");
    for (int i = 0; i < 60; i++) {
        char from[32], to[32];
        snprintf(from, sizeof from, "X=v%d,v%d", i, i);
        snprintf(to, sizeof to, "Out=v%d", i + 1);
        op(&block, "concat", from, to, "");
    }
    check_opens_cheaply(&block);
}

static void test_a_weight_shared_by_many(const char *type, const char *operands, const char *slot,
                                         const char *shape)
{
    message block = {0};
    op(&block, "feed", "X=feed", "Out=x", "col=i0");
    op(&block, "fill_constant", "", "Out=w", shape);
    for (int i = 0; i < 200; i++) {
        char result[32];
        snprintf(result, sizeof result, "%s=v%d", slot, i);
        op(&block, type, operands, result, "");
    }
    check_opens_cheaply(&block);
}

static void test_shared_weights(void)
{
    test_a_weight_shared_by_many("conv2d", "Input=x Filter=w", "Output", "shape=I512,512,1,1");
    test_a_weight_shared_by_many("conv2d", "Input=x Filter=w", "Output", "shape=I1,500000,1,1");
    test_a_weight_shared_by_many("conv2d", "Input=x Filter=w", "Output", "shape=I128,128,3,3");
    test_a_weight_shared_by_many("matmul_v2", "X=x Y=w", "Out", "shape=I1,200000");
}

int main(void)
{
    RUN(test_each_kernel());
    RUN(test_planes_and_gates());
    RUN(check_model(make_series(29, 301))); /* large enough to run by lines */
    RUN(test_memory_runs_out());
    for (int i = 0; i < COUNT(convolutions); i++)
        RUN(test_threads_share_a_model(make_convolution(&convolutions[i], 14, 17, false)));
    RUN(test_threads_share_a_model(make_series(29, 301)));
    RUN(test_giant_constants());
    RUN(test_doubling());
    RUN(test_shared_weights());
    return failures != 0;
}

/* The kernels of dynamic_gru and dynamic_lstm against their compositions, for each path of the
 * step's product. */
#include "umiak/gated.h"

#include "exhaust.h"

typedef struct {
    int64_t gates, biases, batch, width, projected;
    um_gating gating;
} layer_shape;

static um_tensor *noise(um_ints shape, double bound, um_dtype dtype)
{
    return leaf(um_uniform(shape, -bound, bound, dtype));
}

/* Runs a layer, and gives the gradients of its operands. The second sequence is empty. */
static int differentiate(layer_shape s, um_dtype dtype, int flags, um_tensor *gradients[6])
{
    int64_t lengths[64], rows = 0, output = s.projected ? s.projected : s.width;
    for (int64_t i = 0; i < s.batch; i++)
        rows += lengths[i] = (i + 3) % 4;
    double bound = 1 / sqrt((double)s.width);
    um_seed(5);
    um_tensor *x = noise(UM_INTS(rows, s.gates * s.width), 1, dtype), *results[2];
    um_gated_layer layer = {noise(UM_INTS(output, s.gates * s.width), bound, dtype),
                            .gating = s.gating, .reverse = s.batch % 2};
    um_tensor *inputs[6] = {x, layer.weight};
    um_grad_query query = {
        .targets = results, .n_targets = 1, .inputs = inputs, .n_inputs = 2, .flags = flags};
    inputs[query.n_inputs++] = layer.bias = noise(UM_INTS(1, s.biases * s.width), 1, dtype);
    inputs[query.n_inputs++] = layer.hidden = noise(UM_INTS(s.batch, output), 1, dtype);
    if (s.gates == 4)
        inputs[query.n_inputs++] = layer.memory = noise(UM_INTS(s.width), 1, dtype);
    if (s.projected)
        inputs[query.n_inputs++] = layer.projection = noise(UM_INTS(s.width, output), bound, dtype);
    for (int i = 0; i < query.n_inputs; i++)
        if (!inputs[i])
            return 0;
    x = um_ragged(x, &(um_ints){lengths, s.batch}, 1);
    query.n_targets += s.gates == 4;
    bool ok = s.gates == 4 ? um_dynamic_lstm(x, &layer, results)
                           : (results[0] = um_dynamic_gru(x, &layer)) != NULL;
    return ok && um_gradients(&query, gradients) ? query.n_inputs : 0;
}

/* A walk that creates a graph runs the composition, and any other the gradient's kernel. */
static void compare(layer_shape s, um_dtype dtype, double tolerance)
{
    um_tensor *fused[6], *composed[6];
    int count = differentiate(s, dtype, 0, fused);
    if (CHECK(count && differentiate(s, dtype, UM_CREATE_GRAPH, composed)))
        for (int i = 0; i < count; i++)
            CHECK(close_to(fused[i], composed[i], tolerance));
}

static const layer_shape shapes[] = {
    {4, 7, 3, 2, 3, {.memory_clip = 0.5, .projection_clip = 0.2}},
    {3, 3, 1, 1, 0, {0}},
    {3, 3, 1, 72, 0, {.origin_mode = true}},
    {3, 3, 3, 19, 0, {.gate = UM_SQUASH_TANH, .candidate = UM_SQUASH_RELU}},
    {3, 3, 50, 9, 0, {0}},
    {4, 7, 1, 130, 0, {0}},
    {4, 4, 7, 5, 33, {.memory = UM_SQUASH_IDENTITY, .projection = UM_SQUASH_SIGMOID}},
};

static void compare_all(um_dtype dtype, double tolerance)
{
    for (int i = 0; i < COUNT(shapes); i++)
        RUN(compare(shapes[i], dtype, tolerance));
}

static um_tensor *trains(void)
{
    um_tensor *gru[6], *lstm[6];
    bool ok = differentiate(shapes[1], UM_FLOAT32, 0, gru) &&
              differentiate(shapes[0], UM_FLOAT32, 0, lstm);
    return ok ? um_add(um_sum(gru[1], UM_NO_INTS, false), lstm[1]) : NULL;
}

static void steps_by_the_formulas(void)
{
    um_gated_layer layer = {
        um_reshape(VECTOR(0, 1, 2), UM_INTS(1, 3)),
        .gating = {.gate = UM_SQUASH_IDENTITY, .candidate = UM_SQUASH_IDENTITY}};
    um_tensor *x = um_reshape(VECTOR(1, 0, 3, 0.5, 1, 0), UM_INTS(2, 3)), *results[3];
    CHECK_VALUES(um_dynamic_gru(um_ragged(x, &UM_INTS(2), 1), &layer), 3, 13.5);
    CHECK_FAILS(um_dynamic_gru(x, &layer), UM_INVALID_ARGUMENT, "no LoD");
    layer.hidden = um_number(3);
    if (CHECK(um_gru_unit(x, &layer, results)))
        CHECK_VALUES(results[0], 21, 13.5);
    if (CHECK(um_lstm_unit(um_zeros(UM_INTS(1, 4), UM_FLOAT32),
                           um_reshape(VECTOR(4), UM_INTS(1, 1)), 0, results)))
        CHECK_VALUES(results[1], 2);

    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
    layer.gating.gate = (um_squash)9;
    CHECK_FAILS(um_gru_unit(x, &layer, results), UM_INVALID_ARGUMENT, "no activation");
    layer.memory = x;
    CHECK_FAILS(um_dynamic_gru(x, &layer), UM_INVALID_ARGUMENT, "only an LSTM");
}

int main(void)
{
    for (int set = 0; um_instruction_set_at(set); set++) {
        CHECK(um_set_instruction_set(um_instruction_set_at(set)));
        compare_all(UM_FLOAT32, 1e-4);
        compare_all(UM_FLOAT64, 1e-12);
    }
    RUN(compare(shapes[4], UM_FLOAT16, 2e-2));
    RUN(steps_by_the_formulas());
    RUN(fail_each_allocation(trains));
    return failures != 0;
}

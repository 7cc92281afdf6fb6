/* The recurrent kernels against their composition, at the edges of vectors, tiles and groups. */
#include "umiak/recurrent.h"

#include "check.h"

typedef struct {
    um_recurrent_cell cell;
    int64_t ways, batch, steps, width, projected;
    enum { BATCH_MAJOR, TIME_MAJOR, RAGGED } order;
} layer_shape;

static um_tensor *noise(um_ints shape, double bound, um_dtype dtype)
{
    return leaf(um_uniform(shape, -bound, bound, dtype));
}

/* Lengths count up from 0 and start again, so that some sequences are empty and none is sorted. */
static um_tensor *inputs_of(layer_shape s, int64_t width, um_dtype dtype, um_recurrence *layer)
{
    int64_t lengths[64], rows = 0;
    for (int64_t i = 0; i < s.batch; i++)
        rows += lengths[i] = (i + s.steps) % (s.steps + 1);
    if (s.order == RAGGED)
        return um_ragged(noise(UM_INTS(rows, width), 1, dtype), &(um_ints){lengths, s.batch}, 1);
    layer->lengths = um_from_data(UM_INT64, UM_INTS(s.batch), lengths);
    layer->time_major = s.order == TIME_MAJOR;
    return noise(layer->time_major ? UM_INTS(s.steps, s.batch, width)
                                   : UM_INTS(s.batch, s.steps, width),
                 1, dtype);
}

/* A walk that creates a graph runs the composition, and any other the gradient's kernel. */
static void compare(layer_shape s, um_dtype dtype, double tolerance)
{
    int64_t gates = s.width * (s.cell == UM_CELL_LSTM ? 4 : s.cell == UM_CELL_GRU ? 3 : 1);
    int64_t output = s.projected ? s.projected : s.width;
    double bound = 1 / sqrt((double)s.width);
    um_recurrence layer = {s.cell, noise(UM_INTS(s.ways, gates, output), bound, dtype),
                           .hidden = noise(UM_INTS(s.ways, s.batch, output), 1, dtype),
                           .reverse = s.batch % 2};
    um_tensor *x = inputs_of(s, s.ways * gates, dtype, &layer), *results[3];
    um_tensor *inputs[5] = {x, layer.weight, layer.hidden}, *fused[5], *composed[5];
    um_grad_query query = {.targets = results, .n_targets = 3, .inputs = inputs, .n_inputs = 3};
    if (s.cell == UM_CELL_GRU)
        inputs[query.n_inputs++] = layer.bias = noise(UM_INTS(s.ways, gates), 1, dtype);
    if (s.cell == UM_CELL_LSTM)
        inputs[query.n_inputs++] = layer.memory = noise(UM_INTS(s.width), 1, dtype);
    if (s.projected)
        inputs[query.n_inputs++] = layer.projection =
            noise(UM_INTS(s.ways, s.width, output), bound, dtype);
    if (!CHECK(um_recurrent(x, &layer, results)))
        return;
    query.flags = UM_RETAIN_GRAPH;
    bool ok = CHECK(um_gradients(&query, fused));
    query.flags |= UM_CREATE_GRAPH;
    ok = ok && CHECK(um_gradients(&query, composed));
    for (int i = 0; ok && i < query.n_inputs; i++)
        CHECK(close_to(fused[i], composed[i], tolerance));
}

static void compare_all(um_dtype dtype, double tolerance)
{
    static const layer_shape shapes[] = {
        {UM_CELL_TANH, 1, 1, 1, 1, 0, BATCH_MAJOR},  {UM_CELL_RELU, 2, 7, 3, 9, 0, RAGGED},
        {UM_CELL_GRU, 2, 13, 4, 19, 0, TIME_MAJOR},  {UM_CELL_GRU, 1, 50, 2, 3, 0, RAGGED},
        {UM_CELL_LSTM, 2, 8, 3, 17, 5, BATCH_MAJOR}, {UM_CELL_LSTM, 1, 4, 2, 130, 0, RAGGED},
    };
    for (int i = 0; i < COUNT(shapes); i++)
        RUN(compare(shapes[i], dtype, tolerance));
}

static void runs_without_a_tape_or_states(void)
{
    um_recurrence layer = {UM_CELL_RELU, .weight = um_reshape(VECTOR(2), UM_INTS(1, 1, 1))};
    um_tensor *x = um_ragged(ramp(UM_INTS(5, 1)), &UM_INTS(2, 0, 3), 1), *results[3];
    if (!CHECK(um_recurrent(x, &layer, results)))
        return;
    CHECK_VALUES(results[0], 0, 1, 2, 7, 18);
    CHECK_VALUES(results[1], 1, 0, 18);

    layer.lengths = um_integer(-1);
    CHECK_FAILS(um_recurrent(x, &layer, results), UM_INVALID_ARGUMENT, "the length -1");
    CHECK_FAILS(um_recurrent(ramp(UM_INTS(5, 1)), &layer, results), UM_INVALID_ARGUMENT, "no LoD");
    layer.bias = x;
    CHECK_FAILS(um_recurrent(x, &layer, results), UM_INVALID_ARGUMENT, "only a GRU");
}

static void decodes(void)
{
    um_tensor *ids = um_cast(ramp(UM_INTS(3, 1, 2)), UM_INT64);
    um_tensor *parents = um_reshape(INDICES(0, 0, 1, 0, 1, 1), UM_INTS(3, 1, 2));
    CHECK_VALUES(um_gather_tree(ids, parents), 0, 0, 3, 3, 4, 5);
    CHECK_FAILS(um_gather_tree(ids, ids), UM_INVALID_ARGUMENT, "not one of the 2 beams");
    CHECK_VALUES(um_sequence_mask(INDICES(2, 0, 1), -1, UM_BOOL), 1, 1, 0, 0, 1, 0);
}

int main(void)
{
    for (int set = 0; um_instruction_set_at(set); set++) {
        CHECK(um_set_instruction_set(um_instruction_set_at(set)));
        compare_all(UM_FLOAT32, 1e-4);
        compare_all(UM_FLOAT64, 1e-12);
    }
    compare_all(UM_FLOAT16, 2e-2);
    RUN(runs_without_a_tape_or_states());
    RUN(decodes());
    return failures != 0;
}

/* Saved models: what they compute, how they are refused, and that threads can share one. */
#include <pthread.h>

#include "encode.h"
#include "exhaust.h"

enum { OLD = 2004002, NEW = 2006002 };

static const message no_weights;
static message looping, looping_weights;

static um_model *read_model(const message *blocks, int count, int64_t version,
                            const message *weights)
{
    message program = program_of(blocks, count, version);
    return um_model_read(bytes_of(&program), bytes_of(weights));
}

/* Closes the model, and gives its first output. */
static um_tensor *run_once(um_model *model, um_tensor *const *inputs)
{
    um_tensor *outputs[4] = {0};
    bool ok = model && um_model_input_count(model) <= 2 && um_model_output_count(model) <= 4 &&
              um_model_run(model, inputs, outputs);
    um_model_close(model);
    return ok ? outputs[0] : NULL;
}

/* A block that takes x and gives y, which the operator makes. */
static message around(const char *type, const char *inputs, const char *outputs, const char *attrs)
{
    message block = {0};
    op(&block, "feed", "X=feed", "Out=x", "col=i0");
    op(&block, type, inputs, outputs, attrs);
    op(&block, "fetch", "X=y", "Out=fetch", "col=i0");
    return block;
}

static um_tensor *result_of(message block, int64_t version, um_tensor *x)
{
    return run_once(read_model(&block, 1, version, &no_weights), LIST(x, NULL));
}

/* For n rounds, x becomes x * w in the first two and x + b in the others. It gives all of them. */
static void make_looping(void)
{
    message blocks[3] = {0}, *top = blocks, *body = blocks + 1, *branch = blocks + 2;
    var(top, "w", DENSE, UM_FLOAT64, UM_INTS(2), PERSISTABLE);
    var(top, "b", DENSE, UM_FLOAT64, UM_INTS(2), PERSISTABLE);
    var(top, "all", ARRAY, UM_FLOAT64, UM_INTS(2), 0);
    op(top, "feed", "X=feed", "Out=n", "col=i1");
    op(top, "feed", "X=feed", "Out=x", "col=i0");
    op(top, "fill_constant", "", "Out=i", "shape=I1 dtype=i3 value=f0");
    op(top, "fill_constant", "", "Out=two", "shape=P1 dtype=i3 value=S2");
    op(top, "less_than", "X=i Y=n", "Out=goes", "");
    op(top, "while", "Condition=goes X=x,i", "Out=x,i StepScopes=scopes", "sub_block=B1");
    op(top, "tensor_array_to_tensor", "X=all", "Out=y OutIndex=sizes", "axis=i0 use_stack=b1");
    op(top, "fetch", "X=i", "Out=fetch", "col=i1");
    op(top, "fetch", "X=y", "Out=fetch", "col=i0");

    var(body, "product", DENSE, UM_FLOAT64, UM_INTS(2), 0);
    op(body, "less_than", "X=i Y=two", "Out=early", "op_callstack=Ta,b");
    op(body, "conditional_block", "Cond=early", "Out=product",
       "sub_block=B2 is_scalar_condition=b1");
    op(body, "elementwise_add", "X=x Y=b", "Out=sum", "axis=i-1");
    op(body, "cast", "X=early", "Out=mask", "out_dtype=i2");
    op(body, "select_input", "X=sum,product Mask=mask", "Out=x", "");
    op(body, "write_to_array", "X=x I=i", "Out=all", "");
    op(body, "increment", "X=i", "Out=i", "step=f1");
    op(body, "less_than", "X=i Y=n", "Out=goes", "");

    op(branch, "elementwise_mul", "X=x Y=w", "Out=product", "axis=l-1");
    looping = program_of(blocks, 3, OLD);
    put_record(&looping_weights, VECTOR(1, -1)); /* b comes first */
    put_record(&looping_weights, VECTOR(2, 3));
}

static um_model *read_looping(void)
{
    return um_model_read(bytes_of(&looping), bytes_of(&looping_weights));
}

static void test_loops_branches_and_arrays(void)
{
    um_model *model = read_looping();
    um_tensor *outputs[2];
    if (!CHECK(model))
        return;
    CHECK(um_model_input_count(model) == 2 && um_model_output_count(model) == 2);
    CHECK(!strcmp(um_model_input_name(model, 0), "x") &&
          !strcmp(um_model_output_name(model, 1), "i"));
    CHECK(!um_model_input_name(model, 2) && !um_model_output_name(model, -1));
    if (CHECK(um_model_run(model, LIST(VECTOR(1, 1), INDICES(4)), outputs))) {
        CHECK_VALUES(outputs[0], 2, 3, 4, 9, 5, 8, 6, 7);
        CHECK_VALUES(outputs[1], 4);
    }
    CHECK_FAILS(um_model_run(model, LIST(VECTOR(1, 1), INDICES(0)), outputs), UM_INVALID_ARGUMENT,
                "the array is empty (for the variable 'y')");
    CHECK_FAILS(um_model_run(model, LIST(VECTOR(1, 1, 1), INDICES(1)), outputs),
                UM_INVALID_ARGUMENT, "elementwise_mul: ");
    CHECK_FAILS(um_model_run(model, LIST(VECTOR(1, 1), NULL), outputs), UM_INVALID_ARGUMENT,
                "NULL");
    um_model_close(model);
}

static void test_choices(void)
{
    message block = {0};
    op(&block, "feed", "X=feed", "Out=x", "col=i0");
    op(&block, "feed", "X=feed", "Out=mask", "col=i1");
    op(&block, "select_output", "X=x Mask=mask", "Out=a,b,c", "");
    op(&block, "select_input", "X=a,b,c Mask=mask", "Out=y", "");
    op(&block, "fetch", "X=y", "Out=fetch", "col=i0");
    for (int mask = 0; mask < 3; mask++)
        CHECK_VALUES(
            run_once(read_model(&block, 1, NEW, &no_weights), LIST(VECTOR(7), INDICES(mask))), 7);
    CHECK_FAILS(run_once(read_model(&block, 1, NEW, &no_weights), LIST(VECTOR(7), INDICES(3))),
                UM_OUT_OF_RANGE, "the mask is 3, but there are 3 choices");
}

static void test_assertions(void)
{
    message block = around("relu", "X=x", "Out=y", "");
    op(&block, "assert", "Cond=x Data=x,y", "", "summarize=l-1");
    CHECK_VALUES(result_of(block, NEW, VECTOR(2)), 2);
    CHECK_FAILS(result_of(block, NEW, VECTOR(0)), UM_INVALID_ARGUMENT, "assert: a condition");
}

/* Running sums of x, from its end. */
static um_tensor *sum_backwards(void)
{
    message blocks[2] = {0};
    op(blocks, "feed", "X=feed", "Out=x", "col=i0");
    op(blocks, "feed", "X=feed", "Out=start", "col=i1");
    op(blocks, "recurrent", "inputs=x initial_states=start", "outputs=y",
       "sub_block=B1 reverse=b1 ex_states=Tbefore states=Ty");
    op(blocks, "fetch", "X=y", "Out=fetch", "col=i0");
    var(blocks + 1, "x", DENSE, UM_FLOAT64, UM_INTS(1), 0);
    var(blocks + 1, "y", DENSE, UM_FLOAT64, UM_INTS(1), 0);
    var(blocks + 1, "before", DENSE, UM_FLOAT64, UM_INTS(1), 0);
    op(blocks + 1, "elementwise_add", "X=x Y=before", "Out=y", "");
    return run_once(read_model(blocks, 2, OLD, &no_weights), LIST(ramp(UM_INTS(4, 1)), VECTOR(10)));
}

static void test_static_rnn(void)
{
    CHECK_VALUES(sum_backwards(), 16, 16, 15, 13);
    CHECK(has_shape(sum_backwards(), UM_INTS(4, 1)));
}

/* An array of the steps of x, whose sequences are (0), (1, 2, 3) and (4, 5), for `type` to read. */
static um_tensor *from_steps(const char *type, const char *inputs, const char *attrs)
{
    message block = {0};
    var(&block, "steps", ARRAY, UM_FLOAT64, UM_INTS(-1), 0);
    var(&block, "later", ARRAY, UM_FLOAT64, UM_INTS(-1), 0);
    op(&block, "feed", "X=feed", "Out=x", "col=i0");
    op(&block, "fill_constant", "", "Out=one", "shape=I1 dtype=i3 value=f1");
    op(&block, "lod_rank_table", "X=x", "Out=ranks", "level=i0");
    op(&block, "lod_tensor_to_array", "X=x RankTable=ranks", "Out=steps", "");
    op(&block, "slice", "Input=steps StartsTensorList=one", "Out=later", "axes=I0 ends=I99");
    op(&block, type, inputs, "Out=y", attrs);
    op(&block, "fetch", "X=y", "Out=fetch", "col=i0");
    return result_of(block, OLD, um_ragged(ramp(UM_INTS(6)), &UM_INTS(1, 3, 2), 1));
}

static void test_rank_tables_and_slices_of_arrays(void)
{
    CHECK_VALUES(from_steps("max_sequence_len", "RankTable=ranks", ""), 3);
    CHECK_VALUES(from_steps("lod_array_length", "X=later", ""), 2);
    CHECK_VALUES(from_steps("read_from_array", "X=steps I=one", ""), 2, 5);
    CHECK_VALUES(from_steps("array_to_lod_tensor", "X=steps RankTable=ranks", ""), 0, 1, 2, 3, 4,
                 5);
    CHECK_VALUES(from_steps("reorder_lod_tensor_by_rank", "X=x RankTable=ranks", ""), 1, 2, 3, 4, 5,
                 0);
    CHECK_VALUES(from_steps("shrink_rnn_memory", "X=x RankTable=ranks I=one", ""), 0, 1, 2, 3);
    CHECK_VALUES(from_steps("slice", "Input=later", "starts=I-1 ends=I0"), 3);
    CHECK_FAILS(from_steps("slice", "Input=later", "starts=I2 ends=I3"), UM_OUT_OF_RANGE,
                "no item 2");
    CHECK_FAILS(from_steps("lod_array_length", "X=x", ""), UM_INVALID_TYPE, "array is needed");
}

static void test_attributes_and_outputs(void)
{
    um_tensor *grid = ramp(UM_INTS(2, 2));
    CHECK_VALUES(
        result_of(around("scale", "X=x", "Out=y", "scale=d0.1 bias=f-0.5"), NEW, VECTOR(5)), 0);
    CHECK(has_shape(
        result_of(around("reshape2", "X=x", "Out=y XShape=dead", "shape=P-1,1"), OLD, grid),
        UM_INTS(4, 1)));
    CHECK_VALUES(result_of(around("split", "X=x", "Out=@EMPTY@,y", "num=i2 axis=i0"), OLD, grid), 2,
                 3);
    CHECK_VALUES(result_of(around("reduce_sum", "X=x", "Out=y", "dim=Vx"), NEW, INDICES(0)), 0);
    CHECK_VALUES(result_of(around("cumsum", "X=x", "Out=y", "axis=vx"), NEW, INDICES(-1)), -1);
    CHECK_FAILS(result_of(around("relu", "X=x", "Mask=y", ""), NEW, grid), UM_UNIMPLEMENTED,
                "relu: umiak lacks its output 'Mask'");
    CHECK_FAILS(result_of(around("relu", "X=z", "Out=y", ""), NEW, grid), UM_INVALID_ARGUMENT,
                "'z'");
}

static void test_the_era_decides_on_0d_results(void)
{
    message block = around("reduce_sum", "X=x", "Out=y", "reduce_all=b1");
    var(&block, "unknown", DENSE, UM_FLOAT64, UM_NO_INTS, 0);
    CHECK(has_shape(result_of(block, OLD, VECTOR(1, 2)), UM_INTS(1)));
    CHECK(has_shape(result_of(block, NEW, VECTOR(1, 2)), UM_NO_INTS));
    CHECK(has_shape(result_of(block, 0, VECTOR(1, 2)), UM_INTS(1)));
    var(&block, "y", DENSE, UM_FLOAT64, UM_NO_INTS, 0);
    CHECK(has_shape(result_of(block, 0, VECTOR(1, 2)), UM_NO_INTS));
}

static void test_declarations_are_hints(void)
{
    message loose = around("relu", "X=x", "Out=y", ""), strict = loose;
    var(&loose, "x", DENSE, UM_INT32, UM_INTS(3, 3), 0);
    var(&loose, "y", DENSE, UM_BOOL, UM_INTS(-7, 1, 1, 1, 1, 1, 1, 1, 1, 1), 0);
    CHECK_VALUES(result_of(loose, NEW, VECTOR(-1, 2)), 0, 2);
    var(&strict, "x", DENSE, UM_FLOAT64, UM_INTS(3), CHECKS_FEED);
    CHECK_VALUES(result_of(strict, NEW, VECTOR(-1, 2)), 0, 2);
    CHECK_FAILS(result_of(strict, NEW, INDICES(1)), UM_INVALID_ARGUMENT,
                "declared as float64 [3], but is given int64 [1] (for the variable 'x')");
    CHECK_FAILS(result_of(strict, NEW, ramp(UM_INTS(3, 1))), UM_INVALID_ARGUMENT, "[3, 1]");
}

static void test_no_run_changes_a_weight(void)
{
    message block = {0}, weights = {0};
    var(&block, "w", DENSE, UM_FLOAT64, UM_INTS(1), PERSISTABLE);
    op(&block, "fetch", "X=w", "Out=fetch", "col=i0");
    op(&block, "increment", "X=w", "Out=w", "step=f1");
    op(&block, "fetch", "X=w", "Out=fetch", "col=i1");
    put_record(&weights, VECTOR(5));
    um_model *model = read_model(&block, 1, NEW, &weights);
    um_tensor *outputs[2];
    for (int run = 0; run < 2 && CHECK(um_model_run(model, NULL, outputs)); run++) {
        CHECK_VALUES(outputs[0], 5);
        CHECK_VALUES(outputs[1], 6);
        CHECK(um_copy_(outputs[0], um_number(0)));
    }
    um_model_close(model);
}

#define REFUSED(blocks, count, status, text) \
    CHECK_FAILS(read_model(blocks, count, NEW, &no_weights), status, text)

static void test_refused_programs(void)
{
    message blocks[2] = {around("zeta", "", "", "")};
    var(blocks, "w", DENSE, UM_FLOAT32, UM_INTS(1), PERSISTABLE);
    op(blocks, "while", "Condition=x", "", "sub_block=B1");
    op(blocks + 1, "alpha", "", "", "");
    op(blocks + 1, "zeta", "", "", "");
    REFUSED(blocks, 2, UM_UNIMPLEMENTED, "the program: umiak lacks these operators: alpha, zeta");

    blocks[0] = around("while", "Condition=x", "", "sub_block=B1");
    blocks[1] = (message){0};
    REFUSED(blocks, 1, UM_INVALID_ARGUMENT, "not a block after block 0");
    REFUSED(blocks, 2, UM_INVALID_ARGUMENT, "never writes the condition");
    op(blocks + 1, "while", "Condition=x", "", "sub_block=B1");
    REFUSED(blocks, 2, UM_INVALID_ARGUMENT, "not a block after block 1");
    op(blocks, "while", "Condition=x", "", "sub_block=B1");
    REFUSED(blocks, 2, UM_INVALID_ARGUMENT, "another operator runs block 1 too");

    blocks[0] = around("feed", "X=feed", "Out=y", "col=i0");
    REFUSED(blocks, 1, UM_INVALID_ARGUMENT, "'y' needs a col of its own");
    blocks[0] = around("relu", "X=x", "Out=y", "");
    var(blocks, "table", SELECTED_ROWS, UM_FLOAT32, UM_INTS(1), PERSISTABLE);
    REFUSED(blocks, 1, UM_UNIMPLEMENTED, "'table'");
}

static void test_nesting_is_limited(void)
{
    static message blocks[65];
    char attr[32];
    for (int i = 0; i + 1 < COUNT(blocks); i++) {
        snprintf(attr, sizeof attr, "sub_block=B%d", i + 1);
        op(&blocks[i], "conditional_block", "", "", attr);
    }
    REFUSED(blocks, COUNT(blocks), UM_INVALID_ARGUMENT, "more than 64 deep");
    blocks[63].size = 0;
    um_model *model = read_model(blocks, 64, NEW, &no_weights);
    CHECK(um_model_run(model, NULL, NULL));
    um_model_close(model);
}

static void test_every_truncation_is_refused(void)
{
    for (size_t size = 0; size < looping.size; size++)
        CHECK_FAILS(um_model_read((um_bytes){looping.at, size}, bytes_of(&looping_weights)),
                    UM_INVALID_ARGUMENT, "the program: ");
    for (size_t size = 0; size <= looping_weights.size + 1; size++)
        if (size != looping_weights.size)
            CHECK_FAILS(um_model_read(bytes_of(&looping), (um_bytes){looping_weights.at, size}),
                        UM_INVALID_ARGUMENT, "the parameters: ");
    CHECK_FAILS(um_model_read((um_bytes){looping.at, looping.size + 1}, bytes_of(&looping_weights)),
                UM_INVALID_ARGUMENT, "the program: ");
}

static int rounds;

static bool has_run_long(void)
{
    return ++rounds > 20;
}

/* Whatever a changed byte makes of the program, it runs or says why not. */
static void test_mutations(void)
{
    static const uint8_t flips[] = {0x01, 0x08, 0x80};
    int ran = 0, refused = 0;
    um_set_interrupt_hook(has_run_long);
    for (size_t i = 0; i < looping.size * sizeof flips; i++) {
        um_frame frame = um_frame_open();
        looping.at[i / sizeof flips] ^= flips[i % sizeof flips];
        rounds = 0;
        um_error_clear();
        um_model *model = read_looping();
        refused += !model;
        CHECK(model || um_error_status() != UM_OK);
        ran += run_once(model, LIST(VECTOR(1, 1), INDICES(3))) != NULL;
        looping.at[i / sizeof flips] ^= flips[i % sizeof flips];
        um_frame_close(frame);
    }
    um_set_interrupt_hook(NULL);
    CHECK(ran > 100 && refused > 100);
}

static um_tensor *load_and_run(void)
{
    return run_once(read_looping(), LIST(VECTOR(1, 1), INDICES(3)));
}

static void test_opening_keeps_an_unread_error(void)
{
    um_tensor *lost = um_empty(UM_INTS(1LL << 50), UM_FLOAT64);
    CHECK(!run_once(read_looping(), LIST(lost, INDICES(3))));
    CHECK(error_is(UM_RESOURCE_EXHAUSTED, "out of memory"));
}

static void *run_many_times(void *model)
{
    for (int n = 3; n < 60; n++) {
        um_frame frame = um_frame_open();
        um_tensor *outputs[2];
        if (CHECK(um_model_run(model, LIST(VECTOR(n, 1), INDICES(n)), outputs)))
            CHECK_VALUES(um_slice(outputs[0], 0, n - 1, n, 1), 4 * n + (n - 2), 9 - (n - 2));
        um_frame_close(frame);
    }
    return NULL;
}

static void test_threads_share_a_model(void)
{
    um_model *model = read_looping();
    pthread_t threads[4];
    for (int i = 0; i < COUNT(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, run_many_times, model) == 0);
    for (int i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    um_model_close(model);
}

int main(void)
{
    RUN(make_looping());
    RUN(test_loops_branches_and_arrays());
    RUN(test_choices());
    RUN(test_assertions());
    RUN(test_static_rnn());
    RUN(test_rank_tables_and_slices_of_arrays());
    RUN(test_attributes_and_outputs());
    RUN(test_the_era_decides_on_0d_results());
    RUN(test_declarations_are_hints());
    RUN(test_no_run_changes_a_weight());
    RUN(test_refused_programs());
    RUN(test_nesting_is_limited());
    RUN(test_every_truncation_is_refused());
    RUN(test_mutations());
    RUN(test_opening_keeps_an_unread_error());
    RUN(fail_each_allocation(load_and_run));
    RUN(fail_each_allocation(sum_backwards));
    RUN(test_threads_share_a_model());
    return failures != 0;
}

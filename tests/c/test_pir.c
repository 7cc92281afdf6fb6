/* The table of PIR ops, and a program that is written and read again. */
#include "check.h"
#include "paddle/formats.h"
#include "paddle/pir.h"
#include "umiak/model.h"

static int count_words(const char *words, bool need_tags)
{
    int count = 0;
    for (um_pir_word word; um_pir_take_word(&words, &word); count++)
        CHECK(!word.text[sizeof word.text - 2] && (word.tag || !need_tags));
    return count;
}

static void test_table(void)
{
    for (const um_pir_op *row = um_pir_ops; row->name; row++) {
        CHECK(count_words(row->operands, false) <= UM_PIR_MOST_WORDS);
        CHECK(count_words(row->results, false) <= UM_PIR_MOST_WORDS);
        count_words(row->attrs, true);
    }
    bool in_place;
    const um_pir_op *relu = um_pir_op_find("1.relu", &in_place);
    CHECK(relu && !in_place && um_pir_op_find("1.relu_", &in_place) == relu && in_place);
    CHECK(!um_pir_op_find("1.", &in_place) && !um_pir_op_find("3.relu", &in_place));
}

static um_description *program;

static void declare(const char *name, um_dtype dtype, um_shape shape)
{
    CHECK(UM_PUSH(program->blocks.at->vars,
                  (um_described_var){name, UM_VAR_TENSOR, dtype, .shape = shape}));
}

#define SLOTS(...) ((um_argument[]){__VA_ARGS__, {0}})
#define ATTRS(...) ((um_paddle_attr[]){__VA_ARGS__, {0}})
#define INTEGER(name, value) {name, UM_PADDLE_INTEGER, .integer = (value)}
#define REAL(name, value) {name, UM_PADDLE_REAL, .real = (value)}

static void add(int block, const char *type, const um_argument *inputs, const char *output,
                const um_paddle_attr *attrs)
{
    um_described_op op = {.type = type};
    for (; inputs && inputs->slot; inputs++)
        CHECK(UM_PUSH(op.inputs, *inputs));
    for (; attrs && attrs->name; attrs++)
        CHECK(UM_PUSH(op.attrs, *attrs));
    CHECK(UM_PUSH(op.outputs, (um_argument){"Out", output}));
    CHECK(UM_PUSH(program->blocks.at[block].ops, op));
}

/* while (sum(x) < 100) x = 2 * (x + row), with `row` added along axis 0. */
static void describe_loop(void)
{
    program = um_description_new();
    program->has_0d = true;
    CHECK(UM_PUSH(program->blocks, (um_described_block){.parent = -1}));
    CHECK(UM_PUSH(program->blocks, (um_described_block){.parent = 0}));
    declare("x", UM_FLOAT64, (um_shape){2, {-1, 2}});
    declare("row", UM_FLOAT64, (um_shape){1, {-1}});
    declare("sum", UM_FLOAT64, (um_shape){0});
    declare("limit", UM_FLOAT64, (um_shape){0});
    declare("goes_on", UM_BOOL, (um_shape){0});
    add(0, "feed", NULL, "row", ATTRS(INTEGER("col", 1)));
    add(0, "feed", NULL, "x", ATTRS(INTEGER("col", 0)));
    add(0, "fill_constant", NULL, "limit",
        ATTRS(INTEGER("dtype", 6), {"str_value", UM_PADDLE_TEXT, .text = "100.0"}));
    add(1, "elementwise_add", SLOTS({"X", "x"}, {"Y", "row"}), "x", ATTRS(INTEGER("axis", 0)));
    add(1, "scale", SLOTS({"X", "x"}), "x", ATTRS(REAL("scale", 2)));
    for (int block = 0; block < 2; block++) {
        add(block, "reduce_sum", SLOTS({"X", "x"}), "sum", ATTRS(INTEGER("reduce_all", 1)));
        add(block, "less_than", SLOTS({"X", "sum"}, {"Y", "limit"}), "goes_on", NULL);
    }
    add(0, "while", SLOTS({"Condition", "goes_on"}), "x", ATTRS(INTEGER("sub_block", 1)));
    add(0, "fetch", SLOTS({"X", "x"}), "fetch", ATTRS(INTEGER("col", 0)));
}

static void test_round_trip(void)
{
    describe_loop();
    um_writer counter = {0};
    CHECK(um_write_pir(program, &counter));
    um_writer file = {malloc(counter.size), 0};
    CHECK(um_write_pir(program, &file) && file.size == counter.size);
    um_model *model = um_model_read((um_bytes){file.at, file.size}, (um_bytes){0});
    um_tensor *out = NULL;
    double values[4] = {0};
    CHECK(model && um_model_run(model, LIST(ramp(UM_INTS(2, 2)), VECTOR(1, 2)), &out) &&
          um_read(out, values, sizeof values));
    CHECK(values[0] == 14 && values[1] == 22 && values[2] == 44 && values[3] == 52);
    um_model_close(model);
    free(file.at);
    um_drop(program);
}

static void test_refusal(const char *type, const um_paddle_attr *attrs)
{
    describe_loop();
    add(1, type, SLOTS({"X", "x"}), "x", attrs);
    CHECK(!um_write_pir(program, &(um_writer){0}) && um_error_status() == UM_UNIMPLEMENTED &&
          strstr(um_error_message(), type));
    um_drop(program);
}

int main(void)
{
    RUN(test_table());
    RUN(test_round_trip());
    RUN(test_refusal("sequence_softmax", NULL));
    RUN(test_refusal("relu6", ATTRS(REAL("threshold", 5))));
    RUN(test_refusal("softmax", ATTRS(INTEGER("axis", INT64_MAX))));
    return failures != 0;
}

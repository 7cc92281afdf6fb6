/* Operators applied by Paddle's names. */
#include "check.h"

#define ITEMS(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define INPUTS(...) ITEMS(um_paddle_tensor, __VA_ARGS__)
#define ATTRS(...) ITEMS(um_paddle_attr, __VA_ARGS__)
#define NO_ATTRS NULL, 0
#define APPLY(...) um_paddle_apply(&(um_paddle_op){__VA_ARGS__}, &slot)

static const char *slot;

static um_paddle_attr integer(const char *name, int64_t value)
{
    return (um_paddle_attr){name, UM_PADDLE_INTEGER, .integer = value};
}

static um_paddle_attr text(const char *name, const char *value)
{
    return (um_paddle_attr){name, UM_PADDLE_TEXT, .text = value};
}

static void slots_and_attributes(void)
{
    um_tensor *x = ramp(UM_INTS(2, 3)), *y = VECTOR(10, 20);
    CHECK_VALUES(APPLY("elementwise_add", INPUTS({"Y", y}, {"X", x}), ATTRS(integer("axis", 0))),
                 10, 11, 12, 23, 24, 25);
    CHECK(strcmp(slot, "Out") == 0);
    CHECK_VALUES(APPLY("stack", INPUTS({"X", y}, {"X", y}), ATTRS(integer("axis", 1))), 10, 10, 20,
                 20);
    CHECK(strcmp(slot, "Y") == 0);
    CHECK_VALUES(APPLY("reduce_sum", INPUTS({"X", x}), ATTRS(integer("use_mkldnn", 1))), 3, 5, 7);
    CHECK_VALUES(APPLY("elementwise_div", INPUTS({"X", INDICES(-7)}, {"Y", INDICES(2)}), NO_ATTRS),
                 -3);
    CHECK_VALUES(APPLY("sequence_pool", INPUTS({"X", um_ragged(y, &UM_INTS(2), 1)}),
                       ATTRS(text("pooltype", "LAST"))),
                 20);
}

static void several_outputs(void)
{
    um_paddle_op op = {"top_k_v2", INPUTS({"X", VECTOR(4, 9, 7)}), ATTRS(integer("k", 2))};
    um_paddle_tensor outputs[] = {{"Indices", NULL}, {"XShape", NULL}, {NULL, NULL}};
    CHECK(um_paddle_apply_into(&op, outputs, 3) && !outputs[1].tensor);
    CHECK_VALUES(outputs[0].tensor, 1, 2);
    CHECK_VALUES(outputs[2].tensor, 9, 7);
    CHECK(strcmp(outputs[2].slot, "Out") == 0);
}

static void dtypes_go_by_var_type(void)
{
    CHECK(um_paddle_var_type(UM_FLOAT32) == 5 && um_paddle_var_type(UM_BFLOAT16) == 22);
    for (um_dtype dtype = 0; dtype < UM_DTYPE_COUNT; dtype++) {
        um_tensor *cast = APPLY("cast", INPUTS({"X", VECTOR(1)}),
                                ATTRS(integer("out_dtype", um_paddle_var_type(dtype))));
        CHECK(cast && um_dtype_of(cast) == dtype);
    }
}

static void results_never_alias(bool grad_enabled)
{
    um_tensor *x = VECTOR(1, 2);
    um_set_grad_enabled(grad_enabled);
    CHECK(um_copy_(APPLY("reshape2", INPUTS({"X", x}), ATTRS(integer("shape", -1))), VECTOR(0)));
    um_set_grad_enabled(true);
    CHECK_VALUES(x, 1, 2);
}

static void an_attribute_can_be_fed(void)
{
    um_program *program = um_program_new();
    um_scope *feeds = um_scope_new();
    um_tensor *count = um_program_input(program, "count", UM_INT64, UM_INTS(1), 0), *result = NULL;
    um_tensor *line = APPLY(
        "linspace", INPUTS({"Start", VECTOR(0)}, {"Stop", VECTOR(1)}, {"Num", count}), NO_ATTRS);
    CHECK(has_shape(line, UM_INTS(-1)));
    CHECK(um_scope_set(feeds, "count", INDICES(3)) &&
          um_run(program, feeds, NULL, &line, 1, &result));
    CHECK_VALUES(result, 0, 0.5, 1);
    um_scope_free(feeds);
    um_program_release(program);
}

static void refusals(void)
{
    um_tensor *x = VECTOR(1);
    CHECK_FAILS(APPLY("warp", INPUTS({"X", x}), NO_ATTRS), UM_UNIMPLEMENTED, "'warp'");
    CHECK_FAILS(APPLY("relu", INPUTS({"X", x}, {"Z", x}), NO_ATTRS), UM_UNIMPLEMENTED, "input 'Z'");
    CHECK_FAILS(APPLY("relu", INPUTS({"X", x}), ATTRS(integer("leak", 1))), UM_UNIMPLEMENTED,
                "relu: umiak lacks its attribute 'leak'");
    CHECK_FAILS(APPLY("softmax", INPUTS({"X", x}), ATTRS(text("axis", "last"))), UM_INVALID_TYPE,
                "'axis'");
    for (int i = 0; um_paddle_type_at(i); i++) {
        CHECK(!APPLY(um_paddle_type_at(i), INPUTS({"Z", x}), NO_ATTRS));
        um_error_clear();
    }
}

int main(void)
{
    RUN(slots_and_attributes());
    RUN(several_outputs());
    RUN(dtypes_go_by_var_type());
    RUN(results_never_alias(true));
    RUN(results_never_alias(false));
    RUN(an_attribute_can_be_fed());
    RUN(refusals());
    return failures != 0;
}

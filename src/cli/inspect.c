/* umiak inspect. It reads no weights, and so also serves a model that cannot be run. */
#include <stdlib.h>

#include "cli/cli.h"

static int64_t column_of(const um_described_op *op)
{
    const um_paddle_attr *column = um_attr_named(op, "col");
    return column && column->kind == UM_PADDLE_INTEGER ? column->integer : 0;
}

/* One of the model's inputs or outputs. */
typedef struct {
    int64_t column;
    um_described_var declared;
} port;

static int by_column(const void *a, const void *b)
{
    int64_t x = ((const port *)a)->column, y = ((const port *)b)->column;
    return (x > y) - (x < y);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const um_described_var *)a)->name, ((const um_described_var *)b)->name);
}

/* The block's variables are sorted by name. */
static bool print_ports(const um_described_block *block, bool inputs, bool json)
{
    UM_LIST(port) ports = {0};
    bool ok = true;
    for (const um_described_op *op = block->ops.at; ok && op < block->ops.at + block->ops.count;
         op++) {
        um_described_var key = {.name =
                                    inputs ? um_output_named(op, "Out") : um_input_named(op, "X")};
        if (!um_same_text(op->type, inputs ? "feed" : "fetch") || !key.name)
            continue;
        const um_described_var *declared =
            block->vars.count
                ? bsearch(&key, block->vars.at, (size_t)block->vars.count, sizeof key, by_name)
                : NULL;
        ok = (declared || um_invalid("the variable '%s' is not declared", key.name)) &&
             UM_PUSH(ports, (port){column_of(op), *declared});
    }
    if (ports.count > 0)
        qsort(ports.at, (size_t)ports.count, sizeof(port), by_column);
    printf(json ? "\"%s\": [" : "%s\n", inputs ? "inputs" : "outputs");
    for (int i = 0; i < ports.count; i++) {
        const um_described_var *var = &ports.at[i].declared;
        fputs(!json ? "  " : i ? ", {" : "{", stdout);
        print_tensor(var->name, &(um_meta){var->dtype, var->shape, NULL}, var->lod_levels, json);
        putchar(json ? '}' : '\n');
    }
    fputs(json ? "], " : "", stdout);
    um_free(ports.at);
    return ok;
}

static bool count_operators(const um_description *description, tally_list *tallies)
{
    for (int b = 0; b < description->blocks.count; b++) {
        const um_described_block *block = &description->blocks.at[b];
        for (const um_described_op *op = block->ops.at; op < block->ops.at + block->ops.count; op++)
            if (!um_same_text(op->type, "feed") && !um_same_text(op->type, "fetch") &&
                !UM_PUSH(*tallies, (tally){op->type, .count = 1}))
                return false;
    }
    merge_tallies(tallies);
    return true;
}

static void print_operators(const tally_list *tallies)
{
    puts("operators");
    for (const tally *t = tallies->at; t < tallies->at + tallies->count; t++) {
        printf("  %5" PRId64 "  ", t->count);
        print_plain(stdout, t->type);
        puts(um_can_build(t->type) ? "" : "  (unsupported)");
    }
}

static void print_operators_as_json(const tally_list *tallies)
{
    printf("\"operators\": {");
    for (int i = 0; i < tallies->count; i++) {
        fputs(i ? ", " : "", stdout);
        print_quoted(tallies->at[i].type);
        printf(": %" PRId64, tallies->at[i].count);
    }
    printf("}, \"unsupported\": [");
    for (int i = 0, listed = 0; i < tallies->count; i++) {
        if (!um_can_build(tallies->at[i].type)) {
            fputs(listed++ ? ", " : "", stdout);
            print_quoted(tallies->at[i].type);
        }
    }
    puts("]}");
}

static bool summarise(um_description *description, const tally_list *tallies, bool json)
{
    um_described_block *top = description->blocks.at;
    if (top->vars.count > 0)
        qsort(top->vars.at, (size_t)top->vars.count, sizeof *top->vars.at, by_name);
    fputs(json ? "{" : "", stdout);
    if (!print_ports(top, true, json) || !print_ports(top, false, json))
        return false;
    (json ? print_operators_as_json : print_operators)(tallies);
    return true;
}

/* An operator is a box, and a variable just its name. */
static void draw_operator(const um_described_op *op, int id)
{
    printf("    \"step %d\" [shape=box, label=", id);
    print_quoted(op->type);
    puts(um_can_build(op->type) ? "]" : ", color=red]");
    for (int i = 0; !um_same_text(op->type, "feed") && i < op->inputs.count; i++) {
        printf("    ");
        print_quoted(op->inputs.at[i].variable);
        printf(" -> \"step %d\"\n", id);
    }
    for (int i = 0; !um_same_text(op->type, "fetch") && i < op->outputs.count; i++) {
        printf("    \"step %d\" -> ", id);
        print_quoted(op->outputs.at[i].variable);
        putchar('\n');
    }
}

static bool draw(const um_description *description)
{
    puts("digraph model {\n  node [shape=plaintext]");
    for (int b = 0, id = 0; b < description->blocks.count; b++) {
        const um_described_block *block = &description->blocks.at[b];
        printf("  subgraph cluster_%d {\n    label=\"block %d\"\n", b, b);
        for (int i = 0; i < block->ops.count; i++)
            draw_operator(&block->ops.at[i], id++);
        puts("  }");
    }
    return puts("}") >= 0;
}

static bool check_supported(const tally_list *tallies)
{
    int lacking = 0;
    for (int i = 0; i < tallies->count; i++)
        lacking += !um_can_build(tallies->at[i].type);
    return !lacking ||
           um_fail(UM_UNIMPLEMENTED, "umiak lacks %d of the model's types of operator", lacking);
}

bool inspect_model(const options *given)
{
    um_description *description = um_describe_file(given->model);
    tally_list tallies = {0};
    bool ok = description && count_operators(description, &tallies) &&
              (given->dot ? draw(description) : summarise(description, &tallies, given->json)) &&
              check_supported(&tallies);
    um_free(tallies.at);
    um_drop(description);
    return ok;
}

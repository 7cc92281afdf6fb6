/* Who reads and writes each variable. */
#include <stdlib.h>

#include "graph/scope.h"
#include "paddle/builder.h"
#include "paddle/passes/passes.h"

um_uses *um_uses_of(const um_rewriter *r, const char *name)
{
    return bsearch(&name, r->uses.at, (size_t)r->uses.count, sizeof(um_uses), um_compare_names);
}

/* Batch norm names its running statistics as outputs too, but a test leaves them alone. */
static bool is_write(const um_described_op *op, um_argument output)
{
    const char *input = um_same_text(output.slot, "MeanOut")       ? um_input_named(op, "Mean")
                        : um_same_text(output.slot, "VarianceOut") ? um_input_named(op, "Variance")
                                                                   : NULL;
    return !um_same_text(input, output.variable) || um_attr_is_set(op, "trainable_statistics");
}

static bool list_uses(um_rewriter *r, const um_described_op *op, int place)
{
    bool ok = true;
    for (int i = 0; ok && i < op->inputs.count; i++)
        ok = UM_PUSH(r->uses, (um_uses){op->inputs.at[i].variable, .reads = 1, .reader = place});
    for (int i = 0; ok && i < op->outputs.count; i++)
        ok = !is_write(op, op->outputs.at[i]) ||
             UM_PUSH(r->uses, (um_uses){op->outputs.at[i].variable, .writes = 1, .writer = place});
    return ok;
}

static void merge_uses(um_rewriter *r)
{
    um_uses *at = r->uses.at;
    int kept = 0;
    if (at)
        qsort(at, (size_t)r->uses.count, sizeof *at, um_compare_names);
    for (int i = 0; at && i < r->uses.count; i++) {
        if (kept == 0 || !um_same_text(at[kept - 1].name, at[i].name)) {
            at[kept++] = at[i];
            continue;
        }
        um_uses *sum = &at[kept - 1];
        sum->reads += at[i].reads;
        sum->writes += at[i].writes;
        sum->reader = (int)um_most(sum->reader, at[i].reader);
        sum->writer = (int)um_most(sum->writer, at[i].writer);
    }
    r->uses.count = kept;
}

bool um_find_uses(um_rewriter *r, const um_built *built, const um_scope *weights)
{
    bool ok = true;
    for (int i = 0; ok && i < built->weights.count; i++)
        ok = UM_PUSH(r->uses, (um_uses){.name = built->weights.at[i].name});
    for (int block = 0; ok && block < r->description->blocks.count; block++) {
        const um_described_block *described = &r->description->blocks.at[block];
        for (int i = 0; ok && i < described->ops.count; i++)
            ok = list_uses(r, &described->ops.at[i], block == 0 ? i : UM_ELSEWHERE);
    }
    merge_uses(r);
    for (int i = 0; ok && i < built->weights.count; i++) {
        um_uses *uses = um_uses_of(r, built->weights.at[i].name);
        uses->value = um_hold(um_scope_find(weights, uses->name));
        uses->is_weight = true;
    }
    return ok;
}

um_tensor *um_constant_named(const um_rewriter *r, const char *name)
{
    const um_uses *uses = name ? um_uses_of(r, name) : NULL;
    return uses && uses->writes == 0 ? uses->value : NULL;
}

bool um_is_settled(const um_rewriter *r, const char *name, int place)
{
    const um_uses *uses = um_uses_of(r, name);
    return !um_same_text(name, UM_NO_VARIABLE) && (uses->writes == 0 || uses->writer < place);
}

um_uses *um_only_result(const um_rewriter *r, const um_described_op *op)
{
    const char *slot = um_chief_slot(op);
    um_uses *result = NULL;
    for (int i = 0; i < op->outputs.count; i++) {
        um_argument output = op->outputs.at[i];
        um_uses *uses = um_uses_of(r, output.variable);
        if (!is_write(op, output) || um_same_text(output.variable, UM_NO_VARIABLE))
            continue;
        if (!result && um_same_text(output.slot, slot))
            result = uses;
        else if (uses->reads > 0)
            return NULL;
    }
    return result && result->writes == 1 && !result->is_weight ? result : NULL;
}

void um_remove_operator(um_rewriter *r, um_described_op *op)
{
    for (int i = 0; i < op->inputs.count; i++) {
        um_uses *uses = um_uses_of(r, op->inputs.at[i].variable);
        if (--uses->reads == 0 && uses->writes == 0)
            UM_REPLACE(uses->value, NULL);
    }
    um_free(op->inputs.at);
    um_free(op->outputs.at);
    um_free(op->attrs.at);
    *op = (um_described_op){0};
}

void um_replace_operators(um_rewriter *r, um_described_op *const *old, int count,
                          um_described_op op, bool is_complete)
{
    if (!um_attempted(r, is_complete)) {
        um_free(op.inputs.at);
        um_free(op.outputs.at);
        um_free(op.attrs.at);
        return;
    }
    um_described_op *last = old[count - 1];
    for (int i = 0; i < op.inputs.count; i++) {
        um_uses *uses = um_uses_of(r, op.inputs.at[i].variable);
        uses->reads++;
        uses->reader = (int)um_most(uses->reader, last - r->ops);
    }
    for (int i = 0; i < count; i++)
        um_remove_operator(r, old[i]);
    *last = op;
}

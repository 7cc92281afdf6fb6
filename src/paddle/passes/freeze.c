/* The passes in order, and the description and the weights that they leave. */
#include "core/mode.h"
#include "paddle/passes/passes.h"

enum { LEAST_ALLOWANCE = 1 << 22, ALLOWANCE_PER_WEIGHT = 16 };

typedef void pass(um_rewriter *r, um_described_op *op);

static void run_pass(um_rewriter *r, pass *rewrite)
{
    for (int i = 0; !r->is_out_of_memory && i < r->n_ops; i++) {
        um_described_op *op = &r->ops[i];
        um_frame frame = um_frame_open();
        if (op->type && (!op->kind || rewrite == um_join_layers))
            rewrite(r, op);
        um_frame_close(frame);
    }
}

static void close_gaps(um_described_block *block)
{
    int kept = 0;
    for (int i = 0; i < block->ops.count; i++)
        if (block->ops.at[i].type)
            block->ops.at[kept++] = block->ops.at[i];
    block->ops.count = kept;
}

/* A constant is declared again, as a weight, which is the declaration that counts. */
static bool keep_constants(const um_rewriter *r, um_scope *weights)
{
    bool ok = true;
    for (int i = 0; ok && i < r->uses.count; i++) {
        const um_uses *u = &r->uses.at[i];
        ok = !u->value || u->reads + u->writes == 0 ||
             (um_scope_set(weights, u->name, u->value) &&
              (u->is_weight ||
               UM_PUSH(r->description->blocks.at->vars,
                       (um_described_var){u->name, UM_VAR_TENSOR, u->value->dtype, u->value->shape,
                                          .persistable = true, .stop_gradient = true})));
    }
    return ok;
}

bool um_freeze(const um_built *built, um_scope **weights, const um_device *device)
{
    um_described_block *block = built->description->blocks.at;
    um_rewriter r = {built->description, block->ops.at, block->ops.count,
                     .allowance = LEAST_ALLOWANCE, .device = device};
    bool ok = um_find_uses(&r, built, *weights);
    um_scope_free(*weights); /* so that each weight goes as soon as its layer has packed it */
    *weights = ok ? um_scope_new() : NULL;
    for (int i = 0; i < r.uses.count; i++)
        r.allowance += r.uses.at[i].value ? ALLOWANCE_PER_WEIGHT * r.uses.at[i].value->numel : 0;
    um_mode before = um_mode_switch(UM_UNRECORDED);
    if (*weights) {
        run_pass(&r, um_fold_constant);
        run_pass(&r, um_fuse_attention);
        run_pass(&r, um_fuse_layer);
        run_pass(&r, um_join_layers);
        run_pass(&r, um_absorb_gate);
    }
    um_mode_switch(before);
    close_gaps(block);
    ok = *weights && !r.is_out_of_memory && keep_constants(&r, *weights);
    for (int i = 0; i < r.uses.count; i++)
        um_drop(r.uses.at[i].value);
    um_free(r.uses.at);
    return ok;
}

/* The linear-chain CRF: its loss, that one's gradient, and the best path. */
#include "ops/crf.h"

#include "gpu/sequences.h"

enum {
    FEW_TAGS = 64,         /* for which groups are small, so that more of them run at once */
    MOST_TABLES = 1024,    /* of the transitions' gradient, which are summed afterwards */
    TABLE_BUDGET = 1 << 25 /* elements of them all */
};

typedef struct {
    um_dtype dtype;
    um_tensor *emissions, *transitions, *logs, *ids;
    um_gpu_batch batch;
    int64_t tags, count;
} chains;

#define CHAIN_ARGUMENTS(c) \
    UM_POINTER((c).emissions), UM_POINTER((c).transitions), UM_INT((c).tags), \
        UM_POINTER((c).batch.cuts), UM_INT((c).batch.padded), UM_INT((c).count), \
        UM_POINTER((c).logs)

static um_tensor *table_like(const um_tensor *emissions, um_dtype dtype)
{
    return um_empty(um_dims(&emissions->shape), dtype);
}

/* For the loss and its gradient if `labelled`, and otherwise for the search. */
static bool prepare(chains *c, um_tensor *const *in, um_tensor *lengths, bool labelled)
{
    const um_tensor *batch = labelled ? um_crf_batch(in, lengths) : in[UM_CRF_EMISSIONS];
    um_dtype dtype = um_working_dtype(in[UM_CRF_EMISSIONS]->dtype);
    *c = (chains){dtype,
                  um_gpu_input(in[UM_CRF_EMISSIONS], dtype),
                  um_gpu_input(in[UM_CRF_TRANSITIONS], dtype),
                  table_like(in[UM_CRF_EMISSIONS], dtype),
                  labelled ? um_gpu_input(in[UM_CRF_TAGS], UM_INT64) : NULL,
                  um_gpu_batch_of(batch, lengths, 1),
                  in[UM_CRF_TRANSITIONS]->shape.dims[1],
                  lengths ? lengths->numel : batch->is.lod->count};
    return c->emissions && c->transitions && c->logs && (c->ids || !labelled) && c->batch.cuts;
}

static um_grid grid_for(const chains *c)
{
    um_grid grid = um_group_each(c->count);
    grid.size = c->tags <= FEW_TAGS ? FEW_TAGS : UM_GROUP;
    return grid;
}

static bool run_best_path(const um_call *call)
{
    chains c;
    if (!prepare(&c, call->in, um_optional_input(call, 2), false))
        return false;
    um_tensor *scores = um_gpu_room_for(call->out[1], c.dtype);
    um_tensor *origins = table_like(c.emissions, UM_INT32);
    return scores && origins &&
           UM_LAUNCH("crf.best_path", UM_FOR_DTYPE(c.dtype), grid_for(&c), UM_POINTER(call->out[0]),
                     UM_POINTER(scores), CHAIN_ARGUMENTS(c), UM_POINTER(origins), UM_FAULT) &&
           um_gpu_settle(call->out[1], scores);
}

static bool run_loss(const um_call *call)
{
    chains c;
    um_tensor *losses;
    return prepare(&c, call->in, um_optional_input(call, UM_CRF_LENGTHS), true) &&
           (losses = um_gpu_room_for(call->out[0], c.dtype)) &&
           UM_LAUNCH("crf.loss", UM_FOR_DTYPE(c.dtype), grid_for(&c), UM_POINTER(losses),
                     CHAIN_ARGUMENTS(c), UM_POINTER(c.ids), UM_SHARED(UM_GROUP * sizeof(double)),
                     UM_FAULT) &&
           um_gpu_settle(call->out[0], losses);
}

static bool run_loss_gradient(const um_call *call)
{
    chains c;
    if (!prepare(&c, call->in + 1, um_optional_input(call, 1 + UM_CRF_LENGTHS), true))
        return false;
    int64_t groups =
        um_least(um_least(c.count, MOST_TABLES), um_ceil_div(TABLE_BUDGET, c.transitions->numel));
    um_tensor *d_emissions = um_gpu_room_for(call->out[UM_CRF_EMISSIONS], c.dtype);
    um_tensor *tables = um_empty(UM_INTS(groups, UM_CRF_MOVES + c.tags, c.tags), c.dtype);
    um_tensor *inflows = table_like(c.emissions, c.dtype);
    um_tensor *seeds = um_gpu_input(call->in[0], c.dtype);
    return d_emissions && tables && inflows && seeds &&
           UM_LAUNCH("crf.gradients", UM_FOR_DTYPE(c.dtype), um_group_each(groups),
                     UM_POINTER(d_emissions), CHAIN_ARGUMENTS(c), UM_POINTER(c.ids),
                     UM_POINTER(inflows), UM_POINTER(seeds), UM_POINTER(tables),
                     UM_SHARED(UM_GROUP * sizeof(double)), UM_FAULT) &&
           um_gpu_settle(call->out[UM_CRF_TRANSITIONS], um_sum(tables, UM_INTS(0), false)) &&
           um_gpu_settle(call->out[UM_CRF_EMISSIONS], d_emissions);
}

const um_gpu_entry um_gpu_crf[] = {{"best_path", run_best_path},
                                   {"linear_chain_crf", run_loss},
                                   {"linear_chain_crf_gradient", run_loss_gradient},
                                   {0}};

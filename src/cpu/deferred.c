#include "cpu/deferred.h"

#include "core/mode.h"
#include "core/timing.h"
#include "cpu/channels_last.h"

enum {
    LEAST_ELEMENTS = 1 << 15, /* fewer stay in cache from op to op */
    MOST_OPS = UM_FUSED_STEPS,
    UNREAD = -1,
};

/* It holds its result, and each operand that is not an earlier one's result. */
typedef struct {
    const um_op *op;
    um_tensor *in[3], *out;
    int source[3]; /* the earlier op that gives each operand, or -1 */
    int last_reader;
} owed_op;

typedef struct {
    um_debt debt;
    owed_op ops[MOST_OPS];
    int count;
    bool is_settled;
} queue;

/* What anything else still refers to counts as read after the last op. */
static void find_readers(queue *q)
{
    for (int k = 0; k < q->count; k++) {
        const um_tensor *out = q->ops[k].out;
        bool is_dropped =
            um_refs_unique(&out->object.refs) && um_refs_unique(&out->is.storage->object.refs);
        q->ops[k].last_reader = is_dropped ? UNREAD : q->count;
    }
    for (int k = q->count - 1; k >= 0; k--)
        for (int i = 0; q->ops[k].last_reader != UNREAD && i < q->ops[k].op->inputs; i++)
            if (q->ops[k].source[i] >= 0 && q->ops[q->ops[k].source[i]].last_reader == UNREAD)
                q->ops[q->ops[k].source[i]].last_reader = k;
}

typedef struct {
    um_fusion fusion;
    um_tensor *operands[1 + UM_FUSED_INPUTS];
    int values[MOST_OPS]; /* the number of each op's result within it */
    int end;
} group;

static bool join(group *g, const queue *q, int first, int k)
{
    const owed_op *owed = &q->ops[k];
    um_fused_step *step = &g->fusion.steps[g->fusion.n_steps];
    step->row = owed->op->elementwise->row;
    for (int i = 0; i < owed->op->inputs; i++) {
        int input = 0;
        while (input < g->fusion.n_inputs && g->operands[1 + input] != owed->in[i])
            input++;
        if (owed->source[i] < first && input == g->fusion.n_inputs) {
            if (input == UM_FUSED_INPUTS)
                return false;
            g->operands[1 + g->fusion.n_inputs++] = owed->in[i];
        }
        step->in[i] = owed->source[i] < first ? input : g->values[owed->source[i]];
    }
    g->values[k] = UM_FUSED_INPUTS + g->fusion.n_steps++;
    g->operands[0] = owed->out;
    g->end = k + 1;
    return true;
}

/* The most ops from `first` on of which only the last one's result is wanted afterwards. */
static group longest_from(const queue *q, int first)
{
    group longest = {.end = q->count}, g = {0};
    for (int k = first, reach = first; k < q->count; k++) {
        if (q->ops[k].last_reader == UNREAD)
            continue;
        if (!join(&g, q, first, k))
            break;
        if (reach <= k)
            longest = g;
        reach = (int)um_most(reach, q->ops[k].last_reader);
    }
    return longest;
}

static void run_group(const group *g)
{
    double start = um_timing_start();
    um_cpu_fuse(g->fusion.steps, g->fusion.n_steps, g->operands, 1 + g->fusion.n_inputs);
    um_timing timing = {UM_TIMED_OP, "fused", g->operands + 1, .n_in = g->fusion.n_inputs,
                        .start = start};
    if (start > 0 && !um_report_timing(timing))
        um_error_clear();
}

/* Any thread may be the one to read a result, even without an embedder's lock. */
static void settle(um_debt *debt)
{
    queue *q = (queue *)debt;
    um_exclusive_begin();
    if (q->count > 0 && !q->is_settled) {
        q->is_settled = true;
        find_readers(q);
        for (group g = {0}; g.end < q->count;)
            if ((g = longest_from(q, g.end)).fusion.n_steps > 0)
                run_group(&g);
        for (int k = 0; k < q->count; k++)
            q->ops[k].out->is.storage->debt = NULL;
    }
    um_exclusive_end();
}

/* Dropping may run an embedder's code, so it is left to the calls that come straight from that. */
static void clear(queue *q)
{
    um_exclusive_begin();
    const queue old = *q;
    q->count = 0;
    q->is_settled = false;
    um_exclusive_end();
    for (const owed_op *owed = old.ops; owed < old.ops + old.count; owed++) {
        for (int i = 0; i < owed->op->inputs; i++)
            um_drop(owed->source[i] < 0 ? owed->in[i] : NULL);
        um_drop(owed->out);
    }
}

static int source_of(const queue *q, const um_tensor *x)
{
    int k = q->count - 1;
    while (k >= 0 && q->ops[k].out != x)
        k--;
    return k;
}

static bool can_wait(const um_call *call)
{
    if (!um_is_fusable(call->op) || call->out[0]->numel < LEAST_ELEMENTS)
        return false;
    um_fusion alone = {
        call->n_in, 1, {{call->op->elementwise->row, {0, call->n_in > 1, call->n_in - 1}}}};
    bool waits = um_device_of(call->out[0]) == &um_cpu && um_fusion_suits(&alone, call->in);
    bool turns = false; /* an operand of the other order is better transposed first */
    for (int i = 0; waits && i < call->n_in; i++) {
        const um_tensor *x = call->in[i];
        waits = x != call->out[0] && !x->is.storage->borrowed;
        turns |= x->numel == call->out[0]->numel && x->shape.rank > 2 && !um_is_channels_last(x);
    }
    return waits && !(turns && um_inherits_order(call));
}

static bool append(queue *q, const um_call *call)
{
    um_exclusive_begin();
    bool is_open = !q->is_settled;
    if (is_open) {
        owed_op owed = {call->op, .out = um_hold(call->out[0])};
        for (int i = 0; i < call->n_in; i++) {
            owed.source[i] = source_of(q, call->in[i]);
            owed.in[i] = owed.source[i] < 0 ? um_hold(call->in[i]) : call->in[i];
        }
        if (um_inherits_order(call))
            um_lay_channels_last(owed.out);
        owed.out->is.storage->debt = &q->debt;
        q->ops[q->count++] = owed;
    }
    um_exclusive_end();
    return is_open;
}

static bool offer(um_debt *debt, const um_call *call, bool may_take)
{
    queue *q = (queue *)debt;
    bool takes = may_take && can_wait(call);
    bool is_due =
        call->op->mutates || (takes && q->count > 0 &&
                              (q->count == MOST_OPS || q->ops->out->dtype != call->out[0]->dtype ||
                               !um_shapes_equal(&q->ops->out->shape, &call->out[0]->shape)));
    for (int i = 0; i < call->n_in; i++) {
        const um_tensor *x = call->in[i];
        is_due |= (call->n_out > 0 && x == call->out[0]) ||
                  (x->is.storage && x->is.storage->debt && !(takes && source_of(q, x) >= 0));
    }
    if (is_due && q->count > 0)
        settle(debt);
    if (may_take && q->is_settled)
        clear(q);
    return takes && append(q, call);
}

static _Thread_local queue own = {.debt = {settle, offer}};

bool um_begin_deferring(void)
{
    bool begins = !um_thread_debt;
    if (begins) {
        um_thread_debt = &own.debt;
        um_thread_mode.defers = true;
    }
    return begins;
}

void um_end_deferring(bool began)
{
    if (!began)
        return;
    um_thread_mode.defers = false;
    um_thread_debt = NULL;
    if (own.count > 0) {
        settle(&own.debt);
        clear(&own);
    }
}

/* Attention over padded or ragged batches. */
#include "ops/attention.h"

#include "gpu/gpu.h"
#include "gpu/kernels/attention.h"

enum { Q, K, V, MASK };

typedef struct {
    um_attention_shape shape;
    um_tensor *q, *k, *v, *added, *grad, *query_offsets, *key_offsets, *notes;
    um_dtype dtype;
    char defines[UM_LONGEST_DEFINES];
} job;

static um_tensor *operand(um_tensor *x, um_dtype dtype, um_attention_steps *steps)
{
    if (!(x = um_gpu_operand(um_as(x, dtype))))
        return NULL;
    const int64_t *end = x->layout.strides + x->shape.rank;
    *steps = (um_attention_steps){um_is_padded(x) ? x->layout.strides[0] : 0, end[-UM_HEADS],
                                  end[-UM_TIME], end[-UM_WIDTH]};
    return x;
}

static bool take_added(job *j, um_tensor *mask, const um_shape *scores)
{
    j->added = um_expand(um_gpu_operand(um_as(mask, um_working_dtype(j->dtype))), um_dims(scores));
    const int64_t *strides = j->added ? j->added->layout.strides : NULL;
    if (strides)
        j->shape.added = (um_attention_steps){strides[0], strides[1], strides[2], strides[3]};
    return strides;
}

static bool start(job *j, const um_call *call, um_tensor *const *in, int count)
{
    um_shape scores = um_scores_shape(in[Q], in[K]);
    um_attention_shape *s = &j->shape;
    *j = (job){{scores.dims[0], scores.dims[1], scores.dims[2], scores.dims[3],
                um_dim_back(in[Q], UM_WIDTH), um_dim_back(in[V], UM_WIDTH), call->attr[1].integer,
                .scale = call->attr[0].real, .dropout = um_mask_of(call)},
               .dtype = call->out[0]->dtype};
    int64_t chunks = um_ceil_div(um_most(um_most(s->width, s->value_width), 1), UM_ATTENTION_BLOCK);
    um_format_defines(j->defines, "DTYPE=%s;CHUNKS=%d", um_dtype_name(j->dtype), (int)chunks);
    bool is_ragged = !um_is_padded(in[Q]) && in[Q]->is.lod;
    return (j->q = operand(in[Q], j->dtype, &s->q)) && (j->k = operand(in[K], j->dtype, &s->k)) &&
           (j->v = operand(in[V], j->dtype, &s->v)) &&
           (count <= MASK || take_added(j, in[MASK], &scores)) &&
           (!is_ragged || ((j->query_offsets = um_device_offsets(in[Q]->is.lod)) &&
                           (j->key_offsets = um_device_offsets(in[K]->is.lod))));
}

static um_grid grid_over(const um_attention_shape *s, int64_t steps)
{
    return um_group_each(s->sequences * s->heads * um_ceil_div(steps, UM_ATTENTION_BLOCK));
}

#define OPERANDS(j) \
    UM_POINTER((j)->q), UM_POINTER((j)->k), UM_POINTER((j)->v), UM_POINTER((j)->added), \
        UM_POINTER((j)->grad), UM_POINTER((j)->query_offsets), UM_POINTER((j)->key_offsets), \
        UM_STRUCT(um_attention_shape, (j)->shape), UM_POINTER((j)->notes), \
        UM_SHARED(um_itemsize(um_working_dtype((j)->dtype)) * \
                  (2 * UM_ATTENTION_BLOCK * (UM_ATTENTION_BLOCK + 1) + UM_GROUP))

static bool forward(const job *j, um_tensor *out)
{
    return UM_LAUNCH("attention.forward", j->defines, grid_over(&j->shape, j->shape.queries),
                     UM_POINTER(out), OPERANDS(j));
}

static bool backward(const job *j, bool by_keys, um_tensor *first, um_tensor *second)
{
    return UM_LAUNCH("attention.backward", UM_DEFINES("%s;BY_KEYS=%d", j->defines, by_keys),
                     grid_over(&j->shape, by_keys ? j->shape.keys : j->shape.queries),
                     UM_POINTER(first), UM_POINTER(second), OPERANDS(j));
}

static bool run_attend(const um_call *call)
{
    job j;
    return start(&j, call, call->in, call->n_in) && forward(&j, call->out[0]);
}

static bool run_gradients(const um_call *call)
{
    um_tensor *const *out = call->out, *of_scores = out[MASK]->numel ? out[MASK] : NULL;
    int64_t queries = um_span(&out[Q]->shape, 0, out[Q]->shape.rank - 1);
    job j;
    return start(&j, call, call->in + 1, call->n_in - 1) &&
           (j.grad = operand(call->in[0], j.dtype, &j.shape.grad)) &&
           (j.notes = um_empty(UM_INTS(queries, UM_QUERY_NOTES), um_working_dtype(j.dtype))) &&
           um_gpu_assign(out[MASK], um_integer(0)) && forward(&j, NULL) &&
           backward(&j, false, out[Q], of_scores) && backward(&j, true, out[K], out[V]);
}

const um_gpu_entry um_gpu_attention[] = {
    {"attend", run_attend}, {"attend_gradients", run_gradients}, {0}};

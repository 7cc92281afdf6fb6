/* softmax(scale q k^T + mask) v, which exporters write as up to seven operators, becomes one that
 * never stores the scores whole. Only a run tells whether the operands are batches of heads, so
 * others still take it step by step. */
#include <math.h>

#include "paddle/passes/passes.h"
#include "umiak/nn.h"

/* ---- The operator ---- */

typedef struct {
    um_operator kind;
    double query_scale, score_scale;
    bool keys_are_rows;
} attention_operator;

static bool are_heads(const um_tensor *x, const um_tensor *q)
{
    return x->shape.rank == 4 && x->dtype == UM_FLOAT32 && x->numel > 0 && !x->is.lod &&
           x->shape.dims[0] == q->shape.dims[0] && x->shape.dims[1] == q->shape.dims[1];
}

static bool fits_scores(const um_tensor *mask, const um_tensor *q, const um_tensor *k)
{
    const int64_t scores[] = {q->shape.dims[0], q->shape.dims[1], q->shape.dims[2],
                              k->shape.dims[2]};
    bool fits = mask->dtype == UM_FLOAT32 && mask->shape.rank <= 4 && !mask->is.lod;
    for (int axis = 0; fits && axis < mask->shape.rank; axis++)
        fits = mask->shape.dims[axis] == 1 ||
               mask->shape.dims[axis] == scores[4 - mask->shape.rank + axis];
    return fits;
}

static um_tensor *scaled(um_tensor *x, double scale)
{
    return scale == 1 || !x ? x : um_as(um_multiply(x, um_number(scale)), x->dtype);
}

static bool apply_attention(um_operation *o)
{
    const attention_operator *self = (const attention_operator *)o->kind;
    um_tensor *q = um_in(o, "Q"), *k = um_in(o, "K"), *v = um_in(o, "V"),
              *mask = um_in_or_null(o, "Mask");
    if (o->failed)
        return false;
    um_tensor *keys = self->keys_are_rows || k->shape.rank != 4 ? k : um_swap_axes(k, 2, 3);
    if (keys && are_heads(q, q) && are_heads(keys, q) && are_heads(v, q) &&
        (!mask || fits_scores(mask, q, keys))) {
        um_attention_options options = {.scale = self->query_scale * self->score_scale};
        q = um_swap_axes(q, 1, 2), keys = um_swap_axes(keys, 1, 2), v = um_swap_axes(v, 1, 2);
        um_tensor *y = mask ? um_masked_attention(q, keys, v, mask, options)
                            : um_attention(q, keys, v, options);
        return um_give(o, "Out", um_swap_axes(y, 1, 2));
    }
    um_tensor *scores = scaled(
        um_matmul(scaled(q, self->query_scale), k, false, self->keys_are_rows), self->score_scale);
    return um_give(
        o, "Out", um_matmul(um_softmax(mask ? um_add(scores, mask) : scores, -1), v, false, false));
}

/* ---- Finding it ---- */

enum { MOST_PARTS = 7 };

typedef struct {
    um_rewriter *rewriter;
    attention_operator found;
    um_argument inputs[4];
    um_described_op *parts[MOST_PARTS];
    int n_inputs, n_parts;
} match;

static int place_of(const match *m, const um_described_op *op)
{
    return (int)(op - m->rewriter->ops);
}

static bool is_plain(const um_described_op *op, const char *type, int inputs)
{
    return op && !op->kind && um_same_text(op->type, type) && op->inputs.count == inputs &&
           um_input_named(op, "X");
}

/* The operator that makes an input of `reader`, if nothing else reads that. */
static um_described_op *source_of(const match *m, const um_described_op *reader, const char *slot)
{
    const char *name = um_input_named(reader, slot);
    const um_uses *uses = name ? um_uses_of(m->rewriter, name) : NULL;
    if (!uses || uses->reads != 1 || uses->writes != 1 || uses->writer >= place_of(m, reader))
        return NULL;
    um_described_op *op = &m->rewriter->ops[uses->writer];
    return op->type && um_only_result(m->rewriter, op) == uses ? op : NULL;
}

/* The operator that alone reads the result of `op`, as its X. */
static um_described_op *reader_of(const match *m, const um_described_op *op)
{
    const um_uses *uses = um_only_result(m->rewriter, op);
    um_described_op *reader = uses && uses->reads == 1 && uses->reader < m->rewriter->n_ops
                                  ? &m->rewriter->ops[uses->reader]
                                  : NULL;
    return reader && reader->type && source_of(m, reader, "X") == op ? reader : NULL;
}

/* NaN, which equals nothing, if it is not a number. */
static double number_of(const um_described_op *op, const char *name, double usual)
{
    const um_paddle_attr *attr = um_attr_named(op, name);
    return !attr                             ? usual
           : attr->kind == UM_PADDLE_REAL    ? attr->real
           : attr->kind == UM_PADDLE_INTEGER ? (double)attr->integer
                                             : NAN;
}

static bool take_input(match *m, const char *role, const um_described_op *op, const char *slot)
{
    const char *name = um_input_named(op, slot);
    m->inputs[m->n_inputs++] = (um_argument){role, name};
    return name && um_is_settled(m->rewriter, name, place_of(m, op));
}

/* Takes `op` in if it only multiplies by a number. */
static bool take_scaling(match *m, um_described_op *op, double *scale)
{
    if (!is_plain(op, "scale", 1) || number_of(op, "bias", 0) != 0)
        return false;
    *scale *= number_of(op, "scale", 1);
    m->parts[m->n_parts++] = op;
    return true;
}

static bool take_product(match *m, um_described_op *op, bool *transposes_y, double *scale)
{
    bool is_old = is_plain(op, "matmul", 2);
    if (!(is_old || is_plain(op, "matmul_v2", 2)) ||
        number_of(op, is_old ? "transpose_X" : "trans_x", 0) != 0 ||
        number_of(op, "head_number", 1) != 1)
        return false;
    *transposes_y = number_of(op, is_old ? "transpose_Y" : "trans_y", 0) != 0;
    *scale *= is_old ? number_of(op, "alpha", 1) : 1;
    m->parts[m->n_parts++] = op;
    return true;
}

static bool take_scores(match *m, const um_described_op *softmax)
{
    attention_operator *a = &m->found;
    um_described_op *op = source_of(m, softmax, "X");
    if (is_plain(op, "elementwise_add", 2)) {
        if (number_of(op, "axis", -1) != -1 || !take_input(m, "Mask", op, "Y"))
            return false;
        m->parts[m->n_parts++] = op;
        op = source_of(m, op, "X");
    }
    if (take_scaling(m, op, &a->score_scale))
        op = source_of(m, op, "X");
    if (!take_product(m, op, &a->keys_are_rows, &a->score_scale) || !take_input(m, "K", op, "Y"))
        return false;
    um_described_op *scaling = source_of(m, op, "X");
    return take_input(m, "Q", take_scaling(m, scaling, &a->query_scale) ? scaling : op, "X") &&
           isfinite(a->query_scale * a->score_scale);
}

static bool take_values(match *m, um_described_op *softmax)
{
    m->parts[m->n_parts++] = softmax;
    um_described_op *op = reader_of(m, softmax);
    const um_paddle_attr *way =
        is_plain(op, "dropout", 1) ? um_attr_named(op, "dropout_implementation") : NULL;
    if (way && way->kind == UM_PADDLE_TEXT && um_same_text(way->text, "upscale_in_train")) {
        m->parts[m->n_parts++] = op;
        op = reader_of(m, op);
    }
    bool transposes;
    double scale = 1;
    return take_product(m, op, &transposes, &scale) && !transposes && scale == 1 &&
           take_input(m, "V", op, "Y") && um_only_result(m->rewriter, op);
}

void um_fuse_attention(um_rewriter *r, um_described_op *op)
{
    match m = {r, .found = {{"attention", apply_attention, NULL}, 1, 1, false}};
    if (r->device != &um_cpu || !is_plain(op, "softmax", 1) || number_of(op, "axis", -1) != -1 ||
        !take_scores(&m, op) || !take_values(&m, op))
        return;
    attention_operator *kind = um_description_room(r->description, 1, sizeof *kind);
    um_described_op fused = {m.found.kind.type, .kind = (um_operator *)kind};
    bool ok =
        kind && UM_PUSH(fused.outputs,
                        (um_argument){"Out", um_only_result(r, m.parts[m.n_parts - 1])->name});
    for (int i = 0; ok && i < m.n_inputs; i++)
        ok = UM_PUSH(fused.inputs, m.inputs[i]);
    if (ok)
        *kind = m.found;
    um_replace_operators(r, m.parts, m.n_parts, fused, ok);
}

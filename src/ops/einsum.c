/* Einstein summation, as matrix products of two operands at a time. The order is chosen from the
 * real shapes, each time it runs. */
#include <math.h>
#include <string.h>

#include "ops/equation.h"
#include "ops/ops.h"
#include "umiak/linalg.h"

typedef uint64_t label_set;
#define ONLY(label) ((label_set)1 << (label))

/* An operand, or the product of several. No label is there twice, and none has the size 1. */
typedef struct {
    um_tensor *x;
    um_labels labels;
} term;

static label_set set_of(const um_labels *labels)
{
    label_set set = 0;
    for (int axis = 0; axis < labels->count; axis++)
        set |= ONLY(labels->at[axis]);
    return set;
}

static int place_of(const um_labels *labels, int label)
{
    for (int axis = 0; axis < labels->count; axis++)
        if (labels->at[axis] == label)
            return axis;
    return -1;
}

/* Those of the labels that are in the set, in their order, and each once. */
static um_labels among(const um_labels *labels, label_set set)
{
    um_labels chosen = {0};
    for (int axis = 0; axis < labels->count; set &= ~ONLY(labels->at[axis++]))
        if (set & ONLY(labels->at[axis]))
            chosen.at[chosen.count++] = labels->at[axis];
    return chosen;
}

static double size_of(const um_equation *equation, label_set set)
{
    double size = 1;
    for (; set; set &= set - 1)
        size *= (double)equation->sizes[__builtin_ctzll(set)];
    return size;
}

static um_shape shape_of(const um_equation *equation, const um_labels *labels)
{
    um_shape shape = {.rank = labels->count};
    for (int axis = 0; axis < labels->count; axis++)
        shape.dims[axis] = equation->sizes[labels->at[axis]];
    return shape;
}

static void drop_label(um_labels *labels, int axis)
{
    memmove(&labels->at[axis], &labels->at[axis + 1], (size_t)(--labels->count - axis));
}

/* Dropping the axes of size 1 is all that broadcasting takes. */
static term term_of(um_tensor *x, um_labels labels)
{
    for (int axis = labels.count - 1; x && axis >= 0; axis--)
        if (x->shape.dims[axis] == 1)
            drop_label(&labels, axis);
    x = um_squeeze(x, UM_NO_INTS);
    for (int axis = 1; axis < labels.count; axis++) {
        int8_t label = labels.at[axis];
        int first = place_of(&labels, label);
        if (first == axis)
            continue;
        x = um_diagonal(x, 0, first, axis);
        drop_label(&labels, axis);
        drop_label(&labels, first);
        labels.at[labels.count++] = label;
        axis = 0;
    }
    return (term){x, labels};
}

static term summed_to(term t, label_set kept)
{
    int64_t axes[UM_MAX_RANK], count = 0;
    for (int axis = 0; axis < t.labels.count; axis++)
        if (!(kept & ONLY(t.labels.at[axis])))
            axes[count++] = axis;
    return count ? (term){um_sum(t.x, (um_ints){axes, count}, false), among(&t.labels, kept)} : t;
}

/* The term with its axes sorted into groups, and one dim for each group. */
static um_tensor *grouped(const um_equation *equation, term t, const um_labels *groups, int count)
{
    int64_t order[UM_MAX_RANK], dims[UM_MAX_RANK], rank = 0;
    for (int group = 0; group < count; group++) {
        dims[group] = 1;
        for (int i = 0; i < groups[group].count; i++) {
            order[rank++] = place_of(&t.labels, groups[group].at[i]);
            dims[group] *= equation->sizes[groups[group].at[i]];
        }
    }
    return um_reshape(um_transpose(t.x, (um_ints){order, rank}), (um_ints){dims, count});
}

static term product(const um_equation *equation, term a, term b, label_set kept)
{
    label_set in_a = set_of(&a.labels), in_b = set_of(&b.labels);
    um_labels batch = among(&a.labels, in_b & kept), depth = among(&a.labels, in_b & ~kept);
    um_labels rows = among(&a.labels, ~in_b), columns = among(&b.labels, ~in_a), all = batch;
    if (batch.count + rows.count + columns.count > UM_MAX_RANK) {
        um_error_set(UM_INVALID_ARGUMENT, "a partial product has more than %d axes", UM_MAX_RANK);
        return (term){0};
    }
    for (int i = 0; i < rows.count + columns.count; i++)
        all.at[all.count++] = *(i < rows.count ? &rows.at[i] : &columns.at[i - rows.count]);
    um_tensor *x = grouped(equation, a, (um_labels[]){batch, rows, depth}, 3);
    um_tensor *y = grouped(equation, b, (um_labels[]){batch, depth, columns}, 3);
    um_tensor *result =
        depth.count == 0 ? um_multiply(x, y)
        : all.count == batch.count /* a dot product each, too small for a call of its own */
            ? um_sum(um_multiply(x, um_swap_axes(y, 1, 2)), UM_INTS(2), false)
            : um_matmul(x, y, false, false);
    um_shape shape = shape_of(equation, &all);
    return (term){um_reshape(result, um_dims(&shape)), all};
}

/* The labels that the terms and the result together have at least twice, and three times. */
typedef struct {
    label_set twice, thrice;
} census;

static census census_of(const um_equation *equation, const term *terms, int count)
{
    label_set once = set_of(&equation->result);
    census uses = {0};
    for (int i = 0; i < count; i++) {
        label_set set = set_of(&terms[i].labels);
        uses.thrice |= uses.twice & set;
        uses.twice |= once & set;
        once |= set;
    }
    return uses;
}

/* The labels of two terms that are needed after their product. */
static label_set outliving(census uses, const term *a, const term *b)
{
    label_set in_a = set_of(&a->labels), in_b = set_of(&b->labels);
    return (in_a ^ in_b) | (in_a & in_b & uses.thrice);
}

/* Greedy: the pair whose product shrinks the most, and outer products last. */
static void choose_pair(const um_equation *equation, census uses, const term *terms, int count,
                        int pair[2])
{
    double least = INFINITY;
    bool best_shares = false;
    pair[0] = 0, pair[1] = 1;
    for (int i = 0; i < count; i++) {
        for (int j = i + 1; j < count; j++) {
            label_set a = set_of(&terms[i].labels), b = set_of(&terms[j].labels);
            bool shares = a & b;
            if (best_shares && !shares)
                continue;
            double growth = size_of(equation, outliving(uses, &terms[i], &terms[j])) -
                            size_of(equation, a) - size_of(equation, b);
            if (shares != best_shares || growth < least)
                least = growth, best_shares = shares, pair[0] = i, pair[1] = j;
        }
    }
}

static term contract(const um_equation *equation, term *terms, int count)
{
    census uses = census_of(equation, terms, count);
    for (int i = 0; i < count; i++)
        terms[i] = summed_to(terms[i], uses.twice);
    for (int pair[2]; count > 1; uses = census_of(equation, terms, --count)) {
        choose_pair(equation, uses, terms, count, pair);
        term *a = &terms[pair[0]], *b = &terms[pair[1]];
        if (!(*a = product(equation, *a, *b, outliving(uses, a, b))).x)
            return *a;
        *b = terms[count - 1];
    }
    return terms[0];
}

/* Gives each label its place in the result. One that is there twice names a diagonal. */
static um_tensor *laid_out(const um_equation *equation, term t)
{
    const um_labels *result = &equation->result;
    um_labels groups[UM_MAX_RANK];
    for (int axis = 0; axis < result->count; axis++) {
        bool is_first = place_of(result, result->at[axis]) == axis;
        groups[axis] = among(&t.labels, is_first ? ONLY(result->at[axis]) : 0);
    }
    um_tensor *x = grouped(equation, t, groups, result->count);
    for (int axis = 0; axis < result->count; axis++) {
        int first = place_of(result, result->at[axis]);
        if (first == axis)
            continue;
        int64_t size = equation->sizes[result->at[axis]], dims[UM_MAX_RANK];
        for (int i = 0; i < result->count; i++)
            dims[i] = i == first || i == axis ? size : 1;
        x = um_where(um_reshape(um_eye(size, size, UM_BOOL), (um_ints){dims, result->count}), x,
                     um_integer(0));
    }
    return x;
}

/* That of the first operand whose rows have the label of the result's. */
static const um_lod *lod_of_result(const um_call *call, const um_labels *labels,
                                   const um_labels *result)
{
    for (int i = 0; i < call->n_in && result->count > 0; i++)
        if (call->in[i]->is.lod && labels[i].at[0] == result->at[0])
            return call->in[i]->is.lod;
    return NULL;
}

static bool infer_einsum(um_call *call)
{
    um_equation equation;
    UM_SCRATCH(um_labels, labels, call->n_in);
    bool ok = labels && um_read_equation(call->attr->ints, call->in, call->n_in, labels, &equation);
    if (ok)
        *call->meta = (um_meta){um_promote_operands(call->in, call->n_in),
                                shape_of(&equation, &equation.result),
                                lod_of_result(call, labels, &equation.result)};
    um_free(labels_heap);
    return ok;
}

/* Zeros, through which each operand still gets a gradient. */
static um_tensor *empty_sum(const um_call *call)
{
    um_tensor *zeros = um_zeros(um_dims(&call->meta->shape), call->meta->dtype);
    for (int i = 0; i < call->n_in; i++)
        zeros = um_where(um_boolean(true), zeros, um_sum(call->in[i], UM_NO_INTS, false));
    return zeros;
}

static um_tensor *evaluate(const um_call *call, um_labels *labels, term *terms)
{
    um_equation equation;
    um_read_equation(call->attr->ints, call->in, call->n_in, labels, &equation);
    um_dtype working = um_is_half(call->meta->dtype) ? UM_FLOAT32 : call->meta->dtype;
    for (int i = 0; i < call->n_in; i++) {
        if (call->in[i]->numel == 0)
            return empty_sum(call);
        if (!(terms[i] = term_of(um_as(call->in[i], working), labels[i])).x)
            return NULL;
    }
    term result = contract(&equation, terms, call->n_in);
    um_tensor *x = result.x ? laid_out(&equation, result) : NULL;
    return call->n_in == 1 ? um_clone(x) : um_contiguous(x); /* never a view of the operand */
}

static bool compose_einsum(const um_call *call, um_tensor **result)
{
    UM_SCRATCH(um_labels, labels, call->n_in);
    UM_SCRATCH(term, terms, call->n_in);
    *result = labels && terms ? um_as(evaluate(call, labels, terms), call->meta->dtype) : NULL;
    um_free(labels_heap);
    um_free(terms_heap);
    return *result;
}

UM_OP(einsum, .inputs = 1, .most_inputs = UM_MANY, .attrs = {{"equation", UM_ATTR_INTS}},
      .infer = infer_einsum, .compose = compose_einsum);

um_tensor *um_einsum(const char *equation, um_tensor *const *operands, int count)
{
    size_t length = equation ? strlen(equation) : 0;
    int64_t *text = um_present(equation) ? um_alloc_zeroed(length, sizeof *text) : NULL;
    if (!text)
        return NULL;
    for (size_t i = 0; i < length; i++)
        text[i] = (unsigned char)equation[i];
    um_tensor *result =
        um_apply_one(&um_op_einsum, operands, count, UM_ATTRS({.ints = {text, (int64_t)length}}));
    um_free(text);
    return result;
}

const um_op *const um_einsum_ops[] = {&um_op_einsum, NULL};

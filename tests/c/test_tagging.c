/* Sweeps the tagging ops, and fails each of their allocations. */
#include "umiak/tagging.h"

#include "exhaust.h"
#include "sweep.h"

static um_tensor *cut(um_tensor *rows, int64_t count)
{
    um_ints levels[] = {UM_INTS(1, 2), UM_INTS(count / 3, 0, count - count / 3)};
    return um_ragged(rows, levels, 2);
}

static um_tensor *twice(um_tensor *x)
{
    return um_expand(um_unsqueeze(x, UM_INTS(0)), UM_INTS(2, -1, -1));
}

/* Each row of x holds one step's scores. With a `scale` of 100, many sums are faint. */
static void scored(um_tensor *x, int64_t scale)
{
    bool is_real = pass.dtype >= UM_FLOAT16 && pass.dtype <= UM_FLOAT64;
    int64_t tag_count = um_shape_of(x).at[1];
    um_tensor *weight = um_randint(UM_INTS(tag_count + 2, tag_count), -2, 2, UM_INT64);
    weight = um_cast(um_multiply(weight, um_integer(scale)), pass.dtype);
    um_set_requires_grad(x, is_real);
    um_set_requires_grad(weight, is_real);
    um_tensor *tags = um_randint(UM_INTS(pass.rows, 1), 0, tag_count, UM_INT32);
    um_tensor *lengths = INDICES(pass.rows, pass.rows - 1), *scores, *paths;
    um_tensor *losses[] = {
        um_linear_chain_crf(cut(x, pass.rows), weight, tags, NULL),
        um_linear_chain_crf(twice(x), weight, twice(tags), lengths),
        um_warpctc(cut(x, pass.rows), cut(um_slice(tags, 0, 0, 1, 1), 1), NULL, NULL, 0, true)};
    for (int i = 0; is_real && i < COUNT(losses); i++) {
        OBSERVE(losses[i]);
        OBSERVE(gradient(losses[i], x, UM_RETAIN_GRAPH));
        if (i < 2)
            OBSERVE(gradient(losses[i], weight, UM_RETAIN_GRAPH));
    }
    OBSERVE(um_crf_decoding(cut(x, pass.rows), weight, NULL, NULL));
    OBSERVE(um_crf_decoding(twice(x), weight, twice(tags), lengths));
    um_tensor *moves = um_slice(weight, 0, 2, INT64_MAX, 1);
    OBSERVE(um_viterbi_decode(twice(x), moves, lengths, tag_count > 1, &scores, &paths) ? paths
                                                                                        : NULL);
}

static void counted(um_tensor *ids, um_tensor *labels)
{
    um_tensor *lengths = um_randint(UM_INTS(pass.rows), 0, pass.columns + 1, UM_INT32);
    um_tensor *ragged = cut(um_select(ids, 1, 0), pass.rows);
    um_chunk_scores scores;
    for (um_chunk_scheme scheme = UM_CHUNKS_PLAIN; scheme <= UM_CHUNKS_IOBES; scheme++)
        OBSERVE(um_chunk_eval(ids, labels, lengths, scheme, 4, UM_INTS(1), &scores) ? scores.f1
                                                                                    : NULL);
    OBSERVE(um_ctc_align(ids, lengths, 0, true, -1, NULL));
    OBSERVE(um_ctc_align(ragged, NULL, 0, false, 0, NULL));
    OBSERVE(um_edit_distance(ids, um_slice(labels, 1, 0, 9, 1), lengths,
                             um_minimum(lengths, um_integer(9)), true, UM_INTS(2)));
    OBSERVE(um_edit_distance(ragged, ragged, NULL, NULL, false, UM_NO_INTS));
}

static void calls(void)
{
    /* The work grows with the square of the tags, and with their cube if sums are faint. */
    um_tensor *x = operand(1, -3, 3);
    scored(um_slice(x, 1, 0, pass.rows > 99 ? 9 : 33, 1), 1);
    scored(um_slice(x, 1, 0, 3, 1), 100);
    counted(operand(2, 0, 5), operand(3, 0, 5));
}

static um_tensor *everything(void)
{
    um_tensor *x = leaf(um_sin(ramp(UM_INTS(4, 3)))), *weight = leaf(ramp(UM_INTS(5, 3)));
    um_tensor *tags = um_crf_decoding(cut(x, 4), weight, NULL, NULL), *scores, *paths;
    um_tensor *ids = um_ctc_align(tags, NULL, 0, true, 0, NULL);
    um_tensor *losses = um_linear_chain_crf(x, weight, tags, NULL);
    losses = um_add(losses, um_warpctc(cut(x, 4), ids, NULL, NULL, 0, false));
    um_chunk_scores chunks;
    if (!losses || !um_chunk_eval(tags, tags, NULL, UM_CHUNKS_IOB, 1, UM_NO_INTS, &chunks) ||
        !um_viterbi_decode(twice(x), ramp(UM_INTS(3, 3)), INDICES(4, 1), true, &scores, &paths))
        return NULL;
    um_tensor *distances = um_edit_distance(ids, tags, NULL, NULL, true, UM_NO_INTS);
    return um_add(gradient(losses, x, 0), total(um_multiply(distances, scores)));
}

static um_tensor *composed_gradient(void)
{
    um_tensor *x = leaf(um_sin(ramp(UM_INTS(2, 2)))), *tags = cut(INDICES(1, 0), 2);
    return gradient(um_linear_chain_crf(x, ramp(UM_INTS(4, 2)), tags, NULL), x, UM_CREATE_GRAPH);
}

int main(void)
{
    RUN(fail_each_allocation(everything));
    RUN(fail_each_allocation(composed_gradient));
    return sweep_all(calls);
}

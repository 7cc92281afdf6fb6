/* Beam search, and the assignments and loose regions that old programs search with. */
#include "exhaust.h"

static um_tensor *column(um_tensor *values, um_ints prefixes, um_ints rows)
{
    return um_ragged(um_reshape(values, UM_INTS(-1, 1)), (um_ints[]){prefixes, rows}, 2);
}

/* Two steps from two sources, of which the first ends at once. Gives the words, then their scores.
 */
static um_tensor *search(void)
{
    const um_beam_options options = {.beam_size = 2, .end_id = 0, .is_accumulated = true};
    um_tensor *ids[3] = {column(INDICES(0, 7), UM_INTS(1, 1), UM_INTS(1, 1))}, *step[3];
    um_tensor *scores[3] = {column(VECTOR(0.5, 0), UM_INTS(1, 1), UM_INTS(1, 1))};
    um_tensor *offers[] = {VECTOR(9, 9, 9, 1, 3, 2), VECTOR(4, 0, 5, 6, 0, 0)};
    for (int t = 0; t < 2; t++) {
        um_ints lengths[] = {UM_INTS(1, 1), t ? UM_INTS(0, 2) : UM_INTS(1, 1)};
        um_tensor *offered = um_ragged(um_reshape(offers[t], UM_INTS(2, 3)), lengths, 2);
        if (!um_beam_search(ids[t], scores[t], NULL, offered, options, step))
            return NULL;
        ids[t + 1] = step[0];
        scores[t + 1] = step[1];
    }
    return um_beam_search_decode(ids, scores, 3, 2, 0, step) ? um_concat(step, 2, 0) : NULL;
}

static void test_refusals(void)
{
    um_tensor *ids = column(INDICES(1, 2), UM_INTS(1), UM_INTS(2)), *results[3];
    um_tensor *scores = um_cast(ids, UM_FLOAT64);
    um_beam_options options = {.beam_size = INT64_MAX};
    CHECK(um_beam_search(ids, scores, ids, scores, options, results));
    CHECK_VALUES(results[2], 0, 1);
    CHECK_FAILS(um_beam_search(ids, scores, NULL, VECTOR(1, 2), options, results),
                UM_INVALID_ARGUMENT, "LoD");
    CHECK_FAILS(um_beam_search(INDICES(1), VECTOR(1), NULL, scores, options, results),
                UM_INVALID_ARGUMENT, "one for each row");
    options.level = 2;
    CHECK_FAILS(um_beam_search(ids, scores, NULL, scores, options, results), UM_INVALID_ARGUMENT,
                "no level 2");
    CHECK_FAILS(um_beam_search_decode(&ids, &scores, 0, 2, 0, results), UM_INVALID_ARGUMENT,
                "0 steps");
    CHECK_FAILS(um_beam_search_decode(&ids, &scores, 1, 1, 0, results), UM_INVALID_ARGUMENT,
                "beam size is 1");
    CHECK_FAILS(um_beam_search_decode(LIST(ids, ids), LIST(scores, scores), 2, 2, 0, results),
                UM_INVALID_ARGUMENT, "does not follow");
}

/* Doubles a vector's length while its sum is small, and assigns to an input that is never fed. */
static um_tensor *build_growth(um_program *program)
{
    um_tensor *x = um_clone(VECTOR(1)), *goes_on = um_less_than(total(x), um_integer(4));
    um_tensor *unset = um_program_input(program, "unset", UM_FLOAT64, UM_NO_INTS, 0);
    if (!goes_on || !unset || !um_loop_begin(program, NULL, NULL, 0, NULL))
        return NULL;
    bool ok = um_program_loosen(program) && um_loop_while(program, goes_on);
    um_tensor *inner = um_add(x, um_integer(10));
    if (!ok || !um_program_assign(unset, x) || !um_program_assign(x, um_concat(LIST(x, x), 2, 0)) ||
        !um_program_assign(goes_on, um_less_than(total(x), um_integer(4))) ||
        !um_loop_end(program, NULL, 0)) {
        um_loop_abandon(program);
        return NULL;
    }
    return um_concat(LIST(x, inner, unset), 3, 0);
}

static um_tensor *grow(void)
{
    um_program *program = um_program_new(), *before = um_program_build(program);
    um_tensor *all = program ? build_growth(program) : NULL, *result;
    um_program_build(before);
    bool ok = all && um_run(program, NULL, NULL, &all, 1, &result);
    um_program_release(program);
    return ok ? result : NULL;
}

int main(void)
{
    RUN(CHECK_VALUES(search(), 0, 7, 2, 0, 7, 1, 2, 0.5, 0, 2, 6, 0, 3, 5));
    RUN(test_refusals());
    RUN(fail_each_allocation(search));
    RUN(CHECK_VALUES(grow(), 1, 1, 1, 1, 11, 11, 1, 1));
    RUN(fail_each_allocation(grow));
    return failures != 0;
}

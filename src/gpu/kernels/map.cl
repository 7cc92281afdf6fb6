/* Elementwise work. A variant has an OUTPUT dtype, a list of INPUTS with theirs, the type T that it
 * works in, and a FORMULA: assignments that lead from x0, x1 and so on to `result`. It may call
 * each row of the elementwise table, as row_<name>. */
#include "base/special.h"
#include "gpu/kernels/packs.h"
#include "ops/elementwise_rows.h"

typedef WORK T;

#include "ops/scalars.h"
#ifdef IS_SPECIAL
#include "base/special.c"
#endif

#define DEFINE_ROW(name, arity, rule, dtypes, expression, ...) \
    IF_##dtypes(FUNCTION T row_##name(T a, T b, T c) { return (T)(expression); })
UM_ELEMENTWISE_ROWS(DEFINE_ROW)

#define stored(value) GET(OUTPUT, PUT(OUTPUT, value))

FUNCTION T checked_divisor(T divisor, GLOBAL um_fault *fault)
{
    if (divisor == 0)
        report_fault(fault, UM_FAULT_DIVISION, 0, 0);
    return divisor == 0 ? (T)1 : divisor;
}

DEFINE_PACK(results, STORED(OUTPUT))

#define DEFINE_INPUT(k, dtype) \
    DEFINE_PACK(pack##k, STORED(dtype)) \
    FUNCTION pack##k read##k(GLOBAL const STORED(dtype) * x, piece p, uint64_t bits) \
    { \
        union { \
            uint64_t bits; \
            STORED(dtype) element; \
        } number = {bits}; \
        return x && p.step ? load_pack##k(x, p, 0, 0) \
                           : pack##k##_of(x ? x[p.start] : number.element); \
    }
INPUTS(DEFINE_INPUT)

#define PARAMETER(k, dtype) GLOBAL const STORED(dtype) * input##k,
#define HOLD(k, dtype) pack##k held##k[TURNS];
#define READ(k, dtype) held##k[turn] = read##k(input##k, piece_of(k + 1), numbers.at[k + 1]);
#define NAME(k, dtype) T x##k = (T)GET(dtype, held##k[turn].at[i]);
#define PLUS_ONE(k, dtype) +1

FUNCTION piece piece_from(int64_t start, int64_t step, int64_t left)
{
    piece p = {start, step, 0, (int)LEAST(left, (int64_t)PACK)};
    return p;
}

/* A thread takes TURNS packs, and asks for them all before it waits for any. The steps of `s` are
 * in elements, and its first axis counts the packs in `width` elements. */
FUNCTION void apply(GLOBAL STORED(OUTPUT) * out, INPUTS(PARAMETER) um_strided s, um_numbers numbers,
                    int64_t width, GLOBAL um_fault *fault)
{
    enum { OPERANDS = 1 INPUTS(PLUS_ONE), STRETCH = TURNS * UM_GROUP };
    for (int64_t first = GROUP(0) * STRETCH + THREAD; first < s.count;
         first += GROUPS(0) * STRETCH) {
        piece target[TURNS];
        INPUTS(HOLD)
        FOR_TIMES (turn, TURNS) {
            int64_t task = first + turn * UM_GROUP, at[OPERANDS];
            int64_t done = locate(&s, task < s.count ? task : first, OPERANDS, at) * PACK;
#define piece_of(k) piece_from(at[k], s.steps[k][0] / PACK, task < s.count ? width - done : 0)
            INPUTS(READ)
            target[turn] = piece_of(0);
        }
        FOR_TIMES (turn, TURNS) {
            results y = results_of(0);
            FOR_PACK (i) {
                if (i < target[turn].end) {
                    INPUTS(NAME)
                    T FORMULA;
                    y.at[i] = PUT(OUTPUT, result);
                }
            }
            store_results(out, target[turn], 0, y);
        }
    }
}

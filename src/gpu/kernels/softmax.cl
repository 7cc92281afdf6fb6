/* Softmax, cross entropy and their gradients. Each sums something over a lane, and then writes it.
 * The variant is one of SOFTMAX, LOG_SOFTMAX and CROSS_ENTROPY, and may be BACKWARD. */
#include "gpu/kernels/lanes.h"

/* These two gradients get the result as x, and a gradient for each element. */
#if defined BACKWARD && !defined CROSS_ENTROPY
#define FROM_RESULT
#endif

/* The least finite value, so that a lane's masked start does not subtract infinities. */
#define NO_PEAK (sizeof(T) == 8 ? (T) - DBL_MAX : (T) - FLT_MAX)

/* The sum of exp(x - peak). FROM_RESULT has a plain sum, and no use for the peak. */
typedef struct {
    T peak, total;
} summary;

/* A half type cannot show what the cheaper form loses. */
FUNCTION T exp_of(T x)
{
    return sizeof(S) == 2 ? exp2(x * (T)(1 / M_LN2)) : exp(x);
}

FUNCTION summary raised_to(summary s, T peak)
{
#ifndef FROM_RESULT
    s.total *= exp_of(s.peak - peak);
    s.peak = peak;
#endif
    return s;
}

DEFINE_FOLD(team_peak, T, fmax)

FUNCTION summary team_summary(summary s, int team, SHARED void *room)
{
#ifndef FROM_RESULT
    s = raised_to(s, team_peak(s.peak, team, room));
#endif
    s.total = team_sum(s.total, team, room);
    return s;
}

typedef struct {
    pack x[HELD], grad[HELD];
} holding;

/* An empty slot adds nothing. */
FUNCTION void hold(holding *h, GLOBAL const S *x, GLOBAL const S *grad, um_lanes l, piece p,
                   int tile)
{
#ifdef FROM_RESULT
    load_tile(h->x, x, l, p, tile, 0);
    load_tile(h->grad, grad, l, p, tile, 0);
#else
    load_tile(h->x, x, l, p, tile, put(-INFINITY));
#endif
}

FUNCTION T term_of(const holding *h, int k, int i, T peak)
{
#ifndef FROM_RESULT
    return exp_of(get(h->x[k].at[i]) - peak);
#elif defined SOFTMAX
    return get(h->x[k].at[i]) * get(h->grad[k].at[i]);
#else
    return get(h->grad[k].at[i]);
#endif
}

FUNCTION summary measured(summary s, const holding *h, um_lanes l, piece p, int tile)
{
    T peak = s.peak, total = 0;
    FOR_HELD (k)
        FOR_PACK (i)
            peak = fmax(peak, get(h->x[k].at[i]));
    FOR_HELD (k)
        if (slot_of(l, tile, k) < p.end)
            FOR_PACK (i)
                total += term_of(h, k, i, peak);
    s = raised_to(s, peak);
    s.total += total;
    return s;
}

FUNCTION summary of_parts(summary s, GLOBAL const summary *parts, um_lanes l)
{
    for (int i = member_of(l); i < l.parts; i += l.team) {
        T peak = fmax(s.peak, parts[i].peak);
        s = raised_to(s, peak);
        s.total += raised_to(parts[i], peak).total;
    }
    return s;
}

/* The peak is subtracted first: added to the logarithm, a large one would swallow it. */
FUNCTION T result_of(const holding *h, int k, int i, summary s, T inverse, T logarithm)
{
    T x = get(h->x[k].at[i]);
#if defined FROM_RESULT && defined SOFTMAX
    return x * (get(h->grad[k].at[i]) - s.total);
#elif defined FROM_RESULT
    return get(h->grad[k].at[i]) - exp_of(x) * s.total;
#elif defined LOG_SOFTMAX
    return x - s.peak - logarithm;
#else
    return exp_of(x - s.peak) * inverse;
#endif
}

FUNCTION void lanes(GLOBAL S *out, GLOBAL const S *x, GLOBAL const S *grad,
                    GLOBAL const int64_t *labels, int64_t ignored, GLOBAL summary *parts,
                    um_lanes l, GLOBAL um_fault *fault, SHARED T *room)
{
    FOR_EACH_LANE (lane, l) {
        piece p = piece_of(l, lane);
        summary s = {NO_PEAK, 0};
        holding h;
        for (int tile = 0; l.phase & UM_MEASURE && tile < l.tiles; tile++) {
            hold(&h, x, grad, l, p, tile);
            s = measured(s, &h, l, p, tile);
        }
        if (l.phase == UM_WRITE && lane < l.count)
            s = of_parts(s, parts + lane * l.parts, l);
        s = team_summary(s, l.team, room);
        if (l.phase == UM_MEASURE && lane < l.count && member_of(l) == 0)
            parts[lane * l.parts + GROUP(1)] = s;
        if (l.phase == UM_MEASURE || lane >= l.count)
            continue;
        T inverse = 1 / s.total, logarithm = log(s.total);
#ifdef CROSS_ENTROPY
        int64_t label = labels[lane], chosen = lane * l.length + label;
        bool counts = label != ignored && label >= 0 && label < l.length;
#endif
#if defined CROSS_ENTROPY && !defined BACKWARD
        if (member_of(l) == 0 && GROUP(1) == 0) {
            out[lane] = put(counts ? logarithm - (get(x[chosen]) - s.peak) : 0);
            if (!counts && label != ignored)
                report_fault(fault, UM_FAULT_LABEL, label, l.length);
        }
#else
#ifdef CROSS_ENTROPY
        T scale = get(grad[lane]);
        int labelled = chosen >= p.start && chosen < p.start + p.end ? (int)(chosen - p.start) : -1;
#endif
        for (int tile = l.tiles - 1; tile >= 0; tile--) {
            if (!is_still_held(l, tile))
                hold(&h, x, grad, l, p, tile);
            FOR_HELD (k) {
                int slot = slot_of(l, tile, k);
                if (slot >= p.end)
                    continue;
                pack results;
                FOR_PACK (i) {
                    T y = result_of(&h, k, i, s, inverse, logarithm);
#ifdef CROSS_ENTROPY
                    y = counts ? (y - (slot + i == labelled)) * scale : 0;
#endif
                    results.at[i] = put(y);
                }
                store_pack(out, p, slot, results);
            }
        }
#endif
    }
}

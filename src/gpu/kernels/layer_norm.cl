/* Layer norm, or with BACKWARD the gradient of its input. A team takes a row, and holds it between
 * its passes if it is one tile. */
#include "gpu/kernels/lanes.h"

DEFINE_PACK(wide, T)

/* Declares `slot`, and runs for each of the thread's packs that has elements. */
#define FOR_ROW(k, is_held) \
    for (int tile = 0, slot; \
         tile < l.tiles && (is_held || (load_tile(held, x, l, p, tile, 0), true)); tile++) \
        FOR_HELD (k) \
            if ((slot = slot_of(l, tile, k)) < p.end)

/* Going back, `moments` gets each row's mean and the inverse of its deviation. */
FUNCTION void rows(GLOBAL S *out, GLOBAL const S *x, GLOBAL const T *weight, GLOBAL const T *bias,
                   GLOBAL const S *grad, GLOBAL T *moments, double epsilon, um_lanes l,
                   SHARED T *room)
{
    FOR_EACH_LANE (lane, l) {
        piece p = piece_of(l, lane), vector = {0, 1, 0, p.end};
        pack held[HELD];
        T count = (T)l.length, mean = 0, squares = 0, pull = 0, twist = 0;
        FOR_ROW (k, false)
            FOR_PACK (i)
                mean += get(held[k].at[i]);
        mean = team_sum(mean, l.team, room) / count;
        FOR_ROW (k, l.tiles == 1) {
            wide w = BACKWARD ? load_wide(weight, vector, slot, 0) : wide_of(0);
            pack g = BACKWARD ? load_pack(grad, p, slot, 0) : pack_of(0);
            FOR_PACK (i) {
                T centred = slot + i < p.end ? get(held[k].at[i]) - mean : 0;
                squares += centred * centred;
                pull += get(g.at[i]) * w.at[i];
                twist += get(g.at[i]) * w.at[i] * centred;
            }
        }
        T inverse = 1 / sqrt(team_sum(squares, l.team, room) / count + (T)epsilon);
#if BACKWARD
        pull = team_sum(pull, l.team, room) / count;
        twist = team_sum(twist, l.team, room) / count * inverse;
        if (lane < l.count && member_of(l) == 0) {
            moments[2 * lane] = mean;
            moments[2 * lane + 1] = inverse;
        }
#endif
        FOR_ROW (k, l.tiles == 1) {
            wide w = load_wide(weight, vector, slot, 0);
            wide b = BACKWARD ? wide_of(0) : load_wide(bias, vector, slot, 0);
            pack y = BACKWARD ? load_pack(grad, p, slot, 0) : pack_of(0);
            FOR_PACK (i) {
                T standard = (get(held[k].at[i]) - mean) * inverse;
                y.at[i] =
                    put(BACKWARD ? (get(y.at[i]) * w.at[i] - pull - standard * twist) * inverse
                                 : standard * w.at[i] + b.at[i]);
            }
            store_pack(out, p, slot, y);
        }
    }
}

/* Folds and scans across threads. A team is `width` neighbouring threads, where `width` is a power
 * of two that divides THREADS and is the same for the whole group. Every thread of the group has to
 * make the call. `room` is shared memory for THREADS values, and is free again on return.
 *
 * DEFINE_FOLD(name, type, combine) defines
 *     type name(type value, int width, SHARED void *room)
 * which gives each thread its team's total. DEFINE_SCAN(name, type, combine) defines
 *     type name(type value, type start, int width, SHARED void *room, type *total)
 * which gives each thread `start` combined with the values before its own, and in `total`, with all
 * of its team's. combine(earlier, later) need only be associative. The order is fixed. */
#define PLUS(a, b) ((a) + (b))

#ifdef __CUDACC__
enum { WARP = 32 };

/* What another lane of this warp has. */
template <typename Value> FUNCTION Value from_lane(Value value, int lane)
{
    uint32_t words[(sizeof value + 3) / 4];
    memcpy(words, &value, sizeof value);
    UNROLL
    for (int i = 0; i < (int)(sizeof words / 4); i++)
        words[i] = __shfl_sync(0xffffffff, words[i], lane);
    memcpy(&value, words, sizeof value);
    return value;
}

#define DEFINE_FOLD(name, type, combine) \
    FUNCTION type name(type value, int width, void *room) \
    { \
        UNROLL \
        for (int step = 1; step < WARP; step *= 2) { \
            if (step < width) { \
                type later = from_lane(value, THREAD + step); \
                value = combine(value, later); \
            } \
        } \
        if (width <= WARP) \
            return from_lane(value, THREAD & -width); \
        type *warps = (type *)room, *team = warps + (THREAD & -width) / WARP; \
        if (THREAD % WARP == 0) \
            warps[THREAD / WARP] = value; \
        BARRIER(); \
        value = team[0]; \
        for (int i = 1; i < width / WARP; i++) \
            value = combine(value, team[i]); \
        BARRIER(); \
        return value; \
    }

#define DEFINE_SCAN(name, type, combine) \
    FUNCTION type name(type value, type start, int width, void *room, type *total) \
    { \
        int lanes = LEAST(width, (int)WARP), lane = THREAD & (lanes - 1); \
        UNROLL \
        for (int step = 1; step < WARP; step *= 2) { \
            if (step < width) { \
                type earlier = from_lane(value, THREAD - step); \
                if (lane >= step) \
                    value = combine(earlier, value); \
            } \
        } \
        type before = from_lane(value, THREAD - 1), sum = start; \
        if (width <= WARP) { \
            value = from_lane(value, THREAD | (width - 1)); \
            sum = combine(sum, value); \
        } else { \
            type *warps = (type *)room, *team = warps + (THREAD & -width) / WARP; \
            if (lane == WARP - 1) \
                warps[THREAD / WARP] = value; \
            BARRIER(); \
            for (int i = 0; i < width / WARP; i++) { \
                if (i == (THREAD & (width - 1)) / WARP) \
                    start = sum; \
                sum = combine(sum, team[i]); \
            } \
            BARRIER(); \
        } \
        *total = sum; \
        return lane ? combine(start, before) : start; \
    }
#else
/* Two levels, of runs and of their totals, so that no loop has a barrier. */
enum { TEAM_RUN = 16 };

#define DEFINE_FOLD(name, type, combine) \
    FUNCTION type name(type value, int width, SHARED void *room) \
    { \
        SHARED type *values = (SHARED type *)room, *team = values + (THREAD & -width); \
        int run = LEAST(width, TEAM_RUN); \
        values[THREAD] = value; \
        BARRIER(); \
        if ((THREAD & (run - 1)) == 0) { \
            for (int i = 1; i < run; i++) \
                value = combine(value, values[THREAD + i]); \
            values[THREAD] = value; \
        } \
        BARRIER(); \
        value = team[0]; \
        for (int i = run; i < width; i += run) \
            value = combine(value, team[i]); \
        BARRIER(); \
        return value; \
    }

#define DEFINE_SCAN(name, type, combine) \
    FUNCTION type name(type value, type start, int width, SHARED void *room, type *total) \
    { \
        SHARED type *values = (SHARED type *)room, *team = values + (THREAD & -width); \
        int run = LEAST(width, TEAM_RUN), place = THREAD & (width - 1), lane = place & (run - 1); \
        values[THREAD] = value; \
        BARRIER(); \
        for (int i = 1; lane == 0 && i < run; i++) \
            values[THREAD + i] = value = combine(value, values[THREAD + i]); \
        BARRIER(); \
        for (int i = 0; i < place - lane; i += run) \
            start = combine(start, team[i + run - 1]); \
        type sum = start; \
        for (int i = place - lane; i < width; i += run) \
            sum = combine(sum, team[i + run - 1]); \
        if (lane) \
            start = combine(start, team[place - 1]); \
        BARRIER(); \
        *total = sum; \
        return start; \
    }
#endif

#ifdef DTYPE
DEFINE_FOLD(team_sum, T, PLUS)
#endif

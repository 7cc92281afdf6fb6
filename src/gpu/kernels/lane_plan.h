/* How threads share the runs along one axis of a tensor. gpu/lanes.c makes these plans. */
#ifndef UM_GPU_KERNELS_LANE_PLAN_H
#define UM_GPU_KERNELS_LANE_PLAN_H

#include <stdint.h>

/* A kernel that needs a whole lane's total before it writes does both at once, or if the lane is in
 * several parts, in two launches. */
enum { UM_MEASURE = 1, UM_WRITE = 2, UM_MEASURE_AND_WRITE = 3 };

/* A team of threads takes a part of a lane, a tile at a time. Each thread holds a few packs of it,
 * and a pack is what one wide access moves. The second axis of the grid counts the parts. */
typedef struct {
    int64_t count, length, step; /* the lanes, their elements, and the distance between those */
    int32_t team, team_bits;
    int32_t parts, tiles, tile; /* of a lane; of a part; and the elements of one */
    int32_t slack;              /* how many slots before its start a lane may begin, to align */
    int32_t phase, unused;
} um_lanes;

/* For lanes that lie side by side. A thread takes one pack's worth of neighbouring lanes, and a
 * group is `across` such threads wide. Its rows of threads share a part of the length. */
typedef struct {
    int64_t count, width; /* the packs in all; and the lanes that are neighbours */
    int64_t length, step;
    int32_t across, across_bits;
    int32_t parts, span; /* of the length; and the elements of one */
} um_columns;

#endif

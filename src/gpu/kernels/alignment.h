/* What the host tells the kernels of CTC and the transducer. */
#ifndef UM_GPU_KERNELS_ALIGNMENT_H
#define UM_GPU_KERNELS_ALIGNMENT_H

#include <stdint.h>

typedef struct {
    int64_t count, classes, blank;
    int64_t frames, labels;            /* as steps_of takes them: negative if the batch is ragged */
    int64_t sequence_step, frame_step; /* in the scores */
    int64_t table;                     /* the most frames times the most states */
    double option;                     /* CTC's per_frame, or the transducer's fast_emit */
} um_alignment;

#endif

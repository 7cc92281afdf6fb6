/* What the host tells the kernels of attention. Steps are in elements. */
#ifndef UM_GPU_KERNELS_ATTENTION_H
#define UM_GPU_KERNELS_ATTENTION_H

#include "ops/mask.h"

enum { UM_ATTENTION_BLOCK = 32 }; /* queries, keys and columns at a time */

/* Of a query, for the way back: its greatest score, the inverse of its weights' sum, and the dot
 * product of its result with that one's gradient. */
enum { UM_NOTE_PEAK, UM_NOTE_INVERSE, UM_NOTE_DOT, UM_QUERY_NOTES };

/* What is added to the scores has a row for each query, and a column for each key. */
typedef struct {
    int64_t sequence, head, row, column;
} um_attention_steps;

typedef struct {
    int64_t sequences, heads, queries, keys; /* the most in a sequence */
    int64_t width, value_width, causal;
    um_attention_steps q, k, v, grad, added;
    double scale;
    um_mask dropout;
} um_attention_shape;

#endif

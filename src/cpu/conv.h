/* The ways to convolve, and to multiply by a packed weight. */
#ifndef UM_CPU_CONV_H
#define UM_CPU_CONV_H

#include "cpu/cpu.h"

enum {
    UM_TASK_WORK = 1 << 18,      /* multiply-adds that are worth waking a thread for */
    UM_SMALL_WEIGHT = 256 << 10, /* bytes, that stay in L2 */
    UM_FEW_CHANNELS = 8, /* an image with fewer than these is read in the layout that it has */
};

/* A layer's parameters as `loops` read them. The bias and the epilogue may be NULL. */
typedef struct {
    const um_loops *loops;
    const char *packed, *bias;
    const um_epilogue *epilogue;
} um_packed_layer;

/* A packed matrix has whole panels. */
static inline int64_t um_packed_columns(int64_t columns, um_dtype dtype)
{
    return um_round_up(columns, UM_GEMM_PANEL / um_itemsize(dtype));
}

/* The weight of a plain convolution, which has the loops' dtype, as a matrix for each group. A
 * depthwise one makes a single matrix. */
um_tensor *um_pack_filters(const um_loops *loops, um_tensor *weight, int64_t groups);

/* Does a call of conv, from its packed weight, or of conv_transpose, from the call's own. `out` is
 * channels-last, of the loops' dtype, and not empty. */
bool um_cpu_convolve(const um_call *call, um_packed_layer layer, um_tensor *out);

/* ---- dense.c ---- */

/* out = x times the layer's matrix, where both are dense rows. */
void um_multiply_packed(um_packed_layer layer, const void *x, void *out, int64_t rows,
                        int64_t depth, int64_t columns);

/* The same in float32, where x has `rows` for each sample, and those are first multiplied by the
 * sample's row of `gates`. Each sample gets a scaled matrix instead, if that suits. */
bool um_suits_gating(int64_t rows, int64_t depth, int64_t columns);
bool um_multiply_gated(um_packed_layer layer, const float *x, const float *gates, float *out,
                       int64_t samples, int64_t rows, int64_t depth, int64_t columns);

/* ---- lines.c ---- */

/* A layer that can make any line of its result by itself: a pointwise convolution, a depthwise one
 * with a usual window, one that spreads, or one whose image lies in planes. */
typedef struct {
    um_packed_layer layer;
    um_depthwise_loop *depthwise;
    bool spreads;
    um_slide down, across;     /* for one that spreads, these lead from its result to its image */
    int64_t channels, filters; /* of its image, and of its result */
    bool reads_planes;
} um_line_layer;

enum { UM_MOST_LINE_LAYERS = 8 };

/* For the first three kinds. False if the convolution is of none of them. */
bool um_as_line_layer(um_line_layer *line_layer, um_packed_layer layer, const um_convolution *c,
                      int64_t channels, int64_t filters, bool spreads);

/* False unless the image lies in a few planes, and the convolution is quickest from those. */
bool um_as_planar_layer(um_line_layer *line_layer, um_packed_layer layer, const um_convolution *c,
                        const um_tensor *image, int64_t filters);

/* How many of these layers, each of which feeds the next, are best run together on such a batch. */
int um_line_layers_to_join(const um_line_layer *layers, int count, int64_t batch);

/* Runs layers together, so that only a few lines of each result exist at a time. The images are
 * channels-last, unless the first layer reads planes. Only the last may have a residual. */
bool um_convolve_lines(const um_line_layer *layers, int count, int64_t batch, const void *image,
                       void *out);

/* ---- winograd.c and spread.c: float32 only, each with its own packing ---- */

int64_t um_winograd_patch(int64_t filters, int64_t channels); /* its width */
bool um_suits_winograd(const um_loops *loops, const um_convolution *c, const um_shape *weight);
um_tensor *um_pack_winograd(const um_loops *loops, um_tensor *weight);

/* The images are channels-last, and there is a bias. */
bool um_convolve_winograd(um_packed_layer layer, const um_sliding *windows, const um_tensor *image,
                          um_tensor *out);

/* For a transposed convolution with no output size or padding. It takes the bias repeated for each
 * tap along a line. */
bool um_suits_spreading(const um_convolution *c, const um_tensor *weight);
um_tensor *um_pack_spreading(const um_loops *loops, um_tensor *weight);

#endif

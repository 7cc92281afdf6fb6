/* What the layers' kernels hand to their loops. Images have their channels adjacent, and offsets
 * and strides count elements. */
#ifndef UM_CPU_LAYER_LOOPS_H
#define UM_CPU_LAYER_LOOPS_H

#include "ops/dropout.h"
#include "ops/layer.h"
#include "ops/window.h"
#include "umiak/records.h"

/* After the bias comes any residual, which is laid out like the result, and then the activation. */
typedef struct {
    um_activation activation;
    const char *result, *residual;
} um_epilogue;

/* c = a b + bias, where a[i][k] lies at a_rows[i] + a_depths[k]. An image's windows make such a
 * matrix, with pixels along one side and taps along the other, and need not be copied out. */
typedef struct {
    int64_t rows, columns, depth;
    const char *a;
    const int64_t *a_rows, *a_depths;
    const char *b;    /* as `pack` leaves it */
    const char *bias; /* NULL, or an element for each column */
    bool accumulates; /* c itself takes the place of the bias */
    char *c;
    const int64_t *c_rows;
    int64_t a_row, c_row; /* for plain rows, in place of the tables */
    const um_epilogue *epilogue;
    const char *next_b; /* NULL, or the next product's, if that may have to come from memory */
    int64_t b_row;      /* with tables, if b is not packed but has rows of whole channel steps */
    um_bytes soon[2];   /* if b is at hand, what else is worth fetching meanwhile */
} um_window_product;

enum { UM_WIDEST_WINDOW = 7, UM_HIGHEST_WINDOW = 11 };

/* One row of a depthwise convolution's result, from those lines of its windows that are within the
 * image. */
typedef struct {
    const char *lines[UM_HIGHEST_WINDOW];
    const char *taps; /* the first line's part of the packed weight */
    int64_t n_lines, depth;
    int64_t channels, width, before, count;
    const char *bias;
    char *out;
    const um_epilogue *epilogue;
    const char *soon[2]; /* the first and the last line that the next row adds to its windows */
} um_depthwise_row;

typedef void um_depthwise_loop(const um_depthwise_row *row);

enum { UM_DEEPEST_PLANAR = 160 }; /* taps times channels */

/* One row of a convolution's result, from an image that has a dense plane for each channel. The
 * filters are a multiple of 4 and fewer than a panel, and the stride is 1 or 2. */
typedef struct {
    const char *image;
    int64_t channels, height, width;
    int64_t down, across; /* a window's taps */
    int64_t top, before, stride, count, filters;
    const char *taps, *bias;
    char *out;
    um_activation activation;
} um_planar_row;

/* Winograd's method takes a patch of the image to a square of the result, which is 2 narrower. A
 * small patch has the point 1, and a large one these and their negatives, which are exact in binary
 * and lose less to rounding than 1 and 2. */
enum { UM_WINOGRAD_PATCH = 6, UM_SMALL_PATCH = 4 };
#define UM_WINOGRAD_NEAR 0.625
#define UM_WINOGRAD_FAR 1.5

/* A patch or a square, which may overhang its image. */
typedef struct {
    char *image;
    int64_t height, width, top, left, channels;
    char *points;
    int64_t point_stride, patch;
} um_winograd_tile;

/* One row of a pooling's result, and the image that it is from. */
typedef struct {
    char *image, *pooled;
    int32_t *where;
    int64_t channels, height, width, count;
    um_reach deep, down;
    const um_reach *across; /* for each of the `count` results */
} um_pool_row;

/* A block of pixels of x, and of its gradient if there is one. */
typedef struct {
    const char *x, *grad;
    int64_t rows, channels;
} um_pixels;

/* (x - centre) * scale + shift + grad * pull, each a value for each channel. */
typedef struct {
    const char *centre, *scale, *shift, *pull;
} um_rescaling;

typedef struct {
    const char *x, *grad, *weight, *bias;
    char *out;  /* the result, or x's gradient */
    char *sums; /* the weight's gradient and then the bias's, which are added to */
    int64_t width;
    double epsilon;
} um_norm_row;

/* Some queries of one head, and at least one key. The rows of q, `added` and `out` are dense. */
typedef struct {
    int64_t queries, keys, width, value_width;
    int64_t first_sees; /* so many keys, and each later query one more */
    double scale;
    const char *q, *k, *v, *added; /* the last may be NULL */
    char *out;
    int64_t q_row, k_row, k_column, v_row, v_column, added_row, out_row;
} um_head;

enum { UM_QUERY_LANE_BYTES = 256 }; /* that `attend` needs for a key, or an element of a query */

typedef struct {
    int64_t panel, tile_rows; /* a product is best cut at multiples of these columns and rows */
    int64_t channel_step;     /* the depthwise and Winograd loops take a multiple of it */

    /* b[k][j] is at depths[k] + j * column. Columns are padded to UM_GEMM_PANEL bytes, and those
     * from any multiple of that on are a packed matrix too. */
    void (*pack)(void *packed, const void *b, const int64_t *depths, int64_t depth, int64_t column,
                 int64_t columns);
    void (*scale_packed)(void *out, const void *packed, const void *row_factors, int64_t depth,
                         int64_t columns);
    void (*multiply)(const um_window_product *product);
    void (*multiply_rows)(const um_window_product *product);

    /* Here each column has an a of its own, one element on from the last. */
    void (*multiply_depthwise)(const um_window_product *product);

    /* A quicker loop for windows of this width and stride, and no higher than wide. Or NULL. */
    um_depthwise_loop *(*find_depthwise)(int64_t kernel, int64_t stride);

    void (*convolve_planes)(const um_planar_row *row); /* NULL where `multiply` does as well */

    /* float32 only. */
    void (*winograd_in)(const um_winograd_tile *patch);
    void (*winograd_out)(const um_winograd_tile *square, const void *bias,
                         const um_epilogue *epilogue);

    void (*max_pool)(const um_pool_row *row);
    void (*avg_pool)(const um_pool_row *row);
    void (*avg_unpool)(const um_pool_row *row); /* adds to the image */

    /* Adds each pooled value to the image at its `where`, or reads it from there. */
    void (*route)(const um_pool_row *row, bool reads);

    /* With d as x less its first row, four rows of sums: of d, d², grad and grad d. */
    void (*sum_channels)(void *sums, const um_pixels *pixels);
    void (*rescale_channels)(void *out, const um_pixels *pixels, const um_rescaling *by);
    void (*layer_norm)(const um_norm_row *row);
    void (*layer_norm_gradients)(const um_norm_row *row);

    /* out = in times the mask's elements from `first` on. Without `in`, just the mask. */
    void (*scale_by_mask)(void *out, const void *in, const um_mask *mask, int64_t first,
                          int64_t count);

    void (*attend)(const um_head *head, void *scores, void *scratch);

    /* scores = scale scores + added, where that may be NULL. */
    void (*scale_scores)(void *scores, int64_t count, double scale, const void *added,
                         int64_t added_stride);

    /* Turns the gradient of the weights into that of softmax's input, times `scale`. */
    void (*softmax_gradient)(void *grad, const void *weights, int64_t count, double scale);
} um_layer_loops;

#endif

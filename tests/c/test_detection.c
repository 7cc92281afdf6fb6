/* The detection kernels on empty, ordinary and absurd boxes. */
#include "umiak/detection.h"

#include <math.h>

#include "check.h"

static um_tensor *list(int64_t count, const double *values)
{
    return um_from_data(UM_FLOAT64, UM_INTS(count), values);
}

#define REALS(...) list(COUNT(((double[]){__VA_ARGS__})), (double[]){__VA_ARGS__})

static um_tensor *drawn(um_ints shape, double reach, um_dtype dtype)
{
    return um_multiply(um_uniform(shape, -0.2, 1, dtype), um_number(reach));
}

static void priors(um_dtype dtype)
{
    um_tensor *x = um_zeros(UM_INTS(1, 1, 3, 5), dtype), *variances = REALS(1, 1, 2, 2), *made[2];
    um_prior_grid grid = {.offset = 0.5};
    CHECK(um_prior_box(x, variances, x, REALS(1, 2), REALS(3, 4), REALS(2, 0.5, 3), grid, true,
                       false, made) &&
          has_shape(made[0], UM_INTS(3, 5, 12, 4)));
    CHECK(um_density_prior_box(x, variances, x, REALS(1, 2), REALS(2), grid, UM_INTS(3, 1), made) &&
          has_shape(made[1], UM_INTS(3, 5, 10, 4)));
    CHECK(um_anchor_generator(x, variances, REALS(8, 9), REALS(1, 2, 3), 4, 4, 0.5, made) &&
          has_shape(made[0], UM_INTS(3, 5, 6, 4)));
}

static bool counts_rows(um_tensor *counts, um_tensor *rows)
{
    return close_to(um_sum(counts, UM_NO_INTS, false), um_integer(um_shape_of(rows).at[0]), 0);
}

static void suppression(um_dtype dtype, int64_t count, double reach)
{
    um_tensor *boxes = drawn(UM_INTS(2, count, 4), reach, dtype), *found[3];
    um_tensor *scores = drawn(UM_INTS(2, 3, count), reach, dtype);
    um_nms_options options = {0.1, 20, 30, 0, false};
    CHECK(um_nms(um_select(boxes, 0, 0), 0.3));
    CHECK(um_multiclass_nms(boxes, scores, NULL, options, 0.7, 0.9, true, found) &&
          counts_rows(found[2], found[0]));
    CHECK(um_matrix_nms(boxes, scores, options, 0.1, false, 2, found) &&
          counts_rows(found[2], found[0]));
    CHECK(um_multiclass_nms(boxes, um_select(scores, 1, 0), INDICES(1, 0, 1), options, 0.3, 1,
                            false, found) &&
          counts_rows(found[2], found[0]));
    um_tensor *anchors = drawn(UM_INTS(3, count, 4), reach, dtype);
    CHECK(um_generate_proposals(um_unsqueeze(scores, UM_INTS(2)),
                                drawn(UM_INTS(2, 12, 1, count), 1, dtype),
                                drawn(UM_INTS(2, 3), reach, dtype), anchors,
                                um_full_like(anchors, um_integer(1), dtype),
                                (um_proposal_options){50, 9, 0.5, 1, 1, false, true}, found) &&
          counts_rows(found[2], found[0]));
}

static void pooling(um_dtype dtype, int64_t count, double reach)
{
    um_tensor *x = drawn(UM_INTS(3, 6, 5, 7), 1, dtype),
              *boxes = drawn(UM_INTS(count, 4), reach, dtype);
    int64_t half = count / 2;
    um_tensor *counts = INDICES(half, 0, count - half);
    um_set_requires_grad(x, true);
    um_tensor *pooled[] = {um_roi_align(x, boxes, counts, UM_INTS(2, 3), 0.5, -1, true),
                           um_roi_align(x, boxes, counts, UM_INTS(2, 3), 0.5, 3, false),
                           um_roi_pool(x, boxes, counts, UM_INTS(2, 3), 0.5),
                           um_psroi_pool(x, boxes, counts, UM_INTS(2, 3), 0.5)};
    for (int i = 0; i < COUNT(pooled); i++)
        CHECK(has_shape(gradient(pooled[i], x, 0), um_shape_of(x)));
    um_deform_options options = {UM_INTS(1, 1), UM_INTS(1, 1), UM_INTS(1, 1), 2, 1};
    um_tensor *moved = um_deform_conv(x, drawn(UM_INTS(3, 18, 5, 7), reach, dtype),
                                      drawn(UM_INTS(2, 3, 3, 3), 1, dtype), NULL, options);
    CHECK(has_shape(gradient(moved, x, 0), um_shape_of(x)));
}

int main(void)
{
    const double reaches[] = {0, 20, 1e9, 1e30, INFINITY, NAN};
    for (um_dtype dtype = UM_FLOAT16; dtype <= UM_FLOAT64; dtype++) {
        RUN(priors(dtype));
        for (int i = 0; i < COUNT(reaches); i++) {
            for (int64_t count = 0; count < 60; count = 6 * count + 1) {
                RUN(suppression(dtype, count, reaches[i]));
                RUN(pooling(dtype, count, reaches[i]));
            }
        }
    }
    return failures != 0;
}

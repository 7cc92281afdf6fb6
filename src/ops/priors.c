/* The boxes that a detector starts from. Each op takes (features, variances, ...). */
#include <math.h>

#include "ops/detection.h"

um_ratios um_distinct_ratios(const um_tensor *ratios, bool flip)
{
    um_ratios distinct = {1, {1}};
    for (int64_t i = 0; i < ratios->numel; i++) {
        double ratio = um_real_at(ratios, i);
        bool is_new = true;
        for (int k = 0; k < distinct.count; k++)
            is_new = is_new && fabs(ratio - distinct.at[k]) >= 1e-6;
        if (is_new)
            distinct.at[distinct.count++] = ratio;
        if (is_new && flip)
            distinct.at[distinct.count++] = 1 / ratio;
    }
    return distinct;
}

/* A list of positive numbers, whose length a program must know. */
static bool check_list(const um_tensor *list, int64_t least, int64_t most, const char *role)
{
    if (list->dtype != UM_FLOAT64 || list->shape.rank != 1 || list->is.rows)
        return um_fail(UM_INVALID_TYPE, "%s must be a float64 vector", role);
    if (list->numel < least || list->numel > most)
        return least == most
                   ? um_invalid("there must be %" PRId64 " %s, not %" PRId64, least, role,
                                list->numel)
                   : um_invalid("there must be %" PRId64 " to %" PRId64 " %s, not %" PRId64, least,
                                most, role, list->numel);
    for (int64_t i = 0; !um_is_symbolic(list) && i < list->numel; i++)
        if (!(um_real_at(list, i) > 0))
            return um_invalid("%s must be positive, not %g", role, um_real_at(list, i));
    return true;
}

enum { MOST_SIZES = 1024, MOST_DENSITY = 64 };

static bool describe(um_call *call, int64_t priors)
{
    const um_tensor *features = call->in[0];
    if (!um_check_reals(features, UM_INTS(-1, -1, -1, -1), "the features") ||
        !check_list(call->in[1], 4, 4, "variances"))
        return false;
    if (!(call->attr[PRIOR_STEP_X].real >= 0 && call->attr[PRIOR_STEP_Y].real >= 0))
        return um_invalid("the steps cannot be negative");
    const int64_t *dims = features->shape.dims;
    call->meta[0] = call->meta[1] =
        (um_meta){features->dtype, .shape = {4, {dims[2], dims[3], priors, 4}}};
    return um_check_size(&call->meta->shape);
}

#define GRID_ATTRS \
    {"step_x", UM_ATTR_REAL}, {"step_y", UM_ATTR_REAL}, \
    { \
        "offset", UM_ATTR_REAL \
    }
#define GRID_VALUES(grid) \
    {.real = (grid).step_x}, {.real = (grid).step_y}, {.real = (grid).offset}, \
    { \
        .integer = (grid).clip \
    }

static bool infer_prior_box(um_call *call)
{
    const um_tensor *least = call->in[3], *most = call->in[4], *ratios = call->in[5];
    int64_t paired = most->numel ? least->numel : 0;
    if (!um_check_rank(call->in[2], 4, 4, "the image") ||
        !check_list(least, 1, MOST_SIZES, "least sizes") ||
        !check_list(most, paired, paired, "most sizes") ||
        !check_list(ratios, 0, UM_MOST_RATIOS, "ratios"))
        return false;
    if (um_is_symbolic(ratios))
        return describe(call, UM_UNKNOWN);
    int shapes = um_distinct_ratios(ratios, call->attr[PRIOR_FLIP].integer).count;
    return describe(call, least->numel * shapes + paired);
}

/* (features, variances, image, least sizes, most sizes, ratios) */
UM_OP(prior_box, .inputs = 6, .extra_outputs = 1, .infer = infer_prior_box,
      .attrs = {GRID_ATTRS,
                {"clip", UM_ATTR_BOOL},
                {"flip", UM_ATTR_BOOL},
                {"squares_first", UM_ATTR_BOOL}});

bool um_prior_box(um_tensor *features, um_tensor *variances, um_tensor *image,
                  um_tensor *least_sizes, um_tensor *most_sizes, um_tensor *ratios,
                  um_prior_grid grid, bool flip, bool squares_first, um_tensor **results)
{
    return um_apply_framed(
        &um_op_prior_box, UM_TENSORS(features, variances, image, least_sizes, most_sizes, ratios),
        UM_ATTRS(GRID_VALUES(grid), {.integer = flip}, {.integer = squares_first}), results);
}

static bool infer_density_prior_box(um_call *call)
{
    um_ints densities = call->attr[PRIOR_DENSITIES].ints;
    if (!um_check_rank(call->in[2], 4, 4, "the image") ||
        !um_check_setting(call, PRIOR_DENSITIES, 1, MOST_DENSITY) ||
        !check_list(call->in[3], densities.count, densities.count, "sizes") ||
        !check_list(call->in[4], 1, UM_MOST_RATIOS, "ratios"))
        return false;
    int64_t places = 0;
    for (int64_t i = 0; i < densities.count; i++)
        places += densities.at[i] * densities.at[i];
    return describe(call, places * call->in[4]->numel);
}

/* (features, variances, image, sizes, ratios) */
UM_OP(density_prior_box, .inputs = 5, .extra_outputs = 1, .infer = infer_density_prior_box,
      .attrs = {GRID_ATTRS, {"clip", UM_ATTR_BOOL}, {"densities", UM_ATTR_INTS}});

bool um_density_prior_box(um_tensor *features, um_tensor *variances, um_tensor *image,
                          um_tensor *sizes, um_tensor *ratios, um_prior_grid grid,
                          um_ints densities, um_tensor **results)
{
    return um_apply_framed(&um_op_density_prior_box,
                           UM_TENSORS(features, variances, image, sizes, ratios),
                           UM_ATTRS(GRID_VALUES(grid), {.ints = densities}), results);
}

static bool infer_anchor_generator(um_call *call)
{
    if (call->attr[PRIOR_STEP_X].real == 0 || call->attr[PRIOR_STEP_Y].real == 0)
        return um_invalid("the steps cannot be 0");
    return check_list(call->in[2], 1, MOST_SIZES, "sizes") &&
           check_list(call->in[3], 1, UM_MOST_RATIOS, "ratios") &&
           describe(call, call->in[2]->numel * call->in[3]->numel);
}

/* (features, variances, sizes, ratios) */
UM_OP(anchor_generator, .inputs = 4, .extra_outputs = 1, .infer = infer_anchor_generator,
      .attrs = {GRID_ATTRS});

bool um_anchor_generator(um_tensor *features, um_tensor *variances, um_tensor *sizes,
                         um_tensor *ratios, double step_x, double step_y, double offset,
                         um_tensor **results)
{
    return um_apply_framed(&um_op_anchor_generator, UM_TENSORS(features, variances, sizes, ratios),
                           UM_ATTRS({.real = step_x}, {.real = step_y}, {.real = offset}), results);
}

const um_op *const um_priors_ops[] = {&um_op_prior_box, &um_op_density_prior_box,
                                      &um_op_anchor_generator, NULL};

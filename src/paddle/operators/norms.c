/* The norms. Their saved statistics serve only Paddle's gradient operators, and are not given. */
#include "paddle/operators/layers.h"
#include "umiak/nn.h"

/* A weight or a bias for the axes [first, last) of x, which is `usual` if it is absent. */
static um_tensor *vector_or(um_operation *o, const char *slot, int usual, const um_tensor *x,
                            int first, int last)
{
    um_tensor *given = flat_or_null(o, um_in_or_null(o, slot));
    return given ? given
                 : um_full(UM_INTS(um_span(&x->shape, first, last)), um_integer(usual), x->dtype);
}

static um_tensor *image_of(um_operation *o, bool channels_last)
{
    return from_layout(ranked_input(o, "X", 2, UM_MAX_RANK), channels_last);
}

static double epsilon_of(um_operation *o)
{
    return um_attr_real(o, "epsilon", 1e-5);
}

/* Training updates the running statistics where they lie. Testing leaves them unwritten. */
static bool batch_norm(um_operation *o)
{
    bool last = has_channels_last(o, "data_layout");
    um_tensor *x = image_of(o, last);
    if (!x)
        return false;
    um_norm_state state = {vector_or(o, "Scale", 1, x, 1, 2), vector_or(o, "Bias", 0, x, 1, 2),
                           um_in(o, "Mean"), um_in(o, "Variance")};
    bool always_learns = um_attr_int(o, "trainable_statistics", false);
    bool is_test = um_attr_int(o, "is_test", false);
    bool learns = !um_attr_int(o, "use_global_stats", false) && (!is_test || always_learns);
    if (learns && is_test && !o->failed) { /* threads may be sharing the weights */
        state.mean = um_clone(state.mean);
        state.variance = um_clone(state.variance);
    }
    double momentum = um_real_from(o, "MomentumTensor", "momentum", 0.9), epsilon = epsilon_of(o);
    um_attr_fixed(o, "fuse_with_relu", false);
    um_tensor *y = o->failed ? NULL : um_batch_norm(x, state, epsilon, learns, momentum);
    return um_give(o, "Y", to_layout(y, last)) &&
           (!learns ||
            (um_give(o, "MeanOut", state.mean) && um_give(o, "VarianceOut", state.variance)));
}

static bool layer_norm(um_operation *o)
{
    um_tensor *x = ranked_input(o, "X", 1, UM_MAX_RANK);
    int axis;
    if (!x || !um_axis(um_attr_int(o, "begin_norm_axis", 1), x->shape.rank, &axis))
        return false;
    um_tensor *weight = vector_or(o, "Scale", 1, x, axis, x->shape.rank);
    um_tensor *bias = vector_or(o, "Bias", 0, x, axis, x->shape.rank);
    return um_give(o, "Y", um_layer_norm(x, weight, bias, axis, epsilon_of(o)));
}

static um_tensor *in_groups(um_operation *o, um_tensor *x, int64_t groups)
{
    um_tensor *weight = vector_or(o, "Scale", 1, x, 1, 2), *bias = vector_or(o, "Bias", 0, x, 1, 2);
    return um_group_norm(x, weight, bias, groups, epsilon_of(o));
}

static bool group_norm(um_operation *o)
{
    bool last = has_channels_last(o, "data_layout");
    um_tensor *x = image_of(o, last);
    return x && um_give(o, "Y", to_layout(in_groups(o, x, um_attr_int(o, "groups", -1)), last));
}

static bool instance_norm(um_operation *o)
{
    um_tensor *x = image_of(o, false);
    return x && um_give(o, "Y", in_groups(o, x, x->shape.dims[1]));
}

/* Unlike the other operators, it takes "AnyLayout" to have the channels last. */
static bool affine_channel(um_operation *o)
{
    static const char *const layouts[] = {"NCHW", "NHWC", "AnyLayout", NULL};
    int axis = um_attr_word(o, "data_layout", layouts, 1) ? -1 : 1;
    um_tensor *x = ranked_input(o, "X", 2, UM_MAX_RANK);
    um_tensor *scaled = um_multiply(x, along_axis(um_in(o, "Scale"), x, axis));
    return um_give(o, "Out", um_add(scaled, along_axis(um_in(o, "Bias"), x, axis)));
}

/* The sum over neighbouring channels is a pooling, in an image whose last axis they are. */
static bool lrn(um_operation *o)
{
    bool last = has_channels_last(o, "data_format");
    int64_t n = um_attr_int(o, "n", 5);
    double k = um_attr_real(o, "k", 2), alpha = um_attr_real(o, "alpha", 1e-4);
    um_tensor *power = um_number(-um_attr_real(o, "beta", 0.75)), *x = ranked_input(o, "X", 4, 4);
    if (n < 1 || n % 2 == 0)
        return um_invalid("'n' must be odd and above 0, not %" PRId64, n);
    um_pool_options around = {UM_INTS(1, n), UM_INTS(1, 1), .padding = UM_INTS(0, 0, n / 2, n / 2)};
    um_tensor *mean = um_avg_pool(to_layout(um_square(x), !last), around, false);
    um_tensor *base = affine(from_layout(mean, !last), alpha * (double)n, k);
    return um_give(o, "Out", um_multiply(x, um_pow(base, power)));
}

static um_tensor *unit(um_tensor *vector, um_tensor *epsilon)
{
    um_tensor *length = um_sqrt(um_sum(um_square(vector), UM_INTS(0), false));
    return um_detach(um_divide(vector, um_add(length, epsilon)));
}

/* The weight over its largest singular value, by power iteration from U and V. */
static bool spectral_norm(um_operation *o)
{
    enum { MOST_ROUNDS = 1000 };
    um_tensor *weight = ranked_input(o, "Weight", 2, UM_MAX_RANK);
    um_tensor *u = flat_or_null(o, um_in(o, "U")), *v = flat_or_null(o, um_in(o, "V"));
    um_tensor *epsilon = um_number(um_attr_real(o, "eps", 1e-12));
    int64_t rounds = um_attr_int(o, "power_iters", 1), dim = um_attr_int(o, "dim", 0);
    if (rounds < 0 || rounds > MOST_ROUNDS)
        return um_invalid("'power_iters' must be 0 to %d, not %" PRId64, MOST_ROUNDS, rounds);
    if (dim != 0 && dim != 1)
        return um_invalid("'dim' must be 0 or 1, not %" PRId64, dim);
    um_tensor *matrix = um_flatten(um_swap_axes(weight, 0, (int)dim), 1, -1);
    for (int64_t i = 0; i < rounds; i++) {
        v = unit(um_matmul(u, matrix, false, false), epsilon);
        u = unit(um_matmul(matrix, v, false, false), epsilon);
    }
    um_tensor *largest = um_matmul(u, um_matmul(matrix, v, false, false), false, false);
    return um_give(o, "Out", um_divide(weight, largest));
}

const um_operator um_norms_operators[] = {
    {"batch_norm", .apply = batch_norm},
    {"sync_batch_norm", .apply = batch_norm},
    {"layer_norm", .apply = layer_norm},
    {"group_norm", .apply = group_norm},
    {"instance_norm", .apply = instance_norm},
    {"affine_channel", .apply = affine_channel},
    {"lrn", .apply = lrn},
    {"spectral_norm", .apply = spectral_norm},
    {0},
};

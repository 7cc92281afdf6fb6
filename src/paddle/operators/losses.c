/* Losses and metrics, which saved programs sometimes keep. */
#include "paddle/operators/layers.h"
#include "umiak/activation.h"
#include "umiak/arrange.h"

static um_tensor *one_less(um_tensor *x)
{
    return um_subtract(um_integer(1), x);
}

/* One value for each row. */
static um_tensor *row_sums(um_tensor *x)
{
    return um_sum(um_flatten(x, 1, -1), UM_INTS(1), true);
}

/* ---- Of classes ---- */

/* Minus the log-probability of each label, or 0 for an ignored one. The labels may lack the axis.
 */
static um_tensor *picked(um_tensor *log_probs, um_tensor *labels, int axis, int64_t ignored)
{
    if (!log_probs || !labels)
        return NULL;
    if (labels->shape.rank < log_probs->shape.rank)
        labels = um_unsqueeze(labels, UM_INTS(axis));
    um_tensor *skips = um_equal(labels, um_integer(ignored));
    um_tensor *places = um_where(skips, um_integer(0), labels);
    /* A negative label must be refused, and not counted from the end. */
    places = um_where(um_less_than(places, um_integer(0)), um_integer(INT32_MAX), places);
    return um_where(skips, um_integer(0), um_neg(um_take_along_axis(log_probs, places, axis)));
}

static um_tensor *entropy(um_operation *o, um_tensor *log_probs, int axis)
{
    um_tensor *labels = um_in(o, "Label");
    int64_t ignored = um_attr_int(o, "ignore_index", -100);
    if (um_attr_int(o, "soft_label", false))
        return um_neg(um_sum(um_multiply(log_probs, labels), UM_INTS(axis), true));
    return picked(log_probs, labels, axis, ignored);
}

/* The logarithm of 0 is -1e20, as in Paddle, and passes no gradient. */
static um_tensor *finite_log(um_tensor *p)
{
    um_tensor *is_zero = um_equal(p, um_integer(0));
    return um_where(is_zero, um_number(-1e20), um_log(um_where(is_zero, um_integer(1), p)));
}

static bool cross_entropy(um_operation *o)
{
    um_tensor *losses = entropy(o, finite_log(um_in(o, "X")), -1), *labels = um_in(o, "Label");
    if (losses && labels->shape.rank < losses->shape.rank)
        losses = um_squeeze(losses, UM_INTS(-1));
    return um_give(o, "Y", losses);
}

static bool softmax_with_cross_entropy(um_operation *o)
{
    um_tensor *x = um_in(o, "Logits");
    int axis = um_axis_from(o, NULL, "axis", -1);
    bool has_logits = um_attr_int(o, "use_softmax", true);
    um_attr_int(o, "numeric_stable_mode", true); /* it always is */
    return um_give(o, "Loss",
                   entropy(o, has_logits ? um_log_softmax(x, axis) : finite_log(x), axis)) &&
           um_give(o, "Softmax", has_logits ? um_softmax(x, axis) : x);
}

static const char *const reductions[] = {"none", "mean", "sum", "batchmean", NULL};
enum { NONE, MEAN, SUM, BATCH_MEAN };

static bool nll_loss(um_operation *o)
{
    int reduction = um_attr_word(o, "reduction", reductions, MEAN);
    int64_t ignored = um_attr_int(o, "ignore_index", -100);
    um_tensor *x = ranked_input(o, "X", 2, UM_MAX_RANK), *labels = um_in(o, "Label");
    um_tensor *losses = um_squeeze(picked(x, labels, 1, ignored), UM_INTS(1));
    if (!losses)
        return false;
    um_tensor *counts = um_not_equal(labels, um_integer(ignored));
    um_tensor *weights = um_cast(counts, x->dtype), *by_class = um_in_or_null(o, "Weight");
    if (by_class)
        weights = um_multiply(weights, um_gather(by_class, um_multiply(labels, counts), 0));
    losses = um_multiply(losses, weights);
    um_tensor *total = um_sum(weights, UM_NO_INTS, false);
    if (reduction != NONE)
        losses = um_sum(losses, UM_NO_INTS, false);
    if (reduction == MEAN)
        losses = um_divide(losses, um_where(total, total, um_integer(1)));
    return um_give(o, "Out", losses) && um_give(o, "Total_weight", total);
}

/* How many elements there are, which a program may know only when it runs. */
static um_tensor *count_of(um_tensor *x, um_dtype dtype)
{
    return um_as(um_sum(um_full_like(x, um_integer(1), UM_INT64), UM_NO_INTS, false), dtype);
}

static bool kldiv_loss(um_operation *o)
{
    int reduction = um_attr_word(o, "reduction", reductions, MEAN);
    um_tensor *target = um_in(o, "Target"), *x = um_in(o, "X"), *losses;
    if (um_attr_int(o, "log_target", false))
        losses = um_multiply(um_exp(target), um_subtract(target, x));
    else
        losses = um_where(um_greater_than(target, um_integer(0)),
                          um_multiply(target, um_subtract(um_log(target), x)), um_integer(0));
    if (reduction == BATCH_MEAN)
        losses = row_sums(um_unsqueeze(losses, UM_INTS(-1)));
    return um_give(o, "Loss",
                   reduction == NONE  ? losses
                   : reduction == SUM ? um_sum(losses, UM_NO_INTS, false)
                                      : um_mean(losses, UM_NO_INTS, false));
}

static bool label_smooth(um_operation *o)
{
    double share = um_attr_real(o, "epsilon", 0);
    um_tensor *x = um_in(o, "X"), *prior = um_in_or_null(o, "PriorDist");
    if (x && !prior)
        prior = um_reciprocal(um_sum(um_full_like(x, um_integer(1), x->dtype), UM_INTS(-1), true));
    return um_give(o, "Out", um_add(affine(x, 1 - share, 0), affine(prior, share, 0)));
}

/* Indices holds each row's best classes, and Out their scores. */
static bool accuracy(um_operation *o)
{
    um_in(o, "Out");
    um_tensor *labels = um_reshape(um_in(o, "Label"), UM_INTS(-1, 1));
    um_tensor *hits = um_any(um_equal(ranked_input(o, "Indices", 2, 2), labels), UM_INTS(1), false);
    um_tensor *correct = um_as(um_sum(hits, UM_NO_INTS, false), UM_INT32);
    um_tensor *total = count_of(hits, UM_INT32);
    return um_give(o, "Accuracy", um_divide(correct, um_maximum(total, um_integer(1)))) &&
           um_give(o, "Correct", correct) && um_give(o, "Total", total);
}

/* ---- Of yes or no ---- */

static um_tensor *binary_entropy(um_tensor *log_yes, um_tensor *log_no, um_tensor *labels)
{
    return um_neg(um_add(um_multiply(log_yes, labels), um_multiply(log_no, one_less(labels))));
}

static um_tensor *logistic(um_tensor *logits, um_tensor *labels)
{
    return binary_entropy(um_log_sigmoid(logits), um_log_sigmoid(um_neg(logits)), labels);
}

static bool sigmoid_cross_entropy(um_operation *o)
{
    um_tensor *labels = um_in(o, "Label");
    um_tensor *counts = um_not_equal(labels, um_integer(um_attr_int(o, "ignore_index", -100)));
    um_tensor *losses = um_where(counts, logistic(um_in(o, "X"), labels), um_integer(0));
    if (um_attr_int(o, "normalize", false))
        losses = um_divide(losses, um_maximum(um_sum(counts, UM_NO_INTS, false), um_integer(1)));
    return um_give(o, "Out", losses);
}

static bool bce_loss(um_operation *o)
{
    um_tensor *p = um_in(o, "X"), *least = um_integer(-100);
    um_tensor *log_yes = um_maximum(um_log(p), least);
    um_tensor *log_no = um_maximum(um_log(one_less(p)), least);
    return um_give(o, "Out", binary_entropy(log_yes, log_no, um_in(o, "Label")));
}

static bool log_loss(um_operation *o)
{
    double epsilon = um_attr_real(o, "epsilon", 1e-4);
    um_tensor *p = um_in(o, "Predicted"), *log_yes = um_log(affine(p, 1, epsilon));
    um_tensor *log_no = um_log(affine(one_less(p), 1, epsilon));
    return um_give(o, "Loss", binary_entropy(log_yes, log_no, um_in(o, "Labels")));
}

static bool rank_loss(um_operation *o)
{
    um_tensor *lead = um_subtract(um_in(o, "Left"), um_in(o, "Right"));
    return um_give(o, "Out", logistic(lead, um_in(o, "Label")));
}

static bool margin_rank_loss(um_operation *o)
{
    um_tensor *lead = um_multiply(um_subtract(um_in(o, "X1"), um_in(o, "X2")), um_in(o, "Label"));
    return um_give(o, "Out", um_relu(affine(lead, -1, um_attr_real(o, "margin", 0))));
}

/* ---- Of distances ---- */

static um_tensor *huber(um_tensor *error, double delta)
{
    um_tensor *size = um_abs(error), *inner = um_minimum(size, um_number(delta));
    return um_multiply(inner, um_subtract(size, affine(inner, 0.5, 0)));
}

static bool huber_loss(um_operation *o)
{
    um_tensor *error = um_subtract(um_in(o, "Y"), um_in(o, "X"));
    return um_give(o, "Out", huber(error, um_attr_real(o, "delta", 1))) &&
           um_give(o, "Residual", error);
}

static bool smooth_l1_loss(um_operation *o)
{
    double sigma = um_attr_real(o, "sigma", 1), sharpness = sigma * sigma;
    um_tensor *error = um_subtract(um_in(o, "X"), um_in(o, "Y"));
    um_tensor *inside = um_in_or_null(o, "InsideWeight");
    um_tensor *outside = um_in_or_null(o, "OutsideWeight");
    error = inside ? um_multiply(error, inside) : error;
    um_tensor *losses = affine(huber(error, 1 / sharpness), sharpness, 0);
    return um_give(o, "Out", row_sums(outside ? um_multiply(losses, outside) : losses));
}

/* Y may have one row for all. */
static bool cos_sim(um_operation *o)
{
    um_tensor *x = um_in(o, "X"), *y = um_in(o, "Y");
    um_tensor *x_norms = um_sqrt(row_sums(um_square(x))),
              *y_norms = um_sqrt(row_sums(um_square(y)));
    return um_give(o, "Out",
                   um_divide(row_sums(um_multiply(x, y)), um_multiply(x_norms, y_norms))) &&
           um_give(o, "XNorm", x_norms) && um_give(o, "YNorm", y_norms);
}

const um_operator um_losses_operators[] = {
    {"cross_entropy", .apply = cross_entropy},
    {"cross_entropy2", .apply = cross_entropy},
    {"sigmoid_cross_entropy_with_logits", .apply = sigmoid_cross_entropy},
    {"softmax_with_cross_entropy", .apply = softmax_with_cross_entropy},
    {"nll_loss", .apply = nll_loss},
    {"kldiv_loss", .apply = kldiv_loss},
    {"label_smooth", .apply = label_smooth},
    {"accuracy", .apply = accuracy},
    {"bce_loss", .apply = bce_loss},
    {"log_loss", .apply = log_loss},
    {"rank_loss", .apply = rank_loss},
    {"margin_rank_loss", .apply = margin_rank_loss},
    {"huber_loss", .apply = huber_loss},
    {"smooth_l1_loss", .apply = smooth_l1_loss},
    {"cos_sim", .apply = cos_sim},
    {0},
};

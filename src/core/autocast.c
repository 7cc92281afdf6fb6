#include "core/autocast.h"

#include <string.h>

#include "umiak/ops.h"

typedef enum { PRODUCT, SCATTERING, DELICATE, OTHER, UNTOUCHED } op_class;

/* Lists of names, each between spaces. */
static const char delicate_ops[] =
    " acos asin atanh cosh cross_entropy cumprod cumsum erfinv exp expm1 group_norm layer_norm log"
    " log10 log2 log_softmax logsumexp mean p_norm pow prod reciprocal rsqrt sinh softmax softplus"
    " sequence_softmax square sum tan ";

static const char *const classes[] = {
    [PRODUCT] = " attention conv conv_transpose einsum flat_matmul linear matmul sequence_conv ",
    [SCATTERING] = " embedding embedding_pool interpolate scatter ",
    [DELICATE] = delicate_ops,
    [UNTOUCHED] = " array_write cast clone full_like lod_from same shape view_scatter ",
};

/* Their parameters and statistics stay as they are. */
static const char norms[] = " batch_norm group_norm layer_norm ";

typedef struct {
    const um_op *op;
    um_cast_rule rule;
} override;

struct um_autocast {
    um_object object;
    um_dtype half;
    um_cast_rule rules[UNTOUCHED];
    UM_LIST(override) overrides;
};

static void destroy_policy(void *self)
{
    um_free(((um_autocast *)self)->overrides.at);
    um_free(self);
}

static bool check_rule(um_cast_rule rule)
{
    return (unsigned)rule <= UM_CAST_TO_WIDEST || um_invalid("autocast: %d is no rule", (int)rule);
}

um_autocast *um_autocast_new(um_dtype half, um_cast_rule delicate, um_cast_rule others)
{
    bool ok = (um_is_half(half) || um_invalid("autocast: the dtype must be float16 or bfloat16")) &&
              check_rule(delicate) && check_rule(others);
    um_autocast *policy = ok ? um_alloc(sizeof *policy) : NULL;
    if (policy) {
        *policy = (um_autocast){.half = half,
                                .rules = {UM_CAST_TO_HALF, UM_CAST_TO_FLOAT32, delicate, others}};
        um_object_init(&policy->object, destroy_policy);
    }
    return policy;
}

bool um_autocast_override(um_autocast *policy, const um_op *op, um_cast_rule rule)
{
    return um_present(policy) && um_present(op) && check_rule(rule) &&
           UM_PUSH(policy->overrides, (override){op, rule});
}

void um_autocast_release(um_autocast *policy)
{
    um_drop(policy);
}

static bool is_among(const char *names, const um_op *op)
{
    size_t length = strlen(op->name);
    for (const char *at = names; (at = strstr(at, op->name)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* False for an op whose operands are left alone. */
static bool find_rule(const um_autocast *policy, const um_op *op, um_cast_rule *rule)
{
    if (op->view || op->mutates || is_among(classes[UNTOUCHED], op))
        return false;
    op_class class = PRODUCT;
    while (class < OTHER && !is_among(classes[class], op))
        class ++;
    *rule = policy->rules[class];
    for (int i = 0; i < policy->overrides.count; i++)
        if (policy->overrides.at[i].op == op)
            *rule = policy->overrides.at[i].rule;
    return true;
}

static bool can_cast(const um_tensor *tensor)
{
    return !tensor->is.weak && (tensor->dtype == UM_FLOAT32 || um_is_half(tensor->dtype));
}

bool um_autocast_inputs(const um_autocast *policy, const um_op *op, um_tensor *const *inputs,
                        int count, um_tensor **cast)
{
    um_cast_rule rule = UM_CAST_TO_WIDEST;
    int affected = !find_rule(policy, op, &rule) ? 0 : is_among(norms, op) ? 1 : count;
    um_dtype dtype = rule == UM_CAST_TO_FLOAT32 ? UM_FLOAT32 : policy->half;
    for (int i = 0; rule == UM_CAST_TO_WIDEST && i < affected; i++)
        if (inputs[i]->dtype == UM_FLOAT32)
            dtype = UM_FLOAT32;
    for (int i = 0; i < count; i++) {
        bool casts = i < affected && can_cast(inputs[i]) && inputs[i]->dtype != dtype;
        if (!(cast[i] = casts ? um_cast(inputs[i], dtype) : inputs[i]))
            return false;
    }
    return true;
}

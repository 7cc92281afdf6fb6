/* Makes each allocation of a scenario fail in turn. The scenario must then report that, or still
 * give the right answer. The sanitizers find what an error path leaks. */
#include "exhaust.h"

static um_tensor *words(void)
{
    return um_ragged(INDICES(0, 2, 1, 2, 3), &UM_INTS(2, 0, 3), 1);
}

/* Wide enough for its elements to be a block of their own. */
static um_tensor *weights(int64_t rows, int64_t columns)
{
    return um_sin(ramp(UM_INTS(rows, columns)));
}

static um_tensor *loss_of(um_tensor *ids, um_tensor *table, um_tensor *weight)
{
    um_tensor *rows = um_add(um_embedding(ids, table, 1, true), um_embedding(ids, table, -1, true));
    um_tensor *pooled =
        um_add(um_sequence_pool(rows, UM_POOL_AVERAGE, 0), um_sequence_pool(rows, UM_POOL_MAX, 0));
    um_tensor *logits = um_linear(um_tanh(pooled), weight, VECTOR(1, 0));
    return um_mean(um_cross_entropy(logits, INDICES(0, 1, 1), -1), UM_NO_INTS, false);
}

static um_tensor *eager_training_step(void)
{
    um_tensor *table = leaf(weights(4, 70)), *weight = leaf(weights(70, 2));
    um_adam_state state = {um_zeros(UM_INTS(4, 70), UM_FLOAT64),
                           um_zeros(UM_INTS(4, 70), UM_FLOAT64), VECTOR(0.9), VECTOR(0.99)};
    bool ok =
        um_backward(loss_of(words(), table, weight), NULL, 0) &&
        um_adam_(table, um_grad_of(table), state, (um_adam_options){0.1, 0.9, 0.99, 1e-8, false}) &&
        um_sgd_(weight, um_grad_of(weight), 0.1);
    return ok ? loss_of(words(), table, weight) : NULL;
}

static um_tensor *layers_and_their_gradients(void)
{
    um_tensor *x = leaf(um_reshape(weights(4, 18), UM_INTS(2, 2, 3, 6))),
              *scale = leaf(VECTOR(1, 2));
    um_tensor *weight = leaf(um_reshape(weights(2, 8), UM_INTS(2, 2, 2, 2)));
    um_conv_options conv = {UM_INTS(1, 2), UM_INTS(1, 1, 1, 1), UM_INTS(1, 1), 1};
    um_pool_options pool = {UM_INTS(2, 2), UM_INTS(1, 1), UM_NO_INTS, false, false};
    um_norm_state state = {scale, scale, VECTOR(0, 0), VECTOR(1, 1)};
    um_seed(1);
    um_tensor *y = um_batch_norm(um_conv(x, weight, scale, conv), state, 0.1, true, 0.5);
    y = um_avg_pool(um_max_pool(um_batch_norm(y, state, 0.1, false, 0), pool, NULL), pool, true);
    y = um_layer_norm(um_swap_axes(um_dropout(y, 0.25), 1, 3), scale, scale, 3, 0.1);
    y = um_attention(y, y, y, (um_attention_options){1, 0, false});
    y = um_masked_attention(y, y, y, um_number(1), (um_attention_options){1, 0.25, true});
    bool ok = um_backward(um_square(y), NULL, UM_RETAIN_GRAPH);
    um_tensor *slope = gradient(um_square(y), x, UM_CREATE_GRAPH | UM_RETAIN_GRAPH);
    return ok ? um_add(total(um_grad_of(weight)), total(slope)) : NULL;
}

static um_tensor *writes_through_views(void)
{
    um_tensor *x = leaf(weights(3, 3)), *y = um_exp(um_clone(x)), *z = um_clone(y), *parts[9];
    um_tensor *row = um_select(um_swap_axes(z, 0, 1), 0, 1);
    if (!um_apply_in_place(um_op_find("multiply"), LIST(um_diagonal(z, 0, 0, 1), row), 2, NULL) ||
        !um_split(um_flatten(z, 0, 1), UM_INTS(1, 1, 1, 1, 1, 1, 1, 1, 1), 0, parts))
        return NULL;
    um_tensor *sum = um_add(um_stack(parts, 9, 0), um_trace(um_diag_embed(row, 0, 0, 1), 0, 0, 1));
    return total(gradient(gradient(sum, x, UM_CREATE_GRAPH | UM_RETAIN_GRAPH), x, 0));
}

/* if (loss) { if (|loss|) loss *= loss; } else { } */
static bool square_in_branches(um_program *program, um_tensor *loss, um_tensor **result)
{
    bool ok = um_cond_begin(program, loss) && um_cond_begin(program, um_abs(loss)) &&
              um_copy_(loss, um_square(loss)) && um_cond_else(program, NULL, 0) &&
              um_cond_end(program, NULL, 0, NULL) && um_cond_else(program, &loss, 1) &&
              um_cond_end(program, &loss, 1, result);
    for (int depth = 0; !ok && depth < 2; depth++)
        um_cond_abandon(program);
    return ok;
}

static um_tensor *build(um_program *program, um_program *startup)
{
    um_tensor *ids = um_program_input(program, "ids", UM_INT64, UM_INTS(-1), 1), *loss;
    um_tensor *table = um_program_variable(program, "table", UM_FLOAT64, UM_INTS(4, 70));
    um_program *before = um_program_build(startup);
    bool ok = um_copy_(table, weights(4, 70));
    um_program_build(before);
    ok = ok && square_in_branches(program, loss_of(ids, table, weights(70, 2)), &loss) &&
         um_sgd_(table, gradient(loss, table, 0), 0.1);
    return ok ? loss : NULL;
}

static um_tensor *program_built_and_run(void)
{
    um_program *program = um_program_new(), *startup = um_program_new();
    um_scope *feeds = um_scope_new(), *scope = um_scope_new();
    um_tensor *loss = startup && scope ? build(program, startup) : NULL, *result;
    um_program *test = loss ? um_program_clone(program, true) : NULL;
    bool ok = test && um_scope_set(feeds, "ids", words()) &&
              um_run(startup, NULL, scope, NULL, 0, NULL) &&
              um_run(program, feeds, scope, &loss, 1, &result) &&
              um_run(test, feeds, scope, &loss, 1, &result);
    um_scope_free(scope);
    um_scope_free(feeds);
    um_program_release(test);
    um_program_release(startup);
    um_program_release(program);
    return ok ? result : NULL;
}

int main(void)
{
    RUN(fail_each_allocation(eager_training_step));
    RUN(fail_each_allocation(layers_and_their_gradients));
    RUN(fail_each_allocation(writes_through_views));
    RUN(fail_each_allocation(program_built_and_run));
    return failures != 0;
}

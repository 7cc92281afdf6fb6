#include "ops/layer.h"

#include "ops/fused.h"
#include "umiak/nn.h"

extern const um_op um_op_conv, um_op_conv_transpose, um_op_matmul;

bool um_layer_convolves(const um_layer_formula *f)
{
    return f->op == &um_op_conv || f->op == &um_op_conv_transpose;
}

um_tensor *um_apply_layer(const um_layer_formula *f, um_tensor *x, um_tensor *residual)
{
    um_tensor *operands[] = {x, f->weight, f->bias};
    um_tensor *sums = um_layer_convolves(f) ? um_apply_one(f->op, operands, 3, f->attrs)
                      : f->op == &um_op_matmul
                          ? um_linear(x, f->weight, f->bias)
                          : um_add(um_apply_one(f->op, operands, 2, f->attrs), f->bias);
    return um_finish_layer(f, sums, residual);
}

/* Returns the number of its value. */
static int64_t then(um_fusion *f, int row, int64_t a, int64_t b, int64_t c)
{
    f->steps[f->n_steps] = (um_fused_step){row, {a, b, c}};
    return UM_FUSED_INPUTS + f->n_steps++;
}

um_tensor *um_finish_layer(const um_layer_formula *f, um_tensor *sums, um_tensor *residual)
{
    enum { SUMS, SLOPE, OFFSET, LOW, HIGH, SHIFT, RESIDUAL };
    const um_activation *a = &f->activation;
    if (!residual && a->form == UM_UNCHANGED)
        return sums;
    um_fusion fusion = {.n_inputs = RESIDUAL + (residual != NULL)};
    int64_t x = !residual              ? SUMS
                : f->residual_is_first ? then(&fusion, UM_ROW_add, RESIDUAL, SUMS, 0)
                                       : then(&fusion, UM_ROW_add, SUMS, RESIDUAL, 0);
    if (a->form == UM_LEAKY) {
        then(&fusion, UM_ROW_leaky_relu, x, SLOPE, 0);
    } else if (a->form != UM_UNCHANGED) {
        int64_t line =
            then(&fusion, UM_ROW_add, then(&fusion, UM_ROW_multiply, x, SLOPE, 0), OFFSET, 0);
        int64_t ramp = then(&fusion, UM_ROW_clip, line, LOW, HIGH);
        if (a->form == UM_GATED)
            then(&fusion, UM_ROW_add, then(&fusion, UM_ROW_multiply, x, ramp, 0), SHIFT, 0);
    }
    return um_apply_fusion(&fusion, (um_tensor *[]){sums, um_number(a->slope), um_number(a->offset),
                                                    um_number(a->low), um_number(a->high),
                                                    um_number(a->shift), residual});
}

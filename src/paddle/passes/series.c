/* The operator that runs fused layers, and the passes that give one of them more to do. */
#include "ops/donation.h"
#include "paddle/operators/layers.h"
#include "paddle/passes/passes.h"

extern const um_op um_op_multiply;

enum { LONGEST_EXCITATION = 8 }; /* operators, from an image to its gate */

/* Leaves the gate NULL, and gives the product, if the first layer has no use for it. */
static um_tensor *gated_image(um_operation *o, const um_tensor *residual, um_tensor **gate)
{
    const um_layer_operator *self = (const um_layer_operator *)o->kind;
    um_tensor *pair[2];
    if (!um_line_up(o, pair))
        return NULL;
    bool is_second = um_same_text(self->gate, "Y");
    if (um_takes_gate(self->layers[0], pair[!is_second], pair[is_second])) {
        *gate = pair[is_second];
        return pair[!is_second];
    }
    bool is_read_again = residual == pair[0] || residual == pair[1];
    return (is_read_again ? um_apply_one : um_apply_last)(&um_op_multiply, pair, 2, NULL);
}

bool um_run_layer_operator(um_operation *o)
{
    const um_layer_operator *self = (const um_layer_operator *)o->kind;
    um_tensor *residual = um_in_or_null(o, "Residual"), *gate = NULL;
    um_tensor *x = self->gate ? gated_image(o, residual, &gate)
                              : from_layout(um_in(o, "X"), self->channels_last);
    um_tensor *y = self->count ? um_run_frozen_layers(self->layers, self->count, x, gate, residual)
                               : um_apply_layer(&self->formula, x, residual);
    return um_give(o, "Out", to_layout(y, self->channels_last));
}

/* NULL unless the operator runs layers that convolve, on the CPU, and has no gate. */
static um_layer_operator *convolution_of(const um_described_op *op)
{
    bool is_layer = op->kind && op->kind->apply == um_run_layer_operator;
    um_layer_operator *layer = is_layer ? (um_layer_operator *)op->kind : NULL;
    return layer && layer->count && layer->convolves && !layer->gate ? layer : NULL;
}

/* Such an operator, if nothing else reads this result and it is that one's image. */
static um_described_op *convolution_after(const um_rewriter *r, const um_uses *result)
{
    if (result->reads != 1 || result->reader <= result->writer || result->reader >= r->n_ops)
        return NULL;
    um_described_op *reader = &r->ops[result->reader];
    return convolution_of(reader) && um_same_text(um_input_named(reader, "X"), result->name)
               ? reader
               : NULL;
}

void um_join_layers(um_rewriter *r, um_described_op *op)
{
    const um_layer_operator *first = convolution_of(op);
    if (!first || first->count == UM_LONGEST_SERIES || um_input_named(op, "Residual"))
        return;
    um_described_op *reader = convolution_after(r, um_uses_of(r, um_output_named(op, "Out")));
    um_layer_operator *next = reader ? convolution_of(reader) : NULL;
    if (!next || next->channels_last != first->channels_last)
        return;
    const char *residual = um_input_named(reader, "Residual");
    um_described_op series = {"conv_series", .kind = &next->kind};
    bool ok = UM_PUSH(series.inputs, (um_argument){"X", um_input_named(op, "X")}) &&
              (!residual || UM_PUSH(series.inputs, (um_argument){"Residual", residual})) &&
              UM_PUSH(series.outputs, *reader->outputs.at);
    const um_frozen_layer *own = next->layers[0];
    *next = *first;
    next->layers[next->count++] = own;
    next->kind.type = series.type;
    um_replace_operators(r, (um_described_op *[]){op, reader}, 2, series, ok);
}

/* Only a run tells the shapes, so this is a guess that the gate has one value for each channel. */
static bool is_pooled_from(const um_rewriter *r, const char *gate, const char *image)
{
    static const char *const pools[] = {"pool2d", "pool3d", "reduce_mean", NULL};
    for (int steps = 0; gate && steps < LONGEST_EXCITATION; steps++) {
        const um_uses *uses = um_uses_of(r, gate);
        if (uses->writes != 1 || uses->writer >= r->n_ops || !r->ops[uses->writer].type)
            return false;
        const um_described_op *writer = &r->ops[uses->writer];
        gate = um_input_named(writer, "X");
        if (um_is_one_of(writer->type, pools))
            return um_same_text(gate, image);
    }
    return false;
}

void um_absorb_gate(um_rewriter *r, um_described_op *op)
{
    const char *x = um_input_named(op, "X"), *y = um_input_named(op, "Y");
    if (!um_same_text(op->type, "elementwise_mul") || op->inputs.count != 2 || !x || !y)
        return;
    const char *gate = is_pooled_from(r, y, x) ? "Y" : is_pooled_from(r, x, y) ? "X" : NULL;
    const um_uses *product = gate ? um_only_result(r, op) : NULL;
    um_described_op *reader = product ? convolution_after(r, product) : NULL;
    int place = (int)(op - r->ops);
    if (!reader || convolution_of(reader)->channels_last || !um_is_settled(r, x, place) ||
        !um_is_settled(r, y, place))
        return;
    const char *residual = um_input_named(reader, "Residual");
    const um_paddle_attr *axis = um_attr_named(op, "axis");
    um_described_op gated = {reader->type, .kind = reader->kind};
    bool ok = UM_PUSH(gated.inputs, (um_argument){"X", x}) &&
              UM_PUSH(gated.inputs, (um_argument){"Y", y}) &&
              (!residual || UM_PUSH(gated.inputs, (um_argument){"Residual", residual})) &&
              UM_PUSH(gated.outputs, *reader->outputs.at) && (!axis || UM_PUSH(gated.attrs, *axis));
    convolution_of(reader)->gate = ok ? gate : NULL;
    um_replace_operators(r, (um_described_op *[]){op, reader}, 2, gated, ok);
}

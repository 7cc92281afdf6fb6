/* A convolution or a product absorbs the chain of operators after it: scalings and shifts such as
 * batch norm go into the weight and the bias, and a residual and an activation into the epilogue.
 * The layer takes the place of the chain's last operator, where its residual is sure to exist. */
#include "paddle/operators/layers.h"
#include "graph/array.h"
#include "ops/channels_last.h"
#include "paddle/passes/passes.h"

extern const um_op um_op_conv_transpose, um_op_matmul, um_op_flat_matmul;

/* ---- The first operator ---- */

typedef struct {
    um_rewriter *rewriter;
    um_conv_reading reading; /* a product has only an op and attributes */
    um_layer_formula formula;
    um_tensor *scale; /* that the weight is yet to be multiplied by, for each channel */
    const char *input, *residual;
    um_uses *result; /* of the last operator so far */

    /* One pixel or row of the result, in each rank that it may have. */
    um_tensor *pixels[2];
    UM_LIST(um_described_op *) chain;
} fusion;

static bool is_float_weight(const um_tensor *x, int least_rank, int most_rank)
{
    return x && x->dtype == UM_FLOAT32 && x->numel > 0 && x->shape.rank >= least_rank &&
           x->shape.rank <= most_rank;
}

static um_tensor *pixel_of(int64_t rank, int64_t axis, int64_t channels)
{
    int64_t dims[UM_MAX_RANK];
    for (int i = 0; i < rank; i++)
        dims[i] = i == axis ? channels : 1;
    return um_zeros((um_ints){dims, rank}, UM_FLOAT32);
}

static bool start(fusion *f, um_tensor *weight, um_tensor *bias, int64_t channels, double scale)
{
    f->formula = (um_layer_formula){f->reading.op, f->reading.attrs, weight,
                                    .bias = bias ? bias : um_zeros(UM_INTS(channels), UM_FLOAT32)};
    f->scale = um_full(UM_INTS(channels), um_number(scale), UM_FLOAT32);
    return f->formula.bias && f->formula.bias->dtype == UM_FLOAT32 && f->scale && f->pixels[0];
}

/* The op's own shape rule checks the weight, against an image of any size. */
static bool start_convolution(fusion *f, um_operation *o)
{
    um_tensor *weight = um_in(o, "Filter"), *bias = flat_or_null(o, um_in_or_null(o, "Bias"));
    if (!is_float_weight(weight, 3, 2 + UM_IMAGE_AXES) || o->given->n_inputs != (bias ? 3 : 2) ||
        !um_read_conv(o, weight->shape.rank - 2, &f->reading))
        return false;
    int rank = weight->shape.rank;
    um_tensor *image = um_declared(UM_FLOAT32, (um_ints){(int64_t[]){-1, -1, -1, -1, -1}, rank}, 0);
    um_meta meta;
    um_call call = {f->reading.op,
                    (um_tensor *[]){image, weight, bias},
                    f->reading.attrs,
                    o->given->n_inputs,
                    1,
                    .meta = &meta};
    if (!image || !call.op->infer(&call))
        return false;
    f->pixels[0] = pixel_of(rank, f->reading.channels_last ? rank - 1 : 1, meta.shape.dims[1]);
    return start(f, weight, bias, meta.shape.dims[1], 1);
}

static bool start_flat_product(fusion *f, um_operation *o)
{
    um_tensor *weight = um_in(o, "Y");
    int64_t dims = um_attr_int(o, "x_num_col_dims", 1);
    um_attr_fixed(o, "y_num_col_dims", 1);
    if (!is_float_weight(weight, 2, 2) || dims < 1 || dims >= UM_MAX_RANK)
        return false;
    f->reading =
        (um_conv_reading){&um_op_flat_matmul, .attrs = {{.integer = dims}, {.integer = 1}}};
    f->pixels[0] = pixel_of(dims + 1, dims, weight->shape.dims[1]);
    return start(f, weight, NULL, weight->shape.dims[1], 1);
}

/* Only a run tells the rank, so what follows has to do the same to the least and to the most. */
static bool start_product(fusion *f, um_operation *o)
{
    bool is_old = um_same_text(o->given->type, "matmul");
    um_tensor *weight = um_in(o, "Y");
    um_attr_fixed(o, is_old ? "transpose_X" : "trans_x", false);
    um_attr_fixed(o, "head_number", 1);
    if (um_attr_int(o, is_old ? "transpose_Y" : "trans_y", false))
        weight = um_swap_axes(weight, 0, 1);
    if (!is_float_weight(weight, 2, 2))
        return false;
    int64_t channels = weight->shape.dims[1];
    f->reading = (um_conv_reading){.op = &um_op_matmul};
    f->pixels[0] = pixel_of(1, 0, channels);
    f->pixels[1] = pixel_of(UM_MAX_RANK, UM_MAX_RANK - 1, channels);
    return f->pixels[1] &&
           start(f, weight, NULL, channels, is_old ? um_attr_real(o, "alpha", 1) : 1);
}

static bool start_fusion(fusion *f, um_described_op *op)
{
    static const char *const products[] = {"mul", "matmul", "matmul_v2", NULL};
    um_rewriter *r = f->rewriter;
    bool is_product = um_is_one_of(op->type, products);
    if (is_product ? op->inputs.count != 2 : !um_is_convolution(um_operator_find(op->type)))
        return false;
    f->input = um_input_named(op, is_product ? "X" : "Input");
    f->result = um_only_result(r, op);
    if (!f->input || !f->result || !um_is_settled(r, f->input, (int)(op - r->ops)))
        return false;
    um_tensor *unread = um_zeros(UM_NO_INTS, UM_BOOL); /* which cannot pass for the weight */
    um_operation *o = unread ? um_operation_on(r, op, (um_named_tensor){f->input, unread}) : NULL;
    return o && um_spend_on_inputs(r, o) &&
           (!is_product                     ? start_convolution(f, o)
            : um_same_text(op->type, "mul") ? start_flat_product(f, o)
                                            : start_product(f, o)) &&
           !o->failed && um_spend(r, um_frozen_size(&f->formula)) && UM_PUSH(f->chain, op);
}

/* ---- The chain ---- */

static bool absorb_affine(fusion *f, const um_described_op *op)
{
    um_affine map = {0};
    for (int i = 0; i < UM_COUNT(f->pixels) && f->pixels[i]; i++)
        if (!um_read_affine(f->rewriter, op, (um_named_tensor){f->result->name, f->pixels[i]},
                            &map))
            return false;
    if (f->formula.activation.form != UM_UNCHANGED)
        return um_extend_activation(&f->formula.activation, map);
    if (f->residual)
        return false;
    um_tensor *scale = um_multiply(f->scale, map.scale);
    um_tensor *bias = um_add(um_multiply(f->formula.bias, map.scale), map.shift);
    if (!scale || !bias)
        return false;
    f->scale = scale;
    f->formula.bias = bias;
    return true;
}

static bool absorb_residual(fusion *f, const um_described_op *op)
{
    const um_paddle_attr *axis = um_attr_named(op, "axis");
    const char *x = um_input_named(op, "X"), *y = um_input_named(op, "Y");
    if (!um_same_text(op->type, "elementwise_add") || op->inputs.count != 2 || !x || !y ||
        (axis && (axis->kind != UM_PADDLE_INTEGER || axis->integer != -1)) || f->residual ||
        f->reading.channels_last)
        return false;
    f->formula.residual_is_first = um_same_text(y, f->result->name);
    f->residual = f->formula.residual_is_first ? x : y;
    /* The layer will read it later than this operator did. */
    if (!um_is_settled(f->rewriter, f->residual, (int)(op - f->rewriter->ops)))
        f->residual = NULL;
    return f->residual != NULL;
}

static bool absorb_next(fusion *f)
{
    um_rewriter *r = f->rewriter;
    const um_uses *last = f->result;
    if (last->reads != 1 || last->reader <= last->writer || last->reader == UM_ELSEWHERE)
        return false;
    um_described_op *op = &r->ops[last->reader];
    um_uses *result = op->kind ? NULL : um_only_result(r, op);
    bool is_open = f->formula.activation.form == UM_UNCHANGED;
    bool absorbs =
        result &&
        (um_attempted(r, absorb_affine(f, op)) || (is_open && absorb_residual(f, op)) ||
         (is_open && um_read_activation(r, op, (um_named_tensor){last->name, f->pixels[0]},
                                        &f->formula.activation)));
    f->result = absorbs ? result : f->result;
    return absorbs && um_attempted(r, UM_PUSH(f->chain, op));
}

/* ---- The layer ---- */

static um_tensor *scaled_weight(const fusion *f)
{
    um_tensor *weight = f->formula.weight;
    const um_op *op = f->formula.op;
    if (op != &um_op_conv_transpose)
        return um_multiply(
            weight, along_axis(f->scale, weight, op == &um_op_matmul || op == &um_op_flat_matmul));
    int64_t groups = f->formula.attrs[UM_CONV_GROUPS].integer, filters = weight->shape.dims[1];
    um_tensor *grouped =
        um_reshape(weight, UM_INTS(groups, weight->shape.dims[0] / groups, filters, -1));
    return um_reshape(um_multiply(grouped, um_reshape(f->scale, UM_INTS(groups, 1, filters, 1))),
                      um_dims(&weight->shape));
}

/* Takes over an owned reference. */
static void *held_by(um_description *description, void *object)
{
    if (!object || UM_PUSH(description->held, object))
        return object;
    um_drop(object);
    return NULL;
}

/* A convolution's weight goes there channels-last, as its kernels read it. */
static bool upload(const fusion *f, um_layer_formula *there)
{
    um_description *description = f->rewriter->description;
    um_meta meta = um_meta_of(f->formula.weight);
    void *attrs =
        um_description_room(description, 1, um_attrs_size(f->formula.op, f->formula.attrs));
    *there = f->formula;
    there->weight = held_by(description, um_tensor_new(f->rewriter->device, &meta));
    there->bias = held_by(description, um_hold(um_moved(f->formula.bias, f->rewriter->device)));
    there->attrs = attrs ? um_attrs_copy(f->formula.op, f->formula.attrs, attrs) : NULL;
    if (um_layer_convolves(there))
        um_lay_channels_last(there->weight);
    return attrs && there->bias && um_copy_elements(there->weight, f->formula.weight);
}

static bool describe_layer(fusion *f, um_described_op *op)
{
    um_description *description = f->rewriter->description;
    f->formula.weight = scaled_weight(f);
    um_layer_operator *kind =
        f->formula.weight ? um_description_room(description, 1, sizeof *kind) : NULL;
    if (!kind)
        return false;
    op->type = f->chain.at[0]->type;
    *kind = (um_layer_operator){{op->type, um_run_layer_operator, NULL},
                                .count = f->rewriter->device == &um_cpu,
                                .convolves = um_layer_convolves(&f->formula),
                                .channels_last = f->reading.channels_last};
    if (kind->count ? !(kind->layers[0] = held_by(description, um_freeze_layer(&f->formula)))
                    : !upload(f, &kind->formula))
        return false;
    op->kind = &kind->kind;
    return UM_PUSH(op->inputs, (um_argument){"X", f->input}) &&
           (!f->residual || UM_PUSH(op->inputs, (um_argument){"Residual", f->residual})) &&
           UM_PUSH(op->outputs, (um_argument){"Out", f->result->name});
}

static void replace_chain(fusion *f)
{
    um_described_op layer = {0};
    bool ok = describe_layer(f, &layer);
    um_replace_operators(f->rewriter, f->chain.at, f->chain.count, layer, ok);
}

void um_fuse_layer(um_rewriter *r, um_described_op *op)
{
    fusion f = {.rewriter = r};
    if (um_attempted(r, start_fusion(&f, op))) {
        while (absorb_next(&f))
            continue;
        if (!r->is_out_of_memory)
            replace_chain(&f);
    }
    um_free(f.chain.at);
}

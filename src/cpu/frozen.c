#include "cpu/frozen.h"

#include "cpu/channels_last.h"
#include "cpu/conv.h"
#include "ops/arrange.h"
#include "umiak/arrange.h"

extern const um_op um_op_conv;

struct um_frozen_layer {
    um_object object;
    um_layer_formula formula; /* its weight is only a shape, if that is packed */
    const um_loops *loops;    /* that packed it, which the process may since have changed */
    um_tensor *packed, *packed_bias;
    um_convolver *special; /* NULL for the usual way */
    um_attr attrs[];
};

static void destroy_layer(void *self)
{
    um_frozen_layer *layer = self;
    um_drop(layer->formula.weight);
    um_drop(layer->formula.bias);
    um_drop(layer->packed);
    um_drop(layer->packed_bias);
    um_free(layer);
}

int64_t um_frozen_size(const um_layer_formula *f)
{
    const int64_t *dims = f->weight->shape.dims;
    int64_t groups = um_layer_convolves(f) ? f->attrs[UM_CONV_GROUPS].integer : 1;
    bool is_depthwise = dims[0] == groups && dims[1] == 1;
    int64_t columns = f->bias->numel / (is_depthwise ? 1 : groups);
    int64_t size = f->weight->numel / columns * um_packed_columns(columns, UM_FLOAT32);
    bool may_suit_winograd = f->op == &um_op_conv && groups == 1 && f->weight->shape.rank == 4 &&
                             dims[2] == 3 && dims[3] == 3;
    return may_suit_winograd ? size / 9 * UM_WINOGRAD_PATCH * UM_WINOGRAD_PATCH : size;
}

static bool keep_packed(um_frozen_layer *layer, um_tensor *weight, um_tensor *bias,
                        um_convolver *special)
{
    layer->special = special;
    layer->packed = um_hold(weight);
    layer->packed_bias = um_hold(um_contiguous(bias));
    um_meta shape = um_meta_of(layer->formula.weight);
    UM_REPLACE(layer->formula.weight, weight ? um_tensor_symbolic(&shape) : NULL);
    return layer->formula.weight && layer->packed_bias;
}

static bool pack(um_frozen_layer *layer)
{
    const um_layer_formula *f = &layer->formula;
    const um_loops *loops = layer->loops;
    um_tensor *weight = f->weight;
    if (!um_layer_convolves(f))
        return keep_packed(layer, um_pack_filters(loops, um_swap_axes(weight, 0, 1), 1), f->bias,
                           NULL);
    um_meta any = {.dtype = UM_FLOAT32};
    um_unknown_shape(&any.shape, weight->shape.rank);
    um_tensor *image = um_framed(um_tensor_symbolic(&any));
    um_convolution c;
    if (!image ||
        !um_convolution_of(&(um_call){f->op, (um_tensor *[]){image, weight}, .attr = f->attrs}, &c))
        return false;
    if (f->op == &um_op_conv)
        return um_suits_winograd(loops, &c, &weight->shape)
                   ? keep_packed(layer, um_pack_winograd(loops, weight), f->bias,
                                 um_convolve_winograd)
                   : keep_packed(layer, um_pack_filters(loops, weight, c.groups), f->bias, NULL);
    if (f->attrs[UM_CONV_PADDING].ints.count && !f->attrs[UM_CONV_SIZE].ints.count &&
        !f->attrs[UM_CONV_EXTRA].ints.count && um_suits_spreading(&c, weight))
        return keep_packed(layer, um_pack_spreading(loops, weight),
                           um_repeat(f->bias, UM_INTS(weight->shape.dims[3])), um_spread);
    /* Which taps any other transposed convolution needs depends on the image. */
    return (layer->packed_bias = um_hold(um_contiguous(f->bias)));
}

um_frozen_layer *um_freeze_layer(const um_layer_formula *formula)
{
    size_t size = sizeof(um_frozen_layer) + um_attrs_size(formula->op, formula->attrs);
    um_frozen_layer *layer = um_instruction_set() ? um_alloc_zeroed(1, size) : NULL;
    if (!layer)
        return NULL;
    um_object_init(&layer->object, destroy_layer);
    layer->loops = um_map_loops(UM_FLOAT32);
    layer->formula = *formula;
    layer->formula.attrs = um_attrs_copy(formula->op, formula->attrs, layer->attrs);
    um_hold(formula->weight);
    um_hold(formula->bias);
    if (!pack(layer))
        UM_REPLACE(layer, NULL);
    return layer;
}

static bool compute(const um_frozen_layer *layer, const um_call *call, const um_epilogue *epilogue,
                    um_tensor *out)
{
    const um_layer_formula *f = &layer->formula;
    um_packed_layer packed = {layer->loops, layer->packed ? um_data(layer->packed) : NULL,
                              um_data(layer->packed_bias), epilogue};
    if (layer->special) {
        um_convolution c;
        const um_tensor *image = um_channels_last_input(call->in[0], UM_FLOAT32);
        return image && um_convolution_of(call, &c) &&
               layer->special(packed, &c.windows, image, out);
    }
    if (um_layer_convolves(f))
        return um_cpu_convolve(call, packed, out);
    um_tensor *rows = um_working_input(call->in[0], UM_FLOAT32);
    int64_t depth = f->weight->shape.dims[0], columns = f->weight->shape.dims[1];
    if (rows)
        um_multiply_packed(packed, um_data(rows), um_data(out), rows->numel / depth, depth,
                           columns);
    return rows != NULL;
}

/* The epilogue is of use only if it can finish the layer. Else that is left to ordinary ops. */
static um_tensor *run(const um_frozen_layer *layer, um_tensor *x, um_tensor *residual)
{
    const um_layer_formula *f = &layer->formula;
    um_meta meta;
    um_call call = {f->op, (um_tensor *[]){x, f->weight}, f->attrs, 2, 1, .meta = &meta};
    if (!f->op->infer(&call) || (um_kind_of(x->dtype) == UM_KIND_COMPLEX && !um_check_ordered(x)))
        return NULL;
    bool is_image = um_layer_convolves(f), is_empty = x->numel == 0;
    bool finishes = meta.dtype == UM_FLOAT32 && !is_empty &&
                    (!residual || (residual->dtype == UM_FLOAT32 && !residual->is.lod &&
                                   um_shapes_equal(&residual->shape, &meta.shape)));
    um_tensor *out =
        um_framed(um_tensor_new(&um_cpu, &(um_meta){UM_FLOAT32, meta.shape, meta.lod}));
    if (!out)
        return NULL;
    um_epilogue epilogue = {f->activation, um_data(is_image ? um_lay_channels_last(out) : out),
                            NULL};
    if (finishes && residual) {
        residual = (is_image ? um_channels_last_input : um_working_input)(residual, UM_FLOAT32);
        if (!residual)
            return NULL;
        epilogue.residual = um_data(residual);
    }
    if (out->numel > 0 &&
        !(is_empty ? um_copy_elements(is_image ? um_swap_axes(out, 1, -1) : out, f->bias)
                   : compute(layer, &call, finishes ? &epilogue : NULL, out)))
        return NULL;
    return finishes ? out : um_finish_layer(f, um_as(out, meta.dtype), residual);
}

um_tensor *um_run_frozen_layer(const um_frozen_layer *layer, um_tensor *x, um_tensor *residual)
{
    um_tensor *y = um_present(x) ? run(layer, x, residual) : NULL;
    if (!y)
        um_error_prefix(layer->formula.op->name);
    return y;
}

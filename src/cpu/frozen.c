#include "cpu/frozen.h"

#include "base/subnormals.h"
#include "core/interrupt.h"
#include "core/timing.h"
#include "cpu/channels_last.h"
#include "cpu/conv.h"
#include "ops/arrange.h"
#include "umiak/arrange.h"

extern const um_op um_op_conv;

typedef enum { USUAL, POINTWISE, WINOGRAD, SPREADING } method;

struct um_frozen_layer {
    um_object object;
    um_layer_formula formula; /* its weight is only a shape, if that is packed */
    const um_loops *loops;    /* that packed it, which the process may since have changed */
    um_tensor *packed, *packed_bias;
    method method;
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
    int64_t patch = um_winograd_patch(dims[0], dims[1]);
    return may_suit_winograd ? size / 9 * patch * patch : size;
}

static bool keep_packed(um_frozen_layer *layer, um_tensor *weight, um_tensor *bias, method how)
{
    layer->method = how;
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
                           USUAL);
    um_meta any = {.dtype = UM_FLOAT32};
    um_unknown_shape(&any.shape, weight->shape.rank);
    um_tensor *image = um_framed(um_tensor_symbolic(&any));
    um_convolution c;
    if (!image ||
        !um_convolution_of(&(um_call){f->op, (um_tensor *[]){image, weight}, .attr = f->attrs}, &c))
        return false;
    if (f->op == &um_op_conv)
        return um_suits_winograd(loops, &c, &weight->shape)
                   ? keep_packed(layer, um_pack_winograd(loops, weight), f->bias, WINOGRAD)
                   : keep_packed(layer, um_pack_filters(loops, weight, c.groups), f->bias,
                                 um_is_pointwise(&c) ? POINTWISE : USUAL);
    if (f->attrs[UM_CONV_PADDING].ints.count && !f->attrs[UM_CONV_SIZE].ints.count &&
        !f->attrs[UM_CONV_EXTRA].ints.count && um_suits_spreading(&c, weight))
        return keep_packed(layer, um_pack_spreading(loops, weight),
                           um_repeat(f->bias, UM_INTS(weight->shape.dims[3])), SPREADING);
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
    const um_activation *a = &formula->activation;
    if (a->form == UM_RAMP && a->slope == 1 && a->offset == 0)
        layer->formula.activation.form = UM_CLAMP;
    um_hold(formula->weight);
    um_hold(formula->bias);
    if (!pack(layer))
        UM_REPLACE(layer, NULL);
    return layer;
}

bool um_takes_gate(const um_frozen_layer *layer, const um_tensor *x, const um_tensor *gate)
{
    const um_layer_formula *f = &layer->formula;
    const um_shape *weight = &f->weight->shape;
    bool suits = layer->method == POINTWISE && x->dtype == UM_FLOAT32 &&
                 gate->dtype == UM_FLOAT32 && !gate->is.lod && x->numel > 0 &&
                 x->shape.rank == weight->rank && gate->shape.rank == weight->rank &&
                 x->shape.dims[1] == weight->dims[1];
    for (int axis = 0; suits && axis < weight->rank; axis++)
        suits = gate->shape.dims[axis] == (axis < 2 ? x->shape.dims[axis] : 1);
    return suits && um_suits_gating(x->numel / gate->numel, weight->dims[1], weight->dims[0]);
}

static um_packed_layer packed_of(const um_frozen_layer *layer, const um_epilogue *epilogue)
{
    return (um_packed_layer){layer->loops, layer->packed ? um_data(layer->packed) : NULL,
                             um_data(layer->packed_bias), epilogue};
}

/* Layers that run together by lines, and the image that the first one takes. */
typedef struct {
    um_tensor *image, *gate; /* a layer with a gate runs alone */
    um_line_layer at[UM_MOST_LINE_LAYERS];
    um_epilogue epilogues[UM_MOST_LINE_LAYERS];
    um_tensor *inputs[UM_MOST_LINE_LAYERS]; /* of which only the first is real */
    int count;
} series;

/* Leaves the count 0 if the first layer is to run alone, and some other way. */
static bool find_series(series *s, const um_frozen_layer *const *layers, int count, um_tensor *x,
                        um_tensor *gate)
{
    s->image = x;
    s->gate = gate;
    for (s->count = 0; !gate && s->count < um_least(count, UM_MOST_LINE_LAYERS); s->count++) {
        const um_frozen_layer *layer = layers[s->count];
        const um_layer_formula *f = &layer->formula;
        bool spreads = layer->method == SPREADING;
        if (!spreads && (count == 1 || f->op != &um_op_conv || layer->method == WINOGRAD))
            break;
        um_meta meta;
        um_convolution c;
        um_call call = {f->op, (um_tensor *[]){x, f->weight}, f->attrs, 2, 1, .meta = &meta};
        if (!f->op->infer(&call) || !um_convolution_of(&call, &c))
            return false;
        s->inputs[s->count] = x;
        s->epilogues[s->count] = (um_epilogue){.activation = f->activation};
        if (x->numel == 0 || (meta.dtype != UM_FLOAT32 && s->count > 0))
            break;
        um_packed_layer packed = packed_of(layer, &s->epilogues[s->count]);
        int64_t filters = meta.shape.dims[1];
        if (!(s->count == 0 && !spreads && um_as_planar_layer(s->at, packed, &c, x, filters)) &&
            !um_as_line_layer(&s->at[s->count], packed, &c, x->shape.dims[1], filters, spreads))
            break;
        if (!(x = um_framed(um_tensor_symbolic(&meta))))
            return false;
    }
    if (s->count > 1)
        s->count = um_line_layers_to_join(s->at, s->count, x->shape.dims[0]);
    if (s->count == 1 && !s->at->spreads)
        s->count = 0;
    return true;
}

static bool compute(const um_frozen_layer *layer, series *s, const um_call *call,
                    const um_epilogue *epilogue, um_tensor *out)
{
    const um_layer_formula *f = &layer->formula;
    um_packed_layer packed = packed_of(layer, epilogue);
    if (s->count > 0) {
        const um_tensor *image =
            s->at->reads_planes ? s->image : um_channels_last_input(s->image, UM_FLOAT32);
        s->at[s->count - 1].layer = packed;
        return image &&
               um_convolve_lines(s->at, s->count, out->shape.dims[0], um_data(image), um_data(out));
    }
    if (s->gate) {
        const um_tensor *image = um_channels_last_input(s->image, UM_FLOAT32);
        const um_tensor *gate = um_working_input(s->gate, UM_FLOAT32);
        const int64_t *dims = s->image->shape.dims;
        return image && gate &&
               um_multiply_gated(packed, um_data(image), um_data(gate), um_data(out), dims[0],
                                 image->numel / gate->numel, dims[1], out->shape.dims[1]);
    }
    if (layer->method == WINOGRAD) {
        um_convolution c;
        const um_tensor *image = um_channels_last_input(call->in[0], UM_FLOAT32);
        return image && um_convolution_of(call, &c) &&
               um_convolve_winograd(packed, &c.windows, image, out);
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

/* Weight decay leaves subnormals in trained models: nearly a third of one weight in PP-OCRv4. */
static bool compute_flushing(const um_frozen_layer *layer, series *s, const um_call *call,
                             const um_epilogue *epilogue, um_tensor *out)
{
    unsigned before = um_set_flushing(UM_FLUSHING);
    bool ok = compute(layer, s, call, epilogue, out);
    um_set_flushing(before);
    return ok;
}

/* The epilogue is of use only if it can finish the layer. Else that is left to ordinary ops. */
static um_tensor *run(const um_frozen_layer *layer, series *s, um_tensor *x, um_tensor *residual)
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
                   : compute_flushing(layer, s, &call, finishes ? &epilogue : NULL, out)))
        return NULL;
    return finishes ? out : um_finish_layer(f, um_as(out, meta.dtype), residual);
}

/* Runs the first of the layers, or several together, and moves *done on by that many. */
static um_tensor *run_some(const um_frozen_layer *const *layers, int count, int *done, um_tensor *x,
                           um_tensor *gate, um_tensor *residual)
{
    double start = um_timing_start();
    series s;
    bool ok = find_series(&s, layers + *done, count - *done, x, *done == 0 ? gate : NULL);
    *done += ok && s.count > 0 ? s.count : 1;
    const um_frozen_layer *last = layers[*done - 1];
    um_tensor *y = ok ? run(last, &s, s.count > 0 ? s.inputs[s.count - 1] : x,
                            *done == count ? residual : NULL)
                      : NULL;
    if (!y)
        um_error_prefix(last->formula.op->name);
    if (!y || start == 0)
        return y;
    um_timing timing = {UM_TIMED_OP,
                        s.count > 1 ? "convs_by_lines" : last->formula.op->name,
                        (um_tensor *[]){x, last->formula.weight},
                        &y,
                        s.count > 1 ? 1 : 2,
                        1,
                        .start = start};
    return um_report_timing(timing) ? y : NULL;
}

/* Each result goes as soon as the next is made. */
um_tensor *um_run_frozen_layers(const um_frozen_layer *const *layers, int count, um_tensor *x,
                                um_tensor *gate, um_tensor *residual)
{
    x = um_present(x) ? um_hold(x) : NULL;
    for (int done = 0; x && done < count;) {
        um_frame frame = um_frame_open();
        UM_REPLACE(x, done == 0 || um_may_go_on(UM_BETWEEN_STEPS)
                          ? um_hold(run_some(layers, count, &done, x, gate, residual))
                          : NULL);
        um_frame_close(frame);
    }
    return um_framed(x);
}

/* Windows that slide along each sequence. */
#include "ops/sequence.h"
#include "umiak/nn.h"

/* [rows, size, ...]: for each row t, the rows from t + start on. */
static um_tensor *windows_of(um_tensor *x, const um_lod *lod, int64_t start, int64_t size,
                             um_tensor *blank)
{
    um_tensor *places = um_new_places(UM_INTS(um_lod_rows(lod), size), lod);
    if (places)
        um_lay_windows(um_data(places), lod, start, size);
    return um_take_rows(x, places, blank);
}

static bool check_window_size(const um_call *call, int attr)
{
    int64_t size = call->attr[attr].integer;
    return um_is_late(call, attr) || (size >= 1 && size <= INT32_MAX) ||
           um_invalid("a window cannot have %" PRId64 " rows", size);
}

enum { START, SIZE };

static bool infer_sequence_conv(um_call *call)
{
    const um_tensor *x = call->in[0], *weight = call->in[1];
    if (!um_check_kind(x, UM_KIND_REAL, "the input") || !um_check_rank(x, 2, 2, "the input") ||
        !um_check_ragged(x, "the input") || !um_check_kind(weight, UM_KIND_REAL, "the weight") ||
        !um_check_rank(weight, 2, 2, "the weight") || !check_window_size(call, SIZE))
        return false;
    int64_t start = call->attr[START].integer, size = call->attr[SIZE].integer;
    if (!um_is_late(call, START) && (start < INT32_MIN || start > INT32_MAX))
        return um_invalid("a window cannot start %" PRId64 " rows away", start);
    um_shape window = {2, {um_most(size, UM_UNKNOWN), x->shape.dims[1]}};
    if (!um_check_size(&window))
        return false;
    if (!um_dims_agree(weight->shape.dims[0], um_span(&window, 0, 2)))
        return um_invalid("a weight of shape %s does not fit windows of shape %s",
                          UM_SHAPE_TEXT(weight->shape), UM_SHAPE_TEXT(window));
    *call->meta = (um_meta){um_promote(x->dtype, weight->dtype), x->shape, x->is.lod};
    call->meta->shape.dims[1] = weight->shape.dims[1];
    return call->n_in < 3 || um_check_vector(call->in[2], weight->shape.dims[1], "the bias");
}

static bool compose_sequence_conv(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *weight = call->in[1];
    um_tensor *windows =
        windows_of(x, x->is.lod, call->attr[START].integer, call->attr[SIZE].integer, NULL);
    um_tensor *rows = um_flatten(windows, 1, 2);
    return (*result = call->n_in > 2
                          ? um_linear(rows, weight, um_as(call->in[2], call->meta->dtype))
                          : um_matmul(rows, weight, false, false));
}

UM_OP(sequence_conv, .inputs = 2, .most_inputs = 3,
      .attrs = {[START] = {"start", UM_ATTR_INTEGER}, [SIZE] = {"size", UM_ATTR_INTEGER}},
      .infer = infer_sequence_conv, .compose = compose_sequence_conv);

um_tensor *um_sequence_conv(um_tensor *x, um_tensor *weight, um_tensor *bias, int64_t start,
                            int64_t size)
{
    return um_apply_one(&um_op_sequence_conv, UM_TENSORS(x, weight, bias),
                        UM_ATTRS({.integer = start}, {.integer = size}));
}

static bool infer_sequence_enumerate(um_call *call)
{
    if (!um_check_ragged_ids(call->in[0], "the input") || !check_window_size(call, 0))
        return false;
    um_infer_same(call);
    call->meta->shape =
        (um_shape){2, {call->in[0]->shape.dims[0], um_most(call->attr->integer, UM_UNKNOWN)}};
    return true;
}

static bool compose_sequence_enumerate(const um_call *call, um_tensor **result)
{
    um_tensor *ids = call->in[0], *pad = um_integer(call->attr[1].integer);
    return pad &&
           (*result = windows_of(um_flatten(ids, 0, -1), ids->is.lod, 0, call->attr->integer, pad));
}

UM_OP(sequence_enumerate, .inputs = 1,
      .attrs = {{"size", UM_ATTR_INTEGER}, {"pad", UM_ATTR_INTEGER}},
      .infer = infer_sequence_enumerate, .compose = compose_sequence_enumerate,
      .constants = UM_IN(0));

um_tensor *um_sequence_enumerate(um_tensor *ids, int64_t size, int64_t pad)
{
    return um_apply_one(&um_op_sequence_enumerate, &ids, 1,
                        UM_ATTRS({.integer = size}, {.integer = pad}));
}

static bool infer_row_conv(um_call *call)
{
    const um_tensor *x = call->in[0], *weight = call->in[1];
    if (!um_check_kind(x, UM_KIND_REAL, "the input") || !um_check_rank(x, 2, 3, "the input") ||
        (x->shape.rank == 2 && !um_check_ragged(x, "the input")) ||
        !um_check_kind(weight, UM_KIND_REAL, "the weight") ||
        !um_check_rank(weight, 2, 2, "the weight"))
        return false;
    *call->meta = (um_meta){um_promote(x->dtype, weight->dtype), x->shape, x->is.lod};
    return (weight->shape.dims[0] != 0 &&
            um_dims_agree(weight->shape.dims[1], x->shape.dims[x->shape.rank - 1])) ||
           um_invalid("a weight of shape %s is not one or more rows like those of the shape %s",
                      UM_SHAPE_TEXT(weight->shape), UM_SHAPE_TEXT(x->shape));
}

/* On [sequences, steps, width] it is a depthwise convolution, with its channels last already. */
static um_tensor *look_ahead(um_tensor *x, um_tensor *weight)
{
    const int64_t *dims = weight->shape.dims;
    um_conv_options depthwise = {UM_INTS(1), UM_INTS(0, dims[0] - 1), UM_INTS(1), dims[1]};
    um_tensor *filters = um_unsqueeze(um_swap_axes(weight, 0, 1), UM_INTS(1));
    um_tensor *bias = um_zeros(UM_INTS(dims[1]), weight->dtype);
    return um_swap_axes(um_conv(um_swap_axes(x, 1, 2), filters, bias, depthwise), 1, 2);
}

/* A ragged batch becomes one long sequence, with gaps of zeros that no window reaches across. */
static um_tensor *look_ahead_within(const um_lod *lod, um_tensor *x, um_tensor *weight)
{
    int64_t gap = weight->shape.dims[0] - 1, rows = um_lod_rows(lod);
    if (!um_check_size(&(um_shape){2, {lod->count, gap}}))
        return NULL;
    um_tensor *apart = um_new_places(UM_INTS(1, rows + lod->count * gap), NULL);
    um_tensor *together = um_new_places(UM_INTS(rows), lod);
    if (!apart || !together)
        return NULL;
    int64_t *next_apart = um_data(apart), *next_together = um_data(together);
    for (int64_t i = 0; i < lod->count; i++) {
        int64_t first = lod->offsets[i], length = um_lod_length(lod, i);
        next_apart = um_lay_run(um_lay_run(next_apart, first, length, 1), UM_NO_ROW, gap, 0);
        next_together = um_lay_run(next_together, first + i * gap, length, 1);
    }
    um_tensor *sums = look_ahead(um_take_rows(x, apart, NULL), weight);
    return um_take_rows(um_flatten(sums, 0, 1), together, NULL);
}

static bool compose_row_conv(const um_call *call, um_tensor **result)
{
    um_tensor *x = call->in[0], *weight = call->in[1];
    if (x->numel == 0) /* a convolution needs room for one window */
        return (*result = um_multiply(x, um_select(weight, 0, 0)));
    return (*result = x->shape.rank == 3 ? look_ahead(x, weight)
                                         : look_ahead_within(x->is.lod, x, weight));
}

UM_OP(row_conv, .inputs = 2, .infer = infer_row_conv, .compose = compose_row_conv);

um_tensor *um_row_conv(um_tensor *x, um_tensor *weight)
{
    return um_apply_one(&um_op_row_conv, UM_TENSORS(x, weight), NULL);
}

const um_op *const um_sequence_window_ops[] = {&um_op_sequence_conv, &um_op_sequence_enumerate,
                                               &um_op_row_conv, NULL};

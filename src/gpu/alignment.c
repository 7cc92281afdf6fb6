/* The CTC and transducer losses, and their gradients. */
#include "gpu/kernels/alignment.h"

#include "gpu/sequences.h"

enum { SCORES, LABELS, FRAME_COUNTS, LABEL_COUNTS };
enum { TABLE_BUDGET = 1 << 26 }; /* elements, for all groups */

/* A loss has two inputs if it is ragged and four if it is padded, and its gradient one more. */
static bool align(const um_call *call, bool is_transducer)
{
    um_tensor *const *in = call->in;
    const um_shape *shape = &in[SCORES]->shape;
    bool backward = call->n_in % 2, ragged = call->n_in < 4;
    int time = !ragged && is_transducer;
    um_dtype dtype = um_working_dtype(in[SCORES]->dtype);
    um_gpu_batch frames = um_gpu_batch_of(in[SCORES], ragged ? NULL : in[FRAME_COUNTS], time);
    um_gpu_batch ids = um_gpu_batch_of(in[LABELS], ragged ? NULL : in[LABEL_COUNTS], 1);
    um_tensor *scores = um_gpu_input(in[SCORES], dtype),
              *labels = um_gpu_input(in[LABELS], UM_INT64);
    um_tensor *out = um_gpu_room_for(call->out[0], dtype);
    um_tensor *losses = backward ? um_gpu_input(in[call->n_in - 1], dtype) : out;
    if (!frames.cuts || !ids.cuts || !scores || !labels || !out || !losses)
        return false;
    int64_t most_frames = ragged ? um_longest_of(in[SCORES]->is.lod) : frames.padded;
    int64_t most_labels = ragged ? um_longest_of(in[LABELS]->is.lod) : ids.padded;
    um_alignment batch = {losses->numel,
                          shape->dims[shape->rank - 1],
                          call->attr[0].integer,
                          frames.padded,
                          ids.padded,
                          um_span(shape, 2 - time, shape->rank),
                          um_span(shape, time + 1, shape->rank),
                          most_frames * ((is_transducer ? 1 : 2) * most_labels + 1),
                          is_transducer ? call->attr[1].real : (double)call->attr[1].integer};
    int64_t groups = um_least(batch.count, um_ceil_div(TABLE_BUDGET, 2 * batch.table + 1));
    um_tensor *tables = um_empty(UM_INTS(groups, 2, batch.table), UM_FLOAT64);
    return tables && (!backward || um_gpu_assign(out, um_integer(0))) &&
           UM_LAUNCH("alignment.align",
                     UM_DEFINES("%s%s", UM_FOR_DTYPE(dtype), is_transducer ? ";TRANSDUCER" : ""),
                     um_group_each(groups), UM_POINTER(losses), UM_POINTER(backward ? out : NULL),
                     UM_POINTER(scores), UM_POINTER(frames.cuts), UM_POINTER(labels),
                     UM_POINTER(ids.cuts), UM_STRUCT(um_alignment, batch), UM_POINTER(tables),
                     UM_FAULT) &&
           um_gpu_settle(call->out[0], out);
}

static bool run_ctc(const um_call *call)
{
    return align(call, false);
}

static bool run_rnnt(const um_call *call)
{
    return align(call, true);
}

const um_gpu_entry um_gpu_alignment[] = {{"ctc_loss", run_ctc},
                                         {"ctc_loss_gradient", run_ctc},
                                         {"rnnt_loss", run_rnnt},
                                         {"rnnt_loss_gradient", run_rnnt},
                                         {0}};

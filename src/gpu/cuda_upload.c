/* Copies to a card. One from ordinary memory may wait for the whole stream, so they go through a
 * ring of pinned stages, which grows while the card is behind. */
#include "gpu/cuda_context.h"

enum { STAGE_BYTES = 4 << 20, MOST_STAGES = 64, ALIGNMENT = 256 };

/* Puts a new one next in the ring. */
static bool add_stage(um_cuda_state *s)
{
    um_cuda_stage *stage = um_alloc_zeroed(1, sizeof *stage);
    if (!stage)
        return false;
    void *memory = NULL;
    uint32_t status = um_cu.cuEventCreate(&stage->drained, CU_EVENT_DISABLE_TIMING);
    if (status == CUDA_SUCCESS && (status = um_cu.cuMemHostAlloc(&memory, STAGE_BYTES, 0)))
        um_cu.cuEventDestroy_v2(stage->drained);
    if (!um_cuda_succeeded(status, "pinning the host's memory")) {
        um_free(stage);
        return false;
    }
    stage->memory = memory;
    if (!s->stage)
        s->stage = stage;
    stage->next = s->stage->next ? s->stage->next : stage;
    s->stage->next = stage;
    s->n_stages++;
    return true;
}

/* The host waits only if the card is a whole ring behind, and the ring can grow no more. */
static bool take_next_stage(um_cuda_state *s)
{
    if (!um_cuda_succeeded(um_cu.cuEventRecord(s->stage->drained, s->stream),
                           "copying to the card"))
        return false;
    CUevent oldest = s->stage->next->drained;
    bool is_free =
        um_cu.cuEventQuery(oldest) == CUDA_SUCCESS || (s->n_stages < MOST_STAGES && add_stage(s));
    if (!is_free && !um_cuda_succeeded(um_cu.cuEventSynchronize(oldest), "copying to the card"))
        return false;
    s->stage = s->stage->next;
    s->staged = 0;
    return true;
}

bool um_cuda_write(um_gpu *gpu, void *memory, int64_t offset, const void *from, size_t bytes)
{
    um_cuda_state *s = um_cuda_enter(gpu);
    if (!s || (!s->stage && !add_stage(s)))
        return false;
    for (int64_t done = 0, piece; done < (int64_t)bytes; done += piece) {
        if (s->staged == STAGE_BYTES && !take_next_stage(s))
            return false;
        UM_ASSUME(s->stage->memory);
        piece = um_least((int64_t)bytes - done, STAGE_BYTES - (int64_t)s->staged);
        void *staged =
            memcpy(s->stage->memory + s->staged, (const char *)from + done, (size_t)piece);
        s->staged += (size_t)um_round_up(piece, ALIGNMENT);
        if (!um_cuda_succeeded(um_cu.cuMemcpyHtoDAsync_v2(um_cuda_pointer(memory, offset + done),
                                                          staged, (size_t)piece, s->stream),
                               "copying to the card"))
            return false;
    }
    return true;
}

/* Dropout's mask. */
#include "cpu/cpu.h"

typedef struct {
    const um_loops *loops;
    um_mask mask;
    char *out;
} mask_job;

static void draw_mask(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const mask_job *job = context;
    job->loops->layer.scale_by_mask(job->out + begin * um_itemsize(job->loops->dtype), NULL,
                                    &job->mask, begin, end - begin);
}

static bool run_mask(const um_call *call)
{
    const um_loops *loops = um_map_loops(call->out[0]->dtype);
    um_tensor *out = um_working_output(call->out[0], loops->dtype);
    if (!out)
        return false;
    um_parallel(out->numel, UM_GRAIN / 2, draw_mask,
                &(mask_job){loops, um_mask_of(call), um_data(out)});
    return um_finish_output(call->out[0], out);
}

const um_cpu_entry um_cpu_dropout[] = {{"dropout_mask", run_mask}, {0}};

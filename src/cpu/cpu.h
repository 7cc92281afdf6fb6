/* What the CPU's kernels share. */
#ifndef UM_CPU_CPU_H
#define UM_CPU_CPU_H

#include "base/pool.h"
#include "cpu/loops.h"
#include "ops/fused.h"

typedef struct {
    const char *op;
    um_kernel *kernel;
} um_cpu_entry;

bool um_cpu_elementwise(const um_call *call);

/* The operands are the result, which keeps its layout, and then the inputs. They must suit. */
void um_cpu_fuse(const um_fused_step *steps, int n_steps, um_tensor *const *operands, int count);

/* Broadcasts and converts. They must not overlap. */
void um_cpu_assign(um_tensor *target, um_tensor *source);

/* A stretch of elements that are evenly spaced. */
typedef struct {
    char *at;
    int64_t step; /* in bytes */
    um_dtype dtype;
} um_run_of;

/* A buffer that stays in L1, for elements that are strided or of another dtype. */
enum { UM_TILE = 512 };
typedef struct {
    _Alignas(64) char bytes[UM_TILE * 16];
} um_tile;

/* Moves `count` elements between two runs, converting them. */
void um_move(um_run_of to, um_run_of from, int64_t count);

static inline um_run_of um_dense_run(void *at, um_dtype dtype)
{
    return (um_run_of){at, um_itemsize(dtype), dtype};
}

/* x as the loops want it: row-major, and of this dtype. Both leave temporaries in the frame. */
static inline um_tensor *um_working_input(um_tensor *x, um_dtype dtype)
{
    return um_contiguous(um_as(x, dtype));
}

/* `out`, or room of its shape that um_finish_output then converts into it. */
static inline um_tensor *um_working_output(um_tensor *out, um_dtype dtype)
{
    return out->dtype == dtype ? out : um_empty(um_dims(&out->shape), dtype);
}

static inline bool um_finish_output(um_tensor *out, um_tensor *working)
{
    if (working != out)
        um_cpu_assign(out, working);
    return true;
}

/* Scratch space that lasts as long as the frame. */
static inline void *um_scratch(int64_t count, um_dtype dtype)
{
    return um_room(count, (size_t)um_itemsize(dtype));
}

/* As um_parallel, after pointing *scratch at `bytes` for each thread that takes part. */
static inline bool um_parallel_with_scratch(int64_t count, int64_t grain, um_task *task, void *job,
                                            char **scratch, int64_t bytes)
{
    int threads = (int)um_least(um_num_threads(), um_ceil_div(count, grain));
    if (!(*scratch = um_scratch(threads * bytes, UM_UINT8)))
        return false;
    um_parallel_on(threads, count, grain, task, job);
    return true;
}

#endif

/* A tensor as lanes: its runs along one axis, numbered row-major over the other axes. */
#ifndef UM_CPU_LANES_H
#define UM_CPU_LANES_H

#include "cpu/cpu.h"
#include "ops/arrange.h"

static inline um_run_of um_lane(const um_tensor *x, int axis, int64_t number)
{
    int64_t size = um_itemsize(x->dtype), offset = 0;
    for (int other = x->shape.rank - 1; other >= 0 && number > 0; other--) {
        if (other == axis)
            continue;
        offset += number % x->shape.dims[other] * x->layout.strides[other];
        number /= x->shape.dims[other];
    }
    int64_t stride = x->shape.rank ? x->layout.strides[axis] : 1;
    return (um_run_of){(char *)um_data(x) + offset * size, stride * size, x->dtype};
}

static inline um_run_of um_run_from(um_run_of run, int64_t first)
{
    run.at += first * run.step;
    return run;
}

#endif

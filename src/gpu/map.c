#include "gpu/map.h"

#include "tensor/iterator.h"

enum { MANY_PACKS = 4096 }; /* for each processor, which is twice its threads */

static const char *const work_defines[UM_DTYPE_COUNT] = {
    [UM_BOOL] = "WORK=bool",
    [UM_INT64] = "WORK=int64_t;IS_INTEGER=1",
    [UM_FLOAT32] = "WORK=float;IS_REAL=1",
    [UM_FLOAT64] = "WORK=double;IS_REAL=1",
};

static void count_in_packs(um_strided *s, um_tensor *const *operands, int count, int64_t pack)
{
    for (int k = 0; k < count; k++)
        for (int axis = 0; axis < s->rank; axis++)
            s->steps[k][axis] =
                s->steps[k][axis] / um_itemsize(operands[k]->dtype) * (axis ? 1 : pack);
    s->count /= s->dims[0];
    s->dims[0] = um_ceil_div(s->dims[0], pack);
    s->count *= s->dims[0];
}

bool um_gpu_map(um_formula f, um_tensor *const *given, int count)
{
    um_tensor *operands[UM_MAX_OPERANDS] = {given[0]};
    um_arg args[UM_MAX_OPERANDS + 4] = {UM_POINTER(given[0])};
    um_numbers numbers = {0};
    char defines[UM_LONGEST_DEFINES];
    char *end =
        UM_APPEND(defines, work_defines[f.work], f.is_special ? ";IS_SPECIAL" : "",
                  ";FORMULA=", f.text, ";OUTPUT=", um_dtype_name(given[0]->dtype), ";INPUTS(F)=");
    int64_t widest = um_itemsize(given[0]->dtype);
    for (int k = 1; k < count; k++) {
        um_tensor *x = given[k];
        if (!x)
            return false;
        bool is_number = x->numel == 1 && um_device_of(x) == &um_cpu;
        if (!(operands[k] = is_number ? x : um_gpu_operand(x)))
            return false;
        if (is_number)
            um_convert(&numbers.at[k], f.work, um_data(x), x->dtype, 1);
        else
            widest = um_most(widest, um_itemsize(x->dtype));
        args[k] = UM_POINTER(is_number ? NULL : operands[k]);
        end = UM_APPEND(end, "F(", UM_NUMERAL(k - 1), ",",
                        um_dtype_name(is_number ? f.work : x->dtype), ")");
    }
    int64_t pack = um_least(16 / widest, 8);
    um_strided s = um_strided_over(operands, count);
    int64_t width = s.dims[0];
    count_in_packs(&s, operands, count, pack);
    int turns = s.count / MANY_PACKS >= um_gpu_properties_of(um_this_gpu())->processors ? 2 : 1;
    UM_APPEND(end, ";PACK=", UM_NUMERAL(pack), ";TURNS=", UM_NUMERAL(turns), um_axes_define(&s));
    args[count] = UM_STRUCT(um_strided, s);
    args[count + 1] = UM_STRUCT(um_numbers, numbers);
    args[count + 2] = UM_INT(width);
    args[count + 3] = f.divides ? UM_FAULT : UM_POINTER(NULL);
    return um_launch("map.apply", defines, um_thread_each(um_ceil_div(s.count, turns)), args,
                     count + 4);
}

/* The elementwise ops, alone or fused. */
#include "gpu/map.h"
#include "ops/fused.h"

/* A large row-major operand beside a channels-last one is transposed first, so that a warp reads
 * whole lines of both. */
static bool follow_order(const um_call *call, um_tensor **operands)
{
    enum { LARGE = 1 << 18 };
    if (!um_inherits_order(call))
        return true;
    const um_tensor *out = um_lay_channels_last(call->out[0]);
    for (int k = 1; out->numel > LARGE && k <= call->n_in; k++)
        if (um_shapes_equal(&operands[k]->shape, &out->shape) && um_is_contiguous(operands[k]) &&
            !(operands[k] = um_gpu_channels_last(operands[k], operands[k]->dtype)))
            return false;
    return true;
}

static bool take_steps(const um_call *call, um_tensor **operands, um_dtype work,
                       const um_fused_step *steps, int count)
{
    char text[UM_LONGEST_DEFINES], *end = text;
    um_formula f = {.text = text, .work = work};
    for (int k = 0; k < count; k++) {
        const um_op *op = um_elementwise_op(steps[k].row);
        const int64_t *in = steps[k].in;
        f.divides = op->elementwise->rule == UM_RULE_DIVIDES && um_kind_of(work) != UM_KIND_REAL;
        f.is_special |= steps[k].row >= UM_ROW_erfinv && steps[k].row <= UM_ROW_i1e;
        end = k == count - 1 ? UM_APPEND(end, "result=(")
                             : UM_APPEND(end, "x", UM_NUMERAL(UM_FUSED_INPUTS + k), "=stored(");
        end = UM_APPEND(end, "row_", op->name, "(x", UM_NUMERAL(in[0]),
                        f.divides ? ",checked_divisor(x" : ",x", UM_NUMERAL(in[1]),
                        f.divides ? ",fault),x" : ",x", UM_NUMERAL(in[2]),
                        k == count - 1 ? "))" : ")),");
    }
    return follow_order(call, operands) && um_gpu_map(f, operands, 1 + call->n_in);
}

/* Those that kernels/complex.cl has. */
static bool has_complex_form(int row)
{
    static const int rows[] = {UM_ROW_neg,      UM_ROW_abs,      UM_ROW_sign,       UM_ROW_square,
                               UM_ROW_conj,     UM_ROW_exp,      UM_ROW_reciprocal, UM_ROW_add,
                               UM_ROW_subtract, UM_ROW_multiply, UM_ROW_divide,     UM_ROW_where,
                               UM_ROW_equal,    UM_ROW_not_equal};
    for (int i = 0; i < UM_COUNT(rows); i++)
        if (rows[i] == row)
            return true;
    return false;
}

static bool map_complex(const um_call *call, um_tensor **t)
{
    if (!has_complex_form(call->op->elementwise->row))
        return um_run_on_host(call);
    for (int k = 1; k <= 3; k++)
        if (!(t[k] = k <= call->n_in ? um_gpu_operand(t[k]) : t[1]))
            return false;
    um_strided s = um_strided_over(t, 4);
#define OPERAND(k) UM_POINTER(t[k]), UM_INT(t[k]->dtype)
    return UM_LAUNCH("complex.apply", UM_DEFINES("ROW=row_%s", call->op->name),
                     um_thread_each(s.count), OPERAND(0), OPERAND(1), OPERAND(2), OPERAND(3),
                     UM_STRUCT(um_strided, s));
}

/* Integers all work in 64 bits, as does arithmetic on bools. */
static um_dtype work_dtype(const um_elementwise *row, um_dtype dtype)
{
    if (dtype == UM_BOOL && row->takes == UM_TAKES_BITS)
        return dtype;
    return um_kind_of(dtype) <= UM_KIND_INTEGER ? UM_INT64 : um_working_dtype(dtype);
}

/* Whether converting an input straight to the working dtype would be wrong. */
static um_dtype dtype_to_read(const um_call *call, int input, um_dtype dtype)
{
    um_dtype_rule rule = call->op->elementwise->rule;
    const um_tensor *x = call->in[input];
    if (rule == UM_RULE_SELECTS
            ? input == 0 && x->dtype != dtype
            : rule == UM_RULE_LOGICAL && um_kind_of(x->dtype) == UM_KIND_COMPLEX)
        return UM_BOOL;
    bool is_narrowed = um_is_half(dtype) || dtype == UM_COMPLEX64;
    return rule == UM_RULE_COMPARES && is_narrowed && x->numel == 1 ? dtype : x->dtype;
}

/* A number from the host is converted there, and so still travels as an argument. */
static um_tensor *read_as(um_tensor *x, um_dtype dtype)
{
    if (x->dtype == dtype || x->numel != 1 || um_device_of(x) != &um_cpu)
        return um_as(x, dtype);
    int64_t element[2];
    um_convert(element, dtype, um_data(x), x->dtype, 1);
    return um_from_data(dtype, um_dims(&x->shape), element);
}

static bool run_elementwise(const um_call *call)
{
    const um_elementwise *row = call->op->elementwise;
    um_dtype dtype = um_operand_dtype(call);
    um_tensor *operands[4] = {call->out[0]};
    for (int i = 0; i < call->n_in; i++)
        if (!(operands[1 + i] = read_as(call->in[i], dtype_to_read(call, i, dtype))))
            return false;
    if (um_kind_of(um_promote(dtype, call->out[0]->dtype)) == UM_KIND_COMPLEX)
        return map_complex(call, operands);
    um_fused_step step = {row->row, {0, call->n_in > 1, call->n_in - 1}};
    return take_steps(call, operands, work_dtype(row, dtype), &step, 1);
}

static bool run_fused(const um_call *call)
{
    um_tensor *operands[UM_MAX_OPERANDS] = {call->out[0]};
    for (int i = 0; i < call->n_in; i++)
        operands[1 + i] = call->in[i];
    int count;
    const um_fused_step *steps = um_fused_steps(call, &count);
    return take_steps(call, operands, um_working_dtype(operands[0]->dtype), steps, count);
}

const um_gpu_entry um_gpu_elementwise[] = {
    {"elementwise", run_elementwise}, {"fused", run_fused}, {0}};

#include "cpu/shortcut.h"

#include "core/mode.h"
#include "core/tape.h"
#include "core/timing.h"
#include "cpu/cpu.h"

enum { MOST_ELEMENTS = 256 };

static bool is_plain(const um_tensor *x)
{
    const um_storage *storage = x->is.storage;
    return storage && storage->device == &um_cpu && !storage->roams && !x->is.view && !x->is.lod &&
           !x->is.weak && um_is_contiguous(x);
}

bool um_try_shortcut(const um_op *op, um_tensor *x, um_tensor *y, double number, um_tensor **result)
{
    const um_tensor *leader = x ? x : y;
    const um_elementwise *row = op->elementwise;
    const um_mode mode = um_thread_mode;
    if (leader->numel > MOST_ELEMENTS ||
        (leader->dtype != UM_FLOAT32 && leader->dtype != UM_FLOAT64) || !row ||
        row->rule == UM_RULE_COMPARES || !(row->takes & UM_TAKES_REAL) || mode.building ||
        mode.autocast || mode.shapes_only || um_timing_start() > 0 ||
        um_active_isa == UM_ISA_COUNT || !is_plain(leader) ||
        (x && y && !(y->dtype == x->dtype && um_shapes_equal(&x->shape, &y->shape) && is_plain(y))))
        return false;
    bool records = !mode.no_grad && (leader->is.requires_grad || (y && y->is.requires_grad));
    if (records && !(x && y && op->vjp))
        return false;
    double repeated[MOST_ELEMENTS];
    if (!x || !y)
        um_move(um_dense_run(repeated, leader->dtype), (um_run_of){(char *)&number, 0, UM_FLOAT64},
                leader->numel);
    if ((*result = um_tensor_new(&um_cpu, &(um_meta){leader->dtype, leader->shape, NULL})))
        um_map_loops(leader->dtype)
            ->maps[row->row](um_data(*result),
                             (const void *[]){x ? um_data(x) : repeated, y ? um_data(y) : repeated},
                             leader->numel);
    if (*result && records &&
        !um_tape_record(&(um_call){op, (um_tensor *[]){x, y}, NULL, 2, 1, .out = result}))
        UM_REPLACE(*result, NULL);
    return true;
}

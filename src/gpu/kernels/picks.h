/* Reading a list that names rows. */
#include "gpu/kernels/any.h"
#include "gpu/kernels/digits.h"
#include "gpu/kernels/packs.h"
#include "gpu/kernels/rows.h"

FUNCTION int64_t entry_of(GLOBAL const char *list, const um_picks *p, int64_t pick)
{
    return load_integer(list + pick * p->step, (int)p->dtype);
}

/* The row that an entry names, or -1. */
FUNCTION int64_t row_named(int64_t entry, const um_picks *p, GLOBAL um_fault *fault)
{
    int64_t row = entry < 0 && p->kind == UM_PICKS_INDICES ? entry + p->height : entry;
    if ((uint64_t)row < (uint64_t)p->height)
        return row == p->padding ? -1 : row;
    if (p->kind != UM_PICKS_PLACES)
        report_fault(fault, p->kind == UM_PICKS_IDS ? UM_FAULT_ID : UM_FAULT_INDEX, entry,
                     p->height);
    return -1;
}

FUNCTION int64_t picked_count(const um_picks *p)
{
    return p->outer * p->picks.count * p->width.count;
}

/* An item of the picked rows. `start` is its counterpart in row 0 of the table. */
typedef struct {
    int64_t pick, start;
} picked;

FUNCTION picked picked_at(const um_picks *p, int64_t item)
{
    int64_t row = over(item, p->width);
    int64_t outer = p->outer > 1 ? over(row, p->picks) : 0;
    picked at;
    at.pick = row - outer * p->picks.count;
    at.start = item + (outer * p->height - row) * p->width.count;
    return at;
}

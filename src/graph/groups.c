#include "graph/groups.h"

static const um_planned_value *result_at(const um_plan *plan, int place)
{
    return &plan->values[plan->steps[place].step->first_out];
}

/* Its number within the group that starts at `first`, or -1 if that has no room for it. */
static int number_of(um_group *group, const um_plan *plan, int first, int value)
{
    for (int k = group->fusion.n_steps - 1; k >= 0; k--)
        if (plan->steps[first + k].step->first_out == value)
            return UM_FUSED_INPUTS + k;
    for (int i = 0; i < group->fusion.n_inputs; i++)
        if (group->inputs[i] == value)
            return i;
    if (group->fusion.n_inputs == UM_FUSED_INPUTS)
        return -1;
    group->inputs[group->fusion.n_inputs] = value;
    return group->fusion.n_inputs++;
}

/* The tape needs each such step by itself. */
static bool reads_taped(const um_plan *plan, int place)
{
    const um_step *step = plan->steps[place].step;
    bool reads = false;
    for (int i = 0; place < plan->tape_end && i < step->n_in; i++)
        reads |= plan->values[step->in[i]].is_taped;
    return reads;
}

static bool take_next_step(um_group *group, const um_plan *plan, int first)
{
    int count = group->fusion.n_steps;
    const um_step *step = first + count < plan->n_steps ? plan->steps[first + count].step : NULL;
    if (!step || count == UM_FUSED_STEPS || !um_is_fusable(step->op) ||
        reads_taped(plan, first + count))
        return false;
    um_fused_step *fused = &group->fusion.steps[count];
    fused->row = step->op->elementwise->row;
    for (int i = 0; i < step->n_in; i++)
        if ((fused->in[i] = number_of(group, plan, first, step->in[i])) < 0)
            return false;
    group->fusion.n_steps++;
    return true;
}

static um_group longest_from(const um_plan *plan, int first)
{
    um_group group = {0};
    int n_steps = 0, n_inputs = 0; /* of its longest beginning that hands on only its last result */
    for (int last = first, reach = first; take_next_step(&group, plan, first); last++) {
        if (reach <= last) {
            n_steps = group.fusion.n_steps;
            n_inputs = group.fusion.n_inputs;
        }
        if (result_at(plan, last)->differentiated)
            break;
        reach = (int)um_most(reach, result_at(plan, last)->last_use);
    }
    group.fusion.n_steps = n_steps;
    group.fusion.n_inputs = n_inputs;
    return group;
}

bool um_find_groups(um_plan *plan)
{
    for (int first = 0; first < plan->n_steps; first++) {
        um_group found = longest_from(plan, first);
        if (found.fusion.n_steps < 2)
            continue;
        if (!(plan->steps[first].group = um_alloc(sizeof found)))
            return false;
        *plan->steps[first].group = found;
    }
    return true;
}

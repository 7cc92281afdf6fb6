#include "graph/plan.h"

#include <string.h>

#include "graph/control.h"

enum { NEVER_USED = -1, FETCHED = INT32_MAX };

static void destroy_plan(void *self)
{
    um_plan *plan = self;
    for (int i = 0; i < plan->n_steps; i++)
        um_drop(plan->steps[i].step);
    um_free(plan->steps);
    um_free(plan->values);
    um_free(plan);
}

static bool is_control(const um_step *step)
{
    return step->op == &um_op_if || step->op == &um_op_else || step->op == &um_op_end_if;
}

/* Whether the conditional that ends at `end` writes to a variable. */
static bool cond_has_effect(const um_program *program, int end)
{
    int64_t cond = program->steps.at[end]->attr[0].integer;
    for (int i = end - 1;; i--) {
        const um_step *step = program->steps.at[i];
        if (step->op->mutates)
            return true;
        if (step->op == &um_op_if && step->attr[0].integer == cond)
            return false;
    }
}

/* Sweeps backwards, and fills plan->steps from its end. `branch_ends` holds, for each live
 * conditional, the place of the step that ends the branch being swept; 0 for a dead one. */
static int keep_live_steps(um_plan *plan, const um_program *program, int *branch_ends)
{
    int place = program->steps.count;
    for (int i = program->steps.count - 1; i >= 0; i--) {
        um_step *step = program->steps.at[i];
        int *branch_end = is_control(step) ? &branch_ends[step->attr[0].integer] : NULL;
        bool live = step->op == &um_op_end_if ? cond_has_effect(program, i)
                    : branch_end              ? *branch_end != 0
                                              : step->op->mutates != 0;
        for (int k = 0; k < step->n_out; k++)
            live |= plan->values[step->first_out + k].last_use != NEVER_USED;
        if (!live)
            continue;
        plan->steps[--place] = (um_planned_step){um_hold(step), branch_end ? *branch_end : 0};
        if (branch_end)
            *branch_end = place;
        for (int k = 0; k < step->n_in + step->n_late; k++)
            if (plan->values[step->in[k]].last_use == NEVER_USED)
                plan->values[step->in[k]].last_use = place;
    }
    return place;
}

static void move_to_front(um_plan *plan, int first, int end)
{
    plan->n_steps = end - first;
    for (int i = 0; i < plan->n_steps; i++) {
        plan->steps[i] = plan->steps[first + i];
        plan->steps[i].skip_to -= first;
    }
    for (um_planned_value *value = plan->values; value < plan->values + plan->n_values; value++)
        if (value->last_use != NEVER_USED && value->last_use != FETCHED)
            value->last_use -= first;
}

static void find_differentiated(um_plan *plan)
{
    for (int i = 0; i < plan->n_steps; i++) {
        const um_step *step = plan->steps[i].step;
        if (step->op != &um_op_backward)
            continue;
        plan->last_backward = i;
        for (int k = 0; k < step->n_out; k++)
            plan->values[um_backward_inputs(step)[k]].differentiated = true;
    }
}

static um_plan *make_plan(const um_program *program, const int *fetches, int n_fetches)
{
    um_plan *plan = um_alloc(sizeof *plan + (size_t)n_fetches * sizeof *fetches);
    if (!plan)
        return NULL;
    *plan =
        (um_plan){.n_values = program->values.count, .last_backward = -1, .n_fetches = n_fetches};
    um_object_init(&plan->object, destroy_plan);
    plan->steps = um_alloc_zeroed((size_t)program->steps.count, sizeof *plan->steps);
    plan->values = um_alloc_zeroed((size_t)plan->n_values, sizeof *plan->values);
    int *branch_ends = um_alloc_zeroed((size_t)program->regions + 1, sizeof *branch_ends);
    if (plan->steps && plan->values && branch_ends) {
        for (int i = 0; i < plan->n_values; i++)
            plan->values[i] = (um_planned_value){program->values.at[i], .last_use = NEVER_USED};
        for (int i = 0; i < n_fetches; i++)
            plan->values[plan->fetches[i] = fetches[i]].last_use = FETCHED;
        move_to_front(plan, keep_live_steps(plan, program, branch_ends), program->steps.count);
        find_differentiated(plan);
    } else {
        UM_REPLACE(plan, NULL);
    }
    um_free(branch_ends);
    return plan;
}

static bool serves(const um_plan *plan, const int *fetches, int n_fetches)
{
    return plan->n_fetches == n_fetches &&
           memcmp(plan->fetches, fetches, (size_t)n_fetches * sizeof *fetches) == 0;
}

um_plan *um_plan_for(um_program *program, const int *fetches, int n_fetches)
{
    um_object **cache = program->plans;
    int place = 0, last = UM_COUNT(program->plans) - 1;
    while (place < last && cache[place] && !serves((um_plan *)cache[place], fetches, n_fetches))
        place++;
    um_plan *plan = (um_plan *)cache[place];
    if (!plan || !serves(plan, fetches, n_fetches)) {
        plan = make_plan(program, fetches, n_fetches);
        UM_REPLACE(cache[place], plan);
    }
    if (plan) { /* to the front, so that the one least recently used is evicted */
        memmove(cache + 1, cache, (size_t)place * sizeof(um_object *));
        cache[0] = um_hold(plan);
    }
    return plan;
}

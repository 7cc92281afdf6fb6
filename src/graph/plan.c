#include "graph/plan.h"

#include <string.h>

#include "graph/control.h"
#include "graph/groups.h"

enum { NEVER_USED = -1, FETCHED = INT32_MAX };

static void destroy_plan(void *self)
{
    um_plan *plan = self;
    for (int i = 0; i < plan->n_steps; i++) {
        um_drop(plan->steps[i].step);
        um_free(plan->steps[i].group);
    }
    um_free(plan->steps);
    um_free(plan->values);
    um_free(plan);
}

static bool begins_region(const um_step *step)
{
    return step->op == &um_op_if || step->op == &um_op_loop;
}

static bool ends_region(const um_step *step)
{
    return step->op == &um_op_end_if || step->op == &um_op_end_loop;
}

/* Whether the step has an effect, or gives a value that a later one reads. */
static bool is_needed(const um_plan *plan, const um_step *step)
{
    bool needed = step->op->mutates || (step->op == &um_op_call && step->n_out == 0);
    for (int k = 0; k < step->n_out; k++)
        needed |= plan->values[step->first_out + k].last_use != NEVER_USED;
    return needed;
}

static bool region_is_needed(const um_plan *plan, const um_program *program, int end)
{
    int64_t id = program->steps.at[end]->attr[0].integer;
    for (int i = end;; i--) {
        const um_step *step = program->steps.at[i];
        if (is_needed(plan, step))
            return true;
        if (begins_region(step) && step->attr[0].integer == id)
            return false;
    }
}

/* The places of a live region's last step, and of the last of its steps that the sweep has met. */
typedef struct {
    int end, latest;
} region_places;

static void link_partners(um_plan *plan, int place, region_places *region)
{
    const um_step *step = plan->steps[place].step;
    plan->steps[place].partner = region->latest;
    region->latest = place;
    if (ends_region(step))
        region->end = place;
    else if (begins_region(step))
        plan->steps[region->end].partner = place;
}

/* Sweeps backwards, and fills plan->steps from its end. */
static int keep_live_steps(um_plan *plan, const um_program *program, region_places *regions)
{
    int place = program->steps.count;
    for (int i = program->steps.count - 1; i >= 0; i--) {
        um_step *step = program->steps.at[i];
        region_places *region = um_is_control(step) ? &regions[step->attr[0].integer] : NULL;
        bool live = ends_region(step) ? region_is_needed(plan, program, i)
                    : region          ? region->end != 0
                                      : is_needed(plan, step);
        if (!live)
            continue;
        plan->steps[--place].step = um_hold(step);
        if (region)
            link_partners(plan, place, region);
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
        plan->steps[i].partner -= first;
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
        plan->tape_end = i;
        for (int k = 0; k < step->n_out; k++)
            plan->values[um_backward_inputs(step)[k]].differentiated = true;
    }
}

static void find_taped(um_plan *plan)
{
    for (int i = 0; i < plan->n_values; i++)
        plan->values[i].is_taped = plan->values[i].differentiated;
    for (int i = 0; i < plan->tape_end; i++) {
        const um_step *step = plan->steps[i].step;
        bool is_taped = false;
        for (int k = 0; step->op->vjp && k < step->n_in; k++)
            is_taped |= plan->values[step->in[k]].is_taped && !(step->op->constants & UM_IN(k));
        for (int k = 0; k < step->n_out; k++) {
            um_planned_value *result = &plan->values[step->first_out + k];
            result->is_taped |= is_taped && !result->value.stops_gradient;
        }
    }
}

static void find_read_by_host(um_plan *plan)
{
    for (int i = plan->n_steps - 1; i >= 0; i--) {
        const um_step *step = plan->steps[i].step;
        bool reads_all = um_is_control(step) || step->op == &um_op_call || step->op->creates;
        for (int k = 0; k < step->n_out; k++)
            reads_all |= plan->values[step->first_out + k].is_read_by_host;
        for (int k = reads_all ? 0 : step->n_in; k < step->n_in + step->n_late; k++)
            plan->values[step->in[k]].is_read_by_host = true;
    }
}

/* What a loop reads but does not compute must last through all its rounds, and so must the tape. */
static void stretch_over_loop(um_plan *plan, int begin, int end)
{
    for (int i = begin + 1; i < end; i++) {
        const um_step *step = plan->steps[i].step;
        for (int k = 0; k < step->n_in + step->n_late; k++) {
            um_planned_value *value = &plan->values[step->in[k]];
            if (value->made_at <= begin && value->last_use < end)
                value->last_use = end;
        }
    }
    if (begin < plan->tape_end && plan->tape_end < end)
        plan->tape_end = end;
}

static void stretch_over_loops(um_plan *plan)
{
    for (int i = plan->n_steps - 1; i >= 0; i--)
        for (int k = 0; k < plan->steps[i].step->n_out; k++)
            plan->values[plan->steps[i].step->first_out + k].made_at = i;
    for (int i = 0; i < plan->n_steps; i++)
        if (plan->steps[i].step->op == &um_op_end_loop)
            stretch_over_loop(plan, plan->steps[i].partner, i);
}

static um_plan *make_plan(const um_program *program, const int *fetches, int n_fetches)
{
    um_plan *plan = um_alloc(sizeof *plan + (size_t)n_fetches * sizeof *fetches);
    if (!plan)
        return NULL;
    *plan = (um_plan){.n_values = program->values.count, .tape_end = -1, .n_fetches = n_fetches};
    um_object_init(&plan->object, destroy_plan);
    plan->steps = um_alloc_zeroed((size_t)program->steps.count, sizeof *plan->steps);
    plan->values = um_alloc_zeroed((size_t)plan->n_values, sizeof *plan->values);
    region_places *regions = um_alloc_zeroed((size_t)program->regions + 1, sizeof *regions);
    if (plan->steps && plan->values && regions) {
        for (int i = 0; i < plan->n_values; i++)
            plan->values[i] = (um_planned_value){program->values.at[i], .last_use = NEVER_USED};
        for (int i = 0; i < n_fetches; i++)
            plan->values[plan->fetches[i] = fetches[i]].last_use = FETCHED;
        move_to_front(plan, keep_live_steps(plan, program, regions), program->steps.count);
        find_differentiated(plan);
        find_read_by_host(plan);
        stretch_over_loops(plan);
        find_taped(plan);
    }
    if (!plan->steps || !plan->values || !regions || !um_find_groups(plan))
        UM_REPLACE(plan, NULL);
    um_free(regions);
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

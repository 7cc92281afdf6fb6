/* Chooses the steps to save, works out what each value is like, and names the model's ends. */
#include "core/mode.h"
#include "graph/control.h"
#include "graph/scope.h"
#include "paddle/saving.h"

/* ---- Pruning ---- */

static bool gives_any(const um_step *step, const bool *values)
{
    bool any = false;
    for (int k = 0; k < step->n_out; k++)
        any |= values[step->first_out + k];
    return any;
}

/* Marks the values that need an input which the model will not have. */
static void find_starved(const um_program *program, const bool *is_fed, bool *is_starved)
{
    for (int i = 0; i < program->values.count; i++)
        is_starved[i] = program->values.at[i].kind == UM_VALUE_INPUT && !is_fed[i];
    for (int at = 0; at < program->steps.count; at++) {
        const um_step *step = program->steps.at[at];
        bool any = false;
        for (int k = 0; k < step->n_in + step->n_late; k++)
            any |= is_starved[step->in[k]];
        for (int value = step->first_out; value < step->first_out + step->n_out; value++)
            is_starved[value] |= any && !is_fed[value];
    }
}

/* Drops what only a feed's own value or a side effect needs. A write to a variable stays if
 * something may read it later in the run, and an assertion if the feeds are enough for it. */
static void drop_side_effects(um_program *program, bool *is_read, const bool *is_fed,
                              const bool *is_starved)
{
    int kept = program->steps.count, loops = 0;
    for (int at = kept - 1; at >= 0; at--) {
        um_step *step = program->steps.at[at];
        loops += (step->op == &um_op_end_loop) - (step->op == &um_op_loop);
        bool stays = step->op == &um_op_copy ? loops || is_read[step->in[0]]
                     : um_is_assertion(step) ? !is_starved[step->in[0]]
                                             : um_is_control(step) || gives_any(step, is_read);
        if (!stays) {
            um_drop(step);
            continue;
        }
        for (int k = 0; k < step->n_in + step->n_late; k++)
            is_read[step->in[k]] = !is_fed[step->in[k]];
        program->steps.at[--kept] = step;
    }
    program->steps.count -= kept;
    for (int at = 0; at < program->steps.count; at++)
        program->steps.at[at] = program->steps.at[kept + at];
}

/* Plans the fetches, whose values follow the feeds' in `ends`, and leaves the draft no steps. */
static bool make_plan(um_saving *s, const int *ends)
{
    um_program *draft = s->draft;
    int n_feeds = s->request->feeds.count, n_fetches = s->request->fetches.count;
    bool *is_read = um_alloc_zeroed(3 * (size_t)draft->values.count, sizeof(bool));
    if (!is_read)
        return false;
    bool *is_fed = is_read + draft->values.count, *is_starved = is_fed + draft->values.count;
    for (int i = 0; i < n_feeds; i++)
        is_fed[ends[i]] = true;
    for (int i = n_feeds; i < n_feeds + n_fetches; i++)
        is_read[ends[i]] = !is_fed[ends[i]];
    find_starved(draft, is_fed, is_starved);
    drop_side_effects(draft, is_read, is_fed, is_starved);
    um_free(is_read);
    s->plan = um_plan_for(draft, ends + n_feeds, n_fetches);
    while (draft->steps.count > 0)
        um_drop(draft->steps.at[--draft->steps.count]);
    for (int i = 0; i < draft->values.count; i++)
        draft->values.at[i].region = 0;
    return s->plan;
}

/* ---- Declaring. A program keeps no dtypes and shapes, so they are inferred again. ---- */

static bool declare_like(um_saving *s, int value, const um_tensor *like)
{
    um_meta meta = um_meta_of(like);
    return um_declare_value(s, value, um_framed(um_tensor_symbolic(&meta)));
}

static bool declare_variables(um_saving *s)
{
    for (int i = 0; i < s->plan->n_values; i++) {
        const um_planned_value *planned = &s->plan->values[i];
        if (planned->value.kind != UM_VALUE_VARIABLE || planned->last_use < 0 ||
            s->values.at[i].tensor)
            continue;
        const um_tensor *stored = um_scope_find(s->request->scope, planned->value.name);
        if (!stored)
            return um_invalid("'%s' has no value in the scope; run the startup program",
                              planned->value.name);
        if (!declare_like(s, i, stored))
            return false;
    }
    return true;
}

/* Widens the outputs of a region's step to fit its inputs too. */
static bool declare_moves(um_saving *s, const um_step *step, bool *has_widened)
{
    for (int k = 0; k < step->n_out; k++) {
        const um_saved_value *from = &s->values.at[step->in[k]];
        um_saved_value *to = &s->values.at[step->first_out + k];
        if (!from->tensor)
            continue;
        um_tensor *either = um_like_either(to->tensor ? to->tensor : from->tensor, from->tensor);
        *has_widened |= either && to->tensor && either->shape.rank == to->tensor->shape.rank &&
                        !um_shapes_equal(&either->shape, &to->tensor->shape);
        to->is_array |= from->is_array;
        if (!um_declare_value(s, step->first_out + k, either))
            return false;
    }
    return true;
}

/* A loop is gone through again for as long as a round changes the dims of what it carries. */
static bool declare_steps(um_saving *s)
{
    const um_planned_step *steps = s->plan->steps;
    for (int at = 0; at < s->plan->n_steps; at++) {
        const um_step *step = steps[at].step;
        bool has_widened = false;
        if (!(um_is_control(step) ? declare_moves(s, step, &has_widened)
                                  : um_declare_results(s, step)))
            return false;
        if (has_widened && step->op == &um_op_repeat)
            at = steps[steps[at].partner].partner;
    }
    return true;
}

/* ---- The model's ends ---- */

static bool add_holder(um_saving *s, const char *name, int kind)
{
    if (!um_add_variable(s, 0, name, kind, NULL))
        return false;
    um_described_block *block = s->saved->description->blocks.at;
    return (block->vars.at[block->vars.count - 1].persistable = true);
}

static bool save_feeds(um_saving *s, const int *values)
{
    um_named_tensors feeds = s->request->feeds;
    for (int i = 0; i < feeds.count; i++) {
        const char *name =
            um_add_variable(s, 0, feeds.at[i].name, UM_VAR_TENSOR, feeds.at[i].tensor);
        if (!name || !declare_like(s, values[i], feeds.at[i].tensor) ||
            !um_emit(s, "feed", READS("X", "feed"), WRITES("Out", name), INTEGER("col", i)))
            return false;
        s->values.at[values[i]].name = name;
    }
    return true;
}

static bool save_fetches(um_saving *s, const int *values)
{
    um_named_tensors fetches = s->request->fetches;
    for (int i = 0; i < fetches.count; i++) {
        const char *source = um_name_of(s, values[i]);
        um_saved_value value = s->values.at[values[i]];
        if (!source ||
            !um_add_variable(s, 0, fetches.at[i].name,
                             value.is_array ? UM_VAR_ARRAY : UM_VAR_TENSOR, value.tensor))
            return false;
        if (!um_emit(s, "assign", READS("X", source), WRITES("Out", fetches.at[i].name)))
            return false;
    }
    for (int i = 0; i < fetches.count; i++)
        if (!um_emit(s, "fetch", READS("X", fetches.at[i].name), WRITES("Out", "fetch"),
                     INTEGER("col", i)))
            return false;
    return true;
}

/* Finding a value can add steps, as for a stale view, so the draft is cloned after that. */
static bool find_ends(um_saving *s, int *ends)
{
    const um_save_request *request = s->request;
    for (int i = 0; i < request->feeds.count + request->fetches.count; i++) {
        um_tensor *end = i < request->feeds.count
                             ? request->feeds.at[i].tensor
                             : request->fetches.at[i - request->feeds.count].tensor;
        if (!um_value_in(request->program, end, &ends[i]))
            return false;
    }
    return (s->draft = um_program_clone(request->program, true));
}

static bool describe(um_saving *s, int *ends)
{
    um_description *description = s->saved->description;
    description->has_0d = true;
    if (!find_ends(s, ends) || !make_plan(s, ends) ||
        !um_saved_value_at(s, s->draft->values.count - 1) ||
        !UM_PUSH(description->blocks, (um_described_block){.parent = -1}))
        return false;
    um_thread_mode.building = s->draft;
    return add_holder(s, "feed", UM_VAR_FEEDS) && add_holder(s, "fetch", UM_VAR_FETCHES) &&
           save_feeds(s, ends) && declare_variables(s) && declare_steps(s) &&
           um_save_steps(s, 0, s->plan->n_steps) && save_fetches(s, ends + s->request->feeds.count);
}

static void destroy_saved(void *self)
{
    um_saved *saved = self;
    for (int i = 0; i < saved->weights.count; i++)
        um_drop(saved->weights.at[i].tensor);
    um_free(saved->weights.at);
    um_drop(saved->description);
    um_free(saved);
}

um_saved *um_describe_program(const um_save_request *request)
{
    if (request->fetches.count == 0 && !um_invalid("a model needs an output"))
        return NULL;
    um_saving s = {request, .saved = um_alloc_zeroed(1, sizeof(um_saved))};
    if (!s.saved)
        return NULL;
    um_object_init(&s.saved->object, destroy_saved);
    int *ends = um_alloc_zeroed((size_t)request->feeds.count + (size_t)request->fetches.count,
                                sizeof *ends);
    um_frame frame = um_frame_open();
    um_mode before = um_mode_switch(UM_UNRECORDED);
    if (!ends || !(s.saved->description = um_description_new()) || !describe(&s, ends))
        UM_REPLACE(s.saved, NULL);
    um_mode_switch(before);
    um_frame_close(frame);
    um_free(ends);
    um_free(s.values.at);
    um_drop(s.plan);
    um_drop(s.draft);
    return s.saved;
}

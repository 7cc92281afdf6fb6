/* The steps of the recurrent layers, forward and back. A step is one product with the weight, and
 * one pass over each row's gates. */
#ifndef UM_CPU_LOOPS_RECURRENT_H
#define UM_CPU_LOOPS_RECURRENT_H

#include <float.h>

#include "cpu/loops/gated_cells.h"
#include "cpu/loops/sequence_group.h"

UM_INLINE T *saved_row(const sequence_group *g, int64_t i, int64_t row)
{
    return g->pass->saved ? note_part(g, g->pass->saved, row, g->size->saved) : row_in(g->spare, i);
}

UM_INLINE cell_rows rows_of_notes(const sequence_group *g, T *saved)
{
    const um_rnn_sizes *size = g->size;
    return (cell_rows){size->width,
                       saved,
                       saved + size->output,
                       .values = saved + size->output + size->memory,
                       .gating = g->pass->gating,
                       .peepholes = g->pass->peepholes};
}

/* For the pass over dynamic_lstm's projection, whose values follow the gates'. */
UM_INLINE cell_rows rows_of_projection(const sequence_group *g, int64_t i, int64_t row)
{
    cell_rows r = rows_of_notes(g, saved_row(g, i, row));
    r.values += g->size->gates;
    r.width = g->size->output;
    return r;
}

UM_INLINE cell_rows forward_rows(const sequence_group *g, int64_t i, int64_t row)
{
    cell_rows r = rows_of_notes(g, saved_row(g, i, row));
    r.x = step_part(g, g->pass->in, row, g->size->gates);
    r.product = row_in(g->product, i);
    r.hidden = row_in(g->unprojected, i);
    r.memory = row_in(g->memory, i);
    return r;
}

static void project_group(const sequence_group *g, int64_t step, int64_t live)
{
    multiply_group(g->hidden, g->unprojected, &g->pass->projection[g->way], (group_rows){0}, live);
    for (int64_t i = 0; g->pass->gating && i < live; i++) {
        cell_rows r = rows_of_projection(g, i, row_of_step(g, i, step));
        r.product = row_in(g->hidden, i);
        projection_row(&r);
        copy_state(row_in(g->hidden, i), r.values, r.width);
    }
}

static void step_group(const sequence_group *g, int64_t step, int64_t live)
{
    const um_rnn_pass *pass = g->pass;
    const um_rnn_sizes *size = g->size;
    group_rows bias = {.at = pass->bias ? (T *)pass->bias + g->way * size->gates : NULL};
    multiply_fetching(g->product, g->hidden, &pass->weight[g->way], bias, live,
                      (row_errand){fetch_forward, g, step});
    for (int64_t i = 0; i < live; i++) {
        int64_t row = row_of_step(g, i, step);
        T *saved = saved_row(g, i, row);
        cell_rows r = forward_rows(g, i, row);
        copy_state(saved, row_in(g->hidden, i), size->output);
        copy_state(saved + size->output, r.memory, size->memory);
        (pass->gating ? peeping_row : cell_passes[size->cell].forward)(&r);
        if (pass->memories)
            copy_state(step_part(g, pass->memories, row, size->memory), r.memory, size->memory);
        if (size->projects)
            copy_state(saved + size->saved - size->width, r.hidden, size->width);
    }
    if (size->projects)
        project_group(g, step, live);
}

/* dynamic_gru resets the state before its candidate's product, so a step has two. The rows of
 * `memory` hold the reset states. */
static void step_resetting_group(const sequence_group *g, int64_t step, int64_t live)
{
    const um_rnn_pass *pass = g->pass;
    int64_t width = g->size->width;
    group_rows bias = {.at = (T *)pass->bias};
    multiply_group(columns_of(g->product, 0, 2 * width), g->hidden, &pass->weight[0], bias, live);
    for (int64_t i = 0; i < live; i++) {
        cell_rows r = forward_rows(g, i, row_of_step(g, i, step));
        copy_state((T *)r.old_hidden, r.hidden, width);
        reset_row(&r);
    }
    multiply_group(columns_of(g->product, 2 * width, width), g->memory, &pass->weight[1],
                   columns_of(bias, 2 * width, width), live);
    for (int64_t i = 0; i < live; i++) {
        cell_rows r = forward_rows(g, i, row_of_step(g, i, step));
        update_row(&r);
    }
}

static void scan_group(const um_rnn_pass *pass, int way, int64_t group, void *scratch)
{
    sequence_group g = group_of(pass, way, group, scratch);
    exchange_states(&g, true);
    for (int64_t step = 0, live = g.count; step < g.sequences->length; step++) {
        while (group_member(&g, live - 1)->length <= step)
            live--;
        (resets_first(pass) ? step_resetting_group : step_group)(&g, step, live);
        for (int64_t i = 0, width = pass->size.output; i < live; i++)
            copy_state(step_part(&g, pass->out, row_of_step(&g, i, step), width),
                       row_in(g.hidden, i), width);
    }
    exchange_states(&g, false);
    clear_skipped_steps(&g, pass->size.output, pass->saved, pass->size.saved);
}

/* Over a long sequence a gradient fades into subnormals, on which many CPUs are a hundred times
 * slower. It is dropped while its products with the gates and weights are still normal. */
UM_INLINE T unless_faded(T grad)
{
    return fabs(grad) < _Generic(grad, float: FLT_MIN, default: DBL_MIN) * 0x1p24F ? 0 : grad;
}

/* Adds the gradient of this step's output to that of the state. */
static void enter_step_back(const sequence_group *g, int64_t step, int64_t live)
{
    const int64_t width = g->size->output;
    for (int64_t i = 0; i < live; i++) {
        T *d_hidden = row_in(g->hidden, i);
        const T *d_output = step_part(g, g->pass->in, row_of_step(g, i, step), width);
        UM_NO_OVERLAP
        for (int64_t j = 0; j < width; j++)
            d_hidden[j] = unless_faded(d_hidden[j] + d_output[j]);
    }
}

static void project_group_back(const sequence_group *g, int64_t step, int64_t live)
{
    for (int64_t i = 0; i < live; i++) {
        int64_t row = row_of_step(g, i, step), width = g->size->output;
        T *d_hidden = row_in(g->hidden, i), *factor = note_part(g, g->pass->factors, row, width);
        if (g->pass->gating) {
            cell_rows r = rows_of_projection(g, i, row);
            r.d_hidden = d_hidden;
            r.d_product = factor;
            projection_row_back(&r);
            copy_state(d_hidden, factor, width);
        } else {
            copy_state(factor, d_hidden, width);
        }
    }
    multiply_group(g->unprojected, g->hidden, &g->pass->projection[g->way], (group_rows){0}, live);
}

UM_INLINE cell_rows backward_rows(const sequence_group *g, int64_t i, int64_t row)
{
    cell_rows r = rows_of_notes(g, saved_row(g, i, row));
    r.d_hidden = row_in(g->unprojected, i);
    r.d_x = step_part(g, g->pass->out, row, g->size->gates);
    r.d_product = row_in(g->product, i);
    return r;
}

static void step_group_back(const sequence_group *g, int64_t step, int64_t live)
{
    const um_rnn_pass *pass = g->pass;
    const um_rnn_sizes size = *g->size;
    bool is_gru = size.cell == UM_CELL_GRU;
    if (size.projects)
        project_group_back(g, step, live);
    for (int64_t i = 0; i < live; i++) {
        int64_t row = row_of_step(g, i, step);
        cell_rows r = backward_rows(g, i, row);
        r.d_memory = g->spare.at;
        r.d_carried = row_in(g->memory, i);
        r.d_shown = pass->memories ? step_part(g, pass->memories, row, size.memory) : NULL;
        UM_NO_OVERLAP
        for (int64_t j = 0; j < size.memory; j++)
            g->spare.at[j] = unless_faded(r.d_carried[j]);
        (pass->gating ? peeping_row_back : cell_passes[size.cell].backward)(&r);
        if (is_gru)
            copy_state(note_part(g, pass->factors, row, size.factor), r.d_product, size.factor);
    }
    multiply_fetching(g->hidden, g->product, &pass->weight[g->way],
                      is_gru ? g->memory : (group_rows){0}, live,
                      (row_errand){fetch_backward, g, step - 1});
}

/* Once the candidate's third of `product` is spent, it takes the gradient that bypasses the gates.
 */
static void step_resetting_group_back(const sequence_group *g, int64_t step, int64_t live)
{
    int64_t width = g->size->width;
    group_rows third = columns_of(g->product, 2 * width, width);
    for (int64_t i = 0; i < live; i++) {
        cell_rows r = backward_rows(g, i, row_of_step(g, i, step));
        update_row_back(&r);
    }
    multiply_group(g->memory, third, &g->pass->weight[1], (group_rows){0}, live);
    for (int64_t i = 0; i < live; i++) {
        cell_rows r = backward_rows(g, i, row_of_step(g, i, step));
        r.d_memory = row_in(g->memory, i);
        r.d_carried = row_in(third, i);
        reset_row_back(&r);
    }
    multiply_group(g->hidden, columns_of(g->product, 0, 2 * width), &g->pass->weight[0], third,
                   live);
}

static void scan_group_back(const um_rnn_pass *pass, int way, int64_t group, void *scratch)
{
    sequence_group g = group_of(pass, way, group, scratch);
    exchange_states(&g, true);
    for (int64_t step = g.sequences->length - 1, live = 1; step >= 0; step--) {
        while (live < g.count && group_member(&g, live)->length > step)
            live++;
        enter_step_back(&g, step, live);
        (resets_first(pass) ? step_resetting_group_back : step_group_back)(&g, step, live);
    }
    exchange_states(&g, false);
    clear_skipped_steps(&g, pass->size.gates, pass->factors, pass->size.factor);
}

static const um_recurrent_loops recurrent_loops = {pack_recurrent, scan_group, scan_group_back};
#define RECURRENT_LOOPS (&recurrent_loops)

#endif

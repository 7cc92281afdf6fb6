/* The steps of the recurrent layers, for one group of sequences on one thread. The group's states
 * lie in dense rows, longest sequence first, so those that take part in a step are a prefix. A step
 * is one product with the packed weight, and one pass over each row's gates. */
#ifndef UM_CPU_LOOPS_RECURRENT_H
#define UM_CPU_LOOPS_RECURRENT_H

#include <float.h>

#include "cpu/loops/cells.h"
#include "cpu/loops/gemm.h"

static void pack_recurrent(void *packed, const void *matrix, int64_t depth, int64_t columns,
                           int64_t depth_stride, int64_t column_stride)
{
    tile t = {.depth = depth, .b_depth = depth_stride};
    for (int64_t column = 0; column < columns; column += PANEL) {
        t.columns = um_least(PANEL, columns - column);
        t.panel = (T *)packed + column * depth;
        pack_panel(&t, (const T *)matrix + column * column_stride, column_stride);
    }
}

/* A row for each sequence of a group. */
typedef struct {
    T *at;
    int64_t width, pitch;
} group_rows;

UM_INLINE T *row_in(group_rows rows, int64_t i)
{
    return rows.at + i * rows.pitch;
}

/* c = a packed + start, for `count` rows. Each panel meets all rows while it is in L1, and the rows
 * are cut evenly, since a tile of one or two would idle the FMAs. */
static void multiply_group(group_rows c, group_rows a, T *packed, group_rows start, int64_t count)
{
    int64_t n_tiles = um_ceil_div(count, TILE_ROWS), least = count / n_tiles;
    int64_t longer = count % n_tiles;
    tile t = {.a_row = a.pitch, .a_depth = 1, .c_row = c.pitch};
    for (int64_t k = 0; k < a.width; k += UM_GEMM_DEPTH, start = c) {
        t.depth = um_least(UM_GEMM_DEPTH, a.width - k);
        t.start_row = start.pitch;
        for (int64_t column = 0; column < c.width; column += PANEL) {
            t.columns = um_least(PANEL, c.width - column);
            t.panel = packed + column * a.width + k * PANEL;
            for (int64_t i = 0, row = 0; i < n_tiles; i++, row += t.rows) {
                t.rows = least + (i < longer);
                t.a = row_in(a, row) + k;
                t.c = row_in(c, row) + column;
                t.start = start.at ? row_in(start, row) + column : NULL;
                tiles[t.rows - 1](&t);
            }
        }
    }
}

/* One group in one direction. In a backward pass the rows hold gradients. */
typedef struct {
    const um_rnn_pass *pass;
    const um_rnn_sizes *size;
    int way;
    const um_sequence *sequences;
    int64_t count;
    group_rows hidden, memory, product;
    group_rows unprojected; /* the cell's own output: `hidden` itself without a projection */
    T *spare;               /* one row of notes */
} sequence_group;

static group_rows take_group_rows(T **scratch, int64_t count, int64_t width)
{
    group_rows rows = {*scratch, width, um_rnn_pitch(width)};
    *scratch += count * rows.pitch;
    return rows;
}

static sequence_group group_of(const um_rnn_pass *pass, int way, int64_t group, T *scratch)
{
    const um_rnn_sizes *size = &pass->size;
    sequence_group g = {pass, size, way, pass->sequences + group,
                        .count = um_ceil_div(size->batch - group, pass->groups)};
    g.hidden = take_group_rows(&scratch, g.count, size->output);
    g.memory = take_group_rows(&scratch, g.count, size->width);
    g.product = take_group_rows(&scratch, g.count, size->gates);
    g.unprojected = size->projects ? take_group_rows(&scratch, g.count, size->width) : g.hidden;
    g.spare = scratch;
    return g;
}

UM_INLINE const um_sequence *group_member(const sequence_group *g, int64_t i)
{
    return &g->sequences[i * g->pass->groups];
}

UM_INLINE int64_t row_of_step(const sequence_group *g, int64_t i, int64_t step)
{
    const um_sequence *s = group_member(g, i);
    return s->first +
           (g->size->reverse != g->way ? s->length - 1 - step : step) * g->size->step_stride;
}

/* This direction's part of a row of [rows, directions, width]. */
UM_INLINE T *step_part(const sequence_group *g, const void *steps, int64_t row, int64_t width)
{
    return (T *)steps + (row * g->size->directions + g->way) * width;
}

/* Likewise of [directions, rows, width]. */
UM_INLINE T *note_part(const sequence_group *g, void *notes, int64_t row, int64_t width)
{
    return (T *)notes + (g->way * g->size->rows + row) * width;
}

UM_INLINE void copy_state(T *to, const T *from, int64_t width)
{
    memcpy(to, from, (size_t)width * sizeof(T));
}

/* Brings the states into the group's rows, or takes them back. */
static void exchange_states(const sequence_group *g, bool brings)
{
    const um_rnn_sizes *size = g->size;
    for (int64_t i = 0; i < g->count; i++) {
        int64_t place = g->way * size->batch + group_member(g, i)->index;
        T *hidden[] = {(T *)g->pass->hidden + place * size->output, row_in(g->hidden, i)};
        T *memory[] = {(T *)g->pass->memory + place * size->memory, row_in(g->memory, i)};
        copy_state(hidden[brings], hidden[!brings], size->output);
        if (size->memory)
            copy_state(memory[brings], memory[!brings], size->memory);
    }
}

/* The notes of a skipped step are cleared too, since the weights' gradients sum over all rows. */
static void clear_skipped_steps(const sequence_group *g, int64_t width, void *notes,
                                int64_t note_width)
{
    for (int64_t i = 0; i < g->count; i++) {
        const um_sequence *s = group_member(g, i);
        for (int64_t step = s->length; step < s->span; step++) {
            int64_t row = s->first + step * g->size->step_stride;
            memset(step_part(g, g->pass->out, row, width), 0, (size_t)width * sizeof(T));
            if (notes && note_width)
                memset(note_part(g, notes, row, note_width), 0, (size_t)note_width * sizeof(T));
        }
    }
}

UM_INLINE cell_rows rows_of_notes(const um_rnn_sizes *size, T *saved)
{
    return (cell_rows){size->width, saved, saved + size->output,
                       .values = saved + size->output + size->memory};
}

static void step_group(const sequence_group *g, int64_t step, int64_t live)
{
    const um_rnn_pass *pass = g->pass;
    const um_rnn_sizes *size = g->size;
    group_rows bias = {.at = pass->bias ? (T *)pass->bias + g->way * size->gates : NULL};
    multiply_group(g->product, g->hidden, pass->weight[g->way], bias, live);
    for (int64_t i = 0; i < live; i++) {
        int64_t row = row_of_step(g, i, step);
        T *saved = pass->saved ? note_part(g, pass->saved, row, size->saved) : g->spare;
        cell_rows r = rows_of_notes(size, saved);
        r.x = step_part(g, pass->in, row, size->gates);
        r.product = row_in(g->product, i);
        r.hidden = row_in(g->unprojected, i);
        r.memory = row_in(g->memory, i);
        copy_state(saved, row_in(g->hidden, i), size->output);
        copy_state(saved + size->output, r.memory, size->memory);
        cell_passes[size->cell].forward(&r);
        if (size->projects)
            copy_state(saved + size->saved - size->width, r.hidden, size->width);
    }
    if (size->projects)
        multiply_group(g->hidden, g->unprojected, pass->projection[g->way], (group_rows){0}, live);
    for (int64_t i = 0; i < live; i++)
        copy_state(step_part(g, pass->out, row_of_step(g, i, step), size->output),
                   row_in(g->hidden, i), size->output);
}

static void scan_group(const um_rnn_pass *pass, int way, int64_t group, void *scratch)
{
    sequence_group g = group_of(pass, way, group, scratch);
    exchange_states(&g, true);
    for (int64_t step = 0, live = g.count; step < g.sequences->length; step++) {
        while (group_member(&g, live - 1)->length <= step)
            live--;
        step_group(&g, step, live);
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

static void step_group_back(const sequence_group *g, int64_t step, int64_t live)
{
    const um_rnn_pass *pass = g->pass;
    const um_rnn_sizes size = *g->size;
    bool is_gru = size.cell == UM_CELL_GRU;
    for (int64_t i = 0; i < live; i++) {
        int64_t row = row_of_step(g, i, step);
        T *d_hidden = row_in(g->hidden, i), *d_output = step_part(g, pass->in, row, size.output);
        UM_NO_OVERLAP
        for (int64_t j = 0; j < size.output; j++)
            d_hidden[j] = unless_faded(d_hidden[j] + d_output[j]);
        if (size.projects)
            copy_state(note_part(g, pass->factors, row, size.factor), d_hidden, size.factor);
    }
    if (size.projects)
        multiply_group(g->unprojected, g->hidden, pass->projection[g->way], (group_rows){0}, live);
    for (int64_t i = 0; i < live; i++) {
        int64_t row = row_of_step(g, i, step);
        cell_rows r = rows_of_notes(&size, note_part(g, pass->saved, row, size.saved));
        r.d_hidden = row_in(g->unprojected, i);
        r.d_memory = g->spare;
        r.d_x = step_part(g, pass->out, row, size.gates);
        r.d_product = row_in(g->product, i);
        r.d_carried = row_in(g->memory, i);
        UM_NO_OVERLAP
        for (int64_t j = 0; j < size.memory; j++)
            g->spare[j] = unless_faded(r.d_carried[j]);
        cell_passes[size.cell].backward(&r);
        if (is_gru)
            copy_state(note_part(g, pass->factors, row, size.factor), r.d_product, size.factor);
    }
    multiply_group(g->hidden, g->product, pass->weight[g->way],
                   is_gru ? g->memory : (group_rows){0}, live);
}

static void scan_group_back(const um_rnn_pass *pass, int way, int64_t group, void *scratch)
{
    sequence_group g = group_of(pass, way, group, scratch);
    exchange_states(&g, true);
    for (int64_t step = g.sequences->length - 1, live = 1; step >= 0; step--) {
        while (live < g.count && group_member(&g, live)->length > step)
            live++;
        step_group_back(&g, step, live);
    }
    exchange_states(&g, false);
    clear_skipped_steps(&g, pass->size.gates, pass->factors, pass->size.factor);
}

static const um_recurrent_loops recurrent_loops = {pack_recurrent, scan_group, scan_group_back};
#define RECURRENT_LOOPS (&recurrent_loops)

#endif

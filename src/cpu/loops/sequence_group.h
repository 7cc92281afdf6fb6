/* A group of sequences that one thread steps through together. Its states lie in dense rows,
 * longest sequence first, so those that take part in a step are a prefix. */
#ifndef UM_CPU_LOOPS_SEQUENCE_GROUP_H
#define UM_CPU_LOOPS_SEQUENCE_GROUP_H

#include "cpu/loops/step_product.h"

/* One group in one direction. In a backward pass the rows hold gradients. */
typedef struct {
    const um_rnn_pass *pass;
    const um_rnn_sizes *size;
    int way;
    const um_sequence *sequences;
    int64_t count;
    group_rows hidden, memory, product;
    group_rows unprojected; /* the cell's own output: `hidden` itself without a projection */
    group_rows spare;       /* notes that need last only for the step */
} sequence_group;

static group_rows take_group_rows(T **scratch, int64_t count, int64_t width)
{
    group_rows rows = {*scratch, width, um_rnn_pitch(width)};
    *scratch += count * rows.pitch;
    return rows;
}

UM_INLINE bool resets_first(const um_rnn_pass *pass)
{
    return pass->gating && pass->size.cell == UM_CELL_GRU;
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
    g.spare = take_group_rows(&scratch, g.count, size->saved);
    if (!resets_first(pass))
        g.spare.pitch = 0; /* each row's notes are spent before the next row's are made */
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

/* Only as far as L2: um_fetch would push the weight's panel out of L1. */
UM_INLINE void fetch_row(const T *row, int64_t width)
{
    for (int64_t at = 0; at < width; at += LINE)
        __builtin_prefetch(row + at, 0, 2);
}

/* Each sequence is a stream of its own, and the hardware cannot follow so many. */
UM_INLINE void fetch_step(const sequence_group *g, int64_t i, int64_t step, bool is_backward)
{
    const um_rnn_pass *pass = g->pass;
    const um_rnn_sizes *size = g->size;
    int64_t row = row_of_step(g, i, step);
    fetch_row(step_part(g, is_backward ? pass->out : pass->in, row, size->gates), size->gates);
    fetch_row(step_part(g, is_backward ? pass->in : pass->out, row, size->output), size->output);
    if (pass->saved)
        fetch_row(note_part(g, pass->saved, row, size->saved), size->saved);
    if (is_backward && size->factor)
        fetch_row(note_part(g, pass->factors, row, size->factor), size->factor);
}

static void fetch_forward(const void *group, int64_t i, int64_t step)
{
    fetch_step(group, i, step, false);
}

static void fetch_backward(const void *group, int64_t i, int64_t step)
{
    if (step >= 0)
        fetch_step(group, i, step, true);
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

#endif

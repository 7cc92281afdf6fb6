/* A pass of a recurrent layer, forward or BACKWARD. A walk is one sequence in one direction. Either
 * a group takes a walk through all its steps, or, if it is STEPWISE, a launch takes every walk
 * through one stage, and the host multiplies between launches. */
#ifdef STEPWISE
#define KEPT GLOBAL
#else
#define KEPT SHARED
#endif

#define PACK (int)(16 / sizeof(T))

#include "gpu/kernels/packs.h"
#include "gpu/kernels/recurrent_cells.h"
#include "gpu/kernels/steps.h"

/* `in` and `out` are [rows, directions, width], and the notes [directions, rows, width]. */
#define PASS_PARAMETERS \
    GLOBAL const T *in, GLOBAL T *out, GLOBAL T *notes, GLOBAL T *factors, GLOBAL T *memories, \
        GLOBAL const T *bias, GLOBAL const T *first_hidden, GLOBAL const T *first_memory, \
        GLOBAL T *last_hidden, GLOBAL T *last_memory, GLOBAL const int64_t *offsets, \
        GLOBAL const int64_t *lengths, um_gpu_layer layer, GLOBAL um_fault *fault

/* The pointers are to this walk's part of each tensor, and in the cell, to that of row 0. */
typedef struct {
    cell start;
    GLOBAL const T *first_hidden, *first_memory;
    GLOBAL T *last_hidden, *last_memory;
    int64_t way, first, length, span; /* it takes `length` of the `span` steps from row `first` */
    int64_t in_width, out_width;
} walk;

#define MOVED(pointer, by) ((pointer) ? (pointer) + (by) : (pointer))

#define START_WALK(w, index) \
    walk w = walk_at(&layer, index, offsets, lengths, fault); \
    int64_t sequence = (index) - w.way * layer.batch; \
    w.start.in = in + w.way * w.in_width; \
    w.start.out = out + w.way * w.out_width; \
    w.start.notes = MOVED(notes, w.way * layer.rows * layer.saved); \
    w.start.factors = MOVED(factors, w.way * layer.rows * layer.factor); \
    w.start.memories = memories; \
    w.start.bias = MOVED(bias, place_in(&layer.bias, w.way, 0)); \
    w.first_hidden = MOVED(first_hidden, place_in(&layer.hidden, w.way, sequence)); \
    w.first_memory = MOVED(first_memory, place_in(&layer.first_memory, w.way, sequence)); \
    w.last_hidden = MOVED(last_hidden, (index) * layer.output); \
    w.last_memory = MOVED(last_memory, (index) * layer.memory)

FUNCTION int64_t place_in(const um_spread *spread, int64_t way, int64_t sequence)
{
    return way * spread->strides[0] + sequence * spread->strides[1];
}

FUNCTION T spread_at(GLOBAL const T *row, const um_spread *spread, int64_t j)
{
    return row ? row[j * spread->strides[2]] : (T)spread->number;
}

FUNCTION walk walk_at(const um_gpu_layer *layer, int64_t index, GLOBAL const int64_t *offsets,
                      GLOBAL const int64_t *lengths, GLOBAL um_fault *fault)
{
    walk w;
    w.way = index >= layer->batch;
    int64_t sequence = index - w.way * layer->batch;
    w.first = offsets ? offsets[sequence] : sequence * layer->batch_stride;
    w.span = offsets ? offsets[sequence + 1] - w.first : layer->steps;
    int64_t limit = lengths ? lengths[sequence] : layer->limit;
    w.length = checked_length(LEAST(limit, w.span), 0, w.span, fault);
    w.in_width = BACKWARD ? layer->output : layer->gates;
    w.out_width = BACKWARD ? layer->gates : layer->output;
    w.start.layer = layer;
    w.start.width = layer->width;
    return w;
}

/* The elements that the threads of a walk share. */
#ifdef STEPWISE
#define FOR_EACH_ELEMENT(j, count) \
    for (int64_t j = GROUP(1) * THREADS + THREAD; j < (count); j += GROUPS(1) * THREADS)
#else
#define FOR_EACH_ELEMENT FOR_EACH_IN_GROUP
#endif

FUNCTION cell cell_at(const walk *w, int64_t step)
{
    cell c = w->start;
    const um_gpu_layer *layer = c.layer;
    int64_t row = w->first + step * layer->step_stride;
    c.in += row * layer->directions * w->in_width;
    c.out += row * layer->directions * w->out_width;
    c.notes = MOVED(c.notes, row * layer->saved);
    c.factors = MOVED(c.factors, row * layer->factor);
    c.memories = MOVED(c.memories, row * layer->memory);
    return c;
}

FUNCTION void expect_product(walk *w, const um_step_matrix *matrix)
{
    w->start.slices = (int)matrix->slices;
    w->start.pitch = (int)matrix->pitch;
}

FUNCTION void begin(const walk *w)
{
    const cell *c = &w->start;
    const um_gpu_layer *layer = c->layer;
    FOR_EACH_ELEMENT (j, layer->operand_room) {
        bool is_state = !BACKWARD && j < layer->output;
        c->operand[j] = is_state ? spread_at(w->first_hidden, &layer->hidden, j) : 0;
    }
    FOR_EACH_ELEMENT (j, layer->memory)
        c->state[j] = spread_at(w->first_memory, &layer->first_memory, j);
}

/* The gradient of the hidden state once `done` steps have been undone. */
FUNCTION T hidden_gradient(const walk *w, int64_t done, int64_t j)
{
    return done ? handed_back(&w->start, j)
                : spread_at(w->first_hidden, &w->start.layer->hidden, j);
}

FUNCTION void take_stage(const walk *w, int64_t done, int stage)
{
    const um_gpu_layer *layer = w->start.layer;
    bool from_end = (layer->reverse != w->way) != BACKWARD;
    cell c = cell_at(w, from_end ? w->length - 1 - done : done);
    FOR_EACH_ELEMENT (j, MOST(layer->width, layer->output)) {
        if (BACKWARD)
            stage_back(&c, stage, j, !stage && j < layer->output ? hidden_gradient(w, done, j) : 0);
        else
            stage_forward(&c, stage, j);
    }
}

FUNCTION void clear(GLOBAL T *row, int64_t width)
{
    FOR_EACH_ELEMENT (j, row ? width : 0)
        row[j] = 0;
}

/* The notes of a skipped step are cleared too, since the weights' gradients sum over all rows. */
FUNCTION void finish(const walk *w)
{
    const um_gpu_layer *layer = w->start.layer;
    FOR_EACH_ELEMENT (j, w->last_hidden ? layer->output : 0)
        w->last_hidden[j] = BACKWARD ? hidden_gradient(w, w->length, j) : w->start.operand[j];
    FOR_EACH_ELEMENT (j, w->last_memory ? layer->memory : 0)
        w->last_memory[j] = w->start.state[j];
    for (int64_t step = w->length; step < w->span; step++) {
        cell c = cell_at(w, step);
        clear(c.out, w->out_width);
        clear(BACKWARD ? c.factors : c.notes, BACKWARD ? layer->factor : layer->saved);
    }
}

#ifdef STEPWISE
/* `rows` has each walk's operand and state. Step -1 begins, and `step_count` finishes. */
FUNCTION void advance(PASS_PARAMETERS, GLOBAL T *rows, GLOBAL const T *products, int64_t step,
                      int stage, int64_t step_count)
{
    um_step_matrix matrix = stage ? layer.matrices[1] : layer.matrices[0];
    FOR_EACH_GROUP (index, layer.directions * layer.batch) {
        START_WALK(w, index);
        w.start.operand = rows + index * (layer.operand_room + layer.state_room);
        w.start.state = w.start.operand + layer.operand_room;
        w.start.product = MOVED(products, index * matrix.columns);
        expect_product(&w, &matrix);
        if (step < 0)
            begin(&w);
        else if (step == step_count)
            finish(&w);
        else if (step < w.length)
            take_stage(&w, step, stage);
    }
}
#else
/* sum += factor * x. */
FUNCTION void add_multiple(pack *sum, T factor, pack x)
{
    FOR_PACK (i)
        sum->at[i] = fma(factor, x.at[i], sum->at[i]);
}

/* Neighbouring threads read neighbouring packs of a row. The matrix stays in the group's L1 cache
 * from step to step, and many loads are in flight at once, since nothing else hides their wait. */
FUNCTION void multiply(SHARED T *partial_sums, SHARED const T *operand, GLOBAL const T *matrix,
                       int depth, int pitch, int slices)
{
    enum { AHEAD = 10 };
    int across = pitch / PACK, share = (depth + slices - 1) / slices;
    for (int task = THREAD; task < slices * across; task += THREADS) {
        int slice = task / across, k = slice * share, end = LEAST(k + share, depth);
        GLOBAL const pack *column = (GLOBAL const pack *)matrix + (task - slice * across);
        pack sum = pack_of(0);
        for (; k + AHEAD <= end; k += AHEAD) {
            pack ahead[AHEAD];
            UNROLL
            for (int i = 0; i < AHEAD; i++)
                ahead[i] = column[(k + i) * across];
            UNROLL
            for (int i = 0; i < AHEAD; i++)
                add_multiple(&sum, operand[k + i], ahead[i]);
        }
        for (; k < end; k++)
            add_multiple(&sum, operand[k], column[k * across]);
        ((SHARED pack *)partial_sums)[task] = sum;
    }
}

FUNCTION void take_walks(PASS_PARAMETERS, GLOBAL const T *first_matrix,
                         GLOBAL const T *second_matrix, SHARED T *room)
{
    SHARED T *partial_sums = room + layer.operand_room + layer.state_room;
    int64_t index = GROUP(0);
    START_WALK(w, index);
    w.start.operand = room;
    w.start.state = room + layer.operand_room;
    w.start.product = partial_sums;
    begin(&w);

    /* Going back, one more product follows the last stage. */
    int twice = (int)layer.stages - 1;
    int64_t stages = w.length << twice;
    for (int64_t i = 0; i < stages + BACKWARD; i++) {
        int stage = (int)i & twice;
        um_step_matrix m = stage ? layer.matrices[1] : layer.matrices[0];
        BARRIER();
        multiply(partial_sums, room,
                 (stage ? second_matrix : first_matrix) + w.way * m.depth * m.pitch, (int)m.depth,
                 (int)m.pitch, (int)m.slices);
        BARRIER();
        expect_product(&w, &m);
        if (i < stages)
            take_stage(&w, i >> twice, stage);
    }
    finish(&w);
}
#endif

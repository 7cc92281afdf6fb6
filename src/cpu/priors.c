/* Priors and anchors: each kernel lays out the boxes of one cell, which are then repeated. */
#include <math.h>

#include "cpu/cpu.h"
#include "ops/detection.h"

typedef struct {
    double x, y;
} pair;

typedef struct {
    pair step, first_centre;
    pair unit;       /* of the results, in pixels */
    double *corners; /* of a cell's boxes, from its centre */
    int64_t count;
} tiling;

static void add_box(tiling *t, pair centre, double width, double height)
{
    double *box = t->corners + 4 * t->count++;
    box[0] = centre.x - width / 2;
    box[1] = centre.y - height / 2;
    box[2] = centre.x + width / 2;
    box[3] = centre.y + height / 2;
}

static void add_shaped(tiling *t, pair centre, double size, double ratio)
{
    add_box(t, centre, size * sqrt(ratio), size / sqrt(ratio));
}

static double *room_for_cell(const um_call *call)
{
    return um_scratch(4 * call->meta->shape.dims[2], UM_FLOAT64);
}

static tiling over_image(const um_call *call)
{
    const int64_t *cells = call->in[0]->shape.dims, *pixels = call->in[2]->shape.dims;
    pair unit = {(double)pixels[3], (double)pixels[2]};
    pair step = {call->attr[PRIOR_STEP_X].real, call->attr[PRIOR_STEP_Y].real};
    if (step.x == 0 || step.y == 0)
        step = (pair){unit.x / (double)cells[3], unit.y / (double)cells[2]};
    double offset = call->attr[PRIOR_OFFSET].real;
    return (tiling){step, {offset * step.x, offset * step.y}, unit, room_for_cell(call), 0};
}

/* Boxes are cut to the image where they reach out of it; with `clips`, also where they lie out. */
static bool repeat(const um_call *call, const tiling *t, bool trims, bool clips)
{
    um_tensor *boxes = um_working_output(call->out[0], UM_FLOAT64);
    if (!boxes)
        return false;
    double *to = um_data(boxes);
    for (int64_t row = 0; row < boxes->shape.dims[0]; row++) {
        for (int64_t column = 0; column < boxes->shape.dims[1]; column++) {
            pair centre = {t->first_centre.x + (double)column * t->step.x,
                           t->first_centre.y + (double)row * t->step.y};
            for (int64_t i = 0; i < 4 * t->count; i++) {
                double value = i % 2 ? (centre.y + t->corners[i]) / t->unit.y
                                     : (centre.x + t->corners[i]) / t->unit.x;
                bool is_start = i % 4 < 2;
                if (value < 0 && (clips || (trims && is_start)))
                    value = 0;
                *to++ = value > 1 && (clips || (trims && !is_start)) ? 1 : value;
            }
        }
    }
    um_cpu_assign(call->out[1], call->in[1]);
    return um_finish_output(call->out[0], boxes);
}

static bool prior_box(const um_call *call)
{
    const um_tensor *least = call->in[3], *most = call->in[4];
    um_ratios ratios = um_distinct_ratios(call->in[5], call->attr[PRIOR_FLIP].integer);
    int before_larger = call->attr[PRIOR_SQUARES_FIRST].integer ? 0 : ratios.count - 1;
    tiling t = over_image(call);
    for (int64_t i = 0; t.corners && i < least->numel; i++) {
        double size = um_real_at(least, i);
        for (int k = 0; k < ratios.count; k++) {
            add_shaped(&t, (pair){0}, size, ratios.at[k]);
            if (k == before_larger && most->numel)
                add_shaped(&t, (pair){0}, sqrt(size * um_real_at(most, i)), 1);
        }
    }
    return t.corners && repeat(call, &t, false, call->attr[PRIOR_CLIP].integer);
}

static bool density_prior_box(const um_call *call)
{
    const um_tensor *sizes = call->in[3], *ratios = call->in[4];
    tiling t = over_image(call);
    double side = trunc((t.step.x + t.step.y) / 2);
    for (int64_t i = 0; t.corners && i < sizes->numel; i++) {
        int density = (int)call->attr[PRIOR_DENSITIES].ints.at[i];
        double gap = trunc(side / density), first = (gap - side) / 2;
        for (int64_t k = 0; k < ratios->numel; k++)
            for (int row = 0; row < density; row++)
                for (int column = 0; column < density; column++)
                    add_shaped(&t, (pair){first + column * gap, first + row * gap},
                               um_real_at(sizes, i), um_real_at(ratios, k));
    }
    return t.corners && repeat(call, &t, true, call->attr[PRIOR_CLIP].integer);
}

static bool anchor_generator(const um_call *call)
{
    const um_tensor *sizes = call->in[2], *ratios = call->in[3];
    pair step = {call->attr[PRIOR_STEP_X].real, call->attr[PRIOR_STEP_Y].real};
    double offset = call->attr[PRIOR_OFFSET].real;
    tiling t = {
        step, {offset * (step.x - 1), offset * (step.y - 1)}, {1, 1}, room_for_cell(call), 0};
    for (int64_t k = 0; t.corners && k < ratios->numel; k++) {
        float ratio = (float)um_real_at(ratios, k);
        float width = roundf(sqrtf((float)(step.x * step.y) / ratio));
        float height = roundf(width * ratio);
        for (int64_t i = 0; i < sizes->numel; i++)
            add_box(&t, (pair){0}, um_real_at(sizes, i) / step.x * width - 1,
                    um_real_at(sizes, i) / step.y * height - 1);
    }
    return t.corners && repeat(call, &t, false, false);
}

const um_cpu_entry um_cpu_priors[] = {{"prior_box", prior_box},
                                      {"density_prior_box", density_prior_box},
                                      {"anchor_generator", anchor_generator},
                                      {0}};

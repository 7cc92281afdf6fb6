/* Convolution as a matrix product whose left operand is never made: its element [i][k] lies in the
 * image at the sum of two places. Pixels by taps, times the weight, give the result. Taps by
 * pixels, times the result's gradient, give the weight's. */
#include "gpu/kernels/images.h"
#include "gpu/kernels/tiles.h"

/* Coordinates wrap around, so those before the image are too large as well. */
typedef struct {
    int64_t image, own;
    uint32_t at[UM_AXES];
} place;

enum { DEPTH_PLACES = 8 * UM_TILE_DEPTH }; /* that are worked out at a time */

struct operands {
    GLOBAL const S *pixels, *right, *bias;
    GLOBAL S *out;
    GLOBAL T *partial;
    um_image image;
    um_walk rows, depth;
    um_product_size size;
    SHARED place *row_places, *depth_places;
};

FUNCTION uint32_t take_step(place *p, int64_t *index, um_digit digit)
{
    int64_t steps = peel(index, digit.radix);
    p->image += steps * digit.image;
    p->own += steps * digit.own;
    return (uint32_t)(steps * digit.reach);
}

FUNCTION place place_of(const um_walk *walk, int64_t index, int64_t group, int64_t image_group)
{
    place p = {walk->image + group * image_group, walk->own + group * walk->group};
    if (walk->extra_is_first)
        take_step(&p, &index, walk->extra);
    UNROLL
    for (int axis = 0; axis < UM_AXES; axis++)
        p.at[axis] = (uint32_t)walk->at[axis] + take_step(&p, &index, walk->axes[axis]);
    if (!walk->extra_is_first)
        take_step(&p, &index, walk->extra);
    return p;
}

FUNCTION void prepare(const operands *o, const tile *t, int64_t from)
{
    if (from == t->first)
        FOR_EACH_IN_GROUP (i, t->rows)
            o->row_places[i] = place_of(&o->rows, t->row + i, t->item, o->image.group);
    if ((from - t->first) % DEPTH_PLACES == 0)
        FOR_EACH_IN_GROUP (k, LEAST(t->end - from, DEPTH_PLACES))
            o->depth_places[k] = place_of(&o->depth, from + k, t->item, 0);
}

FUNCTION SHARED const place *depth_place(const operands *o, const tile *t, int64_t from, int k)
{
    return o->depth_places + (uint32_t)(from - t->first) % DEPTH_PLACES + k;
}

FUNCTION T left_element(const operands *o, const tile *t, int i, int64_t from, int k)
{
    place row = o->row_places[i], depth = *depth_place(o, t, from, k);
    bool is_inside = true;
    UNROLL
    for (int axis = 0; axis < UM_AXES; axis++)
        is_inside &= row.at[axis] + depth.at[axis] < (uint32_t)o->image.size[axis];
    return is_inside ? get(o->pixels[row.image + depth.image]) : 0;
}

FUNCTION T right_element(const operands *o, const tile *t, int j, int64_t from, int k)
{
    return get(o->right[depth_place(o, t, from, k)->own + (t->column + j) * o->depth.filter]);
}

FUNCTION void store_sum(const operands *o, const tile *t, int i, int j, T sum)
{
    int64_t at = o->row_places[i].own + (t->column + j) * o->rows.filter;
    if (o->bias && t->part == 0)
        sum += get(o->bias[t->item * o->size.columns + t->column + j]);
    if (o->size.parts > 1)
        o->partial[t->part * o->size.items * o->size.rows * o->size.columns + at] = sum;
    else
        o->out[at] = put(sum);
}

/* The product's items are the groups. `room` holds the places after the tiles. */
FUNCTION void tiles(GLOBAL S *out, GLOBAL T *partial, um_walk rows, GLOBAL const S *right,
                    um_walk depth, GLOBAL const S *pixels, um_image image, GLOBAL const S *bias,
                    um_product_size size, int64_t tasks, SHARED T *room)
{
    SHARED place *places = (SHARED place *)(room + TILE_ROOM);
    operands o = {pixels, right, bias, out,    partial,           image,
                  rows,   depth, size, places, places + TILE_ROWS};
    bool has_channels_last = rows.extra_is_first ? rows.extra.image == 1 : depth.extra.image == 1;
    FOR_EACH_GROUP (task, tasks) {
        tile t = tile_of(&size, task);
        multiply_tile(&o, &t, has_channels_last == (bool)depth.extra_is_first, depth.filter != 1,
                      room);
    }
}

/* Transposing through registers. */
#ifndef UM_CPU_LOOPS_TRANSPOSE_H
#define UM_CPU_LOOPS_TRANSPOSE_H

#include "cpu/loops/vector.h"

#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ivec){__VA_ARGS__})
#endif

/* Interleaving works within each 16 bytes, where every instruction set does it cheaply. */
#if LANES == 16
#define ZIP_LOW 0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29
#define ZIP_HIGH 2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31
#elif LANES == 8
#define ZIP_LOW 0, 8, 1, 9, 4, 12, 5, 13
#define ZIP_HIGH 2, 10, 3, 11, 6, 14, 7, 15
#elif LANES == 4 && VECTOR_BYTES == 32
#define ZIP_LOW 0, 4, 2, 6
#define ZIP_HIGH 1, 5, 3, 7
#elif LANES == 4
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7
#else
#define ZIP_LOW 0, 2
#define ZIP_HIGH 1, 3
#endif

enum { QUAD = 16 / sizeof(T) };

/* 16 bytes from each of the rows 0, QUAD, ... */
UM_INLINE vec load_quads(const T *in, int64_t stride)
{
#define TWO_QUADS(at) _mm256_loadu2_m128i((const void *)((at) + QUAD * stride), (const void *)(at))
#if VECTOR_BYTES == 64
    return (vec)_mm512_inserti64x4(_mm512_castsi256_si512(TWO_QUADS(in)),
                                   TWO_QUADS(in + stride * 2 * QUAD), 1);
#elif VECTOR_BYTES == 32
    return (vec)TWO_QUADS(in);
#else
    (void)stride;
    return load(in);
#endif
}

/* Each square of 16 bytes by QUAD rows, where it lies. */
UM_INLINE void transpose_quads(vec *rows)
{
    vec zipped[QUAD];
    UNROLL
    for (int round = 1; round < QUAD; round *= 2) {
        UNROLL
        for (int64_t i = 0; i < QUAD / 2; i++) {
            zipped[2 * i] = SHUFFLE(rows[i], rows[i + QUAD / 2], ZIP_LOW);
            zipped[2 * i + 1] = SHUFFLE(rows[i], rows[i + QUAD / 2], ZIP_HIGH);
        }
        UNROLL
        for (int i = 0; i < QUAD; i++)
            rows[i] = zipped[i];
    }
}

/* LANES rows of QUAD columns. */
UM_INLINE void transpose_strip(T *out, int64_t out_stride, const T *in, int64_t in_stride)
{
    vec rows[QUAD];
    UNROLL
    for (int64_t i = 0; i < QUAD; i++)
        rows[i] = load_quads(in + i * in_stride, in_stride);
    transpose_quads(rows);
    UNROLL
    for (int64_t i = 0; i < QUAD; i++)
        store(out + i * out_stride, rows[i]);
}

enum { FAR_ROWS = 256 }; /* with more, both sides are likely to lie beyond the cache */

/* The hardware cannot follow so many streams. Of the input, this step's share is some of the rows.
 */
UM_INLINE void fetch_next_strips(const T *to, int64_t out_stride, const T *rows, int64_t in_stride,
                                 int64_t column)
{
    const int64_t height = (int64_t)2 * LANES, share = height * QUAD / LINE;
    UNROLL
    for (int64_t k = 0; k < (int64_t)QUAD * height; k += LINE)
        __builtin_prefetch(to + k / height * out_stride + height + k % height, 1, 2);
    rows += (height + column % LINE / QUAD * share) * in_stride + column - column % LINE;
    UNROLL
    for (int64_t k = 0; k < share; k++)
        __builtin_prefetch(rows + k * in_stride, 0, 2);
}

/* Two strips at a time, so that a line of the output is finished before it can be evicted. The last
 * strip each way overlaps the one before. */
static void transpose(void *results, int64_t out_stride, const void *elements, int64_t in_stride,
                      int64_t rows, int64_t columns)
{
    T *out = results;
    const T *in = elements;
    if (rows < LANES || columns < QUAD) {
        for (int64_t j = 0; j < columns; j++)
            for (int64_t i = 0; i < rows; i++)
                memcpy(out + j * out_stride + i, in + i * in_stride + j, sizeof(T));
        return;
    }
    for (int64_t top = 0; top < rows; top += (int64_t)2 * LANES) {
        const int64_t i = um_least(top, rows - LANES), next = um_least(top + LANES, rows - LANES);
        for (int64_t left = 0; left < columns; left += QUAD) {
            const int64_t j = um_least(left, columns - QUAD);
            T *to = out + j * out_stride;
            if (rows > FAR_ROWS)
                fetch_next_strips(to + i, out_stride, in + i * in_stride, in_stride, left);
            transpose_strip(to + i, out_stride, in + i * in_stride + j, in_stride);
            if (next > i)
                transpose_strip(to + next, out_stride, in + next * in_stride + j, in_stride);
        }
    }
}

#endif

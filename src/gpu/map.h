/* Elementwise work in one launch, for any kernel's use. */
#ifndef UM_GPU_MAP_H
#define UM_GPU_MAP_H

#include "gpu/gpu.h"

/* `text` is a FORMULA of kernels/map.cl, and `work` is bool, int64, float32 or float64. */
typedef struct {
    const char *text;
    um_dtype work;
    bool divides, is_special; /* it calls checked_divisor; or a function of base/special.c */
} um_formula;

/* The first operand is the output, and the others broadcast to it from wherever they are. None is
 * complex. They are read as their dtypes are stored, and so may be the output itself. */
bool um_gpu_map(um_formula formula, um_tensor *const *operands, int count);

/* Every launch builds its defines, so this is no job for printf. Returns the new end. */
static inline char *um_append(char *end, const char *const *parts)
{
    while (*parts)
        end = stpcpy(end, *parts++);
    return end;
}
#define UM_APPEND(end, ...) um_append(end, (const char *[]){__VA_ARGS__, NULL})

/* Of a number below 100. */
#define UM_NUMERAL(n) ((char[]){(char)('0' + (n) / 10), (char)('0' + (n) % 10), '\0'} + ((n) < 10))

#endif

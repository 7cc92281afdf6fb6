/* Tensors, their lifetime, and ragged (LoD) batches. */
#ifndef UMIAK_TENSOR_H
#define UMIAK_TENSOR_H

#include "umiak/api.h"

enum { UM_MAX_RANK = 9 };

typedef enum {
    UM_BOOL,
    UM_UINT8,
    UM_INT8,
    UM_INT16,
    UM_INT32,
    UM_INT64,
    UM_FLOAT16,
    UM_BFLOAT16,
    UM_FLOAT32,
    UM_FLOAT64,
    UM_COMPLEX64,
    UM_COMPLEX128,
    UM_DTYPE_COUNT,
} um_dtype;

/* A borrowed list of integers: a shape, axes or offsets. */
typedef struct {
    const int64_t *at;
    int64_t count;
} um_ints;

#define UM_INTS(...) \
    ((um_ints){(const int64_t[]){__VA_ARGS__}, \
               sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})

/* The shape of a 0-d tensor; as axes, it means all of them. */
#define UM_NO_INTS ((um_ints){NULL, 0})

typedef struct um_tensor um_tensor;

/* "float32" and so on; NULL for a value outside the enum. */
UM_API const char *um_dtype_name(um_dtype dtype);
UM_API size_t um_dtype_size(um_dtype dtype);

/* Lifetime. Every function that returns a tensor, um_apply and um_retain aside, leaves it in the
 * thread's open frame. Closing a frame releases all that was made since it was opened. */
typedef size_t um_frame;
UM_API um_frame um_frame_open(void);
UM_API void um_frame_close(um_frame frame);

/* Keeps a tensor beyond its frame, until um_release. Both accept NULL; counts are atomic. */
UM_API um_tensor *um_retain(um_tensor *tensor);
UM_API void um_release(um_tensor *tensor);

/* A tensor holding a copy of row-major `data`. */
UM_API um_tensor *um_from_data(um_dtype dtype, um_ints shape, const void *data);

/* Plain numbers, for use as operands. Like Python's, they take the dtype of the tensor they meet,
 * unless they are of a higher kind (bool < integer < real < complex). */
UM_API um_tensor *um_boolean(bool value);
UM_API um_tensor *um_integer(int64_t value);
UM_API um_tensor *um_number(double value);
UM_API um_tensor *um_complex_number(double real, double imag);

/* Properties. `tensor` must not be NULL. A symbolic tensor's unknown dims and size are -1. */
UM_API um_dtype um_dtype_of(const um_tensor *tensor);
UM_API um_ints um_shape_of(const um_tensor *tensor);
UM_API um_ints um_strides_of(const um_tensor *tensor);
UM_API int64_t um_numel(const um_tensor *tensor);

/* Copies the elements out in row-major order. `bytes` must be their exact size. */
UM_API bool um_read(um_tensor *tensor, void *data, size_t bytes);

/* The value of a tensor with one element. */
UM_API bool um_item(um_tensor *tensor, double *value);

/* A view of `rows` cut into sequences. There is one list of lengths for each level, outermost
 * first; each sums to the count of the next, and the last to the number of rows. */
UM_API um_tensor *um_ragged(um_tensor *rows, const um_ints *lengths, int levels);

/* The same from offsets, which start at 0 and never decrease. No levels gives a plain view. */
UM_API um_tensor *um_ragged_from_offsets(um_tensor *rows, const um_ints *offsets, int levels);

/* How many levels a tensor's LoD has (0 for a dense tensor), and one level's offsets. */
UM_API int um_lod_levels(const um_tensor *tensor);
UM_API um_ints um_lod_offsets(const um_tensor *tensor, int level);

#endif

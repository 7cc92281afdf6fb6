/* A file is a magic string, a version, the header's size, the header and the elements. The header
 * is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), } */
#include "cli/npy.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "ops/ops.h"

static const char magic[] = "\x93NUMPY";
static const char *const codes[UM_DTYPE_COUNT] = {"b1", "u1", "i1", "i2", "i4", "i8",
                                                  "f2", "u2", "f4", "f8", "c8", "c16"};

typedef struct {
    um_dtype dtype;
    um_shape shape;
    bool is_column_major;
} header;

/* Takes `word` from the front, after any white space, if it is there. */
static bool skip(um_bytes *text, const char *word)
{
    while (text->size > 0 && isspace(*text->at))
        *text = (um_bytes){text->at + 1, text->size - 1};
    size_t size = strlen(word);
    if (size > text->size || memcmp(text->at, word, size) != 0)
        return false;
    *text = (um_bytes){text->at + size, text->size - size};
    return true;
}

static bool expect(um_bytes *text, const char *word)
{
    return skip(text, word) || um_invalid("its header lacks a %s", word);
}

static bool take_dtype(um_bytes *text, um_dtype *dtype)
{
    if (skip(text, "'<") || skip(text, "'|")) {
        for (int candidate = 0; candidate < UM_DTYPE_COUNT; candidate++) {
            um_bytes rest = *text;
            *dtype = (um_dtype)candidate;
            if (*dtype != UM_BFLOAT16 && skip(&rest, codes[candidate]) && skip(&rest, "'")) {
                *text = rest;
                return true;
            }
        }
    }
    return um_invalid("its dtype is not one of umiak's, or not little-endian");
}

static bool take_dim(um_bytes *text, um_shape *shape)
{
    int64_t dim = 0;
    size_t digits = 0;
    for (; digits < text->size && isdigit(text->at[digits]); digits++)
        if (__builtin_mul_overflow(dim, 10, &dim) ||
            __builtin_add_overflow(dim, text->at[digits] - '0', &dim))
            return um_invalid("a dim of its shape is too large");
    *text = (um_bytes){text->at + digits, text->size - digits};
    skip(text, "L"); /* Python 2 */
    return (digits > 0 || um_invalid("its shape is not a tuple of dims")) &&
           um_shape_insert(shape, shape->rank, dim);
}

static bool take_shape(um_bytes *text, um_shape *shape)
{
    um_shape given = {0};
    bool ok = expect(text, "(");
    while (ok && !skip(text, ")")) {
        ok = take_dim(text, &given);
        skip(text, ",");
    }
    return ok && um_shape_from(shape, um_dims(&given), false);
}

static bool read_header(um_bytes text, header *h)
{
    unsigned seen = 0;
    bool ok = expect(&text, "{");
    while (ok && !skip(&text, "}")) {
        if (skip(&text, "'descr'")) {
            seen |= 1;
            ok = expect(&text, ":") && take_dtype(&text, &h->dtype);
        } else if (skip(&text, "'shape'")) {
            seen |= 2;
            ok = expect(&text, ":") && take_shape(&text, &h->shape);
        } else {
            ok = expect(&text, "'fortran_order'") && expect(&text, ":") &&
                 ((h->is_column_major = skip(&text, "True")) || expect(&text, "False"));
        }
        skip(&text, ",");
    }
    return ok && (seen == 3 || um_invalid("its header lacks the dtype or the shape"));
}

static bool take_header(um_bytes *file, header *h)
{
    uint64_t version, size;
    um_bytes text;
    if (file->size == 0 || *file->at != (uint8_t)*magic || !skip(file, magic))
        return um_invalid("it is not a .npy file");
    if (!um_take_fixed(file, 2, "the version", &version))
        return false;
    if (version < 1 || version > 3)
        return um_invalid("umiak lacks the .npy version %d.%d", (uint8_t)version,
                          (int)(version >> 8));
    return um_take_fixed(file, version == 1 ? 2 : 4, "the header", &size) &&
           um_take(file, size, "the header", &text) && read_header(text, h);
}

static um_tensor *from_columns(const header *h, const void *data)
{
    um_shape reversed = h->shape;
    int64_t axes[UM_MAX_RANK];
    for (int axis = 0; axis < reversed.rank; axis++) {
        axes[axis] = reversed.rank - 1 - axis;
        reversed.dims[axis] = h->shape.dims[axes[axis]];
    }
    um_tensor *columns = um_from_data(h->dtype, um_dims(&reversed), data);
    return um_contiguous(um_transpose(columns, (um_ints){axes, reversed.rank}));
}

um_tensor *um_npy_read(um_bytes file)
{
    header h = {0};
    um_bytes data;
    if (!take_header(&file, &h) ||
        !um_take_array(&file, (uint64_t)um_span(&h.shape, 0, h.shape.rank), um_dtype_size(h.dtype),
                       "the elements", &data) ||
        (file.size > 0 && !um_invalid("it goes on after its elements, by %zu bytes", file.size)))
        return NULL;
    return h.is_column_major ? from_columns(&h, data.at)
                             : um_from_data(h.dtype, um_dims(&h.shape), data.at);
}

bool um_npy_write(um_tensor *tensor, um_writer *to)
{
    enum { BEFORE_HEADER = 10, ALIGNMENT = 64 };
    char text[6 * ALIGNMENT];
    size_t width = um_dtype_size(tensor->dtype);
    int size = sprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                       width > 1 ? '<' : '|', codes[tensor->dtype]);
    for (int axis = 0; axis < tensor->shape.rank; axis++)
        size += sprintf(text + size, "%" PRId64 ",", tensor->shape.dims[axis]);
    int padding = ALIGNMENT - 1 - (BEFORE_HEADER + size + 2) % ALIGNMENT;
    size += sprintf(text + size, ")}%*s\n", padding, "");
    um_put(to, magic, strlen(magic));
    um_put_fixed(to, 2, 1);
    um_put_fixed(to, 2, (uint64_t)size);
    um_put(to, text, (size_t)size);
    void *room = um_put_room(to, (size_t)tensor->numel * width);
    return !room || um_read(tensor, room, (size_t)tensor->numel * width);
}

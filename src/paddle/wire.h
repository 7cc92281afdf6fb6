/* Little-endian numbers and the wire format of protobuf 2, over memory. */
#ifndef UM_PADDLE_WIRE_H
#define UM_PADDLE_WIRE_H

#include "umiak/records.h"

typedef enum {
    UM_WIRE_VARINT = 0,
    UM_WIRE_FIXED64 = 1,
    UM_WIRE_BYTES = 2,
    UM_WIRE_FIXED32 = 5,
} um_wire_type;

typedef struct {
    int number;
    um_wire_type type;
    uint64_t value; /* a varint, or the bits of a fixed-width number */
    um_bytes bytes; /* the value as it is stored, less the length before a string or message */
} um_field;

/* Whether `count` items of `width` bytes fit in those that are left. `what` names them if not. */
bool um_check_left(size_t left, uint64_t count, size_t width, const char *what);

/* Each takes from the front of `from`. */
bool um_take(um_bytes *from, uint64_t size, const char *what, um_bytes *part);
bool um_take_array(um_bytes *from, uint64_t count, size_t width, const char *what, um_bytes *part);
bool um_take_fixed(um_bytes *from, size_t width, const char *what, uint64_t *value);
bool um_take_varint(um_bytes *from, uint64_t *value);
bool um_take_field(um_bytes *message, um_field *field);

/* Whether a field has the wire type that its number calls for. A repeated number may also be
 * packed; either way, its `bytes` are a run of bare values. */
bool um_check_field(const um_field *field, um_wire_type type, bool may_be_packed);

/* A writer without memory only counts. So the code that writes a message also measures it, for the
 * length that goes before it and for the memory that it needs. */
typedef struct {
    uint8_t *at;
    size_t size; /* written so far */
} um_writer;

/* Passes over bytes that the caller fills in, and returns them; NULL if it only counts. */
void *um_put_room(um_writer *to, size_t size);

void um_put(um_writer *to, const void *data, size_t size);
void um_put_fixed(um_writer *to, size_t width, uint64_t value);
void um_put_varint(um_writer *to, uint64_t value);
void um_put_tag(um_writer *to, int number, um_wire_type type);

/* A whole field of any integer type. */
void um_put_integer(um_writer *to, int number, int64_t value);

#endif

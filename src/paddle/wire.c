#include "paddle/wire.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are copied as they lie");

enum { MOST_FIELD_NUMBER = (1 << 29) - 1 };

bool um_check_left(size_t left, uint64_t count, size_t width, const char *what)
{
    uint64_t size;
    if (__builtin_mul_overflow(count, width, &size))
        size = UINT64_MAX;
    return size <= left ||
           um_invalid("it is cut short in %s, with %zu of %" PRIu64 " bytes", what, left, size);
}

bool um_take(um_bytes *from, uint64_t size, const char *what, um_bytes *part)
{
    if (!um_check_left(from->size, size, 1, what))
        return false;
    *part = (um_bytes){from->at, (size_t)size};
    if (size > 0)
        *from = (um_bytes){from->at + size, from->size - (size_t)size};
    return true;
}

bool um_take_array(um_bytes *from, uint64_t count, size_t width, const char *what, um_bytes *part)
{
    return um_check_left(from->size, count, width, what) &&
           um_take(from, count * width, what, part);
}

bool um_take_fixed(um_bytes *from, size_t width, const char *what, uint64_t *value)
{
    um_bytes part;
    *value = 0;
    return um_take(from, width, what, &part) && memcpy(value, part.at, width);
}

bool um_take_varint(um_bytes *from, uint64_t *value)
{
    *value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        uint64_t byte;
        if (!um_take_fixed(from, 1, "a number", &byte))
            return false;
        *value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return um_invalid("a number runs on for more than 10 bytes");
}

bool um_take_field(um_bytes *message, um_field *field)
{
    uint64_t tag;
    if (!um_take_varint(message, &tag))
        return false;
    if (tag >> 3 == 0 || tag >> 3 > MOST_FIELD_NUMBER)
        return um_invalid("a field cannot have the number %" PRIu64, tag >> 3);
    *field = (um_field){(int)(tag >> 3), (um_wire_type)(tag & 7), .bytes = *message};
    bool ok;
    switch (field->type) {
    case UM_WIRE_BYTES:
        return um_take_varint(message, &field->value) &&
               um_take(message, field->value, "a field", &field->bytes);
    case UM_WIRE_VARINT:
        ok = um_take_varint(message, &field->value);
        break;
    case UM_WIRE_FIXED32:
    case UM_WIRE_FIXED64:
        ok = um_take_fixed(message, field->type == UM_WIRE_FIXED32 ? 4 : 8, "a field",
                           &field->value);
        break;
    default:
        return um_invalid("field %d has the unknown wire type %d", field->number, (int)field->type);
    }
    field->bytes.size -= message->size;
    return ok;
}

bool um_check_field(const um_field *field, um_wire_type type, bool may_be_packed)
{
    return field->type == type || (may_be_packed && field->type == UM_WIRE_BYTES) ||
           um_invalid("field %d has the wire type %d, not %d", field->number, (int)field->type,
                      (int)type);
}

void *um_put_room(um_writer *to, size_t size)
{
    void *room = to->at ? to->at + to->size : NULL;
    to->size += size;
    return room;
}

void um_put(um_writer *to, const void *data, size_t size)
{
    void *room = um_put_room(to, size);
    if (room && size > 0)
        memcpy(room, data, size);
}

void um_put_fixed(um_writer *to, size_t width, uint64_t value)
{
    um_put(to, &value, width);
}

void um_put_varint(um_writer *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        um_put_fixed(to, 1, value | 0x80);
    um_put_fixed(to, 1, value);
}

void um_put_tag(um_writer *to, int number, um_wire_type type)
{
    um_put_varint(to, (uint64_t)number << 3 | type);
}

void um_put_integer(um_writer *to, int number, int64_t value)
{
    um_put_tag(to, number, UM_WIRE_VARINT);
    um_put_varint(to, (uint64_t)value);
}

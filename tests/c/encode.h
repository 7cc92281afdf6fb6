/* Encodes small ProgramDescs, with no code of the library's. */
#ifndef ENCODE_H
#define ENCODE_H

#include "check.h"

typedef struct {
    size_t size;
    uint8_t at[16384];
} message;

enum { DENSE = 7, SELECTED_ROWS = 8, ARRAY = 13 };
enum { PERSISTABLE = 3, CHECKS_FEED = 4 }; /* the fields of those flags */

static inline um_bytes bytes_of(const message *m)
{
    return (um_bytes){m->at, m->size};
}

static inline void put(message *m, const void *data, size_t size)
{
    if (size > sizeof m->at - m->size)
        abort();
    memcpy(m->at + m->size, data, size);
    m->size += size;
}

static inline void put_varint(message *m, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        put(m, &(uint8_t){(uint8_t)(value | 0x80)}, 1);
    put(m, &(uint8_t){(uint8_t)value}, 1);
}

static inline void put_integer(message *m, int field, int64_t value)
{
    put_varint(m, (uint64_t)field << 3);
    put_varint(m, (uint64_t)value);
}

static inline void put_bytes(message *m, int field, const void *data, size_t size)
{
    put_varint(m, (uint64_t)field << 3 | 2);
    put_varint(m, size);
    put(m, data, size);
}

static inline void put_message(message *m, int field, const message *inner)
{
    put_bytes(m, field, inner->at, inner->size);
}

static inline void put_double(message *m, int field, double value)
{
    put_varint(m, (uint64_t)field << 3 | 1);
    put(m, &value, sizeof value);
}

/* The items of "a,b,c", up to a space. */
static inline void put_names(message *m, int field, const char *names)
{
    for (names--; *names != ' ' && *names != '\0'; names += strcspn(names, ", ")) {
        names++;
        put_bytes(m, field, names, strcspn(names, ", "));
    }
}

/* `flag` is PERSISTABLE, CHECKS_FEED or 0. */
static inline void var(message *block, const char *name, int kind, um_dtype dtype, um_ints shape,
                       int flag)
{
    message tensor = {0}, lod = {0}, type = {0}, m = {0};
    put_integer(&tensor, 1, um_paddle_var_type(dtype));
    for (int axis = 0; axis < shape.count; axis++)
        put_integer(&tensor, 2, shape.at[axis]);
    put_message(&lod, 1, &tensor);
    put_integer(&type, 1, kind);
    put_message(&type, kind == ARRAY ? 4 : 3, &lod);
    put_bytes(&m, 1, name, strlen(name));
    put_message(&m, 2, &type);
    if (flag)
        put_integer(&m, flag, true);
    put_message(block, 3, &m);
}

/* A value is a letter for its type, then its text: i3, l3, f0.5, d0.5, b1, B2 (a block), sword,
 * I2,3 (a list), P2,3 (packed), S0.5 (a scalar), Tx,y (texts), vx (a variable) or Vx,y. */
static inline void put_value(message *m, const char *value)
{
    static const char letters[] = "ifsI.Tb.Bl.P.vVdS"; /* by AttrType */
    static const int fields[] = {3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20};
    char letter = *value, *text = (char *)value + 1;
    int type = (int)(strchr(letters, letter) - letters), field = fields[type];
    message inner = {0};
    put_integer(m, 2, type);
    if (strchr("sTvV", letter)) {
        put_names(m, field, text);
    } else if (letter == 'f') {
        put_varint(m, (uint64_t)field << 3 | 5);
        put(m, &(float){strtof(text, NULL)}, sizeof(float));
    } else if (letter == 'd') {
        put_double(m, field, strtod(text, NULL));
    } else if (letter == 'S') {
        put_integer(&inner, 1, 3);
        put_double(&inner, 4, strtod(text, NULL));
    }
    for (; strchr("iIbBlP", letter) && *text && *text != ' '; text += *text == ',') {
        int64_t number = strtoll(text, &text, 10);
        if (letter == 'P')
            put_varint(&inner, (uint64_t)number);
        else
            put_integer(m, field, number);
    }
    if (inner.size > 0)
        put_message(m, field, &inner);
}

/* Slots or attributes, from "name=value name=value". */
static inline void put_pairs(message *m, int field, const char *pairs)
{
    for (; *pairs; pairs += strcspn(pairs, " "), pairs += *pairs == ' ') {
        message pair = {0};
        size_t size = strcspn(pairs, "=");
        put_bytes(&pair, 1, pairs, size);
        if (field == 4)
            put_value(&pair, pairs + size + 1);
        else
            put_names(&pair, 2, pairs + size + 1);
        put_message(m, field, &pair);
    }
}

static inline void op(message *block, const char *type, const char *inputs, const char *outputs,
                      const char *attrs)
{
    message m = {0};
    put_pairs(&m, 1, inputs);
    put_pairs(&m, 2, outputs);
    put_bytes(&m, 3, type, strlen(type));
    put_pairs(&m, 4, attrs);
    put_message(block, 4, &m);
}

/* Each block lies inside the one before. */
static inline message program_of(const message *blocks, int count, int64_t version)
{
    message program = {0}, number = {0};
    put_integer(&number, 1, version);
    put_message(&program, 4, &number); /* first, so that no prefix is a whole program */
    for (int i = 0; i < count; i++) {
        message block = blocks[i];
        put_integer(&block, 1, i);
        put_integer(&block, 2, i - 1);
        put_message(&program, 1, &block);
    }
    return program;
}

static inline void put_record(message *file, um_tensor *tensor)
{
    size_t size = um_record_size(tensor);
    if (CHECK(size <= sizeof file->at - file->size &&
              um_record_write(tensor, file->at + file->size, size)))
        file->size += size;
}

#endif

/* Reads the notation of the table of PIR ops. */
#include <math.h>
#include <stdlib.h>

#include "paddle/pir.h"

static const um_pir_op *row_named(const char *name, size_t length)
{
    for (const um_pir_op *row = um_pir_ops; row->name; row++)
        if (row->name[0] == name[0] && strncmp(row->name, name, length) == 0 && !row->name[length])
            return row;
    return NULL;
}

const um_pir_op *um_pir_op_find(const char *name, bool *in_place)
{
    *in_place = false;
    if (strncmp(name, "1.", 2) != 0 || !name[2])
        return NULL;
    name += 2;
    size_t length = strlen(name);
    const um_pir_op *row = row_named(name, length);
    *in_place = !row && name[length - 1] == '_';
    return *in_place ? row_named(name, length - 1) : row;
}

/* Ends a text at a mark, and gives what followed it. */
static char *cut(char *text, char mark)
{
    char *at = text ? strchr(text, mark) : NULL;
    if (at)
        *at++ = 0;
    return at;
}

bool um_pir_take_word(const char **words, um_pir_word *word)
{
    const char *start = *words + strspn(*words, " ");
    size_t length = strcspn(start, " ");
    *words = start + length;
    *word = (um_pir_word){.name = word->text};
    char *text =
        memcpy(word->text, start, (size_t)um_least((int64_t)length, sizeof word->text - 1));

    char *slots = cut(text, '/');
    word->items_slot = cut(slots, '/');
    word->whole_slot = slots && *slots ? slots : NULL;
    word->usual = cut(text, '=');
    word->is_list = cut(text, '[') != NULL;
    word->tag = cut(text, ':');
    const char *target = cut(text, '>'), *over = cut(text, '@');
    word->target = !target ? text : *target ? target : NULL;
    word->name = *text ? text : NULL;
    word->over = over ? *over - '0' : -1;
    word->is_optional = cut(text, '?') != NULL;
    word->is_list |= cut(text, '*') || um_same_text(word->tag, "ints");
    word->is_unused = *text == '-';
    return length > 0;
}

/* Defaults have no point, so that no locale can change them: 0.5 is 5e-1. */
um_paddle_attr um_pir_usual(const um_pir_word *word, int64_t room[UM_PIR_MOST_DEFAULTS])
{
    const char *text = word->usual ? word->usual : "";
    if (um_same_text(word->tag, "str"))
        return (um_paddle_attr){word->target, UM_PADDLE_TEXT, .text = text};
    if (!word->is_list && word->tag[0] == 'f')
        return (um_paddle_attr){word->target, UM_PADDLE_REAL, .real = strtod(text, NULL)};
    int count = 0;
    room[0] = 0;
    for (char *end; *text && count < UM_PIR_MOST_DEFAULTS; text = end + (*end == ','))
        room[count++] = strtoll(text, &end, 10);
    return word->is_list ? (um_paddle_attr){word->target, UM_PADDLE_INTS, .ints = {room, count}}
                         : (um_paddle_attr){word->target, UM_PADDLE_INTEGER, .integer = room[0]};
}

static double number_in(const um_paddle_attr *attr)
{
    return attr->kind == UM_PADDLE_INTEGER ? (double)attr->integer
           : attr->kind == UM_PADDLE_REAL  ? attr->real
                                           : NAN;
}

bool um_pir_is_usual(const um_pir_word *word, const um_paddle_attr *attr)
{
    int64_t room[UM_PIR_MOST_DEFAULTS];
    um_paddle_attr usual = um_pir_usual(word, room);
    if (usual.kind == UM_PADDLE_TEXT)
        return attr->kind == UM_PADDLE_TEXT && um_same_text(attr->text, usual.text);
    if (usual.kind == UM_PADDLE_INTS)
        return attr->kind == UM_PADDLE_INTS && attr->ints.count == 0;
    return number_in(attr) == number_in(&usual);
}

const char *um_pir_element_type(um_dtype dtype)
{
    static const char *const names[UM_DTYPE_COUNT] = {
        "0.t_bool", "0.t_ui8",  "0.t_i8",  "0.t_i16", "0.t_i32", "0.t_i64",
        "0.t_f16",  "0.t_bf16", "0.t_f32", "0.t_f64", "0.t_c64", "0.t_c128",
    };
    return names[dtype];
}

#include "paddle/json.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

enum { MOST_EXPONENT = 100000 }; /* far beyond a double's, so clamping to it changes nothing */

/* Works on a terminated copy of the text, in which strings are decoded where they lie. */
typedef struct {
    char *start, *at, *end;
    UM_LIST(um_json) values;
} parser;

static bool refuse(const parser *p, const char *wanted)
{
    if (p->at >= p->end)
        return um_invalid("its JSON is cut short, and lacks %s", wanted);
    return um_invalid("its JSON should have %s at byte %td", wanted, p->at - p->start);
}

static bool take(parser *p, const char *word)
{
    size_t length = strlen(word);
    bool found = strncmp(p->at, word, length) == 0;
    p->at += found ? length : 0;
    return found;
}

static void skip_space(parser *p)
{
    while (*p->at == ' ' || *p->at == '\n' || *p->at == '\t' || *p->at == '\r')
        p->at++;
}

static bool take_mark(parser *p, char mark)
{
    skip_space(p);
    return *p->at == mark && p->at++;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* ---- Strings ---- */

static bool take_utf16(parser *p, uint32_t *unit)
{
    *unit = 0;
    if (!take(p, "\\u"))
        return refuse(p, "a known escape");
    for (int i = 0; i < 4; i++, p->at++) {
        int letter = (*p->at | 0x20) - 'a';
        if (!is_digit(*p->at) && (letter < 0 || letter > 5))
            return refuse(p, "a hexadecimal digit");
        *unit = *unit << 4 | (uint32_t)(is_digit(*p->at) ? *p->at - '0' : letter + 10);
    }
    return true;
}

static bool take_escape(parser *p, uint32_t *code)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = p->at[1] ? strchr(letters, p->at[1]) : NULL;
    if (letter) {
        *code = (uint32_t)meanings[letter - letters];
        p->at += 2;
        return true;
    }
    if (!take_utf16(p, code))
        return false;
    if (*code >> 11 != 0xD800 >> 11)
        return *code != 0 || refuse(p, "a character other than U+0000");
    uint32_t low;
    if (*code >= 0xDC00 || !take_utf16(p, &low) || low >> 10 != 0xDC00 >> 10)
        return refuse(p, "a whole surrogate pair");
    *code = 0x10000 + ((*code & 0x3FF) << 10 | (low & 0x3FF));
    return true;
}

static char *put_utf8(char *to, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(leads[more] | code >> 6 * more);
    while (more-- > 0)
        *to++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    return to;
}

static bool take_text(parser *p, const char **text)
{
    if (!take_mark(p, '"'))
        return refuse(p, "a string");
    char *to = p->at;
    *text = to;
    for (uint32_t code; *p->at != '"';) {
        if ((uint8_t)*p->at < ' ')
            return refuse(p, "the end of a string");
        if (*p->at != '\\')
            *to++ = *p->at++;
        else if (take_escape(p, &code))
            to = put_utf8(to, code);
        else
            return false;
    }
    p->at++;
    *to = 0;
    return true;
}

/* ---- Numbers ---- */

typedef struct {
    char text[UM_JSON_MOST_DIGITS + 16];
    int length;
} numeral;

static bool take_digits(parser *p, numeral *to)
{
    if (!is_digit(*p->at))
        return refuse(p, "a digit");
    while (is_digit(*p->at) && to->length < UM_JSON_MOST_DIGITS)
        to->text[to->length++] = *p->at++;
    to->text[to->length] = 0;
    return !is_digit(*p->at) ||
           um_invalid("its JSON has a number of more than %d digits", UM_JSON_MOST_DIGITS);
}

static bool take_exponent(parser *p, int *exponent)
{
    numeral digits;
    digits.length = 0;
    bool is_negative = !take(p, "+") && take(p, "-");
    if (!take_digits(p, &digits))
        return false;
    long long size = strtoll(digits.text, NULL, 10);
    *exponent += (is_negative ? -1 : 1) * (int)(size < MOST_EXPONENT ? size : MOST_EXPONENT);
    return true;
}

/* strtod is given the digits without their point, which is all that a locale could change. */
static bool take_number(parser *p, um_json *value)
{
    numeral digits;
    digits.text[0] = take(p, "-") ? '-' : '+';
    digits.length = 1;
    if (p->at[0] == '0' && is_digit(p->at[1]))
        return refuse(p, "a number without a leading zero");
    if (!take_digits(p, &digits))
        return false;
    int whole = digits.length;
    if (take(p, ".") && !take_digits(p, &digits))
        return false;
    int exponent = whole - digits.length;
    bool has_exponent = take(p, "e") || take(p, "E");
    if (has_exponent && !take_exponent(p, &exponent))
        return false;
    if (!has_exponent && exponent == 0) {
        errno = 0;
        value->kind = UM_JSON_INTEGER;
        value->integer = strtoll(digits.text, NULL, 10);
        if (errno != ERANGE)
            return true;
    }
    snprintf(digits.text + digits.length, sizeof digits.text - (size_t)digits.length, "e%d",
             exponent);
    value->kind = UM_JSON_REAL;
    value->real = strtod(digits.text, NULL);
    return isfinite(value->real) || um_invalid("its JSON has a number too large for a double");
}

/* ---- Values ---- */

static bool take_value(parser *p, const char *key, int depth);

static bool take_container(parser *p, um_json *value, int depth)
{
    bool is_object = *p->at++ == '{';
    char closer = is_object ? '}' : ']';
    value->kind = is_object ? UM_JSON_OBJECT : UM_JSON_ARRAY;
    if (depth == UM_JSON_MOST_DEPTH)
        return um_invalid("its JSON is nested more than %d deep", UM_JSON_MOST_DEPTH);
    if (take_mark(p, closer))
        return true;
    do {
        const char *key = NULL;
        if (is_object && !(take_text(p, &key) && (take_mark(p, ':') || refuse(p, "':'"))))
            return false;
        if (!take_value(p, key, depth + 1))
            return false;
        value->count++;
    } while (take_mark(p, ','));
    return take_mark(p, closer) || refuse(p, is_object ? "',' or '}'" : "',' or ']'");
}

static bool take_value(parser *p, const char *key, int depth)
{
    um_json value = {.key = key};
    int place = p->values.count;
    bool ok = UM_PUSH(p->values, value);
    if (!ok)
        return false;
    skip_space(p);
    if (*p->at == '{' || *p->at == '[') {
        ok = take_container(p, &value, depth);
    } else if (*p->at == '"') {
        value.kind = UM_JSON_TEXT;
        ok = take_text(p, &value.text);
    } else if (*p->at == '-' || is_digit(*p->at)) {
        ok = take_number(p, &value);
    } else if (!take(p, "null")) {
        value.kind = UM_JSON_BOOLEAN;
        value.integer = take(p, "true");
        ok = value.integer || take(p, "false") || refuse(p, "a value");
    }
    value.span = p->values.count - place;
    p->values.at[place] = value;
    return ok;
}

bool um_json_parse(um_bytes text, um_json_document *document)
{
    *document = (um_json_document){0};
    if (text.size > INT_MAX / 2)
        return um_invalid("its JSON is larger than 1 GiB");
    char *copy = document->strings = um_alloc_zeroed(text.size + 1, 1);
    if (!copy)
        return false;
    if (text.size > 0)
        memcpy(copy, text.at, text.size);
    parser p = {copy, copy, copy + text.size, {0}};
    bool ok = take_value(&p, NULL, 0);
    document->root = p.values.at;
    skip_space(&p);
    return ok && (p.at == p.end || um_invalid("its JSON has %td trailing bytes", p.end - p.at));
}

void um_json_free(um_json_document *document)
{
    um_free(document->root);
    um_free(document->strings);
}

const um_json *um_json_member(const um_json *object, const char *key)
{
    UM_EACH (member, um_json_is(object, UM_JSON_OBJECT) ? object : NULL)
        if (strcmp(member->key, key) == 0)
            return member;
    return NULL;
}

const um_json *um_json_item(const um_json *array, int index)
{
    UM_EACH (item, um_json_is(array, UM_JSON_ARRAY) ? array : NULL)
        if (index-- == 0)
            return item;
    return NULL;
}

const char *um_json_text(const um_json *value)
{
    return um_json_is(value, UM_JSON_TEXT) ? value->text : NULL;
}

/* ---- Writing ---- */

void um_json_put_text(um_writer *to, const char *text)
{
    um_put(to, "\"", 1);
    for (; *text; text++) {
        char escape[8];
        if ((uint8_t)*text < ' ' || *text == '"' || *text == '\\')
            um_put(to, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", (uint8_t)*text));
        else
            um_put(to, text, 1);
    }
    um_put(to, "\"", 1);
}

void um_json_put_real(um_writer *to, double value)
{
    char text[48];
    snprintf(text, sizeof text, "%.16e", value);
    const char *fraction = strrchr(text, 'e') - 16; /* after the locale's point */
    um_put(to, text, text[0] == '-' ? 2 : 1);
    um_put(to, ".", 1);
    um_put(to, fraction, strlen(fraction));
}

/* JSON over memory, whatever the C locale. The bytes are not trusted. */
#ifndef UM_PADDLE_JSON_H
#define UM_PADDLE_JSON_H

#include "paddle/wire.h"

/* Deeper nesting, and a longer number, are refused. So is a string that holds U+0000. */
enum { UM_JSON_MOST_DEPTH = 256, UM_JSON_MOST_DIGITS = 400 };

typedef enum {
    UM_JSON_NULL,
    UM_JSON_BOOLEAN,
    UM_JSON_INTEGER, /* written without a fraction or an exponent, and within int64 */
    UM_JSON_REAL,
    UM_JSON_TEXT,
    UM_JSON_ARRAY,
    UM_JSON_OBJECT,
} um_json_kind;

/* Values lie in the order of the text: a container is followed by all that it holds. */
typedef struct {
    um_json_kind kind;
    int count;       /* of items or members */
    int span;        /* itself and the values within it */
    const char *key; /* of a member */
    union {
        int64_t integer; /* also a boolean */
        double real;
        const char *text;
    };
} um_json;

typedef struct {
    um_json *root;
    char *strings;
} um_json_document;

/* um_json_free ends the document, whether or not this succeeded. */
bool um_json_parse(um_bytes text, um_json_document *document);
void um_json_free(um_json_document *document);

/* These take NULL, and give it for what is not there, so that look-ups can be chained. */
const um_json *um_json_member(const um_json *object, const char *key);
const um_json *um_json_item(const um_json *array, int index);
const char *um_json_text(const um_json *value);

static inline bool um_json_is(const um_json *value, um_json_kind kind)
{
    return value && value->kind == kind;
}

/* An item's successor in its container; for NULL, the first. */
static inline const um_json *um_json_next(const um_json *container, const um_json *item)
{
    const um_json *next = item ? item + item->span : container ? container + 1 : NULL;
    return next && next < container + container->span ? next : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name that it declares
#define UM_EACH(item, container) \
    for (const um_json *item##_in = (container), *item = um_json_next(item##_in, NULL); item; \
         item = um_json_next(item##_in, item))
// NOLINTEND(bugprone-macro-parentheses)

/* A string in quotes, and a finite number that reads back as the same double. */
void um_json_put_text(um_writer *to, const char *text);
void um_json_put_real(um_writer *to, double value);

#endif

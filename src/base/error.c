#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

enum { PIECE = 1024 };

/* A message starts in a fixed buffer, so that running out of memory can still be reported. */
static _Thread_local struct {
    um_status status;
    size_t length, far_capacity;
    char near[PIECE], *far;
} last;

/* Frees `far` as its thread ends. */
static pthread_key_t far_key;
static bool has_far_key;

__attribute__((constructor)) static void make_far_key(void)
{
    has_far_key = pthread_key_create(&far_key, free) == 0;
}

static char *message(void)
{
    return last.far ? last.far : last.near;
}

/* Whether the message can grow by `extra`. It calls malloc itself, since um_alloc sets errors. */
static bool make_room(size_t extra)
{
    size_t needed = last.length + extra + 1;
    if (needed <= (last.far ? last.far_capacity : sizeof last.near))
        return true;
    char *far = has_far_key ? malloc(2 * needed) : NULL;
    if (!far || pthread_setspecific(far_key, memcpy(far, message(), last.length + 1)) != 0) {
        free(far);
        return false;
    }
    free(last.far);
    last.far = far;
    last.far_capacity = 2 * needed;
    return true;
}

static void insert(size_t place, const char *text)
{
    size_t size = strlen(text);
    if (!make_room(size))
        return;
    char *gap = message() + place;
    memmove(gap + size, gap, last.length - place + 1);
    memcpy(gap, text, size); /* NOLINT(bugprone-not-null-terminated-result): it was moved */
    last.length += size;
}

um_status um_error_status(void)
{
    return last.status;
}

const char *um_error_message(void)
{
    return message();
}

void um_error_clear(void)
{
    if (last.far) {
        pthread_setspecific(far_key, NULL);
        free(last.far);
        last.far = NULL;
    }
    last.status = UM_OK;
    last.length = 0;
    last.near[0] = '\0';
}

const char *um_status_name(um_status status)
{
    static const char *const names[] = {
        "OK",       "InvalidArgument",    "InvalidType",       "OutOfRange",
        "NotFound", "PreconditionNotMet", "ResourceExhausted", "Unimplemented",
    };
    return (unsigned)status < UM_COUNT(names) ? names[status] : "Unknown";
}

void um_error_set(um_status status, const char *format, ...)
{
    um_error_clear();
    va_list args;
    va_start(args, format);
    vsnprintf(last.near, sizeof last.near, format, args);
    va_end(args);
    last.status = status;
    last.length = strlen(last.near);
}

void um_error_append(const char *format, ...)
{
    char piece[PIECE];
    va_list args;
    va_start(args, format);
    vsnprintf(piece, sizeof piece, format, args);
    va_end(args);
    insert(last.length, piece);
}

void um_error_prefix(const char *context)
{
    size_t length = strlen(context);
    if (strncmp(message(), context, length) == 0 && message()[length] == ':')
        return;
    if (make_room(length + strlen(": "))) {
        insert(0, ": ");
        insert(0, context);
    }
}

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"

/* A fixed buffer, so that running out of memory can still be reported. */
static _Thread_local struct {
    um_status status;
    char message[1024];
} last;

um_status um_error_status(void)
{
    return last.status;
}

const char *um_error_message(void)
{
    return last.message;
}

void um_error_clear(void)
{
    last.status = UM_OK;
    last.message[0] = '\0';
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
    va_list args;
    va_start(args, format);
    last.status = status;
    vsnprintf(last.message, sizeof last.message, format, args);
    va_end(args);
}

void um_error_append(const char *format, ...)
{
    size_t used = strlen(last.message);
    va_list args;
    va_start(args, format);
    vsnprintf(last.message + used, sizeof last.message - used, format, args);
    va_end(args);
}

void um_error_prefix(const char *context)
{
    size_t length = strlen(context);
    if (strncmp(last.message, context, length) == 0 && last.message[length] == ':')
        return;
    char cause[sizeof last.message];
    memcpy(cause, last.message, sizeof cause);
    um_error_set(last.status, "%s: %s", context, cause);
}

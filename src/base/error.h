/* Setting the thread's error. */
#ifndef UM_BASE_ERROR_H
#define UM_BASE_ERROR_H

#include "umiak/error.h"

#define UM_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))

void um_error_set(um_status status, const char *format, ...) UM_PRINTF(2) __attribute__((cold));

/* Puts "context: " before the message, unless it starts so already. */
void um_error_prefix(const char *context);
void um_error_append(const char *format, ...) UM_PRINTF(1);

/* Each sets the error and is false, for `return um_invalid(...)`. */
#define um_fail(status, ...) (um_error_set(status, __VA_ARGS__), false)
#define um_invalid(...) um_fail(UM_INVALID_ARGUMENT, __VA_ARGS__)

/* Whether an operand is there. If not, the error that lost it is kept. */
static inline bool um_present(const void *operand)
{
    if (!operand && um_error_status() == UM_OK)
        um_error_set(UM_INVALID_ARGUMENT, "an operand is NULL");
    return operand != NULL;
}

/* Whether a caller's list can be read or filled. An empty one may be NULL. */
static inline bool um_list_present(const void *items, int64_t count)
{
    return count < 0 ? um_invalid("a list cannot have %lld items", (long long)count)
                     : count == 0 || um_present(items);
}

#endif

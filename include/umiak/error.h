/* Errors. Nothing in umiak aborts, exits or prints: a failed call returns NULL or false and sets
 * the calling thread's error. A NULL operand makes the next call fail and keeps that error, so a
 * whole expression is checked once, at its end. */
#ifndef UMIAK_ERROR_H
#define UMIAK_ERROR_H

#include "umiak/api.h"

typedef enum {
    UM_OK,
    UM_INVALID_ARGUMENT,
    UM_INVALID_TYPE,
    UM_OUT_OF_RANGE,
    UM_NOT_FOUND,
    UM_PRECONDITION_NOT_MET,
    UM_RESOURCE_EXHAUSTED,
    UM_UNIMPLEMENTED,
} um_status;

/* The category of this thread's last error, or UM_OK. */
UM_API um_status um_error_status(void);

/* The last error as "op: cause", with the offending values. Valid until the next failure. */
UM_API const char *um_error_message(void);

UM_API void um_error_clear(void);

/* A category's name, such as "InvalidArgument". */
UM_API const char *um_status_name(um_status status);

#endif

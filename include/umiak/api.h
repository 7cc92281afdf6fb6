/* Linkage of the public declarations. */
#ifndef UMIAK_API_H
#define UMIAK_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define UM_API extern "C" __attribute__((visibility("default")))
#else
#define UM_API __attribute__((visibility("default")))
#endif

#endif

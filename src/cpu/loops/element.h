/* The element type T of this compilation. */
#ifndef UM_CPU_LOOPS_ELEMENT_H
#define UM_CPU_LOOPS_ELEMENT_H

#include <string.h>
#include <tgmath.h>

#include "base/special.h"
#include "cpu/loops.h"

#if defined(UM_ELEMENT_bool)
typedef bool T;
#define ELEMENT_DTYPE UM_BOOL
#elif defined(UM_ELEMENT_int32)
typedef int32_t T;
#define ELEMENT_DTYPE UM_INT32
#define IS_INTEGER 1
#elif defined(UM_ELEMENT_int64)
typedef int64_t T;
#define ELEMENT_DTYPE UM_INT64
#define IS_INTEGER 1
#define IS_WIDE 1
#elif defined(UM_ELEMENT_float32)
typedef float T;
#define ELEMENT_DTYPE UM_FLOAT32
#define IS_REAL 1
#define IS_WIDE 1
#elif defined(UM_ELEMENT_float64)
typedef double T;
#define ELEMENT_DTYPE UM_FLOAT64
#define IS_REAL 1
#define IS_WIDE 1
#elif defined(UM_ELEMENT_complex128)
typedef double _Complex T;
#define ELEMENT_DTYPE UM_COMPLEX128
#define IS_COMPLEX 1
#define IS_WIDE 1
#endif

#include "ops/scalars.h"

#endif

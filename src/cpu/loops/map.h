/* A loop for each row of the elementwise table that T takes. The compiler vectorises them. */
#ifndef UM_CPU_LOOPS_MAP_H
#define UM_CPU_LOOPS_MAP_H

#include "cpu/loops/element.h"

#define RESULT_SAME T
#define RESULT_FLOATING T
#define RESULT_MAGNITUDE T
#define RESULT_DIVIDES T
#define RESULT_SELECTS T
#define RESULT_LOGICAL T
#define RESULT_COMPARES uint8_t

#define DEFINE_MAP(name, arity, rule, dtypes, expression, ...) \
    IF_##dtypes(static void map_##name(void *out, const void *const *in, int64_t count) { \
        const T *as = in[0], *bs = in[(arity) > 1], *cs = in[(arity) - 1]; \
        UM_NO_OVERLAP \
        for (int64_t i = 0; i < count; i++) { \
            T a = as[i], b = bs[i], c = cs[i]; \
            (void)a, (void)b, (void)c; \
            ((RESULT_##rule *)out)[i] = (RESULT_##rule)(expression); \
        } \
    })

#define MAP_ENTRY(name, arity, rule, dtypes, ...) IF_##dtypes([UM_ROW_##name] = map_##name, )

UM_ELEMENTWISE_ROWS(DEFINE_MAP)

#endif

/* The text that a driver compiles for one variant of a kernel. */
#ifndef UM_GPU_SOURCE_H
#define UM_GPU_SOURCE_H

#include "gpu/gpu.h"

typedef struct {
    const char *name, *text; /* the name is as in an #include */
} um_kernel_file;

/* The build writes this list, which ends with an empty item. */
extern const um_kernel_file um_kernel_files[];

typedef struct {
    const char *function, *defines;
    const um_arg *args;
    int count;
} um_variant;

enum { UM_LONGEST_ENTRY = 128 };

/* "umiak_file_function", which is what a profiler shows. */
const char *um_entry_name(char *text, const um_variant *variant);

/* The prelude, the defines, the function's file with all that it includes, and an entry that hands
 * the arguments to the function. The caller frees it. */
char *um_kernel_source(const char *prelude, const um_variant *variant);

#endif

/* Opening a vendor's library at run time. Its header here lists functions as F(result, name,
 * (parameters)) and constants as F(name, value), which a test holds against the vendor's own. */
#ifndef UM_GPU_LIBRARY_H
#define UM_GPU_LIBRARY_H

#include <stdbool.h>

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of declarations
#define UM_FUNCTION_MEMBER(result, name, parameters) result(*name) parameters;
#define UM_FUNCTION_NAME(result, name, parameters) #name,
#define UM_ENUMERATOR(name, value) name = value,
// NOLINTEND(bugprone-macro-parentheses)

/* Opens the first of `files` that it can, and fills a struct of UM_FUNCTION_MEMBERs. Both lists end
 * in NULL. A variable after the first file's stem, such as UMIAK_NVRTC, names another in their
 * place. */
bool um_open_library(const char *const *files, const char *const *names, void *functions);

/* The same, for lib<stem>.so.<newest> or else .<oldest>, in NVIDIA's wheels and toolkit too. */
bool um_open_nvidia_library(const char *stem, int newest, int oldest, const char *const *names,
                            void *functions);

/* Loads a file from the folder of the library that has this function, if it is there. */
void um_preload_beside(void (*function)(void), const char *file);

#endif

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
 * in NULL. */
bool um_open_library(const char *const *files, const char *const *names, void *functions);

#endif

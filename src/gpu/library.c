#include "gpu/library.h"

#include <dlfcn.h>
#include <string.h>

#include "base/error.h"

bool um_open_library(const char *const *files, const char *const *names, void *functions)
{
    void *library = NULL;
    for (const char *const *file = files; !library && *file; file++)
        library = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return um_fail(UM_PRECONDITION_NOT_MET, "%s cannot be opened", *files);
    for (char *member = functions; *names; names++, member += sizeof(void *)) {
        void *address = dlsym(library, *names);
        if (!address)
            return um_fail(UM_PRECONDITION_NOT_MET, "%s is too old: it lacks %s", *files, *names);
        memcpy(member, (const void *)&address, sizeof address);
    }
    return true;
}

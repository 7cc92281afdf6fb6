#include "gpu/library.h"

#include <ctype.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/common.h"
#include "base/error.h"
#include "base/memory.h"
#include "umiak/device.h"

enum { LONGEST_STEM = 32 };

static char *package_path;
static pthread_mutex_t package_lock = PTHREAD_MUTEX_INITIALIZER;

bool um_set_package_path(const char *folders)
{
    char *copy = um_present(folders) ? um_copy_string(folders) : NULL;
    if (!copy)
        return false;
    pthread_mutex_lock(&package_lock);
    um_free(package_path);
    package_path = copy;
    pthread_mutex_unlock(&package_lock);
    return true;
}

UM_PRINTF(1) static void *try_path(const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return length < sizeof path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
}

/* CUDA 13's wheels share a folder. Older ones, cuDNN's and NCCL's have one each. */
static void *try_wheels(const char *file)
{
    static const char *const folders[] = {"cu13", "cuda_nvrtc", "cublas", "cudnn", "nccl"};
    void *library = NULL;
    pthread_mutex_lock(&package_lock);
    for (const char *root = package_path; !library && root && *root;) {
        int length = (int)strcspn(root, ":");
        for (int i = 0; !library && length > 0 && i < UM_COUNT(folders); i++)
            library = try_path("%.*s/nvidia/%s/lib/%s", length, root, folders[i], file);
        root += length + (root[length] != '\0');
    }
    pthread_mutex_unlock(&package_lock);
    return library;
}

static void *try_toolkit(const char *root, const char *file)
{
    void *library = root && *root ? try_path("%s/lib64/%s", root, file) : NULL;
    return library || !root || !*root ? library : try_path("%s/lib/%s", root, file);
}

static void *try_home(const char *file)
{
    void *library = try_toolkit(getenv("CUDA_HOME"), file);
    return library ? library : try_toolkit(getenv("CUDA_PATH"), file);
}

static void *try_system(const char *file)
{
    return try_path("%s", file);
}

static void *try_usual_toolkit(const char *file)
{
    return try_toolkit("/usr/local/cuda", file);
}

typedef void *finder(const char *file);

/* "libnvrtc.so.13" gives "UMIAK_NVRTC". */
static const char *variable_for(char *text, const char *file)
{
    const char *stem = file + strlen("lib");
    snprintf(text, LONGEST_STEM, "UMIAK_%.*s", (int)strcspn(stem, "."), stem);
    for (char *letter = text; *letter; letter++)
        *letter = (char)toupper(*letter);
    return text;
}

static bool find_functions(void *library, const char *file, const char *const *names, char *member)
{
    for (; *names; names++, member += sizeof(void *)) {
        void *address = dlsym(library, *names);
        if (!address)
            return um_fail(UM_PRECONDITION_NOT_MET, "%s is too old: it lacks %s", file, *names);
        memcpy(member, (const void *)&address, sizeof address);
    }
    return true;
}

static bool open_with(finder *const *finders, const char *const *files, const char *const *names,
                      void *functions)
{
    char variable[LONGEST_STEM];
    const char *chosen = getenv(variable_for(variable, *files));
    if (chosen && *chosen) {
        void *library = dlopen(chosen, RTLD_NOW | RTLD_LOCAL);
        return library ? find_functions(library, chosen, names, functions)
                       : um_fail(UM_PRECONDITION_NOT_MET, "what %s names cannot be opened (%s)",
                                 variable, dlerror());
    }
    for (; *finders; finders++)
        for (const char *const *file = files; *file; file++) {
            void *library = (*finders)(*file);
            if (library)
                return find_functions(library, *file, names, functions);
        }
    return um_fail(UM_PRECONDITION_NOT_MET, "%s cannot be opened", *files);
}

bool um_open_library(const char *const *files, const char *const *names, void *functions)
{
    return open_with((finder *[]){try_system, NULL}, files, names, functions);
}

bool um_open_nvidia_library(const char *stem, int newest, int oldest, const char *const *names,
                            void *functions)
{
    char first[LONGEST_STEM], second[LONGEST_STEM];
    snprintf(first, sizeof first, "lib%s.so.%d", stem, newest);
    snprintf(second, sizeof second, "lib%s.so.%d", stem, oldest);
    return open_with((finder *[]){try_wheels, try_home, try_system, try_usual_toolkit, NULL},
                     (const char *[]){first, oldest < newest ? second : NULL, NULL}, names,
                     functions);
}

void um_preload_beside(void (*function)(void), const char *file)
{
    Dl_info home;
    const char *slash = dladdr((void *)function, &home) ? strrchr(home.dli_fname, '/') : NULL;
    if (slash)
        try_path("%.*s/%s", (int)(slash - home.dli_fname), home.dli_fname, file);
}

/* Finding a LAPACK. It is opened at run time, so that umiak builds and runs without one. */
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/lapack.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "an int64_t's address serves for a letter, and for an integer of either width");

static const char *const routine_names[UM_ROUTINE_COUNT][2] = {
    [UM_GETRF] = {"dgetrf", "zgetrf"}, [UM_TRSM] = {"dtrsm", "ztrsm"},
    [UM_POTRF] = {"dpotrf", "zpotrf"}, [UM_GEQRF] = {"dgeqrf", "zgeqrf"},
    [UM_ORGQR] = {"dorgqr", "zungqr"}, [UM_GESDD] = {"dgesdd", "zgesdd"},
    [UM_SYEVD] = {"dsyevd", "zheevd"}, [UM_GEEV] = {"dgeev", "zgeev"},
};

/* Wheels rename the symbols of the OpenBLAS that they bundle. */
static const struct {
    const char *prefix, *suffix;
} spellings[] = {{"scipy_", "_"}, {"scipy_", "_64_"}, {"", "_"}, {"", "_64_"}};

static const char *const system_libraries[] = {
#ifdef __APPLE__
    "/System/Library/Frameworks/Accelerate.framework/Accelerate",
#else
    "liblapack.so.3",
    "libopenblas.so.0",
    "liblapack.so",
    "libopenblas.so",
#endif
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char preferred[PATH_MAX], opened[PATH_MAX];
static um_lapack_library library;
static atomic_bool is_open;

static bool find_routines(void *handle, const char *prefix, const char *suffix)
{
    for (int routine = 0; routine < UM_ROUTINE_COUNT; routine++) {
        for (int form = 0; form < 2; form++) {
            char name[32];
            snprintf(name, sizeof name, "%s%s%s", prefix, routine_names[routine][form], suffix);
            if (!(library.routines[routine][form] = (um_fortran *)dlsym(handle, name)))
                return false;
        }
    }
    return true;
}

/* A name does not tell the width of the integers, but a routine shows it by how much it writes. */
static um_dtype probe_integers(void)
{
    int64_t one = 1, pivot = -1, info = 0;
    double matrix = 1;
    library.routines[UM_GETRF][0](&one, &one, &matrix, &one, &pivot, &info, 0, 0, 0, 0, 0, 0, 0, 0,
                                  0, 0);
    return pivot == 1 ? UM_INT64 : UM_INT32;
}

/* Why the library cannot be used, or NULL once it is open. */
static const char *try_library(const char *path)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return dlerror();
    for (int i = 0; i < UM_COUNT(spellings); i++) {
        if (find_routines(handle, spellings[i].prefix, spellings[i].suffix)) {
            library.integer = probe_integers();
            snprintf(opened, sizeof opened, "%s", path);
            is_open = true;
            return NULL;
        }
    }
    dlclose(handle);
    return "it lacks LAPACK's routines";
}

static bool search(void)
{
    const char *chosen = getenv("UMIAK_LAPACK");
    if (chosen && *chosen) {
        const char *problem = try_library(chosen);
        return !problem || um_fail(UM_NOT_FOUND, "UMIAK_LAPACK names '%s', which is no LAPACK: %s",
                                   chosen, problem);
    }
    if (*preferred)
        try_library(preferred);
    for (int i = 0; !is_open && i < UM_COUNT(system_libraries); i++)
        try_library(system_libraries[i]);
    return is_open ||
           um_fail(UM_NOT_FOUND, "no LAPACK was found. Run 'pip install scipy-openblas32', install "
                                 "the system's (such as liblapack3), or name one in UMIAK_LAPACK");
}

const um_lapack_library *um_lapack_open(void)
{
    if (is_open)
        return &library;
    pthread_mutex_lock(&lock);
    bool found = is_open || search();
    pthread_mutex_unlock(&lock);
    return found ? &library : NULL;
}

const char *um_lapack(void)
{
    return um_lapack_open() ? opened : NULL;
}

bool um_prefer_lapack(const char *path)
{
    if (!um_present(path))
        return false;
    if (strlen(path) >= sizeof preferred)
        return um_invalid("the path of a LAPACK cannot have %zu bytes", strlen(path));
    pthread_mutex_lock(&lock);
    snprintf(preferred, sizeof preferred, "%s", path);
    pthread_mutex_unlock(&lock);
    return true;
}

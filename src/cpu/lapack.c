/* Turns a kernel's list of arguments into Fortran calls. */
#include "cpu/lapack.h"

typedef struct {
    um_fortran *routine;
    int count;
    struct slot {
        void *at;
        int64_t step;     /* in bytes, from one matrix to the next */
        int64_t value[2]; /* what `at` points to, unless that is a tensor. It can hold a complex */
    } slots[UM_FORTRAN_ARGUMENTS];
} fortran_call;

static void call_for_each(void *context, int64_t begin, int64_t end, int thread)
{
    (void)thread;
    const fortran_call *call = context;
    void *a[UM_FORTRAN_ARGUMENTS];
    for (int i = call->count; i < UM_FORTRAN_ARGUMENTS; i++)
        a[i] = (void *)1; /* the length of each letter */
    for (int64_t matrix = begin; matrix < end; matrix++) {
        for (int i = 0; i < call->count; i++)
            a[i] = (char *)call->slots[i].at + matrix * call->slots[i].step;
        call->routine(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11],
                      a[12], a[13], a[14], a[15]);
    }
}

static struct slot *pass_value(fortran_call *call, int64_t value)
{
    struct slot *slot = &call->slots[call->count++];
    *slot = (struct slot){slot->value, 0, {value}};
    return slot;
}

static void pass_tensor(fortran_call *call, const um_tensor *tensor, int64_t step)
{
    struct slot *slot = pass_value(call, 0);
    if (tensor->numel > 0)
        *slot = (struct slot){um_data(tensor), step * um_itemsize(tensor->dtype), {0}};
}

/* LAPACK works out its own need for space, at several times a matrix's size, in its integers. */
static bool check_size(const um_lapack_library *library, int64_t size)
{
    return library->integer == UM_INT64 || size <= INT32_MAX / 8 ||
           um_invalid("a size of %" PRId64 " is too large for a LAPACK with 32-bit integers", size);
}

/* Asks for the length of each workspace, and then passes that much. */
static bool provide_workspaces(fortran_call *call, const int *places, const um_dtype *dtypes,
                               int count)
{
    if (count > 0)
        call_for_each(call, 0, 1, 0);
    for (int i = 0; i < count; i++) {
        struct slot *array = &call->slots[places[i]], *length = array + 1;
        length->value[0] = um_most((int64_t)um_scalar_load(dtypes[i], array->value).real, 1);
        if (!(array->at = um_scratch(length->value[0], dtypes[i])))
            return false;
    }
    return true;
}

um_tensor *um_lapack_run(um_routine routine, um_dtype dtype, int64_t count,
                         const um_argument *arguments, int n_arguments)
{
    const um_lapack_library *library = um_lapack_open();
    um_tensor *infos = library ? um_zeros(UM_INTS(count), UM_INT64) : NULL;
    if (!infos || count == 0)
        return infos;
    fortran_call call = {.routine = library->routines[routine][dtype == UM_COMPLEX128]};
    int workspaces = 0, places[UM_FORTRAN_ARGUMENTS];
    um_dtype dtypes[UM_FORTRAN_ARGUMENTS];
    for (const um_argument *a = arguments; a < arguments + n_arguments; a++) {
        if (a->kind == UM_PASS_SAME || a->kind == UM_PASS_EACH) {
            if (!a->tensor)
                return NULL;
            int64_t step = a->kind == UM_PASS_EACH ? a->tensor->numel / count : 0;
            if (!check_size(library, step))
                return NULL;
            pass_tensor(&call, a->tensor, step);
        } else if (a->kind == UM_PASS_VALUE) {
            if (!check_size(library, a->value))
                return NULL;
            pass_value(&call, a->value);
        } else if (a->kind == UM_PASS_WORKSPACE) {
            places[workspaces] = call.count;
            dtypes[workspaces++] = (um_dtype)a->value;
            pass_value(&call, 0);
            pass_value(&call, -1);
        } else if (a->kind == UM_PASS_INFO) {
            pass_tensor(&call, infos, 1);
        }
    }
    if (!provide_workspaces(&call, places, dtypes, workspaces))
        return NULL;
    /* One thread, as the library has its own. The pool is asked only to call the blocking hooks. */
    um_parallel_on(1, count, count, call_for_each, &call);
    return infos;
}

bool um_check_infos(const um_tensor *infos, const char *problem)
{
    for (int64_t i = 0; infos && i < infos->numel; i++)
        if (((const int64_t *)um_data(infos))[i] != 0)
            return infos->numel == 1 ? um_invalid("the matrix %s", problem)
                                     : um_invalid("matrix %" PRId64 " of the batch %s", i, problem);
    return infos != NULL;
}

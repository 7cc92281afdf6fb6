/* Calling LAPACK on each matrix of a batch. */
#ifndef UM_CPU_LAPACK_H
#define UM_CPU_LAPACK_H

#include "cpu/cpu.h"
#include "ops/matrices.h"

/* Each has a real and a complex form, both in double precision. */
typedef enum {
    UM_GETRF,
    UM_TRSM,
    UM_POTRF,
    UM_GEQRF,
    UM_ORGQR,
    UM_GESDD,
    UM_SYEVD,
    UM_GEEV,
    UM_ROUTINE_COUNT,
} um_routine;

/* Fortran takes every argument by address, and then the length of each string by value. */
enum { UM_FORTRAN_ARGUMENTS = 16 };
typedef void um_fortran(void *, void *, void *, void *, void *, void *, void *, void *, void *,
                        void *, void *, void *, void *, void *, void *, void *);

typedef struct {
    um_fortran *routines[UM_ROUTINE_COUNT][2]; /* real, complex */
    um_dtype integer;                          /* int32 or int64 */
} um_lapack_library;

/* Opens the library, if this is its first use. */
const um_lapack_library *um_lapack_open(void);

/* One argument of a routine. A kernel lists them in the order of LAPACK's manual. */
typedef struct {
    enum {
        UM_PASS_NOTHING,
        UM_PASS_VALUE,     /* a letter or an integer */
        UM_PASS_SAME,      /* a tensor that the whole batch shares */
        UM_PASS_EACH,      /* a tensor with a dense part for each matrix */
        UM_PASS_WORKSPACE, /* an array and its length, which the routine is first asked for */
        UM_PASS_INFO,
    } kind;
    int64_t value; /* or a workspace's dtype */
    um_tensor *tensor;
} um_argument;

#define VALUE(number) ((um_argument){UM_PASS_VALUE, (number), NULL})
#define EACH(parts) ((um_argument){UM_PASS_EACH, 0, (parts)})
#define SAME(whole) ((um_argument){UM_PASS_SAME, 0, (whole)})
#define SCRATCH(count, dtype) SAME(um_empty(UM_INTS(count), dtype))
#define WORKSPACE(dtype) ((um_argument){UM_PASS_WORKSPACE, (dtype), NULL})
#define INFO ((um_argument){UM_PASS_INFO, 0, NULL})
#define ONLY_IF(wanted, argument) ((wanted) ? (argument) : (um_argument){UM_PASS_NOTHING, 0, NULL})

/* Column-major matrices, and their leading dimension. */
#define MATRICES(x, rows) EACH(x), VALUE(um_most(rows, 1))

/* Runs a routine `count` times, and gives each run's INFO as int64. Every size is checked, since
 * LAPACK meets a bad argument by printing, and some builds by exiting. */
um_tensor *um_lapack_run(um_routine routine, um_dtype dtype, int64_t count,
                         const um_argument *arguments, int n_arguments);
#define LAPACK(routine, dtype, count, ...) \
    um_lapack_run(routine, dtype, count, (um_argument[]){__VA_ARGS__}, \
                  (int)(sizeof((um_argument[]){__VA_ARGS__}) / sizeof(um_argument)))

/* Fails with "matrix 3 <problem>" for the first matrix whose INFO is not 0. */
bool um_check_infos(const um_tensor *infos, const char *problem);

/* A column-major copy of x. */
static inline um_tensor *um_column_major(um_tensor *x, um_dtype dtype)
{
    return um_swap_axes(um_cast(um_swap_axes(x, -2, -1), dtype), -2, -1);
}

/* Uninitialised column-major matrices of that tensor's shape. */
static inline um_tensor *um_column_major_like(um_tensor *x, um_dtype dtype)
{
    um_meta meta = um_batch_meta(x, dtype, UM_INTS(um_columns_of(x), um_rows_of(x)));
    return um_swap_axes(um_empty(um_dims(&meta.shape), dtype), -2, -1);
}

#endif
